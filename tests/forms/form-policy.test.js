// Forms under the user's rules: profiles, approvals, secrets, limits and batches.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { Desk, step } from "../support/batch.js";
import { CV, inbox, ME, withUploads, writeProfile } from "../support/forms.js";
import { filledIn } from "../support/person.js";
import { Site } from "../support/site.js";
import { childrenOf, World } from "../support/world.js";

async function start(t, env = {}, elicit = undefined) {
  const world = World.of(t);
  const [site, agent] = [
    await Site.start(world),
    await Agent.start(world, { env: { ...withUploads(world), ...env }, elicit }),
  ];
  return { world, site, agent, box: inbox(site) };
}

test("a bad profile is reported with its place, before any browser starts, and without its content", async (t) => {
  const { world, agent } = await start(t);
  world.write("TOPSECRET.pdf", "outside");
  const cases = [
    ['{"person": {\n  "email": TOPSECRET}}', "INVALID_ARGUMENT", /line 2, column 12: it is not JSON/],
    ["TOPSECRET=1\n", "INVALID_ARGUMENT", /line 1, column 1/],
    ['{"TOPSECRET": "TOPSECRET"}', "INVALID_ARGUMENT", /none of the keys/],
    ['{"values": {"TOPSECRET": {"a": "TOPSECRET"}}}', "INVALID_ARGUMENT", /line 1, column 13: this value must be/],
    ['{"person": {}, "never_submit": "TOPSECRET"}', "INVALID_ARGUMENT", /true or false/],
    [
      '{"files": {\n"Resume": "TOPSECRET.pdf"}}',
      "INVALID_ARGUMENT",
      /The file of line 2 of the profile does not exist/,
    ],
    ['{"files": {"Resume": "../TOPSECRET.pdf"}}', "PATH_BLOCKED", /no file in upload_dirs/],
    [" ".repeat(1_100_000), "TOO_LARGE", /1 MB/],
  ];
  for (const [text, code, cause] of cases)
    assert.match(await agent.fails(code, "form_fill", { profile: world.write("me/bad.json", text) }), cause);
  for (const profile of ["nowhere.json", world.dir])
    assert.match(await agent.fails("INVALID_ARGUMENT", "form_fill", { profile }), /not a file/);
  await agent.fails("NO_SUCH_TAB", "form_scan", { slot: 3 });
  assert.doesNotMatch(agent.transcript.join(), /TOPSECRET/);
  assert.deepEqual(childrenOf(agent.pid), []);
});

test("the upload and the submit each need their approval, whatever the button is called", async (t) => {
  const [asked, answers] = [[], [true, false, true]];
  const elicit = ({ params }) => (asked.push(params.message), filledIn(answers.shift()));
  const { world, site, agent, box } = await start(t, { PILLION_MODE: "supervised" }, elicit);
  await agent.open(
    site.page(`${box.script}<form><label>CV <input type="file" name="cv"></label><label>City <select name="city" required><option><option>Leeds</select></label>
    <button type="button" onclick="send(new FormData(form))">Finish</button></form>`),
  );
  const args = { profile: writeProfile(world), allow_submit: true, slot: 0 };
  assert.match(await agent.fails("APPROVAL_DENIED", "form_fill", args), /2 fields were filled/);
  assert.equal(box.count(), 0);
  assert.equal((await agent.form("fill", args)).submitted, true);
  assert.deepEqual(await box.last(), { cv: CV, city: "Leeds" });
  assert.deepEqual(
    asked.map((message) => /upload|submit/.exec(message)[0]),
    ["upload", "submit", "submit"],
  );
  const decisions = world.log("actions").filter(({ tool, decision }) => tool === "form_fill" && decision);
  assert.deepEqual(
    decisions.map(({ risk, decision }) => `${risk} ${decision}`),
    ["upload approved", "submit denied", "submit approved"],
  );
});

test("no password is shown, logged or exported, and a long form keeps to the reply's limit", async (t) => {
  const { world, site, agent, box } = await start(t, { PILLION_MAX_REPLY_CHARS: "2000" });
  world.pillion(
    ["secret", "set", "pin", "--origin", `http://127.0.0.1:${site.port}`],
    {},
    { input: "stored-Secret-9" },
  );
  const many = Array.from({ length: 40 }, (_, at) => `<label>Field ${at} <input name="f${at}"></label>`).join("");
  await agent.open(
    site.page(
      `${box.form}><label>Password <input type="password" name="a"></label><label>PIN <input type="password" name="b"></label>${many}<button>Send</button></form>`,
    ),
  );
  const ids = [];
  for (let cursor = "0"; cursor;) {
    const scan = await agent.form("scan", { cursor });
    [cursor] = [scan.cursor, ids.push(...scan.fields.map(({ id }) => id))];
  }
  assert.equal(new Set(ids).size, 42);
  await agent.form("fill", { values: { Password: "typed-Secret-7", PIN: { secret: "pin" } }, allow_submit: true });
  assert.deepEqual(await box.last(), { a: "typed-Secret-7", b: "stored-Secret-9" });
  const { steps } = JSON.parse(await agent.do("logs", { kind: "flow" }));
  assert.deepEqual(
    [steps.length, steps[1].args.values, steps[1].commit],
    [2, { Password: { secret: "password" }, PIN: { secret: "pin" } }, true],
  );
  assert.doesNotMatch([...agent.transcript, ...world.records()].join(), /-Secret-/);
  assert.ok(agent.transcript.every((text) => text.length <= 2000));
});

test("in a batch, form_fill takes its values from the row, and a row that is not right is not submitted", async (t) => {
  const desk = await Desk.of(t);
  desk.extra = () =>
    `<script>document.forms[0].insertAdjacentHTML("afterbegin", '<label>Email <input name="email"></label><label>Size <select name="size"><option><option>Large</select></label>')</script>`;
  const args = {
    profile: writeProfile(desk.world, { files: {} }),
    values: { Name: "{{name}}", Code: "{{code}}", Size: "{{size}}" },
    allow_submit: true,
  };
  desk.prepare('name,code,size\nAda,007,large\nBo,"{""secret"": ""x""}",\nCy,1,Huge\n,2,Large', [
    step("navigate", { url: desk.form.url }),
    { tool: "form_fill", args, expect: { text: "Thanks" } },
  ]);
  await desk.run(["--dry-run", "--retries", "0", "--out", "dry.jsonl"]);
  assert.deepEqual([desk.statuses("dry.jsonl"), desk.arrived], [["skipped", "skipped", "failed", "failed"], []]);
  await desk.run(["--retries", "0"]);
  assert.deepEqual(desk.arrived, [
    { email: ME.email, size: "Large", name: "Ada", code: "007" },
    { email: ME.email, size: "", name: "Bo", code: '{"secret": "x"}' },
  ]);
  assert.deepEqual(desk.statuses(), ["done", "done", "failed", "failed"]);
  assert.match(desk.results()[2].error, /"Size": No option equals "Huge"/);
});
