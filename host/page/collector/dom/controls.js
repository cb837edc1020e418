// What kind of control an element is, and which form it submits.

import { FIELD_ROLES, inputRole, isEditingHost } from "./roles.js";
import { closest } from "./tree.js";

export const BUTTONS = "button, [role=button], input[type=submit], input[type=image], input[type=button]";
export const PICKER_TYPES = /^(date|time|datetime-local|month|week|color|range)$/;

/** @param {Element} element */
export function takesText(element) {
  if (element instanceof HTMLInputElement) return FIELD_ROLES.has(inputRole(element));
  return element instanceof HTMLTextAreaElement || isEditingHost(element);
}

/**
 * Whether a click on the element would submit or reset a form.
 * @param {Element} element
 */
export function submitsForm(element) {
  const button = element.closest("button, input");
  const native = button instanceof HTMLButtonElement || button instanceof HTMLInputElement;
  return native && button.form !== null && /^(submit|reset|image)$/.test(button.type);
}

/** @param {Element} element */
export const formAround = (element) => closest(element, (at) => at instanceof HTMLFormElement);

/**
 * The form that a click on the element submits. A web component's button submits the form around its host.
 * @param {Element} element
 */
export function submittedForm(element) {
  if (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) {
    const form = element.form ?? formAround(element);
    const declared = element.form || element.getAttribute("type") === "submit";
    if (/^(submit|image)$/.test(element.type) && declared && form instanceof HTMLFormElement) return form;
  }
  const byScript = /\b(requestS|s)ubmit\(/.test(
    `${element.getAttribute("onclick")} ${element.getAttribute("onchange")}`,
  );
  const form = byScript && (formAround(element) ?? document.forms[0]);
  return form instanceof HTMLFormElement ? form : undefined;
}

/**
 * A field of a form may shadow any property of that form, even `getAttribute`.
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function formProperty(form, name) {
  return Reflect.get(HTMLFormElement.prototype, name, form);
}
