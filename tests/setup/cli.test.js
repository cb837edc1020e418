import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Desktop } from "../support/desktop.js";
import { DevTools } from "../support/devtools.js";
import { BINARY, OFFLINE, until, World } from "../support/world.js";

function filesIn(folder) {
  const files = fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => fs.statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(files.sort().map((name) => [name, fs.statSync(path.join(folder, name)).mtimeMs]));
}

test("install registers each browser that is there, twice is harmless, and uninstall leaves only what is not ours", (t) => {
  const world = World.of(t);
  const folders = ["google-chrome", "BraveSoftware/Brave-Browser", "microsoft-edge", "vivaldi"];
  for (const folder of folders) world.write(`.config/${folder}/Local State`, "{}");
  world.write(".config/vivaldi/NativeMessagingHosts/other.json", "{}");
  world.write("pillion/notes.txt", "mine");
  const before = filesIn(world.dir);
  const env = { PATH: world.dir };

  const installed = JSON.parse(world.pillion(["install", "--json"], env).stdout);
  assert.deepEqual(
    installed.manifests,
    folders.map((folder) => `${world.dir}/.config/${folder}/NativeMessagingHosts/app.pillion.host.json`),
  );
  const manifest = JSON.parse(fs.readFileSync(installed.manifests[0]));
  assert.deepEqual(manifest.allowed_origins, [`chrome-extension://${installed.extension_id}/`]);
  fs.accessSync(manifest.path, fs.constants.X_OK);
  assert.ok(fs.existsSync(path.join(installed.extension_dir, "pillion_bg.wasm")));

  const once = filesIn(world.dir);
  assert.match(
    world.pillion(["install"], env).stdout,
    /brave:\/\/extensions[^]*Load unpacked[^]*claude mcp add --scope user pillion/,
  );
  assert.deepEqual(filesIn(world.dir), once);

  world.pillion(["config", "set", "slots", "3"]);
  assert.equal(world.pillion(["uninstall"]).status, 0);
  assert.equal(world.pillion(["config", "get", "slots"]).stdout, "3\n");
  assert.equal(world.pillion(["uninstall", "--purge"]).status, 0);
  assert.deepEqual(filesIn(world.dir), before);
});

test("install explains no browser, a Snap, a Flatpak and WSL, and records nothing", (t) => {
  const cases = [
    [[], {}, /Found no browser.*--browser/],
    [["snap/chromium/common/x"], {}, /Snap of chromium is confined/],
    [[".var/app/com.brave.Browser/x"], {}, /Flatpak of brave is confined/],
    [[], { WSL_DISTRO_NAME: "Debian" }, /This is WSL.*pillion\.exe/],
  ];
  for (const [files, env, cause] of cases) {
    const world = World.of(t);
    for (const file of files) world.write(file, "");
    const { status, stderr } = world.pillion(["install"], { PATH: world.dir, ...env });
    assert.equal(status, 1);
    assert.match(stderr, cause);
    assert.ok(!fs.existsSync(world.home));
  }
});

test("config shows where each value comes from, and changes one without losing comments", (t) => {
  const world = World.of(t);
  const file = world.write("pillion/config.toml", "# Mine\nSlots = 4 # few\n# On the screen\ndisplay = 'headed'\n");
  assert.equal(world.pillion(["config", "set", "slots", "6"]).status, 0);
  assert.equal(
    world.pillion(["config", "set", "browser_args", "--one;--two=a b"], { PILLION_BROWSER_ARGS: "" }).status,
    0,
  );
  assert.equal(world.pillion(["config", "unset", "display"]).status, 0);
  assert.equal(
    fs.readFileSync(file, "utf8"),
    '# Mine\nSlots = 6 # few\n# On the screen\nversion = 1\nbrowser_args = ["--one", "--two=a b"]\n',
  );
  const table = world.pillion(["config"], { PILLION_VIA: "managed" }).stdout;
  for (const line of [
    /^slots = 6 +# config\.toml$/m,
    /^via = "managed" +# PILLION_VIA$/m,
    /^display = "auto" +# default$/m,
  ])
    assert.match(table, line);
  const prefs = world.pillion(
    ["config", "set", "firefox_prefs", "dom.serviceWorkers.enabled=true;beacon.enabled=true"],
    { PILLION_FIREFOX_PREFS: "" },
  );
  assert.match(prefs.stderr, /^Note: .* dom\.serviceWorkers\.enabled .* no effect\.\n$/);
});

test("settings read as people save them, and a wrong one is named with exit status 2", (t) => {
  const world = World.of(t);
  const text = 'VIA = "Managed"\r\nmax-reply-chars = "4000"\r\n';
  for (const saved of [`\ufeff${text}`, Buffer.from(`\ufeff${text}`, "utf16le")]) {
    world.write("pillion/config.toml", saved);
    assert.match(world.pillion(["config"]).stdout, /via = "managed"[^]*max_reply_chars = 4000/);
  }
  const wrong = [
    ["slot = 3", /no setting "slot"\. Did you mean slots/],
    ['display = "hedless"', /display must be one of/],
    ["[pillion]\nslots = 3", /Remove the line \[pillion\]/],
    ["via = managed", /line 1/],
    ["version = 2", /Update pillion/],
    ["#".repeat(2_000_000), /larger than 1 MB/],
  ];
  for (const [saved, cause] of wrong) {
    const file = world.write("pillion/config.toml", saved);
    for (const args of [["config"], ["mcp"]]) {
      const { status, stderr } = world.pillion(args);
      assert.equal(status, 2);
      assert.match(stderr, cause);
    }
    assert.equal(fs.readFileSync(file, "utf8"), saved);
  }
  world.write("pillion/config.toml", "");
  assert.match(world.pillion(["config"], { PILLION_SLOTS: "many" }).stderr, /PILLION_SLOTS: slots must be/);
  for (const args of [
    ["config", "set", "slots", "0"],
    ["config", "get", "nothing"],
    ["install", "--browser", "netscape"],
    ["dance"],
  ]) {
    assert.equal(world.pillion(args).status, 2);
  }
});

test("with a display, the demo runs in a window, and books once the person approves", async (t) => {
  const world = World.of(t);
  await Desktop.start(world);
  world.env.PILLION_BROWSER_ARGS = JSON.stringify([...OFFLINE, "--remote-debugging-port=0"]);
  const demo = world.spawn(BINARY, ["demo"], { stdio: ["ignore", "pipe", "inherit"], cwd: world.dir });
  let said = "";
  demo.stdout.on("data", (text) => (said += text));
  await until(() => said.includes("Press Approve"), "the demo to ask", 60_000);
  const scratch = fs.readdirSync(world.dir).find((name) => name.startsWith("pillion-demo-"));
  const browser = await new DevTools().join(path.join(world.dir, scratch, "profile"));
  const popup = new URL(
    "popup.html",
    (await until(async () => (await browser.targets()).find(({ url }) => url.endsWith("/worker.js")))).url,
  ).href;
  await browser.send("Target.createTarget", { url: popup, background: true });
  const evaluate = await browser.stayIn(popup);
  await until(() =>
    evaluate("void document.querySelector('.yes')?.click()").then(() => said.includes('Clicked button "Book now"')),
  );
  await until(() => said.includes("server received"));
  assert.match(said, /Try it[^]*Clicked button "Book now"[^]*server received the booking/);
  assert.equal(demo.exitCode ?? (await once(demo, "exit"))[0], 0);
});
