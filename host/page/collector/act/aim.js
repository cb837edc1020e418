// Brings an element into view, and finds a point at which a press would land on it.

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {"stale" | "hidden" | "disabled" | "moving" | "offscreen" | "pill" | { covered: Line }} Obstacle
 */

const ALIGNMENTS = /** @type {const} */ (["center", "end", "start"]);
const MOVING_PROPERTIES =
  /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|(max|min)?(width|height)|gridTemplate)/i;

/**
 * The animations now running that change one of these properties and will end.
 * @param {RegExp} properties
 */
function runningAnimations(properties) {
  return [document, ...seenRoots]
    .flatMap((root) => root.getAnimations())
    .flatMap((animation) => {
      const effect = animation.effect;
      if (animation.playState !== "running" || !(effect instanceof KeyframeEffect) || !effect.target) return [];
      const left = Number(effect.getComputedTiming().endTime) - Number(animation.currentTime);
      const relevant = effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => properties.test(name)));
      return relevant && Number.isFinite(left)
        ? [{ animation, target: effect.target, left, pseudo: effect.pseudoElement }]
        : [];
    });
}

/**
 * The elements on which a press counts as a press on `element`.
 * @param {Element} element
 * @param {boolean} field Whether the decoration that a widget draws over its input counts too.
 * @returns {Element[]}
 */
function pressTargets(element, field) {
  const labels =
    element instanceof HTMLInputElement || element instanceof HTMLSelectElement ? [...(element.labels ?? [])] : [];
  const own = [element, ...(field || /^(checkbox|radio|file)$/.test(element.getAttribute("type") ?? "") ? labels : [])];
  const faint = element.getBoundingClientRect().width < 20 || isConcealed(getComputedStyle(element));
  if (!field && !(faint && FIELD_ROLES.has(roleOf(element)))) return own;
  const fields =
    "input:not([type=hidden], [aria-hidden=true], [tabindex='-1']), textarea:not([aria-hidden=true]), select";
  for (
    let up = 0, at = parentOf(element);
    at && at !== document.body && up < (faint ? 4 : 2);
    up++, at = parentOf(at)
  ) {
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
function reaches(owner, element, hit) {
  const met = closest(
    hit,
    (at) => at === owner || at === element || CONTROL_ROLES.has(roleOf(at)) || at.matches(DIALOG_SELECTOR),
  );
  if (met === owner || met === element) return true;
  if (!met) return false;
  // A wrapper that holds nothing but one control, such as a web component, stands for that control. And the text
  // inside a control is reached through that control.
  if (contains(met, element)) return CONTROL_ROLES.has(roleOf(met)) && (hit === met || contains(element, hit));
  const text = (/** @type {Element} */ of) => squash(contentText(of, new Set(), false));
  return owner === element && contains(owner, met) && !owner.matches("tr, [role=row]") && text(owner) === text(met);
}

/**
 * Points to try on an element, the middle of what is in view first.
 * @param {Element} element
 * @returns {Point[]}
 */
function pointsOn(element) {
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
function hitTest(element, owners) {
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
function obstacle(hit, element) {
  if (hit.localName === "pillion-overlay") return "pill";
  const modal = openModal();
  if (modal && !contains(modal, element)) return { covered: describe(modal) };
  const layer = closest(
    hit,
    (at) => !contains(at, element) && /fixed|sticky|absolute/.test(getComputedStyle(at).position),
  );
  return { covered: describe(layer ?? hit) };
}

/**
 * Brings an element into view and finds a point on it.
 * @param {Handle} handle
 * @param {{ field: boolean, enabled: boolean, press: boolean, still: boolean, attempt: number }} options
 * @returns {Promise<{ ready: { point: Point, link: object } } | { blocked: { why: Obstacle, at?: Point } }>}
 */
async function aim(handle, { field, enabled, press, still, attempt }) {
  /** @type {(why: Obstacle, at?: Point) => { blocked: { why: Obstacle, at?: Point } }} */
  const blocked = (why, at) => ({ blocked: { why, at } });
  const element = fromHandle(handle);
  if (!element) return blocked("stale");
  if (!isVisible(element)) return blocked("hidden");
  if (enabled && isDisabled(element)) return blocked("disabled");
  if (runningAnimations(MOVING_PROPERTIES).some(({ target, pseudo }) => !pseudo && contains(target, element)))
    return blocked("moving");

  const owners = pressTargets(element, field);
  const shown = owners.find((owner) => isRendered(owner) && owner.getBoundingClientRect().width > 1) ?? element;
  let result = hitTest(element, owners);
  if (!still && (!("point" in result) || attempt > 0)) {
    if ("blocked" in result && result.blocked === "pill") return blocked("pill", result.at);
    // Another alignment at each attempt gets the element clear of a sticky bar on either edge.
    shown.scrollIntoView({ block: ALIGNMENTS[attempt % ALIGNMENTS.length], inline: "center", behavior: "instant" });
    await nextFrame();
    const before = shown.getBoundingClientRect();
    await nextFrame();
    const after = shown.getBoundingClientRect();
    if (!fromHandle(handle)) return blocked("stale");
    if (Math.abs(before.x - after.x) > 1 || Math.abs(before.y - after.y) > 1) return blocked("moving");
    result = hitTest(element, owners);
  }
  if (!("point" in result)) return blocked(result.blocked, result.at);
  const context = press ? checkPress(handle, field, result.point) : null;
  return { ready: { point: result.point, link: { ...linkOf(element), stakes: context } } };
}

/**
 * @param {HTMLElement} frame
 * @param {Point} inner A point in the frame's viewport.
 * @returns {Point}
 */
function fromFrame(frame, inner) {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft) + inner.x) * (box.width / frame.offsetWidth),
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop) + inner.y) * (box.height / frame.offsetHeight),
  };
}

/**
 * Maps a point in a child frame's viewport into this one, and checks that the frame is on top there.
 * @param {number} id
 * @param {Point} inner
 */
function throughFrame(id, inner) {
  const frame = byId(id);
  if (!(frame instanceof HTMLElement)) return { blocked: { why: "stale" } };
  const point = fromFrame(frame, inner);
  const hit = elementAt(point.x, point.y);
  if (hit === frame) return { ready: { point } };
  return { blocked: { why: hit ? obstacle(hit, frame) : "offscreen", at: point } };
}

/**
 * What a press at this point would land on. For a frame, `inner` is that point in its own viewport.
 * @param {Point} point
 */
function whatIsAt({ x, y }) {
  const hit = elementAt(x, y);
  if (!hit || hit.localName === "pillion-overlay") return hit ? "pill" : "nothing";
  if (hasMovedSinceScreenshot(hit)) return "moved";
  const node = describe(closest(hit, (at) => CONTROL_ROLES.has(roleOf(at))) ?? hit);
  if (!(hit instanceof HTMLElement && roleOf(hit) === "iframe")) return { element: { node, link: linkOf(hit) } };
  const [start, unit] = [0, 1].map((at) => fromFrame(hit, { x: at, y: at }));
  const inner = { x: (x - start.x) / (unit.x - start.x), y: (y - start.y) / (unit.y - start.y) };
  return { element: { node, link: linkOf(hit), inner } };
}
