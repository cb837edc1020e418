// Does in each document what BiDi has no command for. Rust calls its methods by name.

/** @param {Send} send */
function makeHelper(send) {
  /** @param {object | string} message */
  const report = (message) => send(JSON.stringify(message));
  startLookout(report);

  function focused() {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  }

  return {
    ...makeDrag(report),

    pixelRatio: () => devicePixelRatio,

    focusedWindow: () => /** @type {HTMLIFrameElement | null} */ (focused())?.contentWindow,

    /**
     * An editing command has no `beforeinput`, at which editors take over and the collector checks the focus.
     * @param {string} data
     */
    insertText(data) {
      const init = { bubbles: true, cancelable: true, composed: true, inputType: "insertText", data };
      globalThis.pillionInput = new InputEvent("beforeinput", init);
      if ((focused() ?? document).dispatchEvent(globalThis.pillionInput)) document.execCommand("insertText", false, data);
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
      const canvas = /** @type {HTMLCanvasElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "canvas"));
      Object.assign(canvas, { width, height }).getContext("2d")?.drawImage(picture, 0, 0, width, height);
      return canvas.toDataURL(type, quality).split(",")[1];
    },
  };
}
