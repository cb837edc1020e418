// Whether a press must last until the field that it leaves has committed its value.

import { takesText } from "../dom/controls.js";
import { isNarrow, isOutOfFlow } from "../dom/geometry.js";
import { ancestorsOf, contains, focusedElement } from "../dom/tree.js";

const FIELD_WATCH_MS = 60_000;

/** What has been added or shown since a field last got the focus from us. */
let cameWithField = new WeakSet();
let recentlyShown = new WeakSet();
let fieldWatchEnds = 0;

/** Call it before a field gets the focus. */
export function watchForSuggestions() {
  [cameWithField, fieldWatchEnds] = [new WeakSet(), performance.now() + FIELD_WATCH_MS];
}

/** @param {Element} element */
export const hasComeWithField = (element) => cameWithField.has(element);

/** What has been added or shown with any field, since this was last called. */
export function takeRecentlyShown() {
  const shown = recentlyShown;
  recentlyShown = new WeakSet();
  return shown;
}

/**
 * Takes a change that the observer of `feedback/notices.js` has seen.
 * @param {MutationRecord} record
 */
export function noteChangeNearField({ target, addedNodes: added, attributeName }) {
  if (performance.now() > fieldWatchEnds) return;
  const mayShow = /^(hidden|style|class)$/.test(attributeName ?? "");
  const isShown = mayShow && !contains(/** @type {Element} */ (target), focusedElement());
  for (const node of isShown ? [target] : added) {
    cameWithField.add(node);
    recentlyShown.add(node);
  }
}

/**
 * Whether a press on the element takes the focus from a field, whose value it may then use. A list of suggestions closes
 * soon after its field is left, so it does not count. It has a list's role, hangs over the page, or came with the typing.
 * @param {Element} element
 */
export function mayCommitField(element) {
  const field = focusedElement();
  if (!field || !takesText(field) || takesText(element) || contains(element, field) || contains(field, element))
    return false;
  if (element.matches("[type=submit]")) return true;
  const [, ...around] = ancestorsOf(element, (at) => contains(at, field));
  const isList = (/** @type {Element} */ at) =>
    at.matches("[role=listbox], [role=menu]") || cameWithField.has(at) || (isOutOfFlow(at) && isNarrow(at));
  return !around.some(isList) && (element.matches("button, input") || !cameWithField.has(element));
}
