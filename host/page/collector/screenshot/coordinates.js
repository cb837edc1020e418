// Maps between a screenshot and the page.

import { linkOf } from "../act/links.js";
import { bringIntoView } from "../act/scroll.js";
import { fromFrame, overlap, pageBox, pageScroller } from "../dom/geometry.js";
import { CONTROL_ROLES, roleOf } from "../dom/roles.js";
import { byId, closest, elementAt } from "../dom/tree.js";
import { clipOf } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
import { hasMovedSinceScreenshot } from "./marks.js";
/** @import { Point } from "../dom/geometry.js" */

/**
 * The box of an element in its viewport, after bringing it into view.
 * @param {number} id
 */
export async function boxInView(id) {
  const element = byId(id);
  await bringIntoView(id, true);
  if (!element) return null;
  const { left, top, right, bottom } = overlap(element.getBoundingClientRect(), clipOf(element, pageBox()));
  return right > left && bottom > top ? { x: left, y: top, width: right - left, height: bottom - top } : null;
}

/**
 * Maps a box in a child frame's viewport into this one.
 * @param {number} id
 * @param {{ x: number, y: number, width: number, height: number }} inner
 */
export function boxThroughFrame(id, inner) {
  const frame = byId(id);
  if (!(frame instanceof HTMLElement)) return null;
  const [start, end] = [inner, { x: inner.x + inner.width, y: inner.y + inner.height }].map((point) =>
    fromFrame(frame, point),
  );
  return { ...start, width: end.x - start.x, height: end.y - start.y };
}

/** The sizes that a screenshot needs, in CSS pixels. */
export function geometry() {
  const scroller = pageScroller();
  return {
    viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    page: {
      x: 0,
      y: 0,
      width: Math.max(scroller.scrollWidth, scroller.clientWidth),
      height: Math.max(scroller.scrollHeight, innerHeight),
    },
    pixelRatio: devicePixelRatio,
  };
}

/**
 * What a press at this point would land on. For a frame, `inner` is that point in its own viewport.
 * @param {Point} point
 */
export function whatIsAt({ x, y }) {
  const hit = elementAt(x, y);
  if (!hit || hit.localName === "pillion-overlay") return hit ? "pill" : "nothing";
  if (hasMovedSinceScreenshot(hit)) return "moved";
  const node = describe(closest(hit, (at) => CONTROL_ROLES.has(roleOf(at))) ?? hit);
  if (!(hit instanceof HTMLElement && roleOf(hit) === "iframe")) return { element: { node, link: linkOf(hit) } };
  const [start, unit] = [0, 1].map((at) => fromFrame(hit, { x: at, y: at }));
  const inner = { x: (x - start.x) / (unit.x - start.x), y: (y - start.y) / (unit.y - start.y) };
  return { element: { node, link: linkOf(hit), inner } };
}
