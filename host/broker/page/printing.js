// Keeps the print dialog shut while the agent has the tab. It would block the page, on a screen that is not the agent's.

/** @import { Listen } from "./types.js" */

/**
 * @param {Listen} listen
 * @param {() => boolean} isAgentsDoing
 */
export function suppressPrinting(listen, isAgentsDoing) {
  let isUntold = false;
  // `print` asks by this event. See `browser-api.js`.
  listen("pillion-print", (event) => {
    event.stopImmediatePropagation();
    if (!isAgentsDoing()) return;
    event.preventDefault();
    isUntold = true;
  });
  // The collector asks by this one whether that has happened.
  listen("pillion-printed", (event) => {
    event.stopImmediatePropagation();
    if (isUntold) event.preventDefault();
    isUntold = false;
  });
}
