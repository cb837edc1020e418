// A write that no word has announced waits in the browser, and on a yes arrives once and as the page sent it.
import assert from "node:assert/strict";
import { once } from "node:events";
import http2 from "node:http2";

import { startAsking } from "../support/person.js";
import { onEveryRoute, ROUTES } from "../support/routes.js";
import { selfSigned } from "../support/till.js";
import { until } from "../support/world.js";
import { api, button, GO, post, scriptAt, socketServer } from "../support/writes.js";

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
    const { person, agent, page } = await startAsking(context, button(`await ${send}; document.body.append("Fatto")`));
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
    const agents = [await startAsking(context, "", { PILLION_MODE: "full-auto" }), await startAsking(context, "")];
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
      const { asked, page } = await startAsking(context, button(`await ${post(`${path}?action=pay`)}`));
      assert.equal((await asked(true, "click", GO)).questions.length, 1);
      assert.deepEqual(
        writes().map(({ headers }) => [headers.referer, headers.origin]),
        [[`${new URL(page.url).origin}/`, "null"]],
      );
    },
  );

  scenario(
    "a form that a script submits waits with its page still there, and goes with its fields",
    async (context) => {
      const answer = context.site.page("<h1>Grazie</h1>");
      const form = `<form method="post" action="${answer.path}" enctype="multipart/form-data" hidden><input name="n"><input name="form"></form>`;
      const submit = `const [form] = document.forms; form.n.value = "Però"; form.submit(); form.reset()`;
      const { asked, agent } = await startAsking(context, form + button(submit));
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
    const { asked, load } = await startAsking(context, "");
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
    const { asked, page } = await startAsking(context, button(`saw.push((await ${post(path)}).redirected)`));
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
      const [{ asked, page }, before] = [await startAsking(context, html), writes().length];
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
      const { person, agent, page } = await startAsking(context, button(`${code}; window.isTired = true`));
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
    const { agent, asked, page } = await startAsking(context, html);
    assert.equal((await asked(false, "click", GO)).questions.length, 1);
    await until(async () => (await page.saw()).length === 2);
    assert.doesNotMatch(await agent.do("read_page"), /waits for the user's approval/);
    assert.deepEqual([await page.saw(), writes()], [[0, "aborted"], []]);
  });

  scenario("a socket's write waits, while its heartbeat goes on", async (context) => {
    const { url, messages } = await socketServer(context.world);
    const line = `<script>const line = new WebSocket("${url}"); setInterval(() => line.readyState === 1 && line.send("ping"), 100)</script>`;
    const { person, agent, page } = await startAsking(
      context,
      line + button(`line.send('{"type":"moveCard","card":4}')`),
    );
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
});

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
          const { agent, asked } = await startAsking(context, "");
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
