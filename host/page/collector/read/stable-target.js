// Targets that find an element again on another visit, for a flow. This runs before each action on a ref, so it looks
// only at the elements that could be mistaken for this one.

import { takesText } from "../dom/controls.js";
import { fromHandle, rowOf } from "../dom/identity.js";
import { holdsSecret, nameOf, ownText, rawValueOf } from "../dom/names.js";
import { CONTROL_ROLES, roleOf } from "../dom/roles.js";
import { isVisible } from "../dom/visibility.js";
import { TEST_ID_ATTRIBUTES } from "./find.js";
/** @import { Handle } from "../dom/identity.js" */

const MAX_PEERS = 300;
/** Frameworks number their ids anew at each render. */
const GENERATED = /\d{2}|[:«_]r?\d|^(ember|radix|headlessui|react|mui|ng|v)[-_:\d]/i;

/** @param {string} text */
function xpathText(text) {
  return text.includes('"') ? `concat("${text.replaceAll('"', `", '"', "`)}")` : `"${text}"`;
}

/**
 * @param {Element} element
 * @returns {{ kind: string, value: string, name?: string } | undefined}
 */
function byOwnTraits(element) {
  const root = /** @type {ParentNode} */ (element.getRootNode());
  const isOnly = (/** @type {string} */ selector) => root.querySelectorAll(selector).length === 1;
  const having = (/** @type {string} */ name) => `[${name}=${JSON.stringify(element.getAttribute(name))}]`;
  const [role, name] = [roleOf(element), nameOf(element)];
  if (CONTROL_ROLES.has(role) && name && name.length <= 100) {
    const tags = /^(button|input|select|textarea)$/.test(element.localName)
      ? "button, input, select, textarea"
      : element.localName;
    const peers = [...root.querySelectorAll(`${tags}, [role=${role}]`)];
    const isTwin = (/** @type {Element} */ peer) =>
      peer !== element && roleOf(peer) === role && nameOf(peer) === name && isVisible(peer);
    if (peers.length <= MAX_PEERS && !peers.some(isTwin)) return { kind: "role", value: role, name };
  }
  const testId = TEST_ID_ATTRIBUTES.find((name) => element.getAttribute(name) && isOnly(having(name)));
  if (testId) return { kind: "test_id", value: element.getAttribute(testId) ?? "" };
  const traits = ["id", "name"].filter((name) => !GENERATED.test(element.getAttribute(name) || "00"));
  const selector = traits.map((name) => CSS.escape(element.localName) + having(name)).find(isOnly);
  return selector ? { kind: "css", value: selector } : undefined;
}

/**
 * A path from the element's row or fieldset, which is known by a text of its own, or else by its own text alone.
 * @param {Element} element
 */
function byText(element) {
  const textOf = (/** @type {Node} */ node) =>
    (node.textContent ?? "").replace(/[ \t\r\n]+/g, " ").replace(/^ | $/g, "");
  const fits = (/** @type {string} */ text) => text.length > 0 && text.length <= 100;
  const attribute = ["aria-label", "title", "name", "type"].find((name) => element.hasAttribute(name));
  const test = fits(textOf(element))
    ? `[normalize-space()=${xpathText(textOf(element))}]`
    : attribute && `[@${attribute}=${xpathText(element.getAttribute(attribute) ?? "")}]`;
  const own = `//${element.localName}${test ?? ""}`;
  const row = rowOf(element) ?? element.closest("fieldset, section, form");
  const leaves = [...(row?.querySelectorAll("*") ?? [])].filter((at) => !at.firstElementChild && !element.contains(at));
  // A row's name lasts longer than its number.
  const keys = leaves.map(textOf).filter((text) => fits(text) && /\p{L}/u.test(text));
  const paths = keys.slice(0, 3).map((key) => {
    return `//${row?.localName}[.//*[normalize-space()=${xpathText(key)}]]${row === element ? "" : own}`;
  });
  const findsIt = (/** @type {string} */ path) => {
    const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return found.snapshotLength === 1 && found.snapshotItem(0) === element;
  };
  const isCheap = /^[\w-]+$/.test(element.localName + (row?.localName ?? "")) && document.all.length <= 3000;
  const value = isCheap ? [...paths, ...(test ? [own] : [])].find(findsIt) : paths[0];
  return value ? { kind: "xpath", value } : undefined;
}

/**
 * Null if only its position tells the element from others, since on another visit a different one may stand there.
 * @param {Handle} handle
 */
export function stableTarget(handle) {
  const element = fromHandle(handle);
  try {
    return (element && (byOwnTraits(element) ?? byText(element))) ?? null;
  } catch {
    // A tag's name can make an invalid selector or path. That must not fail the action that this call goes with.
    return null;
  }
}

/**
 * What a person would read off an element: a field's value, or else its text.
 * @param {Handle} handle
 */
export function shownText(handle) {
  const element = fromHandle(handle);
  if (!element) return null;
  if (holdsSecret(element)) return "••••";
  return takesText(element) || element instanceof HTMLSelectElement ? rawValueOf(element) : ownText(element).trim();
}
