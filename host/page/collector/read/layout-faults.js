// What is too wide for the viewport, and what is too faint to read.

import { isPageRoot, pageBox, pageScroller } from "../dom/geometry.js";
import { childrenOf, isRendered, OWN_TAGS, parentOf } from "../dom/tree.js";
import { isSeeable, mayHaveBackdrop } from "../dom/visibility.js";
import { describe } from "./lines.js";

const MAX_NAMED_FAULTS = 3;
const MAX_EXAMINED_ELEMENTS = 20_000;
/** WCAG asks for 4.5. Much text that is only pale has less, and can still be read. */
const LEAST_CONTRAST = 2;

/**
 * Walks the drawn elements. `visit` returns whether to go inside.
 * @param {(element: Element) => boolean} visit
 */
function walkDrawn(visit) {
  /** @type {Element[]} */
  const stack = document.body ? [document.body] : [];
  for (let count = 0, element; (element = stack.pop()) && count < MAX_EXAMINED_ELEMENTS; count++) {
    if (OWN_TAGS.has(element.localName) || !isRendered(element) || !visit(element)) continue;
    for (const child of [...childrenOf(element)].reverse()) if (child instanceof Element) stack.push(child);
  }
}

/** @param {number} width The viewport's. */
function elementsStickingOut(width) {
  /** @type {Element[]} */
  const found = [];
  const startsAtRight = pageBox().left === -Infinity;
  walkDrawn((element) => {
    const [style, box] = [getComputedStyle(element), element.getBoundingClientRect()];
    if (isPageRoot(element)) return true;
    if (style.position === "fixed") return false;
    const clips = style.overflowX !== "visible";
    const spills = !clips && !element.firstElementChild && element.scrollWidth > element.clientWidth;
    const reach = spills ? element.scrollWidth : box.width;
    const sticksOut = startsAtRight ? box.right - reach + scrollX < -1 : box.left + reach + scrollX > width + 1;
    if (sticksOut) found.push(element);
    return !sticksOut && !clips;
  });
  return found;
}

/** Mixes colours of any notation, by drawing them over each other. */
function makeMixer() {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  return (/** @type {string[]} */ colours) => {
    if (!context) return [];
    for (const colour of colours) {
      context.fillStyle = colour;
      context.fillRect(0, 0, 1, 1);
    }
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  };
}

/**
 * The colours behind an element, from the back. There are none if a picture is among them.
 * @param {Element} element
 */
function coloursBehind(element) {
  const colours = [];
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) {
    const style = getComputedStyle(at);
    if (style.backgroundImage !== "none" || style.filter !== "none") return undefined;
    colours.unshift(style.backgroundColor);
  }
  const declared = getComputedStyle(document.documentElement).colorScheme.replace("normal", "");
  const scheme = declared || (document.querySelector("meta[name=color-scheme]")?.getAttribute("content") ?? "");
  const isDark = /dark/.test(scheme) && (!/light/.test(scheme) || matchMedia("(prefers-color-scheme: dark)").matches);
  return [isDark ? "#121212" : "#ffffff", ...colours];
}

/** @param {number[]} colour */
function luminanceOf(colour) {
  const [red, green, blue] = colour.map((it) => (it <= 10 ? it / 3294 : ((it / 255 + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** Each element whose own text is too faint, with its colours in words. */
function faintTexts() {
  /** @type {[Element, string][]} */
  const found = [];
  const mix = makeMixer();
  const hex = (/** @type {number[]} */ colour) => `#${colour.map((it) => it.toString(16).padStart(2, "0")).join("")}`;
  walkDrawn((element) => {
    if (!(element instanceof HTMLElement) || element.matches(":disabled, [aria-disabled=true]")) return false;
    const hasText = [...childrenOf(element)].some((child) => child instanceof Text && child.data.trim());
    const behind = (hasText || element.matches("input:not([type=checkbox], [type=radio])")) && coloursBehind(element);
    if (!behind) return true;
    const style = getComputedStyle(element);
    const [paper, ink] = [mix(behind), mix([...behind, style.webkitTextFillColor])];
    const [darker, lighter] = [paper, ink].map(luminanceOf).sort((a, b) => a - b);
    const contrast = (lighter + 0.05) / (darker + 0.05);
    const isPlain = () => style.textShadow === "none" && !mayHaveBackdrop(element, `rgb(${paper.join(", ")})`);
    if (contrast < LEAST_CONTRAST && isSeeable(element) && isPlain())
      found.push([element, `${hex(ink)} on ${hex(paper)}, contrast ${contrast.toFixed(1)}`]);
    return true;
  });
  return found;
}

/** @param {boolean} withContrast */
export function layoutFaults(withContrast) {
  const { scrollWidth, clientWidth } = pageScroller();
  const excess = scrollWidth - clientWidth > 1 ? scrollWidth - clientWidth : 0;
  const faint = withContrast ? faintTexts() : [];
  return {
    excess,
    stickingOut: excess ? elementsStickingOut(clientWidth).slice(0, MAX_NAMED_FAULTS).map(describe) : [],
    faint: faint.slice(0, MAX_NAMED_FAULTS).map(([element, colours]) => [describe(element), colours]),
    faintCount: faint.length,
    hasViewportTag: document.querySelector("meta[name=viewport]") !== null,
  };
}
