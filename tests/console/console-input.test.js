// What the operator's input does in a slot that they have taken over.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Agent } from "../support/agent.js";
import { startConsole } from "../support/console.js";
import { Site } from "../support/site.js";
import { until, World } from "../support/world.js";

let world, site, board, agent;
before(async () => {
  world = new World();
  [site, board, agent] = [await Site.start(world), await startConsole(world), await Agent.start(world)];
});
after(() => world.close());

const input = (events, more) => board.ask("slots/0/input", { events, ...more });
const type = (text) => ({ type: "text", text });
const clickAt = (page, element) =>
  page.ask(`{ const { x, y, width, height } = ${element}.getBoundingClientRect();
    ({ type: "click", x: x + Math.min(width / 2, 10), y: y + height / 2 }) }`);

async function takeOver(page) {
  await agent.open(page);
  await board.seat(({ id }) => id);
  await board.ask("slots/0/takeover", {});
}

async function resumeAndRead() {
  await board.ask("slots/0/resume", {});
  return agent.do("read_page");
}

test("a click on the frame of one page does not reach the next", async () => {
  const next = site.page(`<button onclick="saw.push('deleted')">Delete</button>`);
  const first = site.page(`<button id="stay">Stay</button>`);
  await takeOver(first);
  const [{ document }, click] = [await input([]), await clickAt(first, "stay")];
  await first.ask(`void setTimeout(() => location.assign("${next.url}"))`);
  await next.ask("1");
  const fresh = await input([click], { document });
  assert.deepEqual([fresh.dropped, fresh.url, await next.saw()], [1, next.url, []]);
  await input([click], { document: fresh.document });
  assert.deepEqual(await next.saw(), ["deleted"]);
  assert.equal((await board.ask("slots/0/done", {})).code, "STALE_OBSERVATION");
  await resumeAndRead();
});

test("a click in an open list chooses, and none goes through a list or a date picker", async () => {
  const page = site.page(`<select id="size" onchange="saw.push(value)"><option>S<option id="m">M<option>L</select>
    <input id="day" type="date" onclick="showPicker()">
    <button id="under" style="display: block; width: 400px; height: 100px" onclick="saw.push('under')">Delete</button>`);
  await takeOver(page);
  await input([await clickAt(page, "size")]);
  await input([await clickAt(page, "m")]);
  assert.deepEqual([await page.saw(), await page.ask("getComputedStyle(size).appearance")], [["M"], "auto"]);
  const under = await clickAt(page, "under");
  await input([await clickAt(page, "day")]);
  await input([{ ...under, x: 120 }]);
  assert.deepEqual(await page.saw(), ["M"]);
  await input([under]);
  assert.deepEqual(await page.saw(), ["M", "under"]);
  await resumeAndRead();
});

test("a pasted code fills boxes whose focus moves on a timer", async () => {
  const page = site.page(
    `<p id="row" oninput="setTimeout((box) => box?.focus(), 10, event.target.nextSibling)">${'<input maxlength="1" size="1">'.repeat(6)}</p>`,
  );
  await takeOver(page);
  await input([await clickAt(page, "row.firstChild"), type("481516")]);
  assert.equal(await page.ask("[...row.children].map((box) => box.value).join('')"), "481516");
  await resumeAndRead();
});

test("passwords stay masked: revealed first, in a closed shadow root, in a pop-up that closes, in an address", async () => {
  const popup = site.page(
    `<input id="word" type="password" onchange="opener.echo.append(value, ' '); window.close()">`,
  );
  const page = site.page(`<input id="first" type="password" onchange="echo.append(value, ' ')">
    <button id="reveal" onclick="first.type = 'text'">Show</button><p id="host"></p>
    <button id="more" onclick="window.open('${popup.url}')">More</button><p id="echo"></p>
    <script>host.attachShadow({ mode: "closed" }).innerHTML = \`<input type="password" onchange="echo.append(value, ' ')">\`</script>`);
  await takeOver(page);
  const at = (element) => clickAt(page, element);
  await input([
    await at("reveal"),
    await at("first"),
    type("apple-tree"),
    await at("host"),
    type("birch-bark"),
    await at("more"),
  ]);
  const { tabs } = await board.seat(({ tabs }) => tabs.length === 2);
  await input([await clickAt(popup, "word"), type("cedar-cone"), { type: "key", key: "Enter" }], { tab: tabs[1].id });
  await until(() => page.ask("echo.textContent === 'apple-tree birch-bark cedar-cone '"), "the three passwords");
  await board.seat(({ slot, tabs }) => slot === 0 && tabs.length === 1);
  assert.match(await resumeAndRead(), /text "•+ •+ •+"/);

  const guarded = site.route(({ headers }, response) =>
    response
      .writeHead(headers.authorization ? 200 : 401, { "www-authenticate": "Basic", "content-type": "text/html" })
      .end("Inside"),
  );
  await board.ask("slots/0/navigate", { url: guarded.url.replace("//", "//casey:dog wood@") });
  assert.match(await agent.do("read_page"), /Inside/);
  await agent.do("tabs", { action: "list" });
  await agent.do("logs", { kind: "network" });
  assert.doesNotMatch(JSON.stringify([agent.transcript, world.records()]), /apple|birch|cedar|wood/);
});
