// The container's entry point, run as the image runs it: under tini, as a user who is not root.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { Site } from "../support/site.js";
import { BINARY, descendantsOf, isAlive, ROOT, until, World } from "../support/world.js";

const IS_ROOT = process.getuid() === 0;
const UID = IS_ROOT ? 10001 : process.getuid();

/** Lays out the image's files in a world, and gives its entry point. */
function entryPoint(world) {
  const start = world.write("bin/pillion-start", fs.readFileSync(path.join(ROOT, "manifests/docker/start.sh")));
  fs.chmodSync(start, 0o755);
  fs.copyFileSync(BINARY, path.join(world.dir, "bin/pillion"));
  if (IS_ROOT) fs.chownSync(world.dir, UID, UID);
  Object.assign(world.env, { PATH: `${path.dirname(start)}:/usr/bin:/bin`, PILLION_BROWSER: "firefox" });
  const asUser = IS_ROOT ? ["setpriv", `--reuid=${UID}`, `--regid=${UID}`, "--clear-groups"] : [];
  return [...asUser, "tini", "-s", "--", start];
}

test("the entry point serves MCP with Firefox on Xvfb as a plain user, and ends all on a stop", async (t) => {
  const world = World.of(t);
  const command = entryPoint(world);
  const [site, agent] = [
    await Site.start(world),
    await Agent.start(world, { command, env: { PILLION_DISPLAY: "virtual" } }),
  ];
  const page = site.page(`<button onclick="saw.push(navigator.userAgent)">Go</button>`);
  await agent.open(page);
  await agent.do("click", { target: 'button "Go"' });
  assert.match(String(await page.saw()), /Firefox/);
  const family = descendantsOf(agent.pid);
  const userOf = (pid) => Number(/^Uid:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
  assert.deepEqual([...new Set(family.filter(isAlive).map(userOf))], [UID]);
  process.kill(agent.pid, "SIGTERM");
  await until(() => !family.some(isAlive), "pillion, Firefox and Xvfb to end");
});

test("the entry point passes arguments on, and names a home that it cannot write to", (t) => {
  const world = World.of(t);
  const [program, ...args] = entryPoint(world);
  const run = (env) => spawnSync(program, [...args, "--version"], { env: { ...world.env, ...env }, encoding: "utf8" });
  assert.match(run().stdout, /^pillion \d/);
  const volume = path.join(world.dir, "volume");
  fs.mkdirSync(volume, { mode: 0o555 });
  const { status, stdout, stderr } = run({ PILLION_HOME: volume });
  assert.deepEqual([status, stdout, stderr.includes(`User ${UID} cannot write to ${volume}`)], [1, "", true]);
});
