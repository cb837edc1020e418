// Actual Budget's sync server. Its data is the sync messages that it keeps.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { until } from "../../support/world.js";
import { appears, click, enter, press } from "../bed/case.js";
import { freePort, installed, serve, sqlite } from "../bed/programs.js";

const PASSWORD = "made-up-Horse-7";

/** A message sets one cell. It is four texts in Protocol Buffers, and a value starts with its type, as in `S:Rent`. */
function cellOf(bytes) {
  const texts = [];
  for (let at = 1; at < bytes.length; at++) {
    let length = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      const byte = bytes.charCodeAt(at++);
      [length, more] = [length | ((byte & 127) << shift), byte > 127];
    }
    texts.push(bytes.slice(at, (at += length)));
  }
  const [table, row, column, value] = texts;
  return { table, row, column, value };
}

export async function start(world) {
  const port = await freePort();
  const env = { ACTUAL_HOSTNAME: "127.0.0.1", ACTUAL_PORT: String(port), ACTUAL_DATA_DIR: world.dir };
  await serve(world, port, process.execPath, [installed("actual/node_modules/.bin/actual-server")], { env });
  const answer = await fetch(`http://127.0.0.1:${port}/account/bootstrap`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ password: PASSWORD }),
  });
  assert.ok(answer.ok, await answer.text());

  const folder = path.join(world.dir, "user-files");
  const messages = async () => {
    const files = fs.readdirSync(folder).filter((name) => name.endsWith(".sqlite"));
    const read = (name) => sqlite(path.join(folder, name), "select content from messages_binary order by timestamp");
    return (await Promise.all(files.map(read))).flat(2).map(cellOf);
  };
  const matching = async (wanted) =>
    (await messages()).filter((cell) => Object.entries(wanted).every(([key, value]) => cell[key] === value));
  const accounts = path.join(world.dir, "server-files/account.sqlite");
  const forgetBudgets = () => sqlite(accounts, "delete from files");
  return {
    port,
    // The proxy drops the browser's token.
    credentials: /^x-actual-token$/,
    // A sync that only asks for news has the same address, and no value in it.
    writes: /^POST \/sync\/sync .*".[SN0]:/s,
    storesSteps: true,
    delay: 1800,
    tidy: [press("Escape"), press("Escape")],
    // Each browser starts a budget of its own.
    signIn: {
      open: "/",
      steps: [
        forgetBudgets,
        appears("placeholder=Password"),
        enter("placeholder=Password", PASSWORD),
        appears('button "Start fresh"'),
        click('button "Start fresh"'),
        appears('link "Budget"'),
        // A question may stand before the budget's upload.
        () => until(async () => (await sqlite(accounts, "select id from files")).length, "the budget's upload"),
      ],
    },
    loaded: [appears('button "Server online"'), appears('link "Budget"')],
    /** The last message with these fields. */
    find: async (wanted) => (await matching(wanted)).at(-1),
    count: async (wanted) => (await matching(wanted)).length,
  };
}
