// Rich and code editors that a script has put into a page: the box that each is drawn in, and its label.

import { isOutOfFlow } from "./geometry.js";
import { isEditingHost } from "./roles.js";
import { cachedForNow } from "./timing.js";
import { isRendered } from "./tree.js";

/** A text area that is only a caret is narrower than this, or its box is. */
const CARET_WIDTH = 10;

/**
 * The code editor that draws its text itself, and takes its keys through this text area. That lies in a box of no height,
 * or is tiny and clear itself.
 * @param {Element} element
 */
export function editorAround(element) {
  const box = element.localName === "textarea" && isRendered(element) && isOutOfFlow(element) && element.parentElement;
  if (!box || getComputedStyle(box).overflow !== "hidden") return undefined;
  if (!box.clientHeight)
    return (box.clientWidth > 0 && box.clientWidth < CARET_WIDTH && box.parentElement) || undefined;
  const isCaret = element.clientWidth < CARET_WIDTH && getComputedStyle(element).opacity === "0";
  return isCaret && element.matches("[spellcheck=false]") ? box : undefined;
}

/**
 * The one editor on show in a box. It may be a frame.
 * @param {Element | null | undefined} box
 */
function onlyEditorIn(box) {
  if (!box || box.matches("label")) return undefined;
  const isEditor = (/** @type {Element} */ at) => at.localName === "iframe" || isEditingHost(at) || editorAround(at);
  const isInView = (/** @type {Element} */ at) => isRendered(at) && (editorAround(at) ?? at).clientHeight > 0;
  const parts = [box, ...box.querySelectorAll("iframe, [contenteditable], textarea")];
  const editors = parts.filter((at) => isEditor(at) && isInView(at) && at.getBoundingClientRect().right > 0);
  return editors.length === 1 ? editors[0] : undefined;
}

/** @param {Element} labelled What a label is for: an editor's box, or the hidden text area that it stands beside. */
function editorFor(labelled) {
  if (labelled.localName === "div") return onlyEditorIn(labelled);
  if (labelled.localName !== "textarea" || isRendered(labelled)) return undefined;
  const before = labelled.previousElementSibling;
  const isAnothers = before?.previousElementSibling?.localName === "textarea";
  return onlyEditorIn(labelled.nextElementSibling) ?? (isAnothers ? undefined : onlyEditorIn(before));
}

/** Each editor that has taken the place of what a label on show is for, with that label. */
export const editorLabels = cachedForNow(() => {
  /** @type {Map<Element, Element>} */
  const labels = new Map();
  for (const label of document.querySelectorAll("label[for]")) {
    const labelled = document.getElementById(label.getAttribute("for") ?? "");
    const editor = labelled && editorFor(labelled);
    const isFree = editor && !labels.has(editor) && !editor.hasAttribute("aria-labelledby");
    if (isFree && isRendered(label)) labels.set(editor, label);
  }
  return labels;
});
