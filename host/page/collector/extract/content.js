// The content of an element as a person can read it, for extraction.

import { pageBox, showsIn } from "../dom/geometry.js";
import { iconsIn } from "../dom/hints.js";
import {
  generatedWords,
  holdsSecret,
  nameOf,
  notePasswords,
  numberMarks,
  passwords,
  rawValueOf,
  SKIPPED_TAGS,
} from "../dom/names.js";
import { CELL_ROLES, CHECKED_ROLES, checkedState, roleOf } from "../dom/roles.js";
import { squash } from "../dom/text.js";
import { childrenOf, closest, parentOf } from "../dom/tree.js";
import {
  clipFor,
  drawsChild,
  isIllegible,
  visibilityAround,
  visibilityInside,
  visibleText,
} from "../dom/visibility.js";
/** @import { Box } from "../dom/geometry.js" */
/** @import { Visibility } from "../dom/visibility.js" */

/** @typedef {{ element: Element, block: boolean, children: (Content | string)[] }} Content */

/** In pixels. */
const LEAST_WORD_GAP = 4;

/**
 * What a control or a picture shows in the place of text.
 * @param {Element} element
 * @param {string} role
 */
function replacementText(element, role) {
  if (CHECKED_ROLES.has(role) && !element.textContent?.trim()) {
    const isTitle = roleOf(closest(element, "th, [role=columnheader]") ?? element) === "columnheader";
    return ` ${isTitle ? nameOf(element) : (checkedState(element) ?? "")} `;
  }
  if (element.matches("input, textarea, select")) {
    if (role === "button") return nameOf(element);
    return holdsSecret(element) && rawValueOf(element) ? "••••" : rawValueOf(element);
  }
  if (role === "progressbar" || role === "meter") return rawValueOf(element);
  return role === "img" || role === "iframe" || element.localName === "svg" ? "" : undefined;
}

/**
 * Whether two inline elements that follow each other are kept apart by their style alone, as tags are, or the second is a mere mark.
 * @param {Content} first
 * @param {Content} second
 */
function areSetApart(first, second) {
  if (first.block || second.block) return false;
  if (!second.element.firstChild && second.element.getBoundingClientRect().width >= LEAST_WORD_GAP) return true;
  const [one, other] = [getComputedStyle(first.element), getComputedStyle(second.element)];
  const after = parseFloat(one.paddingInlineEnd) + parseFloat(one.marginInlineEnd);
  const before = parseFloat(other.paddingInlineStart) + parseFloat(other.marginInlineStart);
  // A gap of one of them alone may set off a search's hit in its word, or a price's cents.
  return after > 0 && before > 0 && after + before >= LEAST_WORD_GAP;
}

/**
 * @param {Element} element
 * @param {Visibility | undefined} outer
 * @param {Box} page
 * @returns {Content | undefined}
 */
function contentOf(element, outer, page) {
  if (!outer || outer.concealed || SKIPPED_TAGS.has(element.localName)) return undefined;
  const style = getComputedStyle(element);
  if (style.display === "none") return undefined;
  const box = element.getBoundingClientRect();
  const clip = clipFor(style, outer, page);
  const inside = visibilityInside(element, style, box, { ...outer, clip }, false);
  /** @type {Content} */
  const content = { element, block: !/^(inline|contents|ruby)/.test(style.display), children: [] };

  const role = roleOf(element);
  const replacement = replacementText(element, role);
  if (replacement !== undefined) {
    // A styled checkbox keeps its real input transparent.
    const shows =
      style.visibility === "visible" && showsIn(box, clip) && (!inside.concealed || CHECKED_ROLES.has(role));
    return shows ? { ...content, children: [replacement] } : undefined;
  }
  /** @type {boolean | undefined} */
  let readable = inside.concealed ? false : undefined;
  for (const child of childrenOf(element)) {
    if (!drawsChild(element, style, child)) continue;
    if (child instanceof Element) {
      const inner = contentOf(child, inside, page);
      const last = content.children.at(-1);
      if (inner && typeof last === "object" && areSetApart(last, inner)) content.children.push(" ");
      if (inner) content.children.push(inner);
    } else if (child instanceof Text && !child.data.trim()) {
      content.children.push(style.whiteSpace.startsWith("pre") ? child.data : " ");
    } else if (child instanceof Text) {
      readable ??= style.visibility === "visible" && !isIllegible(element, style, inside.backdrop);
      const text = readable ? visibleText(child, style, box, inside.clip) : "";
      const masked = [...passwords].reduce((rest, password) => rest.replaceAll(password, "••••"), text);
      content.children.push(style.whiteSpace.startsWith("pre") ? masked : masked.replace(/\s+/g, " "));
    }
  }
  if (!inside.concealed && style.visibility === "visible" && showsIn(box, clip)) {
    const [words, marks] = [generatedWords(element), numberMarks(element, style)];
    if (words.join("") + marks.join("") && !isIllegible(element, style, inside.backdrop))
      content.children = [marks[0] + words[0], ...content.children, words[1] + marks[1]];
  }
  return content;
}

/** Gives a function that reads the content of any element. It is good until the page next changes. */
export function contentReader() {
  notePasswords();
  const page = pageBox();
  /** Siblings share their visibility. @type {Map<Element | null, Visibility | undefined>} */
  const byParent = new Map();
  return (/** @type {Element} */ element) => {
    const parent = parentOf(element);
    if (!byParent.has(parent)) byParent.set(parent, visibilityAround(element, page, false));
    return contentOf(element, byParent.get(parent), page);
  };
}

/**
 * The text, with a line break between blocks. Where there is none, the names of the icons.
 * @param {Content | undefined} content
 */
export function plainText(content) {
  /** @type {(part: Content | string, icons: boolean) => string} */
  const gather = (part, icons) => {
    if (typeof part === "string") return part;
    if (icons && part.element.matches("img, svg, [role=img], button, a")) return ` ${nameOf(part.element)} `;
    const inner = part.children.map((child) => gather(child, icons)).join("");
    return part.block || part.element.localName === "br" ? `\n${inner}\n` : inner;
  };
  /** @param {string} text */
  const tidy = (text) =>
    text
      .replace(/[\ue000-\uf8ff]/g, "")
      .split("\n")
      .map(squash)
      .filter(Boolean)
      .join("\n");
  if (!content) return "";
  const drawn = () =>
    content.children.length && CELL_ROLES.has(roleOf(content.element)) ? iconsIn(content.element) : "";
  return tidy(gather(content, false)) || tidy(gather(content, true)) || drawn();
}
