// What the server last said, and whether that still counts as the present.

/** @import { News, Polled } from "./messages.js" */
/** @import { Icon } from "./view/icons.js" */

/** How late a poll may be before the last one stops counting as the present. */
const GRACE_MS = 8000;

export class Live {
  /** @type {Polled | undefined} */
  polled;
  /** @type {News | undefined} */
  #news;
  #arrived = { monotonic: 0, wall: 0 };

  /** @param {News} news */
  hear(news) {
    this.#news = news;
    if (news.kind === "lost" || news.kind === "waiting") return;
    this.polled = news;
    this.#arrived = { monotonic: performance.now(), wall: Date.now() };
  }

  /**
   * How old the poll is, which no verdict depends on. The monotonic clock may stop while a laptop
   * sleeps and the wall clock may be set back, so whichever has moved further counts.
   */
  get ageMs() {
    const { monotonic, wall } = this.#arrived;
    return (this.polled?.ageMs ?? 0) + Math.max(performance.now() - monotonic, Date.now() - wall);
  }

  /** Whether the worker has loaded, and has nothing to tell yet. */
  get isWaiting() {
    return this.#news?.kind === "waiting";
  }

  /** @returns {[Icon, headline: string, cause: string] | undefined} Why the present is unknown, if it is. */
  get doubt() {
    const news = this.#news;
    if (!news) return ["waiting", "Starting", "The page is loading."];
    if (news.kind === "lost") return ["offline", news.headline, `The present state is unknown: ${news.cause}.`];
    if (!this.polled) return ["waiting", "Reading the nodes", "The first poll is under way."];
    if (this.ageMs <= this.polled.nextInMs + GRACE_MS) return undefined;
    return ["offline", "No fresh evidence", "The present state is unknown: the server's next poll is overdue."];
  }
}
