// The page's worker, which is started again if it fails, as when one of its scripts didn't arrive.

/** @import { Message, Order } from "./messages.js" */

const RESTART_MS = 1000;

/**
 * @param {Order[]} first What each new worker is told.
 * @param {(message: Message) => void} hear
 * @returns {(order: Order) => void}
 */
export function startWorker(first, hear) {
  /** @type {Worker} */
  let worker;
  const start = () => {
    worker = new Worker("worker/main.js", { type: "module" });
    worker.addEventListener("message", ({ data }) => hear(data));
    worker.addEventListener("error", fail, { once: true });
    for (const order of first) worker.postMessage(order);
  };
  const fail = (/** @type {ErrorEvent} */ event) => {
    event.preventDefault();
    worker.terminate();
    hear({
      news: { kind: "lost", headline: "The page didn't load", cause: event.message ?? "a script didn't arrive" },
    });
    setTimeout(start, RESTART_MS);
  };
  start();
  return (order) => worker.postMessage(order);
}
