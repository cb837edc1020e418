// Runs in the page's own world, on a file input that is about to be given files.

/**
 * Gives a function that counts the input's files. Many pages empty it as soon as it changes, so it counts at `input`.
 * @this {HTMLInputElement}
 */
export function countFiles() {
  /** @type {number | undefined} */
  let count;
  this.addEventListener("input", () => (count = this.files?.length), { capture: true, once: true });
  return () => count ?? this.files?.length;
}
