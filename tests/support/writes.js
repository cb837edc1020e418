// Pages whose controls write with no word that says so, and a server that notes what arrives.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { WebSocketServer } from "ws";

import { until } from "./world.js";

export const GO = { target: "css=#go" };

/** An address that takes writes. `rest` follows in its query, since only the path picks the route. */
export function api(site, rest = "", host = "127.0.0.1") {
  const headers = { "content-type": "application/json", "access-control-allow-origin": "*" };
  const route = site.route((_, response) => response.writeHead(200, headers).end(`{"ok":true}`), { host });
  const writes = () => route.requests().filter(({ method }) => !/GET|OPTIONS/.test(method));
  return { url: route.url + rest, path: route.path + rest, writes };
}

export async function socketServer(world) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  world.defer(() => server.close());
  await once(server, "listening");
  const messages = [];
  server.on("connection", (socket) => socket.on("message", (text) => messages.push(String(text))));
  return { url: `ws://127.0.0.1:${server.address().port}/live`, messages };
}

export const post = (url, body = `{"stato":"chiuso"}`, method = "POST") =>
  `fetch('${url}', { method: '${method}', body: ${JSON.stringify(body).replaceAll("'", "\\'")} })`;

/** Its name is in a language that no word list has. */
export const button = (code) => `<button id="go">Avanti</button><script>go.onclick = async () => { ${code} }</script>`;

export const scriptAt = (site, code) =>
  site.route((_, response) => response.writeHead(200, { "content-type": "text/javascript" }).end(code)).path;

/** As a hold ends, the page's answer to the test may be dropped too, and has to be asked for again. */
export const sawSoFar = (page) => Promise.race([page.saw().catch(() => []), sleep(1000, [])]);
/** Resolves once the page has seen its request fail or succeed. */
export const ended = (page) => until(async () => (await sawSoFar(page)).length, "the page's request to end");
export const noting = (request) => `${request}.then(() => saw.push("ok"), () => saw.push("failed"))`;
