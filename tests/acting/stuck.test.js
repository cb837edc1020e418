// Tabs that the browser has put out of use.
import assert from "node:assert/strict";

import { tabOf } from "../support/agent.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const COUNTER = `<button onclick="saw.push('add')">Add</button>`;
const onTab = (page, code) => `chrome.tabs.query({ url: "${page.url}" }).then(([tab]) => ${code})`;

const MISHAPS = {
  discarded: (browser, page) => browser.chrome(onTab(page, "chrome.tabs.discard(tab.id)")),
  frozen: (browser, page) => browser.within(page.url, (send) => send("Page.setWebLifecycleState", { state: "frozen" })),
  "an internal page": async (browser, page) => {
    await browser.chrome(onTab(page, `chrome.tabs.update(tab.id, { url: "chrome://version" })`));
    await browser.target("chrome://version");
  },
};

onEveryRoute(
  "tabs out of use",
  (scenario) => {
    for (const [state, bringAbout] of Object.entries(MISHAPS)) {
      scenario(`with one tab ${state}, the list and the others work`, async ({ agent, site, open, inspect }) => {
        const lost = await open(COUNTER, { host: "b.test" });
        const page = site.page(COUNTER);
        const tab = tabOf(await agent.do("tabs", { action: "new", url: page.url }));
        const browser = await inspect();
        await browser.chrome(`chrome.tabs.create({ url: "chrome://about" })`);
        await bringAbout(browser, lost);
        assert.match(await agent.do("tabs"), new RegExp(`tab ${tab} "Test page"`));
        await agent.do("click", { target: 'button "Add"' });
        assert.deepEqual(await page.saw(), ["add"]);

        const { text, failed } = await agent.attempt("click", { target: 'button "Add"', tab: tabOf(lost.reply) });
        if (failed)
          assert.match(text, /^(NO_SUCH_TAB|PAUSED|PAGE_UNRESPONSIVE|TARGET_NOT_FOUND|ORIGIN_BLOCKED|UNSUPPORTED): /);
        else assert.deepEqual(await lost.saw(), ["add"]);
        await browser.chrome(
          `chrome.tabs.query({ url: "chrome://*/*" }).then((tabs) => chrome.tabs.remove(tabs.map((tab) => tab.id)))`,
        );
      });
    }

    scenario("a crashed page says so, and can be reloaded, left or closed", async ({ agent, site, open, inspect }) => {
      const next = site.page(COUNTER);
      for (const [tool, args] of [
        ["navigate", { action: "reload" }],
        ["navigate", { url: next.url }],
        ["tabs", { action: "close" }],
      ]) {
        const page = await open(COUNTER, { host: "b.test" });
        await (
          await inspect()
        ).within(page.url, async (send) => {
          send("Page.crash").catch(() => {});
          await until(async () => (await agent.attempt("read_page")).failed);
        });
        assert.match(await agent.fails("PAGE_UNRESPONSIVE", "click", { target: 'button "Add"' }), /crashed/);
        await agent.do(tool, args);
        if (tool === "tabs") continue;
        await agent.do("click", { target: 'button "Add"' });
        assert.deepEqual(await (args.url ? next : page).saw(), ["add"]);
      }
    });

    scenario("a page in an endless loop can be closed, and holds up no other tab", async ({ agent, site, open }) => {
      const hung = await open(`<script>onhashchange = () => { for (;;); }</script>`, { host: "b.test" });
      await hung.ask("setTimeout(() => (location.hash = 'hang'))");
      const page = site.page(COUNTER);
      await agent.do("tabs", { action: "new", url: page.url });
      await agent.do("click", { target: 'button "Add"' });
      await agent.do("tabs", { action: "close", tab: tabOf(hung.reply) });
      assert.deepEqual([(await agent.do("tabs")).match(/^tab /gm).length, await page.saw()], [1, ["add"]]);
    });
  },
  { inspectable: true },
);
