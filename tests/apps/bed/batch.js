// Runs `pillion batch` into an application, and notes each row's status beside what became of the row.
//
// A batch is `async (app, id) => plan`, and its plan has:
//   open, steps  the flow, whose last step submits
//   rows         `cells` with a unique `key`, and for a row that is to go wrong, `invalid` with the reason, or `fault`
//   write        a pattern for a row's write
//   keys         reads the keys of the stored rows from the application's own data
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { Agent } from "../../support/agent.js";
import { CUT_AFTER, describe, isAsset, STRANGER, textOf } from "./front.js";
import { newId, Player } from "./play.js";

/** Leaves a sign-in in slot 0, for the batch to copy. */
async function signInSlot(world, app, front) {
  const agent = await Agent.start(world, { env: { PILLION_SLOT_PROFILE: "persistent" } });
  await new Player({ world, agent }, app, front).signIn();
  await agent.do("disconnect");
  await agent.close();
}

/** Gives each row's write its fault. A stranger stays one until the next row opens its form. */
function faultsOf(plan, front) {
  let stranger = false;
  return (entry) => {
    if (entry.method === "GET" && entry.path === plan.open) stranger = false;
    const row = plan.write.test(textOf(entry)) && plan.rows.find(({ cells }) => entry.body.includes(cells.key));
    stranger ||= row?.fault === STRANGER;
    entry.row = row?.cells?.key ?? (entry.path === plan.open ? undefined : front.log.at(-1)?.row);
    return stranger ? STRANGER : row?.fault;
  };
}

function kindOf({ invalid, fault }) {
  if (fault) return fault === STRANGER ? "signed out" : "failing";
  return invalid ? "invalid" : "valid";
}

export async function playBatch(world, app, front, batch) {
  const plan = await batch(app, newId());
  await signInSlot(world, app, front);
  const steps = [["navigate", { url: front.url + plan.open }], ...plan.steps].map(([tool, args]) => ({
    tool: tool.startsWith("form_") ? tool : `browser_${tool}`,
    args,
  }));
  world.write("flow.json", JSON.stringify({ version: 1, steps }));
  world.write("rows.jsonl", plan.rows.map(({ cells }) => JSON.stringify(cells)).join("\n"));

  const from = front.log.length;
  front.faultOf = faultsOf(plan, front);
  const options = ["--out", "out.jsonl", "--slots", "1", "--from-slot", "0", "--retries", "1"];
  const { status, stdout, stderr } = await world.start(["batch", "flow.json", "rows.jsonl", ...options]).ended;
  front.faultOf = () => {};
  assert.ok(status === 0 || status === 1, stdout + stderr);

  const lines = fs.readFileSync(path.join(world.dir, "out.jsonl"), "utf8").split("\n").filter(Boolean);
  const results = lines.map((line) => JSON.parse(line));
  const keys = await plan.keys();
  return plan.rows.map((row, at) => {
    const result = results.find(({ row }) => row === at + 1);
    const traffic = front.log.slice(from).filter((entry) => entry.row === row.cells.key && !isAsset(entry));
    const [kind, times] = [kindOf(row), keys.filter((key) => key === row.cells.key).length];
    const stores = kind === "valid" || row.fault === CUT_AFTER;
    const problem = [
      !result && `It has no result: ${stdout}${stderr}`,
      stores !== times > 0 && `It was ${times ? "" : "not "}stored, against its design.`,
      row.fault && !traffic.length && "Its write never came.",
    ].find(Boolean);
    return {
      name: `batch row ${at + 1}, ${row.invalid ?? row.fault ?? "valid"}`,
      kind,
      fault: row.fault,
      stored: times > 0,
      times,
      sent: traffic.length > 0,
      said: result?.status ?? "silent",
      replies: [JSON.stringify(result)],
      traffic: traffic.map(describe),
      problem,
    };
  });
}
