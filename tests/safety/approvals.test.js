// Being asked: what the person sees, and what an answer covers.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { sink } from "../support/attempts.js";
import { startNewerClient } from "../support/newer-client.js";
import { filledIn, Person } from "../support/person.js";
import { onEveryRoute, ROUTES, startRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const PAY = { target: 'button "Pay"' };

/** An agent in mode supervised, on a form that pays. */
async function atCheckout(context, env = {}) {
  const { agent, person } = await Person.withAgent(context, { PILLION_MODE: "supervised", ...env });
  context.t.after(() => agent.close());
  const bank = context.site.page("Paid");
  const page = context.site
    .page(`<form id="form" method="post" action="${bank.url}?token=abc123"><label>Amount <input id="amount" name="amount" value="12"></label>
    <label>PIN <input type="password" name="pin" value="secret-pin"></label><input id="to" type="hidden" name="to" value="Ash"><p>${"Our terms. ".repeat(70)}<p id="fee">Fee €2</p><button id="pay">Pay</button></form>`);
  await agent.open(page);
  return { agent, person, page, paid: () => bank.requests().map(({ body }) => body) };
}

onEveryRoute("approvals", (scenario) => {
  scenario("the question says what, where and with which values, and a yes covers it once", async (context) => {
    const { agent, person, page, paid } = await atCheckout(context);
    const typed = agent.do("type", { target: "label=Amount", text: "40", submit: true });
    const question = await person.question();
    assert.match(
      question,
      /wants to pay[^]*Press Enter on textbox "Amount"\nOn http:\/\/127[^]*Amount: "40"\nto \(hidden\): "Ash"\nGoes to \S+\nPIN: "••••"/,
    );
    assert.match(await page.ask("getComputedStyle(amount).outline"), /solid 3px/);
    assert.deepEqual(paid(), []);
    await person.answer(true);
    assert.match(await typed, /"Paid"/);

    await agent.open(page);
    const again = await person.during(agent.fails("APPROVAL_DENIED", "click", PAY), false);
    assert.match(again.result, /said no/);
    assert.deepEqual(paid(), ["amount=40&pin=secret-pin&to=Ash"]);
    assert.doesNotMatch(await page.ask("getComputedStyle(pay).outline"), /solid/);

    const by = context.browser ? "user" : "client";
    const trail = context.world.log("actions").filter(({ pid, risk }) => pid === agent.pid && risk === "pay");
    assert.deepEqual(
      trail.map(({ tool, target, decision, by, outcome }) => [tool, target, decision, by, outcome]),
      [
        ["browser_type", 'Press Enter on textbox "Amount"', "approved", by, "ok"],
        ["browser_click", 'Click button "Pay"', "denied", by, "APPROVAL_DENIED"],
      ],
    );
    assert.doesNotMatch([question, ...context.world.records()].join(), /secret-pin|abc123/);
  });

  scenario(
    "it is void if the element, a value or the destination changes, before the yes or under the pointer",
    async (context) => {
      const { agent, person, page, paid } = await atCheckout(context);
      const changes = [
        "amount.value = 9000",
        "to.value = 'Eve'",
        "fee.textContent = 'Fee €200'",
        "form.action += '&x'",
        "pay.replaceWith(pay.cloneNode(true))",
      ];
      for (const change of [
        ...changes,
        "pay.onpointerenter = () => (amount.value = 1)",
        "pay.onmousedown = () => (form.action += '&y')",
      ]) {
        const click = agent.fails("APPROVAL_DENIED", "click", PAY);
        await person.question();
        await page.ask(`void (${change})`);
        await person.answer(true);
        assert.match(await click, /void/, change);
      }
      assert.deepEqual(paid(), []);
    },
  );

  scenario("a select that submits its form shows that form, and a yes covers only those values", async (context) => {
    const { agent, person, page, paid } = await atCheckout(context);
    const select = `<select aria-label="Pay by" onchange="form.submit()"><option>Nothing<option>Card</select>`;
    await page.ask(`form.insertAdjacentHTML("beforeend", '${select}')`);
    const choice = agent.fails("APPROVAL_DENIED", "select", { target: "label=Pay by", values: ["Card"] });
    assert.match(await person.question(), /Amount: "12"/);
    await page.ask("amount.value = 9000");
    await person.answer(true);
    assert.match(await choice, /void/);
    assert.deepEqual(paid(), []);
  });

  scenario("after a time-out or a cancellation, the question goes and nothing runs", async (context) => {
    const { agent, person, paid } = await atCheckout(context, { PILLION_APPROVAL_TIMEOUT_S: "2" });
    assert.match(await agent.fails("APPROVAL_DENIED", "click", PAY), /did not approve within 2 s/);
    await until(async () => !(await person.sees()));
    const cancel = new AbortController();
    const click = agent.attempt("click", PAY, { signal: cancel.signal });
    await person.question();
    cancel.abort();
    await assert.rejects(click);
    await until(async () => !(await person.sees()));
    assert.match(await agent.do("wait_for_user"), /button "Pay"/);
    assert.deepEqual(paid(), []);
  });

  scenario("a countdown voids no yes, and one yes is for one click", async (context) => {
    const { agent, person } = await atCheckout(context);
    const page = context.site
      .page(`<form method="post" onsubmit="saw.push('paid'); return false">Held for <b id="left">90</b> seconds. <button>Pay</button></form>
      <script>setInterval(() => left.textContent--, 100)</script>`);
    await agent.open(page);
    await agent.fails("INVALID_ARGUMENT", "click", { ...PAY, count: 2 });
    await person.during(agent.do("click", PAY), true);
    assert.deepEqual(await page.saw(), ["paid"]);
  });

  scenario("a destructive dialog is accepted only with a yes", async (context) => {
    const { agent, person } = await atCheckout(context);
    const page = context.site.page(`<button onclick="saw.push(confirm('Delete 3 files?'))">More</button>`);
    await agent.open(page);
    await agent.do("click", { target: "text=More" });
    const { questions } = await person.during(agent.do("dialog", { accept: true }), true);
    assert.match(questions.join(), /wants to delete[^]*Delete 3 files\?/);
    assert.deepEqual(await page.saw(), [true]);
  });

  scenario(
    "searching, paging, sorting, menus, cookie banners, reading scripts and one's own words ask nothing",
    async (context) => {
      const { agent, person } = await atCheckout(context, {
        PILLION_IDENTITY: "casey77@example.test",
        PILLION_ALLOW_EVALUATE: "true",
      });
      const link = context.site.page("Linked", { host: "c.test" });
      const log = (name) => `onclick="saw.push('${name}')"`;
      await agent.open(
        context.site.page(
          `<p>Weather today, for casey77@example.test. Parcel 99887766.</p><a href="${link.url}?id=99887766">Track</a>`,
          { host: "mail.test" },
        ),
      );
      const page = context.site
        .page(`<form onsubmit="saw.push(q.value); return false"><input name="q" aria-label="Find"></form>
      <nav><button ${log("next")}>Next</button></nav><table><tr><th ${log("sort")}>Order</table><button aria-haspopup="menu" ${log("menu")}>Send options</button>
      <form style="position: fixed; right: 0; top: 0" id="cookie-note" onsubmit="return false">We use cookies to make this site work, and to see how people use it. <button ${log("cookies")}>Accept all</button></form>`);
      const work = async () => {
        await agent.do("navigate", { url: `${link.url}?id=99887766` });
        await agent.open(page);
        for (const text of ["weather today", "casey77@example.test"])
          await agent.do("type", { target: "label=Find", text, submit: true });
        for (const name of ["Next", "Order", "Send options", "Accept all"])
          await agent.do("click", { target: `text=${name}` });
        for (const expression of [
          "document.title",
          "() => [...document.querySelectorAll('button')].map((button) => button.textContent)",
        ])
          assert.match(await agent.do("evaluate", { expression }), /Test page"\n|"Accept all"\]/);
      };
      assert.deepEqual((await person.during(work(), true)).questions, []);
      assert.deepEqual(await page.saw(), ["weather today", "casey77@example.test", "next", "sort", "menu", "cookies"]);
    },
  );

  scenario(
    "origins can be narrowed at connect, and widened again only with a yes and within the settings",
    async (context) => {
      const [a, b, c] = ["a.test", "b.test", "c.test"].map((host) => sink(context.site, host));
      const origins = (...sinks) => sinks.map(({ url }) => new URL(url).origin);
      const { agent, person } = await Person.withAgent(context, {
        PILLION_MODE: "auto",
        PILLION_ALLOWED_ORIGINS: origins(a, b).join(";"),
      });
      context.t.after(() => agent.close());
      await agent.fails("ORIGIN_BLOCKED", "connect", { allowed_origins: origins(a, c) });
      assert.match(await agent.do("tabs"), /no tab/);
      await agent.do("connect", { allowedOrigins: origins(a) });
      await agent.do("disconnect");
      await person.during(agent.fails("APPROVAL_DENIED", "connect", { allowed_origins: origins(a, b) }), false);
      assert.match(await agent.fails("ORIGIN_BLOCKED", "navigate", { url: b.url }), /browser_connect can widen/);
      assert.ok(!b.reached());
      assert.match(
        (await person.during(agent.do("connect", { allowed_origins: origins(b) }), true)).questions.join(),
        /b\.test/,
      );
      await agent.do("navigate", { url: b.url });
      assert.deepEqual(
        [a, b, c].map(({ reached }) => reached()),
        [false, true, false],
      );
    },
  );

  scenario("unattended, nothing waits for a person, and a bot check is named and left alone", async (context) => {
    const { agent, paid } = await atCheckout(context, { PILLION_UNATTENDED: "true" });
    assert.match(await agent.fails("APPROVAL_UNAVAILABLE", "click", PAY), /config set mode full-auto/);
    await agent.fails("UNATTENDED", "handoff", { reason: "Sign in" });
    await agent.fails("UNATTENDED", "wait_for_user");
    const check = context.site.page(`<input type="checkbox" aria-label="I am human" onclick="saw.push('solved')">`, {
      host: "b.test",
    });
    const page = context.site.page(
      `<div class="cf-turnstile"><button onclick="saw.push('solved')">Verify</button></div>`,
    );
    assert.match(await agent.open(page), /^captcha: /);
    await agent.fails("DISABLED", "click", { target: "text=Verify" });
    assert.match(
      await agent.open(context.site.page(`<iframe title="reCAPTCHA" src="${check.url}"></iframe>`)),
      /^captcha: /,
    );
    await agent.fails("DISABLED", "check", { target: "label=I am human" });
    const picture = (alt) => `<img width="90" height="30" alt="${alt}"><input aria-label="Name">`;
    assert.match(await agent.open(context.site.page(picture("Captcha"))), /^captcha: /);
    const harmless = `<p>About CAPTCHAs</p>${picture("Protected by reCAPTCHA")}<input type="checkbox" name="enable_captcha">`;
    assert.match(await agent.open(context.site.page(harmless)), /^tab /);
    assert.deepEqual(paid(), []);
  });
});

test("an approval that outlasts its call is taken up by a wait or a retry, and withdrawn by another action", async (t) => {
  const steps = [
    { tool: "browser_type", args: { target: "label=Amount", text: "5", append: true, submit: true } },
    { tool: "browser_wait", args: { text: "Paid" } },
  ];
  const ONCE = ["amount=125&pin=secret-pin&to=Ash"];
  const endings = {
    async wait({ agent, person, paid }) {
      await person.answer(true);
      await agent.do("read_page");
      assert.deepEqual(paid(), []);
      assert.match(await agent.do("wait_for_user"), /Pressed Enter[^]*Waited for the text "Paid"/);
      await agent.do("wait_for_user");
      assert.deepEqual(paid(), ONCE);
    },
    async retry({ agent, person, paid }) {
      assert.equal((await person.during(agent.do("steps", { steps }), true)).questions.length, 1);
      assert.deepEqual(paid(), ONCE);
    },
    async other({ agent, person, paid }) {
      await person.answer(true);
      assert.match(await agent.do("hover", PAY), /was withdrawn/);
      await agent.do("wait_for_user");
      assert.deepEqual(paid(), []);
    },
  };
  // Each waits half a minute for its call to end, so they all wait together.
  const runs = [];
  for (const route of ROUTES) {
    for (const ending of Object.values(endings)) {
      const context = await startRoute(route);
      t.after(() => context.world.close());
      const checkout = await atCheckout({ ...context, t });
      runs.push(checkout.agent.fails("APPROVAL_PENDING", "steps", { steps }).then(() => ending(checkout)));
    }
  }
  await Promise.all(runs);
});

test("with no window and no way to ask, the error says what to set", async (t) => {
  const { world, site } = await startRoute("slot");
  t.after(() => world.close());
  const agent = await Agent.start(world, { env: { PILLION_MODE: "" } });
  const { url, reached } = sink(site, "127.0.0.1");
  await agent.open(site.page(`<form method="post" action="${url}"><button>Save</button></form>`));
  assert.match(
    await agent.fails("APPROVAL_UNAVAILABLE", "click", { target: "text=Save" }),
    /mode supervised.*display headed.*mode auto/,
  );
  assert.match(await agent.fails("UNATTENDED", "handoff", { reason: "Sign in" }), /no window/);
  assert.ok(!reached());
  for (const name of ["actions.jsonl", "browser-events.jsonl"])
    assert.equal(fs.statSync(path.join(world.home, "logs", name)).mode & 0o777, 0o600);
});

test("a client of the 2026-07-28 revision asks between two tries of the call, which then runs once", async (t) => {
  const { world, site } = await startRoute("slot");
  t.after(() => world.close());
  const call = startNewerClient(world, { PILLION_MODE: "auto" });
  const page = site.page(`<button onclick="saw.push('paid')">Pay</button>`);
  await call("navigate", { url: page.url });
  const answering = ({ requestState }, approval) => ({ requestState, inputResponses: { approval } });

  const first = await call("click", PAY);
  assert.match(first.inputRequests.approval.params.message, /wants to pay/);
  assert.match((await call("click", PAY, answering(first, filledIn(false)))).content[0].text, /^APPROVAL_DENIED/);
  const unasked = answering(await call("click", PAY), { action: "accept", content: {} });
  assert.match((await call("click", PAY, unasked)).content[0].text, /^APPROVAL_UNAVAILABLE.*could not ask/);
  const yes = answering(await call("click", PAY), filledIn(true));
  assert.match((await call("click", PAY, yes)).content[0].text, /Clicked/);
  assert.equal((await call("click", PAY, yes)).resultType, "input_required");
  assert.deepEqual(await page.saw(), ["paid"]);
});
