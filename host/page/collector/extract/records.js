// Finds the table, grid or repeated list to extract, and the elements that are its rows.

import { ROW_SELECTOR } from "../dom/identity.js";
import { isBesideContent } from "../dom/roles.js";
import { sourceText } from "../dom/text.js";
import { allElements, byId, closest, contains, isRendered } from "../dom/tree.js";
import { childFrames, isVisible, openModal } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
import { pagerOf, withoutPager } from "./pager.js";
import {
  allRowsOf,
  filledCellsOf,
  headerTableOf,
  isLayoutTable,
  isTable,
  itemsAndSections,
  repeatedChildren,
  unwrapped,
} from "./tables.js";
import { treeLines } from "./trees.js";

const DECLARED_LISTS = "ul, ol, [role=list], [role=listbox], [role=feed]";

/** @param {Element} source */
export function rowElements(source) {
  return withoutPager(isTable(source) ? allRowsOf(source) : (treeLines(source) ?? itemsAndSections(source)));
}

/**
 * Whether each row of a table is a label and its fields.
 * @param {Element[]} rows
 */
function layOutFields(rows) {
  const fields = "select, input:not([type=hidden], [type=checkbox], [type=radio])";
  const isPart = (/** @type {Element} */ cell) => cell.matches("th, :has(label, select, input, button)");
  const isFieldRow = (/** @type {Element} */ row) =>
    row.querySelector("select, input:not([type=hidden])") &&
    filledCellsOf(row).every(isPart) &&
    !row.querySelector("th + th");
  return rows.every(isFieldRow) && rows.some((row) => row.querySelector(fields));
}

/**
 * The items of a list. Two like boxes may be any layout, unless they are declared as a list and have parts.
 * @param {Element} list
 * @param {boolean} isNamed
 */
function itemsOf(list, isNamed) {
  const items = treeLines(list) ?? repeatedChildren(list, isNamed || list.matches(DECLARED_LISTS) ? 2 : 3);
  return isNamed || items.length > 2 || items.every((item) => unwrapped(item).childElementCount > 1) ? items : [];
}

/**
 * How much each character in a table or list counts.
 * @param {Element} source
 * @param {Element[]} shown Its rows on show.
 */
function worthOf(source, shown) {
  if (closest(source, isBesideContent)) return 0.05;
  if (isTable(source)) return isLayoutTable(source) || (layOutFields(shown) && !headerTableOf(source)) ? 0.2 : 10;
  // One box on show is rather a part of the page, with closed menus beside it, than a list with one hit.
  return shown.length === 1 && !source.matches(DECLARED_LISTS) ? 0.05 : 1;
}

/**
 * The table or list that an element stands for, or else the one with the most to say in this document.
 * @param {number | null} id
 */
export function findRecords(id) {
  const named = byId(id);
  const within = named ?? openModal() ?? document.documentElement;
  /** @param {Element} source */
  const weight = (source) => {
    const rows = isTable(source) ? rowElements(source) : itemsOf(source, Boolean(named)).filter(isRendered);
    if (!rows.length || !isVisible(source) || (!isTable(source) && closest(source, isTable))) return 0;
    const first = rows.slice(0, 500);
    const shown = first.filter((row) => isVisible(row) && sourceText(row));
    const size = shown.reduce((sum, row) => sum + Math.min(200, sourceText(row).length), 0);
    // The first rows stand for all.
    return (size / first.length) * rows.length * worthOf(source, shown);
  };
  const ranked = [within, ...allElements(within)].map((source) => ({ source, weight: weight(source) }));
  const candidates = ranked.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight);

  const holder = closest(named, (at) => isTable(at) && (at === named || !isLayoutTable(at)));
  const list = named?.matches(DECLARED_LISTS) ? named : undefined;
  const itsList = closest(named, (at) => repeatedChildren(at, 2).some((item) => contains(item, named)));
  const source =
    list ?? holder ?? (named?.matches(ROW_SELECTOR) ? itsList : undefined) ?? candidates[0]?.source ?? itsList;
  if (!source) return { best: null, frames: childFrames() };
  const own = weight(source);
  const header = headerTableOf(source);
  const isRival = (/** @type {{ source: Element, weight: number }} */ { source: other, weight }) => {
    if (other === header || contains(source, other)) return false;
    return contains(other, source)
      ? isTable(other) && rowElements(other).length > 2
      : isTable(other) || weight > own / 5;
  };
  const others = holder || list ? 0 : candidates.filter(isRival).length;
  const pager = pagerOf(source, rowElements(source));
  return { best: { node: describe(source), weight: own, others, pager }, frames: childFrames() };
}
