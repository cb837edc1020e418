// The console's API, and who may use it.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";

import { Agent, refOf } from "../support/agent.js";
import { startConsole } from "../support/console.js";
import { inbox } from "../support/forms.js";
import { Cdp, startProxy } from "../support/proxy.js";
import { Site } from "../support/site.js";
import { childrenOf, ROOT, until, World } from "../support/world.js";

async function start(t, env = {}) {
  const world = World.of(t);
  Object.assign(world.env, env);
  return { world, site: await Site.start(world) };
}

test("only its own page, and programs with the token, get in", async (t) => {
  const world = World.of(t);
  const short = world.pillion(["dashboard", "--port", "0"], { PILLION_DASHBOARD_TOKEN: "secret" });
  assert.deepEqual(
    [short.status, short.stdout, /secret/.test(short.stderr), /16 to 512/.test(short.stderr)],
    [2, "", false, true],
  );
  assert.match((await startConsole(world)).token, /^[0-9a-f]{64}$/);
  const { origin, token, ask } = await startConsole(world, { PILLION_DASHBOARD_TOKEN: "a+b/c&d=0123456789" });
  const { port } = new URL(origin);
  const get = async (at, headers) =>
    (await once(http.get({ host: "127.0.0.1", port, path: at, headers }), "response"))[0].resume();
  const authorization = `Bearer ${token}`;
  for (const [at, headers, status] of [
    ["/api/fleet", { authorization, origin }, 200],
    ["/api/fleet", {}, 401],
    [`/api/fleet?token=${encodeURIComponent(token)}`, { authorization: `${authorization}0` }, 401],
    ["/api/slots/0/events", {}, 401],
    ["/api/nothing", {}, 401],
    ["/api/fleet", { authorization, origin: "http://127.0.0.1:1" }, 403],
    ["/api/fleet", { authorization, origin: "null" }, 403],
    ["/", { host: `rebound.test:${port}` }, 403],
  ])
    assert.equal((await get(at, headers)).statusCode, status, `${at} ${JSON.stringify(headers)}`);
  const { headers } = await get("/");
  assert.match(headers["content-security-policy"], /^default-src 'none';(?!.*unsafe).*frame-ancestors 'none'/);
  const listening = fs
    .readFileSync("/proc/net/tcp", "utf8")
    .match(new RegExp(`(\\w+):${Number(port).toString(16).padStart(4, "0")} 0+:0000`, "i"));
  assert.equal(listening[1], "0100007F");

  for (const [at, body, status, code] of [
    ["slots/20/events", undefined, 404, "INVALID_ARGUMENT"],
    ["slots/%FF/events", undefined, 404, "INVALID_ARGUMENT"],
    ["slots/0/events?limit=all", undefined, 400, "INVALID_ARGUMENT"],
    ["slots/0/takeover", undefined, 405, "INVALID_ARGUMENT"],
    ["slots/0/explode", {}, 404, "INVALID_ARGUMENT"],
    ["slots/0/navigate", { uri: "x" }, 400, "INVALID_ARGUMENT"],
    ["slots/0/navigate", { url: "x".repeat(300_000) }, 413, "TOO_LARGE"],
    ["slots/0/takeover", {}, 409, "BROWSER_UNAVAILABLE"],
    ["agents/gone/resume", {}, 404, "NO_SUCH_TAB"],
  ]) {
    const answer = await ask(at, body);
    assert.deepEqual([answer.status, answer.code], [status, code], at);
  }
  assert.match(world.pillion(["dashboard", "--port", port]).stderr, /is taken/);
});

test("it finds a server that started before it, and its controls do what they say", async (t) => {
  const { world, site } = await start(t, { PILLION_ACTION_TIMEOUT_MS: "300" });
  const [first, second] = [
    site.page(`<button onclick="saw.push('first')">Go</button>`),
    site.page(`<button onclick="saw.push('second')">Go</button>`, { title: "" }),
  ];
  const agent = await Agent.start(world);
  const ref = refOf(await agent.open(first), "Go");
  const { ask, seat, url } = await startConsole(world);
  await agent.fails("ORIGIN_BLOCKED", "navigate", { url });
  await agent.fails("TARGET_NOT_FOUND", "click", { target: "text=Nothing" });
  const { holder, mode, title, last_action } = await seat(
    ({ slot, last_action }) => slot === 0 && last_action?.outcome === "TARGET_NOT_FOUND",
  );
  assert.deepEqual(
    [holder, mode, title, last_action.outcome],
    [{ client: "Test agent", pid: agent.pid }, "full-auto", "Test page", "TARGET_NOT_FOUND"],
  );
  const { snapshot, screenshots } = await until(async () => {
    const detail = await ask("slots/0");
    return detail.screenshots.length && detail;
  }, "a screenshot of the failure");
  assert.deepEqual([snapshot, screenshots.map(({ reason }) => reason)], ['button "Go"\n', ["failure"]]);
  for (const { data } of [await ask("slots/0/screenshots/1"), await ask("slots/0/screenshot", {})])
    assert.match(data, /^\/9j\/.{1000}/);
  for (const control of ["focus", "input"]) assert.equal((await ask(`slots/0/${control}`, {})).code, "UNSUPPORTED");
  assert.equal((await ask("slots/0/navigate", { url: "file:///etc/hostname" })).status >= 400, true);

  assert.equal((await ask("slots/0/navigate", { url: `${second.url}?token=SECRET` })).status, 200);
  await agent.fails("STALE_REF", "click", { target: ref });
  assert.deepEqual([await second.saw(), (await seat(({ url }) => url === second.url)).state], [[], "working"]);
  assert.equal((await ask("slots/0/navigate", { url: "http://nowhere.invalid/" })).code, "NAVIGATION_FAILED");
  await agent.do("navigate", { url: `${second.url}?token=SECRET` });
  const { events } = await ask("slots/0/events");
  assert.deepEqual(
    events.slice(0, 2).map(({ event, tool }) => event ?? tool),
    ["navigation", "browser_navigate"],
  );
  assert.deepEqual(
    [(await ask("slots/0/events?limit=1")).events, (await ask("slots/1/events")).events],
    [events.slice(-1), []],
  );
  assert.doesNotMatch(JSON.stringify([events, await ask("fleet")]), /SECRET/);

  process.kill(childrenOf(agent.pid)[0], "SIGKILL");
  await seat(({ state }) => state === "crashed");
  await agent.open(first);
  await seat(({ state, url }) => state === "working" && url === first.url);
  await ask("slots/0/release", {});
  assert.deepEqual(
    [(await ask("slots/0")).state, (await ask("slots/0/events")).events.length > events.length],
    ["free", true],
  );
  await until(() => !first.isOpen(), "its page to close");
});

test("a question goes to the console only while one runs, and an answer counts only for that question", async (t) => {
  const { world, site } = await start(t, { PILLION_MODE: "supervised" });
  const box = inbox(site);
  const form = site.page(`${box.form}><input name="a" aria-label="A" value="1"><button>Send</button></form>`);
  const send = { target: 'button "Send"' };
  const agent = await Agent.start(world);
  await agent.open(form);
  assert.match(await agent.fails("APPROVAL_UNAVAILABLE", "click", send), /pillion dashboard/);

  const { ask, seat, child } = await startConsole(world);
  const lapsed = agent.attempt("click", send);
  await until(() => child.said.stderr.includes('"Test agent" needs you'), "a word on the terminal");
  const { question } = await seat(({ state }) => state === "approval");
  await ask("slots/0/takeover", {});
  assert.match((await lapsed).text, /^(PAUSED|APPROVAL_DENIED)/);
  await ask("slots/0/resume", {});
  const sent = agent.do("click", send);
  const next = await seat(({ state }) => state === "approval");
  assert.deepEqual(
    [
      (await ask("slots/0/approve", { question: question.id })).code,
      (await ask("slots/0/approve", {})).code,
      box.count(),
    ],
    ["STALE_OBSERVATION", "INVALID_ARGUMENT", 0],
  );
  await ask("slots/0/screenshot", {});
  await ask("slots/0/approve", { question: next.question.id });
  await sent;
  assert.deepEqual([box.count(), world.log("actions").at(-1).by], [1, "console"]);

  child.kill("SIGKILL");
  await child.ended;
  await agent.open(form);
  await agent.fails("APPROVAL_UNAVAILABLE", "click", send);
  await agent.fails("UNATTENDED", "handoff", { reason: "Help" });
});

test("a batch whose browser dies while it is taken over stays paused, and goes on at Resume", async (t) => {
  const { world, site } = await start(t);
  const { ask, seat } = await startConsole(world);
  const [held, next] = [site.gate(), site.page("Row")];
  const steps = [{ tool: "browser_navigate", args: { url: `http://127.0.0.1:${site.port}/{{page}}` } }];
  const flow = world.write("flow.json", JSON.stringify({ version: 1, steps }));
  const rows = world.write("rows.csv", `page\n${held.path.slice(1)}\n${next.path.slice(1)}\n`);
  const batch = world.start(["batch", flow, rows, "--out", "out.jsonl", "--slots", "1"]);
  await held.reached();
  await seat(({ tabs }) => tabs?.length);
  await ask("slots/0/takeover", {});
  await until(() => batch.said.stderr.includes("is paused"), "the batch to say that it waits");
  process.kill(childrenOf(batch.pid)[0], "SIGKILL");
  held.release();
  await seat(({ state }) => state === "handoff");
  assert.deepEqual(next.requests(), []);
  await ask("slots/0/resume", {});
  assert.equal((await batch.ended).status, 0);
});

test("a batch shows its progress, a proxy's slot can be taken over, and a hung server holds up nothing", async (t) => {
  const { world, site } = await start(t);
  const { ask, seat } = await startConsole(world);
  const [quick, held] = [site.page("Row"), site.gate()];
  const flow = world.write(
    "flow.json",
    JSON.stringify({
      version: 1,
      steps: [{ tool: "browser_navigate", args: { url: `http://127.0.0.1:${site.port}/{{page}}` } }],
    }),
  );
  const rows = world.write("rows.csv", `page\n${quick.path.slice(1)}\n${held.path.slice(1)}\n`);
  const batch = world.start(["batch", flow, rows, "--out", "out.jsonl", "--slots", "1"]);
  await held.reached();
  assert.deepEqual((await seat(({ batch }) => batch?.done)).batch, {
    total: 2,
    done: 1,
    failed: 0,
    skipped: 0,
    uncertain: 0,
  });

  const proxy = await startProxy(world, ["--slot", "3", "--port", "0"]);
  const page = site.page("<input autofocus>");
  const tab = await (await Cdp.connect(world, proxy.ws)).open(page);
  process.kill(batch.pid, "SIGSTOP");
  try {
    await seat(({ slot, silent }) => slot === 0 && silent);
    assert.equal((await ask("slots/0/takeover", {})).code, "TIMEOUT");
    await ask("slots/3/takeover", {});
    const read = tab.evaluate("document.querySelector('input').value");
    await ask("slots/3/input", {
      events: [
        { type: "click", x: 20, y: 15 },
        { type: "text", text: "mine" },
      ],
    });
    assert.deepEqual(
      (await ask("fleet")).slots.slice(0, 2).map(({ slot, state }) => `${slot} ${state}`),
      ["3 paused", "0 working"],
    );
    await ask("slots/3/resume", {});
    assert.equal(await read, "mine");
  } finally {
    process.kill(batch.pid, "SIGCONT");
  }
  await seat(({ slot, silent }) => slot === 0 && !silent);
  batch.kill("SIGKILL");
  await seat(({ slot, state }) => slot === 0 && state === "free");
});

test("the deny rules for an agent's shell cover every command that could loosen a rule", (t) => {
  const { deny } = JSON.parse(fs.readFileSync(path.join(ROOT, "manifests/claude-code-settings.json"))).permissions;
  const commands = [
    ...World.of(t)
      .pillion(["--help"])
      .stdout.matchAll(/^ {2}([a-z]+) {2,}/gm),
  ].map(([, name]) => name);
  assert.deepEqual(
    commands.filter((name) => !deny.includes(`Bash(pillion ${name}*)`)),
    ["do", "skill", "flows", "show", "hook", "completions", "help"],
  );
});
