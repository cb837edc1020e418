// What an agent wants of the person: an answer, or help.
import { control } from "./api.js";
import { button, draw, make } from "./dom.js";
import { holderOf } from "./words.js";

/** A yes counts only once its button has stood still this long, so that a click meant for something else cannot give it. */
const READING_MS = 600;

/** @type {WeakMap<Element, { place: string, timer: number }>} */
const standing = new WeakMap();

/** Call this whenever the layout may have changed. */
export function armButtons() {
  for (const yes of document.querySelectorAll(".yes")) {
    const { x, y } = yes.getBoundingClientRect();
    const [place, before] = [`${Math.round(x + scrollX)} ${Math.round(y + scrollY)}`, standing.get(yes)];
    if (before?.place === place) continue;
    clearTimeout(before?.timer);
    yes.ariaDisabled = "true";
    standing.set(yes, { place, timer: setTimeout(() => (yes.ariaDisabled = null), READING_MS) });
  }
}

/**
 * @param {string} heading
 * @param {string[]} lines
 * @param {HTMLElement[]} buttons
 */
function panel(heading, lines, buttons) {
  const text = make("div", "lines", ...lines.map((line) => make("p", "", line)));
  // It may scroll.
  if (lines.join().length > 150 || lines.length > 5)
    Object.assign(text, { tabIndex: 0, role: "group", ariaLabel: heading });
  return [
    make("div", "need", make("strong", "", heading), text, ...(buttons.length ? [make("div", "row", ...buttons)] : [])),
  ];
}

/**
 * @param {HTMLElement} element
 * @param {Seat} seat
 * @param {(seat: Seat) => void} [open] Shows the seat's own view. That view has the buttons for a handoff already.
 */
export function drawNeed(element, seat, open) {
  const { id, question, request } = seat;
  draw(element, [id, question, request], () => {
    if (question) {
      const answer = (/** @type {string} */ name) => control(seat, name, { question: question.id });
      const yes = button(question.yes, () => yes.ariaDisabled || answer("approve"), "primary yes");
      return panel(`${holderOf(seat)} ${question.title}`, question.lines, [
        yes,
        button(question.no, () => answer("deny")),
      ]);
    }
    if (request === null) return [];
    const buttons = seat.personal
      ? [button("Show tab", () => control(seat, "focus"), "primary")]
      : [button("Take over", () => open?.(seat), "primary"), button("Done", () => control(seat, "done"))];
    return panel(`${holderOf(seat)} asks for your help`, [request], open ? buttons : []);
  });
}
