// Finds the elements that a target names.

import { labelsOf } from "../../../broker/page/sensitive.js";
import { boxOverVeil } from "../dom/backdrop.js";
import { hintOf } from "../dom/hints.js";
import { hoverHostOf, revealedByHover } from "../dom/hover.js";
import { identityHash, lookalikesOf, rowText } from "../dom/identity.js";
import {
  contentText,
  generatedWords,
  hasLabel,
  isLigature,
  nameOf,
  ownText,
  rawValueOf,
  SKIPPED_TAGS,
} from "../dom/names.js";
import { inReadingOrder } from "../dom/reading-order.js";
import { CONTROL_ROLES, FIELD_ROLES, isPartOfToggle, roleOf } from "../dom/roles.js";
import { faceAround, faceOf, selectBehind } from "../dom/select-faces.js";
import { takenLabels } from "../dom/taken-labels.js";
import { squash } from "../dom/text.js";
import { allElements, byId, childrenOf, closest, contains, isRendered, pageElements, parentOf } from "../dom/tree.js";
import { childFrames, isConcealed, isVisible, openModal } from "../dom/visibility.js";
import { labelBeside, takenLabelOf } from "./label-beside.js";
import { describe, everyLine } from "./lines.js";
import { couldLeakSecret, withoutSecretAttributes } from "./secret-probes.js";
import { summary } from "./snapshot.js";
import { Walk } from "./walk.js";
/** @import { Handle } from "../dom/identity.js" */

/** @typedef {{ kind: string, value: string, name: string | null, loose: boolean, index: number | null }} Query */

const MAX_DESCRIBED = 10;
const MAX_ALTERNATIVES = 300;
/** The roles that the outline also gives to elements which declare none. */
const DRAWN_ROLES = /^(clickable|item|row|dialog)$/;
export const TEST_ID_ATTRIBUTES = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];

/**
 * Text without its letter case, and without the marks that stand around labels.
 * @param {string} text
 */
function normalized(text) {
  const plain = squash(text.normalize("NFKC").toLowerCase().replace(/[’‘]/g, "'"));
  return plain.replace(/^[\s*:«»‹›←→]+|[\s*:.…«»‹›←→]+$/g, "") || plain;
}

/**
 * How well `text` matches: 0 if equal, 1 if equal but for case and marks, 100 if it contains the words.
 * @param {string} text
 * @param {string} wanted
 * @param {boolean} loose
 */
function textRank(text, wanted, loose) {
  if (squash(text) === squash(wanted)) return 0;
  const [have, want] = [normalized(text), normalized(wanted)];
  if (have === want) return 1;
  if (!loose || !want) return undefined;
  // Only scripts that put spaces between words have word boundaries to respect.
  const joins = (/** @type {string} */ pair) => /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]{2}$/u.test(pair);
  for (let at = have.indexOf(want); at >= 0; at = have.indexOf(want, at + 1)) {
    const end = at + want.length;
    if (!joins(have.slice(Math.max(0, at - 1), at + 1)) && !joins(have.slice(end - 1, end + 1))) return 100;
  }
  return undefined;
}

/**
 * The innermost elements whose text holds `wanted`, white space aside.
 * @param {string} wanted
 */
function elementsWithText(wanted, shownOnly = false) {
  const tight = (/** @type {string} */ text) => normalized(text).replaceAll(" ", "");
  const needle = tight(wanted);
  /** @type {Element[]} */
  const found = [];
  /** Returns the element's text, or nothing once a match has been found inside it. @type {(element: Element) => string} */
  const search = (element) => {
    if (SKIPPED_TAGS.has(element.localName) || element.localName === "textarea") return "";
    if (shownOnly && !isRendered(element)) return "";
    let text = element instanceof HTMLInputElement ? ownText(element) : "";
    for (const child of childrenOf(element)) {
      if (child instanceof Text) text += child.data;
      else if (child instanceof Element) text += search(child);
    }
    // Only the ends of a long text can be part of a match that reaches outside this element.
    if (text.length < needle.length || !tight(text).includes(needle)) {
      if (text.length <= 4000) return text;
      const packed = text.replace(/[\s\u200b\u00ad]+/g, "");
      return packed.length > 4000 ? `${packed.slice(0, 2000)}\0${packed.slice(-2000)}` : packed;
    }
    found.push(element instanceof HTMLSlotElement ? (parentOf(element) ?? element) : element);
    return "\0";
  };
  if (document.documentElement) search(document.documentElement);
  return found;
}

/**
 * The texts by which a query may know an element.
 * @param {Element} element
 * @param {Query} query
 * @returns {string[]}
 */
function textsFor(element, { kind, value }) {
  if (kind === "placeholder")
    return [element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder") ?? ""];
  if (kind === "text") return [ownText(element), contentText(element, new Set(), false, Infinity)];
  if (value === "row") return [[...element.querySelectorAll(":scope > *")].map(ownText).join(" | "), rowText(element)];
  if (kind === "role" && !CONTROL_ROLES.has(value))
    return [nameOf(element), value === "listitem" ? rowText(element) : ownText(element)];
  const labels = kind === "label" ? labelsOf(element) : [];
  return [nameOf(element) || hintOf(element), ...labels.map((label) => label.textContent ?? "")];
}

/**
 * The elements that a query could mean, before their texts are compared.
 * @param {Query} query
 * @returns {Element[]}
 */
function candidatesFor({ kind, value }) {
  if (kind === "text") {
    const found = elementsWithText(value);
    return found.length ? found : elementsWithText(value, true);
  }
  if (kind === "xpath") {
    const result = document.evaluate(value, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const nodes = Array.from({ length: result.snapshotLength }, (_, at) => result.snapshotItem(at));
    return nodes.flatMap((node) => (node instanceof Element ? node : (node?.parentElement ?? [])));
  }
  const all = pageElements();
  if (kind === "css") return all.filter((element) => element.matches(value));
  if (kind === "test_id")
    return all.filter((element) => TEST_ID_ATTRIBUTES.some((name) => element.getAttribute(name) === value));
  if (kind === "placeholder") return all.filter((element) => element.matches("[placeholder], [aria-placeholder]"));
  if (kind === "label") {
    const labelled =
      "input:not([type=hidden]), select, textarea, [contenteditable]:not([contenteditable=false]), button[id], [aria-label], [aria-labelledby]";
    const isLabelled = (/** @type {Element} */ at) =>
      at.matches(labelled) || takenLabels().get(at) !== undefined || (at.localName === "button" && hasLabel(at));
    return [...new Set(all.filter(isLabelled).map((element) => faceOf(element) ?? faceAround(element) ?? element))];
  }
  return all.filter((element) => roleOf(element) === value);
}

/**
 * The elements that have a role in the outline alone, each with its name there.
 * @param {Query} query
 * @returns {Map<Element, string[]>}
 */
function drawnCandidates({ kind, value }) {
  const drawn = new Map();
  if (kind !== "role" || !DRAWN_ROLES.test(value)) return drawn;
  for (const line of everyLine(new Walk(false).from(document.documentElement))) {
    const element = line.role === value && byId(line.handle?.id ?? null);
    if (element && roleOf(element) !== value)
      drawn.set(element, [line.name || (line.children?.[0]?.name ?? ""), line.facts?.[0]?.[1] ?? ""]);
  }
  return drawn;
}

/**
 * Other texts that the outline may show for an element. They count if no element has the wanted one as its own.
 * @param {Element} element
 * @param {Query} query
 */
function lesserTextsFor(element, { kind }) {
  if (kind === "text") return everyLine(new Walk(false).from(element)).map((line) => line.name);
  if (kind === "placeholder") return [];
  if (kind === "label" && element.localName !== "input" && takenLabelOf(element)) return [takenLabelOf(element)];
  if (FIELD_ROLES.has(roleOf(element))) return [labelBeside(element), selectBehind(element) ? rawValueOf(element) : ""];
  const hasLigature = [...element.querySelectorAll("*")].slice(0, 4).some((at) => isLigature(at.textContent ?? "", at));
  return hasLigature ? [ownText(element)] : [];
}

/**
 * The best matches of a query. A lower rank is better: visible beats hidden, and inside a modal beats behind it.
 * @param {Query} query
 * @param {string[]} secrets
 */
export function findMatches(query, secrets) {
  let candidates;
  try {
    const unlessProbing = () => (couldLeakSecret(query, secrets) ? null : candidatesFor(query));
    candidates = /^(css|xpath)$/.test(query.kind) ? withoutSecretAttributes(unlessProbing) : candidatesFor(query);
    if (!candidates) return { probes: true };
  } catch (error) {
    if (error instanceof DOMException) return { invalid: error.message };
    throw error;
  }
  const byText = /^(label|placeholder|text)$/.test(query.kind);
  const wanted = byText ? query.value : query.name;
  const modal = openModal() ?? boxOverVeil();
  const drawn = candidates.length ? new Map() : drawnCandidates(query);
  let best = Infinity;
  /** @type {Element[]} */
  let matches = [];
  const rankOf = (/** @type {string[]} */ texts, loose = query.loose) =>
    texts.reduce((least, text) => Math.min(least, textRank(text, wanted ?? "", loose) ?? Infinity), Infinity);
  for (const element of [...candidates, ...drawn.keys()]) {
    let rank = wanted === null ? 0 : rankOf(drawn.get(element) ?? textsFor(element, query));
    const isAffordable = query.kind !== "text" || candidates.length <= MAX_DESCRIBED;
    if (rank === Infinity && isAffordable) rank = 3 + rankOf(lesserTextsFor(element, query), false);
    if (rank === Infinity) continue;
    const isPart = () => isPartOfToggle(element) || faceOf(element) || faceAround(element);
    if (!/^(css|xpath)$/.test(query.kind) && isPart()) rank += 1;
    // The outline lists what shows on hover too, so `nth` counts it.
    const isOnHover = () => query.index !== null && closest(element, revealedByHover()) && hoverHostOf(element);
    if (!isVisible(element) && !isOnHover()) rank += 20;
    else if (modal && !contains(modal, element) && !/^(option|menuitem)/.test(roleOf(element))) rank += 10;
    // A label names its control before the list or group that shares that label.
    if (query.kind === "label" && !CONTROL_ROLES.has(roleOf(element)) && element.localName !== "select") rank += 2;
    const isNamedByText = () => roleOf(element) === "link" || (roleOf(element) === "button" && !hasLabel(element));
    if (query.kind === "label" && isNamedByText()) rank += 5;
    if (rank < best) [best, matches] = [rank, []];
    if (rank === best) matches.push(element);
  }
  const inOrder = inReadingOrder(matches);
  const described = inOrder.slice(0, Math.max(MAX_DESCRIBED, (query.index ?? 0) + 1)).map(describe);
  const nth = inOrder[query.index ?? 0];
  const visible = best % 100 < 20 && (!nth || isVisible(nth));
  const [rank, count] = [matches.length ? best : 1000, matches.length];
  return { rank, count, visible, described, frames: childFrames(), summary: summary() };
}

/**
 * Visible controls to offer when a query has found nothing.
 * @param {Query} query
 */
export function alternatives({ kind, value, name }) {
  const words = normalized(kind === "role" ? (name ?? "") : value)
    .split(" ")
    .map((word) => word.slice(0, 4));
  const wanted = (/** @type {string} */ role) => CONTROL_ROLES.has(role) || (kind === "role" && role === value);
  const controls = allElements()
    .filter((element) => wanted(roleOf(element)))
    .slice(0, 5000);
  const related = controls.filter((element) => words.some((word) => normalized(nameOf(element)).includes(word)));
  return (related.length ? related : controls).slice(0, MAX_ALTERNATIVES).filter(isVisible).map(describe);
}

/**
 * What has become of the element of a handle.
 * @param {Handle} handle
 * @param {string} role
 */
export function checkHandle(handle, role) {
  const element = byId(handle.id);
  if (element && identityHash(element) === handle.print)
    return { same: { node: describe(element), visible: isVisible(element) } };
  const mayHaveNone = DRAWN_ROLES.test(role) || /^(text|box|scrollable)$/.test(role);
  const twins = lookalikesOf(handle, (other) => roleOf(other) === role || (mayHaveNone && !roleOf(other)));
  const now = element ? describe(element) : null;
  return { changed: { now, visible: !!element && isVisible(element), twins: twins.slice(0, 2).map(describe) } };
}

/**
 * Whether a person could read `wanted` somewhere in this document.
 * @param {string} wanted
 * @param {string[]} secrets Text with one of these in it does not count, or it could be guessed letter by letter.
 */
export function showsText(wanted, secrets) {
  const isOffered = (/** @type {Element} */ at) =>
    at instanceof HTMLOptionElement && !at.selected && roleOf(at.closest("select") ?? at) === "combobox";
  const readable = (/** @type {Element} */ element) =>
    isVisible(element) && !isOffered(element) && !closest(element, (at) => isConcealed(getComputedStyle(at)));
  // "Saved" is not in "Unsaved", nor "3" in "30". But "Load" will do for "Loading".
  const literal = normalized(wanted).replace(/[^\p{L}\p{N} ]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
  const [start, end] = [/^[a-z\d]/.test(literal) ? "(?<![a-z\\d])" : "", /\d$/.test(literal) ? "(?!\\d)" : ""];
  const pattern = new RegExp(start + literal + end, "u");
  const shown = (/** @type {Element} */ element) => {
    const text = normalized(`${ownText(element)} ${contentText(element, new Set(), false, Infinity)}`);
    return pattern.test(secrets.reduce((rest, secret) => rest.replaceAll(normalized(secret), "••••"), text));
  };
  const shows = (/** @type {Element} */ element) => readable(element) && shown(element);
  const styled = () => allElements().filter((element) => generatedWords(element).join(""));
  return { found: elementsWithText(wanted).some(shows) || styled().some(shows), frames: childFrames() };
}
