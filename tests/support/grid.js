// A hub with nodes on loopback: Selenium's own if there is a jar of it, and otherwise a stand-in.
// Each node runs one browser at a time, and has a folder of its own for temporary files.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";

import { startChromedriver } from "./remote.js";
import { descendantsOf, findBrowser, isAlive, until } from "./world.js";

export const SELENIUM_JAR = process.env.PILLION_TEST_SELENIUM_JAR;

/** Without a UTF-8 locale, a node refuses a file whose name is not ASCII. */
const LANG = "C.UTF-8";

function folderOf(world, name) {
  const folder = path.join(world.dir, name);
  fs.mkdirSync(folder);
  return folder;
}

/** Ends a process with all that it has started, as when its machine fails. */
function killWhole(root) {
  if (!isAlive(root)) return;
  for (const pid of [root, ...descendantsOf(root)]) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has ended with its parent.
    }
  }
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

async function startSelenium(world, count) {
  const [port, publish, subscribe, ...nodePorts] = await freePorts(3 + count);
  const url = `http://127.0.0.1:${port}`;
  const env = { ...world.env, LANG, SE_OFFLINE: "true", SE_AVOID_STATS: "true" };
  const start = (role, folder, port, more) => {
    const common = `--host 127.0.0.1 --port ${port} --tracing false
      --publish-events tcp://127.0.0.1:${publish} --subscribe-events tcp://127.0.0.1:${subscribe}`.split(/\s+/);
    const java = [`-Djava.io.tmpdir=${folder}`, `-Duser.home=${folder}`, "-jar", SELENIUM_JAR];
    const { pid } = world.spawn("java", [...java, role, ...common, ...more], { env: { ...env, TMPDIR: folder } });
    world.defer(() => killWhole(pid));
    return { folder, kill: () => killWhole(pid) };
  };
  start("hub", folderOf(world, "hub"), port, []);
  const stereotype = { browserName: "chrome", "goog:chromeOptions": { binary: findBrowser() } };
  const driver = env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, "chromedriver"))
    .find(fs.existsSync);
  const config = world.write(
    "node.toml",
    `[node]
detect-drivers = false
selenium-manager = false
max-sessions = 1
grid-url = "${url}"

[[node.driver-configuration]]
display-name = "Chromium"
max-sessions = 1
webdriver-executable = ${JSON.stringify(driver)}
stereotype = '${JSON.stringify(stereotype)}'
`,
  );
  const nodes = nodePorts.map((port, at) => start("node", folderOf(world, `node-${at}`), port, ["--config", config]));
  const countUp = async () => {
    const status = await fetch(`${url}/status`).then(
      (answer) => answer.json(),
      () => undefined,
    );
    return status?.value.nodes.filter(({ availability }) => availability === "UP").length;
  };
  await until(async () => (await countUp()) === count, "the nodes to register", 120_000);
  return { url, nodes };
}

/**
 * Its nodes are real chromedrivers. It queues a request while no node is free, and relays each browser's socket. Once a
 * node has died, it answers HTTP 500 for that session, and leaves the client's socket open.
 */
async function startStandIn(world, count) {
  const nodes = [];
  for (let at = 0; at < count; at++) {
    const folder = folderOf(world, `node-${at}`);
    const { process, url } = await startChromedriver(world, { ...world.env, LANG, TMPDIR: folder });
    nodes.push({ folder, url, pid: process.pid, isTaken: false, kill: () => killWhole(process.pid) });
  }
  const [sessions, queue] = [new Map(), []];
  const serveQueue = () => {
    const node = nodes.find(({ isTaken, pid }) => !isTaken && isAlive(pid));
    if (node && queue.length) queue.shift()(Object.assign(node, { isTaken: true }));
  };
  const sessionOf = ({ url }) => sessions.get(url.split("/")[2]);

  async function answer(request) {
    const body = Buffer.concat(await request.toArray());
    const isNew = request.url === "/session";
    const node = isNew ? await new Promise((take) => (queue.push(take), serveQueue())) : sessionOf(request)?.node;
    if (!node) return [404, { error: "unknown command" }];
    const reply = await fetch(node.url + request.url, { method: request.method, body: body.length ? body : undefined });
    const { value } = await reply.json();
    if (isNew) {
      const { port } = new URL(`http://${value.capabilities["goog:chromeOptions"].debuggerAddress}`);
      const version = await (await fetch(`http://127.0.0.1:${port}/json/version`)).json();
      sessions.set(value.sessionId, { node, socket: new URL(version.webSocketDebuggerUrl) });
      value.capabilities = { "se:cdp": `ws://${request.headers.host}/session/${value.sessionId}/se/cdp` };
    }
    if (request.method === "DELETE") {
      node.isTaken = false;
      serveQueue();
    }
    return [reply.status, value];
  }

  const server = http.createServer(async (request, response) => {
    const [status, value] = await answer(request).catch(({ message }) => [500, { error: "unknown error", message }]);
    response.writeHead(status).end(JSON.stringify({ value }));
  });
  server.on("upgrade", (request, client) => {
    const { port, pathname } = sessionOf(request).socket;
    const browser = net.connect(port, "127.0.0.1").on("error", () => {});
    const headers = Object.entries(request.headers).map((pair) => `${pair.join(": ")}\r\n`);
    browser.write(`GET ${pathname} HTTP/1.1\r\n${headers.join("")}\r\n`);
    client
      .on("error", () => {})
      .pipe(browser)
      .pipe(client, { end: false });
    world.defer(() => client.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.defer(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, nodes };
}

/** Gives the hub's `url`, and `nodes`, each with its `folder` and a function to `kill` it. */
export const startGrid = (world, count) => (SELENIUM_JAR ? startSelenium : startStandIn)(world, count);
