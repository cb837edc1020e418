import assert from "node:assert/strict";

import { contentOf, observationOf, refOf, tabOf } from "../support/agent.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const button = (name, style = "") => `<button style="${style}" onclick="saw.push('${name}')">${name}</button>`;

onEveryRoute("clicks", (scenario) => {
  scenario("a click is trusted, and its reply holds only what changed", async ({ agent, open }) => {
    const page = await open(
      `<h1>Shop</h1><p id="n">0 items</p><button onclick="saw.push(event.isTrusted); n.textContent = '1 item'">Add</button>`,
    );
    const reply = await agent.do("click", { ref: refOf(page.reply, "Add"), observationId: observationOf(page.reply) });
    assert.match(reply, /Clicked button "Add"\.\n<page (\w+)>\n- text "0 items"\n\+ text "1 item"\n<\/page \1>$/);
    assert.deepEqual(await page.saw(), [true]);
  });

  scenario("buttons, counts and modifiers reach the page", async ({ agent, open }) => {
    const page = await open(
      `<p ondblclick="saw.push('double')" oncontextmenu="saw.push('menu'); return false" onclick="event.shiftKey && saw.push('shift')">Word</p>`,
    );
    for (const args of [{ count: 2 }, { button: "right" }, { modifiers: ["Shift"] }])
      await agent.do("click", { target: "text=Word", ...args });
    assert.deepEqual(await page.saw(), ["double", "menu", "shift"]);
  });

  scenario(
    "a target below the fold, in a nested scroller or under a sticky bar is reached",
    async ({ agent, open }) => {
      const page =
        await open(`<div style="position: fixed; inset: 0 0 35%; background: #eee; z-index: 1" onclick="saw.push('bar')">Bar</div>
      <div style="height: 3000px"></div>${button("Far")}
      <div style="height: 100px; overflow: auto"><div style="height: 900px"></div>${button("Deep")}</div><div style="height: 3000px"></div>`);
      for (const name of ["Far", "Deep"]) await agent.do("click", { target: `button "${name}"` });
      assert.deepEqual(await page.saw(), ["Far", "Deep"]);
    },
  );

  scenario("a target whose centre is just past the edge is hit", async ({ agent, open }) => {
    const page = await open(`${button("Low", "position: absolute; top: calc(100vh - 19px); height: 40px")}
      ${button("Wide", "position: fixed; top: 0; left: calc(100vw - 40px); width: 200px")}`);
    for (const name of ["Low", "Wide"]) await agent.do("click", { target: `button "${name}"` });
    assert.deepEqual(await page.saw(), ["Low", "Wide"]);
  });

  scenario("controls with listeners are read in frames of the page's own site", async ({ agent, site, open }) => {
    const control = (name) => `<button onclick='top.postMessage(textContent, \`*\`)'>${name}</button>`;
    const framed = (html) => `<iframe src="${site.page(html).url}"></iframe>`;
    const page =
      await open(`<iframe srcdoc="${control("Inline")}"></iframe>${framed(control("Loaded") + framed(control("Nested")))}
      <x-part><template shadowrootmode="closed">${framed(control("Closed"))}</template></x-part>
      <iframe id="dock"></iframe><p id="panel">${control("Moved")}</p><script>onmessage = ({ data }) => saw.push(data)</script>`);
    const names = ["Inline", "Loaded", "Nested", "Closed"];
    for (const name of names) await agent.do("click", { target: refOf(page.reply, name) });
    await page.ask("dock.contentDocument.body.append(panel)");
    await agent.do("click", { target: refOf(await agent.do("read_page"), "Moved") });
    await until(async () => (await page.saw()).length > names.length, "all clicks");
    assert.deepEqual(await page.saw(), [...names, "Moved"]);
  });

  scenario("a page in an object or an embed is read as a frame", async ({ agent, site, open, route }) => {
    const inner = (name, options) =>
      site.page(`<button onclick="top.postMessage(textContent, '*')">${name}</button>`, options).url;
    const page =
      await open(`<object data="${inner("Near")}?logo=a.png">Fall-back</object><embed src="${inner("Far", { host: "b.test" })}">
      <object data="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"></object><script>onmessage = ({ data }) => saw.push(data)</script>`);
    // Firefox loads neither.
    if (route === "firefox") return assert.match(page.reply, /Fall-back/);
    assert.match(page.reply, /^iframe \S+\n {2}button "Near" \S+\niframe \S+\n {2}button "Far" \S+\n<\/page/m);
    for (const name of ["Near", "Far"]) await agent.do("click", { target: `button "${name}"` });
    await until(async () => (await page.saw()).length === 2, "both clicks");
    assert.deepEqual(await page.saw(), ["Near", "Far"]);
  });

  scenario("a frame that is still loading is listed and waited for", async ({ agent, site, open }) => {
    const inner = site.page(button("Inner"), { host: "b.test" });
    const gate = site.gate(`<script>location.replace("${inner.url}")</script>`);
    const page = await open(
      `${button("Outer")}<script>onload = () => document.body.append(Object.assign(document.createElement("iframe"), { title: "Payment", src: "${gate.url}" }))</script>`,
    );
    assert.match(await agent.do("read_page"), /iframe "Payment" \[e\d+\] loading/);
    const click = agent.do("click", { target: 'button "Inner"' });
    gate.release();
    await click;
    await agent.do("click", { target: 'button "Outer"' });
    assert.deepEqual([await inner.saw(), await page.saw()], [["Inner"], ["Outer"]]);
  });

  scenario("the cursor and the pill absorb no click, and change no style", async ({ agent, open }) => {
    const corners = ["bottom: 0", "top: 0"].map((edge) =>
      button(edge, `position: fixed; ${edge}; left: 45%; width: 10%; height: 70px`),
    );
    const measure =
      "[document.documentElement, document.body].map((element) => [element.scrollHeight, element.attributes.length, ...Object.values(getComputedStyle(element)).map((name) => getComputedStyle(element).getPropertyValue(name))]).join()";
    const page = await open(`${corners.join("")}<script>const before = ${measure}</script>`);
    for (const name of ["bottom: 0", "top: 0", "top: 0", "bottom: 0"])
      await agent.do("click", { target: `button "${name}"` });
    assert.deepEqual(await page.saw(), ["bottom: 0", "top: 0", "top: 0", "bottom: 0"]);
    assert.deepEqual(
      await page.ask(`[before === ${measure}, document.styleSheets.length, document.adoptedStyleSheets.length]`),
      [true, 0, 0],
    );
    assert.equal(contentOf(await agent.do("read_page", { filter: "all" })).split("\n").length, 2);
  });

  scenario("items whose only sign is a delegated listener are read and clicked", async ({ agent, open }) => {
    const page =
      await open(`<div id="menu"><div>Inbox</div><div>Drafts</div></div><p>Prose</p><div><span data-tab="2">Archive</span></div>
      <p class="star">Star</p><script src="/node_modules/jquery/dist/jquery.js"></script>
      <script>$(document).on("click", ".star", () => saw.push("Star")).on("click", ".odd:visible", () => {});
      menu.addEventListener("click", ({ target }) => saw.push(target.textContent));
      document.addEventListener("click", ({ target }) => target.dataset.tab && saw.push(target.textContent))</script>`);
    assert.match(page.reply, /text "Prose"/);
    for (const name of ["Drafts", "Archive", "Star"])
      await agent.do("click", { target: refOf(page.reply, `clickable "${name}"`) });
    assert.deepEqual(await page.saw(), ["Drafts", "Archive", "Star"]);
  });

  scenario("rows that a script places are read and counted as they show", async ({ agent, open }) => {
    const row = (name, top) =>
      `<div class="row" style="position: absolute; top: ${top}px">${name} <button onclick="saw.push('${name}')">Open</button></div>`;
    const page = await open(`<div>${row("Third", 80)}${row("First", 0)}${row("Second", 40)}</div>`);
    assert.match(page.reply, /First[^]*Second[^]*Third/);
    await agent.do("click", { target: 'button "Open" >> nth=0' });
    assert.deepEqual(await page.saw(), ["First"]);
  });

  scenario("a covered, disabled or hidden target is refused, with the reason", async ({ agent, open }) => {
    const page =
      await open(`${button("Buy")}<p style="margin-top: 200px"><button disabled>Pay</button></p>${button("Secret", "display: none")}
      <div style="position: fixed; inset: 0 0 auto; height: 100px; background: #ccc" onclick="saw.push('banner')">We use cookies</div>`);
    assert.match(
      await agent.fails("NOT_ACTIONABLE", "click", { target: 'button "Buy"' }),
      /is covered[^]*We use cookies/,
    );
    assert.match(await agent.fails("NOT_ACTIONABLE", "click", { target: 'button "Pay"' }), /is disabled/);
    assert.match(await agent.fails("NOT_ACTIONABLE", "click", { target: 'button "Secret"' }), /not visible/);
    assert.deepEqual(await page.saw(), []);
  });

  scenario(
    "a press with no click, a link to another program, printing and a download are told as they are",
    async ({ agent, site, open }) => {
      const file = site.route((_, response) =>
        response.writeHead(200, { "content-disposition": "attachment; filename=report.csv" }).end("a,b"),
      );
      const page = await open(`<button onpointerdown="disabled = true" onclick="saw.push('click')">Shy</button>
      <a href="tel:123">Call</a><button onclick="print()">Print</button><a href="${file.url}">Export</a>`);
      assert.match(await agent.do("click", { target: 'button "Shy"' }), /no click followed/);
      await agent.fails("ORIGIN_BLOCKED", "click", { target: 'link "Call"' });
      assert.match(await agent.do("click", { target: 'button "Print"' }), /nothing was printed/);
      assert.match(await agent.do("click", { target: 'link "Export"' }), /Downloaded .*report/);
      assert.deepEqual([await page.saw(), file.requests().length], [[], 1]);
    },
  );

  scenario("a press that another element slips under is stopped", async ({ agent, open }) => {
    const page = await open(`<button id="a" onclick="saw.push('a')" onpointerenter="trap.hidden = false">Safe</button>
      <button id="trap" hidden style="position: fixed; inset: 0; width: 300px; height: 200px" onpointerdown="saw.push('trap')" onclick="saw.push('trap')">Trap</button>`);
    assert.match(await agent.fails("NOT_ACTIONABLE", "click", { target: 'button "Safe"' }), /Trap/);
    assert.deepEqual(await page.saw(), []);
  });

  scenario("a button that the press itself moves is still clicked once", async ({ agent, open }) => {
    const page = await open(
      `<input aria-label="Mail" onblur="problem.hidden = false"><p id="problem" hidden style="height: 80px">Not a mail address</p><div>${button("Cancel")}</div>`,
    );
    await agent.do("type", { target: "label=Mail", text: "x" });
    await agent.do("click", { target: 'button "Cancel"' });
    assert.deepEqual(await page.saw(), ["Cancel"]);
  });

  const LIST = (tag, recycle) => `<div id="list"></div><script>
    let names = ["Ash", "Birch", "Cedar"];
    function draw() {
      if (!${recycle}) list.replaceChildren();
      names.forEach((name, at) => {
        const row = list.children[at] ?? list.appendChild(Object.assign(document.createElement("${tag}"), { innerHTML: "<span></span> <button>Delete</button>" }));
        row.firstChild.textContent = name;
        row.lastChild.onclick = () => saw.push(name);
      });
      while (list.children[names.length]) list.lastChild.remove();
    }
    draw()</script>`;
  for (const [tag, recycle] of [
    ["li", true],
    ["div", true],
    ["li", false],
  ]) {
    scenario(
      `an old ref reaches the same item or is stale, in ${recycle ? "recycled" : "re-created"} ${tag} rows`,
      async ({ agent, open }) => {
        const page = await open(LIST(tag, recycle));
        const [ash, birch] = ["Ash", "Birch"].map((name) => refOf(page.reply, name, "Delete"));
        await page.ask(`names = ["Birch", "Cedar"]; draw()`);
        const stale = await agent.fails("STALE_REF", "click", { target: ash });
        if (recycle) assert.match(stale, /stands there now[^]*in="Birch/);
        await agent.do("click", { target: birch });
        assert.deepEqual(await page.saw(), ["Birch"]);
      },
    );
  }

  scenario("recycled rows are told apart by their times, and read back as the same item", async ({ agent, open }) => {
    const page =
      await open(`<ul id="backups">${'<li><b></b> <button onclick="saw.push(parentNode.firstChild.textContent)">Delete</button>'.repeat(2)}</ul>
      <ul id="tasks">${'<li><b></b> <input type="checkbox" aria-label="Done" onclick="saw.push(todo.shift()); fill(tasks, todo); setTimeout(() => checked = false)">'.repeat(2)}</ul>
      <script>const todo = ["Wash", "Dry", "Fold"], fill = (list, texts) => list.querySelectorAll("b").forEach((b, at) => b.textContent = texts[at]);
      fill(backups, ["Backup 10:00:00", "Backup 09:00:00"]); fill(tasks, todo)</script>`);
    const newest = refOf(page.reply, "10:00:00", "Delete");
    await page.ask(`fill(backups, ["Backup 11:00:00", "Backup 10:00:00"])`);
    await agent.do("click", { target: newest });
    assert.match(await agent.do("check", { target: "label=Done >> nth=0" }), /left the page/);
    assert.deepEqual(await page.saw(), ["Backup 10:00:00", "Wash"]);
  });

  scenario(
    "no match lists the nearest, several list their rows, and a name must match whole",
    async ({ agent, open }) => {
      const page = await open(`${LIST("li", true)}${button("Save all")}`);
      assert.match(
        await agent.fails("TARGET_NOT_UNIQUE", "click", { target: 'button "Delete"' }),
        /3 elements[^]*in="Ash[^]*in="Cedar/,
      );
      assert.match(
        await agent.fails("TARGET_NOT_FOUND", "click", { target: 'button "Save"' }),
        /button "Save all" \[e\d+\]/,
      );
      await agent.fails("INVALID_ARGUMENT", "click", { target: "css=button[" });
      await agent.do("click", { target: 'button "Delete" >> nth=2' });
      await agent.do("click", { target: { kind: "role", value: "button", name: "save", exact: false } });
      await agent.do("click", { target: "xpath=//li[2]/button" });
      assert.deepEqual(await page.saw(), ["Cedar", "Save all", "Birch"]);
    },
  );

  scenario("the refs of elements that are long gone are forgotten, and no others", async ({ agent, open }) => {
    const page = await open(`${button("Stay")}<p id="bar">${button("Anew")}</p><div id="feed">${button("Old")}</div>`);
    for (let round = 0; round < 8; round++) {
      await page.ask("bar.innerHTML += ''");
      await agent.do("hover", { target: refOf(page.reply, "Anew") });
      await page.ask(
        `feed.innerHTML = [...Array(500).keys()].map((n) => "<button>${round}." + n + "</button>").join("")`,
      );
      await agent.do("read_page", { filter: "interactive" });
    }
    assert.match(await agent.fails("STALE_REF", "click", { target: refOf(page.reply, "Old") }), /long gone/);
    await agent.do("click", { target: refOf(page.reply, "Stay") });
    assert.deepEqual(await page.saw(), ["Stay"]);
  });

  scenario("a match in the top modal wins, in a shadow root too", async ({ agent, open }) => {
    const ok = (place) => `<button onclick="saw.push('${place}')">OK</button>`;
    const page =
      await open(`${ok("page")}<dialog id="upper">${ok("upper")}</dialog><dialog id="lower">${ok("lower")}</dialog>
      <div id="part"><template shadowrootmode="open"><dialog><slot></slot></dialog></template>${ok("part")}</div>`);
    for (const change of ["lower.showModal(), upper.showModal()", "part.shadowRoot.firstChild.showModal()"]) {
      await page.ask(change);
      await agent.do("read_page");
      await agent.do("click", { target: 'button "OK"' });
    }
    assert.deepEqual(await page.saw(), ["upper", "part"]);
  });

  scenario("refs and observations of an earlier page or another tab are refused", async ({ agent, open }) => {
    const first = await open(button("Go"));
    const second = await open(button("Go"));
    await agent.fails("STALE_REF", "click", { target: refOf(first.reply, "Go") });
    await agent.fails("STALE_OBSERVATION", "click", { target: 'button "Go"', observation: observationOf(first.reply) });
    await agent.do("tabs", { action: "new", url: first.url });
    await agent.fails("STALE_REF", "click", { target: refOf(second.reply, "Go") });
    await agent.do("click", { target: refOf(second.reply, "Go"), tab: tabOf(second.reply) });
    assert.deepEqual([await first.saw(), await second.saw()], [[], ["Go"]]);
  });

  scenario(
    "frames of any site, nested, scaled and out of view, are read and clicked",
    async ({ agent, site, open }) => {
      const deep = site.page(button("Deep"));
      const inner = site.page(`${button("Inner", "margin: 30px")}<iframe src="${deep.url}" height="60"></iframe>`, {
        host: "b.test",
      });
      const page = await open(
        `${button("Outer")}<div style="height: 1500px"></div><iframe role="presentation" src="${inner.url}" width="600" height="300" style="scale: 0.6; padding: 9px"></iframe>`,
      );
      assert.match(
        await agent.do("read_page", { filter: "all" }),
        /\niframe.*\n {2}button "Inner".*\n {2}iframe.*\n {4}button "Deep"/,
      );
      for (const name of ["Deep", "Inner", "Outer"]) await agent.do("click", { target: `button "${name}"` });
      assert.deepEqual([await deep.saw(), await inner.saw(), await page.saw()], [["Deep"], ["Inner"], ["Outer"]]);
    },
  );

  scenario(
    "open and closed shadow roots, and listener-only elements, are read and clicked",
    async ({ agent, open }) => {
      const page = await open(`<x-a id="a"></x-a><div id="plain">Plain</div><script>
      const outer = a.attachShadow({ mode: "closed" });
      outer.innerHTML = "<x-b></x-b>";
      outer.firstChild.attachShadow({ mode: "open" }).innerHTML = \`${button("Within")}\`;
      plain.addEventListener("click", () => saw.push("Plain"))</script>`);
      assert.match(page.reply, /clickable "Plain"/);
      for (const name of ["Within", "Plain"]) await agent.do("click", { target: refOf(page.reply, name) });
      assert.deepEqual(await page.saw(), ["Within", "Plain"]);
    },
  );

  scenario("checking verifies the end state", async ({ agent, open }) => {
    const page = await open(`<label><input id="styled" type="checkbox" style="display: none"><span>Styled</span></label>
      <label><input type="checkbox" onclick="return false">Stubborn</label><label><input type="radio" checked>Only</label><div>Plain</div>
      <label><input id="locked" type="checkbox" disabled>Locked</label>`);
    for (const _ of [1, 2]) await agent.do("check", { target: "label=Styled" });
    assert.equal(await page.ask("styled.checked"), true);
    await agent.fails("NOT_COMMITTED", "check", { target: "label=Stubborn" });
    await agent.fails("NOT_ACTIONABLE", "check", { target: "label=Only", checked: false });
    await agent.fails("NOT_ACTIONABLE", "check", { target: "text=Plain" });
    assert.match(await agent.fails("NOT_ACTIONABLE", "check", { target: "label=Locked" }), /disabled/);
    assert.equal(await page.ask("locked.checked"), false);
  });

  scenario("a native drag source, a pointer-driven box and a slider all respond to a drag", async ({ agent, open }) => {
    const page = await open(`<p draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
      <p style="height: 80px" ondragover="event.preventDefault()" ondrop="saw.push(event.dataTransfer.getData('text'))">Bin</p>
      <p style="user-select: none" onpointerdown="window.moves = 0">Token</p><p style="height: 80px" onpointerup="saw.push(moves > 2)">Goal</p>
      <input id="level" type="range" aria-label="Level" value="50"><span>Most</span>
      <script>addEventListener("pointermove", (event) => event.buttons && window.moves++)</script>`);
    for (const [target, to] of [
      ["text=Card", "text=Bin"],
      ["text=Token", "text=Goal"],
      ["label=Level", "text=Most"],
    ])
      await agent.do("drag", { target, to });
    assert.deepEqual(await page.ask("[saw, level.value]"), [["card", true], "100"]);
  });

  scenario(
    "a drag reaches a place that is scrolled away, and never drops on what covers it",
    async ({ agent, open }) => {
      const zone = (name, style = "") =>
        `<div style="flex: none; width: 250px; height: 80px; ${style}" ondragover="return false" ondrop="saw.push('${name}')">${name}</div>`;
      const page = await open(`<p draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
      <div style="display: flex"><div style="display: flex; width: 500px; overflow: auto">${["New", "Open", "Done"].map((name) => zone(name)).join("")}</div>${zone("Archive")}</div>
      <div style="position: relative">${zone("Under")}${zone("Over", "position: absolute; top: 0")}</div><div style="height: 1500px"></div>${zone("Far")}`);
      for (const to of ["text=Done", "text=Far"]) await agent.do("drag", { target: "text=Card", to });
      assert.match(await agent.fails("NOT_ACTIONABLE", "drag", { target: "text=Card", to: "text=Under" }), /covered/);
      assert.deepEqual(await page.saw(), ["Done", "Far"]);
    },
  );

  scenario("steps run in one call, answer dialogs, and stop at the first failure", async ({ agent, site }) => {
    const page = site.page(
      `<input id="name" aria-label="Name">${button("Save")}<button onclick="saw.push(confirm('Sure?'))">Ask</button>`,
    );
    const click = (name) => ({ tool: "browser_click", args: { target: `button "${name}"` } });
    const fill = [
      { tool: "browser_navigate", args: { url: page.url } },
      { tool: "browser_type", args: { target: "label=Name", text: "Ada" } },
    ];
    assert.match(
      await agent.fails("INVALID_ARGUMENT", "steps", { steps: [...fill, { tool: "browser_click" }] }),
      /Step 3 of 3.*No step was run/,
    );
    assert.equal(page.requests().length, 0);
    const answer = { tool: "browser_dialog", args: { accept: true } };
    assert.match(await agent.do("steps", { steps: [...fill, click("Ask"), answer] }), /Sure\?[^]*value="Ada"/);
    assert.match(
      await agent.fails("TARGET_NOT_FOUND", "steps", { steps: [click("Save"), click("Missing"), click("Save")] }),
      /Step 2 of 3.*Done before that: Clicked button "Save"/,
    );
    assert.match(await agent.fails("DIALOG_OPEN", "steps", { steps: [click("Ask"), click("Save")] }), /Step 1 of 2/);
    await agent.do("dialog", { accept: false });
    assert.deepEqual(await page.saw(), [true, "Save", false]);
  });

  scenario("hovering opens a menu, and scrolling says when there is no more", async ({ agent, open }) => {
    const page = await open(
      `<style>nav p:not(:hover) button { display: none }</style><nav><p>Account ${button("Sign out")}</p></nav><div style="height: 1000px"></div>End`,
    );
    assert.match(page.reply, /Out of view: \d+ px below/);
    assert.match(await agent.do("hover", { target: "text=Account" }), /button "Sign out"/);
    assert.match(await agent.do("scroll", { direction: "down", amount: 5000 }), /text "End"/);
    assert.ok((await page.ask("scrollY")) > 0);
    assert.match(await agent.do("scroll", { direction: "down" }), /Did not scroll/);
  });

  scenario("a page that is a little too tall scrolls on in its main container", async ({ agent, open }) => {
    const page = await open(
      `<header style="height: 40px">Top</header><main id="m" style="height: 100vh; overflow: auto"><p style="height: 3000px"></p>End</main>`,
    );
    await agent.do("scroll", { direction: "down", amount: 300 });
    assert.equal(await page.ask("Math.round(scrollY + m.scrollTop)"), 300);
    assert.match(await agent.do("scroll", { direction: "bottom" }), /text "End"/);
    await agent.do("scroll", { direction: "top" });
    assert.equal(await page.ask("scrollY + m.scrollTop"), 0);
  });

  scenario("a scroll that the page takes back is not reported as made", async ({ agent, open }) => {
    const page = await open(`<div style="height: 3000px"></div><script>onscroll = () => scrollTo(0, 0)</script>`);
    assert.match(await agent.do("scroll", { direction: "down" }), /Did not scroll/);
    assert.equal(await page.ask("scrollY"), 0);
  });

  scenario("the first page of a pop-up keeps its cookies and its own policy", async ({ agent, open, site }) => {
    const next = site.page("Next");
    const headers = {
      "set-cookie": ["first=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT", "second=2; HttpOnly", "third=é"],
      "content-security-policy": "img-src 'none'",
    };
    const first = site.page(
      `<script>onsecuritypolicyviolation = () => fetch("${next.url}")</script><img src="/picture">`,
      { headers },
    );
    await open(`<button onclick="window.open('${first.url}')">Go</button>`);
    await agent.do("click", { target: "text=Go" });
    await until(() => next.requests().length, "the page's policy to stop its picture");
    assert.match(next.requests()[0].headers.cookie, /first=1; second=2/);
  });
});
