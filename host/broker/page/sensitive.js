// Which fields hold secrets. The guard and the collector both import this, so that they agree.

const SECRET_TOKENS = /\b(current-password|new-password|one-time-code|cc-number|cc-csc)\b/;
export const SECRET_WORDS = new RegExp(
  "\\b(pass ?(word|wd|code|phrase)|pwd|passwort|kennwort|contraseña|mot de passe|senha|pin|t?otp|2 ?fa|mfa|cv[vc]2?|" +
    "one time (code|pass\\w*|key|token)|two factor|(card|cc) ?(number|num|no)|" +
    "(verification|security|auth\\w*|login|sms|recovery|backup|access|digit) code)\\b",
);
const ADDRESS_WORDS = /\b((first|last|full) ?name|address|street|city|zip|postal|post ?code|phone)\d?\b/;
/** The only secrets that a textarea holds. One whose label has the other words mostly just talks about them. */
const LONG_SECRET_WORDS = /\b((pass ?|seed |recovery )phrase|(recovery|backup) codes?|private key)\b/;

/** Fields that have been seen as passwords. A "show password" button does not take a field off this list. */
export const knownSecrets = new WeakSet();

/** For each document or shadow root, its labels and their controls. @type {Map<Node, ReturnType<typeof tieLabels>>} */
const labelCache = new Map();

/**
 * An element's own `labels` searches the whole document, which on a page of many controls adds up to minutes.
 * @param {Element} element
 */
export const labelsOf = (element) => labelsAround(element).labels.get(element) ?? [];

/**
 * The control that a person takes a label for.
 * @param {HTMLLabelElement | null} label
 */
export const controlOf = (label) => label && labelsAround(label).controls.get(label);

/** @param {Element} element */
function labelsAround(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  if (!labelCache.size) queueMicrotask(() => labelCache.clear());
  const labels = labelCache.get(root) ?? tieLabels(root);
  labelCache.set(root, labels);
  return labels;
}

/**
 * Where fields share an id, the browser gives all their labels to the first. A person takes each for the nearest one's,
 * unless that is hidden while the first shows. A label that is tied to nothing belongs to the toggle with which it is wrapped.
 * @param {Document | ShadowRoot} root
 */
function tieLabels(root) {
  const labels = [...root.querySelectorAll("label")];
  // This search takes milliseconds in a large page.
  const fields = labels.some((label) => label.htmlFor) ? root.querySelectorAll("input, select, textarea") : [];
  const fieldsById = Map.groupBy(fields, (field) => field.id);
  const controlFor = (/** @type {HTMLLabelElement} */ label) => {
    const namesakes = (label.htmlFor && fieldsById.get(label.htmlFor)) || [];
    for (let box = /** @type {Element | null} */ (label); box && namesakes.length > 1; box = box.parentElement) {
      const inside = box.querySelectorAll(
        `#${CSS.escape(label.htmlFor)}:is(input, select, textarea):not([type=hidden])`,
      );
      const isPassedOver = () =>
        label.checkVisibility() && label.control?.checkVisibility() && !inside[0].checkVisibility();
      if (inside.length === 1 && !isPassedOver()) return inside[0];
      if (inside.length) break;
    }
    const before = label.nextElementSibling || label.htmlFor ? null : label.previousElementSibling;
    const named = label.htmlFor ? root.getElementById(label.htmlFor) : null;
    if (!label.control && named?.matches("[role=combobox]")) return named;
    return label.control ?? (before?.matches("input:is([type=checkbox], [type=radio]):first-child") ? before : null);
  };
  const controls = new Map(labels.map((label) => [label, controlFor(label)]));
  return { controls, labels: Map.groupBy(labels, (label) => controls.get(label)) };
}

/**
 * The words by which a page describes a field, in lower case.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @returns {string}
 */
export function fieldHints(field) {
  const labels = [labelsOf(field)[0], ...(field.ariaLabelledByElements ?? [])].map((label) => label?.textContent);
  const words = [field.name, field.id, field.placeholder, field.ariaLabel, ...labels];
  const spaced = words
    .map((text) => text?.slice(0, 200))
    .join(" | ")
    .replace(/([a-z])([A-Z])/g, "$1 $2");
  return `${field.autocomplete} | ${spaced.replace(/[_-]/g, " ")}`.toLowerCase();
}

/**
 * The row of one-character boxes that `field` belongs to, or else nothing.
 * @param {Element} field
 * @returns {HTMLInputElement[]}
 */
export function codeBoxes(field) {
  if (!(field instanceof HTMLInputElement) || field.value.length > 1) return [];
  const declared = field.maxLength === 1;
  // Without a length limit, only a bare row of six or more digit boxes is taken for a code.
  const digits = (/** @type {HTMLInputElement} */ box) => box.inputMode === "numeric" || box.type === "tel";
  if (!declared && (!digits(field) || labelsOf(field).length)) return [];
  const alike = (/** @type {HTMLInputElement} */ box) =>
    declared ? box.maxLength === 1 : digits(box) && box.value.length <= 1;
  for (let up = 0, group = field.parentElement; group && up < (declared ? 4 : 2); up++, group = group.parentElement) {
    const boxes = [...group.querySelectorAll("input")].filter(alike);
    if (declared ? boxes.length >= 4 : boxes.length >= 6 && boxes.length <= 8 && !group.matches("tr")) return boxes;
  }
  return [];
}

/**
 * Whether a field is meant for a password, a one-time code or a card's secrets.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @returns {boolean}
 */
export function isSensitive(field) {
  const disguised = getComputedStyle(field).getPropertyValue("-webkit-text-security");
  if (field.type === "password" || (disguised && disguised !== "none")) knownSecrets.add(field);
  if (knownSecrets.has(field)) return true;
  if (field.type === "textarea") return LONG_SECRET_WORDS.test(fieldHints(field));
  // In India a postcode is a "PIN code".
  if (!["text", "tel", "number"].includes(field.type) || field.autocomplete.endsWith("postal-code")) return false;
  let hints = fieldHints(field);
  // Shops give the boxes of an address this token, to keep the browser's own autofill away.
  const rest = hints.replace(/^new-password /, "");
  if (ADDRESS_WORDS.test(rest) && !/pass|pw|secret|key|token/.test(rest)) hints = rest;
  return SECRET_TOKENS.test(hints) || SECRET_WORDS.test(hints) || codeBoxes(field).length > 0;
}
