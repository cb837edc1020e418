// Does in each document what BiDi has no command for. Rust calls its methods by name.

import { innermostFocus, make } from "../../broker/page/dom.js";
import { innermostAt, makeDrag } from "./drag.js";
import { startNavigationHook } from "./navigation-hook.js";
import { suppressSelectPopups } from "./select-popups.js";

const FOCUS_TRIES = 10;

/** @param {Send} send */
export function makeHelper(send) {
  /** @param {object | string} message */
  const report = (message) => send(JSON.stringify(message));
  startNavigationHook(report);

  // A node that was moved here from another document keeps the classes of that one.
  Object.defineProperty(Node, Symbol.hasInstance, {
    /** @type {(this: Function, value: object) => boolean} */
    value(value) {
      const descends = (/** @type {object} */ from) => Object.prototype.isPrototypeOf.call(from, value);
      if (descends(Node.prototype)) return descends(this.prototype);
      for (let at = value && Object.getPrototypeOf(value); at; at = Object.getPrototypeOf(at))
        if (at.constructor?.name === this.name) return true;
      return false;
    },
  });

  return {
    ...makeDrag(report),
    ...suppressSelectPopups(),

    async haveFocus() {
      // The guard cancels this once the person has taken over.
      if (window !== top || document.hasFocus() || !dispatchEvent(new Event("pillion-step", { cancelable: true })))
        return;
      focus();
      for (let tries = 0; tries < FOCUS_TRIES && !document.hasFocus(); tries++)
        await new Promise((done) => setTimeout(done, 10));
    },

    /**
     * The frame at a point and that point in it, if there is one.
     * @param {number} x
     * @param {number} y
     */
    frameAt(x, y) {
      const frame = innermostAt(x, y);
      if (!(frame instanceof HTMLIFrameElement)) return [];
      const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
      return [
        frame.contentWindow,
        ((x - box.x) * frame.offsetWidth) / box.width - frame.clientLeft - parseFloat(style.paddingLeft),
        ((y - box.y) * frame.offsetHeight) / box.height - frame.clientTop - parseFloat(style.paddingTop),
      ];
    },

    pixelRatio: () => devicePixelRatio,

    focusedWindow: () => /** @type {HTMLIFrameElement | null} */ (innermostFocus())?.contentWindow,

    /**
     * An editing command has no `beforeinput`, at which editors take over and the collector checks the focus.
     * @param {string} data
     */
    insertText(data) {
      const init = { bubbles: true, cancelable: true, composed: true, inputType: "insertText", data };
      globalThis.pillionInput = new InputEvent("beforeinput", init);
      if ((innermostFocus() ?? document).dispatchEvent(globalThis.pillionInput))
        document.execCommand("insertText", false, data);
    },

    /**
     * @param {string} base64
     * @param {number} scale
     * @param {string} type
     * @param {number} quality
     * @returns {Promise<string>}
     */
    async shrink(base64, scale, type, quality) {
      const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
      const [width, height] = [picture.width, picture.height].map((size) => Math.max(1, Math.round(size * scale)));
      const canvas = make("canvas", "");
      Object.assign(canvas, { width, height }).getContext("2d")?.drawImage(picture, 0, 0, width, height);
      return canvas.toDataURL(type, quality).split(",")[1];
    },
  };
}
