// Many pages revoke the `blob:` address of a PDF as soon as it shows, and then nothing can read the file. So the address of
// one that an action makes is revoked only when a few more have been.

import { wrapMethod } from "./wrap.js";

const MAX_SPARED_PDFS = 4;

/** The addresses of the PDFs that actions have made. @type {Set<string>} */
const pdfAddresses = new Set();
/** Those that the page has given up, the oldest first. @type {string[]} */
const sparedPdfs = [];
let isSparingPdfs = false;

/** This outlasts the action, as the page's call may come later. */
function sparePdfs(/** @type {typeof window.URL} */ URL) {
  if (isSparingPdfs) return;
  isSparingPdfs = true;
  wrapMethod(URL, "revokeObjectURL", (revoke, _, [address]) => {
    if (!pdfAddresses.delete(address)) return revoke(address);
    sparedPdfs.push(address);
    if (sparedPdfs.length > MAX_SPARED_PDFS) revoke(sparedPdfs.shift());
  });
}

/** Returns a function that ends the watch. */
export function watchPdfBlobs() {
  const { URL } = window;
  return wrapMethod(URL, "createObjectURL", (create, _, [source]) => {
    const address = create(source);
    if (source instanceof Blob && source.type.startsWith("application/pdf")) {
      pdfAddresses.add(address);
      sparePdfs(URL);
    }
    return address;
  });
}
