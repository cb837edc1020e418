// Links that open a tab. The browser raises its window for each tab that a page opens, but not for one of ours. So
// such a link is held back, and followed from a tab of ours.

import { allElements, closest } from "../dom/tree.js";
import { isCheckingInput } from "./hit-target.js";

/** @type {{ springboard: string, referrer: string | null } | null} */
let heldLink = null;

/** @param {Element} link */
function opensTab(link) {
  const target = link.getAttribute("target") ?? document.querySelector("base")?.target;
  return target?.toLowerCase() === "_blank" && !link.hasAttribute("download");
}

/**
 * What a click on the element would open.
 * @param {Element} element
 */
export function linkOf(element) {
  const link = closest(element, "a[href]");
  return {
    opensTab: Boolean(link && opensTab(link)),
    scheme: link instanceof HTMLAnchorElement ? link.protocol : null,
  };
}

/**
 * A document of this origin that goes on to the link, so that the site gets the cookies that a click would send it.
 * @param {HTMLAnchorElement} link
 */
function redirectPageFor(link) {
  const html = `<meta http-equiv="refresh" content="0;url=${link.href.replace(/[&"]/g, (c) => `&#${c.charCodeAt(0)};`)}">`;
  const url = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  setTimeout(() => URL.revokeObjectURL(url), 10_000);
  const policy = link.referrerPolicy || document.querySelector("meta[name=referrer i]")?.getAttribute("content") || "";
  const isWithheld = policy === "same-origin" ? link.origin !== origin : /^(no-referrer|never)$/.test(policy);
  const isDowngrade = location.protocol === "https:" && link.protocol === "http:";
  return {
    springboard: url,
    referrer: isWithheld || isDowngrade || link.relList.contains("noreferrer") ? null : `${origin}/`,
  };
}

/** Holds back the link of the agent's next click, once the page's own handlers have let it through. */
export function holdLink() {
  heldLink = null;
  const watch = new AbortController();
  setTimeout(() => watch.abort(), 1500);
  /** @param {Event} event */
  const hold = (event) => {
    if (!event.cancelBubble && event.currentTarget !== window) return;
    watch.abort();
    const link = event.composedPath().find((at) => at instanceof HTMLAnchorElement);
    if (event.defaultPrevented || !link || !opensTab(link) || link.relList.contains("opener")) return;
    if (![link.protocol, origin].every((start) => start.startsWith("http"))) return;
    event.preventDefault();
    heldLink = redirectPageFor(link);
  };
  /** @param {Event} event */
  const follow = (event) => {
    if (!event.isTrusted || !isCheckingInput()) return;
    for (const target of event.composedPath()) target.addEventListener("click", hold, { signal: watch.signal });
  };
  // A frame's sandbox may forbid pop-ups, which only the browser knows.
  if (window === top || (frameElement && !frameElement.hasAttribute("sandbox")))
    addEventListener("click", follow, { capture: true, signal: watch.signal });
}

export function takeHeldLink() {
  const link = heldLink;
  heldLink = null;
  return link;
}

/**
 * Whether the document has a link to exactly this URL.
 * @param {string} url
 */
export function hasLink(url) {
  return allElements().some((link) => link instanceof HTMLAnchorElement && link.href === url);
}
