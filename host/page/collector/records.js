// Tables, grids and repeated lists: finding one, and reading the rows that it has in the document now.

/**
 * @typedef {object} Row
 * @property {"head" | "body" | "foot"} part
 * @property {number | null} index Its place among all rows, where the page gives one.
 * @property {Element} element
 * @property {[number, string][]} cells The column and the text of each.
 */

const TABLE_ROLES = setOf("table grid treegrid");
const ROW_INDEXES = ["aria-rowindex", "aria-posinset", "data-index", "data-item-index"];
/** More of one kind of field than this, as of an item's tags, share a column. */
const MAX_REPEATS = 12;
const MAX_COLUMNS = 1000;
const NEXT_PAGE =
  /^\W*(next( page)?|go to next page|(load|show) more|siguiente|suivante?|weiter|próxim[ao]|下一页|次へ)\W*$|^[›»>]$/i;

/** @param {Element} element */
function isTable(element) {
  return TABLE_ROLES.has(roleOf(element));
}

/** @param {Element | null} table */
function isLayoutTable(table) {
  return table !== null && (!isTable(table) || (table.querySelector("table") !== null && !table.querySelector("th")));
}

/**
 * The elements below `parent` with one of these roles, but not those of a table inside it.
 * @param {Element} parent
 * @param {(role: string) => boolean} wanted
 * @param {Element[]} found
 */
function partsOf(parent, wanted, found = []) {
  for (const child of childrenOf(parent)) {
    if (!(child instanceof Element)) continue;
    if (wanted(roleOf(child))) found.push(child);
    else if (!isTable(child)) partsOf(child, wanted, found);
  }
  return found;
}

/**
 * The children of `parent`, if most of them are built alike.
 * @param {Element} parent
 * @param {number} least
 */
function repeatedChildren(parent, least) {
  if (parent.childElementCount < least && !shadowOf(parent) && parent.localName !== "slot") return [];
  const children = [...childrenOf(parent)].filter((child) => child instanceof Element);
  const terms = children.filter((child) => child.localName === "dt");
  if (terms.length) return terms;
  /** @type {Map<string, Element[]>} */
  const kinds = new Map();
  for (const child of children) {
    if (UNREAD_TAGS.has(child.localName) || child.matches("p, br, hr, option, h1, h2, h3, svg, svg *")) continue;
    const style = [...child.classList].find((name) => !/^(odd|even)$/.test(name))?.replace(/\d+$/, "");
    const shape = child.matches(ROW_SELECTOR) ? "" : (style ?? child.childElementCount);
    const kind = `${child.localName} ${shape}`;
    kinds
      .set(kind, kinds.get(kind) ?? [])
      .get(kind)
      ?.push(child);
  }
  const [most = []] = [...kinds.values()].sort((a, b) => b.length - a.length);
  const items = children.filter((child) => child.localName === most[0]?.localName);
  return most.length >= least && most.length >= items.length * 0.6 ? items : [];
}

/** @param {Element} source */
function rowElements(source) {
  return isTable(source) ? partsOf(source, (role) => role === "row") : repeatedChildren(source, 1);
}

/**
 * The table or list that an element stands for, or else the one with the most to say in this document.
 * @param {number | null} id
 */
function findRecords(id) {
  const named = id === null ? undefined : byId(id);
  const within = named ?? openModal() ?? document.documentElement;
  const least = named ? 2 : 3;
  /** @param {Element} source */
  const weight = (source) => {
    const rows = isTable(source) ? rowElements(source) : repeatedChildren(source, least);
    if (!rows.length || !isVisible(source) || (!isTable(source) && closest(source, isTable))) return 0;
    const sizes = rows.slice(0, 500).map((row) => Math.min(200, squash(row.textContent ?? "").length));
    const around = closest(source, (at) => SURROUNDING_ROLES.has(roleOf(at)));
    const worth = around ? 0.05 : !isTable(source) ? 1 : isLayoutTable(source) ? 0.2 : 10;
    return sizes.reduce((sum, size) => sum + size, 0) * worth;
  };
  const ranked = [within, ...allElements(within)].map((source) => ({ source, weight: weight(source) }));
  const candidates = ranked.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight);

  const holder = closest(named, (at) => isTable(at) && (at === named || !isLayoutTable(at)));
  const list = named?.matches("ul, ol, [role=list], [role=listbox], [role=feed]") ? named : undefined;
  const itsList = closest(named, (at) => repeatedChildren(at, 2).some((item) => holds(item, named)));
  const source =
    list ?? holder ?? (named?.matches(ROW_SELECTOR) ? itsList : undefined) ?? candidates[0]?.source ?? itsList;
  if (!source) return { best: null, frames: childFrames() };
  const own = weight(source);
  const isRival = (/** @type {{ source: Element, weight: number }} */ other) =>
    !holds(source, other.source) && !holds(other.source, source) && (isTable(other.source) || other.weight > own / 5);
  const others = holder || list ? 0 : candidates.filter(isRival).length;
  return { best: { node: describe(source), weight: own, others, pager: pagerOf(source) }, frames: childFrames() };
}

/**
 * The control near a table or list that leads to more of it.
 * @param {Element} source
 */
function pagerOf(source) {
  const leadsOn = (/** @type {Element} */ control) =>
    (control.matches("[rel=next]") || NEXT_PAGE.test(nameOf(control))) &&
    !holds(source, control) &&
    !isDisabled(control) &&
    !control.closest(".disabled") &&
    isVisible(control);
  /** @type {Element | undefined} */
  let pager;
  let levels = 0;
  closest(source, (at) => (pager = [...at.querySelectorAll("a, button")].slice(-60).find(leadsOn)) || ++levels > 4);
  return pager ? describe(pager) : null;
}

/** @param {Element} row */
function indexOf(row) {
  const index = parseInt(ROW_INDEXES.map((name) => row.getAttribute(name)).find((value) => value !== null) ?? "");
  return index >= 0 ? index : null;
}

/**
 * The rows of a table. A cell that spans rows is repeated in each, and a header that spans columns too.
 * @param {Element[]} elements
 * @param {ReturnType<typeof contentReader>} read
 * @param {(row: Element) => boolean} wanted
 * @returns {Row[]}
 */
function tableRows(elements, read, wanted) {
  /** For each column, the cell from above that still covers it. @type {{ rows: number, text: () => string }[]} */
  const covering = [];
  let inBody = false;
  return elements.flatMap((element, at) => {
    const parts = partsOf(element, (role) => CELL_ROLES.has(role));
    const group = element.parentElement;
    const isTitled = (/** @type {Element} */ row) => partsOf(row, (role) => role === "columnheader").length > 0;
    // A lone heading below the columns' own starts a section of the body.
    const isSection =
      parts.length === 1 && at > 0 && partsOf(elements[at - 1], (role) => CELL_ROLES.has(role)).length > 1;
    const head =
      group?.localName === "thead" || (isTitled(element) && !isSection && (!inBody || indexOf(element) !== null));
    if (elements[at - 1]?.parentElement !== group && element.localName === "tr") covering.length = 0;
    // A grid's row of filters stands among its headers, and holds no data.
    const isFilters =
      !head && !inBody && at > 0 && parts.length > 0 && parts.every((cell) => /\bheader|filter/.test(cell.className));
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
      const text = () => plainText(read(cell));
      const end = Math.min(MAX_COLUMNS, column + Math.max(1, number("colspan") || 1));
      for (const first = column; column < end; column++) {
        texts.set(column, head || column === first ? text : () => "");
        // A span of 0 reaches to the end of its group.
        if (number("rowspan") > 1 || number("rowspan") === 0)
          covering[column] = {
            rows: (number("rowspan") || Infinity) - 1,
            text: head || column === first ? text : () => "",
          };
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
 * An item's texts as cells. Texts that stand in the same place of their items share a column.
 * @param {Content} item
 * @param {Map<string, { column: number, name: string }>} columns Those met so far, by their place.
 * @returns {[number, string][]}
 */
function itemCells(item, columns) {
  /** @type {Map<number, string>} */
  const cells = new Map();
  /** @type {(place: string, name: string, text: string) => void} */
  const add = (place, name, text) => {
    if (!text) return;
    let repeat = 0;
    while (repeat < MAX_REPEATS && cells.has(columns.get(`${place} ${repeat}`)?.column ?? -1)) repeat++;
    const key = columns.size < MAX_COLUMNS ? `${place} ${repeat}` : "rest";
    const { column } = columns.get(key) ?? { column: columns.size };
    columns.set(key, { column, name });
    cells.set(column, cells.has(column) ? `${cells.get(column)}\n${text}` : text);
  };
  let link = "";
  /** @type {(content: Content, place: string, name: string) => void} */
  const split = (content, place, name) => {
    const inSentence = content.children.some((child) => typeof child === "string" && child.trim());
    /** @type {Content["children"]} */
    const run = [];
    const flush = () => add(place, name, plainText({ ...content, children: run.splice(0) }));
    for (const child of content.children) {
      if (typeof child === "string" || (inSentence && !child.block && roleOf(child.element) !== "button")) {
        run.push(child);
      } else {
        if (inSentence) flush();
        const { element } = child;
        const own = roleOf(element) === "button" ? "button" : name === "title" ? name : (fieldName(element) ?? name);
        // With no class to tell them apart, a badge and a price must not share a column.
        const kind =
          element.classList[0] ?? `${/\p{Sc}/u.test(element.firstElementChild ? "" : (element.textContent ?? ""))}`;
        split(child, `${place}>${element.localName}.${kind}`, own);
      }
    }
    if (inSentence) flush();
  };
  split(item, "", "text");
  for (const element of [item.element, ...item.element.querySelectorAll("a[href]")]) {
    if (element instanceof HTMLAnchorElement && element.href.startsWith("http") && isVisible(element))
      link ||= element.href;
  }
  if (cells.size) add("url", "url", link);
  return [...cells];
}
