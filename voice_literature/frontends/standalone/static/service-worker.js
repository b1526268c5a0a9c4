// Keeps the app's files for offline use. The build prepends `ASSETS`.
//
// Each file is cached under its content hash, so an update downloads only what changed. The cache
// also holds the asset list of the selected version, which the active worker serves. An update
// replaces that list when no game is open. It does not call `skipWaiting`: Chromium first stops the
// old worker, and any late request, such as the favicon's, restarts it and stalls the activation.

/** @import { Asset } from "./worker/globals.d.ts" */

const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const BASE_URL = scope.registration.scope;
const CACHE_NAME = `voice-literature ${BASE_URL}`;
const ASSET_LIST_URL = `${BASE_URL}selected-assets.json`;

/**
 * The selected version's assets, as of the last navigation.
 * @type {Promise<Asset[]> | undefined}
 */
let selectedAssets;

scope.addEventListener("install", (event) => event.waitUntil(cacheAssets()));
scope.addEventListener("activate", (event) => event.waitUntil(activateVersion()));
scope.addEventListener("message", (event) =>
  event.waitUntil(
    selectVersionIfAlone()
      .catch(() => false)
      .then((hasChanged) => event.ports[0].postMessage(hasChanged)),
  ),
);
scope.addEventListener("fetch", (event) => {
  const { url, cache } = event.request;
  if (url.startsWith(BASE_URL) && cache !== "no-store") {
    event.respondWith(serveRequest(event.request));
  }
});

/** @param {Request} request */
async function serveRequest(request) {
  if (!selectedAssets || request.mode === "navigate") selectedAssets = readSelectedAssets();
  const [url] = request.url.split(/[?#]/);
  const path = url.slice(BASE_URL.length) || "index.html";
  const asset = (await selectedAssets).find((each) => each.path === path);
  return asset ? loadAsset(asset, () => {}) : fetch(request);
}

/** @returns {Promise<Asset[]>} */
async function readSelectedAssets() {
  const response = await caches.match(ASSET_LIST_URL, { cacheName: CACHE_NAME });
  return response ? response.json() : ASSETS;
}

/** Caches every asset, and posts the completed percentage to the open pages. */
async function cacheAssets() {
  const pages = await scope.clients.matchAll({ includeUncontrolled: true });
  const totalBytes = ASSETS.reduce((sum, { size }) => sum + size, 0);
  let loadedBytes = 0;
  /** @param {number} byteCount */
  const reportProgress = (byteCount) => {
    loadedBytes += byteCount;
    for (const page of pages) page.postMessage(Math.floor((100 * loadedBytes) / totalBytes));
  };
  await Promise.all(ASSETS.map((asset) => loadAsset(asset, reportProgress)));
}

/**
 * Returns `asset` from the cache, after downloading it if it is missing. Rejects if the download
 * has the wrong hash, as happens behind a captive portal or during a deployment.
 * @param {Asset} asset
 * @param {(byteCount: number) => void} onProgress
 */
async function loadAsset(asset, onProgress) {
  const cache = await caches.open(CACHE_NAME);
  const url = getVersionedUrl(asset);
  const cached = await cache.match(url);
  if (cached) {
    onProgress(asset.size);
    return cached;
  }
  const download = new Blob([await downloadAsset(url, asset, onProgress)]);
  const isGzipped = asset.source !== asset.path;
  const content = isGzipped
    ? download.stream().pipeThrough(new DecompressionStream("gzip"))
    : download;
  // The media type comes from the build, since file servers mistype .mjs and .wasm.
  const response = new Response(content, { headers: { "Content-Type": asset.mediaType } });
  await cache.put(url, response.clone());
  return response;
}

/** Deletes the asset list, which selects this version, and the files of older versions. */
async function activateVersion() {
  const cache = await caches.open(CACHE_NAME);
  await cache.delete(ASSET_LIST_URL);
  const currentUrls = new Set(ASSETS.map(getVersionedUrl));
  const stale = (await cache.keys()).filter(({ url }) => !currentUrls.has(url));
  // The files of a version that is being installed would look stale too.
  if (!scope.registration.installing) await Promise.all(stale.map((each) => cache.delete(each)));
  await scope.clients.claim();
}

/**
 * Selects this version if the only page is the sender, which has not started its game. Returns
 * whether the selection changed.
 */
async function selectVersionIfAlone() {
  const pages = await scope.clients.matchAll({ includeUncontrolled: true });
  if (pages.filter(({ url }) => url.startsWith(BASE_URL)).length > 1) return false;
  const cache = await caches.open(CACHE_NAME);
  const assetList = JSON.stringify(ASSETS);
  if (assetList === (await (await cache.match(ASSET_LIST_URL))?.text())) return false;
  await cache.put(ASSET_LIST_URL, new Response(assetList));
  return true;
}

/** @param {Asset} asset */
function getVersionedUrl({ source, sha256 }) {
  return `${BASE_URL}${source}?${sha256}`;
}
