// Finds the part of a very long list that is in view, without measuring each of its items at each read.

import { isWrittenText } from "../dom/text.js";
import { shadowOf } from "../dom/tree.js";
/** @import { Box } from "../dom/geometry.js" */

/** A list with fewer items is walked whole. So many are also read from the start of a longer one, for fixed parts. */
const LONG_LIST = 1500;
const MAX_STRAYS = 100;

/**
 * What one pass over a list has found. It holds until the list changes its size, or an item comes, goes or is restyled.
 * @typedef {object} ListIndex
 * @property {string} size
 * @property {Element[]} flow The items that follow one another from top to bottom. Empty if the list has no such order.
 * @property {Element[]} strays The items that may be anywhere, such as a sticky row.
 * @property {Map<Element, number>} places Of every item, in the document's order.
 */

/** A list that has been walked once, and has not changed since, has no index yet. @type {WeakMap<Element, ListIndex | null>} */
const listIndexes = new WeakMap();

/** @param {MutationRecord} record */
function forgetIndex({ type, target }) {
  if (!(target instanceof Element)) return;
  const list = type === "childList" ? target : target.parentElement;
  if (list) listIndexes.delete(list);
}

const listObserver = new MutationObserver((records) => records.forEach(forgetIndex));

/** @param {Element} list */
const sizeOfList = (list) => `${list.scrollWidth} ${list.scrollHeight} ${innerWidth} ${innerHeight}`;

/**
 * @param {Element} list
 * @returns {ListIndex}
 */
function indexList(list) {
  /** @type {ListIndex} */
  const index = { size: sizeOfList(list), flow: [], strays: [], places: new Map() };
  let last = { top: -Infinity, bottom: -Infinity };
  for (let item = list.firstChild; item; item = item.nextSibling) {
    if (isWrittenText(item) || index.strays.length > MAX_STRAYS) return { ...index, flow: [], places: new Map() };
    if (!(item instanceof Element)) continue;
    index.places.set(item, index.places.size);
    const { position, display, animationName } = getComputedStyle(item);
    const isInFlow = position === "static" || position === "relative";
    if (isInFlow && display === "none") continue;
    const box = item.getBoundingClientRect();
    const follows = box.height > 0 && box.width > 0 && box.top >= last.top && box.bottom >= last.bottom;
    const overflows = item.localName !== "tr" && item.scrollHeight > box.height + 1;
    if (isInFlow && follows && !overflows && display !== "inline" && animationName === "none") {
      index.flow.push(item);
      last = box;
    } else index.strays.push(item);
  }
  return index;
}

/**
 * Making an index costs more than a walk, so a list gets one only once it has stayed the same between two reads.
 * @param {Element} list
 */
function currentIndex(list) {
  listObserver.takeRecords().forEach(forgetIndex);
  const known = listIndexes.get(list);
  if (known?.size === sizeOfList(list)) return known;
  listObserver.observe(list, { childList: true, attributes: true, subtree: true });
  const index = known === null ? indexList(list) : null;
  listIndexes.set(list, index);
  return index;
}

/**
 * The place of the first item whose box passes a test that all later ones pass too. Undefined if an item is hidden now.
 * @param {Element[]} flow
 * @param {(box: DOMRect) => boolean} passes
 */
function firstPassing(flow, passes) {
  let [low, high] = [0, flow.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const box = flow[middle].getBoundingClientRect();
    if (!box.height) return undefined;
    if (passes(box)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * The children of a long list that may show in `view`, in the document's order. Undefined if all must be walked.
 * @param {Element} list
 * @param {Box} view
 * @param {Set<Element>} pinned Elements that count wherever they are.
 */
export function itemsNearView(list, view, pinned) {
  if (!list.children[LONG_LIST] || shadowOf(list) || list instanceof HTMLSlotElement) return undefined;
  const index = currentIndex(list);
  if (!index) return undefined;
  const { flow, strays, places } = index;
  const topOf = (/** @type {number} */ at) => flow.at(at)?.getBoundingClientRect().top ?? 0;
  if (topOf(0) >= topOf(-1)) return undefined;
  const first = firstPassing(flow, (box) => box.bottom > view.top);
  const end = firstPassing(flow, (box) => box.top >= view.bottom);
  if (first === undefined || end === undefined) return undefined;

  const items = new Set([...strays, ...[...pinned].filter((element) => element.parentElement === list)]);
  // Items that were hidden when the index was made lie between those that it has.
  for (let item = first ? flow[first - 1] : list.firstElementChild; item && item !== flow[end];) {
    items.add(item);
    item = item.nextElementSibling;
  }
  // The walk searches the first items that it skips for fixed parts, unless they are a table's rows.
  if (flow[0].localName !== "tr") for (const item of flow.slice(0, LONG_LIST)) items.add(item);
  return [...items].sort((a, b) => (places.get(a) ?? 0) - (places.get(b) ?? 0));
}
