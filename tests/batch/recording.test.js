// The person teaches a flow with Record, with a real pointer and real keys.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { PersonsBrowser } from "../support/browser.js";
import { Desktop } from "../support/desktop.js";
import { Hands } from "../support/hands.js";
import { Office, PASSWORD, recordOf, sheetOf } from "../support/office.js";
import { until } from "../support/world.js";

test("a row that the person has shown runs for the others, and nothing else is recorded", async (t) => {
  const office = await Office.of(t);
  const { world } = office;
  const desktop = await Desktop.start(world);
  const browser = await PersonsBrowser.start(world, { url: office.login.url });
  const hands = new Hands(desktop, browser, new URL(office.login.url).origin);
  const hasNoPill = () => hands.see(`!document.querySelector("pillion-overlay")`);
  const listens = () => browser.chrome("chrome.webRequest.onHeadersReceived.hasListeners()");

  await hands.record("thrown away");
  await hands.type("#user", "never-kept");
  await hands.popup.press("Discard");
  await hasNoPill();
  assert.equal(await listens(), false);

  office.edit = (html) => html.replace("<form", `<form onsubmit="return confirm('Add this customer?')"`);
  await hands.record("Add");
  await hands.type("#user", "casey");
  await hands.type("#password", PASSWORD);
  await desktop.key("Return");
  await hands.click("#help");
  await hands.see(`document.querySelector("h1").textContent === "Help"`);
  await desktop.key("alt+Left");
  await hands.click("#add");
  await hands.type("#born", "1990-03-11");
  await hands.click("#news");
  await desktop.key("shift+Tab", "Down", "Down");
  // The browser holds the form back, for the name is missing.
  await hands.click("#save");
  await hands.type("#full", "Person 1");
  await hands.click("#save");
  const stored = until(() => office.stored.length, "the dialog to be accepted");
  await desktop.pressUntil(() => desktop.key("Return"), stored);
  await hands.see(`document.querySelector(".success")`);
  assert.match(await hands.save(), /Saved the flow “add”[^]*pillion batch add[^]*secret "add-password"/);
  assert.equal(await listens(), false);

  await browser.chrome(`chrome.tabs.update({ url: "${office.form.url}" })`);
  await hands.see(`document.querySelector("#full")`);
  await hasNoPill();
  const folder = path.join(world.home, "flows");
  const kept = fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name), "utf8"));
  assert.doesNotMatch(kept.join(), new RegExp(`${PASSWORD}|never-kept`));

  world.write("sheets/rows.csv", sheetOf(4));
  const { status, said } = await office.run(["--slots", "1"], "add");
  assert.deepEqual([status, office.records()], [0, [1, 2, 3, 4].map(recordOf)], said);
  assert.match(said, /1\. navigate.*\n.*2\. type.*Birthday[^]*7\. dialog.*expects "was added to the register"/);
});
