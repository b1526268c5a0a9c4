// Browser APIs that TypeScript's DOM library does not declare.

declare const sampleRate: number;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: new () => AudioWorkletProcessor): void;

interface Navigator {
  /** Safari only. */
  audioSession?: { type: "auto" | "playback" | "play-and-record" };
}
