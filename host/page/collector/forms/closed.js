// The closed sections that hide fields: `details` elements, and the panels of accordions.

import { formAround, submitsForm, submittedForm } from "../dom/controls.js";
import { isBesideContent, isDisabled, roleOf } from "../dom/roles.js";
import { allElements, closest, contains, referenced } from "../dom/tree.js";
import { isSeeable } from "../dom/visibility.js";
import { coveringModal, groupElementOf } from "./parts.js";
/** @import { Layout } from "./parts.js" */

const MAX_CLOSED_SECTIONS = 50;
const MAX_CLOSED_FIELDS = 100;
const SECTION_OPENERS = "details:not([open]) > summary, [aria-expanded=false]";
const OPENER_HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading], legend";

/**
 * Whether the markup says that a click on it does nothing but open something in the page.
 * @param {Element} opener
 */
function onlyOpens(opener) {
  if (opener.matches("[aria-haspopup]:not([aria-haspopup=false]), a[href]:not([href^='#'])")) return false;
  if (opener.localName !== "summary" && !/^(button|link)$/.test(roleOf(opener))) return false;
  const holdsControl = opener.querySelector("button, input, select, a[href]");
  return !holdsControl && !submitsForm(opener) && !submittedForm(opener) && !isDisabled(opener);
}

/** @param {Element} opener */
function panelOf(opener) {
  if (opener.localName === "summary") return opener.parentElement;
  if (opener.hasAttribute("aria-controls")) return referenced(opener, "aria-controls")[0];
  return (opener.closest(OPENER_HEADINGS) ?? opener).nextElementSibling;
}

/**
 * @param {Element[]} elements
 * @param {Element[]} unseen The controls that nobody sees.
 * @param {Layout} layout
 */
export function closedSections(elements, unseen, layout) {
  const [modal, hidden] = [coveringModal(), new Set(unseen)];
  const sections = [];
  for (const opener of elements) {
    if (sections.length === MAX_CLOSED_SECTIONS) break;
    if (!opener.matches(SECTION_OPENERS) || !onlyOpens(opener) || (modal && !contains(modal, opener))) continue;
    const panel = panelOf(opener);
    if (panel && (layout.counts.has(panel) || panel.matches("dialog, [role=dialog]"))) continue;
    const controls = panel ? allElements(panel).filter((at) => hidden.has(at)) : [];
    // Some accordions make a panel's content only when it opens.
    const isUnmade = !panel?.firstElementChild && opener.closest(OPENER_HEADINGS) && formAround(opener);
    if ((!controls.length && !isUnmade) || closest(opener, isBesideContent) || !isSeeable(opener)) continue;
    sections.push({
      opener,
      group: groupElementOf(controls[0] ?? opener),
      controls: controls.slice(0, MAX_CLOSED_FIELDS),
    });
  }
  return sections;
}
