// What a style sheet shows only while the pointer is over its row, such as that row's buttons.

import { rowOf } from "./identity.js";
import { cachedForNow } from "./timing.js";
import { closest, parentOf } from "./tree.js";
import { isSeeable } from "./visibility.js";

const HOVER = /(?<!\\):hover\b/g;
const PLACING = ["position", "left", "right", "transform", "width", "max-height", "max-width"];

/** @type {WeakMap<CSSStyleSheet, { count: number, selectors: string[] }>} */
const knownSheets = new WeakMap();

/** @param {CSSStyleDeclaration} style */
function mayReveal(style) {
  const shows = /^(?!none)./.test(style.display) || style.visibility === "visible" || Number(style.opacity) > 0;
  return shows || PLACING.some((name) => style.getPropertyValue(name));
}

/**
 * @param {CSSRuleList} rules
 * @param {string} outer The selector of the rule in which these are nested.
 * @returns {string[]}
 */
function revealingSelectors(rules, outer) {
  return [...rules].flatMap((rule) => {
    const own = rule instanceof CSSStyleRule ? rule.selectorText.replaceAll("&", `:is(${outer})`) : outer;
    const inner = "cssRules" in rule ? revealingSelectors(/** @type {CSSRuleList} */ (rule.cssRules), own) : [];
    const reveals = own.includes(":hover") && "style" in rule && mayReveal(/** @type {CSSStyleRule} */ (rule).style);
    return reveals ? [`:is(${own.replace(HOVER, ":is(*)")})`, ...inner] : inner;
  });
}

/** @param {CSSStyleSheet} sheet */
function selectorsOf(sheet) {
  try {
    const count = sheet.cssRules.length;
    if (knownSheets.get(sheet)?.count !== count)
      knownSheets.set(sheet, { count, selectors: revealingSelectors(sheet.cssRules, "*") });
  } catch {
    // The rules of another site's sheet cannot be read.
  }
  return knownSheets.get(sheet)?.selectors ?? [];
}

/** The elements that a rule for `:hover` may bring into view. */
export const revealedByHover = cachedForNow(() => {
  const selector = [...document.styleSheets].flatMap(selectorsOf).join();
  return new Set(selector ? document.querySelectorAll(selector) : []);
});

/**
 * What to point at so that an element of a row shows. A site's own menus are left for the agent to open.
 * @param {Element} element
 */
export function hoverHostOf(element) {
  if (closest(element, "nav, header, [role=navigation], [role=menubar]") || isSeeable(element)) return undefined;
  const row = rowOf(element);
  const host = row && closest(parentOf(element), (at) => at === row || isSeeable(at));
  return host && isSeeable(host) ? host : undefined;
}
