// A script may hide a native select, and draw a widget in its place. The widget's control is that select's face. A person
// works the face, while the select has the label, the options and the value that the form sends.

import { labelsOf } from "../../../broker/page/sensitive.js";
import { isOutOfFlow } from "./geometry.js";
import { sourceText, squash } from "./text.js";
import { ancestorsOf, referenced } from "./tree.js";

const LIST_OPENERS = "[role=combobox], [aria-haspopup], [role=button][aria-expanded]";
const OTHER_FIELDS = "select, textarea, input[name]:not([type=hidden], [type=search])";
/** How deep a face may lie in its widget. */
const MAX_FACE_DEPTH = 3;
/** A box with more elements than these allow is a part of the page, and no widget. */
const MAX_WIDGET_PARTS = 100;
const MAX_PARTS_OF_OPTION = 10;

/** A face stays one while its list opens and its value changes. @type {WeakMap<Element, Element>} */
const knownFaces = new WeakMap();

/** @param {Element | null} element */
function isHiddenSelect(element) {
  if (element?.localName !== "select") return false;
  const isForScripts = element.matches("[tabindex='-1']");
  // Another that is transparent lies over its drawing, and takes the press itself.
  const shows = element.checkVisibility({ visibilityProperty: true, opacityProperty: isForScripts });
  return !shows || element.clientWidth <= 1 || (isForScripts && element.ariaHidden === "true");
}

/**
 * What a control is called by, apart from the texts inside it.
 * @param {Element} control
 */
function captionsOf(control) {
  const labels = [...labelsOf(control), ...referenced(control, "aria-labelledby")];
  const apart = labels.filter((label) => !control.contains(label) && !label.contains(control));
  return [control.ariaLabel ?? "", ...apart.map(sourceText)].filter(Boolean);
}

/**
 * Whether a control stands for this select, and is no mere neighbour of one that is hidden for another reason. It has
 * no other caption, and shows an option if one is chosen. But it does not lay all of them out, as swatches do.
 * @param {Element} control
 * @param {Element} box
 * @param {HTMLSelectElement} select
 */
function standsFor(control, box, select) {
  const labels = new Map([...select.options].map((option) => [squash(option.label), option]));
  labels.delete("");
  const [own, ofSelect] = [captionsOf(control), captionsOf(select)];
  const isShared = (/** @type {string} */ text) =>
    labels.has(text) || ofSelect.some((other) => text.includes(other) || other.includes(text));
  // A script that moves the select's label to its widget names that after the select.
  const hasTakenLabel = !ofSelect.length && select.id !== "" && control.id.startsWith(select.id);
  const isCaptionedApart = own.length > 0 && !own.some(isShared) && !hasTakenLabel;
  if (isCaptionedApart && ofSelect.length) return false;
  const holder = control.localName === "input" ? box : control;
  const optionIn = (/** @type {Element} */ part) =>
    [...part.childNodes].map((node) => node instanceof Text && labels.get(squash(node.data))).find(Boolean);
  const texts = [holder, ...holder.querySelectorAll(":not(option)")].filter(optionIn);
  const isLaidOut = (/** @type {Element} */ text) =>
    text.checkVisibility() && !ancestorsOf(text, (at) => at === box).some(isOutOfFlow);
  if (control === box && !box.hasAttribute("role") && !select.multiple && texts.filter(isLaidOut).length > 1)
    return false;
  const isBlank = [...select.selectedOptions].every((option) => !option.value);
  const mayShowNone = select.matches("[tabindex='-1']") || (isBlank && control.matches("input, [role=combobox]"));
  return texts.length > 0 || (mayShowNone && !isCaptionedApart);
}

/**
 * The control of a box with no role: its one text box, or else the box itself if it can be pressed.
 * @param {Element[]} parts The box, and all in it.
 */
function controlOfDrawing([box, ...parts]) {
  if (!box.matches(":is(div, span):not([role])") || parts.some((part) => part.matches("button"))) return undefined;
  const textBoxes = parts.filter((part) => part instanceof HTMLInputElement && /^(text|search)$/.test(part.type));
  if (textBoxes.length) return textBoxes.length === 1 ? textBoxes[0] : undefined;
  return box.hasAttribute("tabindex") || getComputedStyle(box).cursor === "pointer" ? box : undefined;
}

/**
 * The face of a select, whose widget stands right beside it or holds it.
 * @param {Element | null} select
 * @returns {Element | undefined}
 */
export function faceOf(select) {
  if (!(select instanceof HTMLSelectElement) || !isHiddenSelect(select)) return undefined;
  const known = knownFaces.get(select);
  if (known?.checkVisibility()) return known;
  const [before, parent] = [select.previousElementSibling, select.parentElement];
  // Some kits put the select after its button. What comes next is then another field.
  const followsFace =
    before?.matches("[role=combobox], [aria-haspopup=listbox]") && faceOf(before.previousElementSibling) !== before;
  const outer = parent?.parentElement?.matches(LIST_OPENERS) ? parent.parentElement : null;
  for (const box of [followsFace ? before : select.nextElementSibling, parent, outer]) {
    if (!box?.checkVisibility() || box.matches("form, body")) continue;
    if (box.getElementsByTagName("*")[MAX_WIDGET_PARTS + MAX_PARTS_OF_OPTION * select.length]) continue;
    const parts = [box, ...box.querySelectorAll(":not(option, optgroup)")].filter((part) => part !== select);
    if (parts.some((at) => at.matches(OTHER_FIELDS))) continue;
    const opener = parts.find((at) => at.matches(LIST_OPENERS) && at.checkVisibility());
    const control = opener ?? (box.parentElement?.matches(LIST_OPENERS) ? undefined : controlOfDrawing(parts));
    if (!control || !standsFor(control, box, select)) continue;
    knownFaces.set(select, opener ?? box);
    return opener ?? box;
  }
  return undefined;
}

/**
 * The hidden select whose face an element is.
 * @param {Element} element
 */
export function selectBehind(element) {
  const declaresItself = element.hasAttribute("role") || element.hasAttribute("aria-haspopup");
  const isOpener = declaresItself && element.matches(LIST_OPENERS);
  const near = [element.firstElementChild, element.lastElementChild, element.previousElementSibling];
  if (isOpener) {
    near.push(element.querySelector("select"), element.nextElementSibling);
    for (const at of ancestorsOf(element.parentElement, (_, depth) => depth >= MAX_FACE_DEPTH))
      near.push(at.previousElementSibling, at.firstElementChild, at.lastElementChild);
  }
  return /** @type {HTMLSelectElement | undefined} */ (
    near.find((at) => at?.localName === "select" && faceOf(at) === element)
  );
}

/**
 * The face whose text box this is.
 * @param {Element} element
 */
export function faceAround(element) {
  if (element.localName !== "input") return undefined;
  return ancestorsOf(element.parentElement, (_, depth) => depth >= MAX_FACE_DEPTH).find(selectBehind);
}
