// Keeps the person's clipboard as it is, and unread, while the agent has the tab.

import { innermostFocus, swallow } from "./dom.js";
/** @import { Listen, Reporter } from "./types.js" */

/** Whether a copy would take anything, if the page leaves it to the browser. */
function hasSelection() {
  const focused = innermostFocus();
  const isField = focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement;
  const field = isField ? /** @type {HTMLInputElement} */ (focused) : undefined;
  return Boolean(String(getSelection())) || field?.selectionStart !== field?.selectionEnd;
}

/**
 * @param {Reporter} report
 * @param {Listen} listen
 * @param {() => boolean} isAgentsDoing
 */
export function startClipboard(report, listen, isAgentsDoing) {
  // Keys and `execCommand` come this way. The page gets a like event with a clipboard that leads nowhere.
  for (const type of /** @type {const} */ (["copy", "cut"])) {
    listen(type, (event) => {
      if (!event.isTrusted || !isAgentsDoing()) return;
      swallow(event);
      const options = { clipboardData: new DataTransfer(), bubbles: true, cancelable: true, composed: true };
      const [own, wasSelected] = [new ClipboardEvent(type, options), hasSelection()];
      const isLeftToBrowser = event.composedPath()[0].dispatchEvent(own);
      if (isLeftToBrowser && wasSelected && type === "cut") document.execCommand("delete");
      if (!isLeftToBrowser || wasSelected) report("copied");
    });
  }

  // `navigator.clipboard` asks by these events. See `browser-api.js`.
  for (const type of /** @type {const} */ (["pillion-clipboard-write", "pillion-clipboard-read"])) {
    listen(type, (event) => {
      event.stopImmediatePropagation();
      if (!isAgentsDoing()) return;
      event.preventDefault();
      if (type === "pillion-clipboard-write") report("copied");
    });
  }
}
