// How a page stands before a submission and after it. Rust decides what came of the submission.

/** @typedef {{ standing: string, hasPassword: boolean, path: string }} PageBefore */

/** A page with no more text than this is one message. */
const MESSAGE_PAGE_CHARS = 1200;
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
 * The errors and other notices on show.
 * @param {Element[]} elements
 * @param {boolean} isMessagePage
 */
function noticesOnPage(elements, isMessagePage) {
  const { units } = unitsAmong(elements);
  units.splice(MAX_FORM_FIELDS);
  const layout = new Layout(units);
  const errors = errorsAmong(elements, layout, units);
  const unclaimed = new Set(errors);
  const invalid = units.flatMap((unit) => {
    const [field, before] = [unit.members[0], unclaimed.size];
    const text = claimError(unit.members, layout.wrapperOf(unit), unclaimed);
    // Many kits mark each empty field that is required, before anyone has touched it.
    return text && unclaimed.size === before && rawValueOf(field) ? [{ element: field, text, tone: "error" }] : [];
  });
  // A red number in a table is no message.
  const isMessage = (/** @type {Element} */ at) =>
    isMessagePage || !unclaimed.has(at) || at.closest(`${BANNERS}, form, dialog`);
  const marked = [...errors]
    .filter(isMessage)
    .map((element) => ({ element, text: textOfLabels([element], []), tone: toneOf(element) }));
  const candidates = elements.filter((at) =>
    at.matches(`${BANNERS}, [class*=success i], font[color], [style*=color]:is(p, div, span)`),
  );
  const others = noticesAmong(
    candidates.filter((at) => isMessagePage || at.matches(`${BANNERS}, :is(${BANNERS}, form) *`)).slice(0, 200),
  );
  const isOther = (/** @type {Element} */ at) => ![...errors].some((error) => error.contains(at) || at.contains(error));
  return [
    ...invalid.map((notice) => ({ ...notice, isAtField: true })),
    ...marked.map((notice) => ({ ...notice, isAtField: !unclaimed.has(notice.element) })),
    ...others.filter(({ element }) => isOther(element)).map((notice) => ({ ...notice, isAtField: false })),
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
  const isNews = (/** @type {string} */ text) =>
    complaints.includes(text) || !before?.standing.includes(lettersOf(text));
  const onPage = noticesOnPage(elements, !hasHadAction && pageText.length <= MESSAGE_PAGE_CHARS);
  const gone = sightings.slice(firstSighting).filter((it) => it.element.matches(BANNERS) && !isStillShown(it));
  const notices = [...onPage.filter(({ element }) => isFresh(element)), ...gone]
    .filter(({ text, tone }) => tone === "success" || isNews(text))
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
