// Node-RED, with a sign-in. Its data is read through its Admin API.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { appears, enter, goes, type } from "../bed/case.js";
import { freePort, installed, serve } from "../bed/programs.js";

const [USER, PASSWORD, TOKEN] = ["casey", "made-up-Horse-7", "made-up-token-7"];

const settings = (port) => `const user = { username: "${USER}", permissions: "*" };
module.exports = {
  uiHost: "127.0.0.1",
  uiPort: ${port},
  flowFile: "flows.json",
  credentialSecret: false,
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { palette: { allowInstall: false } },
  editorTheme: { tours: false, palette: { catalogues: [] } },
  adminAuth: {
    type: "credentials",
    users: async (name) => (name === user.username ? user : null),
    authenticate: async (name, password) => (name === user.username && password === "${PASSWORD}" ? user : null),
    tokens: async (token) => (token === "${TOKEN}" ? user : null),
  },
};`;

export async function start(world) {
  const port = await freePort();
  world.write("home/settings.js", settings(port));
  const program = installed("node-red/node_modules/node-red/red.js");
  await serve(world, port, process.execPath, [program, "--userDir", path.join(world.dir, "home")]);

  /** Posts `body` if there is one. */
  const api = async (address, body) => {
    const answer = await fetch(`http://127.0.0.1:${port}${address}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await answer.text();
    assert.ok(answer.ok, `${address}: ${text}`);
    return text && JSON.parse(text);
  };
  const loaded = [appears("css=.red-ui-workspace-chart-background"), goes("css=#red-ui-loading-progress")];
  return {
    port,
    // The proxy drops the browser's token.
    credentials: /^authorization$/,
    writes: /^(POST|PUT|DELETE) \/(flows?|inject|debug|library|context)\b/,
    signIn: {
      open: "/",
      steps: [
        type("css=#node-dialog-login-username", USER),
        enter("css=#node-dialog-login-password", PASSWORD),
        ...loaded,
      ],
    },
    loaded,
    api,
    path: (name) => path.join(world.dir, "home", name),
    exists: (name) => fs.existsSync(path.join(world.dir, "home", name)),
  };
}
