// Keeps a selector from guessing a secret letter by letter.

import { holdsSecret } from "../dom/names.js";
import { allElements } from "../dom/tree.js";

/**
 * Runs a search with secrets taken out of `value` attributes, where a selector could test them letter by letter.
 * @template T
 * @param {() => T} search
 */
export function withoutSecretAttributes(search) {
  const fields = allElements().filter((field) => field.hasAttribute("value") && holdsSecret(field));
  const taken = fields.map((field) => field.attributes.removeNamedItem("value"));
  try {
    return search();
  } finally {
    fields.forEach((field, at) => field.attributes.setNamedItem(taken[at]));
  }
}

/**
 * Whether a selector tests parts of texts while the markup holds a secret, which it could then guess letter by letter.
 * @param {{ kind: string, value: string }} query
 * @param {string[]} secrets
 */
export function couldLeakSecret({ kind, value }, secrets) {
  const code = value.replace(/"[^"]*"|'[^']*'/g, "");
  // In XPath, all but a few functions take a text apart, and so do sums and comparisons of a code.
  const plainXpath = code.replace(/\b(text|normalize-space|last|position|not|name|local-name|count)\s*\(/g, "");
  const testsParts =
    kind === "css" ? /[~|^$*]\s*=/.test(value) : /\w\s*\(|[<>]|\b(div|mod)\b\s*[\d(.@]/.test(plainXpath);
  if (!secrets.length || !testsParts) return false;
  const attributes = allElements().flatMap((element) => [...element.attributes].map((it) => it.value));
  const markup = [...attributes, kind === "xpath" ? document.documentElement.textContent : ""].join("\n");
  /** @type {string[]} */
  const words = wordsOfMarkup(markup);
  const letters = words.join("");
  // As in masking, a short secret inside a longer word or number is something else.
  const isThere = (/** @type {string} */ secret) => (secret.length < 6 ? words : letters).includes(secret);
  return secrets.some(
    (secret) => (markup.includes(secret) && secret.length >= 6) || isThere(wordsOfMarkup(secret).join("")),
  );
}

/**
 * The words of a text in lower case, with percent-encoding undone.
 * @param {string} text
 */
function wordsOfMarkup(text) {
  const decoded = text.replace(/(%[\da-f]{2})+/gi, (run) => new URLSearchParams(`=${run}`).get("") ?? run);
  return decoded.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}
