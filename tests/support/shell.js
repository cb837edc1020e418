// An agent that has only a shell.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { isAlive, until } from "./world.js";

/** The announcements of the running processes behind `pillion do`. */
export function shellProcesses(world) {
  const folder = path.join(world.home, "run/shells");
  const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
  const read = (name) => {
    try {
      return JSON.parse(fs.readFileSync(path.join(folder, name), "utf8"));
    } catch {
      return [];
    }
  };
  return names
    .filter((name) => name.endsWith(".json"))
    .flatMap(read)
    .filter(({ pid }) => isAlive(pid));
}

export async function endShells(world) {
  for (const { pid } of shellProcesses(world)) {
    process.kill(pid);
    await until(() => !isAlive(pid));
  }
}

/** Its sessions end with the test `t`. */
export function inShell(t, world, env) {
  t.after(() => endShells(world));
  const attempt = (...words) => world.start(["do", ...words], env).ended;
  return {
    attempt,
    async do(...words) {
      const { status, stdout, stderr } = await attempt(...words);
      assert.equal(status, 0, stderr);
      return stdout;
    },
  };
}
