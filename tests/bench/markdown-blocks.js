// Saves the blocks of the tuning pages with their right text, as JSON Lines, for `host/text/examples/fit.rs`.
//
//   node tests/bench/markdown-blocks.js FOLDER > blocks.jsonl
//
// FOLDER is that of `markdown.js`. The unseen pages are never read.
import path from "node:path";

import esbuild from "esbuild";
import { chromium } from "playwright-core";

import { Site } from "../support/site.js";
import { findBrowser, PLAIN, ROOT, World } from "../support/world.js";
import { savedPages } from "./saved-pages.js";

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: node tests/bench/markdown-blocks.js FOLDER > blocks.jsonl");
  process.exit(2);
}

/** Runs in the page. It gives what the collector sends to Rust, and the whole text of each block. */
const READ_BLOCKS = `
  import { divideIntoBlocks } from "./blocks.js";
  import { contentReader, plainText } from "./content.js";
  globalThis.readBlocks = () => {
    const element = document.body;
    const root = contentReader()(element) ?? { element, block: true, children: [] };
    const { containers, blocks, sources } = divideIntoBlocks(root);
    const texts = [];
    for (const { content, runs } of sources)
      for (const { from, to, block } of runs)
        if (block !== undefined) texts[block] = plainText({ ...content, children: content.children.slice(from, to) });
    return JSON.stringify({ page: { title: document.title, containers, blocks }, texts }, (_, value) =>
      typeof value === "string" ? value.toWellFormed() : value,
    );
  };`;

const stdin = { contents: READ_BLOCKS, resolveDir: path.join(ROOT, "host/page/collector/extract") };
const script = esbuild.buildSync({ stdin, bundle: true, write: false }).outputFiles[0].text;
const world = new World();
const site = await Site.start(world);
const browser = await chromium.launch({ executablePath: findBrowser(), args: PLAIN, env: world.env });
try {
  const tab = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  for (const { type, truth, serve } of savedPages(folder, "tuning")) {
    await tab.goto(site.route(serve).url, { waitUntil: "domcontentloaded" });
    const read = JSON.parse(await tab.evaluate(`${script}; readBlocks()`));
    console.log(JSON.stringify({ kind: type, truth, ...read }));
  }
} finally {
  await browser.close();
  await world.close();
}
