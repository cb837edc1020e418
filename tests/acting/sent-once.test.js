// Text reaches a page once, whatever the page makes of it.
import assert from "node:assert/strict";

import { onEveryRoute } from "../support/routes.js";

const TERMINAL = `<div onclick="keys.focus()"><textarea id="keys" aria-label="Shell" style="position: absolute; opacity: 0; width: 5px; height: 5px"></textarea>
  <pre id="out" style="height: 200px">> </pre></div><script>
  const got = (text) => { saw.push(text); out.append(text === "Enter" ? "\\n> " : text); };
  keys.onkeydown = (event) => { if (event.key !== "Shift") { got(event.ctrlKey ? "^" + event.key : event.key); return false; } };
  keys.oninput = (event) => { got(event.data); keys.value = ""; };
  keys.onpaste = (event) => { got(event.clipboardData.getData("text/plain")); return false; };</script>`;

const tags = (listener) => `<form><span id="chips">kim</span><input id="box" aria-label="Guests"></form><script>
  const guests = ["kim"], draw = () => (chips.textContent = guests.join(" / ")); ${listener}</script>`;
const TAGS_BY_KEY = tags(`box.onkeydown = ({ key }) => {
  if (key === "Backspace" && !box.value) guests.pop();
  if (key === ",") { guests.push(box.value); box.value = ""; }
  draw(); return key !== ","; }`);
const TAGS_BY_INPUT = tags(`box.oninput = () => {
  const parts = box.value.split(","); box.value = parts.pop(); guests.push(...parts); draw(); }`);

/** Each paragraph is an editor of its own, which drops the line breaks in its text. */
const blocks = (more = "") => `<div id="post"></div><script>
  function add(after, text = "") {
    const block = Object.assign(document.createElement("p"), { contentEditable: true, ariaLabel: "Paragraph", textContent: text });
    block.style = "white-space: pre-wrap; min-height: 1em";
    block.onbeforeinput = ({ data }) => !data?.includes("\\n");
    block.onkeydown = ({ key }) => { if (key === "Enter") { saw.push(key); add(block).focus(); return false; } };
    ${more}
    after ? after.after(block) : post.append(block);
    return block;
  }
  add();</script>`;

onEveryRoute("text is sent once", (scenario) => {
  scenario("a terminal gets its keys once, and no others", async ({ agent, open }) => {
    const page = await open(TERMINAL);
    assert.match(
      await agent.do("type", { target: "label=Shell", text: "du -sh é" }),
      /cannot be read back[^]*> du -sh é/,
    );
    await agent.fails("INVALID_ARGUMENT", "type", { target: "label=Shell", text: "a\nb" });
    await agent.do("type", { target: "label=Shell", text: "\ncd /", raw: true, submit: true });
    assert.equal((await page.saw()).join(""), "du -sh éEntercd /Enter");
  });

  scenario("a canvas takes keys, and a button takes none", async ({ agent, open }) => {
    const page =
      await open(`<canvas aria-label="Plan" tabindex="0" onkeydown="saw.push(event.key); return false"></canvas>
      <button onclick="saw.push('pressed')">Go</button>`);
    assert.match(await agent.do("type", { target: "label=Plan", text: "Rent 9" }), /once.*cannot be read back/);
    await agent.do("type", { target: "label=Plan", text: "\t1\n", raw: true });
    await agent.fails("NOT_ACTIONABLE", "type", { target: 'button "Go"', text: " ", raw: true });
    assert.equal((await page.saw()).join(""), "Rent 9Tab1Enter");
  });

  scenario("raw characters keep their order, with a key or without", async ({ agent, open }) => {
    const text = "a漢b😀 字7".repeat(40);
    const page = await open(`${TERMINAL}<textarea id="plain" aria-label="Plain"></textarea>`);
    for (const target of ["label=Shell", "label=Plain"]) await agent.do("type", { target, text, raw: true });
    assert.deepEqual(await page.ask("[saw.join(''), plain.value]"), [text, text]);
  });

  scenario("raw keys do not tab their way to a button", async ({ agent, open }) => {
    const page = await open(
      `<div><canvas aria-label="Plan" tabindex="0"></canvas><button onclick="saw.push('paid')">Pay</button></div>`,
    );
    await agent.fails("NOT_COMMITTED", "type", { target: "label=Plan", text: "\t \n", raw: true });
    assert.deepEqual(await page.saw(), []);
  });

  scenario("raw text goes in above a quote, and presses no Enter there", async ({ agent, open }) => {
    const page =
      await open(`<div id="rich" contenteditable aria-label="Rich"><p><br></p><blockquote>Earlier</blockquote></div>
      <textarea id="plain" aria-label="Plain">\n\n> Earlier</textarea><script>onkeydown = ({ key }) => void (key === "Enter" && saw.push(key))</script>`);
    for (const target of ["label=Rich", "label=Plain"])
      await agent.do("type", { target, text: "Yes.\n\nKim", raw: true });
    assert.deepEqual(await page.ask("[rich.innerText.split(/\\n+/), rich.lastChild.outerHTML, plain.value, saw]"), [
      ["Yes.", "Kim", "Earlier"],
      "<blockquote>Earlier</blockquote>",
      "Yes.\n\nKim\n> Earlier",
      [],
    ]);
  });

  scenario("tags are made once and shown, and typing nothing deletes none", async ({ agent, open }) => {
    for (const html of [TAGS_BY_KEY, TAGS_BY_INPUT]) {
      const page = await open(html);
      await agent.do("type", { target: "label=Guests", text: "" });
      assert.match(
        await agent.do("type", { target: "label=Guests", text: "zoë,li," }),
        /beside it[^]*kim \/ zoë \/ li/,
      );
      assert.deepEqual(await page.ask("guests"), ["kim", "zoë", "li"]);
    }
  });

  scenario("form_fill makes each tag once", async ({ agent, open }) => {
    const page = await open(TAGS_BY_INPUT);
    await agent.form("fill", { values: { Guests: "zoe,li," } });
    assert.deepEqual(await page.ask("guests"), ["kim", "zoe", "li"]);
  });

  scenario("a field that uses each character at once does not get it again", async ({ agent, open }) => {
    const page = await open(`<input aria-label="Scan" oninput="log.append(value); value = ''"><p id="log"></p>`);
    const reply = await agent.fails("NOT_COMMITTED", "type", { target: "label=Scan", text: "größe" });
    assert.match(reply, /may have used the text[^]*\+ text "größe"/);
    assert.equal(await page.ask("log.textContent"), "größe");
  });

  scenario("paragraphs stay apart in a block editor, by a paste or else by Enter", async ({ agent, open }) => {
    const pastes = `block.onpaste = ({ clipboardData }) => {
      const [first, ...rest] = clipboardData.getData("text/plain").split("\\n\\n");
      block.textContent = first; rest.reduce(add, block); return false; };`;
    for (const [html, keys] of [
      [blocks(), ["Enter", "Enter"]],
      [blocks(pastes), []],
    ]) {
      const page = await open(html);
      const reply = await agent.do("type", { target: "label=Paragraph", text: "Dear all,\n\nWe move.\n\nKim" });
      assert.doesNotMatch(reply, /changed it/);
      assert.deepEqual(await page.ask("[[...post.children].map((block) => block.textContent), saw]"), [
        ["Dear all,", "We move.", "Kim"],
        keys,
      ]);
    }
  });

  scenario("a chat box that drops line breaks gets no plain Enter", async ({ agent, open }) => {
    const page =
      await open(`<div contenteditable aria-multiline="true" aria-label="Ask" onbeforeinput="return event.data !== '\\n'"
      onkeydown="if (event.key === 'Enter' && !event.shiftKey) saw.push('sent')"></div>`);
    await agent.do("type", { target: "label=Ask", text: "one\ntwo" });
    assert.deepEqual(await page.ask("[document.querySelector('div').innerText, saw]"), ["one\ntwo", []]);
  });

  scenario("an editor with an EditContext is replaced and read back", async ({ agent, open }) => {
    const page =
      await open(`<div id="pad" aria-label="Pad" role="textbox" tabindex="0" style="height: 50px">stale</div><script>
      const context = (pad.editContext = new EditContext({ text: "stale" }));
      context.ontextupdate = () => (pad.textContent = context.text);
      pad.onkeydown = ({ ctrlKey, key }) => !(ctrlKey && key === "a") || (context.updateSelection(0, context.text.length), false);</script>`);
    assert.match(await agent.do("type", { target: "label=Pad", text: "fresh one" }), /^Typed into textbox "Pad"\.$/m);
    assert.equal(await page.ask("context.text"), "fresh one");
  });
});
