// Lets the person pick an element of this document for the agent. The page hears nothing of that click.

import { swallow } from "./dom.js";
/** @import { Listen, Reporter } from "./types.js" */

/**
 * Draws a frame around an element, with no change to the document.
 * @param {Element} element
 * @param {string} line
 */
function outlineElement(element, line) {
  const look = { outline: `3px ${line} #6d4aff`, outlineOffset: "-2px", cursor: "crosshair" };
  return element.animate([look, look], { fill: "forwards" });
}

/**
 * @param {Reporter} report
 * @param {Listen} listen
 */
export function startElementPicker(report, listen) {
  let isOn = false;
  /** It stays known after the picking has ended, until the next begins. @type {Element | undefined} */
  let picked;
  /** @type {{ hovered?: Animation, picked?: Animation }} */
  const frames = {};

  /** @param {Event} event */
  function targetOf(event) {
    const target = event.composedPath()[0];
    const isOfPage = target instanceof Element && target.localName !== "pillion-overlay";
    return isOn && event.isTrusted && isOfPage ? target : undefined;
  }

  function forgetPick() {
    frames.picked?.cancel();
    picked = undefined;
  }

  listen("pointerout", () => frames.hovered?.cancel());
  listen("pointerover", (event) => {
    const target = targetOf(event);
    frames.hovered?.cancel();
    frames.hovered = target && target !== picked ? outlineElement(target, "dashed") : undefined;
  });
  listen("pointerdown", (event) => targetOf(event) && event.stopImmediatePropagation());
  listen("pointerup", (event) => {
    const target = targetOf(event);
    if (!target) return;
    event.stopImmediatePropagation();
    forgetPick();
    [picked, frames.picked] = [target, outlineElement(target, "solid")];
    report("picked");
  });
  for (const type of /** @type {const} */ (["mousedown", "mouseup", "click", "auxclick", "dblclick", "contextmenu"]))
    listen(type, (event) => targetOf(event) && swallow(event));
  listen("keydown", (event) => {
    if (!isOn || !event.isTrusted || event.key !== "Escape") return;
    swallow(event);
    report("cancel_pointing");
  });

  // The collector and the watch live in other worlds. They ask by an event, and the element itself answers.
  listen("pillion-which", (event) => {
    event.stopImmediatePropagation();
    picked?.dispatchEvent(new Event("pillion-this", { composed: true }));
  });

  return {
    forgetPick,
    /** @param {boolean} on */
    setPicking(on) {
      isOn = on;
      frames.hovered?.cancel();
      frames.picked?.cancel();
      if (on) picked = undefined;
    },
  };
}
