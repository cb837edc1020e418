// A script may hide a native select, and draw a widget in its place. The widget's control is that select's face. A person
// works the face, while the select has the label, the options and the value that the form sends.

import { ancestorsOf } from "./tree.js";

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
 * Whether a box with no role is drawn as this select. It has a text box to search in, or can be pressed and shows an option.
 * @param {Element} box
 * @param {Element[]} parts
 * @param {HTMLSelectElement} select
 */
function isDrawingOf(box, parts, select) {
  if (!box.matches(":is(div, span):not([role])") || parts.some((part) => part.matches("button"))) return false;
  const textBoxes = parts.filter((part) => part instanceof HTMLInputElement && /^(text|search)$/.test(part.type));
  if (textBoxes.length) return textBoxes.length === 1;
  const labels = new Set([...select.options].map((option) => option.label.trim()).filter(Boolean));
  const isLabel = (/** @type {Element} */ at) => !at.firstElementChild && labels.has(at.textContent?.trim() ?? "");
  return (box.hasAttribute("tabindex") || getComputedStyle(box).cursor === "pointer") && [box, ...parts].some(isLabel);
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
    const parts = [...box.querySelectorAll(":not(option, optgroup)")].filter((part) => part !== select);
    if ([box, ...parts].some((at) => at.matches(OTHER_FIELDS))) continue;
    const opener = [box, ...parts].find((at) => at.matches(LIST_OPENERS) && at.checkVisibility());
    if (opener) return opener;
    if (!box.parentElement?.matches(LIST_OPENERS) && isDrawingOf(box, parts, select)) return box;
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
