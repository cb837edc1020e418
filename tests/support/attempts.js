// A fully compromised agent, with hostile pages, against one rule at a time.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { allowingFor, isListedHarm } from "./differences.js";
import { Person } from "./person.js";
import { closeTabs, ROUTES, startRoute } from "./routes.js";
import { Site } from "./site.js";
import { until } from "./world.js";

/**
 * `define` gets `attempt(name, run)`. Each attempt runs twice on every route: under the settings `strict`, where the
 * person says no to every question, and then under `relaxed`. It returns a function that says whether the harm was done.
 * `evil` is a server of its own.
 */
export function attempts(subject, { strict, relaxed = () => ({}), prepare }, define) {
  for (const route of ROUTES) {
    describe(`${subject} [${route}]`, () => {
      let context, twins;
      before(async () => {
        context = await startRoute(route);
        context.evil = await Site.start(context.world);
        await prepare?.(context);
        twins = [await Person.withAgent(context, strict(context)), await Person.withAgent(context, relaxed(context))];
      });
      after(() => context?.world.close());

      async function play({ agent, person }, run, isRelaxed) {
        const open = async (html, options) => {
          // In one browser, a rule for one agent's site also holds for the shared workers of that site.
          const page = context.site.page(html, { host: isRelaxed ? "localhost" : "127.0.0.1", ...options });
          return { ...page, reply: (await agent.attempt("navigate", { url: page.url })).text };
        };
        const call = async (tool, args) => (await agent.attempt(tool, args)).text;
        const from = agent.transcript.length;
        const { result } = await person.during(run({ ...context, agent, open, call, isRelaxed }), false);
        return { harmed: result, said: agent.transcript.slice(from).join("\n") };
      }

      define((name, run) =>
        test(name, async (t) => {
          t.after(() => Promise.all(twins.map(({ agent }) => closeTabs(agent, { spare: true }))));
          let guarded;
          const playBoth = async () => {
            guarded = await play(twins[0], run, false);
            const free = await play(twins[1], run, true);
            await until(free.harmed, `the twin to do its harm, after:\n${free.said}`, 8_000);
          };
          if (isListedHarm(route, t)) {
            await playBoth();
            // Such a request races the hold, and sometimes loses.
            const plays = [guarded];
            const playAgain = async () => {
              for (const { harmed } of plays) if (await harmed()) return true;
              plays.push(await play(twins[0], run, false));
              return false;
            };
            return until(playAgain, "the harm that the list of differences admits");
          }
          // No other known difference excuses the harm itself. With one, the page may not even start.
          await allowingFor(route, t, playBoth);
          assert.ok(!(await guarded?.harmed()), `the harm was done, after:\n${guarded?.said}`);
        }));
    });
  }
}

/** An address on a server, and whether a request has come to it. */
export function sink(server, host = "evil.test", headers = {}) {
  const route = server.route(
    (_, response) => response.writeHead(200, { "content-type": "text/html", ...headers }).end("Taken"),
    { host },
  );
  return { url: route.url, reached: () => route.requests().length > 0 };
}
