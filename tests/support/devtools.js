// A way into a browser for the test alone: a debugging port that pillion never uses.
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import path from "node:path";

import WebSocket from "ws";

import { until } from "./world.js";

export async function evaluate(send, expression) {
  const { result, exceptionDetails } = await send("Runtime.evaluate", {
    expression,
    awaitPromise: true,
    returnByValue: true,
  });
  if (exceptionDetails) throw new Error(`${expression}: ${exceptionDetails.exception?.description}`);
  return result.value;
}

export class DevTools {
  #answers = new EventEmitter().setMaxListeners(0);
  #count = 0;

  /** Joins the browser that was started on the user-data folder `dir` with `--remote-debugging-port=0`. */
  async join(dir) {
    const portFile = path.join(dir, "DevToolsActivePort");
    const [port, address] = await until(
      () => fs.existsSync(portFile) && /^(\d+)\n(.+)/.exec(fs.readFileSync(portFile, "utf8"))?.slice(1),
    );
    this.socket = new WebSocket(`ws://127.0.0.1:${port}${address}`).on("error", () => {});
    this.socket.on("message", (text) => {
      const message = JSON.parse(text);
      this.#answers.emit(`${message.id ?? `${message.sessionId} ${message.method}`}`, message);
    });
    await once(this.socket, "open");
    return this;
  }

  async send(method, params = {}, sessionId = undefined) {
    const id = ++this.#count;
    this.socket.send(JSON.stringify({ id, method, params, sessionId }));
    const [{ result, error }] = await once(this.#answers, `${id}`, { signal: AbortSignal.timeout(20_000) });
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** Waits for the next event of this name in a session. */
  next(event, sessionId) {
    return once(this.#answers, `${sessionId} ${event}`, { signal: AbortSignal.timeout(20_000) });
  }

  async targets() {
    return (await this.send("Target.getTargets")).targetInfos;
  }

  /** The first target whose URL starts with `url`, once there is one. A page comes before its workers. */
  target(url) {
    return until(async () => {
      const found = (await this.targets()).filter((target) => target.url.startsWith(url));
      return found.find(({ type }) => type === "page") ?? found[0];
    }, `a target at ${url}`);
  }

  /** Runs `work` with a function that sends commands to the target at `url`. */
  async within(url, work) {
    const { sessionId } = await this.send("Target.attachToTarget", {
      targetId: (await this.target(url)).targetId,
      flatten: true,
    });
    try {
      return await work((method, params) => this.send(method, params, sessionId));
    } finally {
      await this.send("Target.detachFromTarget", { sessionId }).catch(() => {});
    }
  }

  evaluate(url, expression) {
    return this.within(url, (send) => evaluate(send, expression));
  }

  /** A function that evaluates in the target at `url`, for a test that does so often. */
  async stayIn(url) {
    const { sessionId } = await this.send("Target.attachToTarget", {
      targetId: (await this.target(url)).targetId,
      flatten: true,
    });
    return (expression) => evaluate((method, params) => this.send(method, params, sessionId), expression);
  }
}
