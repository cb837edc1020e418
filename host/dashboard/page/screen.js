// The frame of a tab that the person drives, and their input on it.
import { control } from "./api.js";
import { byId, inputById, setText, setValue, toast } from "./dom.js";
import { ago } from "./words.js";

/** A page goes on changing after an input, so further frames follow after these pauses. Then none does until the next. */
const FOLLOW_UPS_MS = [250, 600, 1200, 2500, 5000];
const DRAG_PX = 5;
const DOUBLE_CLICK_MS = 400;
const MAX_EVENTS = 200;
/** A frame that takes longer gets a sign that the page is busy. */
const BUSY_MS = 700;
/** A frame this old says so. */
const OLD_MS = 10_000;
const NOT_SENT = "The page changed first, so some of your input was not sent.";

const [frame, keys] = [/** @type {HTMLImageElement} */ (byId("frame")), inputById("keys")];

/** @typedef {Record<string, any>} Gesture */

/** Whether the last gesture was a key that more are likely to follow. */
let isTyping = false;
/** Whether keys are held back, because something else came into the frame while the person was typing. */
let isInterrupted = false;

/** One spell of driving one tab. What is left of it goes nowhere else. */
class Drive {
  /** @type {Gesture[]} */
  queue = [];
  /** @type {Promise<void> | undefined} */
  sending;
  timer = 0;
  scale = 1;
  /** That of the frame on show. @type {number | undefined} */
  document;
  /** When that frame came. @type {Date | undefined} */
  shownAt;

  /**
   * @param {Agent} agent
   * @param {string} tab
   */
  constructor(agent, tab) {
    this.agent = agent;
    this.tab = tab;
  }

  /** @param {Gesture} [gesture] With none, it only gets a frame. */
  send(gesture, followUp = 0) {
    const last = this.queue.at(-1);
    if (gesture?.type === "scroll" && last?.type === "scroll")
      [last.by_x, last.by_y] = [last.by_x + gesture.by_x, last.by_y + gesture.by_y];
    else if (gesture) this.queue.push(gesture);
    clearTimeout(this.timer);
    this.sending ??= this.flush(followUp).finally(() => (this.sending = undefined));
  }

  /** @param {number} followUp */
  async flush(followUp) {
    do {
      const events = this.queue.splice(0, MAX_EVENTS);
      if (events.length) followUp = 0;
      const busy = setTimeout(() => drive === this && (byId("busy").hidden = false), BUSY_MS);
      const input = { tab: this.tab, events, document: this.document };
      /** @type {Frame | undefined} */
      const answer = await control(this.agent, "input", input, followUp > 0);
      clearTimeout(busy);
      if (drive === this) byId("busy").hidden = !answer?.waiting;
      // Keys that were meant to follow a failed click could land in the wrong field.
      if (!answer || answer.closed || drive !== this) return void this.queue.splice(0);
      if (answer.dropped) toast(NOT_SENT);
      if (answer.waiting) followUp = 0;
      else this.show(answer);
    } while (this.queue.length);
    if (followUp < FOLLOW_UPS_MS.length)
      this.timer = setTimeout(() => drive === this && this.send(undefined, followUp + 1), FOLLOW_UPS_MS[followUp]);
  }

  /** @param {Frame} answer */
  show({ url, data, scale, dialog, document: shown }) {
    if (data && this.document !== undefined && shown !== this.document) this.interrupt();
    if (data) [this.document, this.shownAt] = [shown, new Date()];
    labelFrame();
    if (document.activeElement !== byId("address")) setValue(inputById("address"), url);
    if (data) [frame.src, this.scale] = [`data:image/jpeg;base64,${data}`, scale ?? 1];
    const [form, text] = [byId("dialog"), inputById("dialog-text")];
    const message =
      dialog?.kind === "beforeunload"
        ? "Leave this page? It may hold unsaved changes."
        : `The page says: ${dialog?.message}`;
    const isSame = byId("dialog-message").textContent === message;
    // This frame was taken before the person's answer, which is about to be sent.
    if (dialog && isSame && this.queue[0]?.type === "dialog") return;
    const isNew = dialog && (form.hidden || !isSame);
    if (!dialog && form.contains(document.activeElement)) keys.focus({ preventScroll: true });
    form.hidden = !dialog;
    if (!isNew) return;
    this.interrupt();
    setText(byId("dialog-message"), message);
    [text.hidden, text.value, byId("dismiss").hidden] = [
      dialog.kind !== "prompt",
      dialog.text,
      dialog.kind === "alert",
    ];
    if (!isInterrupted) focusDialog();
  }

  /** Something else is in the frame. What was meant for the last thing must not get to it. */
  interrupt() {
    if (this.queue.splice(0).length) toast(NOT_SENT);
    isInterrupted = isTyping && document.activeElement === keys;
  }

  /** @param {MouseEvent} event */
  pointOf({ clientX, clientY }) {
    const box = frame.getBoundingClientRect();
    const ratio = frame.naturalWidth / box.width / this.scale;
    return { x: (clientX - box.left) * ratio, y: (clientY - box.top) * ratio };
  }
}

/** @type {Drive | undefined} */
let drive;

function labelFrame() {
  const shownAt = drive?.shownAt;
  const isOld = shownAt && Date.now() - shownAt.getTime() >= OLD_MS && byId("busy").hidden && byId("dialog").hidden;
  setText(byId("frame-age"), isOld ? `Taken ${ago(shownAt.toISOString())}. Press Refresh for a new picture.` : "");
}

const focusDialog = () =>
  /** @type {HTMLElement} */ (byId("dialog").querySelector("input:not([hidden]), button")).focus();

/**
 * @param {Agent | undefined} agent None ends the driving.
 * @param {string | undefined} tab
 */
export function showScreen(agent, tab) {
  byId("driving").hidden = !agent || !tab;
  if (drive?.agent.id === agent?.id && drive?.tab === (agent && tab)) return labelFrame();
  frame.removeAttribute("src");
  byId("dialog").hidden = byId("busy").hidden = true;
  drive?.interrupt();
  drive = agent && tab ? new Drive(agent, tab) : undefined;
  labelFrame();
  drive?.send();
}

/** @param {Gesture} [gesture] */
export function send(gesture) {
  const isKey = gesture?.type === "text" || gesture?.type === "key";
  if (isKey && isInterrupted)
    return toast("The page changed while you typed, so your keys are not sent. Click on it or press Escape to go on.");
  if (gesture && gesture.type !== "scroll") [isTyping, isInterrupted] = [isKey && gesture.key !== "Enter", false];
  drive?.send(gesture);
}

/** Resolves once all input has reached the page. */
export const settled = () => drive?.sending;

/** @type {PointerEvent | undefined} */
let press;
let lastClick = { x: 0, y: 0, time: -Infinity, count: 0 };

frame.addEventListener("pointerdown", (event) => {
  press = event.button === 0 && frame.naturalWidth ? event : undefined;
  frame.setPointerCapture(event.pointerId);
  event.preventDefault();
  keys.focus({ preventScroll: true });
  if (isInterrupted) toast("");
});

frame.addEventListener("pointerup", (event) => {
  if (!drive || !press) return;
  const [from, to] = [drive.pointOf(press), drive.pointOf(event)];
  const isNear = (/** @type {{ x: number, y: number }} */ other) =>
    Math.hypot(other.x - to.x, other.y - to.y) < DRAG_PX;
  press = undefined;
  if (!isNear(from)) return send({ type: "drag", ...from, to_x: to.x, to_y: to.y });
  const goesOn = isNear(lastClick) && event.timeStamp - lastClick.time < DOUBLE_CLICK_MS;
  lastClick = { ...from, time: event.timeStamp, count: goesOn ? (lastClick.count % 3) + 1 : 1 };
  send({ type: "click", ...from, count: lastClick.count });
});

frame.addEventListener(
  "wheel",
  (event) => {
    if (!drive || !frame.naturalWidth) return;
    event.preventDefault();
    const unit = [1, 20, 600][event.deltaMode];
    send({ type: "scroll", ...drive.pointOf(event), by_x: event.deltaX * unit, by_y: event.deltaY * unit });
  },
  { passive: false },
);

const NAMED_KEYS = /^(Enter|Tab|Backspace|Delete|Home|End|Page(Up|Down)|Arrow\w+)$/;

keys.addEventListener("keydown", (event) => {
  const { key, ctrlKey, metaKey, shiftKey, altKey } = event;
  if (key === "Escape") {
    event.stopPropagation();
    const wasInterrupted = isInterrupted;
    isTyping = isInterrupted = false;
    if (wasInterrupted) toast("");
    if (!byId("dialog").hidden) focusDialog();
    else if (!wasInterrupted) byId("escape").focus();
    return;
  }
  // Characters and pasting come as input, and all other shortcuts stay this browser's.
  const isEditing = (ctrlKey || metaKey) && !altKey && /^[azy]$/i.test(key);
  if (event.isComposing || !(NAMED_KEYS.test(key) || isEditing)) return;
  event.preventDefault();
  send({
    type: "key",
    key: [ctrlKey && "Control", metaKey && "Meta", altKey && "Alt", shiftKey && "Shift", key].filter(Boolean).join("+"),
  });
});

function sendTyped() {
  if (keys.value) send({ type: "text", text: keys.value });
  keys.value = "";
}
keys.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || sendTyped());
keys.addEventListener("compositionend", sendTyped);
// The box that takes the keys has one line, and would make spaces of the line breaks.
keys.addEventListener("paste", (event) => {
  event.preventDefault();
  const pasted = event.clipboardData?.getData("text/plain").replace(/\r\n?/g, "\n") ?? "";
  // A code is often copied with a line break after it. Without that it goes in key by key, as a row of boxes needs.
  const body = pasted.replace(/\n+$/, "");
  for (const text of [body, pasted.slice(body.length)]) if (text) send({ type: "text", text });
});

/** @param {boolean} accept */
function answerDialog(accept) {
  send({ type: "dialog", accept, text: inputById("dialog-text").value });
  inputById("dialog-text").value = "";
  byId("dialog").hidden = true;
  keys.focus({ preventScroll: true });
}
byId("dialog").addEventListener("submit", (event) => {
  event.preventDefault();
  answerDialog(true);
});
byId("dismiss").addEventListener("click", () => answerDialog(false));
byId("escape").addEventListener("click", () => send({ type: "key", key: "Escape" }));
byId("refresh").addEventListener("click", () => send());
byId("back").addEventListener("click", () => send({ type: "back" }));
byId("reload").addEventListener("click", () => send({ type: "reload" }));
