// The person's own browser with no extension, through its consent prompt.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { ConsentingBrowser } from "../support/consent.js";
import { Desktop } from "../support/desktop.js";
import { Site } from "../support/site.js";
import { isAlive, until, World } from "../support/world.js";

test("the person refuses, then allows; the agent has its own tabs, pill and rules, and leaves the browser open", async (t) => {
  const world = World.of(t);
  const [desktop, site, barred] = [await Desktop.start(world), await Site.start(world), await Site.start(world)];
  const browser = await ConsentingBrowser.start(world, desktop, site);
  const env = { PILLION_MODE: "supervised", PILLION_ALLOWED_ORIGINS: `http://127.0.0.1:${site.port}` };
  const notifier = world.write("bin/notify-send", `#!/bin/sh\necho "$@" > "$0.said"`);
  fs.chmodSync(notifier, 0o755);
  world.env.PATH = `${world.dir}/bin:${world.env.PATH}`;
  const agent = await Agent.start(world, { env });
  await browser.answer(false, () => agent.fails("APPROVAL_DENIED", "connect", { via: "attach" }));
  await browser.answer(false, () => agent.fails("APPROVAL_DENIED", "navigate", { url: "about:blank" }));
  assert.match(
    await browser.answer(true, () => agent.do("connect", { via: "attach" })),
    /the user's chromium \(attached\)/,
  );

  const [outside, spare] = [barred.page("Outside"), site.page("Spare")];
  const page =
    site.page(`<button onclick="saw.push('delete')">Delete all</button><button onclick="window.open('${outside.url}')">Away</button>
    <p id="elsewhere" style="margin: 100px; height: 60px">Elsewhere</p>`);
  await agent.open(page);
  assert.equal((await agent.do("tabs")).match(/^tab /gm).length, 1);
  const deleting = agent.do("click", { target: 'button "Delete all"' });
  await until(() => fs.existsSync(`${notifier}.said`), "a notification");
  assert.equal(await browser.own.ask("document.hasFocus()"), true);
  await desktop.key("ctrl+2");
  const view = await desktop.viewportOf(page);
  const clicked = () => until(async () => (await page.saw()).length, "", 1500).catch(() => false);
  await until(async () => (await desktop.answerPill(view, "yes"), clicked()), "the approval to count");
  await deleting;

  await agent.fails("ORIGIN_BLOCKED", "click", { target: 'button "Away"' });
  assert.deepEqual(outside.requests(), []);
  await browser.own.ask(
    `fetch("${outside.url}", { mode: "no-cors" }).then(() => { document.body.innerHTML += '<iframe src="${outside.url}">' })`,
  );
  await until(() => outside.requests().length === 2, "the person's own tab to go where it likes");

  await agent.do("tabs", { action: "new", url: spare.url });
  await desktop.key("ctrl+2");
  await desktop.clickOn(page, "#elsewhere");
  await until(async () => (await agent.do("tabs")).includes("is paused"), "the takeover");
  await agent.close();
  await until(() => page.ask("!document.querySelector('pillion-overlay')"), "the pill to go");
  await until(() => !spare.isOpen(), "the agent's other tab to close");
  assert.ok(isAlive(browser.process.pid));
  assert.equal(await browser.own.ask("draft.value"), "Private draft");
  assert.doesNotMatch(agent.transcript.join(), /Private/);
});
