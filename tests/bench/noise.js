// Time and memory over 10,000 actions, on a page that logs, fetches and changes without pause.
import assert from "node:assert/strict";

import { ROUTES, startRoute } from "../support/routes.js";
import { residentMegabytes } from "../support/world.js";

const [ACTIONS, MARK] = [10_000, 2000];

console.log(
  "| Route | Actions | Requests | Median | ÷ first | Server's memory | ÷ first | Page's heap |\n" +
    "|---".repeat(8) +
    "|",
);
for (const route of ROUTES) {
  const { agent, site, open, world } = await startRoute(route, {
    browserArgs: ["--js-flags=--expose-gc", "--enable-precise-memory-info"],
  });
  try {
    const echo = site.route((_, response) => response.end("ok"));
    const page =
      await open(`<button onclick="count.textContent++">Add</button><p id="count">0</p><input aria-label="Note"><ul id="feed"></ul>
      <script>let n = 0; setInterval(() => {
        for (let line = 0; line < 5; line++) console.log(n, "x".repeat(1000));
        fetch("${echo.url}?n=" + n, { method: "POST", body: "y".repeat(1000) }).then((answer) => answer.text());
        feed.prepend(Object.assign(document.createElement("li"), { textContent: "News " + n++ }));
        feed.children[5]?.remove();
      }, 100)</script>`);
    const calls = [
      ["click", { target: 'button "Add"' }],
      ["type", { target: "label=Note", text: "Hello" }],
      ["click", { target: 'button "Add"' }],
      ["read_page"],
    ];
    let [times, first] = [[]];
    for (let done = 1; done <= ACTIONS; done++) {
      const start = performance.now();
      await agent.do(...calls[done % calls.length]);
      if (times.push(performance.now() - start) < MARK) continue;
      const now = [times.splice(0).sort((a, b) => a - b)[MARK / 2], residentMegabytes(agent.pid)];
      first ??= now;
      const cells = ["ms", "MB"].map(
        (unit, at) => `${now[at].toFixed(1)} ${unit} | ${(now[at] / first[at]).toFixed(2)}`,
      );
      // A plain collection leaves the engine's caches, which it gives up when memory is short.
      await page.ask(`gc({ type: "major", execution: "async", flavor: "last-resort" }).then(() => 0)`);
      const heap = await page.ask("performance.memory.usedJSHeapSize / 2 ** 20");
      console.log(`| ${route} | ${done} | ${site.requests.length} | ${cells.join(" | ")} | ${heap.toFixed(1)} MB |`);
    }
    assert.equal(await page.ask("Number(count.textContent)"), ACTIONS / 2);
  } finally {
    await world.close();
  }
}
