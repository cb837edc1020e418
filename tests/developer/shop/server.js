// Vite's development server for the shop, with an API that refuses every order.
import path from "node:path";

import { svelte } from "@sveltejs/vite-plugin-svelte";
import react from "@vitejs/plugin-react";
import vue from "@vitejs/plugin-vue";
import { createServer } from "vite";

import { closedPort } from "../../support/site.js";

function refuse(_, response) {
  response.writeHead(422, { "content-type": "application/json" });
  response.end(JSON.stringify({ detail: [{ loc: ["body", "qty"], msg: "Input should be a valid integer" }] }));
}

/** Returns its address. */
export async function startShop(world) {
  const api = { name: "api", configureServer: (server) => void server.middlewares.use("/api/orders", refuse) };
  const server = await createServer({
    root: import.meta.dirname,
    cacheDir: path.join(world.dir, "node_modules/.vite"),
    configFile: false,
    logLevel: "silent",
    plugins: [react(), vue(), svelte({ configFile: false }), api],
    server: { host: "127.0.0.1", port: await closedPort(), watch: null },
  });
  await server.listen();
  world.defer(() => server.close());
  return server.resolvedUrls.local[0];
}
