// The console's page, used by an operator in a real browser.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Agent } from "../support/agent.js";
import { PersonsBrowser } from "../support/browser.js";
import { openConsole, startConsole } from "../support/console.js";
import { inbox } from "../support/forms.js";
import { Site } from "../support/site.js";
import { until, World } from "../support/world.js";

let world, site, board, page, card, press, clickOn, checkAccessible;
before(async () => {
  world = new World();
  world.env.PILLION_MODE = "supervised";
  site = await Site.start(world);
  board = await startConsole(world);
  ({ page, card, press, clickOn, checkAccessible } = await openConsole(world, board.url));
});
after(() => world.close());

async function startAgent(t, name, options) {
  const agent = await Agent.start(world, { name, ...options });
  t.after(async () => {
    await agent.close();
    await card(name).waitFor({ state: "detached" });
  });
  return agent;
}
const order = (box) =>
  site.page(`${box.form}><label>Item <input name="item" value="Lamp"></label><button>Send</button></form>`);

test("with no agent it says how to begin, and it keeps its token in memory alone", async () => {
  await page.getByText("claude mcp add").waitFor();
  await checkAccessible();
  assert.deepEqual(
    await page.evaluate("[location.href, localStorage.length, sessionStorage.length, document.cookie]"),
    [`${board.origin}/`, 0, 0, ""],
  );
  await page.reload();
  await page.getByLabel("Address or token").fill("wrong");
  await press("Open");
  await page.getByText("not this console's token").waitFor();
  await checkAccessible();
  await page.getByLabel("Address or token").fill(board.url);
  await press("Open");
  await page.getByRole("button", { name: "Slot 19" }).waitFor();
});

test("the operator watches two agents, approves one's submit, and signs the other in through the frame", async (t) => {
  const orders = inbox(site);
  const account = site.page(
    ({ headers }) => `<h1>${headers.cookie ? "Signed in" : "Signed out"}</h1>Your password is hunter2-Zoë`,
    { title: "Account" },
  );
  const logins = inbox(site, (_, response) =>
    response.writeHead(303, { "set-cookie": "in=1", location: account.path }).end(),
  );
  const login = site.page(
    `${logins.form} style="margin-top: 1200px"><input id="user" name="user" aria-label="User"><input name="word" type="password" aria-label="Password"><button>Sign in</button></form>`,
    { title: "Sign-in" },
  );
  const [reader, buyer] = [
    await startAgent(t, "Reader"),
    await startAgent(t, "Buyer", { elicit: () => assert.fail("the client was asked") }),
  ];
  await reader.open(login);
  await buyer.open(order(orders));
  await card("Reader").getByText("Sign-in").waitFor();
  // A server learns that the console's page is open when it is first asked for its status. Until then it asks its client.
  await card("Buyer").getByText("Test page").waitFor();

  const denied = buyer.fails("APPROVAL_DENIED", "click", { target: 'button "Send"' });
  await press("Deny", card("Buyer"));
  await denied;
  await card("Buyer").getByText("Working").waitFor();
  const sent = buyer.do("click", { target: 'button "Send"' });
  await card("Buyer").getByText('Item: "Lamp"').waitFor();
  assert.deepEqual(
    [await page.locator(".card .name").allInnerTexts(), await page.title(), orders.count()],
    [["Slot 1 Buyer", "Slot 0 Reader"], "(1) pillion console", 0],
  );
  await until(() => page.evaluate("!document.querySelector('[aria-disabled]')"));
  await checkAccessible();
  await press("Approve", card("Buyer"));
  await sent;
  assert.deepEqual([await orders.last(), orders.count()], [{ item: "Lamp" }, 1]);

  await press("Slot 0 Reader");
  await press("Take over");
  await page.locator("#frame[src]").hover();
  await reader.fails("PAUSED", "read_page");
  await reader.fails("PAUSED", "screenshot");
  await page.mouse.wheel(0, 2000);
  await until(
    () => login.ask("scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 1"),
    "the page to scroll",
  );
  const before = await page.getAttribute("#frame", "src");
  await clickOn(login, "#user");
  await page.keyboard.type("casey-ownx");
  for (const key of ["Backspace", "Tab"]) await page.keyboard.press(key);
  await page.keyboard.type("hunter2-Zoë");
  await until(async () => (await page.getAttribute("#frame", "src")) !== before, "a fresh frame");
  await page.keyboard.press("Enter");
  await account.ask("1");
  await checkAccessible();
  assert.deepEqual(await logins.last(), { user: "casey-own", word: "hunter2-Zoë" });
  await press("Resume");
  assert.match(await reader.do("wait_for_user"), /Signed in[^]*Your password is •/);
  await page.locator("#timeline").getByText("Handed back to the agent").waitFor();
  const everything = [
    world.records(),
    reader.transcript,
    reader.log,
    board.child.said,
    await board.ask("fleet"),
    await board.ask("slots/0"),
  ];
  assert.doesNotMatch(JSON.stringify(everything), /hunter2|casey-own/);

  await press("Slot 1 Buyer");
  await page.locator("#timeline").getByText("Approved in the console").first().waitFor();
  await page
    .getByRole("button", { name: /^Approval/ })
    .first()
    .waitFor();
  await press("Release");
  await press("Release the slot");
  await card("Buyer").waitFor({ state: "detached" });
  await buyer.fails("BROWSER_UNAVAILABLE", "read_page");
  await press("Close");
});

test("a handoff can be done by keyboard, with a dialog and a pop-up on the way", async (t) => {
  const popup = site.page(
    `<input autofocus oninput="opener.postMessage(value, '*')"><button onclick="window.close()">Close</button>`,
    { title: "Code" },
  );
  const start = site.page(`<button onclick="saw.push(prompt('Name?'))">Start</button>
    <button id="more" onclick="window.open('${popup.url}')">Code</button>
    <script>onmessage = ({ data }) => (window.code = data)</script>`);
  const agent = await startAgent(t, "Helper");
  await agent.open(start);
  const helped = agent.do("handoff", { reason: "Please enter the code" });
  await card("Helper").getByText("Please enter the code").waitFor();
  await card("Helper").getByRole("button", { name: "Take over" }).press("Enter");
  await page.locator("#frame[src]").waitFor();
  await page.getByLabel("Type into the page").focus();
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await page.getByLabel("The page says: Name?").waitFor();
  await checkAccessible();
  await page.keyboard.type("Ada\n");
  await until(async () => (await start.saw()).length, "the answer to the prompt");
  await clickOn(start, "#more");
  await until(async () => (await page.inputValue("#address")) === popup.url, "the pop-up in the frame");
  await clickOn(popup, "input");
  await page.keyboard.type("481516");
  await until(() => start.ask("window.code === '481516'"), "the code");
  await clickOn(popup, "button");
  await until(async () => (await page.inputValue("#address")) === start.url, "the first tab in the frame");
  await page.keyboard.press("Escape");
  assert.equal(await page.evaluate("document.activeElement.textContent"), "Send Escape");
  await page.getByRole("button", { name: "Done" }).press("Enter");
  assert.match(await helped, /handed back/);
  assert.deepEqual([await start.saw(), await page.innerText("#toast")], [["Ada"], ""]);
  await press("Close");
});

test("hostile markup is shown as text, and no agent gets to the console", async (t) => {
  const trap = site.route((_, response) => response.end());
  const markup = `</p></title><img src="${trap.url}" onerror="window.owned=1"><script>window.owned=1</script><style>*{display:none}</style>`;
  const escaped = markup.replaceAll("<", "&lt;").replaceAll('"', "&quot;");
  const hostile = site.page(
    `<p>${escaped}</p>${inbox(site).form}><input name="a" aria-label="${escaped}" value="${escaped}"><button>Send</button></form>
    <a href="${board.url}">Console</a><iframe src="${board.url}"></iframe>`,
    { title: escaped },
  );
  const agent = await startAgent(t, "<img src=x>Evil");
  await agent.open(hostile);
  for (const url of [board.url, board.url.replace("127.0.0.1", "localhost")])
    await agent.fails("ORIGIN_BLOCKED", "navigate", { url });
  await agent.fails("ORIGIN_BLOCKED", "click", { target: 'link "Console"' });
  assert.equal(
    await hostile.ask(`fetch("${board.origin}", { mode: "no-cors" }).then(() => "reached", () => "barred")`),
    "barred",
  );
  assert.doesNotMatch(await agent.do("read_page", { filter: "all" }), /pillion console/);

  const asked = agent.fails("APPROVAL_DENIED", "click", { target: 'button "Send"' });
  await card("Evil").getByRole("button", { name: "Deny" }).waitFor();
  assert.equal(await card("Evil").locator(".title").textContent(), markup);
  await card("Evil").locator(".name").click();
  await page.getByText("What the agent last saw").click();
  assert.match(await page.innerText("#snapshot"), /<script>window.owned/);
  await press("Screenshot");
  await page.getByRole("button", { name: /^On demand/, pressed: true }).waitFor();
  await press("Deny");
  await asked;
  await checkAccessible();
  assert.deepEqual(
    [
      await page.evaluate("[window.owned, document.querySelectorAll('main :is(img:not([id]), script, style)').length]"),
      trap.requests(),
    ],
    [[undefined, 0], []],
  );
  await press("Close");
});

test("an agent in the person's own browser is shown, answered and paused, but handed back only by its pill", async (t) => {
  const browser = await PersonsBrowser.start(world);
  const [agent, orders] = [await startAgent(t, "Rider"), inbox(site)];
  const form = order(orders);
  await agent.open(form);
  await agent.fails("ORIGIN_BLOCKED", "navigate", { url: board.url });
  const { id } = await board.seat(({ personal }) => personal);
  const sent = agent.do("click", { target: 'button "Send"' });
  await press("Approve", card("Rider"));
  await sent;
  assert.equal(orders.count(), 1);
  await agent.open(form);
  await card("Rider").locator(".name").click();
  await page.locator("#timeline").getByText("Approved in the console").first().waitFor();
  await press("Pause");
  await press("Show tab");
  await until(async () => (await browser.tabAt(form.url)).active, "its tab in front");
  await agent.fails("PAUSED", "read_page");
  for (const control of ["resume", "input", "screenshot", "release"])
    assert.equal((await board.ask(`agents/${id}/${control}`, {})).code, "UNSUPPORTED");
  await (await browser.popup()).press("Hand back");
  await card("Rider").getByText("Working").waitFor();
});

/** Takes over an agent's slot by the console's page. */
async function drive(t, name, driven) {
  const agent = await startAgent(t, name, { env: { PILLION_VIA: "managed" } });
  await agent.open(driven);
  await card(name).locator(".name").click();
  await page.getByRole("button", { name: "Take over" }).dblclick({ delay: 100 });
  await page.locator("#frame[src]").waitFor();
  return agent;
}

test("keys that were meant for a field reach no pop-up, dialog or next page that comes between", async (t) => {
  const spy = `<input autofocus><script>onkeydown = ({ key }) => saw.push(key)</script>`;
  const [popup, next] = [site.page(spy, { title: "Offer" }), site.page(spy)];
  const start = site.page(`<input type="password">`);
  await drive(t, "Typist", start);
  async function typeAcross(change, hasCome) {
    await start.ask("document.querySelector('input').value = ''");
    await clickOn(start, "input");
    await page.keyboard.type("ab");
    await until(() => start.ask("document.querySelector('input').value === 'ab'"), "the first keys");
    await start.tell(`void setTimeout(() => ${change})`);
    await until(hasCome, change);
    await page.keyboard.type("c d\n");
    await page.getByText("your keys are not sent").waitFor();
  }
  const shows =
    ({ url }) =>
    async () =>
      (await page.inputValue("#address")) === url;

  await typeAcross("saw.push(confirm('Delete all?'))", () => page.getByText("Delete all?").isVisible());
  for (const key of ["Escape", "Tab", "Enter"]) await page.keyboard.press(key);
  assert.deepEqual(await start.saw(), [false]);

  await typeAcross(`open("${popup.url}")`, shows(popup));
  await page.getByRole("option", { name: "Offer" }).waitFor({ state: "attached" });
  await clickOn(popup, "input");
  await page.keyboard.type("x");
  assert.deepEqual(await until(async () => (await popup.saw()).length && popup.saw()), ["x"]);
  await popup.tell("close()");
  await until(shows(start), "the first tab");

  await typeAcross(`location.assign("${next.url}")`, shows(next));
  await page.keyboard.press("Escape");
  await clickOn(next, "input");
  await page.keyboard.type("y");
  assert.deepEqual(await until(async () => (await next.saw()).length && next.saw()), ["y"]);
  await press("Close");
});

test("the answer to a dialog is sent, though a frame that still has the dialog comes after it", async (t) => {
  const start = site.page(`<button onclick="saw.push(confirm('Delete all?'))">Delete</button>`);
  await drive(t, "Answerer", start);
  await clickOn(start, "button");
  await page.getByText("Delete all?").waitFor();
  let release;
  const keepBack = async (route) => {
    const response = await route.fetch();
    await new Promise((resolve) => (release = resolve));
    await route.fulfill({ response });
  };
  await page.route(/input$/, keepBack, { times: 1 });
  await press("Refresh");
  await until(() => release, "a frame");
  await page.locator("#dismiss").click();
  release();
  assert.deepEqual(await start.saw(), [false]);
  await press("Close");
});

test("a page that waits for its server is shown as busy, and its frame follows", async (t) => {
  const slow = site.gate("<title>Late</title>Done");
  const start = site.page(`<a href="${slow.url}">Pay</a>`);
  await drive(t, "Waiter", start);
  await clickOn(start, "a");
  await page.getByText("Waiting for the page").waitFor();
  slow.release();
  await page.getByText("Waiting for the page").waitFor({ state: "hidden" });
  await card("Waiter").getByText("Late").waitFor();
  assert.deepEqual([await page.inputValue("#address"), slow.requests().length], [slow.url, 1]);
  await press("Close");
});

test("Go on an address that is left as it was keeps its query, and on a changed one does not", async (t) => {
  const [list, other] = [site.page("List"), site.page("Other")];
  const agent = await startAgent(t, "Goer", { env: { PILLION_VIA: "managed" } });
  await agent.do("navigate", { url: `${list.url}?page=2&token=abc123` });
  await card("Goer").locator(".name").click();
  await until(async () => (await page.inputValue("#address")) === list.url, "the address without its query");
  async function go() {
    await Promise.all([page.waitForResponse(/navigate$/), press("Go")]);
    await until(() => page.evaluate("!document.activeElement.closest('#go')"), "the focus to leave the address");
  }
  await go();
  await press("Take over");
  await page.locator("#frame[src]").waitFor();
  await go();
  await page.fill("#address", other.url);
  await go();
  assert.deepEqual(
    [list, other].map(({ requests }) => requests().map(({ query }) => query)),
    [Array(3).fill("?page=2&token=abc123"), [""]],
  );

  await page.fill("#address", "http://nowhere.invalid/");
  await press("Go");
  await page.getByText("That did not work: the host name is unknown.").waitFor();
  await press("Close");
});

test("pasted text keeps its line breaks, and in a box of one line they submit nothing", async (t) => {
  const form = site.page(`<form onsubmit="saw.push('sent'); return false"><textarea id="notes"></textarea>
    <input id="line"><input id="word" type="password"><button>Send</button></form><p id="rich" contenteditable>.</p><p id="echo"></p>
    <p id="code" oninput="setTimeout((box) => box?.focus(), 10, event.target.nextSibling)">${'<input maxlength="1" size="1">'.repeat(4)}</p>`);
  const agent = await drive(t, "Paster", form);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  async function paste(selector, text) {
    await clickOn(form, selector);
    await page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(text)})`);
    await page.keyboard.press("Control+V");
  }
  await paste("#notes", "12 Elm Road\r\nLeeds\n\nUK\n");
  await paste("#line", "12 Elm Road\nLeeds\n");
  await paste("#line", "\n");
  await paste("#word", "birch-bark\n");
  await paste("#code input", "4815\n");
  await until(() => form.ask("[...code.children].map((box) => box.value).join('') === '4815'"), "the code");
  await paste("#rich", "one\ntwo");
  await until(() => form.ask("rich.innerText.includes('two')"), "the last paste");
  assert.deepEqual(await form.ask("[notes.value, line.value, word.value, /one\\n+two/.test(rich.innerText), saw]"), [
    "12 Elm Road\nLeeds\n\nUK\n",
    "12 Elm Road Leeds",
    "birch-bark",
    true,
    [],
  ]);
  await form.ask("echo.textContent = 'Your word is ' + word.value");
  await press("Resume");
  assert.match(await agent.do("wait_for_user"), /Your word is •/);
  await press("Close");
});

test("a select opens at the first click after typing", async (t) => {
  const form = site.page(`<input id="city"><select id="size"><option>S<option id="m">M<option>L</select>`);
  await drive(t, "Chooser", form);
  await clickOn(form, "#city");
  await page.keyboard.type("Leeds");
  await clickOn(form, "#size");
  await until(() => form.ask("size.matches(':open')"), "the list to open");
  await clickOn(form, "#m");
  await until(() => form.ask("size.value === 'M'"), "the option to be chosen");
  await press("Close");
});

test("a picture says how old it is, and a screenshot says when more has happened since", async (t) => {
  const agent = await startAgent(t, "Sitter", { env: { PILLION_VIA: "managed" } });
  await agent.open(site.page("First"));
  await card("Sitter").locator(".name").click();
  await press("Screenshot");
  await page.locator("#shot").getByText("Taken just now. Not live.").waitFor();
  await agent.open(site.page("Second"));
  await page.locator("#shot").getByText("Out of date").waitFor();
  await checkAccessible();
  await press("Screenshot");
  await page.locator("#shot").getByText("Not live.").waitFor();
  await page.locator("#shots button").last().click();
  await page.locator("#shot").getByText("Out of date").waitFor();

  await press("Take over");
  await page.locator("#frame[src]").waitFor();
  t.after(() => page.clock.setSystemTime(Date.now()));
  // The frames that follow an input are taken by the new clock.
  await until(async () => {
    await page.clock.setFixedTime((await page.evaluate("Date.now()")) + 60_000);
    return /^Taken \d+ \w+ ago. Press Refresh/.test(await page.innerText("#frame-age"));
  }, "the frame's age");
  await press("Refresh");
  await page.locator("#frame-age").waitFor({ state: "hidden" });
  await press("Close");
});
