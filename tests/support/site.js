// A loopback site whose pages tests write inline. Each page can be asked what it saw, by a way of its own.
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

import { WebSocketServer } from "ws";

import { ROOT, until } from "./world.js";

/** `saw` is the page's own record. The socket evaluates what the test asks. */
const WITNESS = `<script>
  const saw = [];
  (function connect() { const socket = new WebSocket("ws://" + location.host + location.pathname);
    addEventListener("pagehide", () => socket.close());
    // Firefox closes a page's sockets at the start of a navigation, also of one that does not replace the page.
    socket.onopen = () => (socket.onclose = ({ code }) => code === 1001 && setTimeout(connect, 100));
    socket.onmessage = async ({ data }) => {
      const { id, code } = JSON.parse(data);
      try { socket.send(JSON.stringify({ id, value: await (0, eval)(code) })); }
      catch (error) { socket.send(JSON.stringify({ id, error: String(error) })); }
    }; })();
</script>`;

const TYPES = {
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".html": "text/html",
};

/** A port of this machine on which nothing listens. */
export async function closedPort() {
  const server = http.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return port;
}

export class Site {
  /** Every request so far: its method, path, query and body. */
  requests = [];
  #handlers = new Map();
  #sockets = new Map();
  #answers = new EventEmitter();
  #count = 0;

  static async start(world) {
    const site = new Site();
    const server = http.createServer((request, response) => site.#serve(request, response)).listen(0, "127.0.0.1");
    const sockets = new WebSocketServer({ server }).on("connection", (socket, request) => {
      site.#sockets.set(request.url, socket);
      socket.on("error", () => {});
      socket.on("message", (text) => site.#answers.emit(JSON.parse(text).id, JSON.parse(text)));
    });
    await once(server, "listening");
    site.port = server.address().port;
    world.defer(() => {
      for (const socket of sockets.clients) socket.terminate();
      server.close();
      server.closeAllConnections();
    });
    return site;
  }

  async #serve(request, response) {
    const { pathname, search } = new URL(request.url, "http://site");
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const seen = { method: request.method, path: pathname, query: search, body, headers: request.headers };
    this.requests.push(seen);
    const file = /^\/(node_modules|target\/pages)\//.test(pathname) && path.join(ROOT, pathname);
    if (file && fs.existsSync(file)) {
      response.writeHead(200, {
        "content-type": `${TYPES[path.extname(file)] ?? "application/octet-stream"}; charset=utf-8`,
      });
      return fs.createReadStream(file).pipe(response);
    }
    const handler = this.#handlers.get(pathname);
    return handler ? handler(seen, response) : response.writeHead(404).end();
  }

  /** Whether a WebSocket has ever been opened at this path. */
  hasSocket(at) {
    return this.#sockets.has(at);
  }

  /** Serves a new path with `handler`. Another `host`, such as `b.test`, is another site. */
  route(handler, { host = "127.0.0.1" } = {}) {
    const at = `/p${++this.#count}`;
    this.#handlers.set(at, handler);
    const requests = () => this.requests.filter((request) => request.path === at);
    return { url: `http://${host}:${this.port}${at}`, path: at, requests };
  }

  /** Serves a page. `html` may be a function of the request. */
  page(html, { headers = {}, title = "Test page", status = 200, ...where } = {}) {
    const route = this.route((request, response) => {
      response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers });
      response.end(
        `<!doctype html><title>${title}</title>${WITNESS}${typeof html === "function" ? html(request) : html}`,
      );
    }, where);
    /** Runs code that may freeze or end the page before an answer has left it. */
    const tell = async (code) => {
      const socket = await until(
        () => this.#sockets.get(route.path)?.readyState === 1 && this.#sockets.get(route.path),
        `${route.url} to load`,
      );
      const id = `q${++this.#count}`;
      socket.send(JSON.stringify({ id, code }));
      return id;
    };
    const ask = async (code) => {
      const answer = once(this.#answers, await tell(code), { signal: AbortSignal.timeout(20_000) });
      const [{ value, error }] = await answer.catch(() => [{ error: "the page did not answer" }]);
      if (error) throw new Error(`${code}: ${error}`);
      return value;
    };
    return {
      ...route,
      ask,
      tell,
      saw: () => ask("saw"),
      isOpen: () => this.#sockets.get(route.path)?.readyState === 1,
    };
  }

  /** Serves a path that answers only once the test calls `release`. */
  gate(body = "ok", headers = { "content-type": "text/html" }) {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const route = this.route((_, response) => released.then(() => response.writeHead(200, headers).end(body)));
    return { ...route, release, reached: () => until(() => route.requests().length, `a request for ${route.url}`) };
  }

  /** Serves a path that takes `ms` to answer. */
  slow(ms, body = "ok") {
    return this.route((_, response) =>
      setTimeout(() => response.writeHead(200, { "content-type": "text/html" }).end(body), ms),
    );
  }
}
