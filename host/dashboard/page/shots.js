// An agent's screenshots, each shown with its age.
import { call, pathOf } from "./api.js";
import { button, byId, draw, setText } from "./dom.js";
import { ago, clock } from "./words.js";

const REASONS = { demand: "On demand", failure: "Failure", approval: "Approval", handoff: "Handoff" };

/** The newest first. @type {Shot[]} */
let shots = [];
/** The one that is being fetched, or is on show. @type {Shot | undefined} */
let wanted;
/** @type {Shot | undefined} */
let shown;

export const hasShot = () => Boolean(shown);

export function forgetShots() {
  [shots, wanted, shown] = [[], undefined, undefined];
  draw(byId("shots"), null, () => []);
}

/** Call this as time passes. */
export function labelShot() {
  if (!shown) return;
  const { id, time } = shown;
  const isOutdated = shots.find((shot) => shot.id === id)?.outdated ?? true;
  setText(
    byId("shot-age"),
    `Taken ${ago(time)}. ${isOutdated ? "Out of date: more has happened since." : "Not live."}`,
  );
  byId("shot").classList.toggle("outdated", isOutdated);
  [...byId("shots").children].forEach((chip, at) => (chip.ariaPressed = String(shots[at]?.id === id)));
}

/**
 * @param {Agent} agent
 * @param {Shot} shot
 */
async function showShot(agent, shot) {
  wanted = shot;
  const picture = await call(`${pathOf(agent)}/screenshots/${shot.id}`).catch(() => undefined);
  if (!picture || wanted !== shot) return;
  shown = shot;
  /** @type {HTMLImageElement} */ (byId("shot-image")).src = `data:${picture.mime};base64,${picture.data}`;
  labelShot();
}

/**
 * A new one comes forward.
 * @param {Agent} agent
 * @param {Shot[]} kept
 */
export async function showShots(agent, kept) {
  const isNew = kept[0]?.id !== shots[0]?.id;
  shots = kept;
  const ids = shots.map(({ id }) => id);
  draw(byId("shots"), ids, () =>
    shots.map((shot) => button(`${REASONS[shot.reason]} ${clock(shot.time)}`, () => showShot(agent, shot), "chip")),
  );
  labelShot();
  if (shots.length && (isNew || !shown)) await showShot(agent, shots[0]);
}
