// A script may hide a native select, and draw a widget in its place. The widget's control is that select's face. A person
// works the face, while the select has the label, the options and the value that the form sends.

import { labelsOf } from "../../../broker/page/sensitive.js";
import { sourceText, squash } from "./text.js";
import { ancestorsOf, referenced } from "./tree.js";

const LIST_OPENERS = "[role=combobox], [aria-haspopup], [role=button][aria-expanded]";
const OTHER_FIELDS = "select, textarea, input[name]:not([type=hidden], [type=search])";
/** How deep a face may lie in its widget. */
const MAX_FACE_DEPTH = 3;

/** @param {Element | null} element */
function isHiddenSelect(element) {
  if (element?.localName !== "select") return false;
  const isForScripts = element.matches("[tabindex='-1']");
  // Another that is transparent lies over its drawing, and takes the press itself.
  const shows = element.checkVisibility({ visibilityProperty: true, opacityProperty: isForScripts });
  return !shows || element.clientWidth <= 1 || (isForScripts && element.ariaHidden === "true");
}

/**
 * What a control is called by, apart from the texts inside its widget.
 * @param {Element} control
 * @param {Element} box
 */
function captionsOf(control, box) {
  const labels = [...labelsOf(control), ...referenced(control, "aria-labelledby")];
  const outside = labels.filter((label) => !box.contains(label) && !label.contains(control) && label.role !== "option");
  return [control.ariaLabel ?? "", ...outside.map(sourceText)].filter(Boolean);
}

/**
 * Whether a control stands for this select, and is no mere neighbour of one that is hidden for another reason. It has
 * no other caption, and its box shows an option, if one is chosen.
 * @param {Element} control
 * @param {Element[]} parts The box, and all in it.
 * @param {HTMLSelectElement} select
 */
function standsFor(control, parts, select) {
  const labels = new Set([...select.options].map((option) => squash(option.label)).filter(Boolean));
  const [own, ofSelect] = [captionsOf(control, parts[0]), captionsOf(select, parts[0])];
  const isShared = (/** @type {string} */ text) =>
    labels.has(text) || ofSelect.some((other) => text.includes(other) || other.includes(text));
  if (own.length && ofSelect.length && !own.some(isShared)) return false;
  const isLabel = (/** @type {Node} */ node) => node instanceof Text && labels.has(squash(node.data));
  const showsOption = parts.some((part) => [...part.childNodes].some(isLabel));
  const isBlank = [...select.selectedOptions].every((option) => !option.value);
  const isField = control.matches("input, [role=combobox]");
  return showsOption || select.matches("[tabindex='-1']") || (isBlank && isField);
}

/**
 * The control of a box with no role: its one text box, or else the box itself if it can be pressed.
 * @param {Element[]} parts The box, and all in it.
 */
function controlOfDrawing([box, ...parts]) {
  if (!box.matches(":is(div, span):not([role])") || parts.some((part) => part.matches("button"))) return undefined;
  const textBoxes = parts.filter((part) => part instanceof HTMLInputElement && /^(text|search)$/.test(part.type));
  if (textBoxes.length) return textBoxes.length === 1 ? textBoxes[0] : undefined;
  return box.hasAttribute("tabindex") || getComputedStyle(box).cursor === "pointer" ? box : undefined;
}

/**
 * The face of a select, whose widget comes right after it or holds it.
 * @param {Element} select
 */
export function faceOf(select) {
  if (!(select instanceof HTMLSelectElement) || !isHiddenSelect(select)) return undefined;
  const [next, parent] = [select.nextElementSibling, select.parentElement];
  for (const box of [next, parent, parent?.parentElement?.matches(LIST_OPENERS) ? parent.parentElement : null]) {
    if (!box?.checkVisibility() || box.matches("form, body")) continue;
    const parts = [box, ...box.querySelectorAll(":not(option, optgroup)")].filter((part) => part !== select);
    if (parts.some((at) => at.matches(OTHER_FIELDS))) continue;
    const opener = parts.find((at) => at.matches(LIST_OPENERS) && at.checkVisibility());
    const control = opener ?? (box.parentElement?.matches(LIST_OPENERS) ? undefined : controlOfDrawing(parts));
    if (control && standsFor(control, parts, select)) return opener ?? box;
  }
  return undefined;
}

/**
 * The hidden select whose face an element is.
 * @param {Element} element
 */
export function selectBehind(element) {
  const declaresItself = element.hasAttribute("role") || element.hasAttribute("aria-haspopup");
  const isOpener = declaresItself && element.matches(LIST_OPENERS);
  const near = [element.firstElementChild, element.lastElementChild, element.previousElementSibling];
  if (isOpener) {
    near.push(element.querySelector("select"));
    for (const at of ancestorsOf(element.parentElement, (_, depth) => depth >= MAX_FACE_DEPTH))
      near.push(at.previousElementSibling, at.firstElementChild, at.lastElementChild);
  }
  return /** @type {HTMLSelectElement | undefined} */ (
    near.find((at) => at?.localName === "select" && faceOf(at) === element)
  );
}

/**
 * The face whose text box this is.
 * @param {Element} element
 */
export function faceAround(element) {
  if (element.localName !== "input") return undefined;
  return ancestorsOf(element.parentElement, (_, depth) => depth >= MAX_FACE_DEPTH).find(selectBehind);
}
