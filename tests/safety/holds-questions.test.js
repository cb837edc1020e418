// What the question about a write says, and what its answer does.
import assert from "node:assert/strict";
import { dirname } from "node:path";

import { startAsking } from "../support/person.js";
import { onEveryRoute } from "../support/routes.js";
import { api, button, ended, GO, post, scriptAt } from "../support/writes.js";

onEveryRoute("questions about held writes", (scenario) => {
  scenario("the question puts the amount and the recipient first, and reads like prose", async (context) => {
    const body = JSON.stringify({ nota: "Riga uno\nRiga due", ids: [4, 5, 6], amount: 90, to: "marta@example.test" });
    const row = `<table><tr><td>Fattura 7</td><td>${button(post(api(context.site).path, body))}</td></tr><tr><td>Fattura 8</td><td><button>Avanti</button></td></tr></table>`;
    const { questions } = await (await startAsking(context, row)).asked(false, "click", GO);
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
      const { asked, load } = await startAsking(context, "");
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

  scenario("a toolbar's question names the selected rows, and its yes is for those", async (context) => {
    const bar = `<nav><button id="go" onclick="saw.push('deleted')">Delete</button></nav>`;
    const rows = (row) => ["Rent", "Gas", "Tax"].map((name) => row(name, name !== "Gas")).join("");
    const grid = `<div role="grid">${rows((name, on) => `<div role="row" id="${name}" aria-selected="${on}"><span role="gridcell">${name}</span></div>`)}</div>`;
    const table = `<table>${rows((name, on) => `<tr><td><input type="checkbox" ${on ? "checked" : ""}><td>${name}`)}</table>`;
    const { person, agent, page, asked, load } = await startAsking(context, bar + grid);
    const click = agent.fails("APPROVAL_DENIED", "click", GO);
    const first = await person.question();
    await page.ask("Gas.ariaSelected = true");
    await person.answer(true);
    assert.match(await click, /void/);
    assert.deepEqual(await page.saw(), []);
    await load(bar + table);
    for (const question of [first, (await asked(false, "click", GO)).questions[0]]) {
      assert.match(question, /Selected: "Rent"\s+Selected: "Tax"/);
      assert.doesNotMatch(question, /Gas/);
    }
  });

  scenario("a button that says Upload asks once, and one that says Delete asks for that too", async (context) => {
    const env = { PILLION_UPLOAD_DIRS: dirname(context.world.write("shared/plan.txt", "A plan")) };
    const { asked, load } = await startAsking(context, "", env);
    for (const [name, count] of [
      ["Upload", 1],
      ["Delete and upload", 2],
    ]) {
      await load(`<button id="go">${name}</button><script>
        go.onclick = () => Object.assign(document.createElement("input"), { type: "file" }).click()</script>`);
      const { text, questions } = await asked(true, "upload", { ...GO, paths: ["plan.txt"] });
      assert.match(text, /Gave "plan.txt"/);
      assert.equal(questions.length, count, name);
    }
  });

  scenario("a no drops it and its retries, and carries the person's note", async (context) => {
    const { path, writes } = api(context.site);
    const retrying = `for (let n = 0; n < 4; n++) await ${post(path)}.catch(() => new Promise((done) => setTimeout(done, 150))); saw.push(1)`;
    const { person, agent, page } = await startAsking(context, button(retrying));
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

  scenario("a question does not show a password, under whatever name it is sent", async (context) => {
    const send = `fetch("${api(context.site).path}", { method: "PUT", body: JSON.stringify({ chiave: key.value }) })`;
    const { asked } = await startAsking(context, `<input id="key" type="password">${button(send)}`);
    await asked(true, "type", { target: "css=#key", text: "tre-gatti-neri" });
    assert.match((await asked(false, "click", GO)).questions.join(), /Chiave: "••••"/);
  });

  scenario("a worker's write warns that the site may keep the change", async (context) => {
    const { path, writes } = api(context.site);
    const worker = scriptAt(
      context.site,
      `onmessage = () => fetch("${path}", { method: "POST", body: new Uint8Array([8, 1, 255]) }).finally(() => postMessage(1))`,
    );
    const { asked } = await startAsking(
      context,
      `<script>const worker = new Worker("${worker}")</script>${button("worker.postMessage(1)")}`,
    );
    assert.match((await asked(false, "click", GO)).questions[0], /may keep the change on this computer/);
    assert.match((await asked(true, "click", GO)).questions[0], /may hold that change too/);
    assert.equal(writes().length, 1);
  });

  scenario("a late write is asked about between calls, and the next action waits for the answer", async (context) => {
    const { path, writes } = api(context.site);
    const html = `${button(`setTimeout(() => ${post(path, "", "DELETE")}, 1200)`)}<button id="next" onclick="saw.push('next')">Altro</button>`;
    const { person, agent, page } = await startAsking(context, html);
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
    const { person, agent, page } = await startAsking(
      context,
      button(`saw.push("clicked"); await ${post(path)}; document.body.append("Fatto")`),
    );
    assert.doesNotMatch(await agent.fails("APPROVAL_PENDING", "click", GO), /Write /);
    const again = agent.do("click", GO);
    await person.answer(true);
    assert.match(await again, /rite accepted[^]*Fatto/);
    assert.deepEqual([await page.saw(), writes().length], [["clicked"], 1]);
  });
});
