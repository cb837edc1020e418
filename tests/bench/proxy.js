// What a command costs through the proxy, beside the same on the browser's own debugging port.
import fs from "node:fs";
import path from "node:path";

import { Cdp, startProxy, startShared } from "../support/proxy.js";
import { World } from "../support/world.js";

const [WARM_UP, ROUNDS] = [200, 2000];
const world = new World();
try {
  const { site, browser, proxy } = await startShared(world);
  const [port, socket] = fs.readFileSync(path.join(browser.dir, "DevToolsActivePort"), "utf8").split("\n");
  const urls = {
    "the browser's own port": `ws://127.0.0.1:${port}${socket}`,
    "proxy, through the extension": proxy.ws,
    "proxy, in a slot": (await startProxy(world, ["--slot", "0", "--port", "0"])).ws,
  };
  const ways = [];
  for (const [name, url] of Object.entries(urls))
    ways.push({ name, times: [], tab: await (await Cdp.connect(world, url)).open(site.page("Hello")) });
  for (let round = 0; round < WARM_UP + ROUNDS; round++)
    for (const { tab, times } of ways) {
      const start = performance.now();
      if ((await tab.evaluate(`${round} + 1`)) !== round + 1) throw new Error("a wrong answer");
      if (round >= WARM_UP) times.push(performance.now() - start);
    }
  const at = ({ times }, share) => times.sort((a, b) => a - b)[Math.floor(times.length * share)];
  console.log("| Way | Median | 95th percentile | Median − direct | Median ÷ direct |\n|---|---|---|---|---|");
  for (const way of ways) {
    const [median, direct] = [at(way, 0.5), at(ways[0], 0.5)];
    console.log(
      `| ${way.name} | ${median.toFixed(2)} ms | ${at(way, 0.95).toFixed(2)} ms | ${(median - direct).toFixed(2)} ms | ${(median / direct).toFixed(1)} |`,
    );
  }
} finally {
  await world.close();
}
