// A page's text as a flat list of blocks, from which the crate `text` chooses the main ones.

import { isBesideContent, roleOf } from "../dom/roles.js";
import { setOf, squash } from "../dom/text.js";
import { closest } from "../dom/tree.js";
import { openModal } from "../dom/visibility.js";
import { hasCells, isTable } from "./tables.js";
/** @import { Content } from "./content.js" */

/**
 * An element that holds the blocks from `start` to before `end`.
 * @typedef {object} Container
 * @property {number | null} parent
 * @property {number} start
 * @property {number} end
 * @property {string} tag
 * @property {string} role
 * @property {string} id
 * @property {string} classes
 * @property {boolean} beside See `isAroundArticle`.
 * @property {boolean} pinned Whether it stays in place as the page scrolls.
 * @property {boolean} modal
 */
/** @typedef {{ container: number, text: string, length: number, inLinks: number, inControls: number }} Block */

const INPUT_ROLES = setOf("button combobox listbox textbox searchbox checkbox radio tab menuitem spinbutton");
/** The start of a block is enough to judge it by. */
const SAMPLE_LENGTH = 200;
/** With more photos than this, their descriptions and addresses crowd out the text of a page. */
const MAX_PHOTOS = 5;

/**
 * Whether an element stands around the article. The page's title, and an aside between paragraphs, are part of it.
 * @param {Element} element
 */
export function isAroundArticle(element) {
  return isBesideContent(element) && !element.matches("header:has(h1), p + aside, aside:has(+ p)");
}

/** The open modal dialog, if it is drawn over the page. Some pages leave `aria-modal` on a part of their own flow. */
function modalInFront() {
  const modal = openModal();
  return modal && closest(modal, (at) => /fixed|absolute/.test(getComputedStyle(at).position)) ? modal : undefined;
}

/**
 * Divides content into blocks. A block is a table, a piece of code, or a run of text with no other block in it.
 * @param {Content} root
 */
export function divideIntoBlocks(root) {
  /** @type {Container[]} */
  const containers = [];
  /** @type {Block[]} */
  const blocks = [];
  /** For each container, its content and its runs. A run with no text has no block. */
  const sources = /** @type {{ content: Content, runs: { from: number, to: number, block?: number }[] }[]} */ ([]);
  const modal = modalInFront();

  /** @type {Set<Content>} */
  const holdsBlocks = new Set();
  /** @param {Content} content */
  const findBlocks = (content) => {
    if (content.block) holdsBlocks.add(content);
    for (const child of content.children) if (typeof child !== "string" && findBlocks(child)) holdsBlocks.add(content);
    return holdsBlocks.has(content);
  };

  /** @typedef {{ isLink: boolean, isControl: boolean }} Within */
  /** @type {(element: Element, role: string, outer: Within) => Within} */
  const within = (element, role, outer) => ({
    isLink: outer.isLink || role === "link",
    isControl: outer.isControl || INPUT_ROLES.has(role) || element.localName === "label",
  });

  /** @type {(block: Block, part: Content | string, outer: Within) => void} */
  const addText = (block, part, outer) => {
    if (typeof part !== "string") {
      const inner = within(part.element, roleOf(part.element), outer);
      for (const child of part.children) addText(block, child, inner);
      return;
    }
    const { length } = squash(part).replaceAll(" ", "");
    block.length += length;
    if (outer.isLink) block.inLinks += length;
    if (outer.isControl) block.inControls += length;
    if (block.length - length < SAMPLE_LENGTH) block.text += part;
  };

  /** @type {(content: Content, parent: number | null, outer: Within) => void} */
  const addContainer = (content, parent, outer) => {
    const { element, children } = content;
    const [at, role] = [containers.length, roleOf(element)];
    const inner = within(element, role, outer);
    containers.push({
      parent,
      start: blocks.length,
      end: blocks.length,
      tag: element.localName,
      role,
      id: (element.getAttribute("id") ?? "").slice(0, SAMPLE_LENGTH),
      classes: (element.getAttribute("class") ?? "").slice(0, 3 * SAMPLE_LENGTH),
      beside: isAroundArticle(element),
      pinned: /fixed|sticky/.test(getComputedStyle(element).position),
      modal: element === modal,
    });
    sources.push({ content, runs: [] });
    let from = 0;
    /** @param {number} to */
    const endRun = (to) => {
      if (from === to) return;
      const block = { container: at, text: "", length: 0, inLinks: 0, inControls: 0 };
      for (const part of children.slice(from, to)) addText(block, part, inner);
      sources[at].runs.push({ from, to, block: block.length ? blocks.length : undefined });
      if (block.length) blocks.push({ ...block, text: squash(block.text).slice(0, SAMPLE_LENGTH) });
    };
    const isOneBlock = element.localName === "pre" || (isTable(element) && hasCells(element));
    for (const [index, child] of children.entries()) {
      if (isOneBlock || typeof child === "string" || !(holdsBlocks.has(child) || child.element === modal)) continue;
      endRun(index);
      addContainer(child, at, inner);
      from = index + 1;
    }
    endRun(children.length);
    containers[at].end = blocks.length;
  };

  findBlocks(root);
  addContainer(root, null, { isLink: false, isControl: false });
  const dialog = sources[containers.findIndex((container) => container.modal)]?.content;
  return { containers, blocks, sources, root, dialog };
}

/** @typedef {ReturnType<typeof divideIntoBlocks>} DividedPage */

/**
 * How many pictures it has that are described in several words, as an icon is not.
 * @param {Content | string} part
 * @returns {number}
 */
function photosIn(part) {
  if (typeof part === "string") return 0;
  if (part.element instanceof HTMLImageElement) return Number(squash(part.element.alt).split(" ").length >= 3);
  return part.children.reduce((count, child) => count + photosIn(child), 0);
}

/**
 * Empties what is not kept. Gives the containers that are left out whole, and the count of photos that were too many.
 * @param {DividedPage} page
 * @param {boolean[]} kept For each block.
 * @param {boolean} keepsPictures Whether what has no text stays, in the page's main part.
 */
export function keepOnly({ containers, sources }, kept, keepsPictures) {
  const keptBefore = [0];
  for (const [at, isKept] of kept.entries()) keptBefore.push(keptBefore[at] + Number(isKept));
  const hasMain = containers.some(({ role, start, end }) => role === "main" && start < end);
  /** @type {{ isInMain: boolean, isBeside: boolean }[]} */
  const places = [];
  /** @type {Set<Content>} */
  const leftOut = new Set();
  /** @type {{ content: Content, from: number, to: number, count: number }[]} */
  const photoRuns = [];
  for (const [at, { parent, start, end, role, beside }] of containers.entries()) {
    const outer = parent === null ? { isInMain: !hasMain, isBeside: false } : places[parent];
    places.push({ isInMain: outer.isInMain || role === "main", isBeside: outer.isBeside || beside });
    const hasPictures = keepsPictures && places[at].isInMain && !places[at].isBeside;
    const { content, runs } = sources[at];
    const isEmptied = keptBefore[start] === keptBefore[end] && (start < end || !hasPictures);
    if (isEmptied) {
      leftOut.add(content);
      content.children = [];
    }
    for (const { from, to, block } of runs) {
      if (!(block === undefined ? hasPictures : kept[block])) content.children.fill(" ", from, to);
      else if (block === undefined) {
        const count = photosIn({ ...content, children: content.children.slice(from, to) });
        if (count) photoRuns.push({ content, from, to, count });
      }
    }
  }
  const photos = photoRuns.reduce((sum, { count }) => sum + count, 0);
  if (photos <= MAX_PHOTOS) return { leftOut, photos: 0 };
  for (const { content, from, to } of photoRuns) {
    content.children.fill(" ", from, to);
    if (content.element instanceof HTMLImageElement) leftOut.add(content);
  }
  return { leftOut, photos };
}
