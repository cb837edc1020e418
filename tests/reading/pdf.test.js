import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";

import { contentOf, pathIn, tabOf } from "../support/agent.js";
import { bomb, lockedPdf, pdfOf, SCAN } from "../support/pdfs.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const PDF = { "content-type": "application/pdf", "cache-control": "no-store" };
const INVOICE = pdfOf([["Invoice 2041", "Caf\xe9 for two"], ["Total due: 32.00"]]);
const INVOICE_TEXT = "[Page 1]\nInvoice 2041\nCafé for two\n[Page 2]\nTotal due: 32.00";
const INVOICE_BLOB = `new Blob([new Uint8Array([${[...INVOICE]}])], { type: "application/pdf" })`;

/** With no `content-length` among the headers, the file goes in chunks. */
const serve = (site, file, headers = {}, where = {}) =>
  site.route((_, response) => response.writeHead(200, { ...PDF, ...headers }).end(file), where);
const sized = (file) => ({ "content-length": file.length });
const read = async (agent, args) => contentOf(await agent.do("read_page", args));

onEveryRoute(
  "PDFs",
  (scenario) => {
    scenario("a PDF in a tab is read and saved, behind a login and with one request", async ({ agent, open, site }) => {
      await open("Signed in", { headers: { "set-cookie": "session=1; HttpOnly; SameSite=Strict" } });
      const pdf = site.route(({ headers }, response) => {
        if (!headers.cookie?.includes("session=1")) return response.writeHead(403).end();
        response.writeHead(200, { ...PDF, ...sized(INVOICE) }).end(INVOICE);
      });
      assert.match(await agent.open(pdf), /This is a PDF\. browser_read_page gives its text/);
      assert.equal(await read(agent), INVOICE_TEXT);
      assert.equal(await read(agent, { filter: "text" }), INVOICE_TEXT);
      assert.equal(await read(agent, { query: "total DUE" }), "[Page 2]\nTotal due: 32.00");
      assert.equal(await read(agent, { page: 2 }), "[Page 2]\nTotal due: 32.00");
      assert.match(await agent.do("read_page", { query: "refund" }), /Nothing matches "refund"/);
      assert.match(await agent.fails("INVALID_ARGUMENT", "read_page", { page: 3 }), /has 2 pages/);
      assert.equal(contentOf(await agent.do("extract")), INVOICE_TEXT);
      assert.match(await agent.do("scroll", { direction: "right" }), /this is a PDF/);
      assert.deepEqual(fs.readFileSync(pathIn(await agent.do("extract", { save_as: "x.pdf" }))), INVOICE);
      const text = pathIn(await agent.do("extract", { save_as: "x.md" }));
      assert.equal(fs.readFileSync(text, "utf8"), `${INVOICE_TEXT}\n`);
      assert.equal(pdf.requests().length, 1);
    });

    scenario("a long PDF goes on by its cursor", async ({ agent, site }) => {
      const line = (page, at) => `Clause ${page}.${at} binds both parties for as long as the contract lasts.`;
      const pages = [...Array(30).keys()].map((page) => [...Array(20).keys()].map((at) => line(page, at)));
      await agent.open(serve(site, gzipSync(pdfOf(pages)), { "content-encoding": "gzip" }));
      const parts = [];
      let cursor;
      do {
        const reply = await agent.do("read_page", { cursor });
        parts.push(contentOf(reply));
        cursor = /cursor "(c\d+)"/.exec(reply)?.[1];
      } while (cursor);
      assert.ok(parts.length > 1);
      assert.deepEqual(
        parts.join("\n").split("\n"),
        pages.flatMap((lines, at) => [`[Page ${at + 1}]`, ...lines]),
      );
    });

    scenario("each PDF from one address keeps its own text, and no form is sent again", async (context) => {
      const { agent, open, site } = context;
      const receipt = site.route(({ body }, response) => response.writeHead(200, PDF).end(pdfOf([[body]])));
      const form = (order) =>
        `<form method=post action=${receipt.path}><button name=order value=${order}>Show</button>`;
      const first = tabOf((await open(form(1))).reply);
      await agent.do("click", { target: 'button "Show"' });
      await agent.do("tabs", { action: "new", url: site.page(form(2)).url });
      await agent.do("click", { target: 'button "Show"' });
      assert.equal(await read(agent), "[Page 1]\norder=2");
      assert.equal(await read(agent, { tab: first }), "[Page 1]\norder=1");
      assert.equal(receipt.requests().length, 2);
    });

    scenario("a PDF in a frame is named, and read as a target", async ({ agent, open, site }) => {
      const pdf = serve(site, INVOICE);
      await open(`<iframe title=Preview src=${pdf.url} width=700 height=400></iframe>`);
      await until(async () => /^iframe "Preview" .* pdf/m.test(await agent.do("read_page")));
      assert.match(await agent.do("read_page", { query: "Refund" }), /A frame holds a PDF/);
      assert.match(await agent.fails("INVALID_ARGUMENT", "read_page", { page: 1 }), /A frame holds a PDF/);
      assert.equal(await read(agent, { target: 'iframe "Preview"' }), INVOICE_TEXT);
      const saved = await agent.do("extract", { target: 'iframe "Preview"', save_as: "preview.pdf" });
      assert.deepEqual(fs.readFileSync(pathIn(saved)), INVOICE);
      assert.equal(pdf.requests().length, 1);
    });

    scenario("a PDF in an embed or an object is read, also of another site", async ({ agent, open, site }) => {
      const [far, near] = [pdfOf([["From afar"]]), pdfOf([["In an object"]])];
      await open(`<embed src=${serve(site, far, sized(far), { host: "b.test" }).url} type=application/pdf>
        <object data=${serve(site, near, sized(near)).url} width=300 height=200></object>`);
      await until(async () => (await agent.do("read_page")).match(/^iframe.* pdf/gm)?.length === 2);
      assert.match(await agent.fails("TARGET_NOT_FOUND", "extract"), /A frame holds a PDF/);
      assert.match(await read(agent, { target: "css=embed" }), /^\[.*\]\nFrom afar$/);
      assert.match(contentOf(await agent.do("extract", { target: "css=object" })), /^\[.*\]\nIn an object$/);
    });

    scenario("a PDF that is slow to come is not lost to the viewer of another frame", async (context) => {
      const { agent, open, site } = context;
      let finish;
      const slow = site.route((_, response) => {
        response.writeHead(200, PDF).write(INVOICE.subarray(0, 300));
        finish = () => response.end(INVOICE.subarray(300));
      });
      const quick = serve(site, pdfOf([["Here first"]]));
      const page = await open(`<iframe id=a title=Slow></iframe><iframe id=b title=Quick></iframe>`);
      await page.ask(`a.src = "${slow.url}"`);
      await until(() => finish);
      // On the extension route the second frame is held back, and so does not load.
      await page.ask(
        `new Promise((loaded) => ((b.onload = () => loaded(1)), (b.src = "${quick.url}"), setTimeout(loaded, 1500)))`,
      );
      finish();
      await until(async () => /Here first/.test((await agent.attempt("read_page", { target: 'iframe "Quick"' })).text));
      await until(async () => /Total due/.test((await agent.attempt("read_page", { target: 'iframe "Slow"' })).text));
    });

    scenario("a PDF that stalls does not hold up another frame's for good", async ({ agent, open, site }) => {
      const stalled = site.route((_, response) => response.writeHead(200, PDF).write(INVOICE.subarray(0, 300)));
      const page = await open(`<iframe id=a title=Stalled></iframe><iframe id=b title=Quick></iframe>`);
      await page.ask(`a.src = "${stalled.url}"`);
      await until(() => stalled.requests().length);
      await page.ask(`b.src = "${serve(site, INVOICE).url}"`);
      await until(async () => /Total due/.test((await agent.attempt("read_page", { target: 'iframe "Quick"' })).text));
    });

    scenario("a PDF that a page makes is read, even if the page revokes its address", async ({ agent, open }) => {
      const page = await open(
        `<iframe id=view title=View></iframe><button id=show>Show</button><script>show.onclick = () => {
          view.src = URL.createObjectURL(${INVOICE_BLOB});
          view.onload = () => (URL.revokeObjectURL(view.src), saw.push("revoked"));
        }</script>`,
        { headers: { "content-security-policy": "connect-src 'self' ws:" } },
      );
      await agent.do("click", { target: 'button "Show"' });
      await until(async () => (await page.saw()).length);
      assert.equal(await read(agent, { target: 'iframe "View"' }), INVOICE_TEXT);
    });

    scenario("a PDF in a new tab is read with no second request", async ({ agent, open, site, route }) => {
      const pdf = serve(site, INVOICE);
      await open(`<a href=${pdf.path} target=_blank>Link</a> <button onclick="window.open('${pdf.path}')">Script</button>
        <form method=post action=${pdf.path} target=_blank><button>Form</button></form>`);
      const targets = ['link "Link"', 'button "Script"', 'button "Form"'];
      for (const target of targets) {
        await agent.do("click", { target });
        const listed = new RegExp(`^tab (\\w+) .* ${pdf.url}$`, "m");
        const tab = await until(async () => listed.exec(await agent.do("tabs"))?.[1]);
        await agent.do("wait", { tab, load_state: "load" });
        const text = await read(agent, { tab });
        await agent.do("tabs", { action: "close", tab });
        // In the person's browser, a debugger comes too late for the first request of a tab that the page itself opens.
        if (route === "slot" || target.startsWith("link")) assert.equal(text, INVOICE_TEXT);
        else assert.match(text, /Invoice 2041\nCafé for two\n(.*\n)?Total due: 32.00$/);
      }
      assert.equal(pdf.requests().length, targets.length);
    });

    scenario("a PDF of which there is no copy is read from the viewer, and not saved", async ({ agent, open }) => {
      const page = await open(`<iframe id=view title=View></iframe><script>
        view.src = URL.createObjectURL(${INVOICE_BLOB});
        view.onload = () => (URL.revokeObjectURL(view.src), saw.push("revoked"))</script>`);
      await until(async () => (await page.saw()).length);
      const target = 'iframe "View"';
      assert.match(await read(agent, { target, query: "total" }), /^\[.*\]\nTotal due: 32.00$/);
      assert.match(await agent.fails("NOT_ACTIONABLE", "extract", { target, format: "pdf" }), /cannot be saved/);
    });

    scenario("a downloaded PDF is read by its path, and no other file is", async ({ agent, open, site, world }) => {
      const pdf = serve(site, INVOICE, { "content-disposition": "attachment; filename=bill.pdf" });
      await open(`<a href=${pdf.path}>Bill</a>`);
      const reply = await agent.do("click", { target: 'link "Bill"' });
      assert.match(reply, /To read this PDF, give browser_read_page its path as download/);
      const download = pathIn(reply);
      assert.equal(await read(agent, { download }), INVOICE_TEXT);
      assert.equal(await read(agent, { download: "bill.pdf", query: "café" }), "[Page 1]\nCafé for two");

      const other = path.join(path.dirname(download), "other.pdf");
      fs.writeFileSync(other, INVOICE);
      for (const name of [other, "other.pdf", world.write("private.pdf", INVOICE)])
        await agent.fails("PATH_BLOCKED", "read_page", { download: name });
      fs.rmSync(download);
      fs.symlinkSync(other, download);
      await agent.fails("PATH_BLOCKED", "read_page", { download });
      assert.equal(pdf.requests().length, 1);
    });

    scenario("a PDF's text is masked like a page's", async ({ agent, open, site, world }) => {
      const page = await open("<input type=password aria-label=Password>");
      const origin = new URL(page.url).origin;
      assert.equal(
        world.pillion(["secret", "set", "shop", "--origin", origin], {}, { input: "tulip-7-orchard" }).status,
        0,
      );
      await agent.do("type", { target: "css=input", secret: "shop" });
      await agent.open(serve(site, pdfOf([["Your password is tulip-7-orchard"]])));
      assert.equal(await read(agent), "[Page 1]\nYour password is ••••");
      assert.match(await agent.do("read_page", { query: "tulip" }), /Nothing matches/);
    });

    scenario("a scan, a locked PDF, a damaged one and a bomb each get a clear message", async (context) => {
      const { agent, site } = context;
      const answerTo = async (file) => {
        const pdf = serve(site, file, { "content-disposition": "attachment; filename=bad.pdf" });
        await context.open(`<a href=${pdf.path}>Get</a>`);
        const download = pathIn(await agent.do("click", { target: 'link "Get"' }));
        return (await agent.attempt("read_page", { download })).text;
      };
      assert.match(await answerTo(pdfOf([["Cover"], SCAN])), /a scan .* on page 2,[^]*Cover/);
      assert.match(await answerTo(lockedPdf()), /^UNSUPPORTED: .*encrypted, and needs a password/);
      assert.match(await answerTo(INVOICE.subarray(0, 60)), /^UNSUPPORTED: .*it is damaged/);
      assert.match(await answerTo(INVOICE.subarray(0, INVOICE.indexOf("7 0 obj"))), /is damaged[^]*Invoice 2041/);
      const afterBomb = await answerTo(pdfOf([["Before"], bomb(2_000), ["After"]]));
      assert.match(afterBomb, /Reading stopped after page 1, since it (needs more memory|takes longer)[^]*Before/);
      assert.equal(await read(agent, { download: "bad (4).pdf", page: 3 }), "[Page 3]\nAfter");
    });

    scenario("a PDF past the limit is refused, whether or not its size is declared", async ({ agent, site }) => {
      const huge = pdfOf([["Huge"]], { padding: 33 << 20 });
      await agent.open(serve(site, huge, sized(huge)));
      assert.match(await agent.fails("TOO_LARGE", "read_page"), /limit is 32 MB/);
      await agent.open(serve(site, huge));
      assert.match((await agent.attempt("read_page")).text, /too large.*: the limit is 32 MB/);
    });
  },
  { env: { PILLION_MODE: "full-auto" } },
);

onEveryRoute(
  "PDFs and the person",
  (scenario) => {
    scenario("a PDF is not read during a pause, and one that the person reloads is read anew", async (context) => {
      const { agent, site, browser } = context;
      let version = 0;
      const pdf = site.route((_, response) => response.writeHead(200, PDF).end(pdfOf([[`Version ${++version}`]])));
      await agent.open(pdf);
      assert.equal(await read(agent), "[Page 1]\nVersion 1");
      const popup = await browser.popup();
      await popup.press("Pause");
      await until(async () => (await agent.attempt("read_page")).text.startsWith("PAUSED"));
      await browser.chrome(`chrome.tabs.reload(${(await browser.tabAt(pdf.url)).id})`);
      await until(async () => version === 2 && (await browser.tabAt(pdf.url)).status === "complete");
      await popup.press("Hand back");
      await until(async () => !(await agent.attempt("read_page")).text.startsWith("PAUSED"));
      assert.equal(await read(agent), "[All pages]\nVersion 2");
      assert.equal(version, 2);
    });
  },
  { only: "extension" },
);
