// What makes an element the same thing as before: its role, its name and its row.

import { scrolls } from "./geometry.js";
import { generatedText, holdsSecret, MAX_NAME_CHARS, nameOf } from "./names.js";
import { FIELD_ROLES, roleOf } from "./roles.js";
import { cut, hashOf, sourceText, squash } from "./text.js";
import {
  allElements,
  ancestorsOf,
  byId,
  childrenOf,
  closestFinder,
  contains,
  idOf,
  isOwnId,
  isRendered,
  parentOf,
} from "./tree.js";

export const ROW_SELECTOR = "tr, li, [role=row], [role=listitem], [role=treeitem], article, [role=article]";
export const DIALOG_SELECTOR = "dialog, [role=dialog], [role=alertdialog]";
/** What a row holds that is not its own text: values that can be edited, and rows or menus inside it. */
const NOT_ROW_TEXT = `${ROW_SELECTOR}, select, textarea, script, style, [contenteditable], [role=combobox], [role=listbox], [role=menu], [role=tooltip], [aria-live]`;
/** These come and go in a row. But where the row has no other words, they say what it is about. */
const PASSING_TEXT = "[role=alert], output, [class*=toast i]:not([class*=toastui i]), [class*=snackbar i]";
const MAX_ROW_CHARS = 400;
const NEAR_ROWS = 8;
/** Clocks and "5 minutes ago" change by themselves, and seldom say which row this is. */
export const CHANGING_TIMES = /\b(just now|(\d+|an?) ?[a-z]{1,7} ago|\d+:\d\d:\d\d)\b/gi;

/** An element keeps the row that it was first seen in, also once that row has no siblings left. @type {WeakMap<Element, Element>} */
const knownRows = new WeakMap();
/** The kinds of block that have been rows, so that the last one left is a row too when it is made anew. @type {Set<string>} */
const rowKinds = new Set();
const MAX_ROW_KINDS = 500;
/** These were in no row when first seen. A kind that is learnt later must not change what they are. @type {WeakSet<Element>} */
const seenInNoRow = new WeakSet();
/** @type {Map<Element, string>} */
const rowCache = new Map();

/**
 * Whether a sibling of `block` is built like it and repeats `element`, as the rows of a list made of divs do.
 * @param {Element} block
 * @param {Element} element
 */
function isRepeated(block, element) {
  const others = [block.previousElementSibling, block.nextElementSibling, block.nextElementSibling?.nextElementSibling];
  // The text of a large table takes long to gather.
  if (!block.classList[0] && !others.some((sibling) => sibling?.localName === block.localName)) return false;
  const text = sourceText(element);
  const label = element.getAttribute("aria-label");
  const kind = block.classList[0] && `${block.localName}.${block.classList[0]} ${element.localName} ${label} ${text}`;
  /** @type {(inner: Element, outer: Element) => number} */
  const depthIn = (inner, outer) => ancestorsOf(inner, (at) => at === outer).length;
  const hasTwin = others.some((sibling) => {
    if (sibling?.localName !== block.localName || sibling.classList[0] !== block.classList[0]) return false;
    const alike = [...sibling.getElementsByTagName(element.localName)].slice(0, 30);
    // With neither a class nor a text to go by, two blocks are alike only if the element has the same place in both.
    const isPlacedAlike = (/** @type {Element} */ other) =>
      kind || label || text || depthIn(other, sibling) === depthIn(element, block);
    return alike.some(
      (other) => other.getAttribute("aria-label") === label && sourceText(other) === text && isPlacedAlike(other),
    );
  });
  if (hasTwin && kind && rowKinds.size < MAX_ROW_KINDS) rowKinds.add(kind);
  return hasTwin || (rowKinds.has(kind) && !seenInNoRow.has(element));
}

const closestRowOrDialog = closestFinder((at) => at.matches(`${ROW_SELECTOR}, ${DIALOG_SELECTOR}`));

/** @param {Element} element */
export function rowOf(element) {
  const known = knownRows.get(element);
  if (known && contains(known, element)) return known;
  // A field with a label of its own is told apart by that label, not by the help text around it.
  const labelled = FIELD_ROLES.has(roleOf(element)) && nameOf(element) !== "" && !element.hasAttribute("aria-label");
  const saysMore = (/** @type {Element} */ at) => rowText(at).length > sourceText(element).length;
  let levels = 0;
  const isRow = (/** @type {Element} */ at) => {
    if (at.matches(ROW_SELECTOR)) return at === element || !isRepeatedInside(at, element);
    if (at.matches(DIALOG_SELECTOR)) return true;
    return !labelled && at !== element && ++levels <= 5 && isRepeated(at, element) && saysMore(at);
  };
  let row = /** @type {Element | undefined} */ (element);
  // Further out, only markup makes a row.
  while (row && !isRow(row))
    row = labelled || levels >= 5 ? closestRowOrDialog(parentOf(row)) : (parentOf(row) ?? undefined);
  if (row) knownRows.set(element, row);
  else seenInNoRow.add(element);
  return row;
}

/**
 * Whether `row` is a mere wrapper of `element` inside a real row, as in a list of each row's buttons.
 * @param {Element} row
 * @param {Element} element
 */
function isRepeatedInside(row, element) {
  return rowText(row) === sourceText(element) && row.parentElement?.closest(ROW_SELECTOR) != null;
}

/** @param {Element} row */
export function rowText(row) {
  let text = rowCache.get(row);
  if (text !== undefined) return text;
  /** @type {string[]} */
  const parts = [];
  // A dialog is known by its title and its question. The rest of it changes as it is filled in.
  const maxParts = row.matches(DIALOG_SELECTOR) ? 2 : 40;
  let [hasWords, hasSkipped] = [false, false];
  /** @type {(parent: Element, withPassing: boolean) => void} */
  const gather = (parent, withPassing) => {
    for (const child of childrenOf(parent)) {
      if (parts.length >= maxParts) return;
      if (child instanceof Text && child.data.trim()) {
        parts.push(child.data);
        hasWords ||= !parent.closest("button, [role=button], a");
      } else if (child instanceof Element && !child.matches(NOT_ROW_TEXT)) {
        if (withPassing || !child.matches(PASSING_TEXT)) gather(child, withPassing);
        else hasSkipped = true;
      }
    }
  };
  gather(row, false);
  if (hasSkipped && !hasWords) gather(row, true);
  if (!rowCache.size) queueMicrotask(() => rowCache.clear());
  rowCache.set(row, (text = cut(squash(parts.join(" ")), MAX_ROW_CHARS)));
  return text;
}

/**
 * The rows on either side of `row`.
 * @param {Element} row
 */
export function rowsNear(row) {
  return /** @type {const} */ (["previousElementSibling", "nextElementSibling"]).flatMap((side) => {
    const near = [];
    for (let at = row[side]; at && near.length < NEAR_ROWS; at = at[side]) near.push(at);
    return near;
  });
}

/**
 * Whether nothing but a time tells `row` from one near it, as in a list of backups.
 * @param {Element} row
 */
function isKnownByTime(row) {
  const steady = (/** @type {Element} */ it) => rowText(it).replace(CHANGING_TIMES, "");
  const own = steady(row);
  return own !== rowText(row) && rowsNear(row).some((other) => steady(other) === own);
}

/** The last placeholder of each field that has no other name. @type {WeakMap<Element, string>} */
const placeholders = new WeakMap();

/**
 * A field for tags drops its placeholder with the first tag, and is still the same field.
 * @param {Element} element
 */
function lastingName(element) {
  const name = nameOf(element);
  // A style sheet may add a hint to the option under the pointer.
  const hint = /^(option|treeitem|menuitem)/.test(element.role ?? "") ? squash(generatedText(element, "::after")) : "";
  if (hint && name.endsWith(hint) && name !== hint) return name.slice(0, -hint.length).trim();
  if (name && name === element.getAttribute("placeholder")) placeholders.set(element, name);
  return name || (placeholders.get(element) ?? "");
}

/**
 * The heading by which a block is known whatever it holds, as a board's column is. A card that can be pressed is known by
 * all of its text, and so is a block whose neighbour has the same heading.
 * @param {Element} block
 */
function ownTitle(block) {
  const headingOf = (/** @type {Element} */ at) => {
    const title = sourceText(at.querySelector("h1, h2, h3, h4, h5, h6") ?? new Text());
    return title && sourceText(at).startsWith(title) ? title : "";
  };
  const title = headingOf(block);
  const isCard = () => block.matches("[draggable=true]") || /pointer|grab|move/.test(getComputedStyle(block).cursor);
  return title && !isCard() && !rowsNear(block).some((other) => headingOf(other) === title) ? title : "";
}

/**
 * A hash of the element's role, name and row.
 * @param {Element} element
 */
export function identityHash(element) {
  const role = roleOf(element);
  const row = role === "iframe" ? undefined : rowOf(element);
  const short = !role && element.childElementCount < 20 && !scrolls(element);
  const name = lastingName(element) || (short ? ownTitle(element) || cut(sourceText(element), MAX_NAME_CHARS) : "");
  // A row whose cells are all inputs has no text, so there the other inputs tell which row it is.
  const inputs =
    row && role === "button" && !row.matches(DIALOG_SELECTOR) && rowText(row).length <= 2 * name.length + 8;
  const values = inputs
    ? [...row.querySelectorAll("input")].filter((input) => !holdsSecret(input)).map((input) => input.value)
    : [];
  const print = `${role}\n${name}\n${row ? rowText(row) : ""}\n${values}`;
  return hashOf(row && isKnownByTime(row) ? print : print.replace(CHANGING_TIMES, ""));
}

/**
 * How Rust names an element: by its id, and by the identity hash that it had when it was read.
 * @typedef {{ id: number, print: number }} Handle
 */

/**
 * @param {Element} element
 * @returns {Handle}
 */
export function handleOf(element) {
  return { id: idOf(element), print: identityHash(element) };
}

/**
 * The element of a handle, if it is still there and still the same thing.
 * @param {Handle} handle
 */
export function fromHandle({ id, print }) {
  const element = byId(id);
  return element && identityHash(element) === print ? element : undefined;
}

/** @param {Handle[]} handles */
export function areThere(handles) {
  return handles.map((handle) => fromHandle(handle) !== undefined);
}

/**
 * The elements of this document that have the role, name and row that the handle's element had.
 * @param {Handle} handle
 * @param {(candidate: Element) => boolean} accepts
 */
export function lookalikesOf({ id, print }, accepts) {
  return isOwnId(id)
    ? allElements().filter((other) => accepts(other) && isRendered(other) && identityHash(other) === print)
    : [];
}

/**
 * The element to read back after an action: the same one, or the only one that the page has made in its place.
 * @param {Handle} handle
 * @param {(candidate: Element) => boolean} accepts
 */
export function sameOrReplacement(handle, accepts) {
  const others = byId(handle.id) ? [] : lookalikesOf(handle, accepts);
  return byId(handle.id) ?? (others.length === 1 ? others[0] : undefined);
}
