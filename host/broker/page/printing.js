// Keeps the print dialog shut while the agent has the tab.

/** @import { Listen } from "./types.js" */

/**
 * @param {Listen} listen
 * @param {() => boolean} isAgentsDoing
 */
export function suppressPrinting(listen, isAgentsDoing) {
  // `print` asks by this event. See `browser-api.js`.
  listen("pillion-print", (event) => {
    event.stopImmediatePropagation();
    if (isAgentsDoing()) event.preventDefault();
  });
}
