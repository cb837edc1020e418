// Finds the way to a day in an open calendar.

const DAY_CELLS = "[aria-label], [title], [data-date], [data-day], td[data-year]";

/**
 * The day that a calendar's cell stands for, as year, month and day.
 * @param {Element} cell
 * @param {string[][]} monthNames
 * @returns {number[] | undefined}
 */
function dayOfCell(cell, monthNames) {
  const day = Number(cell.textContent?.trim() || NaN);
  if (!(day >= 1 && day <= 31)) return undefined;
  if (cell.matches("[data-year][data-month]"))
    return [Number(cell.getAttribute("data-year")), Number(cell.getAttribute("data-month")) + 1, day];
  const text = ["aria-label", "title", "data-date", "data-day"]
    .map((name) => cell.getAttribute(name) ?? "")
    .join(" ")
    .toLowerCase();
  const iso = /\b(\d{4})-(\d\d)-\d\d/.exec(text);
  if (iso) return [Number(iso[1]), Number(iso[2]), day];
  const words = text.split(/[^\p{L}\d]+/u);
  const named = monthNames.flatMap((names, at) =>
    names.some((name) => name.length > 2 && words.includes(name.toLowerCase())) ? at + 1 : [],
  );
  const year = words.find((word) => /^\d{4}$/.test(word));
  return year && named.length === 1 ? [Number(year), named[0], day] : undefined;
}

/**
 * What to do next for a date: press its cell, give the year, or turn a page. Null means that no calendar is open.
 * @param {{ year: number, month: number, day: number }} date
 * @param {string[][]} monthNames
 */
function calendarStep({ year, month, day }, monthNames) {
  const cells = allElements()
    .filter((cell) => cell.matches(DAY_CELLS))
    .flatMap((cell) => {
      const date = dayOfCell(cell, monthNames);
      return date && isVisible(cell) ? { cell, date } : [];
    });
  if (cells.length < 28) return null;
  const wanted = cells.filter(({ date }) => `${date}` === `${[year, month, day]}`).map(({ cell }) => cell);
  if (wanted.length) return { day: describe(wanted[0].querySelector("a, button") ?? wanted[0]) };
  const { cell, date: shown } = cells[14];
  const way =
    (year - shown[0]) * 12 + month - shown[1] < 0
      ? /prev|zurück|précédent|anterior/i
      : /next|weiter|suivant|siguiente/i;
  const turns = (/** @type {Element} */ at) => {
    const words = ["class", "aria-label", "title"].map((name) => at.getAttribute(name)).join(" ");
    return (
      way.test(words) &&
      !/year|day/i.test(words) &&
      !/\d/.test(at.textContent ?? "") &&
      !submitsForm(at) &&
      isVisible(at)
    );
  };
  // Beyond the calendar's own layer, "Next" is the form's.
  const layer = closest(cell, (at) => /absolute|fixed/.test(getComputedStyle(at).position));
  const inside = layer ? allElements(layer) : [];
  const yearBox = inside.find((at) => at.matches("input, select") && rawValueOf(at) === `${shown[0]}` && isVisible(at));
  if (yearBox && shown[0] !== year) return { year: describe(yearBox) };
  const turner = inside.find(turns);
  return turner ? { turn: describe(turner) } : null;
}
