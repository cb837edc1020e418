// Selects, native and custom: their options, and what they have committed.

import { controlOf } from "../../../broker/page/sensitive.js";
import { dialogAround } from "../dom/backdrop.js";
import { submitsForm, takesText } from "../dom/controls.js";
import { isOutOfFlow, liesWithin, scrolls } from "../dom/geometry.js";
import { fromHandle, handleOf, sameOrReplacement } from "../dom/identity.js";
import { holdsSecret, nameOf, ownText, rawValueOf, shownContent } from "../dom/names.js";
import { checkedState, FIELD_ROLES, isDisabled, isReadOnly, roleOf } from "../dom/roles.js";
import { faceOf, selectBehind } from "../dom/select-faces.js";
import { isWrittenText, squash } from "../dom/text.js";
import {
  allElements,
  ancestorsOf,
  childrenOf,
  closest,
  closestFinder,
  contains,
  focusedElement,
  idOf,
  isOwnId,
  isRendered,
  pageElements,
  parentOf,
  referenced,
} from "../dom/tree.js";
import { drawnText, isConcealed, isVisible } from "../dom/visibility.js";
import { describe, offeredOptions } from "../read/lines.js";
import { controlFor } from "./fields.js";
import { actedOn } from "./hit-target.js";
import { liesInList } from "./hit-test.js";
/** @import { Handle } from "../dom/identity.js" */

export const OPTION_SELECTOR =
  "[role=option], [role=menuitemradio], [role=menuitemcheckbox], [role=menuitem], [role=treeitem]";

/**
 * What is known of the select that is being worked.
 * @typedef {object} Widget
 * @property {Element} [box] The part of the page that shows its value.
 * @property {Set<Element>} foreignOptions Another widget's options, such as all that showed before it was opened.
 * @property {{ texts: WeakSet<Element>, count: number }} [earlier] The texts that showed then, unless it was open already.
 * @property {number} closedHeight
 * @property {Element | null} focusBefore What had the focus then. That is not its search box.
 * @property {boolean} declaresOptions Whether it has shown options that have their role.
 * @property {Set<Element>} plainOptions The texts that have been taken for options.
 * @property {boolean} wasListed Whether its options have been asked for. Until then nothing has opened it.
 */

/** @returns {Widget} */
const unknownWidget = () => ({
  foreignOptions: new Set(),
  closedHeight: 0,
  focusBefore: null,
  declaresOptions: false,
  plainOptions: new Set(),
  wasListed: false,
});
let widget = unknownWidget();

/** @param {Element} element */
function isChooser(element) {
  return (
    element instanceof HTMLSelectElement ||
    /^(combobox|listbox)$/.test(roleOf(element)) ||
    element.hasAttribute("aria-haspopup") ||
    selectBehind(element) !== undefined
  );
}

/**
 * Whether a select calls itself a list box, though it opens one. Its only option then just shows its value.
 * @param {Element | null | undefined} element
 */
const opensListBox = (element) =>
  element?.matches("[role=listbox][aria-haspopup=true]") && element.querySelectorAll("[role=option]").length === 1;

/** @param {Element} element */
const isOption = (element) => element.matches(OPTION_SELECTOR) && !opensListBox(element.closest("[role=listbox]"));

/** @param {Element} element */
const isShownOption = (element) => isOption(element) && isVisible(element);

/**
 * A long list may declare a few options in a box of no size, and draw its rows beside that box with no role.
 * @param {Element} list
 */
function isOnlyForScreenReaders(list) {
  const { width, height } = getComputedStyle(list);
  return list.matches("[role=listbox]:has([role=option])") && parseFloat(width) <= 1 && parseFloat(height) <= 1;
}

const closestConcealed = closestFinder((at) => isConcealed(getComputedStyle(at)));

/**
 * Whether a text or an option only shows the widget's value. It then lies on the widget as that was when closed, and in no list over it.
 * @param {Element} element
 * @param {Element} chooser
 */
function liesOnWidget(element, chooser) {
  const { left, right, top } = chooser.getBoundingClientRect();
  const closed = { left, right, top, bottom: top + widget.closedHeight };
  return liesWithin(element.getBoundingClientRect(), closed) && !liesInList(element, chooser);
}

/**
 * The elements that show a text of their own.
 * @param {Element[]} elements
 */
function showingText(elements) {
  const hasText = (/** @type {Element} */ at) => [...at.childNodes].some(isWrittenText);
  return elements.filter(
    (at) =>
      at.firstChild &&
      hasText(at) &&
      at.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
      !closestConcealed(at) &&
      isVisible(at),
  );
}

/**
 * Whether an element only marks the part of its row's text that was searched for.
 * @param {Element} text
 */
function isMarkedPart(text) {
  const search = focusedElement();
  return (
    search instanceof HTMLInputElement &&
    text.matches("mark, span:is([class*=found i], [class*=highlight i], [class*=match i])") &&
    getComputedStyle(text).display === "inline" &&
    squash(text.textContent ?? "").toLowerCase() === squash(search.value).toLowerCase()
  );
}

/**
 * The options of a widget that declares none: what its opening has brought up, or what it holds if it was open already.
 * `hasClosed` says that the click has taken texts away instead.
 * @param {Element} chooser
 * @param {Element[]} inside
 */
function undeclaredOptions(chooser, inside) {
  // A choice has closed the list, so what shows now is no part of it.
  const wasChoice = actedOn && widget.plainOptions.has(actedOn) && !isVisible(actedOn);
  const hasChosen = wasChoice && ![...widget.plainOptions].some(isVisible);
  const mayBeElsewhere = hasChosen || (widget.earlier && widget.wasListed);
  const isUnopened = widget.earlier && !widget.wasListed;
  const shown = showingText(mayBeElsewhere ? pageElements() : isUnopened && !selectBehind(chooser) ? [] : inside);
  if (hasChosen) widget.earlier = { texts: new WeakSet(shown), count: 0 };
  const { earlier } = widget;
  const isPressable = (/** @type {Element} */ text) =>
    text.closest("a[href], button") || getComputedStyle(text).cursor === "pointer";
  const isOffered = (/** @type {Element} */ text) =>
    earlier ? !earlier.texts.has(text) && (!takesText(chooser) || isPressable(text)) : isPressable(text);
  const texts = shown.filter(
    (text) =>
      isOffered(text) &&
      !(chooser.localName === "button" && contains(chooser, text)) &&
      !text.closest("[role=alert], [role=status], [aria-live]") &&
      !liesOnWidget(text, chooser),
  );
  const marked = new Set(texts.filter(isMarkedPart).flatMap((part) => part.parentElement ?? []));
  const rowOf = (/** @type {Element} */ text) =>
    text.parentElement && marked.has(text.parentElement) ? text.parentElement : text;
  const options = [...new Set(texts.map(rowOf))];
  for (const option of options) widget.plainOptions.add(option);
  return {
    options,
    hasClosed: !options.length && !isUnopened && !takesText(chooser) && shown.length < (earlier?.count ?? 0) - 1,
  };
}

/** The checkbox or radio button whose label an option is. @param {Element | undefined} option */
const toggleOf = (option) => controlOf(option?.closest("label") ?? null);

/** @param {Element} option */
export function optionFacts(option) {
  const native = option instanceof HTMLOptionElement;
  const text = native ? "" : option.getRootNode() === document ? squash(ownText(option)) : drawnText(option);
  return {
    handle: native ? { id: idOf(option), print: 0 } : handleOf(option),
    label: native ? squash(option.label || option.value) : nameOf(option) || text,
    text,
    value: native ? option.value : (option.getAttribute("data-value") ?? option.getAttribute("value")),
    selected: native
      ? option.selected
      : option.getAttribute("aria-selected") === "true" || checkedState(toggleOf(option) ?? option) === "true",
    disabled: isDisabled(option),
    isNew:
      !native && (option.closest("[role=option], [data-selectable]")?.matches(".create, [data-select2-tag]") ?? false),
    isCommand: roleOf(option).startsWith("menuitem"),
  };
}

/**
 * The options of the page's other selects: those that they hold or control, and those of a list box that is a field itself.
 * @param {Element} chooser
 */
function optionsOfOthers(chooser) {
  const isOther = (/** @type {Element} */ at) =>
    (at.matches("[role=combobox], [role=listbox][tabindex='0']") || selectBehind(at)) &&
    !(at.role === "listbox" && closest(at, (outer) => isOutOfFlow(outer) && !contains(outer, chooser))) &&
    !contains(at, chooser) &&
    !contains(chooser, at) &&
    // An open list may have a search box that is a combobox too.
    !(at.ariaExpanded !== "false" && contains(at, focusedElement()));
  const owners = allElements()
    .filter(isOther)
    .flatMap((other) => [other, ...referenced(other, "aria-controls"), ...referenced(other, "aria-owns")]);
  return new Set(owners.flatMap((owner) => allElements(owner)).filter(isShownOption));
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
  const chooser = (found && !isVisible(found) && faceOf(found)) || (found ?? element);
  const open =
    chooser.getAttribute("aria-expanded") === "true" || (roleOf(chooser) === "listbox" && !opensListBox(chooser));
  const native = chooser instanceof HTMLSelectElement;
  const suggests = chooser instanceof HTMLInputElement && chooser.list !== null;
  widget = { ...unknownWidget(), box: widgetAround(chooser) };
  if (!open && !native && !suggests) {
    const texts = showingText(pageElements());
    // A face's own list may be open already, and what shows in it then is no earlier text.
    const isListed = (/** @type {Element} */ text) => contains(chooser, text) && liesInList(text, chooser);
    const isFace = selectBehind(chooser) !== undefined;
    widget.earlier = isFace
      ? { texts: new WeakSet(texts.filter((text) => !isListed(text))), count: 0 }
      : { texts: new WeakSet(texts), count: texts.length };
    widget.foreignOptions = new Set(allElements().filter(isShownOption));
    widget.closedHeight = chooser.getBoundingClientRect().height;
    widget.focusBefore = focusedElement();
  } else if (!native && !suggests) widget.foreignOptions = optionsOfOthers(chooser);
  const kind = suggests ? "suggests" : !native ? "custom" : chooser.multiple ? "multiple" : "single";
  return { node: describe(chooser), kind, disabled: isDisabled(chooser) };
}

/**
 * The largest ancestor that holds no other field.
 * @param {Element} chooser
 */
export function widgetAround(chooser) {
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
  // A face may draw its value as an option, and keep its closed list in the layout.
  const isFace = selectBehind(chooser) !== undefined;
  const isOffered = (/** @type {Element} */ at) =>
    isShownOption(at) &&
    !(isFace && (chooser.ariaExpanded === "false" || (contains(chooser, at) && liesOnWidget(at, chooser))));
  const hasGrid = chooser.ariaHasPopup === "grid";
  let found = inside.filter((at) =>
    hasGrid ? at.matches("[role=gridcell]:first-child") && isVisible(at) : isOffered(at),
  );
  if (!found.length) found = allElements().filter((option) => isOffered(option) && !widget.foreignOptions.has(option));
  const hasList = () => owned.some((owner) => owner.matches("[role=listbox], :has([role=listbox])"));
  const aroundList = found.length ? undefined : owned.find(isOnlyForScreenReaders)?.parentElement;
  const popup = aroundList && !contains(aroundList, chooser) ? aroundList : undefined;
  widget.declaresOptions = !popup && (widget.declaresOptions || found.length > 0 || hasGrid || hasList());
  const undeclared = widget.declaresOptions
    ? undefined
    : undeclaredOptions(chooser, popup ? allElements(popup) : inside);
  if (undeclared) found = undeclared.options;
  widget.wasListed = true;
  // The click may only have closed another select's list.
  const hasClosedOther =
    chooser.ariaExpanded === "false" && [...widget.foreignOptions].some((option) => !isVisible(option));
  const focus = focusedElement();
  const searches =
    focus && takesText(focus) && !isReadOnly(focus) && (contains(chooser, focus) || focus !== widget.focusBefore);
  const search = searches ? describe(focus) : null;
  const scroller = closest(found[0], (at) => scrolls(at));
  const own = scroller && (scroller === chooser || !contains(scroller, chooser));
  const multiple = Boolean(
    closest(found[0], "[aria-multiselectable=true], [role=menuitemcheckbox]") ||
    toggleOf(found[0])?.matches("[type=checkbox]") ||
    selectBehind(chooser)?.multiple,
  );
  return {
    select,
    options: withFactsOfSelect(found.map(optionFacts), selectBehind(chooser)),
    search,
    scroller: own ? idOf(scroller) : null,
    multiple,
    hasClosed: undeclared?.hasClosed,
    hasClosedOther,
  };
}

/**
 * A face's rows do not say what their options in its select do: each one's value, and whether it is chosen or disabled.
 * @param {ReturnType<typeof optionFacts>[]} rows
 * @param {HTMLSelectElement | undefined} select
 */
function withFactsOfSelect(rows, select) {
  const options = Map.groupBy([...(select?.options ?? [])].map(optionFacts), (option) => option.label);
  return rows.map((row) => {
    const [option, namesake] = options.get(row.text) ?? [];
    return option && !namesake ? { ...option, handle: row.handle } : row;
  });
}

/**
 * The texts that a custom select shows as its value, and whether its list is still open.
 * @param {Handle} handle
 */
export function readChooser(handle) {
  const chooser = sameOrReplacement(handle, isChooser);
  if (chooser && !widget.box?.isConnected) widget.box = widgetAround(chooser);
  if (!isOwnId(handle.id) || !widget.box?.isConnected) return null;
  /** @type {string[]} */
  const shown = [];
  /** @type {(element: Element) => void} */
  const gather = (element) => {
    // Of a label around the select, only the select's own box holds its value.
    if (chooser && element.localName === "label" && element.contains(chooser))
      return gather(chooser.parentElement === element ? chooser : (chooser.parentElement ?? chooser));
    if (
      isOption(element) ||
      element.matches("[aria-live], [role=log], label, style") ||
      !isRendered(element) ||
      widget.plainOptions.has(element)
    )
      return;
    if (takesText(element)) return void (holdsSecret(element) || shown.push(rawValueOf(element)));
    const children = [...childrenOf(element)];
    if (children.some(isWrittenText)) shown.push(shownContent(element));
    for (const child of children) if (child instanceof Element) gather(child);
  };
  gather(widget.box);
  const select = chooser && selectBehind(chooser);
  const chosen = [...(select?.selectedOptions ?? [])].map((option) => squash(option.label));
  return {
    shown: (select ? chosen : shown).filter(Boolean),
    drawn: select ? shown.filter(Boolean) : [],
    open: chooser?.getAttribute("aria-expanded") === "true",
    isInDialog: dialogAround(widget.box) !== undefined,
  };
}
