// Each package is installed as a user would, and runs. `./dev packages` runs this as a user other than root.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { Site } from "../support/site.js";
import { inTerminal } from "../support/terminal.js";
import { childrenOf, isAlive, ROOT, until } from "../support/world.js";
import { DIST, freshMachine, npmPackages, released, serveDownloads } from "./release.js";

const runsDemo = async ({ must }, binary) => assert.match(await must([binary, "demo"]), /server received the booking/);
const spoil = (url, bytes) => (/\.(gz|zip)$/.test(url) ? Buffer.concat([bytes, Buffer.from("x")]) : bytes);

test("npm installs it with no script and no download, and the launcher passes on signals and the exit status", async (t) => {
  const machine = freshMachine(t);
  const { world, run, must } = machine;
  await must(["npm", "install", "--global", "--prefix", "npm", "--ignore-scripts", ...npmPackages()]);
  world.binary = path.join(world.dir, "npm/bin/pillion");
  await runsDemo(machine, world.binary);
  assert.equal((await run([world.binary, "--no-such-option"])).status, 2);
  const server = world.start(["mcp", "--http", "0"]);
  await until(() => server.said.stdout.includes("Bearer"));
  const [binary] = childrenOf(server.pid);
  server.kill();
  await server.ended;
  assert.ok(!isAlive(binary));

  await must(["npm", "install", "--global", "--prefix", "alone", "--omit=optional", npmPackages()[0]]);
  assert.match(
    (await run(["alone/bin/pillion"])).said,
    /pillion-mcp-linux-\w+, which holds the binary, is not installed/,
  );
});

test("one npx command and the browser's own steps lead to the agent's first page, and npm's cache may then go", async (t) => {
  assert.notEqual(process.getuid(), 0);
  const { world } = freshMachine(t);
  const settings = world.write(".claude.json", "{}");
  const packages = npmPackages().map((file) => `--package=${file}`);
  const terminal = inTerminal(world, ["npx", "--yes", ...packages, "pillion", "install"]);
  await terminal.answer("Add pillion to Claude Code?", "\n");
  await terminal.shows("Waiting for the extension");
  const folder = /and choose\s+(\S+)/.exec(terminal.screen)[1];
  const start = () => PersonsBrowser.launch(world, folder, { name: ".config/chromium" });
  const browser = await start();
  assert.equal(await terminal.ended, 0, terminal.screen);
  assert.match(terminal.screen, /The extension has connected/);

  await browser.quit();
  fs.rmSync(path.join(world.dir, ".npm"), { recursive: true });
  await start();
  await until(() => world.hosts().length);
  const agent = await Agent.start(world, {
    command: [JSON.parse(fs.readFileSync(settings)).mcpServers.pillion.command],
  });
  assert.match(await agent.do("connect"), /chromium \(profile/);
  assert.match(await agent.open((await Site.start(world)).page("<h1>First page</h1>")), /First page/);
});

test("the shell installer takes only what matches its checksum, and in a terminal goes on to pillion install", async (t) => {
  const machine = freshMachine(t);
  const { world, run, must } = machine;
  const [good, bad] = [await serveDownloads(world, DIST), await serveDownloads(world, DIST, spoil)];
  const [line, binary] = [
    ["sh", "-c", `curl -fsSL ${good}/install.sh | sh`],
    path.join(world.dir, ".local/bin/pillion"),
  ];
  for (const [url, cause] of [
    [bad, /does not match its checksum/],
    ["http://127.0.0.1:1", /Could not download/],
  ]) {
    const { status, said } = await run(line, { PILLION_DOWNLOAD_URL: url });
    assert.deepEqual([status, cause.test(said), fs.existsSync(binary)], [1, true, false], said);
  }
  assert.match(await must(line, { PILLION_DOWNLOAD_URL: good }), /Add \S+ to your PATH[^]*Now run/);
  await runsDemo(machine, binary);
  const terminal = inTerminal(world, ["sh", "-c", `${line[2]} -s -- --no-wait`], { PILLION_DOWNLOAD_URL: good });
  assert.equal(await terminal.ended, 0, terminal.screen);
  assert.match(terminal.screen, /Registered pillion with chromium/);
});

test("the PowerShell installer takes only what matches its checksum", async (t) => {
  const pwsh = process.env.PATH.split(":")
    .map((at) => path.join(at, "pwsh"))
    .find(fs.existsSync);
  const { world, run, must } = freshMachine(t);
  const target = "x86_64-pc-windows-msvc";
  const name = `pillion-${JSON.parse(fs.readFileSync(released(/^server\.json$/))).version}-${target}`;
  world.write("pillion.exe", "A stand-in for the binary");
  await must(["python3", "-m", "zipfile", "-c", `${name}.zip`, "pillion.exe"]);
  const checksum = createHash("sha256").update(fs.readFileSync(path.join(world.dir, `${name}.zip`)));
  world.write(`SHA256SUMS-${target}`, `${checksum.digest("hex")}  ${name}.zip\n`);
  const folder = path.join(world.dir, "my [tools]");
  const install = async (change) =>
    run([pwsh, "-NoProfile", "-Command", `Get-Content -Raw '${DIST}/install.ps1' | Invoke-Expression`], {
      PILLION_DOWNLOAD_URL: await serveDownloads(world, world.dir, change),
      PILLION_BIN_DIR: folder,
      POWERSHELL_TELEMETRY_OPTOUT: "1",
      POWERSHELL_UPDATECHECK: "Off",
    });
  assert.match((await install(spoil)).said, /does not match its checksum/);
  assert.ok(!fs.existsSync(folder));
  for (const _ of ["first", "again"]) assert.match((await install()).said, /Installed pillion/);
  assert.deepEqual(fs.readdirSync(folder), ["pillion.exe"]);
});

test("dpkg installs the .deb, whose binary asks for a C library of 2012", async (t) => {
  const machine = freshMachine(t);
  const { world, must } = machine;
  // dpkg checks the dependencies against this machine's packages, and writes only below the scratch folder.
  world.write("root/var/lib/dpkg/status", fs.readFileSync("/var/lib/dpkg/status"));
  for (const name of ["info", "updates"]) fs.mkdirSync(path.join(world.dir, "root/var/lib/dpkg", name));
  const [root, file] = [path.join(world.dir, "root"), released(/\.deb$/)];
  await must(["dpkg", `--root=${root}`, "--force-not-root", "--no-triggers", "--log=dpkg.log", "--install", file]);
  await runsDemo(machine, path.join(root, "usr/bin/pillion"));
  assert.equal(await must(["dpkg-deb", "--field", file, "Depends"]), "libc6 (>= 2.17)\n");
});

test("what cargo install --git has built runs the demo", async (t) => {
  const machine = freshMachine(t);
  const binary = path.join(machine.world.dir, ".cargo/bin/pillion");
  fs.cpSync(path.join(ROOT, "target/from-git/bin/pillion"), binary);
  await runsDemo(machine, binary);
});
