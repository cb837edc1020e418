// Gitea, on SQLite. Its data is read through its REST API.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { enter, type } from "../bed/case.js";
import { freePort, installed, run, serve, unprivileged } from "../bed/programs.js";

const [USER, PASSWORD] = ["casey", "made-up-Horse-7"];

const settings = (dir, port, url) => `WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
LOCAL_ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${dir}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[session]
PROVIDER = file
PROVIDER_CONFIG = ${dir}/sessions
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[actions]
ENABLED = false
`;

export async function start(world, url) {
  const [port, program] = [await freePort(), installed("gitea/bin/gitea")];
  const config = ["--config", world.write("app.ini", settings(world.dir, port, url)), "--work-path", world.dir];
  const { user, ids } = await unprivileged(world);
  const options = { ...ids, cwd: world.dir, env: { ...world.env, USER: user } };
  await run(program, [...config, "migrate"], options);
  const account = ["--username", USER, "--password", PASSWORD, "--email", `${USER}@example.test`];
  const made = await run(program, [...config, "admin", "user", "create", ...account, "--access-token"], options);
  const [token] = /\b[0-9a-f]{40}\b/.exec(made);
  await serve(world, port, program, [...config, "web"], options);

  /** Posts `body` if there is one. Gives nothing for what does not exist. */
  const api = async (address, body) => {
    const answer = await fetch(`http://127.0.0.1:${port}/api/v1${address}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `token ${token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await answer.text();
    if (!body && answer.status === 404) return undefined;
    assert.ok(answer.ok, `${address}: ${text}`);
    return JSON.parse(text);
  };
  await api("/user/repos", { name: "notes", auto_init: true });
  await api(`/repos/${USER}/notes/labels`, { name: "urgent", color: "#cc0000" });
  return {
    port,
    credentials: /^i_like_gitea$/,
    // A preview of Markdown is asked for by POST.
    writes: /^POST (?!\S*\/markup )/,
    signIn: { open: "/user/login", steps: [type("css=#user_name", USER), enter("css=#password", PASSWORD)] },
    endSession: () => fs.promises.rm(path.join(world.dir, "sessions"), { recursive: true }),
    api,
  };
}
