// Twenty browsers at once would starve any test beside them, so `./dev` runs this file alone.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { Site } from "../support/site.js";
import { World } from "../support/world.js";

test("twenty servers that start at once get twenty slots, and the next is told who has them", async (t) => {
  const world = World.of(t);
  const page = (await Site.start(world)).page(({ query }) => `Hello ${query}`);
  const agents = await Promise.all(Array.from({ length: 21 }, (_, n) => Agent.start(world, { name: `Server ${n}` })));
  const late = agents.pop();
  const visits = agents.map(async (agent, n) => {
    const connected = await agent.do("connect");
    assert.match(await agent.do("navigate", { url: `${page.url}?${n}` }), new RegExp(`"Hello \\?${n}"`));
    return Number(/slot (\d+)/.exec(connected)[1]);
  });
  const slots = await Promise.all(visits);
  assert.deepEqual([new Set(slots).size, new Set(page.requests().map(({ query }) => query)).size], [20, 20]);
  const refusal = await late.fails("NO_FREE_SLOT", "navigate", { url: page.url });
  const list = world.slots();
  agents.forEach(({ pid }, n) => {
    assert.ok(refusal.includes(`slot ${slots[n]} by "Server ${n}" (pid ${pid})`), refusal);
    const { disk_bytes, ...rest } = list[slots[n]];
    const holder = { client: `Server ${n}`, pid };
    assert.deepEqual(rest, { slot: slots[n], state: "held", persistent: false, holder, page: page.url });
    assert.ok(disk_bytes > 100_000);
  });
  await Promise.all(agents.map((agent) => agent.close()));
  assert.deepEqual(new Set(world.slots().map(({ state }) => state)), new Set(["free"]));
});
