// What a user has set up with the last release, opened by this one.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { audit, Desk } from "../support/batch.js";
import { PersonsBrowser } from "../support/browser.js";
import { RELEASED, until } from "../support/world.js";
import { DIST, freshMachine, serveDownloads } from "./release.js";

const PASSWORD = "correct horse 9";

test("an installation of 0.2.0 upgrades by the installer alone, with its login, its secret and its half-run batch", async (t) => {
  const { world, must } = freshMachine(t);
  world.binary = path.join(world.dir, ".local/bin/pillion");
  fs.cpSync(RELEASED, world.binary);
  const desk = (await Desk.start(world)).prepare(6);
  const signIn = desk.site.page("Signed in", { headers: { "set-cookie": "who=casey; Max-Age=86400; Path=/" } });
  const account = desk.site.page(
    ({ headers }) => `<h1>Cookie ${headers.cookie}</h1><input type="password" aria-label="Key">`,
  );
  const inSlot = (env) => Agent.start(world, { env: { PILLION_VIA: "managed", ...env } });

  await must([world.binary, "install", "--browser", "chromium", "--client", "claude-code"]);
  await must([world.binary, "config", "set", "action_timeout_ms", "7000"]);
  world.pillion(["secret", "set", "key", "--origin", new URL(account.url).origin], {}, { input: PASSWORD });
  const token = await must([world.binary, "token", "cursor"]);
  const browser = await PersonsBrowser.start(world, { developerMode: true });
  const old = await inSlot({ PILLION_SLOT_PROFILE: "persistent" });
  await old.open(signIn);
  await old.do("disconnect");
  await old.close();
  const batch = desk.start();
  desk.answer = ({ name }) => void (name === "n3" && batch.kill("SIGKILL"));
  await batch.ended;
  const logged = world.log("actions");

  await must(["sh", path.join(DIST, "install.sh")], { PILLION_DOWNLOAD_URL: await serveDownloads(world, DIST) });

  const { command } = JSON.parse(fs.readFileSync(path.join(world.dir, ".claude.json"))).mcpServers.pillion;
  const agent = await Agent.start(world, { command: [command] });
  await until(
    async () => !(await agent.attempt("navigate", { url: signIn.url })).failed,
    "the extension to renew itself",
    60_000,
  );
  assert.notEqual(world.hosts()[0].pid, browser.host.pid);
  assert.ok(!(await browser.tabs()).some(({ url }) => url.endsWith("welcome.html")));
  await agent.close();

  const slot = await inSlot();
  assert.match(await slot.open(account), /Cookie who=casey/);
  await slot.do("type", { target: "label=Key", secret: "key" });
  assert.equal(await account.ask("document.querySelector('input').value"), PASSWORD);
  await slot.close();
  const { said } = await desk.run();
  assert.deepEqual(desk.statuses(), ["done", "done", "uncertain", "done", "done", "done"], said);
  assert.deepEqual(audit(desk, 6), []);
  assert.deepEqual(world.log("actions").slice(0, logged.length), logged);
  assert.equal(await must([command, "token", "cursor"]), token);
  assert.match(await must([command, "config", "get", "action_timeout_ms"]), /7000/);
  await must([command, "doctor"]);
});
