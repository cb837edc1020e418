// A scratch Windows, as far as Wine makes one.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { ROOT, World } from "../support/world.js";

const BUILT = path.join(ROOT, "target/x86_64-pc-windows-gnu/debug/pillion.exe");

/** Gives a world whose `pillion` is the Windows binary. `home` is its home as Linux names it. */
export function startWindows() {
  const world = new World();
  const drive = path.join(world.dir, "wine/drive_c");
  for (const name of ["PILLION_HOME", "PILLION_BROWSER"]) delete world.env[name];
  // With no debugger, a program that crashes ends.
  const withoutExtras = "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=";
  Object.assign(world.env, {
    WINEPREFIX: path.dirname(drive),
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: withoutExtras,
    LANG: "C.UTF-8",
  });
  const quietly = { env: world.env, stdio: "ignore" };
  fs.mkdirSync(world.env.WINEPREFIX);
  // Wine's services would otherwise start with the first command that has pipes, and keep those open.
  execFileSync("wineserver", ["--persistent"], quietly);
  world.defer(() => spawnSync("wineserver", ["--kill"], quietly));
  execFileSync("wine", ["wineboot", "--init"], quietly);
  const library = path.join(drive, "windows/system32/bcryptprimitives.dll");
  if (!fs.existsSync(library))
    execFileSync("x86_64-w64-mingw32-gcc", ["-shared", "-o", library, path.join(ROOT, "tests/wine/random.c")]);

  const program = path.join(drive, "My Tools/pillion.exe");
  fs.cpSync(BUILT, program);
  world.binary = world.write("pillion.sh", `#!/bin/sh\nexec wine "${program}" "$@"\n`);
  fs.chmodSync(world.binary, 0o755);
  const wine = (...args) => spawnSync("wine", args, { env: world.env, encoding: "utf8" });
  const onLinux = (file) => path.join(drive, file.replace(/^C:/i, "").replaceAll("\\", "/"));
  const user = wine("cmd", "/c", "echo %USERPROFILE%").stdout.trim();
  assert.match(user, /^C:/);
  world.home = onLinux(`${user}\\.pillion`);
  return { world, wine, onLinux, user, program };
}

/** Windows' own programs cannot start a Linux browser's, so this is the script by which Chromium here starts the host. */
export function connectChromium({ world, onLinux }, manifestFile, profile) {
  const manifest = JSON.parse(fs.readFileSync(onLinux(manifestFile), "utf8"));
  const host = onLinux(manifest.path);
  const script = world.write(
    "host.sh",
    `#!/bin/sh\ncd "${path.dirname(host)}" && exec wine "${host}" "$@" --parent-window=0\n`,
  );
  fs.chmodSync(script, 0o755);
  world.write(`${profile}/NativeMessagingHosts/${manifest.name}.json`, JSON.stringify({ ...manifest, path: script }));
}
