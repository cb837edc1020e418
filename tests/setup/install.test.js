// The entries for MCP clients, upgrades, and what `uninstall` leaves.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { Site } from "../support/site.js";
import { BINARY, ROOT, until, World } from "../support/world.js";

const ALL = ["install", "--browser", "chromium", "--client", "claude-code,codex,cursor,vscode"];
const read = (file) => fs.readFileSync(file, "utf8");
const command = fs.realpathSync(BINARY);

test("install writes each client's entry beside what its file holds, and uninstall takes out just that", async (t) => {
  const world = World.of(t);
  const before = {
    ".claude.json": '{\n  "big": 12345678901234567890123,\n  "projects": { "/cut \\ud83d": { "mcpServers": {} } }\n}',
    ".codex/config.toml": '\ufeff# Mine\r\nmodel = "x"  # chosen\r\n\r\n[mcp_servers.other]\r\ncommand = "other"\r\n',
    ".config/Code/User/mcp.json":
      '\ufeff{\r\n\t// Mine\r\n\t"servers": {\r\n\t\t"other": { "command": "other" },\r\n\t},\r\n}\r\n',
  };
  const [claude, codex, code] = Object.entries(before).map(([name, text]) => world.write(name, text));
  const cursor = path.join(world.dir, ".cursor/mcp.json");
  fs.chmodSync(claude, 0o640);
  const printed = world.pillion(ALL.slice(0, 3)).stdout;
  assert.match(printed, /claude mcp add[^]*\[mcp_servers\.pillion\][^]*"mcpServers"[^]*"servers"/);
  assert.deepEqual([claude, codex, code].map(read), Object.values(before));

  assert.equal(world.pillion(ALL).status, 0);
  const entry = { type: "stdio", command, env: { PILLION_HOME: world.home } };
  for (const file of [claude, cursor]) assert.deepEqual(JSON.parse(read(file)).mcpServers, { pillion: entry });
  const asJson =
    "import json, sys, tomllib; print(json.dumps(tomllib.loads(open(sys.argv[1], encoding='utf-8-sig').read())))";
  const { other, pillion } = JSON.parse(execFileSync("python3", ["-c", asJson, codex])).mcp_servers;
  assert.deepEqual(
    [other.command, pillion.command, pillion.env, pillion.env_vars.includes("DISPLAY")],
    ["other", command, entry.env, true],
  );
  assert.deepEqual(new Function(`return ${read(code)}`)().servers.pillion, entry);
  for (const file of [codex, code]) assert.match(read(file), /^\ufeff(?![^]*[^\r]\n)[^]*Mine/);
  assert.equal(fs.statSync(claude).mode & 0o777, 0o640);

  fs.writeFileSync(
    cursor,
    JSON.stringify({ mcpServers: { pillion: { command: "/gone/pillion", args: ["mcp"], env: { A: "b" } } } }),
  );
  assert.equal(world.pillion(ALL).status, 0);
  assert.deepEqual(JSON.parse(read(cursor)).mcpServers.pillion, {
    ...entry,
    args: ["mcp"],
    env: { A: "b", ...entry.env },
  });

  assert.equal(world.pillion(["uninstall"]).status, 0);
  assert.deepEqual([claude, codex, code].map(read), Object.values(before));
  assert.deepEqual([cursor, world.home].filter(fs.existsSync), []);
});

test("uninstall leaves an entry that the user had written, and says so", (t) => {
  const world = World.of(t);
  const own = { command: "pillion", env: { PILLION_MODE: "manual" } };
  const file = world.write(".claude.json", JSON.stringify({ mcpServers: { pillion: own } }));
  assert.equal(world.pillion(ALL).status, 0);
  assert.match(
    world.pillion(["uninstall"]).stderr,
    /\.claude\.json was left as it is, since its entry was there before/,
  );
  assert.equal(JSON.parse(read(file)).mcpServers.pillion.env.PILLION_MODE, "manual");
});

test("uninstall keeps the comments above the entry in Codex's file", (t) => {
  const world = World.of(t);
  const file = world.write(".codex/config.toml", 'model = "x"\r\n');
  assert.equal(world.pillion(ALL).status, 0);
  const [comment, next] = ['# model = "y"\r\n', "\r\n[other]\r\nkey = 1\r\n"];
  fs.writeFileSync(file, read(file).replace("[mcp_servers.pillion]", `${comment}$&`) + next);
  assert.equal(world.pillion(["uninstall"]).status, 0);
  assert.equal(read(file), `model = "x"\r\n\r\n${comment}${next}`);
});

test("a client's file that is read-only, or a link to nothing, stays as it is", (t) => {
  const world = World.of(t);
  const [file, link] = [world.write(".cursor/mcp.json", "{}"), path.join(world.dir, ".claude.json")];
  fs.chmodSync(file, 0o444);
  assert.match(world.pillion(ALL).stderr, /mcp\.json was left as it is, since it is read-only/);
  fs.symlinkSync("dotfiles/claude.json", link);
  assert.match(world.pillion(ALL).stderr, /link to a file that is not there/);
  assert.deepEqual([read(file), fs.readlinkSync(link)], ["{}", "dotfiles/claude.json"]);
});

test("uninstall leaves a client's file that is read-only, and says so", (t) => {
  const world = World.of(t);
  const file = world.write(".cursor/mcp.json", "{}");
  assert.equal(world.pillion(ALL).status, 0);
  const installed = read(file);
  fs.chmodSync(file, 0o444);
  assert.match(world.pillion(["uninstall"]).stderr, /mcp\.json was left as it is, since it is read-only/);
  assert.equal(read(file), installed);
});

test("a browser whose folder cannot be written does not keep the others from pillion", (t) => {
  const world = World.of(t);
  for (const name of ["Local State", "NativeMessagingHosts"]) world.write(`.config/google-chrome/${name}`, "{}");
  world.write(".config/chromium/Local State", "{}");
  const { status, stdout, stderr } = world.pillion(["install", "--client", "cursor"], { PATH: world.dir });
  assert.equal(status, 0, stderr);
  assert.match(stderr, /chrome cannot use pillion\. Could not write/);
  assert.match(stdout, /Registered pillion with chromium\.[^]*Restart Cursor/);
  assert.equal(world.pillion(["install", "--browser", "chrome"]).status, 1);
});

test("a client's file that cannot be changed safely is named, and nothing is installed", (t) => {
  const world = World.of(t);
  for (const [text, cause] of [
    ['{\n"key": "TOPSECRET" "b": 1}', /line 2 is not valid JSON/],
    ['{"mcpServers": ["TOPSECRET"]}', /not as the client writes it/],
    ['{"mcpServers": {"pillion": {"command": "docker"}}}', /runs something else/],
    [Buffer.from("\ufeff{}", "utf16le"), /not saved as UTF-8/],
  ]) {
    const file = world.write(".cursor/mcp.json", text);
    const { status, stderr } = world.pillion(ALL);
    assert.deepEqual(
      [status, cause.test(stderr), stderr.includes(file), stderr.includes("TOPSECRET")],
      [1, true, true, false],
      stderr,
    );
    assert.deepEqual([fs.readFileSync(file), fs.readdirSync(world.dir)], [Buffer.from(text), [".cursor"]]);
  }
});

test("a newer binary refreshes the installation, and the extension reloads once no agent has a tab", async (t) => {
  const world = World.of(t);
  const [site, browser] = [await Site.start(world), await PersonsBrowser.start(world, { developerMode: true })];
  const [record, stamp, host] = ["install.json", "extension/build.js", "host/pillion-host"].map((name) =>
    path.join(world.home, name),
  );
  const [installed, build] = [JSON.parse(read(record)), read(stamp)];
  const nextHost = (last) =>
    until(() => world.hosts().find(({ pid }) => pid !== last.pid), "the extension to reload", 45_000);

  // The extension takes up any other build, so this makes it one that a later pillion has installed.
  fs.writeFileSync(stamp, 'export const BUILD = "other";');
  fs.writeFileSync(record, JSON.stringify({ ...installed, build: { release: [99], time: 0 } }));
  const passing = await Agent.start(world);
  await passing.attempt("connect");
  await passing.close();
  const other = await nextHost(browser.host);
  assert.notEqual(read(stamp), build);
  const [busy, page] = [await Agent.start(world), site.page(`<button onclick="saw.push(1)">Go</button>`)];
  await busy.open(page);

  // The first release kept no age.
  fs.writeFileSync(record, JSON.stringify({ ...installed, build: undefined, clients: undefined }));
  fs.rmSync(host);
  const newer = await Agent.start(world);
  assert.deepEqual(
    [read(stamp), fs.statSync(host).size, JSON.parse(read(record))],
    [build, fs.statSync(BINARY).size, installed],
  );
  await newer.do("connect");
  await newer.close();
  await busy.do("click", { target: 'button "Go"' });
  assert.deepEqual([await page.saw(), world.hosts().map(({ pid }) => pid)], [[1], [other.pid]]);
  await busy.close();
  await nextHost(other);
  assert.match(await (await Agent.start(world)).open(page), /button "Go"/);
});

test("a purge deletes a slot's own logins only on a yes", async (t) => {
  const world = World.of(t);
  const agent = await Agent.start(world, { env: { PILLION_SLOT_PROFILE: "persistent" } });
  await agent.do("connect");
  await agent.close();
  assert.equal(world.pillion(["grants", "add", "https://crm.example.com", "--kinds", "change"]).status, 0);
  const profile = path.join(world.home, "slots/0/profile");
  const onTerminal = (input) =>
    spawnSync("python3", ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", BINARY, "uninstall", "--purge"], {
      env: world.env,
      input,
      encoding: "utf8",
    });
  assert.match(world.pillion(["uninstall", "--purge"]).stdout, /--purge --yes/);
  assert.match(onTerminal("n\n").stdout, /with your logins: 0\. Delete them\?/);
  assert.ok(fs.existsSync(profile));
  onTerminal("y\n");
  assert.ok(!fs.existsSync(world.home));
});

test("each command's help has an example, and bash completes commands and flags", (t) => {
  const world = World.of(t);
  const commands = [...world.pillion(["--help"]).stdout.matchAll(/^ {2}(?!pillion|help)([a-z]+) /gm)].map(
    ([, name]) => name,
  );
  assert.ok(commands.length > 12);
  for (const name of commands)
    assert.match(world.pillion([name, "--help"]).stdout, new RegExp(`Examples:\n.*pillion ${name}`));
  const complete = `source <("$0" completions bash); COMP_WORDS=(pillion install --cl); COMP_CWORD=2; _pillion pillion --cl install; echo $COMPREPLY`;
  assert.equal(execFileSync("bash", ["-c", complete, BINARY], { env: world.env, encoding: "utf8" }), "--client\n");
});

test("the manual gives the reason for each of the extension's permissions", () => {
  const { permissions } = JSON.parse(read(path.join(ROOT, "extension/manifest.json")));
  const [, table] = read(path.join(ROOT, "docs/install.md")).split("## The extension's permissions");
  assert.deepEqual(
    permissions.filter((name) => !table.includes(`\`${name}\``)),
    [],
  );
});
