// A page's article as plain HTML, with nothing in it that a person cannot see.

import { numberMarks } from "../dom/names.js";
import { CHECKED_ROLES, checkedState, isEditingHost, roleOf } from "../dom/roles.js";
import { setOf, squash } from "../dom/text.js";
import { byId, isRendered } from "../dom/tree.js";
import { divideIntoBlocks, isAroundArticle, keepOnly } from "./blocks.js";
import { contentReader, plainText } from "./content.js";
import { tableRows } from "./rows.js";
import { allRowsOf, hasCells, isTable } from "./tables.js";
/** @import { DividedPage } from "./blocks.js" */
/** @import { Content } from "./content.js" */

const KEPT_TAGS = setOf("h1 h2 h3 h4 h5 h6 p ul ol li blockquote pre code strong b em i");
/** @type {Record<string, string | undefined>} */
const ROLE_TAGS = { list: "ul", listitem: "li" };
/** Stands for `~~` until the rest is Markdown, which would escape that. */
const STRUCK = "\ufdd0";
/** A page with more blocks and containers is given whole. */
const MAX_PARTS = 50_000;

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
 * Whether a block takes up room in the text but is transparent, as one that appears when it is scrolled to.
 * @param {Element} element
 */
function waitsToFadeIn(element) {
  const { opacity, position } = getComputedStyle(element);
  return Number(opacity) < 0.05 && !/absolute|fixed/.test(position) && element.clientHeight > 4;
}

/**
 * Counts what the text of some content lacks.
 * @param {Content | undefined} root
 * @param {(element: Element) => boolean} ignores
 */
function omissionsIn(root, ignores) {
  const omitted = { frames: 0, grids: 0, editors: 0, transparent: 0, folded: 0 };
  /** Returns whether any text shows. @type {(part: Content | string) => boolean} */
  const count = (part) => {
    if (typeof part === "string") return part.trim() !== "";
    const { element, block, children } = part;
    if (ignores(element)) return true;
    if (roleOf(element) === "iframe") omitted.frames++;
    const rows = Number(element.getAttribute("aria-rowcount"));
    if (rows && rows > element.querySelectorAll("tr, [role=row]").length) omitted.grids++;
    if (isEditingHost(element)) omitted.editors++;
    const hasText = children.map(count).includes(true);
    if (hasText && element instanceof HTMLDetailsElement && !element.open) omitted.folded++;
    if (block && !hasText && element.textContent?.trim() && waitsToFadeIn(element)) omitted.transparent++;
    return hasText;
  };
  if (root) count(root);
  return omitted;
}

/**
 * Whether a link leads only to another place in this page, or nowhere.
 * @param {HTMLAnchorElement} link
 */
function staysInPage({ href, hash }) {
  const [address, anchor] = href.split("#");
  if (anchor === undefined || address !== location.href.split("#")[0]) return false;
  return !hash || document.getElementById(anchor) !== null;
}

/**
 * @param {Content | undefined} root
 * @param {(element: Element) => Content | undefined} read
 * @param {Set<Content>} [leftOut] If only the main text is written, the containers that are not part of it.
 */
function htmlOf(root, read, leftOut) {
  /** @type {(part: Content | string) => string} */
  const html = (part) => {
    if (typeof part === "string") return escapeHtml(part);
    const { element, block, children } = part;
    const [name, role] = [element.localName, roleOf(element)];
    if (leftOut?.has(part)) return "<div></div>";
    if (name === "br" || name === "hr") return `<${name}>`;
    if (element instanceof HTMLImageElement && element.alt) {
      const source = element.src.startsWith("http") ? element.src : "";
      return `<img alt="${escapeHtml(element.alt)}" src="${escapeHtml(source)}">`;
    }
    if (CHECKED_ROLES.has(role) && !element.textContent?.trim()) return checkedState(element) === "true" ? "☑ " : "☐ ";
    if (isTable(element) && hasCells(element)) return besideRows(part) + rectangularTable(element, cellHtml);
    if (element instanceof HTMLOListElement) {
      const items = children.filter((child) => typeof child !== "string");
      // Markdown counts upwards by itself, and would pass over no item.
      if (element.reversed || items.some((item) => leftOut?.has(item))) {
        const first = element.reversed && !element.hasAttribute("start") ? items.length : element.start;
        const step = element.reversed ? -1 : 1;
        return items.map((item, at) => `<ol start="${first + step * at}">${html(item)}</ol>`).join("");
      }
    }
    const inner = innerHtml(part);
    if (leftOut && element instanceof HTMLAnchorElement && staysInPage(element))
      return block ? `<div>${inner}</div>` : inner;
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
    const besideRow = (/** @type {Content | string} */ child) => {
      if (typeof child === "string") return html(child);
      if (roleOf(child.element) === "row") return "";
      return !isTable(child.element) && allRowsOf(child.element).length ? besideRows(child) : html(child);
    };
    return `<div>${children.map(besideRow).join("")}</div>`;
  };
  /** A cell of Markdown holds one line, and nothing that needs more. @param {Element} cell */
  const cellHtml = (cell) => {
    const content = read(cell);
    const inner = content ? innerHtml(content).trim() : "";
    const fits = !/<(table|pre|h\d)>/.test(inner) && /\S/.test(inner.replace(/<(?!img)[^>]*>/g, ""));
    return fits ? inner : flatHtml(content);
  };
  return root ? html(root) : "";
}

/**
 * All that an element shows.
 * @param {number} id
 */
export function article(id) {
  const element = byId(id);
  if (!element) return null;
  const read = contentReader();
  const content = read(element);
  return { html: htmlOf(content, read), ...omissionsIn(content, () => false) };
}

/** What `pageBlocks` has read, until `chosenArticle` writes it. @type {DividedPage | undefined} */
let dividedPage;

/** @param {DividedPage} page */
function isTooLarge({ containers, blocks }) {
  return containers.length + blocks.length > MAX_PARTS;
}

/** The page's blocks of text, for Rust to choose from. Of a page that is too large, there is nothing to choose. */
export function pageBlocks() {
  const element = document.body ?? document.documentElement;
  dividedPage = divideIntoBlocks(contentReader()(element) ?? { element, block: true, children: [] });
  const { containers, blocks } = isTooLarge(dividedPage) ? { containers: [], blocks: [] } : dividedPage;
  return { title: document.title, containers, blocks };
}

/**
 * The part of the page that Rust has chosen.
 * @param {"dialog" | "whole" | "mainText"} extent
 * @param {boolean[]} kept For each block.
 */
export function chosenArticle(extent, kept) {
  const page = dividedPage;
  dividedPage = undefined;
  if (!page) return null;
  const root = extent === "dialog" ? page.dialog : page.root;
  const omitted = omissionsIn(root, isAroundArticle);
  const chosen = extent === "dialog" || isTooLarge(page) ? undefined : keepOnly(page, kept, extent === "whole");
  return { html: htmlOf(root, contentReader(), chosen?.leftOut), ...omitted, photos: chosen?.photos ?? 0 };
}
