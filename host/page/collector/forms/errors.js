// The error messages that a page shows.

import { labelsOf } from "../../../broker/page/sensitive.js";
import { BUTTONS } from "../dom/controls.js";
import { isPageRoot } from "../dom/geometry.js";
import { holdsSecret, textOfLabels, titleSources } from "../dom/names.js";
import { isBesideContent } from "../dom/roles.js";
import { isWrittenText, sourceText } from "../dom/text.js";
import { closest, contains, referenced } from "../dom/tree.js";
import { isRed, isSeeable } from "../dom/visibility.js";
import { coveringModal, FORM_PARTS, groupElementOf, GROUPINGS } from "./parts.js";
/** @import { Layout, Unit } from "./parts.js" */

const OTHER_ERROR_MARKS = "[id*=error i], [data-error], [variant=danger]";
export const ERROR_MARKS = `[class*=error i], [class*=invalid i], [class*=danger i], ${OTHER_ERROR_MARKS}`;
const NON_ERROR_MARKS =
  "[class*=success i], [class*=info i], [class*=warning i], [class*=notice i], [class*=primary i], [class*=secondary i], [variant]";
const NOT_MESSAGES = `${BUTTONS}, a, pre, code, [role=combobox], [aria-hidden=true], [contenteditable=true]`;
export const SUCCESS_WORDS =
  /\b(thanks?|success\w*|saved|received|sent|submitted|updated|created|added|welcome|gespeichert|danke|erfolgreich|merci|gracias|obrigad[oa]|grazie)\b/i;
const ERROR_WORDS =
  /\b(errors?|invalid|fail\w*|required|must|already|cannot|not|wrong|fehler|ungültig|erreur|errore|erro|fout)\b/i;
/** The note that explains a form's asterisks, or a lone mark of a required field. */
const REQUIRED_NOTE =
  /^\W*\*|\*.*\b(fields?|felder|champs|campos|campi)\b|\bfields\b.*\*|^\((required|pflichtfeld)\)$/i;

/**
 * A class such as `aria-invalid:border-red-500` is for a state that the element may not be in.
 * @param {Element} element
 */
function isMarkedAsError(element) {
  if (!element.matches(ERROR_MARKS)) return false;
  const isMark = (/** @type {string} */ name) => /error|invalid|danger/i.test(name) && !name.includes(":");
  return [...element.classList].some(isMark) || element.matches(OTHER_ERROR_MARKS) || isRed(element);
}

/**
 * The elements that show an error, with none inside another.
 * @param {Element[]} elements
 * @param {Layout} layout
 * @param {Unit[]} units
 */
export function errorsAmong(elements, layout, units) {
  /** @type {Set<Element>} */
  const found = new Set();
  const members = units.flatMap((unit) => unit.members);
  const labels = new Set(
    members.flatMap((member) => [...labelsOf(member).slice(0, 1), ...referenced(member, "aria-labelledby")]),
  );
  for (const box of layout.counts.keys())
    if (box.matches(GROUPINGS)) titleSources(box).forEach((source) => labels.add(source));
  const wrappers = new Set(units.map((unit) => layout.wrapperOf(unit)));
  const modal = coveringModal();

  /** @param {Element} element */
  const tellsOfError = (element) => {
    if (isMarkedAsError(element)) {
      if (element.matches("[class*=boundary i], [class*=hint i]:not([class*=error i], [class*=invalid i])"))
        return false;
      // A large part of a page with such a mark is no message. But a list of errors may have any length.
      return element.matches("[role=alert]") || element.querySelectorAll(":not(li, li *)").length < 60;
    }
    if (!element.matches("[role=alert]")) {
      const inWrapper =
        layout.counts.size > 0 &&
        element.matches("p, span, div, small, li") &&
        closest(element, (at) => wrappers.has(at));
      const hasOwnText = inWrapper && [...element.childNodes].some(isWrittenText);
      return hasOwnText && isRed(element) && !closest(element, (at) => labels.has(at));
    }
    const text = element.textContent ?? "";
    if (isRed(element) || element.matches(NON_ERROR_MARKS)) return isRed(element);
    return ERROR_WORDS.test(text) || (!SUCCESS_WORDS.test(text) && groupElementOf(element) instanceof HTMLFormElement);
  };
  for (const element of elements) {
    if (layout.counts.has(element) || labels.has(element) || isPageRoot(element) || !tellsOfError(element)) continue;
    if (element.matches(`${FORM_PARTS}, legend, svg, svg *`) || (modal && !contains(modal, element))) continue;
    if (closest(element, (at) => found.has(at) || at.matches(NOT_MESSAGES))) continue;
    const text = textOfLabels([element], []);
    const button = element.matches("[role=alert]") ? null : element.querySelector(BUTTONS);
    if (button && sourceText(button) === sourceText(element) && !ERROR_WORDS.test(text)) continue;
    const isLabel = [...element.querySelectorAll("label")].some((label) => labels.has(label));
    const isAside = closest(element, isBesideContent) && !element.matches("[role=alert]") && !element.closest("form");
    if (/\p{L}{2}/u.test(text) && !REQUIRED_NOTE.test(text) && !isLabel && !isAside && isSeeable(element))
      found.add(element);
  }
  return found;
}

/**
 * A field's error. The elements that show it are taken out of `unclaimed`.
 * @param {Element[]} controls
 * @param {Element} wrapper
 * @param {Set<Element>} unclaimed
 */
export function claimError(controls, wrapper, unclaimed) {
  const named = controls.flatMap((at) => [
    ...referenced(at, "aria-errormessage"),
    ...referenced(at, "aria-describedby"),
    ...labelsOf(at),
  ]);
  const own = [...unclaimed].filter(
    (error) => contains(wrapper, error) || named.some((at) => contains(at, error) || contains(error, at)),
  );
  own.forEach((error) => unclaimed.delete(error));
  if (own.length) return textOfLabels(own, []);
  if (!controls.some((at) => at.matches("[aria-invalid=true], .is-invalid"))) return "";
  const messages = controls.flatMap((at) => referenced(at, "aria-errormessage")).filter((at) => isSeeable(at));
  return textOfLabels(messages, []) || "The page marks it as invalid.";
}

/**
 * Why the browser would refuse a control's value, or "".
 * @param {Element} control
 */
export function validationErrorOf(control) {
  const input = /** @type {HTMLInputElement} */ (control);
  if (!input.willValidate || input.validity.valid) return "";
  return holdsSecret(control) ? "It is not valid." : input.validationMessage;
}
