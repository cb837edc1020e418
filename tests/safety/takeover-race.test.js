// The person takes over at random moments while the agent works as fast as it can.
// PILLION_TEST_TAKEOVERS sets how many times on each route. It is shared among the layouts.
import assert from "node:assert/strict";
import { after, before, describe } from "node:test";

import { Agent } from "../support/agent.js";
import { testOn } from "../support/differences.js";
import { HEADED_ROUTES } from "../support/routes.js";
import { startWatched } from "../support/watched.js";
import { until } from "../support/world.js";

const TAKEOVERS = Number(process.env.PILLION_TEST_TAKEOVERS ?? 25);

/** Records all that a script could take for input, with the time on a clock that all frames share. */
const RECORDER = `<body style="margin: 0"><script>
  for (const type of ["pointerdown", "mousedown", "click", "focusin", "keydown", "beforeinput", "input"])
    addEventListener(type, (e) => saw.push({ at: Date.now(), type, id: e.target.id, text: e.key ?? e.data ?? "" }), true);
</script>`;
const NAMES = ["Alpha", "Beta", "Gamma", "Delta", "Kappa", "Sigma", "Omega", "Theta"];
const FORM = `<form>${NAMES.map((name) => `<label>${name} <input id="${name}"></label>`).join("")}</form>
  <button id="add">Add</button>`;
const PASSWORD = `<input id="pw" type="password" aria-label="Password" style="position: fixed; left: 0; top: 0; width: 300px; height: 40px">`;
const framed = (url, top) =>
  `<iframe src="${url}" style="position: fixed; left: 0; top: ${top}px; width: 900px; height: 200px; border: 0"></iframe>`;
const lowered = (html) => `<div style="margin-top: 260px">${html}</div>`;

/** Each gives the top page, the one with the password, and the one with the agent's form. */
const LAYOUTS = {
  "one document"(site) {
    const top = site.page(RECORDER + PASSWORD + lowered(FORM));
    return { top, persons: top, agents: top };
  },
  ...Object.fromEntries(
    [
      ["another site", "b.test"],
      ["another origin of the site", "www.good.test"],
    ].flatMap(([where, host]) => [
      [
        `the password in a frame of ${where}`,
        (site) => {
          const persons = site.page(RECORDER + PASSWORD, { host });
          const top = site.page(RECORDER + framed(persons.url, 0) + lowered(FORM), { host: "good.test" });
          return { top, persons, agents: top };
        },
      ],
      [
        `the form in a frame of ${where}`,
        (site) => {
          const agents = site.page(RECORDER + FORM, { host });
          const top = site.page(RECORDER + PASSWORD + framed(agents.url, 260), { host: "good.test" });
          return { top, persons: top, agents };
        },
      ],
    ]),
  ),
};

/** The agent types only the letters a to m, and the person none of those. */
const textOf = (round) => "abcdefghijklm".repeat(6).slice(round % 13, 70);
const WORK = [
  (round) => ["form_fill", { values: Object.fromEntries(NAMES.map((name, at) => [name, textOf(round + at)])) }],
  (round) => ["type", { target: `label=${NAMES[round % NAMES.length]}`, text: textOf(round) }],
  (round) => {
    const targets = Array.from({ length: 20 }, (_, at) => (at % 2 ? "css=#add" : `label=${NAMES[(round + at) % 8]}`));
    return ["steps", { steps: targets.map((target) => ({ tool: "click", args: { target } })) }];
  },
];

function seeded(seed) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

for (const route of HEADED_ROUTES) {
  describe(`a takeover in the middle of input [${route}]`, () => {
    let world, desktop, site, browser;
    before(async () => ({ world, desktop, site, browser } = await startWatched(route)));
    after(() => world.close());

    for (const [index, [name, layout]] of Object.entries(LAYOUTS).entries()) {
      testOn(route)(`with ${name}, nothing of the agent's follows the person's press`, async (t) => {
        const agent = await Agent.start(world);
        t.after(() => agent.close());
        const { top, persons, agents } = layout(site);
        await agent.open(top);
        await browser?.switchTo(top.url);
        const view = await desktop.viewportOf(top);
        const pages = [...new Set([persons, agents])];
        const random = seeded(Number(process.env.PILLION_TEST_SEED ?? 1) * 7919 + index * 104729);
        const faults = [];

        for (let round = 0; round < TAKEOVERS / Object.keys(LAYOUTS).length; round++) {
          const [byKey, password] = [round % 4 === 3, `zq${index}x${round}vw`];
          await persons.ask("pw.value = ''");
          for (const page of pages) await page.ask("saw.length = 0");
          await desktop.xdotool("mousemove", view.x + 150, view.y + 20);
          const working = (async () => {
            for (let call = round; ; call++) {
              const { failed, text } = await agent.attempt(...WORK[round % WORK.length](call));
              if (failed) return text;
            }
          })();
          await until(async () => (await agents.saw()).length, "the agent to begin");
          const press = byKey ? ["key", "7"] : ["mousedown", 1, "sleep", 0.03, "mouseup", 1];
          await desktop.xdotool("sleep", (random() * 0.25).toFixed(3), ...press);
          // While the agent's button is down in a frame, Firefox gives the person's press to that frame. They click again.
          if (!byKey && route === "firefox") {
            await working;
            const isCaptured = (await agents.saw()).some(({ type, id }) => type === "pointerdown" && !id);
            if (isCaptured) await desktop.xdotool("click", 1);
          }
          // Between frames the focus takes a moment to follow a click, with or without an agent.
          if (!byKey && persons !== agents) await until(() => persons.ask("pw.matches(':focus')"));
          if (!byKey) await desktop.type(password);
          assert.match(await working, /^PAUSED/);
          const arrived = async () => {
            const seen = (await Promise.all(pages.map((page) => page.saw()))).flat();
            return seen.some(({ type, text }) => type === "keydown" && text === (byKey ? "7" : "w")) && seen;
          };
          await until(arrived, "the person's last key");

          const waiting = agent.do("wait_for_user");
          const seen = (await arrived()).sort((a, b) => a.at - b.at);
          const first = seen.findIndex((it) => (byKey ? it.text === "7" : it.type === "pointerdown" && it.id === "pw"));
          const isPersons = ({ id, text }) => (byKey ? text === "7" : id === "pw" && !/[a-m]/.test(text));
          const late = seen.slice(first).filter((event) => !isPersons(event));
          const held = await persons.ask("pw.value");
          if (late.length || held !== (byKey ? "" : password)) faults.push({ round, held, late: late.slice(0, 4) });
          await desktop.handBack(top, waiting);
          await agent.do("read_page", { filter: "all" });
          assert.ok(!agent.transcript.join().includes(password), `the agent has read ${password}`);
        }
        assert.equal(faults.map((fault) => JSON.stringify(fault)).join("\n"), "");
      });
    }
  });
}
