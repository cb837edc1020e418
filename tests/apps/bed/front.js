// The reverse proxy in front of an application. It keeps an access log, and makes chosen requests fail.
import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { WebSocket, WebSocketServer } from "ws";

/** The connection closes before the application has the request, or after it has answered. */
export const CUT_BEFORE = "cut before";
export const CUT_AFTER = "cut after";
/** The request goes on without its credentials, so the application answers as it does to a stranger. */
export const STRANGER = "stranger";

/** An entry of the log as one text, for patterns. */
export const textOf = ({ method, path, body }) => `${method} ${path} ${body}`;

const errorPage = (status) => {
  const title = `${status} ${http.STATUS_CODES[status]}`;
  return `<html><head><title>${title}</title></head><body><h1>${title}</h1></body></html>`;
};

export class Front {
  /** Each request, and each WebSocket message of the browser's with the method `WS`. */
  log = [];
  /** Gives an entry's fault, if any: an HTTP status to answer with, or one of the constants above. */
  faultOf = () => {};
  /** If set, it changes the text of each HTML page. */
  edit;
  /** The application's port, and the names of the cookies and headers that hold its sign-in. */
  behind = { port: 0, credentials: /^$/ };

  static async start(world) {
    const front = new Front();
    const server = http.createServer((request, response) =>
      front.#relay(request, response).catch(() => response.destroy()),
    );
    const sockets = new Set();
    server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
    server.on("upgrade", (...args) => front.#upgrade(...args));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address();
    const close = () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    };
    world.defer(close);
    front.url = `http://127.0.0.1:${port}`;
    /** Drops all connections, and refuses new ones for a time. */
    front.goDown = async (ms) => {
      close();
      await sleep(ms);
      await once(server.listen(port, "127.0.0.1"), "listening");
    };
    return front;
  }

  #note(fields) {
    const entry = { time: Date.now(), body: "", ...fields };
    entry.fault = this.faultOf(entry);
    this.log.push(entry);
    return entry;
  }

  #isCredential(cookie) {
    return this.behind.credentials.test(cookie.split("=")[0]);
  }

  #headersFor(request, { fault }) {
    // The log shows answers as text, so they must not be compressed.
    const { "accept-encoding": _, ...headers } = request.headers;
    if (fault !== STRANGER) return headers;
    headers.cookie &&= headers.cookie
      .split("; ")
      .filter((cookie) => !this.#isCredential(cookie))
      .join("; ");
    return Object.fromEntries(Object.entries(headers).filter(([name]) => !this.behind.credentials.test(name)));
  }

  async #relay(request, response) {
    const body = await buffer(request);
    const { method, url: path } = request;
    const entry = this.#note({ method, path, requestType: request.headers["content-type"], body: String(body) });
    response.on("close", () => (entry.ended = true));
    if (entry.fault === CUT_BEFORE) return response.destroy();
    if (typeof entry.fault === "number") {
      Object.assign(entry, { status: entry.fault, responseType: "text/html" });
      return response.writeHead(entry.fault, { "content-type": "text/html" }).end(errorPage(entry.fault));
    }

    const headers = { ...this.#headersFor(request, entry), connection: "close" };
    const onward = http.request({ host: "127.0.0.1", port: this.behind.port, method, path, headers, agent: false });
    response.on("close", () => onward.destroy());
    onward.on("error", () => response.destroy());
    const [answer] = await once(onward.end(body), "response");
    const { connection: _, ...answered } = answer.headers;
    Object.assign(entry, {
      status: answer.statusCode,
      location: answered.location,
      responseType: answered["content-type"],
      answer: "",
    });
    answer.on("data", (chunk) => (entry.answer += chunk.subarray(0, Math.max(0, 2000 - entry.answer.length))));
    answer.on("error", () => response.destroy());
    if (entry.fault === CUT_AFTER) return answer.on("end", () => response.destroy());
    // A stranger's new session must not replace the browser's own, which later requests use again.
    if (entry.fault === STRANGER && answered["set-cookie"])
      answered["set-cookie"] = answered["set-cookie"].filter((cookie) => !this.#isCredential(cookie));
    if (this.edit && /html/.test(entry.responseType)) {
      const { "content-length": _, ...others } = answered;
      return response.writeHead(answer.statusCode, others).end(this.edit(String(await buffer(answer))));
    }
    answer.pipe(response.writeHead(answer.statusCode, answered));
  }

  #upgrade(request, socket, head) {
    const path = request.url;
    const entry = this.#note({ method: "GET", path, ended: true });
    const headers = Object.entries(this.#headersFor(request, entry)).filter(
      ([name]) => !/^(sec-websocket-|connection$|upgrade$)/.test(name),
    );
    const protocols = request.headers["sec-websocket-protocol"]?.split(/, */);
    const far = new WebSocket(`ws://127.0.0.1:${this.behind.port}${path}`, protocols, {
      headers: Object.fromEntries(headers),
    });
    socket.on("error", () => far.terminate());
    socket.on("close", () => far.terminate());
    far.on("error", () => socket.destroy());
    far.on("open", () => {
      entry.status = 101;
      const server = new WebSocketServer({ noServer: true, handleProtocols: () => far.protocol || false });
      server.handleUpgrade(request, socket, head, (near) => this.#join(near, far, path));
    });
  }

  #join(near, far, path) {
    near.on("error", () => far.terminate());
    far.on("close", () => near.close());
    far.on("message", (data, binary) => near.send(data, { binary }));
    near.on("message", (data, binary) => {
      const { fault } = this.#note({ method: "WS", path, body: String(data), ended: true });
      if (fault !== CUT_BEFORE) far.send(data, { binary });
      if (fault === CUT_BEFORE || fault === CUT_AFTER) near.terminate();
    });
  }
}

/** An entry of the log for people to read, with the start of each body. */
export function describe(entry) {
  const start = (text) => JSON.stringify(text.slice(0, 400));
  const { method, path, requestType, body, fault, status, location, responseType, answer } = entry;
  const readable = answer && /json|plain|xml/.test(responseType) && !/html|svg/.test(responseType);
  return [
    `${method} ${path}`,
    requestType,
    body && start(body),
    method !== "WS" && `-> ${status ?? "no answer"}`,
    fault && `[fault: ${fault}]`,
    location && `location: ${location}`,
    responseType,
    readable && start(answer),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Whether an entry only fetched a script, a style, a picture or a font. */
export const isAsset = ({ method, path, responseType = "" }) =>
  method === "GET" &&
  (/javascript|css|image|font|wasm/.test(responseType) || /\.(js|css|svg|png|gif|ico|woff2?)(\?|$)/.test(path));
