// A verified download with progress. The build also inlines this file into the service worker,
// which can't import modules in every browser.

/** @import { Asset } from "./globals.d.ts" */

/**
 * Downloads `url`. Rejects if the content does not have the hash of `asset`.
 * @param {string | URL} url
 * @param {Asset} asset
 * @param {(byteCount: number) => void} onProgress Called with the size of each chunk.
 * @param {AbortSignal} [signal]
 */
export async function downloadAsset(url, { path, sha256 }, onProgress, signal) {
  const response = await fetch(url, { cache: "no-store", signal });
  if (!response.ok || !response.body) throw new Error(`${path}: HTTP status ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, controller) {
      onProgress(chunk.length);
      controller.enqueue(chunk);
    },
  });
  const content = await new Response(response.body.pipeThrough(counter)).arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", content));
  const actual = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (actual !== sha256) throw new Error(`${path}: SHA-256 is ${actual}, expected ${sha256}`);
  return content;
}
