// What is drawn on a page for the length of one screenshot: covers over secrets, and labels on refs.

import { highlight } from "../act/hit-target.js";
import { holdsSecret, notePasswords, passwords } from "../dom/names.js";
import { allElements, byId, childrenOf, closest } from "../dom/tree.js";
import { childFrames } from "../dom/visibility.js";

const LABEL_STYLE = "padding:0 2px;font:bold 11px/12px sans-serif;color:#fff;background:#d0006f";

/** @type {Element | undefined} */
let marks;

/** The containers that have scrolled since the last screenshot. @type {WeakSet<EventTarget>} */
let scrolledSinceScreenshot = new WeakSet();
/** @type {Animation | undefined} */
let widthPin;

/** @param {Event} event */
function noteScroll({ target }) {
  // The top document's own position is compared by the caller.
  if (target && !(target === document && window === top)) scrolledSinceScreenshot.add(target);
}

/** @param {Element} element */
export function hasMovedSinceScreenshot(element) {
  return scrolledSinceScreenshot.has(document) || Boolean(closest(element, (at) => scrolledSinceScreenshot.has(at)));
}

/** The browser hides the scrollbar to capture past the viewport. This keeps the page from spreading into its place. */
export function pinWidth() {
  const root = document.documentElement;
  const pinned = { boxSizing: "border-box", maxWidth: `${root.getBoundingClientRect().width}px` };
  widthPin = root.animate([pinned, pinned], 20_000);
}

export function clearMarks() {
  widthPin?.cancel();
  marks?.remove();
  marks = undefined;
}

/**
 * The fields and texts that hold a secret in the clear, whether they show or not.
 * @param {string[]} secrets
 */
function secretPlaces(secrets) {
  notePasswords();
  const tight = (/** @type {string} */ text) => text.toLowerCase().replace(/[\s-]/g, "");
  const needles = [...secrets, ...passwords].map(tight).filter(Boolean);
  const hasSecret = (/** @type {string} */ text) =>
    needles.length > 0 && needles.some((needle) => tight(text).includes(needle));
  /** @type {(Element | Range)[]} */
  const places = [];
  const addText = (/** @type {Node} */ node) => {
    const range = document.createRange();
    range.selectNodeContents(node);
    places.push(range);
  };
  for (const element of allElements()) {
    if (element.matches("script, style, noscript, input[type=hidden]")) continue;
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
      const legible = element.type !== "password" && element.value !== "";
      if ((legible && (holdsSecret(element) || hasSecret(element.value))) || hasSecret(element.placeholder))
        places.push(element);
    } else if (element instanceof HTMLSelectElement) {
      if (hasSecret(element.textContent ?? "")) places.push(element);
    } else if (
      needles.length &&
      hasSecret(element.textContent ?? "") &&
      ![...element.querySelectorAll(":scope > *")].some((inner) => hasSecret(inner.textContent ?? ""))
    ) {
      addText(element);
    } else if (needles.length) {
      for (const child of childrenOf(element)) if (child instanceof Text && hasSecret(child.data)) addText(child);
    }
  }
  return places;
}

/**
 * A cover for each box in which a secret can be read, and for each of these frames.
 * @param {string[]} secrets
 * @param {number[]} frames
 */
function makeCovers(secrets, frames) {
  const rects = secretPlaces(secrets).flatMap((place) => [...place.getClientRects()]);
  const frameBoxes = frames.flatMap((id) => byId(id)?.getBoundingClientRect() ?? []);
  const boxes = [...rects.filter((box) => box.width && box.height), ...frameBoxes];
  return boxes.map((box) => makeMark(box, `width:${box.width}px;height:${box.height}px;background:#444`));
}

/**
 * A style sheet for print can show what the screen does not.
 * @param {string[]} secrets
 */
export function secretsInPrint(secrets) {
  return { found: secretPlaces(secrets).length > 0, frames: childFrames() };
}

/**
 * @param {DOMRect} box
 * @param {string} css
 */
function makeMark(box, css, text = "") {
  const mark = document.createElement("div");
  mark.style.cssText = `position:absolute;left:${box.left + scrollX}px;top:${box.top + scrollY}px;${css}`;
  mark.textContent = text;
  return mark;
}

/**
 * Puts marks above the page, and returns the element that holds them.
 * @param {HTMLElement[]} drawn
 */
function showMarks(drawn) {
  const layer = document.createElement("div");
  layer.popover = "manual";
  layer.style.cssText = "all:initial;position:absolute;left:0;top:0;pointer-events:none";
  layer.append(...drawn);
  const holder = document.createElement("pillion-marks");
  holder.attachShadow({ mode: "closed" }).append(layer);
  holder.style.cssText = "all:initial!important;display:contents!important";
  document.documentElement.append(holder);
  layer.showPopover();
  // The boxes were measured with the page's own zoom in them already.
  layer.style.zoom = `${1 / layer.currentCSSZoom}`;
  return holder;
}

/** The covers for the console's pictures, oldest first. @type {(HTMLElement | undefined)[]} */
const covers = [];
/** Covers go by themselves after this time, since a takeover can cut a picture short. */
const COVER_MS = 10_000;

/**
 * Covers secrets for the console's picture. That may be taken during a screenshot, so no state is shared with the marks.
 * @param {string[]} secrets
 * @param {number[]} frames Those to cover whole, since their own secrets could not be covered.
 */
export function coverSecrets(secrets, frames) {
  const drawn = makeCovers(secrets, frames);
  const cover = drawn.length ? showMarks(drawn) : undefined;
  covers.push(cover);
  setTimeout(() => covers.includes(cover) && covers.splice(covers.indexOf(cover), 1)[0]?.remove(), COVER_MS);
  return childFrames();
}

export function uncoverSecrets() {
  covers.shift()?.remove();
}

/**
 * @param {string[]} secrets
 * @param {[number, string][]} labels The id of an element, and its ref.
 * @param {number[]} frames Those to cover whole, since they may hold what the agent must not see.
 */
export function drawMarks(secrets, labels, frames) {
  clearMarks();
  highlight(null);
  scrolledSinceScreenshot = new WeakSet();
  addEventListener("scroll", noteScroll, { capture: true, passive: true });
  const drawn = makeCovers(secrets, frames);
  for (const [id, label] of labels) {
    const box = byId(id)?.getBoundingClientRect();
    if (!box) continue;
    drawn.push(makeMark(box, `width:${box.width}px;height:${box.height}px;outline:1px solid #d0006f`));
    drawn.push(makeMark(box, `translate:0 ${box.top < 12 ? 0 : -80}%;${LABEL_STYLE}`, label));
  }
  if (drawn.length) {
    marks = showMarks(drawn);
    // If the person takes over before the picture is done, their first click or key clears the marks.
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, clearMarks, { capture: true, once: true });
  }
  return { drawn: drawn.length > 0, frames: childFrames() };
}
