// Looking at the agent's screenshots.
import assert from "node:assert/strict";

import { PNG } from "pngjs";

export async function screenshot(agent, args = {}) {
  const { image, text } = await agent.attempt("screenshot", args);
  assert.ok(image, text);
  return { ...PNG.sync.read(Buffer.from(image.data, "base64")), text };
}

/** The middle of what is pure red in a picture. */
export function redSpot({ data, width }) {
  const pixels = [];
  for (let at = 0; at < data.length; at += 4) if (data[at] === 255 && data[at + 1] === 0) pixels.push(at / 4);
  assert.ok(pixels.length, "nothing in the picture is red");
  const middle = (of) => (of(pixels[0]) + of(pixels.at(-1))) / 2;
  return { x: middle((at) => at % width), y: middle((at) => Math.floor(at / width)) };
}
