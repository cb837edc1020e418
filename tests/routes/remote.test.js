// Browsers elsewhere: a plain CDP URL, chromedriver, and a Grid in front of that.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { Desk } from "../support/batch.js";
import { startChromedriver, startDebuggable } from "../support/remote.js";
import { descendantsOf, isAlive, until, World } from "../support/world.js";

const PASSWORD = "p@ss/w0rd-9";

async function signUp(agent, desk, name) {
  assert.match(await agent.do("connect", { via: "remote" }), /Connected to the remote browser/);
  await agent.open(desk.form);
  assert.match(await agent.do("type", { target: "label=Name", text: name, submit: true }), /Thanks/);
}

/** As a Grid does it: behind TLS and a password, with the socket relayed and named by an inner address. */
async function startGrid(world, driver) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(world.dir, name));
  const subject = "-subj /CN=grid -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
  execFileSync(
    "openssl",
    [...`req -x509 -newkey rsa:2048 -nodes ${subject}`.split(" "), "-keyout", key, "-out", cert],
    { stdio: "ignore" },
  );
  const [seen, sockets] = [[], new Map()];
  const isKnown = ({ headers }) => headers.authorization === `Basic ${btoa(`me:${PASSWORD}`)}`;
  const server = https.createServer(
    { key: fs.readFileSync(key), cert: fs.readFileSync(cert) },
    async (request, response) => {
      if (!isKnown(request)) return response.writeHead(401).end(`Wrong password in ${request.headers.authorization}`);
      const [at, body] = [request.url.replace("/wd/hub", ""), Buffer.concat(await request.toArray())];
      seen.push(`${request.method} ${at.replace(/[\da-f]{32}/, "ID")}`);
      const answer = await fetch(driver.url + at, { method: request.method, body: body.length ? body : undefined });
      const { value } = await answer.json();
      if (value?.sessionId) {
        const version = await fetch(
          `http://${value.capabilities["goog:chromeOptions"].debuggerAddress.replace("localhost", "127.0.0.1")}/json/version`,
        );
        sockets.set(`/session/${value.sessionId}/se/cdp`, new URL((await version.json()).webSocketDebuggerUrl));
        value.capabilities = { "se:cdp": `ws://node.invalid:4444/session/${value.sessionId}/se/cdp` };
      }
      response.writeHead(answer.status).end(JSON.stringify({ value }));
    },
  );
  server.on("upgrade", (request, socket) => {
    if (!isKnown(request)) return socket.destroy();
    const { port, pathname } = sockets.get(request.url);
    const browser = net.connect(port, "127.0.0.1").on("error", () => socket.destroy());
    browser.write(
      `GET ${pathname} HTTP/1.1\r\n${Object.entries(request.headers)
        .map((pair) => `${pair.join(": ")}\r\n`)
        .join("")}\r\n`,
    );
    socket
      .on("error", () => {})
      .pipe(browser)
      .pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.defer(() => server.close().closeAllConnections());
  return {
    seen,
    cert,
    url: (password) => `https://me:${encodeURIComponent(password)}@127.0.0.1:${server.address().port}/wd/hub`,
  };
}

test("on a CDP URL the agent has its own tabs, no files cross, and the browser stays", async (t) => {
  const desk = await Desk.of(t);
  const { world, site } = desk;
  const theirs = site.page("Someone else's");
  const browser = await startDebuggable(world, { url: theirs.url });
  const pages = async () => (await browser.targets()).filter(({ type }) => type === "page").map(({ url }) => url);
  const file = site.route((_, response) =>
    response.writeHead(200, { "content-disposition": "attachment; filename=a.txt" }).end("A"),
  );
  for (const url of [browser.socket.url, `http://${new URL(browser.socket.url).host}`]) {
    const agent = await Agent.start(world, { env: { PILLION_REMOTE_URL: url, PILLION_UPLOAD_DIRS: world.dir } });
    await signUp(agent, desk, url);
    assert.equal((await agent.do("tabs")).match(/^tab /gm).length, 1);
    await agent.open(site.page(`<input type="file" aria-label="File"><a href="${file.url}">Get</a>`));
    await agent.fails("UNSUPPORTED", "upload", { target: "label=File", paths: [world.write("a.txt", "A")] });
    assert.match(await agent.do("click", { target: "link" }), /on the remote browser's machine/);
    await agent.do("disconnect");
    assert.deepEqual([desk.names().at(-1), await pages()], [url, [theirs.url]]);
  }
  assert.ok(!fs.existsSync(path.join(world.home, "downloads")));
});

test("on chromedriver a session is made and deleted, for an agent and for each worker of a batch", async (t) => {
  const desk = await Desk.of(t);
  const driver = await startChromedriver(desk.world);
  Object.assign(desk.world.env, { PILLION_VIA: "remote", PILLION_REMOTE_URL: driver.url });
  const sessions = async () => (await (await fetch(`${driver.url}/sessions`)).json()).value.length;
  const agent = await Agent.start(desk.world);
  await signUp(agent, desk, "Ada");
  const processes = descendantsOf(driver.process.pid);
  assert.equal(await sessions(), 1);
  await agent.close();
  await until(() => !processes.some(isAlive), "the session's browser to end");

  const { status, said } = await desk.prepare(4).run(["--slots", "2"]);
  assert.deepEqual([status, desk.names().sort(), await sessions()], [0, ["Ada", "n1", "n2", "n3", "n4"], 0], said);
});

test("a Grid is first asked for a browser that it has, since it would queue a request for any other", async (t) => {
  const world = World.of(t);
  const asked = [];
  const server = http.createServer(async (request, response) => {
    const nodes = [{ slots: [{ stereotype: { browserName: "firefox" } }] }];
    if (request.url !== "/session") return response.end(JSON.stringify({ value: { nodes } }));
    asked.push(JSON.parse(Buffer.concat(await request.toArray())).capabilities.alwaysMatch.browserName);
    response.writeHead(500).end(JSON.stringify({ value: { message: "Refused" } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.defer(() => server.close().closeAllConnections());
  const env = { PILLION_BROWSER: "", PILLION_REMOTE_URL: `http://127.0.0.1:${server.address().port}` };
  await (await Agent.start(world, { env })).fails("BROWSER_UNAVAILABLE", "connect", { via: "remote" });
  assert.deepEqual(asked, ["firefox", "chrome"]);
});

test("a Grid's session is kept alive, and its password is shown nowhere", async (t) => {
  const desk = await Desk.of(t);
  const { world } = desk;
  const grid = await startGrid(world, await startChromedriver(world));
  const shown = [["config", "set", "remote_url", grid.url(PASSWORD)], ["config"], ["config", "get", "remote_url"]].map(
    (args) => world.pillion(args).stdout,
  );
  const agent = await Agent.start(world, { env: { SSL_CERT_FILE: grid.cert, PILLION_LOG: "trace" } });
  await signUp(agent, desk, "Ada");
  await agent.do("runtime_status");
  await agent.do("disconnect");
  assert.deepEqual(
    [desk.names(), grid.seen],
    [["Ada"], ["GET /json/version", "POST /session", "GET /session/ID/timeouts", "DELETE /session/ID"]],
  );

  const failures = [
    [{}, /certificate/],
    [{ SSL_CERT_FILE: grid.cert, PILLION_REMOTE_URL: grid.url(`${PASSWORD}x`) }, /HTTP 401/],
    [{ PILLION_REMOTE_URL: `https://me:${PASSWORD}@127.0.0.1:1` }, /percent-encoded/],
  ];
  for (const [env, cause] of failures) {
    shown.push(await (await Agent.start(world, { env })).fails("BROWSER_UNAVAILABLE", "connect", { via: "remote" }));
    assert.match(shown.at(-1), cause);
  }
  assert.doesNotMatch(
    [...shown, ...agent.transcript, agent.log, ...world.records(path.join(world.home, "logs"))].join(),
    /w0rd/,
  );
});
