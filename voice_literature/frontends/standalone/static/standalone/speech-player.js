// Speaks with the device's own voices. Cues arrive as audio frames, as on the served page.

/** @import { SpeakEvent } from "./messages.d.ts" */

import { AudioPlayer } from "../audio/player.js";

/** Returns the voices in the page's language that send no text to a server, preferred first. */
export function listLocalVoices() {
  /** @param {SpeechSynthesisVoice} voice */
  const getRank = ({ lang, default: isDefault }) =>
    2 * Number(lang.replace("_", "-") === navigator.language) + Number(isDefault);
  return (window.speechSynthesis?.getVoices() ?? [])
    .filter(
      ({ localService, lang }) =>
        localService && lang.toLowerCase().startsWith(document.documentElement.lang),
    )
    .sort((first, second) => getRank(second) - getRank(first));
}

export class SpeechPlayer extends AudioPlayer {
  /**
   * The current message. Browsers fire no events for an utterance that has been garbage collected.
   * @type {SpeechSynthesisUtterance[]}
   */
  #utterances = [];
  #isSpeechUnlocked = false;

  /** Also unlocks speech, whose first utterance iOS accepts only during a user gesture. */
  unlock() {
    super.unlock();
    const [voice] = this.#isSpeechUnlocked ? [] : listLocalVoices();
    if (!voice) return;
    this.#isSpeechUnlocked = true;
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(""), { voice }));
  }

  /**
   * Speaks `event`, then calls `onEnd` with whether it was spoken to its end, unless it is stopped.
   * @param {SpeakEvent} event
   * @param {(ok: boolean) => void} onEnd
   */
  speak({ chunks, voice: name, rate, pitch, volume }, onEnd) {
    const voices = listLocalVoices();
    const voice = voices.find((each) => each.name === name) ?? voices[0];
    // Without an explicit voice, the browser might choose a remote one.
    if (!voice) return onEnd(false);
    const properties = { voice, lang: voice.lang, rate, pitch, volume };
    const utterances = chunks.map((text) =>
      Object.assign(new SpeechSynthesisUtterance(text), properties),
    );
    this.#utterances = utterances;
    /** @param {boolean} ok */
    const finish = (ok) => {
      if (this.#utterances !== utterances) return;
      if (ok) this.#utterances = [];
      else this.stop();
      onEnd(ok);
    };
    utterances[utterances.length - 1].onend = () => finish(true);
    for (const utterance of utterances) {
      utterance.onerror = () => finish(false);
      speechSynthesis.speak(utterance);
    }
  }

  stop() {
    super.stop();
    if (!this.#utterances.length) return;
    this.#utterances = [];
    speechSynthesis.cancel();
  }
}
