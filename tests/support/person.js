// The person who is asked: in the extension's popup, at the console for an attached browser, or else through the MCP client.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";

import { Agent } from "./agent.js";
import { startConsole } from "./console.js";
import { until } from "./world.js";

/** What a client sends once its user has filled in an approval's form. */
export const filledIn = (approve, more) => ({ action: "accept", content: { approve, ...more } });

/** An agent's question, and the answer to it, through the console's API. */
async function atConsole(world, agent) {
  const { ask } = await (world.console ??= startConsole(world));
  const status = async () => (await ask("fleet")).agents.find(({ holder }) => holder.pid === agent.pid);
  return {
    async question() {
      const question = (await status())?.question;
      return question ? [question.title, ...question.lines, ...question.offers].join("\n") : "";
    },
    async answer(yes, { offer, note }) {
      const { id, question } = await status();
      const more = { note, offer: offer && question.offers.indexOf(offer) };
      await ask(`agents/${id}/${yes ? "approve" : "deny"}`, { question: question.id, ...more });
      await until(async () => (await status())?.question?.id !== question.id, "the question to close");
    },
  };
}

export class Person {
  /** Where they read and answer, unless that is in the MCP client. */
  #screen;
  #forms = [];
  #events = new EventEmitter();

  /** Starts an agent whose questions come to this person. */
  static async withAgent({ world, browser, consenting }, env) {
    const person = new Person();
    person.#screen = person.popup = await browser?.popup();
    const elicit = ({ params }, { signal }) =>
      new Promise((answer) => {
        const form = { text: params.message, fields: params.requestedSchema.properties, answer };
        person.#forms.push(form);
        signal.addEventListener("abort", () => (person.#forms = person.#forms.filter((other) => other !== form)));
        person.#events.emit("asked");
      });
    const agent = await Agent.start(world, { env, elicit });
    if (consenting) {
      await consenting.answer(true, () => agent.do("connect"));
      person.#screen = await atConsole(world, agent);
    }
    return { person, agent };
  }

  /** The text of the open question, or "". */
  async sees() {
    return this.#screen ? this.#screen.question() : (this.#forms[0]?.text ?? "");
  }

  async question() {
    if (!this.#screen && !this.#forms.length)
      await once(this.#events, "asked", { signal: AbortSignal.timeout(20_000) });
    return until(() => this.sees(), "a question");
  }

  /** Answers the open question, and returns its text. `offer` is the label of a wider yes. */
  async answer(yes, { offer, note } = {}) {
    const text = await this.question();
    if (this.#screen) await this.#screen.answer(yes, { offer, note });
    else {
      const { fields, answer } = this.#forms.shift();
      const taken = Object.keys(fields).filter((name) => fields[name].title === offer);
      assert.equal(taken.length, offer ? 1 : 0, `the form does not offer ${offer}`);
      answer(filledIn(yes, { ...(note && { note }), ...Object.fromEntries(taken.map((name) => [name, true])) }));
    }
    return text;
  }

  /** Gives this answer to every question while `work` runs. Returns its result, and the questions. */
  async during(work, yes) {
    let over = false;
    const [result, questions] = [work.finally(() => (over = true)), []];
    result.catch(() => {});
    while ((await until(async () => over || this.sees(), "the work to end", 60_000)) !== true)
      questions.push(await this.answer(yes));
    return { result: await result, questions };
  }
}

/** An agent in mode `supervised`, on a page with this HTML, and the person whom it asks. `load` takes it to another. */
export async function startAsking(context, html, env = {}) {
  const { person, agent } = await Person.withAgent(context, { PILLION_MODE: "supervised", ...env });
  context.t.after(() => agent.close());
  const page = context.site.page(html);
  await agent.open(page);
  const asked = async (yes, tool, args) => {
    const { result, questions } = await person.during(agent.attempt(tool, args), yes);
    return { ...result, questions };
  };
  return { person, agent, page, asked, load: (other) => agent.open(context.site.page(other)) };
}
