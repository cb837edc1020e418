// What an action says of its writes: the receipt in its reply, and its line in the audit trail.
import assert from "node:assert/strict";
import { once } from "node:events";

import { WebSocketServer } from "ws";

import { onEveryRoute } from "../support/routes.js";
import { closedPort } from "../support/site.js";
import { until } from "../support/world.js";

const JSON_TYPE = { "content-type": "application/json" };
const HTML = { "content-type": "text/html; charset=utf-8" };
const FIELD = `<label>Nimi <input name="nimi"></label>`;

const receiptsOf = (reply) => reply.split("\n").filter((line) => /^(Earlier w|W)rite /.test(line));
const answering = (site, status, body, headers = JSON_TYPE) =>
  site.route((_, response) => response.writeHead(status, headers).end(body));
const scriptOf = (site, code) => answering(site, 200, code, { "content-type": "text/javascript" }).path;
const post = (url, body = `"nimi=" + document.forms[0].nimi.value`) =>
  `fetch("${url}", { method: "POST", body: ${body} })`;
const scripted = (code) =>
  `<form>${FIELD}<button>Lähetä</button></form><script>onsubmit = async (event) => { event.preventDefault(); ${code} }</script>`;

/** Opens a page, enters a name and presses its button. */
async function submit({ open, agent }, html) {
  await open(html);
  await agent.do("type", { target: "label=Nimi", text: "Aino Virtanen" });
  return agent.do("click", { target: "text=Lähetä" });
}

onEveryRoute("receipts", (scenario) => {
  scenario("a script's write gets the outcome of its answer, with the server's words", async (context) => {
    const { site, world } = context;
    const signIn = site.page(`<form><input name="u"><input type="password"><button>Kirjaudu</button></form>`);
    const unstored = { ...JSON_TYPE, "cache-control": "no-store" };
    const cut = site.route((_, response) => response.socket.destroy());
    const cases = [
      [answering(site, 201, `{"id":7}`), /^Write accepted: POST \/p\d+ \(HTTP 201\)\.$/],
      [answering(site, 500, `{"message":"Levy on täynnä"}`), /^Write rejected: .*HTTP 500.* says "Levy on täynnä"/],
      [answering(site, 422, `{"errors":{"nimi":["on varattu"]}}`), /^Write rejected: .*HTTP 422.*"on varattu"/],
      [answering(site, 200, `{"ok":false,"error":"Kiintiö"}`), /^Write rejected: .*holds an error.*"Kiintiö"/],
      [answering(site, 200, `{"ok":false,"error":"Lukematon"}`, unstored), /^Write rejected: .*"Lukematon"/],
      [answering(site, 200, `{"data":null,"errors":[{"message":"Ei lupaa"}]}`), /^Write rejected: .*"Ei lupaa"/],
      [answering(site, 302, "", { location: signIn.url }), /^Write rejected: .*asks for a sign-in/],
      [answering(site, 504, ""), /^Write unknown: .*HTTP 504.*Check before you send it again/],
      [cut, /^Write unknown: .*may have arrived/],
      [{ url: `http://127.0.0.1:${await closedPort()}/x` }, /^Write not sent: .*CONNECTION_REFUSED/],
    ];
    for (const [{ url }, expected] of cases) {
      const reply = await submit(context, scripted(`${post(url)}.catch(() => {})`));
      assert.equal(receiptsOf(reply).length, 1, reply);
      assert.match(receiptsOf(reply)[0], expected);
    }
    const lines = world.log("actions").filter(({ result }) => result);
    assert.deepEqual(
      lines.map(({ result }) => result),
      ["accepted", ...Array(6).fill("rejected"), "unknown", "unknown", "not_sent"],
    );
    assert.deepEqual([lines[1].request, lines[1].cause], [`POST ${cases[1][0].url}`, "HTTP 500"]);
    assert.doesNotMatch(world.records().join(), /Aino|Levy/);
  });

  scenario("a large write, which a browser can report late, has its receipt in the same reply", async (context) => {
    const api = answering(context.site, 201, `{"id":7}`);
    const large = `<script>const file = new Blob([new Uint8Array(10_000_000)])</script>`;
    const toFrame = (handler) =>
      `<form method="post" action="${api.path}" target="sink" onsubmit="${handler}">${FIELD}<input type="hidden" id="more" name="more">
      <button>Lähetä</button></form><iframe name="sink"></iframe><script>more.value = "x".repeat(10_000_000)</script>`;
    for (const [earlier, handler] of ["", "this.submit(); return false"].entries()) {
      assert.match(await submit(context, toFrame(handler)), /^Write \w+: POST/m, handler);
      await until(() => api.requests().length > earlier, "the form");
    }
    for (const code of [
      post(api.path, "file"),
      `fetch(new Request("${api.path}?a=ä b#c", { method: "put", body: file }))`,
      `const request = new XMLHttpRequest(); request.open("post", "${api.path}"); request.send(file)`,
    ]) {
      const reply = await submit(context, large + scripted(code));
      assert.match(reply, /^Write (accepted: .*HTTP 201|unknown: .*no answer yet)/m, code);
      // On a busy machine the upload outlasts the action, and a later reply tells of its answer.
      const tellsOfAnswer = async () =>
        /^Earlier write accepted: .*HTTP 201/m.test(await context.agent.do("read_page"));
      if (!/^Write accepted/m.test(reply)) await until(tellsOfAnswer, `the answer to ${code}`);
    }
    assert.equal(api.requests().length, 5);
  });

  scenario("a page can send with the functions of a frame that it has removed", async (context) => {
    const api = answering(context.site, 201, `{"id":7}`);
    const page = await context.open(`<iframe></iframe><script>
      const [send, beacon] = [frames[0].fetch.bind(window), frames[0].navigator.sendBeacon.bind(navigator)];
      document.querySelector("iframe").remove()</script>`);
    await page.ask(`{ saw.push(beacon("${api.path}", "seen"));
      send("${api.path}", { method: "POST" }).then(({ status }) => saw.push(status)); 0 }`);
    await until(async () => (await page.saw()).length === 2, "the answer");
    assert.deepEqual(await page.saw(), [true, 201]);
  });

  scenario("a form's answer is judged by the structure of the page that comes, in any language", async (context) => {
    const { site } = context;
    const standing = `<div class="alert alert-danger">Kokeilu päättyy pian</div>`;
    const form = (action, value = "", more = "") =>
      `<form method="post" action="${action}"><p><label>Nimi <input name="nimi" value="${value}"></label>${more}</p><button>Lähetä</button></form>`;
    const direct = (html) => answering(site, 200, html, HTML);
    const redirect = (html, query = "") => answering(site, 303, "", { location: site.page(html).url + query });
    const signIn = `<form method="post"><input name="u"><input type="password"><button>Kirjaudu</button></form>`;
    const back = (more) => form("", "Aino Virtanen", more);
    for (const [{ path }, expected] of [
      [direct(`<h1>Kiitos</h1>`), /^Write accepted/],
      [redirect(standing + back("")), /^Write accepted: .*HTTP 303/],
      [redirect(`<p class="success">Lisätty</p>${form("")}`), /^Write accepted/],
      [
        direct(back(`<span class="field-error">Nimi on varattu</span>`)),
        /^Write rejected: .*with errors.*"Nimi on varattu"/,
      ],
      [direct(back(`<span style="color: #c00">名前は既に使用されています</span>`)), /^Write rejected: .*"名前は/],
      [redirect(`<div class="flash flash-error">Ei onnistunut</div>${form("")}`), /^Write rejected: .*"Ei onnistunut"/],
      [redirect(`<div class="notice notice-error">Ei kelpaa</div>${form("")}`), /^Write rejected: .*"Ei kelpaa"/],
      [redirect(signIn, "?seuraava=/"), /^Write rejected: .*asks for a sign-in/],
      [
        redirect(`<ul class="messages"><li class="warning">Mitään ei valittu</li></ul>`),
        /^Write unknown: .*"Mitään ei valittu"/,
      ],
      [redirect(`<span style="color: white; background: #e11">kiireellinen</span>${back("")}`), /^Write accepted/],
      [direct(`<body id="error-page"><p>Kommentti puuttuu</p>`), /^Write rejected: .*"Kommentti puuttuu"/],
      [
        direct(`<div class="error">Osoite on varattu</div>${back(`<b class="success">Vahva</b>`)}`),
        /^Write rejected: .*"Osoite on varattu"/,
      ],
      [direct(signIn), /^Write rejected: .*asks for a sign-in/],
      [answering(site, 503, `<h1>Huoltokatko</h1>`, HTML), /^Write rejected: .*HTTP 503/],
      [direct(`<p>Jotain tapahtui</p>${back("")}`), /^Write unknown: .*came back with no sign/],
      [
        direct(`<form method="post"><input type="hidden" name="nimi" value="Aino"><button>Vahvista</button></form>`),
        /^Write unknown: .*a further step/,
      ],
    ]) {
      const reply = await submit(context, standing + form(path));
      assert.match(receiptsOf(reply).join("|"), expected, reply);
    }
  });

  scenario("a refusal that the browser does not keep is never taken for a yes", async (context) => {
    const { url } = answering(context.site, 200, `{"error":"Tiedosto on jo olemassa"}`);
    const reply = await submit(context, scripted(`await (await ${post(url, `"x".repeat(1e6)`)}).text()`));
    assert.match(receiptsOf(reply).join("|"), /^Write (unknown|rejected): POST/);
  });

  scenario("a hidden field that only shares a name asks for no further step", async (context) => {
    const saved = context.site.page(
      `<form method="post"><input type="hidden" name="syy" value="osa 1"><button>Muokkaa</button></form>`,
    );
    const { path } = answering(context.site, 302, "", { location: saved.url });
    const form = `<form method="post" action="${path}">${FIELD}<input name="syy" value="uusi"><button>Lähetä</button></form>`;
    assert.match(receiptsOf(await submit(context, form)).join("|"), /^Write accepted/);
  });

  scenario("an action that writes nothing adds nothing, and a tracker passes for no submission", async (context) => {
    const { site, agent, open } = context;
    const [api, log] = [answering(site, 200, "{}"), answering(site, 200, "{}")];
    const tracker = site.route((_, response) => response.writeHead(204).end(), { host: "stats.test" });
    for (const code of [
      `fetch("${api.path}?q=1")`,
      post(api.url, `JSON.stringify({ query: "query Items { items { id } }" })`),
      post(api.url, `"action=heartbeat&interval=15"`),
      post(api.url, `JSON.stringify({ q: "", page: 2 })`),
      `navigator.sendBeacon("${api.path}", "seen")`,
      `fetch("${tracker.url}", { method: "POST", mode: "no-cors", body: "e=1" })`,
      post(log.url, `"here"`),
    ]) {
      const before = site.requests.length;
      await open(
        `<button id="more">Lisää</button><script>${post(log.url, `"here"`)}; more.onclick = () => ${code}</script>`,
      );
      assert.match(
        await agent.do("click", { target: "text=Lisää" }),
        /Clicked button "Lisää"\.\nNothing changed in view\.$/,
        code,
      );
      await until(() => site.requests.slice(before).filter(({ path }) => path !== "/favicon.ico").length === 3);
    }
    const unnamed = site.route((_, response) => response.writeHead(204).end(), { host: "b.test" });
    const ping = `await fetch("${unnamed.url}", { method: "POST", mode: "no-cors", body: "e=1" }); await ${post(api.url, `"n=1"`)};`;
    assert.match(await submit(context, scripted(ping)), /^Write unknown: .*did not hold its values/m);
    const refusal = answering(site, 500, "");
    assert.match(
      await submit(context, scripted(ping + post(refusal.url))),
      new RegExp(`^Write rejected: POST ${refusal.path} `, "m"),
    );
  });

  scenario("a key, a blur and a frame write too, and no typed text is logged", async ({ site, agent, open, world }) => {
    await submit({ agent, open }, scripted(post(`/people/" + document.forms[0].nimi.value + "`)));
    assert.match(world.log("actions").at(-1).request, /\/people\/••••$/);
    const refusal = answering(site, 409, `{"detail":"Muuttunut"}`);
    await open(scripted(post(refusal.url)));
    assert.match(
      await agent.do("type", { target: "label=Nimi", text: "Aino", submit: true }),
      /^Write rejected: .*"Muuttunut"/m,
    );
    await open(`<form>${FIELD}</form><script>onchange = () => ${post(refusal.url)}</script>`);
    assert.deepEqual(receiptsOf(await agent.do("type", { target: "label=Nimi", text: "Aino" })), []);
    assert.match(await agent.do("press_key", { key: "Tab" }), /^Write rejected: .*HTTP 409/m);
    const frame = site.page(scripted(post(refusal.path)), { host: "b.test" });
    assert.match(
      await submit({ agent, open }, `<iframe src="${frame.url}"></iframe>`),
      /^Write rejected: POST http:\/\/b\.test/m,
    );
  });

  scenario("each kind of worker is waited for, and its write gets a receipt", async ({ site, agent, open }) => {
    const api = answering(site, 200, `{"ok":false,"message":"Lukittu"}`);
    const work = (to) =>
      `setTimeout(async () => { await (await ${post(api.url, "event.data")}).text(); ${to}.postMessage(1) }, 100)`;
    const show = `() => (state.textContent = "Valmis")`;
    const workers = {
      dedicated: `const worker = new Worker("${scriptOf(site, `onmessage = (event) => ${work("self")}`)}");
        worker.onmessage = ${show}; window.ready = worker`,
      shared: `const { port } = new SharedWorker("${scriptOf(site, `onconnect = ({ ports: [port] }) => port.onmessage = (event) => ${work("port")}`)}");
        port.onmessage = ${show}; window.ready = port`,
      service: `navigator.serviceWorker.onmessage = ${show};
        navigator.serviceWorker.register("${scriptOf(site, `onmessage = (event) => ${work("event.source")}`)}");
        navigator.serviceWorker.ready.then(({ active }) => (window.ready = active))`,
    };
    for (const [kind, code] of Object.entries(workers)) {
      // A worker that starts again must not be left waiting for the debugger.
      for (const visit of [1, 2]) {
        const page = await open(
          `<button onclick="ready.postMessage('${kind}')">Tallenna</button><p id="state"></p><script>${code}</script>`,
        );
        await until(() => page.ask("Boolean(window.ready)"));
        const reply = await agent.do("click", { target: "text=Tallenna" });
        assert.match(reply, /^Write rejected: .*"Lukittu"[^]*Valmis/m, `${kind}, visit ${visit}\n${reply}`);
      }
    }
    assert.equal(api.requests().length, 6);
    assert.match(await agent.do("logs", { kind: "network", query: api.path }), /POST/);
    await (await open("")).ask("navigator.serviceWorker.getRegistration().then((it) => it.unregister())");
  });

  scenario("a service worker's own answer is not the server's", async ({ site, agent, open }) => {
    const [passed, queued] = [answering(site, 200, `{"success":false}`), answering(site, 200, "{}")];
    const worker = scriptOf(
      site,
      `oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim());
      onfetch = (event) => { if (event.request.method === "POST")
        event.respondWith(event.request.url.endsWith("${queued.path}") ? new Response("{}") : fetch(event.request)) }`,
    );
    const page = await open(`<button id="a">Välitä</button><button id="b">Jonota</button><script>
      navigator.serviceWorker.register("${worker}");
      a.onclick = () => ${post(passed.url, `"a=1"`)}.then((it) => it.text()); b.onclick = () => ${post(queued.url, `"b=1"`)}</script>`);
    await until(() => page.ask("Boolean(navigator.serviceWorker.controller)"));
    assert.match(await agent.do("click", { target: "text=Välitä" }), /^Write rejected: .*an error\)\.$/m);
    assert.match(await agent.do("click", { target: "text=Jonota" }), /^Write unknown: .*service worker/m);
    assert.deepEqual([passed.requests().length, queued.requests().length], [1, 0]);
    await page.ask("navigator.serviceWorker.getRegistration().then((it) => it.unregister())");
  });

  scenario("a message on a socket is paired with its answer", async ({ agent, open, world }) => {
    const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    world.defer(() => server.close());
    await once(server, "listening");
    server.on("connection", (socket) =>
      socket.on("message", (text) => {
        const { id, type } = JSON.parse(text);
        socket.send(JSON.stringify({ type: "tick", ok: true, id: "other" }));
        const answer = { rename: { ok: true }, remove: { error: { message: "Suojattu" } } }[type];
        if (answer) setTimeout(() => socket.send(JSON.stringify({ id, ...answer })), 100);
      }),
    );
    const types = ["rename", "remove", "move", "ping", "getItems"];
    const page = await open(`${types.map((type) => `<button>${type}</button>`).join("")}<script>
      const line = new WebSocket("ws://127.0.0.1:${server.address().port}/live"); let id = 0;
      onclick = ({ target }) => line.send(JSON.stringify({ id: ++id, type: target.textContent }))</script>`);
    await until(() => page.ask("line.readyState === 1"));
    await agent.do("click", { target: 'button "rename"' });
    // The ids start anew with the page.
    await agent.open(page);
    await until(() => page.ask("id === 0 && line.readyState === 1"));
    const said = [];
    for (const type of types) said.push(receiptsOf(await agent.do("click", { target: `button "${type}"` })).join());
    [
      /^Write accepted: a socket message .*rename/,
      /^Write rejected: .*"Suojattu"/,
      /^Write unknown: .*no message on the socket/,
      /^$/,
      /^$/,
    ].forEach((expected, at) => assert.match(said[at], expected));
  });

  scenario("a write or an answer that comes after the reply is told in the next one", async (context) => {
    const { site, agent, open, world } = context;
    const refusal = answering(site, 500, "");
    await open(
      `<button onclick='setTimeout(() => ${post(refusal.url, "7")}.then(() => saw.push("answered")), 900)'>Poista</button>`,
    ).then(async (page) => {
      assert.deepEqual(receiptsOf(await agent.do("click", { target: "text=Poista" })), []);
      await until(async () => (await page.saw()).length);
    });
    assert.match(await agent.do("read_page"), /^Earlier write rejected: POST .*HTTP 500/m);
    assert.deepEqual(receiptsOf(await agent.do("read_page")), []);
    assert.equal(world.log("browser-events").findLast(({ event }) => event === "write").result, "rejected");

    const gate = site.gate(`{"ok":true}`, JSON_TYPE);
    const waiting = await submit(
      context,
      scripted(`await (await ${post(gate.url)}).text(); document.body.append("Perillä")`),
    );
    assert.match(waiting, /^Write unknown: .*no answer yet/m);
    gate.release();
    assert.match(await agent.do("wait", { text: "Perillä" }), /^Earlier write accepted/m);
  });

  scenario("a notice that came and went is told once, and one that was seen is not told again", async (context) => {
    const { site, agent, open } = context;
    const show = (text, ms) => `note.textContent = '${text}'; setTimeout(() => saw.push(note.textContent = ''), ${ms})`;
    const page = await open(`<div id="note" role="alert"></div>
      <button onclick="${show("Kiintiö täynnä", 600)}; fetch('${site.slow(1200).path}')">Yksi</button>
      <button onclick="setTimeout(() => { ${show("Yhteys katkesi", 300)} }, 800)">Kaksi</button>
      <button onclick="${show("Huomaa tämä", 1000)}">Kolme</button>`);
    const gone = (count) => until(async () => (await page.saw()).length === count);
    assert.match(await agent.do("click", { target: "text=Yksi" }), /showed a notice.*"Kiintiö täynnä"/);
    assert.doesNotMatch(await agent.do("click", { target: "text=Kaksi" }), /notice/);
    await gone(2);
    assert.match(await agent.do("read_page"), /showed a notice.*"Yhteys katkesi"/);
    assert.match(await agent.do("click", { target: "text=Kolme" }), /\+ .*"Huomaa tämä"/);
    await gone(3);
    assert.doesNotMatch(await agent.do("read_page"), /notice/);
  });

  scenario("a form that goes to a hidden frame is judged by the error that its answer has shown", async (context) => {
    const answer = answering(context.site, 200, `<script>parent.show("Istunto on vanhentunut")</script>`, HTML);
    const html = `<form method="post" action="${answer.path}" target="sink">${FIELD}<button>Lähetä</button></form>
      <iframe name="sink" hidden></iframe><p role="alert" id="note"></p><script>
      onsubmit = () => (note.textContent = "Lähetetään…"); window.show = (text) => Object.assign(note, { className: "error", textContent: text })</script>`;
    const reply = await submit(context, html);
    assert.match(reply, /^Write rejected: .*"Istunto on vanhentunut"/m);
    assert.doesNotMatch(reply, /Lähetetään/);
  });

  scenario("an error beside an earlier toast of success is seen", async (context) => {
    const api = answering(context.site, 200, "Ei tilaa");
    const tray = `<div class="toasts" role="alert"><div class="toast toast-success">Tallennettu</div></div>`;
    const toast = `const text = await (await ${post(api.url)}).text();
      document.querySelector(".toasts").insertAdjacentHTML("beforeend", '<div class="toast toast-error">' + text + "</div>")`;
    assert.match(await submit(context, scripted(toast) + tray), /^Write rejected: .*says "Ei tilaa"/m);
  });

  scenario("an error that a script shows decides, and an old one does not", async (context) => {
    const { site, agent } = context;
    let answer = "Virhe: nimi on varattu";
    const api = site.route((_, response) => response.end(answer));
    const toast = `const text = await (await ${post(api.url)}).text();
      if (text) document.body.insertAdjacentHTML("beforeend", '<div class="toast is-danger">' + text + "</div>")`;
    assert.match(
      await submit(context, scripted(toast)),
      /^Write rejected: .*shows an error.*"Virhe: nimi on varattu"/m,
    );
    assert.match(await agent.do("click", { target: "text=Lähetä" }), /^Write rejected/m);
    answer = "";
    assert.match(await agent.do("click", { target: "text=Lähetä" }), /^Write accepted/m);
  });
});

onEveryRoute(
  "receipts in the person's own browser",
  (scenario) => {
    scenario(
      "what a shared worker does for the person's own tab stays out",
      async ({ site, agent, open, browser, world }) => {
        const api = answering(site, 403, `{"message":"Yksityinen"}`);
        const worker = scriptOf(
          site,
          `onconnect = ({ ports: [port] }) => port.onmessage = async () => port.postMessage(await (await ${post(api.url, "1")}).text())`,
        );
        const html = `<button>Valikko</button><script>const { port } = new SharedWorker("${worker}"); port.onmessage = () => saw.push(1)</script>`;
        const own = site.page(html);
        await browser.chrome(`chrome.tabs.update({ url: "${own.url}" })`);
        await own.saw();
        await open(html);
        await agent.do("click", { target: "text=Valikko" });
        await own.ask("port.postMessage(1)");
        await until(async () => (await own.saw()).length);
        const told =
          (await agent.do("read_page")) + (await agent.do("logs", { kind: "network" })) + world.records().join();
        assert.doesNotMatch(told, new RegExp(`Yksityinen|${api.path}\\b`));
      },
    );
  },
  { only: "extension" },
);

onEveryRoute(
  "receipts under the origin rules",
  (scenario) => {
    scenario("a write that our rules stop is not sent, and says whose doing that is", async (context) => {
      const barred = context.site.route((_, response) => response.end(), { host: "evil.test" });
      const reply = await submit(context, scripted(`${post(barred.url)}.catch(() => {})`));
      assert.match(reply, /^Write not sent: .*blocked by the origin rules/m);
      assert.equal(barred.requests().length, 0);
    });
  },
  { env: { PILLION_BLOCKED_ORIGINS: "http://evil.test" } },
);

onEveryRoute(
  "receipts beside an ad blocker",
  (scenario) => {
    scenario("another extension's block is not put down to our rules", async (context) => {
      const blocked = context.site.route((_, response) => response.end(), { host: "other.test" });
      const api = answering(context.site, 200, "{}");
      const reply = await submit(context, scripted(`${post(blocked.url)}.catch(() => {})`));
      assert.match(reply, /^Write not sent: .*such as an ad blocker/m);
      const both = await submit(context, scripted(`${post(blocked.url, `"e=1"`)}.catch(() => {}); ${post(api.url)}`));
      assert.match(both, /^Write accepted: POST \/p\d+ \(HTTP 200\)\.$/m);
      assert.match(await context.agent.fails("NAVIGATION_FAILED", "navigate", { url: blocked.url }), /an ad blocker/);
      assert.equal(blocked.requests().length, 0);
    });
  },
  { only: ["extension", "slot"], extensions: (world) => [writeBlocker(world)] },
);

function writeBlocker(world) {
  const condition = { urlFilter: "||other.test", resourceTypes: ["main_frame", "xmlhttprequest"] };
  const rules = [{ id: 1, action: { type: "block" }, condition }];
  world.write("blocker/rules.json", JSON.stringify(rules));
  const manifest = { manifest_version: 3, name: "Blocker", version: "1", permissions: ["declarativeNetRequest"] };
  const declared = { rule_resources: [{ id: "rules", enabled: true, path: "rules.json" }] };
  const file = world.write("blocker/manifest.json", JSON.stringify({ ...manifest, declarative_net_request: declared }));
  return file.replace(/\/manifest\.json$/, "");
}
