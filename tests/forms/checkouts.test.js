// What shops' forms have: several forms for one order, closed sections, split phone numbers and address typeaheads.
import assert from "node:assert/strict";

import { inbox, outcomesOf } from "../support/forms.js";
import { onEveryRoute } from "../support/routes.js";

const person = {
  name: "Casey Example",
  email: "casey@example.test",
  phone: "+1 202 555 0123",
  address: { line1: "12 Sample Road", city: "Leeds", zip: "20115" },
};
const HELD = `Object.fromEntries([...document.querySelectorAll("input")].filter((it) => it.value).map((it) => [it.name, it.value]))`;
const box = (label, name, more = "") => `<p><label>${label} <input name="${name}" ${more}></label></p>`;

onEveryRoute("checkouts", (scenario) => {
  scenario("the forms of one order are filled together, and no other", async ({ open, agent }) => {
    const page =
      await open(`<form>${box("Email", "user")}${box("Password", "pw", 'type="password"')}<button>Sign in</button></form>
      <form>${box("Email", "email")}<button>Continue</button></form>
      <form>${box("Name", "ship_firstName", 'autocomplete="new-password"')}${box("Sukunimi", "last")}
        ${box("Address", "street", 'role="combobox" aria-autocomplete="list"')}${box("Postcode", "zip")}
        <p><label for="a">Phone</label> (<input id="a" name="a" maxlength="3">) <input name="b" maxlength="3"> - <input name="c" maxlength="4"></p>
        <button>Continue</button></form>
      <form>${box("Street", "bill_street")}${box("City", "bill_city", 'value="York"')}<button>Pay</button></form>
      <form>${box("Email", "news")}<button>Subscribe</button></form>
      <div role="dialog" aria-modal="true">This lies in the page, and covers nothing.</div>`);
    const answer = await agent.form("fill", { values: { person } });
    assert.deepEqual(await page.ask(HELD), {
      email: person.email,
      ship_firstName: "Casey",
      last: "Example",
      street: "12 Sample Road",
      zip: "20115",
      a: "202",
      b: "555",
      c: "0123",
      bill_street: "12 Sample Road",
      bill_city: "York",
    });
    const { email, street, ship_firstName: first } = outcomesOf(answer);
    assert.deepEqual(
      [answer.form, email.form, street.form, street.committed, first.readback_value, answer.counts.escalated],
      [3, 2, undefined, true, "Casey", 0],
    );
  });

  scenario(
    "a text box with new-password stays a secret unless it is named as a part of an address",
    async (context) => {
      const boxes = ["city", "phonePassword", "x"].map((name) =>
        box("Box", name, 'autocomplete="new-password" value="Ulm"'),
      );
      await context.open(`<form>${boxes.join("")}</form>`);
      const { fields } = await context.agent.form("scan");
      assert.deepEqual(
        fields.map(({ value }) => value),
        ["Ulm", "(hidden)", "(hidden)"],
      );
    },
  );

  scenario("an address form for another task stays empty", async ({ open, agent }) => {
    const catalogue = `<form>${box("Street", "street")}${box("City", "city")}<button>Request</button></form>`;
    const application = `<form>${box("Name", "name")}${box("Email", "email")}${box("Phone", "phone")}<button>Submit</button></form>`;
    for (const other of [catalogue, `<footer>${catalogue}</footer>`]) {
      const page = await open(application + other);
      await agent.form("fill", { values: { person } });
      assert.deepEqual(Object.keys(await page.ask(HELD)), ["name", "email", "phone"]);
    }
  });

  scenario("billing is filled after a form that submits, and a newsletter only on request", async ({ open, agent }) => {
    const page =
      await open(`<form action="/checkout">${box("Name", "name")}${box("Street", "street")}${box("City", "city")}<button>Confirm</button></form>
      <form class="billingForm">${box("Street", "street2nd")}${box("City", "town")}<button>Confirm</button></form>
      <form><h2>Stay in touch</h2>${box("Sign up for our offers", "news", 'type="email"')}<button>Join</button></form>`);
    const answer = await agent.form("fill", { values: { person } });
    assert.deepEqual(Object.keys(await page.ask(HELD)), ["name", "street", "city", "street2nd", "town"]);
    assert.deepEqual(answer.other_forms, [{ form: 3, label: "Stay in touch", fillable: 1, button: "Join" }]);
    await agent.form("fill", { values: { person }, form: 3 });
    assert.equal((await page.ask(HELD)).news, person.email);
  });

  scenario("a cover over some fields does not keep the others empty", async ({ open, agent }) => {
    const page = await open(`<form><div style="position: relative">
        ${box("Name", "name")}${box("Email", "email")}${box("Phone", "phone")}${box("Street", "street")}${box("Postcode", "zip")}
        <div style="position: absolute; inset: 0; background: #eee">Offer</div></div>${box("City", "city")}</form>`);
    const { field_outcomes: outcomes } = await agent.form("fill", { values: { person } });
    assert.deepEqual(await page.ask(HELD), { city: "Leeds" });
    assert.equal(outcomes.filter(({ reason }) => reason === "not_actionable").length, 5);
  });

  scenario("a required field in a section that has closed again keeps the gate shut", async ({ open, site, agent }) => {
    const server = inbox(site);
    await open(`${server.form} novalidate>${box("Email", "email")}
      <details name="one"><summary>Work</summary>${box("Team", "team", "required")}</details>
      <details name="one"><summary>Home</summary>${box("City", "city")}</details><button>Submit</button></form>`);
    const { gate } = await agent.form("fill", { values: { person }, allow_submit: true });
    assert.deepEqual([gate.ready, server.count()], [false, 0]);
  });

  scenario("a typeahead gets free text only if it offers nothing and keeps the text", async ({ open, agent }) => {
    const page = await open(`<form>
      <div role="combobox" aria-haspopup="listbox">${box("City", "city", 'aria-autocomplete="list"')}</div>
      ${box("Street", "street", `role="combobox" onblur="value = ''"`)}</form>`);
    const { city, street } = outcomesOf(await agent.form("fill", { values: { person } }));
    assert.deepEqual([await page.ask(HELD), city.committed, street.committed], [{ city: "Leeds" }, true, false]);
  });

  scenario("closed sections are opened for a value, and opening submits nothing", async ({ open, site, agent }) => {
    const server = inbox(site);
    const page = await open(`${server.form}>${box("Email", "email")}
      <details name="one"><summary>Where you live</summary>${box("City", "city")}</details>
      <details name="one"><summary>Wishes</summary>${box("Colour", "colour")}</details>
      <details id="coupon"><summary>Have a coupon?</summary>${box("Code", "code")}</details>
      <h3><button type="button" aria-expanded="false" aria-controls="p" onclick="p.hidden = false; ariaExpanded = true">Calls</button></h3>
      <div id="p" hidden>${box("Phone", "phone")}</div>
      <h3><button aria-expanded="false" aria-controls="q">Area</button></h3><div id="q" hidden>${box("Postcode", "zip")}</div>
      </form>`);
    const answer = await agent.form("fill", { values: { person, Colour: "Red" } });
    assert.deepEqual(
      [await page.ask(HELD), await page.ask("coupon.open"), server.count()],
      [{ email: person.email, city: "Leeds", colour: "Red", phone: person.phone }, false, 0],
    );
    assert.deepEqual(
      [answer.counts.committed, answer.unused_values, answer.closed_sections.map(({ label }) => label)],
      [4, undefined, ["Where you live", "Have a coupon?"]],
    );
  });
});
