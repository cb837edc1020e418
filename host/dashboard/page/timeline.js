// An agent's entries of both logs: the latest, and as many earlier pages as the person asks for.
import { call, pathOf } from "./api.js";
import { byId, draw, inputById, make, toast } from "./dom.js";
import { verdictOf, wordsFor } from "./entries.js";
import { clock } from "./words.js";

const onlyFailures = inputById("only-failures");

/** What is on show, for one agent and one filter. An answer that comes for another goes nowhere. */
class Timeline {
  /** The oldest first. @type {Entry[]} */
  entries = [];
  /** The cursor for the page before them. @type {string | null} */
  earlier = null;
  /** Whether the person has asked for an earlier page. Until then, the latest page is all that is kept. */
  isExtended = false;
  onlyFailures = onlyFailures.checked;

  /** @param {Agent} agent */
  constructor(agent) {
    this.agent = agent;
  }

  /**
   * @param {Record<string, string>} query
   * @returns {Promise<{ events: Entry[], earlier: string | null }>}
   */
  ask(query) {
    const search = new URLSearchParams(this.onlyFailures ? { ...query, only: "failures" } : query);
    return call(`${pathOf(this.agent)}/events?${search}`);
  }

  async loadLatest() {
    const { events, earlier } = await this.ask({});
    const known = new Set(this.entries.map(({ id }) => id));
    const fresh = events.filter(({ id }) => !known.has(id));
    // If all of the page is new, there may be a gap before it.
    if (this.isExtended && fresh.length < events.length) this.entries.push(...fresh);
    else [this.entries, this.earlier, this.isExtended] = [events, earlier, false];
    this.show();
  }

  async loadEarlier() {
    const before = this.earlier;
    if (!before) return;
    this.isExtended = true;
    const { events, earlier } = await this.ask({ before });
    if (this.earlier !== before) return;
    [this.entries, this.earlier] = [[...events, ...this.entries], earlier];
    this.show();
  }

  show() {
    if (timeline !== this) return;
    const nothing = this.onlyFailures ? "Nothing has failed here." : "Nothing has happened here yet.";
    draw(byId("timeline"), [this.entries.map(({ id }) => id), nothing], () =>
      this.entries.length ? rowsOf(this.entries) : [make("li", "earlier quiet", nothing)],
    );
    if (!this.earlier && document.activeElement === byId("earlier")) byId("timeline").focus({ preventScroll: true });
    byId("earlier").hidden = !this.earlier;
  }
}

/** @type {Timeline | undefined} */
let timeline;

/** @param {Entry} entry */
function row(entry) {
  const [what, ...details] = wordsFor(entry);
  const quiet = (/** @type {typeof details} */ texts) =>
    texts.flatMap((text) => (text ? [" ", make("bdi", "quiet", text)] : []));
  const verdict = verdictOf(entry);
  const text = make("div", "", make("bdi", entry.failed && !verdict ? "what fault" : "what", what), ...quiet(details));
  if (verdict) {
    const words = make("span", entry.failed ? "fault" : "", verdict);
    const cause = entry.cause ? [": ", make("bdi", "", entry.cause)] : [];
    text.append(make("p", "verdict", words, ...cause, ...quiet([entry.request])));
  }
  return make("li", entry.event ? "event" : "action", make("time", "quiet", clock(entry.time)), text);
}

/** @param {Entry[]} entries The oldest first. */
function rowsOf(entries) {
  return entries.toReversed().flatMap((entry, at, newestFirst) => {
    const later = newestFirst[at - 1];
    return later && later.pid !== entry.pid
      ? [make("li", "earlier quiet", "Earlier: ", make("bdi", "", entry.client || "Agent")), row(entry)]
      : [row(entry)];
  });
}

/** @param {Agent | undefined} agent Its timeline is empty until it is loaded. */
export function openTimeline(agent) {
  timeline = agent && new Timeline(agent);
  draw(byId("timeline"), null, () => []);
  byId("earlier").hidden = true;
}

export const loadTimeline = () => timeline?.loadLatest();

const complain = () => toast("The timeline could not be loaded. Try again.");

onlyFailures.addEventListener("change", () => {
  timeline = timeline && new Timeline(timeline.agent);
  loadTimeline()?.catch(complain);
});
byId("earlier").addEventListener("click", () => timeline?.loadEarlier().catch(complain));
