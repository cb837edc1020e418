// What a person can see: clipping, scrolling, and text that is drawn so as not to be read.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

/**
 * What an element's ancestors let a person see of it.
 * @typedef {object} Visibility
 * @property {Box} clip What is visible of the content in flow.
 * @property {Box} positionedClip The same for absolutely positioned content, which escapes unpositioned ancestors.
 * @property {boolean} concealed An ancestor is transparent or clipped away.
 * @property {string} backdrop The nearest background colour, or "" if it is not known.
 */

/** @returns {Box} */
function viewportBox() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/**
 * All that scrolling can bring into view, of the page or of a container with this box.
 * @param {Element} scroller
 * @param {Box} box
 * @returns {Box}
 */
function scrollableBox(scroller, box) {
  // Scroll offsets run negative in right-to-left and reversed containers.
  const style = getComputedStyle(scroller === document.scrollingElement ? (document.body ?? scroller) : scroller);
  const backwards = style.direction === "rtl" || style.flexDirection.endsWith("reverse");
  return {
    left: backwards ? -Infinity : box.left - scroller.scrollLeft,
    top: backwards ? -Infinity : box.top - scroller.scrollTop,
    right: Infinity,
    bottom: Infinity,
  };
}

function pageBox() {
  return scrollableBox(document.scrollingElement ?? document.documentElement, viewportBox());
}

/**
 * @param {Box} a
 * @param {Box} b
 * @returns {Box}
 */
function overlap(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/**
 * Whether more than a speck of `box` lies inside `clip`.
 * @param {Box} box
 * @param {Box} clip
 */
function showsIn(box, clip) {
  const { left, top, right, bottom } = overlap(box, clip);
  return right - left > 1 && bottom - top > 1;
}

/**
 * @param {Box} box
 * @param {Box} clip
 */
function liesWithin(box, clip) {
  return box.left >= clip.left && box.top >= clip.top && box.right <= clip.right && box.bottom <= clip.bottom;
}

/**
 * Whether the element's overflow is the viewport's, so that it neither clips nor scrolls by itself.
 * @param {Element} element
 */
function isPageRoot(element) {
  const root = document.documentElement;
  return element === root || (element === document.body && getComputedStyle(root).overflow === "visible");
}

/**
 * Whether the element has more content than it shows, and a person can scroll to it.
 * @param {Element} element
 */
function scrolls(element, style = getComputedStyle(element)) {
  if (style.overflow === "visible" || isPageRoot(element)) return false;
  const down = /auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 1;
  return down || (/auto|scroll/.test(style.overflowX) && element.scrollWidth > element.clientWidth + 1);
}

/**
 * Whether the style hides all that the element draws, while leaving it in the layout.
 * @param {CSSStyleDeclaration} style
 */
function isConcealed(style) {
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
function clipFor({ position }, outer, view) {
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
function visibilityInside(element, style, box, outer, viewportOnly) {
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
function visibilityAround(element, view, viewportOnly) {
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
function clipOf(element, view) {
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
function drawsChild(parent, style, child) {
  const folded = parent instanceof HTMLDetailsElement && !parent.open && child.nodeName !== "SUMMARY";
  return !folded && style.contentVisibility !== "hidden";
}

/**
 * @param {string} color
 * @returns {number[] | undefined} Red, green, blue and alpha.
 */
function rgbaOf(color) {
  const numbers = color.startsWith("rgb") ? color.match(/[\d.]+/g)?.map(Number) : undefined;
  return numbers && [numbers[0], numbers[1], numbers[2], numbers[3] ?? 1];
}

/**
 * Whether text in this element is too small or too faint to read.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} backdrop The nearest background colour, or "" if a picture lies behind.
 */
function isIllegible(element, style, backdrop) {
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
function mayHaveBackdrop(element, backdrop) {
  const box = element.getBoundingClientRect();
  const paints = (/** @type {Element} */ other, pseudo = "") => {
    const style = getComputedStyle(other, pseudo);
    const colored = ![backdrop, "rgba(0, 0, 0, 0)"].includes(style.backgroundColor) || style.backgroundImage !== "none";
    return pseudo ? colored && style.content !== "none" : colored || other.matches("img, video, canvas, svg, picture");
  };
  let levels = 0;
  return Boolean(
    closest(element, (at) => {
      if (++levels > 6) return false;
      const near = [...(at.parentElement?.querySelectorAll(":scope > *, :scope > * > *") ?? [])].slice(0, 40);
      const behind = (/** @type {Element} */ other) =>
        !other.contains(element) && showsIn(other.getBoundingClientRect(), box);
      return paints(at, "::before") || paints(at, "::after") || near.some((other) => behind(other) && paints(other));
    }),
  );
}

/**
 * The part of a text node that lies inside `clip`.
 * @param {Text} node
 * @param {CSSStyleDeclaration} style Its parent's.
 * @param {Box} parentBox
 * @param {Box} clip
 */
function visibleText(node, style, parentBox, clip) {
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
 * How much of a container lies out of view on each side.
 * @param {Element} scroller
 */
function scrollExtent(scroller) {
  const { scrollTop, scrollLeft, scrollHeight, scrollWidth, clientHeight, clientWidth } = scroller;
  const above = scrollTop < 0 ? scrollHeight - clientHeight + scrollTop : scrollTop;
  const left = scrollLeft < 0 ? scrollWidth - clientWidth + scrollLeft : scrollLeft;
  const pixels = (/** @type {number} */ amount) => (amount > 1.5 ? Math.round(amount) : 0);
  return {
    above: pixels(above),
    below: pixels(scrollHeight - clientHeight - above),
    left: pixels(left),
    right: pixels(scrollWidth - clientWidth - left),
  };
}
