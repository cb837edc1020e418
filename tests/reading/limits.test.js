// Pages that are larger than some limit. The answer is right, or says what was not looked at.
import assert from "node:assert/strict";

import { Agent, contentOf } from "../support/agent.js";
import { startConsole } from "../support/console.js";
import { barsOf, inbox, outcomesOf, withUploads } from "../support/forms.js";
import { screenshot } from "../support/pictures.js";
import { filledIn } from "../support/person.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("");
const SMALL_FRAMES = times(54, () => `<iframe srcdoc="." width=20 height=20></iframe>`);
const RED_SECRET = `<input autocomplete=cc-number value=4111111111111111 style="background: red; color: red">`;
const GONE = { state: "hidden", timeout_ms: 100 };

function hasRed({ data }) {
  return data.some((value, at) => at % 4 === 0 && value === 255 && data[at + 1] === 0);
}

/** Opens a page with a frame of another site, which answers nothing until the test ends. */
async function openWithStuckFrame({ site, open, t }, outer, inner) {
  const gate = site.gate();
  const frame = site.page(inner, { host: "b.test" });
  const page = await open(`${outer}<iframe src="${frame.url}"></iframe>`);
  await frame.ask(`void setTimeout(() => {
    const request = new XMLHttpRequest(); request.open("GET", "${gate.path}", false); request.send() })`);
  await gate.reached();
  t.after(gate.release);
  return page;
}

function frames(scenario) {
  scenario("the 55th frame is read, searched and covered like the first", async ({ agent, site, open }) => {
    const last = site.page(`<p>Saving</p><button onclick="saw.push('go')">Go</button><a href=#>Twin</a>${RED_SECRET}`);
    await open(`<a href=#>Twin</a>${SMALL_FRAMES}<iframe src="${last.url}"></iframe>`);
    await agent.fails("TIMEOUT", "wait", { text: "Saving", ...GONE });
    await agent.fails("TARGET_NOT_UNIQUE", "click", { target: 'link "Twin"' });
    assert.ok(!hasRed(await screenshot(agent)));
    await agent.do("click", { target: 'button "Go"' });
    assert.deepEqual(await last.saw(), ["go"]);
  });

  scenario("nothing is claimed of a frame that lies too deep", async ({ agent, site, open }) => {
    let html = "<p>Saving</p>";
    const frame = (inner) => `<iframe src="${site.page(inner).url}" style="border: 0"></iframe>`;
    for (let depth = 0; depth < 33; depth++) html = `<body style="margin: 0">${frame(html)}`;
    await open(html);
    assert.match(await agent.fails("TIMEOUT", "wait", { text: "Saving", ...GONE }), /1 of the page's frames/);
  });

  scenario("nothing is claimed of a frame that does not answer", async (context) => {
    const { agent } = context;
    const [outer, inner] = [`<button onclick="saw.push('go')">Go</button>`, `<p id=note>Saving</p>${RED_SECRET}`];
    const page = await openWithStuckFrame(context, outer, inner);
    const unread = /1 of the page's frames could not be read/;
    assert.match(await agent.fails("TIMEOUT", "wait", { text: "Saving", ...GONE }), unread);
    assert.match(await agent.fails("TIMEOUT", "wait", { target: "css=#note", ...GONE, state: "detached" }), unread);
    assert.match(await agent.fails("TARGET_NOT_FOUND", "click", { target: "text=Saving" }), unread);
    assert.match(await agent.do("read_page", { query: "Saving" }), unread);
    assert.match(await agent.fails("TARGET_NOT_FOUND", "extract"), unread);
    assert.match(await agent.fails("NOT_ACTIONABLE", "extract", { format: "pdf" }), unread);
    const picture = await screenshot(agent);
    assert.match(picture.text, unread);
    assert.ok(!hasRed(picture));
    assert.match(await agent.do("click", { target: 'button "Go"' }), /may hold another match/);
    assert.deepEqual(await page.saw(), ["go"]);
  });
}

function watching(scenario) {
  scenario("the console's picture covers a frame that does not answer", async (context) => {
    const { ask } = await startConsole(context.world);
    const watch = `<script>new MutationObserver((changes) => changes.forEach(({ addedNodes }) =>
      saw.push(addedNodes[0]?.localName))).observe(document.documentElement, { childList: true })</script>`;
    const page = await openWithStuckFrame(context, watch, RED_SECRET);
    assert.ok((await ask("slots/0/screenshot", {})).data);
    assert.ok((await page.saw()).includes("pillion-marks"));
  });
}

function reading(scenario) {
  const SHOWING = {
    "a text that a style sheet draws, far down": [
      `<style>.busy::before { content: "Saving" }</style>${times(5000, () => "<b></b>")}<p class=busy></p>`,
      { text: "Saving" },
    ],
    "a text with much white space in it": [
      `<p><b>${"word ".repeat(500)}Now${" ".repeat(3000)}</b>saving</p>`,
      { text: "Now saving" },
    ],
    "a text at the end of a shadow root": [
      `<div><template shadowrootmode=open>${times(200, () => "<b>Some words </b>")}<b>Sav</b>ing</template></div>`,
      { text: "Saving" },
    ],
    "a box whose fourth child shows": [
      `<div id=busy>${times(3, () => "<i></i>")}<p style="position: absolute">Saving</p></div>`,
      { target: "css=#busy" },
    ],
  };
  for (const [name, [html, what]] of Object.entries(SHOWING)) {
    scenario(`${name} is not taken for hidden`, async ({ agent, open }) => {
      await open(html);
      await agent.fails("TIMEOUT", "wait", { ...what, ...GONE });
    });
  }

  scenario("a query says that it has seen only the start of a long value", async ({ agent, open }) => {
    await open(`<textarea>${"word ".repeat(1000)}needle</textarea>`);
    assert.match(await agent.do("read_page", { query: "needle" }), /only the start was searched/);
  });

  scenario("a fixed notice at the end of a long footer is seen", async ({ agent, open }) => {
    await open(`<button onclick="notice.hidden = false">Go</button><div style="height: 3000px"></div>
      <div>${times(400, () => "<p>Link</p>")}<p id=notice hidden style="position: fixed; top: 90px">Done</p></div>`);
    assert.match(await agent.do("click", { target: 'button "Go"' }), /\+ text "Done"/);
  });

  scenario("a far row that a style rule brings into view is in the click's reply", async ({ agent, open }) => {
    const page = await open(`<style>.pinned #r3 { position: sticky; top: 0 }</style>
      <button style="position: fixed; top: 0; right: 0" onclick="document.body.className = 'pinned'">Pin</button>
      <table>${times(2000, (at) => `<tr id=r${at}><td>Row ${at}.`)}</table>`);
    await page.ask("r1000.scrollIntoView()");
    for (const key of ["a", "b", "c"]) await agent.do("press_key", { key });
    assert.match(await agent.do("click", { target: 'button "Pin"' }), /\+ row "Row 3\."/);
  });

  scenario("nth counts over a thousand placed rows as they are drawn", async ({ agent, open }) => {
    const row = (at) => `<p style="position: absolute; top: ${(1000 - at) * 30}px" onclick="saw.push(${at})">Row</p>`;
    const page = await open(`<div>${times(1001, row)}</div>`);
    await agent.do("click", { target: "css=p >> nth=0" });
    assert.deepEqual(await page.saw(), [1000]);
  });

  scenario("a password stays masked after a hundred others", async ({ open }) => {
    const fields = times(101, (at) => `<input type=password value="hunter-${at}-x">`);
    const { reply } = await open(`<p>hunter-100-x</p>${fields}`);
    assert.doesNotMatch(reply, /hunter/);
  });
}

function extracting(scenario) {
  const extract = async (agent) => {
    const reply = await agent.do("extract");
    return { reply, ...JSON.parse(contentOf(reply)) };
  };

  scenario("all of 2,100 numbered rows come", async ({ agent, open }) => {
    await open(`<table>${times(2100, (at) => `<tr data-index=${at}><td>${at}`)}</table>`);
    assert.match(await agent.do("extract"), /Extracted 2100 rows/);
  });

  scenario("all of 1,010 columns come", async ({ agent, open }) => {
    await open(`<table><tr>${times(1010, (at) => `<td>${at}`)}</table>`);
    assert.match(await agent.do("extract"), /1 rows of 1010 columns/);
  });

  scenario("the larger of two long tables is taken", async ({ agent, open }) => {
    await open(`<table>${times(500, () => "<tr><td>abc")}</table><table>${times(900, () => "<tr><td>ab")}</table>`);
    assert.match(await agent.do("extract"), /Extracted 900 rows/);
  });

  scenario("a pager above many links is named", async ({ agent, open }) => {
    await open(`<a href=?2>Next</a><table>${times(70, (at) => `<tr><td><a href=#>Item ${at}</a>`)}</table>`);
    assert.match(await agent.do("extract"), /link "Next" beside it/);
  });

  scenario(
    "a page's number beside Next is no row, unless it stands in a column of its like",
    async ({ agent, open }) => {
      for (const next of [`<a href="?page=2">Next</a>`, `<button>Next</button>`]) {
        await open(`<table><tr><th>Name<th>Pay<tr><td>Ann<td>5<tr><td>Bob<td>6<tr><td>1<td>${next}</table>`);
        const { reply, rows } = await extract(agent);
        assert.deepEqual(rows.flat(), ["Ann", "5", "Bob", "6"]);
        assert.match(reply, /"Next" beside it/);
      }
      for (const above of ["Gap", "<a href=/gap>Gap</a>"]) {
        await open(`<table><tr><th>Rank<th>Brand<tr><td>2<td>${above}<tr><td>1<td><a href=/next>Next</a></table>`);
        assert.deepEqual((await extract(agent)).rows.flat(), ["2", "Gap", "1", "Next"]);
      }
    },
  );
}

function forms(scenario) {
  const NAME = `<label>Name <input name=name></label>`;
  const SEND = { values: { Name: "Ann" }, allow_submit: true };

  scenario("option 5,001 is chosen", async ({ agent, open }) => {
    const page = await open(`<label>Part <select id=part>${times(5002, (at) => `<option>P${at}`)}</select></label>`);
    const answer = await agent.form("fill", { values: { Part: "P5001" } });
    assert.equal(outcomesOf(answer).part.committed, true);
    assert.equal(await page.ask("part.value"), "P5001");
  });

  scenario("a submit button after 300 others is pressed", async ({ agent, site, open }) => {
    const box = inbox(site);
    await open(
      `${box.form}>${NAME}${times(300, () => "<button type=button>i</button>")}<button>Submit</button></form>`,
    );
    assert.equal((await agent.form("fill", SEND)).submitted, true);
    assert.deepEqual(await box.last(), { name: "Ann" });
  });

  scenario("a field in a closed shadow root after 300 other hosts is found", async ({ agent, open }) => {
    await open(`<form>${NAME}${times(620, () => "<x-icon></x-icon>")}
      <x-field><template shadowrootmode=closed><label>Code <input name=code required></label></template></x-field></form>`);
    assert.ok(barsOf(await agent.form("gate_check")).includes("required_empty:code"));
  });

  scenario("an answer counts the buttons and the variants that it leaves out", async ({ agent, open }) => {
    await open(`<form><input role=combobox name=town aria-label=Town aria-controls=towns
      onfocus="towns.hidden = false" onblur="towns.hidden = true">
      <div role=listbox id=towns hidden><p role=option>Oslo<p role=option>Rome</div>
      ${times(22, (at) => `<button name=b${at}>Submit</button>`)}</form>`);
    const answer = await agent.form("fill", { values: { Town: [["A", "B", "C", "D", "E"]] } });
    assert.match(outcomesOf(answer).town.detail, /"D" and 1 later variants were not searched for/);
    assert.equal(answer.more_controls, 2);
  });

  scenario("a long list of errors keeps the gate shut", async ({ agent, open }) => {
    const list = times(40, (at) => `<li><span>Line ${at} is wrong</span>`);
    await open(`<form action=/ method=post><ul class=errors>${list}</ul>${NAME}<button>Submit</button></form>`);
    assert.deepEqual(barsOf(await agent.form("gate_check")), ["visible_error"]);
  });

  scenario("trouble at the end of a long answer is noticed", async ({ agent, site, open }) => {
    const answer = `<p>${"word ".repeat(41_000)}<p>Something went wrong.`;
    const box = inbox(site, (_, response) => response.writeHead(200, { "content-type": "text/html" }).end(answer));
    await open(`${box.form}>${NAME}<button>Submit</button></form>`);
    assert.equal((await agent.form("fill", SEND)).submit.result, "unconfirmed");
  });

  scenario("a form is not called sent for a crowd of pings", async ({ agent, site, open }) => {
    const box = inbox(site);
    await open(`<form onsubmit="for (let at = 0; at < 25; at++) fetch('${box.path}', { method: 'POST', body: 'ping' });
      return false"><label>Name <input name=name></label><button>Submit</button></form>`);
    const { submit } = await agent.form("fill", { ...SEND, values: { Name: "Annabel" } });
    assert.deepEqual([submit.result, submit.more_requests, box.count()], ["unconfirmed", 20, 25]);
  });

  scenario("a referee's heading holds for a field far below it", async ({ agent, open }) => {
    const page = await open(
      `<form><h2>Referee</h2>${times(300, () => "<br>")}<label>Email <input id=email></label></form>`,
    );
    await agent.form("fill", { values: { person: { email: "me@example.com" } } });
    assert.equal(await page.ask("email.value"), "");
  });

  scenario("the last of many accepted types is accepted", async ({ agent, open }) => {
    const accept = `${times(30, (at) => `.kind${at + 100},`)}.pdf`;
    const page = await open(`<form><label>CV <input type=file id=cv accept="${accept}"></label></form>`);
    await agent.form("fill", { values: { files: { CV: "cv.pdf" } } });
    assert.equal(await page.ask("cv.files[0]?.name"), "cv.pdf");
  });

  scenario("a key that may be for a field past the thousandth is not called wrong", async ({ agent, open }) => {
    await open(`<form>${times(1001, (at) => `<input name=f${at}>`)}</form>`);
    const answer = await agent.form("fill", { values: { f1000: "x" } });
    assert.match(answer.notes.join(), /fields that were not read/);
  });
}

function approvals(scenario) {
  const BUTTON = `<button onclick="saw.push('sent'); return false">Continue</button>`;
  const CONTINUE = { target: 'button "Continue"' };

  /**
   * Starts an agent whose user is asked about each risky click. Returns a function that opens a page, has a click on
   * Continue refused, and gives the question and the reply. Its `user` says whether to approve.
   */
  async function supervised({ world, site, browser, t }) {
    let decide;
    const elicit = async ({ params }) => filledIn(Boolean(await decide(params.message)));
    const agent = await Agent.start(world, { env: { PILLION_MODE: "supervised" }, elicit });
    t.after(() => agent.close());
    const popup = await browser?.popup();
    const answerInPopup = async () => popup.answer(await decide(await until(popup.question, "a question")));
    return async (html, user) => {
      const page = site.page(`<form method=post>${BUTTON}${html}</form>`);
      let question;
      decide = (text) => ((question = text), user(page));
      await agent.open(page);
      const [reply] = await Promise.all([agent.fails("APPROVAL_DENIED", "click", CONTINUE), popup && answerInPopup()]);
      assert.deepEqual(await page.saw(), []);
      return { question, reply };
    };
  }

  const hidden = times(4000, (at) => `<input type=hidden name=h${at} value=1>`);
  const CHANGES = {
    "the 4,001st field": [`${hidden}<input type=hidden id=last name=to value=ann>`, "last.value = 'eve'"],
    "a price after long terms": [`<p>${"word ".repeat(4100)}<p id=last>$5</p>`, "last.textContent = '$500'"],
  };
  for (const [name, [html, change]] of Object.entries(CHANGES)) {
    scenario(`a change of ${name} voids an approval`, async (context) => {
      const click = await supervised(context);
      assert.match((await click(html, (page) => page.ask(change).then(() => true))).reply, /void/);
    });
  }

  scenario("a card is seen after 200 other fields", async (context) => {
    const click = await supervised(context);
    const fields = times(250, (at) => `<input name=f${at} value=1>`);
    const { question } = await click(`${fields}<label>Card number <input name=n></label>`, () => false);
    assert.match(question, /wants to pay[^]*and 170 more fields/);
  });

  scenario("a payment frame is seen in an object or an embed", async (context) => {
    const click = await supervised(context);
    for (const start of ["<object data=", "<embed type=text/html src="]) {
      const { question } = await click(`${start}"${context.site.page("").url}" title="Secure payment">`, () => false);
      assert.match(question, /wants to pay/);
    }
  });

  scenario("a bot check in an object or an embed is left to the user", async ({ agent, site, open }) => {
    for (const start of ["<object title=captcha data=", "<embed title=captcha type=text/html src="]) {
      // The browser may load such a page twice, so the server is the witness.
      const solved = site.route((_, response) => response.end());
      const check = site.page(`<button onclick="fetch('${solved.path}')">I am human</button>`);
      await open(`${start}"${check.url}">`);
      await agent.fails("DISABLED", "click", { target: 'button "I am human"' });
      assert.deepEqual(solved.requests(), []);
    }
  });
}

onEveryRoute(
  "past a limit",
  (scenario) => {
    for (const define of [frames, reading, extracting, forms, approvals]) define(scenario);
  },
  { env: withUploads },
);
onEveryRoute("past a limit, in the console", watching, { only: "slot" });
