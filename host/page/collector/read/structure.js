// The lines for elements that hold others: rows, items, headings, containers and clickable things.

import { scrollExtent } from "../dom/geometry.js";
import { hintOf } from "../dom/hints.js";
import { handleOf } from "../dom/identity.js";
import { MAX_NAME_CHARS, nameOf } from "../dom/names.js";
import { CELL_ROLES, levelOf, roleOf, statesOf } from "../dom/roles.js";
import { cut } from "../dom/text.js";
import { closest } from "../dom/tree.js";
import { everyLine, foldItem, foldRow, withoutRepeatedNames } from "./lines.js";
import { cellsSpanningBefore } from "./row-spans.js";
/** @import { Line } from "./lines.js" */

/** A checkbox of a script's making may keep its state in nothing but a class. */
const CHECKED_CLASS = /(^|(?<!\b(un|not))[-_])checked$/;
const ROLES_WITH_REF = /^(row|listitem|table|grid|treegrid|listbox|dialog|alertdialog|form|article)$/;

/**
 * The lines for an element that holds others.
 * @param {Element} element
 * @param {string} role
 * @param {Line[]} lines
 * @param {{ clickable: boolean, scroller: boolean, pointer: boolean, modal: boolean }} traits
 * @returns {Line[]}
 */
export function structureLines(element, role, lines, { clickable, scroller, pointer, modal }) {
  // Other containers have no use for all their lines, and gathering them at each level would cost the square of the depth.
  const mayBeOneLine = !role || role === "heading" || role === "columnheader" || (clickable && CELL_ROLES.has(role));
  const below = mayBeOneLine ? everyLine(lines) : [];
  const text = (parts = below) => cut(parts.map((line) => line.name).join(" "), MAX_NAME_CHARS);
  const onlyText = below.every((line) => !line.control && !line.handle);
  if (CELL_ROLES.has(role)) {
    const header =
      role === "columnheader" && (clickable || element.hasAttribute("aria-sort") || element.hasAttribute("tabindex"));
    const isTitle = (/** @type {Line} */ line) => !line.handle || (line.role === "clickable" && line.name !== "");
    if (header && below.every((line) => isTitle(line) || !line.children?.length)) {
      const name = text(below.filter(isTitle));
      const title = { ...clickableLine(element, name), role, states: statesOf(element, role) };
      const others = below.filter((line) => !isTitle(line));
      // A header that is all button gives it the order of sorting.
      if (!name && others[0]) others[0].states = [...(others[0].states ?? []), ...title.states];
      return [
        ...cellsSpanningBefore(element),
        { role, name: "", children: name || !others.length ? [title, ...others] : others },
      ];
    }
    const children =
      clickable && onlyText && below.length
        ? [{ ...clickableLine(element, text()), states: statesOf(element, role) }]
        : lines;
    return closest(element, (at) => roleOf(at) === "row")
      ? [...cellsSpanningBefore(element), { role, name: "", children }]
      : children;
  }
  if (role === "heading") {
    const children = below.filter((line) => line.control);
    const line = { role, name: text(), states: statesOf(element, role), children };
    return line.name ? [clickable ? { ...line, handle: handleOf(element), control: true } : line] : line.children;
  }
  if (!role && !scroller) {
    if (onlyText && (pointer || below.length <= 3) && text().length < MAX_NAME_CHARS)
      return [labelledClickable(element, text())];
    if (!pointer || !lines.some((line) => !line.control)) return lines;
  }
  if (!lines.length && role !== "listbox") return clickable ? [clickableLine(element, nameOf(element))] : [];
  if (role === "listitem" && lines.every((line) => line.role === "link" || line.role === "list") && lines.length <= 2)
    return lines;

  if (role === "listitem" && lines.length === 1 && lines[0].role === "button" && !clickable) return lines;

  const name = role === "row" ? "" : nameOf(element);
  const states = statesOf(element, role);
  if (scroller)
    for (const [side, pixels] of Object.entries(scrollExtent(element))) if (pixels) states.push(`more-${side}`);
  /** @type {Line} */
  const line = {
    role: role && role !== "rowgroup" ? role : scroller ? "scrollable" : "clickable",
    name,
    states,
    children: withoutRepeatedNames(lines, name),
  };
  if (role === "row") foldRow(line);
  else if (/^(listitem|alert|status|tooltip|clickable)$/.test(line.role)) foldItem(line);
  if (clickable || scroller || ROLES_WITH_REF.test(role)) {
    line.handle = handleOf(element);
    line.control = line.role === "clickable" || undefined;
  } else if (!name && /^(group|region|list|rowgroup)$/.test(role) && !lines.some((line) => line.role === "listitem"))
    return lines;
  if (modal) states.push("modal");
  return [line];
}

/**
 * @param {Element} element
 * @param {string} name
 * @returns {Line}
 */
export function clickableLine(element, name) {
  const hint = name ? "" : hintOf(element);
  const states = [...element.classList].some((name) => CHECKED_CLASS.test(name)) ? ["checked"] : [];
  return {
    role: "clickable",
    name,
    handle: handleOf(element),
    control: true,
    facts: hint ? [["hint", hint]] : [],
    states: [...levelOf(element), ...states],
  };
}

/**
 * A tooltip or a label must not take the place of the words that a person reads.
 * @param {Element} element
 * @param {string} text
 * @returns {Line}
 */
function labelledClickable(element, text) {
  const label = nameOf(element);
  if (!label || label.includes(text) || !/[\p{L}\p{N}]/u.test(text)) return clickableLine(element, label || text);
  // A letter, or the ligature of an icon font, says less than the label.
  if (/^(\p{L}|[a-z_]+)$/u.test(text)) return { ...clickableLine(element, label), facts: [["text", text]] };
  return { ...clickableLine(element, text), facts: [["label", label]] };
}

/** @param {Element} element */
export function isModal(element) {
  return element.matches("dialog:modal, [aria-modal=true], [role=alertdialog]");
}
