// Which elements make up the fields of a form, and which of them a person can see.

import { codeBoxes, controlOf, labelsOf } from "../../../broker/page/sensitive.js";
import { kindOf } from "../act/fields.js";
import { hitTest } from "../act/hit-test.js";
import { boxOverVeil } from "../dom/backdrop.js";
import { formAround, PICKER_TYPES, takesText } from "../dom/controls.js";
import { editorAround } from "../dom/editors.js";
import { hangsFrom, isOutOfFlow, isPageRoot, pageBox, showsIn, withMargin } from "../dom/geometry.js";
import { DIALOG_SELECTOR } from "../dom/identity.js";
import { holdsSecret, nameOf, titleOf } from "../dom/names.js";
import { checkedState, isBesideContent, isCustomRadio, roleOf } from "../dom/roles.js";
import { faceOf, selectBehind } from "../dom/select-faces.js";
import { sourceText } from "../dom/text.js";
import { cachedForNow, onceEach } from "../dom/timing.js";
import { allElements, closest, contains, idOf, isRendered, pageElements, parentOf } from "../dom/tree.js";
import { hasDrawing, isSeeable, openModal } from "../dom/visibility.js";
import { isInBotCheck } from "../read/captcha.js";

/**
 * One field: a control, or all the buttons of a radio or checkbox group.
 * @typedef {{ kind: string, members: Element[] }} Unit
 */

const FORM_ROLES = "combobox listbox textbox searchbox checkbox switch radio spinbutton slider".split(" ");
export const FORM_PARTS = `input, select, textarea, [contenteditable], [aria-haspopup=listbox], ${FORM_ROLES.map((role) => `[role=${role}]`)}`;
export const GROUPINGS = "fieldset, [role=group], [role=radiogroup]";

/** The open modal dialog. Whatever it declares, one covers nothing that lies in the page's flow, or is a text box's own picker. */
export const coveringModal = cachedForNow(() => {
  const veiling = boxOverVeil();
  const modal = openModal() ?? (veiling?.matches(DIALOG_SELECTOR) ? veiling : undefined);
  if (!modal) return undefined;
  const isItsBox = (/** @type {Element} */ at) =>
    at.localName === "input" &&
    (at.ariaExpanded === "true" || (hangsFrom(modal, at) && !modal.querySelector("input, textarea"))) &&
    !contains(modal, at) &&
    "point" in hitTest(at, [at]);
  if (pageElements().some(isItsBox)) return undefined;
  return closest(modal, isOutOfFlow) || [...modal.children].some(isOutOfFlow) ? modal : undefined;
});

/**
 * Whether a control is see-through only while its label rests on it, until it gets the focus.
 * @param {Element} element
 */
function isUnderLabel(element) {
  const box = element.getBoundingClientRect();
  if (!isRendered(element) || box.width < 8 || box.height < 8) return false;
  const isLabel = (/** @type {Element} */ at) =>
    at.matches("label, [class*=label i]") &&
    /\p{L}/u.test(at.textContent ?? "") &&
    showsIn(at.getBoundingClientRect(), box) &&
    isSeeable(at);
  const isTall = (/** @type {Element} */ at) => at.getBoundingClientRect().height > box.height + 80;
  const frame = closest(element, (at) => isTall(at) || allElements(at).some(isLabel));
  return frame !== undefined && !isTall(frame);
}

/**
 * Whether a control is there for people. Kits hide the real checkbox, file input or search box behind a drawing of their own.
 * @param {Element} element
 * @param {string} kind
 */
export function isUsable(element, kind) {
  const skipped = element.getAttribute("tabindex") === "-1";
  const isDrawnApart = /^(checkbox|radio|file)$/.test(kind);
  if (faceOf(element)) return false;
  const editor = editorAround(element);
  if (editor) return isSeeable(editor, 8);
  if (skipped && !isDrawnApart && closest(element, (at) => at.getAttribute("aria-hidden") === "true")) return false;
  // A honeypot field may lie behind the page's own content.
  if (Number(getComputedStyle(element).zIndex) < 0 && !isDrawnApart && kind !== "combobox") return false;
  if (isSeeable(element, kind === "combobox" ? 1 : 8) || (!skipped && isUnderLabel(element))) return true;
  if (isDrawnApart && labelsOf(element).some((label) => isSeeable(label))) return true;
  if (kind === "combobox" && isRendered(element) && hasDrawing(element, pageBox())) return true;
  const parent = parentOf(element);
  if (!parent || isPageRoot(parent) || parent.matches("form") || !isSeeable(parent, kind === "combobox" ? 1 : 8))
    return false;
  if (kind === "file") return true;
  const liesOnParent =
    isRendered(element) && showsIn(withMargin(element.getBoundingClientRect()), parent.getBoundingClientRect());
  if (kind === "select") return liesOnParent && !skipped && element.getBoundingClientRect().width > 20;
  return (isDrawnApart ? liesOnParent : kind === "combobox" && isRendered(element)) && !skipped;
}

/** @param {Element} element */
export const isOpenTextBox = (element) =>
  takesText(element) && element.getAttribute("tabindex") !== "-1" && isSeeable(element, 8);

/** They grow as they are typed into. @type {WeakSet<Element>} */
const boxesAfterTags = new WeakSet();

/**
 * Whether a text box is only a caret, in a wide frame that looks like the field and holds what has been chosen.
 * @param {Element} box
 */
export function isBoxAfterTags(box) {
  const frame = box.localName === "input" && box.clientWidth > 1 && box.clientWidth < 8 ? box.parentElement : null;
  if (frame && frame.offsetWidth > 60 && getComputedStyle(frame).cursor === "text") boxesAfterTags.add(box);
  return boxesAfterTags.has(box);
}

/**
 * The hidden input for the id of what is chosen, beside a text box whose class says that it suggests.
 * @param {Element} box
 */
export function choiceInputBeside(box) {
  if (!box.matches("input:is([class*=autocomplete i], [class*=typeahead i]):not([class*=no-auto i])")) return undefined;
  const neighbours = [box, box.parentElement].flatMap((at) => [at?.previousElementSibling, at?.nextElementSibling]);
  return neighbours.find((at) => at?.matches("input[type=hidden]:not([name*=token i], [name*=csrf i], [name^=_])"));
}

/**
 * The kind of field that an element is, or "".
 * @param {Element} element
 */
export function formKind(element) {
  const role = roleOf(element);
  if (element instanceof HTMLSelectElement) return "select";
  if (/^(checkbox|switch|radio)$/.test(role)) return role === "radio" ? role : "checkbox";
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return "file";
    if (!takesText(element)) return "";
    if (holdsSecret(element)) return "password";
    if (PICKER_TYPES.test(element.type)) return { range: "slider", color: "text" }[element.type] ?? "date";
    const suggests = element.matches(
      "[role=combobox], [aria-autocomplete=list], [aria-autocomplete=both], [aria-haspopup=listbox]",
    );
    const isPlain = element.matches("[list], [type=email], [type=tel], [aria-haspopup=dialog], [aria-haspopup=grid]");
    return (suggests || isBoxAfterTags(element) || choiceInputBeside(element)) && !isPlain ? "combobox" : "text";
  }
  if (selectBehind(element)) return "combobox";
  if (role === "spinbutton") return "date";
  if (role === "slider") return role;
  if (takesText(element)) return kindOf(element) === "lines" ? "textarea" : "editor";
  // Some pages give this role to all that a suggestion would fill in.
  if (role === "combobox") return allElements(element).filter(isOpenTextBox).length > 1 ? "" : role;
  if (role !== "listbox") return element.matches("[aria-haspopup=listbox]:not([tabindex='-1'])") ? "combobox" : "";
  const isPopup = closest(element, (at) => isOutOfFlow(at) && !at.querySelector("form, input"));
  return isPopup || !element.matches("[aria-label], [aria-labelledby]") ? "" : "combobox";
}

/**
 * Whether all the fields in a group are checkboxes that answer one question.
 * @param {Element} box
 * @param {Map<Element, string>} kinds
 */
function isCheckboxList(box, kinds) {
  const inside = allElements(box).filter((other) => kinds.has(other));
  const isList = inside.every(
    (other) =>
      kinds.get(other) === "checkbox" &&
      roleOf(other) === "checkbox" &&
      !other.matches("[required], [aria-required=true]"),
  );
  const isOneName = new Set(inside.map((other) => other.getAttribute("name"))).size === 1;
  // Boxes with names of their own that agree to something are questions of their own.
  const agrees = () =>
    !isOneName &&
    inside.some((other) => nameOf(other).length > 40 || /^(i|ich|j|accept|acepto)\b/i.test(nameOf(other)));
  return isList && inside.length > 1 && titleOf(box) !== "" && !agrees();
}

/**
 * A script that keeps the choice itself may give each radio button of a fieldset a name that nothing else has.
 * @param {HTMLFieldSetElement} fieldset
 */
function holdsOneChoice({ elements }) {
  const isAlone = (/** @type {Element} */ radio) =>
    document.getElementsByName(radio.getAttribute("name") ?? "").length === 1;
  return elements.length > 1 && [...elements].every((at) => at.matches("[type=radio][name]") && isAlone(at));
}

/**
 * Gives a function from a radio button with no name to the nearest box that has others, if that can be one question.
 * @param {Map<Element, string>} kinds
 */
function radioLists(kinds) {
  const controlsIn = (/** @type {Element} */ box) => allElements(box).filter((at) => kinds.has(at));
  const hasSeveral = onceEach((/** @type {Element} */ box) => controlsIn(box).length > 1);
  const isQuestion = onceEach((/** @type {Element} */ box) => {
    const controls = controlsIn(box);
    if (!controls.every((at) => kinds.get(at) === "radio" && !at.getAttribute("name"))) return false;
    const areDistinct = () => new Set(controls.map(nameOf)).size === controls.length;
    const parts = [...box.children];
    const holdsControl = (/** @type {Element} */ part) => controls.some((control) => contains(part, control));
    const between = parts.slice(parts.findIndex(holdsControl), parts.findLastIndex(holdsControl));
    const isTitle = (/** @type {Element} */ part) =>
      !holdsControl(part) && !controlOf(part.closest("label")) && sourceText(part);
    return !between.some(isTitle) && controls.filter((at) => checkedState(at) === "true").length <= 1 && areDistinct();
  });
  return (/** @type {Element} */ radio) => {
    const box = closest(parentOf(radio), hasSeveral);
    return box && isQuestion(box) ? box : undefined;
  };
}

/**
 * A key for the name that a radio button or a checkbox has in its form.
 * @param {Element} toggle
 * @param {string | null | undefined} name
 */
const keyOfName = (toggle, name) => name && `${roleOf(toggle) === "radio"} ${idOf(groupElementOf(toggle))} ${name}`;

/**
 * A key that the radio buttons of one field share.
 * @param {Element} radio
 * @param {(fieldset: HTMLFieldSetElement) => boolean} isOneChoice
 * @param {(radio: Element) => Element | undefined} listAround
 */
function keyOfRadio(radio, isOneChoice, listAround) {
  const [fieldset, box, root] = [radio.closest("fieldset"), closest(radio, "[role=radiogroup]"), radio.getRootNode()];
  if (fieldset && isOneChoice(fieldset)) return fieldset;
  // A component that is one radio button has the name itself.
  const host = !box && root instanceof ShadowRoot ? root.host : undefined;
  const name = (radio instanceof HTMLInputElement && radio.name) || host?.getAttribute("name");
  return keyOfName(radio, name) || (box ?? listAround(radio) ?? parentOf(radio));
}

/**
 * The checkboxes that read like another of their name, and have no values. They are no options of one question.
 * @param {Element[]} checkboxes
 */
function twinsAmong(checkboxes) {
  const bare = checkboxes.filter((box) => box.matches("input[name]:not([value])") && nameOf(box));
  const alike = Map.groupBy(bare, (box) => `${box.getAttribute("name")} ${nameOf(box)}`);
  return new Set([...alike.values()].filter((boxes) => boxes.length > 1).flat());
}

/**
 * Gives a function from each control to a key that all the controls of its field share.
 * @param {Map<Element, string>} kinds
 * @returns {(control: Element) => unknown}
 */
function fieldKeys(kinds) {
  const isOneChoice = onceEach(holdsOneChoice);
  const isList = onceEach((/** @type {Element} */ box) => isCheckboxList(box, kinds));
  const listAround = radioLists(kinds);
  const twins = twinsAmong([...kinds.keys()].filter((control) => kinds.get(control) === "checkbox"));
  return (control) => {
    if (kinds.get(control) === "radio") return keyOfRadio(control, isOneChoice, listAround);
    if (kinds.get(control) !== "checkbox") return control;
    const box = closest(control, GROUPINGS);
    if (box && isList(box)) return box;
    return (control instanceof HTMLInputElement && !twins.has(control) && keyOfName(control, control.name)) || control;
  };
}

/**
 * The fields among some elements, and the controls that nobody sees.
 * @param {Element[]} elements
 */
export function unitsAmong(elements) {
  const modal = coveringModal();
  /** @type {Map<Element, string>} */
  const kinds = new Map();
  /** @type {Element[]} */
  const unseen = [];
  for (const element of elements.filter(
    (element) => element.matches(FORM_PARTS) || isCustomRadio(element) || selectBehind(element),
  )) {
    const kind = formKind(element);
    if (!kind || (modal && !contains(modal, element)) || closest(element, "[inert]") || isInBotCheck(element)) continue;
    if (closest(parentOf(element), (at) => kinds.has(at))) continue;
    if (!isUsable(element, kind)) unseen.push(element);
    else if (codeBoxes(element).indexOf(/** @type {HTMLInputElement} */ (element)) <= 0) {
      const isSegment = kind === "date" && element.localName !== "input";
      kinds.set((isSegment && closest(element, "[role=group]")) || element, kind);
    }
  }
  const keyOf = fieldKeys(kinds);
  const groups = Map.groupBy(kinds, ([element]) => keyOf(element));
  const units = [...groups.values()].map((pairs) => {
    const [[, kind]] = pairs;
    const members = pairs.map(([element]) => element);
    return { kind: kind === "checkbox" && members.length > 1 ? "checkbox_group" : kind, members };
  });
  return { units, unseen };
}

/**
 * The form that an element belongs to, or else the landmark or the document.
 * @param {Element} element
 * @returns {Element}
 */
export function groupElementOf(element) {
  const declared = Reflect.get(element, "form");
  if (declared instanceof HTMLFormElement) return declared;
  return formAround(element) ?? closest(element, isBesideContent) ?? document.documentElement;
}

/**
 * A title among siblings, with the one before it.
 * @typedef {{ title: Element, rank: number, earlier: Title | undefined }} Title
 */

/** Where each field stands among the others. */
export class Layout {
  /** How many fields each element holds. @type {Map<Element, number>} */
  counts = new Map();
  /** The last title among an element and the siblings before it. @type {Map<Element, Title | undefined>} */
  titlesUpTo = new Map();
  /** Whether a field's line ends in text, on each side. @type {Record<"previousSibling" | "nextSibling", Map<Element, boolean>>} */
  lineEnds = { previousSibling: new Map(), nextSibling: new Map() };

  /** @param {Unit[]} units */
  constructor(units) {
    for (const { members } of units) {
      const around = new Set();
      for (const member of members) closest(member, (at) => around.has(at) || !around.add(at));
      for (const at of around) this.counts.set(at, (this.counts.get(at) ?? 0) + 1);
    }
  }

  /**
   * The largest element that holds this field and no other.
   * @param {Unit} unit
   */
  wrapperOf({ members: [first] }) {
    const isOwn = (/** @type {Element | null} */ at) =>
      at && this.counts.get(at) === 1 && !at.matches(`form, body, main, ${DIALOG_SELECTOR}`);
    return closest(first, (at) => !isOwn(parentOf(at))) ?? first;
  }
}
