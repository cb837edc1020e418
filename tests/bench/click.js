// A click with its reply, beside the browser's own floor for it.
import assert from "node:assert/strict";
import os from "node:os";

import { refOf } from "../support/agent.js";
import { startRoute } from "../support/routes.js";

const [WARM_UP, RUNS] = [30, 200];
const ROWS = Array.from({ length: 60 }, (_, at) => `<tr><td>Item ${at}<td><a href="#${at}">Open</a>`).join("");
const PAGE = `<button style="width: 90px; height: 40px" onclick="count.textContent++">Add</button><p id="count">0</p><p>A small page.</p>`;
const TABLE = `${PAGE}<table>${ROWS}</table>`;

async function measure(step) {
  const times = [];
  for (let run = 0; run < WARM_UP + RUNS; run++) {
    const start = performance.now();
    await step(run + 1);
    if (run >= WARM_UP) times.push(performance.now() - start);
  }
  times.sort((a, b) => a - b);
  return { median: times[RUNS / 2], p95: times[RUNS * 0.95] };
}

/** Move, press and release, one frame, one read: straight over the browser's debugging port, in the front tab. */
async function floor({ browser, site }) {
  const page = site.page(PAGE);
  await browser.chrome(`chrome.tabs.update({ url: "${page.url}" })`);
  await page.saw();
  const expression = "new Promise((done) => requestAnimationFrame(() => done(count.textContent)))";
  return browser.within(page.url, (send) =>
    measure(async (count) => {
      const types = ["mouseMoved", "mousePressed", "mouseReleased"];
      await Promise.all(
        types.map((type) => send("Input.dispatchMouseEvent", { type, x: 40, y: 25, button: "left", clickCount: 1 })),
      );
      assert.equal((await send("Runtime.evaluate", { expression, awaitPromise: true })).result.value, `${count}`);
    }),
  );
}

async function click({ agent, open }, html) {
  const target = refOf((await open(html)).reply, "Add");
  const times = await measure(async (count) =>
    assert.match(await agent.do("click", { target }), new RegExp(`\\+ text "${count}"`)),
  );
  return { ...times, characters: agent.transcript.at(-1).length };
}

const results = {};
const CASES = [
  ["floor", "extension", floor],
  ["extension, background tab, small page", "extension", click, PAGE],
  ["extension, background tab, 60 rows", "extension", click, TABLE],
  ["headless slot, small page", "slot", click, PAGE],
  ["headless slot, 60 rows", "slot", click, TABLE],
];
for (const [name, route, work, html] of CASES) {
  const context = await startRoute(route, { env: { PILLION_MODE: "supervised" } });
  results[name] = await work(context, html).finally(() => context.world.close());
}
console.log(`${os.cpus().length} cores, ${os.cpus()[0].model}; ${RUNS} clicks each\n`);
console.log("| Route | Median | 95th percentile | Median ÷ floor | Characters |\n|---|---|---|---|---|");
for (const [name, { median, p95, characters = "" }] of Object.entries(results)) {
  console.log(
    `| ${name} | ${median.toFixed(1)} ms | ${p95.toFixed(1)} ms | ${(median / results.floor.median).toFixed(2)} | ${characters} |`,
  );
}
