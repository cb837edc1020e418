import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { pathIn } from "../support/agent.js";
import { onEveryRoute, startRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const attachment = (name) => ({ "content-disposition": `attachment; filename="${name}"` });
const serveFile = (site, name, delay = 0) =>
  site.route((_, response) => setTimeout(() => response.writeHead(200, attachment(name)).end(`of ${name}`), delay));

onEveryRoute(
  "downloads",
  (scenario) => {
    scenario(
      "a link, a navigation, a form, a new tab, a frame and a blob each give the true path",
      async ({ agent, site, open, world }) => {
        const file = (name, delay) => serveFile(site, name, delay).url;
        const last = file("redirect.txt");
        const hop = site.route((_, response) => response.writeHead(302, { location: last }).end());
        const ways = {
          link: `<a href="${file("link.txt")}">link</a>`,
          slow: `<a href="${file("slow.txt", 700)}" download>slow</a>`,
          form: `<form method="post" action="${file("form.txt")}"><button>form</button></form>`,
          tab: `<a href="${file("tab.txt")}" target="_blank">tab</a>`,
          redirect: `<button onclick="window.open('${hop.url}')">redirect</button>`,
          frame: `<iframe name="sink" hidden></iframe><a href="${file("frame.txt")}" target="sink">frame</a>`,
          blob: `<button onclick="Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob(['of blob.txt'])), download: 'blob.txt' }).click()">blob</button>`,
          data: `<a href="data:text/plain,of%20data.txt" download="data.txt">data</a>`,
        };
        await open(Object.values(ways).join(" "));
        const check = (reply, name, savedAs = name) => {
          assert.equal(pathIn(reply), path.join(world.dir, "saved", `${savedAs}.txt`));
          assert.equal(fs.readFileSync(pathIn(reply), "utf8"), `of ${name}.txt`);
        };
        for (const name of Object.keys(ways)) check(await agent.do("click", { target: `text=${name}` }), name);
        check(await agent.do("navigate", { url: file("link.txt") }), "link", "link (1)");
        assert.equal((await agent.do("logs", { kind: "downloads" })).match(/^Downloaded/gm).length, 9);
      },
    );

    scenario("one that is slow or breaks off is not reported as saved", async ({ agent, site, open }) => {
      const responses = [];
      const file = site.route(({ query }, response) => {
        response.writeHead(200, {
          ...attachment(`${query.slice(1)}.bin`),
          "content-type": "application/octet-stream",
          "content-length": 4000,
        });
        response.write("x".repeat(2000));
        responses.push(response);
      });
      await open(`<a href="${file.url}?big">Big</a>`);
      assert.match(await agent.do("click", { target: "text=Big" }), /"big.bin" has not finished/);
      const listing = agent.do("logs", { kind: "downloads", query: "big" });
      responses[0].end("x".repeat(2000));
      assert.equal(fs.statSync(pathIn(await listing)).size, 4000);

      const broken = site.route((_, response) => {
        response.writeHead(200, {
          ...attachment("broken.bin"),
          "content-type": "application/octet-stream",
          "content-length": 4000,
        });
        response.write("x".repeat(2000), () => response.destroy());
      });
      await agent.do("navigate", { url: broken.url });
      assert.match(
        await agent.do("logs", { kind: "downloads", query: "broken" }),
        /^The download of "broken.bin" failed/,
      );
    });
  },
  { env: (world) => ({ PILLION_DOWNLOAD_DIR: path.join(world.dir, "saved") }) },
);

test("the person's own downloads are never listed or moved, in their tab or in the agent's", async (t) => {
  const { agent, site, open, browser, world } = await startRoute("extension");
  t.after(() => world.close());
  const link = (name) => `<a href="${serveFile(site, name).url}" style="position: fixed; inset: 0">Get</a>`;
  const theirs = () => browser.chrome("chrome.downloads.search({ state: 'complete' })");
  const page = await open(link("driven.txt"));
  const own = site.page(link("own.txt"));
  await browser.chrome(`chrome.tabs.update({ url: "${own.url}" })`);
  await own.saw();
  await browser.click(own.url);
  await browser.click(page.url);
  await until(async () => (await theirs()).length === 2);
  await agent.fails("PAUSED", "logs", { kind: "downloads" });
  await (await browser.popup()).press("Hand back");
  await agent.do("wait_for_user");
  assert.match(await agent.do("logs", { kind: "downloads" }), /no such download/);
  assert.ok((await theirs()).every(({ filename }) => fs.existsSync(filename)));
  assert.doesNotMatch(agent.transcript.join(), /own\.txt|driven\.txt/);
});
