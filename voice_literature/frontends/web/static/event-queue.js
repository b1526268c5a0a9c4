// Batches server events at a rate that a screen reader can follow.
// A browser reports DOM changes to assistive technology a few times a second, in no fixed order. So
// messages that arrive together are merged, and each is reported before the next one is applied.

/** @import { ServerEvent } from "./protocol.d.ts" */

/**
 * A server event, or the queue's own request to move the live region's message to the history.
 * @typedef {ServerEvent | {type: "empty_live_region"}} QueuedEvent
 */

const BATCH_DELAY_MS = 8;
/** The time that a browser needs to report a change of the live region. */
export const ANNOUNCEMENT_INTERVAL_MS = 200;

export class EventQueue {
  /** @type {ServerEvent[]} */
  #pending = [];
  #timer = 0;
  /** Infinite until the first view, since a live region must be reported before it changes. */
  #throttledUntil = Infinity;
  /** The text of the last live message. */
  #liveText = "";
  #onBatch;

  /** @param {(batch: QueuedEvent[]) => void} onBatch Each batch has at most one message. */
  constructor(onBatch) {
    this.#onBatch = onBatch;
  }

  /** @param {ServerEvent} event */
  enqueue(event) {
    this.#pending.push(event);
    if (this.#pending.length === 1) this.#scheduleFlush(BATCH_DELAY_MS);
  }

  /** Ends the current interval. Call it on a player's action, which interrupts a screen reader. */
  cancelThrottle() {
    this.#throttledUntil = 0;
    if (this.#pending.length) this.#scheduleFlush(0);
  }

  clear() {
    this.#pending = [];
  }

  /** @param {number} delayMs */
  #scheduleFlush(delayMs) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#flush(), delayMs);
  }

  #flush() {
    const isThrottled = performance.now() < this.#throttledUntil;
    /** @type {QueuedEvent[]} */
    const batch = [];
    let message = null;
    for (; this.#pending.length; this.#pending.shift()) {
      const [event] = this.#pending;
      if (event.type === "message" && !isThrottled && !message) {
        message = event;
        batch.push(event);
      } else if (event.type === "message" && message?.live === event.live && !event.clearsHistory) {
        message.hasQuestion ||= event.hasQuestion;
        Object.assign(message, { id: event.id, lines: [...message.lines, ...event.lines] });
      } else if (
        event.type === "message" ||
        (event.type === "clear_messages" && (isThrottled || message))
      ) {
        break;
      } else {
        batch.push(event);
      }
    }
    if (message?.live) {
      const text = message.lines.map((line) => line.text).join(" ");
      // WebKit announces unchanged text only if the region has been empty for 100 ms in between.
      const isRepeated = text === this.#liveText;
      if (isRepeated) {
        batch[batch.indexOf(message)] = { type: "empty_live_region" };
        this.#pending.unshift(message);
      }
      this.#liveText = isRepeated ? "" : text;
    }
    const hasFirstView =
      this.#throttledUntil === Infinity && batch.some(({ type }) => type === "view");
    if (hasFirstView || message?.live) {
      this.#throttledUntil = performance.now() + ANNOUNCEMENT_INTERVAL_MS;
    }
    if (this.#pending.length) this.#scheduleFlush(this.#throttledUntil - performance.now());
    if (batch.length) this.#onBatch(batch);
  }
}
