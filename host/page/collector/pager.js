// The control that leads to more of a table or list.

const NEXT_PAGE =
  /^\W*(next( page)?|go to next page|(load|show) more|siguiente|suivante?|weiter|próxim[ao]|下一页|次へ)\W*$|^[›»>]$/i;

/** What a pager says beside its controls, as "Rows per page: 1–10 of 99" or "Page 1 of 9". */
const PAGER_TEXT = /^[\d\s.…]*$|^(\D{0,30}\d+\s*[-–]\s*\d+|\p{L}+ \d+) \S{1,4} [\d,.]+$/u;

/** @param {Element} control */
function saysNext(control) {
  return control.matches("[rel=next]") || NEXT_PAGE.test(nameOf(control));
}

/**
 * Whether it is the number after the current one, among numbers that start at 1.
 * @param {Element} control
 */
function isNextNumber(control) {
  const numberOf = (/** @type {Element | null | undefined} */ at) => Number(at?.textContent?.replace(/\(.*\)/, ""));
  const pages = numberOf(control) > 1 && control.closest("nav, ul, ol, .pagination, .pager");
  if (!pages || ![...pages.querySelectorAll("*")].some((at) => numberOf(at) === 1)) return false;
  return (
    numberOf(pages.querySelector("[aria-current=page], [aria-current=true], .active, .current")) ===
    numberOf(control) - 1
  );
}

/** @param {Element} element */
function controlsIn(element) {
  return [element, ...element.querySelectorAll("a, button")].slice(-60).filter((at) => at.matches("a, button"));
}

/**
 * Leaves out a last row that holds the pager and no data.
 * @param {Element[]} rows
 */
function withoutPager(rows) {
  /** @param {Element} row */
  const isPagerLike = (row) => {
    /** @type {(node: Node) => string | null} */
    const words = (node) =>
      node instanceof Element
        ? node.matches("a, button, select, [role=combobox]")
          ? ""
          : [...node.childNodes].map(words).join(" ")
        : node.textContent;
    return controlsIn(row).length > 0 && PAGER_TEXT.test(squash(words(row) ?? ""));
  };
  const [before, last] = rows.slice(-2);
  if (!last || !controlsIn(last).some(saysNext) || !isPagerLike(last)) return rows;
  // In a list of links, one may be called Next.
  const isItem =
    isPagerLike(before) &&
    !last.matches("tfoot > *") &&
    !controlsIn(last).some((at) => at.matches("button, [rel=next]"));
  return isItem || controlsIn(before).some(saysNext) ? rows : rows.slice(0, -1);
}

/**
 * One in a row of data, such as a "Show more", is that row's own.
 * @param {Element} source
 */
function pagerOf(source) {
  const rows = new Set(rowElements(source).filter((row) => !row.matches(":is(thead, tfoot) > tr")));
  const leadsOn = (/** @type {Element} */ control) =>
    !closest(control, (at) => rows.has(at)) &&
    !isDisabled(control) &&
    !control.closest(".disabled") &&
    isVisible(control);
  /** @type {Element | undefined} */
  let pager;
  let levels = 0;
  closest(
    source,
    (at) =>
      (pager = [saysNext, isNextNumber].flatMap((says) => controlsIn(at).filter(says)).find(leadsOn)) || ++levels > 4,
  );
  return pager ? describe(pager) : null;
}
