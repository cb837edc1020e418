// Backlog.md, a board of cards with no sign-in. Its data is one Markdown file for each task.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { freePort, installed, run, serve } from "../bed/programs.js";

export async function start(world) {
  const port = await freePort();
  const program = installed("backlog/node_modules/.bin/backlog");
  const init = ["init", "Garden", "--defaults", "--no-git", "--integration-mode", "none"];
  await run(program, init, { cwd: world.dir, env: world.env });
  await serve(world, port, program, ["browser", "--no-open", "--port", String(port)]);

  /** The texts of the files that have `words` in their names. */
  function files(words, folder = "tasks") {
    const at = path.join(world.dir, "backlog", folder);
    const names = fs.existsSync(at) ? fs.readdirSync(at).filter((name) => name.includes(words)) : [];
    return names.map((name) => fs.readFileSync(path.join(at, name), "utf8"));
  }

  return {
    port,
    credentials: /^$/,
    writes: /^(POST|PUT|DELETE) \/api\//,
    signIn: { open: "/", steps: [] },
    async seed(fields, kind = "tasks") {
      const answer = await fetch(`http://127.0.0.1:${port}/api/${kind}`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(fields),
      });
      const text = await answer.text();
      assert.ok(answer.ok, text);
      return JSON.parse(text);
    },
    files,
    file: (words, folder) => files(words, folder)[0] ?? "",
  };
}
