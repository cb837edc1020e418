// A batch that is killed, stopped or started twice.
import assert from "node:assert/strict";
import { test } from "node:test";

import { audit, Desk, runUnderFire, step } from "../support/batch.js";
import { childrenOf, descendantsOf, isAlive, until } from "../support/world.js";

test("while browsers and the batch are killed at random, no row arrives twice and each is accounted for", async (t) => {
  const desk = await Desk.of(t);
  const { browser, batch, stderr } = await runUnderFire(desk, { rows: 40, kills: 6, slots: 2, seed: 7 });
  assert.deepEqual(audit(desk, 40), [], stderr);
  assert.ok(browser > 1 && batch > 1, `only ${browser} browsers and ${batch} batches were killed`);
  assert.deepEqual(
    desk.statuses().filter((status) => status === "failed" || status === "skipped"),
    [],
  );
  assert.ok(desk.statuses().filter((status) => status === "uncertain").length <= browser + 2 * batch);
});

test("a row that is cut off before anything was sent runs again, and one cut off in its submit does not", async (t) => {
  const desk = await Desk.of(t);
  const gate = desk.site.gate();
  desk.extra = ({ for: name }) =>
    `<script>${name === "n1" ? `onkeyup = () => setTimeout(() => fetch("${gate.url}").then(() => document.body.append("Ready")), 600)` : `document.body.append("Ready")`}</script>`;
  desk.prepare(3, [...desk.steps.slice(0, 3), step("wait", { text: "Ready" }), desk.steps[3]]);
  let batch = desk.start();
  await gate.reached();
  assert.match((await desk.run(["--out", "./out.jsonl"])).said, /Another run is writing/);
  batch.kill("SIGKILL");
  await batch.ended;
  gate.release();

  desk.answer = ({ name }) => (name === "n2" && batch.kill("SIGKILL") && new Promise(() => {})) || undefined;
  batch = desk.start();
  await batch.ended;
  const { said } = await desk.run();
  assert.deepEqual(
    [desk.statuses(), desk.names()],
    [
      ["done", "uncertain", "done"],
      ["n1", "n2", "n3"],
    ],
  );
  assert.match(said, /Resuming[^]*--retry-uncertain/);
});

test("Ctrl-C lets the running row finish, and changed files are noticed", async (t) => {
  const desk = (await Desk.of(t)).prepare(3);
  const batch = desk.start();
  let processes;
  desk.answer = async () => {
    processes = descendantsOf(batch.pid);
    batch.kill("SIGINT");
    await until(() => batch.said.stderr.includes("Finishing the rows"));
  };
  const stopped = await batch.ended;
  assert.deepEqual([stopped.status, desk.statuses()], [1, ["done"]]);
  assert.match(stopped.stdout, /1 done.*2 not run/);
  await until(() => !processes.some(isAlive), "the browser to end");

  desk.answer = () => {};
  const rows = desk.read("rows.csv");
  const refuses = async (cause, args) => {
    const { status, said } = await desk.run(args);
    assert.match(said, cause);
    assert.deepEqual([status, desk.statuses(), desk.names()], [2, ["done"], ["n1"]]);
  };
  desk.prepare(rows.replace("n1,", "n0,000\nn1,"));
  await refuses(/rows.csv has changed.*row 1 may have been submitted/, ["--accept-changes"]);
  desk.prepare(rows, [...desk.steps, step("wait", { text: "No." })]);
  await refuses(/flow.json changed.*--accept-changes/);
  desk.prepare(rows.replace("n3,003", "n4,004"));
  await refuses(/rows.csv changed.*--accept-changes/);
  await refuses(/is of --shard 1\/1/, ["--shard", "1/2"]);
  assert.equal((await desk.run(["--accept-changes"])).status, 0);
  desk.prepare(desk.read("rows.csv").replaceAll(",", ";").replaceAll("\n", "\r\n"));
  assert.deepEqual([(await desk.run()).status, desk.names()], [0, ["n1", "n2", "n4"]]);
});

for (const victim of ["batch", "browser"]) {
  test(`a row that is cut off while typing runs again, unless the typing wrote: the ${victim} is killed`, async (t) => {
    const desk = await Desk.of(t);
    let batch;
    const kill = () => process.kill(victim === "batch" ? batch.pid : childrenOf(batch.pid)[0], "SIGKILL");
    const killed = new Set();
    const trap = desk.site.route(({ query }, response) =>
      killed.has(query) ? response.end() : (killed.add(query), kill()),
    );
    const methods = { n1: "GET", n2: "POST" };
    desk.extra = ({ for: name }) =>
      `<script>addEventListener("input", () => fetch("${trap.path}?${name}", { method: "${methods[name]}" }), { once: true })</script>`;
    desk.prepare(2);
    do batch = desk.start();
    while ((await batch.ended).status === null);
    assert.deepEqual([desk.statuses(), desk.names(), killed.size], [["done", "uncertain"], ["n1"], 2]);
  });
}

test("a journal of version 1 resumes", async (t) => {
  const desk = (await Desk.of(t)).prepare(4);
  await desk.run();
  const [head, ...entries] = desk.results("out.jsonl.journal");
  const cellsOf = (row) => entries.find((entry) => entry.row === row && entry.cells).cells;
  const typing = (row) =>
    [2, 3].flatMap((at) => [
      { event: "before", row, step: at, cells: cellsOf(row) },
      { event: "after", row, step: at, sent: false },
    ]);
  const submit = (row) => ({ event: "before", row, step: 4, cells: cellsOf(row) });
  const end = { event: "end", row: 1, cells: cellsOf(1), status: "done", error: null, outputs: {} };
  const old = [
    { ...head, version: 1 },
    ...typing(1),
    submit(1),
    { event: "after", row: 1, step: 4, sent: true },
    end,
    ...typing(2),
    submit(2),
    ...typing(3),
  ];
  desk.world.write("out.jsonl.journal", old.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  desk.world.write("out.jsonl", `${JSON.stringify(desk.results()[0])}\n`);
  desk.arrived = [];
  await desk.run();
  assert.deepEqual(
    [desk.statuses(), desk.names()],
    [
      ["done", "uncertain", "done", "done"],
      ["n3", "n4"],
    ],
  );
});
