// Targets that find an element again on another visit, for a flow. This runs before each action on an element, so it looks
// only at the elements that could be mistaken for this one.

import { boxOverVeil } from "../dom/backdrop.js";
import { takesText } from "../dom/controls.js";
import { DIALOG_SELECTOR, fromHandle, rowOf, rowsNear } from "../dom/identity.js";
import { holdsSecret, nameOf, ownText, rawValueOf, titleOf } from "../dom/names.js";
import { CONTROL_ROLES, FIELD_ROLES, roleOf } from "../dom/roles.js";
import { contains } from "../dom/tree.js";
import { isVisible, openModal } from "../dom/visibility.js";
import { TEST_ID_ATTRIBUTES } from "./find.js";
import { labelBeside } from "./label-beside.js";
import { isInSignIn, pageAddress, pageHeadline } from "./whereabouts.js";
/** @import { Handle } from "../dom/identity.js" */

const MAX_PEERS = 300;
const MAX_WAY_TEXT = 100;
const MAX_ROW_WAYS = 4;
const MAX_KEPT_OPTIONS = 500;
/** On a larger page, a path is not tried out. */
const MAX_SEARCHED_ELEMENTS = 3000;
/** Frameworks number their ids anew at each render. */
const GENERATED = /\d{2}|[:«_]r?\d|^(ember|radix|headlessui|react|mui|ng|v)[-_:\d]/i;

/** @param {string} text */
function xpathText(text) {
  return text.includes('"') ? `concat("${text.replaceAll('"', `", '"', "`)}")` : `"${text}"`;
}

/** The text as XPath's `normalize-space()` has it, if it is short. @param {Node} node */
function shortText(node) {
  const text = (node.textContent ?? "").replace(/[ \t\r\n]+/g, " ").replace(/^ | $/g, "");
  return text.length <= MAX_WAY_TEXT ? text : "";
}

const isSmallPage = () => document.all.length <= MAX_SEARCHED_ELEMENTS;

/**
 * @param {string} path
 * @param {Element} element
 */
function findsOnly(path, element) {
  const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return found.snapshotLength === 1 && found.snapshotItem(0) === element;
}

/** @param {Element} element */
function pathTest(element) {
  const attribute = ["aria-label", "title", "name", "type"].find((name) => element.hasAttribute(name));
  if (shortText(element) && !element.matches("select, textarea, [contenteditable]"))
    return `[normalize-space()=${xpathText(shortText(element))}]`;
  return attribute ? `[@${attribute}=${xpathText(element.getAttribute(attribute) ?? "")}]` : "";
}

/**
 * By what a person reads on it.
 * @param {Element} element
 * @returns {string[]}
 */
function byWords(element) {
  const [role, name] = [roleOf(element), nameOf(element)];
  if (!CONTROL_ROLES.has(role)) {
    const path = `//${element.localName}${pathTest(element)}`;
    return path.includes("normalize-space") && isSmallPage() && findsOnly(path, element) ? [`xpath=${path}`] : [];
  }
  const root = /** @type {ParentNode} */ (element.getRootNode());
  const tags = /^(button|input|select|textarea)$/.test(element.localName)
    ? "button, input, select, textarea"
    : element.localName;
  const wordsOf = name ? nameOf : labelBeside;
  const words = name || (FIELD_ROLES.has(role) ? labelBeside(element) : "");
  if (!words || words.length > MAX_WAY_TEXT) return [];
  const peers = [...root.querySelectorAll(`${tags}, [role=${role}]`)];
  const isTwin = (/** @type {Element} */ peer) =>
    peer !== element && roleOf(peer) === role && wordsOf(peer) === words && isVisible(peer);
  // A target prefers what is in an open dialog to what lies behind it.
  const isBehindDialog = (/** @type {Element} */ peer) => {
    const modal = openModal() ?? boxOverVeil();
    return modal !== undefined && contains(modal, element) && !contains(modal, peer);
  };
  const isRival = (/** @type {Element} */ peer) => isTwin(peer) && !isBehindDialog(peer);
  return peers.length <= MAX_PEERS && !peers.some(isRival) ? [`${role} ${JSON.stringify(words)}`] : [];
}

/**
 * @param {Element} element
 * @param {boolean} hasWords Whether its words find it too.
 */
function byAttributes(element, hasWords) {
  const root = /** @type {ParentNode} */ (element.getRootNode());
  const isOnly = (/** @type {string} */ selector) => root.querySelectorAll(selector).length === 1;
  const having = (/** @type {string} */ name) => `[${name}=${JSON.stringify(element.getAttribute(name))}]`;
  const isLasting = (/** @type {string} */ name) => !GENERATED.test(element.getAttribute(name) || "00");
  const testId = TEST_ID_ATTRIBUTES.find((name) => element.getAttribute(name) && isOnly(having(name)));
  const selectors = [];
  // A numbered id passes to another field when one is added before it.
  if (isLasting("id") && !(hasWords && /\d/.test(element.id))) selectors.push(having("id"));
  if (isLasting("name")) selectors.push(having("name") + (element.matches("[type=radio]") ? having("value") : ""));
  const placeholder = element.getAttribute("placeholder");
  // A placeholder may repeat what was typed into another box.
  const isEcho = () => [...root.querySelectorAll("input")].some((box) => box.value === placeholder);
  if (placeholder && placeholder !== nameOf(element) && !isEcho()) selectors.push(having("placeholder"));
  if (hasWords && element.matches("a[href]:not([href^='#'], [href*='?'])")) selectors.push(having("href"));
  const unique = selectors.map((selector) => CSS.escape(element.localName) + selector).filter(isOnly);
  return [...(testId ? [`test_id=${element.getAttribute(testId)}`] : []), ...unique.map((it) => `css=${it}`)];
}

/**
 * Paths from a box around the element, each by one text of that box.
 * @param {Element} element
 * @param {Element} box
 */
function pathsFrom(element, box) {
  const own = box === element ? "" : `//${element.localName}${pathTest(element)}`;
  const isLeaf = (/** @type {Element} */ at) =>
    !at.firstElementChild && !at.matches("option, textarea") && (box === element || !element.contains(at));
  const others = rowsNear(box).filter((other) => other.localName === box.localName && other.childElementCount);
  const leavesOf = (/** @type {Element} */ at) =>
    [...at.querySelectorAll("*")].slice(0, 100).filter(isLeaf).map(shortText);
  const taken = new Set(others.flatMap(leavesOf));
  const keys = leavesOf(box).filter((text) => text && !taken.has(text));
  // A row's name lasts longer than its number.
  keys.sort((a, b) => Number(/\p{L}/u.test(b)) - Number(/\p{L}/u.test(a)));
  return keys
    .slice(0, MAX_ROW_WAYS)
    .map((key) => `//${box.localName}[.//*[normalize-space()=${xpathText(key)}]]${own}`);
}

/**
 * None goes by the element's position, since on another visit a different one may stand there.
 * @param {Element} element
 */
function waysTo(element) {
  const words = byWords(element);
  const ways = [...words, ...byAttributes(element, words.length > 0)];
  const row = rowOf(element);
  const inRow = row && !row.matches(DIALOG_SELECTOR) ? pathsFrom(element, row) : [];
  const asTarget = (/** @type {string} */ path) => `xpath=${path}`;
  if (ways.length) return { ways, rowWays: inRow.map(asTarget) };
  const findsIt = (/** @type {string} */ path) => !isSmallPage() || findsOnly(path, element);
  const rowWays = inRow.filter(findsIt).map(asTarget);
  if (rowWays.length) return { ways, rowWays };
  const box = row ?? element.closest("fieldset, section, form");
  const byItself = isSmallPage() && pathTest(element) ? [`//${element.localName}${pathTest(element)}`] : [];
  const path = [...(box ? pathsFrom(element, box).filter((it) => /="[^"]*\p{L}/u.test(it)) : []), ...byItself].find(
    findsIt,
  );
  return { ways: path ? [asTarget(path)] : [], rowWays };
}

/**
 * `ElementTraits` in `model/src/element.rs` says what each is.
 * @param {Element} element
 */
export function traitsOf(element) {
  const role = roleOf(element);
  const label = (FIELD_ROLES.has(role) && labelBeside(element)) || nameOf(element);
  const group = /radio|checkbox/.test(role) && element.closest("fieldset, [role=radiogroup], [role=group]");
  const code = ["name", "placeholder"].map((name) => element.getAttribute(name));
  const names = [label, group && titleOf(group), ...code].filter(Boolean);
  const isPlainLink = element.matches("a[href]:not([target=_blank], [download], [data-method], [data-turbo-method])");
  const isTicked = element.matches(":checked, [aria-checked=true]");
  const options = element instanceof HTMLSelectElement ? [...element.options].slice(0, MAX_KEPT_OPTIONS) : [];
  let found = {};
  try {
    found = waysTo(element);
  } catch {
    // A tag's name can make an invalid selector or path. That must not fail the action that this call goes with.
  }
  return {
    ...found,
    names,
    role,
    link: isPlainLink && element instanceof HTMLAnchorElement && /^https?:/.test(element.href) ? element.href : null,
    checked: /^(checkbox|switch)$/.test(role) ? isTicked : null,
    options: options.map((option) => [option.label, option.value]),
    isPassword: element.matches("input[type=password]"),
    signsIn: isInSignIn(element),
    origin,
    page: pageAddress(),
    headline: pageHeadline(),
  };
}

/** @param {Handle} handle */
export function elementTraits(handle) {
  const element = fromHandle(handle);
  return element ? traitsOf(element) : null;
}

/**
 * What a person would read off an element: a field's value, or else its text.
 * @param {Handle} handle
 */
export function shownText(handle) {
  const element = fromHandle(handle);
  if (!element) return null;
  if (holdsSecret(element)) return "••••";
  return takesText(element) || element instanceof HTMLSelectElement ? rawValueOf(element) : ownText(element).trim();
}
