// What it costs a slot to give each request a connection of its own.
import assert from "node:assert/strict";
import { once } from "node:events";
import http2 from "node:http2";
import net from "node:net";

import { Agent } from "../support/agent.js";
import { audit, Desk } from "../support/batch.js";
import { selfSigned } from "../support/till.js";
import { OFFLINE, World } from "../support/world.js";

const [LOADS, ROWS, FILES] = [15, 100, 30];

/** A site over TLS that offers HTTP/2. Each crossing, the one that opens a connection too, takes half of `roundTrip`. */
async function startSite(world, roundTrip) {
  const scripts = (key) =>
    Array.from({ length: FILES }, (_, at) => `<script src="/${key}-${at}.js"></script>`).join("");
  const server = http2.createSecureServer({ ...selfSigned(world), allowHTTP1: true }, ({ url }, response) => {
    const isScript = url.endsWith(".js");
    response.writeHead(200, {
      "content-type": isScript ? "text/javascript" : "text/html",
      "cache-control": "max-age=600",
    });
    response.end(isScript ? `// ${"x".repeat(10_000)}` : `${scripts(url.split("?")[0].slice(1))}Loaded`);
  });
  const later = (delay, work) => (delay ? setTimeout(work, delay) : work());
  const line = net.createServer({ noDelay: true }, (near) =>
    later(roundTrip, () => {
      const far = net.connect({ port: server.address().port, host: "127.0.0.1", noDelay: true });
      for (const [from, to] of [
        [near, far],
        [far, near],
      ]) {
        from.on("data", (data) => later(roundTrip / 2, () => to.write(data)));
        from.on("close", () => later(roundTrip / 2, () => to.end())).on("error", () => {});
      }
    }),
  );
  for (const listener of [server, line]) await once(listener.listen(0, "127.0.0.1"), "listening");
  world.defer(() => [server, line].forEach((listener) => listener.close()));
  return `https://127.0.0.1:${line.address().port}`;
}

const pageLoad = (roundTrip, isCached) => async (world) => {
  const [site, agent, times] = [await startSite(world, roundTrip), await Agent.start(world), []];
  for (let load = 0; load <= LOADS; load++) {
    const start = performance.now();
    assert.match(await agent.do("navigate", { url: `${site}/p${isCached ? "" : load}?${load}` }), /Loaded/);
    if (load) times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[LOADS >> 1];
};

async function batchRow(world) {
  const [desk, start] = [await Desk.start(world), performance.now()];
  const { status } = await desk.prepare(ROWS).run(["--mode", "auto"]);
  assert.deepEqual([status, audit(desk, ROWS)], [0, []]);
  return (performance.now() - start) / ROWS;
}

console.log("| Work | `reuse_connections` | Default | Ratio |\n|---|---|---|---|");
for (const [name, work] of [
  ["A batch's row, on loopback", batchRow],
  [`A page with ${FILES} new scripts, on loopback`, pageLoad(0, false)],
  ["The same, 30 ms away", pageLoad(30, false)],
  ["The same, with the scripts cached", pageLoad(30, true)],
]) {
  const times = [];
  for (const reuses of [true, false]) {
    const world = new World();
    world.env.PILLION_BROWSER_ARGS = JSON.stringify([...OFFLINE, selfSigned(world).trusting]);
    world.env.PILLION_REUSE_CONNECTIONS = String(reuses);
    times.push(await work(world).finally(() => world.close()));
  }
  console.log(
    `| ${name} | ${times.map((time) => `${time.toFixed(0)} ms`).join(" | ")} | ${(times[1] / times[0]).toFixed(2)} |`,
  );
}
