// Small PDFs, written for each test.
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";

const latin1 = (text) => Buffer.from(text, "latin1");
const stream = (data, keys = "") =>
  Buffer.concat([latin1(`<< ${keys} /Length ${data.length} >>\nstream\n`), data, latin1("\nendstream")]);

/** The content of a page that is one picture. */
export const SCAN = { content: latin1("612 0 0 792 0 0 cm BI /W 2 /H 2 /CS /G /BPC 8 ID abcd EI") };

/** The content of a page that unpacks to about this many MB. */
export function bomb(megabytes) {
  // Each pair of bytes stands for 128 spaces.
  const runs = Buffer.alloc(megabytes * 16_384, Buffer.from([129, 32]));
  return { content: deflateSync(runs), packing: "/Filter [/FlateDecode /RunLengthDecode]" };
}

/** Each page is a list of lines, or its own `{ content, packing }`. `padding` is a number of unused bytes. */
export function pdfOf(pages, { trailer = "", padding = 0 } = {}) {
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
  ];
  for (const page of pages) {
    const drawn = () => latin1(`BT /F 10 Tf 72 700 Td 24 TL ${page.map((line) => `(${line}) Tj T*`).join(" ")} ET`);
    const resources = "/MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >>";
    objects.push(`<< /Type /Page /Parent 2 0 R ${resources} /Contents ${objects.length + 2} 0 R >>`);
    objects.push(stream(page.content ?? drawn(), page.packing));
  }
  objects.push(stream(Buffer.alloc(padding, 200)));
  const parts = [latin1("%PDF-1.4\n")];
  let [size, table] = [parts[0].length, ""];
  for (const [at, object] of objects.entries()) {
    table += `${String(size).padStart(10, "0")} 00000 n \n`;
    parts.push(Buffer.concat([latin1(`${at + 1} 0 obj\n`), Buffer.from(object), latin1("\nendobj\n")]));
    size += parts.at(-1).length;
  }
  const count = objects.length + 1;
  const end = `trailer\n<< /Size ${count} /Root 1 0 R ${trailer} >>\nstartxref\n${size}\n%%EOF\n`;
  return Buffer.concat([...parts, latin1(`xref\n0 ${count}\n0000000000 65535 f \n${table}${end}`)]);
}

/** A PDF that the empty password does not open. */
export function lockedPdf() {
  const [owner, user] = ["owner", "user"].map((word) => createHash("sha256").update(word).digest("hex"));
  const trailer = `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <${owner}> /U <${user}> >>`;
  return pdfOf([["Locked"]], { trailer });
}
