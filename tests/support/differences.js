// The scenarios that are known to go otherwise on Firefox.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

const KNOWN = JSON.parse(fs.readFileSync(new URL("../firefox-differences.json", import.meta.url))).differences;

/** Runs a scenario. One that is listed must fail, in the way that is listed. */
export async function allowingFor(route, t, run) {
  const known = route === "firefox" && KNOWN.find(({ scenario }) => scenario === t.name);
  if (!known) return run();
  await assert.rejects(
    async () => run(),
    new RegExp(known.fails_with),
    "It passes now. Take it off the list of differences.",
  );
  t.diagnostic(`known difference: ${known.reason}`);
}

/** Whether the list says that Firefox cannot prevent this attempt's harm. The manual must name each such gap. */
export const isListedHarm = (route, t) =>
  route === "firefox" && KNOWN.some((it) => it.scenario === t.name && it.fails_with === "the harm was done");

/** `test`, for the scenarios of one route. */
export const testOn = (route) => (name, run) => test(name, (t) => allowingFor(route, t, () => run(t)));
