// The pill while the person records a flow, and once that is saved.

import { make } from "../../broker/page/dom.js";
import { makePill } from "../../broker/page/pill.js";

/**
 * @typedef {object} RecorderView
 * @property {"recording" | "saving" | "ended"} stage
 * @property {string} title
 * @property {string} detail
 * @property {string[]} lines
 */

const RECORDER_BUTTONS = {
  recording: [
    { control: "save", label: "Save" },
    { control: "discard", label: "Discard" },
  ],
  saving: [],
  ended: [{ control: "close", label: "Close" }],
};

/**
 * @param {string} styles
 * @param {(button: string) => void} press
 */
export function showRecorderPill(styles, press) {
  const host = document.createElement("pillion-overlay");
  const root = host.attachShadow({ mode: "closed" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`${styles} .lines { user-select: text; }`);
  root.adoptedStyleSheets = [sheet];
  const pill = makePill();
  const dock = make("div", "dock", pill.element);
  const layer = make("div", "layer", dock);
  layer.popover = "manual";
  root.append(layer);
  /** @type {RecorderView | undefined} */
  let shown;

  // A page may be built anew, and the person must always see that it is recorded.
  const keeper = new MutationObserver(mount);
  function mount() {
    if (host.isConnected || !document.documentElement || !shown) return;
    document.documentElement.append(host);
    layer.showPopover();
    keeper.observe(document.documentElement, { childList: true });
  }
  keeper.observe(document, { childList: true });

  function remove() {
    keeper.disconnect();
    host.remove();
  }

  pill.element.addEventListener("click", ({ isTrusted, target }) => {
    const button = isTrusted && target instanceof HTMLButtonElement ? JSON.parse(target.value) : undefined;
    if (button === "move") dock.classList.toggle("top");
    else if (button === "close") remove();
    else if (button) press(button);
  });

  return {
    /** @param {RecorderView} view */
    render(view) {
      shown = view;
      const { stage, title, detail, lines } = view;
      const panel = lines.length ? { title: lines[0], lines: lines.slice(1), choice: null } : null;
      const tone = stage === "ended" ? "paused" : "stopped";
      pill.render({ tone, title, detail, buttons: RECORDER_BUTTONS[stage], panel });
      mount();
    },
    /** The last word stays until the person closes it. */
    leave() {
      if (shown?.stage !== "ended") remove();
    },
  };
}
