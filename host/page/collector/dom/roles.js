// Roles and states.

import { selectBehind } from "./select-faces.js";
import { setOf } from "./text.js";
import { closestFinder } from "./tree.js";

export const FIELD_ROLES = setOf("textbox searchbox combobox spinbutton slider");
export const CHECKED_ROLES = setOf("checkbox radio switch menuitemcheckbox menuitemradio");
/** Controls whose content is their name. */
export const LABELLED_CONTROLS = new Set([...CHECKED_ROLES, ...setOf("button link menuitem option tab treeitem")]);
export const CONTROL_ROLES = new Set([...FIELD_ROLES, ...LABELLED_CONTROLS]);
export const CELL_ROLES = setOf("cell gridcell columnheader rowheader");
/** Roles that get a line of their own, with their content indented below. */
const STRUCTURE_ROLES = setOf(
  "alert alertdialog article banner complementary contentinfo dialog form grid group list listbox log main menu " +
    "menubar navigation radiogroup region search status table tablist tabpanel toolbar tooltip tree treegrid",
);
const KNOWN_ROLES = new Set([
  ...CONTROL_ROLES,
  ...CELL_ROLES,
  ...STRUCTURE_ROLES,
  ...setOf("heading img listitem meter progressbar row rowgroup"),
]);

/** @type {Record<string, string | undefined>} */
const TAG_ROLES = {
  __proto__: undefined,
  article: "article",
  aside: "complementary",
  button: "button",
  canvas: "canvas",
  dialog: "dialog",
  fieldset: "group",
  form: "form",
  frame: "iframe",
  iframe: "iframe",
  img: "img",
  li: "listitem",
  main: "main",
  menu: "list",
  meter: "meter",
  nav: "navigation",
  ol: "list",
  option: "option",
  output: "status",
  progress: "progressbar",
  search: "search",
  summary: "button",
  table: "table",
  td: "cell",
  textarea: "textbox",
  tr: "row",
  ul: "list",
  video: "video",
  audio: "audio",
};

/** @param {HTMLInputElement} input */
export function inputRole(input) {
  const type = input.type;
  if (type === "checkbox" || type === "radio") return type;
  if (/^(button|submit|reset|image|file)$/.test(type)) return "button";
  if (type === "range") return "slider";
  if (input.list && !/^(date|time|month|week|color)/.test(type)) return "combobox";
  return { number: "spinbutton", search: "searchbox", hidden: "" }[type] ?? "textbox";
}

/** @param {Element} element */
export function isEditingHost(element) {
  if (!(element instanceof HTMLElement)) return false;
  return (element.isContentEditable && !element.parentElement?.isContentEditable) || Boolean(element.editContext);
}

/** @param {Element} element */
export function isBesideContent(element) {
  return /^(banner|contentinfo|navigation|complementary|search)$/.test(roleOf(element));
}

export const FRAME_TAGS = "iframe, frame, object, embed";

/**
 * Whether it holds a document. An `object` that has none shows its own content, and one with a picture counts as none.
 * @param {Element} element
 */
export function isFrame(element) {
  const tag = element.localName;
  if (tag !== "object" && tag !== "embed") return tag === "iframe" || tag === "frame";
  const address = element.getAttribute(tag === "object" ? "data" : "src");
  const isPicture =
    element.matches("[type^='image/']") || /^data:image|^[^?#]*\.(svg|png|jpe?g|gif|webp)([?#]|$)/i.test(address ?? "");
  return Boolean(address) && !isPicture && !(element instanceof HTMLObjectElement && !element.contentWindow);
}

/**
 * The element's ARIA role, or "" if it has none that matters to an agent.
 * @param {Element} element
 * @returns {string}
 */
export function roleOf(element) {
  const tag = element.localName;
  if (isFrame(element)) return "iframe";
  const declared = element.getAttribute("role")?.toLowerCase().split(/\s+/) ?? [];
  const known = declared.map((role) => (role === "image" ? "img" : role)).find((role) => KNOWN_ROLES.has(role));
  if (known) return known;
  const role = nativeRole(element, tag);
  const presentational = declared.includes("presentation") || declared.includes("none");
  return presentational && !CONTROL_ROLES.has(role) ? "" : role;
}

/**
 * @param {Element} element
 * @param {string} tag
 */
function nativeRole(element, tag) {
  if (element instanceof HTMLInputElement) return inputRole(element);
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a" || tag === "area")
    return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : "";
  if (/^h[1-6]$/.test(tag)) return "heading";
  if (tag === "th") return headsColumn(element) ? "columnheader" : "rowheader";
  if (tag === "section")
    return element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby") ? "region" : "";
  if (tag === "header" || tag === "footer") {
    if (element.closest("article, aside, main, nav, section, dialog, [role=dialog]")) return "";
    return tag === "header" ? "banner" : "contentinfo";
  }
  if (isCustomRadio(element)) return "radio";
  if ((tag === "div" || tag === "span") && selectBehind(element)) return "combobox";
  return TAG_ROLES[tag] ?? (isEditingHost(element) ? "textbox" : "");
}

/** @param {Element} header */
function headsColumn(header) {
  const scope = header.getAttribute("scope")?.toLowerCase() ?? "";
  if (/^(col|row)/.test(scope)) return scope.startsWith("col");
  const row = header.parentElement;
  if (!row?.querySelector("td") || row.parentElement?.localName === "thead") return true;
  if (row.previousElementSibling || row.querySelectorAll("th").length < 2) return false;
  // A first row of headers may have a corner, with a box to select all, and other blank cells.
  return (
    !row.querySelector("td:not(:first-child) > *") &&
    [...row.querySelectorAll("td")].every((cell) => !cell.textContent?.trim())
  );
}

/**
 * A web component that is a radio button of a form, with a role and a state that only the browser can read.
 * @param {Element} element
 */
export function isCustomRadio(element) {
  return element.localName.endsWith("-radio") && element.matches("form [name][value]:is(:enabled, :disabled)");
}

/** A disabled fieldset leaves its links and its legend as they are. */
const closestDisabled = closestFinder((at) => at.matches("[aria-disabled=true], :disabled:not(fieldset)"));

/** @param {Element} element */
export function isDisabled(element) {
  return (selectBehind(element) ?? element).matches(":disabled") || closestDisabled(element) !== undefined;
}

/**
 * Whether a field only carries the value of a widget to its form, and is not for people.
 * @param {Element} element
 */
export function isBackingInput(element) {
  return element.matches("[aria-hidden=true][tabindex='-1']");
}

/** @param {Element} element */
export function isReadOnly(element) {
  const native = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  // On a checkbox or a radio button the attribute has no effect.
  return (
    (native && element.readOnly && !/^(checkbox|radio)$/.test(element.type)) ||
    element.getAttribute("aria-readonly") === "true"
  );
}

/**
 * Whether an input only serves a checkbox, switch or radio button that a script has built around it.
 * @param {Element} input
 */
export function isPartOfToggle(input) {
  const root = input.getRootNode();
  const isNative = input.matches("input:is([type=checkbox], [type=radio])");
  return isNative && root instanceof ShadowRoot && /^(checkbox|switch|radio)$/.test(roleOf(root.host));
}

/** The two states of each native toggle at the last look. @type {WeakMap<Element, { checked: boolean, declared: string, isNewer: boolean }>} */
const toggleStates = new WeakMap();

/**
 * Whether an input's `aria-checked` has changed since its own state last did. A script that cancels the click keeps
 * the state there alone, while other pages forget that attribute.
 * @param {HTMLInputElement} input
 */
function isDeclaredStateNewer(input) {
  const [checked, declared, last] = [input.checked, input.ariaChecked, toggleStates.get(input)];
  if (declared === null) return false;
  const isNewer = last?.checked === checked && (last.declared !== declared || last.isNewer);
  toggleStates.set(input, { checked, declared, isNewer });
  return isNewer;
}

/**
 * @param {Element} element
 * @returns {"true" | "false" | "mixed" | undefined}
 */
export function checkedState(element) {
  const isNative = element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
  if (isNative && !isDeclaredStateNewer(element)) {
    return element.indeterminate && element.type === "checkbox" ? "mixed" : element.checked ? "true" : "false";
  }
  const declared = element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  if (declared === null && isCustomRadio(element)) {
    const sent = new FormData(element.closest("form") ?? undefined).get(element.getAttribute("name") ?? "");
    return sent === element.getAttribute("value") ? "true" : "false";
  }
  return declared === "true" || declared === "mixed" || declared === "false" ? declared : undefined;
}

/**
 * How deep an item of a tree lies, where the items are not nested and only their indents show that.
 * @param {Element} item
 */
export function levelOf(item) {
  const level = item.getAttribute("aria-level") ?? item.getAttribute("data-depth") ?? "";
  return /^\d\d?$/.test(level) && !item.parentElement?.closest("[role=treeitem]") ? [`level=${level}`] : [];
}

/**
 * The states that a snapshot shows. They are our own words, never the page's.
 * @param {Element} element
 * @param {string} role
 * @returns {string[]}
 */
export function statesOf(element, role) {
  const states = [];
  const aria = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`);
  if (role === "heading") states.push(`level=${Number(aria("level") ?? element.localName[1]) || 2}`);
  if (role === "treeitem" || role === "row") states.push(...levelOf(element));
  const checked = checkedState(element);
  if (checked === "mixed") states.push("mixed");
  else if (checked === "true")
    states.push(element.hasAttribute("aria-pressed") && !CHECKED_ROLES.has(role) ? "pressed" : "checked");
  else if (CHECKED_ROLES.has(role)) states.push("unchecked");
  const details = element.localName === "summary" ? element.parentElement : null;
  const expanded = details ? String(details.hasAttribute("open")) : aria("expanded");
  if (expanded === "true") states.push("expanded");
  else if (expanded === "false" && role !== "combobox") states.push("collapsed");
  if (aria("selected") === "true" || (element instanceof HTMLOptionElement && element.selected))
    states.push("selected");
  if ((aria("current") ?? "false") !== "false") states.push("current");
  if (/^(ascending|descending)$/.test(aria("sort") ?? "")) states.push(`sorted=${aria("sort")}`);
  if (aria("busy") === "true") states.push("busy");
  if (role === "gridcell" && aria("disabled") === "true") states.push("disabled");
  if (!CONTROL_ROLES.has(role) && role !== "listbox") return states;
  if (isDisabled(element)) states.push("disabled");
  if (isReadOnly(element)) states.push("readonly");
  if (element.hasAttribute("required") || aria("required") === "true") states.push("required");
  if (aria("invalid") === "true") states.push("invalid");
  if (element instanceof HTMLInputElement && /^(date|time|month|week|color|file|password)/.test(element.type)) {
    states.push(`type=${element.type}`);
  }
  return states;
}
