// The pointer reaches what was meant, where that is not simply the middle of a box.
import assert from "node:assert/strict";

import { refOf } from "../support/agent.js";
import { onEveryRoute } from "../support/routes.js";

const hit = (what = "hit") => `onclick="event.stopPropagation(); saw.push('${what}')"`;
const PICTURE = `data:image/svg+xml,${encodeURIComponent('<svg xmlns="http://www.w3.org/2000/svg" width="300" height="150"/>')}`;

/** Each has a target, a page, and the line that a read shows for it. */
const CLICKS = {
  "a row with a control that has no role in its middle": [
    'row "Order 4"',
    `<table width="600"><tr ${hit()}><td width="250">Order 4<td align="center"><b ${hit("void")}>Void this order</b><td width="250">Paid</table>`,
  ],
  "a card whose button comes up under the pointer": [
    "css=.card",
    `<style>.card { position: relative; width: 300px; height: 80px } i { display: none; position: absolute; inset: 25px 120px; cursor: pointer } .card:hover i { display: block }</style>
    <div class="card" ${hit()}>Trip<i ${hit("pin")}>Pin</i></div>`,
  ],
  "a selected card under its own handles": [
    "css=#card",
    `<div id="card" style="position: absolute; left: 50px; top: 50px; width: 200px; height: 90px">Idea</div>
    <div ${hit()} style="position: absolute; left: 46px; top: 46px; width: 208px; height: 98px">${'<div style="width: 8px; height: 8px; background: blue"></div>'.repeat(4)}</div>`,
  ],
  "a row of which a control with no role takes most": [
    "css=#report",
    `<div id="report" style="display: flex" ${hit()}>Report<div style="flex: 1" ${hit("erase")}>Erase</div></div>`,
  ],
  "a link with no box": [
    'link "Details"',
    `<p style="height: 2000px"></p><a href="#d" style="display: contents" ${hit()}><b>Details</b></a>`,
  ],
  "a button in a box that is hidden": [
    'button "Undo"',
    `<p style="visibility: hidden">Gone <button style="visibility: visible" ${hit()}>Undo</button></p>`,
  ],
  "a button between frozen columns": [
    'button "Change"',
    `<div style="width: 640px; overflow: auto"><div style="display: flex; width: 3000px"><p style="position: sticky; left: 0; flex: 0 0 380px; margin: 0; background: silver">Name</p>
    <p style="flex: 0 0 1200px"></p><button ${hit()}>Change</button><p style="flex: 1"></p><p style="position: sticky; right: 0; flex: 0 0 130px; margin: 0; background: silver">Sum</p></div></div>`,
  ],
  "a button between frozen columns that run from right to left": [
    'button "Change"',
    `<div dir="rtl" style="width: 700px; overflow: auto"><table style="width: 2600px; table-layout: fixed"><tr>
    <th ${hit("name")} style="position: sticky; inset-inline-start: 0; width: 400px; background: silver">Name<td width="1000"><td width="80"><button ${hit()}>Change</button><td>
    <th ${hit("sum")} style="position: sticky; inset-inline-end: 0; width: 110px; background: silver">Sum</table></div>`,
  ],
  "an arc around another shape": [
    'button "Ring road"',
    `<svg width="400" height="300"><circle cx="200" cy="200" r="70" ${hit("town")} /><path role="button" aria-label="Ring road" d="M60 200 A140 140 0 0 1 340 200" fill="none" stroke="blue" stroke-width="5" ${hit()} /></svg>`,
  ],
  "a straight line": [
    'button "Wire"',
    `<svg width="100" height="300"><line role="button" aria-label="Wire" x1="40" x2="40" y1="10" y2="280" stroke="blue" stroke-width="8" ${hit()} /></svg>`,
    /button "Wire"/,
  ],
  "an area of an image map": [
    'link "Attic"',
    `<img alt="House" src="${PICTURE}" usemap="#rooms"><map name="rooms"><area alt="Attic" href="#a" shape="poly" coords="10,40,40,5,70,40" ${hit()}><area alt="Hall" href="#h" shape="circle" coords="150,75,50" ${hit("hall")}></map>`,
    /link "Attic".*\n.*link "Hall"/,
  ],
  "an area whose middle lies under a hole and another area": [
    'link "Garden"',
    `<img alt="House" src="${PICTURE}" usemap="#plot"><map name="plot"><area shape="circle" coords="150,75,30">
    <area alt="Shed" href="#s" shape="poly" coords="40,20,130,75,40,130" ${hit("shed")}><area alt="Garden" href="#g" coords="0,0,300,150" ${hit()}></map>`,
  ],
  "a row's action that stands off the screen until the row is hovered": [
    'link "Restore"',
    `<style>.tools { position: relative; left: -9000px } tr:hover .tools { left: 0 }</style><table><tr><td>Draft<div class="tools"><a href="#r" ${hit()}>Restore</a></div></table>`,
    /link "Restore" \[e\d+\] on-hover/,
  ],
  "a card's action that is not displayed until the card is hovered": [
    'button "Share" >> nth=1',
    `<style>.note button { display: none } .note:hover button { display: inline }</style>
    <div class="note"><p>Milk</p><button ${hit("milk")}>Share</button></div><div class="note"><p>Eggs</p><button ${hit()}>Share</button></div>`,
    /"Eggs".*\n *button "Share" \[e\d+\] on-hover/,
  ],
};

const dropdown = (list) => `<div><div id="face" onclick="list.hidden = !list.hidden">Any size</div>
  <div id="list" hidden onclick="saw.push(face.textContent = event.target.textContent); hidden = true">${list}</div></div><p>Large</p>`;

onEveryRoute("reaching", (scenario) => {
  scenario("a click on a carousel's hidden slide leaves the carousel in place", async ({ agent, open }) => {
    const slide = (name) => `<div style="flex: 0 0 300px"><button onclick="saw.push('${name}')">${name}</button></div>`;
    const page = await open(`<div id="carousel" style="width: 300px; overflow: hidden">
      <div style="display: flex; transform: translateX(0)">${["Red", "Green", "Blue"].map(slide).join("")}</div></div>`);
    await agent.do("click", { target: 'button "Blue"' });
    assert.deepEqual(await page.ask("[saw, carousel.scrollLeft]"), [["Blue"], 0]);
  });

  scenario("a drag's reply waits until the card has glided into its place", async ({ agent, open }) => {
    await open(`<button id="card" style="transition: translate 300ms">Card</button><p id="lane" style="height: 99px">Done</p>
    <script>onpointerup = () => void (card.style.translate = "0 50px");
      card.ontransitionend = () => lane.append(": Card")</script>`);
    assert.match(await agent.do("drag", { target: 'button "Card"', to: "text=Done" }), /Done: Card/);
  });

  scenario("what its box cannot scroll to is not called scrolled to", async ({ agent, open }) => {
    await open(`<div style="margin-left: 300px; position: relative; overflow: hidden; height: 99px">
    <button style="position: absolute; left: -200px">Depot</button></div>`);
    await agent.fails("NOT_ACTIONABLE", "scroll", { target: 'button "Depot"' });
  });

  scenario("a query that finds nothing says that a list may hold more", async ({ agent, open }) => {
    await open(`<div style="overflow: auto; height: 99px"><div style="height: 9000px">Row 1</div></div>`);
    assert.match(await agent.do("read_page", { query: "Row 70" }), /may hold only the rows near its view/);
  });

  for (const [name, [target, html, line]] of Object.entries(CLICKS)) {
    scenario(name, async ({ agent, open }) => {
      const page = await open(html);
      if (line) assert.match(page.reply, line);
      await agent.do("click", { target });
      assert.deepEqual(await page.saw(), ["hit"]);
    });
  }

  scenario("a box that is filled with controls of its own is not clicked", async ({ agent, open }) => {
    const parts = ["Keep", "Drop", "Flag"].map((name) => `<b style="flex: 1" ${hit(name)}>${name}</b>`);
    const page = await open(`<div id="bar" style="display: flex">${parts.join("")}</div>`);
    assert.match(
      await agent.fails("NOT_ACTIONABLE", "click", { target: "css=#bar" }),
      /Nothing was done[^]*"Drop" \[e/,
    );
    assert.deepEqual(await page.saw(), []);
  });

  scenario("a clear cover with no handles is in the way", async ({ agent, open }) => {
    const page =
      await open(`<style>* { border: 0 solid }</style><div style="position: relative"><div role="button" ${hit()}>Export</div>
      <div style="position: absolute; inset: 0" ${hit("cover")}></div></div>`);
    await agent.fails("NOT_ACTIONABLE", "click", { target: 'button "Export"' });
    assert.deepEqual(await page.saw(), []);
  });

  scenario("suggestions that stand in the page's flow can be pressed", async ({ agent, open }) => {
    const page =
      await open(`<input aria-label="Town" oninput="tips.hidden = false" onblur="setTimeout(() => (tips.hidden = true), 150)">
      <div id="tips" hidden><button type="button" ${hit()}>Oslo</button></div>`);
    await agent.do("type", { target: "label=Town", text: "Os" });
    await agent.do("click", { target: 'button "Oslo"' });
    assert.deepEqual(await page.saw(), ["hit"]);
  });

  scenario("a double click goes on when its first half makes a button of the same text", async ({ agent, open }) => {
    const page = await open(
      `<ul><li ondblclick="saw.push('opened')" onmousedown="firstChild.role = 'button'"><span>notes.md</span> <i>2 kB</i></ul>`,
    );
    await agent.do("click", { target: "text=notes.md", count: 2 });
    assert.deepEqual(await page.saw(), ["opened"]);
  });

  scenario("a field commits before the release, and its suggestions can still be pressed", async ({ agent, open }) => {
    const page =
      await open(`<div><input aria-label="Due" onblur="setTimeout(() => (due = value), 120); setTimeout(() => (tips.hidden = true), 150)" onfocus="tips.hidden = false">
      <div id="tips" hidden style="position: absolute"><button ${hit("tomorrow")}>Tomorrow</button></div> <button onclick="saw.push(due)">Book</button></div><script>due = "never"</script>`);
    for (const [text, button] of [
      ["3 May", "Book"],
      ["Tom", "Tomorrow"],
    ]) {
      await agent.do("type", { target: "label=Due", text });
      await agent.do("click", { target: `button "${button}"` });
    }
    assert.deepEqual(await page.saw(), ["3 May", "tomorrow"]);
  });

  scenario("a drag lets go at a point", async ({ agent, open }) => {
    const page =
      await open(`<p id="piece" style="width: 60px; user-select: none">Rook</p><div style="height: 500px"></div>
      <script>onpointerup = ({ clientX, clientY }) => saw.push([clientX, clientY])</script>`);
    assert.match(await agent.do("drag", { target: "text=Rook", x: 300, y: 220 }), /at 300, 220/);
    await agent.fails("INVALID_ARGUMENT", "drag", { target: "text=Rook", x: 300 });
    await agent.fails("NOT_ACTIONABLE", "drag", { target: "text=Rook", x: 90_000, y: 1 });
    assert.deepEqual(await page.saw(), [[300, 220]]);
  });

  scenario("what scrolls only by the wheel is scrolled so", async ({ agent, open }) => {
    const page =
      await open(`<div id="log" role="log" aria-label="Log" style="height: 400px; overflow: hidden">Line 0</div><script>
      let first = 0; log.onwheel = ({ deltaY }) => { first = Math.max(0, first + Math.round(deltaY / 20)); log.textContent = "Line " + first; return false; }</script>`);
    assert.match(
      await agent.do("scroll", { target: 'log "Log"', direction: "down", amount: 200 }),
      /Turned the wheel[^]*Line 10/,
    );
    assert.match(await agent.do("scroll", { direction: "top" }), /Turned the wheel[^]*Line 0/);
    assert.match(await agent.do("scroll", { target: 'log "Log"', direction: "up" }), /Did not scroll/);
    assert.equal(await page.ask("first"), 0);
  });

  scenario("a clock in a box is no scroll, and does not hide one", async ({ agent, open }) => {
    const page =
      await open(`<div id="desk" role="region" aria-label="Desk" style="height: 300px; overflow: hidden"><b id="clock"></b><p id="shown">Flight 0</p></div><script>
      let first = 0; setInterval(() => (clock.textContent = Date.now()), 20);
      desk.onwheel = ({ deltaY }) => { first = Math.max(0, first + Math.sign(deltaY)); shown.textContent = "Flight " + first; return false; }</script>`);
    const scroll = (direction) => agent.do("scroll", { target: 'region "Desk"', direction, amount: 100 });
    assert.match(await scroll("up"), /Did not scroll/);
    assert.match(await scroll("down"), /Turned the wheel[^]*Flight 1/);
    assert.equal(await page.ask("first"), 1);
  });

  scenario("a reply waits for a smooth scroll, by a link or by a script", async ({ agent, open }) => {
    await open(`<style>html { scroll-behavior: smooth }</style><h1 id="start">Welcome</h1><a href="#end">Skip</a><p style="height: 7000px"></p>
      <h2 id="end">Small print</h2><button onclick="start.scrollIntoView({ behavior: 'smooth' })">Up</button>`);
    assert.match(await agent.do("click", { target: 'link "Skip"' }), /^(\+ )?heading "Small print"/m);
    assert.match(await agent.do("click", { target: 'button "Up"' }), /^(\+ )?heading "Welcome"/m);
  });

  scenario("a dropdown of plain boxes is chosen from, also if it is open already", async ({ agent, open }) => {
    const page = await open(dropdown("<div>Small</div><div>Medium</div><div>Large</div>"));
    await agent.do("select", { target: "css=#face", values: ["Large"] });
    assert.match(
      await agent.fails("TARGET_NOT_FOUND", "select", { target: "css=#face", values: ["Huge"] }),
      /its 3 options/,
    );
    await agent.do("select", { target: "css=#face", values: ["Small"] });
    assert.deepEqual(await page.saw(), ["Large", "Small"]);
  });

  scenario("a list of links is chosen from, and a search that fails is taken back", async ({ agent, open }) => {
    const page =
      await open(`<div role="combobox" aria-label="Team" aria-expanded="false" tabindex="0" onclick="if (event.target === this) { menu.hidden = false; ariaExpanded = true; filter.focus(); }">Team <b id="team"></b>
      <div id="menu" hidden><input id="filter"><a href="#1">Sales</a> <a href="#2">Support</a></div></div>
      <script>for (const link of document.links) link.onclick = () => { team.textContent = link.textContent; menu.hidden = true; menu.parentNode.ariaExpanded = false; return false; }</script>`);
    await agent.fails("TARGET_NOT_FOUND", "select", { target: 'combobox "Team"', values: ["Legal"] });
    assert.equal(await page.ask("filter.value"), "");
    await agent.do("select", { target: 'combobox "Team"', values: ["Support"] });
    assert.equal(await page.ask("team.textContent"), "Support");
  });

  scenario("a select of one value does not claim two, and a menu's command is no failure", async ({ agent, open }) => {
    const page =
      await open(`${dropdown("<div>Small</div><div>Medium</div>")}<nav><button aria-haspopup="menu" onclick="menu.hidden = false">More</button>
      <ul id="menu" role="menu" hidden><li role="menuitem" onclick="saw.push('copy'); menu.hidden = true">Duplicate</ul></nav>`);
    const reply = await agent.fails("NOT_COMMITTED", "select", { target: "css=#face", values: ["Small", "Medium"] });
    assert.doesNotMatch(reply, /Selected/);
    assert.match(await agent.do("select", { target: 'button "More"', values: ["Duplicate"] }), /no value to read back/);
    assert.deepEqual(await page.saw(), ["Small", "Medium", "copy"]);
  });

  scenario("a text box's suggestions are listed, and one is chosen by its label", async ({ agent, open }) => {
    const page = await open(
      `<input id="gate" aria-label="Gate" list="gates"><datalist id="gates"><option value="G1">West<option value="G7" label="East"></datalist>`,
    );
    assert.match(page.reply, /options="West \| East"/);
    await agent.do("select", { target: refOf(page.reply, "Gate"), values: ["East"] });
    assert.equal(await page.ask("gate.value"), "G7");
  });

  scenario("a drop zone that lies clear over its caption takes a drop there, but no click", async ({ agent, open }) => {
    const page = await open(`<div draggable="true" style="width: 100px">Card</div>
      <div style="position: relative"><p style="padding: 80px">Drop cards here</p>
      <div style="position: absolute; inset: 0" ondragover="return false" ondrop="saw.push('dropped')"></div></div>`);
    await agent.do("drag", { target: "text=Card", to: "text=Drop cards here" });
    assert.deepEqual(await page.saw(), ["dropped"]);
    await agent.fails("NOT_ACTIONABLE", "click", { target: "text=Drop cards here" });
  });
});
