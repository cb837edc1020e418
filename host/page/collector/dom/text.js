// Small functions on text.

/** @param {string} words */
export const setOf = (words) => new Set(words.split(" "));

/** @param {string} text */
export function squash(text) {
  return text
    .replace(/[\u200b\ufeff\u00ad]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** Its letters and digits, in lower case. @param {string} text */
export function lettersOf(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** @param {Node} node */
export const sourceText = (node) => squash(node.textContent ?? "");

/** @param {Node} node */
export const isWrittenText = (node) => node instanceof Text && node.data.trim() !== "";

/**
 * Cuts text between words where it can, so that no half of a secret is left for the mask to miss.
 * @param {string} text
 * @param {number} max
 */
export function cut(text, max) {
  if (text.length <= max) return text;
  const space = text.lastIndexOf(" ", max);
  return `${text.slice(0, space > max - 80 && space > 0 ? space : max).replace(/[\ud800-\udbff]$/, "")}…`;
}

/**
 * A 53-bit hash.
 * @param {string} text
 */
export function hashOf(text) {
  let high = 0x811c9dc5;
  let low = 5381;
  for (let at = 0; at < text.length; at++) {
    high = Math.imul(high ^ text.charCodeAt(at), 0x01000193);
    low = (Math.imul(low, 33) + text.charCodeAt(at)) | 0;
  }
  return (high >>> 0) * 2 ** 21 + ((low >>> 0) % 2 ** 21);
}
