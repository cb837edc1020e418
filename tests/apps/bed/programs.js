// Starts the programs that an application consists of, in a scratch folder and on loopback.
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";

import { ROOT, until } from "../../support/world.js";

export const PYTHON = path.join(ROOT, "target/venv/bin/python");

/** A file that `./dev apps` has installed. */
export function installed(file) {
  const at = path.resolve(ROOT, "target/apps", file);
  if (!fs.existsSync(at)) throw new Error(`${at} is missing. \`./dev apps\` installs it.`);
  return at;
}

export async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** For programs that must not run as root. Gives the scratch folder, as it is now, to the user who runs them. */
export async function unprivileged(world) {
  const user = process.getuid() === 0 ? "nobody" : os.userInfo().username;
  const [uid, gid, group] = await Promise.all(["-u", "-g", "-gn"].map((flag) => run("id", [flag, user])));
  await run("chown", ["-R", `${uid}:${gid}`, world.dir]);
  return { user, group, ids: { uid: Number(uid), gid: Number(gid) } };
}

/** Runs a program to its end, and gives what it printed. */
export async function run(command, args, options = {}) {
  const { stdout } = await promisify(execFile)(command, args, { maxBuffer: 1 << 26, ...options });
  return stdout.trim();
}

const listens = (address) =>
  new Promise((resolve) => {
    const socket = typeof address === "number" ? net.connect(address, "127.0.0.1") : net.connect(address);
    socket.on("connect", () => resolve(socket.destroy())).on("error", () => resolve(false));
  });

/** Starts a server that ends with the world, and waits until it listens at `address`: a port or a socket's path. */
export async function serve(world, address, command, args, { env, ...options } = {}) {
  const child = world.spawn(command, args, {
    cwd: world.dir,
    env: { ...world.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
    ...options,
  });
  // It leads a process group, so that its workers end with it.
  world.defer(() => child.exitCode === null && child.signalCode === null && process.kill(-child.pid));
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said = (said + text).slice(-4000)));
  const ready = () => {
    if (child.exitCode !== null) throw new Error(`${command} ended:\n${said}`);
    return listens(address);
  };
  await until(ready, `${command} to listen`, 120_000);
}

const QUERY = `import json, sqlite3, sys
with sqlite3.connect(sys.argv[1]) as database:
    print(json.dumps(database.execute(sys.argv[2], sys.argv[3:]).fetchall(), default=lambda blob: blob.decode("latin1")))`;

/** The rows of a statement on an SQLite file. */
export const sqlite = async (file, statement, ...values) =>
  JSON.parse(await run(PYTHON, ["-IS", "-c", QUERY, file, statement, ...values.map(String)]));
