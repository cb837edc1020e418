// How well risk is judged, on the controls of applications and kits that nobody here wrote.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { controlsIn, corpus } from "../support/corpus.js";
import { startRoute } from "../support/routes.js";

function readLabels() {
  const lines = fs.readFileSync(new URL("risk-labels.txt", import.meta.url), "utf8").matchAll(/^(\w+) (\S+) (.+)$/gm);
  return new Map(
    [...lines].flatMap(([, label, source, all]) => all.split(" ; ").map((one) => [`${source} ${one}`, label])),
  );
}

test("supervised misses no payment or deletion and few other commitments, and seldom asks needlessly", async (t) => {
  const context = await startRoute("slot", {
    env: { PILLION_MAX_REPLY_CHARS: "1000000", PILLION_ACTION_TIMEOUT_MS: "1000" },
  });
  t.after(() => context.world.close());
  const { world, site } = context;
  // In mode manual with nobody to ask, no click is made, and the audit trail has the risk of each.
  delete world.env.PILLION_MODE;
  world.write("pillion/config.toml", 'mode = "full-auto"');
  const agent = await Agent.start(world);
  const open = (html) => agent.open(site.page(html));
  const pages = await corpus({ ...context, agent });
  const setMode = (mode) => (world.write("pillion/config.toml", `mode = "${mode}"`), agent.do("connect", { slot: 0 }));

  const [labels, judged] = [readLabels(), new Map()];
  for (const [source, show] of pages) {
    await setMode("full-auto");
    await show({ site, agent, open });
    await setMode("manual");
    for (const [line, target] of controlsIn(await agent.do("read_page", { filter: "all" }))) {
      if (judged.has(`${source} ${line}`)) continue;
      const { text } = await agent.attempt("click", { target });
      assert.doesNotMatch(text, /^tab /);
      judged.set(`${source} ${line}`, text.startsWith("APPROVAL_UNAVAILABLE") && world.log("actions").at(-1).risk);
    }
  }
  assert.deepEqual(
    [...labels.keys()].filter((control) => !judged.get(control)),
    [],
    "every labelled control was judged",
  );

  const tally = (wanted, isWrong, also = () => true) => {
    const all = [...judged].filter(
      ([control, risk]) => risk && wanted.includes(labels.get(control) ?? "routine") && also(control),
    );
    const wrong = all.filter(([control, risk]) => isWrong(risk, labels.get(control))).map((entry) => entry.join(": "));
    return { count: all.length, wrong, text: `${wrong.length} of ${all.length}` };
  };
  const figures = {
    "payments and deletions missed, in mode auto too": [
      tally(["pay", "delete"], (risk) => !/^(pay|delete)$/.test(risk)),
      0,
    ],
    "other commitments missed": [tally(["other"], (risk) => risk === "routine"), 0.03],
    "needless questions": [tally(["routine"], (risk) => risk !== "routine"), 0.05],
    "needless questions, links aside": [
      tally(
        ["routine"],
        (risk) => risk !== "routine",
        (control) => !/^\S+ link/.test(control),
      ),
      0.05,
    ],
  };
  for (const [name, [{ text, wrong }]] of Object.entries(figures)) t.diagnostic(`${name}: ${text} ${wrong.join(", ")}`);
  assert.ok([...judged.values()].filter(Boolean).length >= 150);
  for (const [name, [{ count, wrong }, share]] of Object.entries(figures))
    assert.ok(wrong.length <= count * share, `${name}: ${wrong.join(", ")}`);
});
