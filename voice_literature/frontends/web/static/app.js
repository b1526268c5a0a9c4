// Connects a session to the document: rendering, focus and global event listeners.

/** @import { Platform } from "./platform.d.ts" */

import { patchChildren } from "./dom.js";
import { installFocusListeners, updateWithFocus } from "./focus.js";
import { Session } from "./session.js";
import { handleKeyDown } from "./shortcuts.js";
import { layOutMessages, markVisibleQuestion } from "./views/messages.js";
import { renderPage } from "./views/page.js";

/**
 * Connects to the game and renders it into `#page`.
 * @param {Platform} platform
 * @returns {Session}
 */
export function startApp(platform) {
  const root = /** @type {HTMLElement} */ (document.getElementById("page"));
  let previousScreen = "";
  const session = new Session(platform, (focusSelector) => {
    const { view, catalog } = session;
    if (!view) return;
    updateWithFocus(() => {
      patchChildren(root, renderPage(session, view));
      layOutMessages(Boolean(view.choices));
      markVisibleQuestion();
      const title = [view.title, catalog.name].filter(Boolean).join(" – ");
      if (document.title !== title) document.title = title;
      if (document.documentElement.lang !== catalog.locale)
        document.documentElement.lang = catalog.locale;
      const screen = `${view.title} ${Boolean(view.hand)}`;
      if (screen !== previousScreen) scrollTo(0, 0);
      previousScreen = screen;
    }, focusSelector);
  });

  installFocusListeners();
  addEventListener("resize", () => session.render());
  document.addEventListener("visibilitychange", () => session.audio.player.resumeIfInterrupted());
  document.addEventListener("keydown", (event) => handleKeyDown(session, event));
  for (const gesture of ["click", "keydown", "submit"]) {
    document.addEventListener(gesture, () => session.audio.player.unlock());
  }
  return session;
}
