// Machines that are not as a developer's: a browser's folder that cannot be read, and a browser under a policy.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { Site } from "../support/site.js";
import { BINARY, World } from "../support/world.js";

/** Root reads every file, unless it gives that power up. */
const HEEDING_MODES = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];

test("a browser's folder that cannot be read is named as the cause, by slots, attach, doctor and install", async (t) => {
  const world = World.of(t);
  const folder = path.join(world.dir, ".config/chromium");
  for (const name of ["Local State", "Default/Preferences"]) world.write(`.config/chromium/${name}`, "{}");
  assert.equal(world.pillion(["install", "--browser", "chromium", "--copy-logins"]).status, 0);
  // As on macOS, its files can be seen to exist, but it cannot be listed and they cannot be opened.
  for (const name of ["Local State", "Default/Preferences"]) fs.chmodSync(path.join(folder, name), 0);
  fs.chmodSync(folder, 0o100);
  world.defer(() => fs.chmodSync(folder, 0o700));
  const command = [...HEEDING_MODES, BINARY];
  const cause = /does not let pillion read \S+chromium\./;

  const agent = await Agent.start(world, { command });
  assert.match(await agent.fails("BROWSER_UNAVAILABLE", "connect", { via: "attach" }), cause);
  const connected = await agent.do("connect", { via: "managed" });
  assert.match(connected, /signed in nowhere/);
  assert.match(connected, cause);
  await agent.close();
  const copying = await Agent.start(world, { command, env: { PILLION_SLOT_PROFILE: "copy" } });
  assert.match(await copying.fails("BROWSER_UNAVAILABLE", "connect", { via: "managed" }), cause);

  [world.binary] = command;
  const pillion = (...args) => world.pillion([...command.slice(1), ...args]);
  const { checks } = JSON.parse(pillion("doctor", "--json").stdout);
  for (const name of ["extension", "slots"]) assert.match(checks.find((it) => it.name === name).detail, cause);
  assert.match(checks.find(({ name }) => name === "slots").fix, /permissions/);
  fs.chmodSync(path.join(world.dir, ".config"), 0o500);
  world.defer(() => fs.chmodSync(path.join(world.dir, ".config"), 0o700));
  assert.match(pillion("install", "--browser", "brave").stderr, /Could not write.*change its permissions/);
});

/** Runs a browser that sees these policies, and hides them from every other. */
function underPolicy(world, policy) {
  const folder = path.dirname(world.write("policies/managed/test.json", JSON.stringify(policy)));
  const mount = `mount -t tmpfs none /etc/chromium && ln -s "${path.dirname(folder)}" /etc/chromium/policies && exec "$@"`;
  // The user is root in that namespace. Chromium has the refusal behind a switch, which is off by default.
  const args = ["--no-sandbox", "--enable-features=ExtensionDebuggerStrictPolicyRestrictions"];
  return { wrapper: ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "-"], args };
}

for (const policy of [
  { DisableScreenshots: true },
  { ExtensionSettings: { "*": { runtime_blocked_hosts: ["*://*.bank.test"] } } },
]) {
  test(`a browser whose ${Object.keys(policy)} refuses the debugger is not answered with a new tab`, async (t) => {
    const world = World.of(t);
    const page = (await Site.start(world)).page("<h1>Hello</h1>");
    const browser = await PersonsBrowser.start(world, underPolicy(world, policy));
    const agent = await Agent.start(world);
    const refusal = await agent.fails("BROWSER_UNAVAILABLE", "navigate", { url: page.url });
    assert.match(refusal, /administrator of this browser[^]*chrome:\/\/policy/);
    assert.doesNotMatch(refusal, /new tab/);
    await agent.close();
    const { stdout } = await world.start(["doctor"], { PILLION_VIA: "extension" }).ended;
    assert.match(stdout, /BROKEN +round trip +The administrator/);
    assert.equal(page.requests().length, 0);
    await browser.quit();
  });
}
