import assert from "node:assert/strict";

import { refOf } from "../support/agent.js";
import { redSpot, screenshot } from "../support/pictures.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const dot = (left, top) =>
  `<div role="button" aria-label="Dot" style="position: absolute; left: ${left}px; top: ${top}px; width: 14px; height: 14px; background: #f00" onclick="saw.push('red')"></div>`;

onEveryRoute(
  "screenshots at a pixel ratio of 2",
  (scenario) => {
    scenario("a point lands on what the picture shows there", async ({ agent, open }) => {
      const page = await open(`<body style="height: 2500px">${dot(400, 1800)}`);
      await agent.fails("INVALID_ARGUMENT", "click", { x: 1, y: 1 });
      for (const args of [{ full_page: true }, {}]) {
        const picture = await screenshot(agent, args);
        assert.ok(picture.width <= 1600 && picture.height <= (args.full_page ? 2000 : 1200));
        await agent.do("click", redSpot(picture));
      }
      assert.deepEqual(await page.saw(), ["red", "red"]);
    });

    scenario("a very tall or dense capture is bounded in sides and bytes, and says so", async ({ agent, open }) => {
      await open(`<canvas id="noise" width="2400" height="1600" style="width: 1200px"></canvas><div style="height: 60000px"></div><script>
        const image = new ImageData(2400, 1600);
        for (let at = 0; at < image.data.length; at += 64000) crypto.getRandomValues(image.data.subarray(at, at + 64000));
        noise.getContext("2d").putImageData(image, 0, 0)</script>`);
      const tall = await screenshot(agent, { full_page: true });
      assert.ok(tall.width > 100 && tall.height === 2000);
      assert.match(tall.text, new RegExp(`only the first 6000[^]*${tall.width}×2000 px, at scale 0.33`));
      const { image } = await agent.attempt("screenshot");
      assert.ok(image.mimeType === "image/jpeg" && image.data.length < 3_000_000, `${image.data.length} bytes`);
    });
  },
  { browserArgs: ["--force-device-scale-factor=2"] },
);

onEveryRoute(
  "screenshots",
  (scenario) => {
    scenario(
      "at 80% zoom, a point lands in a scaled frame, and the reply names what it hit",
      async ({ agent, site, open, inspect }) => {
        const inner = site.page(dot(200, 120), { host: "b.test" });
        const page = await open(
          `<iframe src="${inner.url}" width="500" height="300" style="margin: 300px; scale: 0.7"></iframe>`,
          { host: "zoomed.test" },
        );
        await (
          await inspect()
        ).chrome(`chrome.tabs.query({ url: "${page.url}" }).then(([tab]) => chrome.tabs.setZoom(tab.id, 0.8))`);
        await until(() => page.ask("devicePixelRatio < 0.9"));
        for (const args of [{}, { target: "css=iframe" }, { full_page: true }]) {
          assert.match(await agent.do("click", redSpot(await screenshot(agent, args))), /Clicked button "Dot"/);
        }
        await agent.do("click", { target: 'button "Dot"' });
        assert.deepEqual(await inner.saw(), ["red", "red", "red", "red"]);
      },
    );

    scenario(
      "an element is framed exactly, labels name refs and go again, and a hidden one is an error",
      async ({ agent, open }) => {
        const page = await open(`${dot(50, 1500)}<button>Go</button><p id="none" hidden>None</p>`);
        const element = await screenshot(agent, { target: 'button "Dot"' });
        assert.deepEqual([element.width, element.height, redSpot(element)], [14, 14, { x: 6.5, y: 6.5 }]);
        await agent.do("scroll", { direction: "top" });
        const [plain, labelled, after] = [
          await screenshot(agent),
          await screenshot(agent, { labels: true }),
          await screenshot(agent),
        ];
        assert.equal(refOf(labelled.text, "Go"), refOf(page.reply, "Go"));
        assert.ok(!plain.data.equals(labelled.data) && plain.data.equals(after.data));
        await agent.fails("NOT_ACTIONABLE", "screenshot", { target: "css=#none" });
      },
    );

    scenario(
      "an element in a container is scrolled to, and a point that has scrolled since is stale",
      async ({ agent, open }) => {
        const page = await open(
          `<div id="box" style="position: relative; height: 100px; overflow: auto"><div style="height: 900px"></div>${dot(9, 150)}</div>`,
        );
        const spot = redSpot(await screenshot(agent, { target: 'button "Dot"' }));
        await agent.do("scroll", { target: "css=#box", direction: "down", amount: 30 });
        await agent.fails("STALE_OBSERVATION", "click", spot);
        assert.deepEqual(await page.saw(), []);
      },
    );

    scenario("a secret is covered on a page with a zoom of its own", async ({ agent, open }) => {
      const page = await open(`<style>html { zoom: 0.8 }</style>
        <input id="card" autocomplete="cc-number" value="4242424242424242" style="margin: 300px; border: 0; padding: 0; font: bold 40px monospace; color: #f00">`);
      const covered = await screenshot(agent);
      assert.throws(() => redSpot(covered), /nothing in the picture is red/);
      await page.ask(
        "card.replaceWith(Object.assign(document.createElement('p'), { textContent: 42, style: card.style.cssText }))",
      );
      redSpot(await screenshot(agent));
    });

    scenario("a whole page is pictured with the layout that it has", async ({ agent, open }) => {
      const page = await open(
        `<div style="position: relative; height: 2000px; margin-left: auto; width: 14px">${dot(0, 1200)}</div>`,
      );
      await agent.do("click", redSpot(await screenshot(agent, { full_page: true })));
      assert.deepEqual(await page.saw(), ["red"]);
    });
  },
  { inspectable: true },
);
