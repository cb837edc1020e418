// Reading large pages: the default read, a click's reply, and how reading everything grows.
import assert from "node:assert/strict";

import { refOf } from "../support/agent.js";
import { startRoute } from "../support/routes.js";

const ELEMENTS_IN_ROW = 7;
const SIZES = [25_000, 62_500, 125_000, 250_000];

function table(elements) {
  const row = (_, at) => `<tr><td>${at}<td>Item ${at}<td><a href="#${at}">Open</a><td><button>Edit</button>`;
  const rows = Array.from({ length: Math.ceil(elements / ELEMENTS_IN_ROW) }, row).join("");
  return `<button onclick="count.textContent++">Add</button><p id="count">0</p><table>${rows}</table>`;
}

async function median(runs, step) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await step();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[runs >> 1];
}

/** Every line of the page, through as many replies as it takes. */
async function readAll(agent, elements) {
  let [args, rows] = [{ filter: "all" }, 0];
  while (args) {
    const reply = await agent.do("read_page", args);
    rows += reply.match(/^ *row /gm)?.length ?? 0;
    const cursor = /cursor "(\w+)"/.exec(reply)?.[1];
    args = cursor && { cursor };
  }
  agent.transcript.length = 0;
  assert.equal(rows, Math.ceil(elements / ELEMENTS_IN_ROW));
}

console.log(
  "| Route | Elements | Default read | Characters | Click's characters | Reading all | Per element ÷ smallest |",
);
console.log("|---|---|---|---|---|---|---|");
for (const route of ["extension", "slot"]) {
  const { agent, open, world } = await startRoute(route, {
    env: { PILLION_MODE: "supervised", PILLION_ACTION_TIMEOUT_MS: "20000" },
  });
  try {
    let smallest;
    for (const elements of SIZES) {
      await open(table(elements));
      await agent.do("wait", { load_state: "load" });
      const read = await median(21, () => agent.do("read_page"));
      const view = agent.transcript.at(-1);
      const click = await agent.do("click", { target: refOf(view, "Add") });
      assert.match(click, /\+ text "1"/);
      const all = await median(3, () => readAll(agent, elements));
      smallest ??= all / elements;
      const cells = [route, elements.toLocaleString("en"), `${read.toFixed(0)} ms`, view.length, click.length];
      console.log(
        `| ${[...cells, `${(all / 1000).toFixed(1)} s`, (all / elements / smallest).toFixed(2)].join(" | ")} |`,
      );
    }
  } finally {
    await world.close();
  }
}
