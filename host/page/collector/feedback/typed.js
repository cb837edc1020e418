// What a page has made of an input outside its field, as a field for tags, a block editor or an upload's widget does.

import { holdsSecret, rawValueOf, shownContent } from "../dom/names.js";
import { isEditingHost } from "../dom/roles.js";
import { lettersOf, sourceText } from "../dom/text.js";
import { allElements, byId, closest, contains, isRendered, shadowOf } from "../dom/tree.js";
import { isSeeable } from "../dom/visibility.js";
import { addedNodes, changedNodes, searchForNotices } from "./notices.js";

const MAX_NEW_TEXT_CHARS = 20_000;
/** A page may shorten a file's name, but leaves this much of it. */
const NAME_START_CHARS = 8;
/** A smaller picture is an icon. */
const LEAST_PREVIEW_SIZE = 32;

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
 * Whether the page has brought up a picture, or the start of each file's name, since the action began.
 * @param {number} id Of the input that the files were given to.
 * @param {string[]} names
 */
export function showsFiles(id, names) {
  const text = lettersOf(textBesideField(id) ?? "");
  const isPreview = (/** @type {Element} */ at) =>
    at.matches("canvas, video, img:not([src$='.svg'], [src^='data:image/svg'])") && isSeeable(at, LEAST_PREVIEW_SIZE);
  const added = changedNodes.filter((node) => node instanceof Element).flatMap((at) => [at, ...allElements(at)]);
  // A server may change the spaces and marks of a name.
  const starts = names.map(
    (name) => lettersOf(name.replace(/\.\w+$/, "").slice(0, NAME_START_CHARS)) || lettersOf(name),
  );
  return starts.every((start) => text.includes(start)) || added.some(isPreview);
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
