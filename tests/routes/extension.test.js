// The link between the extension and its native host, when things go wrong.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent, refOf } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { Site } from "../support/site.js";
import { frame, header, RawClient } from "../support/wire.js";
import { BINARY, until, World } from "../support/world.js";

const BUTTON = `<button onclick="saw.push('add')" style="margin: 40px">Add</button><textarea aria-label="Note"></textarea>`;

async function setUp(t, options) {
  const world = World.of(t);
  const [site, browser] = [await Site.start(world), await PersonsBrowser.start(world, options?.(world))];
  return { world, site, browser, agent: await Agent.start(world) };
}

const outages = {
  "the host is killed": (_, world) => process.kill(world.hosts()[0].pid, "SIGKILL"),
  "the worker is stopped": async (browser) => {
    await browser.send("Target.closeTarget", {
      targetId: (await browser.target(`${browser.origin}/worker.js`)).targetId,
    });
  },
};

for (const [outage, cause] of Object.entries(outages)) {
  test(`after ${outage}, owners, refs and leases are as they were`, async (t) => {
    const { world, site, browser, agent } = await setUp(t);
    const [page, held, orphaned] = [site.page(BUTTON), site.page(BUTTON), site.page(BUTTON)];
    const reply = await agent.open(page);
    const [other, doomed] = [await Agent.start(world), await Agent.start(world)];
    await other.open(held);
    await doomed.open(orphaned);
    await browser.click(held.url);
    await until(async () => (await other.attempt("read_page")).text.startsWith("PAUSED"));

    process.kill(doomed.pid, "SIGSTOP");
    await cause(browser, world);
    await until(() => world.hosts().some((host) => host.pid !== browser.host.pid), "a new host", 45_000);
    process.kill(doomed.pid, "SIGKILL");

    await agent.do("click", { target: refOf(reply, "Add") });
    await other.fails("PAUSED", "click", { target: 'button "Add"' });
    assert.deepEqual([await page.saw(), await held.saw()], [["add"], []]);
    assert.equal((await agent.do("tabs")).match(/^tab /gm).length, 1);
    assert.equal(await page.ask("document.querySelectorAll('pillion-overlay').length"), 1);

    await browser.click(page.url);
    await until(async () => (await agent.attempt("read_page")).text.startsWith("PAUSED"));
    await until(
      async () => !(await browser.tabAt(orphaned.url)),
      "the tab of the client that never came back to close",
      30_000,
    );
  });
}

test("an agent's tab group exists only while it works, since a browser that quits would save it", async (t) => {
  const { site, browser, agent } = await setUp(t);
  const page = site.page(BUTTON);
  const groups = async () => (await browser.chrome("chrome.tabGroups.query({})")).map(({ title }) => title).join();
  await agent.open(page);
  await until(async () => (await groups()) === "Test agent");
  await until(async () => {
    // A minute passes for the extension, and its alarm rings.
    await browser.chrome(
      `{ const { now } = Date; Date.now = () => now() + 60_000; chrome.alarms.create({ when: 1 }) }`,
    );
    return until(async () => (await groups()) === "", "", 2000).catch(() => false);
  }, "the group to be dissolved");
  await agent.do("click", { target: 'button "Add"' });
  assert.deepEqual(await page.saw(), ["add"]);
  await until(async () => (await groups()) === "Test agent");
});

test("two profiles each have a host and a stable name, and an unclear choice is not guessed", async (t) => {
  const { world, site, browser: first, agent } = await setUp(t, () => ({ args: ["--profile-directory=Work"] }));
  const start = () => PersonsBrowser.start(world, { name: "second", args: ["--profile-directory=Home"] });
  const second = await start();
  const page = site.page(BUTTON);
  const ids = (text) => text.match(/id [0-9a-f]{6}/g);
  const question = await agent.fails("INVALID_ARGUMENT", "navigate", { url: page.url });
  assert.equal(ids(question).length, 2);
  assert.equal(page.requests().length, 0);
  await agent.fails("BROWSER_UNAVAILABLE", "connect", { profile: "Nobody" });

  await agent.do("connect", { profile: "work" });
  await agent.open(page);
  assert.deepEqual([Boolean(await first.tabAt(page.url)), Boolean(await second.tabAt(page.url))], [true, false]);

  second.process.kill();
  await once(second.process, "exit");
  await start();
  assert.deepEqual(ids(await (await Agent.start(world)).fails("INVALID_ARGUMENT", "connect")), ids(question));
  await agent.do("click", { target: 'button "Add"' });
});

test("a killed browser is named, and the server goes on once there is another", async (t) => {
  const { world, site, browser, agent } = await setUp(t);
  const page = site.page(BUTTON);
  await agent.open(page);
  browser.process.kill("SIGKILL");
  await once(browser.process, "exit");
  assert.match(await agent.fails("BROWSER_UNAVAILABLE", "read_page"), /browser has quit/);
  assert.match(
    await agent.fails("BROWSER_UNAVAILABLE", "navigate", { url: page.url }),
    /No browser with the pillion extension.*managed/,
  );
  await PersonsBrowser.start(world);
  assert.match(await agent.open(page), /button "Add"/);
});

test("a message past 1 MB goes in chunks, and a client's broken one harms no other", async (t) => {
  const { world, site, browser, agent } = await setUp(t);
  const page = site.page(`<textarea aria-label="Note" style="white-space: pre"></textarea>`);
  await agent.open(page);

  for (const rubbish of [frame("{not json"), frame({ unknown: 1 }), header(0xffff_ffff)]) {
    const raw = await RawClient.connect(world, browser.host);
    raw.socket.write(rubbish);
    await once(raw.socket, "close");
  }
  const raw = await RawClient.connect(world, browser.host);
  const { Ok: tab } = await raw.call("open_tab");
  const text = 'é"😀\\'.repeat(400_000);
  const echo = await raw.cdp(tab, "Runtime.evaluate", { expression: JSON.stringify(text) });
  assert.ok(echo.Ok.result.value === text);

  await agent.do("type", { target: "label=Note", text: "Still here" });
  assert.equal(await page.ask("document.querySelector('textarea').value"), "Still here");
  assert.deepEqual(world.hosts(), [browser.host]);
});

test("only this user can open the socket, however deep the home is and wherever the binary has moved", async (t) => {
  const world = World.of(t);
  world.env.PILLION_HOME = world.home = path.join(world.dir, "a folder with a long name ".repeat(5), "pillion");
  const browser = await PersonsBrowser.start(world);
  const mode = (file) => fs.statSync(file).mode & 0o777;
  assert.deepEqual(
    [browser.host.address, path.dirname(browser.host.address), world.home].map(mode),
    [0o600, 0o700, 0o700],
  );
  assert.notEqual(fs.readlinkSync(`/proc/${browser.host.pid}/exe`), fs.realpathSync(BINARY));
  assert.match(await (await Agent.start(world)).do("connect"), /Connected to the user's chromium/);
});

/** An extension that shows a frame of its own whenever a field gets the focus. */
const manager = (world) => {
  const content_scripts = [{ matches: ["<all_urls>"], js: ["menu.js"] }];
  const web_accessible_resources = [{ resources: ["menu.html"], matches: ["<all_urls>"] }];
  world.write("manager/menu.html", "Fill a password");
  world.write(
    "manager/menu.js",
    `const show = () => {
      const frame = Object.assign(document.createElement("iframe"), { src: chrome.runtime.getURL("menu.html") });
      document.body.appendChild(document.createElement("div")).attachShadow({ mode: "closed" }).append(frame);
      document.body.dataset.menus = Number(document.body.dataset.menus ?? 0) + 1;
    };
    addEventListener("focusin", (event) => event.target.matches("input") && show());
    if (location.search) show();`,
  );
  const manifest = { manifest_version: 3, name: "Manager", version: "1", content_scripts, web_accessible_resources };
  return { extensions: [path.dirname(world.write("manager/manifest.json", JSON.stringify(manifest)))] };
};

test("a password that is typed while a password manager keeps the debugger out is masked", async (t) => {
  const { site, browser, agent } = await setUp(t, manager);
  const page = site.page(
    `<input type="password" style="position: fixed; inset: 0" oninput="out.textContent = 'Was: ' + value"><p id="out" style="margin: 60px"></p>`,
  );
  await agent.open(page);
  // The pill's frame, which reports in the debugger's place, may not have loaded yet.
  await browser.click(page.url);
  await until(
    () =>
      browser.chrome(
        `chrome.tabs.query({}).then((tabs) => chrome.debugger.sendCommand({ tabId: tabs.find((tab) => tab.url === "${page.url}").id }, "Page.enable")).then(() => false, () => true)`,
      ),
    "the debugger to be away",
  );
  await browser.within(page.url, async (send) => {
    for (const key of "tr0ub4dor") await send("Input.dispatchKeyEvent", { type: "keyDown", key, text: key });
  });
  await until(async () => (await page.ask("out.textContent")) === "Was: tr0ub4dor");
  await (await browser.popup()).press("Hand back");
  assert.match(await agent.do("wait_for_user"), /Was: ••••/);
});

test("a password manager's frame does not end the work, before attaching or in the middle of a fill", async (t) => {
  const { site, agent } = await setUp(t, manager);
  const page = site.page(
    `<input id="user" aria-label="User"><input id="pass" type="password" aria-label="Password">${BUTTON}`,
  );
  await agent.do("navigate", { url: `${page.url}?at-once` });
  await until(() => page.ask("document.body.dataset.menus"));
  await agent.do("type", { target: "label=User", text: "someone@example.test" });
  await agent.do("type", { target: "label=Password", text: "a long pass phrase", delay_ms: 10 });
  await agent.do("click", { target: 'button "Add"' });
  assert.deepEqual(await page.ask("[user.value, pass.value, saw, document.body.dataset.menus > 2]"), [
    "someone@example.test",
    "a long pass phrase",
    ["add"],
    true,
  ]);
});

test("the popup says what to do when the host is not registered", async (t) => {
  const { world, browser } = await setUp(t);
  fs.rmSync(path.join(browser.dir, "NativeMessagingHosts"), { recursive: true });
  process.kill(browser.host.pid, "SIGKILL");
  const popup = await browser.popup();
  await until(async () => /Not connected[^]*not registered.*pillion install/.test(await popup.text()));
  assert.equal(await browser.chrome("chrome.action.getBadgeText({})"), "!");
  world.pillion(["install", "--user-data-dir", browser.dir]);
  await until(async () => /Connected\s+No agent/.test(await popup.text()));
});

/** The native host, with the test in the browser's place. */
function startHost(world) {
  const host = world.spawn(BINARY, ["chrome-extension://any/"], { stdio: "pipe" });
  const ended = Promise.all([once(host, "exit"), host.stderr.toArray()]);
  return { host, ended: ended.then(([[status], chunks]) => ({ status, said: chunks.join("") })) };
}

test("a mismatch of versions is explained", async (t) => {
  const world = World.of(t);
  startHost(world).host.stdin.write(
    frame({ hello: { version: { protocol: 999, release: "9.9.9" }, profile: "abcdef", brand: "brave" } }),
  );
  await until(() => world.hosts().length);
  const said = await (await Agent.start(world)).fails("BROWSER_UNAVAILABLE", "connect", { via: "extension" });
  assert.match(said, /extension is version 9\.9\.9.*pillion install/);
});

test("a broken or oversized native message ends the host with its cause, and leaves nothing behind", async (t) => {
  const world = World.of(t);
  const hello = frame({ hello: { version: { protocol: 1, release: "0" }, profile: "abcdef", brand: "brave" } });
  const cases = [
    [frame("nonsense"), /INVALID_ARGUMENT.*not pillion's JSON/],
    [header(0x7fff_ffff), /TOO_LARGE.*limit/],
    [Buffer.concat([header(100), Buffer.from("{")]), /ends after 1 of its 100 bytes/],
  ];
  for (const [bytes, cause] of cases) {
    const { host, ended } = startHost(world);
    host.stdin.end(Buffer.concat([hello, bytes]));
    const { status, said } = await ended;
    assert.equal(status, 1);
    assert.match(said, cause);
    assert.deepEqual(fs.readdirSync(path.join(world.home, "run")), []);
  }
});
