// A command in a terminal of its own, with a person at the keys.
import { once } from "node:events";

import { until } from "./world.js";

const IN_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

export function inTerminal(world, command, env = {}) {
  const options = { env: { ...world.env, ...env }, cwd: world.dir, stdio: "pipe" };
  const child = world.spawn("python3", ["-c", IN_TERMINAL, ...command], options);
  const terminal = {
    screen: "",
    ended: once(child, "close").then(([status]) => status),
    isRunning: () => child.exitCode === null,
    shows: (words) =>
      until(() => terminal.screen.includes(words), "", 90_000).catch(() => {
        throw new Error(`The terminal does not show "${words}":\n${terminal.screen}`);
      }),
    async answer(question, keys) {
      await terminal.shows(question);
      child.stdin.write(keys);
    },
  };
  child.stdout.on("data", (text) => (terminal.screen += text));
  return terminal;
}
