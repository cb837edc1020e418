import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent, tabOf } from "../support/agent.js";
import { Site } from "../support/site.js";
import { childrenOf, commandLineOf, descendantsOf, isAlive, until, World } from "../support/world.js";

test("the user takes a slot back, and its holder is told", async (t) => {
  const world = World.of(t);
  const page = (await Site.start(world)).page("Hello");
  const agent = await Agent.start(world);
  await agent.open(page);
  assert.match(
    world.pillion(["slots"]).stdout,
    new RegExp(`^0 +held +- +[\\d.]+ .iB +Test agent \\(pid ${agent.pid}\\) +${page.url}$`, "m"),
  );
  assert.match(world.pillion(["slots", "reset", "0"]).stderr, /held by "Test agent".*slots release 0/);
  assert.equal(world.pillion(["slots", "release", "20"]).status, 2);
  assert.match(world.pillion(["slots", "release", "0"]).stdout, /has given up slot 0/);
  assert.deepEqual([world.slots()[0].state, childrenOf(agent.pid)], ["free", []]);
  assert.match(await agent.fails("BROWSER_UNAVAILABLE", "read_page"), /user has released slot 0/);
  assert.match(await agent.open(page), /Hello/);
});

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
  test(`after ${ending} of a server, its browser and virtual display are gone and its slot is free`, async (t) => {
    const world = World.of(t);
    const page = (await Site.start(world)).page("Hello");
    const agent = await Agent.start(world, { env: { PILLION_DISPLAY: "virtual" } });
    await agent.open(page);
    assert.doesNotMatch(await page.ask("navigator.userAgent"), /Headless/);
    assert.ok((await agent.attempt("screenshot")).image);
    const processes = descendantsOf(agent.pid);
    assert.ok(processes.some((pid) => isAlive(pid) && /^\S*Xvfb /.test(commandLineOf(pid))));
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

test("a killed browser is started again in its slot, and the loss of its page is told", async (t) => {
  const world = World.of(t);
  const page = (await Site.start(world)).page(`<button onclick="fetch('?click')">Hello</button>`);
  const agent = await Agent.start(world);
  await agent.do("connect", { slot: 3 });
  const tab = tabOf(await agent.open(page));
  const kill = async () => {
    const waiting = agent.fails("BROWSER_UNAVAILABLE", "wait", { text: "never" });
    await agent.do("tabs");
    process.kill(childrenOf(agent.pid)[0], "SIGKILL");
    assert.match(await waiting, /slot 3 has exited.*browser_navigate/);
  };
  const lost = new RegExp(
    `slot 3 .* started again. Its pages were lost, the latest of them at ${page.url}.* Tab ${tab} is now blank`,
  );
  await kill();
  assert.equal(world.slots()[3].state, "held");
  assert.match(await agent.fails("BROWSER_UNAVAILABLE", "click", { target: "button" }), lost);
  assert.match(await agent.do("navigate", { url: page.url, tab }), /Hello/);
  await kill();
  const reply = await agent.open(page);
  assert.ok(lost.test(reply) && /Hello/.test(reply), reply);
  assert.equal(page.requests().filter(({ query }) => query).length, 0);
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
    [{ PILLION_DISPLAY: "virtual", PATH: world.dir }, /Xvfb did not start.*install it/],
    [{ PILLION_SLOT_PROFILE: "copy" }, /nothing to copy.*install --copy-logins/],
    [{ PILLION_SOURCE_PROFILE: world.dir }, /no browser's profile at/],
    [{ PILLION_VIA: "remote" }, /remote_url is not set/],
    [{ PILLION_VIA: "attach" }, /switch it on at chrome:..inspect/],
  ];
  for (const [env, cause] of cases) {
    const agent = await Agent.start(world, { env });
    for (const _ of [1, 2])
      assert.match(await agent.fails("BROWSER_UNAVAILABLE", "navigate", { url: "about:blank" }), cause);
  }
});

test("the settings decide the route, and are read at each connect", async (t) => {
  const world = World.of(t);
  const agent = await Agent.start(world);
  world.pillion(["config", "set", "via", "extension"]);
  await agent.fails("DISABLED", "connect", { via: "managed" });
  world.write("pillion/config.toml", "slots = 0");
  assert.match(await agent.fails("INVALID_ARGUMENT", "connect"), /slots must be/);
  assert.deepEqual(childrenOf(agent.pid), []);
});

test("no profile stays behind a server that is hung up or killed, or a browser that fails to open", async (t) => {
  const world = World.of(t);
  const profiles = () =>
    fs.readdirSync(path.join(world.home, "slots/0")).filter((name) => /^(fresh-|profile|persistent)/.test(name));
  for (const signal of ["SIGHUP", "SIGKILL"]) {
    const agent = await Agent.start(world);
    await agent.do("connect");
    const processes = [agent.pid, ...descendantsOf(agent.pid)];
    process.kill(agent.pid, signal);
    await until(() => !processes.some(isAlive), "the server and its browser to end");
    if (signal === "SIGKILL") world.pillion(["slots"]);
    assert.deepEqual(profiles(), [], signal);
  }
  const { status } = world.pillion(["slots", "open", "0"], { PILLION_BROWSER: "/bin/false", DISPLAY: ":none" });
  assert.deepEqual([status, profiles()], [1, []]);
});
