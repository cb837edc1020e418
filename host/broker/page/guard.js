// Starts the parts of the guard in a document, and gives the broker one object to call.

import { startClipboard } from "./clipboard.js";
import { suppressNativeUi } from "./native-ui.js";
import { startOverlay } from "./overlay.js";
import { startPasting } from "./pasting.js";
import { startElementPicker } from "./element-picker.js";
import { startPickers } from "./pickers.js";
import { suppressPrinting } from "./printing.js";
import { startSensor } from "./sensor.js";
import { startTakeover } from "./takeover.js";
/** @import { GuardSettings, Listen, Reporter } from "./types.js" */

/** @param {GuardSettings} settings */
export function startGuard(settings) {
  const { styles, agentTwist } = settings;
  // The world outlives a debugger session, so a second session finds the guard at work. It may have missed a Hand back,
  // and the broker tells it if the person still has the tab.
  if (globalThis.pillionGuard) {
    globalThis.pillionGuard.setHolder("agent");
    globalThis.pillionGuard.repeatEdits();
    return globalThis.pillionGuard.greet?.();
  }

  const lifetime = new AbortController();
  /** @type {Reporter} */
  const report = (message) => void (lifetime.signal.aborted || globalThis.pillionReport?.(JSON.stringify(message)));
  /** What the person does must also be heard while the debugger is away. @type {Reporter} */
  const reportBothWays = (message) => {
    report(message);
    overlay?.relay(JSON.stringify(message));
  };

  /** @type {(() => void)[]} */
  const registrations = [];
  /** @type {Listen} */
  const listen = (type, listener) => {
    const register = () => addEventListener(type, listener, { capture: true, signal: lifetime.signal });
    registrations.push(register);
    register();
  };
  // document.open() drops the window's listeners. Adding one that is still there does nothing.
  const rewrites = new MutationObserver(() => registrations.forEach((register) => register()));
  rewrites.observe(document, { childList: true });

  function retire() {
    lifetime.abort();
    rewrites.disconnect();
    overlay?.remove();
    picker.setPicking(false);
    takeover.setHolder("person");
    globalThis.pillionGuard = undefined;
  }

  const takeover = startTakeover(reportBothWays, listen, settings);
  // The overlay listens before the sensor, so that a press on the pill is not also a takeover.
  const overlay = window === top && styles ? startOverlay(report, listen, styles, retire) : undefined;
  const picker = startElementPicker(report, listen);
  suppressNativeUi(listen);
  suppressPrinting(listen, takeover.isAgentsDoing);
  // A browser that nobody sees has a clipboard of its own.
  if (styles) startClipboard(report, listen, takeover.isAgentsDoing);
  else startPickers(listen);
  const sensor = startSensor(reportBothWays, listen, agentTwist, takeover);
  startPasting(listen, () => settings.heedsInput && takeover.isAgentsDoing());
  globalThis.pillionGuard = { ...overlay, ...picker, ...sensor, setHolder: takeover.setHolder, retire };
}
