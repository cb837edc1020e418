// A browser on a screen, at which the person sits.
import { PersonsBrowser } from "./browser.js";
import { Desktop } from "./desktop.js";
import { Site } from "./site.js";
import { findFirefox, OFFLINE, World } from "./world.js";

/** `route` is one of `HEADED_ROUTES`. Only the extension has a `browser` before an agent connects. */
export async function startWatched(route) {
  const world = new World();
  const [desktop, site] = [await Desktop.start(world), await Site.start(world)];
  if (route === "firefox") world.env.PILLION_BROWSER = findFirefox();
  world.env.PILLION_BROWSER_ARGS = JSON.stringify([...OFFLINE, "--window-position=0,0"]);
  return { world, desktop, site, browser: route === "extension" ? await PersonsBrowser.start(world) : undefined };
}
