// A document that is the browser's PDF viewer.

import { closedRoots, idOf } from "../dom/tree.js";
import { childFrames } from "../dom/visibility.js";

export function isPdf() {
  return document.contentType === "application/pdf" || document.contentType === "text/pdf";
}

export function showsPdf() {
  return { found: isPdf(), frames: childFrames() };
}

/**
 * The file, as a `PdfCopy`, if the browser has it and can give it with no request to a server.
 * @param {number} maxBytes
 */
export async function storedPdf(maxBytes) {
  const file = await storedFile().catch(() => null);
  if (!file) return null;
  if (file.size > maxBytes) return "too_large";
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(file.slice());
  });
  return { base64: String(reader.result).split(",")[1] ?? "" };
}

async function storedFile() {
  // These addresses stand for one file for as long as they work.
  if (/^(blob|data):/.test(location.href)) return (await fetch(location.href)).blob();
  const cached = await fetch(location.href, { cache: "only-if-cached", mode: "same-origin", redirect: "error" });
  // The cache may hold a later answer from the same address.
  const isSame = Date.parse(cached.headers.get("last-modified") ?? "") === Date.parse(document.lastModified);
  return cached.ok && isSame ? cached.blob() : null;
}

/** The element whose closed shadow root holds the viewer. */
export function pdfViewerHost() {
  return document.body && idOf(document.body);
}

/**
 * All the text, as the viewer would copy it. The viewer gives nothing but its selection, so this selects everything.
 * @param {number} maxChars
 * @param {number} patienceMs
 * @returns {Promise<string | null>}
 */
export async function pdfViewerText(maxChars, patienceMs) {
  const viewer = closedRoots.get(document.body)?.querySelector("iframe")?.contentWindow;
  if (!viewer) return null;
  const listening = new AbortController();
  const text = await new Promise((resolve) => {
    const hear = (/** @type {MessageEvent} */ { source, data }) => {
      if (source === viewer && data?.type === "getSelectedTextReply") resolve(data.selectedText);
    };
    addEventListener("message", hear, { signal: listening.signal });
    setTimeout(resolve, patienceMs);
    // A viewer that has not started yet hears nothing, so it is asked until it answers.
    const ask = () => {
      if (listening.signal.aborted) return;
      viewer.postMessage({ type: "selectAll" }, "*");
      viewer.postMessage({ type: "getSelectedText" }, "*");
      setTimeout(ask, 1000);
    };
    ask();
  });
  listening.abort();
  return typeof text === "string" && text.length <= maxChars ? text : null;
}
