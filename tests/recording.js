// Records the README's film: a real agent in a real browser, and a person who takes over, hands back and approves.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as linger } from "node:timers/promises";

import { Agent } from "./support/agent.js";
import { PersonsBrowser } from "./support/browser.js";
import { Desktop } from "./support/desktop.js";
import { inbox } from "./support/forms.js";
import { Site } from "./support/site.js";
import { ROOT, World } from "./support/world.js";

const FILM = path.join(ROOT, "docs/recording.gif");
/** Long enough for a viewer to follow a step. */
const BEAT = 1100;

const world = new World();
try {
  world.env.PILLION_MODE = "supervised";
  const [desktop, site] = [await Desktop.start(world), await Site.start(world)];
  const bookings = inbox(site, (_, response) => response.writeHead(303, { location: booked.path }).end());
  const frame = fs.readFileSync(path.join(ROOT, "host/src/demo/site.html"), "utf8").replace("{status}", "Signed in");
  const shop = (main) => site.page(frame.replace("{main}", main), { title: "Lakeside Cycles", host: "lakeside.test" });
  const booked = shop("<h1>Booked</h1><p>The tandem is yours. Have a good ride.</p>");
  const form = shop(`<h1>Book the tandem</h1>${bookings.form}>
    <label>Rider <input name="rider"></label><label>Pick-up point <select name="place"><option>Harbour<option>Old town</select></label>
    <label class="wide">Note for the shop <input id="note" name="note"></label>
    <label class="tick wide"><input name="helmets" type="checkbox"> Add two helmets</label><button>Book now</button></form>`);

  const browser = await PersonsBrowser.start(world, { url: shop("<h1>Your own tab</h1>").url });
  const agent = await Agent.start(world, { name: "Agent" });
  await agent.open(form);
  await browser.switchTo(form.url);
  const view = await desktop.viewportOf(form);
  const raw = path.join(world.dir, "film.mkv");
  const grab = ["-f", "x11grab", "-framerate", "12", "-i", world.env.DISPLAY, "-c:v", "ffv1", raw];
  const camera = world.spawn("ffmpeg", grab, { stdio: ["pipe", "ignore", "ignore"] });

  let hand = { x: 1100, y: 500 };
  /** The person's pointer travels, as a hand's would. */
  async function reach(to) {
    for (let step = 1; step <= 15; step++) {
      const at = (axis) => Math.round(hand[axis] + ((to[axis] - hand[axis]) * step) / 15);
      await Promise.all([desktop.xdotool("mousemove", at("x"), at("y")), linger(35)]);
    }
    await linger(BEAT / 3);
    await desktop.click((hand = to));
  }
  const onPill = (fromMiddle, fromFoot) => ({
    x: view.x + view.width / 2 + fromMiddle,
    y: view.y + view.height - fromFoot,
  });
  const step = async (tool, args) => (await linger(BEAT), agent.do(tool, args));

  await step("type", { target: "label=Rider", text: "Casey Example", delay_ms: 40 });
  await step("select", { target: "label=Pick-up point", values: ["Old town"] });
  await linger(BEAT);
  const box = await form.ask("note.getBoundingClientRect()");
  await reach({ x: view.x + box.right - 150, y: view.y + box.y + box.height / 2 });
  await desktop.type("I took over to type this myself.", 110);
  await agent.fails("PAUSED", "read_page");
  await linger(BEAT);
  await reach(onPill(90, 40));
  await agent.do("wait_for_user");
  await step("check", { target: 'checkbox "Add two helmets"' });
  const booking = step("click", { target: 'button "Book now"' });
  await linger(BEAT * 3.5);
  await reach(onPill(-180, 92));
  await booking;
  await linger(BEAT * 2);
  assert.deepEqual(await bookings.last(), {
    rider: "Casey Example",
    place: "Old town",
    note: "I took over to type this myself.",
    helmets: "on",
  });

  camera.stdin.end("q");
  await once(camera, "exit");
  const small = "scale=896:-1:flags=lanczos,split[a][b];[a]palettegen=96[colours];[b][colours]paletteuse=dither=none";
  execFileSync("ffmpeg", ["-y", "-loglevel", "error", "-i", raw, "-filter_complex", small, FILM]);
  console.log(`Wrote ${path.relative(process.cwd(), FILM)}.`);
} finally {
  await world.close();
}
