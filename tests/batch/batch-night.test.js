// What a night brings: sessions that end, outages, and a site that changes.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { startConsole } from "../support/console.js";
import { Office, PASSWORD } from "../support/office.js";
import { until } from "../support/world.js";

const names = (office) => office.records().map(({ name }) => name);
const upTo = (count) => Array.from({ length: count }, (_, at) => `Person ${at + 1}`);
const withoutSignIn = ({ steps }) => ({ steps });

test("a batch signs in again, outlasts an outage, and follows a changed form", async (t) => {
  const office = (await Office.of(t)).prepare(9);
  const dry = await office.run(["--dry-run", "--rows", "1", "--mode", "supervised"]);
  assert.deepEqual([dry.status, office.stored, office.tries.splice(0)], [0, [], [PASSWORD]], dry.said);

  let [forms, refusals] = [0, 0];
  office.before = ({ method, path }, response) => {
    if (path !== office.form.path) return false;
    if (method === "GET") forms++;
    // The first session ends before a form loads, and the second between a form and its submission.
    if (forms === 2 || (forms === 6 && method === "POST")) office.sessions.clear();
    if (office.stored.length === 7)
      office.edit = (html) => html.replaceAll('"full"', '"f1"').replace("Birthday", "Born on");
    return office.stored.length === 5 && ++refusals <= 3 && response.writeHead(503).end("Back soon");
  };
  const { status, said } = await office.run(["--slots", "1", "--retries", "0"]);
  assert.deepEqual([status, names(office), office.tries.length], [0, upTo(9), 3], said);
  assert.match(said, /does not answer. The batch goes on/);
  const report = fs.readFileSync(path.join(office.world.dir, "out.jsonl.html"), "utf8");
  assert.match(report, /site has changed. Step 2, 2 times[^]*site has changed. Step 3, 2 times/);
});

test("a session that ends just after a row was stored does not double it", async (t) => {
  const office = (await Office.of(t)).prepare(3);
  office.afterStoring = (count) => count === 2 && office.sessions.clear();
  const { said } = await office.run(["--slots", "1"]);
  assert.deepEqual([names(office), office.statuses()], [upTo(3), ["done", "uncertain", "done"]], said);
});

test("a wrong password is tried once, and with no sign_in no row is spent", async (t) => {
  const office = (await Office.of(t)).prepare(20);
  office.password = "changed";
  const wrong = await office.run();
  assert.deepEqual([wrong.status, office.tries, office.statuses()], [1, [PASSWORD], []], wrong.said);
  assert.match(wrong.said, /signed out.*Wrong password/);

  office.before = ({ method }, response) =>
    method === "POST" && office.tries.push("refused") && response.end("Try again");
  assert.match((await office.run()).said, /signed out.*still asks for a sign-in/);
  assert.deepEqual(office.tries.splice(1), ["refused"]);

  const none = await office.prepare(20, withoutSignIn).run(["--accept-changes", "--slots", "1"]);
  assert.deepEqual([none.status, office.tries.length, office.statuses()], [1, 1, ["failed"]], none.said);
  assert.match(none.said, /signed out. The flow has no sign_in/);
});

test("a sign-in that asks for the name first is renewed, and its wrong password is tried once", async (t) => {
  const office = await Office.of(t);
  const step = (tool, args) => ({ tool: `browser_${tool}`, args });
  const byName = [step("type", { target: "label=Email", text: "casey" }), step("click", { target: 'button "Next"' })];
  office.prepare(3, ({ sign_in: [open, ...rest], steps }) => ({ sign_in: [open, ...byName, ...rest], steps }));
  const first = `<form><label>Email <input name="mail"></label><button>Next</button></form>`;
  office.before = ({ method, path, query }, response) => {
    if (path !== office.login.path) return false;
    const isRefused = method === "POST" && office.password !== PASSWORD && office.tries.push("refused");
    if (isRefused) return response.writeHead(303, { location: path }).end();
    const isFirst = method === "GET" && !new URLSearchParams(query).has("mail");
    return isFirst && response.writeHead(200, { "content-type": "text/html" }).end(first);
  };
  office.password = "changed";
  const wrong = await office.run();
  assert.deepEqual([wrong.status, office.tries.splice(0), office.statuses()], [1, ["refused"], []], wrong.said);
  assert.match(wrong.said, /signed out/);

  office.password = PASSWORD;
  const { before } = office;
  let forms = 0;
  office.before = (request, response) => {
    if (request.method === "GET" && request.path === office.form.path && ++forms === 3) office.sessions.clear();
    return before(request, response);
  };
  const { status, said } = await office.run(["--slots", "1"]);
  assert.deepEqual([status, names(office), office.tries.length], [0, upTo(3), 2], said);
});

test("with the console open, a batch waits for the person to sign in", async (t) => {
  const office = (await Office.of(t)).prepare(3, withoutSignIn);
  const { ask, seat } = await startConsole(office.world);
  const batch = office.start();
  await until(() => /Sign in at the console/.test(batch.said.stderr), "the batch to ask", 40_000);
  const { slot } = await seat(({ request }) => /sign in/.test(request));
  const press = (key) => ({ type: "key", key });
  const events = [press("Tab"), press("Tab"), { type: "text", text: PASSWORD }, press("Enter")];
  assert.equal((await ask(`slots/${slot}/input`, { events })).status, 200);
  await until(() => office.home.requests().length, "the sign-in");
  await ask(`slots/${slot}/done`, {});
  const { status, stderr } = await batch.ended;
  assert.deepEqual([status, names(office)], [0, upTo(3)], stderr);
});

test("a commit is not pressed on a guess, and a broken step stops the batch until it is mended", async (t) => {
  const office = (await Office.of(t)).prepare(12);
  office.edit = (html) => html.replace(">Save<", ">Send to collections<");
  const broken = await office.run(["--retries", "0"]);
  assert.deepEqual([broken.status, office.stored], [1, []]);
  assert.ok(office.statuses().length <= 6, broken.said);
  assert.match(
    broken.said,
    /step 4 is broken.*Send to collections.*never pressed on a guess.*row-\d+\.txt.*flow\.json/,
  );

  office.edit = (html) => html.replace("Full name", "@").replace("Birthday", "Full name").replace("@", "Birthday");
  assert.match((await office.run(["--retries", "0", "--rows", "12"])).said, /now find different ones/);

  office.edit = (html) => html.replace(">Save<", ">Keep<");
  office.prepare(12, (flow) => JSON.parse(JSON.stringify(flow).replace("Save", "Keep")));
  const mended = await office.run(["--accept-changes"]);
  assert.deepEqual([mended.status, names(office)], [0, upTo(12)], mended.said);
});
