// Storing secrets, and filling them from the store and from Bitwarden.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { redSpot, screenshot } from "../support/pictures.js";
import { onEveryRoute } from "../support/routes.js";
import { World } from "../support/world.js";

const PASSWORD = 'pä55 w0rd/&"x';
const ID = "11111111-2222-4333-8444-555555555555";

/** Puts a program of the test's own on the PATH. */
function install(world, name, source) {
  const file = world.write(`bin/${name}`, `#!${process.execPath}\n${source}`);
  fs.chmodSync(file, 0o755);
  return { PATH: `${path.dirname(file)}${path.delimiter}${world.env.PATH}` };
}

/** The Bitwarden CLI as it is documented, with a vault that the key `open-sesame` unlocks. */
const bitwarden = (items) => `const items = ${JSON.stringify(items)};
  const [flag, verb, kind, what] = process.argv.slice(2);
  const fail = (why) => (console.error(why), process.exit(1));
  if (flag !== "--nointeraction") fail("? Master password:");
  if (process.env.BW_SESSION !== "open-sesame") fail("Vault is locked.");
  const found = items.filter(({ id, name }) => id === what || name.toLowerCase().includes(what.replace("--search=", "").toLowerCase()));
  if (verb === "get" && !found.length) fail("Not found.");
  process.stdout.write(verb === "list" ? JSON.stringify(found) : kind === "totp" ? "493817" : JSON.stringify(found[0]));`;

test("secret set, list and remove keep a private file, and read a value as people pipe it", (t) => {
  const world = World.of(t);
  const set = (input, ...args) => world.pillion(["secret", "set", ...args], {}, { input });
  const file = path.join(world.home, "secrets.json");
  for (const input of [
    PASSWORD,
    `${PASSWORD}\r\n`,
    `\ufeff${PASSWORD}\n`,
    Buffer.from(`\ufeff${PASSWORD}\r\n`, "utf16le"),
  ]) {
    assert.equal(set(input, "bank", "--origin", "Bank.example/").status, 0);
    const stored = { origins: ["https://bank.example"], any_field: false, value: PASSWORD };
    assert.deepEqual(JSON.parse(fs.readFileSync(file)), { version: 1, secrets: { bank: stored } });
  }
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  for (const input of ["", "one\ntwo", "x".repeat(20_000)])
    assert.match(set(input, "bank", "--origin", "a.test").stderr, /Nothing was stored/);
  for (const args of [
    ["bank"],
    ["bw:x", "--origin", "a.test"],
    ["bank", "--origin", "*.github.io"],
    ["bank", "--origin", "https://a.test/login"],
  ])
    assert.equal(set(PASSWORD, ...args).status, 2);
  assert.equal(world.pillion(["secret", "list"]).stdout, "bank\thttps://bank.example\tpassword\tfile\n");
  assert.deepEqual(
    [1, 2].map(() => world.pillion(["secret", "remove", "bank"]).status),
    [0, 1],
  );
  assert.doesNotMatch(fs.readFileSync(file, "utf8"), /w0rd/);

  fs.writeFileSync(file, `{"version": 1, "secrets": "${PASSWORD}`);
  const { status, stderr } = set(PASSWORD, "bank", "--origin", "a.test");
  assert.ok(status === 1 && /damaged/.test(stderr) && !stderr.includes("w0rd"), stderr);
  assert.equal(world.pillion(["uninstall", "--purge"]).status, 0);
  assert.ok(!fs.existsSync(world.home));
});

onEveryRoute("secrets", (scenario) => {
  /** A sign-in form on bank.test, and what its server has been sent. */
  function signIn(site) {
    const server = site.page("Welcome", { host: "bank.test" });
    const page = site.page(
      `<form method="post" action="${server.url}"><input name="user" aria-label="User" style="background: #f00; border: 0">
      <input name="key" type="password" aria-label="Key" oninput="event.isTrusted || (value = '')">
      <p>${'<input name="code" maxlength="1">'.repeat(6)}</p><button>Go</button></form>`,
      { host: "bank.test" },
    );
    const sent = () => server.requests().map(({ body }) => [...new URLSearchParams(body).values()].join("|"));
    return { page, sent, origin: new URL(page.url).origin };
  }

  scenario("one from the keyring reaches its site's server, and is in no file", async ({ world, site, t }) => {
    const { page, sent, origin } = signIn(site);
    const env = install(
      world,
      "secret-tool",
      `const fs = require("node:fs"), [verb] = process.argv.slice(2), file = "${world.dir}/ring-" + process.argv.at(-1);
      if (verb === "store") fs.writeFileSync(file, fs.readFileSync(0)); else if (verb === "clear") fs.rmSync(file); else process.stdout.write(fs.readFileSync(file))`,
    );
    assert.match(
      world.pillion(["secret", "set", "bank", "--origin", origin], env, { input: PASSWORD }).stdout,
      /system's keyring/,
    );
    const agent = await Agent.start(world, { env });
    t.after(() => agent.close());
    await agent.open(page);
    assert.match(
      await agent.fails("SECRET_UNAVAILABLE", "type", { target: "label=Key", secret: "bnak" }),
      /For this site there is "bank"/,
    );
    await agent.do("type", { target: "label=Key", secret: "bank", submit: true });
    assert.deepEqual(sent(), [`|${PASSWORD}||||||`]);
    assert.doesNotMatch(
      [fs.readFileSync(path.join(world.home, "secrets.json")), ...world.records(), ...agent.transcript].join(),
      /w0rd/,
    );
    world.pillion(["secret", "remove", "bank"], env);
    assert.ok(!fs.readdirSync(world.dir).some((name) => name.startsWith("ring-")));
  });

  scenario(
    "a Bitwarden login is filled by its whole name, on its own site, and is covered in pictures",
    async ({ world, site, t }) => {
      const { page, sent, origin } = signIn(site);
      const login = (uri, password, match = null) => ({
        username: "casey-9",
        password,
        totp: "SEED",
        uris: [{ uri, match }],
      });
      const env = install(
        world,
        "bw",
        bitwarden([
          { id: "a", name: "Bank (old)", login: login(origin, "outdated") },
          { id: "b", name: "Bank", login: login("https://other.test", "elsewhere") },
          { id: ID, name: "Bank", reprompt: 0, login: login(`${origin}/login`, PASSWORD) },
          { id: "c", name: "Never", login: login(origin, "never", 5) },
          { id: "d", name: "Guarded", reprompt: 1, login: login(origin, "guarded") },
          { id: "e", name: "Note", login: null },
        ]),
      );
      const start = async (more) => {
        const agent = await Agent.start(world, { env: { ...env, PILLION_LOG: "trace", ...more } });
        t.after(() => agent.close());
        await agent.open(page);
        return agent;
      };
      const KEY = { target: "label=Key", secret: "bw:bank/password" };
      const locked = await start();
      assert.match(await locked.fails("SECRET_UNAVAILABLE", "type", KEY), /locked.*bw unlock.*BW_SESSION/);
      await locked.close();

      const agent = await start({ PILLION_BW_SESSION_COMMAND: "echo open-sesame" });
      for (const item of ["Never", "Guarded", "Note", "Ban"])
        await agent.fails("SECRET_UNAVAILABLE", "type", { ...KEY, secret: `bw:${item}/password` });
      await agent.fails("SECRET_UNAVAILABLE", "type", { ...KEY, target: "label=User" });
      await agent.do("type", { target: "label=User", secret: `bw:${ID}/username` });
      await agent.do("type", KEY);
      const picture = await screenshot(agent);
      assert.throws(() => redSpot(picture), /nothing in the picture is red/);
      await agent.do("type", { target: "css=[name=code] >> nth=0", secret: "bw:Bank/totp", submit: true });
      assert.deepEqual(sent(), [`casey-9|${PASSWORD}|4|9|3|8|1|7`]);
      assert.doesNotMatch(
        [...world.records(), ...agent.transcript, agent.log].join(),
        /w0rd|casey-9|493817|open-sesame|SEED/,
      );
    },
  );
});
