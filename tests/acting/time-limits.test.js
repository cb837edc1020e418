// Work that takes longer than a call may. These tests wait for the real limits, so they are slow.
import assert from "node:assert/strict";

import { onEveryRoute } from "../support/routes.js";

const numbers = (count) => Array.from({ length: count }, (_, at) => at);

onEveryRoute("past a limit of time", (scenario) => {
  /** Fills until all is done. Each answer must agree with what the page holds. Returns how many calls it took. */
  async function fillAll({ agent, open, world }, count, attributes) {
    const fields = numbers(count).map((at) => `<p><label>Item ${at} <input name=f${at} ${attributes}></label>`);
    const page = await open(`<form>${fields.join("")}</form>
      <script>function work(ms) { for (const end = Date.now() + ms; Date.now() < end; ); }</script>`);
    const values = Object.fromEntries(numbers(count).map((at) => [`f${at}`, `v${at}`]));
    const profile = world.write("many.json", JSON.stringify({ values }));
    for (let calls = 1, before = 0; ; calls++) {
      const { counts, field_outcomes } = await agent.form("fill", { profile });
      const held = await page.ask(`[...document.forms[0]].filter((it, at) => it.value === "v" + at).length`);
      assert.deepEqual([counts.committed, counts.escalated], [held, count - held]);
      for (const outcome of field_outcomes) assert.equal(outcome.reason, outcome.committed ? null : "out_of_time");
      if (held === count) return calls;
      assert.ok(held > before, "a call filled nothing");
      before = held;
    }
  }

  scenario("a form of 1,000 fields is filled", async (context) => {
    await fillAll(context, 1000, "");
  });

  scenario("a form that is too slow for one call ends with outcomes, and the next call goes on", async (context) => {
    assert.ok((await fillAll(context, 100, `onkeydown="work(450)"`)) > 1);
  });

  scenario("an option is not called missing from a list that never ends", async ({ agent, open }) => {
    await open(`<div role=listbox id=list aria-label=Part style="height: 100px; overflow: auto" onscroll="grow()"></div>
      <script>function grow() {
        while (list.scrollHeight - list.scrollTop < 500)
          list.insertAdjacentHTML("beforeend", "<div role=option style='height: 50px'>P" + list.children.length + "</div>");
      } grow()</script>`);
    const reply = await agent.fails("NOT_ACTIONABLE", "select", { target: 'listbox "Part"', values: ["Last"] });
    assert.match(reply, /the rest were not looked at/);
  });
});
