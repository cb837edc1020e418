// A dialog that declares no role is known by the veil that it lays over the page.

import { isNarrow, isOutOfFlow, pageScroller } from "./geometry.js";
import { DIALOG_SELECTOR } from "./identity.js";
import { cachedForNow } from "./timing.js";
import { ancestorsOf, closest, contains, elementAt, isRendered } from "./tree.js";

/**
 * The tint over a page's first picture may fill the view too, but it scrolls away.
 * @param {Element} element
 */
function staysInView(element) {
  const isFixed = closest(element, (at) => getComputedStyle(at).position === "fixed");
  return isOutOfFlow(element) && (isFixed !== undefined || pageScroller().scrollHeight <= innerHeight + 1);
}

/** @param {Element} element */
function isVeil(element) {
  const { width, height } = element.getBoundingClientRect();
  if (width < innerWidth * 0.95 || height < innerHeight * 0.95) return false;
  const style = getComputedStyle(element);
  const alpha = Number(/(?:rgba\(.*,|\/) ([\d.]+)\)/.exec(style.backgroundColor)?.[1] ?? 1) * Number(style.opacity);
  return staysInView(element) && ((alpha > 0.04 && alpha < 1) || style.backdropFilter !== "none");
}

/** The box that stands on a veil, inside it or beside it in the document. */
export const boxOverVeil = cachedForNow(() => {
  const box = outerBoxOverVeil();
  return [...(box?.querySelectorAll(DIALOG_SELECTOR) ?? [])].findLast(isRendered) ?? box;
});

function outerBoxOverVeil() {
  const edges = [3, innerWidth - 20].flatMap((x) => document.elementsFromPoint(x, innerHeight / 2).slice(0, 3));
  const veil = edges.find(isVeil);
  if (!veil) return undefined;
  if (veil.textContent?.trim()) return veil;
  for (const [across, down] of [0.5, 0.25, 0.1].flatMap((y) => [0.5, 0.9, 0.1].map((x) => [x, y]))) {
    const [x, y] = [across * innerWidth, down * innerHeight];
    const box = ancestorsOf(elementAt(x, y), (at) => contains(at, veil)).at(-1);
    const liesOnVeil = document.elementsFromPoint(x, y).includes(veil);
    if (box?.textContent?.trim() && liesOnVeil && !closest(box, "nav, header")) return box;
  }
  return undefined;
}

/** @param {Element} box */
export const isPanel = (box) => getComputedStyle(box).position === "fixed" && isNarrow(box);

/**
 * The dialog or the side panel that an element is in. Escape may close either.
 * @param {Element} element
 */
export function dialogAround(element) {
  return closest(element, (at) => at.matches(DIALOG_SELECTOR) || at === boxOverVeil() || isPanel(at));
}
