// From `pillion install` to the agent's first page: the questions, the wait, the welcome page, and a store's extension.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { Site } from "../support/site.js";
import { inTerminal } from "../support/terminal.js";
import { BINARY, until, World } from "../support/world.js";

const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const welcomePages = async (browser) => (await browser.targets()).filter(({ url }) => url.endsWith("/welcome.html"));

async function welcomeIn(browser) {
  const [{ url }] = await until(async () => (await welcomePages(browser)).length && welcomePages(browser));
  const evaluate = await browser.stayIn(url);
  const text = () => evaluate("document.body?.innerText ?? ''");
  return { id: new URL(url).host, text, says: (words) => until(async () => words.test(await text()), `${words}`) };
}

test("in a terminal, install asks about each client that it finds, and waits until the extension has connected", async (t) => {
  const world = World.of(t);
  const [cursor, gemini] = [world.write(".cursor/mcp.json", "{}"), world.write(".gemini/settings.json", "{}")];
  const command = [BINARY, "install", "--browser", "chromium", "--user-data-dir", path.join(world.dir, "profile")];
  const terminal = inTerminal(world, ["env", `PATH=${world.dir}`, ...command]);
  await terminal.answer("Add pillion to Cursor? [Y/n]", "n\n");
  await terminal.answer("Add pillion to Gemini CLI? [Y/n]", "\n");
  await terminal.shows("Waiting for the extension");
  assert.match(terminal.screen, /Load unpacked[^]*Ctrl\+L[^]*Restart Gemini CLI/);
  assert.deepEqual([readJson(cursor), terminal.screen.includes("Codex"), terminal.isRunning()], [{}, false, true]);

  const browser = await PersonsBrowser.launch(world, path.join(world.home, "extension"));
  assert.equal(await terminal.ended, 0);
  assert.match(terminal.screen, /The extension has connected, in chromium/);
  const welcome = await welcomeIn(browser);
  await welcome.says(/\nConnected\n[^]*puzzle piece[^]*Hand back[^]*ask:/);
  assert.doesNotMatch(await welcome.text(), /npx/);
  const forBrave = world.start(["install", "--browser", "brave", "--wait"]);
  await until(() => forBrave.said.stderr.includes("Waiting for the extension"));

  const agent = await Agent.start(world, { command: [readJson(gemini).mcpServers.pillion.command] });
  assert.match(await agent.open((await Site.start(world)).page("<h1>First page</h1>")), /First page/);
  await agent.close();

  await browser.quit();
  await until(() => !world.hosts().length);
  const again = await PersonsBrowser.launch(world, path.join(world.home, "extension"));
  await until(() => world.hosts().length);
  assert.deepEqual(await welcomePages(again), []);
  assert.equal(forBrave.exitCode, null, forBrave.said.stdout);
});

test("install keeps what a client writes during its questions, and passes over a client that it cannot change", async (t) => {
  const world = World.of(t);
  for (const name of ["Local State", "Default/Preferences"]) world.write(`.config/chromium/${name}`, "{}");
  const claude = world.write(".claude.json", "{}");
  const own = `[mcp_servers.pillion]\ncommand = "${BINARY}"\nenv = { PILLION_HOME = "${world.home}" }\n`;
  const codex = world.write(".codex/config.toml", own);
  world.write(".cursor/mcp.json", '{"mcpServers": {"pillion": {"command": "npx"}}}');
  const command = [BINARY, "install", "--browser", "chromium", "--no-wait"];
  const terminal = inTerminal(world, ["env", `PATH=${world.dir}`, ...command]);
  await terminal.answer("Add pillion to Claude Code?", "\n");
  await terminal.answer("Codex will not ask before it calls pillion", "n\n");
  await terminal.shows("a copy of your logins");
  fs.writeFileSync(claude, '{"meanwhile": 1}');
  await terminal.answer("never copied", "n\n");
  assert.equal(await terminal.ended, 0, terminal.screen);
  assert.match(terminal.screen, /mcp\.json was left as it is, since its entry pillion runs something else/);
  assert.deepEqual([Object.keys(readJson(claude)), fs.readFileSync(codex, "utf8")], [["meanwhile", "mcpServers"], own]);
});

test("with no terminal, install changes no client unasked, names those that it finds, and does not wait", (t) => {
  const world = World.of(t);
  const file = world.write(".codex/config.toml", "");
  const { status, stdout } = world.pillion(["install", "--browser", "chromium"], { PATH: world.dir });
  assert.deepEqual([status, fs.readFileSync(file, "utf8")], [0, ""]);
  assert.match(stdout, /`pillion install --client codex` does that/);
});

test("a store's extension that comes first says how to get the binary, and then works under its own id", async (t) => {
  const [world, elsewhere] = [World.of(t), World.of(t)];
  elsewhere.pillion(["install", "--browser", "chromium"]);
  // With no key the browser gives it another id, as a store does.
  const folder = path.join(elsewhere.home, "extension");
  const manifest = path.join(folder, "manifest.json");
  fs.writeFileSync(manifest, JSON.stringify({ ...readJson(manifest), key: undefined }));
  const browser = await PersonsBrowser.launch(world, folder);
  const welcome = await welcomeIn(browser);
  await welcome.says(/Not connected[^]*not registered[^]*npx pillion-mcp install/);

  const install = ["install", "--json", "--browser", "chromium", "--user-data-dir", browser.dir];
  assert.match(world.pillion([...install, "--extension-id", "nonsense"]).stderr, /32 letters/);
  const { stdout, stderr } = await world.start([...install, "--extension-id", welcome.id, "--wait"]).ended;
  assert.match(stderr, /has connected, in chromium \(profile "[^"]+", id/);
  await welcome.says(/\nConnected\n/);
  const { manifests, extension_id } = JSON.parse(stdout);
  world.pillion(install);
  const origins = [extension_id, welcome.id].map((id) => `chrome-extension://${id}/`);
  assert.deepEqual(readJson(manifests[0]).allowed_origins, origins);
  const doctor = await world.start(["doctor"], { PILLION_VIA: "extension" }).ended;
  assert.equal(doctor.status, 0, doctor.stdout);
});

test("a binary from a package of Node's leaves a copy that outlasts the package, and uninstall removes that", async (t) => {
  const world = World.of(t);
  world.binary = path.join(world.dir, "cache/node_modules/pillion");
  fs.cpSync(BINARY, world.binary);
  const { stderr } = world.pillion(["install", "--browser", "chromium", "--client", "cursor"], { PATH: world.dir });
  fs.rmSync(path.join(world.dir, "cache"), { recursive: true });
  world.binary = readJson(path.join(world.dir, ".cursor/mcp.json")).mcpServers.pillion.command;
  assert.ok(stderr.includes(`add ${path.dirname(world.binary)} to your PATH`), stderr);
  assert.equal(world.pillion(["uninstall"]).status, 0);
  assert.ok(!fs.existsSync(world.home));
});

test("in WSL, a client gets the Windows binary", (t) => {
  const world = World.of(t);
  const binary = world.write("c/Programs/pillion.exe", "");
  fs.chmodSync(binary, 0o755);
  const inWsl = { WSL_DISTRO_NAME: "Debian", PATH: `${world.env.PATH}:${path.dirname(binary)}` };
  assert.ok(world.pillion(["install"], inWsl).stdout.includes(`claude mcp add --scope user pillion -- ${binary}\n`));
  assert.match(
    world.pillion(["install", "--client", "cursor"], inWsl).stdout,
    /`pillion.exe install`[^]*Restart Cursor/,
  );
  assert.equal(world.pillion(["install", "--copy-logins"], inWsl).status, 2);
  const { pillion } = readJson(path.join(world.dir, ".cursor/mcp.json")).mcpServers;
  assert.deepEqual([pillion, fs.existsSync(world.home)], [{ type: "stdio", command: binary }, false]);
});
