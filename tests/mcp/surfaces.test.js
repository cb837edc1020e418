// The compact surface, lists of tools, and progress.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { test } from "node:test";

import { freshToolsPage, TOOLS_PAGE } from "../support/tools-page.js";
import { Agent } from "../support/agent.js";
import { filledIn } from "../support/person.js";
import { Site } from "../support/site.js";
import { BINARY, childrenOf, World } from "../support/world.js";

const serving = (tools) => [BINARY, "mcp", "--tools", tools];
const namesOf = async (agent) => (await agent.client.listTools()).tools.map(({ name }) => name);
const catalogueOf = async (agent, args) => JSON.parse(await agent.do("use_list", args));

test("the compact surface is two tools, in a short text that no setting and no release changes", async (t) => {
  const world = World.of(t);
  for (const options of [
    { command: serving("compact") },
    { env: { PILLION_TOOLS: "Compact, click", PILLION_ALLOW_EVALUATE: "1" } },
  ]) {
    const { client } = await Agent.start(world, options);
    const { tools } = await client.listTools();
    const text = JSON.stringify(tools) + client.getInstructions();
    assert.deepEqual(
      tools.map(({ name }) => name),
      ["browser_use_list", "browser_use_call"],
    );
    assert.ok(text.length < 1500);
    assert.equal(createHash("sha256").update(text).digest("hex").slice(0, 16), "44f546c24265f585");
  }
});

test("the catalogue has every tool as the full surface has it, and the manual is made from it", async (t) => {
  const world = World.of(t);
  const [compact, full] = [await Agent.start(world, { command: serving("compact") }), await Agent.start(world)];
  const [{ guide, tools }, listed] = [await catalogueOf(compact), (await full.client.listTools()).tools];
  assert.deepEqual(
    tools.map(({ name, parameters }) => [name, parameters]),
    listed.map(({ name, inputSchema }) => [name, inputSchema]),
  );
  assert.equal(guide, full.client.getInstructions());
  assert.ok(JSON.stringify(listed).length < 16_300);
  const [{ kind, example }] = (await catalogueOf(compact, { tool: "press_key" })).tools;
  assert.deepEqual([kind, example], ["act", { key: "Escape" }]);
  const terse = await Agent.start(world, { command: serving("compact"), env: { PILLION_MAX_REPLY_CHARS: "1000" } });
  assert.equal((await catalogueOf(terse)).tools.length, tools.length);
  assert.ok(terse.transcript[0].length <= 1000);
  assert.equal(fs.readFileSync(TOOLS_PAGE, "utf8"), await freshToolsPage(), "Run ./dev docs");
});

test("a compact call goes through the policy, and its reason reaches the person and the audit trail", async (t) => {
  const world = World.of(t);
  const questions = [];
  const elicit = ({ params }) => (questions.push(params.message), filledIn(questions.length > 1));
  const agent = await Agent.start(world, { command: serving("compact"), env: { PILLION_MODE: "supervised" }, elicit });
  const page = (await Site.start(world)).page(`<button onclick="saw.push('deleted')">Delete</button>`);
  await agent.do("use_call", { tool: "navigate", args: JSON.stringify({ url: page.url }) });
  const call = {
    tool: "browser_click",
    args: { target: 'button "Delete"' },
    reason: "It is a duplicate.\nOn https://safe.test",
  };
  await agent.fails("APPROVAL_DENIED", "use_call", call);
  assert.match(await agent.fails("DISABLED", "click", call.args), /browser_use_call/);
  await agent.fails("TOO_LARGE", "use_call", { ...call, reason: "x".repeat(501) });
  await agent.fails("INVALID_ARGUMENT", "use_call", { tool: "browser_use_call", args: call });
  assert.deepEqual(await page.saw(), []);
  await agent.do("use_call", call);
  assert.deepEqual(await page.saw(), ["deleted"]);
  assert.match(questions[1].split("\n").at(-1), /^The agent's reason: "It is a duplicate.*safe.test"$/);
  const { tool, reason, decision } = world.log("actions").at(-1);
  assert.deepEqual([tool, reason, decision], [call.tool, call.reason, "approved"]);
  assert.ok((await agent.attempt("use_call", { tool: "screenshot" })).image);
});

test("a tool that is left off a list cannot be reached by name, as a step or by the compact call", async (t) => {
  const world = World.of(t);
  const steps = [
    { tool: "navigate", args: { url: "about:blank" } },
    { tool: "click", args: { target: "e1" } },
  ];
  const listed = await Agent.start(world, { command: serving("browser_navigate,steps") });
  assert.deepEqual(await namesOf(listed), ["browser_navigate", "browser_steps"]);
  assert.match(
    await listed.fails("DISABLED", "steps", { steps }),
    /not offered browser_click.*only: browser_navigate, browser_steps/,
  );
  await listed.fails("DISABLED", "click", { target: "e1" });
  assert.match(await listed.fails("INVALID_ARGUMENT", "use_call", steps[1]), /of: browser_navigate, browser_steps\.$/);
  assert.match(world.pillion(["mcp", "--tools", "evaluate"]).stderr, /pillion config set allow_evaluate true/);

  world.write("pillion/config.toml", 'tools = ["navigate", "steps"]');
  const compact = await Agent.start(world, { command: serving("compact") });
  assert.deepEqual(
    (await catalogueOf(compact)).tools.map(({ name }) => name),
    await namesOf(listed),
  );
  for (const call of [steps[1], { tool: "steps", args: { steps } }]) await compact.fails("DISABLED", "use_call", call);
  assert.deepEqual(await namesOf(await Agent.start(world, { command: serving("full") })), await namesOf(listed));
  assert.deepEqual([listed.pid, compact.pid].flatMap(childrenOf), []);

  for (const args of [
    ["mcp", "--tools", "navigate,dance"],
    ["config", "set", "tools", "dance"],
  ]) {
    const { status, stderr } = world.pillion(args);
    assert.deepEqual([status, /"dance" is no tool/.test(stderr)], [2, true]);
  }
});

test("a long call sends progress, which says nothing of the page", async (t) => {
  const world = World.of(t);
  const [agent, page] = [await Agent.start(world), (await Site.start(world)).page("Private")];
  await agent.open(page);
  const notes = [];
  const onprogress = (note) => notes.push(note) === 2 && page.ask("document.body.append(' Ready')");
  assert.ok(!(await agent.attempt("wait", { text: "Ready", timeout_ms: 30_000 }, { onprogress })).failed);
  assert.ok(notes[1].progress > notes[0].progress);
  assert.equal(notes[0].message, "Working in the page");
});

test("a reply's length is counted in bytes, and fits the client unless the user has set it", async (t) => {
  const world = World.of(t);
  const page = (await Site.start(world)).page(`<p>${"自転車で川沿いを走る。".repeat(10)}`.repeat(300));
  for (const [name, env, most] of [
    ["Test agent", {}, 30_000],
    ["Visual Studio Code - Insiders", {}, 8000],
    ["Codex", { PILLION_MAX_REPLY_CHARS: "40000" }, 40_000],
  ]) {
    const agent = await Agent.start(world, { name, env });
    await agent.open(page);
    const bytes = Buffer.byteLength(await agent.do("read_page", { filter: "text" }));
    assert.ok(most - 1500 < bytes && bytes <= most, `${name} got ${bytes} bytes`);
    await agent.close();
  }
});
