// What a reply says has broken, one request whole, and the HAR.
import assert from "node:assert/strict";
import fs from "node:fs";

import { WebSocketServer } from "ws";

import { contentOf, pathIn } from "../support/agent.js";
import { Person } from "../support/person.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const GO = { target: 'button "Go"' };
const button = (code) => `<button onclick="go()">Go</button><script>async function go() { ${code} }</script>`;
const answering = (site, status, body, headers, where) =>
  site.route(
    (_, response) => response.writeHead(status, { "content-type": "application/json", ...headers }).end(body),
    where,
  );

/** The whole of the latest request whose line contains `query`. */
async function wholeOf(agent, query) {
  const list = await agent.do("logs", { kind: "network", query });
  return agent.do("logs", { request: [...list.matchAll(/\[(r\d+)\]$/gm)].at(-1)[1] });
}

const harOf = async (agent, args) =>
  fs.readFileSync(pathIn(await agent.do("logs", { save_as: "log", ...args })), "utf8");

onEveryRoute("what broke", (scenario) => {
  scenario(
    "the reply has the exception, the console error and the failed request of its action",
    async ({ agent, site, open }) => {
      const orders = answering(site, 422, '{"error":"qty must be a number"}');
      await open(
        button(`const answer = await fetch("${orders.path}", { method: "POST", body: "{}" });
        console.error("order", { status: answer.status, cart: { items: [{ sku: "A1", tags: new Set(["new"]) }] } });
        (await answer.json()).total.toFixed(2)`),
      );
      const reply = await agent.do("click", GO);
      assert.match(reply, /^Failed request \[r\d+\]: POST "\/p\d+" \(HTTP 422\)\. Its answer: .*qty must be a number/m);
      assert.match(
        reply,
        /^Console error: "order {status: 422, cart: {items: \[{sku: A1, tags: .*}\]}}" at "\/p\d+:\d+"\.$/m,
      );
      assert.match(reply, /^Uncaught exception: ".*TypeError.*" at "\/p\d+:\d+"\.$/m);
      assert.doesNotMatch(await agent.do("read_page"), /Failed|error|exception/);
    },
  );

  scenario(
    "another site's page, scripts and requests stay out, unless dev_origins has it",
    async ({ agent, site, open, world, t }) => {
      const breaks = button(`fetch("/absent"); console.error("Broken"); null.boom`);
      const live = await open(breaks, { host: "live.example" });
      assert.doesNotMatch(await agent.do("click", GO), /Failed|Broken|exception/);
      assert.match(await wholeOf(agent, `${live.path}" 200`), /Response body: not shown/);

      const tracker = site.route(
        (_, response) =>
          response
            .writeHead(200, { "content-type": "text/javascript" })
            .end(
              `onclick = () => { fetch("//live.example:${site.port}/absent").catch(() => {}); console.error("Tracker"); null.boom }`,
            ),
        { host: "live.example" },
      );
      const { reply } =
        await open(`<script src="${tracker.url}" crossorigin></script><script src="${tracker.url}"></script>
        <img src="//live.example:${site.port}/absent">${button("")}`);
      assert.doesNotMatch(reply, /Failed/);
      assert.doesNotMatch(await agent.do("click", GO), /Failed|Tracker|exception|CORS/);

      const listed = await agent.constructor.start(world, { env: { PILLION_DEV_ORIGINS: new URL(live.url).origin } });
      t.after(() => listed.close());
      await listed.open(live);
      assert.match(await listed.do("click", GO), /^Console error: "Broken"/m);
    },
  );

  scenario(
    "a late error comes with the next reply, a failing poll does not stay, and a flood is cut",
    async ({ agent, open }) => {
      const page = await open(button(`for (let n = 1; n <= 50; n++) console.error("Fault " + n)`));
      const fail = () => page.ask(`fetch("/poll").then((answer) => answer.text())`);
      for (const _ of [1, 2, 3]) await fail();
      await until(async () => /^Since the last reply: Failed request .*poll/m.test(await agent.do("read_page")));
      await agent.do("read_page");
      await fail();
      const reply = await agent.do("click", GO);
      assert.equal(reply.match(/^Console error/gm).length, 6);
      assert.match(reply, /^44 more errors/m);
      assert.doesNotMatch(reply, /poll/);
    },
  );

  scenario("what an action breaks is named, whatever has failed before it", async ({ agent, site, open }) => {
    const api = answering(site, 500, '{"error":"db down"}');
    // A reply does not wait for a request that looks like a poll, so this one ends within the click.
    const page = await open(
      button(`const call = new XMLHttpRequest(); call.open("GET", "${api.path}", false); call.send(); null.boom`),
    );
    for (const _ of [1, 2, 3]) await page.ask(`fetch("${api.path}").then((answer) => answer.text())`);
    await page.ask(`for (let n = 0; n < 150; n++) console.error("Fault " + "x".repeat(n))`);
    const reply = await agent.do("click", GO);
    assert.match(reply, /^Uncaught exception.*\nAgain: Failed request .*Its answer: .*db down/m);
  });

  scenario("a long body is paged, and one that is huge, binary or gone says so", async ({ agent, site, open }) => {
    const bodies = {
      long: JSON.stringify(Array(3000).fill("some words")),
      huge: `"${"x".repeat(400_000)}"`,
      binary: Buffer.from([0, 255, 1, 2]),
    };
    const routes = Object.values(bodies).map((body) =>
      answering(site, 200, body, Buffer.isBuffer(body) && { "content-type": "image/png" }),
    );
    const first = await open(
      button(routes.map(({ path }) => `await (await fetch("${path}")).arrayBuffer();`).join("")),
    );
    await agent.do("click", GO);
    const [long, huge, binary] = routes.map(({ path }) => `${path}"`);
    const cursor = /cursor "(c\d+)"/.exec(await wholeOf(agent, long))[1];
    assert.match(contentOf(await agent.do("read_page", { cursor })), /words"\]$/);
    assert.match(await wholeOf(agent, huge), /Response body: too large/);
    assert.match(await wholeOf(agent, binary), /Response body: binary \(4 bytes\)/);

    const file = answering(site, 200, "[1]");
    await first.ask(`fetch("${file.path}").then((it) => it.blob())`);
    assert.match(await wholeOf(agent, `${file.path}"`), /Response body:(\n\[1\]|.*as a blob)/);

    await open("Elsewhere", { host: "b.test" });
    assert.match(await wholeOf(agent, `${first.path}" 200`), /Response body: gone/);
    assert.match(await wholeOf(agent, long), /some words/);
    assert.doesNotMatch(await agent.do("logs", { kind: "network", this_page: true }), /127\.0\.0\.1/);
    assert.match(await agent.do("logs", { kind: "network", this_page: true }), /^document GET "http:\/\/b\.test/m);
    await agent.fails("TARGET_NOT_FOUND", "logs", { request: "r9999" });
    await agent.fails("INVALID_ARGUMENT", "logs", { request: "e1" });
    await agent.fails("PATH_BLOCKED", "logs", { save_as: "../log.har" });
  });

  scenario(
    "a secret in a header, a cookie, a query or a body reaches no reply, log or HAR",
    async ({ agent, site, open, world }) => {
      const echo = site.route(({ headers, query, body }, response) => {
        response.writeHead(401, {
          "content-type": "application/json",
          "set-cookie": "fresh=MARKER-6; Path=/; HttpOnly",
        });
        const said = `We do not know ${[headers.authorization, headers.cookie, headers["x-api-key"], query, body].join(" or ")}`;
        response.end(JSON.stringify({ message: said.replaceAll(/\S*[=:]"?|Bearer/g, ""), refresh_token: "MARKER-7" }));
      });
      const call = (body) => `await fetch("${echo.path}?access_token=MARKER-3&page=2", { method: "POST", body: ${body},
        headers: { authorization: "Bearer MARKER-1", "x-api-key": "MARKER-2" } })`;
      await open(
        button(`const form = new FormData(); form.set("user", "casey"); form.set("password", "MARKER-8");
        ${call("form")}; ${call(`new URLSearchParams({ pass: "MARKER-9", user: "casey" })`)};
        const answer = ${call(`JSON.stringify({ user: "casey", login: { password: "MARKER-5" } })`)};
        console.error("Refused", { answer: await answer.json(), credentials: { id: "MARKER-10" } })`),
        { headers: { "set-cookie": "sid=MARKER-4; HttpOnly" } },
      );
      const from = agent.transcript.length;
      assert.match(await agent.do("click", GO), /^Failed request .*page=2.*We do not know/m);
      assert.match(echo.requests()[2].headers.cookie, /MARKER-4/);
      const whole = await wholeOf(agent, echo.path);
      for (const line of [
        /authorization: Bearer ••••$/im,
        /cookie: .*sid=••••/im,
        /set-cookie: fresh=••••; Path=\/; HttpOnly$/im,
        /"user":"casey"/,
      ])
        assert.match(whole, line);
      await agent.do("logs");
      assert.match(await agent.do("logs", { query: "marker" }), /No entry/);
      const har = await harOf(agent);
      const { request, response, timings } = JSON.parse(har).log.entries.findLast((it) => it.request.method === "POST");
      assert.deepEqual(
        [JSON.parse(request.postData.text).user, request.queryString[1], response.status],
        ["casey", { name: "page", value: "2" }, 401],
      );
      assert.ok(timings.wait > 0 && response.content.text.includes("We do not know"));
      assert.doesNotMatch([har, ...agent.transcript.slice(from), ...world.records(), agent.log].join("\n"), /MARKER/);
    },
  );

  scenario("a socket has its messages, without their secrets", async ({ agent, open, t }) => {
    const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    t.after(() => (server.clients.forEach((socket) => socket.terminate()), server.close()));
    server.on("connection", (socket) =>
      socket.on("message", () =>
        ["Welcome, MARKER-1", Buffer.from([0, 1]), "x".repeat(20_000), "Bye"].forEach((it) => socket.send(it)),
      ),
    );
    await until(() => server.address());
    const page = await open(
      button(`const socket = new WebSocket("ws://127.0.0.1:${server.address().port}/live?token=MARKER-2");
        socket.onopen = () => socket.send('42["join",{"room":"tea","token":"MARKER-1"}]'); socket.onmessage = () => saw.push(1)`),
    );
    await agent.do("click", GO);
    await until(async () => (await page.saw()).length === 4);
    const whole = await wholeOf(agent, "/live");
    assert.match(
      whole,
      /^Sent after \d+ ms: 42\["join",{"room":"tea","token":"••••"}\]\nReceived.*: Welcome, ••••\n.*binary.*\n.*too large.*\n.*Bye$/m,
    );
    const har = await harOf(agent, { query: "/live" });
    assert.equal(JSON.parse(har).log.entries[0]._webSocketMessages.length, 5);
    assert.doesNotMatch(har + agent.transcript.join(), /MARKER/);
  });

  scenario("a body counts as read, so taking it to another site needs a yes", async (context) => {
    const { agent, person } = await Person.withAgent(context, { PILLION_MODE: "supervised" });
    context.t.after(() => agent.close());
    const text = "Robin Okafor owes 4,182 for the blue kettle";
    const data = answering(context.site, 200, JSON.stringify({ note: text }));
    await agent.open(context.site.page(`<script>fetch("${data.path}").then((it) => it.text())</script>`));
    await wholeOf(agent, `${data.path}"`);
    await agent.open(context.site.page(`<input aria-label="Note">`, { host: "live.example" }));
    const { questions } = await person.during(agent.attempt("type", { target: "label=Note", text }), false);
    assert.match(questions.join(), /was read on 127/);
  });
});

onEveryRoute(
  "bodies and the person",
  (scenario) => {
    scenario("no body comes from a time when the person drove", async ({ agent, site, open, browser }) => {
      const [slow, theirs] = [
        site.gate('"PRIVATE"', { "content-type": "application/json" }),
        answering(site, 500, '"PRIVATE"'),
      ];
      const page = await open(
        `<script>setTimeout(() => fetch("${slow.path}").then((it) => it.text()).then(() => saw.push(1)), 600)</script>`,
      );
      await slow.reached();
      await browser.click(page.url);
      await until(async () => (await agent.attempt("logs")).text.startsWith("PAUSED"));
      slow.release();
      await page.ask(`fetch("${theirs.path}", { method: "POST", body: "PRIVATE" }).then((it) => it.text())`);
      await until(async () => (await page.saw()).length);
      await (await browser.popup()).press("Hand back");
      await agent.do("wait_for_user");
      await wholeOf(agent, `${slow.path}"`);
      assert.doesNotMatch((await harOf(agent)) + agent.transcript.join(), /PRIVATE/);
    });
  },
  { only: "extension" },
);
