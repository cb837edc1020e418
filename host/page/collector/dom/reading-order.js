// The order in which a person reads rows that a script places by hand, as grids and recycling lists do. Their order in
// the document says nothing.

import { CELL_ROLES, roleOf } from "./roles.js";
import { isWrittenText } from "./text.js";
import { childrenOf, closest } from "./tree.js";

/**
 * Whether an element is one of several like rows, each placed by its own coordinates or stacked from the bottom.
 * @param {Element} element
 */
function isPlacedRow(element) {
  const sibling = element.nextElementSibling ?? element.previousElementSibling;
  if (sibling && element.parentElement && getComputedStyle(element.parentElement).flexDirection === "column-reverse")
    return true;
  const role = element.getAttribute("role");
  const alike = sibling?.localName === element.localName && sibling.getAttribute("role") === role;
  if (!alike || !element.hasAttribute("style") || (!role && sibling.classList[0] !== element.classList[0]))
    return false;
  return getComputedStyle(element).position === "absolute";
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Element} rowOfItem
 */
function byPlace(items, rowOfItem) {
  const placed = items.map((item) => ({ item, box: rowOfItem(item).getBoundingClientRect() }));
  return placed.sort((a, b) => a.box.top - b.box.top).map(({ item }) => item);
}

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
export function childrenInOrder(element) {
  const children = [...childrenOf(element)];
  const first = element.firstElementChild;
  if (!first || !isPlacedRow(first)) return children;
  const rows = children.filter((child) => child instanceof Element);
  const onlyRows = rows.every(isPlacedRow) && !children.some(isWrittenText);
  return onlyRows ? byPlace(rows, (row) => row) : children;
}

/**
 * Puts elements, given in the document's order, into the order of a snapshot.
 * @param {Element[]} elements
 */
export function inReadingOrder(elements) {
  if (elements.length < 2) return elements;
  /** @type {{ element: Element, row: Element }[][]} */
  const runs = [];
  for (const element of elements) {
    const isRow = (/** @type {Element} */ at) => isPlacedRow(at) && !CELL_ROLES.has(roleOf(at));
    const row = closest(element, isRow);
    const run = runs.at(-1);
    if (row && run?.[0].row.parentNode === row.parentNode) run.push({ element, row });
    else runs.push([{ element, row: row ?? document.documentElement }]);
  }
  return runs.flatMap((run) => byPlace(run, ({ row }) => row).map(({ element }) => element));
}
