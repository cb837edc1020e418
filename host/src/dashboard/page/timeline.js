// A seat's entries of both logs, in words.
import { byId, draw, make } from "./dom.js";
import { clock, plainly } from "./words.js";

/** @type {Partial<Record<string, string>>} */
const LEASES = { agent: "Handed back to the agent", user: "A person took over", stopped: "Stopped" };
/** @type {Partial<Record<string, string>>} */
const DECIDERS = { user: " in the pill", console: " in the console", client: " in the agent's client" };

/**
 * @param {Entry} entry
 * @returns {[what: string, detail?: string]}
 */
function wordsFor({ event, tool = "", target, url, kind, name, state, holder = "", origin, decision, by = "" }) {
  switch (event) {
    case undefined:
      return [
        target ?? plainly(tool),
        decision && decision !== "allowed" ? plainly(decision) + (DECIDERS[by] ?? "") : "",
      ];
    case "navigation":
      return ["Page", url];
    case "dialog":
      return [`Dialog (${kind})`, url];
    case "download":
      return [`Download ${state}`, name];
    case "lease":
      return [LEASES[holder] ?? holder];
    default:
      return [plainly(event), url ?? origin];
  }
}

/** @param {Entry} entry */
function row(entry) {
  const [what, detail] = wordsFor(entry);
  const fault = entry.outcome && entry.outcome !== "ok" ? [" ", make("span", "fault", plainly(entry.outcome))] : [];
  const text = make("span", "", make("bdi", "what", what), " ", make("bdi", "quiet", detail ?? ""), ...fault);
  return make("li", entry.event ? "event" : "action", make("time", "quiet", clock(entry.time)), text);
}

/**
 * @param {Entry[]} entries The oldest first.
 * @param {boolean} hasEarlier Whether the logs have more.
 */
export function showTimeline(entries, hasEarlier = false) {
  draw(byId("timeline"), entries, () => {
    const rows = entries.toReversed().flatMap((entry, at, newestFirst) => {
      const later = newestFirst[at - 1];
      return later && later.pid !== entry.pid
        ? [make("li", "earlier quiet", "Earlier: ", make("bdi", "", entry.client || "Agent")), row(entry)]
        : [row(entry)];
    });
    if (hasEarlier) rows.push(make("li", "earlier quiet", "Earlier entries are not shown. They are in the logs."));
    return rows.length ? rows : [make("li", "earlier quiet", "Nothing has happened here yet.")];
  });
}
