// Finds the table, grid or repeated list to extract, and the elements that are its rows.

import { ROW_SELECTOR } from "../dom/identity.js";
import { isBesideContent } from "../dom/roles.js";
import { sourceText } from "../dom/text.js";
import { allElements, byId, closest, contains, isRendered } from "../dom/tree.js";
import { childFrames, isVisible, openModal } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
import { pagerOf, withoutPager } from "./pager.js";
import { allRowsOf, headerTableOf, isLayoutTable, isTable, itemsAndSections, repeatedChildren } from "./tables.js";
import { treeLines } from "./trees.js";

/** @param {Element} source */
export function rowElements(source) {
  return withoutPager(isTable(source) ? allRowsOf(source) : (treeLines(source) ?? itemsAndSections(source)));
}

/**
 * How much a row says. The options of its selects do not show.
 * @param {Element} row
 */
function sizeOf(row) {
  const options = [...row.querySelectorAll("select")].reduce((sum, select) => sum + sourceText(select).length, 0);
  return Math.min(200, Math.max(1, sourceText(row).length - options));
}

/**
 * The table or list that an element stands for, or else the one with the most to say in this document.
 * @param {number | null} id
 */
export function findRecords(id) {
  const named = byId(id);
  const within = named ?? openModal() ?? document.documentElement;
  const itemsOf = (/** @type {Element} */ list) => treeLines(list) ?? repeatedChildren(list, named ? 2 : 3);
  /** @param {Element} source */
  const weight = (source) => {
    const rows = isTable(source) ? rowElements(source) : itemsOf(source).filter(isRendered);
    if (!rows.length || !isVisible(source) || (!isTable(source) && closest(source, isTable))) return 0;
    const first = rows.slice(0, 500);
    const shown = first.filter((row) => isVisible(row) && sourceText(row));
    // A page's one part on show is no list, whatever closed menus stand beside it.
    const isPagePart = !isTable(source) && !named && shown.length === 1 && rows.length > 1;
    const isAside = isPagePart || closest(source, isBesideContent);
    const worth = isAside ? 0.05 : !isTable(source) ? 1 : isLayoutTable(source) ? 0.2 : 10;
    // The first rows stand for all.
    return (shown.reduce((sum, row) => sum + sizeOf(row), 0) / first.length) * rows.length * worth;
  };
  const ranked = [within, ...allElements(within)].map((source) => ({ source, weight: weight(source) }));
  const candidates = ranked.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight);

  const holder = closest(named, (at) => isTable(at) && (at === named || !isLayoutTable(at)));
  const list = named?.matches("ul, ol, [role=list], [role=listbox], [role=feed]") ? named : undefined;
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
