// What an agent wants of the person: an answer, or help.
import { control } from "./api.js";
import { button, draw, make } from "./dom.js";
import { holderOf } from "./words.js";

/** An answer counts only once its button has stood still this long, so that a click meant for something else cannot give it. */
const READING_MS = 600;
const NOTE_LABEL = "A note for the agent, if you deny";

/** @type {WeakMap<Element, { place: string, timer: number }>} */
const standing = new WeakMap();

/** Call this whenever the layout may have changed. */
export function armButtons() {
  for (const answer of document.querySelectorAll(".answer")) {
    const { x, y } = answer.getBoundingClientRect();
    const [place, before] = [`${Math.round(x + scrollX)} ${Math.round(y + scrollY)}`, standing.get(answer)];
    if (before?.place === place) continue;
    clearTimeout(before?.timer);
    answer.ariaDisabled = "true";
    standing.set(answer, { place, timer: setTimeout(() => (answer.ariaDisabled = null), READING_MS) });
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
 * @param {Agent} agent
 * @param {(agent: Agent, toDrive: boolean) => void} [open] Shows the agent's own view. That view has the buttons for a handoff already.
 */
export function drawNeed(element, agent, open) {
  const { id, question, request } = agent;
  /** @type {(label: string, name: string, className?: string, remark?: () => object) => HTMLElement} */
  const answerButton = (label, name, className = "", remark = () => ({})) => {
    const press = () => {
      if (made.ariaDisabled) return;
      // The button is about to go.
      /** @type {HTMLElement | null | undefined} */ (
        element.parentElement?.querySelector(".name, #detail-title")
      )?.focus({ preventScroll: true });
      control(agent, name, { question: question?.id, ...remark() });
    };
    const made = button(label, press, `answer ${className}`);
    return made;
  };
  draw(element, [id, question, request], () => {
    if (question) {
      const note = Object.assign(make("input"), { placeholder: NOTE_LABEL, ariaLabel: NOTE_LABEL, maxLength: 500 });
      const buttons = [
        answerButton(question.yes, "approve", "primary"),
        answerButton(question.no, "deny", "", () => ({ note: note.value })),
        note,
        ...question.offers.map((label, offer) => answerButton(label, "approve", "offer", () => ({ offer }))),
      ];
      return panel(`${holderOf(agent)} ${question.title}`, question.lines, buttons);
    }
    if (request === null) return [];
    const buttons = agent.personal
      ? [button("Show tab", () => control(agent, "focus"), "primary")]
      : [button("Take over", () => open?.(agent, true), "primary"), answerButton("Done", "done")];
    return panel(`${holderOf(agent)} asks for your help`, [request], open ? buttons : []);
  });
}
