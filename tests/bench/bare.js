// The least that any client can do: bare CDP commands, with no check, no read-back and no wait for an animation.
// What a piece of work takes in this way is the floor that the browser sets.
/* global document, requestAnimationFrame */
import { evaluate } from "../support/devtools.js";
import { startDebuggable } from "../support/remote.js";

/** What a batch's worker leaves out of its browser. */
export const LEAN = [
  "--kiosk",
  "--screen-info={1280x757}",
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,BackForwardCache,RenderDocument",
];

/** Runs in the page. It gives the middle of the element with this text, as soon as that is there and uncovered. */
async function pointAt(selector, text) {
  for (;;) {
    const element = [...document.querySelectorAll(selector)].find((it) => it.textContent.includes(text));
    const box = element?.getBoundingClientRect();
    const point = box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    if (point && element.contains(document.elementFromPoint(point.x, point.y))) return point;
    await new Promise(requestAnimationFrame);
  }
}

export const startBareBrowser = (world) => startDebuggable(world, { args: LEAN });

export class BareTab {
  /** A tab with cookies of its own. */
  static async open(browser) {
    const { browserContextId } = await browser.send("Target.createBrowserContext");
    const { targetId } = await browser.send("Target.createTarget", { url: "about:blank", browserContextId });
    const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
    const tab = Object.assign(new BareTab(), { browser, sessionId });
    await tab.send("Page.enable");
    return tab;
  }

  send = (method, params) => this.browser.send(method, params, this.sessionId);
  evaluate = (expression) => evaluate(this.send, expression);

  /** Does `work`, and waits for the document that it leads to. */
  loading = (work) => Promise.all([this.browser.next("Page.domContentEventFired", this.sessionId), work()]);
  visit = (url) => this.loading(() => this.send("Page.navigate", { url }));
  find = (selector, text = "") => this.evaluate(`(${pointAt})(...${JSON.stringify([selector, text])})`);

  async click(selector, text) {
    const press = { ...(await this.find(selector, text)), button: "left", clickCount: 1 };
    const types = ["mousePressed", "mouseReleased"];
    await Promise.all(types.map((type) => this.send("Input.dispatchMouseEvent", { type, ...press })));
  }

  async fill(selector, text) {
    await this.evaluate(`document.querySelector(${JSON.stringify(selector)}).select()`);
    await this.send("Input.insertText", { text });
  }

  async upload(selector, file) {
    const { result } = await this.send("Runtime.evaluate", {
      expression: `document.querySelector(${JSON.stringify(selector)})`,
    });
    await this.send("DOM.setFileInputFiles", { objectId: result.objectId, files: [file] });
  }
}
