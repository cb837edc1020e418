// A select's list is a window of Firefox's own. BiDi can neither reach nor close it, and while it is open the page gets no
// click. So only a person's own hand opens it.

export function suppressSelectPopups() {
  let isExpected = false;

  /** @param {Event} event */
  function keepShut(event) {
    const select = event.composedPath().find((target) => target instanceof HTMLSelectElement);
    if (!isExpected || !event.isTrusted || !select || select.multiple || select.size > 1) return;
    if (getComputedStyle(select).appearance === "base-select") return;
    event.preventDefault();
    select.focus();
  }
  addEventListener("pointerdown", (event) => (isExpected ||= event.twist !== 0), true);
  for (const type of ["mousedown", "keydown"]) addEventListener(type, keepShut, true);
  for (const type of ["pointerup", "dragend", "keyup"]) addEventListener(type, () => (isExpected = false), true);

  return {
    /** The next press is the operator's, or the next key is one that opens a list. */
    keepListShut: () => void (isExpected = true),
  };
}
