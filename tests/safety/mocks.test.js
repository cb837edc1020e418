// browser_mock, and what it may not get around.
import assert from "node:assert/strict";

import { Person, startAsking } from "../support/person.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const SAVE = { target: 'button "Go"' };
const calling = (url, method = "POST") => `<button onclick="go()">Go</button><p id="out"></p><script>
  const go = (method = "${method}") => fetch("${url}?n=1", { method, headers: { "x-kind": "tea" } })
    .then(async (it) => it.status + " " + await it.text(), () => "failed").then((text) => (saw.push(text), out.textContent = text))</script>`;
const real = (site, where) =>
  site.route((_, response) => response.writeHead(200, { "content-type": "text/plain" }).end("real"), where);

onEveryRoute("mocks", (scenario) => {
  scenario(
    "a mock answers or fails, set before the page or after, and its write is never accepted",
    async ({ agent, site, open, world }) => {
      const api = real(site, { host: "api.test" });
      await agent.do("mock", { url: `*${api.path}`, status: 201, body: { ok: true } });
      const page = await open(calling(api.url));
      assert.match(await agent.do("click", SAVE), /^Write not sent: POST .*your mock took it/m);
      assert.equal(world.log("actions").at(-1).result, "not_sent");
      await agent.do("mock", { url: `*${api.path}`, status: 503, body: "Down" });
      assert.match(await agent.do("click", SAVE), /^Failed request .*\(HTTP 503, by your mock\)\. Its answer: "Down"/m);
      await agent.do("mock", { url: api.url, status: 0 });
      assert.match(await agent.do("click", SAVE), /^Write not sent: POST .*your mock took it/m);
      assert.deepEqual([await page.saw(), api.requests()], [['201 {"ok":true}', "503 Down", "failed"], []]);
    },
  );

  scenario("a write that the server has had is never called not sent", async ({ agent, site, open }) => {
    const done = real(site);
    await agent.do("mock", { url: done.path, status: 200 });
    for (const status of [303, 307]) {
      const save = site.route((_, response) => response.writeHead(status, { location: done.path }).end());
      await open(calling(save.path));
      const { text } = await agent.attempt("click", SAVE);
      assert.match(text, /your mock took it after a redirect/);
      assert.doesNotMatch(text, /not sent|accepted/);
      assert.equal(save.requests().length, 1);
    }
  });

  scenario(
    "a mock goes by its method, a delay lets the server answer, and clear ends them",
    async ({ agent, site, open }) => {
      const api = real(site);
      const page = await open(calling(api.path));
      await agent.do("mock", { url: api.path, method: "get", body: "[]" });
      await agent.do("mock", { url: api.path, method: "POST", delay_ms: 60_000 });
      await page.ask("go('GET')");
      assert.match(await agent.do("click", SAVE), /no answer yet/);
      assert.equal(api.requests().length, 0);
      assert.match(await agent.do("mock", { clear: true }), /no mock now/);
      await until(async () => (await page.saw()).length === 2);
      await agent.do("mock", { url: api.path, delay_ms: 200 });
      assert.match(await agent.do("click", SAVE), /^Write accepted/m);
      assert.deepEqual(await page.saw(), ["200 []", "200 real", "200 real"]);
      for (const args of [
        {},
        { url: "*" },
        { url: "*", status: 302 },
        { url: "*", status: 0, body: "x" },
        { url: "*", delay_ms: 60_001 },
      ])
        await agent.fails("INVALID_ARGUMENT", "mock", args);
    },
  );

  scenario(
    "no other site is mocked, and no mocked answer runs as a script or a page",
    async ({ agent, site, open }) => {
      const [own, live] = [real(site), real(site, { host: "live.example" })];
      await agent.fails("DISABLED", "mock", { url: `${live.url}*`, status: 500 });
      const page = await open("Page");
      await agent.do("mock", { url: "*", body: "saw.push('ran')" });
      await page.ask(`fetch("${live.url}", { mode: "no-cors" })`);
      await page.ask(
        `new Promise((done) => document.head.append(Object.assign(document.createElement("script"), { src: "/a.js", onload: done, onerror: done })))`,
      );
      assert.deepEqual([live.requests().length, await page.saw()], [1, []]);

      const other = await open("Live", { host: "live.example" });
      await other.ask(`fetch("${own.url}", { mode: "no-cors" })`);
      assert.equal(own.requests().length, 1);
      await agent.fails("DISABLED", "mock", { url: "*", status: 500 });
    },
  );

  scenario("a mock lifts no origin rule", async (context) => {
    const api = real(context.site, { host: "evil.test" });
    const { agent } = await Person.withAgent(context, { PILLION_BLOCKED_ORIGINS: new URL(api.url).origin });
    context.t.after(() => agent.close());
    const page = context.site.page(calling(api.url, "GET"));
    await agent.open(page);
    await agent.fails("ORIGIN_BLOCKED", "mock", { url: api.url, body: "{}" });
    await agent.do("mock", { url: "*", body: "{}" });
    await agent.do("click", SAVE);
    await agent.fails("ORIGIN_BLOCKED", "navigate", { url: api.url });
    assert.deepEqual([await page.saw(), api.requests()], [["failed"], []]);
  });

  scenario("a mocked write is held like any other, and markup in an answer is asked about", async (context) => {
    const api = real(context.site);
    const { agent, page, asked } = await startAsking(context, calling(api.path));
    await agent.do("mock", { url: api.path, delay_ms: 50 });
    assert.match((await asked(false, "click", SAVE)).text, /^APPROVAL_DENIED/);
    assert.equal(api.requests().length, 0);
    assert.match((await asked(true, "click", SAVE)).text, /^Write accepted/m);
    await agent.do("mock", { url: api.path, body: "{}" });
    const { text, questions } = await asked(true, "click", SAVE);
    assert.match(text, /^Write not sent/m);
    assert.deepEqual(
      [questions.length, api.requests().length, await page.saw()],
      [1, 1, ["failed", "200 real", "200 {}"]],
    );

    const markup = await asked(false, "mock", { url: "*", body: '{"html":"\\u003cimg onerror=steal()>"}' });
    assert.match(markup.questions[0], /run a script/);
    assert.match(markup.text, /^APPROVAL_DENIED/);
  });
});

onEveryRoute(
  "mocks and the person",
  (scenario) => {
    scenario(
      "the pill shows a mock, and a takeover ends it without sending its delayed write",
      async ({ agent, site, open, browser }) => {
        const api = real(site);
        const [page, popup] = [await open(calling(api.path)), await browser.popup()];
        await agent.do("mock", { url: api.path, status: 500, delay_ms: 60_000 });
        const pill = () => browser.evaluate(`${browser.origin}/pill.html`, "document.body?.textContent ?? ''");
        await until(async () => /Mock active/.test(await pill()));
        await agent.do("click", SAVE);
        await browser.click(page.url, 300, 300);
        await until(async () => (await page.saw()).length);
        assert.deepEqual([await page.saw(), api.requests()], [["500 "], []]);
        assert.equal(await page.ask("go()"), "200 real");
        await popup.press("Hand back");
        assert.match(await agent.do("wait_for_user"), /ended this tab's mocks/);
        assert.doesNotMatch(await pill(), /Mock active/);
      },
    );
  },
  { only: "extension" },
);
