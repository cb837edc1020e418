import assert from "node:assert/strict";

import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";

onEveryRoute("typing and choosing", (scenario) => {
  scenario("keys reach a frame of another site in a new tab, and not the page around it", async ({ agent, site }) => {
    const inner = site.page(`<input aria-label="Name" id="box">`, { host: "b.test" });
    const page = site.page(
      `<iframe src="${inner.url}"></iframe><script>onkeydown = ({ key }) => saw.push(key)</script>`,
    );
    await agent.do("tabs", { action: "new", url: page.url });
    await agent.do("type", { target: "label=Name", text: "Zoë" });
    assert.deepEqual([await inner.ask("box.value"), await page.saw()], ["Zoë", []]);
  });

  scenario("an ISO date under an open pop-up is said to be at risk", async ({ agent, open }) => {
    await open(
      `<input aria-label="Day" onfocus="month.hidden = false"><div id="month" hidden style="position: absolute; width: 200px; height: 99px">1 2</div>`,
    );
    assert.match(await agent.do("type", { target: "label=Day", text: "2027-03-04" }), /may want another format/);
  });

  scenario("a date is read back once its calendar has closed", async ({ agent, open }) => {
    // It takes each date that is no 13th as it is typed, and shows the last that it took as it closes.
    const page = await open(`<form style="padding: 40px"><label>Day <input id="day"></label>
      <div id="month" hidden style="position: absolute; width: 200px"></div></form>
      <script>for (let n = 1; n <= 31; n++) month.innerHTML += "<span>" + n + "</span>";
        let taken = "";
        day.onfocus = () => (month.hidden = false);
        day.oninput = () => day.value.endsWith("/13/2027") || (taken = day.value.replace(/\\b\\d\\b/g, "0$&"));
        onmousedown = () => ((month.hidden = true), (day.value = taken))</script>`);
    assert.match(
      await agent.do("type", { target: "label=Day", text: "03/13/2027" }),
      /but the page changed it to "03\/13\/202"/,
    );
    assert.match(
      await agent.do("type", { target: "label=Day", text: "3/4/2027" }),
      /"Day"\. The page changed it to "03\/04\/2027"/,
    );
    assert.equal(await page.ask("document.activeElement.id"), "day");
  });

  scenario("text replaces or appends, in any script, by trusted input", async ({ agent, open }) => {
    const page = await open(
      `<input id="a" aria-label="A" value="old" oninput="event.isTrusted || saw.push('forged')">`,
    );
    for (const [args, value] of [
      [{ text: `It's "5" <b>&_~` }],
      [{ text: "漢字 é 😀!" }],
      [{ text: " more", append: true }, "漢字 é 😀! more"],
      [{ text: "" }],
    ]) {
      await agent.do("type", { target: "label=A", ...args });
      assert.equal(await page.ask("a.value"), value ?? args.text);
    }
    assert.deepEqual(await page.saw(), []);
  });

  scenario("a page that listens anywhere gets every key", async ({ agent, open }) => {
    const FIELD = `<input id=box aria-label=Name>`;
    const inShadow = `<div id=host><template shadowrootmode=closed>${FIELD}</template></div>`;
    for (const html of [
      `${FIELD}<script>addEventListener("keydown", ({ key }) => saw.push(key))</script>`,
      `${FIELD}<script>document.onkeyup = ({ key }) => saw.push(key)</script>`,
      `<form onbeforeinput="saw.push(event.data)">${FIELD}</form>`,
      inShadow.replace("<input", `<input onkeypress="saw.push(event.key)"`),
      `${FIELD}<script>box.onfocus = () => (box.oninput = ({ data }) => saw.push(data))</script>`,
    ]) {
      const page = await open(html);
      await agent.do("type", { target: "label=Name", text: "lovelace" });
      assert.deepEqual(await page.saw(), [..."lovelace"], html);
    }
  });

  scenario("a page that listens nowhere gets the last key alone, in Chromium", async ({ agent, open, route }) => {
    const page = await open(`<input id=box aria-label=Name>`);
    await agent.do("type", { target: "label=Name", text: "lovelace" });
    assert.equal(await page.ask("box.value"), "lovelace");
    // The browser counts events with no listener too, after it has drawn them.
    const pressed = await until(() => page.ask(`performance.eventCounts.get("keydown")`), "a key to be counted");
    if (route !== "firefox") assert.equal(pressed, 1);
  });

  scenario("a page that starts to listen gets every key from then on", async ({ agent, open }) => {
    const page = await open(`<input id=box aria-label=Name>`);
    await agent.do("type", { target: "label=Name", text: "ada king" });
    assert.equal(await page.ask("box.value"), "ada king");
    await page.ask(`addEventListener("keydown", ({ key }) => saw.push(key))`);
    await agent.do("type", { target: "label=Name", text: "lovelace" });
    assert.deepEqual(await page.ask("[box.value, saw]"), ["lovelace", [..."lovelace"]]);
  });

  scenario("a field that refuses, masks or cuts the text is reported as it is", async ({ agent, open }) => {
    const page =
      await open(`<form onsubmit="saw.push('sent'); return false"><input id="a" aria-label="Locked" value="old" readonly>
      <input id="b" aria-label="Off" value="old" disabled><input aria-label="Controlled" value="mine" oninput="value = 'mine'"><input aria-label="Short" maxlength="3">
      <input aria-label="Phone" oninput="value = value.replace(/\\D/g, '').replace(/^(...)(.)/, '$1-$2')"><button>Send</button></form>`);
    await agent.fails("NOT_ACTIONABLE", "type", { target: "label=Locked", text: "new" });
    assert.match(await agent.fails("NOT_ACTIONABLE", "type", { target: "label=Off", text: "new" }), /disabled/);
    await agent.fails("NOT_ACTIONABLE", "type", { target: 'button "Send"', text: "new" });
    assert.match(
      await agent.fails("NOT_COMMITTED", "type", { target: "label=Controlled", text: "new" }),
      /holds "mine"/,
    );
    assert.match(await agent.do("type", { target: "label=Phone", text: "5551234" }), /changed it to "555-1234"/);
    assert.match(
      await agent.fails("NOT_COMMITTED", "type", { target: "label=Short", text: "abcdef", submit: true }),
      /"abc".*Enter was not pressed/,
    );
    assert.deepEqual(await page.ask("[a.value, b.value, saw]"), ["old", "old", []]);
  });

  scenario(
    "a field that takes text only from a composition, or only from keys, gets each character once",
    async ({ agent, open }) => {
      const page = await open(`<input aria-label="Composed" oninput="event.isComposing || (value = kept)">
      <input id="keyed" aria-label="Keyed" onbeforeinput="return false" onkeydown="if (event.key.length === 1) { value += event.key; return false }">
      <script>let kept = ""; addEventListener("compositionend", ({ target, data }) => (target.value = kept = data))</script>`);
      await agent.do("type", { target: "label=Composed", text: "日本語" });
      await agent.do("type", { target: "label=Keyed", text: "Zoë 7" });
      assert.deepEqual(await page.ask("[kept, keyed.value]"), ["日本語", "Zoë 7"]);
    },
  );

  scenario(
    "a number that the field turns into another is not sent, and tags are not made twice",
    async ({ agent, open }) => {
      const page =
        await open(`<form onsubmit="saw.push('sent'); return false"><input type="number" aria-label="Weight"></form>
      <input aria-label="Tags" onkeydown="if (event.key === ',') { saw.push(value); value = ''; return false }">`);
      assert.match(
        await agent.fails("NOT_COMMITTED", "type", { target: "label=Weight", text: "12,5", submit: true }),
        /"125"/,
      );
      await agent.do("type", { target: "label=Tags", text: "red,green,blue" });
      assert.deepEqual(await page.saw(), ["red", "green"]);
    },
  );

  scenario("an ISO date is written as a masked box asks, and a slider names its keys", async ({ agent, open }) => {
    const page =
      await open(`<input id="box" aria-label="Start" placeholder="mm/dd/yyyy" oninput="value = value.replace(/[^0-9/]/g, '')">
      <div role="slider" aria-label="Volume" tabindex="0" aria-valuenow="3">3</div>`);
    await agent.do("type", { target: "label=Start", text: "2027-03-04" });
    assert.equal(await page.ask("box.value"), "03/04/2027");
    await page.ask(`((box.placeholder = "A number, or dd/mm/yyyy"), (box.oninput = null))`);
    await agent.do("type", { target: "label=Start", text: "2027-03-04" });
    assert.equal(await page.ask("box.value"), "2027-03-04");
    assert.match(await agent.fails("NOT_ACTIONABLE", "type", { target: "label=Volume", text: "5" }), /arrow keys/);
  });

  scenario("a field that takes text only after a click says to try one", async ({ agent, open }) => {
    const page = await open(`<input id="box" aria-label="Title" onclick="this.oninput = null" oninput="value = ''">`);
    assert.match(await agent.fails("NOT_COMMITTED", "type", { target: "label=Title", text: "Plan" }), /Click it first/);
    await agent.do("click", { target: "label=Title" });
    await agent.do("type", { target: "label=Title", text: "Plan" });
    assert.equal(await page.ask("box.value"), "Plan");
  });

  scenario("keys never go to a field that steals the focus", async ({ agent, open }) => {
    const page = await open(
      `<input aria-label="First" oninput="value.length > 2 && thief.focus()"><input id="thief" aria-label="Thief">`,
    );
    await agent.fails("NOT_COMMITTED", "type", { target: "label=First", text: "private" });
    assert.equal(await page.ask("thief.value"), "");
    await page.ask("void (document.querySelector('input').oninput = () => thief.focus())");
    await agent.fails("NOT_COMMITTED", "type", { target: "label=First", text: "ab", delay_ms: 1600 });
    assert.equal(await page.ask("thief.value"), "");
  });

  scenario("a secret is known by any of its labels, and a postcode or a gift is none", async ({ open }) => {
    const { reply } = await open(`<span id="l">Security code</span><input aria-labelledby="l" value="731">
      <textarea name="passphrase">correct horse</textarea><textarea aria-label="Trouble with your password">It expired</textarea>
      <input aria-label="PIN code" autocomplete="postal-code" value="110001"><input aria-label="One-time gift" value="25 euros">`);
    assert.doesNotMatch(reply, /"731"|correct horse/);
    assert.match(reply, /It expired[^]*110001[^]*25 euros/);
  });

  scenario("line breaks send nothing, in a chat box or an editor", async ({ agent, open }) => {
    const page =
      await open(`<textarea id="a" aria-label="Chat"></textarea><div id="b" contenteditable aria-label="Editor"><p>old</p></div>
      <script>addEventListener("keydown", (event) => event.key === "Enter" && saw.push("sent"))</script>`);
    for (const target of ["label=Chat", "label=Editor", "label=Editor"])
      assert.doesNotMatch(await agent.do("type", { target, text: "one\ntwo" }), /changed it/);
    assert.deepEqual(await page.ask("[a.value, b.innerText.replace(/\\n+/g, '\\n'), saw]"), [
      "one\ntwo",
      "one\ntwo",
      [],
    ]);
  });

  scenario("a line break in a box of one line does not submit its form", async ({ agent, open }) => {
    const page = await open(
      `<form onsubmit="saw.push('sent'); return false"><input id="a" aria-label="Line"><button>Send</button></form>`,
    );
    for (const args of [{ text: "\n" }, { text: "\rb" }, { text: "one\ntwo", delay_ms: 1 }])
      await agent.attempt("type", { target: "label=Line", ...args });
    assert.deepEqual(await page.ask("[a.value, saw]"), ["one two", []]);
  });

  scenario("Enter has sent its form before it is released, as under a finger", async ({ agent, open, site }) => {
    const answer = site.page("Thanks");
    // A slow frame lets the release overtake the form only if it comes after pillion has begun to wait, which is chance.
    for (const frameMs of [0, 80, 80, 80, 80]) {
      await open(`<form method="post" action="${answer.path}"><input name="title" aria-label="Title"></form><p id="note">
        <script>let isDirty; onkeyup = () => (isDirty = true);
          onsubmit = () => void ((isDirty = false), (note.textContent = "Saving"));
          new ResizeObserver(() => { for (const end = Date.now() + ${frameMs}; note.offsetHeight && Date.now() < end; ); }).observe(note);
          onbeforeunload = (event) => void (isDirty && event.preventDefault())</script>`);
      assert.match(await agent.do("type", { target: 'textbox "Title"', text: "Plan", submit: true }), /Thanks/);
    }
  });

  scenario("split codes, dates and passwords are filled, and secrets are not shown", async ({ agent, open }) => {
    const page = await open(`<div>${'<input maxlength="1" oninput="nextElementSibling?.focus()">'.repeat(6)}</div>
      <input id="d" type="date" aria-label="Day"><input id="p" type="password" aria-label="Key"><button onclick="p.type = 'text'">Show</button>`);
    await agent.do("type", { target: "css=div input >> nth=0", text: "123 456" });
    await agent.do("type", { target: "label=Day", text: "2030-02-28" });
    assert.match(await agent.fails("NOT_COMMITTED", "type", { target: "label=Day", text: "28/02/2030" }), /YYYY-MM-DD/);
    await agent.do("type", { target: "label=Key", text: "hunter-two" });
    await agent.do("click", { target: 'button "Show"' });
    await agent.do("read_page");
    assert.deepEqual(
      await page.ask("[...document.querySelectorAll('input')].map((input) => input.value).join('')"),
      "1234562030-02-28hunter-two",
    );
    assert.doesNotMatch(agent.transcript.join(), /hunter-two/);
  });

  scenario("keys and chords reach the focus, and a form's own validation is reported", async ({ agent, open }) => {
    const page = await open(
      `<form onsubmit="saw.push('sent'); return false"><input id="a" aria-label="Name" value="old" required></form>`,
    );
    await agent.do("press_key", { key: "ControlOrMeta+a", target: "label=Name" });
    await agent.do("press_key", { key: "Backspace" });
    assert.match(await agent.do("press_key", { key: "Enter" }), /not submitted: textbox "Name" says "Please fill/);
    assert.deepEqual(await page.ask("[a.value, saw]"), ["", []]);
  });

  scenario("after a click or a key on a native select, the page still takes clicks", async ({ agent, open }) => {
    const page = await open(
      `<select aria-label="Size"><option>Small<option>Large</select><button onclick="saw.push('next')">Next</button>`,
    );
    assert.match(await agent.do("click", { target: "label=Size" }), /^Clicked/m);
    await agent.do("click", { target: 'button "Next"' });
    for (const key of ["Space", "Alt+ArrowDown", "F4"]) {
      await agent.do("press_key", { target: "label=Size", key });
      await agent.do("click", { target: 'button "Next"' });
    }
    assert.deepEqual(await page.ask("saw"), Array(4).fill("next"));
  });

  scenario(
    "a native select gets one trusted change, and a wrong option lists the right ones",
    async ({ agent, open }) => {
      const page =
        await open(`<select aria-label="Size" onchange="saw.push([value, event.isTrusted])"><option>Small<option disabled>Medium<option value="l">Large<option>Large tall</select>
      <select id="m" multiple aria-label="Extras"><option selected>Milk<option>Sugar<option>Ice</select>
      <select aria-label="Fixed" onchange="selectedIndex = 0"><option>Yes<option>No</select>`);
      await agent.do("select", { target: "label=Size", values: ["large"] });
      await agent.do("select", { target: "label=Size", values: "Small" });
      assert.match(
        await agent.fails("TARGET_NOT_FOUND", "select", { target: "label=Size", values: ["Larg"] }),
        /option "Large"/,
      );
      await agent.fails("NOT_ACTIONABLE", "select", { target: "label=Size", values: ["Medium"] });
      await agent.fails("NOT_COMMITTED", "select", { target: "label=Fixed", values: ["No"] });
      await agent.do("select", { target: "label=Extras", values: ["Sugar", "Ice"] });
      assert.deepEqual(await page.ask("[saw, [...m.selectedOptions].map((option) => option.text)]"), [
        [
          ["l", true],
          ["Small", true],
        ],
        ["Sugar", "Ice"],
      ]);
    },
  );

  scenario("a text that names two options lists them, and a free-text combobox takes any", async ({ agent, open }) => {
    const page =
      await open(`<select id="town" aria-label="Town"><option>None<option value="us">Paris<option value="fr">Paris</select>
      <input id="tag" role="combobox" aria-label="Tag" aria-expanded="false"><input id="city" list="cities" aria-label="City"><datalist id="cities"><option>Oslo</datalist>`);
    assert.match(
      await agent.fails("TARGET_NOT_UNIQUE", "select", { target: "label=Town", values: ["Paris"] }),
      /value="us"[^]*value="fr"/,
    );
    assert.equal(await page.ask("town.value"), "None");
    await agent.do("type", { target: "label=Tag", text: "typed" });
    assert.equal(await page.ask("tag.value"), "typed");
    await agent.do("select", { target: "label=Tag", values: ["chosen"] });
    await agent.do("select", { target: "label=City", values: ["Oslo"] });
    assert.deepEqual(await page.ask("[tag.value, city.value]"), ["chosen", "Oslo"]);
  });

  scenario("a custom select is opened, chosen from and verified", async ({ agent, open }) => {
    const widget = (
      name,
      commit,
    ) => `<div><div role="combobox" aria-label="${name}" aria-expanded="false" tabindex="0" onclick="
      const box = this; box.ariaExpanded = true;
      setTimeout(() => {
        const list = document.body.appendChild(Object.assign(document.createElement('ul'), { role: 'listbox', innerHTML: '<li role=option>Red<li role=option>Green<li role=option>Choose later' }));
        list.onclick = ({ target }) => { ${commit}; list.remove(); box.ariaExpanded = false; };
      }, 150)">Choose</div></div>`;
    const page = await open(widget("Colour", "saw.push(box.textContent = target.textContent)") + widget("Broken", ""));
    await agent.do("select", { target: 'combobox "Colour"', values: ["Green"] });
    for (const option of ["Red", "Choose later"])
      await agent.fails("NOT_COMMITTED", "select", { target: 'combobox "Broken"', values: [option] });
    assert.deepEqual(await page.saw(), ["Green"]);
  });

  scenario(
    "a number out of its bounds is named, and a date that its picker drops is refused",
    async ({ agent, open }) => {
      const PICKER = `aria-haspopup="dialog" onblur="this.value = this.value.includes('/') ? this.value : ''"`;
      const page = await open(`<input aria-label="Amount" type="number" max="50" onblur="saw.push(this.value)">
      <form onsubmit="saw.push(start.value); return false"><label>Start <input id="start" ${PICKER}></label></form>`);
      assert.match(await agent.do("type", { target: "label=Amount", text: "150" }), /above its maximum of 50/);
      assert.doesNotMatch(await agent.do("type", { target: "label=Amount", text: "50" }), /maximum/);
      await agent.fails("NOT_COMMITTED", "type", { target: "label=Start", text: "2027-03-04" });
      assert.equal(await page.ask("document.activeElement.id"), "start");
      await agent.do("type", { target: "label=Start", text: "2027-03-04", submit: true });
      assert.deepEqual(await page.saw(), ["50", "2027-03-04"]);
    },
  );

  scenario("an editor that catches a paste in a hidden box gets the text there, once", async ({ agent, open }) => {
    const page = await open(`<div id="editor" contenteditable aria-label="Body"><p>Old</p></div>
      <textarea id="catcher" style="position: fixed; opacity: 0; width: 1px; height: 1px"></textarea>
      <script>editor.onpaste = () => {
        catcher.focus();
        setTimeout(() => (saw.push(catcher.value), (editor.innerText = catcher.value), editor.focus()));
      }</script>`);
    assert.match(await agent.do("type", { target: "label=Body", text: "One\nTwo" }), /Typed into textbox "Body"\./);
    assert.deepEqual(await page.ask("[saw, editor.innerText]"), [["One\nTwo"], "One\nTwo"]);
  });
});
