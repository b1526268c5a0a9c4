// The state of the voice and microphone toggles, and its reporting to the game.

/** @import { AudioSettings, MicrophoneState } from "../protocol.d.ts" */
/** @import { Session } from "../session.js" */

import { acquireWakeLock } from "./wake-lock.js";

export class AudioController {
  /** True while the page shows the notice that precedes opening the microphone. */
  isNoticeVisible = false;
  #isOpening = false;
  #hasConsent = false;
  /** True from page load with the voice on, or from an interruption, until playback is allowed. */
  #wasBlocked = false;
  #pushToTalkDeadline = 0;
  /** @type {(() => void) | null} */
  #stopCapture = null;
  /** @type {(() => void) | null} */
  #releaseWakeLock = null;
  /** @type {AudioSettings | null} */
  #settings = null;
  #session;
  #sendAudio;

  /**
   * @param {Session} session
   * @param {(frame: ArrayBuffer) => void} sendAudio
   */
  constructor(session, sendAudio) {
    this.#session = session;
    this.#sendAudio = sendAudio;
    this.player = session.platform.createAudioPlayer({
      onReadyChange: (isReady) => this.#handleReadyChange(isReady),
      onClipPlayed: (clip) => session.send({ type: "played", clip }),
    });
  }

  get isMicrophoneOpen() {
    return this.#stopCapture !== null;
  }

  get isVoiceActive() {
    return Boolean(this.#settings?.voice) && this.player.isReady;
  }

  /** True if the player relies on the voice or the microphone, but audio is suspended. */
  get isPlaybackBlocked() {
    const isNeeded = Boolean(this.#settings?.voice) || this.isMicrophoneOpen;
    return this.#wasBlocked && isNeeded && !this.player.isReady;
  }

  /**
   * Stores `settings`, and suspends or resumes the audio context to match. They can predate the
   * latest toggle, so only the game's `close_microphone` event closes the microphone.
   * @param {AudioSettings | null} settings
   */
  applySettings(settings) {
    if (settings?.voice && !this.#settings) this.#wasBlocked = true;
    this.#settings = settings;
    const isRecording = this.isMicrophoneOpen || this.#isOpening;
    // With the default session type, an iPhone's silent switch mutes the game's voice.
    if (navigator.audioSession) {
      navigator.audioSession.type = isRecording ? "play-and-record" : "playback";
    }
    this.player.setActive(isRecording || Boolean(settings?.audible));
  }

  /** Reports the player and the microphone on a new connection, where the game has reset both. */
  resendState() {
    this.#settings &&= { ...this.#settings, listening: "off" };
    if (this.player.isReady) this.#session.send({ type: "speaker", ready: true });
    if (this.isMicrophoneOpen) this.#sendMicrophoneState("open");
  }

  /** Stops waiting for audio, since a player who gives a command has chosen to go on without it. */
  dismissBlock() {
    this.#wasBlocked = false;
  }

  toggleVoice() {
    this.#session.send({ type: "voice", on: !this.isVoiceActive });
  }

  /** Closes the microphone, opens it, or first shows the notice that opening it requires. */
  toggleMicrophone() {
    const settings = this.#settings;
    const needsConsent = settings?.privacyNotice && !this.#hasConsent;
    if (this.isMicrophoneOpen) this.closeMicrophone();
    else if (!isSecureContext && !settings?.secure) this.#sendMicrophoneState("insecure");
    else if (!isSecureContext || needsConsent) this.setNoticeVisible(true);
    else this.openMicrophone();
  }

  /** @param {boolean} isVisible */
  setNoticeVisible(isVisible) {
    this.isNoticeVisible = isVisible;
    this.#session.render(isVisible ? "#microphone-notice-heading" : "#microphone");
  }

  /** Opens the microphone, and reports success or the cause of failure to the game. */
  async openMicrophone() {
    if (this.#isOpening) return;
    this.#isOpening = this.#hasConsent = true;
    this.#releaseWakeLock = acquireWakeLock();
    if (this.isNoticeVisible) this.setNoticeVisible(false);
    this.applySettings(this.#settings);
    try {
      this.#stopCapture = await this.#session.platform.openMicrophone(
        this.player.graph,
        (frame) => this.#forwardFrame(frame),
        () => this.closeMicrophone("lost"),
      );
      this.#sendMicrophoneState("open");
    } catch (error) {
      this.#releaseMicrophone();
      this.#sendMicrophoneState(classifyMicrophoneError(error));
    }
    this.#isOpening = false;
    this.applySettings(this.#settings);
    this.#session.render();
  }

  /** @param {MicrophoneState} cause The state that is reported to the game. */
  closeMicrophone(cause = "closed") {
    if (!this.isMicrophoneOpen) return;
    this.#releaseMicrophone();
    this.#sendMicrophoneState(cause);
    this.applySettings(this.#settings);
    this.#session.render();
  }

  /** Starts a push-to-talk interval, or opens the microphone if it is closed. */
  pushToTalk() {
    if (!this.isMicrophoneOpen || !this.#settings) return this.toggleMicrophone();
    this.#pushToTalkDeadline = performance.now() + 1000 * this.#settings.pushToTalkSeconds;
    this.#session.send({ type: "talk" });
  }

  /** @param {boolean} isReady */
  #handleReadyChange(isReady) {
    this.#session.send({ type: "speaker", ready: isReady });
    // A message that was sent while playback was blocked has not been heard.
    if (isReady && this.#wasBlocked && !this.#isOpening) {
      this.#session.send({ type: "pressed", kind: "repeat" });
    }
    this.#wasBlocked = !isReady && (Boolean(this.#settings?.voice) || this.isMicrophoneOpen);
    this.#session.syncHold();
    this.#session.render();
  }

  /**
   * Sends `frame` if listening is hands-free or a push-to-talk interval is running.
   * @param {ArrayBuffer} frame
   */
  #forwardFrame(frame) {
    if (this.#settings?.listening === "open" || performance.now() < this.#pushToTalkDeadline) {
      this.#sendAudio(frame);
    }
  }

  #releaseMicrophone() {
    this.#stopCapture?.();
    this.#releaseWakeLock?.();
    this.#stopCapture = this.#releaseWakeLock = null;
  }

  /** @param {MicrophoneState} state */
  #sendMicrophoneState(state) {
    this.#session.send({ type: "microphone", state });
  }
}

/**
 * Returns the state to report for a rejection of `getUserMedia`. A block by the operating system is
 * a `NotReadableError`, or in Chromium a `NotAllowedError` whose message names the system.
 * @param {unknown} error
 * @returns {MicrophoneState}
 */
function classifyMicrophoneError(error) {
  if (!(error instanceof DOMException)) return "blocked";
  if (error.name === "NotAllowedError")
    return /system/i.test(error.message) ? "blocked" : "refused";
  return error.name === "NotFoundError" ? "missing" : "blocked";
}
