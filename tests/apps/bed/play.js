// Plays one case through MCP, and notes what happened beside what pillion said of it.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

import { closeTabs } from "../../support/routes.js";
import { until } from "../../support/world.js";
import { describe, isAsset, STRANGER, textOf } from "./front.js";

/** How long after an action its write may still start, unless the application names its own `delay`. */
const DELAY = 500;

export const newId = () => `k${randomBytes(3).toString("hex")}`;

const within = (patience, look) => until(look, "", patience).catch(() => false);

export class Player {
  #signedIn = false;
  /** The path that is still open. An application that is slow to load has `tidy` steps, and keeps its tab. */
  #showing;

  constructor({ world, agent }, app, front) {
    Object.assign(this, { world, agent, app, front });
  }

  /** Opens a path in a new tab, so that no question of the page before is in the way. */
  async open(path) {
    this.#showing = undefined;
    await closeTabs(this.agent);
    await this.agent.do("navigate", { url: this.front.url + path });
  }

  async #take(steps = []) {
    for (const step of steps) await (typeof step === "function" ? step() : this.agent.do(...step));
  }

  async signIn() {
    await this.open(this.app.signIn.open);
    await this.#take(this.app.signIn.steps);
    this.#signedIn = true;
  }

  #trail(name) {
    return fs.existsSync(path.join(this.world.home, "logs", `${name}.jsonl`)) ? this.world.log(name) : [];
  }

  /** Gives a function that tells what pillion has said of writes since now, in order. */
  #listen() {
    const [actions, events] = [this.#trail("actions").length, this.#trail("browser-events").length];
    const [replies, printed] = [this.agent.transcript.length, this.agent.log.length];
    return () => {
      const lines = [...this.#trail("actions").slice(actions), ...this.#trail("browser-events").slice(events)];
      const evidence = [...this.agent.log.slice(printed).matchAll(/ evidence=(\{.*\})\n/g)].at(-1);
      return {
        words: lines.filter(({ result }) => result).map(({ result, request, cause }) => ({ result, request, cause })),
        replies: this.agent.transcript.slice(replies),
        evidence: evidence && JSON.parse(evidence[1]),
      };
    };
  }

  async #prepare(plan) {
    if (!this.#signedIn) await this.signIn();
    if (this.#showing !== plan.open) {
      await this.open(plan.open);
      await this.#take(this.app.loaded);
    }
    this.#showing = undefined;
    await this.#take(plan.steps);
    // What is left to tell of those steps is told now, and not with the last call.
    await this.agent.attempt("wait", { sleep_ms: 1 });
  }

  async #breakWrites({ kind, fault }, isWrite) {
    this.front.faultOf = (entry) => (isWrite(entry) ? fault : undefined);
    if (kind !== "signed out") return;
    if (this.app.endSession) {
      this.#signedIn = false;
      await this.app.endSession();
    } else this.front.faultOf = () => STRANGER;
  }

  async #play(one) {
    const { app, agent, front } = this;
    const plan = { write: app.writes, stored: () => false, ...(await one.chore(app, newId())) };
    const isWrite = (entry) => plan.write.test(textOf(entry));
    const first = front.log.length;
    await this.#prepare(plan);
    assert.ok(!(await plan.stored()), "It was stored before the last call.");

    await this.#breakWrites(one, isWrite);
    const [from, heard] = [front.log.length, this.#listen()];
    const writes = () => front.log.slice(from).filter(isWrite);
    const lastCall = agent.transcript.length;
    const reply = await agent.attempt(...plan.submit);
    const mustSend = !["held back", "read"].includes(one.kind);
    await within(mustSend ? 10_000 : (app.delay ?? DELAY), () => writes().length);
    await until(() => writes().every(({ ended }) => ended), "the answer to the write");
    if (one.stores) await within(10_000, plan.stored);
    // A write that ended after the reply is told in this one.
    await agent.attempt("wait", { sleep_ms: 150 });

    const [stored, sent] = [Boolean(await plan.stored()), writes().length > 0];
    const traffic = front.log.slice(from).filter((entry) => !isAsset(entry));
    const problem = [
      /^(TARGET_|STALE_|NOT_ACTIONABLE|INVALID_ARGUMENT)/.test(reply.text) && "The last call could not act.",
      stored !== one.stores && `It was ${stored ? "" : "not "}stored, against its design.`,
      mustSend && !sent && "Its write never came.",
      !mustSend && sent && "It wrote, against its design.",
    ].find(Boolean);
    const writeTimes = writes().map(({ time }) => time);
    // An application may sync each step of a chore, such as the account that a transaction needs.
    const stepWrites = app.storesSteps ? front.log.slice(first, from).filter(isWrite) : [];
    const stepTimes = stepWrites.map(({ time }) => time);
    const played = {
      stored,
      sent,
      lastCall,
      writeTimes,
      stepTimes,
      ...heard(),
      traffic: traffic.map(describe),
      problem,
    };
    if (app.tidy && !problem && one.kind !== "signed out") {
      await this.#take(app.tidy);
      this.#showing = plan.open;
    }
    return played;
  }

  async play(one) {
    const started = Date.now();
    const played = await this.#play(one).catch(async (error) => ({
      problem: error.message,
      replies: [(await this.agent.attempt("read_page")).text],
    }));
    // With its fault lifted, the page could send the write again.
    if (!this.#showing) await closeTabs(this.agent);
    this.front.faultOf = () => {};
    const { name, kind, fault } = one;
    const [first, said] = [0, -1].map((at) => played.words?.at(at)?.result ?? "silent");
    return { name, kind, fault, first, said, ...played, ms: Date.now() - started };
  }
}
