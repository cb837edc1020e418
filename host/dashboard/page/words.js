// How agents and their actions are put into words.

/** From the one that needs a person most. @type {Record<State, string>} */
export const STATES = {
  approval: "Needs approval",
  handoff: "Needs help",
  crashed: "Crashed",
  paused: "Paused",
  working: "Working",
  free: "Free",
};

/** @param {Agent} agent */
export const keyOf = ({ slot, id }) => (slot === null ? `agent ${id}` : `slot ${slot}`);

/** @param {Agent} agent */
export const placeOf = ({ slot, place }) => (slot === null ? (place ?? "") : `Slot ${slot}`);

/** @param {Agent} agent */
export const holderOf = ({ holder }) => (holder ? holder.client || "Agent" : "");

/** @param {Agent} agent */
export const stateOf = ({ state, silent, stopped }) => (silent ? "Not answering" : stopped ? "Stopped" : STATES[state]);

/** @param {Agent} agent */
export const toneOf = ({ state, silent }) => (silent ? "crashed" : state);

/** @param {string} text Such as `browser_read_page` or `TARGET_NOT_FOUND`. */
export const plainly = (text) =>
  text
    .replace(/^browser_/, "")
    .replaceAll("_", " ")
    .toLowerCase()
    .replace(/^./, (first) => first.toUpperCase());

/** @param {string} time */
export function ago(time) {
  const seconds = Math.max(0, (Date.now() - Date.parse(time)) / 1000);
  if (seconds < 10) return "just now";
  if (seconds < 60) return `${Math.floor(seconds / 10) * 10} s ago`;
  return seconds < 3600 ? `${Math.floor(seconds / 60)} min ago` : `${Math.floor(seconds / 3600)} h ago`;
}

/** @param {string} time */
export function clock(time) {
  const date = new Date(time);
  const day =
    date.toDateString() === new Date().toDateString()
      ? ""
      : `${date.toLocaleDateString([], { month: "short", day: "numeric" })} `;
  return day + date.toLocaleTimeString([], { hourCycle: "h23" });
}
