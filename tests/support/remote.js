// Browsers that a test reaches as if they were elsewhere.
import { once } from "node:events";
import path from "node:path";
import readline from "node:readline";

import { DevTools } from "./devtools.js";
import { findBrowser, findFirefox, PLAIN, WITH_MOUSE } from "./world.js";

/** A browser with a debugging port. */
export async function startDebuggable(world, { url = "about:blank", args = [], name = "remote" } = {}) {
  const dir = path.join(world.dir, name);
  const flags = [...PLAIN, "--headless", WITH_MOUSE, "--window-size=1280,900", "--remote-debugging-port=0", ...args];
  const process = world.spawn(findBrowser(), [...flags, `--user-data-dir=${dir}`, url]);
  return Object.assign(await new DevTools().join(dir), { process, dir });
}

export async function startChromedriver(world, env = world.env) {
  const process = world.spawn("chromedriver", ["--port=0"], { env, stdio: ["ignore", "pipe", "ignore"] });
  await once(process, "spawn");
  for await (const line of readline.createInterface(process.stdout)) {
    const port = /successfully on port (\d+)/.exec(line)?.[1];
    if (port) return { process, url: `http://127.0.0.1:${port}` };
  }
  throw new Error("chromedriver did not start");
}

export async function startGeckodriver(world) {
  const args = ["--port=0", "--websocket-port=0", `--binary=${findFirefox()}`];
  const process = world.spawn("geckodriver", args, { stdio: ["ignore", "pipe", "ignore"] });
  await once(process, "spawn");
  const [said] = await once(process.stdout, "data");
  process.stdout.resume();
  return { process, url: `http://${/Listening on (\S+)/.exec(said)[1]}` };
}
