// A bare client of MCP's revision 2026-07-28, which the official client does not speak yet.
import assert from "node:assert/strict";
import { createInterface } from "node:readline";

const _meta = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientInfo": { name: "Newer client", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
};

/** Starts a server, and returns a function that calls `browser_<tool>` on it. */
export function startNewerClient(world, env) {
  const server = world.spawn(world.binary, [], { env: { ...world.env, ...env }, stdio: ["pipe", "pipe", "ignore"] });
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  let id = 0;
  return async (tool, args, more = {}) => {
    const params = { name: `browser_${tool}`, arguments: args, _meta, ...more };
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method: "tools/call", params })}\n`);
    const { result, error } = JSON.parse((await replies.next()).value);
    return result ?? assert.fail(error.message);
  };
}
