// An answer is in the logs when it is given and as it was given, whatever the agent then does with it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Agent } from "../support/agent.js";
import { openConsole, startConsole } from "../support/console.js";
import { startNewerClient } from "../support/newer-client.js";
import { filledIn, Person } from "../support/person.js";
import { startRoute } from "../support/routes.js";
import { Site } from "../support/site.js";
import { until, World } from "../support/world.js";

const PAY = { target: 'button "Pay"' };
const TILL = `<button onclick="saw.push('paid')">Pay</button>`;

const told = ({ decision, by, outcome, cause }) => [decision, by, outcome, cause].filter(Boolean).join(", ");
const answersIn = (world) =>
  world
    .log("browser-events")
    .filter(({ event }) => event === "answer")
    .map(told);
const clicksIn = (world) =>
  world
    .log("actions")
    .filter(({ tool }) => tool === "browser_click")
    .map(told);

test("an Approve that comes after its call has ended is recorded at once, and never as a denial", async (t) => {
  const env = { PILLION_MODE: "supervised" };
  async function start(by) {
    const context = await startRoute(by === "user" ? "extension" : "slot");
    t.after(() => context.world.close());
    if (by !== "console") {
      const { agent, person } = await Person.withAgent(context, env);
      return { ...context, agent, approve: () => person.answer(true) };
    }
    const { page, card, press } = await openConsole(context.world, (await startConsole(context.world)).url);
    const approve = () => press("Approve", card("Test agent"));
    return { ...context, agent: await Agent.start(context.world, { env }), approve, page, card };
  }
  async function run(by, { world, agent, approve, page, card }, till) {
    await agent.fails("APPROVAL_PENDING", "click", PAY);
    await approve();
    await until(() => answersIn(world).length, `the answer by the ${by}, before the agent's next call`);
    await agent.do("scroll", { direction: "down" });
    assert.deepEqual(
      [answersIn(world), clicksIn(world), await till.saw()],
      [
        [`approved, ${by}`],
        [
          "pending, policy, APPROVAL_PENDING, nobody had answered yet",
          `approved, ${by}, APPROVAL_DENIED, the agent went on to something else, and left the approval unused`,
        ],
        [],
      ],
    );
    if (!page) return;
    await card("Test agent").locator(".name").click();
    await page.getByText("left the approval unused").waitFor();
    assert.doesNotMatch(await page.innerText("#timeline"), /denied/i);
    assert.deepEqual(await page.locator("#timeline .fault").allInnerTexts(), ["Not done"]);
  }
  // Each waits half a minute for its call to end, so they all wait together.
  const runs = [];
  for (const by of ["user", "console", "client"]) {
    const context = await start(by);
    const till = context.site.page(TILL);
    await context.agent.open(till);
    runs.push(() => run(by, context, till));
  }
  await Promise.all(runs.map((run) => run()));
});

test("an answer that the agent comes for too late, or that comes too late, is recorded as it was given", async (t) => {
  const world = World.of(t);
  const [till, { ask }] = [(await Site.start(world)).page(TILL), await startConsole(world)];
  // A client of this revision has its call ended at once, and repeats it with the answer.
  const call = startNewerClient(world, { PILLION_MODE: "auto", PILLION_APPROVAL_TIMEOUT_S: "3" });
  const answer = async (control) => ask(`slots/0/${control}`, { question: (await ask("slots/0")).question.id });
  await call("navigate", { url: till.url });

  for (const [control, reply] of [
    ["approve", /the user approved, but/],
    ["deny", /the user said no/],
  ]) {
    await call("click", PAY);
    await answer(control);
    // Nothing announces that an approval has run out.
    await sleep(3100);
    assert.match((await call("wait_for_user", {})).content[0].text, reply);
  }

  const { requestState } = await call("click", PAY);
  await until(() => answersIn(world).length === 3, "the question's time to run out");
  await call("click", PAY, { requestState, inputResponses: { approval: filledIn(true) } });

  await call("click", PAY);
  await answer("approve");
  await till.ask("void document.querySelector('button').replaceWith(document.querySelector('button').cloneNode(true))");
  await call("wait_for_user", {});

  await call("click", PAY);
  await call("scroll", { direction: "down" });
  await until(() => answersIn(world).length === 6, "the last question's end");

  assert.deepEqual(answersIn(world), [
    "approved, console",
    "denied, console",
    "timeout, policy",
    "approved, client, the question was no longer open, so this did not count",
    "approved, console",
    "withdrawn, policy",
  ]);
  assert.deepEqual(
    clicksIn(world).filter((line) => !line.startsWith("pending")),
    [
      "approved, console, APPROVAL_DENIED, the approval ran out before the agent came back for it",
      "denied, console, APPROVAL_DENIED, a person said no",
      "timeout, policy, APPROVAL_DENIED, nobody answered in time",
      "void, policy, APPROVAL_DENIED, it was approved, but the page changed before it was done",
      "withdrawn, policy, APPROVAL_DENIED, the agent went on to something else before an answer came",
    ],
  );
  assert.deepEqual(await till.saw(), []);
});
