// The outline shows what a person sees, also where the markup does not say it.
import assert from "node:assert/strict";

import { contentOf } from "../support/agent.js";
import { onEveryRoute } from "../support/routes.js";

const bare = (reply) => contentOf(reply).replace(/ \[e\d+\]/g, "");
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("");
const star = (fill) =>
  `<button aria-label="Keep"><svg width="16" height="16"><path d="M0 0H16L8 16Z" stroke="gray" fill="${fill}" /></svg></button>`;

/** Each page, and its whole outline without refs. */
const OUTLINES = {
  "a tree that only indents its items": [
    `<div role="tree"><div role="treeitem" aria-level="1">Shop</div><div role="treeitem" aria-level="2">Tables</div></div>
    <div data-depth="3" style="cursor: pointer">Orders</div>`,
    'tree\n  treeitem "Shop" level=1\n  treeitem "Tables" level=2\nclickable "Orders" level=3',
  ],
  "tooltips that are on a wrapper, or are only an id": [
    `<span aria-label="Export"><button disabled class="base"></button></span><button data-tooltip="zOnf8mpvOhP5i022hlxWv" class="pin"></button>`,
    'button hint="Export" disabled\nbutton hint="pin"',
  ],
  "a label of a hidden input, for the widget in its place": [
    `<label for="own">Owner</label><div><p>kim</p><div><input role="combobox"></div><input id="own" hidden></div>`,
    'text "Owner"\ntext "kim"\ncombobox "Owner"',
  ],
  "a checkbox that says it is pressed, with an icon of a font": [
    `<style>i::after { content: "check_box"; font-family: "Material Symbols" }</style><button role="checkbox" aria-pressed="true"><i></i>On</button>`,
    'checkbox "On" checked',
  ],
  "cards of divs": [
    times(2, (at) => `<div class="job"><div>Job ${at}</div><div>Queued</div><button>Run</button></div>`),
    'item "Job 0"\n  text "Queued"\n  button "Run"\nitem "Job 1"\n  text "Queued"\n  button "Run"',
  ],
  "a table of divs, with empty cells": [
    `<style>.line { display: flex } .line > * { width: 100px; height: 20px }</style><div class="line"><p>Day</p><p>In</p><p>Out</p></div>
    <div class="line"><p>Mon</p><p data-testid="income"><span class="css-1x9k2f" style="display: block; height: 20px" onclick=""></span></p><p>7</p></div>`,
    'row "Day | In | Out"\nrow "Mon |  | 7"\n  clickable hint="income"',
  ],
  "headers that sort, with their arrows": [
    `<table><thead><tr>${times(2, (at) => `<th tabindex="0" style="cursor: pointer"><div><span>Day ${at}</span><span><i role="img" aria-label="up">^</i><i role="img" aria-label="down">v</i></span></div>`)}</table>`,
    'table\n  row "Day 0 up down | Day 1 up down"\n    columnheader "Day 0 up down"\n    columnheader "Day 1 up down"',
  ],
  "inputs that are clipped away under their drawings, and one with none": [
    `<style>.away { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }</style>
    <label><span class="away"><input type="checkbox" checked></span>News</label>
    <div style="width: 20px; height: 20px"><div class="away"><input type="range" aria-label="Volume" value="3"></div></div>
    <div class="away"><input type="checkbox" aria-label="Trap"></div>
    <section style="height: 40px"><div style="opacity: 0"><input type="range" aria-label="Faded"></div></section>`,
    'checkbox "News" checked\nslider "Volume" value="3"',
  ],
  "tabs whose state is a colour": [
    `<style>.on { background: gold }</style><div>${times(3, (at) => `<button class="${at === 1 ? "on" : ""}">Tab ${at}</button>`)}</div>`,
    'button "Tab 0"\nbutton "Tab 1" highlighted\nbutton "Tab 2"',
  ],
  "a filter that is switched off": [
    `<style>.inactive { background: white }</style><div>${times(3, (at) => `<button class="${at ? "" : "inactive"}">Kind ${at}</button>`)}</div>`,
    'button "Kind 0" dimmed\nbutton "Kind 1"\nbutton "Kind 2"',
  ],
  "rows that are bold, or only striped": [
    `<style>.new { font-weight: bold } .odd { background: silver } i::before { content: "●" }</style><table>
    <tr class="odd new"><td>Rent<td><i title="Unread"></i><tr class="even"><td>Gas<td><tr class="odd"><td>Tax<td></table>`,
    'table\n  row "Rent | Unread" bold\n  row "Gas | "\n  row "Tax | "',
  ],
  "icons that are filled": [
    `<ul><li>Oak ${star("none")}<li>Elm ${star("gray")}</ul>`,
    'list\n  listitem "Oak"\n    button "Keep" look="outline"\n  listitem "Elm"\n    button "Keep" look="filled"',
  ],
  "items whose text follows a link or a heading": [
    `<ul><li><a href="#">Kim</a> has left<li><h3>Tea</h3>Green<li><input type="checkbox" aria-label="Done"> Ask <a href="#">Lee</a></ul>`,
    'list\n  listitem\n    link "Kim"\n    text "has left"\n  listitem\n    heading "Tea" level=3\n    text "Green"\n  listitem "Ask"\n    checkbox "Done" unchecked\n    link "Lee"',
  ],
  "marks that a style sheet draws, and text that it hides": [
    `<style>[data-sign]::before { content: attr(data-sign) } [data-wide]::after { content: attr(data-wide); display: block; height: 0; visibility: hidden }</style>
    <a href="#"><b data-wide="Files">Files</b></a><table><tr><td data-sign="12"><td><b data-sign="-"></b><td>old()<tr><td data-sign="12"><td><b data-sign="+"></b><td>new()</table>`,
    'link "Files"\ntable\n  row "12 | - | old()"\n  row "12 | + | new()"',
  ],
  "tooltips of libraries": [
    ["data-original-title", "data-tippy-content", "data-tooltip"]
      .map((name, at) => `<button title="" ${name}="Tool ${at}"><svg width="9" height="9"></svg></button>`)
      .join(""),
    'button "Tool 0"\nbutton "Tool 1"\nbutton "Tool 2"',
  ],
  "a number's two arrows, in boxes that are called spinner and skeleton": [
    `<div class="app-skeleton"><span class="kit-spinner"><input aria-label="Count">${["up", "down"].map((way) => `<button class="kit-button kit-icon-only kit-spinner-${way}"></button>`).join("")}</span></div>`,
    'textbox "Count"\nbutton hint="kit-icon-only kit-spinner-up"\nbutton hint="kit-icon-only kit-spinner-down"',
  ],
  "fields that a heading or a section names, and a card that a label hides": [
    `<div><h3>Status</h3><input class="transition-colors"></div><section aria-labelledby="s"><p id="s">Intro</p><div><div contenteditable="true"></div></div></section>
    <div role="button" aria-label="Open task 1"><p>Task 1</p><p>Water the roses</p></div>`,
    'heading "Status" level=3\ntextbox "Status"\nregion "Intro"\n  textbox "Intro"\nbutton "Open task 1" text="Task 1 Water the roses"',
  ],
  "a hidden button that hovering would only dim, a tinted picture, a unit, and a labelled shadow root": [
    `<style>button:hover { opacity: 0.8 } li:hover button { opacity: 0.9 } body { margin: 0 }</style>
    <div style="position: relative; height: 101vh"><div style="position: absolute; inset: 0; background: #0004"></div>
    <div style="position: relative"><ul><li>Order <button style="display: none">Refund</button></ul><input placeholder="Weight"> kg <input placeholder="Height">
    <div aria-label="Help"><template shadowrootmode="open">Ask us</template></div></div></div>`,
    'list\n  listitem "Order"\ntextbox "Weight"\ntext "kg"\ntextbox "Height"\ntext "Ask us"',
  ],
  "a wall of like squares": [
    `<svg width="600" height="120"><text y="110">May</text>${times(200, (at) => `<rect class="day" cursor="pointer" x="${(at % 40) * 12}" y="${Math.floor(at / 40) * 12}" width="10" height="10" />`)}</svg>`,
    'text "May"\nclickable hint="day" first-of=200',
  ],
  "a form whose fields are named like its properties": [
    `<form>${["localName", "matches", "textContent", "shadowRoot", "firstChild", "closest", "parentNode", "getAttribute", "children", "id", "style"].map((name) => `<input type="hidden" name="${name}">`).join("")}<button>Go</button></form>`,
    'form\n  button "Go"',
  ],
};

onEveryRoute("the outline", (scenario) => {
  for (const [name, [html, outline]] of Object.entries(OUTLINES)) {
    scenario(name, async ({ open }) => {
      const { reply } = await open(html);
      assert.equal(bare(reply), outline);
      assert.doesNotMatch(reply, /loading/);
    });
  }

  scenario("no name of a field upsets typing, filling or sending", async ({ agent, open }) => {
    const names = ["parentNode", "matches", "localName", "closest", "querySelector", "textContent"];
    const page = await open(`<form onsubmit="saw.push(new FormData(this).get('closest')); return false">
      ${names.map((name) => `<input name="${name}" aria-label="${name} box">`).join("")}<button>Save</button></form>`);
    await agent.do("type", { target: "label=matches box", text: "1" });
    await agent.form("fill", { values: { "closest box": "2" } });
    await agent.do("click", { target: 'button "Save"' });
    assert.deepEqual(await page.saw(), ["2"]);
  });

  scenario("a change that shows only by style is a change", async ({ agent, open }) => {
    await open(`<style>.here { border-bottom: 3px solid red }</style><div onclick="for (const tab of children) tab.className = tab === event.target ? 'here' : ''">
      <button class="here">Open</button><button>Closed</button><button>All</button></div>`);
    assert.match(await agent.do("click", { target: 'button "All"' }), /\+ button "All" \[e\d+\] highlighted/);
  });

  scenario("a ligature is a hint, and a label beside a field is its name", async ({ agent, open }) => {
    const page =
      await open(`<style>i { font-family: "Material Icons" }</style><button onclick="saw.push('deals')"><i>local_offer</i> Deals</button><button><i>print</i></button>
      <div><span>Town</span> <input id="town" placeholder="Such as Oslo"></div>`);
    assert.equal(bare(page.reply), 'button "Deals"\nbutton hint="print"\ntextbox "Town" placeholder="Such as Oslo"');
    for (const target of ['button "Deals"', 'button "local_offer Deals"']) await agent.do("click", { target });
    await agent.do("type", { target: 'textbox "Town"', text: "Bergen" });
    await agent.do("type", { target: 'textbox "Such as Oslo"', text: "!", append: true });
    assert.deepEqual(await page.ask("[saw, town.value]"), [["deals", "deals"], "Bergen!"]);
  });

  scenario("a line of the outline is a target as it stands", async ({ agent, open }) => {
    const page =
      await open(`<p onmouseup="saw.push('line')"><b>Due</b><i hidden>never</i> <span>today</span> <a href="#">Snooze</a></p>
      ${times(2, (at) => `<div class="job" onmouseover="window.last = ${at}"><div>Job ${at}</div><div>Queued</div><button>Run</button></div>`)}`);
    assert.match(page.reply, /"Due today"/);
    await agent.do("click", { target: 'text="Due today"' });
    await agent.do("hover", { target: 'item "Job 1"' });
    assert.deepEqual(await page.ask("[saw, last]"), [["line"], 1]);
  });

  scenario("all of a list is read, whichever way it runs and however it is scrolled", async ({ agent, open }) => {
    const notes = times(20, (at) => `<div style="flex: none; width: 90px; height: 90px">Note ${at}.</div>`);
    for (const [style, side, first] of [
      ["display: flex; flex-direction: column-reverse", "above", 19],
      ["writing-mode: vertical-rl", "left", 0],
      ["display: flex; direction: rtl", "left", 0],
      ["", "below", 0],
    ]) {
      const page = await open(
        `<div id="list" style="width: 250px; height: 250px; overflow: auto; ${style}">${notes}</div>`,
      );
      assert.match(page.reply, new RegExp(`scrollable \\[e\\d+\\] more-${side}\\n`));
      if (!style) await page.ask("list.scrollTop = 1500");
      const all = (await agent.do("read_page", { filter: "all" })).match(/Note \d+/g);
      assert.deepEqual([all.length, all[0]], [20, `Note ${first}`], style);
    }
  });

  scenario("a field that a panel has scrolled away is read with the rest", async ({ agent, open }) => {
    const page = await open(`<aside id="panel" style="position: fixed; inset: 0 0 0 60%; overflow: auto">
      <label>Title <input></label><p style="height: 3000px"></p><label>Owner <input></label></aside>`);
    await page.ask("panel.scrollTop = 5000");
    assert.doesNotMatch(await agent.do("read_page"), /Title/);
    assert.match(await agent.do("read_page", { filter: "all" }), /textbox "Title"[^]*textbox "Owner"/);
  });

  scenario("marks that a style sheet draws are extracted too", async ({ agent, open }) => {
    await open(`<style>.gone::before { content: "−" } .come::before { content: "+" } [data-line]::after { content: attr(data-line) }</style>
      <table><tr><th>Line<th>Change<th>Code<tr><td data-line="8"><td><i class="gone"></i><td>tax = 7<tr><td data-line="9"><td><i class="come"></i><td>tax = 19</table>`);
    for (const format of [undefined, "markdown"])
      assert.match(contentOf(await agent.do("extract", { format })), /8\W+−.*tax = 7[^]*9\W+\+.*tax = 19/, format);
  });

  scenario("a component's checkbox in a header gives its column a name, and no state", async ({ agent, open }) => {
    await open(`<table><tr><th><span><template shadowrootmode="open"><input type="checkbox" aria-label="All"></template></span><th>Part
      <tr><td><input type="checkbox"><td>Bolt<tr><td><input type="checkbox"><td>Nut</table>`);
    assert.match(contentOf(await agent.do("extract", { format: "csv" })), /All,Part\s+false,Bolt/);
  });

  scenario("XML keeps its tags", async ({ agent, site }) => {
    const feed = site.route((_, response) =>
      response.writeHead(200, { "content-type": "text/xml" }).end("<part><cost>8</cost><left>5</left></part>"),
    );
    assert.match(await agent.open(feed), /<cost>\W*8\W*<\/cost>[^]*<left>\W*5/);
  });

  scenario("a cell that spans rows stands in each of them", async ({ open }) => {
    for (const direction of ["ltr", "rtl"]) {
      const { reply } =
        await open(`<table dir="${direction}"><tr><td rowspan="3">Be<b>an</b> <i style="color: white">unread</i><b style="opacity: 0">unseen</b><td>2025<td rowspan="2">Dry<td>3
        <tr><td>2026<td>4<tr><td>2027<td>Wet<td>5<tr><td>Pea<td>2025<td>Dry<td>6</table>`);
      const rows = [...reply.matchAll(/row "(.*)"/g)].map(([, text]) => text);
      assert.deepEqual(rows.slice(1), ["Bean | 2026 | Dry | 4", "Bean | 2027 | Wet | 5", "Pea | 2025 | Dry | 6"]);
    }
  });

  scenario("two arrows around a title are told apart by their data", async ({ open }) => {
    const arrow = (way) => `<button class="pager" data-way="${way}" style="width: 20px; height: 20px"></button>`;
    const { reply } = await open(`<div>${arrow("previous")}<b>March</b>${arrow("next")}</div>`);
    assert.match(reply, /hint="previous pager"[^]*hint="next pager"/);
  });

  scenario(
    "a box with no name is told by its column, and a drawn one is checked by its class",
    async ({ agent, open }) => {
      const { reply } =
        await open(`<table><tr><th colspan="2"><th>Sort on<tr><td>Owner<td>Any<td><input type="radio"></table>
      <span class="tick tick-not-checked" style="display: block; width: 14px; height: 14px" onclick="this.className = 'tick tick-checked'"></span>`);
      assert.match(reply, /radio .* column="Sort on"/);
      assert.doesNotMatch(reply, / checked$/m);
      assert.match(await agent.do("click", { target: "css=.tick" }), /\+ clickable .* checked$/m);
    },
  );
});
