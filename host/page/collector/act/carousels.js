// A carousel moves its slides by a transform, and does not expect its window to be scrolled. Bringing a hidden slide into
// view does scroll it, which would leave its arrows out of reach and each later slide out of place.

import { ancestorsOf, parentOf } from "../dom/tree.js";

/** The windows that may have been scrolled, each with its offset from before. @type {Map<Element, number>} */
const windowOffsets = new Map();

/**
 * Call it before an element is scrolled into view.
 * @param {Element} element
 */
export function noteCarouselsAround(element) {
  for (const track of ancestorsOf(parentOf(element), (at) => at === document.body)) {
    const [box, { transform, transitionProperty }] = [parentOf(track), getComputedStyle(track)];
    const slides = transform !== "none" || transitionProperty === "transform";
    if (box && slides && getComputedStyle(box).overflowX === "hidden" && !windowOffsets.has(box))
      windowOffsets.set(box, box.scrollLeft);
  }
}

export function putCarouselsBack() {
  for (const [box, left] of windowOffsets) if (box.scrollLeft !== left) box.scrollTo({ left, behavior: "instant" });
  windowOffsets.clear();
}
