// Where the time goes in four rows of `rivals.js`, from pillion's trace log, and what each takes with bare commands.
import assert from "node:assert/strict";

import { refOf } from "../support/agent.js";
import { APPLIED, openApplication } from "../support/application.js";
import { inbox, withUploads } from "../support/forms.js";
import { startRoute } from "../support/routes.js";
import { Site } from "../support/site.js";
import { until, World } from "../support/world.js";
import { BareTab, startBareBrowser } from "./bare.js";
import { afterWarmUp, applyByProfile, ORDERS, timed } from "./rivals/work.js";
import { linesOf, meansOf, now, PARTS } from "./trace.js";

const [STEPS, APPLICATIONS] = [50, 5];
const WORKS = ["Click", "Fill a field", "Screenshot", "Three-page application"];

/** The mean time of `work`, and of each of its parts, after a fifth as many runs to warm up. */
async function profile(agent, runs, work) {
  const spans = await afterWarmUp(runs, async (count) => {
    const start = now();
    await work(count);
    return [start, now()];
  });
  // Lines can come after the reply that they belong to.
  const last = spans.at(-1)[1];
  await agent.do("tabs");
  await until(() => linesOf(agent.log).at(-1).time > last);
  return meansOf(linesOf(agent.log), spans);
}

async function onRoute(route, mode, work) {
  const env = (world) => ({ PILLION_LOG: "trace", PILLION_MODE: mode, ...withUploads(world) });
  const context = await startRoute(route, { env });
  return work(context).finally(() => context.world.close());
}

async function steps({ agent, open }) {
  const { reply } = await open(ORDERS);
  const [button, field] = [refOf(reply, "Add one"), refOf(reply, "Note")];
  return [
    await profile(agent, STEPS, () => agent.do("click", { target: button })),
    await profile(agent, STEPS, (count) => agent.do("type", { target: field, text: `Note number ${count}` })),
    await profile(agent, STEPS, () => agent.do("screenshot")),
  ];
}

async function application({ agent, site, world }) {
  const box = inbox(site);
  const url = await openApplication({ site, open: (html) => site.page(html).url }, box);
  return profile(agent, APPLICATIONS, async (count) => {
    await agent.do("navigate", { url });
    await applyByProfile(world, (args) => agent.do("form_fill", args));
    assert.deepEqual([box.count(), await box.last()], [count, APPLIED]);
  });
}

async function applyBarely(tab, url, file) {
  await tab.visit(url);
  await tab.find("button", "Next");
  await tab.fill("form > :nth-child(1) input", APPLIED.name);
  await tab.fill("form > :nth-child(2) input", APPLIED.email);
  await tab.click("[class*=-control]");
  await tab.click("[role=option]", APPLIED.country);
  await tab.click("button", "Next");
  await tab.click(".MuiAutocomplete-input");
  await tab.click("[role=option]", APPLIED.place);
  await tab.click("[role=spinbutton]");
  for (const text of "04231990") await tab.send("Input.insertText", { text });
  await tab.click(".MuiSelect-select");
  await tab.click("[role=option]", "Full-time");
  await tab.click("button", "Next");
  await tab.find("button", "Submit");
  await tab.upload("[type=file]", file);
  await tab.fill("[required]", APPLIED.referee);
  await tab.click("button", "Submit");
  await tab.find("h1", "Thank you");
}

async function mean(runs, work) {
  const times = await afterWarmUp(runs, (count) => timed(() => work(count)));
  return times.reduce((sum, time) => sum + time) / runs;
}

/** The click and the field are read after one frame, since an earlier look could miss their effect. */
async function floors(world) {
  const [site, tab] = [await Site.start(world), await BareTab.open(await startBareBrowser(world))];
  const afterFrame = (value) => tab.evaluate(`new Promise(requestAnimationFrame).then(() => ${value})`);
  await tab.visit(site.page(ORDERS).url);
  const click = await mean(STEPS, async (count) => {
    await tab.click("button", "Add one");
    assert.equal(await afterFrame("count.textContent"), `${count}`);
  });
  const fill = await mean(STEPS, async (count) => {
    await tab.fill("#note", `Note number ${count}`);
    assert.equal(await afterFrame("note.value"), `Note number ${count}`);
  });
  const screenshot = await mean(STEPS, () => tab.send("Page.captureScreenshot", { optimizeForSpeed: true }));
  const [box, file] = [inbox(site), world.write("me/cv.pdf", "%PDF-1.4 the CV")];
  const url = await openApplication({ site, open: (html) => site.page(html).url }, box);
  const applying = await mean(APPLICATIONS, async (count) => {
    await applyBarely(tab, url, file);
    assert.deepEqual([box.count(), await box.last()], [count, APPLIED]);
  });
  return [click, fill, screenshot, applying];
}

const world = new World();
const bare = await floors(world).finally(() => world.close());
const routes = [];
for (const route of ["slot", "extension"])
  routes.push([...(await onRoute(route, "supervised", steps)), await onRoute(route, "full-auto", application)]);

const row = (cells) => console.log(`| ${cells.join(" | ")} |`);
const shown = (ms) => Math.round(ms).toLocaleString("en");
row(["Mean ms: slot; extension", ...WORKS]);
row(["---", ...WORKS.map(() => "---")]);
for (const part of [...Object.keys(PARTS), "All"]) {
  const pairs = WORKS.map((_, at) => routes.map((works) => works[at][part]));
  row([part, ...pairs.map((pair) => (pair.some(Boolean) ? pair.map(shown).join("; ") : ""))]);
}
row(["The floor, with bare commands", ...bare.map(shown)]);
