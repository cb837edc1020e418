// A form's field hides the form's property of the same name: with `<input name="parentNode">`, `form.parentNode` is that
// input. So `build.rs` renames the properties that we read from any element, and this gives each its second name.

/**
 * @param {string[]} names
 * @param {string} suffix
 */
export function addAliases(names, suffix) {
  const nodeTypes = [Node, Element, HTMLElement, Document, DocumentFragment, CharacterData, Text];
  const types = [...nodeTypes, Range, DOMTokenList, MediaQueryList];
  for (const name of names) {
    for (const { prototype } of types) {
      const property = Object.getOwnPropertyDescriptor(prototype, name);
      if (property) Object.defineProperty(prototype, name + suffix, property);
    }
    // Any other object may have a property of such a name too.
    Object.defineProperty(Object.prototype, name + suffix, {
      configurable: true,
      get() {
        return this[name];
      },
      set(value) {
        this[name] = value;
      },
    });
  }
}
