// Reports that a page is about to navigate or to open a tab, which BiDi reports only once it has begun.

/** @param {(report: object | string) => void} report */
export function startNavigationHook(report) {
  window.navigation?.addEventListener("navigate", (event) => {
    if (!event.isTrusted || event.downloadRequest !== null) return;
    const { navigationType: step, destination, userInitiated } = event;
    report({ leaving: { step, stays: destination.sameDocument, by_person: step === "traverse" && userInitiated } });
  });

  if (window === top)
    addEventListener("DOMContentLoaded", () => report({ title: document.title.slice(0, 4096).toWellFormed() }));

  /** @param {Event} event */
  function opensTab(event) {
    const link = event.composedPath().find((at) => at instanceof HTMLAnchorElement && /^https?:/.test(at.href));
    const source = event instanceof SubmitEvent ? event.target : link;
    if (!(source instanceof Element) || source.hasAttribute("download")) return false;
    const isForced =
      event instanceof MouseEvent && (event.button === 1 || event.ctrlKey || event.metaKey || event.shiftKey);
    return isForced || (source.getAttribute("target") ?? document.querySelector("base")?.target) === "_blank";
  }
  for (const type of ["click", "auxclick", "submit"]) {
    addEventListener(type, (event) => {
      const isMenu = event instanceof MouseEvent && event.button === 2;
      if (event.isTrusted && !event.defaultPrevented && !isMenu && opensTab(event)) report("opening_tab");
    });
  }
}
