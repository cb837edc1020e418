// Firefox and Camoufox in slots: their processes, profiles and displays.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { Desk, step } from "../support/batch.js";
import { startConsole } from "../support/console.js";
import { inbox } from "../support/forms.js";
import { Site } from "../support/site.js";
import { commandLineOf, descendantsOf, findFirefox, isAlive, until, World } from "../support/world.js";

function firefoxWorld(t, env = {}) {
  const world = World.of(t);
  Object.assign(world.env, { PILLION_BROWSER: findFirefox() }, env);
  return world;
}
const statusOf = async (agent) => JSON.parse(await agent.do("runtime_status"));

test("a batch with a form and an upload runs on Firefox on a virtual display", async (t) => {
  const world = firefoxWorld(t, { PILLION_DISPLAY: "virtual", PILLION_BROWSER: "firefox" });
  const desk = await Desk.start(world);
  world.env.PILLION_UPLOAD_DIRS = path.dirname(world.write("shared/n1.txt", "first letter"));
  world.write("shared/n2.txt", "second letter");
  const received = desk.site.page("<h1>Thanks</h1>");
  const form = desk.site.page(`<form method="post" enctype="multipart/form-data" action="${received.path}">
    <label>Name <input name="name"></label><label>Letter <input type="file" name="letter"></label><button>Submit</button></form>`);
  const { status, said } = await desk
    .prepare(2, [
      step("navigate", { url: form.url }),
      { tool: "form_fill", args: { values: { Name: "{{name}}" } } },
      step("upload", { target: "label=Letter", paths: ["{{name}}.txt"] }),
      step("click", { target: 'button "Submit"' }, { commit: true, expect: { text: "Thanks" } }),
    ])
    .run();
  assert.equal(status, 0, said);
  assert.deepEqual(
    received
      .requests()
      .map(({ body, headers }) => [
        /\r\n(n\d)\r\n[^]*\r\n(\w+ letter)/.exec(body).slice(1),
        /Firefox/.test(headers["user-agent"]),
      ]),
    [
      [["n1", "first letter"], true],
      [["n2", "second letter"], true],
    ],
  );
});

test("Camoufox is found in its cache and gets its configuration and fonts, and nothing outlives a kill -9", async (t) => {
  const world = firefoxWorld(t, { PILLION_BROWSER: "camoufox" });
  assert.match(await (await Agent.start(world)).fails("BROWSER_UNAVAILABLE", "connect"), /camoufox fetch/);
  const bundle = path.join(world.dir, ".cache/camoufox");
  const executable = world.write(".cache/camoufox/camoufox-bin", `#!/bin/sh\nexec ${findFirefox()} "$@"\n`);
  fs.chmodSync(executable, 0o755);
  const fonts = world.write(
    ".cache/camoufox/fontconfig/windows/fonts.conf",
    "<fontconfig><dir>/usr/share/fonts</dir></fontconfig>",
  );
  const config = { "navigator.userAgent": "Mozilla/5.0 (Windows NT 10.0)", fonts: ["é".repeat(40_000)] };
  world.env.PILLION_CAMOUFOX_CONFIG = world.write("fox.json", '{"secret": TOPSECRET}');
  assert.match(
    await (await Agent.start(world)).fails("BROWSER_UNAVAILABLE", "connect"),
    /^(?!.*TOPSECRET).*line 1, column 12/,
  );
  world.write("fox.json", `\ufeff${JSON.stringify(config, null, 2).replaceAll("\n", "\r\n")}`);

  const [agent, site] = [await Agent.start(world, { env: { CAMOU_CONFIG_3: "stale" } }), await Site.start(world)];
  assert.match(await agent.open(site.page("Hello")), /text "Hello"/);
  const [{ display, browser }] = (await statusOf(agent)).connections;
  const family = descendantsOf(agent.pid);
  const firefox = family.find((pid) => /^\S*firefox.* --profile/.test(commandLineOf(pid)));
  const env = Object.fromEntries(
    fs
      .readFileSync(`/proc/${firefox}/environ`, "utf8")
      .split("\0")
      .map((pair) => pair.split(/=(.*)/s)),
  );
  assert.deepEqual(
    [
      display,
      browser,
      JSON.parse(env.CAMOU_CONFIG_1 + env.CAMOU_CONFIG_2),
      env.CAMOU_CONFIG_1.length,
      env.CAMOU_CONFIG_3,
    ],
    ["virtual", "camoufox-bin", config, 32_767, undefined],
  );
  assert.deepEqual([env.FONTCONFIG_FILE, fs.readlinkSync(`/proc/${firefox}/cwd`)], [fonts, bundle]);
  assert.ok(family.some((pid) => /^\S*Xvfb /.test(commandLineOf(pid))));
  process.kill(agent.pid, "SIGKILL");
  await until(() => !family.some(isAlive), "Firefox and Xvfb to end");
});

test("the console signs a persistent Firefox in, and the login outlives it without its tabs", async (t) => {
  const world = firefoxWorld(t, { PILLION_SLOT_PROFILE: "persistent" });
  const [site, board, agent] = [await Site.start(world), await startConsole(world), await Agent.start(world)];
  const account = site.page("Your password is hunter2-Zoë");
  const cookies = ["lasting=1; Max-Age=9999", "session=2"];
  const logins = inbox(site, (_, response) =>
    response.writeHead(303, { "set-cookie": cookies, location: account.path }).end(),
  );
  await agent.open(site.page(`${logins.form}><input type="password" name="word"></form>`));
  await board.seat(({ id }) => id);
  await board.ask("slots/0/takeover", {});
  await agent.fails("PAUSED", "read_page");
  const events = [
    { type: "click", x: 20, y: 15 },
    { type: "text", text: "hunter2-Zoë" },
    { type: "key", key: "Enter" },
  ];
  assert.match((await board.ask("slots/0/input", { events })).data, /^\/9j\//);
  await account.ask("1");
  await board.ask("slots/0/resume", {});
  assert.deepEqual(await logins.last(), { word: "hunter2-Zoë" });
  assert.match(await agent.do("read_page"), /Your password is •/);
  await agent.fails("ORIGIN_BLOCKED", "navigate", { url: board.url });
  await agent.do("disconnect");

  const [check, visits] = [site.page("Check"), account.requests().length];
  await agent.open(check);
  assert.deepEqual(
    [check.requests()[0].headers.cookie.split("; ").sort(), account.requests().length],
    [["lasting=1", "session=2"], visits],
  );
  await agent.do("disconnect");
  const desk = await Desk.start(world);
  assert.equal((await desk.prepare(1).run(["--from-slot", "0"], { PILLION_SLOT_PROFILE: "auto" })).status, 0);
  assert.match(desk.inbox.requests()[0].headers.cookie, /^(?=.*lasting=1)(?=.*session=2)/);
});

test("what Firefox cannot do is refused by name, and a Firefox that fails says why", async (t) => {
  const world = firefoxWorld(t);
  const refusal = async (code, env, args) => (await Agent.start(world, { env })).fails(code, "connect", args);
  assert.match(await refusal("UNSUPPORTED", { PILLION_SLOT_PROFILE: "copy" }), /slots open/);
  assert.match(await refusal("UNSUPPORTED", {}, { via: "extension", browser: "firefox" }), /via "managed"/);
  const broken = world.write("bin/firefox", "#!/bin/sh\necho no libxul >&2; sleep 0.2; exit 1\n");
  fs.chmodSync(broken, 0o755);
  assert.match(
    await refusal("BROWSER_UNAVAILABLE", { PILLION_BROWSER: broken }),
    /Firefox-family browser .it said "no libxul"/,
  );
  const proxy = world.pillion(["proxy", "--slot", "1", "--port", "0"]);
  assert.deepEqual([proxy.status, /speaks no CDP/.test(proxy.stderr)], [2, true]);
  assert.match(world.pillion(["config", "set", "firefox_prefs", "no value"]).stderr, /such as intl/);
});
