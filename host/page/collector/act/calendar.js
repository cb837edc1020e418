// Finds the way to a day in a field's calendar.

import { submitsForm } from "../dom/controls.js";
import { gapToLayer, isOutOfFlow } from "../dom/geometry.js";
import { rawValueOf } from "../dom/names.js";
import { allElements, ancestorsOf, byId, closest, contains, referenced } from "../dom/tree.js";
import { isVisible } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
import { hasComeWithField } from "./left-field.js";

const DAY_CELLS = "[aria-label], [title], [data-date], [data-day], td[data-year]";
const DATE_BOXES = "input:is(:not([type]), [type=text], [type=date])";
/** The words and the arrows that lead to another month. */
const EARLIER = [/prev|zurück|précédent|anterior/i, /^[‹<←❮◀]$/];
const LATER = [/next|weiter|suivant|siguiente/i, /^[›>→❯▶]$/];

/**
 * The day that a calendar's cell stands for, as year, month and day.
 * @param {Element} cell
 * @param {string[][]} monthNames
 * @returns {number[] | undefined}
 */
function dayOfCell(cell, monthNames) {
  const day = Number(cell.textContent?.trim() || NaN);
  if (!(day >= 1 && day <= 31)) return undefined;
  if (cell.matches("[data-year][data-month]"))
    return [Number(cell.getAttribute("data-year")), Number(cell.getAttribute("data-month")) + 1, day];
  const text = ["aria-label", "title", "data-date", "data-day"]
    .map((name) => cell.getAttribute(name) ?? "")
    .join(" ")
    .toLowerCase();
  const iso = /\b(\d{4})-(\d\d)-\d\d/.exec(text);
  if (iso) return [Number(iso[1]), Number(iso[2]), day];
  const words = text.split(/[^\p{L}\d]+/u);
  const named = monthNames.flatMap((names, at) =>
    names.some((name) => name.length > 2 && words.includes(name.toLowerCase())) ? at + 1 : [],
  );
  const year = words.find((word) => /^\d{4}$/.test(word));
  return year && named.length === 1 ? [Number(year), named[0], day] : undefined;
}

/**
 * The months that show, each as the smallest element with four weeks of days in it.
 * @param {string[][]} monthNames
 */
function visibleMonths(monthNames) {
  const days = allElements().flatMap((cell) => {
    const date = cell.matches(DAY_CELLS) && dayOfCell(cell, monthNames);
    return date && isVisible(cell) ? { cell, date } : [];
  });
  /** @type {Map<Element, number>} */
  const counts = new Map();
  for (const { cell } of days) for (const at of ancestorsOf(cell)) counts.set(at, (counts.get(at) ?? 0) + 1);
  const grids = days.map(({ cell }) => closest(cell, (at) => (counts.get(at) ?? 0) >= 28));
  return [...new Set(grids)].flatMap((grid) =>
    grid ? { grid, days: days.filter((_, at) => grids[at] === grid) } : [],
  );
}

/**
 * Whether a layer with the days of a month hangs from a field, or has come up.
 * @param {number} id
 * @param {(part: Element) => boolean} isNew
 */
export function showsCalendar(id, isNew = hasComeWithField) {
  const field = byId(id);
  if (!field) return false;
  const isDay = (/** @type {Element} */ at) => !at.firstElementChild && /^\s*\d\d?\s*$/.test(at.textContent ?? "");
  const hasMonth = (/** @type {Element | undefined} */ layer) => layer && allElements(layer).filter(isDay).length >= 28;
  const lastDays = allElements().filter((at) => isDay(at) && Number(at.textContent) === 28 && isVisible(at));
  return lastDays.some((day) => {
    const around = aroundMonth(day, field);
    return hasMonth(around.findLast(isOutOfFlow)) && (around.some(isNew) || monthHangsFrom(day, field));
  });
}

/**
 * The months that showed before the field was pressed. Their ancestors are kept too, since a month may be drawn anew.
 * @type {{ grid: WeakRef<Element>, around: WeakSet<Element> }[]}
 */
let shownBefore = [];

/** @param {string[][]} monthNames */
export function noteCalendars(monthNames) {
  shownBefore = visibleMonths(monthNames).map(({ grid }) => {
    const around = ancestorsOf(grid, (at, level) => level >= 4 || at === document.body || at.querySelector(DATE_BOXES));
    return { grid: new WeakRef(grid), around: new WeakSet(around) };
  });
}

/**
 * Whether a month showed before the field was pressed, or stands in for one that did. Any other has opened for that field.
 * @param {Element} month
 */
function wasShown(month) {
  return shownBefore.some(
    ({ grid, around }) =>
      grid.deref() === month || (!grid.deref()?.isConnected && closest(month, (at) => around.has(at))),
  );
}

/**
 * Whether a month's pop-up hangs from this field, and from no other more closely. Undefined if the month is in none.
 * @param {Element} grid
 * @param {Element} field
 */
function monthHangsFrom(grid, field) {
  const layer = aroundMonth(grid, field).findLast(isOutOfFlow);
  if (!layer) return undefined;
  const own = layer.getBoundingClientRect();
  const distance = (/** @type {Element} */ box) => {
    const its = box.getBoundingClientRect();
    const gap = Math.abs(gapToLayer(own, its));
    return gap > 40 ? Infinity : gap + Math.min(Math.abs(own.left - its.left), Math.abs(own.right - its.right));
  };
  const others = allElements().filter(
    (at) => at !== field && at.matches(DATE_BOXES) && !contains(layer, at) && isVisible(at),
  );
  return distance(field) < Math.min(...others.map(distance));
}

/**
 * Whether a month that was there already is this field's: the field says so, has it hanging from it, or is the last before it.
 * @param {Element} grid
 * @param {Element} field
 */
function isMonthOf(grid, field) {
  if (["aria-controls", "aria-owns"].some((name) => referenced(field, name).some((at) => contains(at, grid))))
    return true;
  const hangs = monthHangsFrom(grid, field);
  if (hangs !== undefined) return hangs;
  const inOrder = allElements().filter((at) => at === grid || (at.matches(DATE_BOXES) && isVisible(at)));
  return inOrder[inOrder.indexOf(grid) - 1] === field;
}

/**
 * A month and its ancestors, as far as they do not hold the field.
 * @param {Element} grid
 * @param {Element} field
 */
function aroundMonth(grid, field) {
  return ancestorsOf(grid, (at) => contains(at, field));
}

/**
 * What may be a control of this month, the nearest first. Outside its layer, or below its days, "Next" is the form's.
 * @param {Element} grid
 * @param {Element} field
 */
function controlsAround(grid, field) {
  const ancestors = aroundMonth(grid, field);
  // The outermost layer, since some calendars slide their months in one of their own.
  const layer = ancestors.findLastIndex(isOutOfFlow);
  const around = ancestors.slice(0, layer < 0 ? undefined : layer + 1).flatMap((at) => allElements(at));
  const { bottom } = grid.getBoundingClientRect();
  return [...new Set(around)].filter((at) => at.getBoundingClientRect().top < bottom && isVisible(at));
}

/**
 * What to do next for a date: press its cell, give the year, or turn a page. Null means that the field has no calendar
 * open, or that nothing in it leads there.
 * @param {number} id Of the field.
 * @param {{ year: number, month: number, day: number }} date
 * @param {string[][]} monthNames
 */
export function calendarStep(id, { year, month, day }, monthNames) {
  const [field, months] = [byId(id), visibleMonths(monthNames)];
  if (!field) return null;
  const opened = months.filter(({ grid }) => !wasShown(grid));
  const likely = opened.length ? opened : months.filter(({ grid }) => isMonthOf(grid, field));
  const hanging = likely.filter(({ grid }) => monthHangsFrom(grid, field));
  const own = hanging.length ? hanging : likely;
  if (!own.length) return null;
  const shown = own[0].days[own[0].days.length >> 1].date.slice(0, 2);
  const wanted = own.flatMap(({ days }) => days).find(({ date }) => `${date}` === `${[year, month, day]}`)?.cell;
  if (wanted) return { shown, step: { day: describe(wanted.querySelector("a, button") ?? wanted) } };
  const [way, arrow] = (year - shown[0]) * 12 + month - shown[1] < 0 ? EARLIER : LATER;
  const turns = (/** @type {Element} */ at) => {
    const words = ["class", "aria-label", "title"].map((name) => at.getAttribute(name)).join(" ");
    const text = at.textContent?.trim() ?? "";
    const points = way.test(words) || (at.matches("a, button") && arrow.test(text));
    return points && !/year|day/i.test(words) && !/\d/.test(text) && !submitsForm(at);
  };
  const controls = controlsAround(own[0].grid, field);
  const yearBox = controls.find((at) => at.matches("input, select") && rawValueOf(at) === `${shown[0]}`);
  if (yearBox && shown[0] !== year) return { shown, step: { year: describe(yearBox) } };
  const turner = controls.find(turns);
  return turner ? { shown, step: { turn: describe(turner) } } : null;
}
