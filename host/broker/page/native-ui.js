// Suppresses the native UI that the agent's pointer would set off: the browser's context menu, which would take the
// person's keyboard, and on Linux the middle click's paste of whatever they last selected.

import { swallow } from "./dom.js";
/** @import { Listen } from "./types.js" */

/** What a press sets off comes within this time. */
const PRESS_MS = 1000;

/** @param {Listen} listen */
export function suppressNativeUi(listen) {
  /** The last press, if it was the agent's. Only its pointer has a twist. @type {PointerEvent | undefined} */
  let press;
  /** @type {(event: Event, button: number) => boolean} */
  const follows = (event, button) => press?.button === button && event.timeStamp - press.timeStamp < PRESS_MS;

  listen("pointerdown", (event) => event.isTrusted && (press = event.twist ? event : undefined));

  listen("paste", (event) => follows(event, 1) && swallow(event));

  // The page's own handlers run first, since some ignore an event that is already cancelled.
  listen("contextmenu", (event) => {
    if (!follows(event, 2)) return;
    /** @param {Event} later */
    const cancel = (later) =>
      later === event && (later.cancelBubble || later.currentTarget === window) && later.preventDefault();
    for (const target of event.composedPath()) target.addEventListener("contextmenu", cancel, { once: true });
  });
}
