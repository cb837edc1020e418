// The control that leads to more of a table or list.

import { nameOf, ownText } from "../dom/names.js";
import { isDisabled } from "../dom/roles.js";
import { squash } from "../dom/text.js";
import { ancestorsOf, closest, contains } from "../dom/tree.js";
import { isVisible } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
import { cellsOf, filledCellsOf } from "./tables.js";

const NEXT_PAGE =
  /^\W*(next( page)?|go to next page|(load|show) more|siguiente|suivante?|weiter|próxim[ao]|下一页|次へ)\W*$|^[›»>]$/i;

/** A pager's other words: "previous", "first", "last" and page numbers. */
const PAGER_WORDS =
  /^(?:[\d\s.…|/·«‹<>›»←→]|go to|prev(?:ious)?|first|last|page|back|\(current\)|anterior|précédente?|zurück|erste|letzte|上一页|前へ)*$/iu;
/** As "Rows per page: 1–10 of 99", "Showing 1 to 10 of 99 entries" or "Previous Page 1 of 9". */
const PAGER_RANGE = /(^\D{0,30}\d+\s*(?:[-–]|to)\s*\d+|\p{L}{1,20} \d+) \S{1,4} [\d,.]+( (?!go to)\p{L}+)?/iu;
const NAMED_PAGERS = "[class*=pagin i], [class*=pager i], [class*=pagenav i]";
const CURRENT_PAGE = "[aria-current=page], [aria-current=true], .active, .current";

/** @param {Element} control */
function saysNext(control) {
  return control.matches("[rel=next]") || NEXT_PAGE.test(nameOf(control));
}

/**
 * Whether it is the number after the current one, in a pager or among numbers that start at 1.
 * @param {Element} control
 */
function isNextNumber(control) {
  const numberOf = (/** @type {Element | null | undefined} */ at) => Number(at?.textContent?.replace(/\(.*\)/, ""));
  if (!(numberOf(control) > 1)) return false;
  let levels = 0;
  const pages = closest(control, (at) => ++levels > 4 || at.querySelector(CURRENT_PAGE));
  if (!pages || numberOf(pages.querySelector(CURRENT_PAGE)) !== numberOf(control) - 1) return false;
  const startsAtOne = () => [...pages.querySelectorAll("*")].some((at) => numberOf(at) === 1);
  return control.closest(NAMED_PAGERS) !== null || (control.closest("nav, ul, ol") !== null && startsAtOne());
}

/** @param {Element} element */
function controlsIn(element) {
  return [element, ...element.querySelectorAll("a, button")].slice(-60).filter((at) => at.matches("a, button"));
}

/**
 * The text of a row or a cell, without its "next" control. An icon counts by its control's name.
 * @param {Element} part
 */
function textBesideNext(part) {
  /** @type {(node: Node) => string | null} */
  const words = (node) => {
    if (!(node instanceof Element)) return node.textContent;
    if (node.matches("select, [role=combobox]") || (node.matches("a, button") && saysNext(node))) return "";
    return node.matches("a, button") ? nameOf(node) : [...node.childNodes].map(words).join(" ");
  };
  return squash(words(part) ?? "");
}

/**
 * Whether a row says only what a pager says.
 * @param {Element} row
 */
function hasOnlyPagerText(row) {
  const cells = filledCellsOf(row);
  return (cells.length ? cells : [row]).every((part) => {
    const text = textBesideNext(part);
    // A number with no control beside it is data.
    const hasPart = PAGER_RANGE.test(text) || controlsIn(part).length > 0 || !/\d/.test(text);
    return hasPart && PAGER_WORDS.test(text.replace(PAGER_RANGE, ""));
  });
}

/**
 * Whether a row has its text in one cell, below one that fills several.
 * @param {Element} row
 * @param {Element} before
 */
function standsApart(row, before) {
  return filledCellsOf(row).length === 1 && filledCellsOf(before).length > 1;
}

/**
 * Whether a row has only the page's number in one cell, and the "next" control in the following one.
 * @param {Element} row
 * @param {Element} before
 * @param {Element} next
 */
function isNumberAndNext(row, before, next) {
  const cells = filledCellsOf(row);
  if (cells.length !== 2 || !contains(cells[1], next) || textBesideNext(cells[1])) return false;
  const number = textBesideNext(cells[0]);
  if (!/^\d+$/.test(number) || /more/i.test(nameOf(next))) return false;
  const [aboveNumber, aboveNext] = cells.map((cell) => cellsOf(before)[cellsOf(row).indexOf(cell)]);
  // In a column of links, one may be called Next.
  if (aboveNext && controlsIn(aboveNext).length) return false;
  const numbersInAddress = next.getAttribute("href")?.match(/\d+/g)?.map(Number) ?? [];
  if (next.matches("[rel=next]") || numbersInAddress.includes(Number(number) + 1)) return true;
  // Only the first page has no way back. In a column of numbers, it may be data.
  return number === "1" && /^\D*\p{L}\D*$/u.test(aboveNumber?.textContent ?? "");
}

/**
 * Leaves out a last row that holds the pager and no data.
 * @param {Element[]} rows
 */
export function withoutPager(rows) {
  const [before, last] = rows.slice(-2);
  const next = last && !controlsIn(before).some(saysNext) && controlsIn(last).find(saysNext);
  if (!next || last.querySelector("input[type=checkbox], input[type=radio]")) return rows;
  if (isNumberAndNext(last, before, next)) return rows.slice(0, -1);
  if (!hasOnlyPagerText(last)) return rows;
  if (last.matches("tfoot > *, :has([rel=next])") || standsApart(last, before)) return rows.slice(0, -1);
  // Dates or ranges, as in the row before, are data.
  const isAlike = /\d/.test(textBesideNext(last)) && /\d/.test(textBesideNext(before)) && hasOnlyPagerText(before);
  // Among links or buttons, one may be called Next, and have a count after it.
  const lead = (/** @type {Element} */ at) => squash(ownText(at)).replace(/[\d\s.,]{0,20}$/, "");
  const isItem =
    /^\p{L}+[®™]?$/u.test(lead(last)) &&
    controlsIn(before).some((at) => at.localName === next.localName && lead(at) === lead(before));
  return isAlike || isItem ? rows : rows.slice(0, -1);
}

/**
 * The control that leads to the next page. One in a row of data, such as a "Show more", belongs to that row instead.
 * @param {Element} source
 * @param {Element[]} itsRows
 */
export function pagerOf(source, itsRows) {
  const all = itsRows.filter((row) => !row.matches(":is(thead, tfoot) > tr"));
  const [before, last] = all.slice(-2);
  const rows = new Set(last && standsApart(last, before) ? all.slice(0, -1) : all);
  const leadsOn = (/** @type {Element} */ control) =>
    !isDisabled(control) && !control.closest(".disabled") && isVisible(control);
  for (const at of ancestorsOf(source, (_, level) => level > 4)) {
    const controls = [at, ...at.querySelectorAll("a, button")].filter(
      (control) => control.matches("a, button") && !closest(control, (around) => rows.has(around)),
    );
    const pager = [saysNext, isNextNumber].flatMap((says) => controls.filter(says)).find(leadsOn);
    if (pager) return describe(pager);
  }
  return null;
}
