// What a page has made of typed text outside the field, as a field for tags or a block editor does.

import { holdsSecret, rawValueOf, shownContent } from "../dom/names.js";
import { isEditingHost } from "../dom/roles.js";
import { sourceText } from "../dom/text.js";
import { allElements, byId, closest, contains, isRendered, shadowOf } from "../dom/tree.js";
import { addedNodes, changedNodes, searchForNotices } from "./notices.js";

const MAX_NEW_TEXT_CHARS = 20_000;

/**
 * The text that has come up around a field since the action began. Null if nothing with text has.
 * @param {number} id
 */
export function textBesideField(id) {
  searchForNotices();
  const field = byId(id);
  const texts = [...new Set(changedNodes)].flatMap((node) => {
    const holder = node instanceof Element ? node : node.parentElement;
    const isBeside = holder && node.isConnected && isRendered(holder) && !(field && contains(field, holder));
    const textOf = () => sourceText(node) || (node instanceof Element && shadowOf(node) && shownContent(node));
    return (isBeside && textOf()) || [];
  });
  return texts.length ? texts.join(" ").slice(-MAX_NEW_TEXT_CHARS) : null;
}

/**
 * The texts of an editor's block and of the blocks that have come since the action began.
 * @param {number} id
 */
export function readBlocks(id) {
  searchForNotices();
  const isOurs = (/** @type {Element} */ at) => at === byId(id) || closest(at, (outer) => addedNodes.has(outer));
  const blocks = allElements().filter((at) => isEditingHost(at) && isRendered(at) && !holdsSecret(at) && isOurs(at));
  return blocks.length ? blocks.map(rawValueOf).filter(Boolean).join("\n\n") : null;
}
