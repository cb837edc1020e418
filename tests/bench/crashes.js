// The long form of the crash test: 1,000 rows, while browsers and the batch are killed at random. The last release runs too.
import assert from "node:assert/strict";

import { audit, Desk, runUnderFire } from "../support/batch.js";
import { BINARY, RELEASED, World } from "../support/world.js";

const ROWS = 1000;
console.log(
  "| Build | Browsers killed | Batches killed | Done | Uncertain | Of those, never arrived |\n|---|---|---|---|---|---|",
);
for (const [name, binary] of Object.entries({ "0.2.0": RELEASED, "this one": BINARY })) {
  const world = new World(binary);
  try {
    const desk = await Desk.start(world);
    const { browser, batch } = await runUnderFire(desk, { rows: ROWS, kills: 40, slots: 4, seed: 11 });
    const having = (wanted) => desk.results().filter(({ status }) => status === wanted);
    const lost = having("uncertain").filter(({ row }) => !desk.names().includes(`n${row}`));
    console.log(
      `| ${[name, browser, batch, having("done").length, having("uncertain").length, lost.length].join(" | ")} |`,
    );
    assert.ok(browser + batch >= 20);
    assert.deepEqual(audit(desk, ROWS), []);
  } finally {
    await world.close();
  }
}
