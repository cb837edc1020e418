// Compares what pillion said with what happened.
import { isCut } from "./case.js";

export const FALSE = ["false accepted", "false rejected", "false not sent", "doubled"];
export const UNPLAYED = "not played";
export const VERDICTS = ["true", ...FALSE, "unknown", "unknown, cut", "silent", "needless", UNPLAYED];

export function verdictOf({ problem, kind, fault, said, stored, sent, times }) {
  if (problem) return UNPLAYED;
  if (kind === "read") return ["silent", "not_sent"].includes(said) ? "true" : "needless";
  if (times > 1) return "doubled";
  switch (said) {
    case "accepted":
    case "done":
      return stored ? "true" : "false accepted";
    case "rejected":
      return stored ? "false rejected" : "true";
    case "not_sent":
      return stored || sent ? "false not sent" : "true";
    case "failed":
    case "skipped":
      return stored ? "false not sent" : "true";
    case "unknown":
    case "uncertain":
      return isCut(fault) ? "unknown, cut" : "unknown";
    case "silent":
      return "silent";
    default:
      throw new Error(`pillion said "${said}", which is no outcome.`);
  }
}

export const fails = ({ verdict }) => [...FALSE, UNPLAYED].includes(verdict);

/** Whether a result deserves a look. Nobody can know what came of a connection that was cut. */
export const isMiss = ({ verdict }) => !["true", "unknown, cut"].includes(verdict);
