// The document as it is drawn: through shadow roots and slots, with a number for each element that Rust may name.

import { areaAt } from "./shapes.js";

const IS_FIREFOX = "mozInnerScreenX" in window;

/** Elements of pillion's own, which no snapshot shows. */
export const OWN_TAGS = new Set(["pillion-overlay", "pillion-marks"]);

/** Ids start from a random base, so that an id from another document finds nothing here. */
export const DOCUMENT_ID = crypto.getRandomValues(new Uint32Array(1))[0] >>> 5;
let lastId = DOCUMENT_ID * 2 ** 26;
/** @type {WeakMap<Element, number>} */
const ids = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map();
let sweepAt = 1000;

/** Closed shadow roots that the engine has opened for us. @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** @param {Element} element */
export function idOf(element) {
  let id = ids.get(element);
  if (id === undefined) {
    ids.set(element, (id = ++lastId));
    elements.set(id, new WeakRef(element));
  }
  if (elements.size > sweepAt) {
    for (const [known, reference] of elements) if (!reference.deref()) elements.delete(known);
    sweepAt = 2 * elements.size + 1000;
  }
  return id;
}

/** @param {number} id */
export function isOwnId(id) {
  return Math.floor(id / 2 ** 26) === DOCUMENT_ID;
}

/**
 * The element with this id, if it is still in the document.
 * @param {number | null} id
 */
export function byId(id) {
  const element = id === null ? undefined : elements.get(id)?.deref();
  return element?.isConnected ? element : undefined;
}

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/**
 * Like `childrenOf`, for a reader that may need only the first few of thousands.
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
export function lazyChildrenOf(element) {
  const isLarge = !(element instanceof HTMLSlotElement) && element.childElementCount > 50;
  return isLarge ? (shadowOf(element) ?? element).childNodes : childrenOf(element);
}

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
export function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/**
 * @param {Element | Text} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = [...(closedRoots.get(parent)?.querySelectorAll("slot") ?? [])];
  return node.assignedSlot ?? slots.find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * The nearest of `element` and its ancestors that matches a selector or passes a test.
 * @param {Element | null | undefined} element
 * @param {string | ((ancestor: Element) => unknown)} test
 */
export function closest(element, test) {
  for (let at = element; at; at = parentOf(at)) if (typeof test === "string" ? at.matches(test) : test(at)) return at;
  return undefined;
}

/**
 * The element and its ancestors, the nearest first. The list ends before the first one that `ends` it.
 * @param {Element | null} element
 * @param {(ancestor: Element, level: number) => unknown} [ends]
 */
export function ancestorsOf(element, ends) {
  const found = [];
  for (let at = element; at && !ends?.(at, found.length); at = parentOf(at)) found.push(at);
  return found;
}

/**
 * Makes a `closest` for one test, with a cache that lasts until the next microtask. So each ancestor is tested only
 * once, however many elements ask.
 * @param {(ancestor: Element) => unknown} test
 */
export function closestFinder(test) {
  /** @type {Map<Element, Element | undefined>} */
  const known = new Map();
  return (/** @type {Element | null} */ element) => {
    if (!known.size) queueMicrotask(() => known.clear());
    const passed = [];
    let at = element;
    for (; at && !known.has(at) && !test(at); at = parentOf(at)) passed.push(at);
    const found = at && known.has(at) ? known.get(at) : (at ?? undefined);
    for (const inner of passed) known.set(inner, found);
    return found;
  };
}

/**
 * Like `Node.contains`, but through shadow roots and slots.
 * @param {Element} outer
 * @param {Element | null | undefined} inner
 */
export function contains(outer, inner) {
  return closest(inner, (ancestor) => ancestor === outer) !== undefined;
}

/**
 * Every element below `root`, those in shadow roots too.
 * @param {Document | ShadowRoot | Element} root
 * @param {Element[]} found
 */
export function allElements(root = document, found = []) {
  const own = root instanceof Element && shadowOf(root);
  if (own) allElements(own, found);
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const element = /** @type {Element} */ (walker.currentNode);
    found.push(element);
    const shadow = shadowOf(element);
    if (shadow) allElements(shadow, found);
  }
  return found;
}

/** Every element but pillion's own. */
export function pageElements() {
  return allElements().filter((element) => !OWN_TAGS.has(element.localName));
}

/**
 * Runs `ask` on the document, then on the shadow root of its result, and so on. Returns the innermost result.
 * @param {(root: Document | ShadowRoot) => Element | null} ask
 */
function deepest(ask) {
  let element = ask(document);
  for (;;) {
    const shadow = element && shadowOf(element);
    const inner = shadow && ask(shadow);
    if (!inner || inner === element || inner.getRootNode() !== shadow) return element;
    element = inner;
  }
}

export function focusedElement() {
  return deepest((root) => root.activeElement);
}

/**
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  const hit = deepest((root) => root.elementFromPoint(x, y));
  // Firefox names the image, and not its area.
  return (hit instanceof HTMLImageElement && IS_FIREFOX && areaAt(hit, { x, y })) || hit;
}

/**
 * The elements that an attribute such as `aria-labelledby` names.
 * @param {Element} element
 * @param {string} attribute
 * @returns {Element[]}
 */
export function referenced(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return (element.getAttribute(attribute) ?? "").split(/\s+/).flatMap((id) => (id && root.getElementById(id)) || []);
}

/** The answers for `display: contents`, which depend on the parent, until the next microtask. @type {Map<Element, boolean>} */
const renderedCache = new Map();

/**
 * Whether an element takes part in layout and is not hidden. It may still be transparent, tiny or scrolled away.
 * @param {Element} element
 * @returns {boolean}
 */
export function isRendered(element) {
  const known = renderedCache.get(element);
  if (known !== undefined) return known;
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const parent = parentOf(element);
  if (!parent || getComputedStyle(element).display !== "contents") return false;
  const rendered = isRendered(parent);
  if (!renderedCache.size) queueMicrotask(() => renderedCache.clear());
  renderedCache.set(element, rendered);
  return rendered;
}

/** The shadow roots met so far, whose animations the document does not list. @type {Set<ShadowRoot>} */
export const seenRoots = new Set();

/** @param {string} selector */
export function queryRoots(selector) {
  return [document, ...seenRoots].flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** A blank frame has the origin of the document that made it, so that origin is given as its address. */
export function documentUrl() {
  return location.protocol === "about:" && origin !== "null" ? origin : location.href;
}
