// Putting a secret into a field.

import { codeBoxes, knownSecrets } from "../../../broker/page/sensitive.js";
import { fromHandle } from "../dom/identity.js";
import { focusedElement } from "../dom/tree.js";
/** @import { Handle } from "../dom/identity.js" */

/** What each field held once it was given a secret. @type {WeakMap<Element, string>} */
const filledSecrets = new WeakMap();

/** @param {Element} field */
export function holdsFilledSecret(field) {
  return field instanceof HTMLInputElement && field.value !== "" && filledSecrets.get(field) === field.value;
}

/**
 * The text goes in by an editing command of this very document, in one step with the checks. Keys would go to
 * wherever the focus is by then, which another frame can take.
 * @param {Handle} handle
 * @param {string} wantedOrigin
 * @param {string} value
 * @param {boolean} isPassword
 * @returns {"filled" | "gone" | "unsuited" | "unfocused"}
 */
export function putSecret(handle, wantedOrigin, value, isPassword) {
  const field = fromHandle(handle);
  if (!field || origin !== wantedOrigin) return "gone";
  if (!(field instanceof HTMLInputElement) || (isPassword && field.type !== "password")) return "unsuited";
  const boxes = codeBoxes(field);
  for (const [at, box] of (boxes.length ? boxes : [field]).entries()) {
    box.focus({ preventScroll: true });
    box.select();
    if (focusedElement() !== box || (isPassword && box.type !== "password")) return "unfocused";
    knownSecrets.add(box);
    document.execCommand("insertText", false, boxes.length ? (value[at] ?? "") : value);
    filledSecrets.set(box, box.value);
  }
  return "filled";
}
