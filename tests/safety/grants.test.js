// Grants: how they are given, listed and revoked.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { startConsole } from "../support/console.js";
import { Person } from "../support/person.js";
import { onEveryRoute } from "../support/routes.js";
import { until, World } from "../support/world.js";
import { api, button, GO, post } from "../support/writes.js";

const listOf = (world) => JSON.parse(world.pillion(["grants", "--json"]).stdout);

async function start(context, html) {
  const { person, agent } = await Person.withAgent(context, { PILLION_MODE: "supervised" });
  context.t.after(async () => (await agent.close(), context.world.pillion(["grants", "revoke", "--all"])));
  const page = context.site.page(html);
  await agent.open(page);
  const count = async (tool, args) => (await person.during(agent.attempt(tool, args), false)).questions.length;
  return { person, agent, page, count };
}

onEveryRoute("grants", (scenario) => {
  scenario("the agent asks once for a task, and the grant is counted and ends with its server", async (context) => {
    const { path, writes } = api(context.site);
    const { person, agent, page, count } = await start(context, button(post(path, "", "DELETE")));
    const asking = agent.do("request_permission", { reason: "Clear out the spam", kinds: ["delete"], max: 2 });
    assert.match(
      await person.answer(true),
      /delete: up to 2 on http:\S+ in the next 30 minutes[^]*"Clear out the spam"/,
    );
    await asking;
    assert.equal(await count("click", GO), 0);
    assert.equal(context.world.log("actions").at(-1).by, "grant");
    const [{ origin, kinds, max, used, agent: name }] = listOf(context.world);
    assert.deepEqual([origin, kinds, max, used, name], [new URL(page.url).origin, ["delete"], 2, 1, "Test agent"]);
    assert.deepEqual([await count("click", GO), await count("click", GO), writes().length], [0, 1, 2]);

    await person.during(agent.do("request_permission", { reason: "Rename", kinds: ["change"] }), true);
    assert.equal(listOf(context.world).length, 1);
    await agent.close();
    await until(() => !listOf(context.world).length, "the grant to end");
  });

  scenario("a question offers the task's changes, or this kind of request for good", async (context) => {
    const { path, writes } = api(context.site);
    const other = (id, rest) =>
      `<button id="${id}" onclick='${post(path + rest, "a=1").replaceAll("'", '"')}'>Altro</button>`;
    const html = button(post(`${path}?action=flag`)) + other("move", "?action=move") + other("mail", "?action=send");
    const [MOVE, MAIL] = [{ target: "css=#move" }, { target: "css=#mail" }];
    const first = await start(context, html);
    const click = first.agent.do("click", GO);
    await first.person.answer(true, { offer: "Always allow this kind of request here" });
    await click;
    await first.agent.close();

    const { person, agent, count } = await start(context, html);
    assert.equal(await count("click", GO), 0);
    const move = agent.do("click", MOVE);
    await person.answer(true, { offer: "Allow changes on this site for this task" });
    await move;
    assert.deepEqual([await count("click", MOVE), await count("click", MAIL), writes().length], [0, 1, 4]);
  });

  scenario("the popup and the console list a grant, and revoke it", async (context) => {
    const { world } = context;
    const { person, page, count } = await start(context, button(post(api(context.site).path)));
    const origin = new URL(page.url).origin;
    world.pillion(["grants", "add", origin, "--kinds", "change", "--max", "5", "--for", "2h"]);
    assert.equal(await count("click", GO), 0);
    if (person.popup) {
      await until(async () => (await person.popup.text()).includes("change, 4 of 5 left, for 2 more hours"));
      await person.popup.press("Revoke");
    } else {
      const operator = await startConsole(world);
      const [grant] = (await operator.ask("grants")).grants;
      assert.deepEqual([grant.origin, grant.terms], [origin, "change, 4 of 5 left, for 2 more hours"]);
      await operator.ask(`grants/${grant.id}/revoke`, {});
      operator.child.kill();
      await once(operator.child, "exit");
    }
    await until(() => !listOf(world).length);
    assert.equal(await count("click", GO), 1);
  });
});

test("pillion grants refuses what no grant can be, and a damaged file grants nothing and is kept", (t) => {
  const world = World.of(t);
  const add = (...args) => world.pillion(["grants", "add", ...args]);
  for (const [args, message] of [
    [["https://a.test", "--kinds", "change,pay"], /No grant covers a payment/],
    [["https://a.test", "--kinds", "edit"], /"edit" is no kind of write/],
    [["https://a.test"], /--kinds/],
    [["https://*.a.test", "--kinds", "change"], /one origin/],
    [["https://a.test/inbox", "--kinds", "change"], /it has a path/],
    [["https://a.test", "--kinds", "change", "--max", "0"], /--max/],
    [["https://a.test", "--kinds", "change", "--for", "soon"], /like 30m/],
  ]) {
    const { status, stderr } = add(...args);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
  assert.match(
    add("A.test", "--kinds", "Delete, change").stdout,
    /^g\w+\thttps:\/\/a\.test\tchange and delete, until it is revoked/,
  );
  const [{ id }] = listOf(world);
  assert.equal(world.pillion(["grants", "revoke", "g0"]).status, 1);

  const file = path.join(world.home, "grants.json");
  const stored = fs.readFileSync(file, "utf8");
  assert.equal(JSON.parse(stored).version, 1);
  for (const [text, message] of [
    [stored.slice(0, -9), /damaged/],
    [`{"version":2,"grants":{}}`, /newer pillion/],
  ]) {
    fs.writeFileSync(file, text);
    assert.match(add("b.test", "--kinds", "change").stderr, message);
    assert.equal(fs.readFileSync(file, "utf8"), text);
  }
  fs.writeFileSync(file, `\ufeff${stored.replaceAll("\n", "\r\n")}`);
  assert.equal(world.pillion(["grants", "revoke", id]).status, 0);
  assert.deepEqual(listOf(world), []);
});
