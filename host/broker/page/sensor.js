// Tells the broker of the person's clicks and keys, and of all edits and navigations, in one document.

import { isAgentsKey, takesOver } from "./input.js";
import { codeBoxes, fieldHints, isSensitive, knownSecrets, SECRET_WORDS } from "./sensitive.js";
/** @import { Listen, Reporter } from "./types.js" */

/** A text that is longer than this is not a code or a card number. */
const MAX_PLAIN_CHARS = 256;
/** As long as a stored secret may be. */
const MAX_SECRET_CHARS = 16384;

/**
 * What a control holds, in a form that can be compared.
 * @param {HTMLElement} control
 * @returns {string}
 */
function contentOf(control) {
  if (control instanceof HTMLInputElement && /^(checkbox|radio)$/.test(control.type)) return String(control.checked);
  return ("value" in control ? String(control.value) : (control.textContent ?? "")).trim();
}

/**
 * Whether this is a field for a secret, or its label.
 * @param {EventTarget | undefined} target
 */
function leadsToSecret(target) {
  const field = (target instanceof Element && target.closest("label")?.control) || target;
  return (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) && isSensitive(field);
}

/**
 * @param {Reporter} report
 * @param {Listen} listen
 * @param {number} agentTwist
 * @param {{ takeOver: () => void, isAgentsDoing: () => boolean }} takeover
 */
export function startSensor(report, listen, agentTwist, { takeOver, isAgentsDoing }) {
  /** The person's last edit of each entry. Its report is lost if neither the debugger nor the pill's frame is there. */
  const personsEdits = new Map();
  /** What each control held after its last edit. @type {Map<HTMLElement, string>} */
  const edited = new Map();
  /** Names the entry that is being typed into each field. @type {WeakMap<EventTarget, string>} */
  const entries = new WeakMap();

  /**
   * @param {Event} event
   * @param {{ entry?: string, value: string, sensitive: boolean, hints: string }} edit
   */
  function send(event, edit) {
    const { data, inputType } = /** @type {Partial<InputEvent>} */ (event);
    const isShort = edit.value.length <= (edit.sensitive ? MAX_SECRET_CHARS : MAX_PLAIN_CHARS);
    const inserted = inputType === "insertCompositionText" ? "" : (data ?? "").slice(0, MAX_SECRET_CHARS);
    const erased = inputType === "deleteContentBackward";
    report({ edit: { ...edit, value: isShort ? edit.value : null, inserted, erased } });
    if (isShort && !isAgentsDoing()) personsEdits.set(edit.entry, edit);
  }

  /**
   * @param {Event} event
   * @param {HTMLInputElement | HTMLTextAreaElement} field
   */
  function reportEdit(event, field) {
    const boxes = codeBoxes(field);
    const holder = boxes[0] ?? field;
    const value = boxes.length ? boxes.map((box) => box.value).join("") : field.value;
    // An emptied field begins a new entry. What it held before may have been sent, so that stays secret.
    if (!value) return void entries.delete(holder);
    if (!entries.has(holder)) entries.set(holder, Math.random().toString(36));
    send(event, { entry: entries.get(holder), value, sensitive: isSensitive(field), hints: fieldHints(field) });
  }

  /** What has been typed into the closed shadow root that has the focus. Its field cannot be seen, so it may be a password. */
  let unseen = { entry: "", value: "" };

  /** @param {InputEvent} event */
  function reportUnseenEdit(event) {
    const { inputType, data } = event;
    const value = inputType === "deleteContentBackward" ? unseen.value.slice(0, -1) : unseen.value + (data ?? "");
    unseen = { entry: unseen.value ? unseen.entry : Math.random().toString(36), value };
    if (value) send(event, { ...unseen, sensitive: true, hints: "" });
  }

  /** Any press may be on "Show password". */
  const notePasswords = () =>
    document.querySelectorAll("input[type=password]").forEach((field) => knownSecrets.add(field));

  listen("pointerdown", (event) => {
    if (!event.isTrusted) return;
    notePasswords();
    unseen.value = "";
    if (event.twist === agentTwist) return;
    report({ means_secret: leadsToSecret(event.composedPath()[0]) });
    takeOver();
  });

  listen("keydown", (event) => {
    if (!event.isTrusted) return;
    const { key } = event;
    if (key === "Enter" || key === " ") notePasswords();
    if (key === "Enter" || key === "Tab") unseen.value = "";
    if (isAgentsKey(event) || !takesOver(event)) return;
    takeOver();
    if (key === "Enter" || key === "Tab") report({ means_secret: false });
  });

  listen("keyup", (event) => {
    const isPersonsTab = event.isTrusted && event.key === "Tab" && !isAgentsKey(event);
    if (isPersonsTab && leadsToSecret(event.composedPath()[0])) report({ means_secret: true });
  });

  listen("beforeinput", (event) => {
    const field = event.composedPath()[0];
    if (!(field instanceof HTMLInputElement) || codeBoxes(field).length) return;
    const replacesAll = field.selectionStart === 0 && field.selectionEnd === field.value.length;
    if (!field.value || replacesAll) entries.delete(field);
  });

  listen("input", (event) => {
    const control = event.composedPath()[0];
    if (!(control instanceof HTMLElement)) return;
    const isField = control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement;
    // A password manager fills a field with events of its own making.
    if (isField && (event.isTrusted || control.type === "password")) reportEdit(event, control);
    const isUnseen = event.isTrusted && event instanceof InputEvent && !isField && !control.isContentEditable;
    if (isUnseen) reportUnseenEdit(event);
    if (event.isTrusted && control.isContentEditable) {
      const [value, hints] = [contentOf(control), (control.ariaLabel ?? "").toLowerCase()];
      if (!entries.has(control)) entries.set(control, Math.random().toString(36));
      send(event, { entry: entries.get(control), value, sensitive: SECRET_WORDS.test(hints), hints });
    }
    // The open list of a select takes clicks and keys without the page seeing them. A select that the browser
    // restores on going back reports input too, but has no focus.
    if (event.isTrusted && control instanceof HTMLSelectElement && control.matches(":focus")) report("chose");
    if (!event.isTrusted || (isField && control.type === "search")) return;
    for (const old of edited.keys()) if (!old.isConnected) edited.delete(old);
    edited.set(control, contentOf(control));
  });

  listen("submit", (event) => {
    for (const control of edited.keys()) if ("form" in control && control.form === event.target) edited.delete(control);
  });

  if (window === top) {
    window.navigation?.addEventListener("navigate", (event) => {
      if (event.navigationType === "traverse") report({ navigate: { by_script: !event.userInitiated } });
    });
  }

  return {
    repeatEdits: () => personsEdits.forEach((edit) => report({ earlier_edit: edit })),
    holdsUnsentInput: () => [...edited.keys()].some((control) => control.isConnected && contentOf(control) !== ""),
  };
}
