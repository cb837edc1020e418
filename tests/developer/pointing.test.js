// The person points at an element from the pill, with a real window and xdotool.
import assert from "node:assert/strict";
import { after, before, describe } from "node:test";

import { Agent, refOf } from "../support/agent.js";
import { testOn } from "../support/differences.js";
import { HEADED_ROUTES } from "../support/routes.js";
import { startWatched } from "../support/watched.js";
import { until } from "../support/world.js";
import { startShop } from "./shop/server.js";

const SPY = `<script>for (const type of ["pointerdown", "click", "keydown", "input"]) addEventListener(type, () => saw.push(type), true)</script>`;

for (const route of HEADED_ROUTES) {
  describe(`pointing [${route}]`, () => {
    const test = testOn(route);
    let world, desktop, site, browser;
    before(async () => ({ world, desktop, site, browser } = await startWatched(route)));
    after(() => world.close());

    async function watch(t, html) {
      const [agent, page] = [await Agent.start(world), site.page(html)];
      t.after(() => agent.close());
      await agent.open(page);
      await browser?.switchTo(page.url);
      const isPaused = async () => (await agent.attempt("logs")).text.startsWith("PAUSED");
      return { agent, page, isPaused, view: await desktop.viewportOf(page) };
    }

    /** The note's box lies over the page, which is all that a page can learn of it. */
    const noteShows = (page, y = "innerHeight - 96") =>
      until(
        () => page.ask(`document.elementFromPoint(innerWidth / 2, ${y})?.localName === "pillion-overlay"`),
        "the note's box",
      );

    /** Clicks an element once the pointer has brought up its frame. */
    async function pick(page, selector, origin) {
      const { x, y, height } = await page.ask(`document.querySelector("${selector}").getBoundingClientRect()`);
      const at = { x: origin.x + x + 20, y: origin.y + y + height / 2 };
      await until(async () => {
        for (const away of [150, 0]) await desktop.xdotool("mousemove", Math.round(at.x), Math.round(at.y + away));
        return until(() => page.ask(`document.querySelector("${selector}").getAnimations().length`), "", 500).catch(
          () => false,
        );
      }, "the element's frame");
      await desktop.click(at);
    }

    test("the next reply has the element and the note, and the page hears neither the click nor the keys", async (t) => {
      const frame = site.page(`${SPY}<a id="inner" href="/absent">In the frame</a>`, { host: "b.test" });
      const { agent, page, isPaused, view } = await watch(
        t,
        `${SPY}<iframe src="${frame.url}" style="display: block; border: 0"></iframe><button id="save"><b>Save it all</b></button>`,
      );
      await desktop.pressPill(page, "point");
      await until(isPaused);
      await pick(page, "#save b", view);
      await noteShows(page);
      await desktop.type("Too ");
      await page.ask(`document.execCommand("insertText", false, "and pay them")`);
      await desktop.type("small\n");
      const reply = await agent.do("wait_for_user");
      const ref = refOf(reply, "Save it all");
      assert.ok(
        reply.includes(`The user pointed at button "Save it all" [${ref}]. They wrote "Too small". Those are`),
        reply,
      );
      assert.doesNotMatch(await agent.do("read_page"), /pointed/);

      await desktop.pressPill(page, "point");
      await until(isPaused);
      await pick(frame, "#inner", { x: view.x + 8, y: view.y + 8 });
      await noteShows(page);
      await desktop.key("Return");
      assert.match(
        await agent.do("wait_for_user"),
        /^The user pointed at link "In the frame" \[e\d+\][^"]*("\/absent")?\.$/m,
      );
      assert.deepEqual(
        [await page.saw(), await frame.saw(), await page.ask("document.getAnimations().length")],
        [[], [], 0],
      );

      await desktop.pressPill(page, "point");
      await until(isPaused);
      await pick(page, "#save b", view);
      await noteShows(page);
      await desktop.key("Escape");
      assert.doesNotMatch(await agent.do("wait_for_user"), /pointed/);
    });

    test("a development build of React, Vue or Svelte gives the component", async (t) => {
      const { agent, page, isPaused, view } = await watch(
        t,
        `<iframe src="${await startShop(world)}" style="border: 0; height: 500px"></iframe>
        <script>const boxOf = (id) => new Promise((done) => ((onmessage = ({ data }) => done(data)), frames[0].postMessage(id, "*")))</script>`,
      );
      await agent.do("wait", { text: "Four stars", timeout_ms: 30_000 });
      const expected = {
        order: '"OrderButton" at ".*/src/Shop.jsx:15"',
        stock: '"Stock" at ".*Stock.vue"',
        rating: '"Rating" at ".*Rating.svelte:1"',
      };
      for (const [id, component] of Object.entries(expected)) {
        const box = await page.ask(`boxOf("${id}")`);
        await desktop.pressPill(page, "point");
        await until(isPaused);
        await until(async () => {
          await desktop.click({ x: view.x + 8 + box.x + 20, y: view.y + 8 + box.y + box.height / 2 });
          return page.ask(
            `document.elementFromPoint(innerWidth / 2, innerHeight - 96).localName === "pillion-overlay"`,
          );
        });
        await desktop.key("Return");
        assert.match(await agent.do("wait_for_user"), new RegExp(`pointed at .*, in the component ${component}\\.`));
      }
    });

    test("under an emulation the pill can be pressed, pointing keeps it, and a pause ends it", async (t) => {
      const { agent, page, isPaused, view } = await watch(t, `<p id="text" style="margin-top: 200px">Some text</p>`);
      const size = () =>
        page.ask("[innerWidth, innerHeight, matchMedia('(prefers-color-scheme: dark)').matches].join()");
      const plain = await size();
      const press = (fromRight, width) => desktop.click({ x: view.x + 8 + width - fromRight, y: view.y + 40 });
      const pillIsUp = () =>
        until(() => page.ask(`document.elementFromPoint(100, 40).localName === "pillion-overlay"`));

      await agent.do("emulate", { device: "pixel", color_scheme: "dark" });
      await pillIsUp();
      await press(192, 396);
      await until(isPaused);
      await pick(page, "#text", view);
      await noteShows(page, 96);
      await desktop.type("Here\n");
      assert.match(await agent.do("wait_for_user"), /pointed at text "Some text"/);
      assert.equal(await size(), "412,915,true");

      await agent.do("emulate", { width: 3000, height: 2000 });
      await pillIsUp();
      await press(140, 460);
      await until(async () => (await size()) === plain, "the emulation to end");
      assert.match(await desktop.handBack(page, agent.do("wait_for_user")), /ended this tab's mocks and emulation/);
      assert.equal(await size(), plain);
    });
  });
}
