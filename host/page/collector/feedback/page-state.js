// The state of a page before a submission and after it. Rust decides what came of the submission.

import { fieldFacts, FIELDS } from "../act/control-context.js";
import { actedOn } from "../act/hit-target.js";
import { BUTTONS, takesText } from "../dom/controls.js";
import { ROW_SELECTOR } from "../dom/identity.js";
import { MAX_NAME_CHARS, rawValueOf, textOfLabels } from "../dom/names.js";
import { isBesideContent } from "../dom/roles.js";
import { cut, lettersOf, squash } from "../dom/text.js";
import { closest, focusedElement, isRendered, pageElements, queryRoots } from "../dom/tree.js";
import { isSeeable, openModal } from "../dom/visibility.js";
import { claimError, ERROR_MARKS, errorsAmong, SUCCESS_WORDS } from "../forms/errors.js";
import { Layout, unitsAmong } from "../forms/parts.js";
import { MAX_FORM_FIELDS } from "../forms/scan.js";
import { pageAddress, pageHeadline } from "../read/whereabouts.js";
import {
  addedNodes,
  alteredElements,
  BANNERS,
  changedNodes,
  feedbackKindOf,
  firstOfAction,
  forgetChanges,
  hasHadAction,
  isFresh,
  isStillShown,
  kindByMarkup,
  MAX_NOTICES,
  nearAncestors,
  noticeElements,
  noticesAmong,
  searchForNotices,
  seenNotices,
} from "./notices.js";

/** @typedef {{ standing: string, hasPassword: boolean, path: string }} PageBefore */

/** A page with no more text and links than this is one message. */
const MESSAGE_PAGE_CHARS = 1200;
const MESSAGE_PAGE_LINKS = 5;
const MAX_PRIOR_CHARS = 20_000;
/** Words that a thank-you page is unlikely to have. */
const FAILURE_WORDS =
  /\b(errors?|invalid|failed|already|cannot|could not|went wrong|expired|denied|try again|are you sure|(not|nothing) (is |was |has been |been )?(sent|saved|submitted|received)|fehler|ungültig|erreur|errore|erro|fout)\b/i;

function passwordFields() {
  return queryRoots("input[type=password]").filter((at) => isSeeable(at));
}

/**
 * What the page says already, so that it is not taken for an answer if the next page says it too.
 * @returns {PageBefore}
 */
export function pageBefore() {
  const marked = [...document.querySelectorAll(`${BANNERS}, ${ERROR_MARKS}`)].slice(0, 100);
  const shown = [...marked, ...[(actedOn ?? focusedElement())?.closest("form") ?? []].flat()].filter(isRendered);
  const texts = shown.map((at) => (at instanceof HTMLElement ? at.innerText.slice(0, MAX_PRIOR_CHARS / 4) : ""));
  const priorText = wordingOf(texts.join("")).slice(0, MAX_PRIOR_CHARS);
  return { standing: priorText, hasPassword: passwordFields().length > 0, path: location.pathname };
}

/**
 * A notice that counts down is still the same notice.
 * @param {string} text
 */
function wordingOf(text) {
  return lettersOf(text).replace(/\p{N}/gu, "");
}

/**
 * @param {Element[]} elements
 * @param {string[]} names Of the fields that were submitted.
 * @param {string[]} values
 */
function stateOfForm(elements, names, values) {
  const wanted = new Set(names);
  const keyOf = (/** @type {Element} */ field) => field.getAttribute("name")?.split(" ")[0] || fieldFacts(field).label;
  const fields = wanted.size ? elements.filter((at) => at.matches(FIELDS) && wanted.has(keyOf(at))) : [];
  const shown = fields.filter((field) => !field.matches("[type=hidden]") && isRendered(field.parentElement ?? field));
  const isMost = (/** @type {Element[]} */ some) => new Set(some.map(keyOf)).size * 2 > wanted.size;
  const holdValues = (/** @type {Element[]} */ some) => {
    const held = some.map((field) => lettersOf(rawValueOf(field)));
    return !values.length || values.some((value) => held.some((text) => text.includes(lettersOf(value))));
  };
  if (!isMost(shown)) {
    const hidden = fields.filter((field) => field.matches("form[method=post i] [type=hidden]") && rawValueOf(field));
    // Another form's hidden field may share a name by chance.
    return isMost(hidden) || (hidden.length && holdValues(hidden)) ? "passed_on" : "gone";
  }
  return holdValues(shown) ? "filled" : "emptied";
}

/** @param {PageBefore | null} before */
function signInOf(before) {
  const passwords = passwordFields().filter((field) => !closest(field, isBesideContent) && isFresh(field));
  // Many a sign-in asks for the name first.
  const asksName =
    !hasHadAction &&
    document.querySelector("form [autocomplete~=username]") &&
    document.querySelectorAll("input:not([type=hidden])").length <= 2;
  if (asksName && !passwords.length) return "perhaps";
  if (before?.hasPassword || passwords.length !== 1 || passwords[0].matches("[autocomplete=new-password]"))
    return "none";
  const form = passwords[0].closest("form") ?? document.body;
  const others = [...form.querySelectorAll("input, select, textarea")].filter((at) => takesText(at) && isSeeable(at));
  if (others.length > 3) return "none";
  return before && form.querySelector(BUTTONS) ? "form" : "perhaps";
}

/**
 * Whether a field, or the box around it, is marked as wrong with no message.
 * @param {Element} field
 */
function isMarkedInvalid(field) {
  const marks = "[aria-invalid=true], [class*=invalid i]:not([class*='invalid:'], .ng-invalid), .error, .has-error";
  const marked = nearAncestors(field).find((at) => at.matches(marks) && !at.matches("form"));
  // Many kits mark each empty field that is required, before anyone has touched it.
  return marked !== undefined && (hasHadAction ? alteredElements.has(marked) : Boolean(rawValueOf(field)));
}

/**
 * The visible errors and other notices. A field that is only marked as invalid gives a notice with no text.
 * @param {Element[]} elements
 * @param {boolean} isMessagePage
 */
function noticesOnPage(elements, isMessagePage) {
  const { units } = unitsAmong(elements);
  units.splice(MAX_FORM_FIELDS);
  const layout = new Layout(units);
  const errors = errorsAmong(elements, layout, units);
  const [unclaimed, wrappers] = [new Set(errors), new Set(units.map((unit) => layout.wrapperOf(unit)))];
  units.forEach((unit) => claimError(unit.members, layout.wrapperOf(unit), unclaimed));
  const ofFields = [...errors].filter((error) => !unclaimed.has(error));
  const isMessage = (/** @type {Element} */ at) => {
    if (at.matches(BANNERS)) return true;
    // A red number in a table is no message, and nor is a red word.
    if (unclaimed.has(at) && !at.closest(ROW_SELECTOR) && at.matches("[class*=error i], [id*=error i]")) return true;
    const isMarked = unclaimed.has(at) || at.matches("[class*=success i], [class*=warn i]");
    const isRedSentence = () =>
      at.matches("font[color], [style*=color]") && /\S \S+ \S|\p{Lo}{5}/u.test(at.textContent ?? "");
    return (isMarked || isRedSentence()) && (isMessagePage || at.closest(`${BANNERS}, form, dialog`));
  };
  const others = noticesAmong(elements.filter(isMessage).slice(0, 200)).filter(
    // A field's own note of success is about that field alone.
    ({ element, tone }) =>
      !ofFields.some((error) => error.contains(element)) &&
      (tone === "error" || !closest(element, (at) => wrappers.has(at) && at.closest("form"))),
  );
  const pageKind = isMessagePage ? kindByMarkup(document.body) : undefined;
  /** @type {(element: Element, text: string, tone: string) => { element: Element, text: string, tone: string, isAtField: true }} */
  const atField = (element, text, tone) => ({ element, text, tone, isAtField: true });
  return [
    ...ofFields.map((element) => atField(element, textOfLabels([element], []), feedbackKindOf(element))),
    ...units.flatMap(({ members: [field] }) => (isMarkedInvalid(field) ? atField(field, "", "error") : [])),
    ...others,
    ...(pageKind
      ? [{ element: document.body, text: cut(squash(document.body.innerText), MAX_NAME_CHARS), tone: pageKind }]
      : []),
  ];
}

/** @param {string} pageText */
function newText(pageText) {
  if (!hasHadAction)
    return pageText.length <= MESSAGE_PAGE_CHARS || document.links.length <= MESSAGE_PAGE_LINKS ? pageText : "";
  const shown = [...new Set(changedNodes)].filter((node) => {
    const holder = node instanceof Element ? node : node.parentElement;
    return node.isConnected && holder && !holder.matches("script, style") && isRendered(holder);
  });
  return shown
    .map((node) => (node instanceof HTMLElement ? node.innerText : node.textContent) ?? "")
    .filter((text) => text.length <= MESSAGE_PAGE_CHARS)
    .join(" ");
}

/**
 * @typedef {object} Action
 * @property {string[]} names Of the fields that it submitted.
 * @property {string[]} values What the agent had entered there.
 * @property {PageBefore | null} before
 * @property {string[]} earlier The notices that earlier actions brought up. They count if they come again.
 * @property {string[]} alerts What the browser's own dialogs have said since it began.
 */

/**
 * The notices that answer the action.
 * @param {Action} action
 * @param {Element[]} elements
 * @param {boolean} isMessagePage
 */
function noticesFor({ values, before, earlier, alerts }, elements, isMessagePage) {
  const isNews = (/** @type {string} */ text) =>
    !text || earlier.includes(text) || !before?.standing.includes(wordingOf(text));
  const shown = noticesOnPage(elements, isMessagePage).flatMap((notice) => {
    if (!notice.text || isFresh(notice.element)) return isNews(notice.text) ? [notice] : [];
    // An unchanged error at a field may have come again, or be left over although the page has saved. So it only warns.
    const isLeftOver = "isAtField" in notice && noticeElements.has(notice.element);
    return isLeftOver ? [{ ...notice, tone: "warning" }] : [];
  });
  const gone = seenNotices
    .slice(firstOfAction)
    .filter((it) => it.element.matches(BANNERS) && !isStillShown(it) && isNews(it.text));
  shown.forEach(({ element }) => noticeElements.add(element));
  const all = [...shown, ...gone].map((notice) => ({ ...notice, element: undefined }));
  return [...all, ...alerts.map((text) => ({ text, tone: "plain" }))]
    .filter(({ text }) => !values.includes(text))
    .slice(0, MAX_NOTICES);
}

function hasBareForm() {
  const isBare = (/** @type {Element} */ form) =>
    !form.querySelector(`input:not([type=hidden], ${BUTTONS}), select, textarea`) &&
    !closest(form, isBesideContent) &&
    isRendered(form);
  return [...document.querySelectorAll("form[method=post i]")].some(isBare);
}

/** @param {Action} action */
export function pageAfter(action) {
  if (!document.body) return null;
  searchForNotices();
  const { names, values, before } = action;
  const elements = pageElements();
  const pageText = hasHadAction ? "" : document.body.innerText;
  const isMessagePage =
    !hasHadAction && pageText.length <= MESSAGE_PAGE_CHARS && document.links.length <= MESSAGE_PAGE_LINKS;
  const notices = noticesFor(action, elements, isMessagePage);
  const arrived = `${notices.map(({ text }) => text).join(" ")} ${newText(pageText)}`;
  const words = values.reduce((text, value) => text.replaceAll(value, " "), arrived);
  const modal = openModal();
  const facts = {
    isNew: !hasHadAction,
    hasSamePath: before?.path === location.pathname,
    notices,
    form: stateOfForm(elements, names, values),
    signIn: signInOf(before),
    hasNewDialog: Boolean(
      modal && hasHadAction && (alteredElements.has(modal) || closest(modal, (at) => addedNodes.has(at))),
    ),
    hasBareForm: hasBareForm(),
    showsValues: values.some((value) => lettersOf(pageText || arrived).includes(lettersOf(value))),
    soundsCalm: SUCCESS_WORDS.test(words),
    soundsTroubled: FAILURE_WORDS.test(words),
    headline: pageHeadline(),
    address: pageAddress(),
  };
  forgetChanges();
  return facts;
}
