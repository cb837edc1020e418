// Five planted faults in a Vite and React application. Each shows in the reply to its action, or to one call more.
import assert from "node:assert/strict";
import fs from "node:fs";

import { onEveryRoute } from "../support/routes.js";
import { startShop } from "./shop/server.js";

const SOURCE = fs.readFileSync(new URL("shop/src/Shop.jsx", import.meta.url), "utf8").split("\n");
const placeOf = (code) => `at "/src/Shop.jsx:${SOURCE.findIndex((line) => line.includes(code)) + 1}"`;

onEveryRoute("a Vite application", (scenario) => {
  let shop;
  async function openShop({ agent, world }, query = "") {
    await agent.do("navigate", { url: (shop ??= await startShop(world)) + query });
    await agent.do("wait", { text: "Four stars", timeout_ms: 30_000 });
    return (name) => agent.do("click", { target: `button "${name}"` });
  }

  scenario("a refused request has its answer in the reply, and all of it one call later", async (context) => {
    const reply = await (await openShop(context))("Order");
    const [, id] = /^Failed request \[(r\d+)\]: POST "\/api\/orders" \(HTTP 422\).*qty.*valid integer/m.exec(reply);
    const whole = await context.agent.do("logs", { request: id });
    assert.match(
      whole,
      /^Request body:\n{"sku":"A1","qty":"2"}$[^]*^ {2}content-type: application\/json$[^]*valid integer/im,
    );
  });

  scenario("an exception has its original file and line, in a handler and in a render", async (context) => {
    const click = await openShop(context);
    const lineOf = (reply) => /^Uncaught exception: "TypeError.*/m.exec(reply)?.[0] ?? reply;
    const [inHandler, inRender] = [lineOf(await click("Apply coupon")), lineOf(await click("Start over"))];
    assert.ok(inHandler.includes(placeOf("cart.coupon.name")), inHandler);
    assert.ok(inRender.includes(placeOf("cart.sum.toFixed")), inRender);
    assert.ok((await context.agent.do("logs")).includes(placeOf("cart.coupon.name")));
    const requests = await context.agent.do("logs", { kind: "network", query: "Shop.jsx" });
    assert.equal(requests.match(/Shop\.jsx/g).length, 1, "pillion's own request for the source map is listed");
  });

  scenario("a CORS error names the missing header", async (context) => {
    const rates = context.site.route((_, response) => response.end("{}"), { host: "live.example" });
    const reply = await (await openShop(context, `?rates=${rates.url}`))("Show rates");
    assert.match(reply, /^Failed request \[r\d+\]: GET "http:\/\/live.example.*CORS: MissingAllowOriginHeader/m);
    assert.match(await context.agent.do("logs"), /No 'Access-Control-Allow-Origin' header/);
  });

  scenario("an overflow on phones and unreadable text in dark mode are named by the emulation", async (context) => {
    await openShop(context);
    const emulate = (args) => context.agent.do("emulate", { reset: true, ...args });
    const [phone, dark] = [await emulate({ device: "iPhone 15" }), await emulate({ color_scheme: "dark" })];
    assert.match(
      phone,
      /^The page overflows: it is 215 px wider.*Sticking out: text "Free delivery all winter" \[e\d+\]\.$/m,
    );
    assert.match(
      dark,
      /too little contrast to read: 1\. .*"Prices include tax" \[e\d+\] \(#222222 on #1\w+, contrast 1\.2\)/,
    );
    assert.doesNotMatch(await emulate({ device: "ipad", color_scheme: "light" }), /overflows|contrast/);
  });
});
