// A surface is no text field, but takes keys as text: a canvas, or an application that draws its own cells.

import { takesText } from "../dom/controls.js";
import { isPageRoot } from "../dom/geometry.js";
import { holdsSecret } from "../dom/names.js";
import { LABELLED_CONTROLS, roleOf } from "../dom/roles.js";
import { closest, contains, focusedElement, parentOf } from "../dom/tree.js";
import { checkKeys } from "./hit-target.js";

/**
 * The surface at or around an element. In a button or a link there is none, since keys would press that.
 * @param {Element} element
 * @param {boolean} isRaw Whether anything will do that can have the focus.
 */
export function surfaceAt(element, isRaw) {
  if (closest(element, (at) => LABELLED_CONTROLS.has(roleOf(at)) || at.localName === "select")) return undefined;
  if (element.localName === "canvas") return element;
  return isRaw || element.matches("[role=application]:has(canvas)") ? closest(element, "[tabindex]") : undefined;
}

/**
 * Gives a surface the focus, and stops keys that would go elsewhere. Returns whether it will get them.
 * @param {HTMLElement | SVGElement} surface
 */
export function focusSurface(surface) {
  const holder = /** @type {HTMLElement | undefined} */ (closest(surface, "[tabindex]"));
  holder?.focus({ preventScroll: true });
  // A page may listen on behalf of a canvas that takes no focus.
  const first = holder ?? document.body;
  // A sheet may move the focus to an input beside it. A Tab must not lead to anything that Enter or Space would work.
  const sheet = surface.localName === "canvas" ? parentOf(surface) : surface;
  const isCellEditor = (/** @type {Element} */ at) =>
    sheet && !isPageRoot(sheet) && contains(sheet, at) && takesText(at) && !at.closest("form") && !holdsSecret(at);
  const mayHaveFocus = (/** @type {Element | null} */ at) => at === first || Boolean(at && isCellEditor(at));
  checkKeys([surface], mayHaveFocus);
  return mayHaveFocus(focusedElement());
}
