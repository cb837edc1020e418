// The console, and a browser in which an operator has it open.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { chromium } from "playwright-core";

import { findBrowser, OFFLINE, ROOT, until } from "./world.js";

const AXE = fs.readFileSync(path.join(ROOT, "node_modules/axe-core/axe.min.js"), "utf8");

export async function startConsole(world, env = {}) {
  const child = world.start(["dashboard", "--port", "0"], env);
  const url = await until(() => /^(.+)\n/.exec(child.said.stdout)?.[1], "the console to start");
  const { origin, hash } = new URL(url);
  const token = decodeURIComponent(hash.replace("#token=", ""));
  const ask = async (at, body) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${origin}/api/${at}`, {
      method: body ? "POST" : "GET",
      headers,
      body: body && JSON.stringify(body),
    });
    return { status: response.status, ...(await response.json()) };
  };
  /** Waits until a seat fits, and returns it. */
  const seat = (fits) =>
    until(async () => {
      const { slots, agents } = await ask("fleet");
      return [...slots, ...agents].find(fits);
    }, `a seat with ${fits}`);
  return { child, url, origin, token, ask, seat };
}

export async function openConsole(world, url, options = {}) {
  const browser = await chromium.launch({
    executablePath: findBrowser(),
    args: OFFLINE,
    env: world.env,
    chromiumSandbox: process.getuid() !== 0,
  });
  world.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  await page.goto(url);
  const card = (name) => page.locator(".card", { has: page.locator(".name", { hasText: name }) });
  const press = (name, within = page) => within.getByRole("button", { name, exact: true }).click();

  /** Clicks on the frame where the driven page shows an element. */
  async function clickOn(driven, selector) {
    const [x, y] = await driven.ask(`{ const box = document.querySelector("${selector}").getBoundingClientRect();
      [(box.x + box.width / 2) / innerWidth, (box.y + box.height / 2) / innerHeight] }`);
    const frame = page.locator("#frame[src]");
    await frame.waitFor();
    const { width, height } = await frame.boundingBox();
    await frame.click({ position: { x: x * width, y: y * height } });
  }

  /** In light and in dark. */
  async function checkAccessible() {
    await page.evaluate(AXE);
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      const { violations } = await page.evaluate("axe.run()");
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
        [],
      );
    }
    assert.deepEqual(faults, []);
  }
  return { page, card, press, clickOn, checkAccessible };
}
