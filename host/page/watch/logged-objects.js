// Runs in the page's own world, on the objects that the page has written to the console. It calls no getter.

/**
 * Their contents to a bound, as JSON text.
 * @param {unknown[]} objects
 */
export function contentsOf(objects) {
  const [MAX_DEPTH, MAX_MEMBERS, MAX_TEXT_CHARS] = [5, 20, 2000];
  let room = 300;

  /** @type {(value: any, path: unknown[]) => unknown} */
  function copy(value, path) {
    room--;
    if (typeof value === "string") return value.length > MAX_TEXT_CHARS ? "(a long text)" : value.toWellFormed();
    if (typeof value === "function") return "function";
    if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
    if (typeof value !== "object" || value instanceof Error || value instanceof RegExp) return String(value);
    if (value instanceof Date) return value.toJSON();
    if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
    if (path.includes(value)) return "(circular)";
    if (path.length >= MAX_DEPTH || room < 0) return "…";
    const isList = Array.isArray(value) || ArrayBuffer.isView(value) || value instanceof Set;
    const collection = /** @type {{ entries?: () => Iterable<[unknown, unknown]> }} */ (value);
    const entries = isList || value instanceof Map ? (collection.entries?.() ?? []) : ownMembers(value);
    /** @type {[string, unknown][]} */
    const members = [];
    for (const [key, member] of entries) {
      const isCut = members.length === MAX_MEMBERS || room < 0;
      members.push(isCut ? ["…", "…"] : [String(key), copy(member, [...path, value])]);
      if (isCut) break;
    }
    if (isList) return members.map(([, member]) => member);
    const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
    return members.length || tag === "Object" ? Object.fromEntries(members) : tag;
  }

  /** @param {object} object */
  function* ownMembers(object) {
    for (const key of Object.keys(object)) {
      const property = Object.getOwnPropertyDescriptor(object, key);
      yield [key, property?.get ? "(getter)" : property?.value];
    }
  }

  return JSON.stringify(objects.map((object) => copy(object, [])));
}
