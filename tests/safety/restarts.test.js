// A pause and the pill, when the extension or the browser goes away and comes back.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { Agent, tabOf } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { Site } from "../support/site.js";
import { startWatched } from "../support/watched.js";
import { childrenOf, until, World } from "../support/world.js";

const isPaused = async (agent) => (await agent.attempt("read_page")).text.startsWith("PAUSED");

/** The text of the pill in the page's closed shadow root, which no script of the page can read. */
async function pillText(browser, url) {
  const textOf = (node) =>
    [node.nodeValue, ...[...(node.children ?? []), ...(node.shadowRoots ?? [])].map(textOf)].join(" ");
  return browser.within(url, async (send) => textOf((await send("DOM.getDocument", { depth: -1, pierce: true })).root));
}

const pauses = {
  "a click in the tab": (browser, page) => browser.click(page.url),
  "Pause in the popup": async (browser) => (await browser.popup()).press("Pause"),
};
const restarts = {
  async "a reload of the extension"(world, browser) {
    browser.chrome("chrome.runtime.reload()").catch(() => {});
    await until(() => world.hosts().some((host) => host.pid !== browser.host.pid), "a new host");
    return browser;
  },
  async "a restart of the browser"(world, browser) {
    browser.send("Browser.close").catch(() => {});
    await once(browser.process, "exit");
    return PersonsBrowser.start(world);
  },
};

for (const [how, pause] of Object.entries(pauses)) {
  for (const [what, restart] of Object.entries(restarts)) {
    test(`${how} outlasts ${what}, until the person hands back in the popup`, async (t) => {
      const world = World.of(t);
      const [site, first] = [await Site.start(world), await PersonsBrowser.start(world, { developerMode: true })];
      const [agent, page, next] = [await Agent.start(world), site.page("First"), site.page("Next")];
      await agent.open(page);
      await pause(first, page);
      await until(() => isPaused(agent));
      const waiting = agent.attempt("wait_for_user");

      const popup = await (await restart(world, first)).popup();
      await until(async () => (await popup.text()).includes("Test agent"), "the agent to come back");
      for (const [tool, args] of [
        ["navigate", { url: next.url }],
        ["navigate", { url: next.url }],
        ["tabs", { action: "new", url: next.url }],
        ["connect", { via: "managed" }],
        ["disconnect"],
      ])
        await agent.fails("PAUSED", tool, args);
      assert.deepEqual(next.requests(), []);

      await popup.press("Hand back");
      assert.match((await waiting).text, /handed back/);
      assert.match(await agent.open(next), /Next/);
    });
  }
}

test("a pill that has lost its extension says so, and offers no Stop", async (t) => {
  const world = World.of(t);
  const [site, browser] = [await Site.start(world), await PersonsBrowser.start(world, { developerMode: true })];
  const page = site.page("Hello");
  await (await Agent.start(world)).open(page);
  await browser.target(`${browser.origin}/pill.html`);
  assert.match(await pillText(browser, page.url), /is working.*Stop/s);
  await restarts["a reload of the extension"](world, browser);
  await until(async () => /has lost this tab/.test(await pillText(browser, page.url)), "the pill to notice");
  assert.doesNotMatch(await pillText(browser, page.url), /is working\s*$|agent is working(?! here)|Stop|Pause/m);
});

const losses = {
  "its browser has crashed": (_, agent) => childrenOf(agent.pid).forEach((pid) => process.kill(pid, "SIGKILL")),
  "the person has closed its window": (desktop) => desktop.key("ctrl+shift+w"),
};

for (const [what, lose] of Object.entries(losses)) {
  test(`a headed slot stays paused after ${what}, and gets a tab to hand back in`, async (t) => {
    const { world, desktop, site } = await startWatched("headed slot");
    t.after(() => world.close());
    const [agent, page, next] = [await Agent.start(world), site.page("<p>First"), site.page("Next")];
    const tab = tabOf(await agent.open(page));
    const view = await desktop.viewportOf(page);
    await desktop.clickOn(page, "p");
    await until(() => isPaused(agent));
    await lose(desktop, agent);
    await until(() => !page.isOpen(), "the page to be gone");
    await until(async () => /started again|is paused/.test((await agent.do("tabs")).replace(`tab ${tab} is`, "")));
    await agent.fails("PAUSED", "disconnect");
    await agent.fails("PAUSED", "tabs", { action: "new", url: next.url });
    await agent.fails("PAUSED", "navigate", { url: next.url });
    assert.deepEqual(next.requests(), []);

    const handBack = () => desktop.click({ x: view.x + view.width / 2 + 90, y: view.y + view.height - 40 });
    await until(async () => (await handBack(), !(await isPaused(agent))), "Hand back");
    assert.match(await agent.open(next), /Next/);
  });
}
