// Turns the person's input in one document into steps. `tools/src/taught.rs` reads these events.

import { isSensitive } from "../../broker/page/sensitive.js";
import { controlAt, controlContext } from "../collector/act/control-context.js";
import { formAround, takesText } from "../collector/dom/controls.js";
import { ROW_SELECTOR } from "../collector/dom/identity.js";
import { actionSelector } from "../collector/dom/listeners.js";
import { holdsSecret, rawValueOf } from "../collector/dom/names.js";
import { CONTROL_ROLES, isEditingHost, roleOf } from "../collector/dom/roles.js";
import { closest, isRendered } from "../collector/dom/tree.js";
import { watchForNotices } from "../collector/feedback/notices.js";
import { pageAfter } from "../collector/feedback/page-state.js";
import { traitsOf } from "../collector/read/stable-target.js";

/** What these hold is recorded as it changes, so a click on one is no step. */
const CHANGING_FIELDS = "select, input:is([type=checkbox], [type=radio], [type=file], [type=range], [type=color])";
const NO_ACTION = { names: [], values: [], before: null, earlier: [], alerts: [] };

/** @param {Event} event */
function targetOf(event) {
  const [target] = event.composedPath();
  return event.isTrusted && target instanceof Element && target.localName !== "pillion-overlay" ? target : undefined;
}

/** @param {Element} hit */
const textFieldAt = (hit) => (takesText(hit) ? hit : closest(hit, isEditingHost));

/**
 * People also click on nothing, or to select a text.
 * @param {Element} control
 */
function reactsToClicks(control) {
  if (CONTROL_ROLES.has(roleOf(control)) || control.matches(`${actionSelector}, a, summary, th, select`)) return true;
  const row = control.closest(ROW_SELECTOR);
  return getComputedStyle(control).cursor === "pointer" || Boolean(row && !row.querySelector("label"));
}

/**
 * Returns a function that reports what is still under way.
 * @param {(event: object) => void} report
 * @param {AbortSignal} signal
 */
export function watchSteps(report, signal) {
  /** The field that is being typed in, as it was before. @type {{ field: Element, element: object, text: string, isSecret: boolean } | undefined} */
  let typing;
  /** A field that was clicked, whose calendar may be open. @type {{ field: Element, before: string, clicks: number } | undefined} */
  let picking;
  /** @type {WeakSet<Element>} */
  const typedFields = new WeakSet();
  let [isAfterDue, isRefused, hasJustPressedEnter] = [true, false, false];

  /** @type {<K extends string>(type: K, listener: (event: any) => void) => void} */
  const listen = (type, listener) => addEventListener(type, listener, { capture: true, signal });

  /** What the page shows after the last press. */
  function reportPage() {
    const page = pageAfter(NO_ACTION);
    if (page) report({ kind: "page", page, isRefused, isTop: window === top });
    isRefused = false;
  }

  /** @param {Element} field */
  function noteTyping(field) {
    if (typing?.field !== field) endStep();
    const isSecret = Boolean(typing?.isSecret) || holdsSecret(field);
    typing = { field, element: typing?.element ?? traitsOf(field), text: rawValueOf(field), isSecret };
    picking = undefined;
    typedFields.add(field);
  }

  function endStep() {
    if (isAfterDue) reportPage();
    isAfterDue = false;
    if (typing) {
      const { field, element, text, isSecret } = typing;
      // Only a password is worth keeping as a secret. A code is used up, and a card's number is not ours to store.
      const isPassword = Reflect.get(element, "isPassword") || field.matches("[autocomplete$=password]");
      report({ kind: "type", element, isSecret, text: isSecret && !isPassword ? "" : text });
    }
    const picked = picking && rawValueOf(picking.field);
    if (picking?.clicks && picked && picked !== picking.before && /^\d+\D+\w+\D+\d+$/.test(picked)) {
      report({ kind: "undo", steps: picking.clicks });
      report({ kind: "type", element: traitsOf(picking.field), text: picked });
      picking = undefined;
    }
    typing = undefined;
  }

  /** The browser may have filled a sign-in before the recording began. @param {Element} control */
  function noteAutofill(control) {
    const fields = [...(formAround(control)?.querySelectorAll("input") ?? [])];
    const filled = fields.filter((field) => takesText(field) && field.value && isRendered(field));
    if (!filled.some((field) => field.type === "password" && isSensitive(field))) return;
    for (const field of filled) if (!typedFields.has(field) && field.matches(":autofill")) noteTyping(field);
  }

  /**
   * @param {Element} control
   * @param {object} step
   */
  function press(control, step) {
    noteAutofill(control);
    endStep();
    report({ ...step, element: traitsOf(control), control: controlContext(control) });
    watchForNotices();
    isAfterDue = true;
  }

  listen("input", (/** @type {Event} */ event) => {
    const target = targetOf(event);
    const field = target && !target.matches(CHANGING_FIELDS) && textFieldAt(target);
    if (field) noteTyping(field);
  });

  listen("change", (/** @type {Event} */ event) => {
    const field = targetOf(event);
    if (!field?.matches(CHANGING_FIELDS)) return;
    endStep();
    const element = traitsOf(field);
    if (field instanceof HTMLSelectElement)
      report({ kind: "select", element, values: [...field.selectedOptions].map((option) => option.label) });
    else if (field instanceof HTMLInputElement && field.files)
      report({ kind: "upload", element, names: [...field.files].map((file) => file.name) });
    else if (field.matches("[type=checkbox], [type=radio]"))
      report({ kind: "check", element, checked: field.matches(":checked") });
    else report({ kind: "type", element, text: rawValueOf(field) });
  });

  // A menu may act on the press, and be gone before the click.
  listen("pointerdown", (/** @type {PointerEvent} */ event) => {
    const hit = targetOf(event);
    if (!hit || event.button !== 0) return;
    const control = controlAt(hit);
    if (control.matches(CHANGING_FIELDS) || hit.closest("select")) return;
    const field = textFieldAt(control);
    if (field && !field.matches("[readonly]")) {
      if (typing?.field !== field) endStep();
      picking = typing ? undefined : { field, before: rawValueOf(field), clicks: 0 };
    } else if (reactsToClicks(control)) {
      press(control, { kind: "click" });
      if (picking) picking.clicks++;
    }
  });

  listen("click", (/** @type {MouseEvent} */ event) => {
    const hit = targetOf(event);
    // A click with no pointer comes from a key.
    if (!hit || event.detail > 0 || hit.matches(`${CHANGING_FIELDS}, label`) || takesText(hit)) return;
    if (hasJustPressedEnter) report({ kind: "undo", steps: 1 });
    press(controlAt(hit), { kind: "click" });
  });

  listen("dblclick", (/** @type {Event} */ event) => {
    const hit = targetOf(event);
    if (hit && !textFieldAt(hit) && reactsToClicks(controlAt(hit))) report({ kind: "double" });
  });

  listen("keydown", (/** @type {KeyboardEvent} */ event) => {
    const target = targetOf(event);
    const field = target && textFieldAt(target);
    const held = event.ctrlKey ? "Control+" : event.metaKey ? "Meta+" : "";
    const sends = event.key === "Enter" && !event.isComposing && (held || field?.localName === "input");
    const picksOption = /^Arrow(Up|Down)$/.test(event.key) && field?.matches("[role=combobox], [aria-autocomplete]");
    if (!field || !(sends || picksOption)) return;
    press(field, { kind: "key", key: held + event.key });
    hasJustPressedEnter = true;
    setTimeout(() => (hasJustPressedEnter = false), 50);
  });

  listen("invalid", (/** @type {Event} */ event) => (isRefused ||= Boolean(targetOf(event)?.matches(":user-invalid"))));
  listen("pillion-dialog", (/** @type {CustomEvent} */ { detail }) => {
    if (typeof detail === "string") report({ kind: "dialog", answer: detail });
  });
  if (document.readyState === "complete") reportPage();
  else listen("load", (/** @type {Event} */ { target }) => target === document && isAfterDue && reportPage());
  return endStep;
}
