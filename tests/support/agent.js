// An agent: the official MCP client, on the built binary.
import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

export class Agent {
  /** Every reply so far, and the server's own log. */
  transcript = [];
  log = "";

  /** With `elicit`, the client can put the server's questions to its user. With `http`, it joins a server that runs. */
  static async start(world, { name = "Test agent", env = {}, elicit, command = [world.binary], http } = {}) {
    const agent = new Agent();
    const [program, ...args] = command;
    const transport = http
      ? new StreamableHTTPClientTransport(new URL(http.url), {
          requestInit: { headers: { authorization: `Bearer ${http.token}` } },
        })
      : new StdioClientTransport({
          command: program,
          args,
          env: { ...world.env, ...env },
          cwd: world.dir,
          stderr: "pipe",
        });
    transport.stderr?.on("data", (text) => (agent.log += text));
    agent.client = new Client({ name, version: "1" }, { capabilities: elicit ? { elicitation: {} } : {} });
    if (elicit) agent.client.setRequestHandler(ElicitRequestSchema, elicit);
    await agent.client.connect(transport);
    agent.pid = transport.pid;
    world.defer(() => agent.close());
    return agent;
  }

  /** Calls `browser_<tool>`, or a form tool by its whole name, whatever comes of it. */
  async attempt(tool, args = {}, options = {}) {
    const name = tool.startsWith("form_") ? tool : `browser_${tool}`;
    const result = await this.client.callTool({ name, arguments: args }, undefined, options);
    const text = result.content.find((block) => block.type === "text").text;
    this.transcript.push(text);
    if (process.env.PILLION_TEST_VERBOSE) console.log(`> ${tool} ${JSON.stringify(args).slice(0, 200)}\n${text}\n`);
    return { text, failed: Boolean(result.isError), image: result.content.find((block) => block.type === "image") };
  }

  /** Calls a tool that must succeed, and returns its text. */
  async do(tool, args) {
    const { text, failed } = await this.attempt(tool, args);
    assert.ok(!failed, `browser_${tool} ${JSON.stringify(args)?.slice(0, 200)} failed:\n${text}`);
    return text;
  }

  /** Calls `form_<tool>`, which must succeed, and returns its JSON. */
  async form(tool, args) {
    return JSON.parse(await this.do(`form_${tool}`, args));
  }

  /** Calls a tool that must fail with `code`, and returns its text. */
  async fails(code, tool, args) {
    const { text, failed } = await this.attempt(tool, args);
    assert.ok(failed && text.startsWith(`${code}: `), `browser_${tool} should fail with ${code}, but said:\n${text}`);
    return text;
  }

  /** Opens a page of the test site, and returns the reply. */
  open(page) {
    return this.do("navigate", { url: page.url });
  }

  close() {
    return this.client.close();
  }
}

export const tabOf = (reply) => /^tab (\w+)/.exec(reply)[1];
export const observationOf = (reply) => /observation (o\d+)/.exec(reply)[1];

/** The first ref at or after the first line of a reply's page content that contains `words`, and `then` if given. */
export function refOf(reply, words, then = "") {
  const lines = reply.slice(reply.indexOf("<page ")).split("\n");
  const from = lines.findIndex((line) => line.includes(words));
  const line = from >= 0 && lines.slice(from).find((line) => line.includes(then) && /\[e\d+\]/.test(line));
  assert.ok(line, `no ref for ${words} ${then} in:\n${reply}`);
  return /\[(e\d+)\]/.exec(line)[1];
}

/** What stands between a reply's marks. */
export const contentOf = (reply) => /^<page (\w+)>\n([^]*)\n<\/page \1>$/m.exec(reply)[2];

/** The path of the file that a reply says was saved or downloaded. */
export function pathIn(reply) {
  const quoted = /^(?:Saved|Downloaded) (".*") \(\d+ bytes\)\.$/m.exec(reply)?.[1];
  assert.ok(quoted, `no file in:\n${reply}`);
  return JSON.parse(quoted);
}
