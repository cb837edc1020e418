// The proxy, and a plain CDP client for it.
import { EventEmitter, once } from "node:events";

import { WebSocket } from "ws";

import { PersonsBrowser } from "./browser.js";
import { Site } from "./site.js";
import { until } from "./world.js";

export async function startProxy(world, args = ["--port", "0"], env = {}) {
  const child = world.start(["proxy", ...args], env);
  const url = await until(() => /^(.+)\n/.exec(child.said.stdout)?.[1], `the proxy to start`).catch((error) => {
    throw new Error(`${error.message}: ${child.said.stderr}`);
  });
  const ask = async (path, body, method = body ? "POST" : "GET") => {
    const response = await fetch(url + path, { method, body: body && JSON.stringify(body) });
    const text = await response.text();
    return { status: response.status, body: /^[[{]/.test(text) ? JSON.parse(text) : text };
  };
  return { child, url, ws: `${url.replace("http", "ws")}/devtools/browser`, ask };
}

/** The person's browser, signed in to the site and showing a page of their own, with a proxy into it. */
export async function startShared(world, env = {}) {
  const site = await Site.start(world);
  const cookie = { "set-cookie": "login=ada; HttpOnly" };
  const own = site.page("<h1>Private</h1>", { title: "Private", headers: cookie });
  const browser = await PersonsBrowser.start(world, { url: own.url });
  await own.ask("1");
  const front = async () => (await browser.tabs()).find(({ active }) => active).url;
  return { world, site, own, browser, front, proxy: await startProxy(world, undefined, env) };
}

export class Cdp extends EventEmitter {
  /** The text of every message so far. */
  heard = [];
  #count = 0;

  static async connect(world, url) {
    const client = Object.assign(new Cdp(), { socket: new WebSocket(url) });
    client.closed = new Promise((resolve) => client.socket.on("close", (_, reason) => resolve(String(reason))));
    client.socket.on("message", (text) => {
      const message = JSON.parse(text);
      client.heard.push(String(text));
      client.emit(message.id ?? message.method, message.id ? message : message.params);
    });
    await once(client.socket, "open");
    client.socket.on("error", () => {});
    world.defer(() => client.socket.terminate());
    return client;
  }

  /** Resolves to the result, or to `{ error }` with its message. */
  async send(method, params = {}, sessionId = undefined) {
    const id = ++this.#count;
    this.socket.send(JSON.stringify({ id, method, params, sessionId }));
    const [{ result, error }] = await once(this, id, { signal: AbortSignal.timeout(30_000) });
    return result ?? { error: error.message };
  }

  /** Opens a page of the test site, and attaches to it. */
  async open(page) {
    const { targetId, error } = await this.send("Target.createTarget", { url: page.url });
    if (error) throw new Error(error);
    const { sessionId } = await this.send("Target.attachToTarget", { targetId, flatten: true });
    await page.ask?.("1");
    const send = (method, params) => this.send(method, params, sessionId);
    const evaluate = async (expression) => {
      const answer = await send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
      return answer.result ? answer.result.value : answer;
    };
    return { targetId, sessionId, send, evaluate };
  }
}
