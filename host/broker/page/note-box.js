// The box in which the person writes their note on an element that they have picked.

import { make } from "./dom.js";
/** @import { Listen, Reporter } from "./types.js" */

const MAX_NOTE_CHARS = 500;

/**
 * @param {Reporter} report
 * @param {Listen} listen
 * @param {ShadowRoot} root The overlay's.
 */
export function makeNoteBox(report, listen, root) {
  const field = make("input", "");
  Object.assign(field, { placeholder: "What should the agent know?", ariaLabel: "Note", maxLength: MAX_NOTE_CHARS });
  const button = make("button", "primary", "Send");
  const element = make("div", "pill note", field, button);
  element.hidden = true;

  /** What the person has written. A page can insert text at the caret by `execCommand`, but not with a `beforeinput`. */
  let written = "";
  let isPersonsEdit = false;
  const send = () => report({ note: written });

  /** @type {<K extends keyof WindowEventMap>(type: K, handle?: (event: WindowEventMap[K]) => void) => void} */
  const keepFromPage = (type, handle) =>
    listen(type, (event) => {
      if (element.hidden || event.composedPath()[0] !== root.host) return;
      event.stopImmediatePropagation();
      if (event.isTrusted) handle?.(event);
    });
  keepFromPage("beforeinput", () => {
    isPersonsEdit = true;
    setTimeout(() => (isPersonsEdit = false));
  });
  keepFromPage("input", () => {
    if (isPersonsEdit) written = field.value;
    else field.value = written;
    isPersonsEdit = false;
  });
  keepFromPage("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) send();
    if (key === "Escape" && !isComposing) report("cancel_pointing");
  });
  for (const type of /** @type {const} */ (["keypress", "keyup", "paste", "focusin", "compositionupdate"]))
    keepFromPage(type);

  return {
    element,
    field,
    button,
    send,
    show() {
      element.hidden = false;
      field.focus();
    },
    hide() {
      element.hidden = true;
      field.value = written = "";
    },
  };
}
