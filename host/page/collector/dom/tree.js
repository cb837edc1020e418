// The document as it is drawn: through shadow roots and slots, with a number for each element that Rust may name.

/** Elements of pillion's own, which no snapshot shows. */
const OWN_TAGS = new Set(["pillion-overlay", "pillion-marks"]);

/** Ids start from a random base, so that an id from another document finds nothing here. */
const DOCUMENT_ID = crypto.getRandomValues(new Uint32Array(1))[0] >>> 5;
let lastId = DOCUMENT_ID * 2 ** 26;
/** @type {WeakMap<Element, number>} */
const ids = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map();
let sweepAt = 1000;

/** Closed shadow roots that the engine has opened for us. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @param {Element} element */
function idOf(element) {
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
function isOwnId(id) {
  return Math.floor(id / 2 ** 26) === DOCUMENT_ID;
}

/**
 * The element with this id, if it is still in the document.
 * @param {number} id
 */
function byId(id) {
  const element = elements.get(id)?.deref();
  return element?.isConnected ? element : undefined;
}

/** @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
function childrenOf(element) {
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
function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = [...(closedRoots.get(parent)?.querySelectorAll("slot") ?? [])];
  return node.assignedSlot ?? slots.find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * The nearest of `element` and its ancestors that passes `test`.
 * @param {Element | null | undefined} element
 * @param {(ancestor: Element) => unknown} test
 */
function closest(element, test) {
  for (let at = element; at; at = parentOf(at)) if (test(at)) return at;
  return undefined;
}

/**
 * Makes a `closest` for one test, with a cache that lasts until the next microtask. So each ancestor is tested only once,
 * however many elements ask.
 * @param {(ancestor: Element) => unknown} test
 */
function closestFinder(test) {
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
function contains(outer, inner) {
  return closest(inner, (ancestor) => ancestor === outer) !== undefined;
}

/**
 * Every element below `root`, those in shadow roots too.
 * @param {Document | ShadowRoot | Element} root
 * @param {Element[]} found
 */
function allElements(root = document, found = []) {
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

function focusedElement() {
  return deepest((root) => root.activeElement);
}

/**
 * @param {number} x
 * @param {number} y
 */
function elementAt(x, y) {
  return deepest((root) => root.elementFromPoint(x, y));
}

/**
 * The elements that an attribute such as `aria-labelledby` names.
 * @param {Element} element
 * @param {string} attribute
 * @returns {Element[]}
 */
function referenced(element, attribute) {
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
function isRendered(element) {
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

/** @param {string} text */
function squash(text) {
  return text
    .replace(/[\u200b\ufeff\u00ad]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

/**
 * Cuts text between words where it can, so that no half of a secret is left for the mask to miss.
 * @param {string} text
 * @param {number} max
 */
function cut(text, max) {
  if (text.length <= max) return text;
  const space = text.lastIndexOf(" ", max);
  return `${text.slice(0, space > max - 80 && space > 0 ? space : max).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Scriptless documents run our listeners but no timers and no frame callbacks. */
const SCRIPTLESS = matchMedia("(scripting: none)").matches;

/**
 * Resolves at the next frame. A frame that is out of view may get none, so it does not wait long.
 * @returns {Promise<void>}
 */
async function nextFrame() {
  if (SCRIPTLESS) return;
  await new Promise((done) => {
    requestAnimationFrame(done);
    setTimeout(done, 100);
  });
  if (isTakenOver()) await yieldToPerson();
}

/** Asks the guard, which knows of the person's press before the broker does. */
function isTakenOver() {
  return !dispatchEvent(new Event("pillion-step", { cancelable: true }));
}

/**
 * Fails the current step because the person has taken over, unless the guard learns within 150 ms that the agent has the
 * tab after all. The second wait lets the broker answer the call first, with "the tab is paused".
 */
async function yieldToPerson() {
  await new Promise((done) => setTimeout(done, 150));
  if (!isTakenOver()) return;
  await new Promise((done) => setTimeout(done, 1000));
  throw new Error("The user has taken over");
}

/** A page draws what a scroll brings into view in the frame after the one that tells it of the scroll. */
async function twoFrames() {
  await nextFrame();
  await nextFrame();
}
