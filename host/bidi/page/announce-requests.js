// Tells `announced.rs` of each request that the page begins, since Firefox can take a while to report it.

/** @param {Send} send */
export function announceRequests(send) {
  /** A page never learns that a beacon has ended, or that it was blocked. A beacon is small, and so is reported soon. */
  const BEACON_MS = 300;
  const [{ apply }, { stringify }, { parse }, { then }] = [Reflect, JSON, URL, Promise.prototype];
  const [later, listen, attribute] = [
    setTimeout.bind(window),
    EventTarget.prototype.addEventListener,
    Element.prototype.getAttribute,
  ];
  let count = 0;

  /**
   * A request's method and address as members of a JSON object, or "" if it goes to no server. Only strings are encoded,
   * since a page's own `toJSON` could turn an object into another report.
   * @param {() => unknown[] | undefined} read Gives the two. It reads the page's values, and so may throw.
   */
  function factsOf(read) {
    try {
      const [method, address] = read() ?? [];
      const url = method ? parse(`${address}`, document.baseURI) : null;
      if (url?.protocol !== "http:" && url?.protocol !== "https:") return "";
      return `"method":${stringify(`${method}`)},"url":${stringify(`${url.href}`)}`;
    } catch {
      return "";
    }
  }

  /**
   * Returns the function to call once the request has ended.
   * @param {string | undefined} facts
   */
  function announce(facts) {
    if (!facts) return () => {};
    const number = ++count;
    send(`{"request_begun":{"number":${number},${facts}}}`);
    return () => send(`{"request_ended":${number}}`);
  }

  // A page may borrow `fetch` or `sendBeacon` from a frame that it then removes. No promise or timer runs there any more.
  window.fetch = new Proxy(fetch, {
    apply(native, self, args) {
      if ((self ?? window) !== window) return apply(native, self, args);
      const read = () => {
        const { method, url } = args[0] instanceof Request ? args[0] : { method: "GET", url: args[0] };
        return [args[1]?.method ?? method, url];
      };
      const ended = announce(factsOf(read));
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

  if ("sendBeacon" in Navigator.prototype) {
    const own = navigator;
    Navigator.prototype.sendBeacon = new Proxy(Navigator.prototype.sendBeacon, {
      apply(native, self, args) {
        if (self === own) later(announce(factsOf(() => ["POST", args[0]])), BEACON_MS);
        return apply(native, self, args);
      },
    });
  }

  /** @type {WeakMap<XMLHttpRequest, string>} */
  const opened = new WeakMap();
  XMLHttpRequest.prototype.open = new Proxy(XMLHttpRequest.prototype.open, {
    apply(native, self, args) {
      const facts = factsOf(() => args);
      apply(native, self, args);
      opened.set(self, facts);
    },
  });
  XMLHttpRequest.prototype.send = new Proxy(XMLHttpRequest.prototype.send, {
    apply(native, self, args) {
      const ended = announce(opened.get(self));
      try {
        apply(listen, self, ["loadend", ended, { once: true }]);
        apply(native, self, args);
      } catch (error) {
        ended();
        throw error;
      }
    },
  });

  /**
   * Settling waits for a navigation of the form's own frame, but not for that of a frame which the form names.
   * @param {unknown} form
   * @param {Element | null} [button]
   */
  function announceForm(form, button) {
    const read = () => {
      const [method, action, target] = ["method", "action", "target"].map(
        (name) => button?.getAttribute(`form${name}`) ?? apply(attribute, form, [name]),
      );
      const isToFrame = [...document.getElementsByName(target ?? "")].some((it) => it.matches("iframe, frame"));
      return isToFrame ? [method ?? "GET", action || location.href] : undefined;
    };
    announce(factsOf(read));
  }
  addEventListener("submit", (event) => {
    if (event.isTrusted && !event.defaultPrevented) announceForm(event.target, event.submitter);
  });
  HTMLFormElement.prototype.submit = new Proxy(HTMLFormElement.prototype.submit, {
    apply: (native, self, args) => (announceForm(self), apply(native, self, args)),
  });
}
