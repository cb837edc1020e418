// The person at work in the front tab of their own browser, with the desktop's pointer and keys.
import { until } from "./world.js";

export class Hands {
  /** `origin` is that of the pages on which they work. */
  constructor(desktop, browser, origin) {
    Object.assign(this, { desktop, browser, origin });
  }

  /** Waits until `expression` gives something in the page, whichever document that has by then. */
  see(expression) {
    const code = `document.readyState === "complete" && ((it) => (it instanceof Node ? true : it))(${expression})`;
    return until(() => this.browser.evaluate(this.origin, code).catch(() => false), expression);
  }

  /** The pill shows once a document is recorded. */
  #place(x, y) {
    return this.see(`document.querySelector("pillion-overlay") && ((x, y) => x && ({
      x: screenX + (outerWidth - innerWidth) / 2 + x, y: screenY + outerHeight - innerHeight - (outerWidth - innerWidth) / 2 + y }))(${x}, ${y})`);
  }

  async click(selector) {
    const element = `[...document.querySelectorAll(${JSON.stringify(selector)})].find((it) => it.checkVisibility())`;
    // The pill stands over the bottom of the page.
    await this.see(`${element} && (${element}.scrollIntoView({ block: "center", behavior: "instant" }), true)`);
    const box = `${element}?.getBoundingClientRect()`;
    await this.desktop.click(
      await this.#place(`${box}.x + Math.min(${box}.width / 2, 30)`, `${box}.y + ${box}.height / 2`),
    );
  }

  async type(selector, text) {
    await this.click(selector);
    await this.see(`document.activeElement.matches(${JSON.stringify(selector)})`);
    await this.desktop.key("ctrl+a");
    await this.desktop.type(text);
    await this.see(`(document.activeElement.value ?? document.activeElement.innerText) === ${JSON.stringify(text)}`);
  }

  /** Opens a select, and types the start of an option. */
  async select(selector, text) {
    await this.click(selector);
    await this.see(`document.querySelector(${JSON.stringify(`${selector}:open`)})`);
    await this.desktop.type(`${text}\n`);
    await this.see(`document.querySelector(${JSON.stringify(`${selector}:not(:open)`)})`);
  }

  /** Presses Record in the popup. */
  async record(name) {
    this.popup = await this.browser.popup();
    const url = `${this.browser.origin}/popup.html`;
    await until(() =>
      this.browser.evaluate(
        url,
        `{ const box = document.querySelector("#flow-name"); box && (box.value = "${name}") }`,
      ),
    );
    await this.popup.press("Record");
  }

  /** Presses Save in the pill, and returns what the popup then says. */
  async save() {
    await this.desktop.click(await this.#place("document.documentElement.clientWidth / 2 + 70", "innerHeight - 40"));
    return until(async () => /(Saved the flow|No flow)[^]*/.exec(await this.popup.text())?.[0], "the flow to be saved");
  }
}
