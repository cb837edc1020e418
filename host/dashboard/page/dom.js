// Making and changing elements. Every text goes in as text.

const TOAST_MS = 8000;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @param {string} label
 * @param {() => void} onPress
 */
export function button(label, onPress, className = "") {
  const element = make("button", className, label);
  element.addEventListener("click", onPress);
  return element;
}

/**
 * An element that has this text already keeps its selection, and is not announced again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Its `defaultValue` then tells whether the person has changed it.
 * @param {HTMLInputElement} input
 * @param {string} value
 */
export function setValue(input, value) {
  input.value = input.defaultValue = value;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Draws an element's content anew only if the facts have changed, so that the focus stays in it.
 * @param {Element} element
 * @param {unknown} facts
 * @param {() => (Node | string)[]} content
 */
export function draw(element, facts, content) {
  const print = JSON.stringify(facts);
  if (drawnFrom.get(element) !== print) element.replaceChildren(...content());
  drawnFrom.set(element, print);
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  setText(byId("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText(byId("toast"), ""), TOAST_MS);
}
