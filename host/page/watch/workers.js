// The part of an action that a page hands to a worker. The worker's answer is the only sign in the page that it has ended.

import { wrapMethod } from "./wrap.js";

/** How long a worker's answer is awaited. */
const WORKER_MS = 1500;
/** The same where no answer may be due: from a service worker, and from a port that may lead to no worker at all. */
const SHORT_WAIT_MS = 150;
const MAX_AWAITED_MESSAGES = 20;

/** Workers that left their last message unanswered. They are not waited for again until they answer. @type {WeakSet<object>} */
const silentWorkers = new WeakSet();

/**
 * Calls `awaited` with a promise for each message that the action sends to a worker.
 * @param {() => boolean} isOfAction
 * @param {(answer: Promise<void>) => void} awaited
 * @param {typeof setTimeout} later
 */
export function watchWorkers(isOfAction, awaited, later) {
  let [count, hasUsedShared] = [0, false];

  /** @param {Worker | MessagePort | ServiceWorker} worker */
  const answerOf = (worker) =>
    new Promise((resolve) => {
      const isService = !(worker instanceof Worker || worker instanceof MessagePort);
      const timeout = worker instanceof Worker || Reflect.get(worker, "onmessage") ? WORKER_MS : SHORT_WAIT_MS;
      let hasAnswered = false;
      const onAnswer = () => {
        hasAnswered = true;
        silentWorkers.delete(worker);
        resolve(undefined);
      };
      (isService ? navigator.serviceWorker : worker).addEventListener("message", onAnswer, { once: true });
      if (silentWorkers.has(worker)) return resolve(undefined);
      later(() => resolve(void (hasAnswered || isService || silentWorkers.add(worker))), timeout);
    });

  const restorers = [window.Worker, window.MessagePort, window.ServiceWorker].map((type) =>
    wrapMethod(type?.prototype, "postMessage", (native, self, args) => {
      // Frameworks post an empty message on a port to schedule their own work.
      const isEmpty = self instanceof MessagePort && (args[0] ?? "") === "";
      hasUsedShared ||= !isEmpty && !(self instanceof Worker);
      if (isOfAction() && !isEmpty && count++ < MAX_AWAITED_MESSAGES) awaited(answerOf(self));
      return Reflect.apply(native, self, args);
    }),
  );
  return { hasUsedShared: () => hasUsedShared, end: () => restorers.forEach((restore) => restore()) };
}
