// What the proxy keeps from its clients, and the person's hold over them.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, afterEach, before, test } from "node:test";
import { promisify } from "node:util";

import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";

import { Agent, tabOf } from "../support/agent.js";
import { Cdp, startProxy, startShared } from "../support/proxy.js";
import { Site } from "../support/site.js";
import { residentMegabytes, ROOT, until, World } from "../support/world.js";
import { api, post, socketServer } from "../support/writes.js";

let world, site, own, browser, front, proxy, barred;
const sockets = [];
before(async () => {
  world = new World();
  barred = await Site.start(world);
  world.env.PILLION_BLOCKED_ORIGINS = `http://127.0.0.1:${barred.port}`;
  world.env.PILLION_UPLOAD_DIRS = path.dirname(world.write("files/ok.txt", "ok"));
  ({ site, own, browser, front, proxy } = await startShared(world));
});
after(() => world.close());
afterEach(async () => {
  for (const { socket } of sockets.splice(0)) socket.terminate();
  await browser.switchTo(own.url);
});

async function connect(url = proxy.ws) {
  sockets.push(await Cdp.connect(world, url));
  return sockets.at(-1);
}
const stateOf = async (name) => (await proxy.ask("/status")).body.clients.find((client) => client.name === name)?.state;

async function takeOver(page, name) {
  await browser.click(page.url, 600, 400);
  await until(async () => (await stateOf(name)) === "paused", "the takeover");
}

test("ten clients at once never see or touch another's tab, or take the screen", async (t) => {
  await browser.chrome("globalThis.switches = 0; chrome.tabs.onActivated.addListener(() => switches++)");
  const pages = Array.from({ length: 10 }, (_, at) => site.page(`Mine`, { title: `Client-${at}` }));
  const agents = await Promise.all(pages.slice(7).map(() => Agent.start(world)));
  t.after(() => Promise.all(agents.map((agent) => agent.close())));
  const clients = await Promise.all(pages.slice(0, 7).map(() => connect()));
  const [tabs, replies] = await Promise.all([
    Promise.all(clients.map((client, at) => client.open(pages[at]))),
    Promise.all(agents.map((agent, at) => agent.open(pages[7 + at]))),
  ]);
  const everyTarget = (await browser.targets()).map(({ targetId, id }) => targetId ?? id);
  assert.ok(everyTarget.includes(tabs[0].targetId));
  const pry = async (client, at) => {
    await client.send("Target.setDiscoverTargets", { discover: true, filter: [{}] });
    await client.send("Target.setAutoAttach", { autoAttach: true, flatten: true, waitForDebuggerOnStart: false });
    await tabs[at].send("Target.setAutoAttach", { autoAttach: true, flatten: true, waitForDebuggerOnStart: false });
    const { targetInfos } = await tabs[at].send("Target.getTargets");
    assert.deepEqual(
      targetInfos.map(({ url }) => url),
      [pages[at].url],
    );
    for (const targetId of everyTarget.filter((id) => id !== tabs[at].targetId))
      for (const method of ["attachToTarget", "closeTarget", "activateTarget", "getTargetInfo"])
        assert.match((await tabs[at].send(`Target.${method}`, { targetId, flatten: true })).error, /No target/);
    for (const method of [
      "Target.activateTarget",
      "Page.bringToFront",
      "Browser.setWindowBounds",
      "Browser.crash",
      "Browser.crashGpuProcess",
    ])
      assert.deepEqual(
        await tabs[at].send(method, { targetId: tabs[at].targetId, windowId: 1, bounds: { windowState: "minimized" } }),
        {},
      );
    assert.doesNotMatch(client.heard.join().replaceAll(`Client-${at}`, ""), /Client-|Private|chrome-extension/);
  };
  await Promise.all(clients.map(pry));
  await agents[0].fails("NO_SUCH_TAB", "tabs", { action: "close", tab: tabOf(replies[1]) });
  assert.equal((await agents[0].do("tabs")).match(/^tab /gm).length, 1);
  assert.equal((await proxy.ask(`/json/close/${tabs[1].targetId}`)).status, 404);

  await clients[0].send("Browser.close");
  await until(() => !pages[0].isOpen(), "that client's tab to close");
  assert.deepEqual(
    [pages.slice(1).every((page) => page.isOpen()), await browser.chrome("switches"), await front()],
    [true, 0, own.url],
  );
});

test("the origin rules, the upload folders and the guard hold, whatever a client sends", async () => {
  const [outside, client] = [barred.page("Outside"), await connect()];
  const inbox = site.route((_, response) => response.end("real"));
  const tab = await client.open(site.page(`<input type="file">`));
  const get = (url) => tab.evaluate(`fetch("${url}").then((answer) => answer.text(), () => "failed")`);
  assert.match((await client.send("Target.createTarget", { url: outside.url })).error, /^ORIGIN_BLOCKED/);
  for (const url of [outside.url, "file:///etc/hostname", "chrome://version"])
    assert.ok((await tab.send("Page.navigate", { url })).error, url);

  const answers = [];
  client.on("Fetch.requestPaused", ({ requestId, request }) => {
    const url = request.url.endsWith("?away") ? outside.url.replace("127.0.0.1", "2130706433") : undefined;
    answers.push(tab.send("Fetch.continueRequest", { requestId, url }));
  });
  await tab.send("Fetch.enable");
  assert.deepEqual(
    [await get(inbox.url), await get(outside.url), await get(`${inbox.url}?away`)],
    ["real", "failed", "failed"],
  );
  assert.match((await answers.at(-1)).error, /origin rules/);
  for (const method of ["Fetch.disable", "Network.disable", "Page.disable", "Runtime.disable"]) await tab.send(method);
  assert.deepEqual([await get(inbox.url), await get(outside.url), outside.requests()], ["real", "failed", []]);

  const { result } = await tab.send("Runtime.evaluate", { expression: "document.querySelector('input')" });
  const give = (file) =>
    tab.send("DOM.setFileInputFiles", { objectId: result.objectId, files: [path.join(world.dir, file)] });
  world.write("secret.txt", "no");
  assert.match((await give("files/../secret.txt")).error, /^PATH_BLOCKED/);
  await give("files/ok.txt");
  assert.equal(await tab.evaluate("document.querySelector('input').files[0].text()"), "ok");

  const disarming = [
    ["Runtime.addBinding", { name: "pillionReport" }],
    ["Page.addScriptToEvaluateOnNewDocument", { source: "1", worldName: "pillion-guard" }],
    ["Page.removeScriptToEvaluateOnNewDocument", { identifier: "1" }],
    ["Input.setIgnoreInputEvents", { ignore: true }],
    ["Emulation.setScriptExecutionDisabled", { value: true }],
    ["Network.setBypassServiceWorker", { bypass: false }],
    ["Network.loadNetworkResource", { url: outside.url }],
    ["Storage.clearDataForOrigin", { origin: outside.url, storageTypes: "all" }],
    ["Pillion.show", { targetId: tab.targetId }],
  ];
  for (const [method, params] of disarming) assert.ok((await tab.send(method, params)).error, method);
  for (let contextId = 1; contextId < 12; contextId++)
    assert.notEqual(
      (await tab.send("Runtime.evaluate", { expression: "typeof pillionGuard", contextId })).result?.value,
      "object",
    );
});

test("in mode read-only a client reads, and none of its writes leaves", async (t) => {
  const reader = await startProxy(world, undefined, { PILLION_MODE: "read-only" });
  t.after(() => reader.child.kill());
  for (const [through, count] of [
    [reader, 0],
    [proxy, 1],
  ]) {
    const [query, change, line] = [api(site), api(site), await socketServer(world)];
    // The test page's own answers on its socket are dropped too, so it is not asked.
    const tab = await (await connect(through.ws)).open({ url: site.page("Inbox").url });
    await until(async () => (await tab.evaluate("document.body?.innerText")) === "Inbox");
    // A client's own interception is no way around it.
    await tab.send("Fetch.disable");
    const ending = (request) => tab.evaluate(`${request}.then(() => "ok", () => "failed")`);
    assert.equal(await ending(post(query.path, `{"query":"{ mails { id } }"}`)), "ok");
    assert.equal(await ending(post(change.path)), count ? "ok" : "failed");
    await tab.evaluate(`const line = new WebSocket("${line.url}");
      line.onopen = () => ['{"type":"deleteMail"}', "ping"].forEach((text) => line.send(text))`);
    await until(() => line.messages.includes("ping"));
    assert.deepEqual([change.writes().length, line.messages.length], [count, count + 1]);
  }
});

test("cookies reach only the sites that the client's tabs are on", async () => {
  const bank = site.page("Bank", { host: "bank.test", headers: { "set-cookie": "money=SECRET" } });
  await (await connect()).open(bank);
  const client = await connect();
  const tab = await client.open(site.page("Shop", { host: "shop.test" }));
  const set = (url) => client.send("Storage.setCookies", { cookies: [{ name: "cart", value: "1", url }] });
  assert.deepEqual([await set("http://shop.test/"), /only the sites/.test((await set(bank.url)).error)], [{}, true]);
  assert.ok((await tab.send("Network.deleteCookies", { name: "money", domain: "bank.test" })).error);
  await tab.send("Network.enable");
  await tab.evaluate(`fetch("${bank.url}", { mode: "no-cors", credentials: "include" }).then(() => 1)`);
  for (const [method, params] of [
    ["Storage.getCookies"],
    ["Network.getAllCookies"],
    ["Network.getCookies", { urls: [bank.url, "http://shop.test/"] }],
  ])
    assert.deepEqual(
      (await tab.send(method, params)).cookies.map(({ name }) => name),
      ["cart"],
      method,
    );
  await client.send("Storage.clearCookies");
  assert.deepEqual([await tab.evaluate("document.cookie"), await bank.ask("document.cookie")], ["", "money=SECRET"]);
  assert.doesNotMatch(client.heard.join(), /SECRET/);
});

for (const [name, open] of [
  ["Playwright", () => chromium.connectOverCDP(proxy.url).then((it) => [it, it.contexts()[0].pages()[0]])],
  [
    "Puppeteer",
    () => puppeteer.connect({ browserWSEndpoint: proxy.ws }).then(async (it) => [it, (await it.pages())[0]]),
  ],
])
  test(`while the person drives, ${name} waits and hears nothing, and then goes on where they left the tab`, async () => {
    const frame = site.page(`<button onclick="saw.push('frame')">In</button>`, { host: "b.test" });
    const end = site.page(`<button id="go" onclick="saw.push('go')">Go</button><iframe src="${frame.url}"></iframe>`, {
      title: "End",
    });
    const between = site.page(`<script>console.log("between"); location.replace("${end.url}")</script>`);
    const start = site.page(`<iframe srcdoc="Old"></iframe>`, { title: "Start" });
    const [tool, page] = await open();
    await page.goto(start.url);
    const heard = [];
    for (const event of ["console", "request", "framenavigated"])
      page.on(event, (it) => heard.push(it.url?.() ?? it.text()));
    await takeOver(start, name);
    let isAnswered = false;
    const asked = page
      .evaluate("saw.push('asked')")
      .catch(() => {})
      .then(() => (isAnswered = true));
    assert.deepEqual(await start.ask(`new Promise((done) => setTimeout(done, 300, saw))`), []);
    await start.ask(`void setTimeout(() => location.assign("${between.url}"))`);
    await frame.ask("1");
    assert.deepEqual([isAnswered, heard], [false, []]);

    await (await browser.popup()).press("Hand back");
    await asked;
    await until(() => page.url() === end.url, "the tool to know the page");
    await page.locator("#go").click();
    await (await until(() => page.frames().find((it) => it.url() === frame.url))).locator("button").click();
    assert.deepEqual(
      [await page.title(), page.frames().length, (await end.saw()).at(-1), await frame.saw()],
      ["End", 2, "go", ["frame"]],
    );
    assert.ok(!heard.some((it) => it === "between" || it === between.url));
    await tool.close();
  });

test("a pop-up that its opener raises goes behind again, and the pill stays in the window", async () => {
  const popup = site.page("Pop-up");
  const start = site.page(
    `<button onclick="window.other ? other.focus() : (other = window.open('${popup.url}'))">Open</button>`,
  );
  const tool = await chromium.connectOverCDP(proxy.url);
  const [page] = tool.contexts()[0].pages();
  await page.goto(start.url);
  await Promise.all([page.waitForEvent("popup"), page.click("head + body > button")]);
  await until(async () => (await front()) === own.url, "the person's tab to be back");
  await browser.chrome("globalThis.raised = 0; chrome.tabs.onActivated.addListener(() => raised++)");
  await page.click("button");
  await until(async () => (await browser.chrome("raised")) >= 2 && (await front()) === own.url, "it to be back again");

  await page.setViewportSize({ width: 2400, height: 1600 });
  await browser.switchTo(start.url);
  await until(
    () => start.ask("document.elementFromPoint(200, 40).localName === 'pillion-overlay'"),
    "the pill in the corner",
  );
  await tool.close();
});

test("Stop holds for a new connection too, until Allow again", async () => {
  await until(
    async () => !(await proxy.ask("/status")).body.clients.some(({ name }) => name !== "CDP pages"),
    "earlier clients to go",
  );
  const own = await startProxy(world);
  const client = await connect(own.ws);
  const tab = await client.open(site.page("Stop me"));
  const popup = await browser.popup();
  await until(
    async () => /^STOPPED/.test((await tab.evaluate("1")).error) || void (await popup.tryToPress("Stop")),
    "the stop",
  );
  client.socket.terminate();
  await assert.rejects(connect(own.ws), /403/);
  assert.equal((await own.ask("/leases", {})).body.code, "STOPPED");
  await until(async () => !(await popup.tryToPress("Allow again")), "every client to be allowed again");
  await until(() => connect(own.ws).catch(() => false), "the proxy to take clients");
  own.child.kill();
});

test("a client that stops reading, floods or sends rubbish is dropped, and the others go on", async () => {
  const good = await (await connect()).open(site.page("Good"));
  for (const rubbish of ["{", '{"id": "one"}', Buffer.from([1, 2]), `{"id": 1, "method": "${"x".repeat(33 << 20)}"}`]) {
    const client = await connect();
    client.socket.send(rubbish);
    await client.closed;
  }
  const [flooder, page] = [await connect(), site.page("Flooded")];
  const { sessionId } = await flooder.open(page);
  const endless = JSON.stringify({
    id: 99,
    sessionId,
    method: "Runtime.evaluate",
    params: { expression: "new Promise(() => {})", awaitPromise: true },
  });
  for (let count = 0; count < 5000; count++) flooder.socket.send(endless);
  assert.match(await flooder.closed, /Too many/);

  const [deaf, loud] = [await connect(), site.page("Loud")];
  const tab = await deaf.open(loud);
  await tab.send("Runtime.enable");
  deaf.socket.pause();
  await loud.ask(`void setInterval(() => console.log("x".repeat(1e6)), 20)`);
  await until(() => !loud.isOpen() && !page.isOpen(), "their tabs to close", 50_000);
  assert.ok(residentMegabytes(proxy.child.pid) < 200);
  assert.equal(await good.evaluate("6 * 7"), 42);
});

test("only this machine's programs get in, with the token, which outlasts a restart", async () => {
  const { port, pathname } = new URL(proxy.url);
  const status = async (at, headers) =>
    (await once(http.get({ host: "127.0.0.1", port: at[0], path: at[1], headers }), "response"))[0].resume().statusCode;
  assert.match(pathname, /^\/t\/[0-9a-f]{64}$/);
  assert.equal(fs.statSync(path.join(world.home, "proxy.json")).mode & 0o077, 0);
  for (const prefix of ["", `/t/${"0".repeat(64)}`, pathname.slice(0, -1), `${pathname}0`])
    assert.equal(await status([port, `${prefix}/json/new`]), 401);
  await assert.rejects(connect(`ws://127.0.0.1:${port}/devtools/browser`), /401/);

  const open = await startProxy(world, ["--port", "0", "--no-token"]);
  for (const at of [
    [port, `${pathname}/json/version`],
    [new URL(open.url).port, "/json/version"],
  ]) {
    assert.equal(await status(at), 200);
    for (const headers of [
      { origin: "null" },
      { host: `rebound.test:${at[0]}` },
      { "sec-fetch-site": "none" },
      { "sec-fetch-mode": "no-cors" },
    ])
      assert.equal(await status(at, headers), 403);
  }
  assert.equal(
    await own.ask(
      `new Promise((done) => Object.assign(new WebSocket("${open.ws}"), { onopen: () => done("open"), onerror: () => done("refused") }))`,
    ),
    "refused",
  );
  assert.match(open.child.said.stderr, /approval[^]*no token/);

  const second = await world.start(["proxy", "--port", port]).ended;
  assert.deepEqual(
    [second.status, second.stderr.includes(`Port ${port} is taken`), await status([port, `${pathname}/status`])],
    [1, true, 200],
  );
  assert.equal(new URL((await startProxy(world)).url).pathname, pathname);
});

test("a lease's tab is its own, and closes at its end unless the person is driving it", async () => {
  const [first, second] = [site.page("<input>", { title: "Leased" }), site.page("Driven")];
  const { body: lease } = await proxy.ask("/leases", { url: first.url, ttl_s: 60 });
  await first.ask("1");
  const socket = await connect(lease.ws_url);
  assert.equal(
    (await socket.send("Runtime.evaluate", { expression: "document.querySelector('input').focus(), document.title" }))
      .result.value,
    "Leased",
  );
  await socket.send("Input.insertText", { text: "unsent" });
  assert.doesNotMatch(
    JSON.stringify([await proxy.ask("/json"), await proxy.ask("/status")]),
    new RegExp(`Leased|${lease.id}`),
  );
  assert.ok((await proxy.ask(`/leases/${lease.id}/renew`, { ttl_s: 0.2 })).body.expires_at < lease.expires_at);
  await socket.closed;
  await until(() => !first.isOpen(), "the tab to close");
  assert.equal((await proxy.ask(`/leases/${lease.id}/renew`, {})).status, 404);

  const { body: driven } = await proxy.ask("/leases", { url: second.url });
  await second.ask("1");
  await takeOver(second, "CDP lease");
  await proxy.ask(`/leases/${driven.id}/renew`, { ttl_s: 0.1 });
  await until(() => second.ask("!document.querySelector('pillion-overlay')"), "the tab to be the person's");
  for (const [body, code] of [
    [{ ttl_s: -1 }, "INVALID_ARGUMENT"],
    [{ uri: "x" }, "INVALID_ARGUMENT"],
    [{ url: barred.page("").url }, "ORIGIN_BLOCKED"],
    [{ url: "http://nowhere.invalid/" }, "NAVIGATION_FAILED"],
  ])
    assert.equal((await proxy.ask("/leases", body)).body.code, code);
});

test("the stage serves tools, agents and the shell in turn, and waits while the person drives", async (t) => {
  const [leased, agents, shells, pythons, driven] = ["a", "b", "c", "d", "e"].map((text) => site.page(text));
  const agent = await Agent.start(world);
  t.after(() => agent.close());
  await agent.open(agents);
  const { body: lease } = await proxy.ask("/leases", { url: leased.url });
  await (await connect()).open(driven);
  const popup = await browser.popup();
  await browser.chrome(
    "globalThis.fronts = []; chrome.tabs.onActivated.addListener(({ tabId }) => fronts.push([tabId, Date.now()]))",
  );
  await takeOver(driven, "CDP client");
  assert.equal((await proxy.ask("/stage", { lease: lease.id, wait_s: 0.3 })).body.code, "TIMEOUT");
  const first = until(
    async () => (await proxy.ask("/stage", { lease: lease.id, hold_s: 1 })).status === 200,
    "its turn",
  );
  await until(
    async () => (await proxy.ask("/stage", { lease: lease.id, wait_s: 0.1 })).status === 429,
    "its place in the queue",
  );
  const second = agent.do("tabs", { action: "show" });
  assert.equal(await front(), own.url);
  await popup.press("Hand back");
  assert.deepEqual([await first, /in front/.test(await second)], [true, true]);
  await until(async () => (await front()) === agents.url, "the agent's tab in front");
  const [[firstTab, from], [, to]] = await browser.chrome("fronts");
  assert.deepEqual([firstTab, to - from > 500], [(await browser.tabAt(leased.url)).id, true]);
  await agent.close();

  const script = `import sys; from pillion_client import Pillion, PillionError
proxy = Pillion(sys.argv[1])
with proxy.lease(ttl_s=30) as tab:
    tab.renew()
    proxy.stage(tab, hold_s=0)
    print(len(proxy.status()["leases"]))
proxy.show(sys.argv[2], hold_s=0)
try:
    tab.renew()
except PillionError as error:
    print(error.code)`;
  const env = { ...world.env, PYTHONPATH: path.join(ROOT, "manifests/python"), PYTHONDONTWRITEBYTECODE: "1" };
  assert.equal(
    (await promisify(execFile)("python3", ["-c", script, proxy.url, pythons.url], { env })).stdout,
    "2\nNO_SUCH_TAB\n",
  );
  await until(async () => (await front()) === pythons.url, "the script's page in front");
  assert.equal((await world.start(["show", shells.url]).ended).status, 0);
  await until(() => shells.ask("!document.querySelector('pillion-overlay')"), "the tab to be the person's");
  assert.equal(await front(), shells.url);
});

test("the hook turns a command that would raise a browser toward pillion show, and says nothing of others", () => {
  const { hooks } = JSON.parse(fs.readFileSync(path.join(ROOT, "manifests/claude-code-focus-guard.json")));
  const args = hooks.PreToolUse[0].hooks[0].command.split(" ").slice(1);
  const call = (command) =>
    JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } });
  const { hookSpecificOutput } = JSON.parse(
    world.pillion(args, {}, { input: call("make && xdg-open http://localhost:3000") }).stdout,
  );
  assert.equal(hookSpecificOutput.permissionDecision, "deny");
  assert.match(hookSpecificOutput.permissionDecisionReason, /pillion show 'http:\/\/localhost:3000'/);
  for (const input of [call("npm start"), "{}", "rubbish"]) {
    const { status, stdout } = world.pillion(args, {}, { input });
    assert.deepEqual([status, stdout], [0, ""]);
  }
});
