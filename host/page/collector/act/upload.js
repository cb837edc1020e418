// What an upload's target stands for: a file input, something that opens a chooser, or a drop zone.

import { controlOf, labelsOf } from "../../../broker/page/sensitive.js";
import { BUTTONS, submitsForm } from "../dom/controls.js";
import { isPageRoot } from "../dom/geometry.js";
import { fromHandle } from "../dom/identity.js";
import { withListeners } from "../dom/listeners.js";
import { isDisabled, roleOf } from "../dom/roles.js";
import { allElements, closest, elementAt } from "../dom/tree.js";
import { isSeeable } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
/** @import { Handle } from "../dom/identity.js" */

/**
 * What lies over a button, in a wrapper that the two have to themselves. A transparent file input often does.
 * @param {Element} button
 */
function coverOfButton(button) {
  const { x, y, width, height } = button.getBoundingClientRect();
  const cover = elementAt(x + width / 2, y + height / 2);
  const buttons = cover?.parentElement?.querySelectorAll(BUTTONS);
  return buttons?.length === 1 && buttons[0] === button ? cover : null;
}

/**
 * How an element takes files.
 * @param {Handle} handle
 */
export function inspectUpload(handle) {
  const element = fromHandle(handle);
  if (!element) return null;
  const takesFiles = (/** @type {Element | null | undefined} */ input) =>
    input instanceof HTMLInputElement && input.type === "file";
  const inside = [element, controlOf(element.closest("label")), ...allElements(element)].filter(takesFiles);
  const input = new Set(inside).size === 1 ? inside[0] : [coverOfButton(element)].find(takesFiles);
  if (!(input instanceof HTMLInputElement)) {
    const pressable = (/** @type {Element} */ at) =>
      !isPageRoot(at) &&
      (roleOf(at) === "button" ||
        at.matches("a, label, [role=menuitem], [onclick]") ||
        withListeners.has(at) ||
        getComputedStyle(at).cursor === "pointer");
    const leaves = element.closest("a[href]:not([href^='#'], [href^='javascript:'], [href=''])");
    return closest(element, pressable) && !submitsForm(element) && !leaves ? "opener" : "zone";
  }
  // Some widgets listen to their hidden input only once their button has been pressed.
  const button = isSeeable(input)
    ? undefined
    : labelsOf(input).find((label) => label.hasAttribute("tabindex") && isSeeable(label));
  const [multiple, folder, disabled] = [input.multiple, input.webkitdirectory, isDisabled(input)];
  return { input: { button: button && describe(button), node: describe(input), multiple, folder, disabled } };
}
