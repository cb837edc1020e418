// Tells `announced.rs` of each request that the page's scripts begin, since Firefox can take a while to report it.

/** @param {Send} send */
export function announceRequests(send) {
  /** A page never learns that a beacon has ended, or that it was blocked. A beacon is small, and so is reported soon. */
  const BEACON_MS = 500;
  const [{ apply }, { stringify }, { parse }, { then }] = [Reflect, JSON, URL, Promise.prototype];
  const [later, listen] = [setTimeout.bind(window), EventTarget.prototype.addEventListener];
  let count = 0;

  /**
   * Returns the function to call once the request has ended.
   * @param {() => unknown[]} describe Gives its method and address. It reads the page's values, and so may throw.
   */
  function announce(describe) {
    const number = ++count;
    try {
      const [method, address] = describe();
      const url = parse(`${address}`, document.baseURI);
      if (url?.protocol !== "http:" && url?.protocol !== "https:") return () => {};
      // Only strings are encoded, since a page's own `toJSON` could turn an object into another report.
      const facts = `"number":${number},"method":${stringify(`${method}`)},"url":${stringify(`${url.href}`)}`;
      send(`{"request_begun":{${facts}}}`);
      return () => send(`{"request_ended":${number}}`);
    } catch {
      return () => {};
    }
  }

  window.fetch = new Proxy(fetch, {
    apply(native, self, args) {
      const ended = announce(() => {
        const { method, url } = args[0] instanceof Request ? args[0] : { method: "GET", url: args[0] };
        return [args[1]?.method ?? method, url];
      });
      // The page gets the derived promise, so that a failure which it does not handle still counts as such.
      return apply(then, apply(native, self, args), [
        (/** @type {Response} */ response) => (ended(), response),
        (/** @type {unknown} */ error) => {
          ended();
          throw error;
        },
      ]);
    },
  });

  /** The arguments with which each was opened. @type {WeakMap<XMLHttpRequest, unknown[]>} */
  const opened = new WeakMap();
  XMLHttpRequest.prototype.open = new Proxy(XMLHttpRequest.prototype.open, {
    apply(native, self, args) {
      apply(native, self, args);
      opened.set(self, args);
    },
  });
  XMLHttpRequest.prototype.send = new Proxy(XMLHttpRequest.prototype.send, {
    apply(native, self, args) {
      const ended = announce(() => opened.get(self) ?? []);
      try {
        apply(listen, self, ["loadend", ended, { once: true }]);
        apply(native, self, args);
      } catch (error) {
        ended();
        throw error;
      }
    },
  });

  if (!("sendBeacon" in Navigator.prototype)) return;
  Navigator.prototype.sendBeacon = new Proxy(Navigator.prototype.sendBeacon, {
    apply(native, self, args) {
      const ended = announce(() => ["POST", args[0]]);
      later(ended, BEACON_MS);
      return apply(native, self, args);
    },
  });
}
