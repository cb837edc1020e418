// A small application with a sign-in, whose sessions, form and server a test can change.
import fs from "node:fs";
import path from "node:path";

import { refOf } from "./agent.js";
import { Site } from "./site.js";
import { World } from "./world.js";

export const PASSWORD = "made-up-Horse-7";
export const HEADER = "Customer,Born,Country,News";
/** Row `n` of a sheet. Its date is day first, and its country is an option's value. */
export const rowOf = (n) => `Person ${n},${10 + (n % 19)}/03/1990,${["NO", "SE"][n % 2]},${n % 3 ? "yes" : "no"}`;
export const sheetOf = (count) => [HEADER, ...Array.from({ length: count }, (_, at) => rowOf(at + 1))].join("\n");
/** What the server must have stored for that row. */
export const recordOf = (n) => ({
  name: `Person ${n}`,
  born: `1990-03-${10 + (n % 19)}`,
  country: ["NO", "SE"][n % 2],
  ...(n % 3 ? { news: "on" } : {}),
});

const FORM = `<h1>New customer</h1><form method="post">
  <p><label for="full">Full name</label> <input id="full" name="name" required>
  <p><label for="born">Birthday</label> <input id="born" name="born" placeholder="YYYY-MM-DD">
  <p><label for="country">Land</label> <select id="country" name="country"><option value="">Choose
    <option value="NO">Norway<option value="SE">Sweden</select>
  <p><label><input type="checkbox" id="news" name="news"> Send the news</label>
  <p><button id="save" name="go" value="">Save</button></form>`;
const SIGN_IN = `<h1>Sign in</h1><form method="post"><p><label>User <input id="user" name="user"></label>
  <p><label>Password <input type="password" id="password" name="password"></label> <p><button>Sign in</button></form>`;

export class Office {
  stored = [];
  /** The password of each try to sign in. */
  tries = [];
  sessions = new Set();
  password = PASSWORD;
  /** Tests replace these. `before` may answer a request in the application's place, and then returns true. */
  edit = (html) => html;
  before = () => false;
  afterStoring = () => {};

  static async start(world, site) {
    const office = Object.assign(new Office(), { world, site: site ?? (await Site.start(world)) });
    const page = (response, html, status = 200) =>
      response.writeHead(status, { "content-type": "text/html" }).end(`<!doctype html><title>Office</title>${html}`);
    const go = (response, location, headers) => response.writeHead(303, { location, ...headers }).end();
    const route = (handle, isOpen) =>
      office.site.route((request, response) => {
        if (office.before(request, response)) return;
        const isKnown = office.sessions.has(/session=(\d+)/.exec(request.headers.cookie)?.[1]);
        if (!isKnown && !isOpen) return go(response, `${office.login.path}?next=${request.path}`);
        handle(request, response, Object.fromEntries(new URLSearchParams(request.body || request.query)), isKnown);
      });
    office.login = route(({ method }, response, { password }, isKnown) => {
      if (method === "GET") return isKnown ? go(response, office.home.path) : page(response, SIGN_IN);
      const session = String(office.tries.push(password));
      if (password !== office.password)
        return page(response, `<p class="error" role="alert">Wrong password</p>${SIGN_IN}`);
      office.sessions.add(session);
      go(response, office.home.path, { "set-cookie": `session=${session}` });
    }, true);
    office.help = route((_, response) => page(response, "<h1>Help</h1>"));
    office.home = route((_, response, { added }) => {
      const notice = added ? `<p class="success" role="status">Customer ${added} was added to the register.</p>` : "";
      page(
        response,
        `${notice}<h1>Customers</h1><a id="add" href="${office.form.path}">Add</a> <a id="help" href="${office.help.path}">Help</a>`,
      );
    });
    office.form = route(({ method }, response, { go: _, ...fields }) => {
      if (method === "GET") return page(response, office.edit(FORM));
      if (!/^\d{4}-\d\d-\d\d$/.test(fields.born))
        return page(response, `<p role="alert" class="error">Enter a date</p>${FORM}`, 422);
      office.stored.push(fields);
      office.afterStoring(office.stored.length);
      go(response, `${office.home.path}?added=${1000 + office.stored.length}`);
    });
    return office;
  }

  /** An office that ends with the test `t`. */
  static of(t) {
    const world = World.of(t);
    Object.assign(world.env, {
      PILLION_ACTION_TIMEOUT_MS: "1000",
      PILLION_UPLOAD_DIRS: path.join(world.dir, "sheets"),
    });
    fs.mkdirSync(world.env.PILLION_UPLOAD_DIRS);
    return Office.start(world);
  }

  /** The agent signs in and enters row 1, with a detour and a slip on the way. */
  async show(agent) {
    await agent.open(this.login);
    await agent.do("type", { target: "label=User", text: "casey" });
    await agent.do("type", { target: "label=Password", text: PASSWORD });
    await agent.do("click", { target: 'button "Sign in"' });
    await agent.do("click", { target: 'link "Help"' });
    await agent.do("navigate", { action: "back" });
    const form = await agent.do("click", { target: 'link "Add"' });
    await agent.do("type", { target: refOf(form, "Full name"), text: "Persn 1" });
    await agent.do("type", { target: "css=#born", text: "1990-03-11" });
    await agent.do("select", { target: "label=Land", values: ["Sweden"] });
    await agent.do("click", { target: refOf(form, "Send the news") });
    await agent.do("type", { target: refOf(form, "Full name"), text: "Person 1" });
    await agent.do("click", { target: refOf(form, "Save") });
    await agent.do("click", { target: 'link "Help"' });
  }

  /** Writes the flow that `show` leads to, its secret, and a sheet. */
  prepare(rows, change = (flow) => flow) {
    const step = (tool, args, more) => ({ tool: `browser_${tool}`, args, ...more });
    const also = (id, name = id) => ({ also: [`css=#${id}`, `css=[name=${name}]`] });
    const dates = { Born: { from: "%d/%m/%Y", to: "%Y-%m-%d" } };
    const flow = {
      version: 1,
      sign_in: [
        step("navigate", { url: this.login.url }),
        step("type", { target: "label=Password", secret: "office" }),
        step("click", { target: 'button "Sign in"' }),
      ],
      steps: [
        step("navigate", { url: this.form.url }),
        step("type", { target: 'textbox "Full name"', text: "{{Customer}}" }, also("full", "name")),
        step("type", { target: 'textbox "Birthday"', text: "{{Born}}" }, { ...also("born"), dates }),
        step(
          "click",
          { target: 'button "Save"' },
          { ...also("save", "go"), commit: true, expect: { text: "was added", timeout_ms: 1000 } },
        ),
      ],
    };
    this.world.pillion(
      ["secret", "set", "office", "--origin", new URL(this.login.url).origin],
      {},
      { input: PASSWORD },
    );
    this.world.write("flow.json", JSON.stringify(change(flow)));
    this.world.write("sheets/rows.csv", sheetOf(rows));
    return this;
  }

  start(args = [], flow = "flow.json") {
    return this.world.start([
      "batch",
      flow,
      "sheets/rows.csv",
      "--out",
      "out.jsonl",
      ...(args.includes("--slots") ? [] : ["--slots", "2"]),
      ...args,
    ]);
  }

  async run(args, flow) {
    const { status, stdout, stderr } = await this.start(args, flow).ended;
    return { status, said: stdout + stderr };
  }

  statuses() {
    const lines = fs.readFileSync(path.join(this.world.dir, "out.jsonl"), "utf8").split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line).status);
  }

  /** What is stored, in the order of the rows. */
  records() {
    return this.stored.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  }
}
