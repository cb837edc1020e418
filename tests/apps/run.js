// Plays chores in real applications, and compares what pillion says of each with the application's own data.
import { parseArgs } from "node:util";

import { ROUTES, startRoute } from "../support/routes.js";
import { World } from "../support/world.js";
import { playBatch } from "./bed/batch.js";
import { Front } from "./bed/front.js";
import { Player } from "./bed/play.js";
import { hasFailed, playQuestions, printQuestions } from "./bed/questions.js";
import { printMisses, printTable, saveEvidence, saveResults } from "./bed/report.js";
import { fails, verdictOf } from "./bed/score.js";

const APPS = ["django", "gitea", "wordpress", "roundcube", "jupyterlab", "node-red", "actual", "wagtail", "backlog"];

const { values: options, positionals: named } = parseArgs({
  allowPositionals: true,
  options: {
    case: { type: "string", multiple: true, default: [""] },
    list: { type: "boolean" },
    "no-batch": { type: "boolean" },
    questions: { type: "boolean" },
    record: { type: "boolean" },
  },
});
if (named.some((name) => !APPS.includes(name)) || (options.record && (options.case[0] || options.questions))) {
  console.error(`Usage: ./dev apps [${APPS.join("|")}]... [--case TEXT... | --record] [--no-batch] [--questions]`);
  process.exit(2);
}
const apps = named.length ? named : APPS;
if (options.list) {
  console.log(apps.join("\n"));
  process.exit();
}

const isPicked = (name) => options.case.some((text) => name.includes(text));
const env = {
  PILLION_ACTION_TIMEOUT_MS: "10000",
  ...(options.record && { RECORD_EVIDENCE: "1" }),
};
const results = [];
const worlds = new Set();

for (const signal of ["SIGINT", "SIGTERM"])
  process.once(signal, async () => {
    await Promise.all([...worlds].map((world) => world.close()));
    process.exit(1);
  });

function note(app, route, result) {
  if (options.questions) return void results.push({ app, route, ...result });
  const verdict = verdictOf(result);
  results.push({ app, route, verdict, ...result });
  if (route !== "batch") console.log(`${app}, ${route}: ${result.name}: ${result.said} (${verdict}, ${result.ms} ms)`);
}

async function inWorld(world, work) {
  worlds.add(world);
  try {
    return await work(world);
  } finally {
    await world.close();
    worlds.delete(world);
  }
}

async function playApp(name, world) {
  const { start } = await import(`./servers/${name}.js`);
  const { cases, batch } = await import(`./cases/${name}.js`);
  const picked = cases.filter(({ name }) => isPicked(name));
  const withBatch = batch && !options["no-batch"] && !options.questions && isPicked("batch");
  if (!picked.length && !withBatch) return;

  const front = await Front.start(world);
  const app = await start(world, front.url);
  front.behind = app;
  for (const route of picked.length ? ROUTES : []) {
    const context = await startRoute(route, { env });
    await inWorld(context.world, async () => {
      if (options.questions) return playQuestions(context, app, front, picked, (result) => note(name, route, result));
      const player = new Player(context, app, front);
      for (const one of picked) note(name, route, await player.play(one));
    });
  }
  if (withBatch) {
    console.log(`${name}, batch`);
    const rows = await inWorld(new World(), (world) => playBatch(world, app, front, batch));
    for (const row of rows) note(name, "batch", row);
  }
}

for (const name of apps) {
  const from = results.length;
  await inWorld(new World(), (world) => playApp(name, world)).catch((error) =>
    note(name, "set-up", { name: "starting", problem: error.stack, said: "silent", ms: 0 }),
  );
  if (options.record) saveEvidence(name, results.slice(from));
}
saveResults(results);
for (const print of options.questions ? [printQuestions] : [printTable, printMisses]) print(results);
process.exitCode = !results.length || results.some(options.questions ? hasFailed : fails) ? 1 : 0;
