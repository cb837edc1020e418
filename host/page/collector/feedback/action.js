// The start and the end of an action, and what the browser itself did in between.

import { actedOn, resetCheck } from "../act/hit-target.js";
import { MOVING_PROPERTIES, nextFrame, runningAnimations, SCRIPTLESS } from "../dom/timing.js";
import { seenRoots, shadowOf } from "../dom/tree.js";
import { describe } from "../read/lines.js";
import { takeNotices, watchForNotices } from "./notices.js";

/** Fields that the browser has refused to submit since the last action began. @type {Element[]} */
let invalidFields = [];
/** Whether the page has followed a link with the `download` attribute since then. */
let savesLink = false;
/** What has begun to scroll since then, and not come to rest. @type {Set<EventTarget | null>} */
const scrolling = new Set();
/** Whether a link has led to another place in the page, to which the browser may be about to glide. */
let hasJumped = false;
const MAX_GLIDE_MS = 2000;
/** @type {WeakSet<Animation>} */
let earlierAnimations = new WeakSet();
const SETTLING_PROPERTIES = new RegExp(`${MOVING_PROPERTIES.source}|^(opacity|visibility|clipPath)`, "i");

/** @param {Event} event */
function onInvalid(event) {
  if (event.target instanceof Element && event.target.matches(":user-invalid") && invalidFields.length < 5)
    invalidFields.push(event.target);
}

/** @param {Event} event */
function onNavigate(event) {
  savesLink ||= "downloadRequest" in event && event.downloadRequest !== null;
  hasJumped ||= "hashChange" in event && event.hashChange === true;
}

/** @param {Event} event */
function onScroll({ type, target }) {
  if (type === "scroll") scrolling.add(target);
  else scrolling.delete(target);
}

/** Waits for smooth scrolling to end. Returns whether there was any. */
async function awaitScrolling() {
  const [until, expects] = [performance.now() + MAX_GLIDE_MS, hasJumped];
  hasJumped = false;
  for (let frames = 0; expects && !scrolling.size && frames < 4; frames++) await nextFrame();
  const wasScrolling = scrolling.size > 0 && !SCRIPTLESS;
  while (wasScrolling && scrolling.size && performance.now() < until) await nextFrame();
  scrolling.clear();
  return wasScrolling && performance.now() < until;
}

/** Starts an action. The listeners are added each time, since `document.open()` drops them. */
export function beginAction() {
  resetCheck();
  addEventListener("invalid", onInvalid, true);
  window.navigation?.addEventListener("navigate", onNavigate);
  for (const type of ["scroll", "scrollend"]) addEventListener(type, onScroll, { capture: true, passive: true });
  scrolling.clear();
  savesLink = hasJumped = false;
  invalidFields = [];
  watchForNotices();
  earlierAnimations = new WeakSet([document, ...seenRoots].flatMap((root) => root.getAnimations()));
}

/**
 * Waits for the short animations that the action has started. Returns whether there were any.
 * @param {number} limit
 */
async function awaitAnimations(limit) {
  const started = runningAnimations(SETTLING_PROPERTIES).filter(({ animation, target, left, pseudo }) => {
    // A ripple or a sliding knob inside the control itself changes nothing that a snapshot shows.
    const decoration =
      pseudo || !(target.textContent?.trim() || target.querySelector("input, img, button, slot") || shadowOf(target));
    return left <= limit && !decoration && target !== actedOn && !earlierAnimations.has(animation);
  });
  if (!started.length || SCRIPTLESS) return false;
  for (const { animation } of started) earlierAnimations.add(animation);
  const ended = Promise.allSettled(started.map(({ animation }) => animation.finished));
  await Promise.race([ended, new Promise((done) => setTimeout(done, limit + 50))]);
  return true;
}

/**
 * Waits for the action's animations, and reports what the action has brought up.
 * @param {number} limit The longest animation to wait for, in milliseconds.
 */
export async function afterAction(limit) {
  await nextFrame();
  const hasScrolled = await awaitScrolling();
  const animated = (await awaitAnimations(limit)) || hasScrolled;
  return { animated, refused: invalidFields.splice(0).map(describe), download: savesLink, notices: takeNotices() };
}
