// What it costs to have the browser hold whatever could write. Two agents take turns in one kind of browser.
import assert from "node:assert/strict";

import { ROUTES, startRoute } from "../support/routes.js";

const [LOADS, WARM_UP] = [40, 8];
const KINDS = {
  picture: (url) => `<img src="${url}">`,
  script: (url) => `<script async src="${url}"></script>`,
  call: (url) => `<script>calls.push(fetch("${url}").then((answer) => answer.text()))</script>`,
  query: (url) =>
    `<script>calls.push(fetch("${url}", { method: "POST", body: '{"query":"{ a }"}' }).then((answer) => answer.text()))</script>`,
};
const PAGES = {
  "50 pictures, 30 scripts, 15 calls and 5 queries by POST": { picture: 50, script: 30, call: 15, query: 5 },
  "100 calls": { call: 100 },
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The page's own measure, from the start of its navigation until all has come. */
async function load({ site, agent }, counts) {
  const file = site.route((_, response) => response.writeHead(200, { "content-type": "text/javascript" }).end("// 1"));
  const parts = Object.entries(counts).flatMap(([kind, count]) =>
    Array.from({ length: count }, (_, at) => KINDS[kind](`${file.path}?${kind}${at}`)),
  );
  const page = site.page(`<script>const calls = [];
    const loaded = new Promise((done) => (onload = done)).then(() => Promise.all(calls)).then(() => performance.now())</script>${parts.join("")}`);
  await agent.open(page);
  const time = await page.ask("loaded");
  assert.equal(file.requests().length, 100);
  site.requests.length = 0;
  return time;
}

console.log("| Route | Page | `full-auto` | `supervised` | Ratio |\n|---|---|---|---|---|");
for (const route of ROUTES) {
  const contexts = [];
  try {
    for (const mode of ["full-auto", "supervised"])
      contexts.push(await startRoute(route, { env: { PILLION_MODE: mode } }));
    for (const [name, counts] of Object.entries(PAGES)) {
      const times = [[], []];
      for (let round = 0; round < WARM_UP + LOADS; round++)
        for (const at of round % 2 ? [1, 0] : [0, 1]) times[at].push(await load(contexts[at], counts));
      const [free, held] = times.map((all) => median(all.slice(WARM_UP)));
      console.log(
        `| ${route} | ${name} | ${free.toFixed(0)} ms | ${held.toFixed(0)} ms | ${(held / free).toFixed(2)} |`,
      );
    }
  } finally {
    for (const { world } of contexts) await world.close();
  }
}
