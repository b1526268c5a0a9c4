// Sends jobs to expert-worker.js, which starts with the first job.

export class ExpertClient {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Set<(error: Error) => void>} */
  #rejectors = new Set();

  /**
   * Returns the pickled result of the pickled `job`. Rejects if the worker fails.
   * @param {Uint8Array} job
   * @returns {Promise<Uint8Array>}
   */
  runJob(job) {
    this.#worker ??= this.#startWorker();
    const worker = this.#worker;
    return new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      this.#rejectors.add(reject);
      port1.onmessage = ({ data }) => {
        this.#rejectors.delete(reject);
        port1.close();
        resolve(data);
      };
      worker.postMessage(job, [port2]);
    });
  }

  #startWorker() {
    const worker = new Worker(new URL("expert-worker.js", import.meta.url), { type: "module" });
    worker.onerror = (event) => {
      event.preventDefault();
      worker.terminate();
      for (const reject of this.#rejectors) reject(new Error(`expert-worker.js: ${event.message}`));
    };
    return worker;
  }
}
