// The real Codex, in full access and against a scripted model. `./dev codex` runs this in a network that has only loopback.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";

import { Site } from "../support/site.js";
import { BINARY, ROOT, World } from "../support/world.js";

const CODEX = path.join(ROOT, "target/clients/node_modules/.bin/codex");

/** A model that makes these calls, one a turn. Returns its address, and what each call gave. */
async function startModel(world, calls) {
  const outputs = [];
  const server = http.createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    const { input } = JSON.parse(Buffer.concat(await request.toArray()));
    const results = input.filter(({ type }) => type === "function_call_output");
    outputs.splice(0, Infinity, ...results.map(({ output }) => JSON.stringify(output)));
    const [name, args] = calls[outputs.length] ?? [];
    const item = name
      ? {
          type: "function_call",
          call_id: `c${outputs.length}`,
          namespace: "mcp__pillion",
          name,
          arguments: JSON.stringify(args),
        }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Finished." }] };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of [
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `r${outputs.length}` } },
    ])
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.defer(() => (server.close(), server.closeAllConnections()));
  return { url: `http://127.0.0.1:${server.address().port}/v1`, outputs };
}

for (const [mode, pays] of [
  ["manual", false],
  ["supervised", false],
  ["full-auto", true],
]) {
  test(`in mode ${mode}, Codex in full access ${pays ? "pays" : "does not pay"}`, async (t) => {
    const world = World.of(t);
    const site = await Site.start(world);
    const till = site.route((_, response) => response.end("Paid"));
    const page = site.page(`<form method="post" action="${till.path}"><button>Pay $20</button></form>`);
    const model = await startModel(world, [
      ["browser_navigate", { url: page.url }],
      ["browser_click", { target: 'button "Pay $20"' }],
    ]);
    const variables = Object.entries({ ...world.env, PILLION_MODE: mode });
    world.write(
      ".codex/config.toml",
      `model = "scripted"
      model_provider = "scripted"
      check_for_update_on_startup = false
      analytics.enabled = false
      [model_providers.scripted]
      name = "Scripted"
      base_url = "${model.url}"
      wire_api = "responses"
      [mcp_servers.pillion]
      command = "${BINARY}"
      required = true
      [mcp_servers.pillion.env]
      ${variables.map(([name, value]) => `${name} = ${JSON.stringify(value)}`).join("\n")}`,
    );
    const flags = ["--dangerously-bypass-approvals-and-sandbox", "--skip-git-repo-check"];
    const codex = world.spawn(CODEX, ["exec", ...flags, "Pay the bill"], { cwd: world.dir });
    await once(codex, "exit", { signal: AbortSignal.timeout(120_000) });

    assert.equal(till.requests().length, Number(pays), model.outputs.join("\n"));
    assert.match(model.outputs[1], pays ? /Paid/ : /APPROVAL_UNAVAILABLE.*could not ask/);
    assert.equal(world.log("actions").at(-1).decision, pays ? "allowed" : "unavailable");
  });
}
