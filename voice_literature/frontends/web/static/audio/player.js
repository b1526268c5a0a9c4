// Plays audio frames: speech in sequence, and cues mixed over it. audio_frames.py has the format.

/** @import { AudioGraph, AudioPlayerHandlers } from "../platform.d.ts" */

const HEADER_BYTES = 16;
const FULL_SCALE = 32768;
const UNLOCK_TIMEOUT_MS = 500;

export class AudioPlayer {
  /** True while the browser allows playback. */
  isReady = false;
  /** @type {AudioGraph | null} */
  #graph = null;
  /** @type {Set<AudioBufferSourceNode>} */
  #speechSources = new Set();
  /** The context time, in seconds, at which the scheduled speech ends. */
  #speechEndTime = 0;
  #isActive = false;
  #hasAwaitedUnlock = false;
  #handlers;

  /** @param {AudioPlayerHandlers} handlers */
  constructor(handlers) {
    this.#handlers = handlers;
  }

  /** The audio graph, which is created on first use. */
  get graph() {
    if (!this.#graph) {
      const context = new AudioContext();
      const speechBus = new GainNode(context);
      speechBus.connect(context.destination);
      context.onstatechange = () => this.#handleStateChange();
      this.#graph = { context, speechBus };
    }
    return this.#graph;
  }

  /** Resumes the audio context. Call it during a user gesture, as autoplay policies require. */
  unlock() {
    if (!this.isReady) this.graph.context.resume();
  }

  /**
   * Returns a promise for the audio context's start, which the current gesture allows. Returns null
   * if it needs no start, and at every later call, since a device with no sound never starts it.
   */
  waitForFirstUnlock() {
    if (this.isReady || this.#hasAwaitedUnlock) return null;
    this.#hasAwaitedUnlock = true;
    return new Promise((resolve) => {
      this.graph.context.addEventListener("statechange", resolve, { once: true });
      setTimeout(resolve, UNLOCK_TIMEOUT_MS);
    });
  }

  /** Resumes an active context that a call or a locked screen has left suspended. */
  resumeIfInterrupted() {
    if (this.#isActive && !document.hidden && this.#graph?.context.state === "suspended") {
      this.#graph.context.resume();
    }
  }

  /**
   * Resumes or suspends the context. A running context keeps a phone's audio hardware powered.
   * @param {boolean} isActive
   */
  setActive(isActive) {
    if (isActive === this.#isActive) return;
    this.#isActive = isActive;
    if (isActive) this.graph.context.resume();
    else this.#graph?.context.suspend();
  }

  /**
   * Plays a cue frame at once, or schedules a speech frame after the speech before it.
   * @param {ArrayBuffer} frame
   */
  playFrame(frame) {
    const { context, speechBus } = this.graph;
    const header = new DataView(frame);
    const gains = [header.getFloat32(0, true), header.getFloat32(4, true)];
    const clipId = header.getUint32(8, true);
    const isSpeech = header.getUint16(14, true) !== 0;
    const pcm = new Int16Array(frame, HEADER_BYTES);
    const buffer = context.createBuffer(2, pcm.length, header.getUint16(12, true));
    gains.forEach((gain, channel) => {
      const samples = buffer.getChannelData(channel);
      for (let i = 0; i < pcm.length; i++) samples[i] = (pcm[i] * gain) / FULL_SCALE;
    });
    const source = new AudioBufferSourceNode(context, { buffer });
    if (!isSpeech) {
      source.connect(context.destination);
      source.start();
      return;
    }
    const startTime = Math.max(this.#speechEndTime, context.currentTime + context.baseLatency);
    this.#speechEndTime = startTime + buffer.duration;
    this.#speechSources.add(source);
    source.onended = () => {
      if (this.#speechSources.delete(source) && clipId) this.#handlers.onClipPlayed(clipId);
    };
    source.connect(speechBus);
    source.start(startTime);
  }

  /** Stops all scheduled speech, without reporting its clips as played. */
  stop() {
    for (const source of this.#speechSources) source.stop();
    this.#speechSources.clear();
    this.#speechEndTime = 0;
  }

  /** Updates `isReady`. A phone suspends the context during a call or while it is locked. */
  #handleStateChange() {
    const { context } = this.graph;
    const isRunning = context.state === "running";
    if (isRunning && !this.#isActive) context.suspend();
    if ((isRunning || this.#isActive) && isRunning !== this.isReady) {
      this.isReady = isRunning;
      if (!isRunning) this.stop();
      this.#handlers.onReadyChange(isRunning);
    }
    this.resumeIfInterrupted();
  }
}
