// What an extension with no agent costs the person's own tab, beside a browser without it. The two take turns.
import { PersonsBrowser } from "../support/browser.js";
import { DevTools } from "../support/devtools.js";
import { Site } from "../support/site.js";
import { findBrowser, PLAIN, World } from "../support/world.js";

const RUNS = 100;

const world = new World();
try {
  const site = await Site.start(world);
  const echo = site.route((_, response) => response.end("ok"));
  const page = site.page(`<table>${"<tr><td>Item<td><a href='#'>Open</a>".repeat(200)}</table>`);
  const bare = `${world.dir}/bare`;
  world.spawn(findBrowser(), [
    ...PLAIN,
    "--headless",
    "--window-size=1280,900",
    "--remote-debugging-port=0",
    `--user-data-dir=${bare}`,
    "about:blank",
  ]);
  const browsers = [await new DevTools().join(bare), await PersonsBrowser.start(world)];
  const measure = `(async () => {
    while (!performance.getEntriesByType("navigation")[0].duration) await new Promise((done) => setTimeout(done, 10));
    const start = performance.now();
    for (let n = 0; n < 20; n++) await (await fetch("${echo.url}")).text();
    return [performance.getEntriesByType("navigation")[0].duration, performance.now() - start] })()`;
  const [times, worlds] = [[[], []], []];
  for (let run = 0; run < RUNS; run++) {
    for (const [at, browser] of browsers.entries()) {
      await browser.within(run ? page.url : "about:blank", async (send) => {
        await send("Page.navigate", { url: page.url });
        times[at].push(
          (await send("Runtime.evaluate", { expression: measure, awaitPromise: true, returnByValue: true })).result
            .value,
        );
      });
    }
  }
  for (const browser of browsers) {
    let count = 0;
    browser.socket.on("message", (text) => (count += JSON.parse(text).method === "Runtime.executionContextCreated"));
    await browser.within(page.url, (send) => send("Runtime.enable"));
    worlds.push(count);
  }
  const medians = (column) => times.map((runs) => runs.map((run) => run[column]).sort((a, b) => a - b)[RUNS / 2]);
  console.log("| In the person's tab | No extension | Idle extension | Ratio |\n|---|---|---|---|");
  for (const [name, [without, idle]] of [
    ["A page load, ms", medians(0)],
    ["20 requests, ms", medians(1)],
    ["Script contexts", worlds],
  ])
    console.log(`| ${name} | ${+without.toFixed(1)} | ${+idle.toFixed(1)} | ${(idle / without).toFixed(2)} |`);
} finally {
  await world.close();
}
