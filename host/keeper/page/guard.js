// Starts the sensor and the overlay in a document, and gives the keeper one object to call.

/**
 * @param {string | null} styles With none, there is no overlay.
 * @param {number} agentTwist
 */
function startGuard(styles, agentTwist) {
  // The world outlives a debugger session, so a second session finds the guard at work.
  if (globalThis.pillionGuard) return globalThis.pillionGuard.greet?.();

  const life = new AbortController();
  /** @type {Reporter} */
  const report = (message) => void (life.signal.aborted || globalThis.pillionReport?.(JSON.stringify(message)));

  /** @type {(() => void)[]} */
  const registrations = [];
  /** @type {Listen} */
  const listen = (type, listener) => {
    const register = () => addEventListener(type, listener, { capture: true, signal: life.signal });
    registrations.push(register);
    register();
  };
  // document.open() drops the window's listeners. Adding one that is still there does nothing.
  const rewrites = new MutationObserver(() => registrations.forEach((register) => register()));
  rewrites.observe(document, { childList: true });

  function retire() {
    life.abort();
    rewrites.disconnect();
    overlay?.remove();
    globalThis.pillionGuard = undefined;
  }

  // The overlay listens first, so that a press on the pill is not also a takeover.
  const overlay = window === top && styles ? startOverlay(report, listen, styles, retire) : undefined;
  startManners(listen);
  if (!styles) startPickers(listen);
  globalThis.pillionGuard = { ...overlay, ...startSensor(report, listen, agentTwist), retire };
}
