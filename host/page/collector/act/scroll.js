// Scrolling the page and its containers.

import { takesText } from "../dom/controls.js";
import { isPageRoot, liesWithin, overlap, pageScroller, scrolls, showsIn, viewportBox } from "../dom/geometry.js";
import { hashOf, isWrittenText } from "../dom/text.js";
import { isTakenOver, nextFrame, twoFrames } from "../dom/timing.js";
import { allElements, byId, closest, contains, elementAt, isRendered } from "../dom/tree.js";
import { clipOf, isVisible, openModal } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
import { pointsOn } from "./hit-test.js";

const MAX_PIECES = 2000;

/**
 * What to scroll, in turn: the container at or around `element`, or else the page. A page that has little or nothing to
 * scroll is the frame of an application, so its largest container is scrolled after it.
 * @param {Element | undefined} element
 * @param {boolean} vertical
 */
function scrollersFor(element, vertical) {
  const page = pageScroller();
  const size = (/** @type {Element} */ at) => (vertical ? at.clientHeight : at.clientWidth);
  const more = (/** @type {Element} */ at) => (vertical ? at.scrollHeight : at.scrollWidth) - size(at);
  const suits = (/** @type {Element} */ at) => more(at) > 1 && scrolls(at);
  const largest = (/** @type {Element | Document} */ root) => {
    const inView = allElements(root).filter(
      (at) => at.clientHeight > 20 && suits(at) && showsIn(at.getBoundingClientRect(), viewportBox()),
    );
    return inView.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight).at(0);
  };
  if (element) return [suits(element) ? element : (largest(element) ?? closest(element, suits) ?? page)];
  const modal = openModal();
  const inModal = modal && (closest(modal, suits) ?? largest(modal));
  if (inModal || more(page) > size(page) / 2) return [inModal ?? page];
  const inner = largest(document);
  if (!inner || more(page) <= 1) return [inner ?? page];
  return size(inner) > size(page) / 2 ? [page, inner] : [page];
}

/**
 * Returns how far it moved.
 * @param {Element} scroller
 * @param {boolean} vertical
 * @param {number} distance
 */
async function scrollAndMeasure(scroller, vertical, distance) {
  const offset = () => (vertical ? scroller.scrollTop : scroller.scrollLeft);
  const before = offset();
  const move = async () => {
    scroller.scrollBy({ [vertical ? "top" : "left"]: distance, behavior: "instant" });
    const moved = Math.round(Math.abs(offset() - before));
    await twoFrames();
    return moved && offset() === before ? null : moved;
  };
  const moved = await move();
  if (moved !== null) return moved;
  // After a `scrollIntoView`, Firefox undoes each scroll until it has had to paint anew.
  document.documentElement.animate({ opacity: [0.999, 0.999] }, 50);
  await twoFrames();
  return (await move()) ?? 0;
}

/**
 * Scrolls by `amount` pixels, or by most of a screen. Returns how far it moved.
 * @param {number | null} id
 * @param {"up" | "down" | "left" | "right" | "top" | "bottom"} direction
 * @param {number | null} amount
 */
export async function scrollContainer(id, direction, amount) {
  const vertical = direction !== "left" && direction !== "right";
  const scrollers = scrollersFor(byId(id), vertical);
  const sizes = scrollers.map((at) => (vertical ? at.clientHeight : at.clientWidth));
  const screen = Math.min(...sizes, vertical ? innerHeight : innerWidth);
  const whole = scrollers.reduce((sum, at) => sum + at.scrollHeight, 0);
  const distance = direction === "top" || direction === "bottom" ? whole : (amount ?? Math.round(screen * 0.85));
  const sign = /^(up|left|top)$/.test(direction) ? -1 : 1;
  let moved = 0;
  for (const scroller of sign < 0 ? scrollers.reverse() : scrollers)
    if (moved < distance) moved += await scrollAndMeasure(scroller, vertical, sign * (distance - moved));
  return moved;
}

/**
 * A box that scrolls by its own script, if anything at all, since the browser has nothing to scroll there. It is the one at,
 * in or around `element`, or else in the middle of a page that cannot scroll.
 * @param {number | null} id
 * @param {boolean} vertical
 */
export function wheelBox(id, vertical) {
  const element = byId(id);
  const [native] = scrollersFor(element, vertical);
  const hasMore = vertical
    ? native.scrollHeight > native.clientHeight + 1
    : native.scrollWidth > native.clientWidth + 1;
  const clips = (/** @type {Element} */ at) =>
    !isPageRoot(at) &&
    at.clientHeight >= 40 &&
    (at.localName === "canvas" || /hidden|clip/.test(getComputedStyle(at).overflowY));
  if (hasMore && (!element || contains(element, native))) return null;
  const start = element ?? elementAt(innerWidth / 2, innerHeight / 2);
  const around = closest(start, (at) => at === native || clips(at));
  const inside =
    element &&
    !clips(element) &&
    allElements(element).find((at) => clips(at) && 2 * at.clientHeight > element.clientHeight);
  // A card clips its corners, and may hold a map that the wheel would zoom. An editor's input lies on its hidden text.
  const isMeant =
    !hasMore ||
    around === element ||
    (element && takesText(element)) ||
    (around && around.scrollHeight > around.clientHeight + 1);
  const box = inside || (around !== native && isMeant && around) || (!hasMore && element);
  if (!box) return null;
  const { left, top, right, bottom } = overlap(box.getBoundingClientRect(), viewportBox());
  // The wheel would change the value of such a field.
  if (elementAt((left + right) / 2, (top + bottom) / 2)?.closest("input, select, [role=slider], [role=spinbutton]"))
    return null;
  const size = Math.max(vertical ? bottom - top : right - left, 0) || box.clientHeight;
  return {
    node: describe(box),
    size,
    isPicture: box.matches("canvas") || (box.querySelector("canvas") !== null && !box.textContent?.trim()),
  };
}

let wheelIsConfinedUntil = 0;

/** @param {Event} event */
function cancelWheel(event) {
  if (performance.now() < wheelIsConfinedUntil && !isTakenOver()) event.preventDefault();
  else removeEventListener("wheel", cancelWheel);
}

/** For a second, the wheel reaches only the page's scripts. Else it would scroll whatever lies around the box. */
export async function confineWheel() {
  wheelIsConfinedUntil = performance.now() + 1000;
  addEventListener("wheel", cancelWheel, { passive: false });
  await nextFrame();
}

/**
 * A hash for each element in a box, of its own text and its place along the way of a scroll.
 * @param {number} id
 * @param {boolean} vertical
 */
export function piecesOfContent(id, vertical) {
  const box = byId(id);
  if (!box) return [];
  return [box, ...allElements(box).slice(0, MAX_PIECES)].map((at) => {
    const texts = [...at.childNodes].filter(isWrittenText).map((node) => node.textContent);
    return hashOf(`${at.getBoundingClientRect()[vertical ? "y" : "x"]} ${texts}`);
  });
}

/**
 * A hash of all that a box shows and where, by which to tell whether it has changed.
 * @param {number} id
 */
export function placeOfContent(id) {
  const box = byId(id);
  const places = (box ? allElements(box) : [])
    .slice(0, 300)
    .map((at) => at.getBoundingClientRect())
    .map(({ x, y }) => [x, y]);
  return hashOf(`${box?.textContent} ${places}`);
}

/** @param {number} down */
export function scrollPage(down) {
  return scrollAndMeasure(pageScroller(), true, down);
}

/**
 * Returns whether the element is then in view.
 * @param {number} id
 */
export async function bringIntoView(id, onlyIfNeeded = false) {
  const element = byId(id);
  if (!element || !isVisible(element)) return false;
  if (onlyIfNeeded && liesWithin(element.getBoundingClientRect(), clipOf(element, viewportBox()))) return true;
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  await nextFrame();
  // A box that cannot scroll that far, as a map, still clips it.
  const clip = isRendered(element) && element.getClientRects().length ? clipOf(element, viewportBox()) : viewportBox();
  return pointsOn(element).some(({ x, y }) => liesWithin({ left: x, right: x, top: y, bottom: y }, clip));
}

/** Whether the page itself hardly scrolls, but a large part of it does. A picture or a print then misses the rest. */
export function scrollsInside() {
  return scrollersFor(undefined, true).some((at) => scrolls(at) && at.clientHeight > innerHeight / 2);
}
