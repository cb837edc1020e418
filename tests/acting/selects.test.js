// Selects that a script builds, whose markup says something else than they show.
import assert from "node:assert/strict";

import { onEveryRoute } from "../support/routes.js";

/**
 * `draw` makes the open list's HTML from the keys that fit the search. A row names its key, which the select then shows.
 * It drops its search a moment after it is left.
 */
const searchable = (keys, draw) => `<div><span id="chosen"></span>
  <input id="box" role="combobox" aria-label="Column" aria-controls="list" aria-expanded="false"></div>
  <div id="popup" hidden style="cursor: pointer"></div>
  <script>const show = (isOpen) => ((popup.hidden = !isOpen), (box.ariaExpanded = isOpen));
    box.onclick = box.oninput = () => {
      const fitting = ${JSON.stringify(keys)}.filter((key) => key.includes(box.value));
      popup.innerHTML = fitting.length ? (${draw})(fitting) : '<div role="listbox" id="list">No data</div>';
      show(true);
    };
    box.onblur = () => setTimeout(() => ((box.value = ""), show(false)), 150);
    popup.onmousedown = () => false;
    popup.onclick = ({ target }) => {
      saw.push((chosen.textContent = target.closest("[data-key]").dataset.key));
      box.value = "";
      show(false);
    }</script>`;

const withIcons = (keys) =>
  `<div role="listbox" id="list">${keys.map((key) => `<div role="option" data-key="${key}"><span role="img" aria-label="number icon"></span> ${key}</div>`).join("")}</div>`;
const withNoRoles = (keys) =>
  `<div role="listbox" id="list" style="width: 0; height: 0; overflow: hidden"><div role="option">17</div></div>
  ${keys
    .slice(0, 2)
    .map((key) => `<div data-key="${key}">${key}</div>`)
    .join("")}`;

onEveryRoute("selects of a script's making", (scenario) => {
  const choose = (agent, value) => agent.do("select", { target: "label=Column", values: [value] });

  scenario("a grid that moves to its next row at an arrow key sees none", async ({ agent, open }) => {
    const page = await open(`<table onkeydown="saw.push(event.key)" onchange="saw.push(event.isTrusted)"><tr><td>
      <select aria-label="Kind"><option>Phone<option>Mobile<option>Fax</select></table>`);
    await agent.do("select", { target: "label=Kind", values: ["Fax"] });
    assert.deepEqual(await page.saw(), [true]);
  });

  scenario("a list box that opens a list, and holds its value as an option", async ({ agent, open }) => {
    const page = await open(`<div role="listbox" aria-haspopup="true" aria-label="Column" onclick="list.hidden = false">
      <span role="option" aria-selected="true" id="held">Age</span></div>
      <div role="listbox" id="list" hidden onclick="held.textContent = event.target.textContent; this.hidden = true">
      <div role="option">Age</div><div role="option">Town</div></div>`);
    await choose(agent, "Town");
    assert.equal(await page.ask("held.textContent"), "Town");
  });

  scenario("a row that only offers to make an option is named so", async ({ agent, open }) => {
    await open(`<div><span id="held"></span><input role="combobox" aria-label="Column" id="box"><div role="listbox" id="list"></div></div>
      <script>box.oninput = () => (list.innerHTML = "<div role='option' class='create'>" + box.value + "</div>");
        list.onclick = () => ((held.textContent = box.value), (box.value = list.innerHTML = ""))</script>`);
    assert.match(await choose(agent, "Depth"), /had no such option, and has made one/);
  });

  scenario("the marked part of a row is no option of its own", async ({ agent, open }) => {
    const page = await open(`<div><input aria-label="Column" id="box"></div><ul id="list" style="cursor: pointer"></ul>
      <script>box.oninput = () => (list.innerHTML = ["<span> group</span>", ""].map((rest) => "<li><mark>Age</mark>" + rest).join(""));
        list.onclick = ({ target }) => ((box.value = target.closest("li").textContent), (list.innerHTML = ""))</script>`);
    await choose(agent, "Age");
    assert.equal(await page.ask("box.value + list.childElementCount"), "Age0");
  });

  scenario("a select that resets itself may have used the choice", async ({ agent, open }) => {
    await open(
      `<select aria-label="Add" onchange="this.after(this.value); this.value = ''"><option><option>Owner</select>`,
    );
    const reply = await agent.fails("NOT_COMMITTED", "select", { target: "label=Add", values: ["Owner"] });
    assert.match(reply, /may have used the choice/);
  });

  scenario("an option is known by the text that it shows, without its icon's name", async ({ agent, open }) => {
    const page = await open(searchable(["amount", "amount due"], withIcons));
    assert.match(await choose(agent, "amount"), /Selected/);
    assert.match(await choose(agent, "number icon amount due"), /Selected/);
    assert.deepEqual(await page.saw(), ["amount", "amount due"]);
  });

  scenario(
    "a component's option is known without the words that it keeps for screen readers",
    async ({ agent, open }) => {
      const page = await open(`<div id="host"><template shadowrootmode="open"><div role="listbox" aria-label="Column">
      <div role="option" onclick="saw.push((this.ariaSelected = true))"><span style="font-size: 0">Not selected,</span> <slot></slot></div></div></template>amount</div>`);
      await choose(agent, "amount");
      assert.deepEqual(await page.saw(), [true]);
    },
  );

  scenario("rows with no role are the options, where the declared list has no size", async ({ agent, open }) => {
    const page = await open(searchable(["amount", "region", "weight"], withNoRoles));
    assert.match(await choose(agent, "region"), /Selected "region"/);
    assert.match(await choose(agent, "weight"), /Selected "weight"/);
    await agent.do("click", { target: "label=Column" });
    assert.match(await choose(agent, "amount"), /Selected "amount"/);
    await agent.fails("TARGET_NOT_FOUND", "select", { target: "label=Column", values: ["17"] });
    assert.deepEqual(await page.saw(), ["region", "weight", "amount"]);
  });

  scenario("a list that cannot be worked is not said to lack the option, or to have refused it", async (context) => {
    const { agent, open } = context;
    const list = (row) => `<div id="box" role="combobox" tabindex="0" aria-controls="list" aria-expanded="false">Column
      <div id="list" role="listbox" hidden onclick="saw.push('row')">${row}</div></div>
      <script>box.onclick = () => ((list.hidden = false), (box.ariaExpanded = true))</script>`;
    const args = { target: "css=#box", values: ["amount"] };
    const page = await open(list("<div>amount</div>"));
    assert.match(await agent.fails("TARGET_NOT_FOUND", "select", args), /No options were found[^]*in view, click it/);
    assert.deepEqual(await page.saw(), []);

    await open(list('<div role="option">amount</div>'));
    assert.match(await agent.fails("NOT_COMMITTED", "select", args), /still open.*may undo the choice/);
  });

  scenario("a search that the box drops after a timer is no free text", async ({ agent, open }) => {
    await open(searchable([], withIcons));
    await agent.fails("TARGET_NOT_FOUND", "select", { target: "label=Column", values: ["height"] });
  });

  scenario(
    "free text that the page tidies is kept, and a button beside an empty list is no option",
    async ({ agent, open }) => {
      const page = await open(`<form><button type="button" onclick="saw.push('removed')">urgent</button>
      <input id="box" role="combobox" aria-label="Column" aria-controls="list" aria-expanded="true"
        onblur="setTimeout(() => (this.value = this.value.toUpperCase()), 150)">
      <div role="listbox" id="list" style="position: absolute"></div></form>`);
      assert.match(await choose(agent, "urgent"), /free text/);
      assert.deepEqual(await page.ask("[box.value, saw]"), ["URGENT", []]);
    },
  );

  scenario("a label around a select may hold its value, and a hidden select only its code", async ({ agent, open }) => {
    const page = await open(`<form><label><div>Column</div><div><span id="chosen"></span>
      <input id="box" role="combobox" aria-label="Column" aria-controls="list" readonly onclick="menu.hidden = false"><select hidden id="code"></select></div></label></form>
      <div id="menu" hidden><div role="listbox" id="list"><div role="option">amount</div><div role="option">region</div></div></div>
      <script>menu.onclick = ({ target }) => {
        saw.push((box.value = chosen.textContent = target.textContent));
        code.innerHTML = '<option selected value="1">';
        menu.hidden = true;
      }</script>`);
    for (const value of ["amount", "region"]) {
      const { field_outcomes: outcomes } = await agent.form("fill", { values: { Column: value } });
      assert.deepEqual(
        outcomes.map(({ label, committed }) => [label, committed]),
        [["Column", true]],
      );
    }
    assert.match(await choose(agent, "amount"), /Selected/);
    assert.deepEqual(await page.saw(), ["amount", "region", "amount"]);
  });

  scenario("form_fill reads a select's value wherever its kit draws it", async ({ agent, open }) => {
    const INPUT = `<input id="box" role="combobox" aria-controls="list" readonly>`;
    const LABEL = `<label for="box">Column</label>`;
    for (const widget of [
      // The input is in a transparent wrapper, and the value in the placeholder's place.
      `${LABEL}<div id="face" style="height: 30px; cursor: pointer"><div><div style="position: absolute; opacity: 0">${INPUT}</div><div class="placeholder" id="value">Choose</div></div></div>`,
      // The input has the label, and is transparent once there is a value.
      `<div id="face" role="combobox" aria-controls="list"><span>·</span>${LABEL}<span id="value"></span>${INPUT}</div><style>#value:not(:empty) + input { opacity: 0 }</style>`,
      // The input is clipped away, and the value comes after it.
      `${LABEL}<div id="face" style="height: 30px; border: 1px solid; cursor: pointer"><div style="position: absolute; width: 1px; clip: rect(0, 0, 0, 0)">${INPUT}</div><div id="value"></div></div>`,
      // The value is drawn by a component.
      `<div id="face" role="combobox" aria-label="Column" aria-controls="list" style="height: 30px"><span id="value"><template shadowrootmode="open"><div><slot></slot></div></template></span></div>`,
    ]) {
      const page = await open(`<form><div>${widget}</div></form>
        <div id="menu" hidden><div role="listbox" id="list"><div role="option">amount</div><div role="option">region</div></div></div>
        <script>face.onclick = () => (menu.hidden = false);
          menu.onclick = ({ target }) => (saw.push((value.textContent = target.textContent)), (target.ariaSelected = menu.hidden = true))</script>`);
      const { field_outcomes: outcomes } = await agent.form("fill", { values: { Column: "region" } });
      assert.deepEqual(
        outcomes.map(({ label, committed }) => [label, committed]),
        [["Column", true]],
        widget,
      );
      assert.deepEqual(await page.saw(), ["region"]);
    }
  });

  scenario("a list of several values is closed once they show, and a loss by that is told", async ({ agent, open }) => {
    const several = (
      onEscape,
    ) => `<input id="box" role="combobox" aria-label="Column" aria-controls="list" aria-expanded="false" readonly>
      <div id="list" role="listbox" aria-multiselectable="true" hidden><div role="option">amount</div><div role="option">region</div></div>
      <script>const show = (isOpen) => ((list.hidden = !isOpen), (box.ariaExpanded = isOpen));
        box.onclick = () => show(true);
        list.onclick = ({ target }) => ((target.ariaSelected = true), (box.value += target.textContent + ","));
        onkeydown = ({ key }) => { if (key === "Escape") { show(false); ${onEscape} } }</script>`;
    const args = { target: "label=Column", values: ["amount", "region"] };
    const page = await open(several(""));
    await agent.do("select", args);
    assert.deepEqual(await page.ask("[box.value, list.hidden]"), ["amount,region,", true]);

    const modal = await open(`<dialog id="modal">${several("")}</dialog><script>modal.showModal()</script>`);
    await agent.do("select", args);
    assert.deepEqual(await modal.ask("[box.value, modal.open]"), ["amount,region,", true]);

    await open(several("box.value = ''"));
    assert.doesNotMatch(await agent.fails("NOT_COMMITTED", "select", args), /Selected/);
  });

  scenario("a transparent select with no box around it is left alone", async ({ agent, open }) => {
    const page = await open(`<form><input aria-label="Name"><div><label for="box">Column</label>
      <div><div style="opacity: 0"><input id="box" role="combobox"></div></div></div></form>`);
    await agent.form("fill", { values: { Name: "Ann", Column: "region" } });
    assert.equal(await page.ask("box.value"), "");
  });

  scenario("a form is not ready while a picker that has been typed into stays open", async ({ agent, open }) => {
    await open(
      `<form><input role="combobox" aria-label="Start" aria-haspopup="dialog" aria-expanded="false" oninput="this.ariaExpanded = true"></form>`,
    );
    const { gate } = await agent.form("fill", { values: { Start: "2027-03-04" } });
    assert.match(gate.blockers[0].detail, /picker is still open/);
  });

  scenario("a box may show the code in an option's brackets, but not another's", async ({ agent, open }) => {
    const page = await open(`<div><input id="box" aria-label="Column" onclick="menu.hidden = false">
      <div id="menu" hidden onclick="box.value = 'FI'; this.hidden = true"><button>Finland (FI)</button><button>Fiji (FJ)</button></div></div>`);
    await agent.fails("NOT_COMMITTED", "select", { target: "label=Column", values: ["Fiji (FJ)"] });
    await page.ask("box.value = ''");
    assert.match(await choose(agent, "Finland (FI)"), /Selected/);
  });

  scenario("a choice that is made already is made again, if a second click takes it out", async ({ agent, open }) => {
    const page =
      await open(`<input id="box" role="combobox" aria-label="Column" aria-controls="list" aria-expanded="false" value="amount" readonly>
      <div id="list" role="listbox" hidden><div role="option" aria-selected="true">amount</div><div role="option">region</div></div>
      <script>const show = (isOpen) => ((list.hidden = !isOpen), (box.ariaExpanded = isOpen));
        box.onclick = () => show(true);
        list.onclick = ({ target }) => {
          target.ariaSelected = target.ariaSelected !== "true";
          saw.push((box.value = target.ariaSelected === "true" ? target.textContent : ""));
          show(false);
        }</script>`);
    assert.match(await choose(agent, "amount"), /got it again/);
    assert.deepEqual(await page.ask("[box.value, saw]"), ["amount", ["", "amount"]]);
  });

  scenario("texts that come up before a list is opened are not its options", async ({ agent, open }) => {
    const page =
      await open(`<button aria-haspopup="listbox" aria-label="Column" onclick="menu.hidden = false">None</button>
      <div id="menu" hidden onclick="face.textContent = event.target.textContent; this.hidden = true"><div role="option">amount</div></div><p id="feed"></p>
      <script>const face = document.querySelector("button");
        const channel = new MessageChannel();
        (channel.port1.onmessage = () => {
          if (!menu.hidden) return;
          feed.innerHTML = "<button>Copy</button>";
          channel.port2.postMessage(0);
        })()</script>`);
    assert.match(await choose(agent, "amount"), /Selected/);
    assert.equal(await page.ask("face.textContent"), "amount");
  });

  scenario("a box that drops a text only as its list closes has not taken it", async ({ agent, open }) => {
    const page =
      await open(`<form style="padding: 20px"><label>City <input id="box" role="combobox" aria-controls="list" aria-expanded="false" value="York"></label>
      <div id="list" role="listbox" hidden>No items found</div></form>
      <script>const show = (isOpen) => ((list.hidden = !isOpen), (box.ariaExpanded = isOpen));
        box.oninput = () => show(true);
        onmousedown = ({ target }) => void (target === box || (show(false), (box.value = "York")))</script>`);
    const { field_outcomes: outcomes } = await agent.form("fill", { values: { City: "Paris" } });
    assert.deepEqual([outcomes[0].committed, await page.ask("box.value")], [false, "York"]);
    await agent.fails("TARGET_NOT_FOUND", "select", { target: "label=City", values: ["Paris"] });
  });

  scenario("a search that fails says that it was typed over a choice", async ({ agent, open }) => {
    await open(`<input role="combobox" aria-label="Column" aria-controls="list" aria-expanded="true" value="amount">
      <div id="list" role="listbox"><div role="option">amount</div><div role="option">region</div></div>`);
    await agent.do("click", { target: "label=Column" });
    const failure = await agent.fails("TARGET_NOT_FOUND", "select", { target: "label=Column", values: ["height"] });
    assert.match(failure, /typed over its value/);
  });

  scenario("a select is opened though its first click only closes another's list", async ({ agent, open }) => {
    const page = await open(`<div id="other" role="listbox"><div role="option">Small</div></div>
      <button id="face" role="combobox" aria-label="Column" aria-controls="list" aria-expanded="false">None</button>
      <div id="list" role="listbox" hidden><div role="option">amount</div></div>
      <script>const show = (isOpen) => ((list.hidden = !isOpen), (face.ariaExpanded = isOpen));
        face.onclick = () => void (other.hidden ? show(true) : (other.hidden = true));
        list.onclick = ({ target }) => void ((face.textContent = target.textContent), show(false))</script>`);
    await choose(agent, "amount");
    assert.equal(await page.ask("face.textContent"), "amount");
  });

  scenario("no Escape closes a side panel together with a list", async ({ agent, open }) => {
    const page =
      await open(`<aside id="panel" style="position: fixed; inset: 0 0 0 60%; padding: 20px"><input aria-label="Note">
      <input id="box" role="combobox" aria-label="Column" aria-controls="list" aria-expanded="false" readonly>
      <div id="list" role="listbox" hidden><div role="option">amount</div><div role="option">region</div></div></aside>
      <script>onclick = ({ target }) => void ((list.hidden = target !== box), (box.ariaExpanded = target === box));
        onkeydown = () => void (panel.hidden = true)</script>`);
    await agent.form("fill", { values: { Column: "height" } });
    assert.deepEqual(await page.ask("[panel.hidden, list.hidden]"), [false, true]);
  });
});
