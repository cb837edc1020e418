// The parts of tables, grids and repeated lists.

import { ROW_SELECTOR } from "../dom/identity.js";
import { SKIPPED_TAGS } from "../dom/names.js";
import { CELL_ROLES, roleOf } from "../dom/roles.js";
import { setOf } from "../dom/text.js";
import { childrenOf, closest, isRendered, shadowOf } from "../dom/tree.js";

const TABLE_ROLES = setOf("table grid treegrid");
/** In pixels, between a header and the body that it belongs to. A table's usual margin fits. */
const MAX_HEADER_GAP = 24;

/** @param {Element} element */
export function isTable(element) {
  return TABLE_ROLES.has(roleOf(element));
}

/** @param {Element | null} table */
export function isLayoutTable(table) {
  return table !== null && (!isTable(table) || (table.querySelector("table") !== null && !table.querySelector("th")));
}

/**
 * The elements below `parent` with one of these roles, but not those of a table inside it.
 * @param {Element} parent
 * @param {(role: string) => boolean} wanted
 * @param {Element[]} found
 */
export function partsOf(parent, wanted, found = []) {
  for (const child of childrenOf(parent)) {
    if (!(child instanceof Element)) continue;
    if (wanted(roleOf(child))) found.push(child);
    else if (!isTable(child)) partsOf(child, wanted, found);
  }
  return found;
}

/** @param {Element} row */
export function cellsOf(row) {
  return partsOf(row, (role) => CELL_ROLES.has(role)).filter((cell) => getComputedStyle(cell).display !== "none");
}

/** @param {Element} row */
export function filledCellsOf(row) {
  return cellsOf(row).filter((cell) => cell.textContent?.trim());
}

/**
 * The children of `parent`, if most of them are built alike.
 * @param {Element} parent
 * @param {number} least
 */
export function repeatedChildren(parent, least) {
  if (parent.childElementCount < least && !shadowOf(parent) && parent.localName !== "slot") return [];
  const children = [...childrenOf(parent)].filter((child) => child instanceof Element);
  const terms = children.filter((child) => child.localName === "dt");
  if (terms.length) return terms;
  const mayBeItem = (/** @type {Element} */ child) =>
    !SKIPPED_TAGS.has(child.localName) && !child.matches("p, br, hr, option, h1, h2, h3, svg, svg *");
  const kinds = Map.groupBy(children.filter(mayBeItem), (child) => {
    const style = [...child.classList].find((name) => !/^(odd|even)$/.test(name))?.replace(/\d+$/, "");
    return `${child.localName} ${child.matches(ROW_SELECTOR) ? "" : (style ?? child.childElementCount)}`;
  });
  const [most = []] = [...kinds.values()].sort((a, b) => b.length - a.length);
  const style = most[0]?.classList[0];
  const items = children.filter(
    (child) => child.localName === most[0]?.localName || (style && child.classList[0] === style),
  );
  return most.length >= least && most.length >= items.length * 0.6 ? items : [];
}

/**
 * The items, with the headings that divide them into sections. One above them all is only the list's title.
 * @param {Element} list
 */
export function itemsAndSections(list) {
  const items = repeatedChildren(list, 1);
  const known = new Set(items);
  const all = [...list.children].filter((child) => known.has(child) || roleOf(child) === "heading");
  const sectioned = all.slice(0, all.lastIndexOf(items[items.length - 1]) + 1);
  const first = sectioned.indexOf(items[0]);
  return first >= 0 && sectioned.length - first > items.length ? sectioned.slice(Math.max(0, first - 1)) : items;
}

/**
 * The box that holds an item's parts, inside any wrappers.
 * @param {Element} item
 * @returns {Element}
 */
export function unwrapped(item) {
  return item.childElementCount === 1 && item.firstElementChild ? unwrapped(item.firstElementChild) : item;
}

/** @param {Element} table */
export function allRowsOf(table) {
  return partsOf(table, (role) => role === "row");
}

/**
 * Whether a table holds data, and has all of it in cells.
 * @param {Element} table
 */
export function hasCells(table) {
  const isRegular = (/** @type {Element} */ row) =>
    cellsOf(row).length > 0 || !isRendered(row) || !row.textContent?.trim();
  return !isLayoutTable(table) && allRowsOf(table).every(isRegular);
}

/**
 * The header of a table whose body scrolls by itself. It is the whole of another table, just before this one.
 * @param {Element} body
 */
export function headerTableOf(body) {
  if (!(body instanceof HTMLTableElement) || body.caption?.offsetHeight || !body.tBodies[0]?.rows.length)
    return undefined;
  const [first] = body.rows;
  if (first.offsetHeight > 4 && cellsOf(first).some((cell) => roleOf(cell) === "columnheader")) return undefined;
  let [levels, isClipped] = [0, false];
  const frame = closest(body, (at) => {
    isClipped ||= getComputedStyle(at).overflowY !== "visible";
    return ++levels > 4 || at.previousElementSibling;
  });
  const before = isClipped ? frame?.previousElementSibling : undefined;
  if (!frame || !before || frame.getBoundingClientRect().top - before.getBoundingClientRect().bottom > MAX_HEADER_GAP)
    return undefined;
  const table = before.matches("table") ? before : before.querySelector("table");
  if (!(table instanceof HTMLTableElement) || !table.tHead || table.rows.length !== table.tHead.rows.length)
    return undefined;
  const width = (/** @type {HTMLTableRowElement | undefined} */ row) =>
    [...(row?.cells ?? [])].reduce((sum, cell) => sum + cell.colSpan, 0);
  // It may have one more cell, above the scrollbar.
  return [0, 1].includes(width(table.rows[0]) - width(body.tBodies[0].rows[0])) ? table : undefined;
}
