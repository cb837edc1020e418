// `pillion doctor`, with each link broken in turn.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { BINARY, until, World } from "../support/world.js";

async function examine(world, env) {
  const { status, stdout } = await world.start(["doctor", "--json"], env).ended;
  const { ok, first_broken, checks } = JSON.parse(stdout);
  assert.equal(status, ok ? 0 : 1);
  return { first_broken, checks: Object.fromEntries(checks.map((check) => [check.name, check])) };
}

/** Returns the fix. */
async function breaksAt(world, link, said, env) {
  const { first_broken, checks } = await examine(world, env);
  assert.equal(first_broken, link, JSON.stringify(checks, null, 1));
  assert.match(`${checks[link].detail} ${checks[link].fix}`, said);
  return checks[link].fix;
}

const mend = (world, fix) =>
  execFileSync("sh", ["-c", fix], { env: { ...world.env, PATH: `${path.dirname(BINARY)}:${world.env.PATH}` } });
const script = (world, name, text) => {
  const file = world.write(`bin/${name}`, `#!/bin/sh\n${text}\n`);
  fs.chmodSync(file, 0o755);
  return file;
};

test("on the extension it names each broken link, and its command mends it", async (t) => {
  const world = World.of(t);
  const noSlots = { PILLION_VIA: "extension" };
  await breaksAt(world, "manifest", /pillion install$/, noSlots);
  const profile = path.join(world.dir, "my profile");
  const { manifests } = JSON.parse(
    world.pillion(["install", "--json", "--browser", "chromium", "--user-data-dir", profile]).stdout,
  );
  await breaksAt(world, "extension", /Load unpacked/, noSlots);

  const browser = await PersonsBrowser.start(world, { name: "my profile" });
  const host = path.join(world.home, "host/pillion-host");
  for (const [link, harm, said] of [
    ["manifest", () => fs.rmSync(manifests[0]), /is missing/],
    [
      "manifest",
      () => fs.writeFileSync(manifests[0], fs.readFileSync(manifests[0], "utf8").replace("://g", "://a")),
      /is damaged/,
    ],
    ["host", () => fs.rmSync(host), /is missing/],
    ["host", () => fs.chmodSync(host, 0o600), /does not start/],
    ["extension", () => fs.rmSync(path.join(world.home, "extension/pill.js")), /pill\.js is missing/],
  ]) {
    harm();
    mend(world, await breaksAt(world, link, said, noSlots));
  }
  world.write(".cursor/mcp.json", '{"mcpServers": {"pillion": {"command": "/gone/pillion"}}}');
  mend(world, await breaksAt(world, "client", /Cursor starts .gone/, noSlots));
  const { checks } = await examine(world);
  assert.deepEqual(
    Object.values(checks).map(({ status }) => status),
    Array(12).fill("ok"),
  );
  await until(async () => (await browser.tabs()).length === 1, "the doctor's tab to close");

  const preferences = path.join(profile, "Default/Preferences");
  browser.process.kill();
  await once(browser.process, "exit");
  await until(() => !world.hosts().length);
  await breaksAt(world, "socket", /start your browser/, noSlots);
  const saved = JSON.parse(fs.readFileSync(preferences, "utf8"));
  saved.extensions.settings[new URL(browser.origin).host].disable_reasons = [1];
  fs.writeFileSync(preferences, JSON.stringify(saved));
  await breaksAt(world, "extension", /switched off/, noSlots);

  const address = path.join(world.dir, "old.sock");
  const version = { protocol: 1, release: "0.0.1" };
  const greeting = Buffer.from(
    JSON.stringify({ host: version, extension: version, profile: { id: "old", browser: "chromium", names: [] } }),
  );
  const old = net.createServer((socket) =>
    socket.end(Buffer.concat([Buffer.from(Uint32Array.of(greeting.length).buffer), greeting])),
  );
  world.defer(() => old.close());
  await once(old.listen(address), "listening");
  world.write("pillion/run/old.json", JSON.stringify({ version: 1, address, pid: process.pid }));
  await breaksAt(world, "versions", /0\.0\.1.*reload button/, noSlots);
});

test("with no extension it checks the settings, the browser, a slot, the display and the vault", async (t) => {
  const world = World.of(t);
  const { status, stdout } = await world.start(["doctor"]).ended;
  assert.equal(status, 0);
  assert.match(stdout, /^skipped manifest[^]*^ok +round trip[^]*^note +client[^]*Nothing needs fixing/m);

  await breaksAt(world, "settings", /unset PILLION_MODE$/, { PILLION_MODE: "wild" });
  const nowhere = { PATH: world.dir, PILLION_BROWSER: "" };
  await breaksAt(world, "browser", /Found none of/, nowhere);
  await breaksAt(world, "browser", /This is WSL.*pillion.exe install/, {
    ...nowhere,
    WSL_DISTRO_NAME: "Debian",
    PILLION_VIA: "extension",
  });
  await breaksAt(world, "round_trip", /no libnss.* You should check/, {
    PILLION_BROWSER: script(world, "browser", "echo no libnss >&2; sleep 0.2; exit 1"),
  });

  // With its one slot held, the doctor starts no browser.
  world.env.PILLION_SLOTS = "1";
  await (await Agent.start(world)).do("connect");
  const PATH = `${path.dirname(script(world, "bw", `echo '{"status": "locked"}'`))}:${world.env.PATH}`;
  const { checks } = await examine(world, { DISPLAY: `${world.dir}/none:0`, BW_SESSION: "stale", PATH });
  assert.deepEqual(
    Object.values(checks).flatMap(({ name, status, fix }) => (status === "broken" ? [[name, fix]] : [])),
    [
      ["slots", "pillion slots"],
      ["display", "pillion config set display headless"],
      ["vault", "bw unlock --raw"],
    ],
  );
  world.write("pillion/secrets.json", "{");
  assert.match((await examine(world)).checks.vault.detail, /secrets.json is damaged/);

  for (const [file, said] of [
    ["snap/chromium/x", /Snap of chromium/],
    [".var/app/com.brave.Browser/x", /Flatpak of brave/],
  ]) {
    world.write(file, "");
    await breaksAt(world, "browser", said, nowhere);
  }
  world.write("pillion/config.toml", "slot = 3");
  assert.match(world.pillion(["doctor"]).stderr, /first broken link is settings. To mend it: edit .*config.toml/);
});
