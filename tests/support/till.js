// A server that takes a payment and then drops the connection, with no answer.
import { execFileSync } from "node:child_process";
import { createHash, createPublicKey } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import http2 from "node:http2";
import path from "node:path";

/** The world's one certificate. `trusting` is the flag with which Chromium takes it for good. */
export function selfSigned(world) {
  const files = ["key.pem", "cert.pem"].map((name) => path.join(world.dir, name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=shop.test";
  if (!fs.existsSync(files[0]))
    execFileSync("openssl", [...request.split(" "), "-keyout", files[0], "-out", files[1]], { stdio: "ignore" });
  const [key, cert] = files.map((file) => fs.readFileSync(file));
  const publicKey = createPublicKey(key).export({ type: "spki", format: "der" });
  const hash = createHash("sha256").update(publicKey).digest("base64");
  return { key, cert, trusting: `--ignore-certificate-errors-spki-list=${hash}` };
}

/**
 * `page` is served at `url`, and `files` by their paths. With `secure`, the server offers HTTP/2 as well. It answers a payment
 * only if it has taken the same one before, as one that is sent again would find it.
 */
export async function startTill(world, page, { secure = false, files = {} } = {}) {
  const [payments, sockets] = [[], new Set()];
  async function serve(request, response) {
    const body = Buffer.concat(await request.toArray()).toString();
    const isNew = request.method === "POST" && !payments.includes(body);
    if (request.method === "POST") payments.push(body);
    if (isNew) return [...sockets].find(({ remotePort }) => remotePort === request.socket.remotePort).destroy();
    const type = request.url.endsWith(".js") ? "text/javascript" : "text/html";
    response.writeHead(200, { "content-type": type });
    response.end(request.method === "POST" ? "Thanks" : (files[request.url] ?? page));
  }
  const server = secure
    ? http2.createSecureServer({ ...selfSigned(world), allowHTTP1: true }, serve)
    : http.createServer(serve);
  server.on("connection", (socket) => sockets.add(socket)).listen(0, "127.0.0.1");
  await once(server, "listening");
  world.defer(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  return { url: `${secure ? "https" : "http"}://127.0.0.1:${server.address().port}/`, payments };
}
