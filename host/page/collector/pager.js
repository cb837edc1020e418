// The control that leads to more of a table or list.

const NEXT_PAGE =
  /^\W*(next( page)?|go to next page|(load|show) more|siguiente|suivante?|weiter|próxim[ao]|下一页|次へ)\W*$|^[›»>]$/i;

/** @param {Element} control */
function saysNext(control) {
  if (control.matches("[rel=next]") || NEXT_PAGE.test(nameOf(control))) return true;
  const number = Number(control.textContent);
  const pages = number > 1 ? control.closest("nav, ul, ol, [class*=pag]") : null;
  const current = pages?.querySelector("[aria-current=page], [aria-current=true], .active, .current");
  return parseInt(current?.textContent ?? "") === number - 1;
}

/** @param {Element} element */
function nextControlsIn(element) {
  return [element, ...element.querySelectorAll("a, button")]
    .slice(-60)
    .filter((at) => at.matches("a, button") && saysNext(at));
}

/**
 * Leaves out a last row that holds the pager and no data.
 * @param {Element[]} rows
 */
function withoutPager(rows) {
  const [before, last] = rows.slice(-2);
  const [control] = last && !nextControlsIn(before).length ? nextControlsIn(last) : [];
  if (!control) return rows;
  const texts = roleOf(last) === "row" ? cellsOf(last).filter((cell) => cell.textContent?.trim()) : undefined;
  const isAlone = texts ? texts.every((cell) => holds(cell, control)) : ownText(last) === ownText(control);
  return isAlone ? rows.slice(0, -1) : rows;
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
  closest(source, (at) => (pager = nextControlsIn(at).find(leadsOn)) || ++levels > 4);
  return pager ? describe(pager) : null;
}
