// A write that no word has announced waits in the browser, and what only reads does not.
import assert from "node:assert/strict";
import { once } from "node:events";
import http2 from "node:http2";

import { Person } from "../support/person.js";
import { onEveryRoute, ROUTES } from "../support/routes.js";
import { selfSigned } from "../support/till.js";
import { until } from "../support/world.js";
import { api, button, ended, GO, noting, post, scriptAt, socketServer } from "../support/writes.js";

/** An agent in this mode, on a page with this HTML. `load` takes it to another. */
async function start(context, html, env = {}) {
  const { person, agent } = await Person.withAgent(context, { PILLION_MODE: "supervised", ...env });
  context.t.after(() => agent.close());
  const page = context.site.page(html);
  await agent.open(page);
  const asked = async (yes, tool, args) => {
    const { result, questions } = await person.during(agent.attempt(tool, args), yes);
    return { ...result, questions };
  };
  return { person, agent, page, asked, load: (other) => agent.open(context.site.page(other)) };
}

onEveryRoute("held writes", (scenario) => {
  scenario("a write waits for the yes, and then arrives once and as the page sent it", async (context) => {
    const { path, writes } = api(context.site, "?action=sendMail");
    const body = JSON.stringify({
      csrf_token: "t0k3n",
      text: "Ciao\nMarta",
      password: "hunter22",
      to: "marta@example.test",
    });
    const send = `fetch("${path}", { method: "POST", headers: { authorization: "Bearer abc" }, body: ${JSON.stringify(body)} })`;
    const { person, agent, page } = await start(context, button(`await ${send}; document.body.append("Fatto")`));
    const click = agent.do("click", GO);
    const question = await person.question();
    assert.match(question, /wants to send/);
    assert.match(question, /Click button "Avanti"[^]*Request: POST http:\S+ sendMail/);
    assert.doesNotMatch(question, /t0k3n|hunter22/);
    assert.deepEqual(writes(), []);
    await person.answer(true);
    assert.match(await click, /^Write accepted: POST \S+ sendMail \(HTTP 200\)\.$[^]*Fatto/m);
    const [{ headers, body: got }, ...more] = writes();
    assert.deepEqual([got, more], [body, []]);
    assert.deepEqual(
      [headers.origin, headers.referer, headers.authorization],
      [new URL(page.url).origin, page.url, "Bearer abc"],
    );
    const { risk, decision, result } = context.world.log("actions").at(-1);
    assert.deepEqual([risk, decision, result], ["send", "approved", "accepted"]);
    if (person.popup)
      await until(async () => /Recent writes[^]*Avanti[^]*accepted · you approved it/.test(await person.popup.text()));
  });

  scenario("a write that has waited arrives with the cookies and headers of one that has not", async (context) => {
    const cookies = ["strict=1; SameSite=Strict", "lax=1; SameSite=Lax", "plain=1"];
    const agents = [await start(context, "", { PILLION_MODE: "full-auto" }), await start(context, "")];
    for (const host of ["b.test", "localhost"]) {
      const { path, writes } = api(context.site, "", host);
      const form = `<iframe name="f"></iframe><form method="post" action="${path}" target="f"></form>`;
      const page = context.site.page(form + button(`await ${post(path)}; document.forms[0].submit()`), {
        host,
        headers: { "set-cookie": cookies },
      });
      const framed = context.site.page(form + button(`document.forms[0].submit()`), { host });
      for (const { agent, asked } of agents) {
        for (const [at, count] of [
          [page, 2],
          [framed, 1],
        ]) {
          const before = writes().length;
          await agent.open(at);
          await asked(true, "click", GO);
          await until(() => writes().length === before + count);
        }
      }
      const names = ["cookie", "origin", "referer", "sec-fetch-site", "content-type"];
      const seen = writes().map(({ headers }) => names.map((name) => headers[name]));
      assert.deepEqual(seen.slice(3), seen.slice(0, 3));
      assert.equal(seen[0][0], "strict=1; lax=1; plain=1");
    }
  });

  scenario(
    "a write that has waited follows its server's redirect, and tells another site no address",
    async (context) => {
      const { url, writes } = api(context.site, "", "b.test");
      const { path } = context.site.route((_, response) => response.writeHead(307, { location: url }).end());
      const { asked, page } = await start(context, button(`await ${post(`${path}?action=pay`)}`));
      assert.equal((await asked(true, "click", GO)).questions.length, 1);
      assert.deepEqual(
        writes().map(({ headers }) => [headers.referer, headers.origin]),
        [[`${new URL(page.url).origin}/`, "null"]],
      );
    },
  );

  scenario("the question puts the amount and the recipient first, and reads like prose", async (context) => {
    const body = JSON.stringify({ nota: "Riga uno\nRiga due", ids: [4, 5, 6], amount: 90, to: "marta@example.test" });
    const row = `<table><tr><td>Fattura 7</td><td>${button(post(api(context.site).path, body))}</td></tr><tr><td>Fattura 8</td><td><button>Avanti</button></td></tr></table>`;
    const { questions } = await (await start(context, row)).asked(false, "click", GO);
    assert.match(
      questions[0],
      /Fattura 7[^]*Amount: "90"\s+To: "marta@example.test"\s+Request: [^]*Ids \(3\): "4, 5, 6"/,
    );
    assert.match(questions[0], /Nota: "Riga uno ↵ Riga due"/);
  });

  scenario(
    "a question before the click names its own card, and goes by signs that need no known word",
    async (context) => {
      const cards = ["Lamp", "Chair", "Rug", "Desk"].map(
        (name) => `<div class="card"><h3>${name}</h3><div><button id="${name}">Remove</button></div></div>`,
      );
      const { asked, load } = await start(context, "");
      for (const style of ["", "position: fixed; inset: 0 0 0 50%"]) {
        await load(
          `<div style="${style}"><p>All that you have put into your basket during the last days</p>${cards.join("")}</div>`,
        );
        const [question] = (await asked(false, "click", { target: "css=#Rug" })).questions;
        assert.match(question, /Rug/);
        assert.doesNotMatch(question, /Lamp|Chair|Desk/);
      }
      for (const [html, call, wanted] of [
        [`<p>This cannot be undone.</p><button id="go">Void</button>`, ["click", GO], "delete"],
        [`<button id="go" class="btn btn-danger">Discontinue</button>`, ["click", GO], "submit"],
        [`<button id="go" class="btn send">Invia</button>`, ["click", GO], "send"],
        [
          `<p><input id="go" type="number" value="2"><button>Remove</button></p>`,
          ["press_key", { ...GO, key: "Enter" }],
          "submit",
        ],
        [
          `<form method="post"><p>Plan total: $40</p><label>Amount <input value="5"></label><button id="go">Save Offer</button></form>`,
          ["click", GO],
          "submit",
        ],
      ]) {
        await load(html);
        assert.match((await asked(false, ...call)).questions.join(), new RegExp(`wants to ${wanted}`), html);
      }
    },
  );

  scenario("a no drops it and its retries, and carries the person's note", async (context) => {
    const { path, writes } = api(context.site);
    const retrying = `for (let n = 0; n < 4; n++) await ${post(path)}.catch(() => new Promise((done) => setTimeout(done, 150))); saw.push(1)`;
    const { person, agent, page } = await start(context, button(retrying));
    const click = agent.fails("APPROVAL_DENIED", "click", GO);
    await person.answer(false, { note: "Only the March one" });
    const reply = await click;
    assert.match(
      reply,
      /was not sent: the user said no, and wrote "Only the March one".*may show what the site does not have/,
    );
    await ended(page);
    assert.deepEqual([writes(), await person.sees()], [[], ""]);
    const { decision, result } = context.world.log("actions").at(-1);
    assert.deepEqual([decision, result], ["denied", "not_sent"]);
    await agent.do("read_page");
  });

  scenario(
    "a form that a script submits waits with its page still there, and goes with its fields",
    async (context) => {
      const answer = context.site.page("<h1>Grazie</h1>");
      const form = `<form method="post" action="${answer.path}" enctype="multipart/form-data" hidden><input name="n"><input name="form"></form>`;
      const submit = `const [form] = document.forms; form.n.value = "Però"; form.submit(); form.reset()`;
      const { asked, agent } = await start(context, form + button(submit));
      assert.match((await asked(false, "click", GO)).text, /^APPROVAL_DENIED/);
      assert.match(await agent.do("read_page"), /Avanti/);
      assert.deepEqual(answer.requests(), []);
      const { text, questions } = await asked(true, "click", GO);
      assert.equal(questions.length, 1);
      assert.match(text, /^Write accepted[^]*Grazie/m);
      assert.deepEqual(
        answer.requests().map(({ body }) => /name="n"\s+(\S+)/.exec(body)[1]),
        ["Però"],
      );
    },
  );

  scenario("a form that opens a tab waits too", async (context) => {
    const inShadow = (form) => `<div id="host"><template shadowrootmode="open">${form}</template></div>`;
    const inPopup = (submit) =>
      `const popup = window.open(); popup.document.write(document.forms[0].outerHTML); popup.document.forms[0].${submit}`;
    const { asked, load } = await start(context, "");
    for (const [target, submit, place = (form) => form] of [
      ["_blank", "document.forms[0].submit(); document.forms[0].submit()"],
      ["_blank", "document.forms[0].requestSubmit()"],
      ["_new", "document.forms[0].requestSubmit()"],
      ["_blank", "host.shadowRoot.firstChild.requestSubmit()", inShadow],
      ["_blank", "host.shadowRoot.querySelector('button').click()", inShadow],
      ["_self", inPopup("submit()")],
      ["_self", inPopup("requestSubmit()")],
    ]) {
      const answer = context.site.page("<h1>Grazie</h1>");
      const form = `<form method="post" action="${answer.path}" target="${target}" onsubmit="event.stopPropagation()" hidden><input name="n" value="Però"><button></button></form>`;
      await load(place(form) + button(submit));
      assert.match((await asked(false, "click", GO)).questions.join(), /N: "Però"/);
      assert.deepEqual(answer.requests(), []);
      assert.equal((await asked(true, "click", GO)).questions.length, 1);
      await until(() => answer.requests().length);
      assert.deepEqual(
        answer.requests().map(({ body }) => body),
        ["n=Per%C3%B2"],
      );
    }
  });

  scenario("the page is told only of its server's redirects", async (context) => {
    let isRedirecting = false;
    const { path } = context.site.route(({ method }, response) =>
      (isRedirecting && method === "POST" ? response.writeHead(303, { location: path }) : response).end(),
    );
    const { asked, page } = await start(context, button(`saw.push((await ${post(path)}).redirected)`));
    await asked(true, "click", GO);
    isRedirecting = true;
    await asked(true, "click", GO);
    assert.deepEqual(await page.saw(), [false, true]);
  });

  scenario("a request that follows no redirect waits, and goes on one yes", async (context) => {
    const { path, writes } = api(context.site, "?action=pay");
    const send = (redirect) =>
      `fetch("${path}", { method: "POST", body: "n=1", redirect: "${redirect}" }).then((it) => it.status, () => "failed")`;
    const worker = scriptAt(context.site, `onmessage = async () => postMessage(await ${send("manual")})`);
    const inWorker = `<script>const worker = new Worker("${worker}"); worker.onmessage = ({ data }) => saw.push(data)</script>`;
    for (const html of [button(`saw.push(await ${send("error")})`), inWorker + button("worker.postMessage(1)")]) {
      const [{ asked, page }, before] = [await start(context, html), writes().length];
      const [no, yes] = [await asked(false, "click", GO), await asked(true, "click", GO)];
      assert.match(yes.text, /^Write accepted/m);
      assert.deepEqual([no.questions.length, yes.questions.length, writes().length - before], [1, 1, 1]);
      assert.deepEqual(await page.saw(), ["failed", 200]);
    }
  });

  scenario("a page that tires of waiting sends its write once, or is known not to", async (context) => {
    const { path, writes } = api(context.site);
    const send = (more = "") => `fetch("${path}", { method: "PUT", ${more} }).catch(() => {})`;
    const [tires, aborts] = [
      `await new Promise((done) => setTimeout(done, 500))`,
      send("signal: AbortSignal.timeout(500)"),
    ];
    for (const [code, wanted, count] of [
      [`${send("body: 'try=1'")}; ${tires}; ${send("body: 'try=2'")}`, /second try/, 1],
      [`await ${aborts}; ${send("body: 'try=2'")}`, /^Write accepted/m, 1],
      [`await ${aborts}`, /^Write not.sent.*gave up/m, 0],
    ]) {
      const before = writes().length;
      const { person, agent, page } = await start(context, button(`${code}; window.isTired = true`));
      const click = agent.attempt("click", GO);
      await person.question();
      await until(() => page.ask("window.isTired"));
      await page.ask("fetch(location.href).then(() => true)");
      await person.answer(true);
      const { result, questions } = await person.during(click, false);
      assert.match(questions.join() || result.text, wanted);
      assert.equal(writes().length - before, count);
    }
  });

  scenario("a page's own globals and its abort work as ever after a no", async (context) => {
    const { path, writes } = api(context.site);
    const send = `const it = new XMLHttpRequest(); it.open("POST", URL); it.send("n=" + saw.length)`;
    const again = `setTimeout(() => { ${send}; it.abort(); saw.push("aborted") }, 1200)`;
    const html = `<script>var URL = "${path}"</script>${button(`${send}; it.onloadend = () => { saw.push(it.status); ${again} }`)}`;
    const { agent, asked, page } = await start(context, html);
    assert.equal((await asked(false, "click", GO)).questions.length, 1);
    await until(async () => (await page.saw()).length === 2);
    assert.doesNotMatch(await agent.do("read_page"), /waits for the user's approval/);
    assert.deepEqual([await page.saw(), writes()], [[0, "aborted"], []]);
  });

  scenario("a question does not show a password, under whatever name it is sent", async (context) => {
    const send = `fetch("${api(context.site).path}", { method: "PUT", body: JSON.stringify({ chiave: key.value }) })`;
    const { asked } = await start(context, `<input id="key" type="password">${button(send)}`);
    await asked(true, "type", { target: "css=#key", text: "tre-gatti-neri" });
    assert.match((await asked(false, "click", GO)).questions.join(), /Chiave: "••••"/);
  });

  scenario("a socket's write waits, while its heartbeat goes on", async (context) => {
    const { url, messages } = await socketServer(context.world);
    const line = `<script>const line = new WebSocket("${url}"); setInterval(() => line.readyState === 1 && line.send("ping"), 100)</script>`;
    const { person, agent, page } = await start(context, line + button(`line.send('{"type":"moveCard","card":4}')`));
    await until(() => page.ask("line.readyState === 1"));
    const click = agent.do("click", GO);
    assert.match(await person.question(), /a socket message to \S+ moveCard/);
    const beats = messages.length;
    await until(() => messages.length > beats + 25, "heartbeats for longer than the script's patience");
    assert.ok(messages.every((text) => text === "ping"));
    await person.answer(true);
    assert.match(await click, /^Write unknown: a socket message/m);
    assert.equal(messages.filter((text) => text.includes("moveCard")).length, 1);
  });

  scenario("a worker's write warns that the site may keep the change", async (context) => {
    const { path, writes } = api(context.site);
    const worker = scriptAt(
      context.site,
      `onmessage = () => fetch("${path}", { method: "POST", body: new Uint8Array([8, 1, 255]) }).finally(() => postMessage(1))`,
    );
    const { asked } = await start(
      context,
      `<script>const worker = new Worker("${worker}")</script>${button("worker.postMessage(1)")}`,
    );
    assert.match((await asked(false, "click", GO)).questions[0], /may keep the change on this computer/);
    assert.match((await asked(true, "click", GO)).questions[0], /may hold that change too/);
    assert.equal(writes().length, 1);
  });

  scenario("reading, telemetry and what the page sends by itself ask nothing", async (context) => {
    const { path, writes } = api(context.site);
    const reads = [
      `{"query":"query Items { items { id } }"}`,
      "action=heartbeat",
      `{"q":"rosso","page":2}`,
      `{"method":"getUser"}`,
    ];
    const code = `await Promise.all([${reads.map((body) => post(path, body))}]); navigator.sendBeacon("${path}", "seen")`;
    for (const mode of ["supervised", "read-only"]) {
      const before = writes().length;
      const { asked } = await start(context, `<script>${post(path, "here")}</script>${button(code)}`, {
        PILLION_MODE: mode,
      });
      const { failed, questions } = await asked(false, "click", GO);
      assert.deepEqual([failed, questions], [false, []]);
      await until(() => writes().length === before + 6);
    }
  });

  scenario("a draft that saves as the agent types asks once", async (context) => {
    const { asked, load } = await start(context, "");
    for (const [rest, yes] of [
      ["", true],
      ["?action=autosave", true],
      ["?action=autosave", false],
    ]) {
      const { path, writes } = api(context.site, rest);
      const save = `fetch("${path}", { method: "PUT", body: JSON.stringify({ oggetto: a.value, testo: b.value }) }).catch(() => {})`;
      const html = `<input id="a"><textarea id="b"></textarea><script>let timer; oninput = () => (clearTimeout(timer), (timer = setTimeout(() => ${save}, 200)))</script>`;
      await load(html);
      const first = await asked(yes, "type", { target: "css=#a", text: "Riunione" });
      const second = await asked(yes, "type", { target: "css=#b", text: "Domani alle nove" });
      assert.deepEqual([first.questions.length, second.questions, second.failed], [1, [], false], second.text);
      assert.equal(writes().at(-1)?.body.includes("Domani"), yes ? true : undefined);
    }
  });

  scenario("one yes covers the page's own confirmation and the requests that follow", async (context) => {
    const { path, writes } = api(context.site);
    const remove = `await ${post(path, "1", "DELETE")}; await ${post(path, "2", "DELETE")}; await ${post(path, "order")}`;
    const html = `<button onclick="box.showModal()">Delete</button><button id="native">Remove</button><dialog id="box">Delete these two?<button id="yes">Yes, delete</button></dialog>
      <script>yes.onclick = async () => { box.close(); ${remove} }; native.onclick = async () => { if (confirm("Delete these two?")) { ${remove} } }</script>`;
    const { asked } = await start(context, html);
    const steps = (...all) => ["steps", { steps: all.map(([tool, args]) => ({ tool, args })) }];
    const drawn = await asked(
      true,
      ...steps(["click", { target: 'button "Delete"' }], ["click", { target: "css=#yes" }]),
    );
    const native = await asked(true, ...steps(["click", { target: "css=#native" }], ["dialog", { accept: true }]));
    assert.deepEqual([drawn.questions.length, native.questions.length, writes().length], [1, 1, 6]);
  });

  scenario("one yes covers a page that asks to confirm the deletion, and no other", async (context) => {
    const other = context.site.page("Gone");
    const asking = (action) =>
      `<h1>Are you sure?</h1><form method="post" ${action}><input type="hidden" name="item" value="7"><button id="go">Yes, delete</button></form>`;
    const [same, unrelated] = [asking(""), asking(`action="${other.path}"`)].map((html) => context.site.page(html));
    const picked = `<input type="checkbox" name="item" value="7" checked>`;
    const { asked, load } = await start(context, "");
    for (const [html, wanted] of [
      [`<a id="go" href="${same.path}">Delete</a>`, [1, 0, 1]],
      [`<form method="post" action="${same.path}">${picked}<button id="go">Delete</button></form>`, [1, 0]],
      [`<a id="go" href="${unrelated.path}">Delete</a>`, [1, 1]],
    ]) {
      await load(html);
      for (const count of wanted) assert.equal((await asked(true, "click", GO)).questions.length, count, html);
    }
  });

  scenario("a late write is asked about between calls, and the next action waits for the answer", async (context) => {
    const { path, writes } = api(context.site);
    const html = `${button(`setTimeout(() => ${post(path, "", "DELETE")}, 1200)`)}<button id="next" onclick="saw.push('next')">Altro</button>`;
    const { person, agent, page } = await start(context, html);
    await agent.do("click", GO);
    assert.match(await person.question(), /wants to delete/);
    assert.match(await agent.do("read_page"), /waits for the user's approval/);
    const next = agent.do("click", { target: "css=#next" });
    assert.deepEqual([await page.saw(), writes()], [[], []]);
    await person.answer(true);
    assert.match(await next, /Earlier write accepted: DELETE/);
    assert.deepEqual([await page.saw(), writes().length], [["next"], 1]);
  });

  scenario("a question that outlasts its call goes on, and the action is not done again", async (context) => {
    const { path, writes } = api(context.site);
    const { person, agent, page } = await start(
      context,
      button(`saw.push("clicked"); await ${post(path)}; document.body.append("Fatto")`),
    );
    assert.doesNotMatch(await agent.fails("APPROVAL_PENDING", "click", GO), /Write /);
    const again = agent.do("click", GO);
    await person.answer(true);
    assert.match(await again, /rite accepted[^]*Fatto/);
    assert.deepEqual([await page.saw(), writes().length], [["clicked"], 1]);
  });

  scenario("mode auto holds only what pays or deletes", async (context) => {
    const { path, writes } = api(context.site);
    const cases = [
      ["?action=rename", 0],
      ["?action=sendMail", 0],
      ["?action=deleteAll", 1],
      ["?action=pay", 1],
    ];
    const { asked, load } = await start(context, "", { PILLION_MODE: "auto" });
    for (const [rest, count] of cases) {
      await load(button(post(path + rest)));
      assert.equal((await asked(false, "click", GO)).questions.length, count, rest);
    }
    assert.deepEqual(
      writes().map(({ query }) => query),
      ["?action=rename", "?action=sendMail"],
    );
  });

  scenario("mode read-only refuses with no question, whatever the grants", async (context) => {
    const { path, writes } = api(context.site);
    const html = `${button(noting(post(path)))}<button id="worded" onclick="saw.push('deleted')">Delete</button><script>${post(path, "", "PUT")}.catch(() => {})</script>`;
    const { asked, page } = await start(context, html, { PILLION_MODE: "read-only" });
    context.world.pillion(["grants", "add", new URL(page.url).origin, "--kinds", "change,delete"]);
    context.t.after(() => context.world.pillion(["grants", "revoke", "--all"]));
    const calls = [
      ["click", GO],
      ["click", { target: "css=#worded" }],
      ["request_permission", { reason: "Tidy up", kinds: ["change"] }],
    ];
    for (const call of calls) {
      const { text, questions } = await asked(true, ...call);
      assert.match(text, /^READ_ONLY: /);
      assert.deepEqual(questions, []);
    }
    assert.deepEqual([await page.saw(), writes()], [["failed"], []]);
  });
});

onEveryRoute(
  "held writes and the person",
  (scenario) => {
    scenario(
      "what the person does while driving is never held, also the very write that was dropped",
      async (context) => {
        const { path, writes } = api(context.site);
        const { url, messages } = await socketServer(context.world);
        const html = `<script>const line = new WebSocket("${url}")</script>${button(`line.send('{"type":"move"}'); ${noting(post(path))}`)}`;
        const { asked, page } = await start(context, html);
        await until(() => page.ask("line.readyState === 1"));
        await asked(false, "click", GO);
        await context.browser.click(page.url, 20, 18);
        await until(() => writes().length === 1 && messages.length === 1, "the person's own writes");
      },
    );
  },
  { only: "extension" },
);

/** A site as strict as a bank's: HTTP/2, HSTS, a cookie for its host alone, and a CSP that allows no other origin. */
async function startSecureSite(world, html) {
  const writes = [];
  const server = http2.createSecureServer({ ...selfSigned(world), allowHTTP1: true }, async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const { cookie, origin, referer, "sec-fetch-site": site } = request.headers;
    if (request.method === "POST") writes.push({ body, cookie, origin, referer, site });
    response.writeHead(200, {
      "content-type": "text/html",
      "set-cookie": "__Host-id=7; Secure; HttpOnly; SameSite=Strict; Path=/",
      "strict-transport-security": "max-age=600",
      "content-security-policy": "default-src 'self' 'unsafe-inline'; form-action 'self'",
    });
    response.end(request.method === "POST" ? "Fatto" : html);
  });
  server.on("session", (session) => world.defer(() => session.destroy()));
  world.defer(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { origin: `https://shop.test:${server.address().port}`, writes };
}

// Firefox has no switch for a test's own certificate.
if (!ROUTES.includes("firefox"))
  onEveryRoute(
    "held writes on HTTPS",
    (scenario) => {
      scenario("a call and a form wait, and arrive once and whole on a yes", async (context) => {
        for (const send of [`await ${post("/cambia", "n=1")}`, "document.forms[0].submit()"]) {
          const form = `<form method="post" action="/cambia" hidden><input name="n" value="1"></form>`;
          const { origin, writes } = await startSecureSite(context.world, form + button(send));
          const { agent, asked } = await start(context, "");
          await agent.do("navigate", { url: `${origin}/conto` });
          assert.match((await asked(false, "click", GO)).text, /^APPROVAL_DENIED/);
          assert.deepEqual(writes, []);
          const { text, questions } = await asked(true, "click", GO);
          assert.match(text, /^Write accepted/m);
          assert.equal(questions.length, 1);
          assert.deepEqual(writes, [
            { body: "n=1", cookie: "__Host-id=7", origin, referer: `${origin}/conto`, site: "same-origin" },
          ]);
        }
      });
    },
    { browserArgs: (world) => [selfSigned(world).trusting] },
  );
