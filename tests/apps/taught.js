// Teaches a flow in real applications, runs it, and compares with the application's data. The teacher is an agent
// in a slot, an agent on the extension, or a person.
//
//   node tests/apps/taught.js [APP | night]... [--rows N] [--by agent|extension|person]
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

import { PersonsBrowser } from "../support/browser.js";
import { Desktop } from "../support/desktop.js";
import { Hands } from "../support/hands.js";
import { Person } from "../support/person.js";
import { until, World } from "../support/world.js";
import { Front } from "./bed/front.js";
import { LESSONS } from "./lessons.js";

const { values: options, positionals: named } = parseArgs({
  allowPositionals: true,
  options: { rows: { type: "string" }, by: { type: "string" } },
});
const NIGHT = { rows: 300, slots: 4, outageMs: 120_000, faults: 4 };
const LONG_MS = 30 * 60_000;

const writeSheet = (world, rows) =>
  world.write(
    "sheets/rows.csv",
    [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join(";")).join("\r\n"),
  );
const rowsOf = (lesson, id, count) => Array.from({ length: count }, (_, at) => lesson.row(id, at + 1));
const startBatch = (world, more = []) =>
  world.start(["batch", "taught", "sheets/rows.csv", "--out", "out.jsonl", "--mode", "auto", ...more]);

/** Returns the agent and its user, once the flow is saved. */
async function teachAsAgent({ world, browser, app, front, lesson }, rows) {
  const env = { PILLION_MODE: "supervised", PILLION_UPLOAD_DIRS: path.dirname(writeSheet(world, rows)) };
  const { person, agent } = await Person.withAgent({ world, browser }, env);
  const show = async () => {
    await agent.do("navigate", { url: front.url + app.signIn.open });
    for (const [tool, args] of app.signIn.steps) await agent.do(tool, args);
    for (const [verb, selector, text] of lesson.steps(rows[0]))
      await agent.do(verb, { target: `css=${selector}`, ...{ type: { text }, select: { values: [text] } }[verb] });
  };
  await person.during(show(), true);
  console.log(await agent.do("flow", { action: "save", name: "taught", rows: "rows.csv" }));
  return { person, agent };
}

async function byAgent(setting, rows) {
  const { person, agent } = await teachAsAgent(setting, rows);
  const { questions } = await person.during(
    agent.do("flow", { action: "start", name: "taught", rows: "rows.csv" }),
    true,
  );
  assert.equal(questions.length, 1);
  const hasEnded = async () => (
    await sleep(1000),
    /has (ended|stopped)[^]*/.exec(await agent.do("flow", { action: "status" }))?.[0]
  );
  const status = await until(hasEnded, "the batch to end", LONG_MS);
  assert.match(status, new RegExp(`${rows.length} rows: ${rows.length} done`));
}

const byAgentOnExtension = async (setting, rows) =>
  byAgent({ ...setting, browser: await PersonsBrowser.start(setting.world) }, rows);

async function byPerson({ world, app, front, lesson }, rows) {
  const desktop = await Desktop.start(world);
  const browser = await PersonsBrowser.start(world, { url: front.url + app.signIn.open });
  const hands = new Hands(desktop, browser, front.url);
  await hands.record("taught");
  const [[, name], [, password]] = app.signIn.steps;
  await hands.type("form input[type=text]", name.text);
  await hands.type("input[type=password]", password.text);
  await desktop.key("Return");
  for (const [verb, selector, text] of lesson.steps(rows[0])) await hands[verb](selector, text);
  await until(async () => (await lesson.stored(app)).includes(lesson.record(rows[0])), "the row to be stored");
  await hands.see(`document.querySelector(${JSON.stringify(lesson.answer)})`);
  console.log(await hands.save());
  browser.process.kill();
  writeSheet(world, rows);
  const { status, stdout, stderr } = await startBatch(world).ended;
  console.log(stderr + stdout);
  assert.equal(status, 0);
}

/** Some rows are invalid, the session expires twice, the server is down, the form changes, and the batch is killed. */
async function night(setting, count) {
  const { world, app, front, lesson } = setting;
  const isInvalid = (n) => n % 37 === 0;
  const rows = rowsOf(lesson, "night", count).map((row, at) => (isInvalid(at + 1) ? { ...row, ZIP: "none" } : row));
  await (await teachAsAgent(setting, rows)).agent.close();
  const slots = ["--slots", String(NIGHT.slots)];
  const batch = startBatch(world, slots);
  const writes = () => front.log.filter(({ method, path }) => method === "POST" && path.endsWith("/add/")).length;
  const after = (share) =>
    until(
      () => writes() > count * share || assert.equal(batch.exitCode, null, batch.said.stderr),
      "more rows",
      LONG_MS,
    );
  await after(0.15).then(app.endSession);
  await after(0.3).then(() => front.goDown(NIGHT.outageMs));
  await after(0.45);
  front.edit = (html) => html.replaceAll("id_email", "contact").replace(">Postcode:<", ">Postal area:<");
  await after(0.6).then(app.endSession);
  await after(0.75).then(() => batch.kill("SIGKILL"));
  console.log((await batch.ended).stderr);
  const { stdout, stderr } = await startBatch(world, slots).ended;
  console.log(stderr + stdout);

  const stored = await lesson.stored(app);
  const results = fs.readFileSync(path.join(world.dir, "out.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  assert.equal(results.length, count);
  for (const { row, status, error } of results) {
    const times = stored.filter((record) => record === lesson.record(rows[row - 1])).length;
    const allowed = isInvalid(row) ? ["rejected 0", "uncertain 0"] : ["done 1", "uncertain 0", "uncertain 1"];
    assert.ok(
      allowed.includes(`${status} ${times}`),
      `Row ${row} is ${status}, and was stored ${times} times: ${error}`,
    );
  }
  assert.ok(results.filter(({ status }) => status === "uncertain").length <= NIGHT.slots * NIGHT.faults);
  assert.match(fs.readFileSync(path.join(world.dir, "out.jsonl.html"), "utf8"), /The site has changed/);
}

async function inNewWorld(work) {
  const world = new World();
  return work(world).finally(() => world.close());
}

const TEACHERS = { agent: byAgent, extension: byAgentOnExtension, person: byPerson };

const verdicts = [];
async function attempt(name, shared, work) {
  console.log(`\n== ${name}`);
  const fault = await inNewWorld((world) => work({ ...shared, world })).catch((error) => error);
  verdicts.push(`${name}: ${fault ? `FAILED\n${fault.stack}` : "every status agrees with the application"}`);
  process.exitCode ||= Number(Boolean(fault));
}

for (const name of named.length ? named : [...Object.keys(LESSONS), "night"]) {
  await inNewWorld(async (world) => {
    const [appName, front] = [name === "night" ? "django" : name, await Front.start(world)];
    const app = (front.behind = await (await import(`./servers/${appName}.js`)).start(world, front.url));
    const shared = { app, front, lesson: LESSONS[appName] };
    if (name === "night") return attempt(name, shared, (setting) => night(setting, Number(options.rows ?? NIGHT.rows)));
    for (const [by, teach] of Object.entries(TEACHERS).filter(([by]) => by === (options.by ?? by))) {
      const rows = rowsOf(shared.lesson, by, Number(options.rows ?? 60));
      await attempt(`${name}, teacher ${by}`, shared, async (setting) => {
        await teach(setting, rows);
        const stored = (await shared.lesson.stored(app)).filter((record) => record.startsWith(by));
        assert.deepEqual(stored.sort(), rows.map(shared.lesson.record).sort());
      });
    }
  });
}
console.log(`\n${verdicts.join("\n")}`);
