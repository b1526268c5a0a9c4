// The page's connection to the game: a WebSocket, or long polling if that fails to open.
// The server side is ../connection.py.

/** @import { ConnectionState, Transport, TransportHandlers } from "./platform.d.ts" */

/**
 * @typedef {string | Uint8Array} Frame
 * @typedef {{send: (frame: Frame) => void, close: () => void}} Connection
 * @typedef {(frame: string | ArrayBuffer) => void} FrameHandler
 */

const HEADER_BYTES = 5;
const MAX_BACKLOG_BYTES = 256 * 1024;
const CONNECT_TIMEOUT_MS = 4000;
const IDLE_TIMEOUT_MS = 15000;
const COOKIE_MAX_AGE_SECONDS = 365 * 24 * 60 * 60;
const ENDED_FRAME = '{"transport":"ended"}';
const RETRY_DELAYS_MS = [0, 250, 1000, 2000];

/**
 * Connects to the server that served the page, and reconnects after each failure.
 * @param {TransportHandlers} handlers
 * @returns {Transport}
 */
export function connect({ onMessage, onAudio, onState }) {
  const tabId = crypto.getRandomValues(new Uint32Array(4)).join("-");
  /** @type {Connection | null} */
  let connection = null;
  /** @type {ConnectionState | null} */
  let state = null;
  let isPolling = !("WebSocket" in window);
  let shouldTakeOver = true;
  let failureCount = 0;
  let timer = 0;

  function openConnection() {
    const query = `tab=${tabId}${shouldTakeOver ? "" : "&again"}`;
    const created = (isPolling ? openLongPoll : openWebSocket)(
      query,
      (frame) => connection === created && handleFrame(frame),
      () => connection === created && scheduleRetry(),
    );
    connection = created;
    setTimer(CONNECT_TIMEOUT_MS * (1 + Math.min(failureCount, 3)), scheduleRetry);
  }

  /** @type {FrameHandler} */
  function handleFrame(frame) {
    setTimer(IDLE_TIMEOUT_MS, scheduleRetry);
    if (typeof frame !== "string") return onAudio(frame);
    const message = JSON.parse(frame);
    switch (message.transport) {
      case undefined:
        return onMessage(message);
      case "open":
        shouldTakeOver = false;
        return setState("open");
      case "ping":
        failureCount = 0;
        return void sendFrame(JSON.stringify({ transport: "pong" }));
      case "cookie":
        return setCookie(message.name, message.value);
      case "dropped":
        return scheduleRetry();
      default:
        closeConnection();
        return setState(message.transport);
    }
  }

  function scheduleRetry() {
    closeConnection();
    // If the connection never opened, switch between WebSocket and polling.
    if (state !== "open" && "WebSocket" in window) isPolling = !isPolling;
    if (state !== null || failureCount > 0) setState("lost");
    setTimer(
      RETRY_DELAYS_MS[Math.min(failureCount++, RETRY_DELAYS_MS.length - 1)] ?? 0,
      openConnection,
    );
  }

  function closeConnection() {
    const previous = connection;
    connection = null;
    clearTimeout(timer);
    previous?.close();
  }

  /** @param {ConnectionState} next */
  function setState(next) {
    if (state === next) return;
    state = next;
    onState(next);
  }

  /**
   * Schedules `callback`, replacing the one pending timer.
   * @param {number} delayMs
   * @param {() => void} callback
   */
  function setTimer(delayMs, callback) {
    clearTimeout(timer);
    timer = window.setTimeout(callback, delayMs);
  }

  /** @param {Frame} frame */
  function sendFrame(frame) {
    if (state !== "open" || !connection) return false;
    connection.send(frame);
    return true;
  }

  function reconnect() {
    closeConnection();
    state = null;
    shouldTakeOver = true;
    failureCount = 0;
    openConnection();
  }

  addEventListener("pagehide", closeConnection);
  // Skip the retry delay when a phone is unlocked or regains its network.
  const retryNow = () => state === "lost" && !connection && setTimer(0, openConnection);
  addEventListener("online", retryNow);
  document.addEventListener("visibilitychange", retryNow);
  addEventListener("pageshow", (event) => event.persisted && reconnect());
  openConnection();
  return {
    send: (message) => sendFrame(JSON.stringify(message)),
    sendAudio: (frame) => sendFrame(new Uint8Array(frame)),
    reconnect,
  };
}

/**
 * @param {string} query
 * @param {FrameHandler} onFrame
 * @param {() => void} onFailure
 * @returns {Connection}
 */
function openWebSocket(query, onFrame, onFailure) {
  const url = new URL(`socket?${query}`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  try {
    const socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onmessage = (event) => onFrame(event.data);
    socket.onclose = onFailure;
    return {
      send(frame) {
        if (socket.bufferedAmount > MAX_BACKLOG_BYTES) onFailure();
        else socket.send(/** @type {string | Uint8Array<ArrayBuffer>} */ (frame));
      },
      close: () => socket.close(),
    };
  } catch {
    queueMicrotask(onFailure);
    return { send() {}, close() {} };
  }
}

/**
 * Opens a long-polling connection. One request at a time in each direction keeps frames in order.
 * @param {string} query
 * @param {FrameHandler} onFrame
 * @param {() => void} onFailure
 * @returns {Connection}
 */
function openLongPoll(query, onFrame, onFailure) {
  const abortController = new AbortController();
  /** @type {Frame[]} */
  const outbox = [];
  let key = "";
  let isPosting = false;

  /**
   * @param {string} url
   * @param {RequestInit} [options]
   */
  async function fetchFrames(url, options) {
    const response = await fetch(url, {
      ...options,
      cache: "no-store",
      signal: abortController.signal,
    });
    // The token is no longer valid, for example because the host opened another table.
    if (response.status === 403) onFrame(ENDED_FRAME);
    if (!response.ok) throw new Error(response.statusText);
    return unpackFrames(await response.arrayBuffer());
  }

  async function pollFrames() {
    let frames = await fetchFrames(`open?${query}`, { method: "POST" });
    key = JSON.parse(String(frames[0])).key;
    while (frames.length > 0) {
      for (const frame of frames) queueMicrotask(() => onFrame(frame));
      frames = await fetchFrames(`poll?key=${key}`);
    }
  }

  async function flushOutbox() {
    isPosting = true;
    while (outbox.length > 0) {
      await fetchFrames(`send?key=${key}`, { method: "POST", body: packFrames(outbox.splice(0)) });
    }
    isPosting = false;
  }

  pollFrames().then(onFailure, onFailure);
  return {
    send(frame) {
      outbox.push(frame);
      if (outbox.reduce((sum, each) => sum + each.length, 0) > MAX_BACKLOG_BYTES) onFailure();
      else if (!isPosting) flushOutbox().catch(onFailure);
    },
    close() {
      abortController.abort();
      if (key) navigator.sendBeacon(`send?key=${key}`, packFrames(['{"transport":"close"}']));
    },
  };
}

/**
 * @param {string} name
 * @param {string} value
 */
function setCookie(name, value) {
  const secure = location.protocol === "https:" ? ";secure" : "";
  const attributes = `path=/;max-age=${COOKIE_MAX_AGE_SECONDS};samesite=lax${secure}`;
  // biome-ignore lint/suspicious/noDocumentCookie: over plain HTTP there is no cookieStore.
  document.cookie = `${name}=${encodeURIComponent(value)};${attributes}`;
}

/**
 * Encodes each frame as a type byte (0 text, 1 binary), a 32-bit length and the payload.
 * @param {Frame[]} frames
 */
function packFrames(frames) {
  const encoder = new TextEncoder();
  const parts = frames.map((frame) => (typeof frame === "string" ? encoder.encode(frame) : frame));
  const body = new Uint8Array(parts.reduce((sum, part) => sum + HEADER_BYTES + part.length, 0));
  const view = new DataView(body.buffer);
  let offset = 0;
  parts.forEach((part, index) => {
    view.setUint8(offset, typeof frames[index] === "string" ? 0 : 1);
    view.setUint32(offset + 1, part.length);
    body.set(part, offset + HEADER_BYTES);
    offset += HEADER_BYTES + part.length;
  });
  return body;
}

/**
 * Decodes the format of `packFrames`.
 * @param {ArrayBuffer} body
 */
function unpackFrames(body) {
  const view = new DataView(body);
  const frames = [];
  let offset = 0;
  while (offset < body.byteLength) {
    const start = offset + HEADER_BYTES;
    const data = body.slice(start, start + view.getUint32(offset + 1));
    frames.push(view.getUint8(offset) ? data : new TextDecoder().decode(data));
    offset = start + data.byteLength;
  }
  return frames;
}
