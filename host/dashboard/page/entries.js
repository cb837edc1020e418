// How a line of the logs is put into words.
import { plainly } from "./words.js";

/** @typedef {Partial<Record<string, string>>} Names */

/** @type {Names} */
const LEASES = { agent: "Handed back to the agent", user: "A person took over", stopped: "Stopped" };
/** @type {Names} */
const DECIDERS = { user: " in the browser", console: " in the console", client: " in the agent's client" };
/** @type {Names} */
const NO_ANSWERS = {
  timeout: "Nobody answered in time",
  withdrawn: "Question withdrawn",
  void: "Question lapsed",
  unavailable: "The agent's client asked nobody",
};
/** @type {Names} */
const RULES = {
  scheme: "(no web page)",
  out_of_bounds: "(always out of bounds)",
  writes: "(a write in a dry run, or in mode read-only)",
  blocked: "(in blocked_origins)",
  not_allowed: "(not an allowed origin)",
};
/** @type {Names} */
const CRASHES = {
  page: "The page crashed",
  browser: "The browser crashed or was closed",
  connection: "The connection to the browser was lost",
};
/** @type {Names} */
const RELEASES = { user: "A person released the slot", holder: "The agent gave up the slot" };
/** @type {Names} */
const RESULTS = { accepted: "Accepted", rejected: "Rejected", unknown: "Result unknown", not_sent: "Not sent" };
/** The codes whose own words would tell an operator little. @type {Names} */
const OUTCOMES = {
  APPROVAL_PENDING: "Waiting for approval",
  NOT_ACTIONABLE: "Not possible",
  NOT_COMMITTED: "Not kept",
  READ_ONLY: "Refused in mode read-only",
  STALE_OBSERVATION: "Page changed",
  STALE_REF: "Element changed",
};
/** @type {Names} */
const TOOLS = { write: "An earlier action's request" };

/** @param {Partial<Entry>} action */
export const targetOf = ({ target, tool = "" }) => target ?? TOOLS[tool] ?? plainly(tool);

/**
 * What came of an action or a write, in a few words. It is empty for a success that wrote nothing.
 * @param {Partial<Entry>} entry
 */
export function verdictOf({ outcome, decision, result, failed }) {
  const error = () => {
    if (!outcome || outcome === "ok") return "";
    // The agent gets this code for every approval that does not hold, also if the person said yes.
    if (outcome === "APPROVAL_DENIED" && decision !== "denied") return "Not done";
    return outcome === "PAUSED" && failed === false ? "Still waiting" : (OUTCOMES[outcome] ?? plainly(outcome));
  };
  return [error(), result && (RESULTS[result] ?? plainly(result))].filter(Boolean).join(" · ");
}

/** @param {Entry} entry */
function decisionOf({ decision, by }) {
  if (by === "grant") return "Allowed by a grant";
  const isAnswer = decision === "approved" || decision === "denied";
  return isAnswer ? plainly(decision) + (DECIDERS[by ?? ""] ?? "") : NO_ANSWERS[decision ?? ""];
}

/**
 * @param {Entry} entry
 * @returns {[what: string, ...details: (string | null | undefined | false)[]]}
 */
export function wordsFor(entry) {
  const { event, target, url, kind = "", holder = "", by = "" } = entry;
  switch (event) {
    case undefined: {
      // A cause says what became of a question that had no answer, but the lines of 0.2.0 have none.
      const tellsMore = !entry.cause || !NO_ANSWERS[entry.decision ?? ""];
      return [targetOf(entry), target === "Open a page" && url, tellsMore && decisionOf(entry)];
    }
    case "answer":
      return [decisionOf(entry) ?? "Answered", target, entry.cause && `(${entry.cause})`];
    case "navigation":
      return ["Page", url];
    case "dialog":
      return [`Dialog (${kind})`, url];
    case "download":
      return [`Download ${entry.state}`, entry.name];
    case "lease":
      return entry.handoff === undefined ? [LEASES[holder] ?? holder] : ["The agent asked for help", entry.handoff];
    case "blocked":
      return ["Blocked", url, RULES[entry.rule ?? ""]];
    case "granted":
      return [`Site allowed${DECIDERS[by] ?? ""}`, entry.origin];
    case "grant":
      return [`Grant given${DECIDERS[by] ?? ""}`, entry.origin, entry.terms];
    case "write":
      return [targetOf({ tool: "write" })];
    case "crash":
      return [CRASHES[kind] ?? "Crash"];
    case "release":
      return [RELEASES[by] ?? "Slot released"];
    default:
      return [plainly(event), url];
  }
}
