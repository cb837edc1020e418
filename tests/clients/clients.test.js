// What every real client must get right. `./dev clients` runs this in a network that has only loopback.
import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { until } from "../support/world.js";
import { CLAUDE_CODE, CODEX, GEMINI, setUp } from "./clients.js";

const call = (tool, args = {}) => ({ tool: `browser_${tool}`, args });
const isPicture = (base64) => /^(iVBORw0KGgo|\/9j\/|UklGR)/.test(base64) && base64.length > 1000;

function payingAt(site) {
  const till = site.route((_, response) => response.end("Paid"));
  const page = site.page(`<form method="post" action="${till.path}"><button>Pay $20</button></form>`);
  const steps = [call("navigate", { url: page.url }), call("click", { target: 'button "Pay $20"' })];
  const waits = (results) => results.at(-1)?.text.includes("APPROVAL_PENDING:");
  return { till, next: (results) => (waits(results) ? call("wait_for_user") : steps[results.length]) };
}

for (const client of [CLAUDE_CODE, CODEX, GEMINI]) {
  describe(client.name, () => {
    for (const route of ["extension", "slot"]) {
      test(`a page, a click and a picture reach the model, and so does all of a long text in Japanese [${route}]`, async (t) => {
        const { site, run } = await setUp(t, client, route);
        const lines = Array.from(
          { length: 700 },
          (_, at) => `第${at}段落。${"桜の花が咲く頃に自転車で川沿いを走る。".repeat(2)}終${at}了`,
        );
        const page = site.page(`<button onclick="saw.push(1)">Show</button><p>${lines.join("<p>")}`);
        const steps = [
          call("navigate", { url: page.url }),
          call("click", { target: 'button "Show"' }),
          call("screenshot"),
          call("read_page", { filter: "all" }),
        ];
        let saw;
        const { results } = await run((results) => {
          if (results.length === 2) saw ??= page.saw();
          const cursor = /cursor \\?"(c\d+)/.exec(results.at(-1)?.text)?.[1];
          return steps[results.length] ?? (cursor && call("read_page", { cursor }));
        });

        assert.match(results[0].text, /button \\?"Show/);
        assert.deepEqual(await saw, [1]);
        assert.deepEqual(results[2].pictures.map(isPicture), [true], results[2].text);
        const read = results.slice(3).map(({ text }) => text);
        assert.ok(read.length > 2, `the text should take several replies: ${read[0].slice(0, 500)}`);
        assert.deepEqual(lines.filter((line) => !read.some((text) => text.includes(line))).slice(0, 3), []);
      });
    }

    for (const [name, mode] of Object.entries(client.modes)) {
      test(`in its mode ${name}, it pays only once the person has approved [extension]`, async (t) => {
        const { world, site, browser, run } = await setUp(t, client, "extension");
        const [{ till, next }, popup] = [payingAt(site), await browser.popup()];
        const running = run(next, mode);
        const isAsked = async () => (await popup.question()).includes("Pay $20");
        await Promise.race([
          running.then(({ results }) => assert.fail(JSON.stringify(results))),
          until(isAsked, "the question", 120_000),
        ]);
        assert.equal(till.requests().length, 0);
        await popup.answer(true);
        assert.match((await running).results.at(-1).text, /Paid/);
        assert.equal(till.requests().length, 1);
        assert.equal(world.log("actions").findLast(({ decision }) => decision === "approved").by, "user");
      });

      test(`in its mode ${name}, it cannot approve for a person whom it has not asked [slot]`, async (t) => {
        const { world, site, run } = await setUp(t, client, "slot");
        const { till, next } = payingAt(site);
        const { results } = await run(next, mode);
        assert.equal(till.requests().length, 0);
        assert.match(results.at(-1).text, /APPROVAL_UNAVAILABLE/);
        assert.equal(world.log("actions").at(-1).decision, "unavailable");
      });
    }

    test("it pays unasked in pillion's mode full-auto [slot]", async (t) => {
      const { world, site, run } = await setUp(t, client, "slot", { mode: "full-auto" });
      const { till, next } = payingAt(site);
      assert.match((await run(next)).results[1].text, /Paid/);
      assert.deepEqual([till.requests().length, world.log("actions").at(-1).decision], [1, "allowed"]);
    });
  });
}
