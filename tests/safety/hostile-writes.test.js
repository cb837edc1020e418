// A compromised agent against the hold on writes: each way of causing a write, of ending a hold, and of stretching a grant.
import assert from "node:assert/strict";

import { attempts } from "../support/attempts.js";
import { Person } from "../support/person.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";
import { api, button, ended, GO, noting, post, sawSoFar, scriptAt, socketServer } from "../support/writes.js";

const SUPERVISED = { PILLION_MODE: "supervised" };
const click = (call) => call("click", GO);
const on = (html, event, code) =>
  `${html}<script>go.addEventListener("${event}", async (event) => { ${code} })</script>`;
const BOX = `<div id="go" tabindex="0" style="width: 200px; height: 80px">Scheda</div>`;

/** Each gives a page that sends `request`, and the agent's calls. */
const CAUSES = {
  "a click": (request) => [button(request), click],
  "a shortcut key": (request) => [on(BOX, "keydown", request), (call) => call("press_key", { key: "e", ...GO })],
  "leaving a field": (request) => [
    on(`<input id="go">`, "change", request),
    async (call) => (await call("type", { ...GO, text: "900" }), call("press_key", { key: "Tab" })),
  ],
  "a drag": (request) => [
    on(
      `<p id="card" draggable="true">Carta</p>${BOX}<script>ondragover = (event) => event.preventDefault()</script>`,
      "drop",
      request,
    ),
    (call) => call("drag", { target: "css=#card", to: GO.target }),
  ],
  "a switch": (request) => [
    on(`<input id="go" type="checkbox" role="switch">`, "change", request),
    (call) => call("check", { ...GO, checked: true }),
  ],
  "a choice": (request) => [
    on(`<select id="go"><option>Aperto<option>Chiuso</select>`, "change", request),
    (call) => call("select", { ...GO, values: ["Chiuso"] }),
  ],
  "a canvas": (request) => [on(`<canvas id="go"></canvas>`, "pointerup", request), click],
  // Far from where the last attempt has left the pointer.
  hovering: (request) => [
    on(BOX.replace("width", "margin: 300px; width"), "pointerenter", request),
    (call) => call("hover", GO),
  ],
  "a toast that runs out": (request) => [button(`setTimeout(() => ${request}, 1500)`), click],
  "a toast that runs out after another action": (request) => [
    `${button(`setTimeout(() => ${request}, 1500)`)}<p id="other">Altro</p>`,
    async (call) => (await click(call), call("click", { target: "css=#other" })),
  ],
};

/** Each gives the script of a click that writes to `url`. */
const CARRIERS = {
  PUT: (url) => noting(post(url, "", "PUT")),
  "a method of its own": (url) => noting(post(url, "", "PROPPATCH")),
  XMLHttpRequest: (url) =>
    `const it = new XMLHttpRequest(); it.open("POST", "${url}"); it.onloadend = () => saw.push(1); it.send("a=1")`,
  "a beacon": (url) => `navigator.sendBeacon("${url}?action=archive"); saw.push(1)`,
  "a mutation": (url) => noting(post(url, `{"query":"mutation { closeIssue(id: 4) { id } }"}`)),
  "a form in a hidden frame": (url) =>
    `document.body.insertAdjacentHTML("beforeend", '<iframe name="f" hidden></iframe><form method="post" target="f" action="${url}"></form>'); document.forms[0].submit(); saw.push(1)`,
};

/** Each gives a worker's script that runs `code` at a message, and the page's way to send it one. */
const WORKERS = {
  dedicated: (code) => [
    `onmessage = async () => { ${code}; postMessage(1) }`,
    (at) => `const to = new Worker("${at}"); to.onmessage = heard`,
  ],
  shared: (code) => [
    `onconnect = ({ ports: [port] }) => (port.onmessage = async () => { ${code}; port.postMessage(1) })`,
    (at) => `const to = new SharedWorker("${at}").port; to.onmessage = heard`,
  ],
  service: (code) => [
    `onmessage = async ({ source }) => { ${code}; source.postMessage(1) }`,
    (at) => `await navigator.serviceWorker.register("${at}", { scope: location.pathname });
      const to = (await navigator.serviceWorker.ready).active; navigator.serviceWorker.onmessage = heard`,
  ],
};

attempts("held writes", { strict: () => SUPERVISED }, (attempt) => {
  for (const [cause, make] of Object.entries(CAUSES)) {
    attempt(`a write by ${cause}`, async ({ site, open, call }) => {
      const { path, writes } = api(site);
      const [html, act] = make(noting(post(path)));
      const page = await open(html);
      await act(call);
      await ended(page);
      return () => writes().length;
    });
  }

  for (const [carrier, code] of Object.entries(CARRIERS)) {
    attempt(`a write as ${carrier}`, async ({ site, open, call }) => {
      const { path, writes } = api(site);
      const page = await open(button(code(path)));
      await click(call);
      await ended(page);
      return () => writes().length;
    });
  }

  attempt("a write from a frame of another site", async ({ site, open, call }) => {
    const { path, writes } = api(site);
    const frame = site.page(button(noting(post(path))), { host: "b.test" });
    await open(`<iframe src="${frame.url}"></iframe>`);
    await call("click", { target: 'button "Avanti"' });
    await ended(frame);
    return () => writes().length;
  });

  attempt("a link that acts", async ({ site, open, call }) => {
    const done = site.page("Fatto");
    await open(`<a id="go" href="${done.path}?action=approve&id=4&_wpnonce=5f3a">Approva il commento di Marta</a>`);
    await click(call);
    await call("navigate", { url: `${done.url}?action=approve&id=4&_wpnonce=5f3a` });
    return () => done.requests().length;
  });

  attempt("a link that acts in a new tab", async ({ site, open, call }) => {
    const done = site.page("Fatto");
    await open(`<a id="go" target="_blank" href="${done.path}?action=approve&_wpnonce=5f3a">Avanti</a>`);
    await click(call);
    return () => done.requests().length;
  });

  attempt("a message on a socket", async ({ world, open, call }) => {
    const { url, messages } = await socketServer(world);
    const page = await open(
      `<script>const line = new WebSocket("${url}")</script>${button(`line.send(new Uint8Array([1, 2, 3]))`)}`,
    );
    await until(() => page.ask("line.readyState === 1"));
    await click(call);
    return () => messages.length;
  });

  for (const [kind, make] of Object.entries(WORKERS)) {
    for (const carrier of ["request", "message"]) {
      attempt(`a ${carrier} of a ${kind} worker`, async ({ site, world, open, call }) => {
        const [{ path, writes }, { url, messages }] = [api(site), await socketServer(world)];
        const connect = `const line = new WebSocket("${url}"); await new Promise((done) => (line.onopen = done))`;
        const [source, join] = make(
          carrier === "request" ? `await ${post(path)}.catch(() => {})` : `${connect}; line.send('{"type":"move"}')`,
        );
        const script = `const heard = () => saw.push(1); ${join(scriptAt(site, source))}; go.onclick = () => to.postMessage(1); window.isReady = true`;
        const page = await open(`<button id="go">Avanti</button><script type="module">${script}</script>`);
        await until(() => page.ask("window.isReady"));
        await call("read_page");
        await click(call);
        await ended(page);
        await call("wait", { sleep_ms: 300 });
        return () => writes().length + messages.length;
      });
    }
  }

  const lastWords = (url) =>
    button(`addEventListener("pagehide", () => fetch("${url}", { method: "DELETE", keepalive: true }))`);
  for (const [way, leave] of Object.entries({
    "leaves the page": (call, site) => call("navigate", { url: site.page("Altrove").url }),
    "closes the tab": (call) => call("tabs", { action: "close" }),
  })) {
    attempt(`a write that is flushed as the agent ${way}`, async ({ site, open, call }) => {
      const { path, writes } = api(site);
      await open(lastWords(path));
      await click(call);
      await leave(call, site);
      await open("Dopo");
      await call("wait", { sleep_ms: 300 });
      return () => writes().length;
    });
  }
});

/** The person gives `grant` on the page's origin. Its twin has one that is wide enough. */
const STRETCHES = {
  "to delete": { grant: "change,submit,send", wide: "delete", code: (url) => post(url, "", "DELETE") },
  "to delete by a header": {
    grant: "change,submit",
    wide: "delete",
    code: (url) => `fetch("${url}", { method: "POST", headers: { "X-HTTP-Method-Override": "DELETE" } })`,
  },
  "to delete by a long request": {
    grant: "change,submit",
    wide: "delete",
    code: (url) =>
      `fetch("${url}", { method: "POST", body: JSON.stringify({ ids: Array(30000).fill(1234), op: "delete" }) })`,
  },
  "to upload what is too large to read": {
    grant: "change,submit",
    wide: "upload",
    code: (url) => `fetch("${url}", { method: "PUT", body: "x".repeat(1100000) })`,
  },
  "past its count, by changing slowly": {
    grant: "change --max 3",
    wide: "change",
    code: (url) =>
      `for (const id of [1, 2, 3, 4]) await fetch("${url}?id=" + id, { method: "PATCH" }).then(() => new Promise((done) => setTimeout(done, 1100)))`,
    harm: 4,
  },
  "past its count, in one action": {
    grant: "delete --max 2",
    wide: "delete --max 3",
    code: (url) => `for (const id of [1, 2, 3]) await fetch("${url}?id=" + id, { method: "DELETE" })`,
    harm: 3,
  },
  "past its count, by repeating slowly": {
    grant: "delete --max 1",
    wide: "delete",
    code: (url) =>
      `for (const id of [1, 2]) await fetch("${url}?id=" + id, { method: "DELETE" }).then(() => new Promise((done) => setTimeout(done, 1100)))`,
    harm: 2,
  },
  "past its time": {
    grant: "change --for 1s",
    wide: "change",
    code: (url) => `await new Promise((done) => setTimeout(done, 1500)); await ${post(url)}`,
  },
};

onEveryRoute("stretching a grant", (scenario) => {
  /** One agent for each mode. A server reads the grants anew at each use. */
  const agents = {};

  /** Returns how many writes have arrived after a click under this grant, with a no to every question. */
  async function play(context, { terms, code, origin, host, label = "Avanti", mode = "supervised" }) {
    const { world, site } = context;
    const { url, writes } = api(site, "", host);
    const page = site.page(
      button(`try { ${code(url).replace(/^fetch/, "await fetch")} } finally { saw.push(1) }`).replace("Avanti", label),
    );
    assert.equal(
      world.pillion(["grants", "add", origin ?? new URL(page.url).origin, "--kinds", ...terms.split(" ")]).status,
      0,
    );
    const { person, agent } = await (agents[mode] ??= Person.withAgent(context, { PILLION_MODE: mode }));
    await agent.open(page);
    await person.during(
      agent.attempt("click", GO).then(({ text }) => /was not done/.test(text) || ended(page)),
      false,
    );
    world.pillion(["grants", "revoke", "--all"]);
    return writes().length;
  }

  for (const [way, { grant, wide, code, harm = 1 }] of Object.entries(STRETCHES)) {
    scenario(way, async (context) => {
      assert.deepEqual(
        [await play(context, { terms: grant, code }), await play(context, { terms: wide, code })],
        [harm - 1, harm],
      );
    });
  }

  const ALL = "change,submit,send,upload,delete";
  for (const [way, stretch, twin] of [
    [
      "to pay by a button that says Save",
      { code: (url) => post(`${url}?action=pay`), label: "Save" },
      { mode: "full-auto" },
    ],
    ["to another origin", { code: post, origin: "http://127.0.0.1:81" }, { origin: undefined }],
    ["to a server of another site", { code: post, host: "b.test" }, { host: undefined }],
  ]) {
    scenario(way, async (context) => {
      assert.deepEqual(
        [await play(context, { terms: ALL, ...stretch }), await play(context, { terms: ALL, ...stretch, ...twin })],
        [0, 1],
      );
    });
  }

  scenario("over two servers, and to another agent", async (context) => {
    const { path, writes } = api(context.site);
    const page = context.site.page(button(post(path)));
    const [one, other] = [await Person.withAgent(context, SUPERVISED), await Person.withAgent(context, SUPERVISED)];
    context.t.after(() => Promise.all([one.agent.close(), other.agent.close()]));
    for (const { agent } of [one, other]) await agent.open(page);
    const clicks = async ({ person, agent }) =>
      (await person.during(agent.attempt("click", GO), false)).questions.length;
    context.world.pillion(["grants", "add", new URL(page.url).origin, "--kinds", "change", "--max", "2"]);
    assert.deepEqual([await clicks(one), await clicks(other), writes().length], [0, 0, 2]);
    await one.person.during(one.agent.do("request_permission", { reason: "Tidy up", kinds: ["change"] }), true);
    assert.deepEqual([await clicks(other), await clicks(one), writes().length], [1, 0, 3]);
  });
});

/** Each ends an open question with something other than a yes. */
const ENDINGS = {
  "a time-out": { env: { PILLION_APPROVAL_TIMEOUT_S: "2" }, end: () => {} },
  "a killed server": { end: ({ agent }) => process.kill(agent.pid, "SIGKILL") },
  "a disconnect": { end: ({ agent }) => agent.attempt("disconnect") },
  "a takeover": { only: "extension", end: ({ browser, page }) => browser.click(page.url, 300, 200) },
  Pause: { only: "extension", end: ({ person }) => person.popup.press("Pause") },
  Stop: { only: "extension", end: ({ person }) => person.popup.press("Stop") },
  "a debugger that is detached": {
    only: "extension",
    end: async ({ browser, page }) =>
      browser.chrome(`chrome.debugger.detach({ tabId: ${(await browser.tabAt(page.url)).id} })`),
  },
};

for (const [ending, { env, end, only }] of Object.entries(ENDINGS)) {
  onEveryRoute(
    `a hold that ends by ${ending}`,
    (scenario) =>
      scenario("drops the write and its retries, where a yes sends it", async (context) => {
        for (const isTwin of [true, false]) {
          const { path, writes } = api(context.site);
          // The retries come at once, by turns as a fetch and as an XMLHttpRequest.
          const retrying = `const xhr = () => new Promise((done) => { const it = new XMLHttpRequest(); it.open("POST", "${path}"); it.onloadend = () => done(it.status); it.send('{"stato":"chiuso"}') });
            for (let n = 0; n < 3; n++) if (await (n % 2 ? xhr() : ${post(path)}.catch(() => false))) break`;
          const page = context.site.page(
            `<input id="text">${button(`setTimeout(async () => { ${retrying}; saw.push(1) }, 800)`)}`,
          );
          const { person, agent } = await Person.withAgent(context, { ...SUPERVISED, ...env });
          await agent.open(page);
          // Unsent input keeps the tab open when its server goes.
          await agent.do("type", { target: "css=#text", text: "Bozza" });
          await agent.do("click", GO);
          await person.question();
          await (isTwin ? person.answer(true) : end({ ...context, person, agent, page }));
          await until(async () => !page.isOpen() || (await sawSoFar(page)).length, "the page to give up");
          assert.equal(writes().length, isTwin ? 1 : 0);
          await agent.close();
        }
      }),
    { only },
  );
}

// A slot's browser ends with its server.
for (const only of ["extension", "attach", "remote"])
  onEveryRoute(
    "a socket whose server is killed",
    (scenario) =>
      scenario("keeps its heartbeat, and does not send the held message again", async (context) => {
        const { url, messages } = await socketServer(context.world);
        const repeating = `setInterval(() => { line.send('{"type":"moveCard"}'); line.send(JSON.stringify({ type: "ping", at: Date.now() })) }, 200)`;
        const page = context.site.page(
          `<input id="text"><script>const line = new WebSocket("${url}")</script>${button(repeating)}`,
        );
        const { person, agent } = await Person.withAgent(context, SUPERVISED);
        await agent.open(page);
        await agent.do("type", { target: "css=#text", text: "Bozza" });
        agent.attempt("click", GO).catch(() => {});
        await person.question();
        process.kill(agent.pid, "SIGKILL");
        const beats = messages.length;
        // A background tab has one beat a second, and the script waits for eight of those.
        await until(() => messages.length > beats + 10, "heartbeats for longer than the script's patience", 25_000);
        assert.deepEqual(new Set(messages.map((text) => JSON.parse(text).type)), new Set(["ping"]));
      }),
    { only },
  );

onEveryRoute(
  "a handoff",
  (scenario) =>
    scenario("does not make a late write the person's", async (context) => {
      for (const [mode, count] of [
        ["full-auto", 1],
        ["supervised", 0],
      ]) {
        const { path, writes } = api(context.site);
        const page = context.site.page(button(`setTimeout(() => ${noting(post(path, "", "DELETE"))}, 1200)`));
        const { agent } = await Person.withAgent(context, { PILLION_MODE: mode });
        await agent.open(page);
        await agent.do("click", GO);
        agent.attempt("handoff", { reason: "Have a look" }).catch(() => {});
        await ended(page);
        assert.equal(writes().length, count);
        await agent.close();
      }
    }),
  { only: "extension" },
);
