// What a batch makes of its flow and its rows.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent, refOf } from "../support/agent.js";
import { Desk, step } from "../support/batch.js";

test("an agent does a task once, and the batch repeats it for each row", async (t) => {
  const desk = await Desk.of(t);
  const { world, site } = desk;
  const people = ["Ada", `O'Hara "Bo"`, "Cy"];
  const form = site.page(`<form method="post" action="${desk.inbox.path}" target="_blank" id="f"></form>`);
  const edit = site.page(
    ({ query }) => `<form method="post" action="${desk.inbox.path}">
    <input type="hidden" name="at" value="${query.slice(1)}"><input name="note" aria-label="Note"><input name="pin" type="password" aria-label="PIN">
    <select name="size" aria-label="Size"><option>S<option>M<option>["S"]</select><label><input type="checkbox" name="news"> News</label>
    <button>Save</button></form>`,
  );
  const list = site.page(
    `<table>${people.map((name, at) => `<tr><td>${at}<td>${name}<td><a href="${edit.url}?${at}" target="_blank">Edit</a>`).join("")}</table>`,
  );
  world.pillion(["secret", "set", "pin", "--origin", new URL(list.url).origin], {}, { input: "s3cret-pin" });

  const agent = await Agent.start(world);
  await agent.open(form);
  const opened = await agent.do("click", { target: refOf(await agent.open(list), "Ada", "link") });
  const page = await agent.do("tabs", { action: "select", tab: /opened tab (\w+)/.exec(opened)[1] });
  await agent.fails("NOT_ACTIONABLE", "type", { target: refOf(page, "Save"), text: "wrong" });
  await agent.do("type", { target: refOf(page, "Note"), text: "NOTE {{kept}}" });
  await agent.do("type", { target: refOf(page, "PIN"), secret: "pin" });
  const steps = [
    step("select", { target: refOf(page, "Size"), values: "M" }),
    step("check", { target: refOf(page, "News"), checked: true }),
  ];
  await agent.do("steps", { steps });
  await agent.do("click", { target: refOf(page, "Save") });
  const exported = await agent.do("logs", { kind: "flow", query: list.path });
  assert.doesNotMatch(exported, /s3cret|"e\d+"|wrong/);
  assert.deepEqual(JSON.parse(exported).steps.at(-1), step("click", { target: 'button "Save"' }, { commit: true }));
  await agent.close();

  const columns = {
    Ada: "{{Person}}",
    NOTE: "{{note}}",
    '["M"]': '"{{size}}"',
    '"checked":true': '"checked":"{{news}}"',
  };
  const flow = JSON.parse(
    Object.entries(columns).reduce((text, [value, column]) => text.replace(value, column), exported),
  );
  Object.assign(flow.steps.at(-1), { expect: { text: "Thanks" }, save: { number: "css=#number" } });
  const rows =
    '\ufeffSign-ups\r\nPERSON;Note;Size;News\r\nCy;"{{size}} ""a"" >> nth=1";"[""S""]";no\r\n;;;\r\n"O\'Hara ""Bo""";007;M;Yes\r\n';
  const { status, said } = await desk.prepare(rows, flow.steps).run();
  assert.equal(status, 0, said);
  assert.deepEqual(desk.arrived.slice(1), [
    { at: "2", note: '{{size}} "a" >> nth=1 {{kept}}', pin: "s3cret-pin", size: '["S"]' },
    { at: "1", note: "007 {{kept}}", pin: "s3cret-pin", size: "M", news: "on" },
  ]);
  const cells = [
    { PERSON: "Cy", Note: '{{size}} "a" >> nth=1', Size: '["S"]', News: "no" },
    { PERSON: `O'Hara "Bo"`, Note: "007", Size: "M", News: "Yes" },
  ];
  assert.deepEqual(desk.results(), [
    { row: 1, status: "done", error: null, outputs: { number: "No. 2" }, line: 3, cells: cells[0], version: 1 },
    { row: 2, status: "done", error: null, outputs: { number: "No. 3" }, line: 5, cells: cells[1], version: 1 },
  ]);
});

test("each row gets the status that is true of it, with evidence and a report", async (t) => {
  const desk = await Desk.of(t);
  const visits = {};
  const byScript = (then) => `<script>document.forms[0].onsubmit = (event) => { event.preventDefault();
    const body = new URLSearchParams(new FormData(event.target)); document.body.append("Thanks"); ${then} }</script>`;
  desk.extra = ({ for: name }) => {
    visits[name] = (visits[name] ?? 0) + 1;
    if (name === "down" || (name === "flaky" && visits[name] === 1)) return 503;
    if (name === "bot")
      return `<div class="g-recaptcha" style="margin-top: 2000px; height: 80px">I am not a robot</div>`;
    if (name === "hopeful") return byScript(`fetch("${desk.inbox.path}", { method: "POST", body })`);
    return `<script>fetch("/telemetry", { method: "POST" })</script>`;
  };
  const answers = { broken: { status: 500 }, hopeful: { status: 500 }, odd: { body: "<h1>Hm</h1>" } };
  desk.answer = ({ name }) => answers[name];
  desk.steps[3].expect.timeout_ms = 300;
  const expected = [
    ["fine,1", "done"],
    ["flaky,1", "done"],
    ["down,1", "failed", /^NAVIGATION_FAILED: Step 1: .*HTTP 503/],
    [",<script>alert(1)</script>", "failed", /^NOT_COMMITTED: Step 4: The form was not submitted/],
    [`long,${"9".repeat(31)}`, "failed", /^NOT_COMMITTED: Step 3: .*the page changed it/],
    ["bot,1", "skipped", /^CAPTCHA/],
    ["broken,1", "rejected", /HTTP 500/],
    ["hopeful,1", "rejected", /Write rejected: POST .*HTTP 500/],
    ["odd,1", "uncertain", /^TIMEOUT: Step 4: .*"Thanks"/],
  ];
  desk.prepare(["name,code", ...expected.map(([row]) => row)].join("\n"));
  const { status, said } = await desk.run(["--slots", "2", "--retries", "1"]);
  assert.deepEqual(
    desk.statuses(),
    expected.map(([, status]) => status),
    said,
  );
  desk.results().forEach(({ error }, at) => assert.match(error ?? "", expected[at][2] ?? /^$/));
  assert.deepEqual(desk.names().sort(), ["broken", "fine", "flaky", "hopeful", "odd"]);
  assert.deepEqual([status, visits.down, visits.bot], [1, 3, 1]);
  assert.match(said, /9 rows: 2 done, 3 failed, 1 skipped, 1 uncertain, 2 rejected/);

  const evidence = [3, 4, 5, 6, 7, 8, 9].flatMap((row) => [`row-${row}.png`, `row-${row}.txt`]);
  assert.deepEqual(fs.readdirSync(path.join(desk.world.dir, "out.jsonl.evidence")).sort(), evidence);
  assert.match(desk.read("out.jsonl.evidence/row-9.txt"), /heading "Hm"/);
  const report = desk.read("out.jsonl.html");
  const counts = [...report.matchAll(/<li[^>]*><b>(\d+)<\/b>(\w+)/g)].map(([, count, status]) => `${count} ${status}`);
  assert.deepEqual(counts, ["2 done", "1 uncertain", "2 rejected", "3 failed", "1 skipped"]);
  assert.equal(report.match(/<img[^>]* src="data:image\/png/g).length, 7);
  assert.ok(report.includes("&lt;script&gt;alert(1)") && !/<script|(src|href)="(?!data:)/.test(report));

  [desk.extra, desk.answer, desk.arrived] = [() => "", () => {}, []];
  await desk.run(["--retries", "0"]);
  assert.deepEqual(desk.names(), ["down", "bot"]);
  await desk.run(["--retries", "0", "--retry-uncertain"]);
  assert.deepEqual(desk.names().slice(2), ["odd"]);
  await desk.run(["--retries", "0", "--retry-rejected"]);
  assert.deepEqual(desk.names().slice(3), ["broken", "hopeful"]);
});

test("a failure after an unmarked step is uncertain only if that step sent something", async (t) => {
  const desk = await Desk.of(t);
  const send = {
    post: `fetch("${desk.inbox.path}", { method: "PUT", body: "name=post" })`,
    get: "form.method = 'get'; form.submit()",
    quiet: "",
  };
  desk.extra = ({ for: name }) =>
    `<input type="button" value="${name === "get" ? "Submit order" : "More"}" id="go" form="f" onclick='${send[name].replaceAll("'", '"')}'><script>document.forms[0].id = "f"</script>`;
  const steps = [
    ...desk.steps.slice(0, 2),
    step("click", { target: "css=#go" }),
    step("wait", { text: "Never", timeout_ms: 100 }),
  ];
  await desk.prepare("name\npost\nget\nquiet", steps).run(["--retries", "1"]);
  assert.deepEqual(
    [desk.statuses(), desk.names()],
    [
      ["uncertain", "uncertain", "failed"],
      ["post", "get"],
    ],
  );
});

test("a dry run lets nothing out, and the mode stops a real run early", async (t) => {
  const desk = await Desk.of(t);
  const { url, path: inbox } = desk.inbox;
  const post = `fetch("${url}", { method: "POST", body: "name=sneak" })`;
  const sneaks = {
    n1: `<script>${post}; navigator.sendBeacon("${inbox}", "name=beacon");
      new Worker(URL.createObjectURL(new Blob([\`${post}\`]))); new WebSocket("ws://" + location.host + "/socket")</script>`,
    n2: `<script>oninput = () => ${post}</script>`,
    n3: `<script>document.forms[0].target = "_blank"; onkeyup = () => document.forms[0].submit()</script>`,
  };
  desk.extra = ({ for: name }) => sneaks[name] ?? "";
  delete desk.steps[3].commit;
  const supervised = { PILLION_MODE: "supervised" };
  const dry = await desk.prepare(3).run(["--dry-run"], supervised);
  assert.equal(dry.status, 0, dry.said);
  assert.deepEqual(
    [desk.arrived, desk.site.hasSocket("/socket"), desk.statuses()],
    [[], false, ["skipped", "skipped", "skipped"]],
  );
  assert.match(desk.results()[0].error, /^Dry run: stopped at step 4, since it would submit/);
  assert.match(desk.results()[1].error, /^Dry run: stopped at step 2, since POST .* was blocked/);
  assert.match(dry.said, /The dry run passed: 3 rows/);
  assert.match(desk.read("out.jsonl.html"), /The dry run passed[^]*<b>3<\/b>passed/);
  assert.doesNotMatch(dry.said + desk.read("out.jsonl.html"), /0 done|<b>0</);
  assert.match(dry.said, /Give the real run --mode auto/);

  desk.extra = () => "";
  const refused = await desk.prepare(40).run([], supervised);
  assert.deepEqual([refused.status, desk.arrived, desk.statuses()], [1, [], ["failed", "failed", "failed"]]);
  assert.match(refused.said, /refuses a step of every row.*--mode auto/);

  const started = Date.now();
  const shard = await desk.run(["--mode", "auto", "--shard", "2/13", "--out", "two.CSV", "--rate", "1/s"], supervised);
  assert.deepEqual([shard.status, desk.names()], [0, ["n2", "n15", "n28"]]);
  assert.ok(Date.now() - started >= 2000, "three rows came sooner than the rate allows");
  assert.equal(
    desk.read("two.CSV"),
    "row,status,error,outputs,line,name,code\r\n2,done,,{},3,n2,002\r\n15,done,,{},16,n15,0015\r\n28,done,,{},29,n28,0028\r\n",
  );
  assert.match((await desk.run(["--dry-run"])).said, /holds the results of a real run/);
});

test("a wrong flow, column or option is named before any browser starts, and nothing is written", async (t) => {
  const desk = await Desk.of(t);
  const [open] = desk.steps;
  const cases = [
    [
      [open, step("type", { target: "label=Name", text: "{{e-mail}}" })],
      /uses "e-mail", and there is no such column.*"name", "code"/,
    ],
    [[open, step("clik", {})], /Step 2: There is no tool .*browser_clik/],
    [[open, step("click", { target: "e12" })], /Step 2: e12 is a ref/],
    [[open, step("click", { x: 1, y: 2 })], /Step 2: x and y/],
    [[open, step("click", { target: "{{name}}" })], /Step 2: .* is not a target/],
    [[open, step("click", { target: "xpath=//a[{{name}}]" })], /between quotes/],
    [[open, step("press_key", { key: "{{name}}" })], /cannot stand in key/],
    [[open, step("type", { target: "label=Name", text: "{{name" })], /has no column/],
    [[open, step("type", { target: "label=Name", secret: "pin" })], /no secret "pin"/],
    [[open, step("upload", { target: "label=File", paths: ["{{name}}"] })], /Uploads are off/],
    [[open, step("click", { target: "button" }, { comit: true })], /unknown field `comit`/],
    [desk.steps.slice(1), /Step 1 must be browser_navigate/],
    [desk.steps, /count from 1/, ["--shard", "0/2"]],
    [desk.steps, /--rows names row 3, and the last row is 2/, ["--rows", "1-3"]],
    [desk.steps, /like 7=done/, ["--settle", "1=maybe"]],
    [desk.steps, /Slot 3 has no logins.*slots open 3/, ["--from-slot", "3"]],
    [desk.steps, /rows.csv: It is an input/, ["--out", "rows.csv"]],
    [JSON.parse(JSON.stringify(desk.steps).replace(/\{(\{\w+\})\}/g, "$1")), /uses no column/],
  ];
  for (const [steps, cause, args] of cases) {
    const { status, said } = await desk.prepare(2, steps).run(args, { PILLION_BROWSER: "/no/browser" });
    assert.match(said, cause);
    assert.deepEqual([status, fs.readdirSync(desk.world.dir).sort()], [2, ["flow.json", "rows.csv"]]);
  }
  desk.world.write("taken.csv", "mine");
  assert.match((await desk.prepare(2).run(["--out", "taken.csv"])).said, /taken.csv is there already/);
  const { status, said } = await desk.run([], { PILLION_BROWSER: "/no/browser" });
  assert.deepEqual([status, desk.results()], [1, []]);
  assert.match(said, /2 not run[^]*for want of a browser.*is no file/);
});
