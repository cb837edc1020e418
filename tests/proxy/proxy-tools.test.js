// Unmodified tools, through the proxy and the extension, in a profile that is signed in.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, afterEach, before, test } from "node:test";
import { promisify } from "node:util";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";

import { Cdp, startProxy, startShared } from "../support/proxy.js";
import { ROOT, until, World } from "../support/world.js";

const run = promisify(execFile);
let shared;
before(async () => (shared = await startShared(new World(), { TMPDIR: os.tmpdir() })));
after(() => shared?.world.close());
afterEach(() => until(async () => (await shared.front()) === shared.own.url, "the person's tab to be in front"));

/** A page that takes a note, a click in a frame of another site, and one in its pop-up. */
function errand({ site }) {
  const inbox = site.route((_, response) => response.end("ok"));
  const post = (what) => `fetch('${inbox.path}', { method: 'POST', body: ${what} })`;
  const frame = site.page(`<button onclick="${post("'frame'")}">Agree</button>`, { host: "b.test" });
  const popup = site.page(`<button onclick="${post("'popup'")}">Confirm</button>`, { title: "Pop-up" });
  const page =
    site.page(`<label>Note <input id="note"></label><button id="send" onclick="${post("note.value")}">Send</button>
    <button id="more" onclick="window.open('${popup.url}')">More</button><iframe src="${frame.url}"></iframe>`);
  const isDone = async () => {
    await until(() => inbox.requests().length >= 3, "three requests");
    const got = inbox.requests().map(({ body, headers }) => `${body} ${headers.cookie}`);
    assert.deepEqual(got.sort(), ["Hello login=ada", "frame undefined", "popup login=ada"]);
  };
  return { page, frame, popup, isDone };
}

async function withPlaywright(url, { page: start, isDone }) {
  const browser = await chromium.connectOverCDP(url);
  const [page, ...others] = browser.contexts()[0].pages();
  assert.deepEqual([page.url(), others], ["about:blank", []]);
  await page.goto(start.url);
  await page.getByLabel("Note").pressSequentially("Hello");
  await page.getByRole("button", { name: "Send" }).click();
  await page.frameLocator("iframe").getByText("Agree").click();
  const [popup] = await Promise.all([page.waitForEvent("popup"), page.click("#more")]);
  await popup.getByText("Confirm").click();
  assert.ok((await page.screenshot()).length > 1000);
  assert.equal(page.frames().length, 2);
  await isDone();
  return { browser, page };
}

async function downloadFromNewTab(page) {
  const file = shared.site.route((_, response) =>
    response.writeHead(200, { "content-disposition": "attachment; filename=b.txt" }).end("more"),
  );
  await page.goto(shared.site.page(`<a href="${file.url}" target="_blank">Get</a>`).url);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
  assert.equal(fs.readFileSync(await download.path(), "utf8"), "more");
}

test("Playwright, with routes, downloads and cookies too", async () => {
  const { browser, page } = await withPlaywright(shared.proxy.url, errand(shared));
  await page.route("**/made-up", (route) => route.fulfill({ body: "mocked" }));
  assert.equal(await page.evaluate("fetch('/made-up').then((answer) => answer.text())"), "mocked");
  const file = shared.site.route((_, response) =>
    response.writeHead(200, { "content-disposition": "attachment; filename=a.txt" }).end("content"),
  );
  const [download] = await Promise.all([page.waitForEvent("download"), page.evaluate(`location.href = "${file.url}"`)]);
  assert.deepEqual(
    [download.suggestedFilename(), fs.readFileSync(await download.path(), "utf8")],
    ["a.txt", "content"],
  );
  assert.deepEqual(
    (await page.context().cookies()).map(({ name }) => name),
    ["login"],
  );
  await downloadFromNewTab(page);
  await browser.close();
  await until(async () => (await shared.browser.tabs()).length <= 2, "its tabs to close");
});

test("Playwright, in a slot, beside another client", async () => {
  const proxy = await startProxy(shared.world, ["--slot", "1", "--port", "0"], { TMPDIR: os.tmpdir() });
  const other = await (
    await Cdp.connect(shared.world, proxy.ws)
  ).open(shared.site.page("Sign in", { headers: { "set-cookie": "login=ada" } }));
  const { browser, page } = await withPlaywright(proxy.url, errand(shared));
  await downloadFromNewTab(page);
  await browser.close();
  assert.equal(await other.evaluate("document.body.innerText"), "Sign in");
  assert.match(shared.world.pillion(["slots"]).stdout, /^1 +held.*pillion proxy/m);
  proxy.child.kill();
  assert.equal((await proxy.child.ended).status, 0);
});

test("Puppeteer", async () => {
  const { page: start, frame, isDone } = errand(shared);
  const browser = await puppeteer.connect({ browserWSEndpoint: shared.proxy.ws });
  const page = await browser.newPage();
  await page.goto(start.url);
  await page.bringToFront();
  await page.type("#note", "Hello");
  await page.click("#send");
  await (await page.waitForFrame(frame.url)).locator("button").click();
  const [popup] = await Promise.all([new Promise((resolve) => page.once("popup", resolve)), page.click("#more")]);
  await popup.locator("button").click();
  await isDone();
  await browser.close();
  assert.equal(await shared.own.ask("document.title"), "Private");
});

test("chrome-devtools-mcp", async (t) => {
  const { page, popup, isDone } = errand(shared);
  const args = ["--wsEndpoint", shared.proxy.ws, "--no-usage-statistics", "--no-performance-crux"];
  const env = { ...shared.world.env, CI: "1", CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" };
  const client = new Client({ name: "Test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: path.join(ROOT, "node_modules/.bin/chrome-devtools-mcp"),
      args,
      env,
      stderr: "ignore",
    }),
  );
  t.after(() => client.close());
  const call = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    assert.ok(!isError, `${name}: ${content[0].text}`);
    return content[0].text;
  };
  const idOf = (list, url) => Number(/^\d+/.exec(list.split("\n").find((line) => line.includes(url)) ?? "")?.[0]);
  const act = async (pageId, name, words, more) => {
    const line = (await call("take_snapshot", { pageId })).split("\n").find((line) => line.includes(words));
    await call(name, { pageId, uid: /uid=(\S+)/.exec(line)[1], ...more });
  };
  const pages = await call("new_page", { url: page.url });
  assert.doesNotMatch(pages + (await call("take_snapshot", { pageId: idOf(pages, page.url) })), /Private|Pause/);
  await act(idOf(pages, page.url), "fill", 'textbox "Note', { value: "Hello" });
  for (const name of ["Send", "Agree", "More"]) await act(idOf(pages, page.url), "click", `button "${name}"`);
  await until(() => popup.requests().length, "the pop-up's request");
  const listed = until(async () => idOf(await call("list_pages"), popup.url));
  await act(await listed.catch(async () => assert.fail(await call("list_pages"))), "click", 'button "Confirm"');
  await isDone();
});

test("agent-browser", async (t) => {
  const { page, popup, isDone } = errand(shared);
  const binary = path.join(ROOT, `target/pages/agent-browser/bin/agent-browser-linux-${process.arch}`);
  const call = async (...args) =>
    (await run(binary, ["--cdp", shared.proxy.ws, ...args], { env: shared.world.env })).stdout;
  t.after(() => call("close"));
  const act = async (verb, words, ...more) => {
    const line = (await call("snapshot", "-i")).split("\n").find((line) => line.includes(words));
    await call(verb, `@${/ref=(\w+)/.exec(line)[1]}`, ...more);
  };
  await call("open", page.url);
  await act("fill", 'textbox "Note', "Hello");
  for (const name of ["Send", "Agree", "More"]) await act("click", `button "${name}"`);
  const tabs = await until(async () => (await call("tab")).split("\n").find((line) => line.includes(popup.url)));
  await call("tab", /\[(\w+)\]/.exec(tabs)[1]);
  await act("click", 'button "Confirm"');
  await isDone();
});

test("curl", async () => {
  const { site, proxy, browser } = shared;
  const curl = async (at, ...args) => (await run("curl", ["-sSf", "--noproxy", "*", ...args, proxy.url + at])).stdout;
  assert.match(JSON.parse(await curl("/json/version")).Browser, /Chrome\/\d+/);
  const [frame, popup] = [site.page("Frame", { host: "b.test" }), site.page("Pop-up", { title: "Pop-up" })];
  const page = site.page(`<iframe src="${frame.url}"></iframe>`, { title: "Opened" });
  const { id, url, webSocketDebuggerUrl } = JSON.parse(await curl(`/json/new?${page.url}`, "-X", "PUT"));
  assert.equal(url, page.url);
  await frame.ask("1");
  const socket = await Cdp.connect(shared.world, webSocketDebuggerUrl);
  await socket.send("Runtime.evaluate", { expression: `void window.open("${popup.url}")`, userGesture: true });
  const titles = async () => JSON.parse(await curl("/json")).map(({ title }) => title);
  await until(async () => String(await titles()) === "Pop-up,Opened", "both pages in the list");
  assert.equal(page.requests()[0].headers.cookie, "login=ada");
  await curl(`/json/activate/${id}`);
  await curl(`/json/close/${id}`);
  assert.deepEqual(
    [await titles(), await socket.closed, await browser.tabAt(page.url)],
    [["Pop-up"], "The target is closed.", undefined],
  );
});
