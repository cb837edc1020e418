// The Django admin: a real application that was not written for these tests.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import path from "node:path";

import { ROOT } from "./world.js";

const PYTHON = path.join(ROOT, "target/venv/bin/python");
export const PASSWORD = "correct-Horse-7";

/** `apps` names more applications to install, from tests/apps. */
export async function startDjango(world, apps = []) {
  const database = path.join(world.dir, "db.sqlite");
  const args = (command) => [path.join(ROOT, "tests/apps/django_admin.py"), command, database, PASSWORD, ...apps];
  const server = world.spawn(PYTHON, args("serve"), { stdio: ["ignore", "pipe", "inherit"] });
  const [port] = await once(server.stdout, "data");
  return {
    url: `http://127.0.0.1:${String(port).trim()}/admin/`,
    database,
    users: () => JSON.parse(execFileSync(PYTHON, args("dump"), { env: world.env })),
  };
}
