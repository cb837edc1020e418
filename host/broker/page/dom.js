// Small functions on elements and events.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, className, ...children) {
  const element = /** @type {HTMLElementTagNameMap[K]} */ (
    document.createElementNS("http://www.w3.org/1999/xhtml", tag)
  );
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * Keeps an event from the page, and from having its effect.
 * @param {Event} event
 */
export function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** The element that has the focus, through open shadow roots. */
export function innermostFocus() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused;
}
