// Boxes and points, in the viewport's coordinates, and how far containers scroll.

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ left: number, top: number, right: number, bottom: number }} Box
 */

/** @returns {Box} */
export function viewportBox() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/**
 * Whether the content starts at the right, or at the bottom. Scroll offsets then run negative.
 * @param {Element} scroller
 */
function scrollsBackwards(scroller) {
  const isPage = scroller === document.scrollingElement;
  const style = getComputedStyle(isPage ? (document.body ?? scroller) : scroller);
  const isFlex = !isPage && style.display.endsWith("flex");
  const isReversed = (/** @type {string} */ way) => isFlex && style.flexDirection === `${way}-reverse`;
  const inline = (style.direction === "rtl") !== isReversed("row");
  const block = style.writingMode.endsWith("-rl") !== isReversed("column");
  const { x, y } = style.writingMode === "horizontal-tb" ? { x: inline, y: block } : { x: block, y: inline };
  return { x: x || scroller.scrollLeft < 0, y: y || scroller.scrollTop < 0 };
}

/**
 * All that scrolling can bring into view, of the page or of a container with this box.
 * @param {Element} scroller
 * @param {Box} box
 * @returns {Box}
 */
export function scrollableBox(scroller, box) {
  const backwards = scrollsBackwards(scroller);
  return {
    left: backwards.x ? -Infinity : box.left - scroller.scrollLeft,
    top: backwards.y ? -Infinity : box.top - scroller.scrollTop,
    right: Infinity,
    bottom: Infinity,
  };
}

export const pageScroller = () => document.scrollingElement ?? document.documentElement;

export function pageBox() {
  return scrollableBox(pageScroller(), viewportBox());
}

/**
 * @param {Box} a
 * @param {Box} b
 * @returns {Box}
 */
export function overlap(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/**
 * Whether more than a speck of `box` lies inside `clip`.
 * @param {Box} box
 * @param {Box} clip
 */
export function showsIn(box, clip) {
  return (
    Math.min(box.bottom, clip.bottom) - Math.max(box.top, clip.top) > 1 &&
    Math.min(box.right, clip.right) - Math.max(box.left, clip.left) > 1
  );
}

/**
 * @param {Box} box
 * @param {Box} clip
 */
export function liesWithin(box, clip) {
  return box.left >= clip.left && box.top >= clip.top && box.right <= clip.right && box.bottom <= clip.bottom;
}

/** @param {Box} box */
export function withMargin({ left, top, right, bottom }) {
  return { left: left - 4, top: top - 4, right: right + 4, bottom: bottom + 4 };
}

/**
 * @param {HTMLElement} frame
 * @param {Point} inner A point in the frame's viewport.
 * @returns {Point}
 */
export function fromFrame(frame, inner) {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft) + inner.x) * (box.width / frame.offsetWidth),
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop) + inner.y) * (box.height / frame.offsetHeight),
  };
}

/** @param {Element} element */
export const isOutOfFlow = (element) => /absolute|fixed/.test(getComputedStyle(element).position);

/** A list or a calendar begins within so many pixels of its field. */
export const POP_UP_GAP = 16;

/**
 * The gap between a field and a layer below or above it. It is negative if they overlap, and infinite for one to the side.
 * @param {Box} layer
 * @param {Box} field
 */
export function gapToLayer(layer, field) {
  const isInLine = layer.left <= field.right && layer.right >= field.left;
  return isInLine ? Math.max(layer.top - field.bottom, field.top - layer.bottom) : Infinity;
}

/**
 * Whether a layer hangs from a field, or stands on it.
 * @param {Element} layer
 * @param {Element} field
 */
export function hangsFrom(layer, field) {
  const gap = gapToLayer(layer.getBoundingClientRect(), field.getBoundingClientRect());
  return gap > -3 && gap < POP_UP_GAP;
}

/** Whether a box leaves a part of the page beside it in view. @param {Element} box */
export const isNarrow = (box) => box.clientWidth < innerWidth * 0.9;

/**
 * Whether the element's overflow is the viewport's, so that it neither clips nor scrolls by itself.
 * @param {Element} element
 */
export function isPageRoot(element) {
  const root = document.documentElement;
  return element === root || (element === document.body && getComputedStyle(root).overflow === "visible");
}

/**
 * Whether the element has more content than it shows, and a person can scroll to it.
 * @param {Element} element
 */
export function scrolls(element, style = getComputedStyle(element)) {
  if (style.overflow === "visible" || isPageRoot(element)) return false;
  const down = /auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 1;
  return down || (/auto|scroll/.test(style.overflowX) && element.scrollWidth > element.clientWidth + 1);
}

/**
 * How much of a container lies out of view on each side.
 * @param {Element} scroller
 */
export function scrollExtent(scroller) {
  const { scrollTop, scrollLeft, scrollHeight, scrollWidth, clientHeight, clientWidth } = scroller;
  const backwards = scrollsBackwards(scroller);
  const above = backwards.y ? scrollHeight - clientHeight + scrollTop : scrollTop;
  const left = backwards.x ? scrollWidth - clientWidth + scrollLeft : scrollLeft;
  const pixels = (/** @type {number} */ amount) => (amount > 1.5 ? Math.round(amount) : 0);
  return {
    above: pixels(above),
    below: pixels(scrollHeight - clientHeight - above),
    left: pixels(left),
    right: pixels(scrollWidth - clientWidth - left),
  };
}
