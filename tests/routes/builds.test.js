// Pinned builds, and their installation from a local server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { Site } from "../support/site.js";
import { childrenOf, findBrowser, World } from "../support/world.js";

const sumOf = (bytes) => createHash("sha256").update(bytes).digest("hex");
const VERSION = /\d+(\.\d+){3}/.exec(
  execFileSync(findBrowser(), ["--version"], { stdio: ["ignore", "pipe", "ignore"] }),
)[0];
const list = (world, ...builds) => world.write("pillion/browser-builds.json", JSON.stringify({ version: 1, builds }));

test("a slot runs the pinned build or none, and a refusal names both sides", async (t) => {
  const world = World.of(t);
  const build = { id: "ours", browser: "chromium", version: VERSION };
  world.env.PILLION_BROWSER_BUILD = "ours";
  const agent = await Agent.start(world);
  assert.match(await agent.fails("BROWSER_UNAVAILABLE", "connect"), /"ours" is not listed. These are: chromium-/);
  for (const [change, cause, args] of [
    [{ version: VERSION.slice(0, -1) }, `is chromium ${VERSION.slice(0, -1)}, but .* says "Chromium ${VERSION}`],
    [{ browser: "firefox" }, 'is firefox .* says "Chromium'],
    [{ executable_sha256: sumOf("") }, `${sumOf("")}, but .* has ${sumOf(fs.readFileSync(findBrowser()))}`],
    [{}, "which is chromium, but firefox was asked for", { browser: "firefox" }],
    [{ id: "../ours" }, "needs an id of"],
    [{ sha256: sumOf("") }, "unknown field `sha256`"],
  ]) {
    list(world, { ...build, ...change });
    assert.match(await agent.fails("BROWSER_UNAVAILABLE", "connect", args), new RegExp(cause));
  }
  list(world, build);
  for (const via of ["extension", "attach", "remote"])
    assert.match(await agent.fails("UNSUPPORTED", "connect", { via }), /browser_build/);
  assert.deepEqual(childrenOf(agent.pid), []);

  await agent.do("connect");
  const status = JSON.parse(await agent.do("runtime_status"));
  assert.deepEqual(
    [status.browser_build, status.display, status.connections[0].browser_build, status.connections[0].display],
    ["ours", "auto", "ours", "headless"],
  );
});

test("only `browser install` downloads, and nothing is unpacked or run before its checksum holds", async (t) => {
  const world = World.of(t);
  const [site, ran] = [await Site.start(world), path.join(world.dir, "ran")];
  const script = `#!/bin/sh\necho "$0" > ${ran}\nexec ${findBrowser()} "$@"\n`;
  fs.chmodSync(world.write("source/chrome-linux/chrome", script), 0o755);
  const inSource = { cwd: path.join(world.dir, "source") };
  execFileSync("python3", ["-m", "zipfile", "-c", "../build.zip", "chrome-linux"], inSource);
  const archives = [
    execFileSync("tar", ["-cz", "chrome-linux"], inSource),
    fs.readFileSync(path.join(world.dir, "build.zip")),
  ];
  const files = archives.map((bytes) => site.route((_, response) => response.end(bytes)));
  const hop = site.route((_, response) => response.writeHead(302, { location: files[1].path }).end());
  const broken = site.route((_, response) =>
    response.writeHead(200, { "content-length": 99 }).write("x", () => response.destroy()),
  );
  const build = (id, url, sha256, more) => ({
    id,
    browser: "chromium",
    version: VERSION,
    archive: { url, sha256, executable: "chrome-linux/chrome" },
    ...more,
  });
  list(
    world,
    build("tar", files[0].url, sumOf(archives[0]), { executable_sha256: sumOf(script) }),
    build("zip", hop.url, sumOf(archives[1]).toUpperCase()),
    build("tampered", files[0].url, sumOf("other")),
    build("mislabelled", files[0].url, sumOf(archives[0]), { version: "1.0" }),
    build("gone", `${hop.url}0`, sumOf("")),
    build("broken", broken.url, sumOf("")),
  );
  const agent = await Agent.start(world, { env: { PILLION_BROWSER: "", PILLION_BROWSER_BUILD: "zip" } });
  assert.match(await agent.fails("BROWSER_UNAVAILABLE", "connect"), /pillion browser install zip/);
  assert.deepEqual(site.requests, []);

  const install = (id) => world.start(["browser", "install", id]).ended;
  for (const [id, status, cause] of [
    ["tampered", 1, `listed as ${sumOf("other")}, but the download has ${sumOf(archives[0])}`],
    ["gone", 1, "HTTP 404"],
    ["broken", 1, "broke off"],
    ["nothing", 2, "is not listed"],
    ["firefox-153.9.0esr", 1, "lists no archive"],
    ["mislabelled", 1, "is chromium 1.0, but"],
  ]) {
    assert.ok(!fs.existsSync(ran));
    const ended = await install(id);
    assert.deepEqual([ended.status, new RegExp(cause).test(ended.stderr)], [status, true], ended.stderr);
  }
  for (const id of ["tar", "zip", "zip"]) assert.match((await install(id)).stdout, new RegExp(`browser_build ${id}`));
  assert.deepEqual(
    [fs.readdirSync(path.join(world.home, "browsers")), hop.requests().length],
    [[".lock", "tar", "zip"], 1],
  );
  assert.match(world.pillion(["browser"]).stdout, /^zip .* installed\ntampered .* can be installed$/m);
  assert.match(await agent.open(site.page("Hello")), /text "Hello"/);
  assert.equal(fs.readFileSync(ran, "utf8").trim(), path.join(world.home, "browsers/zip/chrome-linux/chrome"));

  list(world, build("zip", hop.url, sumOf(archives[1]), { version: "1.0" }));
  assert.match(world.pillion(["browser"]).stdout, /^zip .* differs from its entry/m);
  const examined = world.pillion(["doctor"], { PILLION_BROWSER: "", PILLION_BROWSER_BUILD: "zip" });
  assert.match(examined.stderr, /first broken link is browser.*build/);
  world.write("pillion/browser-builds.json", '{"version": 2}');
  assert.match(world.pillion(["browser"]).stderr, /from a newer pillion\. You should update this one\./);
});
