// What only the person may decide, and calls that come together.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Agent, tabOf } from "../support/agent.js";
import { Desk, step } from "../support/batch.js";
import { Person } from "../support/person.js";
import { onEveryRoute } from "../support/routes.js";
import { Site } from "../support/site.js";
import { World } from "../support/world.js";

test("a client that answers by itself neither approves nor is taken for the user saying no", async (t) => {
  const world = World.of(t);
  const page = (await Site.start(world)).page(`<button onclick="saw.push('paid')">Pay</button>`);
  let answer;
  const agent = await Agent.start(world, { env: { PILLION_MODE: "supervised" }, elicit: (asked) => answer(asked) });
  await agent.open(page);
  const defaultsOf = ({ params }) =>
    Object.fromEntries(Object.entries(params.requestedSchema.properties).map(([name, it]) => [name, it.default]));
  for (answer of [
    () => ({ action: "accept" }),
    () => ({ action: "accept", content: {} }),
    (asked) => ({ action: "accept", content: JSON.parse(JSON.stringify(defaultsOf(asked))) }),
    () => ({ action: "decline" }),
    () => ({ action: "cancel" }),
    () => assert.fail("no form can be shown"),
  ]) {
    const reply = await agent.fails("APPROVAL_UNAVAILABLE", "click", { target: 'button "Pay"' });
    assert.match(reply, /client could not ask[^]*pillion dashboard/);
    const { decision, by } = world.log("actions").at(-1);
    assert.deepEqual([decision, by], ["unavailable", "client"]);
  }
  // A person takes time to read before they decline.
  answer = () => sleep(700, { action: "decline" });
  assert.match(await agent.fails("APPROVAL_DENIED", "click", { target: 'button "Pay"' }), /user said no/);
  assert.deepEqual(await page.saw(), []);
});

const KEY_FORM = `<form><label>Key <input id="key"></label></form>`;
const PRIVATE = JSON.stringify({ values: { Key: "sk-private-1" } });

onEveryRoute("a form's profile", (scenario) => {
  scenario("outside the named folders it is read only after a yes, once for each file", async (context) => {
    const { world, site, t } = context;
    const [outside, other] = [world.write("app/settings.json", PRIVATE), world.write("app/other.json", PRIVATE)];
    const inside = ["profiles", "uploads"].map((folder) =>
      world.write(`${folder}/me.json`, '{"values": {"Key": "mine"}}'),
    );
    const link = path.join(world.dir, "profiles/link.json");
    fs.symlinkSync(other, link);
    const [profiles, uploads] = inside.map((file) => path.dirname(file));
    const env = { PILLION_MODE: "auto", PILLION_PROFILE_DIRS: profiles, PILLION_UPLOAD_DIRS: uploads };
    const { person, agent } = await Person.withAgent(context, env);
    t.after(() => agent.close());
    const page = site.page(KEY_FORM);
    await agent.open(page);
    const tried = (tool, profile, yes) => person.during(agent.attempt(tool, { profile }), yes);

    for (const [tool, profile] of [
      ["form_fill", outside],
      ["form_gate_check", outside],
      ["form_fill", link],
      ["form_fill", path.join(profiles, "../app/other.json")],
      ["form_fill", path.join(world.dir, "app/missing.json")],
    ]) {
      const { result, questions } = await tried(tool, profile, false);
      assert.match(result.text, /^APPROVAL_DENIED/);
      assert.match(questions.join(), /file of yours[^]*app\/\w+\.json/);
    }
    assert.equal(await page.ask("key.value"), "");
    assert.doesNotMatch(agent.transcript.join(), /sk-private/);

    const asked = [];
    for (const profile of [...inside, outside, outside, other]) {
      asked.push((await tried("form_fill", profile, true)).questions.length);
      assert.equal(await page.ask("key.value"), inside.includes(profile) ? "mine" : "sk-private-1");
    }
    assert.deepEqual(asked, [0, 0, 1, 0, 1]);
    const decisions = world.log("actions").filter(({ risk }) => risk === "profile");
    assert.deepEqual(
      decisions.map(({ decision }) => decision),
      [...Array(5).fill("denied"), "approved", "approved"],
    );
  });
});

test("a batch's flow may name any profile", async (t) => {
  const desk = await Desk.of(t);
  const profile = desk.world.write("app/settings.json", JSON.stringify({ values: { Code: "77" } }));
  const fill = { tool: "form_fill", args: { profile, values: { Name: "{{name}}" }, allow_submit: true } };
  const { status } = await desk.prepare(1, [step("navigate", { url: desk.form.url }), fill]).start(["--mode", "auto"])
    .ended;
  assert.deepEqual([status, desk.arrived], [0, [{ name: "n1", code: "77" }]]);
});

onEveryRoute("calls that are sent together", (scenario) => {
  const BUTTON = `<button onclick="saw.push('add')">Add</button>`;
  const ADD = { target: 'button "Add"' };

  scenario("each runs on the tab that those before it have left current", async ({ world, site, t }) => {
    const agent = await Agent.start(world);
    t.after(() => agent.close());
    const [first, second] = [site.page(BUTTON), site.page(BUTTON)];
    const [opened] = await Promise.all([
      agent.open(first),
      agent.do("click", ADD),
      agent.do("tabs", { action: "new", url: second.url }),
      agent.do("click", ADD),
      agent.do("click", ADD),
    ]);
    assert.deepEqual([await first.saw(), await second.saw()], [["add"], ["add", "add"]]);
    await Promise.all([agent.do("tabs", { action: "select", tab: tabOf(opened) }), agent.do("click", ADD)]);
    assert.deepEqual(await first.saw(), ["add", "add"]);
  });

  scenario("no input follows a call that failed to open its page", async ({ agent, site }) => {
    const page = site.page(BUTTON);
    for (const [tool, args] of [
      ["navigate", { url: site.route((_, response) => response.destroy()).url }],
      ["tabs", { action: "select", tab: "tnone" }],
      ["tabs", { action: "new", link: page.url }],
    ]) {
      await agent.open(page);
      const [first, second] = await Promise.all([agent.attempt(tool, args), agent.attempt("click", ADD)]);
      assert.ok(first.failed);
      assert.match(second.text, /^NAVIGATION_FAILED: Nothing was done/);
    }
    assert.deepEqual(await page.saw(), []);
    await agent.do("click", ADD);
  });

  scenario(
    "new tabs load side by side, and a call that names its tab waits for no other",
    async ({ agent, site, open }) => {
      const [page, slow, next] = [await open(BUTTON), site.gate(), site.gate()];
      const opening = [slow, next].map(({ url }) => agent.do("tabs", { action: "new", url }));
      await Promise.all([slow.reached(), next.reached()]);
      await agent.do("click", { ...ADD, tab: tabOf(page.reply) });
      for (const gate of [next, slow]) gate.release();
      const [, last] = await Promise.all(opening);
      assert.equal(tabOf(await agent.do("read_page")), tabOf(last));
    },
  );
});
