// Keeps the screen on while the microphone is open, since a locked phone stops capture.

/**
 * Requests a screen wake lock, and renews it each time that the page becomes visible again.
 * Call it synchronously from a user gesture: WebKit denies a page's first request without one.
 * @returns {() => Promise<void>} A function that releases the lock.
 */
export function acquireWakeLock() {
  const requestLock = () => navigator.wakeLock?.request().catch(() => null);
  let lock = requestLock();
  const renewLock = () => {
    if (!document.hidden) lock = requestLock();
  };
  document.addEventListener("visibilitychange", renewLock);
  return async () => {
    document.removeEventListener("visibilitychange", renewLock);
    await (await lock)?.release();
  };
}
