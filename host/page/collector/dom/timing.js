// Waiting for frames and animations, and stopping when the person has taken over.

import { seenRoots } from "./tree.js";

/** Scriptless documents run our listeners but no timers and no frame callbacks. */
export const SCRIPTLESS = matchMedia("(scripting: none)").matches;
export const MOVING_PROPERTIES =
  /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|(max|min)?(width|height)|gridTemplate)/i;

/**
 * Resolves at the next frame. A frame that is out of view may get none, so it does not wait long.
 * @returns {Promise<void>}
 */
export async function nextFrame() {
  if (SCRIPTLESS) return;
  await new Promise((done) => {
    requestAnimationFrame(done);
    setTimeout(done, 100);
  });
  if (isTakenOver()) await yieldToPerson();
}

/**
 * Resolves once the tasks that an input has queued are done, such as sending a form. The browser puts them off until it has
 * drawn a frame, and then takes new input first.
 */
export async function queuedTasks() {
  await nextFrame();
  if (!SCRIPTLESS) await new Promise((done) => setTimeout(done));
}

/** A page draws what a scroll brings into view in the frame after the one that tells it of the scroll. */
export async function twoFrames() {
  await nextFrame();
  await nextFrame();
}

/** Asks the guard, which knows of the person's press before the broker does. */
export function isTakenOver() {
  return !dispatchEvent(new Event("pillion-step", { cancelable: true }));
}

/**
 * Fails the current step because the person has taken over, unless the guard learns within 150 ms that the agent has
 * the tab after all. The second wait lets the broker answer the call first, with "the tab is paused".
 */
export async function yieldToPerson() {
  await new Promise((done) => setTimeout(done, 150));
  if (!isTakenOver()) return;
  await new Promise((done) => setTimeout(done, 1000));
  throw new Error("The user has taken over");
}

/**
 * The animations now running that change one of these properties and will end.
 * @param {RegExp} properties
 */
export function runningAnimations(properties) {
  return [document, ...seenRoots]
    .flatMap((root) => root.getAnimations())
    .flatMap((animation) => {
      const effect = animation.effect;
      if (animation.playState !== "running" || !(effect instanceof KeyframeEffect) || !effect.target) return [];
      const left = Number(effect.getComputedTiming().endTime) - Number(animation.currentTime);
      const relevant = effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => properties.test(name)));
      return relevant && Number.isFinite(left)
        ? [{ animation, target: effect.target, left, pseudo: effect.pseudoElement }]
        : [];
    });
}

/**
 * Makes a function that keeps its answer until the next microtask, before which the page cannot change.
 * @template T
 * @param {() => T} find
 */
export function cachedForNow(find) {
  /** @type {[T] | undefined} */
  let known;
  return () => {
    if (!known) queueMicrotask(() => (known = undefined));
    return (known ??= [find()])[0];
  };
}

/**
 * Gives a function that runs a test only once for each element.
 * @template {Element} T
 * @param {(element: T) => boolean} test
 * @returns {(element: T) => boolean}
 */
export function onceEach(test) {
  /** @type {Map<T, boolean>} */
  const results = new Map();
  return (element) => results.get(element) ?? Boolean(results.set(element, test(element)).get(element));
}
