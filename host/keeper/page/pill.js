// Draws a PillView in the overlay's shadow root. The extension's pill frame draws the same markup from Rust.

/**
 * @typedef {object} PillView
 * @property {"working" | "paused" | "stopped"} tone
 * @property {string} title
 * @property {string} detail
 * @property {{ control: string, label: string }[]} buttons
 */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
function make(tag, className, ...children) {
  const element = /** @type {HTMLElementTagNameMap[K]} */ (
    document.createElementNS("http://www.w3.org/1999/xhtml", tag)
  );
  element.className = className;
  element.append(...children);
  return element;
}

/** @returns {{ element: HTMLElement, buttons: HTMLButtonElement[], render: (view: PillView) => void }} */
function makePill() {
  const title = make("div", "title");
  const detail = make("div", "detail");
  const controls = [make("button", "primary"), make("button", "")];
  const move = make("button", "move");
  move.title = move.ariaLabel = "Move out of the way";
  move.value = "move";
  const element = make("div", "pill", make("span", "dot"), make("div", "text", title, detail), ...controls, move);
  element.role = "group";
  element.ariaLabel = "pillion";
  title.role = "status";
  const buttons = [...controls, move];

  /** @param {PillView} view */
  function render(view) {
    element.dataset.tone = view.tone;
    if (title.textContent !== view.title) title.textContent = view.title;
    detail.textContent = view.detail;
    // The buttons are reused, so that the keyboard's focus survives a change of state.
    controls.forEach((button, index) => {
      const { control = "", label = "" } = view.buttons[index] ?? {};
      button.hidden = !control;
      button.value = control;
      if (button.textContent !== label) button.textContent = label;
    });
    for (const button of buttons) button.tabIndex = view.tone === "working" ? -1 : 0;
  }

  return { element, buttons, render };
}
