// A server takes a write and drops the connection. The browser must not send that write again.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { Desk, step } from "../support/batch.js";
import { Site } from "../support/site.js";
import { selfSigned, startTill } from "../support/till.js";
import { findFirefox, OFFLINE, World } from "../support/world.js";

const FORM = `<form method="post" action="/pay"><label>Name <input name="name"></label><button>Pay</button></form>`;
const ready = (script) => `${FORM}<script>Promise.all([${script}]).then(() => document.body.append("Ready"))</script>`;
const heard = (source) => `new Promise((done) => (${source}.onmessage = done))`;

/** Each of these leaves a connection open, unless it is kept from that. */
const CASES = {
  "a form": [ready("")],
  "a call of the page's": [
    ready("") + `<script>onsubmit = () => (fetch("/pay", { method: "POST", body: "name=" }), false)</script>`,
  ],
  "a page that has preconnected": [
    ready(
      `document.head.append(Object.assign(document.createElement("link"), { rel: "preconnect", href: origin })), new Promise((done) => setTimeout(done, 300))`,
    ),
  ],
  "a page with a worker": [
    ready(heard(`new Worker("/w.js")`)),
    { files: { "/w.js": `fetch("/data").then((it) => it.text()).then(() => postMessage(0))` } },
  ],
  "a page with a service worker": [
    ready(`navigator.serviceWorker?.register("/sw.js").then(() => navigator.serviceWorker.ready)`),
    { files: { "/sw.js": `oninstall = (event) => event.waitUntil(fetch("/data").then((it) => it.text()))` } },
  ],
  "a server that offers HTTP/2": [ready(""), { secure: true }],
};

for (const browser of ["Chromium", "Firefox"]) {
  test(`one click in a ${browser} slot pays once`, async (t) => {
    const world = World.of(t);
    world.env.PILLION_BROWSER_ARGS = JSON.stringify([...OFFLINE, selfSigned(world).trusting]);
    if (browser === "Firefox") world.env.PILLION_BROWSER = findFirefox();
    const agent = await Agent.start(world);
    for (const [name, [page, options]] of Object.entries(CASES)) {
      // Firefox has no switch for a test's own certificate.
      if (options?.secure && browser === "Firefox") continue;
      await t.test(name, async () => {
        const till = await startTill(world, page, options);
        await agent.open(till);
        await agent.do("wait", { text: "Ready" });
        assert.doesNotMatch((await agent.attempt("click", { target: 'button "Pay"' })).text, /Thanks/);
        assert.deepEqual(till.payments, ["name="]);
      });
    }
  });
}

test("a pop-up that is redirected to another site names only its opener's origin", async (t) => {
  const world = World.of(t);
  const [site, agent] = [await Site.start(world), await Agent.start(world)];
  const other = site.page("Other", { host: "b.test" });
  const hop = site.route((_, response) => response.writeHead(302, { location: other.url }).end());
  const page = site.page(`<a href="${hop.path}" target="_blank">Out</a>`);
  await agent.do("navigate", { url: `${page.url}?reset=private` });
  await agent.do("click", { target: 'link "Out"' });
  await other.saw();
  const sent = [hop, other].map((route) => route.requests()[0].headers).map((it) => [it.referer, it.connection]);
  assert.deepEqual(sent, [
    [`${page.url}?reset=private`, "close"],
    [new URL("/", page.url).href, "close"],
  ]);
});

test("a batch sends each row once, and calls none of these done", async (t) => {
  const desk = await Desk.of(t);
  const till = await startTill(desk.world, FORM);
  desk.prepare(3, [
    step("navigate", { url: till.url }),
    step("type", { target: "label=Name", text: "{{name}}" }),
    step("click", { target: 'button "Pay"' }, { commit: true }),
  ]);
  await desk.run();
  assert.deepEqual(till.payments, ["name=n1", "name=n2", "name=n3"]);
  assert.deepEqual(desk.statuses(), Array(3).fill("uncertain"));
});
