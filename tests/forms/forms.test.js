// Scanning and filling forms, checked by what the page and its server got.
import assert from "node:assert/strict";

import { APPLIED, openApplication } from "../support/application.js";
import { barsOf, inbox, ME, outcomesOf, withUploads, writeProfile } from "../support/forms.js";
import { onEveryRoute } from "../support/routes.js";
import { openWidget, react, styles } from "../support/widgets.js";

const SENT = "Object.fromEntries([...new FormData(document.forms[0])].filter(([, value]) => value))";

onEveryRoute(
  "forms",
  (scenario) => {
    scenario("steps do not send a form that could not be filled", async ({ open, agent }) => {
      const page = await open(`<form onsubmit="event.preventDefault(); window.sent = true">
        <label>Size <select name="size"><option>Small<option>Large</select></label><button>Send</button></form>`);
      const steps = [
        { tool: "form_fill", args: { values: { Size: "Huge" } } },
        { tool: "browser_click", args: { target: 'button "Send"' } },
      ];
      assert.match(await agent.fails("NOT_COMMITTED", "steps", { steps }), /Step 1 of 2: "Size"/);
      assert.equal(await page.ask("!!window.sent"), false);
    });

    scenario(
      "a scan lists fields in frames and shadow roots, with labels, needs, options and hints",
      async ({ open, site, agent }) => {
        const inner = site.page(`<label>Telefonnummer <input name="tel"></label>`, { host: "b.test" });
        await open(`<form><table><tr><td>Vorname:<td><input name="a"><td>Nachname *<td><input name="b"></table>
        Email <input name="c" required><br>Manager's email <input name="d" type="email"><br><x-box></x-box><iframe src="${inner.url}"></iframe>
        <p>Size</p><input type="radio" name="size" value="s" checked> Small <input type="radio" name="size" value="l"> Large
        <fieldset><legend>Days</legend><label><input type="checkbox" name="days[]">Mon</label><label><input type="checkbox" name="days[]">Tue</label></fieldset>
        <h2>Your referee</h2><label>Email <input name="e" autocomplete="email"></label><h2>More</h2>
        <label>CV <input type="file" name="cv" accept=".pdf" aria-required="true"></label><label>Secret <input type="password" name="pw" value="hunter22"></label>
        <button type="button">Back</button><button type="button">Next</button><button>Send</button></form>
        <script>document.querySelector("x-box").attachShadow({ mode: "closed" }).innerHTML = '<input name="zip" aria-label="Code postal">'</script>`);
        const scan = await agent.form("scan");
        const row = ({ id, label, kind, value, required_by, hint, options, accept }) =>
          [id, label, kind, value, required_by, hint, options ?? accept].filter((it) => it);
        assert.deepEqual(scan.fields.map(row), [
          ["a", "Vorname", "text", "person.first_name"],
          ["b", "Nachname", "text", "asterisk", "person.last_name"],
          ["c", "Email", "text", "attribute", "person.email"],
          ["d", "Manager's email", "text"],
          ["zip", "Code postal", "text", "person.postal_code"],
          ["size", "Size", "radio", "Small", ["Small", "Large"]],
          ["days", "Days", "checkbox_group", [], ["Mon", "Tue"]],
          ["e", "Email", "text"],
          ["cv", "CV", "file", "aria", "files.resume", ".pdf"],
          ["pw", "Secret", "password", "(hidden)"],
          ["tel", "Telefonnummer", "text", "person.phone"],
        ]);
        assert.deepEqual(
          scan.controls.map(({ label, kind }) => `${kind} ${label}`),
          ["advance Next", "submit Send"],
        );
        await agent.do("type", { target: scan.fields[3].ref, text: "by ref" });
        await agent.form("fill", { values: { person: ME } });
        assert.equal(await inner.ask("document.querySelector('input').value"), ME.phone);
      },
    );

    scenario("traps, consents, other people's fields and other forms stay empty", async ({ open, agent, world }) => {
      const traps = [
        "display: none",
        "position: absolute; left: -9999px",
        "opacity: 0",
        "height: 0; overflow: hidden",
        "position: absolute; clip: rect(0 0 0 0)",
        "transform: scale(0)",
        "position: absolute; left: 9999px",
      ];
      const page =
        await open(`<form method="post">${traps.map((style, at) => `<div style="${style}"><label>Website <input name="trap${at}"></label></div>`).join("")}
        <p><input name="tiny" aria-label="City" style="width: 0; height: 0; border: 0; padding: 0"><input name="clear" aria-label="Phone" style="opacity: 0">
        <p><label>Email <input name="email"></label><label>Work phone <input name="work"></label><label>Home phone <input name="home"></label>
        <label>Project name <input name="name"></label><label>Country code <input name="country"></label><label><input type="checkbox" name="agree">I agree</label>
        <section><h3>Emergency contact</h3><label>First name <input name="first"></label></section><button>Send</button></form>
        <form><input name="news" type="email" placeholder="Email"><button>Subscribe</button></form>`);
      const answer = await agent.form("fill", { profile: writeProfile(world), values: { trap1: "named" } });
      assert.deepEqual(await page.ask(`[${SENT}, document.forms[1].news.value]`), [
        { email: ME.email, work: ME.phone },
        "",
      ]);
      assert.deepEqual([answer.unused_values, answer.form, answer.forms], [["trap1"], 1, 2]);
    });

    scenario(
      "what cannot be settled is escalated with its options, left as it was, and settled by one more call",
      async (context) => {
        const page = await openWidget(
          context,
          react(
            `import { Autocomplete, TextField } from "@mui/material";`,
            `const box = (label, more) => <Autocomplete options={TREES} {...more} onChange={(_, tree) => (state[label] = tree)} renderInput={(props) => <TextField {...props} required label={label} />} />;
          return <form method="post">{box("Tree", { freeSolo: true, openOnFocus: true })}{box("Other")}
            <label>Grade <select name="grade"><option /><option>A</option><option>A+</option></select></label>
            <label>Code <input name="code" maxLength={3} defaultValue="old" /></label>
            <fieldset><legend>Size</legend><label><input type="radio" name="size" defaultChecked />Small</label></fieldset><button>Send</button></form>;`,
          ),
        );
        const first = await context.agent.form("fill", {
          values: { Tree: "Cedar of", Grade: "A-", Code: "toolong", Size: "SMALL" },
          allow_submit: true,
        });
        const { tree, other, grade, code, size } = outcomesOf(first);
        assert.deepEqual(
          [tree, other, grade, code].map(({ committed, escalate, reason, options }) => [
            committed,
            escalate,
            reason,
            options?.length,
          ]),
          [
            [false, true, "no_matching_option", 5],
            [false, true, "no_value", 5],
            [false, true, "no_matching_option", 2],
            [false, true, "not_committed", undefined],
          ],
        );
        assert.deepEqual(
          [size.attribution, size.tier_used, first.submit.reason],
          ["pre_filled_verified:radio", null, "gate_not_ready"],
        );
        assert.deepEqual(await page.ask(`[state.Tree ?? null, document.querySelector("input").value, ${SENT}]`), [
          null,
          "",
          { code: "old", size: "on" },
        ]);
        const second = await context.agent.form("fill", {
          values: { tree: tree.options[3], other: other.options[0], grade: "a+", code: "old" },
        });
        assert.deepEqual(
          [second.gate.ready, await page.ask("[state, document.forms[0].grade.value]")],
          [true, [{ Tree: "Cedar of Lebanon", Other: "Ash" }, "A+"]],
        );
      },
    );

    scenario("masks, revealed fields, late options and overwrites", async ({ open, site, agent, world }) => {
      const regions = site.slow(100, "<option><option>Kent<option>Yorkshire");
      const page =
        await open(`<form><label>City <input name="city" onblur="saw.push('left')"></label><label>Email <input name="email" onchange="form.tel.value = ''"></label>
        <label>Phone <input name="tel" onchange="form.email.value = 'other@example.test'"></label><label>Postcode <input name="zip" onchange="form.city.value = 'Guessed'"></label>
        <label>Card <input name="card" onkeydown="if (event.key.length > 1) return; this.keys = selectionStart ? (this.keys ?? '') + event.key : event.key; value = this.keys.replace(/^(....)(.)/, '$1-$2'); return false"></label>
        <label>Date of birth <input name="born" oninput="value = value.replace(/\\D/g, '').replace(/(..)(..)(.*)/, '$1/$2/$3')"></label>
        <label>Region <select name="region" disabled></select></label>
        <label>Country <select name="country" onchange="more.hidden = false; fetch('${regions.path}').then((answer) => answer.text()).then((html) => Object.assign(form.region, { innerHTML: html, disabled: false }))">
          <option><option>United Kingdom</select></label><label hidden id="more">Company <input name="firm"></label></form>`);
      const answer = await agent.form("fill", {
        profile: writeProfile(world),
        values: { Card: "12345678", Region: "yorkshire" },
      });
      const { tel, born, card } = outcomesOf(answer);
      const expected = {
        city: "Leeds",
        email: ME.email,
        zip: "LS1 4AB",
        card: "1234-5678",
        region: "Yorkshire",
        country: "United Kingdom",
        firm: "Example Labs",
      };
      assert.deepEqual(await page.ask(SENT), expected);
      assert.deepEqual(
        [tel.reason, born.reason, card.tier_used, barsOf(answer.gate)[0]],
        ["overwritten", "not_committed", "keys", "identity_mismatch:tel"],
      );
      assert.ok((await page.saw()).includes("left"));
    });

    scenario("the gate names each thing that is not right", async ({ open, site, agent, world }) => {
      const gate = async (html, args) => (await open(html), barsOf(await agent.form("gate_check", args)));
      const form = (inner) =>
        `<form method="post"><label>Note <input name="note"></label>${inner}<button>Send</button></form>`;
      const cases = [
        [form(""), []],
        [`<h1>Hello</h1><form role="search"><input name="q"><button>Go</button></form>`, ["no_form"]],
        [
          form(`<label>A <input name="a" required></label><label>B * <input name="b" type="file"></label>`),
          ["required_empty:a", "upload_missing:b"],
        ],
        [
          form(
            `<div><label>B * <input name="b" type="file"></label><i>*.pdf</i><a href="/">Download blank.docx</a></div>`,
          ),
          ["upload_missing:b"],
        ],
        [form(`<label>A <input name="a" type="url" value="nope"></label>`), ["invalid_value:a"]],
        [
          form(`<div><label>A <input name="a"></label><span class="field-error">Taken</span></div>`),
          ["visible_error:a"],
        ],
        [form(`<input name="a" required hidden>`), ["invalid_value"]],
        [form(`<div class="g-recaptcha" style="height: 60px"></div>`), ["bot_check"]],
        [form(`<iframe src="http://unreachable.invalid/"></iframe>`), ["detector_unhealthy"]],
        [form("").replace("<button", "<button disabled"), ["submit_disabled"]],
        [form("").replace('method="post"', "novalidate"), ["maybe_required:note"]],
        [
          form(`<label><input type="checkbox" checked>I accept the terms</label>`).replace(' method="post"', ""),
          ["maybe_required:note"],
        ],
        [form(`<label>A <input name="a" type="password"></label>`), ["maybe_required:a"]],
      ];
      for (const [html, bars] of cases) assert.deepEqual(await gate(html), bars, html);
      const email = form(`<label>Email <input name="email" value="someone@example.test"></label>`);
      assert.deepEqual(await gate(email, { profile: writeProfile(world) }), ["identity_mismatch:email"]);
      await agent.form("fill", { profile: writeProfile(world) });
      await agent.do("type", { target: "label=Email", text: "typo@example.test" });
      assert.deepEqual(barsOf(await agent.form("gate_check")), ["identity_mismatch:email"]);
      await agent.open(site.page(form(""), {}));
      assert.equal((await agent.form("gate_check")).ready, true);
    });

    scenario(
      "a form is submitted only when allowed, and the answer tells what came of it",
      async ({ open, site, agent, world }) => {
        const field = `<label>Email <input name="email" required></label>`;
        const answers = [
          [
            200,
            `<form method="post"><div>${field}<p class="error">That address is taken.</p></div><button>Send</button></form>`,
          ],
          [500, "Oops"],
          [200, "<h1>Welcome</h1>"],
        ];
        const box = inbox(site, (_, response) =>
          response.writeHead(answers[0][0], { "content-type": "text/html" }).end(answers.shift()[1]),
        );
        const fill = async (html, args) => (
          await open(html),
          agent.form("fill", { profile: writeProfile(world), allow_submit: true, ...args })
        );
        const html = `${box.form}>${field}<button>Send</button></form>`;
        assert.equal((await fill(html, { allow_submit: false })).submitted, false);
        assert.equal(
          (await agent.form("fill", { profile: writeProfile(world, { never_submit: true }), allow_submit: true }))
            .submit.reason,
          "never_submit",
        );
        assert.equal((await agent.form("fill", { values: {}, allow_submit: true })).submit.reason, "never_submit");
        assert.equal(
          (await fill(html.replace("Send<", "Approve</button><button>Reject<"))).submit.reason,
          "several_controls",
        );
        assert.equal(
          (await fill(html.replace("<button", "<label>Remarks <input></label><button"), { values: { Remark: "x" } }))
            .submit.reason,
          "unused_value",
        );
        assert.equal((await fill(html.replace("<form", '<form onsubmit="return false"'))).submit.result, "no_effect");
        const asked = await fill(html.replace("<form", `<form onsubmit="return confirm('Sure?')"`));
        assert.deepEqual([asked.submitted, asked.submit.result, /Sure\?/.test(asked.notes)], [null, "pending", true]);
        await agent.do("dialog", { accept: false });
        assert.equal(box.count(), 0);

        const [taken, broken, welcome] = [await fill(html), await fill(html), await fill(html)];
        assert.deepEqual(
          [taken.submitted, taken.submit.errors],
          [false, [{ field: "email", message: "That address is taken." }]],
        );
        assert.deepEqual([broken.submitted, /HTTP 500/.test(broken.submit.detail)], [false, true]);
        assert.deepEqual([welcome.submitted, welcome.page, box.count()], [true, ['heading "Welcome" level=1'], 3]);
      },
    );

    scenario(
      "labels count on the side that their line shows, and a date's boxes share one",
      async ({ open, agent }) => {
        const list = (name, ...options) =>
          `<select name="${name}">${options.map((it) => `<option>${it}`).join("")}</select>`;
        const page = await open(`<form><p><input name="a"> First name<br><input name="b"> Last name</p>
        <p>Smoker?<br>Yes <input type="radio" name="s" value="y"> No <input type="radio" name="s" value="n"></p>
        <p>Accept terms <input type="checkbox" name="t"> Send marketing <input type="checkbox" name="m"></p>
        <table><tr><th><th>Yes<th>No<tr><td>Driver<td><input type="radio" name="d" value="y"><td><input type="radio" name="d" value="n"></table>
        <p><label for="p">Phone</label>${list("cc", "+1", "+44")}<input id="p" name="p" type="tel"></p>
        <fieldset><legend>Date of birth</legend>${list("x", "Day", 3) + list("y", "Month", "February") + list("z", "Year", 2001)}</fieldset>
        <p><label>Start <input name="e"></label><small>Use MM/DD/YYYY</small></p></form>`);
        const person = { first_name: "Casey", last_name: "Example", phone: "123", birth_date: "2001-02-03" };
        await agent.form("fill", {
          values: { person, Smoker: "No", "Accept terms": true, Driver: "No", Start: "2031-04-05" },
        });
        assert.deepEqual(await page.ask(SENT), {
          a: "Casey",
          b: "Example",
          s: "n",
          t: "on",
          d: "n",
          cc: "+1",
          p: "123",
          x: "3",
          y: "February",
          z: "2001",
          e: "04/05/2031",
        });
      },
    );

    scenario(
      "nothing but the right button submits, and no value is lost on the way",
      async ({ open, site, agent, world }) => {
        const box = inbox(site);
        const form = (more) =>
          open(`${box.form}><p><label>City <input name="c" maxlength="9"></label></p>${more}</form>`);
        const send = async (args) => (await agent.form("fill", { allow_submit: true, ...args })).submit.reason;
        await form(
          `<label>Size <select name="s" onchange="form.submit()"><option>S<option>L</select></label><button>Send</button>`,
        );
        const { s } = outcomesOf(await agent.form("fill", { values: { City: "Flat 2\nLong Road", Size: "L" } }));
        assert.match(s.detail, /submits the form/);
        assert.equal(await send(), "gate_not_ready");

        const page = await form("<button>Send</button>");
        await agent.form("fill", { profile: writeProfile(world, { never_submit: true }) });
        await agent.form("gate_check", { profile: writeProfile(world) });
        assert.equal(await send(), "never_submit");
        await page.ask("document.forms[0].c.value = ''");
        assert.deepEqual(barsOf(await agent.form("gate_check")), ["value_mismatch:c"]);

        for (const buttons of [
          `<button>Save changes</button><button type="button">Send a copy to me</button>`,
          `<button name="plan" value="a">Sign up</button><button name="plan" value="b">Sign up</button>`,
        ]) {
          await form(buttons);
          assert.equal(await send({ profile: writeProfile(world) }), "several_controls");
        }
        assert.equal(box.count(), 0);
      },
    );

    scenario("a request or a new page alone does not count as submitted", async ({ open, site, agent }) => {
      const [api, signIn] = [inbox(site), site.page(`<label>Password <input type="password"></label>`)];
      const reset = site.route((_, response) => response.socket.destroy(), { host: "api.test" });
      const tracker = site.route(
        (_, response) => response.writeHead(200, { "access-control-allow-origin": "*" }).end(),
        { host: "stats.test" },
      );
      const answering = (html) =>
        inbox(site, (_, response) => response.writeHead(200, { "content-type": "text/html" }).end(html)).form;
      const scripted = (code) => `<form onsubmit="(async () => { ${code} })(); return false"`;
      const post = (body) => `await fetch('${api.path}', { method: 'POST', body: ${body} })`;
      for (const [start, result, button = "Send"] of [
        [scripted(`location = '${signIn.url}'`), "page_changed"],
        [scripted(post("'event=click'")), "unconfirmed"],
        [scripted(`${post("c.value")}; sure.showModal()`), "unconfirmed"],
        [scripted(`${post("c.value")}; document.body.append('That city is already taken.')`), "unconfirmed"],
        [answering("<h1>Error</h1>Invalid CSRF token"), "unconfirmed"],
        [answering(`<label>Password <input type="password"></label>`), "unconfirmed"],
        [api.form, "unconfirmed", "Continue"],
        [
          scripted(
            `fetch('${reset.url}', { method: 'POST', body: c.value }); await fetch('${tracker.url}', { method: 'POST' }); this.remove()`,
          ),
          "unconfirmed",
        ],
        [scripted(post("c.value")), "sent"],
        [`<form action="${api.path}"`, "sent"],
      ]) {
        await open(
          `${start}><label>City <input name="c"></label><button>${button}</button></form><dialog id="sure">Sure? Nothing is sent yet.</dialog>`,
        );
        const { submit, submitted } = await agent.form("fill", { values: { City: "Ulm" }, allow_submit: true });
        assert.deepEqual(
          [submit.result, submitted],
          [result, result === "sent" || null],
          `${start}\n${agent.transcript.at(-1)}`,
        );
      }
    });

    scenario(
      "a form that is sent again and again is not taken for polling, nor a ping for the form",
      async ({ open, site, agent }) => {
        const api = inbox(site);
        await open(`<form><label>Order <input name="order"></label><button>Submit</button></form><script>
        onsubmit = (event) => { event.preventDefault(); fetch("${api.path}", { method: "POST", body: "order=" + event.target.order.value }).then(() => event.target.reset()) }</script>`);
        for (const Order of ["101", "102", "103", "104", "105"])
          assert.equal((await agent.form("fill", { values: { Order }, allow_submit: true })).submitted, true);
        assert.equal(api.count(), 5);

        for (const values of [
          { A: "one", B: "two" },
          { A: "one", B: "two", C: "three", D: "four" },
        ]) {
          await open(`<form onsubmit="reset(); return false">${Object.keys(values)
            .map((name) => `<label>${name} <input name="${name}"></label>`)
            .join("")}
        <button>Submit</button></form><script>addEventListener("focusin", () => fetch("${api.path}", { method: "POST", body: "alive" }))</script>`);
          assert.equal((await agent.form("fill", { values, allow_submit: true })).submit.result, "unconfirmed");
        }
      },
    );

    scenario("a failed submission that looks like polling is not called sent", async ({ open, site, agent }) => {
      let count = 0;
      const [api, log] = [inbox(site, (_, response) => response.writeHead(++count > 3 ? 500 : 200).end()), inbox(site)];
      await open(`<form><label>Order <input name="order"></label><button>Submit</button></form><p id="note"></p><script>
        let events = ""; onsubmit = async (event) => { event.preventDefault();
          await fetch("${api.path}", { method: "POST", body: "order=" + event.target.order.value });
          await fetch("${log.path}", { method: "POST", body: events += "x" }); note.append("Thank you. ") }</script>`);
      for (const Order of ["101", "102", "103"]) {
        await agent.form("fill", { values: { Order } });
        await agent.do("click", { target: 'button "Submit"' });
      }
      const { submitted, submit } = await agent.form("fill", { values: { Order: "104" }, allow_submit: true });
      assert.deepEqual([count, submitted, submit.result], [4, false, "rejected"]);
      assert.match(submit.detail, /HTTP 500/);
    });

    scenario("a tracker whose address has a short value by chance stands for no form", async (context) => {
      const { open, site, agent } = context;
      const [api, log] = [site.route((_, response) => response.socket.destroy(), { host: "b.test" }), inbox(site)];
      const ping = `fetch("${log.path}?v=2", { method: "POST", body: "event=submit" })`;
      const send = `fetch("${api.url}", { method: "POST", body: new URLSearchParams(new FormData(event.target)) })`;
      for (const handler of [
        ping,
        `await Promise.allSettled([${send}, ${ping}]); event.target.outerHTML = "Thank you"`,
      ]) {
        await open(`<form><label>Name <input name="name"></label><label>Guests <input name="guests"></label><button>Submit</button></form>
          <script>onsubmit = async (event) => { event.preventDefault(); ${handler} }</script>`);
        const { submit } = await agent.form("fill", { values: { Name: "Casey", Guests: "2" }, allow_submit: true });
        assert.equal(submit.result, "unconfirmed", handler);
      }
    });

    scenario("a plug-in beside a form is no frame that could hold fields", async ({ open, site, agent }) => {
      const box = inbox(site);
      await open(`${box.form}><label>Name <input name="name"></label><button>Submit</button></form>
        <embed src="/banner.swf" type="application/x-shockwave-flash">`);
      await agent.form("fill", { values: { Name: "Ann" }, allow_submit: true });
      assert.equal(box.count(), 1);
    });

    scenario("a date is picked in its own field's calendar, and by that calendar's arrows", async (context) => {
      const { agent, open } = context;
      const two = await openWidget(
        context,
        `import flatpickr from "flatpickr"; const first = flatpickr("#a", { inline: true, defaultDate: "2031-02-10" });
        flatpickr("#b", { defaultDate: "2031-02-11", onOpen: () => first.redraw() })`,
        `${styles("flatpickr/dist/flatpickr.css")}<form><label for="a">Delivery</label><input id="a"><label for="b">Invoice</label><input id="b"></form>`,
      );
      await agent.form("fill", { values: { Invoice: "2031-02-20" } });
      assert.deepEqual(await two.ask("[a.value, b.value]"), ["2031-02-10", "2031-02-20"]);
      await agent.form("fill", { values: { Delivery: "2031-03-05" } });
      assert.deepEqual(await two.ask("[a.value, b.value]"), ["2031-03-05", "2031-02-20"]);
      await agent.do("click", { target: "label=Invoice" });
      await agent.form("fill", { values: { Invoice: "2031-03-09" } });
      assert.deepEqual(await two.ask("[a.value, b.value]"), ["2031-03-05", "2031-03-09"]);

      for (const redraw of ["", "side.remove(); side = other()", "side.hidden = true; side = other()"]) {
        const beside =
          await open(`<label>Due <input id="due" readonly></label><div id="app" style="margin-top: 200px"></div><script>
          const month = (pick) => { const grid = document.createElement("div");
            for (let day = 1; day < 29; day++) grid.innerHTML += "<button data-date=2031-01-" + String(day).padStart(2, 0) + ">" + day + "</button>";
            grid.onclick = ({ target }) => pick(target.dataset.date, grid); return app.appendChild(grid) };
          const other = () => month((date) => saw.push(date));
          let side = other();
          due.onclick = () => { ${redraw}; month((date, grid) => { due.value = date; grid.remove() }).style = "position: absolute; top: 34px" }</script>`);
        await agent.form("fill", { values: { Due: "2031-01-09" } });
        assert.deepEqual(await beside.ask("[due.value, saw]"), ["2031-01-09", []], redraw);
      }

      const wizard =
        await open(`<div style="position: fixed; inset: 20px"><label>Date <input readonly id="d" onclick="cal.hidden = false"></label>
        <div id="cal" hidden><button onclick="saw.push('back')">‹</button><button onclick="draw(3)">›</button><div id="days" onclick="d.value = event.target.dataset.date"></div></div>
        <button class="btn-next" onclick="saw.push('next')">Next</button></div><script>
        const draw = (month) => days.innerHTML = [...Array(28).keys()].map((n) => \`<button data-date="2031-0\${month}-\${String(n + 1).padStart(2, 0)}">\${n + 1}</button>\`).join(""); draw(2)</script>`);
      await agent.form("fill", { values: { Date: "2031-03-20" } });
      await agent.form("fill", { values: { Date: "2030-03-20" } });
      assert.deepEqual([await wizard.ask("d.value"), await wizard.saw()], ["2031-03-20", ["back"]]);
    });

    scenario("a three-page application with an upload and four custom widgets takes four calls", async (context) => {
      const box = inbox(context.site);
      const before = context.agent.transcript.length;
      await openApplication(context, box);
      const fill = (values) =>
        context.agent.form("fill", { profile: writeProfile(context.world), values, allow_submit: true });
      const answers = [await fill(), await fill(), await fill({ "Referee name": "Robin Sample" })];
      assert.deepEqual(
        answers.map(({ submit }) => submit.result),
        ["advanced", "advanced", "sent"],
      );
      assert.deepEqual(
        answers[1].next_fields.map(({ label, hint }) => [label, hint]),
        [
          ["Resume", "files.resume"],
          ["Name", undefined],
        ],
      );
      assert.deepEqual(await box.last(), APPLIED);
      assert.equal(context.agent.transcript.length - before, 4);
    });
  },
  { env: withUploads },
);
