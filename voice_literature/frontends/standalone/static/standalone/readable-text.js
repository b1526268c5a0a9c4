// Tells the game what a screen reader may be saying, so that it is not taken as a command.

/** @import { Session } from "../session.js" */
/** @import { StandaloneRequest } from "./messages.d.ts" */

/** The controls that a player uses just before speaking. */
const SPEECH_CONTROLS = ".toggles *, #talk, input[type=text], #command";

/**
 * Calls `send` after each move of the focus, and each change of the page while it listens.
 * @param {Session} session
 * @param {(request: StandaloneRequest) => void} send
 */
export function reportReadableText(session, send) {
  document.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement && !target.matches(SPEECH_CONTROLS)) {
      send({ type: "focused", length: getReadableText(target).length });
    }
  });
  const observer = new MutationObserver(() => {
    if (!session.audio.isMicrophoneOpen) return;
    send({
      type: "page_text",
      paragraphs: listReadableTexts("p, li:not(:has(button)), span.visually-hidden"),
      names: { button: listReadableTexts("button"), heading: listReadableTexts("h1, h2, h3") },
    });
  });
  observer.observe(document.body, { subtree: true, childList: true, characterData: true });
}

/** @param {string} selector */
function listReadableTexts(selector) {
  return Array.from(document.querySelectorAll(selector), getReadableText);
}

/**
 * @param {Node} node
 * @returns {string}
 */
function getReadableText(node) {
  if (!(node instanceof Element)) return node.textContent ?? "";
  if (node.ariaHidden === "true") return "";
  return node.ariaLabel ?? Array.from(node.childNodes, getReadableText).join(" ");
}
