// Several agents in one person's browser.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { Agent, tabOf } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { Site } from "../support/site.js";
import { RawClient } from "../support/wire.js";
import { until, World } from "../support/world.js";

const BUTTON = `<button onclick="saw.push('add')" style="margin: 40px">Add</button><input aria-label="Note">`;

describe("several agents", () => {
  let world, site, browser, own;
  before(async () => {
    world = new World();
    site = await Site.start(world);
    own = site.page(BUTTON, { title: "The person's own" });
    browser = await PersonsBrowser.start(world, { url: own.url });
  });
  after(() => world.close());

  const groups = async () => (await browser.chrome("chrome.tabGroups.query({})")).map((group) => group.title).sort();
  const isGone = (page) => until(async () => !(await browser.tabAt(page.url)), `${page.url} to close`);
  async function agentOn(t, html = BUTTON, name = undefined) {
    const agent = await Agent.start(world, { name });
    t.after(() => agent.close());
    const page = site.page(html);
    return { agent, page, tab: tabOf(await agent.open(page)) };
  }

  test("ten clients at once each see and drive only their own tab, while the person switches tabs", async (t) => {
    const all = await Promise.all(Array.from({ length: 10 }, (_, at) => agentOn(t, BUTTON, `Client ${at}`)));
    assert.equal((await browser.tabs()).find((tab) => tab.active).url, own.url);
    await until(async () => (await groups()).length === 10);
    assert.deepEqual(
      await groups(),
      all.map((_, at) => `Client ${at}`),
    );

    const work = all.map(async ({ agent, page, tab }, at) => {
      await agent.do("type", { target: "label=Note", text: `from ${at}` });
      await agent.do("click", { target: 'button "Add"' });
      assert.deepEqual((await agent.do("tabs")).match(/^tab .*/gm), [`tab ${tab} "Test page" ${page.url} (current)`]);
      await agent.fails("NO_SUCH_TAB", "click", { target: 'button "Add"', tab: all[(at + 1) % 10].tab });
    });
    for (const { url } of [all[3].page, all[7].page, own]) await browser.switchTo(url);
    await Promise.all(work);
    for (const [at, { page }] of all.entries()) {
      assert.deepEqual(await page.ask("[saw, document.querySelector('input').value]"), [["add"], `from ${at}`]);
    }
    assert.deepEqual(await own.saw(), []);

    for (const { agent } of all) await agent.do("type", { target: "label=Note", text: "" });
    await Promise.all(all.slice(1).map(({ agent }) => agent.close()));
    await until(async () => (await browser.tabs()).length === 2);
    await all[0].agent.do("click", { target: 'button "Add"' });
    assert.deepEqual(await groups(), ["Client 0"]);
  });

  test("the extension itself refuses others' tabs, and commands that reach past one", async (t) => {
    const { page } = await agentOn(t);
    const raw = await RawClient.connect(world, browser.host);
    t.after(() => raw.socket.destroy());
    for (const { url } of [own, page]) {
      const tab = (await browser.tabAt(url)).id;
      assert.deepEqual(await raw.cdp(tab, "Runtime.evaluate", { expression: "saw.push('intruder')" }), {
        Err: "no_such_tab",
      });
      assert.deepEqual(await raw.call({ close_tab: { tab } }), { Err: "no_such_tab" });
    }
    assert.deepEqual([await own.saw(), await page.saw()], [[], []]);

    const { Ok: tab } = await raw.call("open_tab");
    const mine = site.page(BUTTON);
    assert.ok((await raw.cdp(tab, "Page.navigate", { url: mine.url })).Ok);
    const { targetId } = await browser.target(own.url);
    const refused = [
      ["Storage.getCookies"],
      ["Network.getAllCookies"],
      ["Network.getCookies", { urls: [own.url] }],
      ["Target.createTarget", { url: own.url }],
      ["Target.attachToTarget", { targetId }],
      ["Target.getTargetInfo", { targetId }],
      ["Page.bringToFront"],
      ["Page.navigate", { url: `${browser.origin}/popup.html` }],
      ["Page.navigate", { url: "file:///etc/hostname" }],
      ["Page.createIsolatedWorld", { frameId: targetId, worldName: "pillion-guard" }],
      ["Runtime.addBinding", { name: "pillionReport" }],
      ["Runtime.enable"],
    ];
    for (const [method, params] of refused) assert.ok((await raw.cdp(tab, method, params)).Err.forbidden, method);

    // The pill's frame has the extension's privileges. No event tells of it, and no context of the guard's opens.
    await until(
      async () => (await browser.targets()).filter((target) => target.url.includes("/pill.html")).length === 2,
    );
    for (let contextId = 1; contextId < 12; contextId++) {
      const answer = await raw.cdp(tab, "Runtime.evaluate", { expression: "typeof pillionReport", contextId });
      assert.notEqual(answer.Ok?.result.value, "function");
    }
    assert.doesNotMatch(JSON.stringify(raw.notices), /chrome-extension|attachedToTarget/);

    // While the person drives, nothing at all comes out, and nothing is replayed.
    await browser.click(mine.url);
    await until(() => raw.notices.some((notice) => notice.lease?.lease === "paused"));
    const from = raw.notices.length;
    await mine.ask(`console.log("private"); history.pushState(0, "", "?private"); fetch("/private").then(() => {})`);
    assert.deepEqual(await raw.cdp(tab, "Runtime.evaluate", { expression: "location.href" }), { Err: "paused" });
    assert.deepEqual(await raw.call("open_tab"), { Err: "paused" });
    await (await browser.popup()).press("Hand back");
    await until(() => raw.notices.slice(from).some((notice) => notice.sync));
    assert.ok((await raw.cdp(tab, "Runtime.evaluate", { expression: "1" })).Ok);
    assert.doesNotMatch(JSON.stringify(raw.notices.slice(from)), /private/);
  });

  test("a page's own copy of the pill is inert", async (t) => {
    const { agent, page } = await agentOn(t, `<iframe src="${browser.origin}/pill.html#guess"></iframe>`);
    const copy = `${browser.origin}/pill.html#guess`;
    await until(() => browser.evaluate(copy, "document.querySelector('.pill') !== null"));
    assert.equal(await browser.evaluate(copy, "document.body.hidden && document.body.textContent.trim()"), "");
    assert.match(await agent.do("read_page"), /iframe \[e\d+\] unreadable/);
    assert.deepEqual(await page.saw(), []);
  });

  test("a tab that the person closes is an error, never a cue to take another", async (t) => {
    const { agent, page: first } = await agentOn(t);
    const second = site.page(BUTTON);
    await agent.do("tabs", { action: "new", url: second.url });
    await browser.chrome(`chrome.tabs.remove(${(await browser.tabAt(second.url)).id})`);
    for (const _ of [1, 2])
      assert.match(await agent.fails("NO_SUCH_TAB", "click", { target: 'button "Add"' }), /browser_tabs/);
    assert.deepEqual(await first.saw(), []);
  });

  test("ungrouping changes no owner", async (t) => {
    const { agent, page } = await agentOn(t, BUTTON, "Loner");
    await until(async () => (await groups()).includes("Loner"));
    await browser.chrome(`chrome.tabs.ungroup(${(await browser.tabAt(page.url)).id})`);
    await agent.do("click", { target: 'button "Add"' });
    await agent.do("tabs", { action: "new" });
    await until(async () => (await groups()).includes("Loner"));
    await agent.close();
    await isGone(page);
    await until(async () => !(await groups()).includes("Loner"));
  });

  test("a killed client's tabs go, but for those that the person drove or that hold unsent input", async (t) => {
    const { agent, page: idle } = await agentOn(
      t,
      `${BUTTON}<script>onbeforeunload = (event) => event.preventDefault()</script>`,
      "Doomed",
    );
    await agent.do("click", { target: 'button "Add"' });
    const [unsent, sent, driven] = [
      site.page(BUTTON),
      site.page(`<form onsubmit="return false">${BUTTON}</form>`),
      site.page(BUTTON),
    ];
    for (const page of [unsent, sent]) {
      await agent.do("tabs", { action: "new", url: page.url });
      await agent.do("type", { target: "label=Note", text: "A draft", submit: page === sent });
    }
    await agent.do("tabs", { action: "new", url: driven.url });
    await browser.click(driven.url);
    await (await browser.popup()).press("Hand back");
    await agent.do("wait_for_user");

    process.kill(agent.pid, "SIGKILL");
    await Promise.all([idle, sent].map(isGone));
    await until(async () => !(await groups()).includes("Doomed"));
    for (const page of [unsent, driven]) {
      await until(() => page.ask("!document.querySelector('pillion-overlay')"));
      const { id } = await browser.tabAt(page.url);
      const probe = `chrome.debugger.sendCommand({ tabId: ${id} }, "Page.enable").then(() => "attached", (error) => error.message)`;
      assert.match(await browser.chrome(probe), /not attached/);
    }
    assert.equal(await unsent.ask("document.querySelector('input').value"), "A draft");
  });

  test("the person gives a tab, which is used and never closed", async (t) => {
    const agent = await Agent.start(world, { name: "Helper" });
    t.after(() => agent.close());
    await agent.do("connect");
    await browser.switchTo(own.url);
    const popup = await browser.popup();
    await until(async () => /Connected\s+Helper\s+working[^]*Give this tab/.test(await popup.text()));
    await popup.press("Give this tab to the agent");
    await until(async () => /The user gave you tab \w+ "The person's own"/.test(await agent.do("tabs")));
    await agent.do("click", { target: 'button "Add"' });
    assert.deepEqual(await own.saw(), ["add"]);
    assert.match(await agent.do("tabs", { action: "close" }), /stays open/);
    assert.equal(await own.ask("document.querySelector('pillion-overlay')"), null);

    await popup.press("Give this tab to the agent");
    await until(() => own.ask("Boolean(document.querySelector('pillion-overlay'))"));
    await agent.close();
    await until(() => own.ask("!document.querySelector('pillion-overlay')"));
    assert.ok(await browser.tabAt(own.url));
  });

  test("Stop in the popup also ends the client's work in a slot, and no one else's", async (t) => {
    const { agent } = await agentOn(t);
    await agent.do("connect", { via: "managed" });
    const inSlot = site.page(BUTTON);
    await agent.open(inSlot);
    const other = await agentOn(t);
    const waiting = agent.fails("STOPPED", "wait", { text: "never", timeout_ms: 30_000 });
    const popup = await browser.popup();
    await popup.press("Stop");
    await waiting;
    await agent.fails("STOPPED", "click", { target: 'button "Add"' });
    await other.agent.do("click", { target: 'button "Add"' });
    assert.deepEqual(await inSlot.saw(), []);
    await popup.press("Allow again");
    await until(async () => !(await agent.attempt("click", { target: 'button "Add"' })).failed);
    assert.deepEqual(await inSlot.saw(), ["add"]);
  });
});
