// Wagtail's admin, with the page in ../journal. Its data is read by SQL.
import assert from "node:assert/strict";
import path from "node:path";

import { ROOT } from "../../support/world.js";
import { enter, type } from "../bed/case.js";
import { freePort, installed, serve, sqlite } from "../bed/programs.js";

const PASSWORD = "made-up-Horse-7";

export async function start(world) {
  const port = await freePort();
  const database = path.join(world.dir, "db.sqlite");
  const site = path.join(ROOT, "tests/apps/wagtail_site.py");
  await serve(world, port, installed("wagtail/bin/python"), [site, String(port), database, PASSWORD]);

  const sql = (...args) => sqlite(database, ...args);
  return {
    port,
    credentials: /^sessionid$/,
    // An open editor tells the server every few seconds that it is there.
    writes: /^POST (?!\/admin\/editing-sessions\/)/,
    signIn: { open: "/admin/login/", steps: [type("label=Username", "root"), enter("label=Password", PASSWORD)] },
    endSession: () => sql("delete from django_session"),
    sql,
    /** Adds a published article, and gives its number. Page 2 is the home page. */
    async seed(title, parent = 2) {
      const answer = await fetch(`http://127.0.0.1:${port}/seed/${title}?parent=${parent}`);
      assert.ok(answer.ok, `Could not add ${title}: HTTP ${answer.status}.`);
      return answer.json();
    },
  };
}
