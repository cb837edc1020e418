// How well `extract` finds the main text of saved real pages, as word-level F1 by type of page.
//
//   node tests/bench/markdown.js FOLDER [tuning|unseen|all] [--pages]
//
// FOLDER holds NAME.html and NAME.json, with `type` and `main_content`. A third is unseen, by a hash of the file's name.
// `--pages` also prints each page's score: keep it to the tuning part.
import { parseArgs } from "node:util";

import { contentOf } from "../support/agent.js";
import { startRoute } from "../support/routes.js";
import { savedPages } from "./saved-pages.js";

const { values, positionals } = parseArgs({ options: { pages: { type: "boolean" } }, allowPositionals: true });
const [folder, part = "tuning"] = positionals;
if (!folder || !["tuning", "unseen", "all"].includes(part)) {
  console.error("Usage: node tests/bench/markdown.js FOLDER [tuning|unseen|all] [--pages]");
  process.exit(2);
}

const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
/** Without the addresses of links and pictures, and with `a\_b` as one word again. */
const withoutAddresses = (markdown) => markdown.replace(/\]\((?:\\.|[^)\\])*\)/g, "]").replace(/\\(?=_)/g, "");

function score(text, truth) {
  const [found, wanted] = [wordsOf(text), wordsOf(truth)];
  const left = new Map();
  for (const word of wanted) left.set(word, (left.get(word) ?? 0) + 1);
  let shared = 0;
  for (const word of found) {
    if (!left.get(word)) continue;
    left.set(word, left.get(word) - 1);
    shared++;
  }
  if (!shared) return { precision: 0, recall: 0, f1: 0 };
  const f1 = (2 * shared) / (found.length + wanted.length);
  return { precision: shared / found.length, recall: shared / wanted.length, f1 };
}

/** The Markdown, through as many replies as it takes. */
async function readMarkdown(agent) {
  const parts = [];
  let reply = await agent.do("extract", { format: "markdown" });
  for (;;) {
    if (/^<page \w+>$/m.test(reply)) parts.push(contentOf(reply));
    const cursor = /^Cut: .* cursor "(\w+)"/m.exec(reply)?.[1];
    if (!cursor) return parts.join("\n");
    reply = await agent.do("read_page", { cursor });
  }
}

const { agent, site, world } = await startRoute("slot", { env: { PILLION_ACTION_TIMEOUT_MS: "20000" } });
const results = [];
try {
  for (const { name, type, truth, serve } of savedPages(folder, part)) {
    let markdown = "";
    try {
      await agent.open(site.route(serve));
      markdown = await readMarkdown(agent);
    } catch (error) {
      console.error(`${name} scores 0: ${error.message.slice(0, 300)}`);
    }
    agent.transcript.length = 0;
    const result = { type, ...score(withoutAddresses(markdown), truth), raw: score(markdown, truth).f1 };
    results.push({ ...result, characters: markdown.length });
    if (values.pages) console.log(name, type, result.f1.toFixed(3));
  }
} finally {
  await world.close();
}

console.log("| Type | Pages | Precision | Recall | F1 | F1 with addresses | Characters |");
console.log("|---|---|---|---|---|---|---|");
for (const type of [...new Set(results.map((result) => result.type))].sort().concat("all")) {
  const pages = results.filter((result) => type === "all" || result.type === type);
  const mean = (key) => pages.reduce((sum, page) => sum + page[key], 0) / pages.length;
  const scores = ["precision", "recall", "f1", "raw"].map((key) => mean(key).toFixed(3));
  console.log(`| ${[type, pages.length, ...scores, Math.round(mean("characters"))].join(" | ")} |`);
}
