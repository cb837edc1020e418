// A profile, and a server that keeps what a form sends.
import fs from "node:fs";
import path from "node:path";

import { ROOT } from "./world.js";

const EXAMPLE = JSON.parse(fs.readFileSync(path.join(ROOT, "docs/profile.example.json")));
export const ME = { ...EXAMPLE.person, phone: EXAMPLE.person.phone[0], name: "Casey Example" };

/** The settings under which the profile's file may be uploaded. */
export function withUploads(world) {
  return { PILLION_UPLOAD_DIRS: path.dirname(world.write("me/cv.pdf", "%PDF-1.4 the CV")) };
}

/** Writes the documented example, allowed to submit, and returns its path. */
export const writeProfile = (world, changes = {}) =>
  world.write("me/profile.json", JSON.stringify({ ...EXAMPLE, never_submit: false, ...changes }));

async function fieldsOf({ body, headers }) {
  if (headers["content-type"].includes("json")) return JSON.parse(body);
  const fields = {};
  for (const [name, value] of await new Response(body, { headers }).formData()) {
    const text = typeof value === "string" ? value : value.name && `${value.name}: ${await value.text()}`;
    fields[name] = name in fields ? [fields[name], text].flat() : text;
  }
  return fields;
}

export const CV = "cv.pdf: %PDF-1.4 the CV";

/** `form` is the start of a form that posts to it, and `script` defines `send(data)` for a page that posts by itself. */
export function inbox(
  site,
  answer = (_, response) => response.writeHead(200, { "content-type": "text/html" }).end("<h1>Thank you</h1>"),
) {
  const route = site.route(answer);
  const posts = () => route.requests().filter(({ method }) => method === "POST");
  return {
    path: route.path,
    form: `<form method="post" enctype="multipart/form-data" action="${route.path}"`,
    script: `<meta charset="utf-8"><script>async function send(data) {
      const json = data instanceof FormData ? {} : { headers: { "content-type": "application/json" }, body: JSON.stringify(data) };
      await fetch("${route.path}", { method: "POST", body: data, ...json });
      document.body.innerHTML = "<h1>Thank you</h1>" }</script>`,
    count: () => posts().length,
    /** The fields of the last submission that are not empty. */
    async last() {
      if (!posts().length) return undefined;
      const isSet = ([, value]) => value !== "" && value !== null && value !== false && value?.length !== 0;
      return Object.fromEntries(Object.entries(await fieldsOf(posts().at(-1))).filter(isSet));
    },
  };
}

/** An answer's outcomes, by the field's id. */
export const outcomesOf = (answer) => Object.fromEntries(answer.field_outcomes.map((outcome) => [outcome.id, outcome]));

/** A gate's blockers, as `code` or `code:field`. */
export const barsOf = ({ blockers }) => blockers.map(({ code, field }) => (field ? `${code}:${field}` : code));
