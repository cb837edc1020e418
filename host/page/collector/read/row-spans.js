// A cell that spans several rows is told in each of them, so that their other cells keep their columns.

import { cut } from "../dom/text.js";
import { isRendered } from "../dom/tree.js";
import { drawnText } from "../dom/visibility.js";
/** @import { Line } from "./lines.js" */

/** A narrower gap between two cells is only their spacing. */
const LEAST_CELL_WIDTH = 12;
const MAX_SPANNED_ROWS = 200;
const MAX_REPEATED_CHARS = 40;

/**
 * The cells of earlier rows that reach down into the gap just before this cell.
 * @param {Element} cell
 * @returns {Line[]}
 */
export function cellsSpanningBefore(cell) {
  if (!(cell instanceof HTMLTableCellElement) || !cell.parentElement) return [];
  const [row, before, box] = [cell.parentElement, cell.previousElementSibling, cell.getBoundingClientRect()];
  const { left, right } = (before ?? row).getBoundingClientRect();
  const isReversed = row.matches(":dir(rtl)");
  const [from, to] = isReversed ? [box.right, before ? left : right] : [before ? right : left, box.left];
  if (to - from < LEAST_CELL_WIDTH || (before && !isRendered(before))) return [];
  const spanning = [];
  let earlier = row.previousElementSibling;
  for (let passed = 0; earlier && passed < MAX_SPANNED_ROWS; earlier = earlier.previousElementSibling, passed++)
    for (const other of earlier.querySelectorAll(":scope > [rowspan]")) {
      const { x, width, bottom } = other.getBoundingClientRect();
      if (x + width / 2 > from && x + width / 2 < to && bottom > box.top + 1) spanning.push({ other, x });
    }
  spanning.sort((a, b) => (isReversed ? b.x - a.x : a.x - b.x));
  return spanning.map(({ other }) => ({
    role: "cell",
    name: "",
    children: [{ role: "text", name: cut(drawnText(other), MAX_REPEATED_CHARS) }],
  }));
}
