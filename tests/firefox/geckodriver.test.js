// A remote Firefox, from a WebDriver server that offers BiDi.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { sink } from "../support/attempts.js";
import { startGeckodriver } from "../support/remote.js";
import { Site } from "../support/site.js";
import { childrenOf, until, World } from "../support/world.js";

test("on geckodriver a session is made, obeys the origin rules, and is deleted", async (t) => {
  const world = World.of(t);
  const [site, driver] = [await Site.start(world), await startGeckodriver(world)];
  const [evil, inner] = [
    sink(site),
    site.page(`<input aria-label="Name" oninput="window.typed = value">`, { host: "b.test" }),
  ];
  const page = site.page(
    `<iframe src="${inner.url}"></iframe><button onclick="saw.push(navigator.userAgent); window.open('${evil.url}')">Go</button><input type="file" aria-label="File">`,
  );
  const env = { PILLION_VIA: "remote", PILLION_REMOTE_URL: driver.url, PILLION_BLOCKED_ORIGINS: "http://evil.test" };
  // With no browser named, it asks for Firefox once Chrome has been refused.
  for (const browser of ["firefox", ""]) {
    const agent = await Agent.start(world, {
      env: { ...env, PILLION_BROWSER: browser, PILLION_UPLOAD_DIRS: world.dir },
    });
    await agent.open(page);
    await agent.do("type", { target: "label=Name", text: "Zoë" });
    await agent.fails("UNSUPPORTED", "upload", { target: "label=File", paths: [world.write("a.txt", "A")] });
    await agent.attempt("click", { target: 'button "Go"' });
    assert.deepEqual(
      [/Firefox/.test(await page.saw()), await inner.ask("typed"), evil.reached()],
      [true, "Zoë", false],
    );
    await agent.do("disconnect");
    await until(() => !childrenOf(driver.process.pid).length, "the session to end");
  }
});
