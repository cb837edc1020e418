// Keeps the agent's pointer from setting off what belongs to the person: the browser's own menu, which would take
// their keyboard, and on Linux the pasting of whatever they last selected.

/** What a press sets off comes within this time. */
const PRESS_MS = 1000;

/** @param {Listen} listen */
function startManners(listen) {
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
