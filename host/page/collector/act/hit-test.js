// Which element a press at a point would reach.

import { overlap, viewportBox } from "../dom/geometry.js";
import { DIALOG_SELECTOR } from "../dom/identity.js";
import { shownContent } from "../dom/names.js";
import { CONTROL_ROLES, FIELD_ROLES, roleOf } from "../dom/roles.js";
import { ancestorsOf, closest, contains, elementAt, parentOf } from "../dom/tree.js";
import { isConcealed, openModal } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
/** @import { Point } from "../dom/geometry.js" */
/** @import { Line } from "../read/lines.js" */

/** @typedef {"stale" | "hidden" | "disabled" | "moving" | "offscreen" | "pill" | { covered: Line }} Obstacle */

/**
 * The elements on which a press counts as a press on `element`.
 * @param {Element} element
 * @param {boolean} field Whether the decoration that a widget draws over its input counts too.
 * @returns {Element[]}
 */
export function pressTargets(element, field) {
  const labels =
    element instanceof HTMLInputElement || element instanceof HTMLSelectElement ? [...(element.labels ?? [])] : [];
  const own = [element, ...(field || /^(checkbox|radio|file)$/.test(element.getAttribute("type") ?? "") ? labels : [])];
  const faint = element.getBoundingClientRect().width < 20 || isConcealed(getComputedStyle(element));
  if (!field && !(faint && FIELD_ROLES.has(roleOf(element)))) return own;
  const fields =
    "input:not([type=hidden], [aria-hidden=true], [tabindex='-1']), textarea:not([aria-hidden=true]), select";
  for (const at of ancestorsOf(parentOf(element), (at, level) => at === document.body || level >= (faint ? 4 : 2))) {
    if ([...at.querySelectorAll(fields)].some((other) => other !== element) || at.matches("form, main, dialog")) break;
    if (!faint && at.getBoundingClientRect().height > element.getBoundingClientRect().height + 60) break;
    own.push(at);
  }
  // A press on a label gives the focus, but opens no list.
  return roleOf(element) === "combobox"
    ? [...own.filter((at) => at.localName !== "label"), ...own.filter((at) => at.localName === "label")]
    : own;
}

/**
 * Whether a press on `hit` is a press on `owner`, and not on another control inside it.
 * @param {Element} owner
 * @param {Element} element
 * @param {Element | null} hit
 */
export function reaches(owner, element, hit) {
  const met = closest(
    hit,
    (at) => at === owner || at === element || CONTROL_ROLES.has(roleOf(at)) || at.matches(DIALOG_SELECTOR),
  );
  if (met === owner || met === element) return true;
  if (!met) return false;
  // A wrapper that holds nothing but one control, such as a web component, stands for that control. And the text
  // inside a control is reached through that control.
  if (contains(met, element)) return CONTROL_ROLES.has(roleOf(met)) && (hit === met || contains(element, hit));
  const isInside = owner === element && contains(owner, met) && !owner.matches("tr, [role=row]");
  return isInside && shownContent(owner) === shownContent(met);
}

/**
 * Points to try on an element, the middle of what is in view first.
 * @param {Element} element
 * @returns {Point[]}
 */
export function pointsOn(element) {
  let boxes = [...element.getClientRects()].filter((box) => box.width && box.height);
  if (!boxes.length) {
    const range = document.createRange();
    range.selectNodeContents(element);
    boxes = [...range.getClientRects()];
  }
  const places = [
    [0.5, 0.5],
    [0.25, 0.5],
    [0.75, 0.5],
    [0.5, 0.15],
    [0.5, 0.85],
    [0.04, 0.5],
    [0.96, 0.5],
    [0.1, 0.1],
    [0.9, 0.9],
  ];
  return boxes.slice(0, 4).flatMap((whole) => {
    const { left, top, right, bottom } = overlap(whole, viewportBox());
    if (right - left < 0.5 || bottom - top < 0.5) return [];
    return places.map(([across, down]) => ({ x: left + (right - left) * across, y: top + (bottom - top) * down }));
  });
}

/**
 * @param {Element} element
 * @param {Element[]} owners
 * @returns {{ point: Point } | { blocked: Obstacle, at?: Point }}
 */
export function hitTest(element, owners) {
  /** @type {{ blocked: Obstacle, at?: Point }} */
  let miss = { blocked: "offscreen" };
  for (const owner of owners) {
    for (const point of pointsOn(owner)) {
      const hit = elementAt(point.x, point.y);
      if (reaches(owner, element, hit)) return { point };
      if (hit && miss.blocked === "offscreen") miss = { blocked: obstacle(hit, element), at: point };
    }
  }
  return miss;
}

/**
 * Describes what covers `element`: the open modal, or else the positioned layer that `hit` is in, or else `hit`.
 * @param {Element} hit
 * @param {Element} element
 * @returns {Obstacle}
 */
export function obstacle(hit, element) {
  if (hit.localName === "pillion-overlay") return "pill";
  const modal = openModal();
  if (modal && !contains(modal, element)) return { covered: describe(modal) };
  const layer = closest(
    hit,
    (at) => !contains(at, element) && /fixed|sticky|absolute/.test(getComputedStyle(at).position),
  );
  return { covered: describe(layer ?? hit) };
}
