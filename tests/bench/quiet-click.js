// A click that writes nothing, beside the same click in the last release. A second browser with that release shows how much
// two runs of one build differ. The three take turns, so that all meet the same load. An argument picks the pages by their names.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { refOf } from "../support/agent.js";
import { ROUTES, startRoute } from "../support/routes.js";
import { BINARY, RELEASED } from "../support/world.js";

const [ROUNDS, WARM_UP] = [6, 6];
const FRAME_MS = 17;
const rows = (count) =>
  `<table>${Array.from({ length: count }, (_, at) => `<tr><td>Item ${at}<td><a href="#${at}">Open</a><td><button>Edit</button>`).join("")}</table>`;
const counter = (more = "") =>
  `<button type="button" onclick="count.textContent++; ${more}">Add</button><p id="count">0</p>`;
const fields = (count) =>
  Array.from({ length: count }, (_, at) => `<p><label>Field ${at} <input name="f${at}"></label>`).join("");
/** Each with its number of clicks in a round. */
const PAGES = {
  "A small page": [counter(), 34],
  "60 rows": [counter() + rows(60), 34],
  "60 rows, drawn anew": [`${counter("list.innerHTML = list.innerHTML")}<div id="list">${rows(60)}</div>`, 34],
  "A read by GET": [counter("fetch('/favicon.ico').then((it) => it.text())"), 34],
  "A form of 30 fields": [`<form>${counter()}${fields(30)}</form>`, 34],
  "25,000 elements": [counter() + rows(4200), 11],
  "25,000 elements, with no change": [`<button>Add</button>${rows(4200)}`, 11],
};

/** A click takes a whole number of frames, so a median would jump between two values. */
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

async function clicks({ agent, open }, html, count) {
  const [target, times] = [refOf((await open(html)).reply, "Add"), []];
  for (let run = 0; run < WARM_UP + count; run++) {
    // An agent's click comes at any point of a frame. Clicks with no pause would fall into step with the frames.
    await sleep((run * 7) % FRAME_MS);
    const start = performance.now();
    const reply = await agent.do("click", { target });
    times.push(performance.now() - start);
    assert.match(reply, html.includes("count") ? new RegExp(`\\+ text "${run + 1}"`) : /Nothing changed/);
  }
  // Ports and ids differ in length by chance.
  return { times: times.slice(WARM_UP), characters: agent.transcript.at(-1).replace(/^tab .*|\[e\d+\]/g, "").length };
}

console.log("| Route | Page | 0.2.0 | This build | Ratio | 0.2.0 again ÷ 0.2.0 | Characters, 0.2.0 and now |");
console.log("|---|---|---|---|---|---|---|");
for (const route of ROUTES) {
  const contexts = [];
  for (const binary of [RELEASED, BINARY, RELEASED]) contexts.push(await startRoute(route, { binary }));
  try {
    // A browser is busy with itself for its first seconds.
    for (const context of [...contexts, ...contexts]) await clicks(context, counter(), 60);
    for (const [name, [html, count]] of Object.entries(PAGES).filter(([name]) => name.match(process.argv[2] ?? ""))) {
      const runs = [[], [], []];
      for (let round = 0; round < ROUNDS; round++)
        for (const at of [0, 1, 2].map((place) => (place + round) % 3))
          runs[at].push(await clicks(contexts[at], html, count));
      const [before, now, again] = runs.map((all) => mean(all.flatMap(({ times }) => times)));
      const characters = runs
        .slice(0, 2)
        .map(([first]) => first.characters)
        .join(", ");
      console.log(
        `| ${route} | ${name} | ${before.toFixed(1)} ms | ${now.toFixed(1)} ms | ${(now / before).toFixed(2)} | ${(again / before).toFixed(2)} | ${characters} |`,
      );
    }
  } finally {
    await Promise.all(contexts.map(({ world }) => world.close()));
  }
}
