// Accessible names and values.

import { isSensitive, knownSecrets, labelsOf } from "../../../broker/page/sensitive.js";
import { CELL_ROLES, FIELD_ROLES, isEditingHost, LABELLED_CONTROLS, roleOf } from "./roles.js";
import { selectBehind } from "./select-faces.js";
import { cut, squash } from "./text.js";
import { childrenOf, isRendered, OWN_TAGS, referenced } from "./tree.js";

export const MAX_NAME_CHARS = 300;
export const MAX_VALUE_CHARS = 2000;
/** Libraries for tooltips keep the text in one of these, and often empty `title`. */
const TOOLTIP_ATTRIBUTES = "original-title bs-original-title bs-title tippy-content tooltip tooltip-content tip"
  .split(" ")
  .map((name) => `data-${name}`);
/** Some keep only the id of their tooltip there. */
const RANDOM_ID = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[\w-]{20,22}$/;
export const SKIPPED_TAGS = new Set([...OWN_TAGS, "script", "style", "noscript", "template", "head"]);

/** What password fields have held, so that it stays hidden when a page shows it in another element. */
export const passwords = new Set();

new MutationObserver((changes) => {
  for (const change of changes) if (change.oldValue === "password") knownSecrets.add(change.target);
}).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });

/** @param {Element} element */
export function holdsSecret(element) {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  if (element.type === "password" && element.value.length >= 6) passwords.add(element.value);
  return isSensitive(element) || passwords.has(element.value);
}

export function notePasswords() {
  for (const field of document.querySelectorAll("input[type=password]")) holdsSecret(field);
}

/**
 * The text of a rich editor, with one line break between its blocks.
 * @param {Element} editor
 */
function editorText(editor) {
  let text = "";
  let open = false;
  /** @param {Element} parent */
  const read = (parent) => {
    for (const child of childrenOf(parent)) {
      if (child instanceof Text && (open || child.data.trim() || !child.data.includes("\n"))) {
        text += child.data;
        open = true;
      } else if (child instanceof HTMLBRElement) {
        text += "\n";
        open = false;
      } else if (child instanceof Element && isRendered(child) && child.getAttribute("aria-hidden") !== "true") {
        const block = !getComputedStyle(child).display.startsWith("inline");
        const close = () => {
          if (block && open) text += "\n";
          open &&= !block;
        };
        close();
        read(child);
        close();
      }
    }
  };
  read(editor);
  return text
    .replace(/\n$/, "")
    .replace(/[\u200b\ufeff]/g, "")
    .replace(/\u00a0/g, " ");
}

/**
 * What a control holds, secrets included.
 * @param {Element} element
 * @returns {string}
 */
export function rawValueOf(element) {
  const select = (element.localName !== "input" && selectBehind(element)) || element;
  if (select instanceof HTMLSelectElement) return [...select.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map((file) => file.name).join(", ");
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  if (isEditingHost(element)) return editorText(element);
  const declared = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  if (declared !== null) return declared;
  if (element instanceof HTMLProgressElement)
    return element.position < 0 ? "" : `${Math.round(element.position * 100)}%`;
  if (element instanceof HTMLMeterElement) return String(element.value);
  return element.querySelector("input:not([type=hidden])")
    ? ""
    : squash(contentText(element, new Set([element]), false));
}

/**
 * @param {Element} element
 * @param {string} pseudo
 */
export function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (content === "none" || content === "normal" || style.display === "none") return "";
  if (style.visibility === "hidden" && getComputedStyle(element).visibility !== "hidden") return "";
  // Firefox leaves `attr()` as it was written.
  const resolved = content.replace(/attr\(([\w-]+)\)/g, (_, name) => JSON.stringify(element.getAttribute(name) ?? ""));
  const alternative = resolved.split(/ \/ (?=")/).at(-1) ?? "";
  const strings = alternative.replace(/url\("[^"]*"\)/g, "").match(/"(?:[^"\\]|\\.)*"/g) ?? [];
  const text = strings.map((string) => string.slice(1, -1).replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1")).join("");
  return style.display === "inline" ? text : ` ${text} `;
}

/**
 * The words that a style sheet draws before and after an element's own. Reading them is slow, so this is done only
 * for an element that has attributes and no child elements.
 * @param {Element} element
 */
export function generatedWords(element) {
  if (element.firstElementChild || !element.hasAttributes()) return ["", ""];
  return ["::before", "::after"].map(
    (pseudo) => /^(.*[\p{L}\p{N}\p{Sc}✓✔✗✘☐☑☒★☆].*|\s*[+\-−]\s*)$/u.exec(generatedText(element, pseudo))?.[0] ?? "",
  );
}

/**
 * The marks to put around a superscript number or struck-out text, so that 10² reads "10^2" and an old price "~~$5~~".
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function numberMarks(element, style) {
  const raised = element.localName === "sup" && /\d$/.test(element.previousSibling?.textContent ?? "");
  const marks = raised ? ["^", ""] : style.textDecorationLine === "line-through" ? ["~~", "~~"] : undefined;
  const text = marks ? (element.textContent?.trim() ?? "") : "";
  return marks && text && (element.matches("del, s, strike") || /^\D{0,4}\d.{0,20}$/.test(text)) ? marks : ["", ""];
}

/**
 * Whether it is an icon button in an item that has a text, such as a tab's Close. Many show only under the pointer, so as
 * part of the item's name they would change that name.
 * @param {Element} element
 */
function isItemsTool(element) {
  if (!element.matches("button, [role=button]") || element.textContent?.trim()) return false;
  return Boolean(element.closest("[role=option], [role=tab], [role=treeitem]")?.textContent?.trim());
}

/**
 * Whether an icon font draws this text as one picture.
 * @param {string} text
 * @param {Element} parent
 */
export function isLigature(text, parent, pseudo = "") {
  if (!/^\s*[a-z\d_]{2,}\s*$/.test(text) || parent.firstElementChild) return false;
  const font = getComputedStyle(parent, pseudo).fontFamily.split(",")[0];
  return (
    /\bicons?\b|Material Symbols/i.test(font) || parent.matches("[class*=material-icons], [class*=material-symbols]")
  );
}

/**
 * Text in the letter case that its parent's style gives it.
 * @param {string} text
 * @param {Element} parent
 */
function withTextTransform(text, parent) {
  const transform = text.trim() && getComputedStyle(parent).textTransform;
  if (transform === "capitalize") return text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase());
  return transform === "uppercase" ? text.toUpperCase() : transform === "lowercase" ? text.toLowerCase() : text;
}

/**
 * @param {Element} element
 * @param {Set<Element>} seen
 * @param {boolean} hiddenToo
 * @param {number} enough No further child is read once the text is longer.
 * @returns {string}
 */
export function contentText(element, seen, hiddenToo, enough = MAX_NAME_CHARS * 4) {
  const generated = (/** @type {string} */ pseudo) => {
    const words = generatedText(element, pseudo);
    return isLigature(words, element, pseudo) ? " " : words;
  };
  let text = generated("::before");
  for (const child of childrenOf(element)) {
    if (text.length > enough) break;
    if (child instanceof Text) text += isLigature(child.data, element) ? " " : withTextTransform(child.data, element);
    else if (child instanceof HTMLBRElement) text += " ";
    else if (child instanceof Element && !SKIPPED_TAGS.has(child.localName) && !seen.has(child)) {
      if (!hiddenToo && (child.getAttribute("aria-hidden") === "true" || !isRendered(child))) continue;
      if (/^(group|menu)$/.test(child.getAttribute("role") ?? "") || isItemsTool(child)) continue;
      const inline =
        /^(inline|contents)$/.test(getComputedStyle(child).display) && !child.matches("img, svg, [aria-label]");
      const part = textAlternative(child, seen, true, hiddenToo);
      text += inline ? part : ` ${part} `;
    }
  }
  return text + generated("::after");
}

/** @param {Element} element */
export const shownContent = (element) => squash(contentText(element, new Set(), false));

/**
 * The name that HTML itself gives an element.
 * @param {Element} element
 * @param {Set<Element>} seen
 * @returns {string}
 */
function nativeName(element, seen) {
  const unread =
    "labels" in element || element.hasAttribute("role") ? labelsOf(element).filter((label) => !seen.has(label)) : [];
  const text = unread.map((label) => textAlternative(label, seen, true, false)).join(" ");
  if (text.trim()) return text;
  if (element instanceof HTMLInputElement) {
    const preset = { submit: "Submit", reset: "Reset", button: "" }[element.type];
    if (preset !== undefined) return element.getAttribute("value") ?? preset;
    if (element.type === "image") return element.alt || element.title || "Submit";
    return element.type === "file" ? "Choose File" : "";
  }
  if (element instanceof HTMLOptionElement) return element.label;
  if (element.matches("img, area")) return element.getAttribute("alt") ?? "";
  // A selector with `:scope >` would still search all of a large table.
  const caption =
    element.matches("fieldset, table, svg, svg *") &&
    [...element.children].find((child) => child.matches("legend, caption, title"));
  return caption ? contentText(caption, seen, true) : "";
}

/** @param {Element} element */
export const hasLabel = (element) => element.matches("[aria-label], [aria-labelledby]") || labelsOf(element).length > 0;

/** @param {Element} element */
const isLabelledByOption = (element) =>
  referenced(element, "aria-labelledby").some((label) => label.matches("[role=option]"));

/**
 * One step of the accessible name computation.
 * @param {Element} element
 * @param {Set<Element>} seen The elements that are already part of this name.
 * @param {boolean} nested Whether this element is part of another's name.
 * @param {boolean} hiddenToo
 * @returns {string}
 */
function textAlternative(element, seen, nested, hiddenToo, followLabels = true) {
  seen.add(element);
  const role = roleOf(element);
  // The face of a select is often labelled by its value.
  const select = nested ? undefined : selectBehind(element);
  const named = select && !labelsOf(element).length && [select, ...element.querySelectorAll("input")].find(hasLabel);
  const ofSelect = named ? textAlternative(named, seen, false, false) : "";
  if (ofSelect.trim()) return ofSelect;
  const labelled = (
    followLabels && !(role === "combobox" && isLabelledByOption(element)) ? referenced(element, "aria-labelledby") : []
  )
    .map((label) =>
      textAlternative(label, seen, label !== element || !FIELD_ROLES.has(role), !isRendered(label), false),
    )
    .join(" ");
  if (labelled.trim()) return labelled;
  if (nested && FIELD_ROLES.has(role)) return holdsSecret(element) ? "" : rawValueOf(element);
  const own = element.getAttribute("aria-label")?.trim() || nativeName(element, seen);
  if (own.trim()) return own;
  const fromContent = nested || LABELLED_CONTROLS.has(role) || CELL_ROLES.has(role) || role === "heading";
  const content = fromContent ? contentText(element, seen, hiddenToo) : "";
  if (content.trim()) return content;
  const fallbacks = ["title", "placeholder", "aria-placeholder"].map((name) => element.getAttribute(name));
  const tooltips = nested ? [] : TOOLTIP_ATTRIBUTES.map((name) => element.getAttribute(name));
  return (
    [...fallbacks, ...tooltips.filter((text) => text && !RANDOM_ID.test(text))].find((text) => text?.trim()) ?? content
  );
}

/** Names are slow to compute, so they are kept until the next microtask. @type {Map<Element, string>} */
const nameCache = new Map();

/** @param {Element} element */
export function nameOf(element) {
  let name = nameCache.get(element);
  if (name === undefined) {
    if (!nameCache.size) queueMicrotask(() => nameCache.clear());
    // Icon fonts draw with private-use characters, which mean nothing as text.
    const text = textAlternative(element, new Set(), false, !isRendered(element)).replace(/[\ue000-\uf8ff]/g, "");
    nameCache.set(element, (name = cut(squash(text), MAX_NAME_CHARS)));
  }
  return name;
}

/** @param {Element} element */
export function ownText(element) {
  if (element instanceof HTMLInputElement) return /^(button|submit|reset)$/.test(element.type) ? nameOf(element) : "";
  if (element instanceof HTMLTextAreaElement) return "";
  return element instanceof HTMLElement && isRendered(element) ? element.innerText : (element.textContent ?? "");
}

/**
 * @param {Element[]} sources
 * @param {Iterable<Element>} skipped
 */
export function textOfLabels(sources, skipped) {
  const texts = sources.map((source) => textAlternative(source, new Set(skipped), true, !isRendered(source), false));
  return cut(squash(texts.join(" ").replace(/[\ue000-\uf8ff]/g, "")), MAX_NAME_CHARS);
}

/**
 * The elements that a group is labelled by.
 * @param {Element} box
 */
export function titleSources(box) {
  const named = referenced(box, "aria-labelledby");
  return named.length ? named : [...box.querySelectorAll(":scope > legend")];
}

/** @param {Element} box */
export function titleOf(box) {
  return textOfLabels(titleSources(box), []) || squash(box.getAttribute("aria-label") ?? "");
}
