// The hit-target check. The page can change between the aim and the press, so the last check is made
// as the event is dispatched, and a press or key that would reach the wrong element is stopped there.

import { swallow } from "../../../broker/page/dom.js";
import { BUTTONS } from "../dom/controls.js";
import { liesWithin, withMargin } from "../dom/geometry.js";
import { fromHandle } from "../dom/identity.js";
import { nameOf } from "../dom/names.js";
import { sourceText } from "../dom/text.js";
import { byId, contains, elementAt, focusedElement } from "../dom/tree.js";
import { isVisible } from "../dom/visibility.js";
import { putCarouselsBack } from "./carousels.js";
import { contextOfKey, controlAt, controlContext, requestOf } from "./control-context.js";
import { innerControlAt, pressTargets, reaches } from "./hit-test.js";
/** @import { Point } from "../dom/geometry.js" */
/** @import { Handle } from "../dom/identity.js" */

/**
 * What became of the input. It has not arrived (`unseen`), is down (`pressed`), or reached its element (`landed`). Or
 * it was swallowed, because the element had changed (`stopped`), had moved away during the press (`slipped`), or had
 * become another button after the first click of a double one (`cut`).
 * @typedef {"unseen" | "pressed" | "landed" | "stopped" | "slipped" | "cut"} Verdict
 */

/** @type {{ verdict: Verdict, onEvent: (event: Event) => void } | undefined} */
let activeCheck;
/** When the agent last typed, or said that it would. */
let lastKey = 0;
/** The element that the present action presses or types into. @type {Element | undefined} */
export let actedOn;

const POINTER_EVENTS = "pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu".split(" ");
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "keyup"];
const DRAG_EVENTS = ["dragover", "drop"];

/** @param {Event} event */
function onInput(event) {
  if (!event.isTrusted && event !== globalThis.pillionInput) return;
  // Only the agent's pointer has a twist. Once the person's comes down, nothing more is stopped.
  if (event.type === "pointerdown" && event instanceof PointerEvent && !event.twist) {
    activeCheck = undefined;
    highlight(null);
  }
  activeCheck?.onEvent(event);
}

/** Readies the check for a new action. The listeners are added each time, since `document.open()` drops them. */
export function resetCheck() {
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS, ...DRAG_EVENTS]) addEventListener(type, onInput, true);
  activeCheck = actedOn = undefined;
  highlight(null);
}

/** What has been dragged glides into its place, and unlike a button's ripple that is worth waiting for. */
export function noteDrop() {
  actedOn = undefined;
}

export function isCheckingInput() {
  return activeCheck !== undefined;
}

/**
 * Returns the context of the control at this point. The press is stopped if that context has changed when it arrives.
 * @param {Handle} handle
 * @param {boolean} field
 * @param {Point} point
 */
export function checkPress(handle, field, point) {
  const element = fromHandle(handle);
  if (!element) return null;
  actedOn = element;
  const controlNow = () => controlAt(elementAt(point.x, point.y) ?? document.documentElement);
  const control = controlNow();
  const [context, request] = [controlContext(control), JSON.stringify(requestOf(control))];
  // Pointing at a field or a row may bring up something of its own, which commits nothing.
  const isUnchanged = () =>
    controlNow() === control
      ? controlContext(control).fingerprint === context.fingerprint
      : !controlNow().matches(`${BUTTONS}, a`);
  const owners = pressTargets(element, field);
  const onTarget = (/** @type {MouseEvent} */ event) =>
    owners.some((owner) => reaches(owner, element, elementAt(event.clientX, event.clientY)));
  const beneath = (/** @type {MouseEvent} */ { clientX: x, clientY: y }) =>
    owners.some((at) => liesWithin({ left: x, right: x, top: y, bottom: y }, withMargin(at.getBoundingClientRect())));
  // The pointer's arrival may bring up a row's own buttons just there.
  const inner = innerControlAt(element, elementAt(point.x, point.y));
  const isClear = () => field || inner !== undefined || !innerControlAt(element, elementAt(point.x, point.y));
  const wordsOf = (/** @type {Element} */ of) => nameOf(of).replace(/\d+/g, "");
  const words = wordsOf(control);
  // A list may make a button of the very text that was pressed.
  const pressedWords = sourceText(elementAt(point.x, point.y) ?? element).replace(/\d+/g, "") || words;
  let released = false;
  const current = (activeCheck = {
    verdict: /** @type {Verdict} */ ("unseen"),
    onEvent(/** @type {Event} */ event) {
      if (!(event instanceof MouseEvent)) return;
      if (event.type === "pointerdown" && current.verdict === "unseen") {
        current.verdict =
          fromHandle(handle) && onTarget(event) && isClear() && isUnchanged()
            ? event.button
              ? "landed"
              : "pressed"
            : "stopped";
      } else if (event.type === "pointerdown" && current.verdict === "landed") {
        // The first click of a double one may have made the button another.
        const isAnother = wordsOf(controlNow()) !== words && wordsOf(controlNow()) !== pressedWords;
        if (controlNow().matches(`${BUTTONS}, a`) && isAnother) current.verdict = "cut";
      } else if (event.type === "click" && current.verdict === "pressed") {
        const path = event.composedPath();
        // Many sites change a link as it is pressed, to count the click. A form's destination must hold.
        if (context.submits && control.isConnected && JSON.stringify(requestOf(control)) !== request)
          current.verdict = "stopped";
        else if (onTarget(event) || owners.some((owner) => path.includes(owner))) current.verdict = "landed";
      } else if (event.type === "pointerup" && current.verdict === "pressed" && !released) {
        released = true;
        // The press itself moved the element, as when leaving a field shows its error above a button.
        if (isVisible(element) && !beneath(event) && !onTarget(event)) current.verdict = "slipped";
      }
      if (/^(stopped|slipped|cut)$/.test(current.verdict)) swallow(event);
    },
  });
  return context;
}

export function expectKey() {
  lastKey = performance.now();
}

/**
 * Stops keys that would go anywhere but into these elements.
 * @param {Element[]} fields
 * @param {(focused: Element | null) => boolean} mayHaveFocus
 */
export function checkKeys(fields, mayHaveFocus = (focused) => fields.some((field) => contains(field, focused))) {
  actedOn = fields[0];
  expectKey();
  const current = (activeCheck = {
    verdict: /** @type {Verdict} */ ("unseen"),
    onEvent(/** @type {Event} */ event) {
      // If the call was cut short, the keys that come later are the person's.
      if (!KEY_EVENTS.includes(event.type) || performance.now() - lastKey > 1500) return;
      expectKey();
      if (mayHaveFocus(focusedElement())) {
        if (current.verdict === "unseen") current.verdict = "landed";
      } else if (event.type !== "keyup") {
        current.verdict = "stopped";
        swallow(event);
      }
    },
  });
}

/** Keeps the browser from opening files that are dropped where the page does not take them. */
export function checkDrop() {
  const until = performance.now() + 5000;
  /** @param {Event} event */
  const claim = (event) => (event.cancelBubble || event.currentTarget === window) && event.preventDefault();
  activeCheck = {
    verdict: "landed",
    onEvent(event) {
      if (!DRAG_EVENTS.includes(event.type) || performance.now() > until) return;
      // The page's own handlers run first, since some ignore an event that is already cancelled.
      for (const target of event.composedPath()) target.addEventListener(event.type, claim, { once: true });
    },
  };
}

/**
 * Notes whether a key reaches this document, and returns what the key would do. The key is stopped if it would do
 * something else by the time it arrives, as when the page has moved the focus.
 * @param {string} key
 * @param {boolean} alt
 */
export function checkAnyKey(key, alt) {
  const [expected, until] = [contextOfKey(key, alt), performance.now() + 1500];
  // The list of an open select or picker takes the keys for itself.
  const current = (activeCheck = {
    verdict: /** @type {Verdict} */ (focusedElement()?.matches(":open") ? "landed" : "unseen"),
    onEvent(/** @type {Event} */ event) {
      if (!KEY_EVENTS.includes(event.type)) return;
      const isTheKey = event instanceof KeyboardEvent && event.type === "keydown" && event.key === key;
      const commits = isTheKey && performance.now() < until && /^(Enter| )$/.test(key) && expected.effect !== "text";
      if (commits && contextOfKey(key, alt).control.fingerprint !== expected.control.fingerprint)
        current.verdict = "stopped";
      if (current.verdict !== "stopped") current.verdict = "landed";
      else if (performance.now() < until) swallow(event);
    },
  });
  return expected;
}

/** Whether the pointer is over this document. A frame that has just moved or loaded may not get input yet. */
export function isUnderPointer() {
  // In a document with no doctype, `:hover` alone matches only links.
  return document.querySelector(":root:hover") !== null;
}

/**
 * Ends the check, and returns its verdict. That is null in a document that has loaded since the input.
 */
export function takeVerdict() {
  const seen = activeCheck?.verdict ?? null;
  activeCheck = undefined;
  putCarouselsBack();
  return seen;
}

/** @type {Animation | undefined} */
let highlighting;

/**
 * Rings the element that the person is asked about, without touching the document. With no id, it takes the ring off.
 * @param {number | null} id
 */
export function highlight(id) {
  highlighting?.cancel();
  const ring = (/** @type {string} */ colour) => ({ outline: `3px solid ${colour}`, outlineOffset: "2px" });
  const timing = { duration: 700, direction: /** @type {const} */ ("alternate"), iterations: Infinity };
  highlighting = byId(id)?.animate([ring("#ffc857"), ring("#e8590c")], timing);
}
