// Keyboard handling: one-key shortcuts, which can be disabled, and Enter and Escape, which can't.

/** @import { Session } from "./session.js" */

const STORAGE_KEY = "one-key-commands";
const TEXT_INPUT_SELECTOR = "input:not([type=radio], [type=checkbox]), select";
/** The targets of the "ask" shortcut, in order of priority. */
const ASK_SELECTORS = [
  ".opponent-picker button",
  ".choices button",
  ".claim input",
  ".askable",
  ".cards button",
];

/** Whether one-key shortcuts are enabled. It persists in `localStorage`. */
export const shortcutSetting = {
  isEnabled: tryStorage(() => localStorage.getItem(STORAGE_KEY)) !== "off",
  /** @param {boolean} isEnabled */
  setEnabled(isEnabled) {
    this.isEnabled = isEnabled;
    tryStorage(() => localStorage.setItem(STORAGE_KEY, isEnabled ? "on" : "off"));
  },
};

/**
 * The shortcuts that the page handles without the game, by their names in `Catalog.keys`.
 * @type {Record<string, (session: Session) => void>}
 */
export const LOCAL_SHORTCUTS = {
  ask: (session) => session.render(ASK_SELECTORS.find((each) => document.querySelector(each))),
  claim: (session) => session.openClaimForm(undefined, "claim-any"),
  talk: (session) => session.audio.pushToTalk(),
  command: (session) => session.render("#command"),
};

/**
 * Runs the action bound to `event`, if there is one, in place of the browser's default.
 * @param {Session} session
 * @param {KeyboardEvent} event
 */
export function handleKeyDown(session, event) {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (hasModifier || event.repeat || event.isComposing) return;
  const inputSelector = session.expectedInputSelector;
  const isInTextInput =
    event.target instanceof Element && event.target.matches(TEXT_INPUT_SELECTOR);
  if (inputSelector && !isInTextInput && /^[^\s/]$/u.test(event.key)) {
    // The browser types the character into the element that has focus after this handler.
    return session.render(inputSelector);
  }
  const action = findAction(session, event);
  if (action) {
    event.preventDefault();
    action();
  }
}

/**
 * @param {Session} session
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function findAction(session, event) {
  const { key, target } = event;
  const buttons = session.view?.buttons ?? [];
  /** @param {{kind: string} | undefined} button */
  const bindButton = (button) =>
    button && (() => session.send({ type: "pressed", kind: button.kind }));
  const goBack =
    findCloseAction(session) ?? bindButton(buttons.find(({ kind }) => kind === "cancel"));
  if (key === "Escape") return goBack;
  if (!(target instanceof Element) || target.matches(TEXT_INPUT_SELECTOR)) return undefined;
  if (key === "Enter" && target.matches("body, h1, h2, .messages")) {
    return () => session.send({ type: "typed", text: "" });
  }
  if (!shortcutSetting.isEnabled) return undefined;
  const character = getShortcutCharacter(event);
  // NVDA consumes Escape to leave focus mode, so this key is a complete substitute for it.
  if (character === session.catalog.keys.cancel) return goBack;
  const choices = session.view?.choices;
  const index = Number(character) - 1;
  if (choices?.options[index]) return () => session.selectChoice(choices.optionListId, index);
  const name = Object.keys(LOCAL_SHORTCUTS).find(
    (each) => session.catalog.keys[each] === character,
  );
  if (name) return () => LOCAL_SHORTCUTS[name](session);
  return bindButton(buttons.find((button) => button.key === character));
}

/**
 * Returns the action that closes the open picker, form or notice, if there is one.
 * @param {Session} session
 */
function findCloseAction(session) {
  if (session.selectedCard) return () => session.deselectCard();
  if (session.claimDraft) return () => session.cancelClaim();
  if (session.audio.isNoticeVisible) return () => session.audio.setNoticeVisible(false);
  return undefined;
}

/**
 * Returns the upper-case character that `event` typed if shortcuts can use it, and otherwise the
 * character of the same physical key on a US keyboard, as a non-Latin layout requires.
 * @param {KeyboardEvent} event
 */
function getShortcutCharacter({ key, code, shiftKey }) {
  if (/^[a-z0-9?/]$/i.test(key)) return key.toUpperCase();
  if (code === "Slash") return shiftKey ? "?" : "/";
  return code.match(shiftKey ? /^Key(.)$/ : /^(?:Key|Digit)(.)$/)?.[1] ?? key;
}

/**
 * Returns the result of `access`, or undefined if the browser blocks storage.
 * @template T
 * @param {() => T} access
 */
function tryStorage(access) {
  try {
    return access();
  } catch {
    return undefined;
  }
}
