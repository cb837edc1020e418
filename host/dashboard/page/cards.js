// The fleet: a card for each agent, and the free slots.
import { needsPerson, showBatches, worksFor } from "./batches.js";
import { button, byId, draw, make, setText } from "./dom.js";
import { targetOf, verdictOf } from "./entries.js";
import { drawNeed } from "./need.js";
import { ago, holderOf, keyOf, placeOf, STATES, stateOf, toneOf } from "./words.js";

class Card {
  name = make("button", "name");
  state = make("span", "state");
  facts = make("p", "quiet");
  title = make("p", "title");
  url = make("p", "quiet url");
  need = make("div");
  last = make("p", "last");
  element = make(
    "li",
    "card",
    make("header", "", make("h2", "", this.name), this.state),
    this.facts,
    this.title,
    this.url,
    this.need,
    this.last,
  );

  /**
   * @param {Agent} agent
   * @param {(agent: Agent, toDrive?: boolean) => void} open
   * @param {boolean} isOpen
   */
  show(agent, open, isOpen) {
    this.element.dataset.tone = toneOf(agent);
    this.element.classList.toggle("open", isOpen);
    this.name.onclick = () => open(agent);
    this.name.ariaExpanded = String(isOpen);
    draw(this.name, [placeOf(agent), holderOf(agent)], () => [
      make("span", "place", placeOf(agent)),
      " ",
      make("bdi", "", holderOf(agent)),
    ]);
    setText(this.state, stateOf(agent));
    const tabs = agent.tabs.length > 1 && `${agent.tabs.length} tabs`;
    setText(
      this.facts,
      [agent.slot !== null && agent.place, agent.mode, tabs].filter(Boolean).join(" · ") || `pid ${agent.holder?.pid}`,
    );
    setText(
      this.title,
      agent.title || (agent.state === "crashed" ? "Its page is lost" : agent.url ? "Untitled page" : "No page"),
    );
    setText(this.url, agent.url ?? "");
    // The open view has the question, and one Approve is enough.
    drawNeed(this.need, isOpen ? { ...agent, question: null, request: null } : agent, open);
    const action = agent.last_action;
    draw(this.last, [action, action && ago(action.time)], () => (action ? lastActionOf(action) : []));
  }
}

/** @param {LastAction} action */
function lastActionOf(action) {
  const verdict = verdictOf(action);
  return [
    make("span", "what", targetOf(action)),
    ...(verdict ? [make("span", action.failed === false ? "quiet" : "fault", verdict)] : []),
    make("span", "quiet", ago(action.time)),
  ];
}

/** @type {Map<string, Card>} */
const cards = new Map();

/** @param {Agent} agent */
const urgency = (agent) => Object.keys(STATES).indexOf(agent.silent ? "crashed" : agent.state);

/**
 * @param {Agent[]} agents
 * @param {Batch[]} batches
 * @param {string | undefined} openKey
 * @param {(agent: Agent, toDrive?: boolean) => void} open
 */
export function showFleet(agents, batches, openKey, open) {
  showBatches(batches, agents, open);
  // A batch's card stands for its browsers, while all is well with them.
  const isInBatch = (/** @type {Agent} */ agent) =>
    toneOf(agent) === "working" && batches.some((batch) => worksFor(batch, agent));
  const held = agents
    .filter((agent) => agent.state !== "free" && !isInBatch(agent))
    .sort((a, b) => urgency(a) - urgency(b));
  const list = byId("cards");
  for (const [key, card] of cards) {
    if (held.some((agent) => keyOf(agent) === key)) continue;
    card.element.remove();
    cards.delete(key);
  }
  held.forEach((agent, at) => {
    const card = cards.get(keyOf(agent)) ?? new Card();
    cards.set(keyOf(agent), card);
    card.show(agent, open, keyOf(agent) === openKey);
    const present = list.children[at] ?? null;
    if (present === card.element) return;
    // A move keeps the focus.
    if (card.element.isConnected && list.moveBefore) list.moveBefore(card.element, present);
    else list.insertBefore(card.element, present);
  });

  const free = agents.filter(({ state }) => state === "free");
  const freeSlot = (/** @type {Agent} */ agent) => {
    const number = button(String(agent.slot), () => open(agent));
    number.ariaLabel = placeOf(agent);
    return make("li", "", number);
  };
  draw(byId("free"), free.map(keyOf), () => free.map(freeSlot));
  byId("unheld").hidden = !free.length;
  byId("held").hidden = !held.length;
  byId("empty").hidden = held.length + batches.length > 0;

  const count = (/** @type {State[]} */ ...states) => agents.filter((agent) => states.includes(toneOf(agent))).length;
  // A batch that waits for the person may have handed a browser over for that, which counts already.
  const hasHandedOver = (/** @type {Batch} */ batch) =>
    agents.some((agent) => worksFor(batch, agent) && agent.state === "handoff");
  const needy =
    count("approval", "handoff") + batches.filter((batch) => needsPerson(batch) && !hasHandedOver(batch)).length;
  /** @type {[number, string, State][]} */
  const counts = [
    [needy, needy === 1 ? "needs you" : "need you", "approval"],
    [count("crashed"), "in trouble", "crashed"],
    [count("paused"), "paused", "paused"],
    [count("working"), "working", "working"],
  ];
  draw(byId("summary"), counts, () =>
    counts.flatMap(([number, words, tone]) => {
      const element = make("span", "state", `${number} ${words}`);
      element.dataset.tone = tone;
      return number ? [element, " "] : [];
    }),
  );
  document.title = `${needy ? `(${needy}) ` : ""}pillion console`;
}
