// The ring around the element that an approval is about.

import { byId } from "../dom/tree.js";

/** @type {Animation | undefined} */
let highlighting;

/**
 * Rings the element that the person is asked about, without touching the document. With no id, it takes the ring off.
 * @param {number | null} id
 */
export function highlight(id) {
  highlighting?.cancel();
  const ring = (/** @type {string} */ colour) => ({ outline: `3px solid ${colour}`, outlineOffset: "2px" });
  const timing = { duration: 700, direction: /** @type {const} */ ("alternate"), iterations: Infinity };
  highlighting = (id === null ? undefined : byId(id))?.animate([ring("#ffc857"), ring("#e8590c")], timing);
}
