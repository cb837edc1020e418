// The server's memory while a page logs and fetches without pause.
import { startRoute } from "../support/routes.js";
import { residentMegabytes, until } from "../support/world.js";

const { agent, site, open, world } = await startRoute("slot");
try {
  const echo = site.route((_, response) => response.end("ok"));
  await open(`<script>(async () => { for (let n = 0; ; n++) {
    for (let line = 0; line < 10; line++) console.log(n, "x".repeat(1000));
    await (await fetch("${echo.url}?" + crypto.randomUUID(), { method: "POST", body: "y".repeat(1000) })).text();
  } })()</script>`);
  console.log(
    "| Requests | Console messages | The server's resident memory | ÷ at the first mark |\n|---|---|---|---|",
  );
  let first;
  for (const count of [2500, 5000, 10_000]) {
    await until(() => site.requests.length >= count, `${count} requests`, 600_000);
    const megabytes = residentMegabytes(agent.pid);
    console.log(
      `| ${count} | ${count * 10} | ${megabytes.toFixed(1)} MB | ${(megabytes / (first ??= megabytes)).toFixed(2)} |`,
    );
  }
} finally {
  await world.close();
}
