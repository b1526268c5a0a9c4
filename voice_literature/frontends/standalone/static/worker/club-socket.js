// The WebSocket to the club server that serves this app. club.py has the other side.

const CLUB_INFO_URL = new URL("../club.json", import.meta.url);
const CLEAN_CLOSE_CODES = [1000, 1001];

/**
 * Returns the club that serves this app, or undefined on a plain file server. Rejects offline.
 * @param {(action: () => void) => void} runWhenDurable Delays a send, so that a seat's ticket is
 *   stored before the club learns of it.
 */
export async function findClub(runWhenDurable) {
  const response = await fetch(CLUB_INFO_URL, { cache: "no-store" });
  if (response.status >= 500) throw new Error(`club.json: HTTP status ${response.status}`);
  // Some file servers answer any unknown path with a page.
  const info = response.ok && (await response.json().catch(() => null));
  if (!info?.socket) return undefined;
  const socketUrl = new URL(info.socket, CLUB_INFO_URL).href.replace(/^http/, "ws");
  return { url: info.url, create_socket: () => createSocket(socketUrl, runWhenDurable) };
}

/**
 * @param {string} url
 * @param {(action: () => void) => void} runWhenDurable
 */
function createSocket(url, runWhenDurable) {
  const socket = new WebSocket(url);
  /** @type {string[]} */
  const frames = [];
  let notifyWaiter = () => {};
  const wrapper = {
    state: "connecting",
    wait_for_event: () =>
      new Promise((resolve) => {
        notifyWaiter = () => resolve(undefined);
      }),
    pop_frame: () => frames.shift(),
    send: (/** @type {string} */ frame) => runWhenDurable(() => socket.send(frame)),
    close: () => runWhenDurable(() => socket.close(1000)),
    abort() {
      socket.onclose = socket.onmessage = null;
      socket.close();
      setState("lost");
    },
  };
  /** @param {"open" | "closed" | "lost"} state */
  const setState = (state) => {
    wrapper.state = state;
    notifyWaiter();
  };
  socket.onopen = () => setState("open");
  socket.onclose = ({ code }) => setState(CLEAN_CLOSE_CODES.includes(code) ? "closed" : "lost");
  socket.onmessage = ({ data }) => {
    frames.push(data);
    notifyWaiter();
  };
  return wrapper;
}
