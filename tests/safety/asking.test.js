// Questions and requests in the pill, with a real window and xdotool as the person.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe } from "node:test";

import { Agent } from "../support/agent.js";
import { sink } from "../support/attempts.js";
import { PersonsBrowser } from "../support/browser.js";
import { Desktop } from "../support/desktop.js";
import { redSpot, screenshot } from "../support/pictures.js";
import { testOn } from "../support/differences.js";
import { HEADED_ROUTES } from "../support/routes.js";
import { Site } from "../support/site.js";
import { findFirefox, OFFLINE, until, World } from "../support/world.js";

const DELETE = { target: 'button "Delete"' };
const PAGE = `<button id="go" onclick="saw.push('deleted')">Delete</button><p id="elsewhere" style="margin: 100px; height: 60px">Elsewhere</p>`;

for (const route of HEADED_ROUTES) {
  describe(`asking in the pill [${route}]`, () => {
    const test = testOn(route);
    let world, desktop, site, browser;
    before(async () => {
      world = new World();
      [desktop, site] = [await Desktop.start(world), await Site.start(world)];
      if (route === "firefox") world.env.PILLION_BROWSER = findFirefox();
      if (route === "extension") browser = await PersonsBrowser.start(world);
      world.env.PILLION_BROWSER_ARGS = JSON.stringify([...OFFLINE, "--window-position=0,0"]);
      world.env.PILLION_MODE = "supervised";
    });
    after(() => world.close());

    async function watch(t, html, env) {
      const agent = await Agent.start(world, { env });
      t.after(async () => {
        await agent.close();
        await browser
          ?.chrome("chrome.tabs.query({}).then((tabs) => chrome.tabs.remove(tabs.slice(1).map((tab) => tab.id)))")
          .catch(() => {});
      });
      const page = site.page(html);
      await agent.open(page);
      await browser?.switchTo(page.url);
      const view = await desktop.viewportOf(page);
      /** The pill's height shows in what lies over the page, which is all that a page can learn of it. */
      const asked = () =>
        until(
          () =>
            page.ask("document.elementFromPoint(innerWidth / 2, innerHeight - 110).localName === 'pillion-overlay'"),
          "a panel",
        );
      /** Presses until `call` has ended, since a yes that comes too soon is ignored. */
      const answer = async (which, call) => {
        let over = false;
        call.finally(() => (over = true)).catch(() => {});
        await asked();
        await until(
          async () => (await desktop.answerPill(view, which), until(() => over, "", 900).catch(() => false)),
          "the answer to count",
        );
        return call;
      };
      return { agent, page, view, asked, answer };
    }

    test("Approve and Deny work, and a click in the page voids the question", async (t) => {
      const { agent, page, asked, answer } = await watch(t, PAGE);
      await answer("no", agent.fails("APPROVAL_DENIED", "click", DELETE));
      assert.deepEqual(await page.saw(), []);
      await answer("yes", agent.do("click", DELETE));
      const third = agent.fails("PAUSED", "click", DELETE);
      await asked();
      await desktop.clickOn(page, "#elsewhere");
      await third;
      assert.deepEqual(await page.saw(), ["deleted"]);
    });

    test("a yes does not count at once, under a page's cover, or from the page", async (t) => {
      const { agent, page, view, asked, answer } = await watch(
        t,
        `${PAGE}<div id="lure" popover="manual" style="inset: auto 0 0; width: 100%; height: 300px; pointer-events: none">Click to win</div>`,
      );
      const call = agent.do("click", DELETE);
      await asked();
      await desktop.answerPill(view, "yes");
      // This cover gets on top without any event that would bring the pill back above it.
      await page.ask(`{ const root = document.body.appendChild(document.createElement("div")).attachShadow({ mode: "closed" });
        globalThis.cover = root.appendChild(lure); cover.showPopover();
        const overlay = document.querySelector("pillion-overlay");
        overlay.click(); overlay.dispatchEvent(new MouseEvent("click", { detail: 1, clientX: innerWidth / 2 - 180, clientY: innerHeight - 92 })) }`);
      await page.ask("new Promise((done) => setTimeout(done, 1000))");
      await desktop.answerPill(view, "yes");
      await page.ask("new Promise((done) => setTimeout(done, 500))");
      assert.deepEqual(await page.saw(), []);
      await page.ask("cover.remove()");
      await answer("yes", call);
      assert.deepEqual(await page.saw(), ["deleted"]);
    });

    test("the person's own OK in a dialog is the approval, and no takeover", async (t) => {
      const { agent, page } = await watch(t, `<button onclick="saw.push(confirm('Delete it?'))">More</button>`);
      await agent.do("click", { target: "text=More" });
      let reply;
      const call = agent.do("dialog", { accept: true }).then((text) => (reply = text));
      // The audit trail cannot show an open question, and the page is blocked. The dialog takes no key in its first moment either.
      await new Promise((done) => setTimeout(done, 1000));
      await until(async () => (await desktop.key("Return"), until(() => reply, "", 2000).catch(() => false)));
      assert.match(await call, /accepted the dialog themselves/);
      assert.deepEqual(await page.saw(), [true]);
    });

    test("a handoff keeps the agent blind until Done, and outside the rules until the tab is back", async (t) => {
      const [outside, frame] = [
        site.page("<p>Private</p>", { host: "b.test", title: "Private" }),
        site.page(`<body style="background: #f00">Private<script>console.log("Private")</script>`, { host: "b.test" }),
      ];
      const env = { PILLION_ALLOWED_ORIGINS: `http://127.0.0.1:${site.port}` };
      const { agent, page, asked } = await watch(
        t,
        `<a id="away" href="${outside.url}">Away</a> <button id="embed" onclick="this.after(Object.assign(document.createElement('iframe'), { src: '${frame.url}' }))">Embed</button>`,
        env,
      );
      const handedBack = () =>
        world.log("browser-events").filter(({ pid, holder }) => pid === agent.pid && holder === "agent").length;
      // The pill of a page that has just loaded may miss a press, and a second press would pause again.
      const done = async (on, call) => {
        for (const before = handedBack(); handedBack() === before;) {
          await desktop.pressPill(on, "first");
          await Promise.race([call, new Promise((later) => setTimeout(later, 5000))]);
        }
        return call;
      };

      const first = agent.do("handoff", { reason: "Please sign in" });
      await asked();
      await agent.fails("PAUSED", "read_page");
      await desktop.clickOn(page, "#embed");
      await frame.saw();
      assert.match(await done(page, first), /handed back[^]*iframe \[e\d+\] unreadable/);
      const picture = await screenshot(agent);
      assert.throws(() => redSpot(picture), /nothing in the picture is red/);
      await agent.do("logs");

      const second = agent.fails("ORIGIN_BLOCKED", "handoff", { reason: "Once more" });
      await until(async () => (await agent.attempt("read_page")).failed);
      await desktop.clickOn(page, "#away");
      await done(outside, second);
      for (const tool of ["read_page", "screenshot", "logs"]) await agent.fails("ORIGIN_BLOCKED", tool);
      assert.match(await agent.do("tabs"), /outside the allowed origins/);
      assert.match(await agent.open(page), /link "Away"/);
      assert.doesNotMatch([...agent.transcript, ...world.records()].join(), new RegExp(`Private|${outside.path}\\b`));
      const holders = world.log("browser-events").flatMap(({ pid, holder }) => (pid === agent.pid && holder) || []);
      assert.deepEqual(holders, ["user", "agent", "user", "agent"]);
    });

    test("the person's own address bar goes anywhere, and Always allow this site outlives the server", async (t) => {
      const config = world.write(
        "pillion/config.toml",
        `# Mine\nallowed_origins = ["http://127.0.0.1:${site.port}"]\n`,
      );
      t.after(() => fs.rmSync(config));
      const [wanted, typed] = [sink(site, "b.test"), sink(site, "c.test")];
      const { agent, answer } = await watch(t, `<a href="${wanted.url}">Away</a>`);
      assert.match(await agent.fails("ORIGIN_BLOCKED", "click", { target: "text=Away" }), /allow it in the pill/);
      await answer(
        "yes",
        until(() => fs.readFileSync(config, "utf8").includes("b.test")),
      );
      assert.match(fs.readFileSync(path.join(world.home, "config.toml"), "utf8"), /^# Mine\n/);
      assert.match(await agent.do("click", { target: "text=Away" }), /Taken/);

      await desktop.goTo(typed.url, typed.reached);
      await agent.fails("PAUSED", "read_page");
      const next = await Agent.start(world, { env: { PILLION_VIA: "managed", PILLION_DISPLAY: "headless" } });
      t.after(() => next.close());
      assert.match(await next.open(wanted), /Taken/);
    });

    test("unattended, stray input pauses only in the person's own browser, and Pause always does", async (t) => {
      const { agent, page } = await watch(t, `<p id="spot" style="height: 80px" onclick="saw.push('click')">Spot</p>`, {
        PILLION_UNATTENDED: "true",
      });
      await desktop.clickOn(page, "#spot");
      await until(async () => (await page.saw()).length);
      assert.equal((await agent.attempt("read_page")).failed, route === "extension");
      if (route !== "extension") await desktop.pressPill(page, "first");
      await until(async () => (await agent.attempt("read_page")).text.startsWith("PAUSED"));
    });

    if (route !== "extension") return;

    test("a question in a background tab brings a notification and a badge", async (t) => {
      const { agent } = await watch(t, PAGE);
      await browser.switchTo("about:blank");
      const notifications = async () => Object.keys(await browser.chrome("chrome.notifications.getAll()")).length;
      const call = agent.fails("APPROVAL_DENIED", "click", DELETE);
      await until(notifications, "a notification");
      assert.equal(await browser.chrome("chrome.action.getBadgeText({})"), "?");
      await (await browser.popup()).answer(false);
      await call;
      await until(async () => !(await notifications()));
    });

    test("the person's own new tabs are not held to an agent's rules", async (t) => {
      const wanted = sink(site, "b.test");
      await watch(t, `<iframe sandbox srcdoc="Sandboxed"></iframe>`, {
        PILLION_ALLOWED_ORIGINS: `http://127.0.0.1:${site.port}`,
      });
      // The debugging bar may still be moving the page, so the link is tall.
      const own = site.page(`<a id="away" target="_blank" href="${wanted.url}" onclick="saw.push('click')"
        style="display: block; height: 300px">Away</a>`);
      await browser.chrome(`chrome.tabs.create({ url: "${own.url}" })`);
      // Before its first paint, a page hears of the pointer's moves and not of its clicks.
      await until(() => own.ask("performance.getEntriesByName('first-contentful-paint').length"), "the first paint");
      await desktop.clickOn(own, "#away");
      await until(async () => (await own.saw()).length, "the page to see the click");
      await until(wanted.reached, "the new tab to load");
    });
  });
}
