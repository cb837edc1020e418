// Smooth scrolling that an action starts by a script.

import { wrapMethod } from "./wrap.js";

/**
 * Returns the function that ends the watch.
 * @param {() => void} onGlide
 */
export function watchScrolling(onGlide) {
  /** @type {(native: Function, self: any, args: any[]) => unknown} */
  const apply = (native, self, args) => {
    const scroller = self instanceof Element && native.name !== "scrollIntoView" ? self : document.documentElement;
    if ((args[0]?.behavior ?? getComputedStyle(scroller).scrollBehavior) === "smooth") onGlide();
    return Reflect.apply(native, self, args);
  };
  const names = ["scroll", "scrollTo", "scrollBy", "scrollIntoView"];
  const restorers = [window, Element.prototype].flatMap((owner) => names.map((name) => wrapMethod(owner, name, apply)));
  return () => restorers.forEach((restore) => restore());
}
