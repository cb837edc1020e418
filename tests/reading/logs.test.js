// browser_logs and browser_evaluate.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Agent, contentOf, pathIn, refOf } from "../support/agent.js";
import { Desk, step } from "../support/batch.js";
import { startConsole } from "../support/console.js";
import { onEveryRoute, startRoute } from "../support/routes.js";
import { until, World } from "../support/world.js";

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

const JWT = "eyJhbGciOiJIUzI1NiJ9.eyJTM0NSRVQiOjF9.S3CRETS3CRET";

onEveryRoute("credentials", (scenario) => {
  scenario("the logs hide them wherever they stand, and no query finds one", async ({ agent, site, open }) => {
    const script = site.route((_, response) =>
      response.writeHead(200, { "content-type": "text/javascript" }).end(`console.warn("here"); null.boom`),
    );
    await open(`<script src="${script.path}?X-Amz-Signature=S3CRET1"></script><img src="/absent?ApiKey=S3CRET2&keyword=tea">
      <script>console.log("GET /me?access_token=S3CRET3&author=ada", "https://me:S3CRET4@a.test/#id_token=S3CRET5");
      console.log("To", "/in?next=" + encodeURIComponent("/cb?code=S3CRET6&sort_key=name"), "Bearer S3CRET7", "${JWT}");
      console.log({ url: "https://a.test/" + "long/".repeat(20) + "?jwt=" + "S3CRET".repeat(20), client_secret: "S3CRET8" });
      console.log("x".repeat(1900) + " https://me:" + "S3CRET".repeat(40) + "@a.test/");
      fetch("/absent?sig=S3CRET9&monkey=banana").then(() => console.log("the end"))</script>`);
    const log = await until(async () => /the end/.exec(await agent.do("logs"))?.input);
    assert.match(log, /^warning "here" at ".*\?X-Amz-Signature=••••:1"$/m);
    assert.match(log, /GET \/me\?access_token=••••&author=ada[^]*code%3D••••%26sort_key%3Dname/);
    assert.match(await agent.do("logs", { kind: "network" }), /ApiKey=••••&keyword=tea[^]*sig=••••&monkey=banana/);
    for (const kind of ["console", "network"])
      assert.match(await agent.do("logs", { kind, query: "s3c" }), /No entry contains/);
    assert.doesNotMatch(agent.transcript.splice(0).join("\n"), /S3CRET/);
  });

  scenario("no other reply shows one, and the agent can still work", async ({ agent, site, open }) => {
    const untitled = site.route((_, response) =>
      response
        .writeHead(200, { "content-type": "text/html" })
        .end(`<button><img src="/i?sig=a/S3CRET" width=20 height=20></button>`),
    );
    const file = site.route((_, response) =>
      response.writeHead(200, { "content-disposition": `attachment; filename="${JWT}.csv"` }).end("a,b"),
    );
    const { reply } = await open(
      `<a href="${untitled.path}?code=S3CRET&page=2">On</a> <a href="${file.path}">File</a>`,
    );
    assert.equal(fs.readFileSync(pathIn(await agent.do("click", { target: 'link "File"' })), "utf8"), "a,b");
    const arrived = await agent.do("click", { target: refOf(reply, 'link "On"') });
    assert.match(arrived, /\?code=••••&page=2 observation/);
    assert.match(untitled.requests()[0].query, /code=S3CRET/);
    await agent.do("tabs");
    await agent.do("form_scan");
    for (const url of ["*code=*&page=2", "code=••••", "page=2", "code=S3CRET&"]) await agent.do("wait", { url });
    await agent.fails("TIMEOUT", "wait", { url: "code=S3", timeout_ms: 100 });
    assert.match(await agent.fails("INVALID_ARGUMENT", "navigate", { url: `${untitled.url}?code=••••` }), /hidden/);

    const cut = site.route((_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end("no gzip"));
    await agent.attempt("navigate", { url: `${cut.url}?token=S3CRET` });
    await agent.attempt("read_page");
    await agent.do("navigate", { url: `${untitled.url}?token=S3CRET&page=3` });
    const [opening] = JSON.parse(await agent.do("logs", { kind: "flow", query: "page=3" })).steps;
    assert.match(opening.args.url, /\?token={{credential_\d}}&page=3$/);
    assert.match(opening.note, /credential/);
    const echoes = (text) => text.includes("S3CRET") && !text.includes("Wait");
    assert.deepEqual(agent.transcript.splice(0).filter(echoes), []);
  });

  scenario("what a page shows is content, and stays whole", async ({ agent, open }) => {
    const address = "https://a.test/join?token=abc123";
    const { reply } = await open(`<p>Share ${address} with <a href="${address}">your team</a>, and say why.</p>`);
    assert.ok(reply.includes(address), reply);
    assert.ok((await agent.do("extract", { format: "markdown" })).includes(`(${address})`));
  });

  scenario("a flow says that it lacks its first actions", async ({ agent, open }) => {
    await open("First page");
    const steps = Array(25).fill({ tool: "browser_wait", args: { url: "/" } });
    for (let round = 0; round < 20; round++) await agent.do("steps", { steps });
    assert.match(
      JSON.parse(await agent.do("logs", { kind: "flow" })).note,
      /last 500 actions.* before them are missing/,
    );
    assert.match(await agent.fails("TOO_LARGE", "logs", { kind: "flow", query: "http" }), /are missing/);
  });
});

test("a batch's results, report and evidence hide credentials, and its outputs stay whole", async (t) => {
  const desk = await Desk.of(t);
  desk.extra = () => `<p id="share">/join?token=abc123</p>`;
  const url = `${desk.form.url}?access_token=S3CRET&page=2`;
  const steps = [
    step("navigate", { url: "{{link}}" }, { save: { share: "css=#share" } }),
    { expect: { url: "/next?sig=S3CRET", timeout_ms: 100 } },
  ];
  const { said } = await desk.prepare(`link\n${url}`, steps).run(["--retries", "0"]);
  assert.deepEqual(desk.results()[0].outputs, { share: "/join?token=abc123" });
  const kept = ["out.jsonl", "out.jsonl.journal", "out.jsonl.html", "out.jsonl.evidence/row-1.txt"];
  assert.match(desk.read(kept[3]), /access_token=••••&page=2/);
  assert.doesNotMatch([said, ...kept.map((name) => desk.read(name)), ...desk.world.records()].join(), /S3CRET/);
});

test("a batch says which errors and how much of a page it leaves out", async (t) => {
  const desk = await Desk.of(t);
  desk.extra = () => "<p>A long page of many lines</p>".repeat(300);
  const steps = [step("navigate", { url: "{{link}}" }, { expect: { text: "Absent", timeout_ms: 100 } })];
  desk.prepare(`link,n\n${desk.form.url},1\n${",2\n".repeat(1000)}`, steps);
  const { said } = await desk.run(["--retries", "0"], { PILLION_MAX_REPLY_CHARS: "2000" });
  assert.match(said, /only the first 20 errors are shown/);
  assert.match(desk.read("out.jsonl.html"), /details 1000 rows.*<p>Rows 1001</);
  assert.match(desk.read("out.jsonl.evidence/row-1.txt"), /rest of the page is left out/);
});

test("the console and the stored logs hide a credential in a path, and a timeline says that it is cut", async (t) => {
  const { agent, site, world } = await startRoute("slot");
  t.after(() => world.close());
  const { ask, seat } = await startConsole(world);
  await agent.attempt("navigate", { url: new URL(`/verify/${JWT};jsessionid=S3CRET`, site.page("").url).href });
  const { events, has_earlier } = await ask("slots/0/events?limit=1");
  assert.deepEqual([events.length, has_earlier], [1, true]);
  const shown = JSON.stringify([await seat(({ slot }) => slot === 0), world.records()]);
  assert.match(shown, /verify\/••••;jsessionid=••••/);
  assert.doesNotMatch(shown, /S3CRET/);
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
