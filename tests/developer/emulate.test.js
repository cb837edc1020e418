// browser_emulate.
import assert from "node:assert/strict";

import { tabOf } from "../support/agent.js";
import { redSpot, screenshot } from "../support/pictures.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const FACTS = `({ width: innerWidth, ratio: devicePixelRatio, touch: matchMedia("(pointer: coarse)").matches,
  agent: /Android|iPhone/.exec(navigator.userAgent)?.[0] ?? "", dark: matchMedia("(prefers-color-scheme: dark)").matches,
  calm: matchMedia("(prefers-reduced-motion: reduce)").matches, language: navigator.language, number: (1234.5).toLocaleString(),
  zone: Intl.DateTimeFormat().resolvedOptions().timeZone })`;
const ALL = { device: "Pixel 7", color_scheme: "dark", reduced_motion: true, locale: "de_DE", timezone: "Asia/Tokyo" };
const EMULATED = {
  width: 412,
  ratio: 2.625,
  touch: true,
  agent: "Android",
  dark: true,
  calm: true,
  language: "de-DE",
  number: "1.234,5",
  zone: "Asia/Tokyo",
};

onEveryRoute("emulation", (scenario) => {
  scenario(
    "it holds for one tab, its next pages and their frames, until it is reset",
    async ({ agent, site, open }) => {
      const page = await open("Page");
      const plain = await page.ask(FACTS);
      assert.match(await agent.do("emulate", ALL), /Android phone, 412×915, dark, reduced motion, de-DE, Asia\/Tokyo/);
      assert.deepEqual(await page.ask(FACTS), EMULATED);

      const frame = site.page("Frame", { host: "b.test" });
      const next = await open(`<iframe src="${frame.url}"></iframe>`, { host: "a.test" });
      assert.deepEqual(await next.ask(FACTS), EMULATED);
      assert.deepEqual(await frame.ask(FACTS), { ...EMULATED, width: 300, ratio: 1 });
      assert.match(next.requests()[0].headers["accept-language"], /^de-DE/);
      const other = site.page("Other", { host: "a.test" });
      await agent.do("tabs", { action: "new", url: other.url });
      assert.deepEqual(await other.ask(FACTS), plain);

      const tab = tabOf(next.reply);
      assert.match(
        await agent.fails("INVALID_ARGUMENT", "emulate", { tab, width: 500, timezone: "Mars/Base" }),
        /timezone/,
      );
      assert.deepEqual(await next.ask(FACTS), EMULATED);
      await agent.do("emulate", { tab, reset: true });
      assert.deepEqual(await next.ask(FACTS), plain);
    },
  );

  scenario("reads, clicks and screenshots stay right at each size", async ({ agent, site, open }) => {
    const frame = site.page(`<button onclick="saw.push('inner')">Inner</button>`, { host: "b.test" });
    for (const args of [{ device: "iphone" }, { width: 320 }, { width: 2400, height: 1500 }, { device: "ipad" }]) {
      await agent.do("emulate", { reset: true, ...args });
      const page = await open(`<iframe src="${frame.url}"></iframe><input aria-label="Name">
        <div onclick="saw.push('red')" style="position: fixed; right: 30px; bottom: 120px; width: 12px; height: 12px; background: red"></div>
        <button onclick="saw.push('far')" style="margin: 1700px 0 0 2500px">Far</button>`);
      assert.doesNotMatch(page.reply.slice(page.reply.indexOf("<page")), /"Far"/);
      assert.match(page.reply, /overflows.*button "Far"/);
      await agent.do("click", redSpot(await screenshot(agent)));
      for (const name of ["Far", "Inner"]) await agent.do("click", { target: `button "${name}"` });
      await agent.do("type", { target: "label=Name", text: "Casey" });
      assert.deepEqual([await page.saw(), await frame.saw()], [["red", "far"], ["inner"]], JSON.stringify(args));
      const width = await page.ask("innerWidth");
      await screenshot(agent, { full_page: true });
      assert.equal(await page.ask("innerWidth"), width);
    }
  });

  scenario("offline, requests fail and the page knows it", async ({ agent, site, open }) => {
    const api = site.page("Data");
    await open(
      `<button onclick="fetch('${api.path}', { method: 'POST' }).then(() => 'sent', () => 'failed').then((it) => out.textContent = it + ' ' + navigator.onLine)">Go</button><p id="out"></p>`,
    );
    await agent.do("emulate", { offline: true });
    assert.match(await agent.do("click", { target: 'button "Go"' }), /Write not sent[^]*"failed false"/);
    assert.equal(api.requests().length, 0);
    await agent.do("emulate", { offline: false });
    assert.match(await agent.do("click", { target: 'button "Go"' }), /"sent true"/);
  });

  scenario("offline holds for a service worker too", async ({ agent, site, open }) => {
    const api = site.page("Data");
    const worker = site.route((_, response) =>
      response.writeHead(200, { "content-type": "text/javascript" }).end(`
        onactivate = (event) => event.waitUntil(clients.claim());
        onfetch = (event) => event.respondWith(fetch(event.request))`),
    );
    const page = await open(
      `<button onclick="fetch('${api.path}', { method: 'POST' }).catch(() => this.after('It failed'))">Go</button>
      <script>navigator.serviceWorker.register("${worker.path}", { scope: location.pathname })</script>`,
    );
    await until(() => page.ask("Boolean(navigator.serviceWorker.controller)"));
    await agent.do("emulate", { offline: true });
    assert.match(await agent.do("click", { target: 'button "Go"' }), /Write not sent[^]*It failed/);
    assert.equal(api.requests().length, 0);
  });

  scenario("a wrong size, device or locale is refused by name", async ({ agent }) => {
    for (const args of [
      { width: 5 },
      { height: 50_000 },
      { device: "toaster" },
      { locale: "de\r\nx: y" },
      { color_scheme: "blue" },
    ])
      assert.match(await agent.fails("INVALID_ARGUMENT", "emulate", args), new RegExp(Object.keys(args)[0]));
  });
});
