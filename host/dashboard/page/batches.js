// A card for each batch: the running ones, and the latest that have ended.
import { button, byId, draw, make, setText } from "./dom.js";
import { ago, keyOf, placeOf } from "./words.js";

const MAX_ENDED = 3;
const MAX_NAMED_ROWS = 12;
/** @type {(keyof BatchCounts)[]} */
const COUNTS = ["done", "passed", "uncertain", "rejected", "failed", "skipped", "not_run", "left_out"];
/** @type {(keyof BatchCounts)[]} */
const FAULTS = ["uncertain", "rejected", "failed", "skipped"];

/** @param {string} path */
const fileOf = (path) => path.split(/[\\/]/).at(-1) ?? "";

/**
 * Whether the agent is one of the batch's browsers.
 * @param {Batch} batch
 * @param {Agent} agent
 */
export const worksFor = (batch, agent) => batch.is_alive && agent.holder?.pid === batch.pid;

/** @param {Batch} batch */
export const needsPerson = (batch) => batch.state === "waiting" && Boolean(batch.needs_person);

/**
 * @param {Batch} batch
 * @returns {[words: string, tone: string]}
 */
function standingOf(batch) {
  if (batch.state === "running") return ["Running", "working"];
  if (batch.state === "waiting") return needsPerson(batch) ? ["Needs you", "handoff"] : ["Waiting", "paused"];
  if (batch.reason) return ["Stopped", "crashed"];
  if (FAULTS.some((name) => batch.counts[name])) return ["Ended with faults", "handoff"];
  return [batch.dry_run ? "Passed" : "Ended", "done"];
}

/** @param {Batch} batch */
function progressOf({ state, counts, running, updated }) {
  if (state === "ended")
    return `${counts.total.toLocaleString()} ${counts.total === 1 ? "row" : "rows"} · ${ago(updated)}`;
  const more = running.length > MAX_NAMED_ROWS ? ` and ${running.length - MAX_NAMED_ROWS} more` : "";
  const now = ` · now ${running.length === 1 ? "row" : "rows"} ${running.slice(0, MAX_NAMED_ROWS).join(", ")}${more}`;
  const ended = (counts.total - counts.not_run).toLocaleString();
  return `${ended} of ${counts.total.toLocaleString()} rows${running.length ? now : ""}`;
}

/** @param {Batch} batch */
function countsOf({ counts, state }) {
  const shown = COUNTS.filter((name) => counts[name] && (name !== "not_run" || state === "ended"));
  return shown.map((name) =>
    make(
      "li",
      FAULTS.includes(name) ? "fault" : "",
      make("b", "", counts[name].toLocaleString()),
      ` ${name.replace("_", " ")}`,
    ),
  );
}

class BatchCard {
  name = make("h2");
  state = make("span", "state");
  files = make("p", "quiet");
  bar = Object.assign(make("progress"), { ariaLabel: "Rows of the batch" });
  progress = make("p");
  reason = make("p", "reason");
  counts = make("ul", "counts row");
  browsers = make("div", "row");
  report = Object.assign(make("a"), { target: "_blank", rel: "noopener noreferrer" });
  element = make(
    "li",
    "batch",
    make("header", "row", this.name, this.state),
    this.files,
    this.bar,
    this.progress,
    this.reason,
    this.counts,
    make("footer", "row", this.browsers, this.report),
  );

  /**
   * @param {Batch} batch
   * @param {Agent[]} workers
   * @param {(agent: Agent) => void} open
   */
  show(batch, workers, open) {
    const [words, tone] = standingOf(batch);
    const { total, not_run } = batch.counts;
    this.element.dataset.tone = tone;
    setText(this.name, `${batch.dry_run ? "Dry run" : "Batch"} of ${fileOf(batch.rows_file)}`);
    this.name.title = batch.rows_file;
    setText(this.state, words);
    setText(this.files, `Flow ${batch.flow} · results in ${batch.results}`);
    Object.assign(this.bar, { max: total || 1, value: total - not_run, hidden: batch.state === "ended" });
    setText(this.progress, progressOf(batch));
    setText(this.reason, batch.reason ?? "");
    draw(this.counts, [batch.counts, batch.state], () => countsOf(batch));
    draw(this.browsers, workers.map(keyOf), () => workers.map((agent) => button(placeOf(agent), () => open(agent))));
    setText(this.report, batch.state === "ended" ? "Open the report" : "Report so far");
    Object.assign(this.report, { href: batch.report_url ?? "", hidden: !batch.report_url });
  }
}

/** @type {Map<string, BatchCard>} */
const cards = new Map();

/**
 * @param {Batch[]} batches
 * @param {Agent[]} agents
 * @param {(agent: Agent) => void} open
 */
export function showBatches(batches, agents, open) {
  const ended = batches.filter(({ state }) => state === "ended").slice(0, MAX_ENDED);
  const shown = [...batches.filter(({ state }) => state !== "ended"), ...ended];
  const ids = shown.map(({ id }) => id);
  for (const id of cards.keys()) if (!ids.includes(id)) cards.delete(id);
  const elements = shown.map((batch) => {
    const card = cards.get(batch.id) ?? new BatchCard();
    cards.set(batch.id, card);
    card.show(
      batch,
      agents.filter((agent) => worksFor(batch, agent)),
      open,
    );
    return card.element;
  });
  draw(byId("batches"), ids, () => elements);
  byId("batched").hidden = !shown.length;
}
