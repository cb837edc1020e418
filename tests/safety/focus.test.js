// The person keeps their screen while an agent works in their browser.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { Agent } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { Desktop } from "../support/desktop.js";
import { Person } from "../support/person.js";
import { Site } from "../support/site.js";
import { until, World } from "../support/world.js";
import { api, button, ended, GO, post } from "../support/writes.js";

describe("the person's screen", () => {
  let world, desktop, site, browser, own, ownWindow;
  // The search fails if it finds none, and if a window closes meanwhile.
  const windows = () => desktop.xdotool("search", "--onlyvisible", "--class", "chromium").catch(() => "");
  before(async () => {
    world = new World();
    [desktop, site] = [await Desktop.start(world), await Site.start(world)];
    own = site.page(
      `<textarea id="draft" rows="9" cols="80"></textarea><script>onblur = () => saw.push("blur")</script>`,
    );
    browser = await PersonsBrowser.start(world, { url: own.url });
    ownWindow = await until(windows);
  });
  after(() => world.close());

  /** An agent, and the person at work in their own tab. A slot is there first, in a window behind theirs. */
  async function atWork(t, route = "extension") {
    const agent = await Agent.start(world);
    t.after(() => agent.close());
    let window = ownWindow;
    if (route !== "extension") {
      await agent.do("connect", { via: "managed" });
      window = await until(async () => (await windows()).split("\n").find((id) => id !== ownWindow));
      await desktop.xdotool("windowactivate", "--sync", ownWindow);
    }
    await browser.switchTo(own.url);
    await desktop.clickOn(own, "#draft");
    await until(() => own.ask("document.hasFocus() && document.activeElement === draft"));
    await own.ask("draft.value = ''; saw.length = 0");
    return Object.assign(agent, { window });
  }
  const hasScreen = () => own.ask("document.hasFocus() && !document.hidden");

  const onBothRoutes = (name, run) => {
    for (const route of ["extension", "headed slot"])
      test(`${name} [${route}]`, async (t) => run(await atWork(t, route), t));
  };

  onBothRoutes("typing loses no key while the agent opens tabs, clicks, types and takes pictures", async (agent) => {
    const other = site.page("Other");
    const page = site.page(`<input aria-label="Name" autofocus><select aria-label="Size"><option>S<option>M</select>
      <button onclick="saw.push(confirm('Sure?'))">Ask</button><a href="${other.url}" target="_blank">More</a>`);
    const sentence = "The quick brown fox jumps over the lazy dog 0123456789. ";
    let [typed, working] = ["", true];
    const typing = (async () => {
      while (working) typed += (await desktop.type(sentence, 25), sentence);
    })();
    try {
      for (const round of [1, 2]) {
        await agent.do("tabs", { action: "new", url: page.url });
        await agent.do("type", { target: "label=Name", text: `agent ${round}` });
        await agent.do("select", { target: "label=Size", values: ["M"] });
        await agent.do("click", { target: 'button "Ask"' });
        await agent.do("dialog", { accept: true });
        assert.match(await agent.do("click", { target: 'link "More"' }), /The page opened tab/);
        assert.ok((await agent.attempt("screenshot")).image);
        assert.deepEqual(await page.ask("[document.querySelector('input').value, saw]"), [`agent ${round}`, [true]]);
        await agent.do("tabs", { action: "close" });
      }
    } finally {
      working = false;
      await typing;
    }
    await until(async () => (await own.ask("draft.value")).length >= typed.length).catch(() => {});
    assert.equal(await own.ask("draft.value"), typed);
    assert.deepEqual(await own.saw(), []);
  });

  onBothRoutes("a link's new tab sends what a click would, and only if the page lets it open", async (agent) => {
    const headers = { "set-cookie": "strict=1; SameSite=Strict" };
    const [near, far] = [site.page("Near", { headers }), site.page("Far", { headers, host: "localhost" })];
    const onward = site.route((_, response) => response.writeHead(302, { location: far.url }).end());
    for (const page of [near, far]) await agent.open(page);
    await agent.open(
      site.page(`<base target="_blank"><a href="${near.url}?a=1&amp;b=%22'">Near</a>
      <p onclick="event.stopPropagation()"><a href="${onward.url}" rel="noreferrer">Far</a></p>
      <p onclick="event.preventDefault()"><a href="${near.url}">Kept</a></p>`),
    );
    for (const [name, { url }] of Object.entries({ Near: near, Far: far })) {
      // The reply waits only a second for the new tab's page.
      const [, tab] = /The page opened tab (\w+)/.exec(await agent.do("click", { target: `link "${name}"` }));
      await until(async () => new RegExp(`^tab ${tab} .* ${url}`, "m").test(await agent.do("tabs")), `${url} to open`);
    }
    assert.doesNotMatch(await agent.do("click", { target: 'link "Kept"' }), /opened/);
    const sent = ({ query, headers }) => [query, headers.cookie, headers.referer, headers["sec-fetch-site"]];
    assert.deepEqual([...near.requests().slice(1), ...far.requests().slice(1)].map(sent), [
      ["?a=1&b=%22%27", "strict=1", `${new URL(near.url).origin}/`, "same-origin"],
      ["", undefined, undefined, "cross-site"],
    ]);
    await until(hasScreen, "the screen to stay with the person");
  });

  test("a headed slot starts behind the person's window, and gives the focus back to it after a click", async (t) => {
    await (await atWork(t)).close();
    const agent = await Agent.start(world, { env: { PILLION_VIA: "managed" } });
    t.after(() => agent.close());
    const page = site.page(`<input aria-label="Name" autofocus><button onclick="saw.push('add')">Add</button>`);
    await agent.open(page);
    await agent.do("type", { target: "label=Name", text: "Ada" });
    assert.deepEqual([await hasScreen(), await own.saw()], [true, []]);
    await agent.do("click", { target: 'button "Add"' });
    assert.deepEqual(await page.saw(), ["add"]);
    await until(hasScreen, "the screen to come back");
  });

  test("a click in the tab that shows gives the focus back to the program that had it", async (t) => {
    const [agent, other] = [await atWork(t), await atWork(t, "headed slot")];
    const page = site.page(`<button onclick="saw.push('add')">Add</button>`);
    await agent.open(page);
    await browser.switchTo(page.url);
    await desktop.xdotool("windowactivate", "--sync", other.window);
    t.after(() => desktop.xdotool("windowactivate", "--sync", ownWindow));
    await agent.do("click", { target: 'button "Add"' });
    assert.deepEqual(await page.saw(), ["add"]);
    await until(async () => (await desktop.xdotool("getactivewindow")) === other.window);
  });

  onBothRoutes("a script's pop-up gives the screen back", async (agent) => {
    const other = site.page("Other");
    // A late window is not taken for a part of the switch before it. A slot watches only just after the press.
    const delay = agent.window === ownWindow ? 600 : 0;
    const page = site.page(`<button onclick="window.open('${other.url}')">Tab</button>
      <button onclick="for (const end = Date.now() + ${delay}; Date.now() < end; ); window.open('${other.url}', '', 'width=400,height=300')">Window</button>`);
    await agent.open(page);
    for (const target of ['button "Tab"', 'button "Window"', 'button "Tab"', 'button "Window"']) {
      assert.match(await agent.do("click", { target }), /The page opened tab/);
      await until(hasScreen, `the screen to come back after ${target}`);
    }
  });

  test("a leave-page prompt gives the screen back", async (t) => {
    const [agent, other] = [await atWork(t), site.page("Other")];
    await agent.open(
      site.page(`<button>Edit</button><script>onbeforeunload = (event) => event.preventDefault()</script>`),
    );
    await agent.do("click", { target: "button" });
    assert.match(await agent.do("navigate", { url: other.url }), /asks whether to leave/);
    assert.match(await agent.do("dialog", { accept: true }), /text "Other"/);
    await until(hasScreen, "the screen to come back after the prompt");
  });

  test("the agent opens no menu, picker or chooser over the person's tab, and pastes nothing of theirs", async (t) => {
    const agent = await atWork(t);
    await desktop.type("private");
    await desktop.key("ctrl+a", "ctrl+c", "End");
    const page = site.page(`<p>Text</p><input id="note" aria-label="Note"><input type="file" aria-label="File">
      <select aria-label="Size"><option>S<option>M</select><input type="color" aria-label="Colour">`);
    await agent.open(page);
    await agent.fails("DISABLED", "press_key", { key: "Control+V", target: "label=Note" });
    assert.match(await agent.do("click", { target: "label=File" }), /asked for a file/);
    for (const args of [
      { target: "label=Note", button: "middle" },
      { target: "text=Text", button: "right" },
      { target: "label=Size" },
      { target: "label=Colour" },
    ]) {
      await agent.do("click", args);
      await desktop.type(".");
    }
    await until(async () => (await own.ask("draft.value")) === "private....", "every key to reach the person's tab");
    assert.deepEqual([await page.ask("note.value"), await own.saw()], ["", []]);
  });

  onBothRoutes("the agent works on in a minimised window", async (agent, t) => {
    const page = site.page(`<button onclick="saw.push('add')">Add</button>`);
    await agent.open(page);
    await desktop.xdotool("windowminimize", "--sync", agent.window);
    t.after(() => desktop.xdotool("windowactivate", "--sync", ownWindow));
    await agent.do("click", { target: 'button "Add"' });
    assert.deepEqual(await page.saw(), ["add"]);
    assert.ok((await agent.attempt("screenshot")).image);
  });

  test("the shortcut pauses all agents, and the popup hands back", async (t) => {
    const [first, second] = [await atWork(t), await atWork(t)];
    await first.open(site.page("First"));
    await second.do("connect");
    await second.do("tabs", { action: "close" });
    await desktop.key("alt+shift+k");
    await until(async () => (await first.attempt("read_page")).text.startsWith("PAUSED"));
    await second.fails("PAUSED", "navigate", { url: own.url });
    assert.equal(await browser.chrome("chrome.action.getBadgeText({})"), "II");

    const popup = await browser.popup();
    for (const agent of [first, second]) {
      const waiting = agent.do("wait_for_user");
      await until(async () => (await popup.text()).match(/\npaused\n/g)?.length === (agent === first ? 2 : 1));
      await popup.press("Hand back");
      await waiting;
    }
  });

  /** Cancel is the bar's only button. It stands after the bar's text, whose width depends on the fonts. */
  async function pressCancel(agent) {
    let x = 0;
    await until(async () => {
      const { y } = await desktop.viewportOf(own);
      await desktop.click({ x: 720 + ((x += 45) % 200), y: y - 28 });
      return (await agent.attempt("read_page")).text.startsWith("STOPPED");
    }, "Cancel to stop the agent");
  }

  test("Cancel on the debugging bar drops a held write, and the page's retries", async (t) => {
    const { person, agent } = await Person.withAgent({ world, browser }, { PILLION_MODE: "supervised" });
    t.after(() => agent.close());
    const { path, writes } = api(site);
    const retrying = `for (let n = 0; n < 4; n++) await ${post(path)}.catch(() => new Promise((done) => setTimeout(done, 300)))`;
    const page = site.page(button(`setTimeout(async () => { ${retrying}; saw.push(1) }, 1200)`));
    await agent.open(page);
    await agent.do("click", GO);
    await person.question();
    await browser.switchTo(own.url);
    await pressCancel(agent);
    await ended(page);
    assert.deepEqual(writes(), []);
    await person.popup.press("Allow again");
  });

  test("Cancel on the debugging bar stops the agent until it is allowed again", async (t) => {
    const agent = await atWork(t);
    const page = site.page(`<button onclick="saw.push('add')">Add</button>`);
    await agent.open(page);
    await pressCancel(agent);
    await agent.fails("STOPPED", "connect", { via: "managed" });
    await (await browser.popup()).press("Allow again");
    await until(async () => !(await agent.attempt("read_page")).failed);
    await agent.do("click", { target: 'button "Add"' });
    assert.deepEqual(await page.saw(), ["add"]);
  });
});
