// Which page this is, for a flow: its address, its heading, and whether it asks for a sign-in.

import { BUTTONS, formAround, submitsForm, takesText } from "../dom/controls.js";
import { MAX_NAME_CHARS, nameOf } from "../dom/names.js";
import { isBesideContent } from "../dom/roles.js";
import { cut, sourceText } from "../dom/text.js";
import { closest, isRendered, queryRoots } from "../dom/tree.js";
import { isSeeable } from "../dom/visibility.js";

/** A name, a password, and perhaps a company or a code. */
const MAX_SIGN_IN_FIELDS = 3;
const ENTRY_FIELDS = "input, select, textarea, [contenteditable=true]";

/** That of the top document. It is empty in a frame of another origin. */
export function pageAddress() {
  try {
    return top?.location.href ?? "";
  } catch {
    return "";
  }
}

export function pageHeadline() {
  const isOwn = (/** @type {Element} */ heading) => isRendered(heading) && !closest(heading, isBesideContent);
  const heading = ["h1", "h2"].flatMap((tag) => [...document.getElementsByTagName(tag)].slice(0, 5)).find(isOwn);
  return heading ? cut(sourceText(heading), MAX_NAME_CHARS) : "";
}

/** @param {Element[]} fields */
function areOfSignIn(fields) {
  if (!fields.some((field) => field.matches("[type=password]"))) return false;
  const shown = fields.filter((field) => takesText(field) && isSeeable(field));
  const secret = shown.filter((field) => field.matches("[type=password]"));
  if (shown.length > MAX_SIGN_IN_FIELDS || secret.length !== 1) return false;
  // Some sign-ins ask for a new password, only to keep the browser from filling it in.
  const saysSignIn = (/** @type {Element} */ button) =>
    submitsForm(button) && /^(sign|log) ?(in|on)$/i.test(nameOf(button));
  const buttons = () => [...(formAround(secret[0])?.querySelectorAll(BUTTONS) ?? [])];
  return !secret[0].matches("[autocomplete=new-password]") || buttons().some(saysSignIn);
}

/** @param {Element} element */
export function isInSignIn(element) {
  const box = formAround(element) ?? (element.matches("[type=password]") ? document : undefined);
  return Boolean(box?.querySelector("[type=password]") && areOfSignIn([...box.querySelectorAll(ENTRY_FIELDS)]));
}

export function whereabouts() {
  const fields = queryRoots(ENTRY_FIELDS).filter((field) => !closest(field, isBesideContent));
  const hasFields = fields.some((field) => isSeeable(field));
  return { address: pageAddress(), hasFields, asksSignIn: areOfSignIn(fields) };
}
