// The files that `./dev package` has written, and a machine that has neither Rust nor the checkout on its PATH.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

import { ROOT, World } from "../support/world.js";

export const DIST = path.join(ROOT, "target/dist");

export function released(pattern) {
  const found = fs.readdirSync(DIST).filter((name) => pattern.test(name));
  assert.equal(found.length, 1, `${pattern} in target/dist: ${found}`);
  return path.join(DIST, found[0]);
}

export const npmPackages = () => [released(/^pillion-mcp-\d.*\.tgz$/), released(/^pillion-mcp-linux.*\.tgz$/)];

/** `run` runs a command to its end, and `must` also wants it to succeed. */
export function freshMachine(t) {
  const world = World.of(t);
  const node = path.join(world.dir, "node");
  fs.mkdirSync(node);
  for (const name of ["node", "npm", "npx"])
    fs.symlinkSync(path.join(path.dirname(process.execPath), name), path.join(node, name));
  Object.assign(world.env, {
    PATH: `${node}:/usr/bin:/bin:/usr/sbin:/sbin`,
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
  });
  delete world.env.PILLION_HOME;
  world.home = path.join(world.dir, ".pillion");
  async function run([program, ...args], env = {}) {
    const child = world.spawn(program, args, {
      env: { ...world.env, ...env },
      cwd: world.dir,
      stdio: ["ignore", "pipe", "pipe"],
    });
    let said = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
    return { status: (await once(child, "close"))[0], said };
  }
  async function must(command, env) {
    const { status, said } = await run(command, env);
    assert.equal(status, 0, `${command.join(" ")}\n${said}`);
    return said;
  }
  return { world, run, must };
}

/** Serves a folder as a release's downloads. `change` may alter a file on its way. */
export async function serveDownloads(world, folder, change = (_, bytes) => bytes) {
  const server = http.createServer(({ url }, response) => {
    const file = path.join(folder, path.basename(url));
    if (fs.existsSync(file)) response.end(change(url, fs.readFileSync(file)));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
