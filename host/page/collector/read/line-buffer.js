// Gathers the lines of one container.

import { passwords } from "../dom/names.js";
import { squash } from "../dom/text.js";
/** @import { Line } from "./lines.js" */

/** Collects lines, and joins runs of inline text into one. */
export class LineBuffer {
  /** @type {Line[]} */
  lines = [];
  text = "";

  flush() {
    const name = this.text
      .split("\0")
      .map(squash)
      .join("\n")
      .replaceAll("\x01", " ")
      .replace(/^\n+|\s+$/g, "");
    this.text = "";
    if (name) this.lines.push({ role: "text", name: passwords.has(name) ? "••••" : name });
    return this.lines;
  }

  /** @param {Line[]} lines */
  add(lines) {
    this.flush();
    for (const line of lines) this.lines.push(line);
  }
}

/**
 * Marks the line breaks and spaces of preformatted text, so that they outlive the squashing of white space.
 * @param {string} text
 */
export function preformatted(text) {
  return text
    .replace(/\n/g, "\0")
    .replace(/\t/g, "  ")
    .replace(/ {2,}/g, (spaces) => "\x01".repeat(spaces.length));
}
