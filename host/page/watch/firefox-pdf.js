// Firefox's PDF viewer is a page of the browser's own, whose scripts hold the file.

/**
 * The file as a `PdfCopy`, if this document is that viewer and has opened it.
 * @param {number} maxBytes
 * @param {number} patienceMs
 */
export async function firefoxPdf(maxBytes, patienceMs) {
  const viewer = Reflect.get(window, "PDFViewerApplication");
  if (!viewer) return null;
  const limit = performance.now() + patienceMs;
  while (!viewer.pdfDocument && performance.now() < limit) await new Promise((done) => setTimeout(done, 50));
  const file = await viewer.pdfDocument?.getData();
  if (!file) return null;
  return file.length > maxBytes ? "too_large" : { base64: file.toBase64() };
}
