// The real MCP clients, each pointed at a scripted model, with made-up keys and no telemetry.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";

import { PersonsBrowser } from "../support/browser.js";
import { Site } from "../support/site.js";
import { ROOT, World } from "../support/world.js";
import { ANTHROPIC, GOOGLE, OPENAI, startModel } from "./model.js";

export const programOf = (name) => path.join(ROOT, "target/clients/node_modules/.bin", name);

// `modes` has the arguments for each way in which a client asks its user, or does not. The first is the usual one.

const allowed = ["--allowedTools", "mcp__pillion"];
export const CLAUDE_CODE = {
  name: "claude-code",
  program: "claude",
  protocol: ANTHROPIC,
  modes: {
    default: ["--permission-mode", "default", ...allowed],
    acceptEdits: ["--permission-mode", "acceptEdits", ...allowed],
    dontAsk: ["--permission-mode", "dontAsk", ...allowed],
    bypassPermissions: ["--permission-mode", "bypassPermissions"],
  },
  command: (url, mode) => ({
    args: ["-p", "Do the task", ...mode],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "made-up",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_USE_POWERSHELL_TOOL: "1",
      POWERSHELL_TELEMETRY_OPTOUT: "1",
      POWERSHELL_UPDATECHECK: "Off",
    },
  }),
};

export const CODEX = {
  name: "codex",
  program: "codex",
  protocol: OPENAI,
  modes: {
    "read-only": ["--sandbox", "read-only"],
    "workspace-write": ["--sandbox", "workspace-write"],
    "full access": ["--dangerously-bypass-approvals-and-sandbox"],
  },
  command(url, mode) {
    const settings = [
      'model="scripted"',
      'model_provider="scripted"',
      `model_providers.scripted={ name = "Scripted", base_url = "${url}/v1", wire_api = "responses" }`,
      "check_for_update_on_startup=false",
      "analytics.enabled=false",
    ];
    const config = settings.flatMap((setting) => ["--config", setting]);
    return { args: ["exec", "--skip-git-repo-check", ...config, ...mode, "Do the task"], env: {} };
  },
};

export const GEMINI = {
  name: "gemini",
  program: "gemini",
  protocol: GOOGLE,
  settings: {
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    }),
  },
  modes: {
    default: ["--approval-mode", "default", "--allowed-mcp-server-names", "pillion"],
    auto_edit: ["--approval-mode", "auto_edit", "--allowed-mcp-server-names", "pillion"],
    yolo: ["--approval-mode", "yolo"],
  },
  command: (url, mode) => ({
    args: ["--model", "gemini-2.5-pro", "--skip-trust", ...mode, "--prompt", "Do the task"],
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "made-up" },
  }),
};

/**
 * Sets a client up with `pillion install --client`. pillion's settings go into its file, since a client need not pass
 * variables on. `run` has the client make some calls, and returns the model.
 */
export async function setUp(t, client, route, { mode = "supervised" } = {}) {
  const world = World.of(t);
  const { PILLION_BROWSER, PILLION_BROWSER_ARGS } = world.env;
  for (const name of ["PILLION_MODE", "PILLION_BROWSER", "PILLION_BROWSER_ARGS"]) delete world.env[name];
  const via = route === "slot" ? "managed" : "extension";
  const settings = `via = "${via}"\nmode = "${mode}"\nbrowser = "${PILLION_BROWSER}"\nbrowser_args = ${PILLION_BROWSER_ARGS}\n`;
  world.write("pillion/config.toml", settings);
  for (const [name, text] of Object.entries(client.settings ?? {})) world.write(name, text);
  const installed = world.pillion(["install", "--browser", "chromium", "--client", client.name]);
  assert.equal(installed.status, 0, installed.stderr);
  const site = await Site.start(world);
  const browser = route === "extension" ? await PersonsBrowser.start(world) : undefined;
  const cwd = path.join(world.dir, "project");
  fs.mkdirSync(cwd);

  async function run(calls, mode = Object.values(client.modes)[0]) {
    const next = Array.isArray(calls) ? (results) => calls[results.length] : calls;
    const model = await startModel(world, client.protocol, next);
    const { args, env } = client.command(model.url, mode);
    const options = { cwd, env: { ...world.env, ...env }, stdio: ["ignore", "pipe", "pipe"] };
    const child = world.spawn(programOf(client.program), args, options);
    let said = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
    const [status] = await once(child, "exit", { signal: AbortSignal.timeout(180_000) }).catch(() => ["no end"]);
    assert.equal(status, 0, said);
    return model;
  }
  return { world, site, browser, run };
}
