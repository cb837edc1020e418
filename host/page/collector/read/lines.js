// What a snapshot says of one element.

import { labelsOf } from "../../../broker/page/sensitive.js";
import { hintOf } from "../dom/hints.js";
import { handleOf, ROW_SELECTOR, rowOf, rowText } from "../dom/identity.js";
import { withListeners } from "../dom/listeners.js";
import { holdsSecret, MAX_VALUE_CHARS, nameOf, rawValueOf, shownContent } from "../dom/names.js";
import { CELL_ROLES, CONTROL_ROLES, FIELD_ROLES, roleOf, statesOf } from "../dom/roles.js";
import { selectBehind } from "../dom/select-faces.js";
import { cut } from "../dom/text.js";
import { drawnText } from "../dom/visibility.js";
import { columnHeaderOf, labelBeside } from "./label-beside.js";
/** @import { Handle } from "../dom/identity.js" */

/**
 * @typedef {object} Line
 * @property {string} role
 * @property {string} name
 * @property {number} [depth]
 * @property {Handle} [handle]
 * @property {boolean} [control]
 * @property {[string, string][]} [facts]
 * @property {string[]} [states]
 * @property {Line[]} [children]
 */

const MAX_LISTED_OPTIONS = 12;
/** From so many on, a run of like controls is a wall. */
const WALL = 20;

/**
 * The options that a person would find in a select, or that a text box suggests.
 * @param {Element} field
 */
export function offeredOptions(field) {
  const list = field instanceof HTMLInputElement ? field.list : field instanceof HTMLSelectElement ? field : null;
  return [...(list?.options ?? [])].filter(
    (option) => option.selected || !(option.hidden || option.style.display === "none"),
  );
}

/**
 * A label may leave out the count or the price that a person reads, most of a card, or the value of a picker's button.
 * @param {Element} control
 * @param {string} name
 */
function textBeyondName(control, name) {
  const isField =
    control.localName === "button" && (labelsOf(control).length > 0 || control.ariaHasPopup === "listbox");
  if (!(isField || control.hasAttribute("aria-label")) || !control.textContent?.trim()) return "";
  const drawn = shownContent(control);
  const missing = (drawn.toLowerCase().match(/\p{L}+|\d+/gu) ?? []).filter(
    (word) => !name.toLowerCase().includes(word),
  );
  return missing.length > (isField ? 0 : 2) || missing.some((word) => /\d/.test(word)) ? cut(drawn, 200) : "";
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {Line}
 */
export function controlLine(element, role) {
  const name = (FIELD_ROLES.has(role) && labelBeside(element)) || nameOf(element);
  const states = statesOf(element, role);
  /** @type {[string, string][]} */
  const facts = [];
  const header = !name && element.matches("input, select, textarea") && columnHeaderOf(element);
  if (header) facts.push(["column", cut(drawnText(header), 40)]);
  if (!name) facts.push(["hint", hintOf(element)]);
  else if (/^(button|link)$/.test(role)) facts.push(["text", textBeyondName(element, name)]);
  const select = selectBehind(element);
  if (FIELD_ROLES.has(role) || select || element.matches("select, input[type=file]")) {
    const value = rawValueOf(element) || (select?.value ? rawValueOf(select) : "");
    if (value && holdsSecret(element)) states.push("value=(hidden)");
    else facts.push(["value", cut(value, MAX_VALUE_CHARS)]);
    const isBlankFace = select && !value && element.ariaExpanded === "false";
    const placeholder = element.getAttribute("placeholder") ?? (isBlankFace ? drawnText(element) : "");
    if (!value && placeholder && placeholder !== name) facts.push(["placeholder", cut(placeholder, 100)]);
  }
  // A script may keep in its select only what has been chosen.
  const offered = select?.querySelector("option:not(:checked)") === null ? [] : offeredOptions(select ?? element);
  if (offered.length) {
    const listed = offered.slice(0, MAX_LISTED_OPTIONS).map((option) => cut(option.label || option.value, 60));
    const more = offered.length - listed.length;
    facts.push(["options", listed.join(" | ") + (more ? ` | … ${more} more` : "")]);
  }
  if ("validationMessage" in element && element.matches(":user-invalid")) {
    facts.push(["error", holdsSecret(element) ? "not valid" : String(element.validationMessage)]);
  }
  return { role, name, handle: handleOf(element), control: true, facts: facts.filter(([, text]) => text), states };
}

/**
 * One line for any element, with the row that it is in, for messages that must tell elements apart.
 * @param {Element} element
 * @returns {Line}
 */
export function describe(element) {
  const role = roleOf(element);
  const isControl = CONTROL_ROLES.has(role) || element instanceof HTMLSelectElement;
  const text = () => (element.matches(ROW_SELECTOR) ? rowText(element) : shownContent(element));
  const pressable = withListeners.has(element) || getComputedStyle(element).cursor === "pointer";
  /** @type {Line} */
  const line = isControl
    ? controlLine(element, role)
    : {
        role: role || (pressable ? "clickable" : "text"),
        name: nameOf(element) || cut(text(), 100),
        handle: handleOf(element),
      };
  if (!isControl && !line.name) line.facts = [["hint", hintOf(element)]];
  if (line.role === "text" && !line.name) line.role = "box";
  const row = rowOf(element);
  const context = row && row !== element ? rowText(row) : "";
  if (context && context !== line.name) line.facts = [...(line.facts ?? []), ["in", cut(context, 100)]];
  return line;
}

/**
 * @param {Line[]} lines
 * @param {Line[]} found
 * @returns {Line[]} The lines and all below them, in order.
 */
export function everyLine(lines, found = []) {
  for (const line of lines) {
    found.push(line);
    if (line.children) everyLine(line.children, found);
  }
  return found;
}

/**
 * Drops text that only repeats the name of the line beside or above it, as a label does.
 * @param {Line[]} lines
 * @param {string} parentName
 */
export function withoutRepeatedNames(lines, parentName) {
  const bare = (/** @type {string} */ text) => text.replace(/[\s:*]+$/, "");
  const names = (/** @type {Line | undefined} */ line) => (line?.control ? bare(line.name) : undefined);
  return lines.filter((line, at) => {
    if (line.role !== "text") return true;
    return ![bare(parentName), names(lines[at - 1]), names(lines[at + 1])].includes(bare(line.name));
  });
}

/**
 * Folds a table row into one line of its cells' texts, with its controls below it. A row that lays out a page is
 * left as it is.
 * @param {Line} row
 */
export function foldRow(row) {
  const cells = (row.children ?? []).map((cell) => (CELL_ROLES.has(cell.role) ? (cell.children ?? []) : [cell]));
  const isHeader = (row.children ?? []).map((cell) => cell.role === "columnheader");
  const plain = (/** @type {Line} */ line) => line.control || line.role === "text" || line.role === "img";
  row.children = cells.flat();
  if (!row.children.every(plain)) return;
  const texts = cells.map((cell, at) => {
    const isTitle = (/** @type {Line} */ line) =>
      /^(link|clickable|columnheader)$/.test(line.role) ||
      (isHeader[at] && line.role === "button" && cell.length === 1);
    const named = everyLine(cell).filter((line) => !line.control || isTitle(line));
    return named.flatMap((line) => line.name || []).join(" ");
  });
  if (texts.some((text) => text.length > 400)) return;
  row.name = texts.join(" | ").replace(/^[ |]+$/, "");
  row.children = cells.flat().filter((line) => line.control);
}

/**
 * Shows an item's only text as its name, unless that would put it before the words that it follows.
 * @param {Line} item
 */
export function foldItem(item) {
  const lines = item.children ?? [];
  const texts = lines.filter((line) => line.role === "text");
  if (item.name || texts.length !== 1) return;
  const earlier = everyLine(lines.slice(0, lines.indexOf(texts[0])));
  if (earlier.some((line) => line.name && /^(link|clickable|heading|text)$/.test(line.role))) return;
  item.name = texts[0].name;
  item.children = lines.filter((line) => line !== texts[0]);
}

/**
 * Keeps only the first of a wall of like controls, such as the squares of a heat map.
 * @param {Line[]} lines
 * @returns {Line[]}
 */
export function foldWalls(lines) {
  const keyOf = (/** @type {Line} */ { role, name, facts, states, children, control }) =>
    control && !children?.length && !FIELD_ROLES.has(role) && JSON.stringify([role, name, facts, states]);
  const keys = lines.length < WALL ? [] : lines.map(keyOf);
  const folded = [];
  for (let at = 0, end = 1; at < lines.length; at = end++) {
    while (keys[at] && keys[end] === keys[at]) end++;
    const line = lines[at];
    if (line.children) line.children = foldWalls(line.children);
    if (end - at < WALL) folded.push(...lines.slice(at, end));
    else folded.push({ ...line, states: [...(line.states ?? []), `first-of=${end - at}`] });
  }
  return folded;
}

/**
 * Turns a tree of lines into a list with depths.
 * @param {Line[]} lines
 * @param {Line[]} flat
 */
export function flatten(lines, depth = 0, flat = /** @type {Line[]} */ ([])) {
  for (const { children, ...line } of lines) {
    flat.push({ ...line, depth });
    if (children) flatten(children, depth + 1, flat);
  }
  return flat;
}
