import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { contentOf, pathIn } from "../support/agent.js";
import { onEveryRoute } from "../support/routes.js";
import { sbAdmin } from "../support/third-party.js";
import { openGrid, openWidget, react } from "../support/widgets.js";

const range = (length) => [...Array(length).keys()];
const extract = async (agent, args) => JSON.parse(contentOf(await agent.do("extract", args)));

onEveryRoute("extracting", (scenario) => {
  scenario(
    "200 rows of a virtualised ag-grid come back whole in one call, and the grid is as it was",
    async (context) => {
      const fields = ["id", "name", "city", "price", "stock", "code", "unit", "bin", "sold"];
      const rowData = range(200).map((id) => ({
        id,
        name: `Item ${id}`,
        city: "Oslo",
        price: id * 2.5,
        stock: 200 - id,
        code: `C${id}`,
        unit: "kg",
        bin: `B${id % 7}`,
        sold: id % 2 === 0,
      }));
      const columnDefs = fields.map((field) => ({ field, pinned: field === "id" ? "left" : null }));
      const page = await openGrid(context, JSON.stringify({ rowData, columnDefs }));
      await page.ask("grid.ensureIndexVisible(100, 'top')");
      assert.ok((await page.ask("document.querySelectorAll('.ag-row').length")) < 100);
      const scroll = await page.ask("grid.getVerticalPixelRange()");
      const { columns, rows } = await extract(context.agent);
      assert.deepEqual(
        columns.map((name) => name.toLowerCase()),
        fields,
      );
      assert.deepEqual(
        rows,
        rowData.map((row) => Object.values(row).map(String)),
      );
      assert.deepEqual(await page.ask("grid.getVerticalPixelRange()"), scroll);
    },
  );

  scenario(
    "a grid that loads its rows from a slow server is waited for, and one with pages says so",
    async (context) => {
      const slow = context.site.slow(300);
      await openGrid(
        context,
        `{ columnDefs: [{ field: "n" }], rowModelType: "infinite", cacheBlockSize: 40, datasource: { async getRows({ startRow, endRow, successCallback }) {
        await fetch("${slow.path}?from=" + startRow);
        successCallback([...Array(130).keys()].slice(startRow, endRow).map((n) => ({ n })), endRow >= 130 ? 130 : undefined) } } }`,
      );
      assert.deepEqual((await extract(context.agent)).rows.flat(), range(130).map(String));
      await context.open(`<table aria-rowcount="51"><tr aria-rowindex="1"><th>N<tr aria-rowindex="2"><td>1</table>`);
      assert.match(await context.agent.do("extract"), /not all: the page says that it has 49 more/);
    },
  );

  scenario(
    "a virtualised list without row numbers keeps its duplicates, and a feed is followed to its end",
    async (context) => {
      await openWidget(
        context,
        react(
          `import { List } from "react-window";`,
          `const Row = ({ index, style }) => <div style={style}><b>{TREES[(index >> 4) % 5]}</b></div>;
        return <List rowComponent={Row} rowCount={150} rowHeight={25} rowProps={{}} style={{ height: 300 }} />;`,
        ),
      );
      const trees = ["Ash", "Birch", "Cedar", "Cedar of Lebanon", "Douglas fir"];
      assert.deepEqual(
        (await extract(context.agent)).rows.flat(),
        range(150).map((at) => trees[(at >> 4) % 5]),
      );

      const slow = context.site.slow(150);
      await context.open(`<ul id="feed" style="line-height: 60px"></ul><p id="end">…</p><script>
      const more = () => { for (let n = 0; n < 25; n++) feed.append(Object.assign(document.createElement("li"), { textContent: "Post " + feed.children.length })) };
      more();
      new IntersectionObserver(async ([{ isIntersecting }]) => isIntersecting && feed.children.length < 150 && more(await fetch("${slow.path}?page=" + feed.children.length))).observe(end)</script>`);
      assert.deepEqual(
        (await extract(context.agent)).rows.flat(),
        range(150).map((at) => `Post ${at}`),
      );
    },
  );

  scenario(
    "a table's spans, fields and footer are kept, and what a person cannot see is not",
    async ({ agent, site, open }) => {
      const inner = site.page(
        `<table><thead><tr><th rowspan="2">Team<th colspan="2">Score<tr><th>Home<th>Away
      <tbody><tr><td rowspan="2">Ash<span style="position: absolute; left: -9999px">Unseen</span><td><input value="3"><td><input type="checkbox" checked>
      <tr hidden><td>Unseen<td>Unseen<tr><td>one<br>two<td><input type="password" value="hunter-two"><tfoot><tr><td colspan="2">Sum<td>4</table>`,
        { host: "b.test" },
      );
      await open(
        `<nav><ul>${"<li><a href=#>A link of the menu</a>".repeat(9)}</ul></nav><iframe src="${inner.url}" width="700" height="300"></iframe>`,
      );
      assert.deepEqual(await extract(agent), {
        columns: ["Team", "Score Home", "Score Away"],
        rows: [
          ["Ash", "3", "true"],
          ["Ash", "one\ntwo", "••••"],
          ["Sum", "", "4"],
        ],
      });
    },
  );

  scenario("open spans, sections, filters and definitions shift no value", async (context) => {
    const { agent, open } = context;
    await open(
      `<table><tr><th>Kind<th>Name<tr><th colspan="2">Fruit<tr><td>Pome<td>Pear<tr><td rowspan="0">Berry<td>Fig<tr><td>Date<tbody><tr><td>Nut<td>Hazel</table>`,
    );
    const rows = [
      ["Fruit", ""],
      ["Pome", "Pear"],
      ["Berry", "Fig"],
      ["Berry", "Date"],
      ["Nut", "Hazel"],
    ];
    assert.deepEqual(await extract(agent), { columns: ["Kind", "Name"], rows });
    assert.match(await agent.do("extract", { format: "markdown" }), /\| Berry +\| Date +\|/);
    await open("<dl><dt>Name<dd>Ash<dt>Age<dd>9<dt>Town<dd>Oslo</dl>");
    assert.deepEqual((await extract(agent)).rows, [
      ["Name", "Ash"],
      ["Age", "9"],
      ["Town", "Oslo"],
    ]);
    await openGrid(
      context,
      `{ columnDefs: [{ field: "n", filter: true, floatingFilter: true }], rowData: [{ n: 1 }] }`,
    );
    assert.deepEqual((await extract(agent)).rows, [["1"]]);
  });

  scenario("what is left out is said, and a later step's failure loses no rows", async ({ agent, site, open }) => {
    await agent.do("navigate", { url: sbAdmin(site, "tables") });
    assert.match(await agent.do("extract"), /10 rows[^]*link "Next" beside it leads to more/);
    await open(
      `<body style="margin: 0"><main style="height: 100vh; overflow: auto">${"<ul><li>Pear<li>Fig<li>Date</ul>".repeat(2)}<p style="height: 3000px"></main>`,
    );
    assert.match(await agent.do("extract"), /largest of 2/);
    assert.match(await agent.do("extract", { format: "pdf" }), /scrolls inside a container/);
    const steps = [{ tool: "extract" }, { tool: "click", args: { target: "e999999" } }];
    assert.match(await agent.fails("TARGET_NOT_FOUND", "steps", { steps }), /Step 2 of 2[^]*\["Date"\]/);
  });

  scenario("cards become rows, with a column for each place in a card", async ({ agent, open, site }) => {
    const card = (name, sale = "") =>
      `<div class="card"><h3><a href="/${name}">${name}</a></h3>${sale}<span class="price">5 €</span></div>`;
    await open(
      `<h1>Shop</h1><div>${card("Ash")}${card("Birch", '<span class="badge">Sale</span>')}${card("Cedar")}</div>`,
    );
    const url = (name) => `http://127.0.0.1:${site.port}/${name}`;
    const expected = {
      columns: ["title", "price", "url", "badge"],
      rows: [
        ["Ash", "5 €", url("Ash"), ""],
        ["Birch", "5 €", url("Birch"), "Sale"],
        ["Cedar", "5 €", url("Cedar"), ""],
      ],
    };
    assert.deepEqual(await extract(agent), expected);
    assert.deepEqual(await extract(agent, { target: 'link "Birch"' }), expected);
    await open("<p>Only a sentence.</p>");
    await agent.fails("TARGET_NOT_FOUND", "extract");
  });

  scenario("a long table goes on behind a cursor, or whole into a file", async ({ agent, open }) => {
    await open(
      `<table><tr><th>N<th>Name${range(5000)
        .map((at) => `<tr><td>${at}<td>Item ${at}`)
        .join("")}</table>`,
    );
    const expected = ["N,Name", ...range(5000).map((at) => `${at},Item ${at}`)].join("\n");
    const parts = [await agent.do("extract", { format: "csv" })];
    for (let cursor; (cursor = /cursor "(\w+)"/.exec(parts.at(-1))?.[1]);)
      parts.push(await agent.do("read_page", { cursor }));
    assert.ok(parts.every((part) => part.length <= 30_000));
    assert.equal(parts.map(contentOf).join("\n"), expected);
    assert.equal(fs.readFileSync(pathIn(await agent.do("extract", { save_as: "items.csv" })), "utf8"), `${expected}\n`);
  });

  scenario(
    "save_as stays in download_dir, overwrites nothing, and writes no formula",
    async ({ agent, open, world }) => {
      await open(`<table><tr><th>=A<th>B<tr><td>=HYPERLINK("x")<td>-5<tr><td>@SUM(1)<td>a, "b"</table>`);
      const save = async (args) => pathIn(await agent.do("extract", args));
      const saved = [
        await save({ save_as: "cells.csv" }),
        await save({ save_as: "cells", format: "csv" }),
        await save({ save_as: "run.sh" }),
      ];
      assert.deepEqual(
        saved,
        ["cells.csv", "cells (1).csv", "run.sh.json"].map((name) => path.join(world.home, "downloads", name)),
      );
      assert.equal(fs.readFileSync(saved[0], "utf8"), `'=A,B\n"'=HYPERLINK(""x"")",-5\n'@SUM(1),"a, ""b"""\n`);
      for (const save_as of ["../config.toml", path.join(world.dir, "out.csv"), "a\\b.csv", ".profile"])
        await agent.fails("PATH_BLOCKED", "extract", { save_as });
      await agent.fails("INVALID_ARGUMENT", "extract", { save_as: "cells.csv", format: "json" });
    },
  );

  scenario("an article comes as Markdown, without what surrounds it or hides in it", async ({ agent, open, site }) => {
    await open(`<nav><a href="/">Home</a></nav><main><article><h1>Oaks</h1><p>They are <b>old</b>, <a href="/more">see</a> &lt;why>.
      <span style="color: #fff">Unseen</span></p><ol><li>Root<li>Leaf</ol><pre><code>a\n  b</code></pre>
      <table><tr><th>Age<th>Height<tr><td>9<td>2</table></article></main><footer>Legal</footer>`);
    const markdown = contentOf(await agent.do("extract", { format: "markdown" }));
    assert.match(
      markdown,
      new RegExp(`^# Oaks\n\nThey are \\*\\*old\\*\\*, \\[see\\]\\(http://127.0.0.1:${site.port}/more\\)`),
    );
    assert.match(markdown, /1\. +Root\n2\. +Leaf\n\n```\na\n {2}b\n```\n\n\| Age +\| Height +\|/);
    assert.doesNotMatch(markdown, /Home|Legal|Unseen/);
  });

  scenario("a PDF is saved, unless the page shows a secret", async ({ agent, open }) => {
    const page = await open(`<h1>Invoice</h1><input id="p" type="password" value="hunter-two">`, {
      title: "Invoice 7/8",
    });
    const file = pathIn(await agent.do("extract", { format: "pdf" }));
    assert.equal(path.basename(file), "Invoice 7_8.pdf");
    assert.match(fs.readFileSync(file, "latin1"), /^%PDF-[^]*Invoice 7\/8[^]*%%EOF/);
    await page.ask("p.type = 'text'");
    await agent.fails("NOT_ACTIONABLE", "extract", { format: "pdf" });
    await open(
      `<style>@media screen { p { display: none } }</style><input type="password" value="hunter-two"><p>Password: hunter-two`,
    );
    await agent.fails("NOT_ACTIONABLE", "extract", { format: "pdf" });
  });
});
