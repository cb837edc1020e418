// Tables, grids and repeated lists: finding one, and the elements that are its rows.

const TABLE_ROLES = setOf("table grid treegrid");
/** In pixels, between a header and the body that it belongs to. A table's usual margin fits. */
const MAX_HEADER_GAP = 24;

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

/** @param {Element} row */
function cellsOf(row) {
  return partsOf(row, (role) => CELL_ROLES.has(role)).filter((cell) => getComputedStyle(cell).display !== "none");
}

/** @param {Element} row */
function filledCellsOf(row) {
  return cellsOf(row).filter((cell) => cell.textContent?.trim());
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
    if (SKIPPED_TAGS.has(child.localName) || child.matches("p, br, hr, option, h1, h2, h3, svg, svg *")) continue;
    const style = [...child.classList].find((name) => !/^(odd|even)$/.test(name))?.replace(/\d+$/, "");
    const shape = child.matches(ROW_SELECTOR) ? "" : (style ?? child.childElementCount);
    const kind = `${child.localName} ${shape}`;
    kinds
      .set(kind, kinds.get(kind) ?? [])
      .get(kind)
      ?.push(child);
  }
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
function itemsAndSections(list) {
  const items = repeatedChildren(list, 1);
  const known = new Set(items);
  const all = [...list.children].filter((child) => known.has(child) || roleOf(child) === "heading");
  const sectioned = all.slice(0, all.lastIndexOf(items[items.length - 1]) + 1);
  const first = sectioned.indexOf(items[0]);
  return first >= 0 && sectioned.length - first > items.length ? sectioned.slice(Math.max(0, first - 1)) : items;
}

/** @param {Element} table */
function allRowsOf(table) {
  return partsOf(table, (role) => role === "row");
}

/** @param {Element} source */
function rowElements(source) {
  return withoutPager(isTable(source) ? allRowsOf(source) : itemsAndSections(source));
}

/**
 * The header of a table whose body scrolls by itself. It is the whole of another table, just before this one.
 * @param {Element} body
 */
function headerTableOf(body) {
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
    // The first rows stand for all.
    return (sizes.reduce((sum, size) => sum + size, 0) / sizes.length) * rows.length * worth;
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
  return { best: { node: describe(source), weight: own, others, pager: pagerOf(source) }, frames: childFrames() };
}
