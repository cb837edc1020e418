import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent, tabOf } from "./support/agent.js";
import { Site } from "./support/site.js";
import { childrenOf, isAlive, until, World } from "./support/world.js";

const descendantsOf = (pid) => childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);

test("no browser starts until a tool needs one, and a second server takes the next slot", async (t) => {
  const world = World.of(t);
  world.env.PILLION_SLOTS = "2";
  const [first, second, third] = await Promise.all([1, 2, 3].map((n) => Agent.start(world, { name: `Server ${n}` })));
  await first.client.listTools();
  await first.do("tabs");
  await first.fails("NO_SUCH_TAB", "read_page");
  assert.deepEqual(childrenOf(first.pid), []);

  assert.match(await first.do("connect"), /slot 0 \(headless/);
  assert.match(await second.do("connect"), /slot 1/);
  assert.match(
    await third.fails("NO_FREE_SLOT", "connect"),
    new RegExp(`slot 0 by "Server 1" \\(pid ${first.pid}\\), slot 1 by "Server 2"`),
  );
  await third.fails("INVALID_ARGUMENT", "connect", { slot: 2 });
  await second.do("disconnect");
  assert.deepEqual(childrenOf(second.pid), []);
  assert.match(await third.do("connect", { slot: 1 }), /slot 1/);
});

const endings = { "kill -9": (agent) => process.kill(agent.pid, "SIGKILL"), "closing stdin": (agent) => agent.close() };
for (const [ending, end] of Object.entries(endings)) {
  test(`after ${ending} of a server, its browser is gone and its slot is free`, async (t) => {
    const world = World.of(t);
    const page = (await Site.start(world)).page("Hello");
    const agent = await Agent.start(world);
    await agent.open(page);
    const processes = descendantsOf(agent.pid);
    assert.ok(processes.length > 2);
    await end(agent);
    await until(() => !processes.some(isAlive), "the browser's processes to end");
    const next = await Agent.start(world);
    assert.match(await next.do("connect"), /slot 0/);
    assert.match(await next.open(page), /Hello/);
    assert.equal(
      fs.readdirSync(path.join(world.home, "slots/0")).filter((name) => name.startsWith("fresh-")).length,
      1,
    );
  });
}

test("one client holds two slots that share nothing, and can leave one", async (t) => {
  const world = World.of(t);
  const page = (await Site.start(world)).page(({ headers }) => `Cookie: ${headers.cookie}`, {
    headers: { "set-cookie": "seen=1" },
  });
  const agent = await Agent.start(world);
  const first = tabOf(await agent.open(page));
  const second = tabOf(await agent.do("connect"));
  assert.match(await agent.open(page), /Cookie: undefined/);
  await agent.do("disconnect", { tab: second });
  assert.match(await agent.do("navigate", { action: "reload", tab: first }), /Cookie: seen=1/);
  await agent.fails("NO_SUCH_TAB", "read_page", { tab: second });
});

test("a killed browser is named, and the next navigation starts another", async (t) => {
  const world = World.of(t);
  const page = (await Site.start(world)).page("Hello");
  const agent = await Agent.start(world);
  await agent.open(page);
  const waiting = agent.fails("BROWSER_UNAVAILABLE", "wait", { text: "never" });
  process.kill(childrenOf(agent.pid)[0], "SIGKILL");
  assert.match(await waiting, /slot 0 has exited.*browser_navigate/);
  assert.match(await agent.open(page), /Hello/);
});

test("with no browser, a wrong one or no display, the error says what to set", async (t) => {
  const world = World.of(t);
  const broken = world.write("broken", "#!/bin/sh\necho 'missing library' >&2\nexit 1\n");
  fs.chmodSync(broken, 0o755);
  const cases = [
    [{ PILLION_BROWSER: "", PATH: world.dir }, /Found none of.*pillion config set browser/],
    [{ PILLION_BROWSER: "/no/such/browser" }, /is no file/],
    [{ PILLION_BROWSER: broken }, /did not start.*missing library/],
    [{ PILLION_DISPLAY: "headed" }, /no DISPLAY/],
  ];
  for (const [env, cause] of cases) {
    const agent = await Agent.start(world, { env });
    for (const _ of [1, 2])
      assert.match(await agent.fails("BROWSER_UNAVAILABLE", "navigate", { url: "about:blank" }), cause);
  }
});

test("the settings decide the route, are read at each connect, and no rule is dropped in silence", async (t) => {
  const world = World.of(t);
  const agent = await Agent.start(world);
  world.pillion(["config", "set", "via", "extension"]);
  await agent.fails("DISABLED", "connect", { via: "managed" });
  world.write("pillion/config.toml", 'browser_build = "pinned"');
  assert.match(await agent.fails("UNSUPPORTED", "connect"), /browser_build/);
  world.write("pillion/config.toml", "slots = 0");
  assert.match(await agent.fails("INVALID_ARGUMENT", "connect"), /slots must be/);
  assert.deepEqual(childrenOf(agent.pid), []);
});
