// The person who is asked: in the extension's popup, or, for a slot with no window, through the MCP client.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";

import { Agent } from "./agent.js";
import { until } from "./world.js";

/** What a client sends once its user has filled in an approval's form. */
export const filledIn = (approve, more) => ({ action: "accept", content: { approve, ...more } });

export class Person {
  #forms = [];
  #events = new EventEmitter();

  /** Starts an agent whose questions come to this person. */
  static async withAgent({ world, browser }, env) {
    const person = new Person();
    person.popup = await browser?.popup();
    const elicit = ({ params }, { signal }) =>
      new Promise((answer) => {
        const form = { text: params.message, fields: params.requestedSchema.properties, answer };
        person.#forms.push(form);
        signal.addEventListener("abort", () => (person.#forms = person.#forms.filter((other) => other !== form)));
        person.#events.emit("asked");
      });
    return { person, agent: await Agent.start(world, { env, elicit }) };
  }

  /** The text of the open question, or "". */
  async sees() {
    return this.popup ? this.popup.question() : (this.#forms[0]?.text ?? "");
  }

  async question() {
    if (!this.popup && !this.#forms.length) await once(this.#events, "asked", { signal: AbortSignal.timeout(20_000) });
    return until(() => this.sees(), "a question");
  }

  /** Answers the open question, and returns its text. `offer` is the label of a wider yes. */
  async answer(yes, { offer, note } = {}) {
    const text = await this.question();
    if (this.popup) await this.popup.answer(yes, { offer, note });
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
