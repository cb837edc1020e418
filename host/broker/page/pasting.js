// What the person pastes at the console comes as inserted text. A line break in that would submit the form of a one-line
// box, so here it is treated as the browser treats one in a paste of its own.

import { swallow } from "./dom.js";
/** @import { Listen } from "./types.js" */

/**
 * @param {Listen} listen
 * @param {() => boolean} isSurelyAgents What a client of the proxy inserts is left as it is.
 */
export function startPasting(listen, isSurelyAgents) {
  listen("beforeinput", (event) => {
    const [field, text] = [event.composedPath()[0], event.data ?? ""];
    if (!event.isTrusted || event.inputType !== "insertText" || !/[\r\n]/.test(text) || isSurelyAgents()) return;
    const isEditor = field instanceof HTMLElement && (field.isContentEditable || Reflect.get(field, "editContext"));
    if (field instanceof HTMLTextAreaElement || (isEditor && !(field instanceof HTMLInputElement))) return;
    swallow(event);
    const line = text.replace(/[\r\n]+$/, "").replace(/\r\n|[\r\n]/g, " ");
    if (line) document.execCommand("insertText", false, line);
  });
}
