// A script may hide the control that a label is for, and put a field of its own in that place: an editor, or a select's
// search box. A person reads the label as that field's.

import { takesText } from "./controls.js";
import { editorAround } from "./editors.js";
import { isEditingHost } from "./roles.js";
import { cachedForNow } from "./timing.js";
import { ancestorsOf, isRendered } from "./tree.js";

export const FIELD_TAGS = "input:not([type=hidden]), select, textarea, [contenteditable=true]";
const MAX_WIDGET_DEPTH = 6;

/** @param {Element} box */
export const fieldsShownIn = (box) => [...box.querySelectorAll(FIELD_TAGS)].filter(isRendered);

/**
 * The one editor on show in a box. It may be a frame.
 * @param {Element | null | undefined} box
 */
function onlyEditorIn(box) {
  if (!box || box.matches("label")) return undefined;
  const isEditor = (/** @type {Element} */ at) => at.localName === "iframe" || isEditingHost(at) || editorAround(at);
  const isInView = (/** @type {Element} */ at) => isRendered(at) && (editorAround(at) ?? at).clientHeight > 0;
  const parts = [box, ...box.querySelectorAll("iframe, [contenteditable], textarea")];
  const editors = parts.filter((at) => isEditor(at) && isInView(at) && at.getBoundingClientRect().right > 0);
  return editors.length === 1 ? editors[0] : undefined;
}

/**
 * The editor beside a hidden text area.
 * @param {Element} area
 */
function editorBeside({ previousElementSibling: before, nextElementSibling: after }) {
  const isAnothers = before?.previousElementSibling?.localName === "textarea";
  return onlyEditorIn(after) ?? (isAnothers ? undefined : onlyEditorIn(before));
}

/**
 * The text box that is alone in a widget with a hidden input: a select's search box, or a box right after that input.
 * @param {Element} input
 */
function boxBeside(input) {
  const around = ancestorsOf(input.parentElement, (at, level) => level >= MAX_WIDGET_DEPTH || at.matches("form, body"));
  const widget = around.find((at) => fieldsShownIn(at).length);
  const [box, other] = widget ? fieldsShownIn(widget) : [];
  if (!box || other || !takesText(box)) return undefined;
  const isNear = ancestorsOf(box.parentElement, (at) => at === widget).length < MAX_WIDGET_DEPTH;
  return input.nextElementSibling === box || (box.role === "combobox" && isNear) ? box : undefined;
}

/** @param {Element} labelled What a label is for. */
function successorOf(labelled) {
  if (labelled.localName === "div") return onlyEditorIn(labelled);
  if (isRendered(labelled)) return undefined;
  if (labelled.localName === "textarea") return editorBeside(labelled);
  return labelled.matches("input:is([type=hidden], [type=text], :not([type]))") ? boxBeside(labelled) : undefined;
}

/** Each field that has taken the place of what a label on show is for, with that label. A box that two claim has none. */
export const takenLabels = cachedForNow(() => {
  /** @type {Map<Element, Element | undefined>} */
  const labels = new Map();
  for (const label of document.querySelectorAll("label[for]")) {
    const labelled = document.getElementById(label.getAttribute("for") ?? "");
    const field = labelled && isRendered(label) && successorOf(labelled);
    if (!field || field.hasAttribute("aria-labelledby")) continue;
    if (!labels.has(field)) labels.set(field, label);
    else if (field.localName === "input") labels.set(field, undefined);
  }
  return labels;
});
