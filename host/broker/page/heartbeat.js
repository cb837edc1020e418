// Notices that pillion has gone from the tab, as when its extension is reloaded or its server is killed. The browser tells
// a page nothing of that, so the overlay keeps asking.

/** @import { PillView } from "./pill.js" */

const PING_MS = 1000;
/** Counted, not timed, so that a page that was busy or asleep does not take the silence for a loss. */
const MAX_UNANSWERED = 2;

/** @type {PillView} */
export const LOST_VIEW = {
  tone: "lost",
  title: "pillion has lost this tab",
  detail: "No agent is working here",
  buttons: [{ control: "dismiss", label: "Dismiss" }],
  panel: null,
};

/**
 * @param {() => void} ping
 * @param {(isLost: boolean) => void} onChange
 */
export function startHeartbeat(ping, onChange) {
  let unanswered = 0;
  const timer = setInterval(() => {
    if (unanswered++ === MAX_UNANSWERED) onChange(true);
    ping();
  }, PING_MS);
  return {
    pong() {
      if (unanswered > MAX_UNANSWERED) onChange(false);
      unanswered = 0;
    },
    stop: () => clearInterval(timer),
  };
}
