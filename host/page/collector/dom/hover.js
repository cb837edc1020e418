// What a style sheet shows only while the pointer is over its row, such as that row's buttons.

import { rowOf } from "./identity.js";
import { cachedForNow } from "./timing.js";
import { closest, parentOf } from "./tree.js";
import { isSeeable } from "./visibility.js";

/** @typedef {{ selector: string, style: CSSStyleDeclaration }} HoverRule */

const HOVER = /(?<!\\):hover\b/g;
/** A rule for what lies inside or beside the hovered element, and not for that element itself. */
const HOVER_OF_ANOTHER = /(?<!\\):hover\b[^,]*?[\s>+~][^\s,]/;
const PLACING = ["opacity", "position", "left", "right", "transform", "width", "max-height", "max-width"];

/** @type {WeakMap<CSSStyleSheet, { count: number, rules: HoverRule[] }>} */
const knownSheets = new WeakMap();

/**
 * @param {CSSRuleList} rules
 * @param {string} outer The selector of the rule in which these are nested.
 * @returns {HoverRule[]}
 */
function hoverRulesIn(rules, outer) {
  return [...rules].flatMap((rule) => {
    const own = rule instanceof CSSStyleRule ? rule.selectorText.replaceAll("&", `:is(${outer})`) : outer;
    const inner = "cssRules" in rule ? hoverRulesIn(/** @type {CSSRuleList} */ (rule.cssRules), own) : [];
    if (!("style" in rule && HOVER_OF_ANOTHER.test(own))) return inner;
    return [
      { selector: `:is(${own.replace(HOVER, ":is(*)")})`, style: /** @type {CSSStyleRule} */ (rule).style },
      ...inner,
    ];
  });
}

/** @param {CSSStyleSheet} sheet */
function hoverRulesOf(sheet) {
  try {
    const count = sheet.cssRules.length;
    if (knownSheets.get(sheet)?.count !== count)
      knownSheets.set(sheet, { count, rules: hoverRulesIn(sheet.cssRules, "*") });
  } catch {
    // The rules of another site's sheet cannot be read.
  }
  return knownSheets.get(sheet)?.rules ?? [];
}

/** Gives the test of whether a rule for `:hover` undoes whatever may hide an element. */
export const revealedByHover = cachedForNow(() => {
  const rules = [...document.styleSheets].flatMap(hoverRulesOf);
  /** @param {(style: CSSStyleDeclaration) => unknown} reveals */
  const matching = (reveals) => {
    const selector = rules.flatMap(({ selector, style }) => (reveals(style) ? selector : [])).join();
    return new Set(selector ? document.querySelectorAll(selector) : []);
  };
  const displayed = matching((style) => /^(?!none)./.test(style.display));
  const madeVisible = matching((style) => style.visibility === "visible");
  const placed = matching((style) => PLACING.some((name) => style.getPropertyValue(name)));
  return (/** @type {Element} */ element) => {
    if (!displayed.has(element) && !madeVisible.has(element) && !placed.has(element)) return false;
    const { display, visibility } = getComputedStyle(element);
    return (
      (display !== "none" || (displayed.has(element) && !element.hasAttribute("hidden"))) &&
      (visibility === "visible" || madeVisible.has(element))
    );
  };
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
