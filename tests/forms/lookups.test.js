// Fields of business applications that look like plain boxes and are not, and the labels of forms in tables.
import assert from "node:assert/strict";

import { onEveryRoute } from "../support/routes.js";

/** It declares nothing, keeps its text when it loses the focus, and drops that at a click elsewhere. */
const LOOKUP = `<div style="position: relative"><input id="box" aria-label="Parent">
  <ul id="list" role="listbox" hidden style="position: absolute; left: 0; margin: 0; background: white"></ul></div>
  <script>window.picked = "";
    box.oninput = () => setTimeout(() => {
      const names = ["Clients", "Clients abroad"].filter((name) => name.startsWith(box.value));
      list.innerHTML = [...names, "Create…"].map((name) => "<li><a href='#'>" + name + "</a>").join("");
      list.hidden = false;
    }, 100);
    list.onclick = (event) => (event.preventDefault(), (picked = event.target.textContent));
    onclick = ({ target }) => void (target === box || ((list.hidden = true), (box.value = picked)))</script>`;
const NAME = `<label>Name <input required></label>`;
const SAVE = `<p style="margin-top: 120px"><button>Save</button>`;
const FORMS = {
  "in a plain form": `<form onsubmit="saw.push(picked); return false">${NAME}${LOOKUP}${SAVE}</form>`,
  "in a table, where no press can close its list": `<form onsubmit="saw.push(picked); return false">
    <table><tr><td>${LOOKUP}<td>${NAME}</table>${SAVE}</form>`,
};

onEveryRoute("lookups and tables in a form", (scenario) => {
  for (const [place, html] of Object.entries(FORMS)) {
    scenario(`a lookup ${place} is chosen in`, async ({ agent, open }) => {
      const page = await open(html);
      await agent.form("fill", { values: { Name: "Shops", Parent: "Clients" }, allow_submit: true });
      assert.deepEqual(await page.saw(), ["Clients"]);
    });

    scenario(`a lookup ${place} keeps the form back if it lacks the value`, async ({ agent, open }) => {
      const page = await open(html);
      const answer = await agent.form("fill", { values: { Name: "Shops", Parent: "Client" }, allow_submit: true });
      assert.equal(answer.field_outcomes.find(({ label }) => label === "Parent").reason, "no_matching_option");
      assert.deepEqual(await page.ask("[saw, picked]"), [[], ""]);
    });
  }

  scenario("a lookup that puts its old text back is not taken to hold the value", async ({ agent, open }) => {
    const page = await open(`<form onsubmit="saw.push(box.value); return false">${NAME}${LOOKUP}${SAVE}</form>
      <script>box.value = picked = "Clients"</script>`);
    const answer = await agent.form("fill", { values: { Name: "Shops", Parent: "Shop" }, allow_submit: true });
    assert.equal(answer.field_outcomes.find(({ label }) => label === "Parent").committed, false);
    assert.equal((await agent.form("gate_check")).ready, false);
    assert.deepEqual(await page.saw(), []);
  });

  scenario("a form that has taken none of the values is not submitted", async ({ agent, open }) => {
    const page = await open(
      `<form method="post" onsubmit="saw.push('sent'); return false"><label>Title <input value="Birds"></label>${SAVE}</form>`,
    );
    const answer = await agent.form("fill", { values: { Colour: "red" }, allow_submit: true });
    assert.deepEqual([answer.submit.reason, await page.saw()], ["unused_value", []]);
  });

  scenario("a class for the invalid state is no error", async ({ agent, open }) => {
    await open(`<form><label>Tag <input></label><span class="badge aria-invalid:border-red-500">nightly</span></form>`);
    assert.deepEqual(
      (await agent.form("gate_check")).blockers.filter(({ code }) => code === "visible_error"),
      [],
    );
  });

  scenario("red text in an editor is no error", async ({ agent, open }) => {
    await open(
      `<form><div><div contenteditable="true" aria-label="Query"><span style="color: red">select</span></div></div>${NAME}</form>`,
    );
    assert.deepEqual((await agent.form("fill", { values: { Name: "Shops" } })).gate.blockers ?? [], []);
  });

  scenario("a label for several boxes is their title, and one of them may be left empty", async ({ agent, open }) => {
    const boxes = (name) => `<div><label for="${name}">${name}</label><div><div id="${name}">
      <input name="${name}0" placeholder="English"><input name="${name}1" placeholder="Deutsch"></div></div></div>`;
    const page = await open(`<form>${boxes("Title")}${boxes("Motto")}<label>Note (optional) <input></label></form>`);
    const values = { "Title English": "Birds", "Title Deutsch": "", "Motto English": "", "Motto Deutsch": "Hoch" };
    assert.equal((await agent.form("fill", { values })).gate.ready, true);
    assert.equal(await page.ask("[...new FormData(document.forms[0]).values()].join()"), "Birds,,,Hoch");
  });

  scenario("a box that calls itself optional is not asked for", async ({ agent, open }) => {
    await open(
      `<form><label>Title <input></label><label>Note <input placeholder="Optional, for your team"></label></form>`,
    );
    assert.equal((await agent.form("fill", { values: { Title: "Birds" } })).gate.ready, true);
  });

  scenario("a nameless icon is pressed to submit, unless it belongs to a text", async ({ agent, open }) => {
    const icon = `<button style="width: 20px; height: 20px"></button>`;
    for (const [html, saw] of [
      [icon, ["sent"]],
      [`<div>${icon}</div>`, ["sent"]],
      [`<p>Did you know? ${icon}</p>`, []],
    ]) {
      const page = await open(`<form onsubmit="saw.push('sent'); return false">${NAME}${html}</form>`);
      await agent.form("fill", { values: { Name: "Birds" }, allow_submit: true });
      assert.deepEqual(await page.saw(), saw);
    }
  });

  scenario("radio buttons with no names are one field under their title", async ({ agent, open }) => {
    const radio = (name) =>
      `<div><label><div>${name}</div><div><input type="radio" readonly onclick="saw.push('${name}')"></div></label></div>`;
    const question = (title, ...names) => `<div><div>${title}</div><div>${names.map(radio).join("")}</div></div>`;
    const page = await open(
      `<form>${question("Order", "By date", "Random")}${question("Size", "Small", "Large")}</form>`,
    );
    assert.doesNotMatch(page.reply, /readonly/);
    const answer = await agent.form("fill", { values: { Order: "Random", Size: "Small" } });
    assert.deepEqual([answer.counts.committed, await page.saw()], [2, ["Random", "Small"]]);
  });

  scenario("a title between nameless radio buttons starts another field", async ({ agent, open }) => {
    const radios = (...names) => names.map((name) => `<label><input type="radio">${name}</label>`).join("");
    const page = await open(
      `<form><p>Size</p>${radios("Small", "Large")}<label>Colour</label>${radios("Red", "Blue")}</form>`,
    );
    await agent.form("fill", { values: { Colour: "Red" } });
    assert.equal(await page.ask("document.querySelector(':checked').parentElement.textContent"), "Red");
  });

  scenario("a honeypot is no code editor", async ({ agent, open }) => {
    await open(`<form>${NAME}<div style="position: relative; height: 0; width: 1px; overflow: hidden">
      <textarea name="message" style="position: absolute"></textarea></div></form>`);
    assert.equal((await agent.form("scan")).fields.length, 1);
  });

  scenario("a label names its box before a button with that text", async ({ agent, open }) => {
    const page = await open(`<form><label>Search: <input id="box"></label><input type="submit" value="Search"></form>
      <button aria-label="Zone" aria-haspopup="listbox">UTC</button>`);
    assert.match(page.reply, /button "Zone".* text="UTC"/);
    await agent.do("type", { target: "label=Search", text: "owl" });
    assert.equal(await page.ask("box.value"), "owl");
  });

  scenario("a box that gives way to another as it gets the focus is typed into", async ({ agent, open }) => {
    const html = `<form><input id="shown" aria-label="Price" name="price"><input id="edited" aria-label="Price" name="price" type="number" step="any" hidden></form>
      <script>const swap = (edits) => ((shown.hidden = edits), (edited.hidden = !edits));
        shown.onfocus = () => (swap(true), setTimeout(() => edited.focus()));
        edited.onblur = () => ((shown.value = edited.value), swap(false))</script>`;
    const typed = await open(html);
    await agent.do("type", { target: "label=Price", text: "12.5" });
    assert.equal(await typed.ask("edited.value"), "12.5");
    const filled = await open(html);
    assert.equal((await agent.form("fill", { values: { Price: "12.5" } })).counts.committed, 1);
    assert.equal(await filled.ask("shown.value"), "12.5");
  });

  scenario("checkboxes of one name are apart if they read alike", async ({ agent, open }) => {
    const box = (label) => `<label>${label} <input type="checkbox" name="active" checked></label>`;
    await open(`<form>${box("Active")}${NAME}${box("Active")}</form>`);
    assert.deepEqual(
      (await agent.form("scan")).fields.map(({ label }) => label),
      ["Active", "Name", "Active"],
    );
  });

  scenario("a field in a table goes by its row and its column", async (context) => {
    const row = (name) => `<tr><td>${name}<td><input type="checkbox"><td><input name="f${name.length}" id="${name}">`;
    const page = await context.open(
      `<form><table><tr><th>Column<th>Null<th>Value${row("town")}${row("shelf")}</table></form>`,
    );
    await context.agent.form("fill", { values: { "shelf Value": "B" } });
    assert.deepEqual(await page.ask("[town.value, shelf.value]"), ["", "B"]);
  });

  scenario("a box that only shows what a picker has chosen is clicked, and not typed into", async (context) => {
    const page = await context.open(`<form><div style="cursor: pointer" onclick="saw.push('opened')">
      <input id="box" aria-label="Author" placeholder="Select one" style="pointer-events: none"></div></form>`);
    assert.equal((await context.agent.form("fill", { values: { Author: "Bo" } })).gate.ready, false);
    await context.agent.fails("NOT_ACTIONABLE", "type", { target: "label=Author", text: "Bo" });
    await context.agent.do("click", { target: "label=Author" });
    assert.deepEqual(await page.ask("[box.value, saw]"), ["", ["opened"]]);
  });

  scenario("a box that adds its text only at Enter keeps the form back", async ({ agent, open }) => {
    await open(`<form><input aria-label="Tags" placeholder="Add a tag and press Enter"></form>`);
    const { gate } = await agent.form("fill", { values: { Tags: "red" } });
    assert.match(gate.blockers[0].detail, /only Enter adds the text/);
  });

  scenario("a caret after tags, and a box under a drawn placeholder, have their labels", async ({ agent, open }) => {
    await open(`<form><div><p>Guests</p><div style="cursor: text"><b>Kim</b><input style="width: 4px; padding: 0"></div></div>
      <div><input><span class="placeHolder" style="position: absolute">Address of the feed</span></div></form>`);
    const fields = (await agent.form("scan")).fields.map(({ label, kind }) => `${kind} ${label}`);
    assert.deepEqual(fields, ["combobox Guests", "text Address of the feed"]);
  });

  scenario("a box that suggests, and has a hidden input for the choice, is chosen in", async ({ agent, open }) => {
    const page =
      await open(`<form><input id="box" aria-label="Depot" class="with-autocomplete"><input type="hidden" name="depot">
      <a href="#" id="hit" hidden onclick="box.value = this.text; saw.push('chosen'); return !(this.hidden = true)">Ely</a></form>
      <script>box.oninput = () => (hit.hidden = false)</script>`);
    await agent.form("fill", { values: { Depot: "Ely" } });
    assert.deepEqual(await page.saw(), ["chosen"]);
  });

  scenario("a lone Day gets the whole date, key by key", async ({ agent, open }) => {
    const page = await open(`<form><label>Day <input id="day" onkeypress="saw.push(event.key)"></label></form>`);
    await agent.form("fill", { values: { Day: "2027-03-04" } });
    assert.deepEqual(await page.ask("[day.value, saw.join('')]"), ["2027-03-04", "2027-03-04"]);
  });

  scenario("a red button is no error", async ({ agent, open }) => {
    await open(`<form>${NAME}<span class="danger"><span role="button">Unsubscribe</span></span></form>`);
    assert.equal((await agent.form("fill", { values: { Name: "Shops" } })).gate.ready, true);
  });

  scenario("a toolbar is no label", async ({ agent, open }) => {
    const page =
      await open(`<form><fieldset><legend>Notes</legend><div><div><a href="#">Edit</a> <a href="#">Preview</a>
      <button type="button" title="Bold"></button></div><textarea name="t" id="area"></textarea></div>
      <label><input type="checkbox"> Private</label></fieldset></form>`);
    await agent.form("fill", { values: { Notes: "Half done" } });
    assert.equal(await page.ask("area.value"), "Half done");
  });
});
