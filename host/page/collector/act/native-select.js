// Choosing in a native select, whose list the browser draws.

import { byId, focusedElement, idOf } from "../dom/tree.js";
import { announceChange } from "./fields.js";

/** A key that comes later is the person's. */
const KEY_PATIENCE_MS = 1500;

/** The select that waits for a key, and whether it has changed since. @type {{ undo: () => void, changed: boolean } | undefined} */
let primed;

/**
 * Readies a native select so that one real arrow key lands on `option`, which gives the page a single trusted
 * change. Returns that key, or null where keys cannot do it.
 * @param {number} id
 * @param {number} optionId
 */
export function primeSelect(id, optionId) {
  const select = byId(id);
  if (!(select instanceof HTMLSelectElement) || navigator.platform.startsWith("Mac") || focusedElement() !== select)
    return null;
  const usable = [...select.options].filter(
    (option) => !option.matches(":disabled") && getComputedStyle(option).display !== "none",
  );
  const at = usable.findIndex((option) => option === byId(optionId));
  const neighbour = at < 0 || select.size > 1 ? undefined : (usable[at - 1] ?? usable[at + 1]);
  if (!neighbour || getComputedStyle(select).appearance === "base-select") return null;
  const before = select.selectedIndex;
  const state = { undo: () => void (select.selectedIndex = before), changed: false };
  primed = state;
  select.getRootNode().addEventListener("input", () => (state.changed = true), { capture: true, once: true });
  neighbour.selected = true;
  const key = at > 0 ? "ArrowDown" : "ArrowUp";
  hideKey(key);
  return key;
}

/**
 * Keeps the next press of a key from the page's listeners, which may take an arrow for a move to the next row. They
 * still get its release, at which some read the select.
 * @param {string} key
 */
function hideKey(key) {
  const until = performance.now() + KEY_PATIENCE_MS;
  /** @param {KeyboardEvent} event */
  const hide = (event) => event.key === key && performance.now() < until && event.stopImmediatePropagation();
  addEventListener("keydown", hide, { capture: true, once: true });
}

/** Whether the key changed the primed select. If the page took the key for itself, the priming is undone. */
export function selectChanged() {
  if (primed && !primed.changed) primed.undo();
  return primed?.changed ?? true;
}

/**
 * Selects exactly these options of a native select, unless they are selected already.
 * @param {number} id
 * @param {number[]} optionIds
 */
export function setSelected(id, optionIds) {
  const select = byId(id);
  if (!(select instanceof HTMLSelectElement)) return;
  const wrong = [...select.options].filter((option) => option.selected !== optionIds.includes(idOf(option)));
  for (const option of wrong)
    if (select.multiple || optionIds.includes(idOf(option))) option.selected = optionIds.includes(idOf(option));
  if (wrong.length) announceChange(select);
}
