// A scratch HOME and PILLION_HOME, and the processes started in it.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY = process.env.PILLION_TEST_BINARY ?? path.join(ROOT, "target/debug/pillion");
/** The last release, which `./dev bench` builds for the benchmarks that compare with it. */
export const RELEASED = path.join(ROOT, "target/released/target/release/pillion");

/** Keeps a test browser on loopback. `*.test` names are separate sites, and `*.example` ones no development origins. */
export const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  // What a browser prepares in advance would only take time from the tests.
  "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI",
  "--no-proxy-server",
  "--host-resolver-rules=MAP *.test 127.0.0.1, MAP *.example 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

/** For a browser that a test starts itself. */
export const PLAIN = [
  ...OFFLINE,
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
  "--no-first-run",
  "--no-default-browser-check",
  "--password-store=basic",
  "--use-mock-keychain",
];
export const WITH_MOUSE =
  "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";

/** Firefox takes no wildcard, so a `*.test` name must be listed here to be used on it. */
const TEST_NAMES =
  "a b c api bank club evil good mail other shop stats zoomed a.evil www.good notgood good.test.evil bank.test.evil";

/** Keeps a test Firefox on loopback: it resolves those names, and no other at all. */
export const FIREFOX_OFFLINE = [
  `network.dns.localDomains=${TEST_NAMES.split(" ").flatMap((name) => [`${name}.test`, `${name}.test.`])},live.example,staging.example`,
  "network.dns.disabled=true",
  "network.trr.mode=5",
  "network.proxy.type=0",
  "dom.ipc.processPrelaunch.enabled=false",
];

function findProgram(names, variable) {
  const places = process.env.PATH.split(path.delimiter).flatMap((at) => names.map((name) => path.join(at, name)));
  const found = process.env[variable] ?? places.find(fs.existsSync);
  if (!found) throw new Error(`The tests need ${names[0]} on PATH, or ${variable}. \`./dev test\` installs it.`);
  return found;
}
export const findBrowser = () => findProgram(["chromium"], "PILLION_TEST_BROWSER");
export const findFirefox = () => findProgram(["firefox-esr", "firefox"], "PILLION_TEST_FIREFOX");

/** Waits until `look` gives something, for facts that no event announces. */
export async function until(look, what = String(look), patience = 20_000) {
  const limit = Date.now() + patience;
  for (;;) {
    const value = await look();
    if (value) return value;
    if (Date.now() > limit) throw new Error(`Waited in vain for ${what}`);
    await sleep(25);
  }
}

export function isAlive(pid) {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0);
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export function childrenOf(pid) {
  const threads = fs.readdirSync(`/proc/${pid}/task`);
  const lists = threads.map((thread) => fs.readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8"));
  return lists.join(" ").split(" ").filter(Boolean).map(Number);
}

export const descendantsOf = (pid) => childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);

export const commandLineOf = (pid) => fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");

export const residentMegabytes = (pid) =>
  /VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024;

export class World {
  #cleanups = [];

  /** `binary` is the build of pillion that runs in it. */
  constructor(binary = BINARY) {
    this.binary = binary;
    this.dir = fs.mkdtempSync(path.join(os.tmpdir(), "pillion-test-"));
    this.home = path.join(this.dir, "pillion");
    this.env = {
      PATH: process.env.PATH,
      HOME: this.dir,
      TMPDIR: this.dir,
      PILLION_HOME: this.home,
      // No test may reach the machine's own keyring.
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
      // Tests of approvals choose their own mode.
      PILLION_MODE: "full-auto",
      PILLION_BROWSER: findBrowser(),
      PILLION_BROWSER_ARGS: JSON.stringify(OFFLINE),
      PILLION_FIREFOX_PREFS: JSON.stringify(FIREFOX_OFFLINE),
    };
    if (process.platform === "win32") {
      const { SystemRoot, ComSpec, PATHEXT } = process.env;
      const [local, roaming] = ["Local", "Roaming"].map((name) => path.join(this.dir, "AppData", name));
      for (const folder of [local, roaming]) fs.mkdirSync(folder, { recursive: true });
      const folders = { USERPROFILE: this.dir, TEMP: this.dir, TMP: this.dir, LOCALAPPDATA: local, APPDATA: roaming };
      Object.assign(this.env, { SystemRoot, ComSpec, PATHEXT, ...folders });
    }
    // These systems always have a screen.
    if (process.platform !== "linux") this.env.PILLION_DISPLAY = "headless";
  }

  /** A world that ends with the test `t`. */
  static of(t) {
    const world = new World();
    t.after(() => world.close());
    return world;
  }

  defer(cleanup) {
    this.#cleanups.unshift(cleanup);
  }

  spawn(command, args, options = {}) {
    const child = spawn(command, args, { env: this.env, stdio: "ignore", ...options });
    const exited = once(child, "exit");
    this.defer(async () => {
      child.kill();
      const force = setTimeout(() => child.kill("SIGKILL"), 5000);
      await exited;
      clearTimeout(force);
    });
    return child;
  }

  /** Runs the binary to its end. */
  pillion(args, env = {}, options = {}) {
    return spawnSync(this.binary, args, { env: { ...this.env, ...env }, cwd: this.dir, encoding: "utf8", ...options });
  }

  /** Starts the binary, and leaves this process free to serve it. `ended` gives what `pillion` would. */
  start(args, env = {}) {
    const child = this.spawn(this.binary, args, { env: { ...this.env, ...env }, cwd: this.dir, stdio: "pipe" });
    const said = { stdout: "", stderr: "" };
    for (const name of Object.keys(said)) child[name].on("data", (text) => (said[name] += text));
    return Object.assign(child, { said, ended: once(child, "close").then(([status]) => ({ status, ...said })) });
  }

  write(name, content) {
    const file = path.join(this.dir, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  /** The text of every file that pillion keeps of its own doings. */
  records(folder = this.home) {
    return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const at = path.join(folder, entry.name);
      if (entry.isDirectory()) return /^(fresh-|profile$)/.test(entry.name) ? [] : this.records(at);
      return /\.(json|jsonl|toml)$/.test(entry.name) && entry.name !== "secrets.json"
        ? fs.readFileSync(at, "utf8")
        : [];
    });
  }

  /** The entries of one of pillion's logs. */
  log(name) {
    const lines = fs.readFileSync(path.join(this.home, "logs", `${name}.jsonl`), "utf8").split("\n");
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  slots() {
    return JSON.parse(this.pillion(["slots", "--json"]).stdout).slots;
  }

  /** The announcements of the running native hosts. */
  hosts() {
    const folder = path.join(this.home, "run");
    const names = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
    const read = (name) => {
      try {
        return JSON.parse(fs.readFileSync(path.join(folder, name), "utf8"));
      } catch {
        return [];
      }
    };
    return names.flatMap(read).filter((host) => isAlive(host.pid));
  }

  async close() {
    for (const cleanup of this.#cleanups.splice(0)) await cleanup();
    // A browser's helper processes may still be writing.
    await fs.promises.rm(this.dir, { recursive: true, force: true, maxRetries: 10 }).catch(() => {});
  }
}
