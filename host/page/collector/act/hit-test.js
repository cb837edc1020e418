// Which element a press at a point would reach.

import { labelsOf } from "../../../broker/page/sensitive.js";
import { editorAround } from "../dom/editors.js";
import { isOutOfFlow, overlap, viewportBox } from "../dom/geometry.js";
import { DIALOG_SELECTOR } from "../dom/identity.js";
import { actionSelector, withListeners } from "../dom/listeners.js";
import { shownContent } from "../dom/names.js";
import { CELL_ROLES, CONTROL_ROLES, FIELD_ROLES, roleOf } from "../dom/roles.js";
import { faceAround, selectBehind } from "../dom/select-faces.js";
import { boxOfArea, drawnBox, pointsAlong } from "../dom/shapes.js";
import { sourceText } from "../dom/text.js";
import { ancestorsOf, closest, contains, elementAt, parentOf } from "../dom/tree.js";
import { isConcealed, openModal, passesPressOn, rgbaOf } from "../dom/visibility.js";
import { describe } from "../read/lines.js";
/** @import { Point } from "../dom/geometry.js" */
/** @import { Line } from "../read/lines.js" */

/** @typedef {"stale" | "hidden" | "disabled" | "moving" | "offscreen" | "pill" | { covered: Line } | { filled: Line }} Obstacle */

/** Where on a box to try a press, as shares of its width and height: the middle first, and at last a fine grid. */
const PLACES = [
  ...[0.5, 0.25, 0.75].map((across) => [across, 0.5]),
  ...[0.15, 0.85].map((down) => [0.5, down]),
  ...[0.04, 0.96].map((across) => [across, 0.5]),
  ...[0.1, 0.9].map((share) => [share, share]),
];
const GRID = [0.5, 0.2, 0.8].flatMap((down) => [0.12, 0.37, 0.62, 0.87].map((across) => [across, down]));
/** A selection's frame is no further than this from the edges of its element, and its handles are no larger. */
const HANDLE_SIZE = 20;

/**
 * The elements on which a press counts as a press on `element`.
 * @param {Element} element
 * @param {boolean} field Whether the decoration that a widget draws over its input counts too.
 * @returns {Element[]}
 */
export function pressTargets(element, field) {
  const hasLabels = element instanceof HTMLInputElement || element instanceof HTMLSelectElement;
  const labels = hasLabels ? labelsOf(element).filter((label) => (label.control ?? element) === element) : [];
  const own = [element, ...(field || /^(checkbox|radio|file)$/.test(element.getAttribute("type") ?? "") ? labels : [])];
  const editor = editorAround(element);
  if (editor) return [editor];
  if (passesPressOn(element)) return [element.parentElement ?? element];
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
 * Whether `hit` is the clear frame with handles that an editor draws over the element which is selected.
 * @param {Element} hit
 * @param {Element} element
 */
function isSelectionFrame(hit, element) {
  if (contains(element, hit) || contains(hit, element) || element.matches("a, button, input, select, textarea"))
    return false;
  const [frame, box] = [hit.getBoundingClientRect(), element.getBoundingClientRect()];
  const sides = /** @type {const} */ (["left", "top", "right", "bottom"]);
  if (sides.some((side) => Math.abs(frame[side] - box[side]) > HANDLE_SIZE) || sourceText(hit) || roleOf(hit))
    return false;
  const style = getComputedStyle(hit);
  const isHandle = (/** @type {Element} */ at) => {
    const { width, height } = at.getBoundingClientRect();
    return width > 0 && Math.max(width, height) <= HANDLE_SIZE;
  };
  /** @type {(width: string, color: string) => boolean} */
  const hasLine = (width, color) => parseFloat(width) > 0 && rgbaOf(color)?.[3] !== 0;
  const parts = hit.firstElementChild ? hit.children : (hit.parentElement?.children ?? []);
  const isDrawn =
    [...parts].filter(isHandle).length >= 2 ||
    hasLine(style.borderTopWidth, style.borderTopColor) ||
    (style.outlineStyle !== "none" && hasLine(style.outlineWidth, style.outlineColor));
  return isDrawn && (rgbaOf(style.backgroundColor)?.[3] ?? 1) <= 0.3;
}

/**
 * @param {Element} outer
 * @param {Element} inner
 */
function fillsMostOf(outer, inner) {
  const [whole, part] = [drawnBox(outer), drawnBox(inner)];
  return 2 * part.width * part.height >= whole.width * whole.height;
}

/**
 * The thing inside `element` that would take a press on `hit` for itself, though it has no role, as a row's Archive does.
 * @param {Element} element
 * @param {Element | null} hit
 */
export function innerControlAt(element, hit) {
  if (!contains(element, hit)) return undefined;
  const cursorOf = (/** @type {Element | null} */ at) => at && getComputedStyle(at).cursor;
  const reacts = (/** @type {Element} */ at) =>
    withListeners.has(at) ||
    at.matches(actionSelector) ||
    (at instanceof HTMLLabelElement && at.control !== null) ||
    (cursorOf(at) === "pointer" && cursorOf(parentOf(at)) !== "pointer");
  const standsForIt = (/** @type {Element} */ at) =>
    CELL_ROLES.has(roleOf(at)) ||
    sourceText(at) === sourceText(element) ||
    (!sourceText(at) && fillsMostOf(element, at));
  return ancestorsOf(hit, (at) => at === element).find((at) => reacts(at) && !standsForIt(at));
}

/**
 * Whether an element is in a layer that hangs from a select, or over it.
 * @param {Element | null} element
 * @param {Element} select
 */
export function liesInList(element, select) {
  const { height } = select.getBoundingClientRect();
  const isList = (/** @type {Element} */ at) => isOutOfFlow(at) && at.clientHeight > height;
  return ancestorsOf(element, (at) => contains(at, select)).some(isList);
}

/**
 * Whether a press on `hit` is a press on `owner`, and not on another control inside it.
 * @param {Element} owner
 * @param {Element} element
 * @param {Element | null} hit
 */
export function reaches(owner, element, hit) {
  if (hit && owner === element && isSelectionFrame(hit, element)) return true;
  if (selectBehind(element) && liesInList(hit, element)) return false;
  // The browser names a component for a point on the text that it has been given, and not the part that draws that text.
  if (hit?.shadowRoot?.contains(element) && element.querySelector(":scope > slot")) return true;
  const met = closest(
    hit,
    (at) => at === owner || at === element || CONTROL_ROLES.has(roleOf(at)) || at.matches(DIALOG_SELECTOR),
  );
  if (met === owner || met === element) return true;
  if (!met) return false;
  // A wrapper that holds nothing but one control, such as a web component, stands for that control. And the text
  // inside a control is reached through that control, as is a checkbox that lets each press through to it.
  const liesOnHit = () => hit && contains(hit, element) && getComputedStyle(element).pointerEvents === "none";
  if (contains(met, element))
    return CONTROL_ROLES.has(roleOf(met)) && Boolean(hit === met || contains(element, hit) || liesOnHit());
  const isInside = owner === element && contains(owner, met) && !owner.matches("tr, [role=row]");
  return isInside && (faceAround(met) === element || shownContent(owner) === shownContent(met));
}

/**
 * The middle of each of an element's first texts.
 * @param {Element} element
 */
function pointsOnText(element) {
  const [walker, range] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), new Range()];
  const points = [];
  for (let seen = 0; seen < 12 && walker.nextNode(); seen++) {
    range.selectNodeContents(walker.currentNode);
    const [box] = range.getClientRects();
    if (box?.width) points.push({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
  }
  return points;
}

/**
 * Points to try on an element, the middle of what is in view first.
 * @param {Element} element
 * @returns {Point[]}
 */
export function pointsOn(element) {
  const rects =
    element instanceof HTMLAreaElement
      ? [boxOfArea(element)]
      : element instanceof SVGElement
        ? [drawnBox(element)]
        : [...element.getClientRects()];
  let boxes = rects.filter((box) => box.width && box.height);
  if (!boxes.length) {
    const range = document.createRange();
    range.selectNodeContents(element);
    boxes = [...range.getClientRects()];
  }
  const within = (/** @type {number[][]} */ places) =>
    boxes.slice(0, 4).flatMap((whole) => {
      const { left, top, right, bottom } = overlap(whole, viewportBox());
      if (right - left < 0.5 || bottom - top < 0.5) return [];
      return places.map(([across, down]) => ({ x: left + (right - left) * across, y: top + (bottom - top) * down }));
    });
  const isInView = (/** @type {Point} */ { x, y }) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
  return [...within(PLACES), ...[...pointsOnText(element), ...pointsAlong(element)].filter(isInView), ...within(GRID)];
}

/**
 * @param {Element} element
 * @param {Element[]} owners
 * @param {boolean} isStrict Whether to refuse, if each point has something inside the element that would take the press.
 * @returns {{ point: Point } | { blocked: Obstacle, at?: Point }}
 */
export function hitTest(element, owners, isStrict = false) {
  /** @type {{ blocked: Obstacle, at?: Point }} */
  let miss = { blocked: "offscreen" };
  /** @type {{ point: Point, inner: Element } | undefined} */
  let taken;
  for (const owner of owners) {
    for (const point of pointsOn(owner)) {
      const hit = elementAt(point.x, point.y);
      if (reaches(owner, element, hit)) {
        const inner = innerControlAt(element, hit);
        if (!inner) return { point };
        if (!taken || (fillsMostOf(element, inner) && !fillsMostOf(element, taken.inner))) taken = { point, inner };
      } else if (hit && miss.blocked === "offscreen") miss = { blocked: obstacle(hit, element), at: point };
    }
  }
  if (!taken) return miss;
  // The body of a card may have the listener for all of it.
  return isStrict && !fillsMostOf(element, taken.inner)
    ? { blocked: { filled: describe(taken.inner) } }
    : { point: taken.point };
}

/**
 * A point on an element that lies under nothing but a clear layer of its own box, as a caption does under its drop zone.
 * @param {Element} element
 */
export function pointUnderClearLayer(element) {
  return pointsOn(element).find(({ x, y }) => {
    const hit = elementAt(x, y);
    if (!(hit instanceof HTMLElement) || hit.firstElementChild || sourceText(hit) || roleOf(hit)) return false;
    const { cursor, position, backgroundColor, backgroundImage } = getComputedStyle(hit);
    const isClear =
      rgbaOf(backgroundColor)?.[3] === 0 &&
      backgroundImage === "none" &&
      !/wait|progress|not-allowed|no-drop/.test(cursor);
    return (
      isClear &&
      position === "absolute" &&
      hit.offsetParent !== document.body &&
      contains(hit.offsetParent ?? hit, element)
    );
  });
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
