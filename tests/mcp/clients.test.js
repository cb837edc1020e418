// MCP over HTTP, and the official clients on both transports.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";

import { Agent, tabOf } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { Site } from "../support/site.js";
import { BINARY, childrenOf, ROOT, until, World } from "../support/world.js";

async function serve(world) {
  const server = world.start(["mcp", "--http", "0"]);
  const [, url, token] = await until(() => /^(http:\S+)\nAuthorization: Bearer (\w+)\n/.exec(server.said.stdout));
  return { url, token, server };
}

async function output(world, program, args, cwd = world.dir) {
  const child = world.spawn(program, args, { stdio: ["ignore", "pipe", "inherit"], cwd });
  const [chunks, [status]] = await Promise.all([child.stdout.toArray(), once(child, "close")]);
  assert.equal(status, 0);
  return JSON.parse(chunks.join(""));
}

test("over HTTP each token is a client with its own tabs, which outlive its session but not its token", async (t) => {
  const world = World.of(t);
  const [site, browser] = [await Site.start(world), await PersonsBrowser.start(world)];
  const first = await serve(world);
  const second = { ...first, token: world.pillion(["token", "Second"]).stdout.trim() };
  const [one, other] = [await Agent.start(world, { http: first }), await Agent.start(world, { http: second })];
  const pages = [site.page(`<button onclick="saw.push('one')">Go</button>`), site.page("Other")];
  const tab = tabOf(await one.open(pages[0]));
  await other.open(pages[1]);
  await other.fails("NO_SUCH_TAB", "click", { tab, target: 'button "Go"' });
  assert.equal(JSON.parse(await one.do("runtime_status")).transport, "http");

  await one.client.transport.terminateSession();
  const again = await Agent.start(world, { http: first });
  await again.do("click", { target: 'button "Go"' });
  assert.deepEqual(await pages[0].saw(), ["one"]);

  assert.equal(world.pillion(["token"]).stdout, "default\nsecond\n");
  assert.equal(world.pillion(["token", "second", "--remove"]).status, 0);
  await assert.rejects(other.do("read_page"), /token is missing or wrong/);
  await until(async () => !(await browser.tabAt(pages[1].url)), "the tab of the revoked client to close");

  await (await browser.popup()).press("Stop");
  await until(async () => (await again.attempt("read_page")).text.startsWith("STOPPED"));
  await (await Agent.start(world, { http: first })).fails("STOPPED", "connect", { via: "managed" });
});

test("over HTTP a wrong token, a web page and a rebound name are refused, and the token lasts", async (t) => {
  const world = World.of(t);
  const { url, token, server } = await serve(world);
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "raw", version: "1" } };
  const statusOf = async (headers, to = url) => {
    const usual = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      authorization: `Bearer ${token}`,
    };
    const request = http.request(to, { method: "POST", headers: { ...usual, ...headers } });
    const [response] = await once(
      request.end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })),
      "response",
    );
    return response.destroy().statusCode;
  };
  const cases = [
    {},
    { authorization: "" },
    { authorization: `Bearer ${"0".repeat(64)}` },
    { origin: "http://evil.test" },
    { origin: "null" },
    { host: "evil.test" },
  ];
  assert.deepEqual(await Promise.all(cases.map((headers) => statusOf(headers))), [200, 401, 401, 403, 403, 403]);
  assert.equal(await statusOf({}, `${url}/other`), 404);
  assert.deepEqual(childrenOf(server.pid), []);
  assert.match(world.pillion(["mcp", "--http", new URL(url).port]).stderr, /is taken by another program/);
  assert.equal(world.pillion(["token", "two words"]).status, 2);
  assert.equal((await serve(world)).token, token);
});

test("the Python SDK calls tools and answers an approval, on both transports and in both eras of the protocol", async (t) => {
  const world = World.of(t);
  world.env.PILLION_MODE = "supervised";
  const [site, { url, token }] = [await Site.start(world), await serve(world)];
  for (const [mode, protocol] of [
    ["legacy", "2025-11-25"],
    ["auto", "2026-07-28"],
  ]) {
    for (const server of [[BINARY], [url, token]]) {
      const deleted = site.route((_, response) => response.end());
      const page = site.page(`<button onclick="fetch('${deleted.path}')">Delete</button>`);
      const told = await output(world, "python3", [
        path.join(ROOT, "tests/apps/python_client.py"),
        mode,
        page.url,
        ...server,
      ]);
      assert.deepEqual(
        [told.protocol, told.asked, told.tools > 20, deleted.requests().length],
        [protocol, 1, true, 1],
        told.reply,
      );
    }
  }
});

test("the MCP Inspector's command line calls tools on both transports", async (t) => {
  const world = World.of(t);
  const [site, { url, token }] = [await Site.start(world), await serve(world)];
  const cli = path.join(ROOT, "node_modules/@modelcontextprotocol/inspector-cli/build/index.js");
  for (const server of [[BINARY], [url, "--transport", "http", "--header", `Authorization: Bearer ${token}`]]) {
    const page = site.page("Inspected");
    const call = ["--method", "tools/call", "--tool-name", "browser_navigate", "--tool-arg", `url=${page.url}`];
    // It looks for its own package.json from the working directory.
    const { content } = await output(world, process.execPath, [cli, ...server, ...call], path.dirname(cli));
    assert.deepEqual([/text "Inspected"/.test(content[0].text), page.requests().length], [true, 1]);
  }
});
