// A list or a calendar that stays open is closed as a person closes it: by a press on a blank place beside its field.

import { dialogAround, isPanel } from "../dom/backdrop.js";
import { BUTTONS, formAround } from "../dom/controls.js";
import { hangsFrom, isOutOfFlow, overlap, POP_UP_GAP, viewportBox } from "../dom/geometry.js";
import { ROW_SELECTOR } from "../dom/identity.js";
import { actionSelector } from "../dom/listeners.js";
import { CONTROL_ROLES, roleOf } from "../dom/roles.js";
import { cachedForNow } from "../dom/timing.js";
import { allElements, ancestorsOf, byId, contains, elementAt, pageElements, parentOf } from "../dom/tree.js";
import { isVisible, rgbaOf } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
import { showsCalendar } from "./calendar.js";
import { hasComeWithField, takeRecentlyShown } from "./left-field.js";
import { widgetAround } from "./options.js";
/** @import { Point } from "../dom/geometry.js" */

const EDGE = 3;
const STRIDE = 8;

/** A list that one press has not closed gets no other, until its own box is filled again. @type {WeakSet<Element>} */
const leftOpen = new WeakSet();

/**
 * Whether an element is a list on show that has come up, or has got new rows.
 * @param {Element} list
 * @param {(part: Element) => boolean} isNew
 */
const isNewList = (list, isNew) =>
  list.matches("[role=listbox]") &&
  [list, ...list.children].some(isNew) &&
  list.childElementCount > 0 &&
  isVisible(list);

/**
 * Whether the typing into a field has brought up a list: one with that role, or any layer right below the field.
 * @param {number} id
 */
export function showsSuggestions(id) {
  const field = byId(id);
  if (!field) return false;
  const { left, right, bottom } = field.getBoundingClientRect();
  const layers = ancestorsOf(elementAt(Math.min(left + POP_UP_GAP, right), bottom + POP_UP_GAP), (at) =>
    contains(at, field),
  );
  return (
    (layers.some(isOutOfFlow) && layers.some(hasComeWithField)) ||
    allElements().some((list) => isNewList(list, hasComeWithField))
  );
}

const floatingLists = cachedForNow(() =>
  pageElements().filter((at) => at.role === "listbox" && at.firstElementChild && isOutOfFlow(at) && isVisible(at)),
);

/**
 * Whether a list is open at a field.
 * @param {Element} field
 */
export function hasOpenList(field) {
  const isOwn = (/** @type {Element} */ list) =>
    contains(field.parentElement?.parentElement ?? field, list) &&
    hangsFrom(list, field) &&
    Math.abs(list.getBoundingClientRect().left - field.getBoundingClientRect().left) < POP_UP_GAP;
  return floatingLists().some(isOwn);
}

/**
 * Whether a list or picker of this field's form says that it is open, or what came with the typing is a list or a calendar, or
 * lies over another control.
 * @param {number} id
 */
export function hasOpenPicker(id) {
  const [field, shown] = [byId(id), takeRecentlyShown()];
  if (!field) return false;
  const isCovered = (/** @type {Element} */ control) => {
    const { x, y, width, height } = control.getBoundingClientRect();
    const hit = width ? elementAt(x + width / 2, y + height / 2) : null;
    const layers = ancestorsOf(hit, (at) => contains(at, control) || contains(at, field));
    return layers.some(isOutOfFlow) && layers.some((layer) => shown.has(layer));
  };
  const parts = allElements(formAround(field) ?? document.documentElement);
  const open = parts.filter((at) => at.matches("input[aria-expanded=true]") && (at === field || !leftOpen.has(at)));
  open.forEach((box) => leftOpen.add(box));
  const isInTheWay = (/** @type {Element} */ at) =>
    isNewList(at, (part) => shown.has(part)) || (at.matches(`input, select, textarea, ${BUTTONS}`) && isCovered(at));
  return open.length > 0 || parts.some(isInTheWay) || showsCalendar(id, (part) => shown.has(part));
}

/**
 * A point at which nothing inside the box is drawn, and nothing lies over it.
 * @param {Element} box
 * @returns {Point | undefined}
 */
export function blankPointOf(box) {
  const { left, top, right, bottom } = overlap(box.getBoundingClientRect(), viewportBox());
  for (let y = top + EDGE; y < bottom; y += STRIDE)
    for (const x of [left + EDGE, (left + right) / 2, right - EDGE]) if (elementAt(x, y) === box) return { x, y };
  return undefined;
}

/** @param {Element} box */
function isPressable(box) {
  const invites = /pointer|text/.test(getComputedStyle(box).cursor);
  return invites || CONTROL_ROLES.has(roleOf(box)) || box.matches(`label, ${actionSelector}`);
}

/** @param {Element} box */
const isPainted = (box) => rgbaOf(getComputedStyle(box).backgroundColor)?.[3] !== 0;

/**
 * A box around a field that has a blank point, in the field's form or on its dialog's sheet. A press further out may
 * close that dialog or end an edit in place, and one in a row may fold the row.
 * @param {number} id
 */
export function blankBeside(id) {
  const field = byId(id);
  const dialog = field && dialogAround(field);
  const end = dialog ?? (field && formAround(field)?.parentElement);
  if (!field || !end || ancestorsOf(field, (at) => at === end).some((at) => at.matches(ROW_SELECTOR))) return null;
  const own = widgetAround(field);
  const boxes = ancestorsOf(parentOf(own), (at) => at === end || !contains(end, at) || isOutOfFlow(at));
  // A panel is its own sheet, while a dialog's element may be its backdrop too.
  if (dialog?.matches(":not(dialog)") && isPanel(dialog) && parentOf(boxes.at(-1) ?? own) === dialog)
    boxes.push(dialog);
  const sheet = boxes.findIndex(isPainted);
  const onSheet = [own, ...boxes.slice(0, sheet < 0 ? undefined : sheet + 1)];
  const inert = onSheet.slice(onSheet.findLastIndex(isPressable) + 1);
  // The field's own box comes last, since its widget may count a press there as one inside.
  const blank = inert.find((box) => box !== own && blankPointOf(box)) ?? inert.find(blankPointOf);
  return blank && blank !== field ? { ...describe(blank), name: "" } : null;
}
