// The manual's recipes, with the very files and commands that it prints.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { Person } from "../support/person.js";
import { onEveryRoute } from "../support/routes.js";
import { Site } from "../support/site.js";
import { ROOT, World } from "../support/world.js";

const RECIPES = fs.readFileSync(path.join(ROOT, "docs/recipes.md"), "utf8");
const BLOCKS = [...RECIPES.matchAll(/^```\w+\n([^]*?)^```/gm)].map(([, text]) => text);
const blockWith = (words) => BLOCKS.find((text) => text.includes(words)) ?? assert.fail(`No recipe has ${words}.`);
const argumentsOf = (command) => command.split("#")[0].trim().split(/ +/).slice(1);

onEveryRoute("recipes", (scenario) => {
  scenario("an application form", async (context) => {
    const { world, site, t } = context;
    world.write("applications/profile.json", blockWith('"first_name"'));
    world.write("applications/cv.pdf", "%PDF-1.4");
    assert.equal(world.pillion(argumentsOf(blockWith("upload_dirs"))).status, 0);
    const thanks = site.page("<h1>Thank you for applying</h1>");
    const select = (label, options) =>
      `<label>${label} <select name="${label}" required><option></option>${options.map((it) => `<option>${it}`).join("")}</select></label>`;
    const page = site.page(`<form method="post" action="${thanks.path}" enctype="multipart/form-data">
      <label>First name <input name="first" required></label><label>Last name <input name="last" required></label>
      <label>Email <input name="email" type="email" required></label><label>CV <input name="cv" type="file" required></label>
      ${select("Country", ["France", "United Kingdom"])}${select("Work Type", ["Part time", "Full time"])}${select("Team", ["Design", "Sales"])}
      <label><input type="checkbox" name="terms" required> I accept the terms</label><button>Submit application</button></form>`);
    const { person, agent } = await Person.withAgent(context, { PILLION_MODE: "" });
    t.after(() => agent.close());
    await agent.open(page);

    const first = await person.during(agent.do("form_fill", { profile: "~/applications/profile.json" }), true);
    assert.match(first.questions.join(), /cv\.pdf/);
    assert.match(first.result, /Team[^]*Design[^]*I accept the terms/);
    assert.deepEqual(thanks.requests(), []);
    const second = await person.during(agent.do("form_fill", JSON.parse(blockWith('"allow_submit"'))), true);
    assert.match(second.questions.join(), /Casey/);
    assert.equal(JSON.parse(second.result).submit.result, "sent");
    assert.match(
      thanks.requests()[0].body,
      /Casey[^]*Example[^]*casey@example\.test[^]*cv\.pdf[^]*United Kingdom[^]*Full time[^]*Design/,
    );
  });
});

test("the recipe of a night's batch", async (t) => {
  const world = World.of(t);
  delete world.env.PILLION_MODE;
  const site = await Site.start(world);
  const added = site.page("Customer added");
  const form = site.page(`<form method="post" action="${added.path}"><label>Name <input name="name"></label>
    <label>Email <input name="email"></label><button>Save</button></form>`);
  world.write("customers.csv", blockWith("name,email"));
  // Record has a test of its own. An agent's flow that is saved with no rows is of the same kind.
  const agent = await Agent.start(world, { env: { PILLION_MODE: "full-auto" } });
  await agent.open(form);
  await agent.form("fill", { values: { Name: "Example Labs", Email: "office@labs.example.test" }, allow_submit: true });
  await agent.do("flow", { action: "save", name: "customers" });
  await agent.close();
  const run = async (words) => {
    const { stdout, stderr } = await world.start(argumentsOf(blockWith(words))).ended;
    return stdout + stderr;
  };

  assert.match(await run("--dry-run"), /dry run passed: 2 rows/);
  assert.equal(added.requests().length, 1);
  assert.match(await run("--rate"), /2 rows: 2 done, 0 failed/);
  const names = added.requests().map(({ body }) => new URLSearchParams(body).get("name"));
  assert.deepEqual(names.sort(), ["Example Labs", "Sample Cycles"]);
});
