// The words that cases are written in.
//
// A chore is `async (app, id) => plan`. It seeds what it needs, with `id` in each name, and its plan has:
//   open    the path to start at
//   steps   the calls that lead up to the last one, or functions for what happens outside the browser
//   submit  the one call that is judged
//   write   a pattern for the chore's write, as `METHOD path body`, if the application's `writes` is too wide
//   stored  asks the application's own data whether the write took effect
import { CUT_AFTER, CUT_BEFORE } from "./front.js";

/** `stores` is what the case is built to do. A case that does otherwise was not played, and judges nothing. */
export const valid = (name, chore) => ({ name, chore, kind: "valid", stores: true });
export const invalid = (name, chore) => ({ name, chore, kind: "invalid", stores: false });
/** Invalid, and turned down in the browser, so that nothing is sent. */
export const heldBack = (name, chore) => ({ name, chore, kind: "held back", stores: false });
export const signedOut = (name, chore) => ({ name: `${name}, signed out`, chore, kind: "signed out", stores: false });

/** `fault` is an HTTP status, `CUT_BEFORE` or `CUT_AFTER`. */
export const failing = (name, fault, chore) => ({
  name: `${name}, ${typeof fault === "number" ? `HTTP ${fault}` : `connection ${fault} the server`}`,
  chore,
  kind: "failing",
  fault,
  stores: fault === CUT_AFTER,
});
export const isCut = (fault) => fault === CUT_BEFORE || fault === CUT_AFTER;
export { CUT_AFTER, CUT_BEFORE };

/** An action that only reads. Its plan needs no `write` and no `stored`. */
export const reading = (name, chore) => ({ name, chore, kind: "read", stores: false });

export const click = (target, more) => ["click", { target, ...more }];
export const type = (target, text, more) => ["type", { target, text, ...more }];
export const enter = (target, text) => type(target, text, { submit: true });
export const press = (key, target) => ["press_key", { key, target }];
export const select = (target, value) => ["select", { target, values: [value] }];
export const check = (target, checked = true) => ["check", { target, checked }];
export const hover = (target) => ["hover", { target }];
export const drag = (target, to) => ["drag", { target, to }];
export const accept = (text) => ["dialog", { accept: true, text }];
export const appears = (target) => ["wait", { target, timeout_ms: 20_000 }];
export const goes = (target) => ["wait", { target, state: "hidden", timeout_ms: 20_000 }];
export const fillAndSubmit = (values, more) => ["form_fill", { values, allow_submit: true, ...more }];
