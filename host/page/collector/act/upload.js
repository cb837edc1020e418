// What an upload's target stands for: a file input, something that opens a chooser, or a drop zone.

import { controlOf, labelsOf } from "../../../broker/page/sensitive.js";
import { BUTTONS, submitsForm } from "../dom/controls.js";
import { isPageRoot } from "../dom/geometry.js";
import { fromHandle } from "../dom/identity.js";
import { withListeners } from "../dom/listeners.js";
import { isDisabled, roleOf } from "../dom/roles.js";
import { SCRIPTLESS } from "../dom/timing.js";
import { allElements, ancestorsOf, closest, elementAt } from "../dom/tree.js";
import { isSeeable } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
/** @import { Handle } from "../dom/identity.js" */

const STILL_MS = 300;

/** The input that was last inspected, and its form or else its widget. @type {{ input: HTMLInputElement, around?: Element } | undefined} */
let inspected;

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
  const widget = ancestorsOf(input, (at, level) => level >= 3 || isPageRoot(at)).at(-1);
  inspected = { input, around: input.form ?? widget };
  // Some widgets listen to their hidden input only once their button has been pressed.
  const button = isSeeable(input)
    ? undefined
    : labelsOf(input).find((label) => label.hasAttribute("tabindex") && isSeeable(label));
  const [multiple, folder, disabled] = [input.multiple, input.webkitdirectory, isDisabled(input)];
  return { input: { button: button && describe(button), node: describe(input), multiple, folder, disabled } };
}

/**
 * A widget that takes the files out of its input may queue them, and show their progress for a while after the server's
 * answer. Only then does it put them into its form. So this waits until the form has stopped changing.
 * @param {number} limitMs
 */
export async function awaitWidgetOfUpload(limitMs) {
  const { input, around } = inspected ?? {};
  inspected = undefined;
  if (SCRIPTLESS || !around?.isConnected || (input?.isConnected && input.files?.length)) return;
  const until = performance.now() + limitMs;
  let changes = 0;
  const observer = new MutationObserver(() => changes++);
  observer.observe(around, { subtree: true, childList: true, attributes: true });
  do {
    changes = 0;
    await new Promise((done) => setTimeout(done, STILL_MS));
  } while (changes > 0 && performance.now() < until);
  observer.disconnect();
}
