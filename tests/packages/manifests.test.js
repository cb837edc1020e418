// The packages that other programs read, in those programs or their makers' validators.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { CLAUDE_CODE, programOf } from "../clients/clients.js";
import { startModel } from "../clients/model.js";
import { Agent } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { Site } from "../support/site.js";
import { until } from "../support/world.js";
import { freshMachine, npmPackages, released } from "./release.js";

const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));
const unzip = ({ must }, file, folder) => must(["unzip", "-q", file, "-d", folder]);

test("the MCPB bundle is valid, and its command serves a page", async (t) => {
  const { world, must } = freshMachine(t);
  const folder = path.join(world.dir, "bundle");
  await must([programOf("mcpb"), "unpack", released(/\.mcpb$/), folder]);
  await must([programOf("mcpb"), "validate", path.join(folder, "manifest.json")]);
  const command = readJson(folder, "manifest.json").server.mcp_config.command.replace("${__dirname}", folder);
  const agent = await Agent.start(world, { command: [command] });
  assert.match(await agent.open((await Site.start(world)).page("<h1>Bundled</h1>")), /Bundled/);
});

test("Claude Code finds the plugin valid, installs it, and gets its tools and its skill", async (t) => {
  const machine = freshMachine(t);
  const { world, must } = machine;
  await unzip(machine, released(/claude-code-plugin/), "marketplace");
  // npx takes a package that the project has, so it needs no registry.
  await must(["npm", "install", "--prefix", ".", ...npmPackages()]);
  const page = (await Site.start(world)).page("<h1>Plugged in</h1>");
  const calls = [
    { server: "plugin_pillion_pillion", tool: "browser_navigate", args: { url: page.url } },
    { own: "Bash", args: { command: "pillion do --help" } },
  ];
  const model = await startModel(world, CLAUDE_CODE.protocol, (results) => calls[results.length]);
  const { args, env } = CLAUDE_CODE.command(model.url, CLAUDE_CODE.modes.bypassPermissions);
  const claude = (...words) => must([programOf("claude"), ...words], env);
  for (const folder of ["marketplace", "marketplace/pillion"]) await claude("plugin", "validate", "--strict", folder);
  await claude("plugin", "marketplace", "add", "./marketplace");
  await claude("plugin", "install", "pillion@pillion");
  await claude(...args);
  assert.match(model.results[0].text, /Plugged in/);
  assert.match(model.results[1].text, /navigate/);
  assert.match(model.request, /pillion:pillion/);
});

test("the store's zip loads with no key, and comes with its privacy text", async (t) => {
  const machine = freshMachine(t);
  await unzip(machine, released(/^pillion-extension-.*\.zip$/), "store");
  const folder = path.join(machine.world.dir, "store");
  const { key, description } = readJson(folder, "manifest.json");
  assert.deepEqual([key, description.length <= 132], [undefined, true]);
  const browser = await PersonsBrowser.launch(machine.world, folder);
  await until(async () => (await browser.targets()).some(({ title }) => title === "Welcome to pillion"));
  assert.match(fs.readFileSync(released(/privacy\.md$/), "utf8"), /^# Privacy/);
});

test("the registry's entry and the Homebrew formula name what was built", async (t) => {
  const { must } = freshMachine(t);
  const launcher = JSON.parse(await must(["tar", "-xzOf", npmPackages()[0], "package/package.json"]));
  const { name, version, packages } = readJson(released(/^server\.json$/));
  assert.deepEqual([name, version, packages[0].identifier], [launcher.mcpName, launcher.version, launcher.name]);
  const [formula, archive] = [released(/\.rb$/), released(/\.tar\.gz$/)];
  await must(["ruby", "-cw", formula]);
  const [checksum] = (await must(["sha256sum", archive])).split(" ");
  assert.ok(fs.readFileSync(formula, "utf8").includes(`${path.basename(archive)}"\n      sha256 "${checksum}"`));
});
