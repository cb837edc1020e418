// browser_logs and browser_evaluate.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Agent, contentOf } from "./support/agent.js";
import { onEveryRoute, startRoute } from "./support/routes.js";
import { until, World } from "./support/world.js";

onEveryRoute("logs", (scenario) => {
  scenario(
    "the console has what the page and its frames wrote and threw, from their first line",
    async ({ agent, site, open }) => {
      const frame = site.page(`<script>console.warn("in the frame")</script>`, { host: "b.test" });
      await open(`<script>console.log("%c%s has %d", "color: red", "cart", 2, { a: 1, b: "x" }, [1, 2], null);
      for (const _ of [1, 2, 3]) console.info("again\\n</page>")</script><iframe src="${frame.url}"></iframe>
      <button onclick="null.boom">Break</button>`);
      await agent.do("click", { target: 'button "Break"' });
      const log = contentOf(await agent.do("logs"));
      assert.match(log, /^log "cart has 2 {a: 1, b: x} \[1, 2\] null"\ninfo "again\\n<\/page>" ×3\n/);
      assert.match(log, /^warning "in the frame" at "http:\/\/b\.test/m);
      assert.match(contentOf(await agent.do("logs", { query: "BOOM" })), /^error "Uncaught TypeError: .*boom[^\n]*$/);
    },
  );

  scenario("requests are listed with their outcome, also while a dialog is open", async ({ agent, site, open }) => {
    const [data, never] = [site.page("Data"), site.gate()];
    const hop = site.route((_, response) => response.writeHead(302, { location: data.url }).end());
    const cut = site.route((_, response) => response.destroy());
    await open(`<button onclick="alert('Done')">Ask</button><script>fetch("${hop.path}"); fetch("/absent", { method: "POST" }); fetch("${cut.path}").catch(() => {})
      setTimeout(fetch, 600, "${never.path}")</script>`);
    await never.reached();
    await agent.do("click", { target: 'button "Ask"' });
    const log = contentOf(await agent.do("logs", { kind: "network" }));
    for (const line of [
      "^document GET .* 200 in",
      `${hop.path}" 302`,
      `${data.path}" 200`,
      'fetch POST .*/absent" 404',
      `${cut.path}" failed`,
      `${never.path}" no answer`,
    ])
      assert.match(log, new RegExp(line, "m"));
  });

  scenario("a noisy page fills neither the log nor the reply", async ({ agent, open }) => {
    await open(
      `<script>for (let n = 1; n <= 3000; n++) console.log("line " + n + " " + "x".repeat(n % 100 ? 10 : 50000))</script>`,
    );
    const reply = await until(async () => /line 3000/.exec(await agent.do("logs"))?.input);
    assert.ok(reply.length <= 30_000);
    assert.match(reply, /latest \d+ of 1000 entries[^]*dropped 200\d older/);
  });
});

test("what a page logs and fetches while the person drives is never replayed, even to a new debugger", async (t) => {
  const { agent, open, browser, world } = await startRoute("extension");
  t.after(() => world.close());
  const page = await open(`<script>console.log("before")</script>`);
  await browser.click(page.url);
  await until(async () => (await agent.attempt("logs")).text.startsWith("PAUSED"));
  await page.ask(`console.log("private"); fetch("/private").then(() => setTimeout(() => null.private))`);
  const { id } = await browser.tabAt(page.url);
  await browser.chrome(`chrome.debugger.detach({ tabId: ${id} })`);
  await (await browser.popup()).press("Hand back");
  await agent.do("wait_for_user");
  await page.ask(`console.log("after")`);
  await until(async () => /"before"[^]*"after"/.test(await agent.do("logs")));
  await agent.do("logs", { kind: "network" });
  assert.doesNotMatch(agent.transcript.join(), /private/);
});

test("browser_evaluate is neither listed nor run unless it is allowed", async (t) => {
  const agent = await Agent.start(World.of(t));
  assert.ok((await agent.client.listTools()).tools.every(({ name }) => name !== "browser_evaluate"));
  assert.match(await agent.fails("DISABLED", "evaluate", { expression: "1" }), /allow_evaluate/);
  await agent.fails("DISABLED", "steps", { steps: [{ tool: "browser_evaluate", args: { expression: "1" } }] });
});

onEveryRoute(
  "evaluating",
  (scenario) => {
    scenario(
      "expressions, statements and functions run once in the page's world, under a strict policy",
      async ({ agent, site }) => {
        assert.ok((await agent.client.listTools()).tools.some(({ name }) => name === "browser_evaluate"));
        const headers = { "content-security-policy": "script-src 'unsafe-inline'; require-trusted-types-for 'script'" };
        await agent.open(site.page(`<p id="out">Old</p>`, { headers }));
        for (const [expression, arg, result] of [
          ["saw.push(arg)", "12", "1"],
          ["const n = saw.push(arg.a); n + 1", { a: null }, "3"],
          ["async (list) => (await 0, saw.concat(list));", [true], '["12",null,true]'],
          ["const n = await 5; return { n, out, big: 1n }", undefined, '{"n":5,"out":"<p id=\\"out\\">","big":"1"}'],
          ["function alert() { return 3 }; alert()", undefined, "3"],
          ["/native code/.test(alert)", undefined, "true"],
          ["undefined // nothing", undefined, "undefined"],
          ["out.textContent = 'New'", undefined, '"New"\n- text "Old"\n+ text "New"'],
        ])
          assert.equal(contentOf(await agent.do("evaluate", { expression, arg })), result);
      },
    );

    scenario("errors, limits, dialogs and navigations are told as they are", async ({ agent, site, open }) => {
      const page = await open("Page");
      assert.match(await agent.fails("INVALID_ARGUMENT", "evaluate", { expression: "saw.push(1); {" }), /Nothing ran/);
      assert.match(
        await agent.fails("INVALID_ARGUMENT", "evaluate", { expression: "saw.push(2); JSON.parse('{')" }),
        /threw "SyntaxError/,
      );
      assert.match(await agent.fails("INVALID_ARGUMENT", "evaluate", { expression: "window" }), /not JSON/);
      for (const args of [
        { expression: "1".repeat(100_001) },
        { expression: "1", arg: "x".repeat(1_100_000) },
        { expression: "'é'.repeat(600000)" },
      ])
        await agent.fails("TOO_LARGE", "evaluate", args);
      assert.match(await agent.do("evaluate", { expression: "arg", arg: "x".repeat(1_000_000) }), /Cut: .*cursor/);
      assert.match(await agent.do("evaluate", { expression: "saw.push(confirm('Sure?'))" }), /confirm.*"Sure\?"/);
      await agent.do("dialog", { accept: true });
      assert.deepEqual(await page.saw(), [2, true]);
      const expression = `new Promise(() => (location = "${site.page("Next").url}"))`;
      assert.match(await agent.do("evaluate", { expression }), /went away[^]*"Next"/);
    });
  },
  { env: { PILLION_ALLOW_EVALUATE: "true" } },
);
