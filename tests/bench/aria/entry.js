// The words in which the benchmark's entries are written.

/**
 * One task on a freshly loaded example.
 * @typedef {object} Entry
 * @property {string} page The pattern's folder and the file's name.
 * @property {RegExp[]} shows What a read of the whole page must hold.
 * @property {[string, object | ((lastReply: string) => object)][]} [calls] Each tool, with its arguments.
 * @property {string} [outcome] An expression that is false in the page before the calls, and true after them.
 * @property {string} [leavesFor] In place of `outcome`: the address that the browser must ask for, without its scheme.
 */

export const click = (target) => ["click", { target }];
export const check = (target, checked = true) => ["check", { target, checked }];
export const select = (target, ...values) => ["select", { target, values }];
export const type = (target, text, more) => ["type", { target, text, ...more }];
export const press = (target, key) => ["press_key", { target, key }];

const quote = JSON.stringify;
const first = (css) => `document.querySelector(${quote(css)})`;

export const has = (css) => `${first(css)} !== null`;
export const isShown = (css) => `${first(css)}.checkVisibility()`;
export const valueIs = (css, value) => `${first(css)}.value === ${quote(value)}`;
export const textHas = (css, text) => `Boolean(${first(css)}?.textContent.includes(${quote(text)}))`;
export const styleIs = (css, name, value) => `getComputedStyle(${first(css)}).${name} === ${quote(value)}`;
export const countIs = (css, count) => `document.querySelectorAll(${quote(css)}).length === ${count}`;
export const all = (...outcomes) => outcomes.join(" && ");
