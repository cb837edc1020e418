// Runs in each document of the tab that the person records, and only then. It tells the extension's worker what they do.
/* global chrome */

import { showRecorderPill } from "./recorder-pill.js";
import { watchSteps } from "./steps.js";
/** @import { RecorderView } from "./recorder-pill.js" */

/** @param {string} styles */
export function startRecorder(styles) {
  if (Reflect.get(globalThis, "pillionRecords")) return;
  Reflect.set(globalThis, "pillionRecords", true);
  const port = chrome.runtime.connect({ name: "recorder" });
  const watching = new AbortController();
  const pill = window === top ? showRecorderPill(styles, (button) => port.postMessage(button)) : undefined;
  const flush = watchSteps((event) => watching.signal.aborted || port.postMessage({ event }), watching.signal);

  function stop() {
    if (watching.signal.aborted) return;
    watching.abort();
    Reflect.set(globalThis, "pillionRecords", false);
    dispatchEvent(new Event("pillion-recording-ends"));
  }

  port.onMessage.addListener((/** @type {RecorderView} */ view) => {
    if (view.stage !== "recording" && !watching.signal.aborted) flush();
    if (view.stage !== "recording") stop();
    pill?.render(view);
  });
  const leave = () => (stop(), pill?.leave());
  port.onDisconnect.addListener(leave);
  // A page that returns from the back-forward cache gets a recorder anew.
  addEventListener("pagehide", () => (flush(), leave(), port.disconnect()), { signal: watching.signal });
}
