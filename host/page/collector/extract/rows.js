// Reading the rows that a table or list has in the document now.

import { roleOf } from "../dom/roles.js";
import { idOf, parentOf } from "../dom/tree.js";
import { isVisible } from "../dom/visibility.js";
import { sharesColumns } from "../read/blocks.js";
import { plainText } from "./content.js";
import { cellsOf, filledCellsOf, partsOf, unwrapped } from "./tables.js";
/** @import { Content } from "./content.js" */

/**
 * @typedef {object} Row
 * @property {"head" | "body" | "foot"} part
 * @property {number | null} index Its place among all rows, where the page gives one.
 * @property {Element} element
 * @property {[number, string][]} cells The column and the text of each.
 */

const ROW_INDEXES = ["aria-rowindex", "aria-posinset", "data-index", "data-item-index"];
/** A field that repeats in an item, such as a tag, gets this many columns. Further repeats share one. */
const MAX_REPEATS = 12;
/** The most columns that a list may have. Any further texts share one. */
const MAX_COLUMNS = 1000;
/** HTML's own limit. */
const MAX_COLUMN_SPAN = 1000;

/** @param {Element} row */
export function indexOf(row) {
  const index = parseInt(ROW_INDEXES.map((name) => row.getAttribute(name)).find((value) => value !== null) ?? "");
  return index >= 0 ? index : null;
}

/**
 * Whether each row says where it stands among all, so that the rows of many views can be put together by that.
 * @param {Element[]} rows
 */
export function areNumbered(rows) {
  const numbers = rows.flatMap((row) => indexOf(row) ?? []);
  if (numbers.length < rows.length) return false;
  // By ARIA, parts of one row may stand in several containers.
  if (rows.every((row) => row.matches("[aria-rowindex], [aria-posinset]")))
    return new Set(rows.map((row, at) => `${numbers[at]} ${idOf(parentOf(row) ?? row)}`)).size === rows.length;
  // A page's own number may be a key, or a place before sorting. Recycled rows rise only as they are drawn.
  const rise = (/** @type {number[]} */ all) => all.every((number, at) => !at || number > all[at - 1]);
  const drawn = rows.map((row, at) => ({ top: row.getBoundingClientRect().top, number: numbers[at] }));
  return rise(numbers) || rise(drawn.sort((a, b) => a.top - b.top).map(({ number }) => number));
}

/**
 * Whether a row below the headers is a grid's row of filters, which holds no data.
 * @param {Element} row
 * @param {Element[]} cells
 */
function holdsFilters(row, cells) {
  const isStyled = cells.length > 0 && cells.every((cell) => /\bheader|filter(?!able)/.test(cell.className));
  return isStyled && (!row.textContent?.trim() || row.querySelector("input:not([type=checkbox]), select") !== null);
}

/**
 * The rows of a table. A cell that spans rows is repeated in each, and a header that spans columns too.
 * @param {Element[]} elements
 * @param {(cell: Element) => string} read
 * @param {(row: Element) => boolean} wanted
 * @returns {Row[]}
 */
export function tableRows(elements, read, wanted) {
  /** For each column, the cell from above that still covers it. @type {{ rows: number, text: () => string }[]} */
  const covering = [];
  const isTitled = (/** @type {Element} */ row) => partsOf(row, (role) => role === "columnheader").length > 0;
  // A `thead` that holds only a title or a search box does not name the columns.
  const first = elements.slice(0, 9);
  const below = first.find((row) => !row.matches("thead > *"));
  const width = below ? cellsOf(below).length : 0;
  const hasHead = first.some((row) => {
    const [cells, named] = [cellsOf(row), filledCellsOf(row)];
    const isTitle = cells.length < width || (width > 1 && named[0] === cells[0]);
    return row.matches("thead > *") && named.length > (isTitle ? 1 : 0);
  });
  let inBody = false;
  return elements.flatMap((element, at) => {
    const [parts, above] = [cellsOf(element), elements[at - 1]];
    const group = element.parentElement;
    // A lone heading below the columns' own starts a section of the body.
    const isSection = parts.length === 1 && above && cellsOf(above).length > 1;
    const head =
      group?.localName === "thead" ||
      (!hasHead && (!inBody || indexOf(element) !== null) && !isSection && isTitled(element));
    if (above?.parentElement !== group && element.localName === "tr") covering.length = 0;
    const isFilters = !head && !inBody && above && isTitled(above) && holdsFilters(element, parts);
    if (isFilters) return { part: "head", index: indexOf(element), element, cells: [] };
    inBody ||= !head && parts.length > 0;
    /** @type {Map<number, () => string>} */
    const texts = new Map();
    covering.forEach((cover, column) => cover.rows-- > 0 && texts.set(column, cover.text));
    let column = 0;
    for (const cell of parts) {
      const number = (/** @type {string} */ name) =>
        parseInt(cell.getAttribute(name) ?? cell.getAttribute(`aria-${name}`) ?? "");
      while (texts.has(column)) column++;
      column = number("colindex") > 0 ? number("colindex") - 1 : column;
      const text = () => read(cell);
      const end = column + Math.min(MAX_COLUMN_SPAN, Math.max(1, number("colspan") || 1));
      for (const first = column; column < end; column++) {
        const shown = head || column === first ? text : () => "";
        texts.set(column, shown);
        // A span of 0 reaches to the end of its group.
        if (number("rowspan") > 1 || number("rowspan") === 0)
          covering[column] = { rows: (number("rowspan") || Infinity) - 1, text: shown };
      }
    }
    if (!head && !wanted(element)) return [];
    const part = head ? "head" : element.parentElement?.localName === "tfoot" ? "foot" : "body";
    return { part, index: indexOf(element), element, cells: [...texts].map(([at, text]) => [at, text()]) };
  });
}

/** @param {Element} element */
function fieldName(element) {
  if (roleOf(element) === "heading") return "title";
  const style = element.classList[0]?.split("__").at(-1);
  const plain = style && /^[a-z][a-z_-]{2,30}$/i.test(style) ? style : undefined;
  return element.getAttribute("itemprop") ?? plain ?? (element.localName === "time" ? "time" : undefined);
}

/**
 * Whether a list's items are the rows of a table of boxes: each has as many cells, and they stand in columns.
 * @param {Element[]} items
 */
export function areBoxRows(items) {
  const rows = items.filter((item) => roleOf(item) !== "heading").map(unwrapped);
  return new Set(rows.map((row) => row.childElementCount)).size === 1 && rows.slice(0, 3).some(sharesColumns);
}

/**
 * An item's texts as cells. Texts that stand in the same place of their items share a column.
 * @param {Content} item
 * @param {Map<string, { column: number, name: string }>} columns Those met so far, by their place.
 * @param {{ hasCells: boolean, level?: number }} shape Whether it is a row of cells, and where it stands in a tree.
 * @returns {[number, string][]}
 */
export function itemCells(item, columns, { hasCells, level }) {
  /** @type {Map<number, string>} */
  const cells = new Map();
  /** @type {(wanted: string, name: string) => number} */
  const columnFor = (wanted, name) => {
    const key = columns.size < MAX_COLUMNS ? wanted : "rest";
    const { column } = columns.get(key) ?? { column: columns.size };
    columns.set(key, { column, name });
    return column;
  };
  /** @type {(place: string, name: string, text: string) => void} */
  const add = (place, name, text) => {
    if (!text) return;
    let repeat = 0;
    while (repeat < MAX_REPEATS && cells.has(columns.get(`${place} ${repeat}`)?.column ?? -1)) repeat++;
    const column = columnFor(`${place} ${repeat}`, name);
    cells.set(column, cells.has(column) ? `${cells.get(column)}\n${text}` : text);
  };
  let link = "";
  const row = hasCells && unwrapped(item.element);
  /** @type {(content: Content, place: string, name: string) => void} */
  const split = (content, place, name) => {
    const inSentence = content.children.some((child) => typeof child === "string" && child.trim());
    /** @type {Content["children"]} */
    const run = [];
    const flush = () => add(place, name, plainText({ ...content, children: run.splice(0) }));
    // Cells that are built alike differ only by their places, and an empty one keeps its own.
    const isRow = content.element === row;
    /** @type {string[]} */
    const steps = [];
    for (const child of content.children) {
      if (typeof child === "string" || (inSentence && !child.block && roleOf(child.element) !== "button")) {
        run.push(child);
      } else {
        if (inSentence) flush();
        const { element } = child;
        const own = roleOf(element) === "button" ? "button" : name === "title" ? name : (fieldName(element) ?? name);
        // With no class and no place to tell them apart, a badge and a price must not share a column.
        const isPrice = !isRow && !element.firstElementChild && /\p{Sc}/u.test(element.textContent ?? "");
        const step = `${element.localName}.${element.classList[0] ?? isPrice}`;
        const earlier = isRow ? steps.filter((other) => other === step).length : 0;
        steps.push(step);
        const inner = `${place}>${step}#${earlier}`;
        if (isRow && !element.firstElementChild) columnFor(`${inner} 0`, own);
        split(child, inner, own);
      }
    }
    if (inSentence) flush();
  };
  if (roleOf(item.element) === "heading") add("section", "section", plainText(item));
  else split(item, "", "text");
  for (const element of [item.element, ...item.element.querySelectorAll("a[href]")]) {
    if (element instanceof HTMLAnchorElement && element.href.startsWith("http") && isVisible(element))
      link ||= element.href;
  }
  if (cells.size) add("url", "url", link);
  if (cells.size && level) add("level", "level", String(level));
  return [...cells];
}
