// What a person finds after a batch, and what they can do about single rows.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Desk } from "../support/batch.js";
import { openConsole, startConsole } from "../support/console.js";
import { until } from "../support/world.js";

const UNZIP = "import sys, zipfile; sys.stdout.buffer.write(zipfile.ZipFile(sys.argv[1]).read(sys.argv[2]))";

test("results carry the row's own columns as text, and a total is left out and named", async (t) => {
  const desk = await Desk.of(t);
  desk.prepare(
    "name,code,Status,Password,amount\nAda,007,=1+1,hunter2,12.50\nBo,008,new,,7.25\nSamtals,,,,19.75\nBo,008,old,,1",
  );
  const { status, said } = await desk.run(["--out", "out.csv", "--rows", "1,3"]);
  assert.deepEqual([status, desk.names()], [0, ["Ada"]], said);
  assert.match(said, /1 done.*2 not run[^]*Left out as a total: row 3 \(line 4\)[^]*row 4 repeats row 2/);
  assert.equal(
    desk.read("out.csv"),
    "row,status,error,outputs,line,name,code,input Status,Password,amount\r\n1,done,,{},2,Ada,007,'=1+1,••••,12.50\r\n",
  );
  assert.match(desk.read("out.csv.html"), /1 left out[^]*taken for a total[^]*Samtals/);

  for (const rows of ["1", "1-2"]) await desk.run(["--out", "out.xlsx", "--rows", rows]);
  assert.deepEqual(desk.names(), ["Ada", "Ada", "Bo"]);
  const book = path.join(desk.world.dir, "out.xlsx");
  const sheet = execFileSync("python3", ["-c", UNZIP, book, "xl/worksheets/sheet1.xml"], { encoding: "utf8" });
  assert.deepEqual(
    [...sheet.matchAll(/<c r="[A-Z]2"[^>]*t="inlineStr"><is><t>(.*?)</g)].map(([, text]) => text),
    ["done", "{}", "Ada", "007", "=1+1", "••••", "12.50"],
  );
  desk.world.write("out.xlsx.journal", desk.read("out.xlsx.journal").replace(/\n[^]*/, "\n"));
  assert.match((await desk.run(["--out", "out.xlsx"])).said, /has lost entries/);
});

test("a corrected row runs again with the same command, and the total that no longer adds up does not", async (t) => {
  const desk = await Desk.of(t);
  desk.answer = ({ code }) => (code === "7.25" ? { status: 422 } : undefined);
  await desk.prepare("name,team,code\nAda,Red,12.5\nBo,Red,7.25\nSamtals,,19.75").run();
  assert.deepEqual(desk.statuses(), ["done", "rejected"]);
  const { status, said } = await desk.prepare(desk.read("rows.csv").replace("7.25", "8")).run();
  assert.deepEqual([status, desk.names()], [0, ["Ada", "Bo", "Bo"]], said);
  await desk.run(["--include", "3"]);
  assert.equal((await desk.run()).status, 0);
  assert.deepEqual([desk.statuses(), desk.names().slice(3)], [["done", "done", "done"], ["Samtals"]]);
});

test("uncertain rows are settled one by one, and a settlement never runs a row twice", async (t) => {
  const desk = await Desk.of(t);
  desk.steps[3].expect.timeout_ms = 300;
  desk.answer = ({ name }) => (name === "n1" ? undefined : { body: "<h1>Hm</h1>" });
  await desk.prepare(4).run();
  assert.deepEqual(desk.statuses(), ["done", "uncertain", "uncertain", "uncertain"]);
  const refused = await desk.run(["--settle", "2=done", "--settle", "1=failed"]);
  assert.match(refused.said, /row 1 is done/);
  assert.deepEqual([refused.status, desk.statuses()[1]], [2, "uncertain"]);

  const settling = ["--settle", "2=done", "--settle", "3=failed"];
  await desk.prepare(desk.read("rows.csv").replace("003", "333")).run(settling);
  assert.match((await desk.run(settling)).said, /Row 3 has run again since you settled it/);
  assert.deepEqual(desk.arrived.slice(4), [{ name: "n3", code: "333" }]);

  desk.prepare(desk.read("rows.csv").replace("004", "444"));
  assert.match((await desk.run()).said, /row 4 may have been submitted/);
  await desk.prepare(desk.read("rows.csv").replace("444", "004")).run();
  assert.deepEqual([desk.statuses(), desk.arrived.length], [["done", "done", "uncertain", "uncertain"], 5]);
  assert.match(desk.read("out.jsonl.html"), /settled by you: rows 2</);
});

test("the console, the report and the desktop tell how a batch stands, also after a kill", async (t) => {
  const desk = await Desk.of(t);
  const { world } = desk;
  const notifier = world.write("bin/notify-send", `#!/bin/sh\necho "$DBUS_SESSION_BUS_ADDRESS $*" >> "$0.said"`);
  fs.chmodSync(notifier, 0o755);
  world.env.PATH = `${world.dir}/bin:${world.env.PATH}`;
  const { url, origin } = await startConsole(world);
  const { page, checkAccessible } = await openConsole(world, url);
  const card = page.locator(".batch");
  const shows = (text) => card.getByText(text).waitFor();

  await desk.prepare(3).run(["--rows", "1"]);
  assert.doesNotMatch(desk.read("out.jsonl.html"), /out of date/);
  desk.answer = ({ name }) => (name === "n2" ? new Promise(() => {}) : undefined);
  const batch = desk.start();
  await until(() => desk.arrived.length === 2, "the second row");
  await shows("1 of 3 rows · now row 2");
  await card.getByRole("button", { name: "Slot 0" }).waitFor();
  assert.deepEqual(
    [await card.locator("h2").allTextContents(), await page.locator(".card").count()],
    [["Batch of rows.csv"], 0],
  );
  await checkAccessible();
  batch.kill("SIGKILL");
  await shows("Its process ended before it was through");
  assert.match(desk.read("out.jsonl.html"), /This report may be out of date/);

  await desk.run();
  await shows("2 done");
  await shows("1 uncertain");
  const [report] = await Promise.all([page.context().waitForEvent("page"), card.getByText("Open the report").click()]);
  await report.getByRole("heading", { name: "1 uncertain" }).waitFor();
  assert.doesNotMatch(await report.content(), /out of date/);
  assert.equal((await fetch(`${origin}/reports/guess/${report.url().split("/").at(-1)}`)).status, 404);
  const told = /^disabled: .* -- Batch of rows.csv has ended 3 rows: 2 done, 1 uncertain\.$/m;
  await until(() => told.test(desk.read("bin/notify-send.said")), "a notification");
});
