// Selects, native and custom: their options, and what they have committed.

import { submitsForm, takesText } from "../dom/controls.js";
import { liesWithin, scrolls } from "../dom/geometry.js";
import { fromHandle, handleOf, sameOrReplacement } from "../dom/identity.js";
import { holdsSecret, nameOf, ownText, rawValueOf, shownContent } from "../dom/names.js";
import { checkedState, FIELD_ROLES, isDisabled, isReadOnly, roleOf } from "../dom/roles.js";
import { isWrittenText, squash } from "../dom/text.js";
import { twoFrames } from "../dom/timing.js";
import {
  allElements,
  ancestorsOf,
  byId,
  childrenOf,
  closest,
  contains,
  focusedElement,
  idOf,
  isOwnId,
  isRendered,
  pageElements,
  parentOf,
  referenced,
} from "../dom/tree.js";
import { isVisible } from "../dom/visibility.js";
import { describe, offeredOptions } from "../read/lines.js";
import { announceChange, controlFor } from "./fields.js";
import { actedOn } from "./hit-target.js";
/** @import { Handle } from "../dom/identity.js" */

export const OPTION_SELECTOR =
  "[role=option], [role=menuitemradio], [role=menuitemcheckbox], [role=menuitem], [role=treeitem]";

/** The options that showed before the widget was opened. They are another widget's. @type {WeakSet<Element>} */
let foreignOptions = new WeakSet();
/** The texts that showed then. If a widget declares no options, they are the texts that have come since. @type {WeakSet<Element> | undefined} */
let earlierTexts;
/** How many those were. */
let earlierCount = 0;
/** The widget's height before it was opened. */
let closedHeight = 0;
/** Whether the widget has shown options that have their role. */
let declaresOptions = false;
/** The texts that have been taken for options. @type {WeakSet<Element>} */
let plainOptions = new WeakSet();
/** The part of the page that shows the widget's value. @type {Element | undefined} */
let widgetBox;
/** What had the focus before the widget was opened. It is not the widget's search box. @type {Element | null} */
let focusBefore = null;
/** A native select that waits for a key, and whether it has changed since. @type {{ undo: () => void, changed: boolean } | undefined} */
let primed;

/** @param {Element} element */
function isChooser(element) {
  return (
    element instanceof HTMLSelectElement ||
    /^(combobox|listbox)$/.test(roleOf(element)) ||
    element.hasAttribute("aria-haspopup")
  );
}

/** @param {Element} element */
const isShownOption = (element) => element.matches(OPTION_SELECTOR) && isVisible(element);

/** The elements that show a text of their own. */
function shownTexts() {
  const hasText = (/** @type {Element} */ at) => [...at.childNodes].some(isWrittenText);
  return pageElements().filter(
    (at) =>
      at.firstChild &&
      hasText(at) &&
      at.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
      isVisible(at),
  );
}

/**
 * The options of a widget that declares none: what its opening has brought up, or what it holds if it was open already.
 * @param {Element} chooser
 * @param {Element[]} owned
 */
function undeclaredOptions(chooser, owned) {
  // A choice has closed the list, so what shows now is no part of it.
  if (actedOn && plainOptions.has(actedOn) && !isVisible(actedOn))
    [earlierTexts, earlierCount] = [new WeakSet(shownTexts()), 0];
  const isPressable = (/** @type {Element} */ text) =>
    text.closest("a[href], button") || getComputedStyle(text).cursor === "pointer";
  const isInOwned = (/** @type {Element} */ text) => text !== chooser && owned.some((owner) => contains(owner, text));
  const isOption = (/** @type {Element} */ text) =>
    earlierTexts
      ? !earlierTexts.has(text) && (!takesText(chooser) || isPressable(text))
      : isInOwned(text) && isPressable(text);
  const texts = shownTexts().filter(
    (text) =>
      isOption(text) &&
      !(chooser.localName === "button" && contains(chooser, text)) &&
      !text.closest("[role=alert], [role=status], [aria-live]"),
  );
  // The value that a widget shows may be drawn anew, but it lies on the widget as that was when closed.
  const { left, right, top } = chooser.getBoundingClientRect();
  const options = texts.filter(
    (text) => !liesWithin(text.getBoundingClientRect(), { left, right, top, bottom: top + closedHeight }),
  );
  for (const option of options) plainOptions.add(option);
  return options;
}

/** The checkbox or radio button whose label an option is. @param {Element | undefined} option */
const toggleOf = (option) => option?.closest("label")?.control;

/** @param {Element} option */
export function optionFacts(option) {
  const native = option instanceof HTMLOptionElement;
  return {
    handle: native ? { id: idOf(option), print: 0 } : handleOf(option),
    label: native ? squash(option.label || option.value) : nameOf(option) || squash(ownText(option)),
    value: native ? option.value : (option.getAttribute("data-value") ?? option.getAttribute("value")),
    selected: native
      ? option.selected
      : option.getAttribute("aria-selected") === "true" || checkedState(toggleOf(option) ?? option) === "true",
    disabled: isDisabled(option),
    isCommand: roleOf(option).startsWith("menuitem"),
  };
}

/**
 * What kind of select an element is.
 * @param {Handle} handle
 */
export function inspectChooser(handle) {
  const element = fromHandle(handle);
  if (!element) return null;
  const found = controlFor(element, isChooser) ?? closest(element, isChooser);
  if (!found && /^(link|checkbox|radio|switch)$/.test(roleOf(element))) return null;
  // A button that submits a form must never be pressed in the hope that it opens a list.
  if (!found && submitsForm(element)) return null;
  const chooser = found ?? element;
  const open = chooser.getAttribute("aria-expanded") === "true" || roleOf(chooser) === "listbox";
  foreignOptions = new WeakSet(open ? [] : allElements().filter(isShownOption));
  const native = chooser instanceof HTMLSelectElement;
  const suggests = chooser instanceof HTMLInputElement && chooser.list !== null;
  const texts = open || native || suggests ? undefined : shownTexts();
  [earlierTexts, earlierCount, plainOptions] = [texts && new WeakSet(texts), texts?.length ?? 0, new WeakSet()];
  [declaresOptions, closedHeight] = [false, open ? 0 : chooser.getBoundingClientRect().height];
  widgetBox = widgetAround(chooser);
  focusBefore = open ? null : focusedElement();
  const kind = suggests ? "suggests" : !native ? "custom" : chooser.multiple ? "multiple" : "single";
  return { node: describe(chooser), kind, disabled: isDisabled(chooser) };
}

/**
 * The largest ancestor that holds no other field.
 * @param {Element} chooser
 */
function widgetAround(chooser) {
  const isOther = (/** @type {Element} */ inner) =>
    FIELD_ROLES.has(roleOf(inner)) &&
    !contains(inner, chooser) &&
    !contains(chooser, inner) &&
    inner.getAttribute("aria-hidden") !== "true" &&
    isVisible(inner);
  const isShared = (/** @type {Element} */ at) => at.matches("body, form, main") || allElements(at).some(isOther);
  return ancestorsOf(parentOf(chooser), (at, level) => level >= 4 || isShared(at)).at(-1) ?? chooser;
}

/**
 * A select as it is now, whose name may change with its value, and the options that it offers.
 * @param {Handle} handle
 */
export function listOptions(handle) {
  const chooser = sameOrReplacement(handle, isChooser);
  if (!chooser) return null;
  const select = describe(chooser);
  if (chooser instanceof HTMLSelectElement || (chooser instanceof HTMLInputElement && chooser.list))
    return { select, options: offeredOptions(chooser).map(optionFacts) };
  const owned = [chooser, ...referenced(chooser, "aria-controls"), ...referenced(chooser, "aria-owns")];
  const inside = [...new Set(owned.flatMap((owner) => allElements(owner)))];
  const hasGrid = chooser.ariaHasPopup === "grid";
  let found = inside.filter((at) =>
    hasGrid ? at.matches("[role=gridcell]:first-child") && isVisible(at) : isShownOption(at),
  );
  if (!found.length) found = allElements().filter((option) => isShownOption(option) && !foreignOptions.has(option));
  declaresOptions ||=
    found.length > 0 || hasGrid || owned.some((owner) => owner.matches("[role=listbox], :has([role=listbox])"));
  if (!declaresOptions) found = undeclaredOptions(chooser, owned);
  const hasClosed =
    !declaresOptions &&
    !found.length &&
    !takesText(chooser) &&
    earlierTexts !== undefined &&
    shownTexts().length < earlierCount - 1;
  const focus = focusedElement();
  const searches =
    focus && takesText(focus) && !isReadOnly(focus) && (contains(chooser, focus) || focus !== focusBefore);
  const search = searches ? describe(focus) : null;
  const scroller = closest(found[0], (at) => scrolls(at));
  const own = scroller && (scroller === chooser || !contains(scroller, chooser));
  const multiple = Boolean(
    closest(found[0], "[aria-multiselectable=true], [role=menuitemcheckbox]") ||
    toggleOf(found[0])?.matches("[type=checkbox]"),
  );
  return {
    select,
    options: found.map(optionFacts),
    search,
    scroller: own ? idOf(scroller) : null,
    multiple,
    hasClosed,
  };
}

/**
 * Whether a text box keeps this text once it is left, as one for free text does.
 * @param {number} id
 * @param {string} text
 */
export async function keepsText(id, text) {
  const box = byId(id);
  if (!(box instanceof HTMLInputElement)) return false;
  box.blur();
  await twoFrames();
  return box.value === text;
}

/**
 * The texts that a custom select shows as its value, and whether its list is still open.
 * @param {Handle} handle
 */
export function readChooser(handle) {
  const chooser = sameOrReplacement(handle, isChooser);
  if (chooser && !widgetBox?.isConnected) widgetBox = widgetAround(chooser);
  if (!isOwnId(handle.id) || !widgetBox?.isConnected) return null;
  /** @type {string[]} */
  const shown = [];
  /** @param {Element} element */
  const gather = (element) => {
    if (
      element.matches(`${OPTION_SELECTOR}, [aria-live], [role=log], label, style`) ||
      !isRendered(element) ||
      plainOptions.has(element)
    )
      return;
    if (takesText(element)) return void (holdsSecret(element) || shown.push(rawValueOf(element)));
    const children = [...childrenOf(element)];
    if (children.some(isWrittenText)) shown.push(shownContent(element));
    for (const child of children) if (child instanceof Element) gather(child);
  };
  gather(widgetBox);
  return { shown: shown.filter(Boolean), open: chooser?.getAttribute("aria-expanded") === "true" };
}

/**
 * Readies a native select so that one real arrow key lands on `option`, which gives the page a single trusted
 * change. Returns that key, or null where keys cannot do it.
 * @param {number} id
 * @param {number} optionId
 */
export function primeSelect(id, optionId) {
  const select = byId(id);
  if (!(select instanceof HTMLSelectElement) || navigator.platform.startsWith("Mac") || focusedElement() !== select)
    return null;
  const usable = [...select.options].filter(
    (option) => !option.matches(":disabled") && getComputedStyle(option).display !== "none",
  );
  const at = usable.findIndex((option) => option === byId(optionId));
  const neighbour = at < 0 || select.size > 1 ? undefined : (usable[at - 1] ?? usable[at + 1]);
  if (!neighbour || getComputedStyle(select).appearance === "base-select") return null;
  const before = select.selectedIndex;
  const state = { undo: () => void (select.selectedIndex = before), changed: false };
  primed = state;
  select.getRootNode().addEventListener("input", () => (state.changed = true), { capture: true, once: true });
  neighbour.selected = true;
  return at > 0 ? "ArrowDown" : "ArrowUp";
}

/** Whether the key changed the primed select. If the page took the key for itself, the priming is undone. */
export function selectChanged() {
  if (primed && !primed.changed) primed.undo();
  return primed?.changed ?? true;
}

/**
 * Selects exactly these options of a native select, unless they are selected already.
 * @param {number} id
 * @param {number[]} optionIds
 */
export function setSelected(id, optionIds) {
  const select = byId(id);
  if (!(select instanceof HTMLSelectElement)) return;
  const wrong = [...select.options].filter((option) => option.selected !== optionIds.includes(idOf(option)));
  for (const option of wrong)
    if (select.multiple || optionIds.includes(idOf(option))) option.selected = optionIds.includes(idOf(option));
  if (wrong.length) announceChange(select);
}
