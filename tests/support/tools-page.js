// Makes the reference in docs/tools.md from the catalogue of the built binary.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

/** @typedef {{ type: string, description?: string, enum?: string[] }} Parameter */
/** @typedef {{ properties: Record<string, Parameter>, required?: string[] }} Parameters */
/** @typedef {{ name: string, kind: string, description: string, parameters: Parameters, example: object }} Entry */

export const TOOLS_PAGE = fileURLToPath(new URL("../../docs/tools.md", import.meta.url));
const BINARY = process.env.PILLION_TEST_BINARY ?? fileURLToPath(new URL("../../target/debug/pillion", import.meta.url));
const GENERATED = /(?<=<!-- From here on, `.\/dev docs` writes this page\. -->\n)[^]*/;

/** @returns {Promise<Entry[]>} */
async function catalogue() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "pillion-docs-"));
  const client = new Client({ name: "docs", version: "1" });
  const env = { PILLION_HOME: home, PILLION_TOOLS: "compact", PILLION_ALLOW_EVALUATE: "true" };
  await client.connect(new StdioClientTransport({ command: BINARY, env }));
  const { content } = await client.callTool({ name: "browser_use_list" });
  await client.close();
  fs.rmSync(home, { recursive: true });
  return JSON.parse(/** @type {{ text: string }[]} */ (content)[0].text).tools;
}

/** @param {Entry} entry */
function section({ name, description, parameters: { properties, required = [] }, example }) {
  const own = Object.entries(properties).filter(([key]) => !["tab", "observation"].includes(key));
  const lines = own.map(([key, { type, description, enum: choices }]) => {
    const takes = choices?.map((choice) => `\`${choice}\``).join(", ") ?? type;
    return `- \`${key}\` (${takes}${required.includes(key) ? "; required" : ""})${description ? `: ${description}` : ""}\n`;
  });
  const list = lines.length ? `\n${lines.join("")}\nExample: \`${JSON.stringify(example)}\`\n` : "";
  return `\n### ${name}\n\n${description}\n${list}`;
}

export async function freshToolsPage() {
  const reference = (await catalogue()).map(section).join("");
  return fs.readFileSync(TOOLS_PAGE, "utf8").replace(GENERATED, () => reference);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) fs.writeFileSync(TOOLS_PAGE, await freshToolsPage());
