// Native selects that a script hides, and draws anew.
import assert from "node:assert/strict";

import { onEveryRoute } from "../support/routes.js";

const ROWS = `<ul id="list" style="position: absolute; top: 0; background: white; min-width: 200px; clip: rect(0, 0, 0, 0)"></ul>`;
const FACE = `id="face" style="position: relative; width: 200px; min-height: 30px; border: 1px solid; cursor: pointer"`;

/** Each gets the select's HTML, and puts its widget around it or after it. */
const WIDGETS = {
  "a box around it": (select) => `<div ${FACE}>${select("hidden")}<span id="value"></span>${ROWS}</div>`,
  "a box with a text box": (select) =>
    `${select("hidden")}<div ${FACE}><span id="value"></span><input style="width: 100%" readonly>${ROWS}</div>`,
  "a combobox that its value labels": (select) =>
    `${select('tabindex="-1" style="opacity: 0; position: absolute; z-index: -1"')}
    <span><div ${FACE} role="combobox" aria-labelledby="value"><span id="value"></span>${ROWS}</div></span>`,
};

/** A multiple select takes each chosen row out of its list, and stays open. */
function formWith(widget, multiple = "") {
  const select = (hiding) => `<select id="fruit" name="fruit" ${hiding} ${multiple}>
    ${multiple ? "" : '<option value="">Choose'}<option value="a">Apple<option value="p">Pear<option value="q">Quince<option disabled>Sloe</select>`;
  return `<form><label for="fruit">Fruit</label>${widget(select)}<label>Note <input name="note"></label></form>
    <style>li:hover::after { content: " Press to choose" }</style>
    <script>const show = (isOpen) => (list.style.clip = isOpen ? "auto" : "rect(0, 0, 0, 0)");
      const draw = () => (value.textContent = [...fruit.selectedOptions].map((option) => option.label).join(", "));
      list.innerHTML = [...fruit.options].map((option) => "<li>" + option.label).join("");
      if (face.role) for (const row of list.children) row.role = "option";
      draw();
      if (face.role) face.ariaExpanded = false;
      const open = (isOpen) => (show(isOpen), face.role && (face.ariaExpanded = isOpen));
      face.onclick = ({ target }) => {
        const option = target.matches("li") && [...fruit.options].find(({ label }) => label === target.textContent);
        if (option) (option.selected = true), (target.hidden = fruit.multiple), draw();
        open(!option || fruit.multiple);
      };
      onkeydown = ({ key }) => void (key === "Escape" && open(false))</script>`;
}

const SENT = "String(new FormData(document.forms[0]).getAll('fruit'))";

onEveryRoute("the face of a hidden select", (scenario) => {
  for (const [name, widget] of Object.entries(WIDGETS)) {
    scenario(`${name} is read and worked as that select`, async ({ agent, open }) => {
      const page = await open(formWith(widget));
      const fruits = (await agent.do("read_page")).split("\n").filter((line) => line.includes("Fruit"));
      assert.equal(fruits.length, 1, fruits.join("\n"));
      assert.match(fruits[0], /combobox "Fruit" .* value="Choose" options="Choose \| Apple \| Pear/);

      assert.match(await agent.do("select", { target: "label=Fruit", values: ["Pear"] }), /Selected "Pear"/);
      assert.deepEqual(await page.ask(`[${SENT}, value.textContent]`), ["p", "Pear"]);
      await agent.do("select", { target: 'combobox "Fruit"', values: ["q"] });
      assert.equal(await page.ask(SENT), "q");
      assert.equal((await agent.form("fill", { values: { Fruit: "Apple", Note: "Ripe" } })).counts.committed, 2);
      assert.equal(await page.ask(SENT), "a");
      await agent.fails("NOT_ACTIONABLE", "select", { target: "label=Fruit", values: ["Sloe"] });
    });

    scenario(`${name} is not pressed again while its list lies over it`, async ({ agent, open }) => {
      const page = await open(formWith(widget, "multiple"));
      await agent.do("click", { target: "label=Fruit" });
      assert.match(await agent.do("read_page"), /Quince.*\n[^]*Quince/);
      await agent.do("select", { target: "label=Fruit", values: ["Quince"] });
      assert.equal(await page.ask(SENT), "q");
    });

    scenario(`${name} takes several values, and its list is closed`, async ({ agent, open }) => {
      const page = await open(formWith(widget, "multiple"));
      await agent.do("select", { target: "label=Fruit", values: ["Apple", "Quince"] });
      assert.deepEqual(await page.ask(`[${SENT}, list.style.clip === "auto"]`), ["a,q", false]);
    });
  }

  scenario("a face that shows a choice which its select lacks is doubted", async ({ agent, open }) => {
    const page = await open(formWith(WIDGETS["a box around it"]));
    await page.ask("void face.addEventListener('click', () => (fruit.value = ''))");
    const reply = await agent.do("select", { target: "label=Fruit", values: ["Pear"] });
    assert.match(reply, /shows "Pear", but the hidden select .* still has "Choose"/);
    await page.ask("void face.addEventListener('click', () => (fruit.selectedIndex = -1))");
    assert.match(await agent.do("select", { target: "label=Fruit", values: ["Apple"] }), /still has no choice/);
  });

  scenario("a face of an empty select keeps its prompt", async ({ open }) => {
    const { reply } = await open(`<select tabindex="-1" hidden><option><option>Pear</select>
      <button role="combobox" aria-expanded="false">Pick one</button>`);
    assert.match(reply, /placeholder="Pick one"/);
  });

  scenario("a face that is put off the screen still has its line", async ({ open }) => {
    const { reply } = await open(`<select tabindex="-1" hidden><option>Pear<option>Quince</select>
      <div>Pear <input role="combobox" aria-label="Fruit" style="position: absolute; left: -9999px"></div>`);
    assert.match(reply, /combobox "Fruit" .* value="Pear" options="Pear \| Quince"/);
  });

  scenario("a select that follows its button is not given to the next field", async ({ open }) => {
    const field = (name, value) => `<button role="combobox" aria-label="${name}">${value}</button>
      <select tabindex="-1" aria-hidden="true" style="width: 1px"><option>Low<option selected>${value}</select>`;
    const { reply } = await open(
      `<form>${field("Risk", "High")}${field("Cost", "Medium")}<div><input aria-label="Note"></div></form>`,
    );
    assert.match(reply, /"Risk" .* options="Low \| High"\n.*"Cost" .* options="Low \| Medium"\n.*textbox "Note"/);
  });

  scenario("an open box with an empty list takes no option of another select", async ({ agent, open }) => {
    for (const other of [
      `<div role="combobox" aria-label="Track" aria-expanded="false"><div role="listbox">OPTION</div></div>`,
      `<div role="listbox" aria-label="Track" tabindex="0">OPTION</div>`,
    ]) {
      const page = await open(`<input role="combobox" aria-label="Tag" aria-expanded="true" onblur="value = ''"><p>
        ${other.replace("OPTION", `<div role="option" aria-selected="true" onclick="saw.push('other')">Birds</div>`)}`);
      await agent.fails("TARGET_NOT_FOUND", "select", { target: "label=Tag", values: ["Birds"] });
      assert.deepEqual(await page.saw(), []);
    }
  });

  scenario("a help button before a select is not its face", async ({ agent, open }) => {
    const withHelp = (select) => `<button type="button" aria-haspopup="dialog" onclick="saw.push('help')">?</button>
      ${WIDGETS["a combobox that its value labels"](select)}`;
    const page = await open(formWith(withHelp));
    await agent.do("select", { target: "label=Fruit", values: ["Pear"] });
    assert.deepEqual(await page.ask(`[${SENT}, saw]`), ["p", []]);
  });

  scenario("the neighbour of a select that is hidden for another reason is no face", async ({ open }) => {
    for (const [neighbour, line] of [
      ['<div><input name="region" aria-label="Region"></div>', /textbox "Region"/],
      ['<div><input aria-label="Region"></div>', /textbox "Region"/],
      ['<div role="combobox" aria-label="Office">Ohio</div>', /combobox "Office"/],
      ['<div><label for="box">Region</label><input id="box"></div>', /textbox "Region"/],
      ['<div style="cursor: pointer"><span>Ohio</span> <span>Iowa</span></div>', /clickable "Ohio Iowa"/],
      ['<span>Ohio <button aria-haspopup="menu">Actions</button></span>', /button "Actions"/],
      ['<button aria-haspopup="menu">Export</button>', /button "Export"/],
    ]) {
      const { reply } = await open(
        `<form><select aria-label="State" hidden><option>Ohio<option>Iowa</select>${neighbour}</form>`,
      );
      assert.match(reply, line);
      assert.doesNotMatch(reply, /State|options=/);
    }
  });
});
