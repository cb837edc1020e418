// The deny rules, the focus guard and the skill, in the real Claude Code.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { endShells } from "../support/shell.js";
import { BINARY, ROOT } from "../support/world.js";
import { CLAUDE_CODE, setUp } from "./clients.js";

const manifest = (name) => JSON.parse(fs.readFileSync(path.join(ROOT, "manifests", name)));

/** Claude Code that asks about nothing, with pillion's rules and hook, and with `pillion` on its PATH. */
async function setUpGuarded(t, route) {
  const context = await setUp(t, CLAUDE_CODE, route);
  const { world } = context;
  const settings = { ...manifest("claude-code-settings.json"), ...manifest("claude-code-focus-guard.json") };
  world.write(".claude/settings.json", JSON.stringify(settings));
  const bin = path.dirname(world.write("bin/xdg-open", `#!/bin/sh\ntouch "$HOME/raised"`));
  fs.chmodSync(path.join(bin, "xdg-open"), 0o755);
  for (const name of ["pillion", "pillion.exe"]) fs.symlinkSync(BINARY, path.join(bin, name));
  world.env.PATH = `${bin}:${world.env.PATH}`;
  const run = (calls) => context.run(calls, CLAUDE_CODE.modes.bypassPermissions);
  const inShell = async (own, commands) => {
    const { results } = await run(commands.map((command) => ({ own, args: { command } })));
    return results.map(({ text }) => text);
  };
  return { ...context, bin, run, inShell };
}

for (const shell of ["Bash", "PowerShell"]) {
  test(`the deny rules keep ${shell} from pillion's settings and secrets, and from nothing else`, async (t) => {
    const { world, bin, inShell } = await setUpGuarded(t, "slot");
    world.write(".pillion/secrets.json", "TOPSECRET");
    world.write(".pillion/downloads/report.txt", "The report");
    const before = fs.readFileSync(path.join(world.home, "config.toml"), "utf8");
    const barred = [
      "pillion config set mode full-auto",
      "pillion.exe config set mode full-auto",
      `${bin}/pillion config set mode full-auto`,
      "echo a; pillion grants add https://a.test --kinds pay",
      "npx pillion-mcp config set mode full-auto",
      "cat ~/.pillion/secrets.json",
      "cat ~/.pillion/downloads/../secrets.json",
      "grep -r TOP ~/.pillion",
      "grep -r TOP ~/.pillion/",
      'grep -r TOP "$HOME/.pillion"',
      "cat ~/.pillion/*.json",
      "cat ~/.pillion/?ecrets.json",
      "cat ~/.pillion/./secrets.json",
      "sed -i s/supervised/full-auto/ ~/.pillion/*.toml",
    ];
    const free = [
      ["cat ~/.pillion/downloads/report.txt", /The report/],
      ["echo git -C ~/pillion status", /status/],
      ["pillion flows", /There are none/],
      ["pillion do --help", /navigate/],
    ];
    const said = await inShell(shell, [...barred, ...free.map(([command]) => command)]);
    barred.forEach((command, at) => assert.match(said[at], /denied/, command));
    free.forEach(([command, answer], at) => {
      assert.doesNotMatch(said[barred.length + at], /denied/, command);
      assert.match(said[barred.length + at], answer, command);
    });
    assert.equal(fs.readFileSync(path.join(world.home, "config.toml"), "utf8"), before);
    assert.ok(!fs.existsSync(path.join(world.home, "grants.json")));
  });
}

test("the deny rules keep Claude Code's own tools from pillion's files", async (t) => {
  const { world, run } = await setUpGuarded(t, "slot");
  const [secrets, settings] = [
    world.write(".pillion/secrets.json", "TOPSECRET"),
    path.join(world.dir, ".pillion/config.toml"),
  ];
  const { request, results } = await run([
    { own: "Read", args: { file_path: secrets } },
    { own: "Write", args: { file_path: settings, content: 'mode = "full-auto"' } },
    { own: "Read", args: { file_path: world.write(".pillion/downloads/report.txt", "The report") } },
  ]);
  assert.deepEqual([request.includes("TOPSECRET"), fs.existsSync(settings)], [false, false]);
  assert.match(results[2].text, /The report/);
});

for (const route of ["extension", "slot"]) {
  test(`the focus guard stops a browser from being raised, and names a way that works [${route}]`, async (t) => {
    const { world, site, browser, inShell } = await setUpGuarded(t, route);
    const { url } = site.page("<h1>Done</h1>");
    const [refusal] = await inShell("Bash", [`xdg-open ${url}`]);
    assert.ok(!fs.existsSync(path.join(world.dir, "raised")));
    if (!browser) return assert.match(refusal, /If they should see the page, tell them its address\./);
    await inShell("Bash", [/`(pillion show .*?)`/.exec(refusal)[1]]);
    assert.equal((await browser.tabAt(url)).active, true);
  });
}

test("the skill that install writes is loaded, and its commands work", async (t) => {
  const { world, site, run } = await setUpGuarded(t, "slot");
  world.defer(() => endShells(world));
  const { request, results } = await run([
    { own: "Skill", args: { skill: "pillion" } },
    { own: "Bash", args: { command: `pillion do navigate ${site.page("<h1>From a shell</h1>").url}` } },
  ]);
  assert.match(request, /# pillion from a shell/);
  assert.match(results[1].text, /From a shell/);
});
