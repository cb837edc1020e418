// Runs each scenario once on every route, with a real browser behind it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, afterEach, before, describe } from "node:test";

import { Agent } from "./agent.js";
import { PersonsBrowser } from "./browser.js";
import { ConsentingBrowser } from "./consent.js";
import { Desktop } from "./desktop.js";
import { DevTools } from "./devtools.js";
import { testOn } from "./differences.js";
import { startDebuggable } from "./remote.js";
import { Site } from "./site.js";
import { findFirefox, OFFLINE, until, World } from "./world.js";

export const ROUTES = (process.env.PILLION_TEST_ROUTES ?? "extension,slot").split(",");
export const HEADED_ROUTES = ROUTES.map((route) => (route === "slot" ? "headed slot" : route));

/** Gives a slot's browser a debugging port, and an extension through which the test can use `chrome.tabs`. */
function slotInspector(world) {
  const manifest = { manifest_version: 3, name: "Inspector", version: "1", permissions: ["tabs"] };
  world.write(
    "inspector/manifest.json",
    JSON.stringify({ ...manifest, background: { service_worker: "inspector.js" } }),
  );
  const folder = path.dirname(world.write("inspector/inspector.js", "chrome.tabs.onUpdated.addListener(() => {})"));
  let joined;
  const join = async () => {
    const slot = path.join(world.home, "slots/0");
    const profile = fs.readdirSync(slot).find((name) => name.startsWith("fresh-"));
    const tools = await new DevTools().join(path.join(slot, profile));
    const worker = await until(async () => (await tools.targets()).find(({ url }) => url.endsWith("/inspector.js")));
    return Object.assign(tools, { chrome: (expression) => tools.evaluate(worker.url, expression) });
  };
  return { args: ["--remote-debugging-port=0", `--load-extension=${folder}`], inspect: () => (joined ??= join()) };
}

/**
 * Starts what a route needs. On the extension route the agent works in a background tab of the person's browser.
 * With `inspectable`, `inspect()` gives the test its own way into the browser, once the agent has a tab.
 */
export async function startRoute(
  route,
  { env = {}, browserArgs = [], extensions = () => [], inspectable = false, binary } = {},
) {
  const world = new World(binary);
  // A short patience keeps the scenarios that must fail quick.
  Object.assign(world.env, { PILLION_ACTION_TIMEOUT_MS: "2500" }, typeof env === "function" ? env(world) : env);
  if (typeof browserArgs === "function") browserArgs = browserArgs(world);
  const inspector = inspectable && route === "slot" ? slotInspector(world) : { args: [] };
  extensions = extensions(world);
  const loading = extensions.length ? [`--load-extension=${extensions}`] : [];
  world.env.PILLION_BROWSER_ARGS = JSON.stringify([...OFFLINE, ...browserArgs, ...loading, ...inspector.args]);
  try {
    const site = await Site.start(world);
    const browser =
      route === "extension" ? await PersonsBrowser.start(world, { args: browserArgs, extensions }) : undefined;
    if (route === "firefox") world.env.PILLION_BROWSER = findFirefox();
    if (route === "attach" || route === "remote") world.env.PILLION_VIA = route;
    if (route === "remote")
      world.env.PILLION_REMOTE_URL = (await startDebuggable(world, { args: browserArgs })).socket.url;
    const consenting =
      route === "attach" && (await ConsentingBrowser.start(world, await Desktop.start(world), site, browserArgs));
    const agent = await Agent.start(world);
    if (consenting) await consenting.answer(true, () => agent.do("connect"));
    /** Serves a page and opens it. */
    const open = async (html, options) => {
      const page = site.page(html, options);
      return { ...page, reply: await agent.open(page) };
    };
    const inspect =
      inspector.inspect ?? (async () => browser ?? assert.fail("The test has no way of its own into this browser."));
    return { route, world, site, browser, consenting, agent, open, inspect };
  } catch (error) {
    await world.close();
    throw error;
  }
}

/** `spare` keeps the current tab, since opening one takes longer than most tests. */
export async function closeTabs(agent, { spare = false } = {}) {
  for (const [, tab] of (await agent.do("tabs")).matchAll(spare ? /^tab (\w+)(?!.*\(current\)$) /gm : /^tab (\w+)/gm))
    await agent.attempt("tabs", { action: "close", tab });
}

/** `define` gets `scenario(name, run)`. Each scenario starts with no tab. `options.only` names the routes that it can run on, and
 * `options.also` more of them. */
export function onEveryRoute(subject, define, options = {}) {
  for (const route of [...new Set([...ROUTES, ...(options.also ?? [])])].filter((route) =>
    [options.only ?? route].flat().includes(route),
  )) {
    describe(`${subject} [${route}]`, () => {
      let context;
      before(async () => (context = await startRoute(route, options)));
      after(() => context?.world.close());
      afterEach(() => closeTabs(context.agent));
      const names = new Set();
      define((name, run) => {
        assert.ok(!names.has(name), `Two scenarios are called "${name}".`);
        names.add(name);
        testOn(route)(name, (t) => run({ ...context, t }));
      });
    });
  }
}
