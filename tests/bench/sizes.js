// How long the default read and a click's reply are, against those of 0.2.0.
import fs from "node:fs";
import path from "node:path";

import { startRoute } from "../support/routes.js";
import { ROOT } from "../support/world.js";

const RELEASED = path.join(ROOT, "target/released/target/release/pillion");
const ADMIN = "/target/pages/admin-lte";

const row = (_, at) => `<tr><td>${at}<td>Item ${at}<td><a href="#${at}">Open</a><td><button>Edit</button>`;
const table = (rows) =>
  `<button id="go" onclick="count.textContent++">Add</button><p id="count">0</p><table>${Array.from({ length: rows }, row).join("")}</table>`;
const adminPages = ["", "/pages/examples", "/pages/tables", "/pages/mailbox", "/pages/forms"].flatMap((folder) =>
  fs
    .readdirSync(path.join(ROOT, ADMIN + folder))
    .filter((name) => name.endsWith(".html"))
    .map((name) => `${ADMIN}${folder}/${name}`),
);

/** The characters of each kind of reply, in all. */
async function measure(binary) {
  const { agent, open, site, world } = await startRoute("slot", { binary });
  const sizes = {};
  const add = (kind, reply) => (sizes[kind] = (sizes[kind] ?? 0) + reply.length);
  try {
    for (const rows of [60, 3500]) {
      await open(table(rows));
      add(`A read of ${rows} rows`, await agent.do("read_page"));
      add(`A click there, ${rows} rows`, await agent.do("click", { target: "css=#go" }));
    }
    for (const page of adminPages) {
      await agent.do("navigate", { url: `http://127.0.0.1:${site.port}${page}` });
      add(`Reads of ${adminPages.length} pages of AdminLTE`, await agent.do("read_page"));
    }
  } finally {
    await world.close();
  }
  return sizes;
}

const [before, now] = [await measure(RELEASED), await measure()];
console.log("| Characters of | 0.2.0 | Now | Ratio |\n|---|---|---|---|");
for (const [kind, size] of Object.entries(now))
  console.log(`| ${kind} | ${before[kind]} | ${size} | ${(size / before[kind]).toFixed(2)} |`);
