// The structure that plain `div`s have by their layout: the rows of a table, and the cards of a list.

import { iconsIn } from "../dom/hints.js";
import { handleOf } from "../dom/identity.js";
import { childrenInOrder } from "../dom/reading-order.js";
import { FIELD_ROLES } from "../dom/roles.js";
import { isWrittenText } from "../dom/text.js";
import { isRendered } from "../dom/tree.js";
import { withoutRepeatedNames } from "./lines.js";
import { structureLines } from "./structure.js";
/** @import { Line } from "./lines.js" */

const MAX_ROW_HEIGHT = 80;
const MAX_DRAWN_COLUMNS = 40;
const MAX_CARD_LINES = 40;

/**
 * The elements beside this one. Lists often give each item a wrapper or two, which are passed through.
 * @param {Element} element
 */
function neighboursOf(element) {
  let [outer, levels] = [element, 0];
  for (; levels < 2 && outer.parentElement?.childElementCount === 1; levels++) outer = outer.parentElement;
  return [outer.previousElementSibling, outer.nextElementSibling].flatMap((other) => {
    for (let level = 0; level < levels && other?.childElementCount === 1; level++) other = other.firstElementChild;
    return other?.localName === element.localName ? other : [];
  });
}

/**
 * Where each child starts, if they stand side by side.
 * @param {Element} row
 */
function columnStarts(row) {
  const cells = [...row.childNodes].filter((node) => node instanceof Element || isWrittenText(node));
  if (!cells.every((cell) => cell instanceof Element) || getComputedStyle(cells[0]).display === "inline") return [];
  const boxes = cells.map((cell) => cell.getBoundingClientRect()).filter((box) => box.width);
  const isBeside = boxes.every(
    (box, at) => !at || Math.abs(box.left - boxes[at - 1].left) >= Math.min(box.width, boxes[at - 1].width) - 2,
  );
  return isBeside ? boxes.map((box) => box.left) : [];
}

/**
 * Whether the element has three or more columns, and shares them with the one above or below it.
 * @param {Element} element
 */
export function sharesColumns(element) {
  const count = element.childElementCount;
  if (count < 3 || count > MAX_DRAWN_COLUMNS) return false;
  const others = neighboursOf(element).filter((other) => other.childElementCount === count);
  const own = others.length ? columnStarts(element) : [];
  const isAligned = (/** @type {number[]} */ starts) =>
    starts.length === own.length && starts.every((start, at) => Math.abs(start - own[at]) < 2);
  return own.length >= 3 && others.map(columnStarts).some(isAligned);
}

/**
 * @param {Element} element
 * @param {DOMRect} box
 */
export const isDrawnRow = (element, box) => box.height <= MAX_ROW_HEIGHT && sharesColumns(element);

/**
 * The lines for a row that `isDrawnRow` has found.
 * @param {Element} row
 * @param {Parameters<typeof structureLines>[3]} traits
 * @param {(cell: Element) => Line[]} linesOf
 */
export function drawnRowLines(row, traits, linesOf) {
  const cells = [...childrenInOrder(row)].flatMap((cell) => {
    if (!(cell instanceof Element) || !isRendered(cell)) return [];
    const inner = linesOf(cell);
    const icons = inner.length ? "" : iconsIn(cell);
    return [{ role: "cell", name: "", children: icons ? [{ role: "img", name: icons }] : inner }];
  });
  const lines = cells.flatMap((cell) => cell.children);
  const hasText = lines.some((line) => /^(text|clickable)$/.test(line.role) && line.name);
  return hasText ? structureLines(row, "row", cells, traits) : lines;
}

/**
 * Whether the element has several parts, and a neighbour that is built like it.
 * @param {Element} element
 */
export function mayBeCard(element) {
  const kindOf = (/** @type {Element | null} */ at) => `${at?.localName}.${at?.classList[0]}`;
  const isAlike = (/** @type {Element} */ other) =>
    kindOf(other) === kindOf(element) &&
    other.childElementCount > 1 &&
    other.firstElementChild?.localName === element.firstElementChild?.localName &&
    (element.classList.length > 0 || kindOf(other.lastElementChild) === kindOf(element.lastElementChild));
  const hasParts = element.childElementCount > 1 && element.localName !== "p";
  // A table's headers are built alike too, each of a title and its arrows.
  return hasParts && neighboursOf(element).some(isAlike) && !element.closest("thead th, [role=columnheader]");
}

/**
 * One line that holds the lines of a card. A field with its label, or a column of links, is no card.
 * @param {Element} element
 * @param {Line[]} all
 * @returns {Line[]}
 */
export function cardLines(element, all) {
  const lines = withoutRepeatedNames(all, "");
  const [texts, controls] = [lines.filter((line) => !line.control), lines.filter((line) => line.control)];
  const isField = lines.length <= 3 && lines.some((line) => FIELD_ROLES.has(line.role));
  const isWrapper = lines.every((line) => line.children?.length) || lines.some((line) => line.role === "menu");
  if (
    !texts.length ||
    lines.length < (controls.length ? 2 : 3) ||
    lines.length > MAX_CARD_LINES ||
    isField ||
    isWrapper
  )
    return all;
  const hasTitle = lines[0].role === "text" && lines[0].name.length <= 100;
  return [
    {
      role: "item",
      name: hasTitle ? lines[0].name : "",
      handle: handleOf(element),
      children: lines.slice(Number(hasTitle)),
    },
  ];
}
