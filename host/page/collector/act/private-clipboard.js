// Copying from an editor and pasting into it, by events alone.

import { takesText } from "../dom/controls.js";
import { focusedElement } from "../dom/tree.js";
import { isSeeable } from "../dom/visibility.js";

const PROBE = "\u200b";

/**
 * Gives the focused editor a copy or paste event with a clipboard of our own, so that the person's is not touched.
 * Returns that clipboard's text, or null if the editor took no notice of the event.
 * @param {"copy" | "paste"} type
 * @param {string} text
 */
export function privateClipboard(type, text) {
  const clipboardData = new DataTransfer();
  if (text) clipboardData.setData("text/plain", text);
  // Firefox makes the event's clipboard itself, from these.
  const content = text ? { dataType: "text/plain", data: text } : {};
  const init = { clipboardData, ...content, bubbles: true, cancelable: true, composed: true };
  const event = new ClipboardEvent(type, init);
  const field = focusedElement();
  // An empty editor may answer a copy only by emptying its hidden input, which then needs something in it.
  const probed = type === "copy" && field instanceof HTMLTextAreaElement && !field.value ? field : undefined;
  if (probed) probed.value = PROBE;
  field?.dispatchEvent(event);
  const isEmptied = probed?.value === "";
  if (probed?.value === PROBE) probed.value = "";
  if (event.defaultPrevented) return event.clipboardData?.getData("text/plain").replaceAll("\r\n", "\n") ?? "";
  // Others move the focus to a hidden box, into which the browser would now paste.
  const catcher = focusedElement();
  if (type === "paste" && catcher && catcher !== field && takesText(catcher) && !isSeeable(catcher)) {
    document.execCommand("insertText", false, text);
    return "";
  }
  // Some editors put the text into their hidden input, and let the browser copy that.
  const isLeftInInput = type === "copy" && field instanceof HTMLTextAreaElement;
  return (isLeftInInput && field.value.slice(field.selectionStart, field.selectionEnd)) || (isEmptied ? "" : null);
}
