// What the browser knows and offers, whatever the page.

export function hasWebMcp() {
  return "modelContext" in document;
}

/**
 * The proper name of a time zone, or `null` for an unknown one and for a bare offset.
 * @param {string} name
 */
export function timeZoneNamed(name) {
  try {
    const { timeZone } = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions();
    return /^[+-]/.test(timeZone) ? null : timeZone;
  } catch {
    return null;
  }
}
