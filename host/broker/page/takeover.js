// Stops the agent in the page, at the very event by which the person takes over. The broker hears of that event some
// milliseconds later, and by then more of the agent's input is on its way.

import { make, swallow } from "./dom.js";
import { isAgentsKey } from "./input.js";
/** @import { GuardSettings, Listen, Reporter } from "./types.js" */

/**
 * Who has the tab. While it is `changing`, the person has it and input of the agent's may still arrive.
 * @typedef {"agent" | "changing" | "person"} Holder
 */

/** If the broker does not say that the agent's last input has arrived, it is taken to have after this time. */
const CHANGE_LIMIT_MS = 2000;
/** A document tells all others of a takeover by a signal: an empty frame. It takes this long at most to be known in the tab's other processes. */
const SIGNAL_SPREAD_MS = 50;

const POINTER_EVENTS = /** @type {const} */ ([
  "pointerover",
  "pointerenter",
  "pointerout",
  "pointerleave",
  "pointermove",
  "pointerdown",
  "pointerup",
]);
/** These have no mark of their own. Each follows a pointer event or a key. */
const MOUSE_EVENTS = /** @type {const} */ ([
  "mouseover",
  "mouseenter",
  "mouseout",
  "mouseleave",
  "mousemove",
  "mousedown",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
]);

/**
 * The names of a window's frames are the one thing that a frame of another origin can read of it without waiting.
 * @param {Window} frame
 * @param {string} name
 * @returns {boolean}
 */
function showsSignal(frame, name) {
  if (!frame.length) return false;
  for (let at = 0; at < frame.length; at++) if (showsSignal(frame[at], name)) return true;
  try {
    return Boolean(Reflect.get(frame, name));
  } catch {
    // A window of another origin throws for a name that it lacks.
    return false;
  }
}

/**
 * Shows the signal, and keeps the person's event from the page until every process knows of it.
 * @param {string} name
 */
function raiseSignal(name) {
  const signal = make("iframe", "");
  signal.name = name;
  signal.style.setProperty("display", "none", "important");
  document.documentElement?.append(signal);
  const until = performance.now() + SIGNAL_SPREAD_MS;
  while (performance.now() < until);
  return signal;
}

/**
 * @param {Reporter} report
 * @param {Listen} listen
 * @param {GuardSettings} settings
 */
export function startTakeover(report, listen, { agentTwist, heedsInput, signalName }) {
  /** @type {Holder} */
  let holder = "agent";
  /** @type {HTMLIFrameElement | undefined} */
  let signal;
  let changeTimer = 0;
  let isLastInputAgents = true;
  /** Whether a key of the person's is about to put its character in. */
  let isPersonsCharacter = false;
  /** Whether the agent's button is down, or has been since the person took over. */
  let isAgentsPressOpen = false;
  /** What the person has last pressed. @type {EventTarget | undefined} */
  let personsTarget;

  const isTaken = () => holder !== "agent" || showsSignal(top ?? window, signalName);
  const isChanging = () => holder !== "person" && isTaken();

  /** @param {Holder} next */
  function setHolder(next) {
    if (next === "changing" && holder !== "agent") return;
    // An action that is cut short cannot unwrap `print` and the timers, so the watch does that at this event.
    if (holder === "agent" && next !== "agent") dispatchEvent(new Event("pillion-takeover"));
    holder = next;
    clearTimeout(changeTimer);
    if (next === "changing") changeTimer = setTimeout(() => setHolder("person"), CHANGE_LIMIT_MS);
    else signal?.remove();
  }

  function takeOver() {
    report("takeover");
    if (!heedsInput || holder !== "agent") return;
    setHolder("changing");
    if (window !== top || window.length) signal = raiseSignal(signalName);
  }

  for (const type of POINTER_EVENTS) {
    listen(type, (event) => {
      if (!event.isTrusted) return;
      isLastInputAgents = event.twist === agentTwist;
      if (type === "pointerdown" && !isLastInputAgents) personsTarget = event.composedPath()[0];
      // The browser counts a press even if the page never hears of it.
      if (type === "pointerdown" && isLastInputAgents) isAgentsPressOpen = true;
      if (type === "pointerup" && isLastInputAgents && !isTaken()) isAgentsPressOpen = false;
      // To cancel it would also take the mouse events of the person's own press away.
      if (isLastInputAgents && isTaken()) event.stopImmediatePropagation();
    });
  }
  for (const type of MOUSE_EVENTS)
    listen(type, (event) => event.isTrusted && isLastInputAgents && isTaken() && swallow(event));
  // A press of the one and a release of the other would make a click that neither has meant.
  listen("click", (event) => {
    if (!event.isTrusted || !event.detail || !isAgentsPressOpen) return;
    isAgentsPressOpen = false;
    if (isTaken() && event.composedPath()[0] !== personsTarget) swallow(event);
  });

  for (const type of /** @type {const} */ (["keydown", "keypress", "keyup"])) {
    listen(type, (event) => {
      if (!event.isTrusted) return;
      isLastInputAgents = isAgentsKey(event);
      isPersonsCharacter = !isLastInputAgents && type === "keypress";
      // A key of the person's that comes before the focus has followed their click is meant for another frame.
      const isMisplaced = () => holder !== "person" && !signal?.isConnected && showsSignal(top ?? window, signalName);
      if (isLastInputAgents ? isTaken() : isMisplaced()) swallow(event);
    });
  }

  // Inserted text and drags carry no mark. They are the agent's for as long as its input may still arrive.
  listen("beforeinput", (event) => {
    if (event.inputType === "insertText" && !isPersonsCharacter && isChanging()) swallow(event);
    isPersonsCharacter = false;
  });
  for (const type of /** @type {const} */ (["dragenter", "dragover", "drop"]))
    listen(type, (event) => isChanging() && swallow(event));

  // The collector asks before each of its steps. A Hand back can get lost in a navigation, so a refusal is checked.
  listen("pillion-step", (event) => {
    event.stopImmediatePropagation();
    if (isTaken()) event.preventDefault();
    if (holder === "person") report("refused");
  });

  // A page that comes back from the back-forward cache has missed what happened meanwhile.
  listen("pageshow", (event) => event.persisted && setHolder("agent"));

  return { setHolder, takeOver, isAgentsDoing: () => (heedsInput ? holder === "agent" : isLastInputAgents) };
}
