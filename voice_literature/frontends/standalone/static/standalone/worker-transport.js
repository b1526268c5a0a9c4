// The page's `Transport` to the game that runs in a worker.

/** @import { TransportHandlers } from "../platform.d.ts" */
/** @import { Request } from "../protocol.d.ts" */
/** @import * as messages from "./messages.d.ts" */

/**
 * @typedef {object} StandaloneHandlers
 * @property {() => void} onOpen
 * @property {(event: messages.SpeakEvent) => void} onSpeak
 * @property {(file: messages.FileMessage) => void} onFile
 * @property {(labelKey: string) => void} onFailure
 */

export class WorkerTransport {
  /** @type {Worker | null} */
  #worker = null;
  #isOpen = false;
  #options;
  #handlers;

  /**
   * @param {messages.StartMessage} options
   * @param {TransportHandlers & StandaloneHandlers} handlers
   */
  constructor(options, handlers) {
    this.#options = options;
    this.#handlers = handlers;
    this.reconnect();
  }

  /** @param {Request | messages.StandaloneRequest} request */
  send(request) {
    return this.#postMessage(JSON.stringify(request));
  }

  /** @param {ArrayBuffer} frame */
  sendAudio(frame) {
    return this.#postMessage(frame);
  }

  /** @param {messages.FileMessage} file */
  sendFile(file) {
    return this.#postMessage(file);
  }

  /** Starts the game anew from storage, which takes it from any other tab. */
  reconnect() {
    if (this.#worker) return;
    this.#worker = new Worker(new URL("../worker/main.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#receiveMessage(data);
    this.#worker.onerror = () => {
      if (!this.#isOpen) this.#receiveMessage({ failure: "start_failed" });
    };
    this.#worker.postMessage(this.#options);
  }

  /** @param {messages.PageMessage} message */
  #postMessage(message) {
    if (this.#isOpen) this.#worker?.postMessage(message);
    return this.#isOpen;
  }

  /** @param {messages.WorkerMessage} message */
  #receiveMessage(message) {
    const handlers = this.#handlers;
    if ("text" in message) {
      const event = JSON.parse(message.text);
      if (event.type === "speak") handlers.onSpeak(event);
      else handlers.onMessage(event);
    } else if ("audio" in message) {
      handlers.onAudio(message.audio);
    } else if ("content" in message) {
      handlers.onFile(message);
    } else if ("failure" in message) {
      this.#stopWorker();
      handlers.onState("ended");
      handlers.onFailure(message.failure);
    } else if (message.state === "open") {
      this.#isOpen = true;
      handlers.onOpen();
      handlers.onState("open");
    } else {
      const wasOpen = this.#isOpen;
      this.#stopWorker();
      handlers.onState(message.state);
      if (!wasOpen) handlers.onFailure("replaced");
    }
  }

  #stopWorker() {
    this.#worker?.terminate();
    this.#worker = null;
    this.#isOpen = false;
  }
}
