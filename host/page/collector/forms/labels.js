// What a form says of a field: its label, its sections, and whether it is required.

import { controlOf, labelsOf } from "../../../broker/page/sensitive.js";
import { BUTTONS } from "../dom/controls.js";
import { isOutOfFlow } from "../dom/geometry.js";
import { DIALOG_SELECTOR } from "../dom/identity.js";
import {
  generatedText,
  MAX_NAME_CHARS,
  ownText,
  shownContent,
  SKIPPED_TAGS,
  textOfLabels,
  titleOf,
  titleSources,
} from "../dom/names.js";
import { checkedState, isDisabled, roleOf } from "../dom/roles.js";
import { takenLabels } from "../dom/taken-labels.js";
import { cut, sourceText, squash } from "../dom/text.js";
import { cachedForNow } from "../dom/timing.js";
import { allElements, ancestorsOf, closest, contains, isRendered, parentOf, referenced } from "../dom/tree.js";
import { isSeeable } from "../dom/visibility.js";
import { columnHeaderOf } from "../read/label-beside.js";
import { coveringModal, FORM_PARTS, groupElementOf, GROUPINGS, isBoxAfterTags } from "./parts.js";
/** @import { Layout, Unit } from "./parts.js" */

/**
 * @typedef {object} FieldLabel
 * @property {string} text
 * @property {Element[]} sources The elements that show it.
 * @property {string} [beside] The text next to the field, where that is not taken as the label.
 * @property {string} [own] The name of an editor that has taken over another control's label.
 */

const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";
const DRAWN_HEADINGS = "[class*=title i], [class*=heading i], [class*=header i], [class*=legend i]";

/** @param {Element} element */
function endsLine(element) {
  return element.localName === "br" || !/^(inline|none|contents)/.test(getComputedStyle(element).display);
}

/** @param {{ text: string, sources: Element[] }} line */
function isWrittenAsLabel({ text, sources }) {
  return /[:*]\s*$/.test(text) || sources.some((source) => source.matches("label, td, th, dt, [class*=label i]"));
}

/**
 * Whether an element has several links or buttons, and no words but theirs.
 * @param {Element} element
 */
function isToolbar(element) {
  const controls = [...element.querySelectorAll(`a[href], ${BUTTONS}`)];
  const letters = (/** @type {Element[]} */ parts) => parts.map(sourceText).join("").replace(/\P{L}/gu, "").length;
  return controls.length > 2 && letters(controls) >= letters([element]);
}

/**
 * The first cell of a field's row, in a table whose columns have headers. It says what the row is about.
 * @param {Element} field
 */
function rowTitleOf(field) {
  const first = field.closest("td") && field.closest("tr")?.cells[0];
  return first && !first.querySelector(FORM_PARTS) && columnHeaderOf(field) ? first : undefined;
}

/**
 * Whether the line that a control stands in ends in text, going this way. Its ends tell on which side labels stand.
 * @param {Element} control
 * @param {"previousSibling" | "nextSibling"} way
 * @param {Layout} layout
 */
function lineEndsInText(control, way, layout) {
  // All the fields of a line have the same answer, so it is worked out once.
  const [known, fields] = [layout.lineEnds[way], [control]];
  let isText = false;
  for (let node = control[way]; node && !(node instanceof Element && endsLine(node)); node = node[way]) {
    if (node instanceof Element && layout.counts.has(node)) {
      isText = known.get(node) ?? false;
      if (known.has(node)) break;
      fields.push(node);
    } else if (node instanceof Text || (node instanceof Element && isRendered(node) && !node.matches(BUTTONS)))
      isText ||= /[\p{L}\p{N}]/u.test(node.textContent ?? "");
  }
  for (const field of fields) known.set(field, isText);
  return isText;
}

/**
 * @param {Element} toggle
 * @param {Layout} layout
 */
function followsItsText(toggle, layout) {
  return lineEndsInText(toggle, "previousSibling", layout) && !lineEndsInText(toggle, "nextSibling", layout);
}

/**
 * The text that stands before or after an element, up to the next field.
 * @param {Element} start
 * @param {"previousSibling" | "nextSibling"} way
 * @param {Layout} layout
 * @param {Set<Element>} skipped
 * @param {number} [passed] How many lines to pass over.
 * @returns {{ text: string, sources: Element[] } | undefined}
 */
function textBeside(start, way, layout, skipped, passed = 0) {
  for (let at = /** @type {Element | null} */ (start); at && !at.matches("form, body"); at = parentOf(at)) {
    /** @type {{ text: string, sources: Element[] }[]} */
    const lines = [{ text: "", sources: [] }];
    const isShared = layout.counts.get(parentOf(at) ?? at) !== 1 || Boolean(parentOf(at)?.matches("form"));
    for (let node = at[way]; node && lines.length < 8; node = node[way]) {
      const element = node instanceof Element ? node : undefined;
      // What shares a line with another field is that one's, unless it is written as a label.
      if (element && layout.counts.has(element)) {
        if (!endsLine(element) && lines.length > 1 && !isWrittenAsLabel(lines[lines.length - 1])) lines.pop();
        break;
      }
      if (isShared && element?.matches(`${HEADINGS}, legend`)) break;
      const isRead =
        element &&
        !skipped.has(element) &&
        !SKIPPED_TAGS.has(element.localName) &&
        !element.matches(`${BUTTONS}, ${FORM_PARTS}`) &&
        !isToolbar(element);
      const text =
        node instanceof Text ? node.data : isRead && isSeeable(element) ? textOfLabels([element], skipped) : "";
      const isBlock = element && endsLine(element);
      if (isBlock) lines.push({ text: "", sources: [] });
      const line = lines[lines.length - 1];
      line.text = way === "nextSibling" ? `${line.text} ${text}` : `${text} ${line.text}`;
      if (element && text) line.sources.push(element);
      if (isBlock) lines.push({ text: "", sources: [] });
    }
    const worded = lines.filter(({ text }) => /[\p{L}\p{N}]{2}/u.test(text)).slice(passed);
    const line =
      worded.find(({ sources }) => sources.some((source) => source.matches("label, [class*=label i]"))) ?? worded[0];
    if (line) return { ...line, text: cut(squash(line.text), MAX_NAME_CHARS) };
    if (isShared) break;
  }
  return undefined;
}

/**
 * A placeholder that a script lays over its box. It counts also while the box's text hides it.
 * @param {Element} box
 */
function drawnPlaceholderOf({ nextElementSibling: next }) {
  return next?.matches("[class*=placeholder i]:not([class*=error i])") && isOutOfFlow(next) ? sourceText(next) : "";
}

/**
 * The label of a single control.
 * @param {Element} element
 * @param {Element | undefined} backing
 * @param {Layout} layout
 * @param {Set<Element>} errors
 * @returns {FieldLabel}
 */
export function labelOfControl(element, backing, layout, errors) {
  const controls = backing ? [element, backing] : [element];
  const skipped = new Set([...errors, ...controls]);
  // Some selects are labelled by their own value too.
  const named = referenced(element, "aria-labelledby").filter(
    (label) => !contains(element, label) && !label.matches("[role=option]"),
  );
  const labels = controls.flatMap(labelsOf).filter((label) => !errors.has(label));
  const own = squash(controls.map((control) => control.getAttribute("aria-label") ?? "").findLast(Boolean) ?? "");
  const isToggle = checkedState(element) !== undefined;
  const content = isToggle && element.localName !== "input" ? shownContent(element) : "";
  const labelled = textOfLabels(labels.slice(0, 1), skipped);
  // A label around a select holds what has been chosen too.
  const holdsValue = roleOf(element) === "combobox" && labels[0]?.contains(element) && labelled.includes(own);
  const text = textOfLabels(named, skipped) || (holdsValue && own) || labelled || own || content;
  // An editor's own name is mostly its maker's, such as "Rich Text Area".
  const taken = text && element.localName === "input" ? undefined : takenLabels().get(element);
  if (taken) return { text: textOfLabels([taken], skipped), sources: [taken], own: text };
  if (text) return { text, sources: [...named, ...labels] };

  const header = columnHeaderOf(element);
  if (header && roleOf(element) === "radio" && !element.closest("td")?.textContent?.trim())
    return { text: textOfLabels([header], skipped), sources: [] };
  const placeholder = squash(element.getAttribute("placeholder") ?? element.getAttribute("title") ?? "");
  const after = () => textBeside(element, "nextSibling", layout, skipped);
  const precedesItsText = () =>
    lineEndsInText(element, "nextSibling", layout) && !lineEndsInText(element, "previousSibling", layout);
  const beside =
    (isToggle && !followsItsText(element, layout) ? after() : undefined) ??
    textBeside((isBoxAfterTags(element) && element.parentElement) || element, "previousSibling", layout, skipped) ??
    (!placeholder && !header && precedesItsText() ? after() : undefined);
  const isLabel = beside && isWrittenAsLabel(beside);
  if (beside && (isLabel || !placeholder || /[@\d…]|\.\.\.|e\.g\./.test(placeholder))) return beside;
  if (header && !placeholder) return { text: textOfLabels([header], skipped), sources: [header] };
  return { text: placeholder || drawnPlaceholderOf(element), sources: [], beside: beside?.text };
}

/**
 * A file input's own label is often just the button of its widget, such as "Attach".
 * @param {Element} input
 * @param {Element} wrapper
 * @param {Layout} layout
 * @param {Set<Element>} errors
 * @returns {FieldLabel}
 */
export function labelOfUpload(input, wrapper, layout, errors) {
  const own = labelOfControl(input, undefined, layout, errors);
  if (isSeeable(input)) return own;
  const box = closest(parentOf(input), (at) => contains(wrapper, at) && titleOf(at));
  if (box) return { text: titleOf(box), sources: titleSources(box) };
  const isButton = own.sources.some(
    (source) => source.matches("[class*=btn i], [class*=button i], [role=button]") || contains(source, input),
  );
  const skipped = new Set([...errors, ...own.sources]);
  const beside = textBeside(input.closest("label") ?? input, "previousSibling", layout, skipped);
  return isButton && beside ? { ...beside, beside: own.text } : own;
}

/**
 * The question that a group of radio buttons or checkboxes answers.
 * @param {Unit} unit
 * @param {Layout} layout
 * @param {Set<Element>} errors
 * @returns {FieldLabel}
 */
export function labelOfGroup({ members }, layout, errors) {
  const isOwn = (/** @type {Element} */ at) => layout.counts.get(at) === 1 && contains(at, members.at(-1));
  const box = closest(members[0], (at) => at.matches(GROUPINGS) && isOwn(at) && titleOf(at));
  if (box) return { text: textOfLabels(titleSources(box), errors) || titleOf(box), sources: titleSources(box) };
  const passed = Number(!labelsOf(members[0]).length && followsItsText(members[0], layout));
  const skipped = new Set([...errors, ...members.flatMap(labelsOf)]);
  const start = labelsOf(members[0]).find(
    (label) => label.contains(members[0]) && !label.contains(members[1] ?? members[0]),
  );
  return textBeside(start ?? members[0], "previousSibling", layout, skipped, passed) ?? { text: "", sources: [] };
}

/**
 * The last title that an element is or holds.
 * @param {Element} element
 * @param {Layout} layout
 * @returns {{ title: Element, rank: number } | undefined}
 */
function titleIn(element, layout) {
  if (layout.counts.has(element) || element.matches("legend, nav, script, style")) return undefined;
  const heading = element.matches(HEADINGS) ? element : [...element.querySelectorAll(HEADINGS)].at(-1);
  if (heading) return { title: heading, rank: Number(heading.ariaLevel ?? heading.localName[1]) || 2 };
  const isDrawn =
    element.matches(`${DRAWN_HEADINGS}, b, strong`) || element.querySelector(":scope > :is(b, strong):only-child");
  return isDrawn ? { title: element, rank: 7 } : undefined;
}

/**
 * The nearest title among the siblings before an element. Each sibling is looked at only once in a scan.
 * @param {Element} element
 * @param {Layout} layout
 */
function titleBefore(element, layout) {
  const known = layout.titlesUpTo;
  const unknown = [];
  let before = element.previousElementSibling;
  for (; before && !known.has(before); before = before.previousElementSibling) unknown.push(before);
  let nearest = before ? known.get(before) : undefined;
  for (const sibling of unknown.reverse()) {
    const own = titleIn(sibling, layout);
    if (own) nearest = { ...own, earlier: nearest };
    known.set(sibling, nearest);
  }
  return nearest;
}

/** A label may be for a box of several fields, such as one for each language. */
const labelsOfBoxes = cachedForNow(() => {
  const loose = [...document.querySelectorAll("label")].filter((label) => label.htmlFor && !label.control);
  return new Map(loose.filter(isRendered).map((label) => [document.getElementById(label.htmlFor), label]));
});

/**
 * The titles above a field, from the inside out. A heading ends where the next of its level begins.
 * @param {Element} start
 * @param {Element[]} labelSources
 * @param {Layout} layout
 */
export function sectionsAbove(start, labelSources, layout) {
  /** @type {{ title: string, inside: boolean }[]} */
  const sections = [];
  const group = groupElementOf(start);
  let level = 8;
  /** @type {(title: string, at: Element, rank?: number) => void} */
  const add = (title, at, rank = 8) => {
    const inside = group instanceof HTMLFormElement ? contains(group, at) && rank > 1 : rank > 2;
    if (title && title.length < 150) sections.push({ title, inside });
  };
  const isLabel = (/** @type {Element} */ at) =>
    labelSources.some((source) => contains(at, source) || contains(source, at));
  const rowTitle = rowTitleOf(start);
  if (rowTitle && !isLabel(rowTitle)) add(textOfLabels([rowTitle], []), rowTitle);
  for (const at of ancestorsOf(start, (at) => at === document.body)) {
    const isSection = at !== start && at.matches(`${GROUPINGS}, section, [role=region], ${DIALOG_SELECTOR}`);
    if (isSection && !titleSources(at).some(isLabel) && titleOf(at)) {
      add(titleOf(at), at);
      // A heading before a titled group is of that group only if no field stands between them.
      if (at.previousElementSibling && layout.counts.has(at.previousElementSibling)) level = Math.min(level, 2);
    }
    const shared = at === start ? undefined : labelsOfBoxes().get(/** @type {HTMLElement} */ (at));
    if (shared && !isLabel(shared)) add(textOfLabels([shared], []), shared);
    for (let before = titleBefore(at, layout); before; before = before.earlier) {
      const { title, rank } = before;
      if (rank >= level || isLabel(title) || !isRendered(title)) continue;
      add(textOfLabels([title], []), title, (level = rank));
    }
  }
  return sections.slice(0, 6);
}

/**
 * Why the markup calls a field required, if it does.
 * @param {Element[]} controls
 * @param {Element[]} labelSources
 * @param {Element} wrapper
 */
export function requiredReason(controls, labelSources, wrapper) {
  const around = ancestorsOf(controls[0], (at) => at === parentOf(wrapper));
  const hosts = around.filter((at) => at.localName.includes("-"));
  if ([...controls, ...hosts].some((at) => at.hasAttribute("required"))) return "attribute";
  if ([...controls, ...around].some((at) => at.getAttribute("aria-required") === "true")) return "aria";
  const parts = labelSources.flatMap((source) => [source, ...source.querySelectorAll("span, abbr, sup, em, i")]);
  const drawn = (/** @type {Element} */ at) =>
    isRendered(at) ? generatedText(at, "::before") + generatedText(at, "::after") + ownText(at) : "";
  if (parts.some((at) => /^\s*[*✱∗]|[*✱∗][\s:]*$/.test(drawn(at)) || generatedText(at, "::after").includes("*")))
    return "asterisk";
  const isMarked = (/** @type {Element} */ at) =>
    [...at.classList].some((name) => /^(?!.*(not|no|un)-?required)(.*[-_])?required$/i.test(name));
  if ([...around, ...labelSources].some(isMarked)) return "class";
  return controls.some((at) => at.matches("[data-val-required], [data-required=true]")) ? "class" : null;
}

/**
 * The labels on show that are no field's, and the buttons that open a picker. Each may stand for a widget that was not understood.
 * @param {Element[]} elements
 * @param {Set<Element>} used
 */
export function otherLabels(elements, used) {
  const modal = coveringModal();
  // A label may also stand before a value that cannot be changed.
  const hasWidget = (/** @type {Element} */ at) => {
    const tied = at instanceof HTMLLabelElement ? controlOf(at) : at;
    const parts = [at, at.nextElementSibling].flatMap((part) => (part ? [part, ...allElements(part)] : []));
    const isValue = (/** @type {Element} */ part) =>
      part.matches("button") && sourceText(part) === sourceText(at.nextElementSibling ?? at);
    const control =
      tied ??
      parts.find((part) => part.matches("input:not([type=hidden]), [aria-haspopup], [tabindex]") || isValue(part));
    return control !== undefined && !isDisabled(control);
  };
  const isOther = (/** @type {Element} */ at) =>
    at.matches("label, button:is([aria-haspopup=dialog], [aria-haspopup=listbox])[aria-label]") &&
    (!modal || contains(modal, at)) &&
    !closest(at, (outer) => used.has(outer)) &&
    hasWidget(at) &&
    isSeeable(at.localName === "label" ? at : (parentOf(at) ?? at));
  return elements.filter(isOther);
}
