// `pillion demo` with no window, which runs on every system.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { PNG } from "pngjs";

import { World } from "../support/world.js";

test("the demo books through the extension, saves a picture with the pill, and leaves the home alone", (t) => {
  const world = World.of(t);
  const { status, stdout, stderr } = world.pillion(["demo"]);
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /7\. browser_click[^]*server received the booking, with your login: 2030-06-21 at Old town/);
  const { data, width, height } = PNG.sync.read(fs.readFileSync(path.join(world.dir, "pillion-demo.png")));
  const at = ((height - 20) * width + Math.round(width / 2)) * 4;
  assert.deepEqual([...data.subarray(at, at + 3)], [0x1b, 0x1a, 0x22]);
  assert.ok(!fs.existsSync(world.home));
});
