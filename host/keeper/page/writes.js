// Runs in the page's own world and in its workers, before their scripts. It holds what the debugger cannot: messages on
// sockets, and the requests of shared and service workers. Each waits for the keeper's word.

/** @typedef {"go" | "wait" | "drop" | "off" | "on" | "closing"} Word */

/**
 * @param {string} name Of the binding by which it reports, and of the symbol under which it listens.
 * @param {number} maxBody
 */
function holdWrites(name, maxBody) {
  /** With no word after this many ticks, the keeper has gone. A page that is busy misses its ticks, and so loses no time. */
  const [TICK_MS, PATIENCE_TICKS] = [250, 8];
  const scope = /** @type {any} */ (globalThis);
  /** @type {((json: string) => void) | undefined} */
  let report;
  /** @type {Map<number, { go: () => void, drop: () => void, timer?: number }>} */
  const held = new Map();
  let [count, isClosing] = [0, false];

  /** @type {(word: Word, number?: number) => void} */
  function hear(word, number = 0) {
    if (word === "on") {
      report = scope[name] ?? binding;
      binding = report;
      delete scope[name];
    } else if (word === "off") report = undefined;
    else if (word === "closing") isClosing = true;
    const write = held.get(number);
    if (!write) return;
    clearInterval(write.timer);
    if (word === "wait") return;
    held.delete(number);
    if (word === "drop") write.drop();
    else write.go();
  }

  /** @type {(facts: object, go: () => void, drop: () => void) => void} */
  function hold(facts, go, drop) {
    if (!report) return go();
    const number = ++count;
    let ticks = 0;
    held.set(number, { go, drop, timer: setInterval(() => ++ticks >= PATIENCE_TICKS && hear("off", number), TICK_MS) });
    report(JSON.stringify({ number, write: facts }));
  }

  /** What a page sends as it closes is seen by no debugger. */
  function silenceLastWords() {
    for (const type of ["pagehide", "visibilitychange"])
      addEventListener(type, (event) => isClosing && event.stopImmediatePropagation(), { capture: true });
  }

  /** @type {(owner: any, method: string, apply: (native: Function, self: any, args: any[]) => unknown) => void} */
  const wrap = (owner, method, apply) => void (owner && (owner[method] = new Proxy(owner[method], { apply })));

  /** A copy, since the page may use its buffer again. @param {any} data */
  const kept = (data) =>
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
    /** How many messages each socket has yet to send, and its wish to close after them. @type {WeakMap<WebSocket, { due: number, close?: () => void }>} */
    const backlogs = new WeakMap();
    wrap(WebSocket.prototype, "send", (send, socket, args) => {
      if (!report || socket.readyState !== WebSocket.OPEN) return Reflect.apply(send, socket, args);
      const [data, backlog] = [kept(args[0]), backlogs.get(socket) ?? { due: 0 }];
      backlogs.set(socket, backlog);
      backlog.due++;
      const end = () => void (--backlog.due || backlog.close?.());
      const go = () => (socket.readyState === WebSocket.OPEN && send.call(socket, data), end());
      hold({ sender: "socket", url: socket.url, body: textOf(data) }, go, end);
    });
    wrap(WebSocket.prototype, "close", (close, socket, args) => {
      const backlog = backlogs.get(socket);
      if (!backlog?.due) return Reflect.apply(close, socket, args);
      backlog.close = () => Reflect.apply(close, socket, args);
    });
  }

  function holdRequests() {
    const couldWrite = (/** @type {unknown} */ method) => !/^(get|head|options)$/i.test(String(method ?? "get"));
    wrap(scope, "fetch", async (fetch, self, [input, init]) => {
      if (!report || !couldWrite(init?.method ?? input?.method)) return fetch.call(self, input, init);
      const request = new Request(input, init);
      const { method, url, headers } = request;
      const body = textOf(await request.clone().arrayBuffer());
      await new Promise((go, fail) =>
        hold(
          { method, url, body, is_authorized: headers.has("authorization") },
          () => go(undefined),
          () => fail(new TypeError("Failed to fetch")),
        ),
      );
      return fetch.call(self, request);
    });
    /** @type {WeakMap<XMLHttpRequest, { method: string, url: string }>} */
    const opened = new WeakMap();
    wrap(scope.XMLHttpRequest?.prototype, "open", (open, request, args) => {
      Reflect.apply(open, request, args);
      opened.set(request, { method: String(args[0]).toUpperCase(), url: new URL(args[1], location.href).href });
    });
    wrap(scope.XMLHttpRequest?.prototype, "send", (send, request, args) => {
      const [facts, data] = [opened.get(request), kept(args[0])];
      if (!couldWrite(facts?.method)) return Reflect.apply(send, request, args);
      const fail = () => request.dispatchEvent(new ProgressEvent("error"));
      hold({ ...facts, body: textOf(data) }, () => send.call(request, data), fail);
    });
  }

  /** Nothing can be drawn in a page while its navigation waits. So the keeper cancels that, and on a yes it is made anew here. */
  function rememberNavigations() {
    let last = 0;
    scope.navigation?.addEventListener("navigate", (/** @type {any} */ { destination, formData, sourceElement }) => {
      if (!report || destination.sameDocument) return;
      const enctype = sourceElement?.getAttribute?.("formenctype") ?? (sourceElement?.form ?? sourceElement)?.enctype;
      const go = () => (formData ? post(destination.url, formData, enctype) : location.assign(destination.url));
      held.delete(last);
      held.set((last = ++count), { go, drop() {} });
      report(JSON.stringify({ number: last, navigation: destination.url }));
    });
  }

  /** @type {(action: string, entries: FormData, enctype: unknown) => void} */
  function post(action, entries, enctype) {
    const form = Object.assign(document.createElement("form"), { action, method: "post", target: "_self" });
    if (typeof enctype === "string") form.enctype = enctype;
    form.addEventListener("formdata", (event) => {
      event.stopPropagation();
      for (const [name, value] of entries) event.formData.append(name, value);
    });
    document.documentElement.append(form);
    form.submit();
  }

  /** @type {typeof report} */
  let binding;
  // A second debugger session finds it at work.
  if (scope[Symbol.for(name)] || !scope[name]) return scope[Symbol.for(name)]?.("on");
  Object.defineProperty(scope, Symbol.for(name), { value: hear });
  hear("on");
  if (scope.WebSocket) holdMessages();
  if (scope.SharedWorkerGlobalScope || scope.ServiceWorkerGlobalScope) holdRequests();
  if (scope.document) silenceLastWords();
  if (scope.top === scope) rememberNavigations();
}
