// The label that a person reads beside a field, where the markup does not tie the two.

import { hasLabel, nameOf, rawValueOf, shownContent, titleOf } from "../dom/names.js";
import { selectBehind } from "../dom/select-faces.js";
import { FIELD_TAGS, fieldsShownIn, takenLabels } from "../dom/taken-labels.js";
import { isWrittenText, squash } from "../dom/text.js";
import { ancestorsOf, isRendered } from "../dom/tree.js";

const MAX_LABEL_CHARS = 60;
const ANY_CONTROL = "input:not([type=hidden]), select, textarea, button, a, [contenteditable]";

/** @param {Element} box */
const isOnlyFieldIn = (box) => fieldsShownIn(box).length === 1;

/** @param {Node} node */
function shownSiblingBefore(node) {
  for (let at = node.previousSibling; at; at = at.previousSibling)
    if (at instanceof Element ? at.localName !== "br" && isRendered(at) : isWrittenText(at)) return at;
  return undefined;
}

/**
 * The text of the label that a field has taken over from a hidden control, or "".
 * @param {Element} field
 */
export function takenLabelOf(field) {
  const label = takenLabels().get(field);
  return label ? shownContent(label) : "";
}

/**
 * The short text to the left of a field, or the one above it if that is written as a label. A field with a name of its
 * own has none.
 * @param {Element} field
 */
export function labelBeside(field) {
  if (hasLabel(field)) return "";
  const [control, taken] = [selectBehind(field) ?? field, takenLabelOf(field)];
  if (taken || hasLabel(control) || !control.matches(FIELD_TAGS)) return taken;
  const region = field.parentElement?.closest(":is(section, [role=group])[aria-labelledby], fieldset");
  if (region && !nameOf(field) && isOnlyFieldIn(region)) return titleOf(region);

  const wrappers = ancestorsOf(field, (at, level) => level >= 4 || at === document.body);
  const source = wrappers.map(shownSiblingBefore).find(Boolean);
  const element = source instanceof Element ? source : undefined;
  if (!source || element?.matches(`${ANY_CONTROL}, h1, h2`) || element?.querySelector(ANY_CONTROL)) return "";
  const isHeading = element?.matches(":is(h3, h4, h5, h6), :has(h3, h4, h5, h6)");
  if (isHeading && !(source.parentElement && isOnlyFieldIn(source.parentElement))) return "";
  const text = squash((source instanceof HTMLElement ? source.innerText : source.textContent) ?? "");
  // An editor may draw a coloured copy of its text behind its field.
  const isAnothers = (source instanceof HTMLLabelElement && source.control) || text === squash(rawValueOf(field));
  if (isAnothers || text.length > MAX_LABEL_CHARS || !/\p{L}{2}/u.test(text)) return "";
  const range = document.createRange();
  range.selectNodeContents(source);
  const [label, box] = [range.getBoundingClientRect(), field.getBoundingClientRect()];
  const isWrittenAsLabel = isHeading || /[:*]$/.test(text) || element?.matches("label, th, dt, [class*=label i]");
  const isOnLine = label.top < box.bottom && label.bottom > box.top;
  // A word between two fields may be the unit of the first.
  const before = shownSiblingBefore(source);
  if (!isWrittenAsLabel && before instanceof Element && before.matches(FIELD_TAGS)) return "";
  // In a wider table, the cell before a field is more likely data.
  if (isOnLine)
    return isWrittenAsLabel || !element?.matches("td:not(:first-child), td:nth-last-child(n + 3)") ? text : "";
  return isWrittenAsLabel && label.bottom <= box.top + 2 && box.top - label.bottom < 30 ? text : "";
}

/**
 * The header of the table column that a field stands in.
 * @param {Element} element
 */
export function columnHeaderOf(element) {
  const cell = element.closest("td");
  const headers = cell?.closest("table")?.rows[0];
  if (!cell || !headers || headers === cell.parentElement) return undefined;
  const { x, width } = cell.getBoundingClientRect();
  const isAbove = (/** @type {DOMRect} */ { left, right }) => left <= x + width / 2 && x + width / 2 <= right;
  return [...headers.cells].find((header) => header.localName === "th" && isAbove(header.getBoundingClientRect()));
}
