// Watches for the alerts, toasts and errors that an action brings up, since many are gone before anyone reads the page.

import { noteChangeNearField } from "../act/left-field.js";
import { BUTTONS } from "../dom/controls.js";
import { isPageRoot, showsIn, viewportBox } from "../dom/geometry.js";
import { textOfLabels } from "../dom/names.js";
import { isTakenOver } from "../dom/timing.js";
import { ancestorsOf, closest, seenRoots } from "../dom/tree.js";
import { isRed, isSeeable, rgbaOf } from "../dom/visibility.js";
import { ERROR_MARKS } from "../forms/errors.js";

/**
 * @typedef {"plain" | "status" | "success" | "warning" | "error"} FeedbackKind
 * @typedef {{ element: Element, text: string, tone: FeedbackKind, isReported: boolean }} SeenNotice
 */

const ALERTS =
  "[role=alert], [aria-live=assertive], [class*=toast i]:not([class*=toastui i]), [class*=snackbar i], [class*=flash i]";
/** Boxes whose colour tells their kind of feedback. */
const COLORED = `${ALERTS}, [class*=alert i], [class*=notice i], [class*=callout i]`;
/** These count only if their markup or colour says success or error. Else they are mostly content, or "Loading…". */
export const BANNERS = `${COLORED}, [role=status], [role=alertdialog], [aria-live=polite], [class*=notif i], [class*=message i], [id*=message i], [class*=banner i]`;
const KIND_ATTRIBUTES = ["class", "id", "variant", "type", "data-type", "data-variant", "data-severity", "data-status"];
const ERROR_NAMES = /error|danger|invalid|negative|critical|fail|destructive|(^|-)red(-\d|$)/i;
const SUCCESS_NAMES = /success|positive|confirmation|^updated$|(^|-)(green|emerald)(-\d|$)/i;
const WARNING_NAMES = /warn|caution/i;
const PLAIN_NAMES = /(^|-)info$/i;
/** A box with only this name is plain, whatever its colour. Many sites give it to errors too, beside another name. */
const BASE_NAME = /^notice$/i;
const SHOWING_ATTRIBUTES = new Set(["class", "style", "hidden", "open", "data-state", "aria-invalid"]);
/** How long after an action the page is still watched. */
const NOTICE_WATCH_MS = 60_000;
export const MAX_NOTICES = 20;
const MAX_CHANGED_NODES = 300;
/** How far from a changed node its notice may be, in levels. */
const NOTICE_REACH = 4;

/** The nodes that have been added, or given new text, since the action began. */
export let addedNodes = new WeakSet();
/** The parents of those nodes, and the elements of which one of `SHOWING_ATTRIBUTES` has changed. */
export let alteredElements = new WeakSet();
/** The latest nodes that may have brought new text into view. @type {Node[]} */
export let changedNodes = [];
/** The changed nodes that have not been searched for notices. @type {Map<Node, boolean>} */
const unsearched = new Map();
/** @type {SeenNotice[]} */
export let seenNotices = [];
/** Every element that has come up as a notice. @type {WeakSet<Element>} */
export const noticeElements = new WeakSet();
/** The place in `seenNotices` at which the present action began. */
export let firstOfAction = 0;
/** Whether an action has begun in this document. */
export let hasHadAction = false;
/** Whether anything in the document has changed since then. */
let hasChanged = false;
let noticeWatchEnds = 0;

const noticeObserver = new MutationObserver((records) => {
  if (performance.now() > noticeWatchEnds) return noticeObserver.disconnect();
  if (!unsearched.size) setTimeout(searchForNotices, 30);
  records.forEach(noteChange);
});

/** @param {MutationRecord} record */
function noteChange(record) {
  const { type, target, addedNodes: added, attributeName } = record;
  noteChangeNearField(record);
  hasChanged = true;
  if (attributeName && !SHOWING_ATTRIBUTES.has(attributeName)) return;
  const isNew = type !== "attributes";
  for (const node of type === "childList" ? added : [target]) {
    if (isNew) addedNodes.add(node);
    if (unsearched.size < MAX_CHANGED_NODES) unsearched.set(node, isNew || unsearched.get(node) === true);
    const bringsText = isNew || attributeName === "open" || attributeName === "hidden";
    if (bringsText && changedNodes.push(node) > 2 * MAX_CHANGED_NODES) changedNodes.splice(0, MAX_CHANGED_NODES);
  }
  if (type !== "childList" || added.length)
    alteredElements.add(target instanceof Element ? target : (target.parentElement ?? target));
}

/** Forgets what has changed so far, so that only later changes count as new. */
export function forgetChanges() {
  searchForNotices();
  [addedNodes, alteredElements, changedNodes] = [new WeakSet(), new WeakSet(), []];
  seenNotices = seenNotices.filter(({ isReported }) => !isReported).slice(-MAX_NOTICES);
  firstOfAction = seenNotices.length;
}

export function watchForNotices() {
  forgetChanges();
  [hasHadAction, hasChanged, noticeWatchEnds] = [true, false, performance.now() + NOTICE_WATCH_MS];
  for (const root of [document, ...seenRoots])
    noticeObserver.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
}

/**
 * The element, and its nearest ancestors short of the whole page.
 * @param {Element | null} element
 */
export function nearAncestors(element) {
  return ancestorsOf(element, (at, level) => level >= NOTICE_REACH || isPageRoot(at));
}

/**
 * Whether the element has come, or changed its text or its look, since the action began.
 * @param {Element} element
 */
export function isFresh(element) {
  const isAltered = (/** @type {Element} */ at) => alteredElements.has(at);
  return (
    !hasHadAction ||
    closest(element, (at) => addedNodes.has(at)) !== undefined ||
    isAltered(element) ||
    [...element.querySelectorAll("*")].some(isAltered) ||
    seenNotices.slice(firstOfAction).some((seen) => seen.element === element)
  );
}

/**
 * @param {Element} element
 * @returns {FeedbackKind | undefined}
 */
export function kindByMarkup(element) {
  // A name such as `aria-invalid:text-red-500` is for a state that the element may not be in.
  const names = KIND_ATTRIBUTES.flatMap((name) => element.getAttribute(name)?.split(/\s+/) ?? []).filter(
    (name) => !name.includes(":"),
  );
  const has = (/** @type {RegExp} */ pattern) => names.some((name) => pattern.test(name));
  if (has(SUCCESS_NAMES)) return "success";
  if (has(WARNING_NAMES)) return "warning";
  if (has(PLAIN_NAMES)) return "plain";
  if (has(ERROR_NAMES)) return "error";
  return has(BASE_NAME) ? "plain" : undefined;
}

/**
 * @param {Element} element
 * @returns {FeedbackKind | undefined}
 */
function kindByColor(element) {
  const style = getComputedStyle(element);
  const border = parseFloat(style.borderLeftWidth) >= 2 ? [style.borderLeftColor] : [];
  for (const color of [style.backgroundColor, ...border, style.color]) {
    const [red, green, blue, alpha] = rgbaOf(color) ?? [0, 0, 0, 0];
    if (alpha && red - green > 18 && Math.abs(green - blue) < (red - green) / 3) return "error";
    if (alpha && green - red > 12 && green - blue > 6) return "success";
  }
  return undefined;
}

/**
 * Whether a notice tells of success or of an error. Its words are not read, so this holds in any language.
 * @param {Element} element
 */
export function feedbackKindOf(element) {
  const length = (element.textContent ?? "").trim().length;
  const boxes = nearAncestors(element).filter((at) => (at.textContent ?? "").trim().length < length + 30);
  const parts = [...element.querySelectorAll(`:not(${BUTTONS}, a, :is(${BUTTONS}, a) *)`)].slice(0, 12);
  const marked = [...boxes, ...parts].map(kindByMarkup).find(Boolean);
  // Elsewhere a colour is as likely that of a label, a chat's bubble or a meter. Red writing is the exception.
  if (marked || !element.matches(COLORED))
    return marked ?? (isRed(element) && !element.matches(BANNERS) ? "error" : "plain");
  return [element, ...parts].map(kindByColor).find(Boolean) ?? "plain";
}

/**
 * What the element says, if it is a visible notice.
 * @param {Element} element
 * @returns {Omit<SeenNotice, "isReported"> | undefined}
 */
function noticeOf(element) {
  const isShort = element.querySelectorAll("*").length < 60 && !element.querySelector("input, select, textarea");
  if (!isShort || element.closest(`${BUTTONS}, a, label, pre, code, pillion-overlay`) || !isSeeable(element)) return;
  const [text, tone] = [textOfLabels([element], element.querySelectorAll(BUTTONS)), feedbackKindOf(element)];
  if (!/\p{L}{2}/u.test(text)) return undefined;
  if (tone !== "plain" || element.matches(ALERTS)) return { element, text, tone };
  return element.matches("[role=status], [aria-live=polite]") ? { element, text, tone: "status" } : undefined;
}

/**
 * The notices among these elements, with none inside another. A container gives way to the toasts in it, if they have a
 * kind or a role of their own.
 * @param {Element[]} elements
 */
export function noticesAmong(elements) {
  const weightOf = (/** @type {Element} */ at) =>
    kindByMarkup(at) ? 2 : Number(at.matches("[role=alert], [role=status]"));
  const notices = elements.flatMap((element) => noticeOf(element) ?? []);
  /** @type {(outer: Element, inner: Element) => boolean} */
  const encloses = (outer, inner) => outer !== inner && outer.contains(inner);
  const isTray = (/** @type {Element} */ outer) =>
    notices.some(({ element }) => encloses(outer, element) && weightOf(element) >= Math.max(1, weightOf(outer)));
  const single = notices.filter(({ element }) => !isTray(element));
  return single.filter(({ element }) => !single.some((other) => encloses(other.element, element)));
}

export function searchForNotices() {
  noticeObserver.takeRecords().forEach(noteChange);
  const marks = `${BANNERS}, ${ERROR_MARKS}`;
  /** @type {Set<Element>} */
  const candidates = new Set();
  for (const [node, isNew] of unsearched) {
    if (!node.isConnected) continue;
    const around = nearAncestors(node instanceof Element ? node : node.parentElement);
    around.forEach((at) => at.matches(marks) && candidates.add(at));
    // A box that is shown may bring a notice with it. The notices of a large box that is restyled are no news.
    if (!(node instanceof Element)) continue;
    if (isNew || (!isPageRoot(node) && node.childElementCount <= 3 && (node.textContent ?? "").length < 500))
      for (const at of [...node.querySelectorAll(marks)].slice(0, 10)) candidates.add(at);
  }
  unsearched.clear();
  if (!candidates.size) return;
  // What the page shows to the person is not for the agent.
  if (isTakenOver()) return noticeObserver.disconnect();
  for (const notice of noticesAmong([...candidates].slice(0, 40))) {
    const isKnown = (/** @type {SeenNotice} */ { element, text }) => element === notice.element && text === notice.text;
    noticeElements.add(notice.element);
    const known = seenNotices.findIndex(isKnown);
    if (known >= firstOfAction) continue;
    if (known >= 0) firstOfAction -= seenNotices.splice(known, 1).length;
    if (seenNotices.length < 2 * MAX_NOTICES) seenNotices.push({ ...notice, isReported: false });
  }
}

/** @param {SeenNotice} seen */
export function isStillShown({ element, text }) {
  return element.isConnected && noticeOf(element)?.text === text;
}

/** What the watch has seen. `missed` are the notices that a look at the viewport would miss, each only once. */
export function takeNotices() {
  searchForNotices();
  const isMissed = (/** @type {SeenNotice} */ seen) => {
    const isProgress = seen.tone === "status" || (seen.tone === "plain" && /(\.\.\.|…)$/.test(seen.text));
    if (isProgress || !seen.element.matches(BANNERS)) return false;
    return !isStillShown(seen) || !showsIn(seen.element.getBoundingClientRect(), viewportBox());
  };
  const missed = seenNotices.filter((seen) => !seen.isReported && isMissed(seen));
  missed.forEach((seen) => (seen.isReported = true));
  return {
    isUnchanged: hasHadAction && !hasChanged && performance.now() < noticeWatchEnds,
    missed: missed.map(({ text }) => text),
    hasError: seenNotices.slice(firstOfAction).some(({ tone }) => tone === "error"),
  };
}
