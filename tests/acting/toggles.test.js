// Checkboxes, switches and radio buttons whose markup says something else than they show.
import assert from "node:assert/strict";

import { onEveryRoute } from "../support/routes.js";

const TICKS = `[...document.querySelectorAll("input")].map((it) => it.checked)`;
const flag = (more, name = "Active") =>
  `<div><label for="on">${name}</label><div><input id="on" type="checkbox" ${more}></div></div>`;
const togglesIn = (reply) => reply.match(/(checkbox|radio) "[^"]*"/g);

onEveryRoute("toggles", (scenario) => {
  scenario("a checkbox that lets the press through to its item is checked", async ({ agent, open }) => {
    const page =
      await open(`<div role="tree"><div role="treeitem"><div style="cursor: pointer" onclick="box.checked = true">
      <input type="checkbox" id="box" style="pointer-events: none"> Bamboo</div></div></div>`);
    await agent.do("check", { target: 'treeitem "Bamboo"' });
    assert.equal(await page.ask("box.checked"), true);
  });

  scenario("of fields that share an id, a label names the nearest", async ({ agent, open }) => {
    const radio = (name) =>
      `<label for="pick" class="${name}"><input id="pick" type="radio" name="${name}">${name}</label>`;
    const page = await open(`<div hidden>${flag("")}</div>${flag("checked")}${radio("Read")}${radio("Edit")}`);
    assert.deepEqual(togglesIn(page.reply), ['checkbox "Active"', 'radio "Read"', 'radio "Edit"']);
    await agent.do("check", { target: "label=Active", checked: false });
    await agent.do("check", { target: "css=.Edit" });
    assert.deepEqual(await page.ask(TICKS), [false, false, false, true]);
  });

  scenario(
    "a label with a shared id keeps the only field that shows, and ticks no other hidden one",
    async ({ agent, open }) => {
      const shown = await open(`<input id="on" type="checkbox">${flag("hidden")}`);
      await agent.do("check", { target: "label=Active" });
      assert.deepEqual(await shown.ask(TICKS), [true, false]);

      const hidden = await open(flag("hidden", "Yearly") + flag("hidden", "News"));
      await agent.fails("NOT_ACTIONABLE", "check", { target: "label=News" });
      assert.deepEqual(await hidden.ask(TICKS), [false, false]);
    },
  );

  scenario("a label that is tied to nothing belongs to the checkbox under it", async ({ agent, open }) => {
    const page = await open(`<div onclick="box.checked = !box.checked">
      <input id="box" type="checkbox" style="position: absolute; opacity: 0"><label style="display: block; position: relative">Alerts</label></div>`);
    await agent.do("check", { target: "label=Alerts" });
    assert.deepEqual(await page.ask(TICKS), [true]);
  });

  scenario("a tree's item is checked by its own checkbox, and by no other in it", async ({ agent, open }) => {
    const box = (name) => `<input type="checkbox" onclick="saw.push('${name}'); parentElement.ariaChecked = checked">`;
    const page =
      await open(`<div role="tree"><div role="treeitem" aria-label="Fruit" aria-checked="false">${box("Fruit")} Fruit
      <div role="treeitem" aria-checked="false">${box("Pear")} Pear</div></div>
      <div role="treeitem" aria-label="Nuts" aria-checked="false" onclick="saw.push('Nuts'); this.ariaChecked = true">Nuts
        <label style="float: right">${box("Sold")} Sold</label></div></div>`);
    for (const name of ["Fruit", "Nuts"]) await agent.do("check", { target: `treeitem "${name}"` });
    assert.deepEqual(await page.saw(), ["Fruit", "Nuts"]);
  });

  scenario("a switch has the state that it declares, if it keeps that up to date", async ({ agent, open }) => {
    const toggle = (name, more) =>
      `<input type="checkbox" role="switch" aria-checked="false" aria-label="${name}" ${more}>`;
    const page = await open(
      toggle("Kept", `id="kept" onclick="this.ariaChecked = this.ariaChecked !== 'true'; return false"`) +
        toggle("Stale", `id="stale"`),
    );
    for (const checked of [true, false]) {
      for (const name of ["Kept", "Stale"])
        assert.match(await agent.do("check", { target: `label=${name}`, checked }), /is now/);
      assert.deepEqual(await page.ask("[kept.ariaChecked, stale.checked]"), [String(checked), checked]);
    }
    await page.ask("stale.onchange = () => (stale.ariaChecked = stale.checked)");
    for (let round = 0; round < 2; round++) {
      assert.match(await agent.do("check", { target: "label=Stale" }), /is now/);
      await page.ask("stale.checked = false");
    }
  });

  scenario("a checkbox whose row cancels the click has the state that it declares", async ({ agent, open }) => {
    const page = await open(`<div onclick="box.ariaChecked = box.ariaChecked !== 'true'; return false">
      <input type="checkbox" id="box" aria-checked="false" aria-label="Task 1"></div>`);
    for (const checked of [true, true, false]) {
      await agent.do("check", { target: "label=Task 1", checked });
      assert.equal(await page.ask("box.ariaChecked"), String(checked));
    }
  });

  scenario("a component's checkbox is one control, and its text can be pressed", async ({ agent, open }) => {
    const page = await open(`<div id="host" role="checkbox" aria-checked="false" aria-label="Terms"
      onclick="saw.push((this.ariaChecked = this.ariaChecked !== 'true')); return false">
      <template shadowrootmode="open"><label><input type="checkbox" hidden><span style="position: relative"><slot></slot></span></label></template>Terms</div>`);
    assert.deepEqual(togglesIn(page.reply), ['checkbox "Terms"']);
    await agent.do("check", { target: "label=Terms" });
    await agent.do("click", { target: "text=Terms" });
    assert.deepEqual(await page.saw(), [true, false]);
  });

  scenario("a label names the button that is its checkbox", async ({ agent, open }) => {
    const page = await open(
      `<label><button role="checkbox" aria-checked="false" onclick="saw.push((this.ariaChecked = true))">·</button> Accept terms</label>`,
    );
    await agent.do("check", { target: "label=Accept terms" });
    assert.deepEqual(await page.saw(), [true]);

    const other = await open(`<label><input type="checkbox" id="box"> Accept the <button>terms</button></label>`);
    await agent.do("click", { target: "label=terms" });
    assert.equal(await other.ask("box.checked"), true);
  });
});
