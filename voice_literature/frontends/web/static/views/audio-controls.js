// The voice, microphone and hands-free toggles, and the notice before the microphone opens.

/** @import { AudioSettings } from "../protocol.d.ts" */
/** @import { Session } from "../session.js" */

import { h } from "../dom.js";
import { renderIcon } from "./card.js";

/**
 * @param {Session} session
 * @param {AudioSettings} settings
 */
export function renderAudioToggles(session, { listening }) {
  const { audio, labels } = session;
  /** @type {(name: string, on: boolean, onclick: () => void) => ReturnType<typeof h>} */
  const renderToggle = (name, on, onclick) =>
    h(
      "button",
      { id: name, class: "toggle", "aria-pressed": on, onclick },
      renderIcon(on ? "tick" : name),
      labels[name],
    );
  const isHandsFree = listening === "open";
  return h(
    "div",
    { class: "toggles" },
    renderToggle("voice", audio.isVoiceActive, () => audio.toggleVoice()),
    !audio.isNoticeVisible &&
      renderToggle("microphone", audio.isMicrophoneOpen, () => audio.toggleMicrophone()),
    listening !== "off" &&
      renderToggle("hands_free", isHandsFree, () =>
        session.send({ type: "hands_free", on: !isHandsFree }),
      ),
  );
}

/**
 * Renders the notice of where audio is sent, and of the certificate warning that will follow.
 * @param {Session} session
 * @param {AudioSettings} settings
 */
export function renderMicrophoneNotice({ audio, labels }, { privacyNotice, secure }) {
  const redirect = isSecureContext ? null : secure;
  const proceed = redirect ? () => location.assign(redirect.url) : () => audio.openMicrophone();
  return h(
    "section",
    {
      key: "notice",
      class: "surface microphone-notice",
      "aria-labelledby": "microphone-notice-heading",
    },
    h("h2", { id: "microphone-notice-heading" }, labels.before_listening),
    privacyNotice && h("p", {}, privacyNotice),
    redirect && h("p", {}, redirect.warning),
    h(
      "div",
      { class: "row" },
      h(
        "button",
        { class: "primary", onclick: proceed },
        redirect ? labels.microphone_secure : labels.microphone_open,
      ),
      h(
        "button",
        { class: "secondary", onclick: () => audio.setNoticeVisible(false) },
        labels.cancel,
      ),
    ),
  );
}
