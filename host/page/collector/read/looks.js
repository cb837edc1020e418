// State that shows only by style: an item that is bold or coloured among its like, and an icon that differs from row to row.

import { meaningfulClasses } from "../dom/hints.js";
import { isLigature } from "../dom/names.js";
import { isDisabled } from "../dom/roles.js";
import { isWrittenText, sourceText } from "../dom/text.js";
import { byId } from "../dom/tree.js";
import { rgbaOf } from "../dom/visibility.js";
/** @import { Line } from "./lines.js" */

/** @typedef {{ item: Element, markup: string, paint: string, ink: string, isBold: boolean }} Look */

const STYLED_ROLES = /^(button|link|tab|option|menuitem|treeitem|clickable|row|listitem|item|article)$/;
const DECLARED_STATES = /^(selected|current|checked|pressed|mixed|expanded|collapsed)$/;
/** Such a class says what kind of thing an item is, or where it stands, and not how it is. */
const NO_STATE = /\S*\b(odd|even|alt|alternate|first|last)\b\S*/g;
const KIND_OF_BUTTON = /primary|danger|submit|delete|destructive|serious|warning|red-\d/i;
const SWITCHED_OFF = /inactive|(un|de|not-?)selected|\b(muted|dimmed)\b/i;
const COLOR_NAMES = /^(black|grey|yellow|red|green|blue)$/;
const MAX_COMPARED = 300;

/**
 * The element, and each wrapper inside it that is all of its content.
 * @param {Element} item
 */
function shellsOf(item) {
  const shells = [item];
  for (let at = item; shells.length < 4 && at.childElementCount === 1 && at.firstElementChild;)
    shells.push((at = at.firstElementChild));
  return shells;
}

/** @param {Element} item */
function markupOf(item) {
  const attributes = shellsOf(item).flatMap((at) =>
    at
      .getAttributeNames()
      .filter((name) => /^(class|style|data-(state|active|selected))$/.test(name))
      .map((name) => `${name.slice(4)} ${at.getAttribute(name)}`),
  );
  return attributes.join(" ").replace(NO_STATE, "").trim();
}

/**
 * @param {Element} item
 * @returns {Look | undefined}
 */
function lookOf(item) {
  const walker = document.createTreeWalker(item, NodeFilter.SHOW_TEXT, (node) => (isWrittenText(node) ? 1 : 3));
  const writer = walker.nextNode()?.parentElement;
  if (writer?.closest("th") || shellsOf(item).some(isDisabled) || !item.checkVisibility()) return undefined;
  const ink = getComputedStyle(writer ?? item);
  const paints = [
    ...shellsOf(item),
    ...(item.localName === "tr" ? item.querySelectorAll("td:first-child") : []),
  ].flatMap((at) => {
    const { backgroundColor, borderBottomColor, borderBottomWidth, borderLeftColor, borderLeftWidth } =
      getComputedStyle(at);
    const bars = [
      parseFloat(borderBottomWidth) >= 2 && borderBottomColor,
      parseFloat(borderLeftWidth) >= 2 && borderLeftColor,
    ];
    return [backgroundColor, ...bars].filter((color) => color && rgbaOf(color)?.[3] !== 0);
  });
  const color = writer && sourceText(writer) === sourceText(item) ? ink.color : "";
  return { item, markup: markupOf(item), paint: String(paints), ink: color, isBold: Number(ink.fontWeight) >= 600 };
}

/**
 * What sets each of these items apart from the others.
 * @param {Element[]} items
 */
function statesAmong(items) {
  /** @type {Map<Element, string[]>} */
  const states = new Map();
  // With the same markup, they differ only by the pointer or by their place.
  if (new Set(items.map(markupOf)).size < 2) return states;
  const looks = items.flatMap((item) => lookOf(item) ?? []);
  const inkCounts = looks.every((look) => look.ink);
  const byPaint = [...Map.groupBy(looks, (look) => look.paint + (inkCounts ? look.ink : "")).values()];
  const [usual] = byPaint.sort((a, b) => b.length - a.length || a[0].markup.length - b[0].markup.length);
  for (const group of byPaint) {
    for (const { item, markup, isBold } of group) {
      const isOfTwo =
        looks.length === 2 && (markup.startsWith(usual[0].markup) || /active|selected|current/i.test(markup));
      const isPaler = !group[0].paint && usual[0].paint !== "" && looks.length === 2;
      const isRare = group !== usual && !isPaler && (isOfTwo || 2 * group.length <= usual.length);
      const isMarked = usual.every((other) => other.markup !== markup) && !KIND_OF_BUTTON.test(markup);
      const isBolder =
        isBold && looks.some((other) => !other.isBold && other.markup !== markup) && !KIND_OF_BUTTON.test(markup);
      const mark = SWITCHED_OFF.test(markup) && !SWITCHED_OFF.test(usual[0].markup) ? "dimmed" : "highlighted";
      states.set(item, [...(isRare && isMarked ? [mark] : []), ...(isBolder ? ["bold"] : [])]);
    }
  }
  return states;
}

/** Items are compared if they have the same tag, and wrap the same kind of control or none. @param {Element} item */
const sortOf = (item) => `${item.localName} ${shellsOf(item).find((at) => at.matches("a, button"))?.localName}`;

/**
 * The items of a list. Of a long one, only so many count, from the first that is read. Links in a text are no list.
 * @param {Element} first
 * @param {Element} parent
 */
function peersOf(first, parent) {
  const peers = [];
  const start = parent.children[MAX_COMPARED] ? first : parent.firstChild;
  for (let at = start; at && peers.length < MAX_COMPARED; at = at.nextSibling) {
    if (isWrittenText(at)) return [];
    if (at instanceof Element) peers.push(at);
  }
  return peers;
}

/** @param {[Line, Element][]} lines */
function markItems(lines) {
  /** By parent and sort. @type {Map<Element, Map<string, Map<Element, string[]>>>} */
  const lists = new Map();
  const rows = new Set(lines.filter(([line]) => line.role === "row").map(([, row]) => row));
  for (const [line, element] of lines) {
    let item = element;
    for (let level = 0; level < 2 && item.parentElement && !item.parentElement.children[1]; level++)
      item = item.parentElement;
    const parent = item.parentElement;
    // The cells of a row are not alike.
    if (!parent || rows.has(parent)) continue;
    // Nor are the sections of a form, or the columns of a board.
    const isSection =
      element.querySelector("input:not([type=checkbox], [type=radio], [type=hidden]), select, textarea") ||
      line.children?.some((inner) => inner.role === "heading" && line.role === "item");
    if (isSection && line.role !== "row") continue;
    if (!lists.has(parent)) {
      const bySort = [...Map.groupBy(peersOf(item, parent), sortOf)];
      lists.set(parent, new Map(bySort.map(([sort, peers]) => [sort, statesAmong(peers)])));
    }
    const states = lists.get(parent)?.get(sortOf(item));
    if (!line.states?.some((state) => DECLARED_STATES.test(state)))
      line.states = [...(line.states ?? []), ...(states?.get(item) ?? [])];
    states?.delete(item);
  }
}

/** @param {Element} element */
function colorName(element) {
  const style = getComputedStyle(element);
  const color = element instanceof SVGElement && style.fill !== "none" ? style.fill : style.color;
  const [red, green, blue] = rgbaOf(color) ?? [0, 0, 0];
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  if (most - least < 45) return most < 80 ? "black" : "grey";
  if (most === red) return green - blue > (red - blue) / 2 ? "yellow" : "red";
  return most === green ? "green" : "blue";
}

/**
 * Words for how a control's icon looks.
 * @param {Element} control
 */
function iconWords(control) {
  const icon = control.querySelector("svg, img, i, [class*=icon i]") ?? control;
  const parts = [control, icon, ...icon.querySelectorAll("use, path, polygon")].slice(0, 3);
  const names = parts.flatMap((part) => [
    ...meaningfulClasses(part),
    ...["data-icon", "data-testid", ...(part === control ? [] : ["href", "src"])].flatMap(
      (name) => part.getAttribute(name)?.replace(/^.*[/#]/s, "") ?? [],
    ),
  ]);
  const shape = parts[parts.length - 1];
  const fill = shape instanceof SVGElement ? [getComputedStyle(shape).fill === "none" ? "outline" : "filled"] : [];
  const glyph = icon !== control && sourceText(icon).length <= 20 ? [sourceText(icon)] : [];
  return [...new Set([...names, ...fill, ...glyph, colorName(shape)])].filter((word) => /^\D{1,30}$/.test(word));
}

/** @param {Element} control */
function isPicture(control) {
  const text = sourceText(control);
  return /^(\p{So}\ufe0f?)?$/u.test(text) || isLigature(text, shellsOf(control).pop() ?? control);
}

/** Controls that read alike, such as the Bookmark of each row. @param {[Line, Element][]} alike */
function markIcons(alike) {
  if (alike.length < 2 || alike.length > MAX_COMPARED) return;
  // The pointer alone may change a colour, so a control with the markup of another is taken to look like that one.
  const settled = alike.map(([, control]) => {
    const isTwin = (/** @type {[Line, Element]} */ [, other]) => other !== control && other.isEqualNode(control);
    return (control.matches(":hover") && alike.find(isTwin)?.[1]) || control;
  });
  const words = settled.map(iconWords);
  const shared = words[0].filter((word) => words.every((others) => others.includes(word)));
  const differing = words.map((all) => all.filter((word) => !shared.includes(word)));
  // The colour counts only where nothing else differs.
  const own = differing.map((all) =>
    (all.length > 1 ? all.filter((word) => !COLOR_NAMES.test(word)) : all).slice(0, 2).join(" "),
  );
  if (new Set(own).size > 3) return;
  for (const [at, [line]] of alike.entries())
    line.facts = [...(line.facts ?? []), ...(own[at] ? [/** @type {[string, string]} */ (["look", own[at]])] : [])];
}

/**
 * Adds to these lines what only their style tells.
 * @param {Line[]} all
 */
export function markLooks(all) {
  const lines = all.flatMap((line) => {
    const element = STYLED_ROLES.test(line.role) && byId(line.handle?.id ?? null);
    return element ? [/** @type {[Line, Element]} */ ([line, element])] : [];
  });
  markItems(lines);
  const isIcon = (/** @type {[Line, Element]} */ [line, element]) =>
    line.control && !line.states?.length && isPicture(element);
  const keyOf = (/** @type {[Line, Element]} */ [line]) => `${line.role} ${line.name || line.facts}`;
  for (const alike of Map.groupBy(lines.filter(isIcon), keyOf).values()) markIcons(alike);
}
