// Text fields and checkboxes: what kind each is, focusing it, and reading it back.

import { codeBoxes, controlOf, labelsOf } from "../../../broker/page/sensitive.js";
import { formAround, PICKER_TYPES, takesText } from "../dom/controls.js";
import { isHiddenEditorInput } from "../dom/editors.js";
import { liesWithin } from "../dom/geometry.js";
import {
  fromHandle,
  handleOf,
  identityHash,
  lookalikesOf,
  rowOf,
  rowsNear,
  sameOrReplacement,
} from "../dom/identity.js";
import { holdsSecret, nameOf, rawValueOf } from "../dom/names.js";
import { checkedState, isBackingInput, isEditingHost, isReadOnly, roleOf } from "../dom/roles.js";
import { queuedTasks } from "../dom/timing.js";
import { allElements, byId, closest, contains, focusedElement, isRendered, OWN_TAGS, parentOf } from "../dom/tree.js";
import { isVisible, onlyShowsValue } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
import { watchCaret } from "./caret.js";
import { checkKeys } from "./hit-target.js";
import { watchForSuggestions } from "./left-field.js";
import { holdsFilledSecret } from "./secrets.js";
import { focusSurface, surfaceAt } from "./surfaces.js";
/** @import { Handle } from "../dom/identity.js" */

const MAX_SEGMENTS = 7;
const FOCUSABLE = "a[href], button, [tabindex], input, select, textarea, summary";

/** A box that the page has hidden as it got the focus, and where it was. @type {{ id: number, place: DOMRect } | undefined} */
let vacated;

/**
 * The control that `element` stands for: itself, the control of a label, or the only one inside a wrapper.
 * @param {Element} element
 * @param {(candidate: Element) => boolean} accepts
 */
export function controlFor(element, accepts) {
  if (accepts(element)) return element;
  const labelled = controlOf(element.closest("label"));
  if (labelled && accepts(labelled)) return labelled;
  const inside = allElements(element).filter(
    (inner) => accepts(inner) && isVisible(inner) && inner.getAttribute("aria-hidden") !== "true",
  );
  return inside.length === 1 || (inside.length > 1 && codeBoxes(inside[0]).length === inside.length)
    ? inside[0]
    : undefined;
}

/**
 * The parts of a date or time field that a script has built, each with its own focus.
 * @param {Element} field
 */
export function segmentsOf(field) {
  const isSegment = (/** @type {Element} */ part) => roleOf(part) === "spinbutton" && part.localName !== "input";
  return isSegment(field) ? [field] : allElements(field).filter((part) => isSegment(part) && isRendered(part));
}

/** @param {Element} field */
export function kindOf(field) {
  if (field instanceof HTMLInputElement)
    return PICKER_TYPES.test(field.type) ? "picker" : codeBoxes(field).length ? "boxes" : "line";
  if (isHiddenEditorInput(field)) return "code";
  return field instanceof HTMLTextAreaElement ? "lines" : segmentsOf(field).length ? "segments" : "editor";
}

/**
 * Whether an editor is one paragraph of a text, by its tag or by another editor like it nearby.
 * @param {Element} field
 */
function isBlock(field) {
  if (!isEditingHost(field)) return false;
  const near = field.parentElement?.parentElement?.querySelectorAll("[contenteditable]") ?? [];
  const isLike = (/** @type {Element} */ other) =>
    other !== field && isEditingHost(other) && other.className === field.className;
  return (
    field.matches("p, h1, h2, h3, h4, h5, h6, li, blockquote") || (field.className !== "" && [...near].some(isLike))
  );
}

/**
 * What kind of text field an element is.
 * @param {Handle} handle
 * @param {boolean} isRaw Whether anything will do that may take keys as text.
 */
export function inspectField(handle, isRaw) {
  const element = fromHandle(handle);
  if (!element) return null;
  const widget = (isBackingInput(element) && parentOf(element)) || element;
  const count = segmentsOf(widget).length;
  const segmented =
    count > 0 &&
    count <= MAX_SEGMENTS &&
    !allElements(widget).some((at) => at.localName === "input" && !isBackingInput(at) && isVisible(at));
  const textField = segmented ? widget : (controlFor(element, takesText) ?? closest(element, isEditingHost));
  const field = textField ?? surfaceAt(element, isRaw);
  if (!field) return null;
  return {
    node: describe(field),
    kind: textField ? kindOf(field) : "surface",
    placeholder: field.getAttribute("placeholder") ?? "",
    drawsText: !(field instanceof HTMLTextAreaElement),
    hasBlocks: field.ariaMultiLine === "true" || isBlock(field),
    isBlock: isBlock(field),
    readOnly: [field, ...segmentsOf(field)].some(isReadOnly) || onlyShowsValue(field),
    secret: holdsSecret(field),
    entrusted: holdsFilledSecret(field),
    value: textField ? readField(handleOf(field)) : "",
    greatest: segmentsOf(field).map((segment) => Number(segment.ariaValueMax) || 0),
    staysWhenLeft: field.localName === "input" && labelsOf(field).length > 0 && formAround(field) !== undefined,
    declaresPicker: field.matches("[aria-haspopup=dialog], [aria-haspopup=grid]"),
    bounds: ["min", "max"].map((end) =>
      parseFloat(field.getAttribute(end) ?? field.getAttribute(`aria-value${end}`) ?? ""),
    ),
  };
}

/**
 * What a field holds, or null if it is gone. Segments are joined by spaces, and numbers in them have no leading zero.
 * @param {Handle} handle
 */
export function readField(handle) {
  const field = sameOrReplacement(handle, takesText);
  if (!field) return null;
  const shown = (/** @type {Element} */ segment) =>
    (segment.textContent ?? "").replace(/[^\p{L}\p{N}]/gu, "").replace(/^0+(?=\d)/, "");
  if (kindOf(field) === "segments") {
    const isPlaceholder = (/** @type {string} */ text) => /^(\p{L})\1+$/u.test(text);
    const parts = segmentsOf(field).map(shown);
    return parts.every(isPlaceholder) ? "" : parts.join(" ");
  }
  const boxes = codeBoxes(field);
  return boxes.length ? boxes.map((box) => box.value).join("") : rawValueOf(field);
}

/**
 * A field as it is now. Its name and its row may change with its value.
 * @param {Handle} handle
 */
export function describeField(handle) {
  const field = sameOrReplacement(handle, takesText);
  const focused = focusedElement();
  // Typing ends in the last box of a code, or the last segment of a date.
  const isPart = field && focused && [...codeBoxes(field), ...segmentsOf(field)].includes(focused);
  return field ? describe(isPart ? focused : field) : null;
}

/**
 * Focuses an element for keys. Returns whether it has the focus.
 * @param {number} id
 * @param {"all" | "end" | "keep" | "caret"} selection With `caret` it is kept too, and keys are checked as for typing.
 */
export function focusField(id, selection) {
  const element = byId(id);
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return false;
  if (selection === "caret" && !takesText(element) && !segmentsOf(element).length) return focusSurface(element);
  if (selection !== "keep") watchForSuggestions();
  // A frame that lacks the focus still names an active element, such as its editable body.
  if (!contains(element, focusedElement()) || (window !== top && !document.hasFocus())) {
    const focusable = closest(element, (at) => at.matches(FOCUSABLE) || isEditingHost(at)) ?? element;
    const place = element.matches("input") && isRendered(element) ? element.getBoundingClientRect() : undefined;
    /** @type {HTMLElement} */ (focusable === document.body ? element : focusable).focus({ preventScroll: true });
    vacated = place && !isRendered(element) ? { id, place } : undefined;
    if (vacated) return false;
  }
  const focused = focusedElement();
  if (!focused || !(contains(element, focused) || (focused !== document.body && contains(focused, element))))
    return false;
  // With no caret in the editor, Firefox's Select All takes the whole page.
  const lacksCaret = document.contains(focused) && !focused.contains(getSelection()?.anchorNode ?? null);
  if (isEditingHost(focused) && lacksCaret) getSelection()?.collapse(focused);
  if (selection === "all" && (focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement))
    focused.select();
  if (selection === "end" && focused instanceof HTMLTextAreaElement)
    focused.setSelectionRange(focused.value.length, focused.value.length);
  if (selection === "caret") watchCaret();
  if (selection !== "keep") checkKeys([element, ...codeBoxes(element)]);
  return true;
}

/**
 * The box that has just taken the place and the focus of this one. A page may show a number in one, and edit it in another.
 * @param {number} id
 */
export async function boxInVacatedPlace(id) {
  const place = vacated?.id === id && vacated.place;
  vacated = undefined;
  if (!place) return null;
  await queuedTasks();
  const box = focusedElement();
  const [x, y] = [place.x + place.width / 2, place.y + place.height / 2];
  const middle = { left: x, right: x, top: y, bottom: y };
  return box?.matches("input") && takesText(box) && liesWithin(middle, box.getBoundingClientRect())
    ? describe(box)
    : null;
}

/**
 * The boxes of a split code, or the segments of a date, from the first.
 * @param {number} id
 */
export function boxesOf(id) {
  const field = byId(id);
  return field ? [...codeBoxes(field), ...segmentsOf(field)].map(describe) : [];
}

/**
 * Tells the page that a control's value has changed, as the browser's own pickers do.
 * @param {Element} control
 */
export function announceChange(control) {
  control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Sets a date, time, colour or range input, whose keys differ by locale. A value that it rejects changes nothing,
 * and then this returns its type, and the bounds and step of a range.
 * @param {number} id
 * @param {string} value
 */
export function setPicker(id, value) {
  const input = byId(id);
  if (!(input instanceof HTMLInputElement)) return null;
  const before = input.value;
  input.value = value;
  const accepted =
    input.type === "range"
      ? Number(input.value) === Number(value)
      : input.type === "color"
        ? input.value === value.toLowerCase()
        : input.value !== "" || value === "";
  if (accepted) announceChange(input);
  else input.value = before;
  return accepted ? null : [input.type, Number(input.min), Number(input.max || 100), Number(input.step) || 1];
}

/** @param {Element} element */
function isToggle(element) {
  return checkedState(element) !== undefined;
}

/** The identity hashes of the toggles in the rows near the last one inspected. @type {number[]} */
let nearToggles = [];

/**
 * A tree's item may declare the state of its checkbox, while a click on the item only opens it.
 * @param {Element} item
 */
function checkboxOfItem(item) {
  const boxes = roleOf(item) === "treeitem" ? allElements(item).filter((at) => roleOf(at) === "checkbox") : [];
  const isOwn = (/** @type {Element} */ box) =>
    box.closest("[role=treeitem]") === item && ["", nameOf(item)].includes(nameOf(box));
  return boxes.find((box) => isOwn(box) && isVisible(box));
}

/**
 * The checkbox, radio button or switch that an element stands for.
 * @param {Handle} handle
 */
export function inspectToggle(handle) {
  const element = fromHandle(handle);
  const toggle = element && (checkboxOfItem(element) ?? controlFor(element, isToggle) ?? closest(element, isToggle));
  const row = toggle && rowOf(toggle);
  nearToggles = row ? rowsNear(row).flatMap((near) => allElements(near).filter(isToggle).map(identityHash)) : [];
  return toggle ? { node: describe(toggle), state: checkedState(toggle) } : null;
}

/** @param {Handle} handle */
export function readToggle(handle) {
  let toggle = sameOrReplacement(handle, isToggle);
  const print = toggle ? identityHash(toggle) : handle.print;
  // A list that recycles its rows has given this element to another item.
  if (print !== handle.print && nearToggles.includes(print)) {
    const twins = lookalikesOf(handle, isToggle);
    toggle = twins.length === 1 ? twins[0] : undefined;
  }
  return (toggle && checkedState(toggle)) ?? null;
}

/** The editor that is all of this document. */
export const editableBody = () => (document.body && isEditingHost(document.body) ? describe(document.body) : null);

/** The element that keys would go to. */
export function describeFocus() {
  const element = focusedElement();
  return element && element !== document.body && !OWN_TAGS.has(element.localName) ? describe(element) : null;
}
