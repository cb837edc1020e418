// Going through a table or list from its start to its end, since a virtualised one holds only the rows near its view.

import { isPageRoot, pageScroller, scrolls, viewportBox } from "../dom/geometry.js";
import { twoFrames } from "../dom/timing.js";
import { allElements, ancestorsOf, byId, closest, contains, isRendered } from "../dom/tree.js";
import { contentReader, plainText } from "./content.js";
import { rowElements } from "./records.js";
import { areBoxRows, areNumbered, indexOf, itemCells, tableRows } from "./rows.js";
import { headerTableOf, isTable } from "./tables.js";
import { levelInTree, treeLines } from "./trees.js";
/** @import { Row } from "./rows.js" */

const MAX_ROWS_AT_ONCE = 2000;

class RowScan {
  /** @type {Map<string, { column: number, name: string }>} */
  columns = new Map();
  /** Where to scroll next, in the scroller's content. */
  reach = 0;
  /** How many of the present view's numbered rows have been given, where there are too many to give at once. */
  given = 0;
  /** The rows that `given` counts. @type {(Omit<Row, "element"> & { top: number, bottom: number })[]} */
  givenRows = [];

  /** @param {Element} source */
  constructor(source) {
    this.source = source;
    const rows = rowElements(source).filter(isRendered);
    const row = rows[rows.length >> 1] ?? source;
    const down = (/** @type {Element} */ at) => scrolls(at) && at.scrollHeight > at.clientHeight + 1;
    const inside = [source, ...allElements(source)].filter(
      (at) => at.clientHeight > 20 && scrolls(at) && at.querySelector("tr, [role=row]"),
    );
    this.scroller = closest(row, down) ?? inside.find(down) ?? pageScroller();
    // Only cells that say which column they are in can be put together from several views.
    const numbered = row.querySelector("[aria-colindex]") && indexOf(row) !== null;
    this.sideways = numbered ? inside.findLast((at) => at.scrollWidth > at.clientWidth + 1) : undefined;
    this.indexed = areNumbered(rows);
    this.header = headerTableOf(source);
    this.isTree = treeLines(source) !== undefined;
    this.hasCells = this.isTree || (!isTable(source) && areBoxRows(rows));

    const moved = [...(this.sideways ? [this.sideways] : []), ...ancestorsOf(this.scroller)];
    this.before = moved.map((element) => ({ element, top: element.scrollTop, left: element.scrollLeft }));
  }

  /** The scroller's window on its content, in the viewport. */
  view() {
    return isPageRoot(this.scroller) ? viewportBox() : this.scroller.getBoundingClientRect();
  }

  /**
   * An element's span in the scroller's content.
   * @param {Element} element
   */
  span(element) {
    const { top, bottom } = element.getBoundingClientRect();
    const origin = this.view().top - this.scroller.scrollTop;
    return { top: top - origin, bottom: bottom - origin };
  }

  /** @param {number} top */
  scrollTo(top) {
    this.scroller.scrollTo({ top, behavior: "instant" });
    this.sideways?.scrollTo({ left: 0, behavior: "instant" });
  }

  rewind() {
    // Loaders that watch the viewport work only while the list is in it.
    if (!isPageRoot(this.scroller)) this.scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
    this.scrollTo(contains(this.source, this.scroller) ? -this.scroller.scrollHeight : this.span(this.source).top);
  }

  /** Returns whether it moved. */
  down() {
    const before = this.scroller.scrollTop;
    const { top, bottom } = this.view();
    const past =
      !contains(this.source, this.scroller) && this.source.getBoundingClientRect().bottom < (top + bottom) / 2;
    this.scrollTo(past ? before : Math.max(this.reach, before + (bottom - top) / 2));
    return this.scroller.scrollTop > before;
  }

  /** Returns whether it moved, which it does only while some columns are out of the document. */
  across() {
    const before = this.sideways?.scrollLeft;
    const columns = new Set([...this.source.querySelectorAll("[aria-colindex]")].map((cell) => cell.ariaColIndex));
    if (!this.sideways || columns.size === Number(this.source.ariaColCount)) return false;
    const way = getComputedStyle(this.sideways).direction === "rtl" ? -1 : 1;
    this.sideways.scrollBy({ left: way * this.sideways.clientWidth * 0.7, behavior: "instant" });
    return this.sideways.scrollLeft !== before;
  }

  /**
   * @param {Element[]} elements
   * @param {(row: Element) => boolean} wanted
   */
  tableRows(elements, wanted) {
    const read = contentReader();
    return tableRows([...(this.header?.rows ?? []), ...elements], (cell) => plainText(read(cell)), wanted);
  }

  /**
   * @param {Element[]} elements
   * @param {(row: Element) => boolean} wanted
   * @returns {Row[]}
   */
  listRows(elements, wanted) {
    const read = contentReader();
    /** @type {Row[]} */
    const rows = elements.filter(wanted).map((element) => {
      const content = read(element);
      // A term's descriptions stand beside it.
      const isTerm = element.localName === "dt";
      for (let next = element.nextElementSibling; isTerm && next?.localName === "dd"; next = next.nextElementSibling)
        content?.children.push(...[read(next) ?? []].flat());
      const level = this.isTree ? levelInTree(element, this.source) : undefined;
      return {
        part: "body",
        index: indexOf(element),
        element,
        cells: content ? itemCells(content, this.columns, { hasCells: this.hasCells, level }) : [],
      };
    });
    /** @type {Row["cells"]} */
    const cells = [...this.columns.values()].map(({ column, name }) => [column, name]);
    return [{ part: "head", index: null, element: this.source, cells }, ...rows];
  }

  /** @param {number | null} from Rows that end above this place have been read. */
  read(from) {
    const placed = rowElements(this.source)
      .filter(isRendered)
      .map((element) => ({ element, ...this.span(element) }));
    // Recycled rows stand in the document in any order.
    if (placed.some(({ element }) => getComputedStyle(element).position === "absolute"))
      placed.sort((a, b) => a.top - b.top);
    const fresh = placed.filter(
      ({ element, bottom }) => bottom >= (from ?? -Infinity) || !contains(this.scroller, element),
    );
    const chosen = new Set(fresh.slice(this.given, this.given + MAX_ROWS_AT_ONCE).map(({ element }) => element));
    const [elements, wanted] = [placed.map(({ element }) => element), chosen.has.bind(chosen)];
    const found = isTable(this.source) ? this.tableRows(elements, wanted) : this.listRows(elements, wanted);
    const rows = found.map(({ element, index, ...row }) => ({
      ...row,
      index: this.indexed ? index : null,
      ...this.span(element),
    }));

    // Rows that have no numbers are continued by `from` instead.
    const more = this.indexed && this.given + MAX_ROWS_AT_ONCE < fresh.length;
    const all = this.givenRows.concat(rows);
    this.given = more ? this.given + MAX_ROWS_AT_ONCE : 0;
    this.givenRows = more ? all : [];

    // The next view starts two rows before the end of the rows that stand together here.
    const { top, bottom } = this.view();
    const [start, height] = [this.scroller.scrollTop, bottom - top];
    const body = all.filter((row) => row.part === "body" && row.bottom > start).sort((a, b) => a.top - b.top);
    const filled = body.filter((row) => row.cells.some(([, text]) => text));
    const gap = filled.findIndex((row, at) => row.top > (filled[at - 1]?.bottom ?? start) + height);
    this.reach = filled.slice(0, gap < 0 ? undefined : gap).at(-2)?.top ?? 0;

    const inView = body.filter((row) => row.top < start + height);
    const unfilled = this.indexed ? inView.some((row) => !filled.includes(row)) : false;
    const empty = !inView.length && this.source.getBoundingClientRect().bottom > top + height / 2;
    const total = Number(this.source.ariaRowCount ?? elements[0]?.ariaSetSize);
    const width = Number(this.source.ariaColCount);
    return {
      rows,
      more,
      total: total > 0 ? total : null,
      width: width > 0 ? width : null,
      pending: unfilled || empty || this.source.ariaBusy === "true",
    };
  }
}

/** @type {RowScan | undefined} */
let rowScan;

/** @param {number} id */
export async function startRowScan(id) {
  const source = byId(id);
  rowScan = source && new RowScan(source);
  rowScan?.rewind();
  await twoFrames();
}

/** @param {number | null} from */
export function readRowScan(from) {
  return rowScan?.source.isConnected ? rowScan.read(from) : null;
}

/**
 * Returns whether it moved.
 * @param {"down" | "across"} way
 */
export async function moveRowScan(way) {
  const moved = rowScan?.[way]() ?? false;
  if (moved) await twoFrames();
  return moved;
}

/** Scrolls everything back to where it was. */
export function endRowScan() {
  for (const { element, top, left } of rowScan?.before ?? []) element.scrollTo({ top, left, behavior: "instant" });
  rowScan = undefined;
}
