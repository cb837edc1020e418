// A page's article as plain HTML, with nothing in it that a person cannot see.

import { numberMarks, ownText } from "../dom/names.js";
import { CHECKED_ROLES, checkedState, isBesideContent, isEditingHost, roleOf } from "../dom/roles.js";
import { setOf, squash } from "../dom/text.js";
import { allElements, byId, contains, isRendered } from "../dom/tree.js";
import { isVisible, openModal } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
import { contentReader, plainText } from "./content.js";
import { tableRows } from "./rows.js";
import { allRowsOf, cellsOf, isLayoutTable, isTable } from "./tables.js";
/** @import { Content } from "./content.js" */

const KEPT_TAGS = setOf("h1 h2 h3 h4 h5 h6 p ul ol li blockquote pre code strong b em i");
/** @type {Record<string, string | undefined>} */
const ROLE_TAGS = { list: "ul", listitem: "li" };
/** Stands for `~~` until the rest is Markdown, which would escape that. */
const STRUCK = "\ufdd0";

/** @param {string} text */
function escapeHtml(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * Content as one line of text.
 * @param {Content | undefined} content
 */
function flatHtml(content) {
  return escapeHtml(squash(plainText(content))).replace(/~~(.+?)~~/g, `${STRUCK}$1${STRUCK}`);
}

/**
 * Whether a table holds data, and has all of it in cells.
 * @param {Element} table
 */
function hasCells(table) {
  const isRegular = (/** @type {Element} */ row) =>
    cellsOf(row).length > 0 || !isRendered(row) || !row.textContent?.trim();
  return !isLayoutTable(table) && allRowsOf(table).every(isRegular);
}

/**
 * A table as Markdown can hold it: with one header, and as many cells in each row.
 * @param {Element} table
 * @param {(cell: Element) => string} html
 */
function rectangularTable(table, html) {
  const rows = tableRows(allRowsOf(table).filter(isRendered), html, () => true)
    .map(({ part, cells }) => ({ part, cells: new Map(cells.filter(([, text]) => text)) }))
    .filter(({ cells }) => cells.size);
  const columns = [...new Set(rows.flatMap(({ cells }) => [...cells.keys()]))].sort((a, b) => a - b);
  /** @type {(tag: string, cells?: Map<number, string>) => string} */
  const line = (tag, cells) => `<tr>${columns.map((at) => `<${tag}>${cells?.get(at) ?? ""}</${tag}>`).join("")}</tr>`;
  const head = rows[0]?.part === "head" ? rows.shift() : undefined;
  const body = rows.map(({ cells }) => line("td", cells)).join("");
  return columns.length ? `<table><thead>${line("th", head?.cells)}</thead><tbody>${body}</tbody></table>` : "";
}

/**
 * Whether an element stands around the article. The page's title, and an aside between paragraphs, are part of it.
 * @param {Element} element
 */
function isAroundArticle(element) {
  return isBesideContent(element) && !element.matches("header:has(h1), p + aside, aside:has(+ p)");
}

/**
 * Whether a block takes up room in the text but is transparent, as one that appears when it is scrolled to.
 * @param {Element} element
 */
function waitsToFadeIn(element) {
  const { opacity, position } = getComputedStyle(element);
  return Number(opacity) < 0.05 && !/absolute|fixed/.test(position) && element.clientHeight > 4;
}

/** The article that has most of the page's text, or else its main part, or else all of it. */
function mainPart() {
  const size = (/** @type {Element} */ element) => ownText(element).length;
  const visible = (/** @type {string} */ role) => allElements().filter((at) => roleOf(at) === role && isVisible(at));
  const whole = openModal() ?? visible("main")[0] ?? document.body ?? document.documentElement;
  const enough = size(whole) * 0.7;
  return visible("article").find((article) => contains(whole, article) && size(article) > enough) ?? whole;
}

/** @param {number | null} id The element to read whole. Without one, the page's main part. */
export function article(id) {
  const root = id === null ? mainPart() : byId(id);
  if (!root) return null;
  const omitted = { frames: 0, grids: 0, editors: 0, surroundings: 0, transparent: 0 };
  const read = contentReader();

  /** @type {(part: Content | string) => string} */
  const html = (part) => {
    if (typeof part === "string") return escapeHtml(part);
    const { element, block, children } = part;
    const [name, role] = [element.localName, roleOf(element)];
    if (id === null && isAroundArticle(element)) return (omitted.surroundings++, "");
    if (role === "iframe") omitted.frames++;
    if (Number(element.getAttribute("aria-rowcount")) > element.querySelectorAll("tr, [role=row]").length)
      omitted.grids++;
    if (name === "br" || name === "hr") return `<${name}>`;
    if (element instanceof HTMLImageElement && element.alt) {
      const source = element.src.startsWith("http") ? element.src : "";
      return `<img alt="${escapeHtml(element.alt)}" src="${escapeHtml(source)}">`;
    }
    if (isEditingHost(element)) omitted.editors++;
    if (CHECKED_ROLES.has(role) && !element.textContent?.trim()) return checkedState(element) === "true" ? "☑ " : "☐ ";
    if (isTable(element) && hasCells(element)) return besideRows(part) + rectangularTable(element, cellHtml);
    if (element instanceof HTMLOListElement && element.reversed) {
      const items = children.filter((child) => typeof child !== "string");
      const first = element.hasAttribute("start") ? element.start : items.length;
      return items.map((item, at) => `<ol start="${first - at}">${html(item)}</ol>`).join("");
    }
    const inner = innerHtml(part);
    if (block && !inner.trim() && element.textContent?.trim() && waitsToFadeIn(element)) omitted.transparent++;
    if (name === "pre" && !element.querySelector("code")) return `<pre><code>${inner}</code></pre>`;
    if (element instanceof HTMLAnchorElement && /^(https?|mailto|tel):/.test(element.href) && inner.trim())
      return `<a href="${escapeHtml(element.href)}">${/<(div|p|h\d|ul)>/.test(inner) ? flatHtml(part) : inner}</a>`;
    if (element instanceof HTMLOListElement) return `<ol start="${element.start}">${inner}</ol>`;
    const language = name === "code" && /\blanguage-[\w+-]+/.exec(element.className)?.[0];
    if (language) return `<code class="${language}">${inner}</code>`;
    const level = role === "heading" && `h${Math.min(6, Number(element.getAttribute("aria-level")) || 2)}`;
    const tag = KEPT_TAGS.has(name) ? name : level || (ROLE_TAGS[role] ?? (block ? "div" : ""));
    return tag ? `<${tag}>${inner}</${tag}>` : inner;
  };
  /** @type {(content: Content) => string} */
  const innerHtml = ({ element, children }) => {
    const inner = children.map(html).join("");
    const isStruck = inner.startsWith("~~") && numberMarks(element, getComputedStyle(element))[0] === "~~";
    return isStruck ? inner.replace(/^~~|~~$/g, STRUCK) : inner;
  };
  /** A table's caption, and any note between its rows. @type {(content: Content) => string} */
  const besideRows = ({ children }) => {
    const htmlOf = (/** @type {Content | string} */ child) => {
      if (typeof child === "string") return html(child);
      if (roleOf(child.element) === "row") return "";
      return !isTable(child.element) && allRowsOf(child.element).length ? besideRows(child) : html(child);
    };
    return `<div>${children.map(htmlOf).join("")}</div>`;
  };
  /** A cell of Markdown holds one line, and nothing that needs more. @param {Element} cell */
  const cellHtml = (cell) => {
    const content = read(cell);
    const inner = content ? innerHtml(content).trim() : "";
    const fits = !/<(table|pre|h\d)>/.test(inner) && /\S/.test(inner.replace(/<(?!img)[^>]*>/g, ""));
    return fits ? inner : flatHtml(content);
  };
  const content = read(root);
  return { node: describe(root), html: content ? html(content) : "", ...omitted };
}
