// Brings an element into view, and finds a point at which a press would land on it.

import { fromFrame } from "../dom/geometry.js";
import { fromHandle } from "../dom/identity.js";
import { isDisabled } from "../dom/roles.js";
import { MOVING_PROPERTIES, nextFrame, runningAnimations } from "../dom/timing.js";
import { byId, contains, elementAt, isRendered } from "../dom/tree.js";
import { isVisible } from "../dom/visibility.js";
import { checkPress } from "./hit-target.js";
import { hitTest, obstacle, pressTargets } from "./hit-test.js";
import { linkOf } from "./links.js";
/** @import { Point } from "../dom/geometry.js" */
/** @import { Handle } from "../dom/identity.js" */
/** @import { Obstacle } from "./hit-test.js" */

const ALIGNMENTS = /** @type {const} */ (["center", "end", "start"]);

/**
 * Brings an element into view and finds a point on it.
 * @param {Handle} handle
 * @param {{ field: boolean, enabled: boolean, press: boolean, still: boolean, attempt: number }} options
 * @returns {Promise<{ ready: { point: Point, link: object } } | { blocked: { why: Obstacle, at?: Point } }>}
 */
export async function aim(handle, { field, enabled, press, still, attempt }) {
  /** @type {(why: Obstacle, at?: Point) => { blocked: { why: Obstacle, at?: Point } }} */
  const blocked = (why, at) => ({ blocked: { why, at } });
  const element = fromHandle(handle);
  if (!element) return blocked("stale");
  if (!isVisible(element)) return blocked("hidden");
  if (enabled && isDisabled(element)) return blocked("disabled");
  if (runningAnimations(MOVING_PROPERTIES).some(({ target, pseudo }) => !pseudo && contains(target, element)))
    return blocked("moving");

  const owners = pressTargets(element, field);
  const shown = owners.find((owner) => isRendered(owner) && owner.getBoundingClientRect().width > 1) ?? element;
  let result = hitTest(element, owners);
  if (!still && (!("point" in result) || attempt > 0)) {
    if ("blocked" in result && result.blocked === "pill") return blocked("pill", result.at);
    // Another alignment at each attempt gets the element clear of a sticky bar on either edge.
    shown.scrollIntoView({ block: ALIGNMENTS[attempt % ALIGNMENTS.length], inline: "center", behavior: "instant" });
    await nextFrame();
    const before = shown.getBoundingClientRect();
    await nextFrame();
    const after = shown.getBoundingClientRect();
    if (!fromHandle(handle)) return blocked("stale");
    if (Math.abs(before.x - after.x) > 1 || Math.abs(before.y - after.y) > 1) return blocked("moving");
    result = hitTest(element, owners);
  }
  if (!("point" in result)) return blocked(result.blocked, result.at);
  const context = press ? checkPress(handle, field, result.point) : null;
  return { ready: { point: result.point, link: { ...linkOf(element), control: context } } };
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
