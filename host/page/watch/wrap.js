// Replaces a method of the browser's for the length of one action.

/**
 * Returns the function that puts the method back, unless the page has replaced it in turn.
 * @param {any} owner
 * @param {string} name
 * @param {(native: Function, self: any, args: any[]) => unknown} apply
 */
export function wrapMethod(owner, name, apply) {
  const native = owner?.[name];
  if (typeof native !== "function") return () => {};
  const wrapper = new Proxy(native, { apply });
  // A page may have frozen the owner.
  Reflect.set(owner, name, wrapper);
  return () => void (owner[name] === wrapper && (owner[name] = native));
}
