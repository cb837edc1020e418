// The rows on which a toolbar's button acts.

import { closest, contains, isRendered } from "../dom/tree.js";

const ROWS = "tr, [role=row], li:not([role]), [role=listitem]";
const MARKS = `:is(${ROWS})[aria-selected=true], :is(tr, [role=row]) > :first-child:not(th, [role=columnheader]) [type=checkbox]:checked`;

/**
 * The selected or ticked rows of the list that is nearest to a control.
 * @param {Element} control
 */
export function selectedRowsNear(control) {
  const marks = /** @type {ParentNode} */ (control.getRootNode()).querySelectorAll(MARKS);
  const rows = [...new Set([...marks].flatMap((mark) => mark.closest(ROWS) ?? []))].filter(isRendered);
  const box = rows.length ? closest(control, (at) => rows.some((row) => at.contains(row))) : undefined;
  return rows.filter((row) => box && contains(box, row));
}
