// Runs in the page's own world and in its workers, before their scripts. It holds what the debugger cannot: messages on
// sockets, forms that open a tab, requests that follow no redirect, and those of shared and service workers. Each waits
// for the broker's command. It also outlives the broker, and then stops the retries of a write that got no yes.

/** @typedef {"go" | "open" | "wait" | "drop"} Verdict */
/** @typedef {Verdict | "off" | "on" | "closing" | "released" | "redirected" | "withheld" | "approved"} Command */

/**
 * @param {string} name Of the binding by which it reports, and of the symbol under which it listens.
 * @param {number} maxBody
 */
export function holdWrites(name, maxBody) {
  /** With no command after this many ticks, the broker has gone. A busy page misses ticks, so it does not time out. */
  const [TICK_MS, TIMEOUT_TICKS] = [250, 8];
  /** How long a withheld write's address is watched, and how soon after a press a write is that press's own. */
  const [RETRIES_MS, AFTER_PRESS_MS] = [30_000, 1_000];
  const MAX_REFUSED = 100;
  const scope = /** @type {any} */ (globalThis);
  const isShared = Boolean(scope.SharedWorkerGlobalScope || scope.ServiceWorkerGlobalScope);
  // A page may replace these.
  const [now, parseUrl] = [performance.now.bind(performance), URL.parse];
  /** @type {((json: string) => void) | undefined} */
  let report;
  /** @type {Map<number, { go: () => void, drop: () => void, timer?: number, body?: unknown, isRetry?: boolean }>} */
  const held = new Map();
  let [count, lastPress, isAlone, isLeft, isClosing, isHidingRedirects] = [0, 0, false, false, false, false];
  /** When the broker last said that a write to each address waits or was dropped. @type {Map<string, number>} */
  const withheld = new Map();
  /** The bodies of writes that have waited here for a yes, and of their retries. @type {Set<unknown>} */
  const refusedBodies = new Set();
  /** The addresses whose answers have had no redirect but the broker's. */
  const released = new Set();

  /** @type {(command: Command, about?: any) => void} About a write's number, or an address. */
  function onCommand(command, about) {
    isAlone = false;
    if (command === "on") {
      report = scope[name] ?? binding;
      binding = report;
      delete scope[name];
    } else if (command === "off") {
      report = undefined;
      // Such a worker now serves the person, and cannot see their presses.
      if (isShared) withheld.clear();
    } else if (command === "closing") isClosing = true;
    else if (command === "withheld") withheld.set(about, now());
    else if (command === "approved") withheld.delete(about);
    else if (command === "released") hideRedirect(about);
    else if (command === "redirected") released.delete(about);
    const write = held.get(about);
    if (!write) return;
    clearInterval(write.timer);
    if (refusedBodies.size > MAX_REFUSED) refusedBodies.clear();
    // A heartbeat that is dropped only because its broker is leaving has been refused by nobody.
    if (write.body && (command === "wait" || (command === "drop" && write.isRetry))) refusedBodies.add(write.body);
    else if (command === "go" && !write.isRetry) refusedBodies.delete(write.body);
    if (command === "wait") return;
    held.delete(about);
    if (command === "drop") write.drop();
    else write.go();
  }

  /** @param {string} url */
  const absolute = (url) => parseUrl(url, scope.document?.baseURI ?? location.href)?.href ?? "";

  /** Of a socket's messages only the same one counts, so its heartbeat goes on. @type {(url: string, body: unknown) => boolean} */
  function mayBeRetry(url, body) {
    const since = withheld.size ? withheld.get(absolute(url).split(/[?#]/)[0]) : undefined;
    if (since === undefined || now() > since + RETRIES_MS) return false;
    const followsPress = lastPress > since && now() < lastPress + AFTER_PRESS_MS;
    return refusedBodies.has(body) || (!followsPress && !/^wss?:/.test(url));
  }

  /**
   * Of a write that is not ours to hold, the broker is only asked whether it is still there. If so, its debugger will judge.
   * @type {(facts: { url: string, body: unknown, [more: string]: unknown }, isOurs: boolean, go: () => void, drop: () => void) => void}
   */
  function hold(facts, isOurs, go, drop) {
    const [write, isRetry] = [report && isOurs ? facts : undefined, mayBeRetry(facts.url, facts.body)];
    if (!write && !isRetry) return go();
    const number = ++count;
    let ticks = isRetry && isAlone ? TIMEOUT_TICKS : 0;
    const giveUp = () => (onCommand(isRetry ? "drop" : "off", number), (isAlone = true));
    const timer = setInterval(() => ++ticks >= TIMEOUT_TICKS && giveUp(), TICK_MS);
    held.set(number, { go, drop, timer, body: facts.body, isRetry });
    binding?.(JSON.stringify({ number, write }));
  }

  /** A page that is told of a redirect would follow it, with a GET to the address of its write. @param {string} url */
  function hideRedirect(url) {
    released.add(url);
    if (isHidingRedirects) return;
    isHidingRedirects = true;
    const property = Object.getOwnPropertyDescriptor(Response.prototype, "redirected");
    wrap(property, "get", (get, response) => get.call(response) && !released.has(response.url));
    Object.defineProperty(Response.prototype, "redirected", { ...property });
  }

  /** @type {(owner: any, method: string, apply: (native: Function, self: any, args: any[]) => unknown) => void} */
  const wrap = (owner, method, apply) => void (owner && (owner[method] = new Proxy(owner[method], { apply })));

  /** A copy, since the page may use its buffer again. @param {any} data */
  const copyOf = (data) =>
    ArrayBuffer.isView(data)
      ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice()
      : data instanceof ArrayBuffer
        ? data.slice(0)
        : data;

  /** @param {any} data */
  function textOf(data) {
    if (data instanceof Blob || data instanceof FormData) return null;
    const isBinary = data instanceof ArrayBuffer || data instanceof Uint8Array;
    return (isBinary ? new TextDecoder().decode(data.slice(0, maxBody)) : String(data ?? ""))
      .slice(0, maxBody)
      .toWellFormed();
  }

  function holdMessages() {
    /** How many messages each socket has yet to send, and a `close` that waits for them. @type {WeakMap<WebSocket, { due: number, close?: () => void }>} */
    const backlogs = new WeakMap();
    wrap(WebSocket.prototype, "send", (send, socket, args) => {
      const isHeld = socket.readyState === WebSocket.OPEN && (report || withheld.size);
      if (!isHeld) return Reflect.apply(send, socket, args);
      const [data, backlog] = [copyOf(args[0]), backlogs.get(socket) ?? { due: 0 }];
      backlogs.set(socket, backlog);
      backlog.due++;
      const end = () => void (--backlog.due || backlog.close?.());
      const go = () => (socket.readyState === WebSocket.OPEN && send.call(socket, data), end());
      hold({ sender: "socket", url: socket.url, body: textOf(data) }, true, go, end);
    });
    wrap(WebSocket.prototype, "close", (close, socket, args) => {
      const backlog = backlogs.get(socket);
      if (!backlog?.due) return Reflect.apply(close, socket, args);
      backlog.close = () => Reflect.apply(close, socket, args);
    });
  }

  const couldWrite = (/** @type {unknown} */ method) => !/^(get|head|options)$/i.test(String(method ?? "get"));

  /** In a page, only those are ours that follow no redirect, by which the debugger releases a request. */
  function holdFetches() {
    /** @param {Request} request */
    async function factsOf(request) {
      const bytes = await request.clone().arrayBuffer();
      const [is_large, is_authorized] = [bytes.byteLength > maxBody, request.headers.has("authorization")];
      return { method: request.method, body: is_large ? null : textOf(bytes), is_large, is_authorized };
    }
    /** @type {(fetch: Function, input: any, init: any, isOurs: boolean) => Promise<Response>} */
    async function fetchOnceAllowed(fetch, input, init, isOurs) {
      const request = new Request(input, init);
      const { url, signal } = request;
      const facts = isOurs ? await factsOf(request) : { body: init?.body };
      signal.throwIfAborted();
      await new Promise((go, fail) => {
        signal.addEventListener("abort", () => fail(signal.reason));
        hold({ url, ...facts }, isOurs, /** @type {() => void} */ (go), () => fail(new TypeError("Failed to fetch")));
      });
      return fetch.call(scope, request);
    }
    wrap(scope, "fetch", (fetch, self, args) => {
      const [input, init] = args;
      // A keepalive request may outlive its page, so it cannot be held there.
      const { redirect = input?.redirect ?? "follow", keepalive = input?.keepalive } = init ?? {};
      const isOurs = Boolean(report) && (isShared || (redirect !== "follow" && !keepalive));
      const isRetry = () => !isLeft && mayBeRetry(input?.url ?? input, init?.body);
      const isHeld = couldWrite(init?.method ?? input?.method) && (isOurs || isRetry());
      return isHeld ? fetchOnceAllowed(fetch, input, init, isOurs) : Reflect.apply(fetch, self, args);
    });
  }

  function holdXmlRequests() {
    /** @type {WeakMap<XMLHttpRequest, { method: string, url: string, canWait: boolean }>} */
    const opened = new WeakMap();
    wrap(scope.XMLHttpRequest?.prototype, "open", (open, request, args) => {
      Reflect.apply(open, request, args);
      const [method, url] = [String(args[0]).toUpperCase(), absolute(args[1])];
      opened.set(request, { method, url, canWait: args.length < 3 || args[2] });
    });
    wrap(scope.XMLHttpRequest?.prototype, "abort", (abort, request) => (opened.delete(request), abort.call(request)));
    wrap(scope.XMLHttpRequest?.prototype, "send", (send, request, args) => {
      const facts = opened.get(request);
      const isHeld =
        facts && couldWrite(facts.method) && (isShared || (facts.canWait && mayBeRetry(facts.url, args[0])));
      if (!isHeld) return Reflect.apply(send, request, args);
      const [data, isWanted] = [copyOf(args[0]), () => opened.get(request) === facts];
      // A request for a malformed address ends with all the states and events of a network error.
      const fail = () => isWanted() && (request.open("GET", "data:"), send.call(request));
      hold({ ...facts, body: textOf(data) }, isShared, () => isWanted() && send.call(request, data), fail);
    });
  }

  /** Nothing can be drawn in a page while its navigation waits. So the broker cancels that, and on a yes it is made anew here. */
  function rememberNavigations() {
    let last = 0;
    /** The last two readings of a form. @type {FormDataEvent[]} */
    let readings = [];
    addEventListener("formdata", (event) => (readings = [...readings.slice(-1), event]), { capture: true });
    scope.navigation?.addEventListener("navigate", (/** @type {any} */ { destination, formData, sourceElement }) => {
      if (!report || destination.sameDocument) return;
      // The browser has read the form again for this event, and the page may have reset it since it was submitted.
      const [first, second] = readings.splice(0);
      const entries = formData && first && first.target === second?.target ? first.formData : formData;
      const form = sourceElement instanceof HTMLFormElement ? sourceElement : sourceElement?.form;
      const enctype = sourceElement?.getAttribute?.("formenctype") ?? form?.getAttribute?.("enctype");
      const attributes = { action: destination.url, target: "_self", enctype };
      const go = () => (entries ? post(form, entries, attributes) : location.assign(destination.url));
      held.delete(last);
      held.set((last = ++count), { go, drop() {} });
      report(JSON.stringify({ number: last, navigation: destination.url }));
    });
  }

  /** A new tab's first request leaves before a debugger can attach. */
  function holdFormsForNewTabs() {
    const submitted = new WeakSet();
    /** @type {(form: HTMLFormElement, submitter?: HTMLElement | null) => boolean} Returns whether it is held. */
    function holdForm(form, submitter) {
      const read = (/** @type {string} */ name) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name);
      const target = read("target") ?? document.querySelector("base[target]")?.getAttribute("target") ?? "";
      const isFrame = () =>
        scope.top !== scope || document.querySelector(`[name="${CSS.escape(target)}"]:is(iframe, frame)`);
      const isUnknown = !/^(|_self|_parent|_top)$/i.test(target) && target !== window.name && !isFrame();
      if (!report || !form.isConnected || !/^post$/i.test(read("method") ?? "")) return false;
      const popup = form.ownerDocument === document ? null : form.ownerDocument.defaultView;
      // Once the debugger has reached a pop-up, it holds that one's writes itself.
      if (popup ? Symbol.for(name) in popup : target.toLowerCase() !== "_blank" && !isUnknown) return false;
      // The browser makes one request of a form that is submitted twice in one go.
      if (submitted.has(form)) return true;
      submitted.add(form);
      setTimeout(() => submitted.delete(form));
      const [entries, url] = [new FormData(form, submitter), new URL(read("action") ?? "", document.baseURI).href];
      const texts = [...entries].map(([name, value]) => [name, typeof value === "string" ? value : value.name]);
      const facts = { sender: "navigation", method: "POST", url, body: textOf(new URLSearchParams(texts)) };
      const go = () => post(form, entries, { action: url, target, enctype: read("enctype") });
      hold(facts, true, go, () => {});
      return true;
    }
    /** @param {any} event */
    function onSubmit(event) {
      const isLast = event.cancelBubble || event.currentTarget === event.composedPath().at(-1);
      if (isLast && event.isTrusted && !event.defaultPrevented && holdForm(event.target, event.submitter))
        event.preventDefault();
    }
    /** A listener that is added now comes after all of the page's. @param {Event} event */
    function listenLast(event) {
      for (const place of event.composedPath()) {
        place.removeEventListener("submit", onSubmit);
        place.addEventListener("submit", onSubmit, { once: true });
      }
    }
    /** @param {EventTarget} root */
    const listenIn = (root) => root.addEventListener("submit", listenLast, { capture: true });
    /** @param {any} view The page's own window, or a blank pop-up that it can write into. */
    function watchForms({ HTMLFormElement: { prototype } }) {
      wrap(prototype, "submit", (submit, form) => void (holdForm(form) || submit.call(form)));
      wrap(prototype, "requestSubmit", (submit, form, args) => {
        if (form.getRootNode() !== document) listenIn(form.getRootNode());
        return Reflect.apply(submit, form, args);
      });
    }
    watchForms(scope);
    listenIn(scope);
    // A `submit` event does not leave its shadow root, but the click or the key that causes it does.
    for (const type of ["click", "keydown"]) {
      const listenInRoots = (/** @type {Event} */ event) =>
        event.composedPath().forEach((place) => place instanceof ShadowRoot && listenIn(place));
      addEventListener(type, listenInRoots, { capture: true });
    }
    wrap(scope, "open", (open, self, args) => {
      const popup = Reflect.apply(open, self, args);
      try {
        if (popup?.opener === scope && /^(about:blank)?$/.test(args[0] ?? "")) watchForms(popup);
      } catch {
        // The name was that of an open window of another origin.
      }
      return popup;
    });
  }

  /** @type {(original: Element | undefined, entries: FormData, attributes: Record<string, string | null>) => void} */
  function post(original, entries, attributes) {
    const home = original?.ownerDocument ?? document;
    const form = home.createElement("form");
    const inherited = ["accept-charset", "rel"].map((name) => [name, original?.getAttribute?.(name)]);
    for (const [name, value] of [...inherited, ...Object.entries({ ...attributes, method: "post" })])
      if (name && value) form.setAttribute(name, value);
    form.addEventListener("formdata", (event) => {
      event.stopPropagation();
      for (const [name, value] of entries) event.formData.append(name, value);
    });
    home.documentElement.append(form);
    submitForm.call(form);
    form.remove();
  }

  const submitForm = scope.HTMLFormElement?.prototype.submit;
  /** @type {typeof report} */
  let binding;
  // A second debugger session finds this script installed already.
  if (scope[Symbol.for(name)] || !scope[name]) return scope[Symbol.for(name)]?.("on");
  Object.defineProperty(scope, Symbol.for(name), { value: onCommand });
  onCommand("on");
  if (scope.WebSocket) holdMessages();
  holdFetches();
  holdXmlRequests();
  if (!scope.document) return;
  // By this the engine tells this script's listeners from the page's.
  addEventListener("pillion-own-script", () => {});
  for (const type of ["pointerdown", "pointerup", "keydown", "input"])
    addEventListener(type, (event) => event.isTrusted && (lastPress = now()), { capture: true });
  for (const type of ["pagehide", "pageshow"])
    addEventListener(type, () => (isLeft = type === "pagehide"), { capture: true });
  // What a page sends as it closes is seen by no debugger.
  for (const type of ["pagehide", "visibilitychange"])
    addEventListener(type, (event) => isClosing && event.stopImmediatePropagation(), { capture: true });
  holdFormsForNewTabs();
  if (scope.top === scope) rememberNavigations();
}
