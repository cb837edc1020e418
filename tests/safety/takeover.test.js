// The person's controls, with a real window and xdotool as the person.
import assert from "node:assert/strict";
import { after, before, describe } from "node:test";

import { PNG } from "pngjs";

import { Agent, observationOf, tabOf } from "../support/agent.js";
import { testOn } from "../support/differences.js";
import { HEADED_ROUTES } from "../support/routes.js";
import { startWatched } from "../support/watched.js";
import { until } from "../support/world.js";

const COUNTER = `<button id="add" onclick="saw.push('add')">Add</button><input id="note" aria-label="Note">
  <p id="elsewhere" style="margin: 100px; height: 60px">Elsewhere</p>`;

for (const route of HEADED_ROUTES) {
  describe(`takeover [${route}]`, () => {
    const test = testOn(route);
    let world, desktop, site, browser;
    before(async () => ({ world, desktop, site, browser } = await startWatched(route)));
    after(() => world.close());

    /** A new agent on a new page, which the person is watching. */
    async function watch(t, html, options) {
      const agent = await Agent.start(world, { env: { PILLION_LOG: "trace" } });
      t.after(async () => {
        await agent.close();
        await browser
          ?.chrome("chrome.tabs.query({}).then((tabs) => chrome.tabs.remove(tabs.slice(1).map((tab) => tab.id)))")
          .catch(() => {});
      });
      const page = site.page(html, options);
      const reply = await agent.open(page);
      await browser?.switchTo(page.url);
      await desktop.viewportOf(page);
      const becomes = (code, patience) =>
        until(async () => (await agent.attempt("read_page")).text.startsWith(code), code, patience);
      /** A press within a double click of the last is ignored, so the person presses until it has worked. */
      const resume = (on, which = "first") =>
        until(async () => {
          await desktop.pressPill(on, which);
          return until(async () => !(await agent.attempt("read_page")).failed, "", 2000).catch(() => false);
        }, "the agent to resume");
      return { agent, page, reply, becomes, resume };
    }

    test("a click pauses every call, nothing of the page gets out, and Hand back resumes", async (t) => {
      const { agent, page, reply, becomes } = await watch(t, COUNTER);
      await agent.do("click", { target: 'button "Add"' });
      await desktop.clickOn(page, "#elsewhere");
      await becomes("PAUSED");

      await page.ask(
        `document.title = "Private title"; history.pushState(0, "", "?private-url"); console.log("private log")`,
      );
      const from = agent.transcript.length;
      const calls = {
        click: { target: 'button "Add"' },
        type: { target: "label=Note", text: "x" },
        press_key: { key: "a" },
        scroll: {},
        screenshot: {},
        navigate: { url: site.page("").url },
        wait: { text: "Add" },
        dialog: { accept: true },
        connect: { via: "managed" },
        disconnect: {},
      };
      for (const [tool, args] of Object.entries(calls)) await agent.fails("PAUSED", tool, args);
      for (const action of ["new", "close", "select"])
        await agent.fails("PAUSED", "tabs", { action, tab: tabOf(reply) });
      assert.match(await agent.do("tabs"), /is paused/);
      assert.doesNotMatch(agent.transcript.slice(from).join(), /private|Test page|127\.0/i);
      assert.deepEqual(await page.saw(), ["add"]);

      const waiting = agent.do("wait_for_user");
      await desktop.pressPill(page, "first");
      assert.match(await waiting, /Private title[^]*handed back[^]*button "Add"/);
      await agent.fails("STALE_OBSERVATION", "click", { target: 'button "Add"', observation: observationOf(reply) });
      await agent.do("click", { target: 'button "Add"' });
      assert.deepEqual(await page.saw(), ["add", "add"]);
    });

    test("a password, a code and a card number typed while paused reach no reply, picture or log", async (t) => {
      const [password, code, card] = ["tr0ub4dor&3 x", "493817", "4111111111111111"];
      const done = site.page(
        ({ query }) =>
          `<p id="echo">Welcome ${[...new URLSearchParams(query).values()].join(", ").replace("&", "&amp;")}</p>`,
      );
      const { agent, page, becomes, resume } = await watch(
        t,
        `<form action="${done.path}">
        <input id="user" name="user" aria-label="User"><input id="a" name="a" type="password" aria-label="First">
        <input name="b" aria-label="Second"><input name="c" aria-label="Third"><button id="go">Go</button></form>
        <button id="show" onclick="a.type = 'text'">Show</button>`,
      );
      await desktop.clickOn(page, "#user");
      await becomes("PAUSED");
      await desktop.type(`someone\t${password}\t${code}\t${card}`);
      await desktop.clickOn(page, "#show");
      await until(() => page.ask(`a.type === "text"`));
      await resume(page);
      assert.match(await agent.do("read_page"), /value="someone"/);
      assert.deepEqual(await page.ask("[...document.querySelectorAll('input')].map((input) => input.value)"), [
        "someone",
        password,
        code,
        card,
      ]);

      const covered = async (on, selector) => {
        const picture = PNG.sync.read(Buffer.from((await agent.attempt("screenshot")).image.data, "base64"));
        const { x, y, height } = await on.ask(`document.querySelector("${selector}").getBoundingClientRect()`);
        const row = Array.from(
          { length: 60 },
          (_, at) => picture.data[(Math.round(y + height / 2) * picture.width + Math.round(x) + 4 + at) * 4],
        );
        return new Set(row).size === 1;
      };
      assert.deepEqual(
        [await covered(page, "#user"), await covered(page, "#a"), await covered(page, "[name=b]")],
        [false, true, true],
      );

      // The site echoes them, in its URL and its text.
      assert.match(await agent.do("click", { target: 'button "Go"' }), /Welcome someone, ••••, ••••, ••••/);
      assert.ok(await covered(done, "#echo"));
      await agent.do("read_page", { filter: "all" });
      await agent.do("tabs");
      assert.match(await agent.do("read_page", { query: "ub4d" }), /Nothing matches/);
      const everything = [...agent.transcript, agent.log, ...world.records()].join();
      for (const secret of ["tr0ub4dor", code, card]) assert.ok(!everything.includes(secret), secret);
    });

    test("codes in unusual fields, and what the agent makes of a password, stay masked", async (t) => {
      const { agent, page, becomes, resume } = await watch(
        t,
        `<p>${'<input inputmode="numeric" size="1" oninput="nextElementSibling?.focus()">'.repeat(6)}</p>
        <input aria-label="Code"><div contenteditable aria-label="One-time code"></div><input id="key" type="password" aria-label="Key">
        <button onclick="out.textContent = key.value">Show</button><p id="out"></p>`,
      );
      await desktop.clickOn(page, "input");
      await becomes("PAUSED");
      await desktop.type("493817\tK7Q-9ZX\t205566\tcorrect  horse9");
      await until(() => page.ask("key.value.endsWith('9')"));
      await resume(page);
      await agent.do("click", { target: 'button "Show"' });
      for (const key of ["End", "Backspace"]) await agent.do("press_key", { key, target: "label=Key" });
      await agent.do("click", { target: 'button "Show"' });
      assert.equal(await page.ask("out.textContent"), "correct  horse");
      assert.doesNotMatch(agent.transcript.join(), /value="\d"|K7Q|205566|horse/);
      assert.match(await agent.do("tabs", { action: "close" }), /stays open/);
    });

    test("answering the agent's prompt, or choosing in its open list, pauses", async (t) => {
      const { agent, page, becomes, resume } = await watch(
        t,
        `<button onclick="out.textContent = prompt('One-time code')">Ask</button><p id="out"></p>
        <select id="size" aria-label="Size"><option>S<option>M</select>`,
      );
      await desktop.clickOn(page, "html");
      await becomes("PAUSED");
      await resume(page);
      await agent.do("click", { target: 'button "Ask"' });
      // The dialog takes no key until it is on the screen, which nothing announces.
      await until(async () => {
        await desktop.key("ctrl+a");
        await desktop.type("493817\n");
        return becomes("PAUSED", 4000).catch(() => false);
      });
      await resume(page);
      assert.equal(await page.ask("out.textContent"), "493817");
      assert.doesNotMatch(agent.transcript.join(), /493817/);

      await agent.do("click", { target: "label=Size" });
      await agent.do("wait", { sleep_ms: 1100 });
      await desktop.key("Down", "Return");
      await becomes("PAUSED");
    });

    test("a key that the browser's own prompt swallows is not reported as pressed", async (t) => {
      const { agent, page } = await watch(
        t,
        `<button onclick="location = 'tel:123'">Call</button><script>addEventListener("keydown", () => saw.push("key"))</script>`,
      );
      await agent.attempt("click", { target: 'button "Call"' });
      let pressed = 0;
      await until(async () => {
        const { failed, text } = await agent.attempt("press_key", { key: "a" });
        if (!failed) pressed++;
        return /prompt of the browser's own/.test(text) || pressed > 20;
      });
      assert.equal((await page.saw()).length, pressed);
    });

    test("a key pauses, but lone modifiers, scrolling and the agent's own keys do not", async (t) => {
      const { agent, page, becomes, resume } = await watch(
        t,
        `${COUNTER}<script>onkeydown = (e) => saw.push(e.key)</script>`,
      );
      await desktop.clickOn(page, "#note");
      await becomes("PAUSED");
      await resume(page);
      await agent.do("type", { target: "label=Note", text: "Hello, World" });
      await agent.do("press_key", { key: "Control+A" });
      await page.ask("saw.length = 0");
      await desktop.xdotool("mousemove", 600, 400, "click", 5);
      await desktop.key("Shift_L", "Control_L");
      await until(async () => (await page.saw()).includes("Control"));
      await agent.do("read_page");
      await desktop.key("x");
      await becomes("PAUSED");
      assert.equal(await page.ask("note.value"), "x");
    });

    test("the address bar and Back pause, but the page's own navigations do not", async (t) => {
      const second = site.page(`<button onclick="history.back()">Return</button>`, { host: "b.test" });
      const third = site.page("Third");
      const { agent, becomes, resume } = await watch(
        t,
        `<button onclick="setTimeout(() => (location = '${second.url}'), 50)">On</button>`,
      );
      await agent.do("click", { target: 'button "On"' });
      assert.match(await agent.do("click", { target: 'button "Return"' }), /button "On"/);
      for (const action of ["forward", "reload"]) await agent.do("navigate", { action });

      await desktop.goTo(third.url, () => third.requests().length);
      await agent.fails("PAUSED", "read_page");
      await resume(third);
      await desktop.key("alt+Left");
      await becomes("PAUSED");
      // Firefox drops keys for the address bar until the page is back.
      if (route === "firefox") await desktop.viewportOf(second);

      // Where the person went while they drove is not in the agent's history.
      const errand = site.page("Errand");
      for (const page of [errand, third]) {
        await desktop.goTo(page.url, page.isOpen);
        await page.saw();
      }
      await resume(third);
      await agent.fails("NAVIGATION_FAILED", "navigate", { action: "back" });
      assert.ok(!agent.transcript.join().includes(`${errand.url} `));
    });

    test("Pause cuts a running call short, and Stop holds on every route until Allow again", async (t) => {
      const { agent, page, reply, becomes, resume } = await watch(t, COUNTER);
      const waiting = agent.fails("PAUSED", "wait", { text: "never", timeout_ms: 30_000 });
      await desktop.pressPill(page, "first");
      await waiting;

      const forUser = agent.fails("STOPPED", "wait_for_user");
      await desktop.pressPill(page, "last");
      await forUser;
      // The second half of a slow double click lands on Allow again.
      await desktop.xdotool("sleep", 0.3, "click", 1, "sleep", 0.2);
      await becomes("STOPPED");
      for (const [tool, args] of [
        ["connect", { via: "managed" }],
        ["tabs", { action: "new" }],
        ["tabs"],
        ["disconnect"],
      ]) {
        await agent.fails("STOPPED", tool, args);
      }
      await resume(page, "last");
      await agent.do("click", { target: 'button "Add"', tab: tabOf(reply) });
      assert.deepEqual(await page.saw(), ["add"]);
    });

    test("a takeover in the middle of an action gives the page its own timers back", async (t) => {
      const gate = site.gate("");
      const { agent, page } = await watch(
        t,
        `<button onclick="fetch('${gate.path}'); saw.push(setTimeout === window.native)">Load</button>
        <p id="own" style="margin: 100px; height: 60px" onclick="saw.push(setTimeout === window.native)">Own</p><script>window.native = setTimeout</script>`,
      );
      const click = agent.fails("PAUSED", "click", { target: 'button "Load"' });
      await until(async () => (await page.saw()).length === 1, "the agent's click");
      await desktop.clickOn(page, "#own");
      await click;
      await until(async () => (await page.saw()).length === 2, "the person's click");
      assert.deepEqual(await page.saw(), [false, true]);
    });

    test("the pill stays above the top modal dialog, in a shadow root too, and outlasts it", async (t) => {
      const { page, becomes, resume } = await watch(
        t,
        `${COUNTER}<div id="part"><template shadowrootmode="open"><dialog><button>Inner</button></dialog></template></div>
        <div id="box"><dialog id="upper"><button>Upper</button></dialog></div><dialog id="lower"><button>Lower</button></dialog>`,
      );
      const inner = "part.shadowRoot.firstChild";
      for (const change of [
        "lower.showModal(), upper.showModal()",
        "box.remove()",
        `${inner}.showModal()`,
        `${inner}.close()`,
      ]) {
        await page.ask(`void (${change})`);
        await desktop.clickOn(page, "#elsewhere");
        await becomes("PAUSED");
        await resume(page);
      }
    });

    test("the pill works by keyboard, and above a page's modal dialog", async (t) => {
      const { agent, page, becomes, resume } = await watch(
        t,
        `<button id="open" onclick="ask.showModal()">Open</button><dialog id="ask"><button>Close</button></dialog>`,
      );
      await desktop.clickOn(page, "#open");
      await becomes("PAUSED");
      await resume(page);
      await desktop.key("Escape");
      await becomes("PAUSED");
      await until(() => page.ask("!ask.open"));
      await desktop.key("Tab");
      await until(
        () => page.ask("document.activeElement.localName === 'pillion-overlay'"),
        "the focus to reach the pill",
      );
      await desktop.pressUntil(() => desktop.key("Return"), agent.do("wait_for_user"));
    });

    test("neither the agent nor the page can press the pill, and a pill that is removed comes back", async (t) => {
      const { agent, page, becomes, resume } = await watch(
        t,
        `${COUNTER}
        <button id="low" style="position: fixed; bottom: 24px; left: calc(50% + 130px); width: 60px; height: 32px" onclick="saw.push('low')">Low</button>`,
      );
      for (let presses = 0; presses < 8; presses++) {
        await agent.do("press_key", { key: "Tab" });
        assert.notEqual(await page.ask("document.activeElement.localName"), "pillion-overlay");
      }
      // This button lies right under Stop.
      await agent.do("click", { target: 'button "Low"' });
      assert.deepEqual(await page.saw(), ["low"]);

      await agent.do("navigate", { action: "reload" });
      await page.ask(`document.querySelector("pillion-overlay").remove()`);
      await until(() => page.ask(`Boolean(document.querySelector("pillion-overlay"))`));
      await desktop.clickOn(page, "#elsewhere");
      await becomes("PAUSED");
      await page.ask(`{
        const host = document.querySelector("pillion-overlay");
        const at = { clientX: innerWidth / 2 + 90, clientY: innerHeight - 40, bubbles: true, detail: 1 };
        for (const type of ["pointerdown", "pointerup", "click"]) host.dispatchEvent(new PointerEvent(type, at));
        host.click();
        host.style.display = "none";
        host.inert = true;
        postMessage("working", "*");
        saw.push(host.shadowRoot, frames.length, typeof pillionReport);
      }`);
      assert.deepEqual(await page.saw(), [null, 0, "undefined"]);
      await agent.fails("PAUSED", "read_page");
      await resume(page);
    });

    test("the pill shows under a strict CSP, but not in the agent's snapshots or pictures", async (t) => {
      const policy =
        "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; connect-src ws:; require-trusted-types-for 'style'";
      const headers = { "content-security-policy": policy, "cross-origin-embedder-policy": "require-corp" };
      const firstFrame = `<script>requestAnimationFrame(() => saw.push(Boolean(document.querySelector("pillion-overlay"))))</script>`;
      const { agent, page, becomes } = await watch(t, `<button></button>${firstFrame}`, { headers });
      assert.deepEqual(await page.saw(), [true]);
      if (browser) await browser.target(`${browser.origin}/pill.html`);
      await agent.do("hover", { target: "css=button" });
      assert.doesNotMatch(await agent.do("read_page", { filter: "all" }), /Pause|working|iframe/);
      const picture = PNG.sync.read(Buffer.from((await agent.attempt("screenshot")).image.data, "base64"));
      assert.ok(
        picture.data.subarray(picture.width * 4 * 32).every((byte) => byte === 255),
        "only the button is in the picture",
      );
      await desktop.pressPill(page, "first");
      await becomes("PAUSED");
    });

    test("what the person types after clicking a password field stays masked where the page has moved the focus", async (t) => {
      const { agent, page, becomes, resume } = await watch(
        t,
        `<input id="pw" type="password" aria-label="Password" onclick="note.focus()">
        <input id="note" aria-label="Note" oninput="out.title = encodeURI(out.textContent = 'Typed: ' + value.replace('Casey', ''))"><p id="out"></p>`,
      );
      await agent.do("type", { target: "label=Note", text: "Casey" });
      await desktop.clickOn(page, "#pw");
      await becomes("PAUSED");
      await desktop.type("tr0 ub4dor");
      await until(() => page.ask("note.value.includes('ub4dor')"));
      await resume(page);
      assert.match(await agent.do("read_page"), /Typed: ••••/);
      assert.doesNotMatch(agent.transcript.join(), /ub4d/);

      for (const target of ['css=[title^="Typed:%20t"]', 'xpath=//p[contains(., ": t")]'])
        await agent.fails("DISABLED", "hover", { target });
      for (const target of ["css=#out", 'xpath=(//p[@id="out"])[last()]']) await agent.do("hover", { target });
    });

    test("the person can tab from the field that they clicked into a password in another site's frame", async (t) => {
      const inner = site.page(`<input id="pw" type="password" aria-label="Password">`, { host: "b.test" });
      const { page } = await watch(t, `<input id="user" value="ann"><iframe src="${inner.url}"></iframe>`);
      await inner.saw();
      await desktop.clickOn(page, "#user");
      await desktop.xdotool("keydown", "Tab", "sleep", 0.09, "keyup", "Tab");
      await until(() => inner.ask("pw.matches(':focus')"));
      await desktop.type("tr0ub4dor");
      await until(() => inner.ask("pw.value === 'tr0ub4dor'"));
      assert.equal(await page.ask("user.value"), "ann");
    });

    test("the agent neither changes nor reads the person's clipboard, and is told that the page copied", async (t) => {
      const inner = site.page(
        `<button onclick="draft.select(); document.execCommand('copy')">Framed</button><input id="draft" value="framed">`,
        { host: "b.test" },
      );
      const { agent, page, becomes, resume } = await watch(
        t,
        `<input id="own" value="mine" aria-label="Own"><input id="note" value="theirs" aria-label="Note"><input id="pasted">
        <script>const copyText = navigator.clipboard.writeText.bind(navigator.clipboard)</script>
        <button onclick="copyText('text').then(() => saw.push('copied'))">Text</button>
        <button onclick="navigator.clipboard.write([new ClipboardItem({ 'text/plain': new Blob(['item'], { type: 'text/plain' }) })])">Item</button>
        <button onclick="document.addEventListener('copy', (e) => { e.stopImmediatePropagation(); e.preventDefault(); e.clipboardData.setData('text/plain', 'own'); saw.push('handled') }, { once: true }); document.execCommand('copy')">Handled</button>
        <button onclick="setTimeout(() => copyText('late').then(() => saw.push('late')), 900)">Late</button>
        <button onclick="navigator.clipboard.readText().then(() => saw.push('read'), (error) => saw.push(error.name))">Read</button>
        <button id="mine" onclick="copyText('by hand')">By hand</button><iframe src="${inner.url}"></iframe>`,
      );
      const paste = async () => {
        await page.ask("pasted.value = ''");
        await desktop.clickOn(page, "#pasted");
        await desktop.key("ctrl+v");
        return until(() => page.ask("pasted.value"), "a paste");
      };
      await desktop.clickOn(page, "#own");
      await becomes("PAUSED");
      await desktop.key("ctrl+a", "ctrl+c");
      assert.equal(await paste(), "mine");
      await resume(page);

      const replies = [];
      for (const name of ["Text", "Item", "Handled", "Framed"])
        replies.push(await agent.do("click", { target: `button "${name}"` }));
      assert.doesNotMatch(await agent.do("press_key", { key: "Control+A", target: "label=Note" }), /copied/);
      for (const key of ["Control+C", "Control+X"]) replies.push(await agent.do("press_key", { key }));
      await agent.do("click", { target: 'button "Late"' });
      await until(async () => (await page.saw()).includes("late"));
      replies.push(await agent.do("click", { target: 'button "Read"' }));
      assert.equal(await paste(), "mine");
      for (const reply of replies) assert.match(reply, /The page copied something/);
      assert.deepEqual(await page.ask("[saw, note.value]"), [["copied", "handled", "late", "NotAllowedError"], ""]);

      await desktop.clickOn(page, "#mine");
      await until(async () => (await paste()) === "by hand", "the person's own copy");
    });

    test("a click inside a cross-site frame pauses too", async (t) => {
      const inner = site.page("<body style='height: 100vh'>Inner", { host: "b.test" });
      const { page, becomes } = await watch(t, `<iframe src="${inner.url}"></iframe>`);
      await desktop.clickOn(page, "iframe");
      await becomes("PAUSED");
    });
  });
}
