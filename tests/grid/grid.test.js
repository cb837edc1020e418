// A batch on a Grid with two nodes. `./dev grid` runs it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { audit, Desk, step } from "../support/batch.js";
import { SELENIUM_JAR, startGrid } from "../support/grid.js";

const ROWS = 12;

/** The page sends its file's name and content along, as it has read them when the form is submitted. */
const FILE_FIELD = `<input type="file" aria-label="Photo"><script>
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const [file] = document.querySelector("[type=file]").files;
    const value = file.name + ": " + (await file.text());
    event.target.append(Object.assign(document.createElement("input"), { type: "hidden", name: "photo", value }));
    event.target.submit();
  }</script>`;

function filesIn(folder) {
  try {
    return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const at = path.join(folder, entry.name);
      return entry.isDirectory() ? filesIn(at) : at;
    });
  } catch {
    // A browser has removed the folder meanwhile.
    return [];
  }
}

test(`a batch with an upload outlasts a node of ${SELENIUM_JAR ? "Selenium Grid" : "a stand-in for a Grid"}`, async (t) => {
  const desk = await Desk.of(t);
  const { world, site } = desk;
  const { url, nodes } = await startGrid(world, 2);
  const photoOf = (name) => `${name} é.txt`;
  const names = Array.from({ length: ROWS }, (_, at) => `n${at + 1}`);
  for (const name of names) world.write(`photos/${photoOf(name)}`, "from this machine");
  Object.assign(world.env, {
    PILLION_VIA: "remote",
    PILLION_REMOTE_URL: url,
    PILLION_UPLOAD_DIRS: `${world.dir}/photos`,
  });

  // Between the choice of a file and the submit, the copies on the nodes get a new content, and the original does not.
  // Their time stays, since a browser refuses a chosen file that has changed.
  const copiesOf = (name) =>
    nodes.map(({ folder }) => filesIn(folder).filter((file) => path.basename(file) === photoOf(name)));
  const marker = site.route(({ query }, response) => {
    copiesOf(query.slice(1)).forEach((copies, at) => {
      for (const copy of copies) {
        const { atimeMs, mtimeMs } = fs.statSync(copy);
        fs.writeFileSync(copy, `from node ${at}`.padEnd("from this machine".length));
        fs.utimesSync(copy, atimeMs / 1000, mtimeMs / 1000);
      }
    });
    response.end();
  });
  desk.extra = ({ for: name }) => `${FILE_FIELD}<script>document.querySelector("[type=file]").onchange = () =>
    fetch("${marker.path}?${name}").then(() => document.body.append("Chosen"))</script>`;
  const upload = step(
    "upload",
    { target: "label=Photo", paths: [photoOf("{{name}}")] },
    { expect: { text: "Chosen" } },
  );
  desk.prepare(ROWS, [...desk.steps.slice(0, 3), upload, desk.steps[3]]);

  const nodeOf = ({ photo }) => Number(/: from node (\d)/.exec(photo)?.[1]);
  let victim;
  desk.answer = (fields) => {
    const haveBothWorked = new Set(desk.arrived.map(nodeOf)).size === 2;
    if (victim || desk.arrived.length < 4 || !haveBothWorked) return;
    victim = fields.name;
    nodes[nodeOf(fields)].kill();
  };
  const { said } = await desk.run(["--slots", "2"]);
  assert.deepEqual(
    desk.arrived.map(({ photo }) => photo.replace(/ \d *$/, "")),
    desk.names().map((name) => `${photoOf(name)}: from node`),
  );
  assert.ok(victim && desk.names().at(-1) !== victim, `no node was killed midway. ${said}`);
  assert.deepEqual(audit(desk, ROWS), [], said);
  assert.deepEqual(
    desk.statuses(),
    names.map((name) => (name === victim ? "uncertain" : "done")),
    said,
  );
});
