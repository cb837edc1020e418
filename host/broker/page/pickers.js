// In a browser with no window, the person works on a picture of the page. It shows a select's list and a date picker,
// but the browser gives a click there to whatever lies beneath them.

import { innermostFocus, swallow } from "./dom.js";
/** @import { Listen } from "./types.js" */

const LIST_IN_PAGE =
  "select:not([multiple], [size]):is(:hover, :focus-within, :open), ::picker(select) { appearance: base-select !important }";

/** @param {Listen} listen */
export function startPickers(listen) {
  const sheet = new CSSStyleSheet();
  /** Whether a picker of the browser's own was open as the pointer came. The press closes it before the page is told. */
  let wasCovered = false;

  function isCovered() {
    const focused = innermostFocus();
    if (!focused || !CSS.supports("selector(:open)") || !focused.matches(":is(input, select):open")) return false;
    return getComputedStyle(focused).appearance !== "base-select";
  }

  // Only the agent's pointer has a twist.
  listen("pointermove", (event) => (wasCovered = event.isTrusted && !event.twist && isCovered()));

  for (const type of /** @type {const} */ (["pointerdown", "mousedown", "pointerup", "mouseup", "click"])) {
    listen(type, (event) => {
      if (!wasCovered || !event.isTrusted) return;
      swallow(event);
      wasCovered = type !== "click";
    });
  }

  listen("keydown", () => (wasCovered = false));

  // A select that the person clicks draws its list in the page, where it takes clicks.
  listen("pointerdown", (event) => {
    const select = event.composedPath().find((target) => target instanceof HTMLSelectElement);
    if (!event.isTrusted || event.twist || !select) return;
    const root = /** @type {Document | ShadowRoot} */ (select.getRootNode());
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
    if (!sheet.cssRules.length) sheet.replaceSync(LIST_IN_PAGE);
  });
  // A field that was typed in changes as it loses the focus, which is in the middle of a click on a select.
  listen("change", ({ target }) => target instanceof HTMLSelectElement && sheet.replaceSync(""));
  listen(
    "focusin",
    ({ target }) =>
      target instanceof Element && !target.closest("select") && !target.shadowRoot && sheet.replaceSync(""),
  );
}
