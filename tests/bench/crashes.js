// The long form of the crash test: 1,000 rows, while browsers and the batch are killed at random.
import assert from "node:assert/strict";

import { audit, Desk, runUnderFire } from "../support/batch.js";
import { World } from "../support/world.js";

const ROWS = 1000;
const world = new World();
try {
  const desk = await Desk.start(world);
  const { browser, batch, stdout } = await runUnderFire(desk, { rows: ROWS, kills: 40, slots: 4, seed: 11 });
  const uncertain = desk.results().filter(({ status }) => status === "uncertain");
  const arrived = uncertain.filter(({ row }) => desk.names().includes(`n${row}`));
  console.log(
    `Killed ${browser} browsers and ${batch} batches. ${stdout.split("\n")[0]} ${arrived.length} of the uncertain had arrived.`,
  );
  assert.ok(browser + batch >= 20);
  assert.deepEqual(audit(desk, ROWS), []);
} finally {
  await world.close();
}
