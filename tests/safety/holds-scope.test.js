// Which writes are asked about: by mode, by who caused them, and by what a yes has covered.
import assert from "node:assert/strict";

import { startAsking } from "../support/person.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";
import { api, button, GO, noting, post, socketServer } from "../support/writes.js";

onEveryRoute("which writes are held", (scenario) => {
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
      const { asked } = await startAsking(context, `<script>${post(path, "here")}</script>${button(code)}`, {
        PILLION_MODE: mode,
      });
      const { failed, questions } = await asked(false, "click", GO);
      assert.deepEqual([failed, questions], [false, []]);
      await until(() => writes().length === before + 6);
    }
  });

  scenario("a draft that saves as the agent types asks once", async (context) => {
    const { asked, load } = await startAsking(context, "");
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
    const { asked } = await startAsking(context, html);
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
    const { asked, load } = await startAsking(context, "");
    for (const [html, wanted] of [
      [`<a id="go" href="${same.path}">Delete</a>`, [1, 0, 1]],
      [`<form method="post" action="${same.path}">${picked}<button id="go">Delete</button></form>`, [1, 0]],
      [`<a id="go" href="${unrelated.path}">Delete</a>`, [1, 1]],
    ]) {
      await load(html);
      for (const count of wanted) assert.equal((await asked(true, "click", GO)).questions.length, count, html);
    }
  });

  scenario("mode auto holds only what pays or deletes", async (context) => {
    const { path, writes } = api(context.site);
    const cases = [
      ["?action=rename", 0],
      ["?action=sendMail", 0],
      ["?action=deleteAll", 1],
      ["?action=pay", 1],
    ];
    const { asked, load } = await startAsking(context, "", { PILLION_MODE: "auto" });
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
    const { asked, page } = await startAsking(context, html, { PILLION_MODE: "read-only" });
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
        const { asked, page } = await startAsking(context, html);
        await until(() => page.ask("line.readyState === 1"));
        await asked(false, "click", GO);
        await context.browser.click(page.url, 20, 18);
        await until(() => writes().length === 1 && messages.length === 1, "the person's own writes");
      },
    );
  },
  { only: "extension" },
);
