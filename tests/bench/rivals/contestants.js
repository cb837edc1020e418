// Each server behind one small interface. All drive the same Chromium, kept on loopback.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { PersonsBrowser } from "../../support/browser.js";
import { withUploads } from "../../support/forms.js";
import {
  BINARY,
  commandLineOf,
  descendantsOf,
  findBrowser,
  OFFLINE,
  residentMegabytes,
  ROOT,
} from "../../support/world.js";

const PACKAGES = path.join(ROOT, "target/rivals/node_modules");
/** A list of features to disable would replace the list of the program that starts the browser. */
export const NO_NETWORK = OFFLINE.filter((flag) => !flag.startsWith("--disable-features"));
const MENU_CLOSES_MS = 200;

function browserScript(world) {
  const flags = [...NO_NETWORK, ...(process.getuid() === 0 ? ["--no-sandbox"] : [])].map((flag) => `'${flag}'`);
  const script = world.write("bin/chromium", `#!/bin/sh\nexec '${findBrowser()}' ${flags.join(" ")} "$@"\n`);
  fs.chmodSync(script, 0o755);
  return script;
}

class Contestant {
  calls = 0;
  characters = 0;

  constructor(world) {
    this.world = world;
  }

  /** What is there before a client starts the server. */
  async setUp() {}

  async start() {
    const {
      command: [command, ...args],
      env,
    } = this.launch();
    const transport = new StdioClientTransport({
      command,
      args,
      env: { ...this.world.env, ...env },
      cwd: this.world.dir,
      stderr: "ignore",
    });
    this.client = new Client({ name: "Benchmark", version: "1" });
    await this.client.connect(transport);
    this.pid = transport.pid;
    return (await this.client.listTools()).tools;
  }

  end() {
    return this.client.close();
  }

  async attempt(name, args) {
    const { content, isError } = await this.client.callTool({ name, arguments: args }, undefined, { timeout: 180_000 });
    const text = content.map((block) => block.text ?? "").join("");
    this.hasPicture = content.some((block) => block.type === "image");
    this.calls++;
    this.characters += text.length;
    if (process.env.PILLION_TEST_VERBOSE) console.log(`> ${name} ${JSON.stringify(args)}\n${text.slice(0, 2500)}\n`);
    return { text, isError };
  }

  async call(name, args = {}) {
    const { text, isError } = await this.attempt(name, args);
    assert.ok(!isError, `${name} ${JSON.stringify(args)}: ${text.slice(0, 1000)}`);
    return text;
  }

  /** Reads the page after an action, unless its reply has shown what is expected. */
  async see(reply, expected) {
    for (let tries = 0; !expected.test(reply); tries++) {
      assert.ok(tries < 10, `never saw ${expected}`);
      reply = await this.read();
    }
    return (this.view = reply);
  }

  /** The ref on a line of the latest view that matches: by default, the first. */
  ref(line, place = 0) {
    const refs = this.view
      .split("\n")
      .filter((it) => line.test(it))
      .map((it) => /(?:ref=|uid=|\[(?=e\d))(\w+)/.exec(it)?.[1]);
    return refs.filter(Boolean).at(place) ?? assert.fail(`no ${line} in ${this.view.slice(0, 2000)}`);
  }

  /** Fills these fields, if there are any, and presses a button or a link. The page `needs` so many ms in between. */
  async submit(pairs, button, needs) {
    if (pairs.length) await this.fillAll(pairs);
    if (needs) await this.pause?.(needs);
    return this.click(button);
  }

  helpers() {
    return [];
  }

  /** Of the server and its helpers, without the browser. */
  megabytes() {
    const own = [this.pid, ...this.helpers()].flatMap((pid) => [pid, ...descendantsOf(pid)]);
    return [...new Set(own)]
      .filter((pid) => !/chromium(?!-)|crashpad/.test(commandLineOf(pid).split(" ")[0]))
      .reduce((sum, pid) => sum + residentMegabytes(pid), 0);
  }
}

class Slot extends Contestant {
  static title = "pillion, slot";
  static isOurs = true;

  launch() {
    // Some tasks submit, and nobody is there to approve it.
    const env = {
      PILLION_BROWSER: browserScript(this.world),
      PILLION_BROWSER_ARGS: "[]",
      PILLION_MODE: this.submits ? "full-auto" : "",
    };
    return { command: [BINARY], env: { ...env, ...withUploads(this.world) } };
  }
  open = (url) => this.call("browser_navigate", { url });
  read = () => this.call("browser_read_page");
  click = (target) => this.call("browser_click", { target });
  fill = (target, text) => this.call("browser_type", { target, text });
  screenshot = () => this.call("browser_screenshot");
  submit(pairs, button) {
    const typing = pairs.map(([target, text]) => ({ tool: "browser_type", args: { target, text } }));
    const steps = [...typing, { tool: "browser_click", args: { target: button } }];
    return pairs.length ? this.call("browser_steps", { steps }) : this.click(button);
  }
}

class Extension extends Slot {
  static title = "pillion, extension";

  async setUp() {
    this.browser = await PersonsBrowser.start(this.world);
  }
  helpers = () => [this.browser.host.pid];
}

class Playwright extends Contestant {
  static title = "Playwright MCP";

  launch() {
    const script = path.join(PACKAGES, "@playwright/mcp/cli.js");
    return {
      command: [process.execPath, script, "--headless", "--isolated", "--executable-path", browserScript(this.world)],
    };
  }
  open = (url) => this.call("browser_navigate", { url });
  read = () => this.call("browser_snapshot");
  click = (target) => this.call("browser_click", { target });
  fill = (target, text) => this.call("browser_type", { target, text });
  fillAll = (pairs) =>
    this.call("browser_fill_form", {
      fields: pairs.map(([target, value]) => ({ target, value, name: value, type: "textbox" })),
    });
  pause = (ms) => this.call("browser_wait_for", { time: ms / 1000 });
  keys = (target, text) => this.call("browser_type", { target, text, slowly: true });
  press = (key) => this.call("browser_press_key", { key });
  screenshot = () => this.call("browser_take_screenshot", { scale: "css" });
  async upload(target, file) {
    await this.click(target);
    return this.call("browser_file_upload", { paths: [file] });
  }
}

class DevToolsMcp extends Contestant {
  static title = "chrome-devtools-mcp";

  launch() {
    const flags = ["--headless", "--isolated", "--executablePath", browserScript(this.world), "--no-performance-crux"];
    const env = { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1", CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" };
    return { command: [process.execPath, path.join(PACKAGES, ".bin/chrome-devtools-mcp"), ...flags], env };
  }
  inPage = (name, args) => this.call(name, { pageId: 1, ...args });
  open = (url) => this.inPage("navigate_page", { url });
  read = () => this.inPage("take_snapshot");
  click = (uid) => this.inPage("click", { uid, includeSnapshot: true });
  fill = (uid, value) => this.inPage("fill", { uid, value });
  fillAll = (pairs) => this.inPage("fill_form", { elements: pairs.map(([uid, value]) => ({ uid, value })) });
  press = (key, includeSnapshot) => this.inPage("press_key", { key, includeSnapshot });
  screenshot = () => this.inPage("take_screenshot");
  upload = (uid, file) => this.inPage("upload_file", { uid, filePaths: [file] });
  async keys(uid, text) {
    await this.inPage("click", { uid });
    return this.inPage("type_text", { text });
  }
}

/** agent-browser's binary, and the environment that keeps it in `world`. */
export function agentBrowserIn(world) {
  const program = path.join(PACKAGES, `agent-browser/bin/agent-browser-linux-${process.arch}`);
  fs.chmodSync(program, 0o755);
  const env = {
    AGENT_BROWSER_EXECUTABLE_PATH: browserScript(world),
    AGENT_BROWSER_SOCKET_DIR: world.dir,
    AGENT_BROWSER_NO_VERSION_CHECK: "1",
  };
  return { program, env };
}

class AgentBrowser extends Contestant {
  static title = "agent-browser";

  launch() {
    const { program, env } = agentBrowserIn(this.world);
    // Its default tools cannot upload or bundle.
    const needsAll = this.submits || this.constructor.bundles;
    return { command: [program, "mcp", ...(needsAll ? ["--tools", "all"] : [])], env };
  }
  on = (name, ref, args) =>
    this.call(`agent_browser_${name}`, { selector: ref.startsWith("input") ? ref : `@${ref}`, ...args });
  open = (url) => this.call("agent_browser_open", { url });
  read = () => this.call("agent_browser_snapshot");
  /** It does not wait for a menu to close, so its agent must try again. */
  async click(ref, tries = 20) {
    try {
      return await this.on("click", ref);
    } catch (error) {
      if (!tries || !error.message.includes("is covered")) throw error;
      return this.click(ref, tries - 1);
    }
  }
  fill = (ref, text) => this.on("fill", ref, { text });
  press = (key) => this.call("agent_browser_press", { key });
  screenshot = () => this.call("agent_browser_screenshot");
  upload = (_, file) => this.on("upload", "input[type=file]", { files: [file] });
  pause = (ms) => this.call("agent_browser_wait_ms", { ms });
  async fillAll(pairs) {
    for (const [ref, text] of pairs) await this.fill(ref, text);
  }
  async keys(ref, text) {
    await this.click(ref);
    return this.call("agent_browser_keyboard_type", { text });
  }
  /** Its daemon, which outlives the server. */
  helpers = () =>
    fs
      .readdirSync(this.world.dir)
      .filter((name) => name.endsWith(".pid"))
      .map((name) => Number(fs.readFileSync(path.join(this.world.dir, name))));
  async end() {
    if (this.helpers().length) await this.call("agent_browser_close");
    await super.end();
  }
}

/**
 * agent-browser with two of its options. Its actions wait until the page is next read, and go with that read in one call of
 * its `batch` tool. The read asks only for what has changed.
 */
class BundlingAgentBrowser extends AgentBrowser {
  static title = "agent-browser, bundled";
  static bundles = true;
  #waiting = [];
  #lines = [];

  #queue(...command) {
    this.#waiting.push(command);
    return "";
  }
  open = (url) => (this.#queue("open", url), this.read());
  click = (ref) => this.#queue("click", `@${ref}`);
  fill = (ref, text) => this.#queue("fill", `@${ref}`, text);
  press = (key) => this.#queue("press", key);
  upload = (_, file) => this.#queue("upload", "input[type=file]", file);
  pause = (ms) => this.#queue("wait", `${ms}`);
  keys = (ref, text) => (this.click(ref), this.#queue("keyboard", "type", text));

  read = async () => {
    let commands = [...this.#waiting.splice(0), ["snapshot", "--interactive", "--delta"]];
    for (let tries = 0; ; tries++) {
      const answers = JSON.parse((await this.attempt("agent_browser_batch", { commands, bail: true })).text);
      const { error, result } = answers.at(-1);
      if (!error) return this.#viewAfter(result.snapshot);
      assert.ok(tries < 20 && error.includes("is covered"), error);
      commands = [["wait", `${MENU_CLOSES_MS}`], ...commands.slice(answers.length - 1)];
    }
  };

  #viewAfter({ tree, treeChange }) {
    if (tree !== undefined) this.#lines = tree.split("\n");
    if (treeChange) this.#lines.splice(treeChange.startLine, treeChange.deleteCount, ...treeChange.lines);
    return this.#lines.join("\n");
  }
}

export const CONTESTANTS = [Slot, Extension, Playwright, DevToolsMcp, AgentBrowser, BundlingAgentBrowser];
