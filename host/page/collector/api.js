// The one object that the engine holds. Rust calls its methods by name, with JSON both ways.

import { withListeners } from "./dom/listeners.js";
import { isTakenOver, yieldToPerson } from "./dom/timing.js";
import { byId, closedRoots } from "./dom/tree.js";
import * as collectorMethods from "./methods.js";

export function makeCollector() {
  /**
   * Makes several calls for the price of one command. Gives the results of the others, and that of the last.
   * @param {[string, unknown[]][]} others
   * @param {string} method
   * @param {unknown[]} args
   */
  async function afterOthers(others, method, args) {
    const results = others.map(([other, itsArgs]) => methods[other](...itsArgs));
    return [results, await methods[method](...args)];
  }

  /** @type {Record<string, (...args: any[]) => unknown>} */
  const methods = { ...collectorMethods, afterOthers, origin: () => origin, readyState: () => document.readyState };
  return {
    /** @type {(method: string, args: string) => Promise<string>} */
    call: async (method, args) => {
      if (isTakenOver()) await yieldToPerson();
      const json = JSON.stringify((await methods[method](...JSON.parse(args))) ?? null);
      // Only half a surrogate pair is ever written as such an escape.
      return json.replace(/\\\\|\\ud[89a-f]\w\w/g, (escape) => (escape.length > 2 ? "\ufffd" : escape));
    },

    element: byId,

    /**
     * Takes what only the engine can find: closed shadow roots, and elements with pointer listeners.
     * @param {Node[]} nodes
     */
    learn(...nodes) {
      for (const node of nodes) {
        if (node instanceof ShadowRoot) closedRoots.set(node.host, node);
        else if (node instanceof Element) withListeners.add(node);
      }
    },
  };
}
