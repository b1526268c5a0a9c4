// Installs the service worker, and applies a downloaded update before a game starts.

/**
 * Resolves once the app's files are cached, or at once where service workers are unavailable.
 * Rejects if the first download fails.
 * @param {(percent: number) => void} onProgress
 */
export async function installOffline(onProgress) {
  const container = navigator.serviceWorker;
  // A page on plain HTTP, or in some private windows, runs from the network.
  const registration = await registerWorker(container).catch(() => undefined);
  if (!registration) return;
  if (registration.active) {
    if (registration.waiting && container.controller) await applyUpdate(registration.waiting);
    return;
  }
  const worker = registration.installing ?? registration.waiting;
  if (!worker) throw new Error("The service worker was not installed");
  container.onmessage = ({ data }) => onProgress(data);
  await new Promise((resolve, reject) => {
    worker.onstatechange = () => {
      if (worker.state === "activated") resolve(undefined);
      if (worker.state === "redundant") reject(new Error("The service worker was not installed"));
    };
  }).finally(() => {
    container.onmessage = null;
  });
}

/**
 * Returns the active registration without waiting for the network, or else a new one.
 * @param {ServiceWorkerContainer} container
 */
async function registerWorker(container) {
  const existing = await container.getRegistration();
  const isOwn = existing?.active && existing.scope === new URL(".", location.href).href;
  return isOwn ? existing : container.register("service-worker.js");
}

/**
 * Reloads the page into `update`. Resolves instead if the page already runs that version, if
 * another tab has the app open, or if a newer update replaces `update`.
 * @param {ServiceWorker} update
 */
function applyUpdate(update) {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data: hasChanged }) => (hasChanged ? location.reload() : resolve(null));
    update.onstatechange = () => update.state === "redundant" && resolve(null);
    update.postMessage("select", [port2]);
  });
}
