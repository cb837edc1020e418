// The saved pages that the Markdown benchmark reads, and that the weights of the main text are fitted to.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
};

/** @param {string} name */
const partOf = (name) => (createHash("sha256").update(name).digest()[0] % 3 === 0 ? "unseen" : "tuning");

/**
 * The pages of one part. `serve` answers a request with the page, which then loads nothing else.
 * @param {string} folder It holds NAME.html and NAME.json, with `type` and `main_content`.
 * @param {string} part `tuning`, `unseen` or `all`. A third is unseen, by a hash of the file's name.
 * @returns {Generator<{ name: string, type: string, truth: string, serve: import("node:http").RequestListener }>}
 */
export function* savedPages(folder, part) {
  for (const name of fs.readdirSync(folder).sort()) {
    if (!name.endsWith(".html") || (part !== "all" && partOf(name) !== part)) continue;
    const file = path.join(folder, name);
    const { type, main_content: truth } = JSON.parse(fs.readFileSync(file.replace(/html$/, "json"), "utf8"));
    const html = fs.readFileSync(file, "utf8").replace(/<meta[^>]*http-equiv=.?refresh[^>]*>/gi, "");
    yield { name, type, truth, serve: (_, response) => response.writeHead(200, HEADERS).end(html) };
  }
}
