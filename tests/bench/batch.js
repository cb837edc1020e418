// The rate of a batch beside a hand-written Playwright script and bare commands for the same flow, where a row's time and
// CPU time go, and its memory over 10,000 rows.
import assert from "node:assert/strict";
import fs from "node:fs";

import { chromium } from "playwright-core";

import { audit, Desk } from "../support/batch.js";
import { commandLineOf, descendantsOf, findBrowser, residentMegabytes, World } from "../support/world.js";
import { BareTab, LEAN, startBareBrowser } from "./bare.js";
import { NO_NETWORK } from "./rivals/contestants.js";
import { linesOf, meansOf, now, PARTS } from "./trace.js";

const [ROWS, LONG_ROWS] = (process.env.PILLION_BENCH_ROWS ?? "500,10000").split(",").map(Number);
const [WARM_UP_ROWS, PROFILED_ROWS] = [20, 100];

async function atDesk(work) {
  const world = new World();
  try {
    return await work(await Desk.start(world));
  } finally {
    await world.close();
  }
}

async function pillion(desk, rows, workers, watch = () => {}, env = {}) {
  const batch = desk.prepare(rows).start(["--slots", String(workers), "--mode", "auto"], {
    PILLION_BROWSER_ARGS: JSON.stringify(NO_NETWORK),
    ...env,
  });
  desk.answer = () => void watch(batch.pid);
  const { status, stderr } = await batch.ended;
  assert.deepEqual([status, audit(desk, rows)], [0, []], stderr);
  return stderr;
}

/** As one would write it: a browser, a context for each worker, no journal. It gets the flags that speed up ours. */
async function playwright(desk, rows, workers) {
  const browser = await chromium.launch({
    executablePath: findBrowser(),
    args: [...NO_NETWORK, ...LEAN],
    env: desk.world.env,
  });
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

async function bare(desk, rows, workers) {
  const browser = await startBareBrowser(desk.world);
  let next = 0;
  const work = async () => {
    const tab = await BareTab.open(browser);
    for (let row = ++next; row <= rows; row = ++next) {
      await tab.visit(`${desk.form.url}?for=n${row}`);
      await tab.fill("[name=name]", `n${row}`);
      await tab.fill("[name=code]", `00${row}`);
      await tab.loading(() => tab.click("button"));
    }
  };
  await Promise.all(Array.from({ length: workers }, work));
  assert.equal(new Set(desk.names()).size, rows);
}

/** The ms of CPU that a batch has used so far, by kind of process. */
function cpuOf(batch) {
  const used = {};
  for (const pid of [batch, ...descendantsOf(batch)]) {
    const kind = pid === batch ? "pillion" : (/--type=([\w-]+)/.exec(commandLineOf(pid))?.[1] ?? "browser");
    const ticks = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15);
    for (const count of ticks) used[kind] = (used[kind] ?? 0) + count * 10;
  }
  return used;
}

/** Gives the ms of a row with one worker, in parts. A row counts from one arrival at the server to the next. */
async function profile(desk, rows) {
  const arrivals = [];
  const log = await pillion(desk, rows, 1, () => arrivals.push(now()), { PILLION_LOG: "trace" });
  const spans = arrivals.slice(1).map((end, at) => [arrivals[at], end]);
  // Each new document gets the scripts, and each action starts the watch over it with `begin`.
  const parts = { "Setting up pillion's scripts": /"(Page\.createIsolatedWorld|Runtime\.evaluate|begin)"/ };
  return meansOf(linesOf(log), spans.slice(WARM_UP_ROWS), { ...parts, ...PARTS });
}

const rateOf = (run, workers) =>
  atDesk(async (desk) => {
    const start = performance.now();
    await run(desk, ROWS, workers);
    return (ROWS * 1000) / (performance.now() - start);
  });

if (ROWS) {
  console.log(`${ROWS} rows a run, start-up included. Rows a second:\n`);
  console.log("| Workers | pillion | Playwright | pillion ÷ Playwright | Bare commands | Bare ÷ Playwright |");
  console.log("|---|---|---|---|---|---|");
  for (const workers of [1, 4]) {
    const [ours, theirs] = [await rateOf(pillion, workers), await rateOf(playwright, workers)];
    const floor = await rateOf(bare, workers);
    const [rate, ratio] = [(it) => it.toFixed(1), (it) => (it / theirs).toFixed(2)];
    console.log(`| ${[workers, rate(ours), rate(theirs), ratio(ours), rate(floor), ratio(floor)].join(" | ")} |`);
  }

  console.log("\n| Part | ms for a row, with one worker |\n|---|---|");
  const parts = await atDesk((desk) => profile(desk, WARM_UP_ROWS + PROFILED_ROWS + 1));
  for (const [part, ms] of Object.entries(parts)) if (ms) console.log(`| ${part} | ${Math.round(ms)} |`);

  console.log("\n| Process | ms of CPU for a row, with four workers |\n|---|---|");
  const [first, last, marks] = [40, 240, []];
  await atDesk((desk) =>
    pillion(desk, last + 20, 4, (pid) => [first, last].includes(desk.arrived.length) && marks.push(cpuOf(pid))),
  );
  for (const [kind, used] of Object.entries(marks[1]))
    console.log(`| ${kind} | ${Math.round((used - marks[0][kind]) / (last - first))} |`);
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
