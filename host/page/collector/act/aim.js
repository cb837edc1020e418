// Brings an element into view, and finds a point at which a press would land on it.

import { fromFrame, scrolls } from "../dom/geometry.js";
import { hoverHostOf } from "../dom/hover.js";
import { fromHandle } from "../dom/identity.js";
import { CONTROL_ROLES, isDisabled, roleOf } from "../dom/roles.js";
import { drawnBy } from "../dom/shapes.js";
import { MOVING_PROPERTIES, nextFrame, runningAnimations } from "../dom/timing.js";
import { byId, closest, contains, elementAt, isRendered, parentOf } from "../dom/tree.js";
import { isVisible } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
import { noteCarouselsAround } from "./carousels.js";
import { checkPress } from "./hit-target.js";
import { hitTest, obstacle, pointUnderClearLayer, pressTargets } from "./hit-test.js";
import { mayCommitField } from "./left-field.js";
import { linkOf } from "./links.js";
import { blankPointOf } from "./popups.js";
/** @import { Point } from "../dom/geometry.js" */
/** @import { Handle } from "../dom/identity.js" */
/** @import { Obstacle } from "./hit-test.js" */

const ALIGNMENTS = /** @type {const} */ (["center", "end", "start"]);

/**
 * Brings an element into view and finds a point on it.
 * @param {Handle} handle
 * @param {{ field: boolean, enabled: boolean, press: boolean, still: boolean, place: "uncovered" | "blank" | "under_clear_layer", attempt: number }} options
 */
export async function aim(handle, { field, enabled, press, still, place, attempt }) {
  const element = fromHandle(handle);
  /** @type {(why: Obstacle, at?: Point) => object} */
  const blocked = (why, at) => {
    const host = element && why !== "stale" && hoverHostOf(element);
    return { blocked: { why, at, hover: host ? describe(host) : null } };
  };
  if (!element) return blocked("stale");
  if (!isVisible(element)) return blocked("hidden");
  if (enabled && isDisabled(element)) return blocked("disabled");
  if (runningAnimations(MOVING_PROPERTIES).some(({ target, pseudo }) => !pseudo && contains(target, element)))
    return blocked("moving");

  const owners = pressTargets(element, field);
  const shown =
    owners.find((owner) => isRendered(owner) && owner.getBoundingClientRect().width > 1) ?? standIn(element);
  const test = () => {
    const found = hitTest(element, owners, press && !field && !CONTROL_ROLES.has(roleOf(element)));
    const point = place === "under_clear_layer" && !("point" in found) && pointUnderClearLayer(element);
    return point ? { point } : found;
  };
  const blankPoint = place === "blank" && blankPointOf(element);
  if (place === "blank" && !blankPoint) return blocked("offscreen");
  let result = blankPoint ? { point: blankPoint } : test();
  if (!still && (!("point" in result) || attempt > 0)) {
    if ("blocked" in result && result.blocked === "pill") return blocked("pill", result.at);
    if (press && !field) noteCarouselsAround(shown);
    // Another alignment at each attempt gets the element clear of a sticky bar on either edge.
    shown.scrollIntoView({ block: ALIGNMENTS[attempt % ALIGNMENTS.length], inline: "center", behavior: "instant" });
    await nextFrame();
    const before = shown.getBoundingClientRect();
    await nextFrame();
    const after = shown.getBoundingClientRect();
    if (!fromHandle(handle)) return blocked("stale");
    if (Math.abs(before.x - after.x) > 1 || Math.abs(before.y - after.y) > 1) return blocked("moving");
    result = test();
    if (!("point" in result) && attempt >= ALIGNMENTS.length - 1 && slideClear(shown, () => "point" in test())) {
      await nextFrame();
      result = test();
    }
  }
  if (!("point" in result)) return blocked(result.blocked, result.at);
  const context = press ? checkPress(handle, field, result.point) : null;
  const leavesField = press && mayCommitField(element);
  return { ready: { point: result.point, link: { ...linkOf(element), control: context, leavesField } } };
}

/**
 * What to scroll to, for an element that may have no box of its own.
 * @param {Element} element
 */
function standIn(element) {
  return (getComputedStyle(element).display === "contents" && element.firstElementChild) || drawnBy(element);
}

/**
 * Tries an element at other places in its container, since frozen columns and rows may leave only a narrow band free.
 * @param {Element} element
 * @param {() => boolean} isClear
 */
function slideClear(element, isClear) {
  const scroller = closest(parentOf(element), (at) => scrolls(at));
  if (!scroller) return false;
  const start = { left: scroller.scrollLeft, top: scroller.scrollTop, behavior: /** @type {const} */ ("instant") };
  for (const [side, size] of /** @type {const} */ ([
    ["left", "width"],
    ["top", "height"],
  ])) {
    for (const share of [0.35, 0.65, 0.25, 0.75, 0.15, 0.85]) {
      const [box, frame] = [element.getBoundingClientRect(), scroller.getBoundingClientRect()];
      scroller.scrollBy({ [side]: box[side] + box[size] / 2 - frame[side] - share * frame[size], behavior: "instant" });
      if (isClear()) return true;
    }
    scroller.scrollTo(start);
  }
  return false;
}

/**
 * Maps a point in a child frame's viewport into this one, and checks that the frame is on top there.
 * @param {number} id
 * @param {Point} inner
 */
export function throughFrame(id, inner) {
  const frame = byId(id);
  if (!(frame instanceof HTMLElement)) return { blocked: { why: "stale" } };
  const point = fromFrame(frame, inner);
  const hit = elementAt(point.x, point.y);
  if (hit === frame) return { ready: { point } };
  return { blocked: { why: hit ? obstacle(hit, frame) : "offscreen", at: point } };
}
