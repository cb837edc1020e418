// Runs in the page's own world, where its timers are. For the length of one action it wraps them, to learn which
// short ones the action started. A page that tampers with this can change only how long a reply waits.

import { pickedComponent } from "./components.js";
import { firefoxPdf } from "./firefox-pdf.js";
import { watchPdfBlobs } from "./pdf-blobs.js";
import { watchPrompts } from "./prompts.js";
import { watchScrolling } from "./scrolling.js";
import { watchWorkers } from "./workers.js";

export function makeWatch() {
  const SHORT_MS = 500;
  const GLIDE_START_MS = 80;
  /** If no one ends the watch, it ends itself. */
  const LIFETIME_MS = 15000;
  const scriptless = matchMedia("(scripting: none)").matches;

  /** The call sites of timers that re-arm themselves. They were not started by an action. @type {Set<string>} */
  const repeatingSites = new Set();
  /** @type {{ quiet: () => Promise<object>, end: () => void } | undefined} */
  let watch;

  function begin() {
    watch?.end();
    const native = { setTimeout, clearTimeout, requestAnimationFrame, cancelAnimationFrame };
    const { setTimeout: later, clearTimeout: cancelLater, requestAnimationFrame: atFrame } = native;
    /** @type {Set<string>} */
    const pending = new Set();
    /** The call sites of the timers that have fired. @type {Set<string>} */
    const fired = new Set();
    /** How many timers deep the running callback is. A chain is followed only so far. */
    let depth = 0;
    /** Whether the running callback's chain began in an input. */
    let isFromInput = false;
    let framesUntil = 0;
    let wake = () => {};

    /** @param {string} key */
    const settle = (key) => pending.delete(key) && wake();
    /** @type {(key: () => string, level: number, callback: Function, site?: string) => Function} */
    const tracked = (key, level, callback, site) => {
      const wasFromInput = isFromInput || inInput();
      return function (/** @type {unknown[]} */ ...args) {
        if (site) fired.add(site);
        [depth, isFromInput] = [level, wasFromInput];
        try {
          return callback.apply(window, args);
        } finally {
          [depth, isFromInput] = [0, false];
          settle(key());
        }
      };
    };
    const inInput = () =>
      (window.event instanceof UIEvent || window.event?.type === "selectionchange") && window.event.isTrusted;

    const wrappers = {
      /** @type {(callback: any, delay?: number, ...args: unknown[]) => number} */
      setTimeout(callback, delay = 0, ...args) {
        if (typeof callback !== "function" || Number(delay) > SHORT_MS || depth >= 8)
          return later(callback, delay, ...args);
        const frames = new Error().stack?.split("\n").filter((line) => !line.includes("pillion-watch"));
        const site = `${delay} ${frames?.slice(1, 4)}`;
        if (fired.has(site) && Number(delay) > 4 && !inInput() && repeatingSites.size < 1000) repeatingSites.add(site);
        // One debounce may serve an input and a server's answer alike, and so pass for a timer that repeats.
        const isOfAction = inInput() || (isFromInput && !fired.has(site));
        if (repeatingSites.has(site) && !isOfAction) return later(callback, delay, ...args);
        /** @type {number} */
        const id = later(
          tracked(() => `t${id}`, depth + 1, callback, site),
          delay,
          ...args,
        );
        pending.add(`t${id}`);
        return id;
      },
      /** @param {number} id */
      clearTimeout(id) {
        cancelLater(id);
        settle(`t${id}`);
      },
      /** @param {any} callback */
      requestAnimationFrame(callback) {
        if (inInput()) framesUntil = performance.now() + SHORT_MS;
        if (!(inInput() || depth > 0) || performance.now() > framesUntil) return atFrame(callback);
        /** @type {number} */
        const id = atFrame(/** @type {FrameRequestCallback} */ (tracked(() => `f${id}`, depth || 1, callback)));
        pending.add(`f${id}`);
        return id;
      },
      /** @param {number} id */
      cancelAnimationFrame(id) {
        native.cancelAnimationFrame.call(window, id);
        settle(`f${id}`);
      },
    };
    Object.assign(window, wrappers);
    /** @type {Promise<void>[]} */
    const workerAnswers = [];
    const workers = watchWorkers(
      () => inInput() || depth > 0,
      (answer) => workerAnswers.push(answer),
      later,
    );
    const prompts = watchPrompts();
    // The first step of a smooth scroll comes some frames after the call. From then on the collector waits for it.
    const stopWatchingScrolls = watchScrolling(() => wrappers.setTimeout(() => {}, GLIDE_START_MS));
    const endPdfBlobs = watchPdfBlobs();
    const end = () => watch?.end();
    const expiry = later(end, LIFETIME_MS);
    addEventListener("pillion-takeover", end);

    /** Resolves when `start` calls back, or after `limit`. @type {(limit: number, start: (done: () => void) => void) => Promise<void>} */
    const within = (limit, start) =>
      new Promise((resolve) => {
        const timer = later(resolve, limit);
        start(() => resolve(cancelLater(timer)));
      });

    watch = {
      async quiet() {
        const until = performance.now() + 4 * SHORT_MS;
        let timers = false;
        do {
          timers ||= workerAnswers.length > 0;
          await Promise.all(workerAnswers.splice(0));
          // A timer may be cleared by a function that the page took before we wrapped it, so no wait is endless.
          while (pending.size && performance.now() < until) {
            timers = true;
            const before = [...pending].join();
            await within(SHORT_MS + 50, (done) => (wake = done));
            if ([...pending].join() === before) pending.clear();
          }
          await within(100, (done) => atFrame(done));
          // The lowest priority runs once the work that a framework has sliced into tasks is done.
          await within(250, (done) => window.scheduler?.postTask(done, { priority: "background" }) ?? done());
        } while ((pending.size || workerAnswers.length) && performance.now() < until);
        return { timers, usedSharedWorker: workers.hasUsedShared(), prompts: await prompts.open() };
      },
      end() {
        cancelLater(expiry);
        removeEventListener("pillion-takeover", end);
        for (const name of /** @type {(keyof typeof native)[]} */ (Object.keys(native))) {
          if (window[name] === wrappers[name]) Object.assign(window, { [name]: native[name] });
        }
        workers.end();
        prompts.end();
        stopWatchingScrolls();
        endPdfBlobs();
        depth = Infinity;
        watch = undefined;
      },
    };
  }

  /** Ends the count of dropped files, and gives it. @type {(() => number) | undefined} */
  let endCount;

  /** Many pages accept any drop, only to ignore it. So files count as taken once the page has asked for them. */
  function countDropped() {
    endCount?.();
    let taken = 0;
    const native = Object.getOwnPropertyDescriptors(DataTransfer.prototype);
    for (const name of /** @type {const} */ (["files", "items"])) {
      /** @this {DataTransfer} */
      const get = function () {
        // Only a drop shows its files.
        taken = Math.max(taken, native.files.get?.call(this).length ?? 0);
        return Reflect.apply(native[name].get ?? Object, this, []);
      };
      Object.defineProperty(DataTransfer.prototype, name, { ...native[name], get });
    }
    const expiry = setTimeout(() => endCount?.(), LIFETIME_MS);
    endCount = () => {
      clearTimeout(expiry);
      Object.defineProperties(DataTransfer.prototype, { files: native.files, items: native.items });
      endCount = undefined;
      return taken;
    };
  }

  /** The selectors on whose behalf jQuery listens for presses at the top of the document. */
  function delegates() {
    const jQuery = Reflect.get(window, "jQuery");
    const events = [document, document.body].map((top) => (top && jQuery?._data?.(top, "events")) ?? {});
    /** @type {{ selector?: unknown }[]} */
    const handlers = events.flatMap(({ click = [], mousedown = [], dblclick = [] }) => [
      ...click,
      ...mousedown,
      ...dblclick,
    ]);
    return handlers
      .map(({ selector }) => selector)
      .filter((selector) => typeof selector === "string")
      .slice(0, 300);
  }

  /** @type {Record<string, (...args: any[]) => unknown>} */
  const methods = {
    delegates,
    firefoxPdf,
    pickedComponent,
    countDropped,
    dropped: () => endCount?.(),
    begin,
    quiet: () => (watch || begin(), watch?.quiet()),
    end: () => watch?.end(),
  };
  return {
    /** @type {(method: string, args: string) => Promise<string>} */
    async call(method, args) {
      // A page may have broken `JSON.parse`, so a method with no arguments does without it.
      const answer = scriptless ? undefined : await methods[method](...(args === "[]" ? [] : JSON.parse(args)));
      return JSON.stringify(answer ?? null);
    },
  };
}
