// What an extension with no agent costs the person's own tab, beside two that do nothing. The browsers take turns.
import { PersonsBrowser } from "../support/browser.js";
import { DevTools } from "../support/devtools.js";
import { Site } from "../support/site.js";
import { findBrowser, PLAIN, WITH_MOUSE, World } from "../support/world.js";

const RUNS = 100;

const world = new World();
try {
  const site = await Site.start(world);
  const echo = site.route((_, response) => response.end("ok"));
  const page = site.page(`<table>${"<tr><td>Item<td><a href='#'>Open</a>".repeat(200)}</table>`);
  /** A browser whose only extension has these permissions, and no code. */
  const control = (name, permissions) => {
    const manifest = { manifest_version: 3, name, version: "1", permissions };
    world.write(`${name}-extension/manifest.json`, JSON.stringify(manifest));
    const dir = `${world.dir}/${name}`;
    const flags = ["--headless", WITH_MOUSE, "--window-size=1280,900", "--test-type", "--remote-debugging-port=0"];
    const own = [`--user-data-dir=${dir}`, `--load-extension=${dir}-extension`];
    world.spawn(findBrowser(), [...PLAIN, ...flags, ...own, "about:blank"]);
    return new DevTools().join(dir);
  };
  const browsers = [
    await control("empty", []),
    await control("rules", ["declarativeNetRequest"]),
    await PersonsBrowser.start(world),
  ];
  const measure = `(async () => {
    while (!performance.getEntriesByType("navigation")[0].duration) await new Promise((done) => setTimeout(done, 10));
    const start = performance.now();
    for (let n = 0; n < 20; n++) await (await fetch("${echo.url}")).text();
    return [performance.getEntriesByType("navigation")[0].duration, performance.now() - start] })()`;
  const [times, worlds] = [browsers.map(() => []), []];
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
  console.log(
    "| In the person's tab | Empty | Only `declarativeNetRequest` | pillion | ÷ empty |\n|---|---|---|---|---|",
  );
  for (const [name, figures] of [
    ["A page load, ms", medians(0)],
    ["20 requests, ms", medians(1)],
    ["Script contexts", worlds],
  ])
    console.log(
      `| ${name} | ${figures.map((it) => +it.toFixed(1)).join(" | ")} | ${(figures[2] / figures[0]).toFixed(2)} |`,
    );
} finally {
  await world.close();
}
