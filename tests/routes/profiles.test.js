// Whose logins a slot has, and what becomes of them.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { Desk } from "../support/batch.js";
import { Desktop } from "../support/desktop.js";
import { startDebuggable } from "../support/remote.js";
import { Site } from "../support/site.js";
import { childrenOf, commandLineOf, findBrowser, isAlive, until, World } from "../support/world.js";

const DATABASE = `const database = new Promise((done) => { const request = indexedDB.open("auth");
  request.onupgradeneeded = () => request.result.createObjectStore("keys"); request.onsuccess = () => done(request.result) });`;
const SIGNED_IN = { cookie: "lasting=L1; session=S1", local: "T1", database: "K1" };
const SIGNED_OUT = { cookie: undefined, local: null, database: null };

/** A site that keeps a login in all four places where sites do. */
function account(site) {
  const login = site.page(
    `<script>${DATABASE} localStorage.token = "T1";
    const stored = database.then((it) => new Promise((done) => { const change = it.transaction("keys", "readwrite", { durability: "strict" });
      change.objectStore("keys").put("K1", 1); change.oncomplete = () => done(true) }))</script>`,
    { headers: { "set-cookie": ["lasting=L1; Max-Age=99999; HttpOnly", "session=S1; HttpOnly"] } },
  );
  const loginOf = async (agent) => {
    const check = site.page(`<script>${DATABASE}</script>`);
    await agent.open(check);
    const database = await check.ask(`database.then((it) => new Promise((done) =>
      it.transaction("keys").objectStore("keys").get(1).onsuccess = (event) => done(event.target.result ?? null)))`);
    return {
      cookie: check.requests()[0].headers.cookie,
      local: await check.ask("localStorage.getItem('token')"),
      database,
    };
  };
  return { login, loginOf };
}

function filesIn(folder) {
  const entries = fs
    .readdirSync(folder, { withFileTypes: true })
    .map((entry) => [entry, path.join(folder, entry.name)]);
  return entries.flatMap(([entry, at]) => (entry.isDirectory() ? filesIn(at) : entry.isFile() ? [at] : []));
}

function holding(folder, text) {
  return filesIn(folder).filter((file) => fs.existsSync(file) && fs.readFileSync(file).includes(text));
}

test("a copy has the logins of a running browser, none of its passwords or cards, and leaves it untouched", async (t) => {
  const world = World.of(t);
  const { login, loginOf } = account(await Site.start(world));
  const source = await startDebuggable(world, { url: login.url, name: "everyday" });
  const profile = path.join(source.dir, "Default");
  await login.ask("stored");
  // The browser saves its cookies every 30 s, or after 512 changes.
  await login.ask(
    "for (let n = 0; n < 300; n++) for (const age of [99, 0]) document.cookie = `c${n}=1; path=/elsewhere; max-age=${age}`",
  );
  const isSaved = (text, file) => holding(profile, text).some((at) => at.includes(file));
  await until(() => isSaved("lasting", "Cookies") && isSaved("T1", "Local"), "the browser to save");
  const installed = world.pillion(["install", "--browser", "chromium", "--user-data-dir", source.dir, "--copy-logins"]);
  assert.match(installed.stderr, /Slots will copy the logins/);

  const agent = await Agent.start(world, { env: { PILLION_VIA: "managed" } });
  assert.match(await agent.do("connect"), /with a copy of the user's logins/);
  assert.deepEqual(await loginOf(agent), SIGNED_IN);
  assert.deepEqual(
    await loginOf(await Agent.start(world, { env: { PILLION_VIA: "managed", PILLION_SLOT_PROFILE: "fresh" } })),
    SIGNED_OUT,
  );
  await agent.do("disconnect");
  assert.deepEqual(holding(path.join(world.home, "slots/0"), "lasting"), []);

  source.send("Browser.close").catch(() => {});
  await once(source.process, "exit");
  const secrets = [
    "Login Data",
    "Login Data For Account",
    "Web Data",
    "History",
    "IndexedDB/chrome-extension_a_0.indexeddb.leveldb/1.ldb",
  ];
  secrets.forEach((name) => world.write(`everyday/Default/${name}`, "NEVER-COPIED"));
  const stamps = () => filesIn(source.dir).map((file) => [file, fs.statSync(file).ctimeMs]);
  const before = stamps();
  assert.deepEqual(await loginOf(agent), SIGNED_IN);
  assert.deepEqual(holding(path.join(world.home, "slots"), "NEVER-COPIED"), []);
  await agent.close();
  assert.deepEqual(stamps(), before);

  world.write("everyday/Default/Cookies", "v11 v11");
  assert.match(
    await (await Agent.start(world)).do("connect", { via: "managed" }),
    /none of the user's logins[^]*signed in nowhere.*keyring.*slots open/,
  );
});

test("a login by hand makes a slot persistent: agents prefer it, no copy overwrites it, and a batch clones it", async (t) => {
  const desk = await Desk.of(t);
  const { world } = desk;
  const { login, loginOf } = account(desk.site);
  const desktop = await Desktop.start(world);
  const opening = world.start(["slots", "open", "2", login.url]);
  await login.ask("stored");
  assert.equal(await login.ask("navigator.webdriver"), false);
  assert.doesNotMatch(commandLineOf(childrenOf(opening.pid)[0]), /remote-debugging/);
  await until(async () => (await desktop.key("ctrl+shift+w"), opening.exitCode !== null), "the browser to close");
  assert.equal((await opening.ended).status, 0);

  world.write("everyday/Default/Preferences", "{}");
  Object.assign(world.env, {
    PILLION_DISPLAY: "headless",
    PILLION_SLOT_PROFILE: "copy",
    PILLION_SOURCE_PROFILE: path.join(world.dir, "everyday"),
  });
  const agent = await Agent.start(world);
  assert.match(await agent.do("connect"), /slot 2 .*its own persistent logins/);
  assert.deepEqual(await loginOf(agent), SIGNED_IN);
  assert.equal(login.requests().length, 1, "the last session's tab was opened again");
  await agent.close();

  const cookies = [];
  desk.extra = (_, { headers }) => (cookies.push(headers.cookie), "");
  const { status, said } = await desk.prepare(4).run(["--from-slot", "2", "--slots", "2"]);
  assert.deepEqual([status, cookies], [0, Array(4).fill(SIGNED_IN.cookie)], said);
  assert.match(world.pillion(["slots", "reset", "2"]).stdout, /empty/);
  assert.deepEqual(holding(path.join(world.home, "slots"), "lasting"), []);
});

test("a login in a persistent slot outlives its server, however that ends, and no other browser may open it", async (t) => {
  const world = World.of(t);
  world.env.PILLION_SLOT_PROFILE = "persistent";
  const { login, loginOf } = account(await Site.start(world));
  const endings = [(agent) => agent.close(), (agent) => process.kill(agent.pid, "SIGKILL")];
  for (const end of endings) {
    world.pillion(["slots", "reset", "0"]);
    const first = await Agent.start(world);
    await first.open(login);
    await login.ask("stored");
    await end(first);
    await until(() => !isAlive(first.pid));
    const next = await Agent.start(world);
    assert.deepEqual(await loginOf(next), SIGNED_IN);
    await next.close();
  }

  const other = world.write("other-build", `#!/bin/sh\nexec ${findBrowser()} "$@"\n`);
  fs.chmodSync(other, 0o755);
  for (const env of [{ PILLION_BROWSER: other }, { PILLION_BROWSER_ARGS: "--password-store=kwallet5" }]) {
    const agent = await Agent.start(world, { env });
    assert.match(await agent.fails("BROWSER_UNAVAILABLE", "connect"), /could lose those logins, so it was not started/);
  }

  const intruder = await startDebuggable(world, { name: "pillion/slots/0/profile", args: ["--restore-last-session"] });
  const agent = await Agent.start(world);
  assert.match(
    await agent.fails("BROWSER_UNAVAILABLE", "connect"),
    new RegExp(`Another browser \\(pid ${intruder.process.pid}\\)`),
  );
  assert.ok(isAlive(intruder.process.pid));
  intruder.process.kill("SIGKILL");
  assert.equal((await loginOf(agent)).cookie, SIGNED_IN.cookie);
});

test("a slot is never launched on the everyday profile", async (t) => {
  const world = World.of(t);
  const everyday = path.dirname(world.write(".config/chromium/Local State", "{}"));
  const args = JSON.stringify([...JSON.parse(world.env.PILLION_BROWSER_ARGS), `--user-data-dir=${everyday}`]);
  const agent = await Agent.start(world, { env: { PILLION_SLOT_PROFILE: "persistent", PILLION_BROWSER_ARGS: args } });
  await agent.do("connect");
  fs.mkdirSync(path.join(world.home, "slots/1"), { recursive: true });
  fs.symlinkSync(everyday, path.join(world.home, "slots/1/profile"));
  assert.match(await agent.fails("BROWSER_UNAVAILABLE", "connect", { slot: 1 }), /never launches on one/);
  assert.equal(world.pillion(["slots", "reset", "1"]).status, 0);
  assert.deepEqual(
    fs.readdirSync(everyday).filter((name) => name !== "Crash Reports"),
    ["Local State"],
  );
});
