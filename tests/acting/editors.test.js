// Rich and code editors that a script puts into a page.
import assert from "node:assert/strict";

import { onEveryRoute } from "../support/routes.js";

/** It learns where its caret is only some time after each move, by a timer that pillion cannot see, and edits there. */
const LAGGING = `<div id="story" contenteditable aria-label="Story">Old text</div>
  <script>const later = setTimeout.bind(window);
    let hasSelection = false;
    document.onselectionchange = () => later(() => (hasSelection = !getSelection().isCollapsed), 150);
    story.onkeydown = ({ key }) => key !== "ArrowRight" || hasSelection</script>`;

const SOURCE = `<label for="source">Story</label><textarea id="source" hidden></textarea>`;
const LABELLED = {
  "beside its hidden text area": `${SOURCE}<div><button type="button">Bold</button><div contenteditable aria-label="Editing area">Old</div></div>`,
  "in the box that the label is for": `<label for="box">Story</label><div id="box"><p>Bold</p><div contenteditable>Old</div></div>`,
  "in a frame": `${SOURCE}<div><iframe srcdoc="<body contenteditable aria-label='Editing area'>Old"></iframe></div>`,
};
const TEXT = "(frames[0] ?? window).document.querySelector('[contenteditable]').innerText";

onEveryRoute("editors in a page", (scenario) => {
  scenario("text for a frame's editable body stays out of the field that had the focus", async ({ agent, open }) => {
    const page = await open(`<input id="title" aria-label="Title">
      <iframe srcdoc="<body contenteditable aria-label='Story'><p>Old</p></body>"></iframe>`);
    await agent.do("type", { target: "label=Title", text: "Kept" });
    await agent.do("type", { target: "label=Story", text: "New" });
    assert.deepEqual(await page.ask("[title.value, frames[0].document.body.innerText.trim()]"), ["Kept", "New"]);
  });

  scenario("an editor that takes a paste after a timer gets the text once", async ({ agent, open }) => {
    const page = await open(`<div id="story" contenteditable aria-label="Story" style="white-space: pre"></div>
      <script>story.onpaste = ({ clipboardData }) => {
        const text = clipboardData.getData("text/plain");
        setTimeout(() => story.append(text), 50);
      }</script>`);
    await agent.do("type", { target: "label=Story", text: "One\nTwo" });
    assert.equal(await page.ask("story.innerText"), "One\nTwo");
  });

  scenario("an editor that takes no paste gets Select All only once", async ({ agent, open }) => {
    const page = await open(
      `<div contenteditable aria-label="Story" onkeydown="event.ctrlKey && event.key === 'a' && saw.push('all')">Old</div>`,
    );
    await agent.do("type", { target: "label=Story", text: "One\nTwo" });
    assert.deepEqual(await page.saw(), ["all"]);
  });

  scenario("appending keeps the text of an editor that is slow to follow its caret", async ({ agent, open }) => {
    const page = await open(LAGGING);
    await agent.do("type", { target: "label=Story", text: ", and more", append: true });
    assert.equal(await page.ask("story.innerText"), "Old text, and more");
  });

  for (const [place, html] of Object.entries(LABELLED)) {
    scenario(`an editor ${place} goes by the form's label`, async ({ agent, open }) => {
      const page = await open(`<form>${html}</form>`);
      await agent.do("type", { target: "label=Story", text: "Typed" });
      assert.equal(await page.ask(TEXT), "Typed");
      await agent.form("fill", { values: { Story: "Filled" } });
      assert.equal(await page.ask(TEXT), "Filled");
    });
  }

  scenario("such an editor still goes by its own name", async ({ agent, open }) => {
    const page = await open(`<form>${LABELLED["in a frame"]}</form>`);
    await agent.form("fill", { values: { "Editing area": "Filled" } });
    assert.equal(await page.ask(TEXT), "Filled");
  });

  scenario("a code editor whose input is put off the screen has a line", async ({ open }) => {
    const { reply } = await open(`<div style="position: relative; overflow: hidden; height: 100px">
      <textarea aria-label="Code" spellcheck="false" style="position: absolute; left: -100px; width: 1px; opacity: 0"></textarea>a = 1</div>`);
    assert.match(reply, /textbox "Code"/);
  });
});
