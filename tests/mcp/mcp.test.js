// What a client sees of the server, before any browser is involved.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { childrenOf, World } from "../support/world.js";

function assertFlat(schema, where) {
  assert.deepEqual(
    Object.keys(schema).filter(
      (key) => !["type", "description", "enum", "items", "properties", "required"].includes(key),
    ),
    [],
    where,
  );
  assert.equal(typeof schema.type, "string", where);
  if (schema.type === "array") assertFlat(schema.items, where);
  for (const choice of schema.enum ?? []) assert.equal(typeof choice, "string", where);
  for (const [name, property] of Object.entries(schema.properties ?? {})) assertFlat(property, `${where}.${name}`);
}

test("every tool has a flat schema, a description and annotations", async (t) => {
  const { client } = await Agent.start(World.of(t));
  assert.match(client.getInstructions(), /PAUSED/);
  assert.ok(client.getInstructions().length < 2000);
  const { tools } = await client.listTools();
  const names =
    "connect disconnect tabs navigate read_page screenshot click type select check press_key scroll dialog wait wait_for_user " +
    "hover drag upload steps extract logs handoff runtime_status";
  for (const name of names.split(" "))
    assert.ok(
      tools.some((tool) => tool.name === `browser_${name}`),
      name,
    );
  for (const { name, description, inputSchema, annotations } of tools) {
    assertFlat(inputSchema, name);
    assert.ok(description.length > 20, name);
    assert.equal(inputSchema.properties.target?.type ?? "string", "string");
    assert.equal(annotations.readOnlyHint, /read_page|screenshot|wait|logs|status|scan|_gate/.test(name), name);
  }
});

test("a wrong argument is named before any browser starts, and the server keeps serving", async (t) => {
  const agent = await Agent.start(World.of(t));
  const wrong = [
    ["dance", {}, /no tool.*browser_click/],
    ["click", {}, /either target/],
    ["click", { selector: "#a" }, /no argument "selector". It takes: target/],
    ["click", { target: "#submit" }, /not a target.*css=/],
    ["click", { target: "e1", count: 9 }, /count must be from 1 to 3/],
    ["click", { target: "e1", button: "fourth" }, /button: unknown value.*left/],
    ["click", { target: "e1", modifiers: ["Hyper"] }, /not a modifier/],
    ["type", { target: "e1" }, /missing argument `text`/],
    ["check", { target: "e1", checked: "perhaps" }, /checked: invalid type/],
    ["press_key", { key: "Control+Banana" }, /not a key/],
    ["navigate", { url: "not a url" }, /not a URL/],
    ["navigate", { url: "about:blank", action: "back" }, /either url/],
    ["wait", { sleep_ms: 99_999 }, /sleep_ms must be from 0 to 10000/],
    ["wait", { text: "a", url: "b" }, /exactly one/],
    ["scroll", { amount: -5 }, /amount: .*whole number/],
    ["connect", { browser: "/bin/sh" }, /browser must be chrome/],
  ];
  for (const [tool, args, cause] of wrong) assert.match(await agent.fails("INVALID_ARGUMENT", tool, args), cause);
  for (const url of [
    "file:///etc/hostname",
    "javascript:1",
    "data:text/html,x",
    "chrome://settings",
    "view-source:http://127.0.0.1/",
    "about:version",
  ]) {
    await agent.fails("ORIGIN_BLOCKED", "navigate", { url });
    await agent.fails("ORIGIN_BLOCKED", "tabs", { action: "new", url });
  }
  await agent.fails("TOO_LARGE", "type", { target: "e1", text: "x".repeat(1_000_001) });
  assert.deepEqual(childrenOf(agent.pid), []);
});

test("an old and a new server run side by side, and each says which it is without starting anything", async (t) => {
  const world = World.of(t);
  const [old, fresh] = await Promise.all(
    ["r1", ""].map((revision) => Agent.start(world, { env: { PILLION_BUILD_REVISION: revision } })),
  );
  const statusOf = async (agent, args) => JSON.parse(await agent.do("runtime_status", args));
  const { version, revision, started_at, ...rest } = await statusOf(fresh, { client_id: "mine" });
  assert.equal(`pillion ${version}\n`, world.pillion(["--version"]).stdout);
  assert.match(`${revision} ${started_at}`, /^([\da-f]{40}|unknown) \d{4}-.*Z$/);
  assert.deepEqual(rest, {
    status: "ready",
    pid: fresh.pid,
    transport: "stdio",
    client_id: "mine",
    focus_defaults: { activate_tab: false, raise_window: false },
    connections: [],
    browser_build: null,
    display: "auto",
    reload_required: false,
    should_reload: false,
    reload: { action: "none", process_action: "none", mismatches: [] },
  });
  const expected = { expected_version: version, expected_revision: revision.slice(0, 7) };
  assert.equal((await statusOf(fresh, expected)).status, "ready");
  assert.deepEqual((await statusOf(fresh, { expected_version: "99" })).reload.mismatches, ["version"]);
  const stale = await statusOf(old, expected);
  assert.deepEqual(
    [stale.revision, stale.status, stale.reload_required, stale.should_reload, stale.reload],
    ["r1", "reload_required", true, true, { action: "reconnect", process_action: "none", mismatches: ["revision"] }],
  );
  assert.deepEqual([old.pid, fresh.pid].flatMap(childrenOf), []);
  await old.do("connect");
  await fresh.do("connect");
  assert.deepEqual(
    (await statusOf(fresh)).connections.map(({ via, slot, state }) => [via, slot, state]),
    [["managed", 1, "connected"]],
  );
});
