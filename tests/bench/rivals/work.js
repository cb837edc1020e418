// The work that each server is given. Each piece checks with the page or its server that it was done.
import assert from "node:assert/strict";

import { APPLIED, openApplication } from "../../support/application.js";
import { inbox, ME, writeProfile } from "../../support/forms.js";
import { Site } from "../../support/site.js";
import { openGrid } from "../../support/widgets.js";
import { until, World } from "../../support/world.js";

const GRID_ROWS = 200;
/** Medians of 50 differ by up to a tenth for the same program. */
const LISTINGS = 200;
const COLD_STARTS = 15;

const table = (count) =>
  `<table><tr><th>Order<th>Customer<th>State<th>Action${Array.from({ length: count }, (_, at) => `<tr><td><a href="#${at}">Order ${at}</a><td>Customer ${at}<td>Open<td><button>Edit</button>`).join("")}</table>`;
export const ORDERS = `<h1>Added <span id="count">0</span></h1><button onclick="count.textContent++">Add one</button><label>Note <input id="note"></label>${table(60)}`;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** What `measure` gives in `runs` runs, after a fifth as many to warm up. */
export async function afterWarmUp(runs, measure) {
  const results = [];
  for (let run = 0; run < runs * 1.2; run++) results.push(await measure(run + 1));
  return results.slice(-runs);
}

const repeat = async (runs, measure) => median(await afterWarmUp(runs, measure));

/** Gives `work` a server that has not been started, in a world of its own. */
async function fresh(Contestant, work) {
  const world = new World();
  const server = new Contestant(world);
  try {
    await server.setUp();
    world.defer(() => server.end());
    return await work(server, await Site.start(world));
  } finally {
    await world.close();
  }
}

/**
 * For each of `entries`, the median of what `measure` gives. The machine's speed drifts by more than the servers differ, so
 * they take turns. The order is drawn anew each round, since a server starts sooner after a small one than after a large one.
 */
async function inTurns(entries, runs, measure) {
  const rounds = await afterWarmUp(runs, async () => {
    const [lots, times] = [entries.map(() => Math.random()), []];
    for (const at of [...entries.keys()].sort((a, b) => lots[a] - lots[b])) times[at] = await measure(entries[at]);
    return times;
  });
  return entries.map((_, at) => median(rounds.map((times) => times[at])));
}

/** For each contestant, the time from its start to its tool list, and that list's size. */
async function listing([Contestant, ...others], servers = []) {
  if (Contestant) return fresh(Contestant, (server) => listing(others, [...servers, server]));
  const sizes = new Map();
  const times = await inTurns(servers, LISTINGS, async (server) => {
    const time = await timed(async () => sizes.set(server, JSON.stringify(await server.start()).length));
    await server.end();
    return time;
  });
  return servers.map((server, at) => ({ start: times[at], listSize: sizes.get(server) }));
}

async function starting(contestants) {
  const times = await inTurns(contestants, COLD_STARTS, (Contestant) =>
    fresh(Contestant, (server, site) =>
      timed(async () => {
        await server.start();
        await server.see(await server.open(site.page(ORDERS).url), /Add one/);
      }),
    ),
  );
  return times.map((cold) => ({ cold }));
}

const stepping = (Contestant) =>
  fresh(Contestant, async (server, site) => {
    const page = site.page(ORDERS);
    await server.start();
    await server.see(await server.open(page.url), /Add one/);
    const [button, field] = [server.ref(/Add one/), server.ref(/textbox "Note/)];
    let clickSize;
    const click = await repeat(50, async (count) => {
      const before = server.characters;
      const time = await timed(async () => server.see(await server.click(button), new RegExp(`Added ${count}\\b`)));
      clickSize = server.characters - before;
      return time;
    });
    if (Contestant.bundles) return { click, clickSize };
    const fill = await repeat(50, async (count) => {
      const time = await timed(() => server.fill(field, `Note number ${count}`));
      assert.equal(await page.ask("note.value"), `Note number ${count}`);
      return time;
    });
    const screenshot = await repeat(25, () => timed(server.screenshot));
    assert.ok(server.hasPicture);
    return { click, clickSize, fill, screenshot };
  });

async function reading(Contestant) {
  if (Contestant.bundles) return {};
  return fresh(Contestant, async (server, site) => {
    await server.start();
    await server.open(site.page(table(3500)).url);
    let text;
    const read = await repeat(3, () => timed(async () => (text = await server.read())));
    assert.match(text, /Order 1\b/);
    return { read, readSize: text.length, memory: server.megabytes() };
  });
}

/** Counts a whole task, in a browser that runs already. `work` may return a check, which is not timed. */
export const task =
  (name, { submits }, work) =>
  (Contestant) =>
    fresh(Contestant, async (server, site) => {
      await Object.assign(server, { submits }).start();
      await server.open(site.page("Start").url);
      let since;
      const visit = (url) => {
        Object.assign(server, { calls: 0, characters: 0 });
        since = performance.now();
        return server.open(url);
      };
      const check = await work(server, { site, visit, open: (html) => visit(site.page(html).url) }, Contestant.isOurs);
      const time = performance.now() - since;
      await check?.();
      return { [`${name}Calls`]: server.calls, [`${name}Size`]: server.characters, [`${name}Time`]: time };
    });

/** The shortest way that we found through a rival's tools, without a script in the page. */
async function applyByHand(server, opened) {
  const act = async (action, expected) => server.see(await action, expected);
  const choose = async (box, option) => {
    await act(server.click(server.ref(box)), option);
    await server.click(server.ref(option));
  };
  await server.see(opened, /textbox "Email/);
  const [next, country] = [server.ref(/button "Next/i), server.ref(/combobox/)];
  await server.fillAll([
    [server.ref(/textbox "Name/), ME.name],
    [server.ref(/textbox "Email/), ME.email],
  ]);
  await server.keys(country, APPLIED.country);
  await server.press("Enter");
  await act(server.click(next), /combobox "Location/);
  const work = server.ref(/combobox "Work type/);
  await server.keys(server.ref(/spinbutton "Month/), "04231990");
  await choose(/combobox "Location/, /option "Remote"/);
  await act(server.click(work), /option "Full-time"/);
  await act(server.click(server.ref(/option "Full-time"/)), /button "Next/i);
  await act(server.click(server.ref(/button "Next/i)), /button "Attach/i);
  const [submit, referee] = [server.ref(/button "Submit/i), server.ref(/textbox "Name/)];
  await server.upload(server.ref(/button "Attach/i), server.world.write("me/cv.pdf", "%PDF-1.4 the CV"));
  await server.fill(referee, APPLIED.referee);
  await act(server.click(submit), /Thank you/);
}

/** pillion's way: one call of `form_fill` for each page. */
export async function applyByProfile(world, fill) {
  for (const values of [{}, {}, { "Referee name": APPLIED.referee }])
    await fill({ profile: writeProfile(world), values, allow_submit: true });
}

const applying = task("apply", { submits: true }, async (server, context, isOurs) => {
  const box = inbox(context.site);
  const opened = await openApplication(context, box);
  if (isOurs) await applyByProfile(server.world, (args) => server.call("form_fill", args));
  else await applyByHand(server, opened);
  assert.deepEqual(await until(box.last), APPLIED);
});

const readingAGrid = task("grid", { submits: false }, async (server, context, isOurs) => {
  const rowData = Array.from({ length: GRID_ROWS }, (_, id) => ({
    name: `Item ${id}`,
    city: "Oslo",
    price: id * 2.5,
    code: `C${id}`,
  }));
  const columnDefs = Object.keys(rowData[0]).map((field) => ({ field }));
  const opened = await openGrid(context, JSON.stringify({ rowData, columnDefs }));
  const seen = new Set();
  const note = (text) => text.match(/Item \d+/g).forEach((item) => seen.add(item));
  note(isOurs ? await server.call("browser_extract") : await server.see(opened, /Item 0/));
  if (!isOurs) await server.click(server.ref(/gridcell "Item 0"/));
  for (let turns = 0; seen.size < GRID_ROWS && !isOurs && turns < 300; turns++) {
    // The grid draws more rows than it shows, so a read after every third page sees them all.
    let reply;
    for (let page = 0; page < 3; page++) reply = await server.press("PageDown", page === 2);
    note(await server.see(reply, /Item \d/));
  }
  assert.equal(seen.size, GRID_ROWS);
});

/** Each of these measures all contestants at once. */
export const STARTS = { listing, starting };
export const WORK = { stepping, reading, applying, readingAGrid };
