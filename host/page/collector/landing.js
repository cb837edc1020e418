// How a page stands before a submission and after it. Rust decides what came of the submission.

/** @typedef {{ standing: string, hasPassword: boolean, path: string }} PageBefore */

/** A page with no more text and links than this is one message. */
const [MESSAGE_PAGE_CHARS, MESSAGE_PAGE_LINKS] = [1200, 5];
const MAX_STANDING_CHARS = 20_000;
/** Those that no page of thanks is likely to have. */
const TROUBLE_WORDS =
  /\b(errors?|invalid|failed|already|cannot|could not|went wrong|expired|denied|try again|are you sure|(not|nothing) (is |was |has been |been )?(sent|saved|submitted|received)|fehler|ungültig|erreur|errore|erro|fout)\b/i;

function passwordFields() {
  const roots = [document, ...seenRoots];
  return roots.flatMap((root) => [...root.querySelectorAll("input[type=password]")]).filter((at) => isOnShow(at));
}

/**
 * What the page says already, so that it is not taken for an answer if the next page says it too.
 * @returns {PageBefore}
 */
function pageBefore() {
  const marked = [...document.querySelectorAll(`${BANNERS}, ${ERROR_MARKS}`)].slice(0, 100);
  const shown = [...marked, ...[(actedOn ?? focusedElement())?.closest("form") ?? []].flat()].filter(isRendered);
  const texts = shown.map((at) => (at instanceof HTMLElement ? at.innerText.slice(0, MAX_STANDING_CHARS / 4) : ""));
  const standing = lettersOf(texts.join("")).slice(0, MAX_STANDING_CHARS);
  return { standing, hasPassword: passwordFields().length > 0, path: location.pathname };
}

/** @param {string} text */
function lettersOf(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/**
 * @param {Element[]} elements
 * @param {string[]} names Of the fields that were submitted.
 * @param {string[]} values
 */
function stateOfForm(elements, names, values) {
  const wanted = new Set(names);
  const keyOf = (/** @type {Element} */ field) => field.getAttribute("name")?.split(" ")[0] || stakedField(field).label;
  const fields = wanted.size ? elements.filter((at) => at.matches(FIELDS) && wanted.has(keyOf(at))) : [];
  const shown = fields.filter((field) => !field.matches("[type=hidden]") && isRendered(field.parentElement ?? field));
  if (new Set(shown.map(keyOf)).size * 2 <= wanted.size) {
    const isPassedOn = fields.some((field) => field.matches("form[method=post i] [type=hidden]") && rawValueOf(field));
    return isPassedOn ? "passed_on" : "gone";
  }
  const held = shown.map((field) => lettersOf(rawValueOf(field)));
  const isHeld = (/** @type {string} */ value) => held.some((text) => text.includes(lettersOf(value)));
  return !values.length || values.some(isHeld) ? "filled" : "emptied";
}

/** @param {PageBefore | null} before */
function signInOf(before) {
  const passwords = passwordFields().filter((field) => !closest(field, isBesideContent) && isFresh(field));
  if (before?.hasPassword || passwords.length !== 1 || passwords[0].matches("[autocomplete=new-password]"))
    return "none";
  const form = passwords[0].closest("form") ?? document.body;
  const others = [...form.querySelectorAll("input, select, textarea")].filter((at) => takesText(at) && isOnShow(at));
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
 * The errors and other notices on show. That of a field which is only marked has no text.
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
  const pageTone = isMessagePage ? toneByMarkup(document.body) : undefined;
  return [
    ...ofFields.map((element) => ({
      element,
      text: textOfLabels([element], []),
      tone: toneOf(element),
      isAtField: true,
    })),
    ...units
      .map(({ members }) => members[0])
      .filter(isMarkedInvalid)
      .map((element) => ({ element, text: "", tone: "error", isAtField: true })),
    ...others,
    ...(pageTone
      ? [{ element: document.body, text: cut(squash(document.body.innerText), MAX_LABEL_CHARS), tone: pageTone }]
      : []),
  ];
}

/** @param {string} pageText */
function textThatCame(pageText) {
  if (!hasHadAction) return pageText.length <= MESSAGE_PAGE_CHARS ? pageText : "";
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
 * @param {{ names: string[], values: string[], before: PageBefore | null, complaints: string[] }} action `complaints` are
 * the errors with which the last submission was turned down. They count if they come again.
 */
function pageAfter({ names, values, before, complaints }) {
  if (!document.body) return null;
  searchForNotices();
  const elements = allElements().filter((element) => !OWN_TAGS.has(element.localName));
  const pageText = hasHadAction ? "" : document.body.innerText;
  const isMessagePage =
    !hasHadAction && pageText.length <= MESSAGE_PAGE_CHARS && document.links.length <= MESSAGE_PAGE_LINKS;
  const shown = noticesOnPage(elements, isMessagePage).filter(({ element, text }) => !text || isFresh(element));
  const gone = sightings.slice(firstSighting).filter((it) => it.element.matches(BANNERS) && !isStillShown(it));
  const isNews = (/** @type {string} */ text) =>
    !text || complaints.includes(text) || !before?.standing.includes(lettersOf(text));
  const all = [...shown, ...gone].filter(({ text }) => !values.includes(text));
  const hasNewError = all.some(({ text, tone }) => tone === "error" && isNews(text));
  // Each of several submissions may get the same thanks.
  const notices = all
    .filter(({ text, tone }) => isNews(text) || (tone === "success" && !hasNewError))
    .slice(0, MAX_SIGHTINGS);
  const came = `${notices.map(({ text }) => text).join(" ")} ${textThatCame(pageText)}`;
  const words = values.reduce((text, value) => text.replaceAll(value, " "), came);
  const modal = openModal();
  const facts = {
    isNew: !hasHadAction,
    hasSamePath: before?.path === location.pathname,
    notices: notices.map((notice) => ({ ...notice, element: undefined })),
    form: stateOfForm(elements, names, values),
    signIn: signInOf(before),
    hasNewDialog: Boolean(
      modal && hasHadAction && (alteredElements.has(modal) || closest(modal, (at) => addedNodes.has(at))),
    ),
    showsValues: values.some((value) => lettersOf(pageText || came).includes(lettersOf(value))),
    soundsCalm: CALM_WORDS.test(words),
    soundsTroubled: TROUBLE_WORDS.test(words),
  };
  forgetChanges();
  return facts;
}
