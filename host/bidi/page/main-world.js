// Runs in the page's own world, before its scripts.

import { announceRequests } from "./announce-requests.js";

/** A policy outlasts its element, and counts only in the head of an HTML root. The page may have none yet, or never. */
function forbidObjects() {
  const [html, head, meta] = ["html", "head", "meta"].map((tag) =>
    document.createElementNS("http://www.w3.org/1999/xhtml", tag),
  );
  meta.setAttribute("http-equiv", "Content-Security-Policy");
  meta.setAttribute("content", "object-src 'none'");
  if (document.head) return document.head.appendChild(meta).remove();
  const own = document.documentElement;
  html.appendChild(head).append(meta);
  own?.remove();
  document.appendChild(html).remove();
  if (own) document.append(own);
}

/** A beacon becomes a request that ends with its page, and a page is not told that it goes. */
function suppressUnloadRequests() {
  const post = fetch.bind(window);
  Navigator.prototype.sendBeacon = (/** @type {string | URL} */ url, /** @type {BodyInit=} */ body) => {
    post(url, { method: "POST", body, credentials: "include" }).catch(() => {});
    return true;
  };
  const stop = Function.prototype.call.bind(Event.prototype.stopImmediatePropagation);
  for (const type of ["pagehide", "unload", "visibilitychange"]) addEventListener(type, stop, true);
}

/** @param {Send} send */
export function startInside(send) {
  announceRequests(send);
  // Beacons are switched off where some origin is blocked, since BiDi does not see the requests of a page that has gone.
  if (!("sendBeacon" in Navigator.prototype)) suppressUnloadRequests();
  // Firefox tells of the request of an `object` or `embed` only after it has left.
  forbidObjects();
  // BiDi does not see the requests of these workers, so the origin rules would not hold for them.
  Reflect.deleteProperty(window, "SharedWorker");
  Reflect.deleteProperty(Navigator.prototype, "serviceWorker");

  const [{ apply, get }, listen] = [Reflect, EventTarget.prototype.addEventListener];
  const PRESSES = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
  const MAX_WAITING = 20_000;
  /** The kinds of event that each element listens for. @type {WeakMap<Element, Set<string>>} */
  const kinds = new WeakMap();
  /** The elements that listen for a press, and that Rust has not yet taken. @type {WeakRef<Element>[]} */
  let waiting = [];

  /** @type {(element: unknown, type: unknown) => void} */
  function note(element, type) {
    if (!(element instanceof Element) || typeof type !== "string") return;
    const known = kinds.get(element) ?? new Set();
    if (PRESSES.includes(type) && !PRESSES.some((press) => known.has(press)) && waiting.length < MAX_WAITING)
      waiting.push(new WeakRef(element));
    kinds.set(element, known.add(type));
  }

  /** Each element that has begun to listen for a press, followed by the kinds of event that it listens for. */
  function takeListeners() {
    for (const element of document.querySelectorAll(PRESSES.map((type) => `[on${type}]`).join()))
      note(element, "click");
    const elements = waiting.flatMap((weak) => weak.deref() ?? []);
    waiting = elements.flatMap((element) => (element.isConnected ? [] : new WeakRef(element)));
    return elements.flatMap((element) =>
      element.isConnected ? [element, [...(kinds.get(element) ?? [])].join(" ")] : [],
    );
  }

  /**
   * Wraps a function, so that `onCall` runs before each call.
   * @template {Function} F
   * @param {F} native
   * @param {(self: unknown, args: unknown[]) => void} onCall
   * @returns {F}
   */
  const observed = (native, onCall) =>
    new Proxy(native, {
      apply: (_, self, args) => (onCall(self, args), apply(native, self, args)),
      get: (_, key) => (key === Symbol.for("pillion") ? takeListeners : get(native, key)),
    });

  EventTarget.prototype.addEventListener = observed(EventTarget.prototype.addEventListener, (self, [type]) =>
    note(self, type),
  );
  for (const type of PRESSES) {
    const { set } = Object.getOwnPropertyDescriptor(HTMLElement.prototype, `on${type}`) ?? {};
    if (set)
      Object.defineProperty(HTMLElement.prototype, `on${type}`, {
        set: observed(set, (self, [handler]) => handler && note(self, type)),
      });
  }

  // Firefox cannot say whether the pill is covered, so the pill must hear of all that could cover it, and rise above that.
  // A page that has replaced these built-ins is heard all the same.
  const [layer, dispatch] = [new Event("pillionlayer"), dispatchEvent.bind(window)];
  const later = queueMicrotask.bind(window);
  const announce = () => later(() => dispatch(layer));
  HTMLElement.prototype.showPopover = observed(HTMLElement.prototype.showPopover, announce);
  HTMLElement.prototype.togglePopover = observed(HTMLElement.prototype.togglePopover, announce);
  HTMLDialogElement.prototype.showModal = observed(HTMLDialogElement.prototype.showModal, announce);
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(native, self, args) {
      const root = apply(native, self, args);
      apply(listen, root, ["beforetoggle", announce, true]);
      return root;
    },
  });

  // A batch must know that a row may have been submitted this way.
  WebSocket.prototype.send = observed(WebSocket.prototype.send, () => send('"sent_on_socket"'));
}
