// browser_flow: an agent shows a task once, and then runs it for one row or starts it for a file.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { Office, PASSWORD, recordOf, sheetOf } from "../support/office.js";
import { Person } from "../support/person.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const env = (world) => ({ PILLION_UPLOAD_DIRS: path.dirname(world.write("sheets/rows.csv", sheetOf(5))) });
const rowsUpTo = (count) => Array.from({ length: count }, (_, at) => recordOf(at + 1));
const flowIn = (world, name) => JSON.parse(fs.readFileSync(path.join(world.home, "flows", `${name}.json`), "utf8"));
const ended = (agent) =>
  until(
    async () => /has (ended|stopped)[^]*/.exec(await agent.do("flow", { action: "status" }))?.[0],
    "the batch",
    90_000,
  );

onEveryRoute(
  "flows",
  (scenario) => {
    scenario("a sign-in that asks for a new password, and a dialog's own button, are known", async (context) => {
      const { world, site, agent, open } = context;
      const form = site.page(
        `<button>Add</button><dialog id="box"><input aria-label="Host" oninput="shown.placeholder = value">
        <input aria-label="Shown as" id="shown"><button onclick="fetch('', { method: 'POST' })">Add</button></dialog><script>box.showModal()</script>`,
        { host: "b.test" },
      );
      await open(
        `<form action="${form.url}"><input aria-label="User">
        <input aria-label="Key" type="password" autocomplete="new-password"><button>Sign in</button></form>`,
        { host: "b.test" },
      );
      await agent.do("type", { target: "label=User", text: "casey" });
      await agent.do("type", { target: "label=Key", text: PASSWORD, submit: true });
      await agent.do("type", { target: "label=Host", text: "web" });
      await agent.do("type", { target: "label=Shown as", text: "Web server" });
      await agent.do("click", { target: "css=dialog button" });
      await agent.do("flow", { action: "save", name: "host" });
      const { sign_in: signIn, steps } = flowIn(world, "host");
      assert.deepEqual([signIn.at(-1).args.target, steps.at(-1).args.target], ['textbox "Key"', 'button "Add"']);
      assert.doesNotMatch(JSON.stringify(steps), /placeholder/);
    });

    scenario(
      "what was just done runs for every row, with no editing and no row twice",
      async ({ world, site, agent }) => {
        const office = await Office.start(world, site);
        await office.show(agent);
        const saved = await agent.do("flow", { action: "save", name: "Add customer", rows: "rows.csv" });
        const flow = flowIn(world, "add customer");
        assert.deepEqual(
          flow.steps.map(({ args, commit }) => [Object.values(args).flat().join(" "), commit]),
          [
            [office.form.url, undefined],
            ['textbox "Birthday" {{Born}}', undefined],
            ['combobox "Land" {{Country}}', undefined],
            ['checkbox "Send the news" {{News}}', undefined],
            ['textbox "Full name" {{Customer}}', undefined],
            ['button "Save"', true],
          ],
          saved,
        );
        assert.deepEqual([flow.steps.at(-1).expect, flow.sign_in.length], [{ text: "was added to the register" }, 4]);
        assert.ok(![saved, ...world.records()].join().includes(PASSWORD));
        for (const list of [await agent.do("flow", { action: "list" }), world.pillion(["flows"]).stdout])
          assert.match(
            list,
            /add customer: 6 steps on http.*with a sign-in. Columns: "Born", "Country", "News", "Customer"/,
          );

        office.sessions.clear();
        const run = (values) => ({ action: "run", name: "add customer", values });
        const values = { customer: "Person 2", born: "12/03/1990", country: "NO", news: "yes" };
        assert.match(await agent.do("flow", run(values)), /Write accepted/);
        assert.match(
          await agent.fails("NOT_COMMITTED", "flow", run({ ...values, born: "" })),
          /Step 6 of the flow.*Enter a date/,
        );
        assert.match(await agent.fails("INVALID_ARGUMENT", "flow", run({ ...values, born: "soon" })), /no date/);
        await agent.fails("INVALID_ARGUMENT", "flow", run({ customer: "Nobody" }));

        const { status, said } = await office.run(["--slots", "1"], "add customer");
        assert.deepEqual([status, office.records(), office.statuses()], [0, rowsUpTo(5), Array(5).fill("done")], said);
      },
    );

    scenario("a form that form_fill has sent is found again when its labels change", async ({ world, site, agent }) => {
      const office = await Office.start(world, site);
      await agent.open(office.login);
      await agent.form("fill", { values: { User: "casey", Password: PASSWORD }, allow_submit: true });
      await agent.open(office.form);
      const values = { "Full name": "Person 1", Birthday: "1990-03-11", Land: "SE", "Send the news": true };
      await agent.form("fill", { values, allow_submit: true });
      await agent.do("flow", { action: "save", name: "filled", rows: "rows.csv" });
      assert.deepEqual(flowIn(world, "filled").steps.at(-1).args, { target: 'button "Save"' });

      office.edit = (html) => html.replace("Full name", "Who");
      const row = { Customer: "Person 2", Born: "12/03/1990", Country: "NO", News: "yes" };
      assert.match(await agent.do("flow", { action: "run", name: "filled", values: row }), /The site has changed/);
      assert.deepEqual(office.records(), rowsUpTo(2));
    });
  },
  { env },
);

test("a flow waits for a search that filters as one types, and edits the row that it finds", async (t) => {
  const office = await Office.of(t);
  const { world, site } = office;
  const people = ["ann", "bob", "cy"];
  world.write("sheets/rows.csv", ["Mail,Phone", ...people.map((who, at) => `${who}@x.test,555-010${at}`)].join("\n"));
  const api = site.route((_, response) => response.writeHead(200, { "content-type": "application/json" }).end("{}"));
  const page = site.page(`<label>Search <input id="query"></label><table id="list"></table>
    <dialog id="editor"><label>Phone <input id="phone"></label> <button onclick="
      fetch('${api.path}', { method: 'POST', body: who + ' ' + phone.value }).then(() => editor.close())">Save</button></dialog>
    <script>
      const draw = () => list.innerHTML = ${JSON.stringify(people)}.filter((who) => (who + "@x.test").includes(query.value))
        .map((who) => \`<tr><td>\${who}<td><button onclick="who = '\${who}'; editor.showModal()">Edit</button>\`).join("");
      let timer;
      query.oninput = () => { clearTimeout(timer); timer = setTimeout(draw, 600) };
      draw();
    </script>`);
  const agent = await Agent.start(world);
  await agent.open(page);
  await agent.do("type", { target: "label=Search", text: "ann@x.test" });
  await until(() => page.ask("list.rows.length === 1"), "the search");
  await agent.do("click", { target: 'button "Edit"' });
  await agent.do("type", { target: "label=Phone", text: "555-0100" });
  await agent.do("click", { target: 'button "Save"' });
  await agent.do("flow", { action: "save", name: "phone", rows: "rows.csv" });
  await agent.close();
  const { said } = await office.run(["--slots", "1"], "phone");
  assert.deepEqual(
    api.requests().map(({ body }) => body),
    people.map((who, at) => `${who} 555-010${at}`),
    said,
  );
});

test("start asks once, grants only its own rows, and outlives the client", async (t) => {
  const office = await Office.of(t);
  const { world } = office;
  const teacher = await Agent.start(world, { env: env(world) });
  await office.show(teacher);
  await teacher.do("flow", { action: "save", name: "add", rows: "rows.csv" });
  await teacher.close();

  const { person, agent } = await Person.withAgent({ world }, { PILLION_MODE: "supervised" });
  const start = (rows) => agent.attempt("flow", { action: "start", name: "add", rows });
  assert.match((await start(world.write("elsewhere.csv", sheetOf(2)))).text, /^PATH_BLOCKED/);
  const denied = await person.during(start("rows.csv"), false);
  assert.match(denied.result.text, /^APPROVAL_DENIED/);
  assert.match(denied.questions[0], new RegExp(`"add" for 5 rows on ${new URL(office.form.url).origin}`));
  assert.match(await agent.do("flow", { action: "status" }), /No such batch/);

  const held = [];
  office.before = (request, response) => request.path === office.login.path && held.push(response) > 0;
  const allowed = await person.during(start("rows.csv"), true);
  assert.deepEqual([allowed.questions.length, allowed.result.failed], [1, false], allowed.result.text);
  assert.match((await start("rows.csv")).text, /running already/);
  const own = office.site.page(`<form method="post"><input name="a" value="b"><button>Save</button></form>`);
  await agent.open(own);
  assert.equal((await person.during(agent.attempt("click", { target: 'button "Save"' }), false)).questions.length, 1);
  await agent.close();

  office.before = () => false;
  for (const response of held) response.writeHead(303, { location: office.login.path }).end();
  assert.match(await ended(await Agent.start(world)), /has ended. 5 rows: 5 done/);
  assert.deepEqual(office.records(), rowsUpTo(5));
  await until(() => !JSON.parse(world.pillion(["grants", "--json"]).stdout).length, "the grant to end");
});
