// The fleet: a card for each agent, and the free slots.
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
  batch = make("div", "batch");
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
    this.batch,
    this.last,
  );

  /**
   * @param {Seat} seat
   * @param {(seat: Seat, toDrive?: boolean) => void} open
   * @param {boolean} isOpen
   */
  show(seat, open, isOpen) {
    this.element.dataset.tone = toneOf(seat);
    this.element.classList.toggle("open", isOpen);
    this.name.onclick = () => open(seat);
    this.name.ariaExpanded = String(isOpen);
    draw(this.name, [placeOf(seat), holderOf(seat)], () => [
      make("span", "place", placeOf(seat)),
      " ",
      make("bdi", "", holderOf(seat)),
    ]);
    setText(this.state, stateOf(seat));
    const tabs = seat.tabs.length > 1 && `${seat.tabs.length} tabs`;
    setText(
      this.facts,
      [seat.slot !== null && seat.place, seat.mode, tabs].filter(Boolean).join(" · ") || `pid ${seat.holder?.pid}`,
    );
    setText(
      this.title,
      seat.title || (seat.state === "crashed" ? "Its page is lost" : seat.url ? "Untitled page" : "No page"),
    );
    setText(this.url, seat.url ?? "");
    // The open view has the question, and one Approve is enough.
    drawNeed(this.need, isOpen ? { ...seat, question: null, request: null } : seat, open);
    draw(this.batch, seat.batch, () => (seat.batch ? progressOf(seat.batch) : []));
    const action = seat.last_action;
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

/** @param {NonNullable<Seat["batch"]>} batch */
function progressOf({ total, done, ...others }) {
  const ended = Object.values(others).reduce((sum, count) => sum + count, done);
  const faults = Object.entries(others).flatMap(([status, count]) => (count ? `${count} ${status}` : []));
  return [
    Object.assign(make("progress"), { max: total || 1, value: ended, ariaLabel: "Rows of the batch" }),
    make("p", "quiet", [`${ended.toLocaleString()} of ${total.toLocaleString()} rows`, ...faults].join(" · ")),
  ];
}

/** @type {Map<string, Card>} */
const cards = new Map();

/** @param {Seat} seat */
const urgency = (seat) => Object.keys(STATES).indexOf(seat.silent ? "crashed" : seat.state);

/**
 * @param {Seat[]} seats
 * @param {string | undefined} openKey
 * @param {(seat: Seat, toDrive?: boolean) => void} open
 */
export function showFleet(seats, openKey, open) {
  const held = seats.filter(({ state }) => state !== "free").sort((a, b) => urgency(a) - urgency(b));
  const list = byId("cards");
  for (const [key, card] of cards) {
    if (held.some((seat) => keyOf(seat) === key)) continue;
    card.element.remove();
    cards.delete(key);
  }
  held.forEach((seat, at) => {
    const card = cards.get(keyOf(seat)) ?? new Card();
    cards.set(keyOf(seat), card);
    card.show(seat, open, keyOf(seat) === openKey);
    const present = list.children[at] ?? null;
    if (present === card.element) return;
    // A move keeps the focus.
    if (card.element.isConnected && list.moveBefore) list.moveBefore(card.element, present);
    else list.insertBefore(card.element, present);
  });

  const free = seats.filter(({ state }) => state === "free");
  draw(byId("free"), free.map(keyOf), () =>
    free.map((seat) =>
      make(
        "li",
        "",
        Object.assign(
          button(String(seat.slot), () => open(seat)),
          { ariaLabel: placeOf(seat) },
        ),
      ),
    ),
  );
  byId("unheld").hidden = !free.length;
  byId("held").hidden = !held.length;
  byId("empty").hidden = held.length > 0;

  const count = (/** @type {State[]} */ ...states) => seats.filter((seat) => states.includes(toneOf(seat))).length;
  const needy = count("approval", "handoff");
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
