// The person's own browser, with the real extension.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";

import { DevTools } from "./devtools.js";
import { findBrowser, PLAIN, until, WITH_MOUSE } from "./world.js";

export class PersonsBrowser extends DevTools {
  /** Runs `pillion install` for a profile, and starts the browser on it. The options are those of `launch`. */
  static async start(world, { name = "profile", url = "about:blank", ...options } = {}) {
    const dir = path.join(world.dir, name);
    const installed = world.pillion(["install", "--json", "--browser", "chromium", "--user-data-dir", dir]);
    assert.equal(installed.status, 0, installed.stderr);
    const { extension_dir, extension_id } = JSON.parse(installed.stdout);
    const hostsBefore = world.hosts().map((host) => host.pid);
    const browser = await PersonsBrowser.launch(world, extension_dir, { name, url, ...options });
    browser.origin = `chrome-extension://${extension_id}`;
    browser.host = await until(() => world.hosts().find((host) => !hostsBefore.includes(host.pid)), "the native host");
    // The extension has opened this page before it started the host.
    const tabs = await browser.tabs();
    const welcome = tabs.find((tab) => (tab.pendingUrl ?? tab.url) === `${browser.origin}/welcome.html`);
    if (welcome) await browser.chrome(`chrome.tabs.remove(${welcome.id})`);
    // A navigation that is under way as the browser loads an extension from its command line may never end.
    const stalled = tabs.find((tab) => tab.pendingUrl === url);
    if (stalled) await browser.chrome(`chrome.tabs.update(${stalled.id}, { url: "${url}" })`);
    return browser;
  }

  /** Starts a browser with the extension in this folder. `wrapper` is a command that runs the browser. */
  static async launch(
    world,
    extension,
    { name = "profile", url = "about:blank", args = [], extensions = [], developerMode = false, wrapper = [] } = {},
  ) {
    const browser = new PersonsBrowser();
    browser.dir = path.join(world.dir, name);
    fs.rmSync(path.join(browser.dir, "DevToolsActivePort"), { force: true });
    if (!fs.existsSync(path.join(browser.dir, "Default"))) {
      world.write(
        `${name}/Default/Preferences`,
        JSON.stringify({ credentials_enable_service: false, extensions: { ui: { developer_mode: developerMode } } }),
      );
    }
    // The host must find its home without help from the browser's environment.
    const env = { ...world.env, PILLION_HOME: undefined, LANG: "C.UTF-8" };
    // Google's own Chrome loads no extension from its command line.
    const [folders, isBranded] = [[extension, ...extensions], /google/i.test(findBrowser())];
    const flags = [
      ...PLAIN,
      ...(world.env.DISPLAY ? ["--window-position=0,0"] : ["--headless", WITH_MOUSE]),
      "--window-size=1280,900",
      // Without it, a warning about --no-sandbox takes the place of the debugging bar.
      "--test-type",
      "--remote-debugging-port=0",
      `--user-data-dir=${browser.dir}`,
      isBranded ? "--enable-unsafe-extension-debugging" : `--load-extension=${folders}`,
    ];
    const [program, ...before] = [...wrapper, findBrowser()];
    browser.process = world.spawn(program, [...before, ...flags, ...args, url], { env });
    await browser.join(browser.dir);
    if (isBranded) for (const path of folders) await browser.send("Extensions.loadUnpacked", { path });
    return browser;
  }

  /** Ends the browser as the person would. */
  async quit() {
    this.send("Browser.close").catch(() => {});
    await once(this.process, "exit");
  }

  /** Evaluates with the `chrome.*` API, to see the tab strip as the browser has it. */
  chrome(expression) {
    return this.evaluate(`${this.origin}/worker.js`, expression);
  }

  tabs() {
    return this.chrome("chrome.tabs.query({})");
  }

  async tabAt(url) {
    return (await this.tabs()).find((tab) => tab.url.startsWith(url));
  }

  async switchTo(url) {
    await this.chrome(`chrome.tabs.update(${(await until(() => this.tabAt(url))).id}, { active: true })`);
  }

  /** A click of the person's in a page, where there is no desktop to make it on. */
  click(url, x = 5, y = 5) {
    return this.within(url, async (send) => {
      await send("Emulation.setFocusEmulationEnabled", { enabled: true });
      for (const type of ["mousePressed", "mouseReleased"]) {
        await send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
      }
    });
  }

  /** Opens the popup's page in a background tab. `press` presses the first button with a label. */
  async popup() {
    const url = `${this.origin}/popup.html`;
    if (!(await this.tabAt(url))) await this.chrome(`chrome.tabs.create({ url: "${url}", active: false })`);
    const evaluate = await this.stayIn(url);
    const find = (label) =>
      `[...document.querySelectorAll("button")].find((button) => button.textContent === ${JSON.stringify(label)})`;
    const tryToPress = (label) => evaluate(`{ const button = ${find(label)}; button?.click(); Boolean(button) }`);
    return {
      text: () => evaluate("document.body?.innerText ?? ''"),
      question: () => evaluate("document.querySelector('.panel')?.innerText ?? ''"),
      /** A yes that comes too soon is ignored, so this presses until the question has gone. */
      answer: async (yes, { offer, note } = {}) => {
        const choice = `document.querySelector(".choices button:${yes ? "first" : "last"}-child")`;
        const button = offer ? find(offer) : choice;
        const value = await until(() => evaluate(`${button}?.value`), "a question in the popup");
        if (note) await evaluate(`document.querySelector(".panel input").value = ${JSON.stringify(note)}`);
        await until(() => evaluate(`${button}?.value !== ${JSON.stringify(value)} || ${button}.click()`));
      },
      tryToPress,
      press: (label) => until(() => tryToPress(label), `${label} in the popup`),
    };
  }
}
