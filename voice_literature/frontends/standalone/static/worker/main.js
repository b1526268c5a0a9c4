// Runs the Python game in Pyodide, and relays frames between it and the page.
//
// Outgoing messages wait until the files written before them are committed, so nothing is announced
// before it is durable.

/** @import { PageMessage, StartMessage, WorkerMessage } from "../standalone/messages.d.ts" */

import { findClub } from "./club-socket.js";
import { ExpertClient } from "./expert-client.js";
import { DATA_DIRECTORY, FileStore, ReplacedError } from "./file-store.js";
import { importModule, startPython } from "./python.js";
import { cancelModelDownload, isModelCached, loadSpeechEngine } from "./speech-engine.js";

const BASE_URL = new URL("..", import.meta.url);
const STORE_NAME = `voice-literature ${BASE_URL.pathname}`;

const store = new FileStore(STORE_NAME);
const expertClient = new ExpertClient();
const ownershipChannel = new BroadcastChannel(STORE_NAME);
/** @type {(() => void)[]} */
const outbox = [];
let isFlushing = false;
/** @type {any} */
let pyodide;
/**
 * The `StandaloneApp` of app.py.
 * @type {any}
 */
let app;

self.onmessage = (/** @type {MessageEvent<PageMessage>} */ { data }) => {
  if (typeof data === "string") app.receive_message(data);
  else if (data instanceof ArrayBuffer) app.receive_audio(data);
  else if ("content" in data) app.receive_file(data.name, data.content);
  else runGame(data).catch(reportFailure);
};

/** @param {StartMessage} options */
async function runGame({ model, isEvictable, invitation }) {
  const [files, isCached, interpreter] = await Promise.all([
    acquireStore(),
    model && isModelCached(model),
    startPython({ VOICE_LITERATURE_HOME: DATA_DIRECTORY }),
  ]);
  pyodide = interpreter;
  store.mount(pyodide.FS, files, scheduleFlush);
  app = importModule(pyodide, "voice_literature.frontends.standalone.app").StandaloneApp({
    is_evictable: isEvictable,
    invitation,
    find_club: () => findClub(runWhenDurable),
    has_model: Boolean(model),
    model_download_bytes: model && !isCached ? model.size : 0,
    send_text: (/** @type {string} */ text) => postWhenDurable({ text }),
    send_audio: (/** @type {any} */ bytes) => postWhenDurable({ audio: bytes.toJs().buffer }),
    send_file: (/** @type {string} */ name, /** @type {any} */ bytes) =>
      postWhenDurable({ name, content: bytes.toJs().buffer }),
    run_expert_job: (/** @type {any} */ bytes) => expertClient.runJob(bytes.toJs()),
    cancel_model_download: cancelModelDownload,
    load_speech_engine: (/** @type {(byteCount: number) => void} */ onProgress) =>
      model && loadSpeechEngine(model, onProgress),
  });
  self.postMessage({ state: "open" });
  await app.run();
  postWhenDurable({ state: "ended" });
}

async function acquireStore() {
  const files = await store.acquire().catch((error) => {
    self.postMessage({ failure: "storage_blocked" });
    throw error;
  });
  ownershipChannel.onmessage = () => self.postMessage({ state: "replaced" });
  ownershipChannel.postMessage(null);
  return files;
}

/** @param {WorkerMessage} message */
function postWhenDurable(message) {
  runWhenDurable(() => self.postMessage(message));
}

/** @param {() => void} action */
function runWhenDurable(action) {
  outbox.push(action);
  scheduleFlush();
}

/** Starts `flushOutbox` once Python has returned to the event loop, when no write is half done. */
function scheduleFlush() {
  if (!isFlushing) queueMicrotask(() => flushOutbox().catch(reportFailure));
  isFlushing = true;
}

async function flushOutbox() {
  let hasFailed = false;
  while (outbox.length || (store.dirtyPaths.size && !hasFailed)) {
    const batch = outbox.splice(0);
    try {
      await store.commit(pyodide.FS);
      if (hasFailed || app.is_storage_failing) app.report_storage_recovery();
      hasFailed = false;
    } catch (error) {
      if (error instanceof ReplacedError) return self.postMessage({ state: "replaced" });
      hasFailed = true;
      const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
      app.report_storage_failure([...store.dirtyPaths], isFull);
    }
    for (const action of batch) action();
  }
  isFlushing = false;
}

/** @param {unknown} error */
function reportFailure(error) {
  console.error(error);
  self.postMessage({ failure: app ? "crashed" : "start_failed" });
}
