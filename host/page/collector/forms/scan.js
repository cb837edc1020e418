// Gathers the facts of a document's forms, and gives their plain fields the focus. Rust decides what goes where.

import { labelsOf } from "../../../broker/page/sensitive.js";
import { focusField, kindOf } from "../act/fields.js";
import { hitTest, pressTargets } from "../act/hit-test.js";
import { hasOpenList } from "../act/popups.js";
import { holdsFilledSecret } from "../act/secrets.js";
import { BUTTONS, formProperty, submittedForm, takesText } from "../dom/controls.js";
import { hintOf } from "../dom/hints.js";
import { fromHandle, handleOf } from "../dom/identity.js";
import { nameOf, notePasswords, rawValueOf, textOfLabels } from "../dom/names.js";
import { checkedState, isBesideContent, isDisabled, isFrame, isReadOnly, roleOf } from "../dom/roles.js";
import { cut, sourceText, squash } from "../dom/text.js";
import {
  allElements,
  ancestorsOf,
  closest,
  contains,
  focusedElement,
  idOf,
  isRendered,
  pageElements,
  parentOf,
  referenced,
  shadowOf,
} from "../dom/tree.js";
import { isSeeable, onlyShowsValue } from "../dom/visibility.js";
import { isInBotCheck, showsBotCheck } from "../read/captcha.js";
import { takenLabelOf } from "../read/label-beside.js";
import { summary } from "../read/snapshot.js";
import { Walk } from "../read/walk.js";
import { closedSections } from "./closed.js";
import { claimError, errorsAmong, validationErrorOf } from "./errors.js";
import { labelOfControl, labelOfGroup, labelOfUpload, otherLabels, requiredReason, sectionsAbove } from "./labels.js";
import {
  choiceInputBeside,
  coveringModal,
  formKind,
  groupElementOf,
  GROUPINGS,
  isOpenTextBox,
  isUsable,
  Layout,
  unitsAmong,
} from "./parts.js";
import { backingOf, chooserState, nativeOptions, valuesOf } from "./values.js";
/** @import { Handle } from "../dom/identity.js" */
/** @import { Unit } from "./parts.js" */

export const MAX_FORM_FIELDS = 1000;
const MAX_FORM_BUTTONS = 3000;

/**
 * A node for a ref.
 * @param {Element} element
 * @param {string} name
 */
function formNode(element, name) {
  return { role: roleOf(element) || "box", name, handle: handleOf(element), control: true };
}

/**
 * An attribute of a control, or of the web component that it is the inside of.
 * @param {Element[]} controls
 * @param {string} name
 */
function attributeOf(controls, name, max = 200) {
  const hosts = controls.map((at) => at.getRootNode()).flatMap((root) => (root instanceof ShadowRoot ? root.host : []));
  const values = [...controls, ...hosts].map((at) => at.getAttribute(name));
  return cut(values.find(Boolean) ?? "", max);
}

/**
 * @param {Unit} unit
 * @param {{ layout: Layout, unseen: Element[], errors: Set<Element>, unclaimed: Set<Element>, used: Set<Element> }} form
 */
function formField(unit, { layout, unseen, errors, unclaimed, used }) {
  const { kind, members } = unit;
  const [element, wrapper] = [members[0], layout.wrapperOf(unit)];
  const isGroup = kind === "radio" || kind === "checkbox_group";
  const isWidget = kind === "combobox" || !element.matches("input, select, textarea");
  const backing = isWidget ? backingOf(element, wrapper, unseen) : undefined;
  // The role may be on an element around the text box, which then has the label and the name.
  const parts = kind === "combobox" ? allElements(element) : [];
  const inner = parts.find(isOpenTextBox) ?? parts.find((part) => part.matches("input[role=combobox]"));
  const input = inner ?? element;
  const label = isGroup
    ? labelOfGroup(unit, layout, errors)
    : kind === "file"
      ? labelOfUpload(element, wrapper, layout, errors)
      : labelOfControl(element, backing ?? inner, layout, errors);
  const box = isGroup ? closest(element, (at) => at.matches(GROUPINGS) && layout.counts.get(at) === 1) : undefined;
  const controls = [...members, ...(backing ? [backing] : []), ...(box ? [box] : []), ...(inner ? [inner] : [])];
  [...controls, ...label.sources].forEach((part) => used.add(part));

  const toggle = (/** @type {Element} */ member) => {
    const { text, sources } = labelOfControl(member, undefined, layout, errors);
    sources.forEach((source) => used.add(source));
    const value = member.getAttribute("value");
    const [selected, disabled] = [checkedState(member) === "true", isDisabled(member)];
    return { label: text || (value ?? ""), value, selected, disabled, node: formNode(member, text) };
  };
  const state = isGroup
    ? { options: members.map(toggle) }
    : element instanceof HTMLSelectElement
      ? { options: nativeOptions(element), multiple: element.multiple }
      : kind === "combobox"
        ? chooserState(element, backing, wrapper, label.sources)
        : { values: valuesOf(element, kind, wrapper), multiple: kind === "file" && element.hasAttribute("multiple") };
  const names = new Set(members.map((member) => member.getAttribute("name")));
  const name = names.size > 1 ? "" : attributeOf(backing ? [backing, element] : controls, "name");
  const isSearch =
    element.matches("[type=search]:not([role=combobox]), [role=searchbox], [name=q]") ||
    closest(element, (at) => roleOf(at) === "search");
  const described = controls
    .flatMap((control) => referenced(control, "aria-describedby"))
    .filter((at) => !errors.has(at));
  const readOnly = kind !== "combobox" && (isReadOnly(element) || onlyShowsValue(element));
  const notes = [...wrapper.querySelectorAll("small, .form-text, [class*=hint i], [class*=help i]")].filter(
    (at) => !layout.counts.has(at) && !errors.has(at) && isSeeable(at),
  );
  return {
    ...state,
    node: formNode(element, label.text),
    group: idOf(groupElementOf(element)),
    kind,
    inputType: input instanceof HTMLInputElement && !(kind === "combobox" && input.readOnly) ? input.type : "",
    label: label.text,
    ownName: label.own ?? "",
    placeholder: attributeOf([input], "placeholder"),
    name,
    domId: (isGroup ? box : (backing?.id && backing) || element)?.getAttribute("id") ?? "",
    autocomplete: attributeOf(controls, "autocomplete"),
    help: textOfLabels(described.length ? [...new Set(described)] : notes.slice(0, 1), []),
    title: attributeOf([input], "title"),
    sections: [
      ...(label.beside ? [{ title: label.beside, inside: true }] : []),
      ...sectionsAbove(element, label.sources, layout),
    ],
    required: requiredReason(controls, label.sources, wrapper),
    maxLength: input instanceof HTMLInputElement && input.maxLength > 0 ? input.maxLength : null,
    accept: attributeOf([element], "accept", Infinity),
    disabled: members.every(isDisabled),
    readOnly,
    plain: /^text(area)?$/.test(kind) && /^lines?$/.test(kindOf(element)) && !readOnly && !submittedForm(element),
    mayNotSuggest: !element.hasAttribute("role") && choiceInputBeside(element)?.matches(":not([value]), [value='']"),
    hasOpenList: kind === "text" && hasOpenList(element),
    submits: members.some(submittedForm),
    aside: Boolean(isSearch || closest(element, isBesideContent)),
    search: Boolean(isSearch),
    error: claimError(controls, wrapper, unclaimed),
    invalid: (backing && isGroup ? members : controls).map(validationErrorOf).find(Boolean) ?? doubtOfText(input),
  };
}

/**
 * Why the text in a box may not be its value yet. Some pickers take it only as they close, and stay open when the box
 * loses the focus. A box for tags may wait for Enter.
 * @param {Element} input
 */
function doubtOfText(input) {
  if (!(input instanceof HTMLInputElement) || !input.value) return "";
  if (input.matches("[aria-haspopup=dialog][aria-expanded=true]"))
    return "Its picker is still open, and may not have taken the text. Click beside it, and check.";
  const addsAtEnter = [/\b(press|hit) (enter|return)\b/i, /\badd\b/i, /\btags?\b/i].every((words) =>
    words.test(input.placeholder),
  );
  return addsAtEnter ? "Its placeholder says that only Enter adds the text. Press that key in it." : "";
}

/**
 * What the markup alone says of a control in a closed section.
 * @param {Element} element
 */
function unseenField(element) {
  const kind = formKind(element);
  const isToggle = /^(radio|checkbox)$/.test(kind);
  const question = kind === "radio" ? element.closest("fieldset")?.querySelector("legend") : undefined;
  const parts = [...((question ?? labelsOf(element)[0])?.childNodes ?? [])].filter((part) => !part.contains(element));
  const written = squash(parts.map((part) => part.textContent).join(" "));
  const label = cut(written, 200) || attributeOf([element], "aria-label") || attributeOf([element], "placeholder");
  const chosen = element instanceof HTMLSelectElement ? [...element.selectedOptions] : undefined;
  return {
    node: formNode(element, label),
    kind,
    inputType: element instanceof HTMLInputElement ? element.type : "",
    label,
    name: attributeOf([element], "name"),
    domId: attributeOf([element], "id"),
    autocomplete: attributeOf([element], "autocomplete"),
    required: element.matches(":enabled:is([required], [aria-required=true])") ? "attribute" : null,
    values:
      chosen?.filter((option) => option.value).map((option) => squash(option.label)) ??
      valuesOf(element, isToggle ? "checkbox" : kind, element),
  };
}

/**
 * Whether a button stands with a text that is no field's, as that of a tip or a notice does.
 * @param {Element} button
 */
function belongsToText(button) {
  const holdsField = (/** @type {Element} */ box) => box.matches("form, body") || allElements(box).some(formKind);
  const box = ancestorsOf(parentOf(button), holdsField).at(-1);
  return box !== undefined && /\p{L}/u.test(textOfLabels([box], box.querySelectorAll(`${BUTTONS}, a`)));
}

/** It submits only because its maker forgot its type. @param {Element} button */
const isStrayIcon = (button) => button.matches("button:not([type])") && !nameOf(button) && belongsToText(button);

/**
 * The visible buttons. `isCut` says that there were too many to look at all those that belong with fields.
 * @param {Element[]} elements
 * @param {Set<Element>} groups Those that hold fields.
 */
function formButtons(elements, groups) {
  const modal = coveringModal();
  const buttons = elements.filter(
    (at) => at.matches(`${BUTTONS}, a:is([class*=btn], [class*=button])`) && (!modal || contains(modal, at)),
  );
  const inModal = modal ? allElements(modal).filter(isRendered) : [];
  const afterFields = new Set(inModal.slice(inModal.findLastIndex(formKind) + 1));
  const withFields = buttons.filter((button) => groups.has(groupElementOf(button)));
  const inForms = withFields.filter((button) => groupElementOf(button) instanceof HTMLFormElement);
  const withSubmitButton = new Set(inForms.filter(submittedForm).map(groupElementOf));
  // An editor's "Create link" is no way on.
  const isTool = (/** @type {Element} */ button) =>
    button.matches("[role=toolbar] *") &&
    !submittedForm(button) &&
    !sourceText(button) &&
    withSubmitButton.has(groupElementOf(button));
  const controls = [...new Set([...inForms, ...withFields, ...buttons])]
    .slice(0, MAX_FORM_BUTTONS)
    .filter(
      (button) =>
        !button.matches("[aria-haspopup]:not([aria-haspopup=false], [aria-haspopup=dialog])") &&
        !isTool(button) &&
        isSeeable(button) &&
        !isStrayIcon(button),
    )
    .map((button) => ({
      node: formNode(button, nameOf(button)),
      group: idOf(submittedForm(button) ?? groupElementOf(button)),
      submits: Boolean(submittedForm(button)),
      sends: ["name", "value", "formaction"].map((name) => button.getAttribute(name) ?? "").join(),
      disabled: isDisabled(button),
      endsModal: afterFields.has(button) && !belongsToText(button),
    }));
  return { controls, isCut: withFields.length > MAX_FORM_BUTTONS };
}

/**
 * The names by which a page's code knows a form.
 * @param {HTMLFormElement} form
 */
function codeOf(form) {
  const [id, name, classes, action] = ["id", "name", "class", "action"].map(
    (attribute) => Element.prototype.getAttribute.call(form, attribute) ?? "",
  );
  const path = action.replace(/^(\w+:)?\/\/[^/]*|[?#].*/g, "");
  return [id, name, classes, path].map((text) => text.slice(-200)).join(" ");
}

/**
 * @param {Element} element
 * @param {Set<Element>} errors Those that belong to no field.
 * @param {Set<Element>} used
 * @param {Element[]} labels
 */
function formGroup(element, errors, used, labels) {
  const form = element instanceof HTMLFormElement ? element : undefined;
  const has = (/** @type {string} */ name) => Element.prototype.hasAttribute.call(element, name);
  /** @type {Element[]} */
  const controls = form && !has("novalidate") ? [...formProperty(form, "elements")] : [];
  const refused = controls.filter(
    (control) =>
      control.matches(":invalid:not(fieldset)") && ![control, ...allElements(control)].some((at) => used.has(at)),
  );
  return {
    id: idOf(element),
    parent: form ? idOf(document.documentElement) : null,
    code: form ? codeOf(form) : "",
    scripted: !form || has("novalidate") || !(has("action") || has("method")),
    unseen: refused
      .slice(0, 5)
      .map((control) =>
        `${JSON.stringify(hintOf(control))}, which is no field on show, keeps the browser from submitting. ${validationErrorOf(control)}`.trim(),
      ),
    labels: labels.filter((label) => groupElementOf(label) === element).map((label) => textOfLabels([label], [])),
    errors: [...errors].filter((error) => groupElementOf(error) === element).map((error) => textOfLabels([error], [])),
  };
}

export function scanForm() {
  if (!document.documentElement) return null;
  notePasswords();
  const elements = pageElements();
  const walk = new Walk(false);
  for (const element of elements) {
    const mayHost =
      element.localName.includes("-") ||
      shadowOf(element) ||
      (!element.firstChild && element.matches("div, span, section"));
    if (mayHost) walk.examine(element, "", element.clientHeight > 10);
  }
  const { units, unseen } = unitsAmong(elements);
  const isCut = units.splice(MAX_FORM_FIELDS).length > 0;
  const layout = new Layout(units);
  const errors = errorsAmong(elements, layout, units);
  const form = { layout, unseen, errors, unclaimed: new Set(errors), used: /** @type {Set<Element>} */ (new Set()) };
  const fields = units.map((unit) => formField(unit, form));
  const modal = coveringModal();
  const frames = elements.filter(
    (at) => isFrame(at) && isSeeable(at, 12) && !isInBotCheck(at) && (!modal || contains(modal, at)),
  );
  const groups = [...units.map((unit) => unit.members[0]), ...frames].map(groupElementOf);
  const holders = [document.documentElement, ...groups, ...[...errors].map(groupElementOf)];
  const labels = otherLabels(elements, form.used).slice(0, MAX_FORM_FIELDS);
  const buttons = formButtons(elements, new Set(groups));
  const closed = closedSections(elements, unseen, layout);
  const inClosed = new Set(closed.flatMap(({ controls }) => controls));
  const answers = document.querySelectorAll("[name*=captcha i]:is(textarea, [type=text]), [name$=turnstile-response]");
  return {
    ...summary(),
    hosts: walk.hosts,
    moreHosts: walk.moreHosts,
    fields,
    closed: closed.map(({ opener, group, controls }) => ({
      node: formNode(opener, nameOf(opener)),
      group: idOf(group),
      fields: controls.map(unseenField),
    })),
    controls: buttons.controls,
    buttonsAreCut: buttons.isCut,
    groups: [...new Set(holders)].map((holder) => formGroup(holder, form.unclaimed, form.used, labels)),
    frames: frames.map((frame) => [idOf(frame), idOf(groupElementOf(frame)), takenLabelOf(frame)]),
    embeds: frames.filter((frame) => frame.localName === "embed").map(idOf),
    traps: unseen.filter((at) => !form.used.has(at) && !inClosed.has(at) && takesText(at) && isRendered(at)).length,
    isCut,
    isLoading: document.readyState === "loading",
    hasFailed: /^(chrome-error:|about:(\w+error|blocked))/.test(document.documentURI),
    botCheck: showsBotCheck() && ![...answers].some(rawValueOf),
    modal: Boolean(modal),
  };
}

/**
 * What a press on a field would reach. The field is scrolled to the middle if it cannot be reached where it is.
 * @param {Element} element
 */
function hitInView(element) {
  const hit = hitTest(element, pressTargets(element, true));
  if ("point" in hit) return hit;
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return hitTest(element, pressTargets(element, true));
}

/**
 * Brings a text box into view and readies it for keys, without waiting for a frame. Returns false if it needs more care.
 * @param {Handle} handle
 */
export function focusPlainField(handle) {
  const element = fromHandle(handle);
  if (!element || isDisabled(element) || isReadOnly(element) || holdsFilledSecret(element)) return false;
  if (!isUsable(element, "text")) return false;
  return "point" in hitInView(element) && focusField(handle.id, "all");
}

/** @param {Handle} handle */
export function isFieldCovered(handle) {
  const element = fromHandle(handle);
  if (!element) return false;
  const hit = hitInView(element);
  return "blocked" in hit && typeof hit.blocked === "object" && "covered" in hit.blocked;
}

/** Takes the focus off its field, so that the page validates the field. */
export function leaveField() {
  const focused = focusedElement();
  if (focused instanceof HTMLElement && focused !== document.body) focused.blur();
}
