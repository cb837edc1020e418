// A screen, and the person's hands on it.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";

import { until } from "./world.js";

export class Desktop {
  /** Gives `world` a display. Browsers that start afterwards have windows. */
  static async start(world) {
    const stdio = ["ignore", "ignore", "ignore", "pipe"];
    // A reset, whenever its last client leaves, would drop a window manager that is just connecting.
    const args = ["-displayfd", "3", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x900x24"];
    const server = world.spawn("Xvfb", args, { stdio });
    world.env.DISPLAY = `:${String((await once(server.stdio[3], "data"))[0]).trim()}`;
    world.spawn("openbox", []);
    const desktop = Object.assign(new Desktop(), { env: world.env });
    await until(() => desktop.xdotool("get_num_desktops").catch(() => false), "the window manager");
    return desktop;
  }

  async xdotool(...args) {
    return (await promisify(execFile)("xdotool", args.map(String), { env: this.env })).stdout.trim();
  }

  key(...keys) {
    return this.xdotool("key", ...keys);
  }

  /** For a line feed xdotool presses a key that Firefox does not take for Enter. */
  type(text, delay = 12) {
    return this.xdotool("type", "--delay", delay, "--", text.replaceAll("\n", "\r"));
  }

  /**
   * Types an address into the address bar until `hasArrived` holds. A busy page is slow to pass the shortcut on, and one that
   * arrives late takes the focus back. Either way some keys miss the bar.
   */
  goTo(url, hasArrived) {
    return until(async () => {
      await this.key("ctrl+l");
      await this.type(`${url}\n`);
      return until(hasArrived, "", 6000).catch(() => false);
    }, `${url} to load`);
  }

  click({ x, y }) {
    return this.xdotool("mousemove", Math.round(x), Math.round(y), "click", 1);
  }

  /** Where a page's viewport is on the screen, once the page is in front. The page itself measures it. */
  async viewportOf(page) {
    await page.ask(
      `globalThis.place = null; onpointermove = (e) => e.twist || (place = { x: e.screenX - e.clientX, y: e.screenY - e.clientY, width: innerWidth, height: innerHeight })`,
    );
    let nudge = 0;
    return until(async () => {
      await this.xdotool("mousemove", 1100, 500 + (++nudge % 20));
      const place = await page.ask("place?.height === innerHeight && place");
      return place && place.y + place.height > 860 && place;
    }, "the page to see the pointer");
  }

  /** Clicks the middle of the element that `selector` finds in a page. */
  async clickOn(page, selector) {
    const view = await this.viewportOf(page);
    const box = await page.ask(`document.querySelector(${JSON.stringify(selector)}).getBoundingClientRect()`);
    await this.click({ x: view.x + box.x + box.width / 2, y: view.y + box.y + box.height / 2 });
  }

  /** Clicks `yes` or `no` in the pill's panel, where the pill stands by default. `view` is as `viewportOf` gives it. */
  answerPill(view, which) {
    const fromLeft = { yes: 50, no: 140 }[which];
    return this.click({ x: view.x + view.width / 2 - 230 + fromLeft, y: view.y + view.height - 92 });
  }

  /** Clicks the pill's `first` or `last` control, or its `move` or `point` button, where the pill stands by default. */
  async pressPill(page, which) {
    const view = await this.viewportOf(page);
    const fromRight = { move: 22, last: 70, first: 140, point: 192 }[which];
    await this.click({ x: view.x + view.width / 2 + 230 - fromRight, y: view.y + view.height - 40 });
  }

  handBack(page, resumed) {
    return this.pressUntil(() => this.pressPill(page, "first"), resumed);
  }

  /**
   * Presses Hand back until `resumed` settles, since a press that comes too soon after the last is ignored. Each press gets
   * time to work, since one more would take the tab over again.
   */
  async pressUntil(press, resumed) {
    let isOver = false;
    const over = resumed.finally(() => (isOver = true));
    await until(async () => {
      await press();
      return until(() => isOver, "", 3000).catch(() => false);
    }, "the agent to resume");
    return over;
  }
}
