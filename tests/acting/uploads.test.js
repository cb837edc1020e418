import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "../support/agent.js";
import { onEveryRoute, startRoute } from "../support/routes.js";
import { until } from "../support/world.js";

const TAKE = `<script>async function take({ files }) { for (const file of files) saw.push(file.name, await file.text()) }</script>`;
const received = (page, count) =>
  page.ask(
    `new Promise((done) => { const look = () => (saw.length >= ${count} ? done(saw) : setTimeout(look)); look() })`,
  );

function env(world) {
  world.write("shared/cv é.txt", "my cv");
  world.write("shared/letter.txt", "my letter");
  fs.symlinkSync(world.write("private.txt", "private"), path.join(world.dir, "shared/link.txt"));
  return { PILLION_UPLOAD_DIRS: path.join(world.dir, "shared") };
}

onEveryRoute(
  "uploads",
  (scenario) => {
    scenario("a form is not sent once its input has let go of the file", async ({ agent, open }) => {
      const page =
        await open(`<form method="post" onsubmit="saw.push('sent'); return false"><label><span id="words">Letter</span>
        <input type="file" onchange="value = ''; words.textContent = 'Choose another'"></label><button>Save</button></form>`);
      await agent.form("fill", { values: { files: { Letter: "letter.txt" } }, allow_submit: true });
      assert.deepEqual(await page.saw(), []);
    });

    scenario("a form is not sent while its widget still works on the file", async ({ agent, open }) => {
      const page = await open(`<form method="post" onsubmit="saw.push(stored.value); return false">
        <div><label>Letter <input type="file" onchange="work(this)"></label><span id="shown"></span></div><input type="hidden" id="stored"><button>Save</button></form>
        <script>function work(input) {
          const [{ name }] = input.files;
          [input.value, shown.textContent] = ["", name];
          let step = 0;
          const timer = setInterval(() => ((shown.title = ++step), step > 20 && (clearInterval(timer), (stored.value = name))), 50);
        }</script>`);
      await agent.form("fill", { values: { files: { Letter: "letter.txt" } }, allow_submit: true });
      assert.deepEqual(await page.saw(), ["letter.txt"]);
    });

    scenario("a form's file counts as given when a new input takes the old one's place", async ({ agent, open }) => {
      const page = await open(`<form method="post"><p><label>Files</label><span><span id="names"></span>
        <input type="file" name="new" onchange="keep(this)"> up to 5 MB</span></p></form>${TAKE}
        <script>function keep(input) {
          take(input);
          names.innerHTML = "<input readonly value='" + input.files[0].name + "'>";
          input.replaceWith(Object.assign(input.cloneNode(), { value: "" }));
        }</script>`);
      const answer = await agent.form("fill", { values: { files: { Files: "letter.txt" } } });
      assert.deepEqual([answer.counts.committed, answer.gate.ready], [1, true], JSON.stringify(answer));
      assert.deepEqual(await received(page, 2), ["letter.txt", "my letter"]);
    });

    for (const [place, [html, saw]] of Object.entries({
      "the file's name": ["letter.txt <button type=button>Remove</button>", ["sent"]],
      "a changed name": ["l_etter.txt", ["sent"]],
      "a picture": ["<canvas width=60 height=60></canvas>", ["sent"]],
      "no sign of the file": ["The uploaded file is too large", []],
    })) {
      scenario(
        `a form whose input gives way to ${place} is ${saw.length ? "" : "not "}sent`,
        async ({ agent, open }) => {
          const page =
            await open(`<form method="post" onsubmit="saw.push('sent'); return false"><label>Title <input required></label>
          <p><label>Letter <input type="file" onchange="closest('p').innerHTML = &quot;${html}&quot;"></label></p><button>Save</button></form>`);
          const answer = await agent.form("fill", {
            values: { Title: "Hi", files: { Letter: "letter.txt" } },
            allow_submit: true,
          });
          assert.deepEqual(
            [await page.saw(), answer.counts.committed, answer.unused_values],
            [saw, 1 + saw.length, undefined],
          );
        },
      );
    }

    scenario("files reach a hidden input, and a chooser that a button opens", async ({ agent, open, world }) => {
      const page = await open(`${TAKE}<label>Papers <input type="file" multiple hidden onchange="take(this)"></label>
      <button onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { take(this) } }).click()">Attach</button>`);
      await agent.do("upload", {
        target: "label=Papers",
        paths: ["cv é.txt", path.join(world.dir, "shared/letter.txt")],
      });
      await received(page, 4);
      await agent.fails("INVALID_ARGUMENT", "upload", { target: 'button "Attach"', paths: ["cv é.txt", "letter.txt"] });
      await agent.do("upload", { target: 'button "Attach"', paths: ["letter.txt"] });
      assert.deepEqual(await received(page, 6), [
        "cv é.txt",
        "my cv",
        "letter.txt",
        "my letter",
        "letter.txt",
        "my letter",
      ]);
    });

    scenario(
      "a drop zone gets the files, and a page that ignores a drop is not said to",
      async ({ agent, site, open }) => {
        const zone = `${TAKE}<p style="height: 80px" ondragover="return false" ondrop="take(event.dataTransfer); return false">Drop here</p>`;
        const frame = site.page(zone.replace("here", "inside"), { host: "b.test" });
        const page = await open(
          `${zone}<iframe src="${frame.url}"></iframe><p>Plain</p><p ondragover="return false" ondrop="">Deaf</p>`,
        );
        for (const target of ["text=Plain", "text=Deaf"])
          await agent.fails("NOT_ACTIONABLE", "upload", { target, paths: ["letter.txt"] });
        for (const [target, where] of [
          ["text=Drop here", page],
          ["text=Drop inside", frame],
        ]) {
          await agent.do("upload", { target, paths: ["cv é.txt", "letter.txt"] });
          assert.deepEqual(await received(where, 4), ["cv é.txt", "my cv", "letter.txt", "my letter"]);
        }
        assert.doesNotMatch(await agent.do("tabs"), /file:/);
      },
    );

    scenario("a button stands for its own input over it, and for no other", async ({ agent, open }) => {
      const page = await open(`${TAKE}<span style="position: relative"><button>Import</button>
        <input type="file" style="position: absolute; inset: 0; opacity: 0" onchange="take(this)"></span>`);
      await agent.do("upload", { target: 'button "Import"', paths: ["letter.txt"] });
      assert.deepEqual(await received(page, 2), ["letter.txt", "my letter"]);

      const veiled = await open(`${TAKE}<button>Import</button>
        <div style="position: fixed; inset: 0"><input type="file" style="width: 100%; height: 100%" onchange="take(this)"></div>`);
      await agent.fails("NOT_ACTIONABLE", "upload", { target: 'button "Import"', paths: ["letter.txt"] });
      assert.deepEqual(await veiled.saw(), []);
    });

    scenario("a file that the browser drops is not reported as given", async ({ world, site, t }) => {
      const agent = await Agent.start(world, { env: { PILLION_VIA: "managed", LANG: "C" } });
      t.after(() => agent.close());
      const page = site.page(`<input id="files" type="file" multiple aria-label="Files">`);
      await agent.open(page);
      const { failed } = await agent.attempt("upload", { target: "label=Files", paths: ["cv é.txt", "letter.txt"] });
      assert.equal(failed, (await page.ask("files.files.length")) < 2);
    });

    scenario(
      "nothing outside the folders goes, by any path, and no form is submitted by mistake",
      async ({ agent, open, world }) => {
        const page = await open(
          `${TAKE}<form onsubmit="saw.push('sent'); return false"><input type="file" aria-label="File" onchange="take(this)"><button>Send</button></form>`,
        );
        for (const outside of [
          "../private.txt",
          "link.txt",
          path.join(world.dir, "private.txt"),
          path.join(world.dir, "absent.txt"),
        ]) {
          await agent.fails("PATH_BLOCKED", "upload", { target: "label=File", paths: [outside] });
        }
        await agent.fails("PATH_BLOCKED", "steps", {
          steps: [{ tool: "browser_upload", args: { target: "label=File", paths: ["link.txt"] } }],
        });
        for (const wrong of ["absent.txt", "."])
          await agent.fails("INVALID_ARGUMENT", "upload", { target: "label=File", paths: [wrong] });
        await agent.fails("NOT_ACTIONABLE", "upload", { target: 'button "Send"', paths: ["letter.txt"] });
        assert.deepEqual(await page.saw(), []);
      },
    );
  },
  { env },
);

test("a browser that lets the extension attach no files is explained", async (t) => {
  const { agent, browser, open, world } = await startRoute("extension", { env });
  t.after(() => world.close());
  await browser.chrome(`chrome.tabs.create({ url: "chrome://extensions" })`);
  const change = `chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true }).then(() =>
    chrome.developerPrivate.updateExtensionConfiguration({ extensionId: "${new URL(browser.origin).host}", fileAccess: false }))`;
  await until(() => browser.evaluate("chrome://extensions", "Boolean(chrome.developerPrivate)"));
  await browser.evaluate("chrome://extensions", change);
  await until(() => world.hosts().some(({ pid }) => pid !== browser.host.pid), "the extension to reload");
  const page = await open(`${TAKE}<input type="file" aria-label="File" onchange="take(this)">`);
  const reply = await agent.fails("DISABLED", "upload", { target: "label=File", paths: ["letter.txt"] });
  assert.match(reply, /Allow access to file URLs/);
  assert.doesNotMatch(reply, /may have taken effect/);
  assert.deepEqual(await page.saw(), []);
});
