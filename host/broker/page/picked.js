// For the collector and the watch, which live in other worlds than the guard.

/** The element that the person has pointed at, if it is in this document. `element-picker.js` answers. */
export function askForPick() {
  /** @type {EventTarget | undefined} */
  let picked;
  const hear = (/** @type {Event} */ event) => void (picked = event.composedPath()[0]);
  addEventListener("pillion-this", hear, true);
  dispatchEvent(new Event("pillion-which"));
  removeEventListener("pillion-this", hear, true);
  return picked instanceof Element ? picked : undefined;
}
