// How many fields of saved real pages `form_fill` gets right, judged by what each field holds afterwards.
//
//   node tests/bench/real-forms.js FOLDER [tuning|unseen|all] [--misses]
//
// FOLDER has HTML files in which `data-moz-autofill-type` says what a field asks for. A hash of the file's name sets a
// third of them aside as `unseen`. `--misses` lists each field that is not right: never use it on the unseen third.
// The fields are judged twice: after one call, and after one more call for each of its answer's `other_forms`.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

import { closeTabs, startRoute } from "../support/routes.js";

const PERSON = {
  first_name: "Casey",
  last_name: "Example",
  email: "casey@example.test",
  phone: "202 555 0123",
  street: "12 Sample Road",
  city: "Springfield",
  postal_code: "20115",
};
const COMPANY = { name: "Acme Labs" };

/** For each label that is scored, its row in the table and the right value. */
const SCORED = {
  "given-name": ["name", PERSON.first_name],
  "family-name": ["name", PERSON.last_name],
  name: ["name", `${PERSON.first_name} ${PERSON.last_name}`],
  email: ["email", PERSON.email],
  tel: ["phone", PERSON.phone],
  "tel-national": ["phone", PERSON.phone],
  "street-address": ["street", PERSON.street],
  "address-line1": ["street", PERSON.street],
  "address-streetname": ["street", PERSON.street],
  street: ["street", PERSON.street],
  "address-level2": ["city", PERSON.city],
  "postal-code": ["postcode", PERSON.postal_code],
  organization: ["company", COMPANY.name],
};

/** A page loads nothing from elsewhere, and sends no form. */
const POLICY =
  `default-src 'none'; style-src 'unsafe-inline' data:; img-src data:; font-src data:; connect-src ws://127.0.0.1:*;
  script-src 'unsafe-inline' 'unsafe-eval'; form-action 'none'`.replace("\n", "");

/** Runs in the page once it is parsed. It notes the text fields that a person could type into, and takes the marks off. */
const NOTE_FIELDS = `<script>addEventListener("DOMContentLoaded", () => {
  window.noted = [];
  for (const field of document.querySelectorAll("input, textarea")) {
    const { width, height } = field.getBoundingClientRect();
    const shows = field.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && width > 4 && height > 4;
    if (shows && /^(text|textarea|email|tel|number|search)$/.test(field.type) && !field.disabled && !field.readOnly)
      noted.push({ field, mark: field.dataset.mark, before: field.value });
  }
  for (const marked of document.querySelectorAll("[data-mark]")) marked.removeAttribute("data-mark");
})</script>`;
const READ_FIELDS = `noted.map(({ field, mark, before }) => ({ mark, before, name: field.name || field.id,
  value: field.value, room: field.maxLength }))`;

const isUnseen = (name) => createHash("sha256").update(name).digest()[0] % 3 === 0;
const plain = (text) => text.replaceAll(" ", "");

/** A page with a number in place of each label, and those labels. */
function withoutLabels(saved) {
  const labels = [];
  const html = saved
    .replace(/<meta[^>]*http-equiv="(content-security-policy|refresh)"[^>]*>/gi, "")
    .replace(/\sdata-moz-autofill-type="([^"]*)"/g, (_, label) => ` data-mark="${labels.push(label) - 1}"`)
    .replace(/\sdata-(fathom|moz-autofill-type)=("|&quot;).*?\2/g, "");
  return { html, labels };
}

/**
 * Fills a page, and returns its text fields with their labels. `lastValue` is a field's value once the other forms have
 * been filled too, and `reason` is why the first answer escalated the field.
 */
async function fill({ site, agent }, file, profile) {
  const { html, labels } = withoutLabels(fs.readFileSync(file, "utf8"));
  const page = site.page(NOTE_FIELDS + html, { headers: { "content-security-policy": POLICY } });
  await agent.attempt("navigate", { url: page.url });
  const { failed, text } = await agent.attempt("form_fill", { profile });
  if (failed) console.log(`${path.basename(file)}: ${text.split(":")[0]}`);
  const fields = await page.ask(READ_FIELDS);
  const { field_outcomes: outcomes = [], other_forms: others = [] } = failed ? {} : JSON.parse(text);
  for (const { form } of others) await agent.attempt("form_fill", { profile, form });
  const last = await page.ask(READ_FIELDS);
  agent.transcript.length = 0;
  return fields.map((field, at) => ({
    ...field,
    label: labels[field.mark] ?? "",
    lastValue: last[at].value,
    reason: outcomes.find(({ id, escalate }) => escalate && id === field.name)?.detail ?? "",
  }));
}

function verdictOn({ label, before, value, room }) {
  if (!SCORED[label]) return value === before ? undefined : "stray";
  if (plain(value) === plain(SCORED[label][1])) return "right";
  if (value !== before && value !== "") return "wrong";
  return room >= 0 && room < plain(SCORED[label][1]).length ? "short" : "left";
}

const [folder, part = "tuning"] = process.argv.slice(2).filter((argument) => argument !== "--misses");
if (!folder || !["tuning", "unseen", "all"].includes(part)) {
  console.error("Usage: node tests/bench/real-forms.js FOLDER [tuning|unseen|all] [--misses]");
  process.exit(2);
}
const isInPart = (name) => part === "all" || isUnseen(name) === (part === "unseen");
const names = fs.readdirSync(folder).filter((name) => name.endsWith(".html") && isInPart(name));
const results = [];
const context = await startRoute("slot");
try {
  const profile = context.world.write("profile.json", JSON.stringify({ person: PERSON, company: COMPANY }));
  for (const name of names) {
    try {
      for (const field of await fill(context, path.join(folder, name), profile)) {
        const verdict = verdictOn(field);
        const lastVerdict = verdictOn({ ...field, value: field.lastValue });
        results.push({ row: SCORED[field.label]?.[0], label: field.label, verdict, lastVerdict });
        if (process.argv.includes("--misses") && verdict && verdict !== "right")
          console.log(verdict, name, field.label, field.name, JSON.stringify(field.value), field.reason);
      }
    } catch (error) {
      console.log(`${name} could not be judged: ${error.message}`);
      process.exitCode = 1;
      await closeTabs(context.agent);
    }
  }
} finally {
  await context.world.close();
}

const scored = results.filter(({ row }) => row);
console.log(`${names.length} pages (${part})\n`);
console.log("| Fields | Count | Right | Wrong | Right with other forms | Wrong |\n|---|---|---|---|---|---|");
for (const row of [...new Set(Object.values(SCORED).map(([row]) => row)), "all"]) {
  const fields = scored.filter((result) => row === "all" || result.row === row);
  const share = (when, verdict) => {
    const count = fields.filter((field) => field[when] === verdict).length;
    return `${count} (${((100 * count) / (fields.length || 1)).toFixed(1)}%)`;
  };
  const shares = ["verdict", "lastVerdict"].flatMap((when) => [share(when, "right"), share(when, "wrong")]);
  console.log(`| ${[row, fields.length, ...shares].join(" | ")} |`);
}
const short = scored.filter(({ verdict }) => verdict === "short").length;
console.log(`\nOf those left empty, ${short} have a maxlength too small for the profile's value.`);
const strays = results.filter(({ verdict }) => verdict === "stray");
const unlabelled = strays.filter(({ label }) => !label).length;
console.log(`Also filled: ${strays.length - unlabelled} fields with another label, and ${unlabelled} with none.`);
