// What Rust gets of a document: its lines, where it is, and what the walk has noticed.

import { pageScroller, scrollExtent } from "../dom/geometry.js";
import { notePasswords } from "../dom/names.js";
import { byId, DOCUMENT_ID, documentUrl, seenRoots } from "../dom/tree.js";
import { everyLine, flatten, foldWalls } from "./lines.js";
import { markLooks } from "./looks.js";
import { isPdf } from "./pdf.js";
import { Walk } from "./walk.js";
import { isBareXml, xmlLines } from "./xml.js";

/**
 * @param {{ viewportOnly: boolean, prose: boolean, root: number | null, thorough: boolean }} options
 */
export function snapshot({ viewportOnly, prose, root, thorough }) {
  if (!document.documentElement) return summary();
  for (const shadow of seenRoots) if (!shadow.host.isConnected) seenRoots.delete(shadow);
  notePasswords();
  const start = root === null ? document.documentElement : byId(root);
  const walk = new Walk(viewportOnly, prose);
  if (thorough) walk.searchBudget = walk.searchBudgetOfOne = Infinity;
  const lines = !start ? [] : isBareXml() ? xmlLines(start) : walk.from(start);
  if (!prose) markLooks(everyLine(lines));
  // Reading the wall's own container lists all of it.
  const nodes = flatten(root === null ? foldWalls(lines) : lines);
  const { hosts, moreHosts, searchIsCut, unexamined, loading, captcha } = walk;
  return {
    ...summary(),
    nodes,
    hosts,
    moreHosts,
    searchIsCut,
    unexamined,
    loading,
    captcha,
    printed: hasAskedToPrint(),
  };
}

/** Asks the broker's wrapper of `print`, which stops the dialog and then says so once. */
function hasAskedToPrint() {
  return !dispatchEvent(new Event("pillion-printed", { cancelable: true }));
}

/** Where the document is, and how far it is scrolled. */
export function summary() {
  const scroller = pageScroller();
  const extent = scroller ? scrollExtent(scroller) : { above: 0, below: 0, left: 0, right: 0 };
  return {
    document: DOCUMENT_ID,
    url: location.href,
    maker: documentUrl(),
    title: document.title,
    extent,
    pdf: isPdf(),
  };
}
