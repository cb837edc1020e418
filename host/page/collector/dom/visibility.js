// What a person can see: clipping, hiding, and text that is drawn so as not to be read.

import { labelsOf } from "../../../broker/page/sensitive.js";
import {
  isOutOfFlow,
  isPageRoot,
  liesWithin,
  overlap,
  pageBox,
  scrollableBox,
  scrolls,
  showsIn,
  viewportBox,
} from "./geometry.js";
import { FIELD_ROLES, FRAME_TAGS, isFrame, roleOf } from "./roles.js";
import { drawnBox, drawnBy } from "./shapes.js";
import { isWrittenText, squash } from "./text.js";
import { runningAnimations } from "./timing.js";
import {
  allElements,
  ancestorsOf,
  childrenOf,
  closest,
  contains,
  focusedElement,
  idOf,
  isRendered,
  parentOf,
  queryRoots,
  seenRoots,
} from "./tree.js";
/** @import { Box } from "./geometry.js" */

/**
 * What an element's ancestors let a person see of it.
 * @typedef {object} Visibility
 * @property {Box} clip What is visible of the content in flow.
 * @property {Box} positionedClip The same for absolutely positioned content, which escapes unpositioned ancestors.
 * @property {boolean} concealed An ancestor is transparent or clipped away.
 * @property {string} backdrop The nearest background colour, or "" if it is not known.
 */

/**
 * Whether the style hides all that the element draws, while leaving it in the layout.
 * @param {CSSStyleDeclaration} style
 */
export function isConcealed(style) {
  if (Number(style.opacity) < 0.05 || style.filter.includes("opacity(0)")) return true;
  const clip = style.clip.match(/-?[\d.]+/g)?.map(Number);
  if (clip?.length === 4 && /absolute|fixed/.test(style.position))
    return clip[1] - clip[3] <= 1 || clip[2] - clip[0] <= 1;
  return /^(inset\((50|100)%|circle\(0)/.test(style.clipPath);
}

/**
 * The clip that holds for an element with this style.
 * @param {CSSStyleDeclaration} style
 * @param {Visibility} outer
 * @param {Box} view
 */
export function clipFor({ position }, outer, view) {
  return position === "fixed" ? view : position === "absolute" ? outer.positionedClip : outer.clip;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 * @param {Visibility} outer With the clip that holds for this element.
 * @param {boolean} viewportOnly If not, what a container can scroll to counts as visible too.
 * @returns {Visibility}
 */
export function visibilityInside(element, style, box, outer, viewportOnly) {
  let clip = outer.clip;
  if (
    style.overflow !== "visible" &&
    !/^(inline|contents|table-row)/.test(style.display.replace("inline-", "")) &&
    !isPageRoot(element)
  ) {
    const across = style.overflowX === "visible" ? { left: -Infinity, right: Infinity } : {};
    const down = style.overflowY === "visible" ? { top: -Infinity, bottom: Infinity } : {};
    // Some widgets hide their overflow and scroll it by script.
    const reachable =
      !viewportOnly &&
      showsIn(box, clip) &&
      (scrolls(element, style) || (box.height > 100 && element.scrollHeight > box.height + 1));
    clip = reachable ? scrollableBox(element, box) : overlap(clip, { ...box.toJSON(), ...across, ...down });
  }
  const color = style.backgroundColor;
  const painted = color === "rgba(0, 0, 0, 0)" ? outer.backdrop : rgbaOf(color)?.[3] === 1 ? color : "";
  return {
    clip,
    positionedClip: style.position === "static" && style.transform === "none" ? outer.positionedClip : clip,
    concealed: outer.concealed || isConcealed(style) || isBackFace(element, style),
    backdrop: style.backgroundImage === "none" ? painted : "",
  };
}

/**
 * The visibility that the ancestors of `element` give it. Undefined if one of them does not draw it at all.
 * @param {Element} element
 * @param {Box} view
 * @param {boolean} viewportOnly
 * @returns {Visibility | undefined}
 */
export function visibilityAround(element, view, viewportOnly) {
  const parent = parentOf(element);
  if (!parent) {
    const backdrop =
      getComputedStyle(element).colorScheme.includes("dark") || window !== top ? "" : "rgb(255, 255, 255)";
    return { clip: view, positionedClip: view, concealed: false, backdrop };
  }
  const outer = visibilityAround(parent, view, viewportOnly);
  const style = getComputedStyle(parent);
  if (!outer || style.display === "none" || !drawsChild(parent, style, element)) return undefined;
  const clip = clipFor(style, outer, view);
  return visibilityInside(parent, style, parent.getBoundingClientRect(), { ...outer, clip }, viewportOnly);
}

/**
 * The part of `view` in which the element's containers let it show now.
 * @param {Element} element
 * @param {Box} view
 */
export function clipOf(element, view) {
  const around = visibilityAround(element, view, true);
  return around ? clipFor(getComputedStyle(element), around, view) : view;
}

/**
 * Whether the element is the side of a card that is turned away.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isBackFace(element, style) {
  if (style.backfaceVisibility !== "hidden") return false;
  const turned = (/** @type {Element} */ at) => new DOMMatrix(getComputedStyle(at).transform).m33 < 0;
  const parent = parentOf(element);
  return (
    turned(element) !== (parent !== null && getComputedStyle(parent).transformStyle === "preserve-3d" && turned(parent))
  );
}

/**
 * @param {Element} parent
 * @param {CSSStyleDeclaration} style
 * @param {Node} child
 */
export function drawsChild(parent, style, child) {
  const folded = parent instanceof HTMLDetailsElement && !parent.open && child.nodeName !== "SUMMARY";
  return !folded && style.contentVisibility !== "hidden";
}

/**
 * @param {string} color
 * @returns {number[] | undefined} Red, green, blue and alpha.
 */
export function rgbaOf(color) {
  const numbers = color.startsWith("rgb") ? color.match(/[\d.]+/g)?.map(Number) : undefined;
  return numbers && [numbers[0], numbers[1], numbers[2], numbers[3] ?? 1];
}

/**
 * Whether text in this element is too small or too faint to read.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} backdrop The nearest background colour, or "" if a picture lies behind.
 */
export function isIllegible(element, style, backdrop) {
  if (parseFloat(style.fontSize) < 4) return true;
  if (!(element instanceof HTMLElement)) return false;
  const [ink, paper] = [rgbaOf(style.webkitTextFillColor), rgbaOf(backdrop)];
  if (!ink || !paper) return false;
  const faint = ink[3] < 0.05 || [0, 1, 2].every((at) => Math.abs(ink[at] - paper[at]) < 8);
  return faint && style.textShadow === "none" && !mayHaveBackdrop(element, backdrop);
}

/**
 * Whether something that is not its ancestor, such as a photo, may be drawn behind the element.
 * @param {Element} element
 * @param {string} backdrop
 */
export function mayHaveBackdrop(element, backdrop) {
  const box = element.getBoundingClientRect();
  const paints = (/** @type {Element} */ other, pseudo = "") => {
    const style = getComputedStyle(other, pseudo);
    const colored = ![backdrop, "rgba(0, 0, 0, 0)"].includes(style.backgroundColor) || style.backgroundImage !== "none";
    return pseudo ? colored && style.content !== "none" : colored || other.matches("img, video, canvas, svg, picture");
  };
  const behind = (/** @type {Element} */ other) =>
    !other.contains(element) && showsIn(other.getBoundingClientRect(), box);
  return ancestorsOf(element, (_, level) => level >= 6).some((at) => {
    const near = [...(at.parentElement?.querySelectorAll(":scope > *, :scope > * > *") ?? [])].slice(0, 40);
    return paints(at, "::before") || paints(at, "::after") || near.some((other) => behind(other) && paints(other));
  });
}

/**
 * The part of a text node that lies inside `clip`.
 * @param {Text} node
 * @param {CSSStyleDeclaration} style Its parent's.
 * @param {Box} parentBox
 * @param {Box} clip
 */
export function visibleText(node, style, parentBox, clip) {
  if (showsIn(parentBox, clip) && liesWithin(parentBox, clip) && style.textIndent === "0px") return node.data;
  const range = document.createRange();
  range.selectNodeContents(node);
  const box = range.getBoundingClientRect();
  if (!showsIn(box, clip)) return "";
  const text = node.data;
  if (text.length < 600 || (box.top >= clip.top && box.bottom <= clip.bottom)) return text;
  /** The first word that reaches below `y`. @param {number} y */
  const offsetAt = (y) => {
    let [low, high] = [0, text.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      range.setEnd(node, middle + 1);
      if (range.getBoundingClientRect().bottom > y) high = middle;
      else low = middle + 1;
    }
    return low === text.length
      ? low
      : low - (/\S{0,80}$/.exec(text.slice(Math.max(0, low - 80), low))?.[0].length ?? 0);
  };
  return text.slice(offsetAt(clip.top), offsetAt(clip.bottom)).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}

/**
 * Whether a person could find this element by scrolling. A hidden input counts if its label shows.
 * @param {Element} element
 * @returns {boolean}
 */
export function isVisible(element) {
  const select = element.parentElement?.closest("select");
  if (select) return isVisible(select);
  if (drawnBy(element) !== element) return isVisible(drawnBy(element));
  const box = drawnBox(element);
  const inner = () =>
    getComputedStyle(element).display === "contents" ||
    (element.localName !== "select" && [...childrenOf(element)].some((at) => at instanceof Element && isVisible(at)));
  const labels = element instanceof HTMLInputElement ? labelsOf(element) : [];
  const labelShows = labels.some((label) => isRendered(label) && label.offsetWidth > 1);
  const isFolded = (/** @type {Element} */ at) =>
    !at.clientHeight &&
    /hidden|clip/.test(getComputedStyle(at).overflowY) &&
    !isPageRoot(at) &&
    !/inline|contents/.test(getComputedStyle(at).display);
  const sized = () => (box.width > 0 && box.height > 0) || FIELD_ROLES.has(roleOf(element)) || inner();
  return (
    (isRendered(element) && sized() && !(closest(parentOf(element), isFolded) && !closest(element, isOutOfFlow))) ||
    (labelShows && /^(checkbox|radio|file)$/.test(element.getAttribute("type") ?? ""))
  );
}

/**
 * Whether a person could see the element, by scrolling at most.
 * @param {Element} element
 * @param {number} [least] Its least width and height.
 * @returns {boolean}
 */
export function isSeeable(element, least = 4) {
  if (!isRendered(element)) return false;
  const [style, page] = [getComputedStyle(element), pageBox()];
  if (style.display === "contents") {
    // Its own text, as a slot has, is drawn in the box around it.
    const box = closest(element, (at) => getComputedStyle(at).display !== "contents");
    const shows = (/** @type {Node} */ child) =>
      child instanceof Element ? isSeeable(child) : isWrittenText(child) && box !== undefined && isSeeable(box, least);
    return [...childrenOf(element)].some(shows);
  }
  const around = visibilityAround(element, page, false);
  // What is fading in will be seen.
  const fadesIn = () => runningAnimations(/^opacity/).some(({ target }) => contains(target, element));
  if (!around || ((around.concealed || isConcealed(style)) && !fadesIn())) return false;
  const clip = style.position === "fixed" ? viewportBox() : clipFor(style, around, page);
  const { left, top, right, bottom } = overlap(element.getBoundingClientRect(), clip);
  return right - left >= least && bottom - top >= least && left < 3 * Math.max(innerWidth, 1000) - scrollX;
}

/**
 * Whether the text that is written right in an element can be read on the screen.
 * @param {Element} element
 */
function isLegible(element) {
  const box = closest(element, (at) => getComputedStyle(at).display !== "contents") ?? element;
  const around = visibilityAround(box, pageBox(), false);
  const inside = around && visibilityInside(box, getComputedStyle(box), box.getBoundingClientRect(), around, false);
  return isSeeable(element) && !isIllegible(element, getComputedStyle(element), inside?.backdrop ?? "");
}

/**
 * An element's text and the names of its pictures, without what nobody can read on the screen.
 * @param {Element} element
 */
export function drawnText(element) {
  /** @type {(node: Node, parent: Element) => string} */
  const textOf = (node, parent) => {
    if (node instanceof Text) return isWrittenText(node) && isLegible(parent) ? node.data : " ";
    if (!(node instanceof Element) || node.matches("select, textarea")) return "";
    if (node instanceof HTMLImageElement) return isSeeable(node) ? ` ${node.alt} ` : "";
    const text = [...childrenOf(node)].map((child) => textOf(child, node)).join("");
    return node.localName !== "br" && /^(inline|contents)$/.test(getComputedStyle(node).display) ? text : ` ${text} `;
  };
  return squash(textOf(element, element));
}

/**
 * Whether an input in a hidden wrapper has a drawing in view that stands for it: a toggle's label, a slider's thumb,
 * or a select's box.
 * @param {Element} input
 * @param {Box} view
 */
export function hasDrawing(input, view) {
  if (!input.matches("input:is([type=checkbox], [type=radio], [type=range], [role=combobox]):only-child")) return false;
  const shows = (/** @type {Element | null | undefined} */ at) =>
    Boolean(at && showsIn(at.getBoundingClientRect(), view) && isSeeable(at, 1));
  const wrapper = input.parentElement;
  if (input.matches("[type=range]")) return Number(wrapper?.offsetWidth) <= 1 && shows(wrapper?.parentElement);
  const labels = labelsOf(input);
  const isSelectsBox = (/** @type {Element} */ at) =>
    !labels.some((label) => contains(at, label)) && getComputedStyle(at).cursor === "pointer" && shows(at);
  const hasBox = () => ancestorsOf(wrapper, (_, level) => level >= 3).some(isSelectsBox);
  return labels.some(shows) && (!input.matches("[role=combobox]") || hasBox());
}

/**
 * Whether a text box lets each press through to the box around it, which looks like a button.
 * @param {Element} box
 */
export function passesPressOn(box) {
  if (!(box instanceof HTMLInputElement) || box.type !== "text" || box.role || box === focusedElement()) return false;
  const [own, outer] = [box, box.parentElement ?? box].map((at) => getComputedStyle(at));
  return (
    own.pointerEvents === "none" && outer.pointerEvents !== "none" && outer.cursor === "pointer" && isSeeable(box, 8)
  );
}

/**
 * Whether a text box only shows what has been chosen in the picker that a press on it opens.
 * @param {Element} box
 */
export const onlyShowsValue = (box) =>
  /^(select|choose|pick)\b/i.test(box.getAttribute("placeholder") ?? "") && passesPressOn(box);

/** Of several `dialog` elements, only the top one can hold the focus. Otherwise the last is taken to be on top. */
export function openModal() {
  const modals = queryRoots("dialog:modal, [aria-modal=true]").filter(isVisible);
  const focused = modals.length > 1 ? closest(focusedElement(), "dialog:modal") : undefined;
  const onTop = focused ? modals.filter((modal) => contains(focused, modal)) : modals;
  return onTop.at(-1);
}

/** The frames in this document that a person can see. */
export function childFrames() {
  const frames = seenRoots.size ? allElements() : [...document.querySelectorAll(FRAME_TAGS)];
  return frames.filter(isFrame).filter(isVisible).map(idOf);
}

/** @param {Element} element */
export function isRed(element) {
  const [red, green, blue] = rgbaOf(getComputedStyle(element).color) ?? [0, 0, 0];
  return red > 130 && green < red * 0.5 && blue < red * 0.55;
}
