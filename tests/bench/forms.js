// How many grounded fields reach the server as they should, whether the gate is ever wrongly ready, and how fast a fill is.
import { isDeepStrictEqual } from "node:util";

import { KITS } from "../support/form-kits.js";
import { withUploads, writeProfile } from "../support/forms.js";
import { ROUTES, startRoute } from "../support/routes.js";

const median = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1];

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function speed({ route, open, agent }) {
  const values = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`Field ${at}`, `Value number ${at}`]));
  const html = `<form method="post">${Object.keys(values)
    .map((label, at) => `<p><label>${label} <input name="f${at}" required></label>`)
    .join("")}<button>Send</button></form>`;
  const steps = Object.entries(values).map(([label, text]) => ({
    tool: "type",
    args: { target: `textbox "${label}"`, text },
  }));
  const run = async (tool, args) => {
    const page = await open(html);
    const time = await timed(() => agent.do(tool, args));
    const held = await page.ask("[...new FormData(document.forms[0]).values()]");
    if (!isDeepStrictEqual(held, Object.values(values))) throw new Error(`${tool} left ${held}`);
    return time;
  };
  const [fills, typings] = [[], []];
  for (let round = 0; round < 9; round++) {
    fills.push(await run("form_fill", { values }));
    typings.push(await run("steps", { steps }));
  }
  const [fill, typing] = [median(fills), median(typings)];
  return `| ${route} | ${fill.toFixed(0)} ms | ${typing.toFixed(0)} ms | ${(fill / typing).toFixed(2)} |`;
}

/** Fills a form without one of its values, and presses its button whatever the gate says. */
async function gateWithout(context, kit, left) {
  const received = await kit.open(context);
  const profile = writeProfile(context.world, left.profile);
  const values = Object.fromEntries(Object.entries(kit.values).filter(([key]) => key !== left.key));
  const { gate, controls } = await context.agent.form("fill", { profile, values });
  await context.agent.attempt("click", { target: controls[0].ref });
  return { ready: gate.ready, taken: (await received()) !== undefined };
}

async function accuracy(context) {
  const total = { grounded: 0, right: 0, wrong: 0, trials: 0, rejected: 0, wronglyReady: 0, overcautious: 0 };
  for (const kit of KITS) {
    const received = await kit.open(context);
    await context.agent.form("fill", { profile: writeProfile(context.world), values: kit.values, allow_submit: true });
    const got = Object.entries((await received()) ?? {});
    const right = got.filter(([name, value]) => isDeepStrictEqual(value, kit.expected[name])).length;
    Object.assign(total, {
      grounded: total.grounded + Object.keys(kit.expected).length,
      right: total.right + right,
      wrong: total.wrong + got.length - right,
    });
    const omissions = [
      { profile: { person: {} } },
      { profile: { values: {} } },
      { profile: { files: {} } },
      ...Object.keys(kit.values).map((key) => ({ key })),
    ];
    for (const left of kit.once ? [] : omissions) {
      const { ready, taken } = await gateWithout(context, kit, left);
      total.trials++;
      total.rejected += !taken;
      total.wronglyReady += ready && !taken;
      total.overcautious += !ready && taken;
      if (ready !== taken) console.log(`${kit.name}, without ${JSON.stringify(left)}: ready ${ready}, taken ${taken}`);
    }
  }
  return total;
}

const speeds = [];
for (const route of ROUTES) {
  const context = await startRoute(route, { env: withUploads });
  try {
    speeds.push(await speed(context));
    if (route === "slot") console.log(`${KITS.length} forms:`, await accuracy(context));
  } finally {
    await context.world.close();
  }
}
console.log(
  ["| Route | form_fill, 30 fields | 30 steps of browser_type | Ratio |", "|---|---|---|---|", ...speeds].join("\n"),
);
