// A page's article as plain HTML, with nothing in it that a person cannot see.

const KEPT_TAGS = setOf(
  "h1 h2 h3 h4 h5 h6 p ul ol li blockquote pre code strong b em i table thead tbody tr td th caption",
);
/** @type {Record<string, string | undefined>} */
const ROLE_TAGS = {
  cell: "td",
  columnheader: "th",
  grid: "table",
  gridcell: "td",
  list: "ul",
  listitem: "li",
  row: "tr",
  rowheader: "td",
  table: "table",
  treegrid: "table",
};
/** What stands around an article, and is no part of it. */
const SURROUNDING_ROLES = setOf("banner complementary contentinfo navigation search");

/** @param {string} text */
function escapeHtml(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * A table as Markdown can hold it: with a header, and as many cells in each row.
 * @param {Element} table
 * @param {ReturnType<typeof contentReader>} read
 */
function evenTable(table, read) {
  const rows = tableRows(rowElements(table).filter(isRendered), read, () => true).map(({ part, cells }) => ({
    part,
    cells: new Map(cells),
  }));
  const width = rows.reduce((most, { cells }) => Math.max(most, ...[...cells.keys()].map((column) => column + 1)), 0);
  /** @type {(tag: string, cells?: Map<number, string>) => string} */
  const line = (tag, cells) =>
    `<tr>${Array.from({ length: width }, (_, at) => `<${tag}>${escapeHtml(squash(cells?.get(at) ?? ""))}</${tag}>`).join("")}</tr>`;
  const head = rows[0]?.part === "head" ? rows.shift() : undefined;
  return `<table><thead>${line("th", head?.cells)}</thead><tbody>${rows.map(({ cells }) => line("td", cells)).join("")}</tbody></table>`;
}

/** The article that has most of the page's text, or else its main part, or else all of it. */
function mainPart() {
  const size = (/** @type {Element} */ element) => ownText(element).length;
  const visible = (/** @type {string} */ role) => allElements().filter((at) => roleOf(at) === role && isVisible(at));
  const whole = openModal() ?? visible("main")[0] ?? document.body ?? document.documentElement;
  const enough = size(whole) * 0.7;
  return visible("article").find((article) => holds(whole, article) && size(article) > enough) ?? whole;
}

/** @param {number | null} id The element to read whole. Without one, the page's main part. */
function article(id) {
  const root = id === null ? mainPart() : byId(id);
  if (!root) return null;
  const omitted = { frames: 0, grids: 0, editors: 0 };
  const read = contentReader();

  /** @type {(part: Content | string) => string} */
  const html = (part) => {
    if (typeof part === "string") return escapeHtml(part);
    const { element, block, children } = part;
    const [name, role] = [element.localName, roleOf(element)];
    if (id === null && SURROUNDING_ROLES.has(role)) return "";
    if (role === "iframe") omitted.frames++;
    if (Number(element.getAttribute("aria-rowcount")) > element.querySelectorAll("tr, [role=row]").length)
      omitted.grids++;
    if (name === "br" || name === "hr") return `<${name}>`;
    if (element instanceof HTMLImageElement && element.alt) {
      const source = element.src.startsWith("http") ? element.src : "";
      return `<img alt="${escapeHtml(element.alt)}" src="${escapeHtml(source)}">`;
    }
    if (isEditingHost(element)) omitted.editors++;
    if (role === "checkbox" && !element.textContent?.trim()) return checkedState(element) === "true" ? "☑ " : "☐ ";
    const isIrregular = () =>
      element.querySelector("[colspan], [rowspan]") || !element.querySelector("tr:first-child > th");
    if (name === "table" && !isLayoutTable(element) && isIrregular()) return evenTable(element, read);
    const inner = children.map(html).join("");
    if (name === "pre" && !element.querySelector("code")) return `<pre><code>${inner}</code></pre>`;
    if (element instanceof HTMLAnchorElement && /^(https?|mailto|tel):/.test(element.href) && inner.trim())
      return `<a href="${escapeHtml(element.href)}">${/<(div|p|h\d|ul)>/.test(inner) ? escapeHtml(squash(plainText(part))) : inner}</a>`;
    if (element instanceof HTMLOListElement) return `<ol start="${element.start}">${inner}</ol>`;
    const language = name === "code" && /\blanguage-[\w+-]+/.exec(element.className)?.[0];
    if (language) return `<code class="${language}">${inner}</code>`;
    const laysOut = /^(table|thead|tbody|tr|td)$/.test(name) && isLayoutTable(element.closest("table"));
    const level = role === "heading" && `h${Math.min(6, Number(element.getAttribute("aria-level")) || 2)}`;
    const tag = laysOut ? "div" : KEPT_TAGS.has(name) ? name : level || (ROLE_TAGS[role] ?? (block ? "div" : ""));
    return tag ? `<${tag}>${inner}</${tag}>` : inner;
  };
  const content = read(root);
  return { node: describe(root), html: content ? html(content) : "", ...omitted };
}
