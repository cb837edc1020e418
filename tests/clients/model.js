// A scripted model on loopback, in the protocols of Anthropic, OpenAI and Google. It makes its calls one a turn.
import { once } from "node:events";
import http from "node:http";

const events = (list) => list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
const blocksOf = (content) => (typeof content === "string" ? [{ text: content }] : content);
const textOf = (blocks) => blocks.map(({ text }) => text ?? "").join("\n");

// Each protocol says whether a request is a turn of the agent's, reads the calls' results from it, and words an answer.

export const ANTHROPIC = {
  isTurn: (url, { tools }) => /\/messages(\?|$)/.test(url) && tools?.length > 0,
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => blocksOf(content))
      .filter(({ type }) => type === "tool_result")
      .map(({ content }) => blocksOf(content))
      .map((blocks) => ({ text: textOf(blocks), pictures: blocks.flatMap(({ source }) => source?.data ?? []) })),
  answer(call, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const name = call?.own ?? `mcp__${call?.server ?? "pillion"}__${call?.tool}`;
    const [block, delta] = call
      ? [
          { type: "tool_use", id: `toolu_${id}`, name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "Finished." },
        ];
    return events([
      {
        type: "message_start",
        message: { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ]);
  },
};

export const OPENAI = {
  isTurn: (url) => url.endsWith("/responses"),
  results: ({ input }) =>
    input
      .filter(({ type }) => type === "function_call_output")
      .map(({ output }) => blocksOf(output))
      .map((blocks) => ({
        text: textOf(blocks),
        pictures: blocks.flatMap(({ image_url }) => image_url?.split(",")[1] ?? []),
      })),
  answer(call, id) {
    const item = call
      ? {
          type: "function_call",
          call_id: `c${id}`,
          namespace: "mcp__pillion",
          name: call.tool,
          arguments: JSON.stringify(call.args),
        }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Finished." }] };
    return events([
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `r${id}` } },
    ]);
  },
};

export const GOOGLE = {
  isTurn: (url) => url.includes(":streamGenerateContent"),
  results: ({ contents }) =>
    contents.flatMap(({ parts }) => {
      const result = parts.find((part) => part.functionResponse)?.functionResponse;
      if (!result) return [];
      const pictures = [...parts, ...(result.parts ?? [])].flatMap(({ inlineData }) => inlineData?.data ?? []);
      return { text: result.response.output ?? result.response.error, pictures };
    }),
  answer(call) {
    const part = call ? { functionCall: { name: `mcp_pillion_${call.tool}`, args: call.args } } : { text: "Finished." };
    const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
    return `data: ${JSON.stringify({ candidates })}\n\n`;
  },
};

/**
 * `next(results)` gives the next call, or nothing at the end. A call is `{ tool, args }`, or has `own` for a tool of the
 * client's. Returns the address, each call's result as the model got it, and the body of the last request.
 */
export async function startModel(world, protocol, next) {
  const model = { results: [], request: "" };
  const server = http.createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const body = JSON.parse(text || "{}");
    if (!protocol.isTurn(request.url, body)) return response.writeHead(404).end();
    Object.assign(model, { results: protocol.results(body), request: text });
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(protocol.answer(next(model.results), model.results.length));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.defer(() => server.close().closeAllConnections());
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}
