// Code editors that draw their text themselves, and take their keys through a hidden input.

import { isOutOfFlow } from "./geometry.js";
import { isRendered, parentOf } from "./tree.js";
import { isConcealed } from "./visibility.js";

/** A text area that is only a caret is narrower than this, or its box is. */
const CARET_WIDTH = 10;

/**
 * Whether a field only takes the keys for an editor or a terminal.
 * @param {Element} field
 */
export function isHiddenEditorInput(field) {
  if (!(field instanceof HTMLTextAreaElement)) return field instanceof HTMLElement && Boolean(field.editContext);
  const style = getComputedStyle(field);
  const clipped = (parentOf(field)?.clientHeight ?? 1) === 0 && style.position === "absolute";
  return isConcealed(style) || field.offsetWidth < CARET_WIDTH || Number(style.zIndex) < 0 || clipped;
}

/**
 * The box of the editor whose hidden input this is, where the markup shows which box that is: the input lies in a part of
 * no height, or is tiny and clear itself. It has no name, unlike a honeypot.
 * @param {Element} element
 */
export function editorAround(element) {
  const box =
    element.localName === "textarea" &&
    !element.hasAttribute("name") &&
    isRendered(element) &&
    isOutOfFlow(element) &&
    element.parentElement;
  if (!box || getComputedStyle(box).overflow !== "hidden") return undefined;
  if (!box.clientHeight)
    return (box.clientWidth > 0 && box.clientWidth < CARET_WIDTH && box.parentElement) || undefined;
  const isCaret = element.clientWidth < CARET_WIDTH && getComputedStyle(element).opacity === "0";
  return isCaret && element.matches("[spellcheck=false]") ? box : undefined;
}
