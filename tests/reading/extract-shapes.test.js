// Tables, lists and articles as pages really build them. No value may go missing, or stand under another's name.
import assert from "node:assert/strict";

import { contentOf } from "../support/agent.js";
import { onEveryRoute } from "../support/routes.js";
import { openWidget, react } from "../support/widgets.js";

const times = (count, make) => [...Array(count).keys()].map(make).join("");
const NUMBERS = `<table><tr><th>N${times(2, (n) => `<tr><td>${n}`)}`;
const PAY = `<table><tr><th>Name<th>Pay<tr><td>Ann<td>1<tr><td>Bob<td>2`;
const ICONS = `<style>.ok:before { content: "✓" } .fa-xmark:before, .no:before { content: "\\f00d" }</style>`;

const branch = (cells, below = "") =>
  `<li><p><span>${cells.replaceAll(",", "</span><span>")}</span></p><ol>${below}</ol>`;

/** Each is a page, its header and rows, and what else the reply must say. */
const SHAPES = {
  "an empty cell in a row of boxes": [
    `<style>.row { display: grid; grid-template-columns: repeat(3, 99px) }</style>
    <div>${["Ann,1,2", "Bob,,3", "Cy,$4,"].map((row) => `<div class=row><div>${row.replaceAll(",", "</div><div>")}</div></div>`).join("")}</div>`,
    "text|text 2|text 3, Ann|1|2, Bob||3, Cy|$4|",
  ],
  "a tree with amounts": [
    `<ol>${branch("Assets,,9", branch("Bank,4,7", branch("Savings,,3")) + branch("Cash,2,"))}${branch("Debts,1,1")}</ol>`,
    "text|text 2|text 3|level, Assets||9|1, Bank|4|7|2, Savings||3|3, Cash|2||2, Debts|1|1|1",
  ],
  "cards with lists of their own": [
    `<ul>${times(3, (n) => `<li><b>Tent ${n}</b><ul><li><i>light</i></ul>`)}</ul>`,
    "text|text 2, Tent 0|light, Tent 1|light, Tent 2|light",
  ],
  "a drawn dot between two texts": [
    `<style>i { margin: 0 } i:before { content: ""; display: inline-block; width: 6px }</style>
    <table><tr><th>What<tr><td><b>Cafe</b><i></i>Lunch</table>`,
    "What, Cafe Lunch",
  ],
  "a list with one hit": [
    `<div><div hidden>Ann</div><div>Bob of the sales team</div><div hidden>Cy</div></div><ul><li>A<li>B<li>C</ul>`,
    "text, Bob of the sales team",
  ],
  "links with their tags": [
    `<ul>${times(3, (n) => `<li><a>Post ${n}</a><ul><li><a>web</a></ul>`)}</ul>`,
    "text|text 2, Post 0|web, Post 1|web, Post 2|web",
  ],
  "a cart with a box in each row": [
    `<table>${times(2, (n) => `<tr><td>Lamp ${n}<td><input value=1>`)}</table><ul><li>Help<li>News<li>Jobs</ul>`,
    "column 1|column 2, Lamp 0|1, Lamp 1|1",
  ],
  "rows of boxes, one with a button": [
    `<style>.row { display: flex } .row div { width: 99px }</style>
    <div>${times(4, (n) => `<div class=row><div>N${n}</div><div>Ely</div><div>$${n}</div>${n === 2 ? "<button>Pay</button>" : ""}</div>`)}</div>`,
    "text|text 2|text 3|button, N0|Ely|$0|, N1|Ely|$1|, N2|Ely|$2|Pay, N3|Ely|$3|",
  ],
  "rows of boxes that line up by chance": [
    `<style>.row { display: flex; justify-content: space-between }</style>
    <div>${["Paid", "Paid", "Refunded"].map((state) => `<div class=row><i>A</i><i>${state}</i><i>$1</i></div>`).join("")}</div>`,
    "text|text 2|text 3, A|Paid|$1, A|Paid|$1, A|Refunded|$1",
  ],
  "gaps inside values": [
    `<style>mark { padding: 0 4px }</style><table><tr><th>Name<th>Pay
    <tr><td><mark>Ann</mark><span>ette</span><td><span>10</span><span style="margin-left: 4px">.99</span></table>`,
    "Name|Pay, Annette|10.99",
  ],
  "closed menus beside a list": [
    `<div><ul><li>Ann<li>Bob<li>Cy</ul></div>${times(4, () => `<div style="height: 0"><p hidden>${"words ".repeat(9)}</p></div>`)}`,
    "text, Ann, Bob, Cy",
  ],
  "filters in a table above": [
    `<table><tr><th>State<td><select>${times(30, (n) => `<option>State ${n}`)}</select></table>${PAY}</table>`,
    "Name|Pay, Ann|1, Bob|2",
    /largest of 2/,
  ],
  "tags with no space between them": [
    `<style>b { padding: 0 3px }</style><table><tr><th>Tags<th>Code<tr><td><b>red</b><b>big</b><td><i>A</i><u>7</u></table>`,
    "Tags|Code, red big|A7",
  ],
  "a hidden cell": [
    `<table><tr><th>Team<th>Name<tr><td hidden>7<td rowspan=2>A<td>Ann<tr><td style="display: none">A<td>Bob</table>`,
    "Team|Name, A|Ann, A|Bob",
  ],
  "a checkbox beside its text": [
    `<table><tr><th>Task<th>Day<tr><td><input type="checkbox" checked>Call<td>1<tr><td>Write<td>2</table>`,
    "Task|Day, true Call|1, Write|2",
  ],
  "hidden panes around a small table": [
    `<main>${times(5, () => `<div class="pane" hidden>${"words ".repeat(50)}</div>`)}<div class="pane">${PAY}</table></div></main>`,
    "Name|Pay, Ann|1, Bob|2",
  ],
  "a cell that only says it is checked": [
    `<table><tr><th>Task<th>Done<tr><td>Call<td aria-checked="true"><svg width="9" height="9"></svg><tr><td>Write<td aria-checked="false"><svg width="9" height="9"></svg></table>`,
    "Task|Done, Call|true, Write|false",
  ],
  "a blank corner": [
    `<table><tr><td>&nbsp;<th>2023<th>2024<tr><th>Sales<td>1<td>2</table>`,
    "column 1|2023|2024, Sales|1|2",
  ],
  "a checkbox for all rows": [
    `<table><tr><th><input type=checkbox aria-label=All><th>Name<tr><td><input type=checkbox checked><td>Ann</table>`,
    "All|Name, true|Ann",
  ],
  "headers in the body": [
    `<table><thead><tr><th>Year<th>Sum<tbody><tr><th>All<th>30<tr><td>2023<td>10</table>`,
    "Year|Sum, All|30, 2023|10",
  ],
  "a blank corner above headers in the body": [
    `<table><thead><tr><th><th>2024<tbody><tr><th>All<th>30<tr><td>North<td>10</table>`,
    "column 1|2024, All|30, North|10",
  ],
  "one column of headers": [`<table><thead><tr><th>Name<tbody><tr><th>Ann<tr><th>Bob</table>`, "Name, Ann, Bob"],
  "cells that can be filtered": [
    `<table><thead><tr><th>Name<tbody>${times(2, (n) => `<tr><td class=filter-cell>N${n}`)}</table>`,
    "Name, N0, N1",
  ],
  "numbers that start anew": [
    `<table><tbody><tr data-index=0><td>Ann<td>1<tr data-index=1><td>Bob<td>2<tbody><tr data-index=0><td>Cy<td>3<tr data-index=1><td>Di<td></table>`,
    "column 1|column 2, Ann|1, Bob|2, Cy|3, Di|",
  ],
  "numbers from before sorting": [
    `<ul><li data-index=2>Cy<li data-index=0>Ann<li data-index=7>Bob</ul>`,
    "text, Cy, Ann, Bob",
  ],
  "a header in a table of its own": [
    `<div><table style="margin-bottom: 1rem"><thead><tr><th>Name<th>Pay</table></div><div style="overflow: auto; height: 40px"><table><tr><td>Ann<td>1<tr><td>Bob<td>2</table></div>`,
    "Name|Pay, Ann|1, Bob|2",
  ],
  icons: [
    `${ICONS}<table><tr><th>Name<th>Paid<tr><td>Ann<td><i class=ok></i><tr><td>Bob<td><i class=no title=No></i><tr><td>Cy<td><i class="fa-solid fa-xmark"></i></table>`,
    "Name|Paid, Ann|✓, Bob|No, Cy|fa-xmark",
  ],
  "a card of another tag": [
    `<div><div class=card>One</div><a class=card>Two</a><div class=card>Three</div><div class=card>Four</div></div>`,
    "text, One, Two, Three, Four",
  ],
  "headings between items": [
    `<div><h2>Payments</h2><h3>Monday</h3><div class=t>Shop</div><div class=t>Bus</div><h3>Tuesday</h3><div class=t>Cafe</div><h3>See also</h3></div>`,
    "section|text, Monday|, |Shop, |Bus, Tuesday|, |Cafe",
  ],
  "a title above the header": [
    `<table><thead><tr><td colspan=2><input placeholder=Search></thead><tbody><tr><th>Name<th>Pay<tr><td>Ann<td>1</table>`,
    "Name|Pay, Ann|1",
  ],
  "an empty table before another": [
    `<div><table><thead><tr><th>Debtor<th>Owes</table></div><div style="overflow: auto"><table><tr><th>Name<th>Paid<tr><td>Annabel<td>1<tr><td>Bob<td>2</table></div>`,
    "Name|Paid, Annabel|1, Bob|2",
    /largest of 2/,
  ],
  "a last row that can be unfolded": [
    `<table><tr><th>Comment<tr><td>Short<tr><td>Long <a href=#>Show more</a></table>`,
    "Comment, Short, Long Show more",
  ],
  "a link that is called Next": [
    `<table><tr><th>Brand<tr><td><a href=#>Gap</a><tr><td><a href=#>Next</a></table>`,
    "Brand, Gap, Next",
  ],
  "a last row of links and numbers": [
    `<table><tr><th>Order<th>Sum<th>More<tr><td><a href=#>A-1</a><td>5<td><tr><td><a href=#>2</a><td>42.50<td><button>Show more</button></table>`,
    "Order|Sum|More, A-1|5|, 2|42.50|Show more",
  ],
  "a link that is called Next, with a number": [
    `<table><tr><th>Brand<th>Shops<tr><td><a href=#>Gap</a><td>4,300<tr><td><a href=#>Next</a><td>458</table>`,
    "Brand|Shops, Gap|4,300, Next|458",
  ],
  ...Object.fromEntries(
    [
      `<tr><td colspan=2>Showing 1 to 2 of 57 entries <a href=?2>Next</a></table>`,
      `<tr><td colspan=2><a href=?1>Previous</a> | <a href=?3>Next</a></table>`,
      `<tr><td><a href=?1>Previous</a><td><a href=?3>Next</a></table>`,
      `<tr><td colspan=2><span>Previous</span> 1 <a href=?2>2</a> <a href=?2 rel=next>Next</a></table>`,
      `<tr><td colspan=2><a href=?1>Previous</a> Page 2 of 9 <a href=?3>Next</a></table>`,
      `<tfoot><tr><td colspan=2><a href=?1>‹</a> Page 2 of 9 <a href=?3>Next</a></table>`,
      `<tr><td colspan=2>1–10 of 99 <a href=?1 aria-label="Previous page">chevron_left</a><a href=?3 aria-label=Next>chevron_right</a></table>`,
      `<tr><td colspan=2><a href=?1>1<span>(current)</span></a> <a href=?2>2</a> <a href=?2>Next</a></table>`,
      `</table><div class=paging><span class=current>1</span> <a href=?2>2</a></div>`,
      `</table><ul class=pagination><li><a href=?4>4</a><li class=active><a>5</a><li><a href=?6>6</a></ul>`,
    ].map((pager) => [pager, [PAY + pager, "Name|Pay, Ann|1, Bob|2", /link "(Next|2|6)" beside it/]]),
  ),
  "ranges as data": [
    `<ul><li>Step 1 of 3 done<li>Step 2 of 3 done<li>Step 3 of 3 failed <button>Show more</button></ul>`,
    "text|button, Step 1 of 3 done|, Step 2 of 3 done|, Step 3 of 3 failed|Show more",
  ],
  "dates as links": [
    `<table><tr><th>Day<th>File<tr><td><a href=#>1/2/2026</a><td><tr><td><a href=#>2/2/2026</a><td><button>Show more</button></table>`,
    "Day|File, 1/2/2026|, 2/2/2026|Show more",
  ],
  "a link that is called Next, among links with counts": [
    `<ul>${["Gap", "Mango", "Next®"].map((name) => `<li><a>${name}</a> 12`).join("")}</ul>`,
    "text, Gap 12, Mango 12, Next® 12",
  ],
  "a title that is padded with empty cells": [
    `<table><thead><tr><th>Payroll<th></thead><tbody><tr><th>Name<th>Pay<tr><td>Ann<td>1</table>`,
    "Payroll Name|Pay, Ann|1",
  ],
  "an empty table above one with its own caption": [
    `<table><thead><tr><th>Order<th>Due</table><div style="overflow: auto"><table><caption>Contact</caption><tr><td>Phone<td>555<tr><td>Fax<td>556</table></div>`,
    "column 1|column 2, Phone|555, Fax|556",
    /largest of/,
  ],
  "a pager with words of its own": [
    `${PAY}<tr><td colspan=2>55 are left. <a href=?2>Next</a></table>`,
    "Name|Pay, Ann|1, Bob|2, 55 are left. Next|",
    /"Next" beside it/,
  ],
  "a link after links": [
    `<ul>${times(3, (n) => `<li><a>Item ${n}</a>`)}<li><a href=?2>Load more</a></ul>`,
    "text, Item 0, Item 1, Item 2",
    /"Load more" beside it/,
  ],
  "years to choose from": [`<nav><b class=active>2023</b> <a href=?2>2024</a></nav>${NUMBERS}</table>`, "N, 0, 1"],
  "a total beside the pager": [
    `${NUMBERS}<tfoot><tr><td>Total 6, showing 2 of 90 <a href=?2>Next</a></table>`,
    "N, 0, 1, Total 6, showing 2 of 90 Next",
    /"Next" beside it/,
  ],
  "a table in a table": [
    `<table><tr><td>Name<td>Items<tr><td>Ann<td><table><tr><td>Pear<td>1</table><tr><td>Bob<td>none</table>`,
    "column 1|column 2, Pear|1",
    /largest of 2/,
  ],
  "a pager in the footer": [
    `${NUMBERS}<tfoot><tr><td><a rel=next href=?2>Next</a></table>`,
    "N, 0, 1",
    /"Next" beside it/,
  ],
  "a pager of numbers": [
    `${NUMBERS}</table><nav><span aria-current=page>1</span> <a href=?2>2</a> <a href=?3>3</a></nav>`,
    "N, 0, 1",
    /link "2" beside it/,
  ],
  "a button after the items": [
    `<ul>${times(3, (n) => `<li>Item ${n}`)}<li><button>Load more</button></ul>`,
    "text, Item 0, Item 1, Item 2",
    /"Load more" beside it/,
  ],
  "a button in each item": [
    `<ul>${times(3, (n) => `<li><b>Item ${n}</b><button>Show more</button>`)}</ul>`,
    "text|button, Item 0|Show more, Item 1|Show more, Item 2|Show more",
  ],
};

const lines = (reply) => {
  const { columns, rows } = JSON.parse(contentOf(reply));
  return [columns, ...rows].map((row) => row.join("|")).join(", ");
};

const markdownOf = async (agent) => {
  const reply = await agent.do("extract", { format: "markdown" });
  return {
    reply,
    text: contentOf(reply)
      .replace(/ *\| */g, "|")
      .replace(/^[|-]+\n/gm, ""),
  };
};

onEveryRoute("shapes of content", (scenario) => {
  scenario("each value of a table or list stands under its own name", async ({ agent, open }) => {
    for (const [name, [html, expected, remark]] of Object.entries(SHAPES)) {
      await open(html);
      const reply = await agent.do("extract");
      assert.equal(lines(reply), expected, `${name}: ${reply}`);
      if (remark) assert.match(reply, remark);
      else assert.doesNotMatch(reply, /largest of|not be all|missing/);
    }
  });

  scenario("MUI's table has its row headers, and its pager is told of", async (context) => {
    await openWidget(
      context,
      react(
        `import { Table, TableHead, TableBody, TableFooter, TableRow as Row, TableCell as Cell, TablePagination } from "@mui/material";`,
        `return <Table><TableHead><Row><Cell>Tree</Cell><Cell>Age</Cell></Row></TableHead>
          <TableBody>{["Ash", "Oak"].map((tree) => <Row key={tree}><Cell component="th" scope="row">{tree}</Cell><Cell>7</Cell></Row>)}</TableBody>
          <TableFooter><Row><TablePagination count={99} page={0} rowsPerPage={2} rowsPerPageOptions={[2]} onPageChange={() => {}} /></Row></TableFooter></Table>`,
      ),
    );
    const reply = await context.agent.do("extract");
    assert.equal(lines(reply), "Tree|Age, Ash|7, Oak|7");
    assert.match(reply, /"Go to next page" beside it/);
    assert.match((await markdownOf(context.agent)).text, /^\|Tree\|Age\|\n\|Ash\|7\|\n\|Oak\|7\|\n\|1–2 of 99/);
  });

  scenario("Markdown keeps a table's headers, caption and links", async ({ agent, open, site }) => {
    await open(`<table><caption>In EUR</caption><thead><tr><th>Item<th>Q1<tr><th><th>net<tbody><tr><th scope=row>Sales<td><a href=/q>1</a> <b>up</b>
      <tr><th>Cost<td><p>a|b<p>c<tfoot><tr><th>Total<td><input type=checkbox checked></table><table><tr><th>Name<td>Ann<tr><th>Age<td>9</table>`);
    const { text } = await markdownOf(agent);
    const link = `[1](http://127.0.0.1:${site.port}/q)`;
    assert.ok(text.startsWith(`In EUR\n\n|Item|Q1|\n||net|\n|Sales|${link} **up**|\n`), text);
    assert.match(text, /^\|Cost\|a(\\\||&#124;)b +c\|\n\|Total\|☑\|\n\n\|Name\|Ann\|\n\|Age\|9\|/m);
  });

  scenario("Markdown joins no numbers, and loses no text that stands outside cells", async ({ agent, open }) => {
    await open(`<table><tr><td><h4>12</h4>50</table><div role=table><div role=row>Ann 1</div></div><pre>\\~\\~y</pre>
      <div role=grid><div role=row><div role=gridcell>Bob</div></div><p>3 are hidden</div>
      <table><tr><td style="text-decoration: line-through">10<td><h4><del>7</del> 6</h4></table>`);
    const { text } = await markdownOf(agent);
    assert.match(text, /\|12 50\|[^]*Ann 1[^]*\\~\\~y[^]*3 are hidden[^]*\|Bob\|/);
    assert.ok(text.includes("|~~10~~|~~7~~ 6|"), text);
  });

  scenario("Markdown keeps what gives the text its meaning, and says what it leaves out", async ({ agent, open }) => {
    await open(`<header><h1>Dosage</h1><nav><a href=/>Home</a></nav></header><p>Take two.</p><aside>Never with alcohol.</aside>
      <p>Was <del>free</del> paid.</p><ol reversed><li>c<li>b</ol><p><label><input type=radio checked>Yes</label><p style="opacity: 0">Later`);
    const { reply, text } = await markdownOf(agent);
    assert.match(
      text,
      /^# Dosage\n\nTake two.\n\nNever with alcohol.\n\nWas ~~free~~ paid.\n\n2\. +c\n+1\. +b\n\n☑ Yes\s*$/,
    );
    assert.match(reply, /without the menus[^]*1 transparent block/);
  });

  scenario(
    "a read shows icons in cells, a sorted header, and the words of a thing with a tooltip",
    async ({ agent, open }) => {
      const { reply } =
        await open(`${SHAPES.icons[0]}<table><thead><tr><td><input type=checkbox aria-label=All><th aria-sort=descending>Age</table>
      <div style="cursor: pointer" title="Click to edit" onclick="saw.push(1)">Alice Smith</div><div style="cursor: pointer" aria-label=Close>×</div>`);
      assert.match(
        reply,
        /"Ann \| ✓"[^]*"Bob \| No"[^]*"Cy \| fa-xmark"[^]*columnheader "Age" \[e\d+\] sorted=descending/,
      );
      assert.match(reply, /clickable "Alice Smith" \[e\d+\] label="Click to edit"\nclickable "Close"/);
      for (const name of ["Alice Smith", "Click to edit"]) await agent.do("click", { target: `clickable "${name}"` });
    },
  );
});
