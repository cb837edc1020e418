#!/usr/bin/env node
// The npm package's command. It runs the binary from the package for this system.
"use strict";

const { spawn } = require("node:child_process");
const { isatty } = require("node:tty");

const PACKAGE = `pillion-mcp-${process.platform}-${process.arch}`;
/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * @param {string} why
 * @returns {never}
 */
function fail(why) {
  console.error(`pillion: ${why}`);
  process.exit(1);
}

function findBinary() {
  try {
    return require.resolve(`${PACKAGE}/pillion${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(
      `The package ${PACKAGE}, which holds the binary, is not installed. Install again without --omit=optional. ` +
        "There are binaries for Linux with glibc and for macOS, on x64 and arm64, and for Windows on x64. " +
        "On any other system, build pillion with cargo.",
    );
  }
}

const binary = findBinary();
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`${binary} does not start (${error.message}). Install the package again.`));

for (const signal of SIGNALS) {
  // A terminal sends its Ctrl+C to the binary too, and a second one would end a batch at once.
  const hasItAlready = signal === "SIGINT" && [0, 1, 2].some(isatty);
  process.on(signal, () => hasItAlready || child.kill(signal));
}

child.on("exit", (status, signal) => {
  if (!signal) process.exit(status);
  process.removeAllListeners(signal);
  process.exitCode = 1;
  process.kill(process.pid, signal);
});
