// One click from a shell, beside the same call over MCP and beside agent-browser's command line. They take turns.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";

import { startRoute } from "../support/routes.js";
import { endShells } from "../support/shell.js";
import { agentBrowserIn } from "./rivals/contestants.js";
import { ORDERS } from "./rivals/work.js";

const [WARM_UP, RUNS] = [20, 150];
const TARGET = 'button "Add one"';

/** @returns {Promise<Record<string, number>>} The median time of each way. */
async function measure({ world, site, agent }) {
  const run = async (program, args, env) =>
    (await promisify(execFile)(program, args, { env: { ...world.env, ...env }, cwd: world.dir })).stdout;
  const rival = agentBrowserIn(world);
  const [ours, theirs] = [
    (...args) => run(world.binary, ["do", ...args]),
    (...args) => run(rival.program, args, rival.env),
  ];
  world.defer(() => Promise.all([endShells(world), theirs("close")]));
  const [page, theirPage] = [site.page(ORDERS), site.page(ORDERS)];
  await agent.open(page);
  await ours("navigate", page.url);
  await theirs("open", theirPage.url);
  const shows = (count, reply) => assert.ok(reply.includes(`Added ${count}"`), reply);
  const ways = {
    mcp: async (count) => shows(count, await agent.do("click", { target: TARGET })),
    shell: async (count) => shows(count, await ours("click", TARGET)),
    rivalClick: () => theirs("click", "body > button"),
    rivalLook: async (count) => shows(count, await theirs("snapshot", "--interactive")),
  };
  const times = Object.fromEntries(Object.keys(ways).map((name) => [name, []]));
  for (let count = 1; count <= WARM_UP + RUNS; count++) {
    for (const [name, way] of Object.entries(ways)) {
      const start = performance.now();
      await way(count);
      if (count > WARM_UP) times[name].push(performance.now() - start);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, all.sort((a, b) => a - b)[RUNS / 2]]));
}

console.log(`Medians of ${RUNS} clicks, on a page of 60 rows\n`);
console.log(
  "| Route | Over MCP | `pillion do click` | More | `agent-browser click` | With its `snapshot` |\n|---|---|---|---|---|---|",
);
for (const route of ["slot", "extension"]) {
  const context = await startRoute(route, { env: { PILLION_MODE: "supervised" } });
  const { mcp, shell, rivalClick, rivalLook } = await measure(context).finally(() => context.world.close());
  const cells = [mcp, shell, shell - mcp, rivalClick, rivalClick + rivalLook].map((ms) => `${ms.toFixed(1)} ms`);
  console.log(`| ${route} | ${cells.join(" | ")} |`);
}
