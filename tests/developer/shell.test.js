// `pillion do` and `pillion skill`.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent, pathIn } from "../support/agent.js";
import { onEveryRoute } from "../support/routes.js";
import { inShell, shellProcesses } from "../support/shell.js";
import { isAlive, until, World } from "../support/world.js";

const FORM = `<input aria-label="Name" onkeydown="event.key === 'Enter' && saw.push(value)"><input type="file" aria-label="CV">
  <select multiple aria-label="Tea"><option>Green<option>Black<option>Red</select><button onclick="saw.push('deleted')">Delete</button>`;

onEveryRoute("from a shell", (scenario) => {
  scenario(
    "tabs last between commands, with the replies of MCP and an exit status",
    async ({ agent, world, site, t }) => {
      const [page, shell] = [
        site.page(FORM),
        inShell(t, world, { PILLION_UPLOAD_DIRS: path.dirname(world.write("cv.txt", "CV")) }),
      ];
      const plain = (reply) => reply.trim().replaceAll(/^tab \w+|observation o\d+|page \w+>|\[e\d+\]/gm, "");
      const [opened] = await Promise.all([shell.do("navigate", page.url), shell.do("runtime_status")]);
      assert.equal(shellProcesses(world).length, 1);
      await shell.do("type", "label=Name", "--text", "-5 $(ls) é", "--submit");
      await shell.do("browser_select", "--target", "label=Tea", "--values", "Green", "--values", "Red");
      await shell.do("upload", "label=CV", "--paths", "cv.txt");
      await shell.do("steps", JSON.stringify([{ tool: "press_key", args: { key: "Enter", target: "label=Name" } }]));
      const facts =
        "[saw, [...document.querySelector('select').selectedOptions].map((it) => it.text), document.querySelector('[type=file]').files.length]";
      assert.deepEqual(await page.ask(facts), [["-5 $(ls) é", "-5 $(ls) é"], ["Green", "Red"], 1]);
      assert.equal(
        fs.readFileSync(pathIn(await shell.do("screenshot", "--full-page"))).toString("latin1", 1, 4),
        "PNG",
      );
      assert.equal(JSON.parse(await shell.do("form_fill", "--values", '{"Name": "Robin"}')).title, "Test page");

      for (const [status, said, ...words] of [
        [1, /^TARGET_NOT_FOUND/, "click", "e9999"],
        [1, /^NO_SUCH_TAB/, "--session", "other", "read_page"],
        [1, /^DISABLED/, "evaluate", "1"],
        [2, /^INVALID_ARGUMENT/, "click", "--x", "left"],
        [2, /--target/, "click", "--taget", "e1"],
        [2, /click/, "clik"],
        [2, /letters/, "tabs", "--session", "../x"],
      ]) {
        const ended = await shell.attempt(...words);
        assert.deepEqual([ended.status, ended.stdout], [status, ""], words.join(" "));
        assert.match(ended.stderr, said);
      }
      assert.equal(plain(opened), plain(await agent.open(page)));
    },
  );

  scenario("the rules hold, and a new session is no way around the one on copies", async ({ world, site, t }) => {
    const shell = inShell(t, world, { PILLION_MODE: "supervised", PILLION_UNATTENDED: "true" });
    const text = "Robin Okafor owes 4,182 for the blue kettle";
    const [page, other] = [site.page(`${FORM}<p>${text}</p>`), site.page(FORM, { host: "live.example" })];
    await shell.do("navigate", page.url);
    assert.match((await shell.attempt("click", 'button "Delete"')).stderr, /^APPROVAL_UNAVAILABLE/);
    await shell.do("navigate", other.url, "--session", "b");
    assert.match(
      (await shell.attempt("type", "label=Name", "--text", text, "--session", "b")).stderr,
      /^APPROVAL_UNAVAILABLE.*another site/,
    );
    assert.deepEqual([await page.saw(), world.log("actions").at(-1).tool], [[], "browser_type"]);
  });

  scenario("the process is the user's alone, and ends with its tabs when idle", async ({ world, site, t }) => {
    const [page, shell] = [site.page("Page"), inShell(t, world, { PILLION_SHELL_IDLE_S: "2" })];
    await shell.do("navigate", page.url);
    const [{ pid, address }] = shellProcesses(world);
    assert.deepEqual(
      [address, path.dirname(address)].map((it) => fs.statSync(it).mode & 0o777),
      [0o600, 0o700],
    );
    await until(() => !isAlive(pid) && !page.isOpen(), "the idle session to end");
    assert.match((await shell.attempt("read_page")).stderr, /^NO_SUCH_TAB/);
  });
});

onEveryRoute(
  "the person and a shell",
  (scenario) => {
    scenario("a pause and a Stop hold for every session, and do not run out", async ({ world, site, browser, t }) => {
      const [page, shell] = [site.page("Page"), inShell(t, world, { PILLION_SHELL_IDLE_S: "2" })];
      const popup = await browser.popup();
      await shell.do("navigate", page.url);
      const codeOf = async (session) =>
        (await shell.attempt("navigate", page.url, "--session", session)).stderr.split(":")[0];
      await browser.click(page.url);
      await until(async () => (await shell.attempt("logs")).status);
      assert.equal(await codeOf("new"), "PAUSED");
      assert.match(await popup.text(), /Shell agent/);
      await popup.press("Stop");
      await until(async () => (await codeOf("new")) === "STOPPED");
      // Another process with the same patience shows that the idle time has passed.
      await inShell(t, world, { PILLION_SHELL_IDLE_S: "3" }).do("runtime_status");
      await until(() => shellProcesses(world).length === 1);
      assert.deepEqual([await codeOf("default"), await codeOf("newer")], ["STOPPED", "STOPPED"]);
    });
  },
  { only: "extension" },
);

test("the skill and the help have every tool and argument that the server has", async (t) => {
  const world = World.of(t);
  const [skill, help] = [world.pillion(["skill"]).stdout, world.pillion(["do", "--help"]).stdout];
  assert.match(skill, /^---\nname: pillion\ndescription: [^:\n]+\n---\n/);
  assert.ok(skill.length < 8000);
  const agent = await Agent.start(world, { env: { PILLION_ALLOW_EVALUATE: "true" } });
  for (const { name, inputSchema } of (await agent.client.listTools()).tools) {
    const short = name.replace("browser_", "");
    const [line] = new RegExp(`^- \`${short}[ \`].*`, "m").exec(skill);
    for (const key of Object.keys(inputSchema.properties).slice(1))
      assert.ok(["tab", "observation"].includes(key) || line.includes(`--${key}`), `${name} ${key}`);
    assert.match(help, new RegExp(`^  ${short} `, "m"));
  }
  assert.deepEqual(shellProcesses(world), []);
});

test("install puts the skill in place, an upgrade renews it and uninstall takes it away, but the user's own stays", async (t) => {
  const world = World.of(t);
  const [ours, theirs] = [
    path.join(world.dir, ".claude/skills/pillion/SKILL.md"),
    world.write(".agents/skills/pillion/SKILL.md", "Mine"),
  ];
  const install = (...more) =>
    world.pillion(["install", "--browser", "chromium", "--client", "claude-code,codex", ...more]);
  assert.deepEqual([install("--no-skill").status, fs.existsSync(ours)], [0, false]);
  assert.deepEqual(JSON.parse(install("--json").stdout).skill_files, [ours]);
  const skill = world.pillion(["skill"]).stdout;
  assert.equal(fs.readFileSync(ours, "utf8"), skill);

  const record = path.join(world.env.PILLION_HOME, "install.json");
  fs.writeFileSync(record, JSON.stringify({ ...JSON.parse(fs.readFileSync(record)), build: undefined }));
  fs.appendFileSync(ours, "- `old_tool`");
  await (await Agent.start(world)).close();
  assert.equal(fs.readFileSync(ours, "utf8"), skill);
  world.pillion(["uninstall"]);
  assert.deepEqual([fs.existsSync(path.join(world.dir, ".claude")), fs.readFileSync(theirs, "utf8")], [false, "Mine"]);
});
