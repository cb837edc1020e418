// How the cost of a click grows with the depth at which its button is nested.
import assert from "node:assert/strict";
import os from "node:os";

import { startRoute } from "../support/routes.js";

const [SHALLOW, DEEP] = [120, 480];
const RUNS = 5;
const BUTTON = `<button onclick="saw.push('click')">Add</button>`;
/** The tags that open one level, and how many elements deep they are. */
const SHAPES = {
  "empty boxes": ["<div>", 1],
  "boxes with text": ["<div>Reply", 1],
  "boxes with a link": ["<div><a href=#top>Up</a>", 1],
  "fixed boxes": [`<div style="position: fixed">`, 1],
  "display: contents": [`<div style="display: contents">`, 1],
  lists: [`<ul style="padding: 0"><li>Reply`, 2],
  tables: [`<table cellspacing=0 cellpadding=0><tr><td>`, 4],
};

async function medianClick({ agent, open }, [tags, elements], depth) {
  const page = await open(`<body style="line-height: 1px">${tags.repeat(depth / elements)}<p>${BUTTON}`);
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    await agent.do("click", { target: 'button "Add"' });
    times.push(performance.now() - start);
  }
  assert.equal((await page.saw()).length, RUNS);
  return times.sort((a, b) => a - b)[RUNS >> 1];
}

const context = await startRoute("slot", { env: { PILLION_MODE: "supervised" } });
console.log(`${os.cpus().length} cores, ${os.cpus()[0].model}; the median of ${RUNS} clicks\n`);
console.log(`| Nested in | Depth ${SHALLOW} | Depth ${DEEP} | Ratio |\n|---|---|---|---|`);
try {
  for (const [name, shape] of Object.entries(SHAPES)) {
    const [shallow, deep] = [await medianClick(context, shape, SHALLOW), await medianClick(context, shape, DEEP)];
    console.log(`| ${name} | ${shallow.toFixed(0)} ms | ${deep.toFixed(0)} ms | ${(deep / shallow).toFixed(1)} |`);
  }
} finally {
  await context.world.close();
}
