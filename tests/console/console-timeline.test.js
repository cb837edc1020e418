// What the logs say of an agent's work, and that the console says the same.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";

import { Agent, refOf } from "../support/agent.js";
import { openConsole, startConsole } from "../support/console.js";
import { Cdp, startProxy } from "../support/proxy.js";
import { startDebuggable } from "../support/remote.js";
import { Site } from "../support/site.js";
import { childrenOf, commandLineOf, descendantsOf, until, World } from "../support/world.js";

let world, site, board, page, card, press, checkAccessible;
before(async () => {
  world = new World();
  world.env.PILLION_ACTION_TIMEOUT_MS = "400";
  site = await Site.start(world);
  board = await startConsole(world);
  ({ page, card, press, checkAccessible } = await openConsole(world, board.url));
});
after(() => world.close());

/** Each test has a slot of its own, and so a timeline of its own. */
async function startAgent(t, name, slot) {
  const agent = await Agent.start(world, { name });
  t.after(() => agent.close());
  await agent.do("connect", { slot });
  await press(`Slot ${slot} ${name}`);
  return agent;
}

/** The timeline's rows without their times, the newest first. */
const rows = async () =>
  (await page.locator("#timeline li > div").allInnerTexts()).map((text) => text.replace(/\n+/g, " | "));
const untilRow = (wanted) => until(async () => (await rows()).includes(wanted), `the row ${wanted}`);
const eventsOf = async (slot, query = "") => (await board.ask(`slots/${slot}/events${query}`)).events;

/** Adds lines to a log, with the keys that every line has. */
function addTo(log, slot, entries) {
  const lines = entries.map(({ time = new Date(), ...entry }) =>
    JSON.stringify({ version: 1, time, pid: 1, client: "Earlier agent", tab: "t1234", slot, ...entry }),
  );
  fs.mkdirSync(path.join(world.home, "logs"), { recursive: true });
  fs.appendFileSync(path.join(world.home, "logs", `${log}.jsonl`), `${lines.join("\n")}\n`);
}

test("a failed action has its target and its cause, with no advice, typed text or query", async (t) => {
  const agent = await startAgent(t, "Fumbler", 0);
  const form =
    site.page(`<button disabled>Save</button><button id="old">Old</button><a href="#">Twin</a><a href="#">Twin</a>
    <p style="position: relative"><button>Under</button><span style="position: absolute; inset: 0; background: #eee">Cookies</span></p>
    <input aria-label="Name"><input aria-label="Code" oninput="value = ''"><select aria-label="Size"><option>S</select>`);
  const old = refOf(await agent.open(form), "Old");
  await form.ask("old.remove()");
  await agent.do("type", { target: "label=Name", text: "Zoë Quillfeather" });
  const expected = [];
  for (const [tool, args, outcome, target, cause] of [
    ["click", { target: "text=Nothing" }, "TARGET_NOT_FOUND", "Click text=Nothing", "nothing on the page matched"],
    ["click", { target: 'link "Twin"' }, "TARGET_NOT_UNIQUE", 'Click link "Twin"', "several elements matched"],
    ["click", { target: 'button "Save"' }, "NOT_ACTIONABLE", 'Click button "Save"', "the element was disabled"],
    ["click", { target: 'button "Under"' }, "NOT_ACTIONABLE", 'Click button "Under"', "something covered the element"],
    [
      "click",
      { target: old },
      "STALE_REF",
      'Click button "Old"',
      "the element had changed or gone since the agent saw it",
    ],
    [
      "click",
      { target: 'css=a[href="/x?who=Marigold"]' },
      "TARGET_NOT_FOUND",
      'Click css=a[href="/x"]',
      "nothing on the page matched",
    ],
    [
      "type",
      { target: "label=Code", text: "Marigold" },
      "NOT_COMMITTED",
      'Type into textbox "Code"',
      "the page did not keep the input",
    ],
    [
      "select",
      { target: "label=Size", values: ["Marigold"] },
      "TARGET_NOT_FOUND",
      'Choose in combobox "Size"',
      "the list has no such option",
    ],
    [
      "wait",
      { text: "Saved Quillfeather", timeout_ms: 100 },
      "TIMEOUT",
      'Wait for the text "Saved ••••" to show',
      "the time ran out",
    ],
    [
      "check",
      { target: "label=Terms", tab: "tnone" },
      "NO_SUCH_TAB",
      "Check label=Terms",
      "the tab has been closed, or was never open",
    ],
    [
      "navigate",
      { url: "http://nowhere.invalid/find?who=Marigold" },
      "NAVIGATION_FAILED",
      "Open a page",
      "the host name is unknown",
    ],
  ]) {
    await agent.fails(outcome, tool, args);
    expected.push([target, outcome, cause]);
  }
  const told = (lines) => lines.map(({ target, outcome, cause }) => [target, outcome, cause]);
  assert.deepEqual(told(world.log("actions").filter(({ outcome }) => outcome !== "ok")), expected);
  assert.deepEqual(told(await eventsOf(0, "?only=failures")), expected);
  assert.deepEqual(told([(await board.ask("slots/0")).last_action]), expected.slice(-1));
  assert.doesNotMatch(world.records().join(), /Marigold|Quillfeather|Zoë/);

  await untilRow("Open a page http://nowhere.invalid/find | Navigation failed: the host name is unknown");
  await untilRow('Click button "Under" | Not possible: something covered the element');
  await page.getByLabel("Only failures").check();
  await until(async () => (await rows()).length === expected.length, "only the failures");
  await checkAccessible();
  await page.getByLabel("Only failures").uncheck();
  await untilRow('Type into textbox "Name"');
});

test("a write that was not accepted is never shown as a success, and the lines of 0.2.0 still open", async () => {
  const click = { tool: "browser_click", mode: "auto", url: "https://shop.test/", risk: "submit", by: "policy" };
  const request = "POST https://shop.test/orders";
  const sent = (target, result, cause, outcome = "ok") => ({
    ...click,
    target,
    decision: "allowed",
    outcome,
    result,
    request,
    cause,
  });
  addTo("actions", 1, [
    { tool: "browser_click", mode: "auto", outcome: "TARGET_NOT_FOUND" },
    { ...click, target: "Click Pay", decision: "timeout", outcome: "APPROVAL_DENIED" },
    { ...click, target: "Click Buy", decision: "denied", by: "user", outcome: "APPROVAL_DENIED" },
    sent("Click A", "accepted", "HTTP 201"),
    sent("Click B", "rejected", "HTTP 500"),
    sent("Click C", "unknown", "the time ran out; no answer came", "TIMEOUT"),
    sent("Click D", "not_sent", "the connection was refused"),
  ]);
  const later = new Date(Date.now() + 1);
  addTo("browser-events", 1, [
    { time: new Date(0), event: "lease", holder: "user" },
    { time: new Date(0), event: "granted", origin: "https://shop.test" },
    { time: later, event: "write", result: "accepted", request, cause: "HTTP 200" },
    { time: later, event: "write", result: "rejected", request, cause: "HTTP 422" },
  ]);
  await press("Slot 1");
  await untilRow("A person took over");
  assert.deepEqual(await rows(), [
    `An earlier action's request | Rejected: HTTP 422 ${request}`,
    `An earlier action's request | Accepted: HTTP 200 ${request}`,
    `Click D | Not sent: the connection was refused ${request}`,
    `Click C | Timeout · Result unknown: the time ran out; no answer came ${request}`,
    `Click B | Rejected: HTTP 500 ${request}`,
    `Click A | Accepted: HTTP 201 ${request}`,
    "Click Buy Denied in the browser | Approval denied",
    "Click Pay Nobody answered in time | Not done",
    "Click | Target not found",
    "Site allowed https://shop.test",
    "A person took over",
  ]);
  assert.equal(await page.locator("#timeline .fault").count(), 7);
  assert.deepEqual(
    (await eventsOf(1, "?only=failures")).map(({ result, outcome }) => result ?? outcome),
    ["TARGET_NOT_FOUND", "APPROVAL_DENIED", "APPROVAL_DENIED", "rejected", "unknown", "not_sent", "rejected"],
  );
});

test("a card marks a last action whose write was not accepted", async (t) => {
  await startAgent(t, "Writer", 6);
  const last = { time: new Date(), tool: "browser_click", target: "Click Order", outcome: "ok", failed: true };
  await page.route("**/api/fleet", async (route) => {
    const fleet = await board.ask("fleet");
    fleet.slots.find(({ slot }) => slot === 6).last_action = last;
    await route.fulfill({ json: fleet });
  });
  t.after(() => page.unrouteAll({ behavior: "wait" }));
  for (const [result, words] of Object.entries({
    rejected: "Rejected",
    unknown: "Result unknown",
    not_sent: "Not sent",
  })) {
    last.result = result;
    await card("Writer").locator(".last .fault", { hasText: words }).waitFor();
  }
});

test("the pages of a timeline have every line once, while the logs grow and are rotated", async (t) => {
  // Many lines share a time, and the clock is set back on the way.
  const time = (number) => new Date(Math.floor((number % 300) / 7) * 1000);
  const numbers = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);
  const action = (number) => ({
    time: time(number),
    tool: "browser_click",
    target: `Click ${number}`,
    outcome: number % 100 ? "ok" : "TIMEOUT",
  });
  const rotate = (log) => fs.renameSync(...["", ".1"].map((age) => path.join(world.home, `logs/${log}${age}.jsonl`)));
  addTo("actions", 2, numbers(0, 250).map(action));
  rotate("actions");
  addTo("actions", 2, numbers(250, 400).map(action));
  addTo(
    "browser-events",
    2,
    numbers(0, 90).map((number) => ({ time: time(number * 3), event: "navigation", url: `https://a.test/${number}` })),
  );

  const pages = [await board.ask("slots/2/events?limit=33")];
  rotate("browser-events");
  addTo("browser-events", 2, [{ event: "crash", kind: "page" }]);
  while (pages[0].has_earlier) pages.unshift(await board.ask(`slots/2/events?limit=33&before=${pages[0].earlier}`));
  const all = pages.flatMap(({ events }) => events);
  assert.deepEqual(
    [all.flatMap(({ target }) => target ?? []), all.flatMap(({ url }) => url ?? []), all.length, pages[0].earlier],
    [
      numbers(0, 400).map((number) => `Click ${number}`),
      numbers(0, 90).map((number) => `https://a.test/${number}`),
      490,
      null,
    ],
  );
  const { earlier } = await board.ask("slots/2/events?only=failures&limit=3");
  assert.deepEqual(
    (await eventsOf(2, `?only=failures&before=${earlier}`)).map(({ target }) => target),
    ["Click 0", "Click 100"],
  );
  for (const query of ["before=soon", "before=x.1-", "only=some"])
    assert.equal((await board.ask(`slots/2/events?${query}`)).code, "INVALID_ARGUMENT", query);

  const agent = await startAgent(t, "Latest", 2);
  await untilRow("Connect");
  assert.equal((await rows()).length, 200);
  await press("Show earlier entries");
  await until(async () => (await rows()).length >= 400, "a second page");
  await agent.open(site.page("New"));
  await until(async () => (await rows())[0].startsWith("Open a page"), "the new action above both pages");
  await press("Show earlier entries");
  await page.locator("#earlier").waitFor({ state: "hidden" });
  const { events } = await board.ask("slots/2/events?limit=2000");
  assert.deepEqual(
    [(await rows()).length, (await rows()).filter((row) => row === "Click 1")],
    [events.length, ["Click 1"]],
  );
});

test("a handoff is the agent's doing, and a takeover the person's", async (t) => {
  const agent = await startAgent(t, "Asker", 3);
  const helped = agent.do("handoff", { reason: "Please sign in" });
  await untilRow("The agent asked for help Please sign in");
  await press("Done");
  await helped;
  await press("Take over");
  await untilRow("A person took over");
  assert.deepEqual(
    (await eventsOf(3)).filter(({ event }) => event === "lease").map(({ holder, handoff }) => [holder, handoff]),
    [
      ["user", "Please sign in"],
      ["agent", undefined],
      ["user", undefined],
    ],
  );
});

const killRenderers = (pid) =>
  descendantsOf(pid)
    .filter((child) => commandLineOf(child).includes("--type=renderer"))
    .forEach((child) => process.kill(child, "SIGKILL"));
const mishapsIn = (events) =>
  events
    .filter(({ event }) => event === "crash" || event === "release")
    .map(({ event, kind, by }) => `${event} ${kind ?? by}`);

test("crashes of a page and of its browser, and releases of the slot, are in the timeline", async (t) => {
  const agent = await startAgent(t, "Unlucky", 4);
  const start = site.page("<button>Add</button>");
  await agent.open(start);
  killRenderers(agent.pid);
  await untilRow("The page crashed");
  await agent.fails("PAGE_UNRESPONSIVE", "click", { target: 'button "Add"' });
  await untilRow('Click button "Add" | Page unresponsive: the page had crashed');
  process.kill(childrenOf(agent.pid)[0], "SIGKILL");
  await untilRow("The browser crashed or was closed");
  const { id } = await board.seat(({ slot }) => slot === 4);
  // The new browser is another connection, and a release of the old one is refused.
  const shown = page.waitForRequest(
    (request) => /agents\/.+\/events/.test(request.url()) && !request.url().includes(id),
  );
  await agent.open(start);
  await shown;
  await press("Release");
  await press("Release the slot");
  await untilRow("A person released the slot");
  await agent.do("disconnect");
  await agent.do("connect", { slot: 4 });
  await agent.close();
  await untilRow("The agent gave up the slot");
  assert.deepEqual(mishapsIn(await eventsOf(4)), ["crash page", "crash browser", "release user", "release holder"]);
  assert.deepEqual(mishapsIn(await eventsOf(4, "?only=failures")), ["crash page", "crash browser"]);
});

test("a proxy's crash and release are logged too, and so is the loss of a browser that is in no slot", async (t) => {
  const proxy = await startProxy(world, ["--slot", "5", "--port", "0"]);
  await (await Cdp.connect(world, proxy.ws)).open(site.page("Proxied"));
  const { holder } = await board.seat(({ slot, id }) => slot === 5 && id);
  killRenderers(holder.pid);
  await until(async () => mishapsIn(await eventsOf(5)).length, "the crash");
  await world.start(["slots", "release", "5"]).ended;
  assert.deepEqual(mishapsIn(await eventsOf(5)), ["crash page", "release user"]);

  const elsewhere = World.of(t);
  const env = { PILLION_VIA: "remote", PILLION_REMOTE_URL: (await startDebuggable(elsewhere)).socket.url };
  const [leaver, stayer] = [await Agent.start(world, { env }), await Agent.start(world, { env })];
  for (const agent of [leaver, stayer]) await agent.open(site.page("Remote"));
  await leaver.do("disconnect");
  await elsewhere.close();
  const mishapsOf = (agent) => mishapsIn(world.log("browser-events").filter(({ pid }) => pid === agent.pid));
  await until(() => mishapsOf(stayer).length, "the loss");
  assert.deepEqual([leaver, stayer].map(mishapsOf), [[], ["crash connection"]]);
});
