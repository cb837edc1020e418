// The signs that a page is still loading.

import { sourceText } from "../dom/text.js";

const LOADING_CLASS = /(^|[\s_-])(skeleton|spinner|shimmer)|Skeleton|Spinner/;
const ENDS_IN_SIGN = /(skeleton|spinner|shimmer)(-(border|grow|root|line|box))?(\s|$)/i;

/**
 * A class alone is no sign: an editor's frame may be a "skeleton", and a number field a "spinner".
 * @param {Element} element
 */
export function showsLoading(element) {
  if (element.getAttribute("aria-busy") === "true") return true;
  const classes = element.getAttribute("class") ?? "";
  const controls = "a, button, input, textarea, [contenteditable]";
  if (!LOADING_CLASS.test(classes) || element.closest("a") || element.querySelector(controls)) return false;
  const text = sourceText(element);
  if (text) return text.length < 40 && /loading|wait|…|\.\.\./i.test(text);
  return ENDS_IN_SIGN.test(classes) || element.getAnimations({ subtree: true }).length > 0;
}
