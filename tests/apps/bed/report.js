// Prints the results, and writes them to files.
import fs from "node:fs";
import path from "node:path";

import { ROOT } from "../../support/world.js";
import { isMiss, VERDICTS } from "./score.js";

function write(file, text) {
  const at = path.join(ROOT, file);
  fs.mkdirSync(path.dirname(at), { recursive: true });
  fs.writeFileSync(at, text);
}

export function printTable(results) {
  const groups = new Map();
  for (const key of [({ app, route }) => `${app}, ${route}`, ({ route }) => `all, ${route}`])
    for (const result of results) groups.set(key(result), [...(groups.get(key(result)) ?? []), result]);
  const head = ["", "submissions", "going wrong", "reads", ...VERDICTS];
  const rows = [...groups].map(([name, group]) => {
    const count = (test) => String(group.filter(test).length);
    return [
      name,
      count(({ kind }) => kind !== "read"),
      count(({ kind }) => kind !== "read" && kind !== "valid"),
      count(({ kind }) => kind === "read"),
      ...VERDICTS.map((one) => count(({ verdict }) => verdict === one)),
    ];
  });
  const widths = head.map((_, at) => Math.max(...[head, ...rows].map((row) => row[at].length)));
  console.log();
  for (const row of [head, ...rows])
    console.log(row.map((cell, at) => (at ? cell.padStart(widths[at]) : cell.padEnd(widths[at]))).join("  "));
}

export function printMisses(results) {
  const indented = (text) => text.slice(0, 1500).replace(/^/gm, "    ");
  for (const result of results.filter(isMiss)) {
    const { app, route, name, verdict, problem, said, stored, sent, words = [], replies = [], traffic = [] } = result;
    console.log(`\n${verdict.toUpperCase()}: ${app}, ${route}: ${name}`);
    console.log(problem ? indented(problem) : `  said ${said}; stored: ${stored}; sent: ${sent}`);
    for (const word of words) console.log(`  ${Object.values(word).filter(Boolean).join(" | ")}`);
    for (const text of [...replies, ...traffic]) console.log(indented(text));
  }
}

export const saveResults = (results) => write("target/apps/results.json", `${JSON.stringify(results, null, 1)}\n`);

const MAX_KEPT_CHARS = 120;

/** A body without an application's pages and prose. What is left is the structure that the rules go by. */
function skeletonOf(body, shownTexts) {
  try {
    const cut = (_, value) => (typeof value === "string" && value.length > MAX_KEPT_CHARS ? kept(value) : value);
    return JSON.stringify(JSON.parse(body), (key, value) =>
      Array.isArray(value) ? value.slice(0, 3) : cut(key, value),
    );
  } catch {
    if (!/^\s*<(?!\?xml)/.test(body)) return body.slice(0, 10 * MAX_KEPT_CHARS);
    const password = /type=["']?password/.test(body) ? `<input type="password">` : "";
    return `<!doctype html>${password}${kept(body)}`;
  }

  function kept(text) {
    return shownTexts.filter((shown) => text.includes(shown)).join(" ") || "…";
  }
}

function fixtureOf(evidence) {
  const shownTexts = evidence.page?.notices.map(({ text }) => text) ?? [];
  const text = JSON.stringify(evidence, (key, value) =>
    key === "body" && value ? skeletonOf(value, shownTexts) : value,
  );
  return JSON.parse(text.replaceAll(/127\.0\.0\.1(:|%3A)\d+/g, "app.test"));
}

/** Writes the evidence of each case as a fixture for the unit tests, from the first route that gave any. */
export function saveEvidence(app, results) {
  const lines = new Map();
  for (const { name, kind, fault, stored, sent, evidence, problem } of results)
    if (evidence && !problem && !lines.has(name))
      lines.set(name, `${JSON.stringify({ case: name, kind, fault, stored, sent, evidence: fixtureOf(evidence) })}\n`);
  if (lines.size) write(`host/model/tests/traffic/${app}.jsonl`, [...lines.values()].join(""));
}
