// How fast the fleet answers with 20 slots and 100 MB of logs, and with one server hung.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { Agent } from "../support/agent.js";
import { startConsole } from "../support/console.js";
import { Site } from "../support/site.js";
import { World } from "../support/world.js";

const [SLOTS, ROUNDS] = [20, 100];

async function time(work) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  times.sort((a, b) => a - b);
  return [times[ROUNDS / 2], times[ROUNDS * 0.95], times.at(-1)];
}

const world = new World();
try {
  const [site, agents] = [await Site.start(world), []];
  for (let slot = 0; slot < SLOTS; slot++) {
    agents.push(await Agent.start(world));
    await agents[slot].open(site.page("Page"));
  }
  for (const log of ["actions", "browser-events"]) {
    const line = `${JSON.stringify({ ...world.log(log)[0], time: new Date(0), slot: 1 })}\n`;
    for (let age = 1; age <= 5; age++)
      fs.writeFileSync(path.join(world.home, `logs/${log}.${age}.jsonl`), line.repeat((10 << 20) / line.length));
  }
  const { ask } = await startConsole(world);
  const fleet = async () => assert.equal((await ask("fleet")).slots.filter(({ title }) => title).length, SLOTS);
  const rows = [
    ["an unknown path, as the floor", await time(() => ask("nothing"))],
    ["the fleet", await time(fleet)],
    ["a busy slot's timeline", await time(() => ask("slots/1/events"))],
    ["a quiet slot's, through all logs", await time(() => ask("slots/0/events"))],
  ];
  process.kill(agents[7].pid, "SIGSTOP");
  rows.push([
    "the fleet, with one server hung",
    await time(fleet).finally(() => process.kill(agents[7].pid, "SIGCONT")),
  ]);
  console.log("| Request | Median | 95th percentile | Slowest | Median ÷ floor |\n|---|---|---|---|---|");
  for (const [name, times] of rows)
    console.log(
      `| ${name} | ${times.map((ms) => `${ms.toFixed(1)} ms`).join(" | ")} | ${(times[0] / rows[0][1][0]).toFixed(1)} |`,
    );
} finally {
  await world.close();
}
