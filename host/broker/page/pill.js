// Draws a PillView in the overlay's shadow root. The extension's pill frame draws the same markup from Rust.

import { make } from "./dom.js";

/**
 * @typedef {object} PillView
 * @property {"working" | "paused" | "stopped" | "lost"} tone
 * @property {string} title
 * @property {string} detail
 * @property {{ control: string, label: string }[]} buttons
 * @property {{ title: string, lines: string[], choice: { question: number, yes: string, no: string, offers: string[] } | null } | null} panel
 * @property {boolean | null} [is_pointing]
 * @property {boolean} [is_cornered]
 */

/** @returns {{ element: HTMLElement, buttons: HTMLButtonElement[], render: (view: PillView) => void }} */
export function makePill() {
  const title = make("div", "title");
  const detail = make("div", "detail");
  const controls = [make("button", "primary"), make("button", "")];
  const move = make("button", "move");
  move.title = move.ariaLabel = "Move out of the way";
  move.value = JSON.stringify("move");
  const point = make("button", "point");
  point.title = point.ariaLabel = "Point at something for the agent";
  point.value = JSON.stringify("point");
  const answers = [make("button", "yes"), make("button", ""), make("button", "offer"), make("button", "offer")];
  const [heading, lines, choices] = [make("div", "heading"), make("div", "lines"), make("div", "choices")];
  choices.append(...answers.slice(0, 2));
  const panel = make("div", "panel", heading, lines, make("div", "offers", ...answers.slice(2)), choices);
  const row = make("div", "row", make("span", "dot"), make("div", "text", title, detail), point, ...controls, move);
  const element = make("div", "pill", panel, row);
  panel.role = "alert";
  element.role = "group";
  element.ariaLabel = "pillion";
  title.role = "status";
  const buttons = [...answers, point, ...controls, move];

  /** @param {PillView} view */
  function render(view) {
    element.dataset.tone = view.tone;
    if (title.textContent !== view.title) title.textContent = view.title;
    detail.textContent = view.detail;
    // The buttons are reused, so that the keyboard's focus survives a change of state.
    controls.forEach((button, index) => {
      const { control = "", label = "" } = view.buttons[index] ?? {};
      button.hidden = !control;
      button.value = JSON.stringify(control);
      if (button.textContent !== label) button.textContent = label;
    });
    point.hidden = typeof view.is_pointing !== "boolean";
    point.ariaPressed = String(Boolean(view.is_pointing));
    const choice = view.panel?.choice;
    [panel.hidden, choices.hidden] = [!view.panel, !choice];
    heading.textContent = view.panel?.title ?? "";
    lines.replaceChildren(...(view.panel?.lines ?? []).map((line) => make("div", "", line)));
    answers.forEach((button, index) => {
      button.textContent = (choice && [choice.yes, choice.no, ...choice.offers][index]) ?? "";
      button.hidden = !button.textContent;
      button.value = JSON.stringify({
        question: choice?.question,
        yes: index !== 1,
        offer: index > 1 ? index - 2 : null,
      });
    });
    // Pointing needs a mouse, and the first Tab should reach Hand back.
    for (const button of buttons) button.tabIndex = view.tone === "working" || button === point ? -1 : 0;
  }

  return { element, buttons, render };
}
