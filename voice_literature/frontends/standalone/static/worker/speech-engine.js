// Vosk in WebAssembly, called synchronously from Python. speech_engine.py has the other side.

/** @import { Asset } from "./globals.d.ts" */

import { readArchive, writeFiles } from "./archive.js";
import { downloadAsset } from "./download.js";

const MODEL_DIRECTORY = "/model";
/**
 * The byte offset of `max_alternatives_` in Vosk's C++ `Recognizer`. The pinned build has the code
 * that returns alternatives, but no binding for `SetMaxAlternatives`.
 */
const MAX_ALTERNATIVES_OFFSET = 56;
const BASE_URL = new URL("..", import.meta.url);
const CACHE_NAME = `voice-literature-model ${BASE_URL}`;

let downloadController = new AbortController();

export function cancelModelDownload() {
  downloadController.abort();
}

/**
 * Returns whether the archive `asset`, which holds Vosk and its model, needs no download.
 * @param {Asset} asset
 */
export async function isModelCached(asset) {
  const url = new URL(asset.path, BASE_URL);
  return Boolean(await self.caches?.match(url, { cacheName: CACHE_NAME }));
}

/**
 * Loads Vosk and its model from the archive `asset`, which is downloaded unless it is cached.
 * Resolves to undefined if the download is canceled.
 * @param {Asset} asset
 * @param {(byteCount: number) => void} onProgress
 */
export async function loadSpeechEngine(asset, onProgress) {
  downloadController = new AbortController();
  const archive = await fetchModel(asset, onProgress).catch((error) => {
    if (!downloadController.signal.aborted) throw error;
  });
  if (!archive) return undefined;
  const files = await readArchive(archive);
  const { default: createModule } = await import(`${BASE_URL}runtime/vosk.js`);
  const vosk = await createModule({ wasmBinary: files.get("vosk.wasm") });
  vosk.SetLogLevel(-2);
  writeFiles(vosk.FS, MODEL_DIRECTORY, files);
  const model = new vosk.Model(MODEL_DIRECTORY);
  const symbolTable = new TextDecoder().decode(files.get("graph/words.txt"));
  const sileroFile = files.get("silero.bin")?.slice();
  for (const [path, content] of files) {
    vosk.FS.unlink(`${MODEL_DIRECTORY}/${path}`);
    freeBuffer(/** @type {ArrayBuffer} */ (content.buffer));
  }
  return {
    silero_file: sileroFile,
    has_word: (/** @type {string} */ word) => symbolTable.includes(`\n${word} `),
    create_recognizer: (/** @type {number} */ rate, /** @type {string} */ grammar) =>
      wrapRecognizer(vosk, new vosk.Recognizer(model, rate, grammar)),
  };
}

/**
 * @param {Asset} asset
 * @param {(byteCount: number) => void} onProgress
 */
async function fetchModel(asset, onProgress) {
  const url = new URL(asset.path, BASE_URL);
  const cache = await caches.open(CACHE_NAME);
  const cached = await cache.match(url);
  if (cached) return cached;
  const download = await downloadAsset(url, asset, onProgress, downloadController.signal);
  const content = new Blob([download]);
  freeBuffer(download);
  for (const previousVersion of await cache.keys()) await cache.delete(previousVersion);
  await cache.put(url, new Response(content));
  return new Response(content);
}

/**
 * Frees `buffer` at once. The garbage collector may not run for minutes.
 * @param {ArrayBuffer} buffer
 */
function freeBuffer(buffer) {
  buffer.transfer(0);
}

/**
 * @param {any} vosk The Emscripten module.
 * @param {any} recognizer
 */
function wrapRecognizer(vosk, recognizer) {
  recognizer.SetWords(true);
  const fieldIndex = (recognizer.$$.ptr + MAX_ALTERNATIVES_OFFSET) / Int32Array.BYTES_PER_ELEMENT;
  return {
    set_max_alternatives(/** @type {number} */ count) {
      vosk.HEAP32[fieldIndex] = count;
    },
    /** @param {{toJs(): Uint8Array}} samples Python bytes: float32 samples on a 16-bit scale. */
    accept_samples(samples) {
      const bytes = samples.toJs();
      const address = vosk._malloc(bytes.length);
      new Uint8Array(vosk.HEAPF32.buffer).set(bytes, address);
      recognizer.AcceptWaveform(address, bytes.length / Float32Array.BYTES_PER_ELEMENT);
      vosk._free(address);
    },
    get_partial_result: () => recognizer.PartialResult(),
    get_final_result: () => recognizer.FinalResult(),
    close: () => recognizer.delete(),
  };
}
