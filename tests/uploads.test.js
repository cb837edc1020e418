import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { Agent } from "./support/agent.js";
import { onEveryRoute } from "./support/routes.js";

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
