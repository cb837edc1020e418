// What a field of a form holds, and which options it has.

import { readField, segmentsOf } from "../act/fields.js";
import { OPTION_SELECTOR, optionFacts } from "../act/options.js";
import { takesText } from "../dom/controls.js";
import { editorAround } from "../dom/editors.js";
import { handleOf } from "../dom/identity.js";
import { holdsSecret, rawValueOf, textOfLabels } from "../dom/names.js";
import { checkedState, isBackingInput, isReadOnly, roleOf } from "../dom/roles.js";
import { selectBehind } from "../dom/select-faces.js";
import { sourceText, squash } from "../dom/text.js";
import { allElements, childrenOf, closest, contains, isRendered, parentOf, referenced } from "../dom/tree.js";
import { isSeeable } from "../dom/visibility.js";
import { offeredOptions } from "../read/lines.js";

const NOT_A_VALUE = `${OPTION_SELECTOR}, label, legend, button, svg, style, script, [aria-live], [role=log], [role=listbox], [aria-hidden=true], [class*=placeholder i], [id*=placeholder i], [data-placeholder=""]`;
const FILE_NAME =
  /[^\s/\\(,"']+\.(pdf|docx?|odt|rtf|txt|md|csv|xlsx?|pptx?|png|jpe?g|gif|webp|heic|svg|zip|mp[34]|json|xml)$/i;
/** Words that name a file without meaning one that was given. */
const FILE_HINT = /\*\.|e\.g\.|example|such as|^(download|allowed|accept(s|ed)|supported|formats?)[: ]/i;

/**
 * The hidden control that carries a widget's value to its form.
 * @param {Element} widget
 * @param {Element} wrapper
 * @param {Element[]} unseen
 */
export function backingOf(widget, wrapper, unseen) {
  const select = selectBehind(widget);
  if (select) return select;
  const carries = (/** @type {Element} */ at) =>
    at.matches("select, [tabindex='-1']:is([aria-hidden=true], [hidden], [required])");
  const near =
    closest(widget, (at) => at === wrapper || unseen.some((other) => carries(other) && contains(at, other))) ?? wrapper;
  const before = wrapper.previousElementSibling;
  const found = unseen.find((other) => carries(other) && (contains(near, other) || other === before));
  return found ?? allElements(wrapper).find((at) => at.matches("input[type=hidden][name]"));
}

/**
 * The texts that a custom select shows as its value.
 * @param {Element} chooser
 * @param {Element} wrapper
 * @param {Element[]} labelSources
 */
function shownChoices(chooser, wrapper, labelSources) {
  const isBox = takesText(chooser);
  const isFramed = (/** @type {Element} */ at) =>
    parseFloat(getComputedStyle(at).borderBottomWidth) > 0 && (at !== chooser || isSeeable(at, 2));
  const isLast = (/** @type {Element} */ at) =>
    at === wrapper || labelSources.some((source) => contains(parentOf(at) ?? at, source));
  let levels = 0;
  // A search box is drawn inside a frame, after what has been chosen.
  const face = (isBox && closest(chooser, (at) => isFramed(at) || isLast(at) || ++levels > 4)) || chooser;
  /** @type {string[]} */
  const texts = [];
  let isPast = false;
  const mayShowValue = (/** @type {Element} */ at) =>
    isRendered(at) && !at.matches(NOT_A_VALUE) && !labelSources.includes(at);
  /** @param {Element} element */
  const gather = (element) => {
    // Of a label around the text box, only that box holds a value.
    const box = element.localName === "label" && element.querySelector("input");
    if (box && takesText(box)) return gather(box);
    if (isPast || (element !== chooser && !mayShowValue(element))) return;
    isPast = element === chooser && isBox && (!isReadOnly(chooser) || isSeeable(chooser, 2));
    if (takesText(element)) return void texts.push(holdsSecret(element) ? "" : rawValueOf(element));
    const children = [...childrenOf(element)];
    const text = children.map((child) => (child instanceof Text ? child.data : "")).join("");
    const isPlaceholder = element.matches("[data-placeholder=''], [class*=placeholder i]");
    if (/[\p{L}\p{N}]/u.test(text) && !isPlaceholder && isSeeable(element, 2)) texts.push(text);
    for (const child of children) if (child instanceof Element) gather(child);
  };
  gather(face);
  return [...new Set(texts.map(squash).filter(Boolean))];
}

/** @param {Element} option */
function formOption(option) {
  const { label, value, selected, disabled } = optionFacts(option);
  return { label: label || sourceText(option), value, selected, disabled };
}

/** @param {HTMLSelectElement} select */
export function nativeOptions(select) {
  return offeredOptions(select).map((option) => ({
    label: squash(option.label),
    value: option.value,
    selected: option.selected,
    disabled: option.matches(":disabled"),
  }));
}

/**
 * A custom select's value, and the options that are in the document while it is closed.
 * @param {Element} chooser
 * @param {Element | undefined} backing
 * @param {Element} wrapper
 * @param {Element[]} labelSources
 */
export function chooserState(chooser, backing, wrapper, labelSources) {
  const chosen = (/** @type {{ label: string, value: string | null, selected: boolean }[]} */ options) =>
    options.filter((option) => option.selected && option.value !== "").map((option) => option.label);
  if (backing instanceof HTMLSelectElement) {
    const options = nativeOptions(backing);
    const values = chosen(options);
    // Some carry only the value, in an option with no text.
    if (values.every(Boolean)) return { options, values, multiple: backing.multiple };
  }
  const inside = [wrapper, ...referenced(chooser, "aria-controls")].flatMap((owner) => [owner, ...allElements(owner)]);
  const options = [...new Set(inside.filter((at) => at.matches("[role=option]")))].map(formOption);
  const multiple = inside.some((at) => at.matches("[aria-multiselectable=true]"));
  if ((multiple && chosen(options).length) || roleOf(chooser) === "listbox")
    return { options, values: chosen(options), multiple };
  const isBlank =
    backing instanceof HTMLInputElement &&
    isBackingInput(backing) &&
    backing.parentElement === chooser.parentElement &&
    !backing.value;
  const values = isBlank ? [] : shownChoices(chooser, wrapper, labelSources);
  // Some draw their value in the placeholder's place, and under its class.
  const isDrawn = (/** @type {string} */ label) =>
    allElements(wrapper).some((at) => sourceText(at) === label && !at.closest("[role=listbox]") && isSeeable(at));
  return { options, values: values.length ? values : chosen(options).filter(isDrawn), multiple };
}

/**
 * The names of a file input's files. Many widgets empty their input, and list the files themselves.
 * @param {HTMLInputElement} input
 * @param {Element} wrapper
 */
function filesIn(input, wrapper) {
  const held = [...(input.files ?? [])].map((file) => file.name);
  if (held.length) return held;
  const texts = [wrapper, ...allElements(wrapper)]
    .filter((at) => !at.firstElementChild && isRendered(at) && !at.matches("img[src$='.svg']"))
    .map((at) => squash(at.getAttribute("alt") ?? at.textContent ?? ""));
  const names = texts.map((text) => text.replace(/\s*[(–-]?\s*[\d.,]+ ?([kMG]i?B|bytes)\)?$/i, ""));
  return [...new Set(names.filter((text) => FILE_NAME.test(text) && !FILE_HINT.test(text)))];
}

/**
 * What a field of segments holds: in ISO form if it is a whole date.
 * @param {Element} field
 */
function segmentsValue(field) {
  const text = readField(handleOf(field)) ?? "";
  const [numbers, greatest] = [text.split(" "), segmentsOf(field).map((segment) => Number(segment.ariaValueMax))];
  const year = numbers[greatest.findIndex((max) => max > 31)];
  const month = numbers[greatest.findIndex((max) => max <= 13)];
  const day = numbers[greatest.findIndex((max) => max > 13 && max <= 31)];
  const isDate = numbers.length === 3 && [year, month, day].every((part) => /^\d+$/.test(part ?? ""));
  return isDate ? `${year.padStart(4, "0")}-${month.padStart(2, "0")}-${day.padStart(2, "0")}` : text;
}

/**
 * The text that a code editor shows, without its line numbers and its placeholder. Of a long text that is only a part.
 * @param {Element} editor
 */
const drawnCode = (editor) =>
  textOfLabels([editor], editor.querySelectorAll("textarea, [class*=gutter i], [class*=placeholder i]"));

/**
 * What a field with no options holds.
 * @param {Element} element
 * @param {string} kind
 * @param {Element} wrapper
 * @returns {string[]}
 */
export function valuesOf(element, kind, wrapper) {
  if (kind === "file") return filesIn(/** @type {HTMLInputElement} */ (element), wrapper);
  if (kind === "checkbox") return checkedState(element) === "true" ? ["true"] : [];
  const editor = editorAround(element);
  if (editor) return [drawnCode(editor)];
  if (kind === "password") return rawValueOf(element) ? ["(hidden)"] : [];
  return [kind === "date" && element.localName !== "input" ? segmentsValue(element) : rawValueOf(element)];
}
