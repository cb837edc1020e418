// A list or a calendar that stays open is closed as a person closes it: by a press on a blank place beside its field.

import { BUTTONS, formAround } from "../dom/controls.js";
import { isOutOfFlow, overlap, viewportBox } from "../dom/geometry.js";
import { DIALOG_SELECTOR } from "../dom/identity.js";
import { actionSelector } from "../dom/listeners.js";
import { CONTROL_ROLES, roleOf } from "../dom/roles.js";
import { allElements, ancestorsOf, byId, contains, elementAt, parentOf } from "../dom/tree.js";
import { rgbaOf } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
import { takeRecentlyShown } from "./left-field.js";
import { widgetAround } from "./options.js";
/** @import { Point } from "../dom/geometry.js" */

const OPEN_PICKERS = "input:is([aria-haspopup=dialog], [aria-haspopup=grid])[aria-expanded=true]";
const EDGE = 3;
const STRIDE = 8;

/**
 * Whether a picker of this field's form says that it is open, or what came with the typing lies over another control.
 * @param {number} id
 */
export function hasOpenPicker(id) {
  const [field, shown] = [byId(id), takeRecentlyShown()];
  if (!field) return false;
  const isCovered = (/** @type {Element} */ control) => {
    const { x, y, width, height } = control.getBoundingClientRect();
    const hit = width ? elementAt(x + width / 2, y + height / 2) : null;
    const layers = ancestorsOf(hit, (at) => contains(at, control) || contains(at, field));
    return layers.some(isOutOfFlow) && layers.some((layer) => shown.has(layer));
  };
  return allElements(formAround(field) ?? document.documentElement).some(
    (at) => at.matches(OPEN_PICKERS) || (at.matches(`input, select, textarea, ${BUTTONS}`) && isCovered(at)),
  );
}

/**
 * A point at which nothing inside the box is drawn, and nothing lies over it.
 * @param {Element} box
 * @returns {Point | undefined}
 */
export function blankPointOf(box) {
  const { left, top, right, bottom } = overlap(box.getBoundingClientRect(), viewportBox());
  for (let y = top + EDGE; y < bottom; y += STRIDE)
    for (const x of [left + EDGE, (left + right) / 2, right - EDGE]) if (elementAt(x, y) === box) return { x, y };
  return undefined;
}

/**
 * The nearest box around a field's widget that has a blank point. A press outside a dialog's sheet would close the dialog.
 * @param {number} id
 */
export function blankBeside(id) {
  const field = byId(id);
  if (!field) return null;
  const isPressable = (/** @type {Element} */ at) =>
    CONTROL_ROLES.has(roleOf(at)) ||
    at.matches(`label, ${actionSelector}`) ||
    getComputedStyle(at).cursor === "pointer";
  const boxes = ancestorsOf(parentOf(widgetAround(field)), (at) => at.matches(DIALOG_SELECTOR) || isOutOfFlow(at));
  const sheet = boxes.findIndex((box) => rgbaOf(getComputedStyle(box).backgroundColor)?.[3] !== 0);
  const blank = boxes.slice(boxes.findLastIndex(isPressable) + 1, sheet < 0 ? undefined : sheet + 1).find(blankPointOf);
  return blank ? { ...describe(blank), name: "" } : null;
}
