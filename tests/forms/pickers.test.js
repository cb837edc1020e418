// Lists and calendars that stay open while a form is filled, and widgets that the scan does not know.
import assert from "node:assert/strict";

import { onEveryRoute } from "../support/routes.js";

/** It opens as its box gets the focus, and closes only at a press elsewhere. */
const calendar = (
  boxAttributes = "",
  popupAttributes = "",
) => `<div><label>Start <input id="start" ${boxAttributes}></label></div>
  <div id="popup" ${popupAttributes} hidden style="position: absolute; width: 400px; height: 200px; background: white"><button type="button">12</button></div>
  <script>const show = (isOpen) => ((popup.hidden = !isOpen), start.ariaExpanded && (start.ariaExpanded = isOpen));
    start.onfocus = () => show(true);
    onmousedown = ({ target }) => target === start || popup.contains(target) || show(false)</script>`;
const LATER_FIELDS = `<div><label>Town <input id="town"></label></div><div><label><input type="checkbox" id="gift"> Gift</label></div>`;

const settled = ({ field_outcomes: outcomes }) => outcomes.filter(({ committed, escalate }) => committed && !escalate);

onEveryRoute("pickers in a form", (scenario) => {
  scenario("a calendar over the next fields is closed, also if it calls itself modal", async ({ agent, open }) => {
    const declared = calendar('aria-haspopup="dialog" aria-expanded="false"', 'role="dialog" aria-modal="true"');
    for (const widget of [calendar(), declared, calendar("", 'role="dialog" aria-modal="true"')]) {
      const page = await open(`<form>${widget}${LATER_FIELDS}</form>`);
      const answer = await agent.form("fill", { values: { Start: "2027-03-04", Town: "Ely", Gift: true } });
      assert.equal(settled(answer).length, 3, JSON.stringify(answer));
      const state = await page.ask("[start.value, town.value, gift.checked, popup.hidden]");
      assert.deepEqual(state, ["2027-03-04", "Ely", true, true]);
    }
  });

  scenario("a date that its calendar takes back is not called filled", async ({ agent, open }) => {
    // It lies over no field, and keeps only a text in its own format as it closes.
    const html = `<form style="padding: 40px"><div><label>Town <input></label></div>
      <label>Due <input id="due" value="Jan 3, 2027, 6:00 PM"></label><label style="margin-left: 300px">Note <input></label>
      <div id="month" hidden style="position: absolute; width: 200px"></div></form>
      <script>for (let n = 1; n <= 31; n++) month.innerHTML += "<span>" + n + " </span>";
        let taken = due.value;
        due.onfocus = () => (month.hidden = false);
        due.oninput = () => /^May \\d, 2027, [\\d:]+ PM$/.test(due.value) && (taken = due.value);
        onmousedown = () => ((month.hidden = true), (due.value = taken))</script>`;
    for (const [text, isKept] of [
      ["2027-05-06T14:30", false],
      ["May 6, 2027, 2:30 PM", true],
    ]) {
      const page = await open(html);
      const answer = await agent.form("fill", { values: { Town: "Ely", Due: text, Note: "Soon" } });
      assert.equal(settled(answer).length, isKept ? 3 : 2, JSON.stringify(answer));
      assert.equal(await page.ask("(onmousedown(), due.value)"), isKept ? text : "Jan 3, 2027, 6:00 PM");
      await open(html);
      assert.equal((await agent.attempt("type", { target: "label=Due", text })).failed, !isKept);
    }
  });

  scenario("a date is written in the format of its tooltip", async ({ agent, open }) => {
    const page = await open(`<form><label>Due <input id="due" title="Format: MM/DD/YY"></label></form>`);
    await agent.form("fill", { values: { Due: "2027-03-04" } });
    assert.equal(await page.ask("due.value"), "03/04/27");
  });

  scenario("a drawer right below a search box is no picker of that box", async ({ agent, open }) => {
    const page =
      await open(`<input aria-label="Search" style="position: fixed; top: 0; height: 20px"><form style="margin: 99px 400px">
      <label>Town <input id="behind"></label><label>Street <input></label></form>
      <div role="dialog" aria-modal="true" style="position: fixed; top: 30px; width: 300px"><form><label>Town <input id="town"></label></form></div>`);
    await agent.form("fill", { values: { Town: "Ely" } });
    assert.deepEqual(await page.ask("[behind.value, town.value]"), ["", "Ely"]);
  });

  scenario("OK submits a dialog's form, and no other", async ({ agent, open }) => {
    const fields = `<label>Town <input></label><button type="button" onclick="saw.push('OK')">OK</button>`;
    for (const [html, saw] of [
      [`<dialog id="modal">${fields}</dialog><script>modal.showModal()</script>`, ["OK"]],
      [fields, []],
      [
        `<dialog id="modal"><label>Town <input></label><p>New! <button onclick="saw.push('OK')">OK</button></p></dialog><script>modal.showModal()</script>`,
        [],
      ],
    ]) {
      const page = await open(html);
      await agent.form("fill", { values: { Town: "Ely" }, allow_submit: true });
      assert.deepEqual(await page.saw(), saw);
    }
  });

  scenario("no row is pressed to close a calendar", async ({ agent, open }) => {
    const page = await open(`<form><ul><li style="padding: 20px">${calendar()}${LATER_FIELDS}</li></ul></form>
      <script>onclick = ({ target }) => void saw.push(target.localName)</script>`);
    await agent.form("fill", { values: { Start: "2027-03-04" } });
    assert.deepEqual(await page.saw(), []);
  });

  scenario("a list in a dialog is closed, and the dialog stays", async ({ agent, open }) => {
    const page =
      await open(`<dialog id="modal" onclick="event.target === this && this.close()"><form style="padding: 20px">
      <input id="box" role="combobox" aria-label="Size" aria-controls="list" aria-expanded="false" readonly>
      <div id="list" role="listbox" hidden style="position: absolute; background: white"><div role="option">Small</div><div role="option">Large</div></div>
      ${LATER_FIELDS}</form></dialog>
      <script>const show = (isOpen) => ((list.hidden = !isOpen), (box.ariaExpanded = isOpen));
        onclick = ({ target }) => show(target === box);
        modal.showModal()</script>`);
    const answer = await agent.form("fill", { values: { Size: "Huge", Town: "Ely" } });
    assert.equal(answer.field_outcomes[0].reason, "no_matching_option");
    assert.deepEqual(await page.ask("[modal.open, list.hidden, town.value]"), [true, true, "Ely"]);
  });

  scenario("a value for a widget that is no known field keeps the form back", async ({ agent, open }) => {
    const page = await open(`<form onsubmit="saw.push('sent'); return false"><label>Town <input required></label>
      <label>Fax</label><div>0123 <button type="button">Change</button></div><label for="day">Pickup date</label><button type="button" id="day">January 15, 2027</button>
      <label>Size</label><button type="button">Small</button><button>Send</button></form>`);
    assert.match(await agent.do("read_page"), /button "Pickup date" .* text="January 15, 2027"/);
    const { gate } = await agent.form("fill", {
      values: { Town: "Ely", "Pickup date": "2027-03-05", Size: "Large" },
      allow_submit: true,
    });
    assert.deepEqual(
      gate.blockers.map(({ detail }) => /shows "(.*)", but no field/.exec(detail)[1]),
      ["Pickup date", "Size"],
    );
    assert.deepEqual(await page.saw(), []);
    await agent.form("fill", { values: { Town: "Ely", Fax: "0123" }, allow_submit: true });
    assert.deepEqual(await page.saw(), ["sent"]);
  });

  scenario("a box that makes a tag as it is left gets no search, and no text twice", async ({ agent, open }) => {
    const tagging = (
      attributes,
    ) => `<form><span id="tags"></span><input aria-label="Tags" ${attributes} onblur="make(this)"></form>
      <script>function make(box) {
        if (!box.value) return;
        saw.push(box.value);
        tags.appendChild(document.createElement("span")).attachShadow({ mode: "open" }).textContent = box.value;
        box.value = "";
      }</script>`;
    const plain = await open(tagging(""));
    await agent.form("fill", { values: { Tags: "red" } });
    assert.deepEqual(await plain.saw(), ["red"]);
    const searching = await open(tagging('role="combobox"'));
    await agent.form("fill", { values: { Tags: "red" } });
    assert.deepEqual(await searching.saw(), []);
  });

  scenario("radio buttons that are each a component are one field", async ({ agent, open }) => {
    const radio = (text) => `<pay-choice name="pay" id="${text}"><template shadowrootmode="open">
      <div role="radio" aria-checked="false" onclick="this.ariaChecked = true; saw.push('${text}')">${text}</div></template></pay-choice>`;
    const page = await open(
      `<form><fieldset><legend>Payment</legend>${radio("Card")}${radio("Cash")}</fieldset></form>`,
    );
    assert.equal(settled(await agent.form("fill", { values: { Payment: "Cash" } })).length, 1);
    assert.deepEqual(await page.saw(), ["Cash"]);
  });

  scenario("a button that only reviews or goes on editing does not pass for Save", async ({ agent, open }) => {
    const pressed = async (buttons) => {
      const page = await open(`<form onsubmit="saw.push(event.submitter.textContent); return false">
        <label>Town <input required></label>${buttons.map((text) => `<button>${text}</button>`).join("")}</form>`);
      await agent.form("fill", { values: { Town: "Ely" }, allow_submit: true });
      return page.saw();
    };
    assert.deepEqual(await pressed(["Save and continue edit", "Save"]), ["Save"]);
    assert.deepEqual(await pressed(["Review your changes", "Save changes"]), []);
    assert.deepEqual(await pressed(["Save edit", "Publish"]), ["Save edit"]);
    assert.deepEqual(await pressed(["Save", "Continue"]), ["Continue"]);
  });

  scenario("a button below a form that has its own is not pressed", async ({ agent, open }) => {
    const pressed = async (own) => {
      const page = await open(`<form onsubmit="return false"><label>Town <input required></label>${own}</form>
        <button onclick="saw.push('went on')">Continue</button>`);
      await agent.form("fill", { values: { Town: "Ely" }, allow_submit: true });
      return page.saw();
    };
    assert.deepEqual(await pressed("<button>Add stop</button>"), []);
    assert.deepEqual(await pressed('<button type="button">Add a note</button>'), ["went on"]);
  });

  scenario("radio buttons with a name each are one field in their fieldset", async ({ agent, open }) => {
    const page =
      await open(`<form><fieldset><span>Shipping</span><div><label><input type="radio" name="one"> Air</label>
      <label><input type="radio" name="two" id="sea"> Sea</label></div></fieldset></form>`);
    assert.equal((await agent.form("fill", { values: { Shipping: "Sea" } })).gate.ready, true);
    assert.equal(await page.ask("sea.checked"), true);
  });

  scenario("the page behind a dialog on a veil is no part of the form", async ({ agent, open }) => {
    const page = await open(`<button onclick="saw.push('behind')">Create</button><input aria-label="Search">
      <div role="dialog" style="position: fixed; inset: 0; background: #0008"><div style="background: white; margin: 150px">
      <form><label>Title <input required></label></form><button onclick="saw.push('created')">Create</button></div></div>`);
    await agent.form("fill", { values: { Title: "Plan" }, allow_submit: true });
    assert.deepEqual(await page.saw(), ["created"]);
  });

  scenario("an asterisk that is overruled says how to go on", async ({ agent, open }) => {
    await open(`<form><label>Query name* <input></label></form>`);
    const { gate } = await agent.form("fill", { values: { "Query name": "" } });
    assert.match(gate.blockers[0].detail, /going by its asterisk/);
  });
});
