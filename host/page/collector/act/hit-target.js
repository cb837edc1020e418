// Watches the agent's input arrive. The page can change between the aim and the press, so the last check is made
// as the event is dispatched, and a press or key that would reach the wrong element is stopped there.

/** @typedef {"unseen" | "pressed" | "landed" | "stopped" | "slipped" | "cut"} Verdict */

/**
 * @type {{ verdict: Verdict, judge: (event: Event) => void } | undefined}
 */
let witness;
/** Fields that the browser has refused to submit since the last action began. @type {Element[]} */
let refused = [];
/** Whether the page has followed a link with the `download` attribute since then. */
let savesLink = false;
/** @type {WeakSet<Animation>} */
let earlierAnimations = new WeakSet();
/** When the agent last typed, or said that it would. */
let lastKey = 0;
/** @type {Element | undefined} */
let actedOn;

const POINTER_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "keyup"];
const DRAG_EVENTS = ["dragover", "drop"];
const SETTLING_PROPERTIES = new RegExp(`${MOVING_PROPERTIES.source}|^(opacity|visibility|clipPath)`, "i");

/** @param {Event} event */
function onInput(event) {
  if (!event.isTrusted && event !== globalThis.pillionInput) return;
  // Only the agent's pointer has a twist. Once the person's comes down, nothing more is stopped.
  if (event.type === "pointerdown" && event instanceof PointerEvent && !event.twist) {
    witness = undefined;
    highlight(null);
  }
  witness?.judge(event);
}

/** @param {Event} event */
function onInvalid(event) {
  if (event.target instanceof Element && event.target.matches(":user-invalid") && refused.length < 5)
    refused.push(event.target);
}

/** @param {Event} event */
function onNavigate(event) {
  savesLink ||= "downloadRequest" in event && event.downloadRequest !== null;
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Starts an action. The listeners are added each time, since `document.open()` drops them. */
function beginAction() {
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS, ...DRAG_EVENTS]) addEventListener(type, onInput, true);
  addEventListener("invalid", onInvalid, true);
  window.navigation?.addEventListener("navigate", onNavigate);
  witness = actedOn = undefined;
  highlight(null);
  savesLink = false;
  refused = [];
  watchForNotices();
  earlierAnimations = new WeakSet([document, ...seenRoots].flatMap((root) => root.getAnimations()));
}

/**
 * Returns the stakes of a press at this point. The press is stopped if they are others when it comes.
 * @param {Handle} handle
 * @param {boolean} field
 * @param {Point} point
 */
function witnessPress(handle, field, point) {
  const element = (actedOn = byId(handle.id));
  const controlNow = () => controlAt(elementAt(point.x, point.y) ?? document.documentElement);
  const control = controlNow();
  const [stakes, route] = [stakesOf(control), JSON.stringify(routeOf(control))];
  // Pointing at a field or a row may bring up something of its own, which commits nothing.
  const isAsJudged = () =>
    controlNow() === control ? stakesOf(control).seal === stakes.seal : !controlNow().matches(`${BUTTONS}, a`);
  const owners = element ? standIns(element, field) : [];
  const onTarget = (/** @type {MouseEvent} */ event) => {
    const hit = elementAt(event.clientX, event.clientY);
    return element !== undefined && owners.some((owner) => reaches(owner, element, hit));
  };
  const beneath = (/** @type {MouseEvent} */ { clientX: x, clientY: y }) => {
    return owners.some((owner) =>
      liesWithin({ left: x, right: x, top: y, bottom: y }, grown(owner.getBoundingClientRect())),
    );
  };
  const wordsOf = (/** @type {Element} */ of) => nameOf(of).replace(/\d+/g, "");
  const words = wordsOf(control);
  let released = false;
  const current = (witness = {
    verdict: /** @type {Verdict} */ ("unseen"),
    judge(/** @type {Event} */ event) {
      if (!(event instanceof MouseEvent)) return;
      if (event.type === "pointerdown" && current.verdict === "unseen") {
        current.verdict =
          fromHandle(handle) && onTarget(event) && isAsJudged() ? (event.button ? "landed" : "pressed") : "stopped";
      } else if (event.type === "pointerdown" && current.verdict === "landed") {
        // The first click of a double one may have made the button another.
        if (controlNow().matches(`${BUTTONS}, a`) && wordsOf(controlNow()) !== words) current.verdict = "cut";
      } else if (event.type === "click" && current.verdict === "pressed") {
        const path = event.composedPath();
        // Many sites change a link as it is pressed, to count the click. A form's destination must hold.
        if (stakes.submits && control.isConnected && JSON.stringify(routeOf(control)) !== route)
          current.verdict = "stopped";
        else if (onTarget(event) || owners.some((owner) => path.includes(owner))) current.verdict = "landed";
      } else if (event.type === "pointerup" && current.verdict === "pressed" && !released) {
        released = true;
        // The press itself moved the element, as when leaving a field shows its error above a button.
        if (element && isVisible(element) && !beneath(event)) current.verdict = "slipped";
      }
      if (/^(stopped|slipped|cut)$/.test(current.verdict)) swallow(event);
    },
  });
  return stakes;
}

/**
 * @param {Handle} handle
 * @param {Point} point
 */
function witnessPressAt(handle, point) {
  return fromHandle(handle) ? witnessPress(handle, false, point) : null;
}

function expectKey() {
  lastKey = performance.now();
}

/**
 * Stops keys that would go anywhere but into these elements.
 * @param {Element[]} fields
 */
function witnessKeys(fields) {
  actedOn = fields[0];
  expectKey();
  const current = (witness = {
    verdict: /** @type {Verdict} */ ("unseen"),
    judge(/** @type {Event} */ event) {
      // If the call was cut short, the keys that come later are the person's.
      if (!KEY_EVENTS.includes(event.type) || performance.now() - lastKey > 1500) return;
      expectKey();
      const focused = focusedElement();
      if (fields.some((field) => holds(field, focused))) {
        if (current.verdict === "unseen") current.verdict = "landed";
      } else if (event.type !== "keyup") {
        current.verdict = "stopped";
        swallow(event);
      }
    },
  });
}

/** Keeps the browser from opening files that are dropped where the page does not take them. */
function witnessDrop() {
  const until = performance.now() + 5000;
  /** @param {Event} event */
  const claim = (event) => (event.cancelBubble || event.currentTarget === window) && event.preventDefault();
  witness = {
    verdict: "landed",
    judge(event) {
      if (!DRAG_EVENTS.includes(event.type) || performance.now() > until) return;
      // The page's own handlers run first, since some ignore an event that is already cancelled.
      for (const target of event.composedPath()) target.addEventListener(event.type, claim, { once: true });
    },
  };
}

/**
 * Notes whether a key reaches this document, and returns what it would do. It is stopped if that has changed when it
 * comes, as when the page has moved the focus.
 * @param {string} key
 * @param {boolean} alt
 */
function witnessAnyKey(key, alt) {
  const [judged, until] = [stakesOfKey(key, alt), performance.now() + 1500];
  // The list of an open select or picker takes the keys for itself.
  const current = (witness = {
    verdict: /** @type {Verdict} */ (focusedElement()?.matches(":open") ? "landed" : "unseen"),
    judge(/** @type {Event} */ event) {
      if (!KEY_EVENTS.includes(event.type)) return;
      const isTheKey = event instanceof KeyboardEvent && event.type === "keydown" && event.key === key;
      const commits = isTheKey && performance.now() < until && /^(Enter| )$/.test(key) && judged.effect !== "text";
      if (commits && stakesOfKey(key, alt).stakes.seal !== judged.stakes.seal) current.verdict = "stopped";
      if (current.verdict !== "stopped") current.verdict = "landed";
      else if (performance.now() < until) swallow(event);
    },
  });
  return judged;
}

/** Whether the pointer is over this document. A frame that has just moved or loaded may not get input yet. */
function isUnderPointer() {
  // In a document with no doctype, `:hover` alone matches only links.
  return document.querySelector(":root:hover") !== null;
}

/**
 * Ends the watch, and says how the input fared.
 * A document that came after the input has no witness, and knows nothing.
 */
function verdict() {
  const seen = witness?.verdict ?? null;
  witness = undefined;
  return seen;
}

/**
 * Waits for the short animations that the action has started. Returns whether there were any.
 * @param {number} limit
 */
async function awaitAnimations(limit) {
  const started = runningAnimations(SETTLING_PROPERTIES).filter(({ animation, target, left, pseudo }) => {
    // A ripple or a sliding knob inside the control itself changes nothing that a snapshot shows.
    const decoration =
      pseudo ||
      (!target.textContent?.trim() &&
        !target.querySelector("input, img, button") &&
        !shadowOf(target) &&
        !target.querySelector("slot"));
    return left <= limit && !decoration && target !== actedOn && !earlierAnimations.has(animation);
  });
  if (!started.length || SCRIPTLESS) return false;
  const ended = Promise.allSettled(
    started.map(({ animation }) => (earlierAnimations.add(animation), animation.finished)),
  );
  await Promise.race([ended, new Promise((done) => setTimeout(done, limit + 50))]);
  return true;
}

/** @param {number} limit */
async function aftermath(limit) {
  await nextFrame();
  const animated = await awaitAnimations(limit);
  return { animated, refused: refused.splice(0).map(describe), download: savesLink, notices: takeNotices() };
}
