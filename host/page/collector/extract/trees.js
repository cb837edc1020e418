// Lists whose items hold lists of like items, such as accounts, folders or replies. Each item is a row, at its level.

import { isWrittenText } from "../dom/text.js";
import { ancestorsOf, isRendered } from "../dom/tree.js";
import { unwrapped } from "./tables.js";

const LISTS = "ul, ol, [role=list], [role=tree], [role=group]";

/** The tag and the first class of a line, and of each of its cells. @param {Element} line */
const buildOf = (line) => [line, ...unwrapped(line).children].map((at) => `${at.localName}.${at.classList[0]}`).join();

/**
 * The parts of an item that is one line, with at most a list below it.
 * @param {Element} item
 */
function partsOfBranch(item) {
  const [line, list, more] = item.children;
  const hasOwnText = [...item.childNodes].some(isWrittenText);
  return line && !line.matches(LISTS) && !more && !hasOwnText && (!list || list.matches(LISTS)) ? { line, list } : null;
}

/**
 * @param {Element} list
 * @param {Element} [above] The line that it stands below.
 * @returns {Element[] | undefined}
 */
function linesIn(list, above) {
  const lines = [];
  for (const item of list.children) {
    const parts = partsOfBranch(item);
    // Bare texts or links below an item are as often its tags or a menu, and so are parts of another build.
    const isAlike = (/** @type {Element} */ line) =>
      unwrapped(line).childElementCount > 1 && (!above || buildOf(line) === buildOf(above));
    if (!parts || !(item.role === "treeitem" || isAlike(parts.line))) return undefined;
    const below = parts.list ? linesIn(parts.list, parts.line) : [];
    if (!below) return undefined;
    lines.push([parts.line], below);
  }
  return lines.flat();
}

/**
 * The line of each item of a tree, at all levels. A list that shows only one level is no tree.
 * @param {Element} list
 */
export function treeLines(list) {
  const lines = list.matches(LISTS) && list.querySelector(LISTS) ? linesIn(list) : undefined;
  return lines?.some((line) => line.parentElement?.parentElement !== list && isRendered(line)) ? lines : undefined;
}

/**
 * From 1.
 * @param {Element} line
 * @param {Element} tree
 */
export const levelInTree = (line, tree) => ancestorsOf(line, (at) => at === tree).length / 2;
