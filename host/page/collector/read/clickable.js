// Whether an element with no control's role takes clicks.

import { controlOf } from "../../../broker/page/sensitive.js";
import { actionSelector, withListeners } from "../dom/listeners.js";
import { roleOf } from "../dom/roles.js";
import { parentOf } from "../dom/tree.js";
import { isModal } from "./structure.js";

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {{ pointer: boolean, delegated: boolean }} outer What the walk knows of its ancestors.
 */
export function isClickable(element, style, outer) {
  if (element === document.body || element === document.documentElement) return false;
  if (element instanceof HTMLLabelElement && controlOf(element)) return false;
  if (element.firstElementChild && isModal(element.firstElementChild)) return false;
  if (withListeners.has(element) || element.matches(actionSelector)) return true;
  const invites = /^(pointer|grab|move)$/.test(style.cursor);
  if (invites && style.cursor !== getComputedStyle(parentOf(element) ?? element).cursor) return true;
  if (
    !outer.delegated ||
    outer.pointer ||
    roleOf(element) ||
    element.matches("col, colgroup, [role=presentation], [role=none]")
  )
    return false;
  // The words of a line of code are alike too, and so are boxes that only hold a place.
  const isToken = style.display === "inline" && /monospace/.test(style.fontFamily);
  if (
    isToken ||
    (!element.firstChild && !element.getAttribute("class") && !element.id && style.position === "absolute")
  )
    return false;
  const sibling = element.nextElementSibling ?? element.previousElementSibling;
  const alike =
    sibling?.localName === element.localName &&
    sibling.classList[0] === element.classList[0] &&
    element.localName !== "p";
  return alike || element.getAttributeNames().some((name) => name.startsWith("data-") && !name.startsWith("data-v-"));
}
