// A sign-up form whose server counts what arrives, and batches that are run against it.
import fs from "node:fs";
import path from "node:path";

import { Site } from "./site.js";
import { childrenOf, World } from "./world.js";

export const step = (tool, args, more = {}) => ({ tool: `browser_${tool}`, args, ...more });

export class Desk {
  /** The fields of each submission, in the order in which they came. */
  arrived = [];
  /** Tests replace these two. `answer` may return nothing, for the usual thanks. */
  extra = () => "";
  answer = () => {};

  static async start(world) {
    const desk = Object.assign(new Desk(), { world, site: await Site.start(world) });
    const html = { "content-type": "text/html; charset=utf-8" };
    desk.inbox = desk.site.route(async (request, response) => {
      const fields = Object.fromEntries(new URLSearchParams(request.body || request.query));
      const number = desk.arrived.push(fields);
      const { status = 200, body = `<h1>Thanks</h1><p id="number">No. ${number}</p>` } =
        (await desk.answer(fields)) ?? {};
      response.writeHead(status, html).end(body);
    });
    desk.form = desk.site.route((request, response) => {
      const extra = desk.extra(Object.fromEntries(new URLSearchParams(request.query)), request);
      if (typeof extra === "number") return response.writeHead(extra, html).end("Busy");
      response.writeHead(200, html)
        .end(`<!doctype html><title>Sign up</title><form method="post" action="${desk.inbox.path}">
        <label>Name <input name="name" required></label> <label>Code <input name="code" maxlength="30"></label>
        <button>Submit</button></form>${extra}`);
    });
    desk.steps = [
      step("navigate", { url: `${desk.form.url}?for={{name}}` }),
      step("type", { target: "label=Name", text: "{{name}}" }),
      step("type", { target: "label=Code", text: "{{code}}" }),
      step("click", { target: 'button "Submit"' }, { commit: true, expect: { text: "Thanks", timeout_ms: 5000 } }),
    ];
    return desk;
  }

  /** A desk that ends with the test `t`. */
  static of(t) {
    const world = World.of(t);
    world.env.PILLION_ACTION_TIMEOUT_MS = "1500";
    return Desk.start(world);
  }

  /** Writes flow.json and rows.csv. `rows` is the file's text, or a number of rows. */
  prepare(rows, steps = this.steps) {
    const numbered = () =>
      ["name,code", ...Array.from({ length: rows }, (_, at) => `n${at + 1},00${at + 1}`)].join("\n");
    this.world.write("flow.json", JSON.stringify({ version: 1, steps }));
    this.world.write("rows.csv", typeof rows === "number" ? numbered() : rows);
    return this;
  }

  start(args = [], env = {}) {
    const defaults = Object.entries({ "--out": "out.jsonl", "--slots": "1" }).filter(([name]) => !args.includes(name));
    return this.world.start(["batch", "flow.json", "rows.csv", ...defaults.flat(), ...args], env);
  }

  async run(args, env) {
    const ended = await this.start(args, env).ended;
    return { ...ended, said: ended.stdout + ended.stderr };
  }

  read(name) {
    return fs.readFileSync(path.join(this.world.dir, name), "utf8");
  }

  results(name = "out.jsonl") {
    return this.read(name)
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  statuses(name) {
    return this.results(name).map(({ status }) => status);
  }

  names() {
    return this.arrived.map(({ name }) => name);
  }
}

/**
 * Runs a batch to its end while its browsers or the batch itself are killed, each time as a random submission comes in
 * or a random moment after. Returns how often each was.
 */
export async function runUnderFire(desk, { rows, kills, slots, seed }) {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const killed = { browser: 0, batch: 0 };
  let [batch, due, last] = [undefined, 0, undefined];
  const kill = () => {
    const browsers = batch.exitCode === null && batch.signalCode === null ? childrenOf(batch.pid) : [];
    if (!browsers.length) return;
    last = last === "browser" && random() < 0.7 ? "batch" : "browser";
    process.kill(last === "batch" ? batch.pid : browsers[Math.floor(random() * browsers.length)], "SIGKILL");
    killed[last]++;
  };
  desk.prepare(rows).answer = () => {
    if (desk.arrived.length < due) return;
    due = desk.arrived.length + 1 + (random() * 1.4 * rows) / (kills + slots * 2);
    if (random() < 0.3) kill();
    else setTimeout(kill, random() * 300);
  };
  for (;;) {
    batch = desk.start(["--slots", String(slots)]);
    const ended = await batch.ended;
    if (ended.status !== null) return { ...killed, ...ended };
  }
}

/** What is wrong with the account of a batch of numbered rows. */
export function audit(desk, rows) {
  const [results, names] = [desk.results(), desk.names()];
  const count = (row) => names.filter((name) => name === `n${row}`).length;
  const allowed = { done: [1], uncertain: [0, 1], failed: [0], skipped: [0], rejected: [] };
  return [
    ...(results.length === rows && results.every(({ row }, at) => row === at + 1)
      ? []
      : ["not every row has one result"]),
    ...results
      .filter(({ row, status }) => !allowed[status].includes(count(row)))
      .map(({ row, status }) => `row ${row} is ${status}, and arrived ${count(row)} times`),
    ...desk.arrived
      .filter(({ name, code }) => code !== `00${name.slice(1)}`)
      .map(({ name }) => `${name} has another's code`),
  ];
}
