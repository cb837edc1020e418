// Which part of a page `extract` gives as Markdown.
import assert from "node:assert/strict";

import { contentOf } from "../support/agent.js";
import { onEveryRoute } from "../support/routes.js";

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join("");
const prose = (subject) =>
  `${subject} takes patience, since the wood must dry for a year before it is cut, and then rest again in the workshop until it has stopped moving.`;
const paragraphs = (subject, count) => times(count, (n) => `<p>${prose(`${subject} ${n}`)}</p>`);

/** A site with no landmarks around `content`. */
const site = (
  content,
) => `<div class="top-menu">${times(8, (n) => `<div><a href="/m${n}">Department ${n}</a></div>`)}</div>
  <div>${content}</div><div class="sidebar"><h3>Popular</h3><p>${prose("Advertising")}</p></div>
  <div id="pageFooter"><p>${prose("Imprint")}</p></div>`;

const ARTICLE = site(`<h1>Chairs</h1>${paragraphs("Step", 8)}<p><img alt="A chair" src="/chair.png"></p>
  <h2 id="tools"><a href="#tools">Tools</a></h2><ol><li>Saw<li class="promo"><a href="/ad">Buy now</a><li><a href="/plane">Plane</a></ol>
  <pre>cut  --deep</pre><table><tr><th>Wood<th>Days<tr><td>Old oak from the hill<td>9</table>
  <details><summary>Why oak?</summary>It lasts.</details><p style="color: #fff">Unseen</p>${paragraphs("Finish", 4)}`);

async function markdownOf(agent, args) {
  const reply = await agent.do("extract", { format: "markdown", ...args });
  return { reply, text: contentOf(reply) };
}

onEveryRoute("the main text as Markdown", (scenario) => {
  scenario("an article comes without its site, and the reply says how to get the rest", async ({ agent, open }) => {
    await open(ARTICLE);
    const { reply, text } = await markdownOf(agent);
    assert.match(text, /^# Chairs\n\nStep 0 [^]*\n## Tools\n+1\. +Saw\n+3\. +\[Plane\]\(http:[^]*Finish 3 [^\n]*$/);
    assert.ok(text.includes("```\ncut  --deep\n```\n\n| Wood | Days |\n| --- | --- |\n"), text);
    assert.doesNotMatch(text, /Department|Advertising|Imprint|Buy now|A chair|Unseen|It lasts/);
    assert.match(reply, /without pictures and \d+% of the page's text\. The target css=body[^]*1 closed section/);
    const all = await markdownOf(agent, { target: "css=body" });
    assert.match(all.text, /Department 0[^]*!\[A chair\][^]*Buy now[^]*Advertising[^]*Imprint/);
  });

  scenario("a thread keeps its authors, and a listing each price", async ({ agent, open }) => {
    const post = (n) => `<div class="comment"><div class="author">Member ${n}</div>${paragraphs(`Post ${n}`, 2)}</div>`;
    await open(site(`<h1>Which glue?</h1>${times(6, post)}`));
    const thread = (await markdownOf(agent)).text;
    assert.equal(thread.match(/^Member (\d)\n\nPost \1 0 .*\n\nPost \1 1 /gm).length, 6, thread);
    const card = (n) => `<div><h3><a href="/s${n}">Stool ${n}</a></h3><p>${prose(n)}</p><div>40 €</div></div>`;
    await open(site(`<h1>Stools</h1>${times(12, card)}`));
    const listing = (await markdownOf(agent)).text;
    assert.equal(listing.match(/^### \[Stool \d+\].*\n\n.*\n\n40 €$/gm).length, 12, listing);
    assert.doesNotMatch(thread + listing, /Department|Advertising|Imprint/);
  });

  scenario("an application's page comes whole", async ({ agent, open }) => {
    const field = (n) => `<div><label>Limit of warehouse ${n} <input value="7"></label></div>`;
    await open(`<nav><a href="/">Home</a></nav><div class="toolbar"><button>Save</button></div><h1>Limits</h1>
      ${paragraphs("Note", 3)}<form>${times(60, field)}</form><div class="footer">3 unsaved changes</div>`);
    const { text } = await markdownOf(agent);
    assert.match(text, /^Save\n[^]*Note 2[^]*3 unsaved changes$/);
    assert.equal(text.match(/^Limit of warehouse \d+ 7$/gm).length, 60);
  });

  scenario("a page that comes whole keeps its icons, and its photos unless they are many", async ({ agent, open }) => {
    const photo = (n) =>
      `<img alt="Stool ${n} from above" src="/s.png" style="display: ${n % 2 ? "block" : "inline"}">`;
    const card = (n) => `<div>${photo(n)}<p>Stool ${n}</p><div><img alt="Sold" src="/sold.png"></div></div>`;
    await open(times(5, card));
    assert.equal((await markdownOf(agent)).text.match(/from above/g).length, 5);
    await open(times(6, card));
    const { reply, text } = await markdownOf(agent);
    assert.deepEqual([text.includes("from above"), text.match(/!\[Sold/g).length], [false, 6]);
    assert.match(reply, /6 pictures, which are left out/);
  });

  scenario("an open dialog is the main text, unless it only asks about cookies", async ({ agent, open }) => {
    const page = await open(`${ARTICLE}<dialog id="box"><p>Order 12 is late.</p></dialog>`);
    await page.ask("box.showModal()");
    assert.equal((await markdownOf(agent)).text, "Order 12 is late.");
    await page.ask("box.innerHTML = '<p>We use cookies.</p><button>Agree</button>'");
    const { reply, text } = await markdownOf(agent);
    assert.match(text, /^# Chairs[^]*Finish 3 [^\n]*$/);
    assert.match(reply, /An open dialog is left out/);
  });
});
