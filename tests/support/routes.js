// Runs each scenario once on every route, with a real browser behind it.
import { after, afterEach, before, describe, test } from "node:test";

import { Agent } from "./agent.js";
import { PersonsBrowser } from "./browser.js";
import { Site } from "./site.js";
import { World } from "./world.js";

const ROUTES = (process.env.PILLION_TEST_ROUTES ?? "extension,slot").split(",");

/** Starts what a route needs. On the extension route the agent works in a background tab of the person's browser. */
export async function startRoute(route, { env = {}, browserArgs = [] } = {}) {
  const world = new World();
  // A short patience keeps the scenarios that must fail quick.
  Object.assign(world.env, { PILLION_ACTION_TIMEOUT_MS: "2500" }, typeof env === "function" ? env(world) : env);
  world.env.PILLION_BROWSER_ARGS = JSON.stringify([...JSON.parse(world.env.PILLION_BROWSER_ARGS), ...browserArgs]);
  try {
    const site = await Site.start(world);
    const browser = route === "extension" ? await PersonsBrowser.start(world, { args: browserArgs }) : undefined;
    const agent = await Agent.start(world);
    /** Serves a page and opens it. */
    const open = async (html, options) => {
      const page = site.page(html, options);
      return { ...page, reply: await agent.open(page) };
    };
    return { route, world, site, browser, agent, open };
  } catch (error) {
    await world.close();
    throw error;
  }
}

/** `define` gets `scenario(name, run)`. Each scenario starts with no tab. */
export function onEveryRoute(subject, define, options = {}) {
  for (const route of ROUTES) {
    describe(`${subject} [${route}]`, () => {
      let context;
      before(async () => (context = await startRoute(route, options)));
      after(() => context?.world.close());
      afterEach(async () => {
        for (const [, tab] of (await context.agent.do("tabs")).matchAll(/^tab (\w+)/gm)) {
          await context.agent.attempt("tabs", { action: "close", tab });
        }
      });
      define((name, run) => test(name, (t) => run({ ...context, t })));
    });
  }
}
