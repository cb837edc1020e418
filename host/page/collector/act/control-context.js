// A control's context: its words, its form, and the text around it. From these Rust judges the risk of using it.

import { BUTTONS, formAround, formProperty, PICKER_TYPES, submittedForm, takesText } from "../dom/controls.js";
import { isPageRoot } from "../dom/geometry.js";
import { hintOf } from "../dom/hints.js";
import { CHANGING_TIMES, DIALOG_SELECTOR, identityHash, ROW_SELECTOR, rowOf, rowText } from "../dom/identity.js";
import { actionSelector, withListeners } from "../dom/listeners.js";
import {
  holdsSecret,
  MAX_NAME_CHARS,
  MAX_VALUE_CHARS,
  nameOf,
  ownText,
  rawValueOf,
  SKIPPED_TAGS,
} from "../dom/names.js";
import { checkedState, CONTROL_ROLES, FRAME_TAGS, isFrame, roleOf } from "../dom/roles.js";
import { cut, hashOf, squash } from "../dom/text.js";
import {
  allElements,
  byId,
  closest,
  contains,
  documentUrl,
  focusedElement,
  idOf,
  isRendered,
  lazyChildrenOf,
  parentOf,
  referenced,
  seenRoots,
} from "../dom/tree.js";
import { isInBotCheck } from "../read/captcha.js";
import { holdsFilledSecret } from "./secrets.js";
import { selectedRowsNear } from "./selected-rows.js";

const MAX_AROUND_CHARS = 600;
const MAX_NAMED_ROWS = 10;
export const FIELDS = `input, select, textarea, [contenteditable]:not([contenteditable=false]), [role=combobox], ${FRAME_TAGS}`;
const OPENERS =
  "summary, [aria-haspopup]:not([aria-haspopup=false]), [aria-expanded], [popovertarget], [data-toggle], [data-bs-toggle]";
const BROWSING_AREAS =
  "search, [role=search], [role=columnheader], th, nav, [role=navigation], [class*=pagina i], [class*=paging i]";
/** A select, and the chips that stand for what has been chosen in one. */
const CHOSEN_ITEMS =
  "[role=combobox], [class*=multiValue], [class*=multi-value], [class*=Chip-root], [class*=selection__choice], [class*=choices__item]";
/** Attributes by which libraries send a request in the place of a link's or a form's own. */
const METHOD_ATTRIBUTES = ["data-method", "data-turbo-method", "formmethod"];
/** An approval is tied to the amounts around its control. Other text, such as a clock or "Draft saved", may change. */
const AMOUNTS = /\p{Sc} ?[\d.,]+|[\d.,]+ ?(\p{Sc}|[A-Z]{3}\b|[円元])/gu;
const HTMX_METHODS = ["delete", "post", "put", "patch"];

/**
 * The control that a press on `hit` operates.
 * @param {Element} hit
 */
export function controlAt(hit) {
  const pressable = (/** @type {Element} */ at) =>
    !isPageRoot(at) &&
    (withListeners.has(at) ||
      at.matches(actionSelector) ||
      at.matches("a, :is(svg, i):is([class*=trash], [class*=delete])"));
  const control = closest(hit, (at) => CONTROL_ROLES.has(roleOf(at)) || at.localName === "label" || at.matches("th"));
  if (control instanceof HTMLLabelElement) return control.control ?? control;
  const nearest = closest(hit, pressable);
  // What has a listener of its own inside an item, such as its cross, is a control of its own.
  const isOwn =
    nearest && control && nearest !== control && contains(control, nearest) && !control.matches(`${BUTTONS}, a`);
  return (isOwn ? nearest : (control ?? nearest)) ?? hit;
}

/**
 * Where a click on the element leads, and by which method, as far as the markup says.
 * @param {Element} element
 */
export function requestOf(element) {
  const [form, link] = [submittedForm(element), closest(element, "a[href], area[href]")];
  /** @type {(holder: Element | undefined, name: string) => string | null} */
  const attribute = (holder, name) => (holder ? Element.prototype.getAttribute.call(holder, name) : null);
  const holders = [element, link, form];
  const declared = holders.flatMap((holder) => METHOD_ATTRIBUTES.flatMap((name) => attribute(holder, name) ?? []))[0];
  const htmx = HTMX_METHODS.find((name) => holders.some((holder) => attribute(holder, `hx-${name}`) !== null));
  const method = (htmx ?? declared ?? attribute(form, "method") ?? "").toLowerCase();
  if (method === "dialog") return { method: "", submits: false, destination: null };
  const href = attribute(link, "href")?.trim();
  const address = form ? (attribute(element, "formaction") ?? formProperty(form, "action")) : href;
  const goes = address && !/^(#|javascript:)/i.test(address);
  return { method, submits: Boolean(form), destination: (goes && URL.parse(address, document.baseURI)?.href) || null };
}

/**
 * A frame counts, since payment services put their fields in one.
 * @param {Element} element
 */
function isContextField(element) {
  return element.matches(FIELDS) && (!element.matches(FRAME_TAGS) || isFrame(element));
}

/** @param {Element} field */
export function fieldFacts(field) {
  const type = field instanceof HTMLInputElement ? field.type : "";
  const code = [...["name", "id", "autocomplete"].map((name) => field.getAttribute(name) ?? ""), type].join(" ");
  const label = (type === "hidden" ? "" : nameOf(field)) || field.getAttribute("name") || hintOf(field);
  if (isFrame(field)) return { label, code, kind: "choice", value: "" };
  if (/^(checkbox|radio)$/.test(type))
    return { label, code, kind: "toggle", value: checkedState(field) === "true" ? "checked" : "" };
  const value = rawValueOf(field);
  if (holdsSecret(field)) return { label, code, kind: "secret", value };
  if (type === "hidden" || type === "search") return { label, code, kind: type, value };
  if (!takesText(field) || PICKER_TYPES.test(type) || type === "number") return { label, code, kind: "choice", value };
  return { label, code, kind: type ? "text" : "lines", value };
}

/**
 * The dialog or banner that the element is in.
 * @param {Element} element
 */
function floatingAround(element) {
  const named = (/** @type {Element} */ at) =>
    /cookie|consent/i.test(`${at.getAttribute("id")} ${at.getAttribute("class")}`);
  const floats = (/** @type {Element} */ at) =>
    !isPageRoot(at) && (getComputedStyle(at).position === "fixed" || named(at));
  const hasWords = (/** @type {Element} */ at) =>
    (at.textContent ?? "").length > (element.textContent ?? "").length + 60;
  const dialog = closest(element, DIALOG_SELECTOR);
  const banner = dialog ?? closest(element, (at) => floats(at) && hasWords(at));
  // An application's whole frame may be fixed too.
  return dialog ?? (banner && banner.querySelectorAll("a, button").length <= 30 ? banner : undefined);
}

/**
 * What a control with no form belongs to: the nearest box that holds a field, short of the whole page.
 * @param {Element} element
 */
function groupOf(element) {
  let levels = 0;
  return closest(parentOf(element), (at) => {
    const isBoundary = at.matches(`form, body, ${DIALOG_SELECTOR}, ${ROW_SELECTOR}`) || ++levels >= 4;
    return isBoundary || [...at.querySelectorAll(FIELDS)].some((field) => field !== element && isContextField(field));
  });
}

/**
 * The text of a box, without that of its controls, which say what else one could do.
 * @param {Element} box
 * @param {number} limit
 * @param {Element} [skipped]
 */
function proseOf(box, limit = MAX_AROUND_CHARS, skipped) {
  let text = "";
  /** @param {Element} parent */
  const gather = (parent) => {
    for (const child of lazyChildrenOf(parent)) {
      if (text.length > limit) return;
      if (child instanceof Text) text += child.data.trim() && ` ${child.data}`;
      else if (child instanceof Element && !SKIPPED_TAGS.has(child.localName) && !CONTROL_ROLES.has(roleOf(child)))
        if (child !== skipped && child.localName !== "label" && isRendered(child)) gather(child);
    }
  };
  gather(box);
  return squash(text);
}

/**
 * The nearest of `start` and its ancestors that has some prose, or else the page, with that prose. Each part is read only once.
 * @param {Element} start
 */
function nearestProse(start) {
  /** @type {Element | undefined} */
  let searched;
  for (let box = /** @type {Element | null} */ (start); box; box = parentOf(box)) {
    const prose = proseOf(box, MAX_AROUND_CHARS, searched);
    if (prose || isPageRoot(box)) return { box, prose };
    searched = box;
  }
  return undefined;
}

/**
 * @param {Element} control
 * @param {HTMLFormElement | undefined} form
 * @param {Element | undefined} group
 */
function fieldsOf(control, form, group) {
  const isGroup = group && !(isPageRoot(group) && group.querySelector("form"));
  const inside = !isGroup ? [] : seenRoots.size ? allElements(group) : group.querySelectorAll(FIELDS);
  /** @type {Set<Element>} */
  const listed = new Set(form ? formProperty(form, "elements") : []);
  const all = [...new Set([...inside, ...listed, ...(takesText(control) ? [control] : [])])];
  const counts = (/** @type {Element} */ field) =>
    isContextField(field) &&
    !field.matches(`${BUTTONS}, [type=reset], :disabled`) &&
    (listed.has(field) || isRendered(field));
  return all.filter(counts).map(fieldFacts);
}

/**
 * @param {Element} control
 * @param {HTMLFormElement} [sent] The form that is submitted, if that is not by a click on `control`.
 */
export function controlContext(control, sent) {
  const method = (sent && Element.prototype.getAttribute.call(sent, "method")?.toLowerCase()) ?? "";
  const request = sent ? { method, submits: true, destination: formProperty(sent, "action") } : requestOf(control);
  // A link that is dressed as a form's button does a button's work.
  const role = control.matches("form a:is([class*=btn], [class*=button])") ? "button" : roleOf(control);
  const visible =
    takesText(control) || control.localName === "select" ? "" : cut(squash(ownText(control)), MAX_NAME_CHARS);
  const names = [...new Set([nameOf(control), visible, control.getAttribute("title") ?? ""])].filter(Boolean);
  const parts = [control, ...control.querySelectorAll("svg, use, img, i, span")].slice(0, 8);
  const attributes = ["id", "class", "name", "data-testid", "data-icon", "data-action", "src"];
  const code = parts.flatMap((part) =>
    [...attributes, ...(part.localName === "use" ? ["href"] : [])].flatMap(
      (name) => part.getAttribute(name)?.slice(0, 200) ?? [],
    ),
  );

  const isPlainLink = role === "link" && request.destination && !request.method;
  const [form, floating] = [sent ?? submittedForm(control), floatingAround(control)];
  const group = isPlainLink ? undefined : (form ?? control.closest("form") ?? floating ?? groupOf(control));
  const fields = fieldsOf(control, form, group);
  // A form with nothing to fill in asks for a confirmation, whose text may stand above it. The notes of a long form are
  // left out, since they are not about its button.
  const asks = group && fields.every((field) => field.kind === "hidden");
  const nearest = asks && !floating ? nearestProse(group) : undefined;
  const box = floating ?? (asks ? nearest?.box : group);
  const prose = nearest?.prose ?? (box && !isPlainLink ? proseOf(box) : "");
  const around = floating || prose.length < (asks ? MAX_AROUND_CHARS : 200) ? cut(prose, MAX_AROUND_CHARS) : "";
  const priced = box && (form || floating) ? proseOf(box, Infinity) : around;
  const amounts = priced.replace(CHANGING_TIMES, "").match(AMOUNTS);

  const row = rowOf(control);
  const isInToolbar =
    role === "button" && !row && !floating && !fields.some(({ kind }) => /^(text|lines|secret)$/.test(kind));
  const selected = isInToolbar ? selectedRowsNear(control) : [];
  const selectedRows = selected.slice(0, MAX_NAMED_ROWS).map((at) => cut(rowText(at), 200));
  // A selected row may count up, as a download does.
  const selection = [selected.map(idOf), selectedRows.join().replace(/\d+/g, "")];
  const values = fields.map((field) => [field.code, field.value]);
  const shown = fields.filter((field) => field.value || field.kind !== "toggle");
  return {
    ...request,
    role: control.matches("th") ? "columnheader" : role,
    names,
    code: code.join(" "),
    opens: control.matches(`${OPENERS}, input[type=file]`),
    browses: Boolean(closest(control, BROWSING_AREAS)),
    inField: Boolean(closest(parentOf(control), CHOSEN_ITEMS)),
    floats: Boolean(floating),
    inRow: Boolean(row && !row.matches(DIALOG_SELECTOR) && !(floating && contains(row, floating))),
    fields: shown.map((field) => ({
      ...field,
      value: field.kind === "secret" && field.value ? "••••" : cut(field.value, MAX_VALUE_CHARS - 1),
    })),
    around,
    selectedRows,
    selectedCount: selected.length,
    url: documentUrl(),
    reacts: control.matches("select[onchange], select:not(form *)"),
    entrusted: holdsFilledSecret(control),
    captcha: isInBotCheck(control),
    fingerprint: hashOf(JSON.stringify([idOf(control), identityHash(control), request, values, amounts, selection])),
  };
}

/**
 * What a key would do where the focus is. `effect` is `click`, `enter` for a field in no form, `line` where Enter may
 * just start one, `text` in a field, or `other`.
 * @param {string} key
 * @param {boolean} alt
 */
export function contextOfKey(key, alt) {
  const focused = focusedElement() ?? document.documentElement;
  const [active] = referenced(focused, "aria-activedescendant");
  const byAccessKey =
    alt && allElements().find((at) => at.getAttribute("accesskey")?.toLowerCase() === key.toLowerCase());
  /** @type {(effect: string, control: Element, form?: HTMLFormElement) => { effect: string, control: ReturnType<typeof controlContext> }} */
  const result = (effect, control, form) => ({ effect, control: controlContext(control, form) });
  if (byAccessKey) return result("click", controlAt(byAccessKey));
  const types = takesText(focused);
  if (focused.localName === "select" && key !== "Tab" && submittedForm(focused)) return result("click", focused);
  if (key === "Enter" && focused.matches(DIALOG_SELECTOR))
    return { effect: "click", control: { ...controlContext(focused), role: "button", names: ["OK"] } };
  if (key !== "Enter" && types) return result("text", focused);
  if (key !== "Enter")
    return result(key === " " && !isPageRoot(focused) ? "click" : "other", controlAt(active ?? focused));
  if (active && (!types || focused.ariaExpanded === "true")) return result("click", active);
  const isField =
    types || (focused.matches("input, select") && !focused.matches(`${BUTTONS}, [type=reset], [type=file]`));
  if (!isField) return result(isPageRoot(focused) ? "other" : "click", controlAt(focused));

  const form = formAround(focused) ?? Reflect.get(focused, "form");
  const isLine = focused.matches("input, select");
  if (isLine && form instanceof HTMLFormElement) {
    const button = [...formProperty(form, "elements"), ...allElements(form)].find(
      (at) => at.matches(BUTTONS) && submittedForm(at) === form,
    );
    return button ? result("click", button) : result("click", focused, form);
  }
  const context = controlContext(focused);
  let levels = 0;
  const beside =
    closest(parentOf(focused), (at) => ++levels > 4 || at.querySelector(BUTTONS))?.querySelectorAll(BUTTONS) ?? [];
  const buttons = [...beside].slice(-3);
  const names = [...context.names, focused.getAttribute("placeholder") ?? "", ...buttons.map(nameOf)];
  return {
    effect: isLine ? "enter" : "line",
    control: { ...context, names, code: [context.code, ...buttons.map(hintOf)].join(" ") },
  };
}

/**
 * The context of an element that is not pressed, but filled, chosen in or dropped on.
 * @param {number} id
 */
export function contextOfElement(id) {
  const element = byId(id);
  return element ? controlContext(element) : null;
}
