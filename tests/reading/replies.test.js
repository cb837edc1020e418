// A reply is enough for the next step.
import assert from "node:assert/strict";
import { once } from "node:events";
import https from "node:https";
import { test } from "node:test";

import { Agent, contentOf, refOf } from "../support/agent.js";
import { HEADED_ROUTES, onEveryRoute } from "../support/routes.js";
import { selfSigned } from "../support/till.js";
import { startWatched } from "../support/watched.js";

const FILLER = Array.from({ length: 12 }, (_, at) => `<a href="#${at}">Page ${at}</a>`).join(" ");
const list = (names) => `<div id="tasks"></div><script>let names = ${JSON.stringify(names)};
  const draw = () => (tasks.innerHTML = names.map((name) => \`<div class="task"><div>\${name}</div><div>Home</div><div>\${name === "Mop" ? "Late" : "Soon"}</div>
    <button onclick="saw.push('\${name}'); names = names.filter((it) => it !== '\${name}'); draw()">Done</button></div>\`).join("")); draw()</script>`;
const click = (name, more) => ({ tool: "click", args: { target: `button "${name}"` }, ...more });

onEveryRoute("replies", (scenario) => {
  scenario("a new item is whole, though an old one had some of its texts", async ({ agent, open }) => {
    await open(`${FILLER}<button onclick="names = ['Dust', 'Cook']; draw()">Next</button>${list(["Wash", "Iron"])}`);
    const reply = await agent.do("click", { target: 'button "Next"' });
    assert.match(
      reply,
      /\+ item "Dust".*\n\+ +text "Home"\n\+ +text "Soon"\n\+ +button "Done".*\n\+ item "Cook".*\n\+ +text "Home"/,
    );
  });

  scenario("a second question in the same dialog comes with its buttons", async ({ agent, open }) => {
    await open(
      `${FILLER}<div role="dialog"><p id="ask">Leave?</p><button onclick="ask.textContent = 'Really?'">Yes</button><button>No</button></div>`,
    );
    assert.match(
      await agent.do("click", { target: 'button "Yes"' }),
      /\+ +text "Really\?"\n\+ +button "Yes".*\n\+ +button "No"/,
    );
  });

  scenario("a dialog with no role is marked, comes first, and has the better match", async ({ agent, open }) => {
    const veil = "position: fixed; inset: 0; background: #0007";
    const box = `<div style="position: fixed; inset: 30% 35%; background: white">Rename it? <button onclick="saw.push('inner')">OK</button></div>`;
    for (const layers of [`<div style="${veil}">${box}</div>`, `<div style="${veil}"></div>${box}`]) {
      const page = await open(
        `${FILLER}<button onclick="layers.hidden = false">OK</button><div id="layers" hidden>${layers}</div>`,
      );
      const reply = await agent.do("click", { target: 'button "OK"' });
      assert.match(contentOf(reply), /^(\+ )?dialog \[e\d+\] modal\n\+? +text "Rename it\?"/);
      assert.match(contentOf(await agent.do("read_page")), /^dialog \[e\d+\] modal\n {2}text "Rename it\?"/);
      await agent.do("click", { target: 'button "OK"' });
      assert.deepEqual(await page.saw(), ["inner"]);
    }
  });

  scenario("a panel that opens past the end of the view says that there is more", async ({ agent, open }) => {
    await open(
      `<button onclick="panel.hidden = false">Review</button><div id="panel" hidden><p style="height: 150vh">Notes</p><button>Agree</button></div>`,
    );
    assert.match(
      await agent.do("click", { target: 'button "Review"' }),
      /\+ text "Notes"[^]*Out of view: \d+ px below/,
    );
  });

  scenario("a match brings its card, and in a huge text only its surroundings", async ({ agent, open }) => {
    const page = await open(`${list(["Wash", "Mop", "Iron"])}<p id="log"></p>`);
    const reply = await agent.do("read_page", { query: "late" });
    assert.equal(
      contentOf(reply).replace(/ \[e\d+\]/g, ""),
      'item "Mop"\n  text "Home"\n  text "Late"\n  button "Done"',
    );
    await page.ask("void (log.textContent = 'fine '.repeat(200000) + 'disk FULL at noon ' + 'fine '.repeat(200000))");
    assert.match(
      contentOf(await agent.do("read_page", { query: "full" })),
      /^text "….{100,250}disk FULL at noon.{100,250}…"$/,
    );
  });

  scenario("a ref outlasts the reading of like blocks further down", async ({ agent, open }) => {
    const block = (text) =>
      `<div class="part"><span>${text}</span><button onclick="saw.push('${text}')">Open</button></div>`;
    const page = await open(`<section>${block("Alone")}</section><section>${block("One")}${block("Two")}</section>`);
    await agent.do("click", { target: /button "Open" \[(e\d+)/.exec(page.reply)[1] });
    assert.deepEqual(await page.saw(), ["Alone"]);
  });

  scenario("a ref outlasts a toast, its last sibling, and a text beside its toolbar", async ({ agent, open }) => {
    const tool = (name) => `<button onclick="saw.push('${name}')"><i class="fa fa-${name}"></i></button>`;
    const page =
      await open(`<article><div id="toast" role="alert">Saved</div>Plan <button onclick="saw.push('edit')">Edit</button></article>${list(["Wash", "Iron"])}
      <section><div><p id="shown">First</p><div>${tool("plus")}</div></div><div>${tool("minus")}</div></section>`);
    await page.ask("toast.remove(), (shown.textContent = 'Second')");
    for (const words of [["Edit"], ["Wash", "Done"], ["Iron", "Done"], ["fa-plus"]])
      await agent.do("click", { target: refOf(page.reply, ...words) });
    assert.deepEqual(await page.saw(), ["edit", "Wash", "Iron", "plus"]);
  });

  scenario("a ref outlasts a field's placeholder, and what a column holds", async ({ agent, open }) => {
    const column = (name) =>
      `<div class="column" onmouseover="saw.push('${name}')"><h2>${name}</h2><p>Empty</p><button>Add</button></div>`;
    const page = await open(`<input id="tag" placeholder="Add a tag">${column("Open")}${column("Done")}`);
    await page.ask("void ((tag.placeholder = ''), (document.querySelector('.column p').textContent = 'A card'))");
    await agent.do("type", { target: refOf(page.reply, "Add a tag"), text: "x" });
    await agent.do("hover", { target: refOf(page.reply, "item") });
    assert.deepEqual(await page.ask("[tag.value, saw.at(-1)]"), ["x", "Open"]);
  });

  scenario("a button that is made anew beside a twin comes with its new ref", async ({ agent, open }) => {
    const add = (what) => `<button onclick="saw.push('${what}')">Add</button>`;
    const page =
      await open(`<input aria-label="Tag" oninput="place.innerHTML += ''"><span id="place">${add("tag")}</span>
      <input aria-label="Field">${add("field")}`);
    const reply = await agent.do("type", { target: "label=Tag", text: "tea" });
    await agent.do("click", { target: /\+ button "Add" \[(e\d+)\]/.exec(reply)?.[1] ?? assert.fail(reply) });
    assert.deepEqual(await page.saw(), ["tag"]);

    await open(
      `<button onclick="wall.innerHTML += ''; out.append('Drawn')">Draw</button><p id="out"></p><p id="wall">${add("").repeat(5)}`,
    );
    assert.doesNotMatch(await agent.do("click", { target: 'button "Draw"' }), /Add/);
  });

  scenario("a ref goes stale if an alert is all that its row says, and changes", async ({ agent, open }) => {
    const page = await open(
      `<ul><li><p id="who" role="alert">Ann asks for access</p><button onclick="saw.push('allowed')">Allow</button></ul>`,
    );
    await page.ask("void (who.textContent = 'Bob asks for access')");
    await agent.fails("STALE_REF", "click", { target: refOf(page.reply, "Allow") });
    assert.deepEqual(await page.saw(), []);
  });

  scenario("steps can repeat and read", async ({ agent, open }) => {
    await open(
      `<button onclick="week.textContent = 'Week ' + --at">Back</button><p id="week"></p><script>at = 50</script>`,
    );
    const reply = await agent.do("steps", {
      steps: [click("Back", { repeat: 12 }), { tool: "read_page", args: { query: "Week" } }],
    });
    assert.match(reply, /^Clicked button "Back"\. \(12 times\)\n<page/m);
    assert.equal(contentOf(reply), 'text "Week 38"');
    await agent.fails("INVALID_ARGUMENT", "steps", { steps: [click("Back", { repeat: 0 })] });
  });

  scenario("a step that fails tells one story, with the changes so far", async ({ agent, open }) => {
    await open(
      `${FILLER}<button onclick="this.after(Object.assign(document.createElement('button'), { textContent: 'Edit' }))">Add</button>`,
    );
    const reply = await agent.fails("TARGET_NOT_UNIQUE", "steps", {
      steps: [click("Add", { repeat: 2 }), click("Edit"), click("Add")],
    });
    assert.match(reply, /Step 2 of 3: .*This step did nothing.*Done before that[^]*In view now:\n\+ button "Edit"/);
    assert.doesNotMatch(reply, /Nothing was done/);
  });

  scenario("a page that alerts in a loop can be left", async ({ agent, open, site }) => {
    await open(`<button onclick="for (;;) alert('Again')">Start</button>`);
    await agent.do("click", { target: 'button "Start"' });
    assert.match(await agent.open(site.page("Elsewhere")), /kept opening dialogs[^]*Elsewhere/);
  });

  scenario("a page that prints by itself goes on", async ({ agent, open }) => {
    const page = await open(`<p>Ticket</p>`);
    await page.ask("print()");
    assert.match(await agent.do("read_page"), /asked to print[^]*Ticket/);
    assert.doesNotMatch(await agent.do("read_page"), /asked to print/);
  });

  scenario("a certificate that is not trusted is named, and the tab goes on", async ({ agent, open, world }) => {
    const server = https
      .createServer(selfSigned(world), (_, response) => response.end("Inside"))
      .listen(0, "127.0.0.1");
    world.defer(() => server.close());
    await once(server, "listening");
    const url = `https://127.0.0.1:${server.address().port}/`;
    assert.match(await agent.fails("NAVIGATION_FAILED", "navigate", { url }), /certificate/);
    await open(`<a href="${url}">Router</a>`);
    assert.match((await agent.attempt("click", { target: 'link "Router"' })).text, /CERT|SSL/);
    assert.match((await open("Safe")).reply, /Safe/);
  });
});

for (const route of HEADED_ROUTES.filter((route) => route === "extension" || route === "headed slot")) {
  test(`the browser's own prompt for a permission is named [${route}]`, async (t) => {
    const { world, site } = await startWatched(route);
    t.after(() => world.close());
    const agent = await Agent.start(world);
    await agent.open(
      site.page(`<button onclick="navigator.geolocation.getCurrentPosition(() => {})">Find me</button>`),
    );
    assert.match(await agent.do("click", { target: 'button "Find me"' }), /browser's own prompt.*location/);
  });
}
