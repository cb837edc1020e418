// Clues to what an element is for, where it has no name.

import { isEditingHost } from "./roles.js";
import { cut, sourceText, squash } from "./text.js";
import { ancestorsOf } from "./tree.js";

const ICON_CLASS = /(^|[-_])(icon|fa|bi|mdi|lucide|glyphicon)[-_]\w/;
/** Names that a build tool has made up: a known prefix, a mix of letters and digits, or letters in random case. */
const MADE_UP_NAME =
  /^(css|sc|jsx|jss|svelte|astro|ng|emotion|ember)[-_\d]|(^|[-_:])(?=[a-zA-Z\d]{5})[a-zA-Z]*\d+[a-zA-Z]|^(?=.{5,8}$)[a-z]{1,3}[A-Z]+[a-z]{0,2}[A-Z]|[:[«]/;
/** Names that only set a style. */
const STYLING_NAME =
  /^-?([pm][xytrblse]?|w|h|gap|text|bg|flex|grid|items|justify|rounded|border|cursor|inline|d|transition|duration|ease|shadow|ring|outline|font|leading|opacity|resize|notranslate)(-|$)/;

/**
 * The classes that a person has chosen for their meaning. A CSS module's hash is left off.
 * @param {Element} element
 */
export function meaningfulClasses(element) {
  const names = [...element.classList].map((name) => name.replace(/__(?=[\w-]*[\dA-Z])[\w-]{5}$/, ""));
  return names.filter((name) => ICON_CLASS.test(name) || !(MADE_UP_NAME.test(name) || STYLING_NAME.test(name)));
}

/** @param {Element} element */
const iconParts = (element) => [element, ...element.querySelectorAll("svg, use, img, i, span")].slice(0, 6);

/** @param {Element} element */
function ownHint(element) {
  const parts = iconParts(element);
  /** @type {(name: string, holders?: Element[]) => string | null | undefined} */
  const attribute = (name, holders = parts) => holders.map((part) => part.getAttribute(name)).find(Boolean);
  const classes = parts.flatMap(meaningfulClasses);
  const icon = classes.findLast((name) => ICON_CLASS.test(name));
  const address = attribute("src") ?? parts.find((part) => part.localName === "use")?.getAttribute("href");
  const file = /^(blob|data):/.test(address ?? "") ? undefined : address?.replace(/^.*#|^[^?]*\//s, "");
  const hint = attribute("title") ?? attribute("data-icon") ?? attribute("data-testid") ?? icon ?? attribute("name");
  const id = MADE_UP_NAME.test(attribute("id") ?? "") ? undefined : attribute("id");
  const wrappers = ancestorsOf(element.parentElement, (at, level) => level >= 3 || at.childElementCount > 1);
  // A disabled button gets no pointer, so its tooltip is on a box around it.
  const tooltip = attribute(
    "aria-label",
    wrappers.slice(0, 1).filter((at) => at.localName === "span"),
  );
  return tooltip ?? hint ?? file ?? id ?? attribute("data-testid", wrappers) ?? classes.slice(0, 2).join(" ");
}

/**
 * A clue to the purpose of a control that has no name. If a neighbour would get the same, its other classes are added,
 * or else a word from its data.
 * @param {Element} element
 */
export function hintOf(element) {
  const visible = element.matches("input, textarea, select") ? "" : sourceText(element);
  if (visible && !isEditingHost(element)) return cut(visible, 60);
  const hint = ownHint(element);
  const [before, after] = [element.previousElementSibling, element.nextElementSibling];
  // Two arrows often have a title between them.
  const neighbours = [before, after, before?.previousElementSibling, after?.nextElementSibling];
  const twin = neighbours.find((other) => other?.localName === element.localName && ownHint(other) === hint);
  if (!twin) return cut(hint, 60);
  const shared = iconParts(twin).flatMap(meaningfulClasses);
  const own = iconParts(element)
    .flatMap(meaningfulClasses)
    .filter((name) => !shared.includes(name));
  if (own.length) return cut(squash(`${hint} ${own.slice(0, 2).join(" ")}`), 60);
  const isTelling = (/** @type {Attr} */ { name, value }) =>
    /^data-(?!state|hover|focus|active)/.test(name) &&
    /^[a-z]{2,15}$/.test(value) &&
    !/^(true|false)$/.test(value) &&
    twin.getAttribute(name) !== value;
  return cut(squash(`${[...element.attributes].find(isTelling)?.value ?? ""} ${hint}`), 60);
}

/**
 * What the icons of a style sheet stand for, in a cell that shows nothing else.
 * @param {Element} cell
 */
export function iconsIn(cell) {
  if (!cell.firstElementChild) return "";
  if (/^(true|false)$/.test(cell.ariaChecked ?? "")) return cell.ariaChecked ?? "";
  const shows = (/** @type {Element} */ icon) =>
    icon.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && icon.getBoundingClientRect().width > 1;
  const meaning = (/** @type {Element} */ icon) =>
    icon.getAttribute("aria-label") ??
    icon.getAttribute("title") ??
    [...icon.classList].filter((name) => ICON_CLASS.test(name) && !/load|spin|solid|regular/.test(name)).join(" ");
  const icons = [...cell.querySelectorAll("i:empty, span:empty")].slice(0, 5).filter(shows);
  return cut(squash(icons.map(meaning).join(" ")), 100);
}
