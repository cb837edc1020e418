// Which elements a script listens to for presses.

/** Elements with a pointer listener of their own, as the engine has found them. @type {WeakSet<Element>} */
export const withListeners = new WeakSet();
/** Signs that a script acts on an element, though its listener may be the document's. */
const ACTION_ATTRIBUTES = [
  ..."onclick draggable=true hx-get hx-post ng-click wire\\:click phx-click jsaction".split(" "),
  ..."action bs-toggle bs-dismiss toggle dismiss tab href click command".split(" ").map((name) => `data-${name}`),
]
  .map((attribute) => `[${attribute}]`)
  .join();
export let actionSelector = ACTION_ATTRIBUTES;

/**
 * Takes the selectors for which the document listens. Returns whether they are new.
 * @param {string[]} selectors
 */
export function learnDelegates(selectors) {
  const specific = selectors.filter((selector) => /[.#[]/.test(selector) && CSS.supports(`selector(:is(${selector}))`));
  const before = actionSelector;
  actionSelector = [ACTION_ATTRIBUTES, ...specific.map((selector) => `:is(${selector})`)].join();
  return actionSelector !== before;
}
