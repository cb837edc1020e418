// The same work on pillion and on three other browser MCP servers, in one run. Arguments name some of the work.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { ROOT } from "../support/world.js";
import { chart } from "./rivals/chart.js";
import { CHORES, withChore } from "./rivals/chores.js";
import { CONTESTANTS } from "./rivals/contestants.js";
import { STARTS, WORK } from "./rivals/work.js";

/** Key, title, unit, and by how much pillion is to beat the best rival. */
const MEASURES = [
  ["start", "Start to tool list", "ms", 1.5],
  ["listSize", "Size of the tool list", "chars", 1.3],
  ["cold", "Cold start to the first page read", "ms", 1.5],
  ["click", "Click until the effect is seen, 60 rows", "ms", 4],
  ["clickSize", "Text for that step", "chars", 20],
  ["fill", "Fill a field", "ms", 1],
  ["screenshot", "Screenshot", "ms", 1.2],
  ["read", "Default read of 3,500 rows", "ms", 30],
  ["readSize", "Text of that read", "chars", 50],
  ["memory", "The server's memory after it", "MB", 5],
  ["applyCalls", "Three-page application: calls", ""],
  ["applySize", "Three-page application: text", "chars"],
  ["applyTime", "Three-page application: time", "ms", 1.5],
  ["gridCalls", "200 rows of a grid: calls", ""],
  ["gridSize", "200 rows of a grid: text", "chars"],
  ["gridTime", "200 rows of a grid: time", "ms"],
  ...Object.entries(CHORES).flatMap(([name, { title }]) => [
    [`${name}Calls`, `${title}: calls`, ""],
    [`${name}Size`, `${title}: text`, "chars"],
    [`${name}Time`, `${title}: time`, "ms"],
  ]),
];
const CHART = path.join(ROOT, "target/rivals.svg");

/** A failure leaves its figures out, and the run goes on. */
async function attempt(who, name, work) {
  try {
    await work();
  } catch (error) {
    console.error(`${who} failed at ${name}: ${error.message.slice(0, 1500)}`);
    process.exitCode = 1;
  }
}

const only = new RegExp(process.env.PILLION_BENCH_SERVERS ?? "");
const servers = CONTESTANTS.filter(({ title }) => only.test(title)).map((Contestant) => ({ Contestant, figures: {} }));
const onDefaults = servers.filter(({ Contestant }) => !Contestant.bundles);
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys({ ...STARTS, ...WORK, ...CHORES });
for (const name of names) {
  if (name in STARTS) {
    await attempt("A server", name, async () => {
      const measured = await STARTS[name](onDefaults.map(({ Contestant }) => Contestant));
      for (const [at, { figures }] of onDefaults.entries()) Object.assign(figures, measured[at]);
    });
    continue;
  }
  const measure = async (work) => {
    for (const { Contestant, figures } of servers)
      await attempt(Contestant.title, name, async () => Object.assign(figures, await work(Contestant)));
  };
  await (name in WORK ? measure(WORK[name]) : withChore(name, servers[0].Contestant, measure));
}

const shown = (value, unit) =>
  value ? `${value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 })} ${unit}`.trim() : "failed";

function panelsOf(compared, measures) {
  return measures.map(([key, title, unit, target]) => {
    const bar = ({ Contestant: { title, isOurs }, figures }) => ({
      name: title,
      isOurs,
      value: figures[key],
      text: shown(figures[key], unit),
    });
    return { title, target, bars: compared.map(bar) };
  });
}

function printTable(panels, ratioTitle) {
  const row = (cells) => console.log(`| ${cells.join(" | ")} |`);
  const hasTargets = panels.some(({ target }) => target);
  const head = ["Work", ...panels[0].bars.map(({ name }) => name), ratioTitle, ...(hasTargets ? ["Target"] : [])];
  console.log();
  row(head);
  row(head.map(() => "---"));
  for (const { title, target, bars } of panels) {
    const best = Math.min(...bars.filter(({ isOurs, value }) => !isOurs && value).map(({ value }) => value));
    const ratios = bars.filter(({ isOurs }) => isOurs).map(({ value }) => best / value);
    const cell = (ratio) => (ratio < target ? `**${ratio.toFixed(2)}, missed**` : ratio.toFixed(1));
    row([title, ...bars.map(({ text }) => text), ratios.map(cell).join("; "), ...(hasTargets ? [target ?? ""] : [])]);
  }
}

const measuredBy = (some) => MEASURES.filter(([key]) => some.some(({ figures }) => key in figures));
console.log(`${os.cpus().length} cores, ${os.cpus()[0].model}`);
const panels = panelsOf(onDefaults, measuredBy(onDefaults));
if (panels.length) printTable(panels, "Best rival ÷ ours");

// The targets are set against the rivals' defaults.
const bundled = servers.filter(({ Contestant }) => Contestant.bundles);
const untargeted = measuredBy(bundled).map((measure) => measure.slice(0, 3));
const ours = servers.filter(({ Contestant }) => Contestant.isOurs);
if (untargeted.length) printTable(panelsOf([...ours, ...bundled], untargeted), "Bundled ÷ ours");

if (panels.length) {
  fs.writeFileSync(CHART, chart(panels));
  console.log(`\nThe chart is in ${path.relative(process.cwd(), CHART)}.`);
}
