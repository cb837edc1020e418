// An XML document that has no style. Drawn as it is, its values would run together.

import { isWrittenText, sourceText, squash } from "../dom/text.js";
import { OWN_TAGS } from "../dom/tree.js";
/** @import { Line } from "./lines.js" */

export function isBareXml() {
  const root = /** @type {Element} */ (document.documentElement);
  return !(root instanceof HTMLElement || root instanceof SVGElement) && !document.styleSheets.length;
}

/**
 * @param {Node} node
 * @returns {Line[]}
 */
export function xmlLines(node) {
  if (!(node instanceof Element)) return isWrittenText(node) ? [{ role: "text", name: sourceText(node) }] : [];
  if (OWN_TAGS.has(node.localName)) return [];
  const attributes = node.getAttributeNames().map((name) => ` ${name}='${node.getAttribute(name)}'`);
  const start = squash(`<${node.nodeName}${attributes.join("")}>`);
  if (!node.firstElementChild) return [{ role: "text", name: `${start}${sourceText(node)}</${node.nodeName}>` }];
  return [{ role: "text", name: start, children: [...node.childNodes].flatMap(xmlLines) }];
}
