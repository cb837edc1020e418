// Runs in the page's own world, before its scripts. Where a person can see the tab, each use of `print` or
// `navigator.clipboard` first asks the guard, which cancels the question while the agent has the tab. With no guard there,
// the browser's own method runs.

/**
 * The print dialog would block the page, on a screen that is not the agent's.
 * @param {boolean} isWatched
 */
function wrapPrint(isWatched) {
  const [dispatch, listen, Question] = [dispatchEvent.bind(window), addEventListener.bind(window), Event];
  // By this the engine sees that the browser lists a window's listeners.
  listen("pillion-own-script", () => {});
  const tellCollector = (/** @type {Event} */ event) => event.preventDefault();
  window.print = new Proxy(print, {
    apply(native, self, args) {
      if (isWatched && dispatch(new Question("pillion-print", { cancelable: true }))) Reflect.apply(native, self, args);
      // Each snapshot asks by this event whether the page has wanted to print.
      else listen("pillion-printed", tellCollector, { once: true });
    },
  });
}

function wrapClipboard() {
  const [dispatch, Question] = [dispatchEvent.bind(window), Event];
  // A page that is not served securely has no such API.
  if (typeof Clipboard === "undefined") return;
  /** @type {(names: (keyof Clipboard)[], question: string, instead: () => Promise<void>) => void} */
  const wrap = (names, question, instead) => {
    for (const name of names) {
      /** @type {ProxyHandler<Function>} */
      const handler = {
        apply: (native, self, args) =>
          dispatch(new Question(question, { cancelable: true })) ? Reflect.apply(native, self, args) : instead(),
      };
      Object.assign(Clipboard.prototype, { [name]: new Proxy(Clipboard.prototype[name], handler) });
    }
  };
  wrap(["write", "writeText"], "pillion-clipboard-write", () => Promise.resolve());
  wrap(["read", "readText"], "pillion-clipboard-read", () =>
    Promise.reject(new DOMException("Read permission denied.", "NotAllowedError")),
  );
}

/** @param {boolean} isWatched */
export function wrapBrowserApi(isWatched) {
  wrapPrint(isWatched);
  if (isWatched) wrapClipboard();
}
