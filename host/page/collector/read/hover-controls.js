// The actions that a row or a card shows only under the pointer.

import { showsIn } from "../dom/geometry.js";
import { hoverHostOf } from "../dom/hover.js";
import { actionSelector, withListeners } from "../dom/listeners.js";
import { nameOf } from "../dom/names.js";
import { CONTROL_ROLES, roleOf } from "../dom/roles.js";
import { sourceText } from "../dom/text.js";
import { allElements, closest } from "../dom/tree.js";
import { controlLine } from "./lines.js";
import { clickableLine } from "./structure.js";
/** @import { Box } from "../dom/geometry.js" */
/** @import { Line } from "./lines.js" */

const MAX_HOVER_CONTROLS = 10;

/**
 * The controls in an element that shows only under the pointer. Any other element has none.
 * @param {Element} element
 * @param {Box} clip
 * @returns {Line[]}
 */
export function hoverControlLines(element, clip) {
  const host = hoverHostOf(element);
  if (!host || !showsIn(host.getBoundingClientRect(), clip)) return [];
  const isOffered = (/** @type {Element} */ at) =>
    closest(at, (inner) => inner === element || getComputedStyle(inner).display === "none") === element;
  const isControl = (/** @type {Element} */ at) =>
    CONTROL_ROLES.has(roleOf(at)) || withListeners.has(at) || at.matches(actionSelector);
  const controls = [element, ...allElements(element)].filter((at) => isControl(at) && isOffered(at));
  if (controls.length > MAX_HOVER_CONTROLS) return [];
  const lines = controls.map((at) =>
    roleOf(at) ? controlLine(at, roleOf(at)) : clickableLine(at, nameOf(at) || sourceText(at)),
  );
  return lines.map((line) => ({ ...line, states: [...(line.states ?? []), "on-hover"] }));
}
