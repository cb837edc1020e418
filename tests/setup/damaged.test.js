// Stored files that are cut short, empty, garbage or a folder, and what a copy of the logins leaves out.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { Desk } from "../support/batch.js";
import { startRoute } from "../support/routes.js";
import { Site } from "../support/site.js";
import { until, World } from "../support/world.js";

const MANIFEST = "NativeMessagingHosts/app.pillion.host.json";
const read = (file) => fs.readFileSync(file, "utf8");

const DAMAGES = {
  "cut short": (file) => fs.truncateSync(file, Math.floor(fs.statSync(file).size / 2)),
  empty: (file) => fs.writeFileSync(file, ""),
  garbage: (file) => fs.writeFileSync(file, Buffer.from([0xff, 0, 0x7b, 0x22, 0xc3])),
  "a folder": (file) => {
    fs.rmSync(file);
    fs.mkdirSync(file);
  },
};

/** Installs for Chromium's usual folder and for two clients. */
function install(t) {
  const world = World.of(t);
  const claude = world.write(".claude.json", JSON.stringify({ mcpServers: { other: { command: "other" } } }));
  assert.equal(world.pillion(["install", "--browser", "chromium", "--client", "claude-code,codex"]).status, 0);
  const manifest = path.join(world.dir, ".config/chromium", MANIFEST);
  assert.ok(fs.existsSync(manifest));
  return { world, claude, manifest, record: path.join(world.home, "install.json") };
}

const RECORD_DAMAGES = { ...DAMAGES, missing: fs.rmSync, "an empty object": (file) => fs.writeFileSync(file, "{}") };
for (const [name, damage] of Object.entries(RECORD_DAMAGES))
  test(`uninstall finds what is registered when install.json is ${name}`, (t) => {
    const { world, claude, manifest, record } = install(t);
    const foreign = [
      world.write(`.config/vivaldi/${MANIFEST}`, read(manifest).replace(world.home, "/elsewhere")),
      world.write(".cursor/mcp.json", `{"mcpServers":{"pillion":{"command":"pillion"}}}`),
    ];
    const before = foreign.map(read);
    damage(record);
    const { status, stdout } = world.pillion(["uninstall"]);
    assert.deepEqual([manifest, world.home].filter(fs.existsSync), []);
    assert.deepEqual(Object.keys(JSON.parse(read(claude)).mcpServers), ["other"]);
    assert.doesNotMatch(read(path.join(world.dir, ".codex/config.toml")), /pillion/);
    assert.deepEqual(foreign.map(read), before);
    assert.match(stdout, /install\.json is (damaged|missing).*cannot know.*--user-data-dir/);
    assert.equal(status, 0);
  });

test("uninstall follows a path that is cut in the middle, and removes a damaged manifest of its own", (t) => {
  const world = World.of(t);
  const [folder, record] = [path.join(world.dir, "own folder"), path.join(world.home, "install.json")];
  world.pillion(["install", "--user-data-dir", folder]);
  fs.truncateSync(record, read(record).indexOf("MessagingHosts"));
  assert.ok(world.pillion(["uninstall"]).stdout.includes(`Removed ${path.join(folder, MANIFEST)}`));
  assert.deepEqual(fs.readdirSync(folder), []);

  for (const damaged of [[path.join(folder, MANIFEST)], [path.join(folder, MANIFEST), record]]) {
    world.pillion(["install", "--user-data-dir", folder]);
    damaged.forEach(DAMAGES["cut short"]);
    world.pillion(["uninstall"]);
    assert.deepEqual(fs.readdirSync(folder), []);
  }
});

test("install keeps a damaged record, and the new one lists the earlier registrations", (t) => {
  const { world, claude, manifest, record } = install(t);
  DAMAGES["cut short"](record);
  const damaged = read(record);
  assert.match(world.pillion(["doctor"]).stdout, /BROKEN.*install\.json is damaged/);
  assert.match(world.pillion(["install", "--browser", "edge"]).stderr, /install\.json was damaged/);
  assert.equal(read(`${record}.damaged-1`), damaged);
  assert.ok([manifest, claude].every((file) => read(record).includes(file)));
  assert.match(world.pillion(["uninstall"]).stdout, /was damaged once/);
  assert.deepEqual([manifest, record, `${record}.damaged-1`].filter(fs.existsSync), []);
});

test("install names what stands in the way of its files", (t) => {
  const world = World.of(t);
  world.write("pillion/extension", "");
  const { status, stderr } = world.pillion(["install", "--browser", "chromium"]);
  assert.match(stderr, /extension is a file, and should be a folder\. Move it away/);
  assert.equal(status, 1);
});

test("damaged secrets and tokens are refused and kept, and a purge says what may be left", (t) => {
  for (const damage of Object.values(DAMAGES)) {
    const world = World.of(t);
    const run = (args) => world.pillion(args, {}, { input: "hunter22", timeout: 20_000 });
    const commands = {
      "secrets.json": ["secret", "set", "a", "--origin", "https://a.test"],
      "tokens.json": ["token", "a"],
      "proxy.json": ["proxy"],
    };
    world.write("pillion/proxy.json", JSON.stringify({ version: 1, token: "a".repeat(43) }));
    for (const [name, args] of Object.entries(commands)) {
      const file = path.join(world.home, name);
      if (!fs.existsSync(file)) assert.equal(run(args).status, 0);
      damage(file);
      const { mtimeMs, ino } = fs.statSync(file);
      const { status, stderr } = run(args);
      assert.ok(status === 1 && stderr.includes(file) && /delete it|move it away/i.test(stderr), stderr);
      assert.deepEqual([fs.statSync(file).mtimeMs, fs.statSync(file).ino], [mtimeMs, ino]);
    }
    assert.match(run(["uninstall", "--purge"]).stderr, /may still be in the system's keyring/);
  }
});

/** Damages slots 0 to 4, each in its own way. Returns the files that stand for their logins. */
function damageSlots(world) {
  const logins = Object.values(DAMAGES).map((damage, slot) => {
    damage(world.write(`pillion/slots/${slot}/persistent.json`, `{"version":1,"browser":"/b","key_store":"basic"}`));
    return world.write(`pillion/slots/${slot}/profile/Default/Cookies`, "logins");
  });
  world.write("pillion/slots/4", "a file");
  return logins;
}

test("an automatic pick passes over damaged slots and says so, and a named slot reports its damage", async (t) => {
  const world = World.of(t);
  const [site, logins] = [await Site.start(world), damageSlots(world)];
  for (const name of ["holder.json", "release"]) world.write(`pillion/slots/5/${name}/stray`, "");
  const agent = await Agent.start(world);
  const reply = await agent.open(site.page("Hello"));
  assert.match(
    reply,
    /"Hello"[^]*Slot 0 was passed over.*persistent\.json is damaged[^]*Slot 4 was passed over.*is a file/,
  );
  assert.deepEqual(
    world
      .slots()
      .map(({ state }) => state)
      .slice(0, 7),
    [...Array(5).fill("damaged"), "held", "free"],
  );
  assert.match(await agent.fails("BROWSER_UNAVAILABLE", "connect", { slot: 1 }), /persistent\.json is damaged/);
  assert.match(await agent.fails("BROWSER_UNAVAILABLE", "connect", { slot: 4 }), /is a file.*Move it away/);
  const second = await Agent.start(world, { env: { PILLION_SLOTS: "6" } });
  assert.match(await second.fails("NO_FREE_SLOT", "connect"), /Taken: slot 5 by.*Slot 0 was passed over/);
  assert.deepEqual(logins.map(read), Array(4).fill("logins"));
});

test("a batch passes over damaged slots too", async (t) => {
  const desk = (await Desk.of(t)).prepare(1);
  const logins = damageSlots(desk.world);
  const { status, said } = await desk.run([], { PILLION_SLOT_PROFILE: "persistent" });
  assert.deepEqual([status, desk.names()], [0, ["n1"]], said);
  assert.match(said, /Note: Slot 0 was passed over[^]*Note: Slot 4 was passed over/);
  assert.deepEqual(logins.map(read), Array(4).fill("logins"));
});

test("a profile that has lost its record is not deleted unasked", (t) => {
  const world = World.of(t);
  const logins = world.write("pillion/slots/0/profile/Default/Cookies", "logins");
  assert.match(world.pillion(["uninstall", "--purge"]).stdout, /profiles stay/);
  assert.equal(read(logins), "logins");
});

for (const out of ["out.jsonl", "out.csv"])
  test(`a journal that has lost entries of ${out} submits no row again`, async (t) => {
    const desk = (await Desk.of(t)).prepare(2);
    assert.equal((await desk.run(["--out", out])).status, 0);
    const journal = path.join(desk.world.dir, `${out}.journal`);
    fs.truncateSync(journal, read(journal).indexOf('"row":2'));
    const results = desk.read(out);
    const { status, said } = await desk.run(["--out", out]);
    assert.deepEqual([status, desk.names(), desk.read(out)], [1, ["n1", "n2"], results]);
    assert.match(said, /has lost entries.*row 2/);
  });

test("damaged logs and a file in the place of run/ lose no new entry", async (t) => {
  const world = World.of(t);
  const actions = world.write("pillion/logs/actions.jsonl", '{"version":1,"ti');
  world.write("pillion/logs/browser-events.jsonl/stray", "kept");
  world.write("pillion/run", "");
  const agent = await Agent.start(world);
  await agent.open((await Site.start(world)).page("Hello"));
  assert.equal(JSON.parse(read(actions).split("\n")[1]).tool, "browser_navigate");
  assert.ok(world.log("browser-events").some(({ event }) => event === "navigation"));
  assert.equal(read(path.join(world.home, "logs/browser-events.jsonl.damaged-1/stray")), "kept");
  await until(() => fs.existsSync(path.join(world.home, "run/servers")));
});

test("a browser is reached although its announcement and install.json are damaged", async (t) => {
  const { world, open } = await startRoute("extension");
  t.after(() => world.close());
  const run = path.join(world.home, "run");
  await until(() => world.hosts().length);
  for (const name of fs.readdirSync(run).filter((name) => name.endsWith(".json"))) DAMAGES.empty(path.join(run, name));
  fs.mkdirSync(path.join(run, "folder.json"));
  DAMAGES["cut short"](path.join(world.home, "install.json"));
  assert.match((await open("Hello")).reply, /"Hello"/);
});

test("a copy of the logins names the site whose database it leaves out", async (t) => {
  const world = World.of(t);
  world.write("everyday/Default/Preferences", "{}");
  fs.truncateSync(world.write("everyday/Default/IndexedDB/https_mail.test_0.indexeddb.leveldb/1.ldb", ""), 65 << 20);
  const agent = await Agent.start(world, { env: { PILLION_SOURCE_PROFILE: path.join(world.dir, "everyday") } });
  assert.match(await agent.do("connect"), /lacks .* over 64 MB: "https_mail\.test_0"/);
});
