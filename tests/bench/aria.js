// Whether each example of the W3C's ARIA Authoring Practices can be read and operated, with the outcome checked in the page.
// Usage: node tests/bench/aria.js FOLDER [NAME...]
// FOLDER is a checkout of w3c/aria-practices. A NAME is a part of a page's name. PILLION_TEST_VERBOSE=1 prints each reply.
import fs from "node:fs";
import path from "node:path";

import { closeTabs, startRoute } from "../support/routes.js";
import { ROOT } from "../support/world.js";
import { CHOICES } from "./aria/choices.js";
import { CONTROLS } from "./aria/controls.js";
import { STRUCTURES } from "./aria/structures.js";
/** @import { Entry } from "./aria/entry.js" */

const SERVED_AT = "/target/pages/aria-practices";
const ICON_FONT = "/node_modules/@fortawesome/fontawesome-free/css/all.css";
/** These hold no widget: a frame of another example, a placeholder, and a page of help. */
const NO_EXAMPLES = ["feed/feed-display", "grid/advanced-data-grid", "toolbar/help"];
const ENTRIES = [...CONTROLS, ...CHOICES, ...STRUCTURES];

const [folder, ...names] = process.argv.slice(2);
if (!folder || !fs.existsSync(path.join(folder, "content/patterns"))) {
  console.error("Give the folder of a checkout of w3c/aria-practices: node tests/bench/aria.js FOLDER [NAME...]");
  process.exit(2);
}

/** Serves an example with the test site's witness. Its addresses on other sites lead to `outside`. */
function serve(site, name, outside) {
  const file = `${SERVED_AT}/patterns/${name.replace("/", "/examples/")}.html`;
  const html = fs
    .readFileSync(path.join(ROOT, file), "utf8")
    .replace(/https:\/\/use\.fontawesome\.com[^"]*/, ICON_FONT)
    .replaceAll("https://", `${outside.url}?`);
  // The page takes its file's address, so that relative addresses work.
  return site.page(`<script>history.replaceState(null, "", "${file}")</script>${html}`, { title: name });
}

/**
 * What went wrong with an entry, if anything did.
 * @param {Entry} entry
 */
async function faultsOf({ site, agent }, { page: name, shows, calls = [], outcome, leavesFor }) {
  const outside = site.route((_, response) => response.writeHead(200, { "content-type": "text/html" }).end("Outside"));
  const page = serve(site, name, outside);
  await agent.open(page);
  const outline = await agent.do("read_page", { filter: "all" });
  const faults = shows.filter((line) => !line.test(outline)).map((line) => `not read: ${line}`);
  if (faults.length || !calls.length) return faults;

  const isDone = async () =>
    leavesFor ? outside.requests().some(({ query }) => query === `?${leavesFor}`) : await page.ask(outcome);
  if (await isDone()) return ["the entry's outcome holds before its calls"];
  let reply = outline;
  for (const [tool, args] of calls) {
    const { text, failed } = await agent.attempt(tool, typeof args === "function" ? args(reply) : args);
    if (failed) return [`${tool} failed, and the outcome is ${await isDone()}: ${text}`];
    reply = text;
  }
  return (await isDone()) ? [] : [`no outcome, though the calls succeeded: ${reply}`];
}

const link = path.join(ROOT, SERVED_AT);
fs.mkdirSync(path.dirname(link), { recursive: true });
fs.rmSync(link, { force: true });
fs.symlinkSync(path.resolve(folder, "content"), link);

const pages = fs
  .readdirSync(path.join(folder, "content/patterns"), { recursive: true })
  .filter((file) => /^[^/]+\/examples\/[^/]+\.html$/.test(file))
  .map((file) => file.replace(/\/examples|\.html$/g, ""))
  .filter((page) => !NO_EXAMPLES.includes(page) && (!names.length || names.some((name) => page.includes(name))))
  .sort();
const context = await startRoute(process.env.PILLION_TEST_ROUTES?.split(",")[0] ?? "slot");
let right = 0;
try {
  for (const page of pages) {
    const entries = ENTRIES.filter((entry) => entry.page === page);
    const faults = entries.length ? [] : ["no entry"];
    for (const entry of entries) {
      faults.push(...(await faultsOf(context, entry).catch((error) => [error.message.split("\n")[0]])));
      await closeTabs(context.agent, { spare: true });
    }
    if (!faults.length) right++;
    console.log([`${faults.length ? "MISS" : "ok  "} ${page}`, ...faults].join("\n").replaceAll("\n", "\n     "));
  }
} finally {
  await context.world.close();
  fs.rmSync(link);
}
console.log(`${right} of ${pages.length} pages were read and operated.`);
