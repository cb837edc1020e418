// The Windows binary under Wine, from `install` to `uninstall`, with Linux's Chromium as the browser. `./dev wine` runs it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";

import { Agent } from "../support/agent.js";
import { audit, Desk } from "../support/batch.js";
import { PersonsBrowser } from "../support/browser.js";
import { startDebuggable } from "../support/remote.js";
import { Site } from "../support/site.js";
import { connectChromium, startWindows } from "./wine.js";

const KEY = String.raw`HKCU\Software\Google\Chrome\NativeMessagingHosts\app.pillion.host`;
const INSTALL = ["install", "--json", "--browser", "chrome", "--client", "claude-code,codex"];

let windows, world, site;
before(async () => {
  ({ world } = windows = startWindows());
  site = await Site.start(world);
});
after(() => world.close());

const valueOf = (key) => /REG_SZ +(.*)/.exec(windows.wine("reg", "query", key, "/ve").stdout)?.[1].trim();
const inProfile = (name) => windows.onLinux(`${windows.user}\\${name}`);
const doctor = async () =>
  JSON.parse((await world.start(["doctor", "--json"], { PILLION_VIA: "extension" }).ended).stdout);

function install() {
  const { status, stdout, stderr } = world.pillion(INSTALL);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

test("install writes the registry's key and the clients' entries, and doctor misses a key that has gone", async () => {
  const { manifests } = install();
  assert.deepEqual([valueOf(KEY)], manifests);
  const { command } = JSON.parse(fs.readFileSync(inProfile(".claude.json"), "utf8")).mcpServers.pillion;
  assert.equal(command, String.raw`C:\My Tools\pillion.exe`);
  assert.ok(fs.readFileSync(inProfile(".codex/config.toml"), "utf8").includes(`'${command}'`));

  world.write(path.relative(world.dir, inProfile("AppData/Local/Google/Chrome/User Data/Local State")), "{}");
  assert.equal((await doctor()).first_broken, "extension");
  windows.wine("reg", "delete", KEY, "/f");
  const { first_broken, checks } = await doctor();
  assert.deepEqual([first_broken, checks[2].detail.includes(KEY)], ["manifest", true]);
});

test("the extension reaches an agent through the host's framing and a named pipe", async () => {
  const { manifests, extension_dir } = install();
  connectChromium(windows, manifests[0], "profile");
  await PersonsBrowser.launch(world, windows.onLinux(extension_dir));
  const { stdout } = await world.start(["install", "--wait"]).ended;
  assert.match(stdout, /The extension has connected/);
  const [announcement] = fs.readdirSync(path.join(world.home, "run")).filter((name) => name.endsWith(".json"));
  const { address } = JSON.parse(fs.readFileSync(path.join(world.home, "run", announcement), "utf8"));
  assert.ok(address.startsWith("\\\\.\\pipe\\pillion-"), address);

  // A text mode would change the line feeds, and end at the byte 0x1A. A picture takes more than a pipe's buffer.
  const [agent, text] = [await Agent.start(world), "Ein\nZwei 日本語"];
  const page = site.page(`<textarea aria-label="Note"></textarea><p>${"\x1a words ".repeat(20_000)}`);
  await agent.open(page);
  await agent.do("type", { target: "label=Note", text });
  assert.equal(await page.ask("document.querySelector('textarea').value"), text);
  assert.ok((await agent.attempt("screenshot")).image.data.length > 65_536);
  await agent.close();
  const { ok, checks } = await doctor();
  assert.ok(ok, JSON.stringify(checks, null, 1));
});

test("the command for Bitwarden's key keeps its quotes", async () => {
  const script = world.write("wine/drive_c/My Tools/key.cmd", "@echo %1> C:\\argument.txt\r\n@echo key\r\n");
  const env = { PILLION_BW_SESSION_COMMAND: `"C:\\My Tools\\${path.basename(script)}" "two words"` };
  const agent = await Agent.start(world, { env });
  await agent.open(site.page(`<input type="password" aria-label="Key">`));
  await agent.fails("SECRET_UNAVAILABLE", "type", { target: "label=Key", secret: "bw:Bank/password" });
  assert.equal(fs.readFileSync(windows.onLinux("C:\\argument.txt"), "utf8").trim(), '"two words"');
  await agent.close();
});

test("a batch that is killed resumes from its journal, and sends no row twice", async () => {
  const desk = (await Desk.start(world)).prepare(6);
  const env = {
    PILLION_VIA: "remote",
    PILLION_REMOTE_URL: (await startDebuggable(world, { name: "remote" })).socket.url,
  };
  const first = desk.start([], env);
  desk.answer = ({ name }) => void (name === "n3" && first.kill("SIGKILL"));
  const { status, stderr } = await first.ended;
  assert.equal(status, null, stderr);
  const { said } = await desk.run([], env);
  assert.deepEqual(desk.statuses(), ["done", "done", "uncertain", "done", "done", "done"], said);
  assert.deepEqual(audit(desk, 6), []);
});

test("the demo registers a host of its own, and leaves the real one alone", async () => {
  const hosts = () => windows.wine("reg", "query", String.raw`HKCU\Software`, "/s", "/f", "app.pillion", "/k").stdout;
  const before = [hosts(), valueOf(KEY)];
  // No browser for Windows is here. This stands in for one, and notes what it would have found in the registry.
  const browser = String.raw`C:\My Tools\browser.cmd`;
  const listing = String.raw`@reg query HKCU\Software\Chromium\NativeMessagingHosts > C:\hosts.txt`;
  fs.writeFileSync(windows.onLinux(browser), `${listing}\r\n`);
  const env = { PILLION_BROWSER: browser, PILLION_BROWSER_ARGS: "", PILLION_DISPLAY: "headless" };
  assert.match((await world.start(["demo"], env).ended).stderr, /did not load the extension/);
  assert.match(fs.readFileSync(windows.onLinux("C:\\hosts.txt"), "utf8"), /app\.pillion\.host\.demo_\d+/);
  assert.deepEqual([hosts(), valueOf(KEY)], before);
});

test("an upgrade replaces the host while it runs, and uninstall finishes although the browser still has it", () => {
  const host = path.join(world.home, "host/pillion-host.exe");
  for (const mark of ["one", "two"]) {
    fs.appendFileSync(windows.program, mark);
    install();
    assert.ok(fs.readFileSync(host).equals(fs.readFileSync(windows.program)));
  }
  const { status, stdout, stderr } = world.pillion(["uninstall"]);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /Unregistered pillion/);
  const rest = [
    host,
    inProfile(".claude.json"),
    ...["install.json", "extension"].map((it) => path.join(world.home, it)),
  ];
  assert.deepEqual([valueOf(KEY), rest.filter(fs.existsSync)], [undefined, []]);
});
