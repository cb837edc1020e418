// Stops the agent in the page, at the very event by which the person takes over. The keeper hears of that event some
// milliseconds later, and by then more of the agent's input is on its way.

/**
 * Who has the tab. While it is `changing`, the person has it and input of the agent's may still arrive.
 * @typedef {"agent" | "changing" | "person"} Holder
 */

/** If the keeper does not say that the agent's last input has arrived, it is taken to have after this time. */
const CHANGE_LIMIT_MS = 2000;
/** The name of the empty frame by which a document tells all others in the tab that the person has taken over. */
const SIGNAL_FRAME = "pillion-takeover-signal";
/** How long that frame takes at most to be known in the tab's other processes. */
const SIGNAL_SPREAD_MS = 50;

/** How long the field that the person has clicked gets its focus back. */
const KEEP_FOCUS_MS = 1000;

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
 * @returns {boolean}
 */
function showsSignal(frame) {
  if (!frame.length) return false;
  for (let at = 0; at < frame.length; at++) if (showsSignal(frame[at])) return true;
  try {
    return Boolean(Reflect.get(frame, SIGNAL_FRAME));
  } catch {
    // A window of another origin throws for a name that it lacks.
    return false;
  }
}

/** Shows the signal, and keeps the person's event from the page until every process knows of it. */
function raiseSignal() {
  const signal = make("iframe", "");
  signal.name = SIGNAL_FRAME;
  signal.style.setProperty("display", "none", "important");
  document.documentElement?.append(signal);
  const until = performance.now() + SIGNAL_SPREAD_MS;
  while (performance.now() < until);
  return signal;
}

/**
 * @param {Reporter} report
 * @param {Listen} listen
 * @param {number} agentTwist
 * @param {boolean} heedsInput Whether the person's input takes the tab over. In an unattended slot it does not.
 */
function startTakeover(report, listen, agentTwist, heedsInput) {
  /** @type {Holder} */
  let holder = "agent";
  /** @type {HTMLIFrameElement | undefined} */
  let signal;
  let changeTimer = 0;
  /** The field by whose click the person has taken over. @type {{ field: HTMLElement, at: number } | undefined} */
  let clicked;
  let isLastInputAgents = true;
  /** Whether a key of the person's is about to put its character in. */
  let isPersonsCharacter = false;

  const isTaken = () => holder !== "agent" || showsSignal(top ?? window);
  const isChanging = () => holder !== "person" && isTaken();

  /** @param {Holder} next */
  function setHolder(next) {
    if (next === "changing" && holder !== "agent") return;
    // An action that is cut short cannot end its watch, which would keep the person from printing.
    if (holder === "agent" && next !== "agent") dispatchEvent(new Event("pillion-takeover"));
    holder = next;
    if (next === "agent") clicked = undefined;
    clearTimeout(changeTimer);
    if (next === "changing") changeTimer = setTimeout(() => setHolder("person"), CHANGE_LIMIT_MS);
    else signal?.remove();
  }

  /** @param {Event} event */
  function takeOver(event) {
    report("takeover");
    if (!heedsInput || holder !== "agent") return;
    setHolder("changing");
    if (window === top && !window.length) return;
    signal = raiseSignal();
    const field = event.composedPath()[0];
    const isField = field instanceof HTMLElement && field.matches(":read-write");
    clicked = isField && event.type === "pointerdown" ? { field, at: performance.now() } : undefined;
  }

  for (const type of POINTER_EVENTS) {
    listen(type, (event) => {
      if (!event.isTrusted) return;
      isLastInputAgents = event.twist === agentTwist;
      // To cancel it would also take the mouse events of the person's own press away.
      if (isLastInputAgents && isTaken()) event.stopImmediatePropagation();
    });
  }
  for (const type of MOUSE_EVENTS)
    listen(type, (event) => event.isTrusted && isLastInputAgents && isTaken() && swallow(event));

  for (const type of /** @type {const} */ (["keydown", "keypress", "keyup"])) {
    listen(type, (event) => {
      if (!event.isTrusted) return;
      isLastInputAgents = isAgentsKey(event);
      isPersonsCharacter = !isLastInputAgents && type === "keypress";
      // A key of the person's that comes before the focus has followed their click is meant for another frame.
      const isMisplaced = () => !signal?.isConnected && showsSignal(top ?? window);
      if (isLastInputAgents ? isTaken() : isMisplaced()) swallow(event);
    });
  }

  // On a busy machine, a step in another process can still take the focus before it knows of the takeover.
  listen("blur", (event) => {
    if (event.target !== window || !clicked || performance.now() > clicked.at + KEEP_FOCUS_MS) return;
    const { field } = clicked;
    if (field.matches(":hover")) setTimeout(() => field.focus({ preventScroll: true }));
  });

  // Inserted text and drags carry no mark. They are the agent's for as long as its input may still arrive.
  listen("beforeinput", (event) => {
    if (event.inputType === "insertText" && !isPersonsCharacter && isChanging()) swallow(event);
    isPersonsCharacter = false;
  });
  for (const type of /** @type {const} */ (["dragenter", "dragover", "drop"]))
    listen(type, (event) => isChanging() && swallow(event));

  // The collector asks before each of its steps.
  listen("pillion-step", (event) => (isTaken() ? swallow(event) : event.stopImmediatePropagation()));

  // A page that comes back from the back-forward cache has missed what happened meanwhile.
  listen("pageshow", (event) => event.persisted && setHolder("agent"));

  return { setHolder, takeOver, isAgentsDoing: () => (heedsInput ? !isTaken() : isLastInputAgents) };
}
