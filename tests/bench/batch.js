// The rate of a batch beside a hand-written Playwright script for the same flow, and its memory over 10,000 rows.
import assert from "node:assert/strict";

import { chromium } from "playwright-core";

import { audit, Desk } from "../support/batch.js";
import { findBrowser, OFFLINE, residentMegabytes, World } from "../support/world.js";

const [ROWS, LONG_ROWS] = (process.env.PILLION_BENCH_ROWS ?? "500,10000").split(",").map(Number);

async function atDesk(work) {
  const world = new World();
  try {
    return await work(await Desk.start(world));
  } finally {
    await world.close();
  }
}

async function pillion(desk, rows, workers, watch = () => {}) {
  const batch = desk.prepare(rows).start(["--slots", String(workers), "--mode", "auto"]);
  desk.answer = () => void watch(batch.pid);
  const { status, stderr } = await batch.ended;
  assert.deepEqual([status, audit(desk, rows)], [0, []], stderr);
}

/** As one would write it: a browser, a context for each worker, no journal. */
async function playwright(desk, rows, workers) {
  const browser = await chromium.launch({ executablePath: findBrowser(), args: OFFLINE, env: desk.world.env });
  let next = 0;
  const work = async () => {
    const page = await browser.newPage();
    for (let row = ++next; row <= rows; row = ++next) {
      await page.goto(`${desk.form.url}?for=n${row}`);
      await page.getByLabel("Name").fill(`n${row}`);
      await page.getByLabel("Code").fill(`00${row}`);
      await page.getByRole("button", { name: "Submit" }).click();
      await page.getByText("Thanks").waitFor();
    }
  };
  await Promise.all(Array.from({ length: workers }, work));
  await browser.close();
  assert.equal(desk.arrived.length, rows);
}

const rateOf = (run, workers) =>
  atDesk(async (desk) => {
    const start = performance.now();
    await run(desk, ROWS, workers);
    return (ROWS * 1000) / (performance.now() - start);
  });

console.log(
  `${ROWS} rows, start-up included\n\n| Workers | pillion, rows/s | Playwright, rows/s | Ratio |\n|---|---|---|---|`,
);
for (const workers of [1, 4]) {
  const [ours, theirs] = [await rateOf(pillion, workers), await rateOf(playwright, workers)];
  console.log(`| ${workers} | ${ours.toFixed(1)} | ${theirs.toFixed(1)} | ${(ours / theirs).toFixed(2)} |`);
}

if (LONG_ROWS) {
  console.log("\n| Rows done | pillion's resident memory | ÷ at the first mark |\n|---|---|---|");
  await atDesk(async (desk) => {
    let first;
    await pillion(desk, LONG_ROWS, 4, (pid) => {
      if (![0.1, 0.25, 0.5, 0.75, 1].includes(desk.arrived.length / LONG_ROWS)) return;
      const megabytes = residentMegabytes(pid);
      console.log(
        `| ${desk.arrived.length} | ${megabytes.toFixed(1)} MB | ${(megabytes / (first ??= megabytes)).toFixed(2)} |`,
      );
    });
  });
}
