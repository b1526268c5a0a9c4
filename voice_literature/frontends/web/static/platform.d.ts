// What the page requires of its environment. An entry point passes a `Platform` to `startApp`.

import type { AudioPlayer } from "./audio/player.js";
import type { Child } from "./dom.js";
import type { Request, ServerEvent } from "./protocol.d.ts";
import type { Session } from "./session.js";

/**
 * - "open": a new connection, on which the game resends the page's whole state.
 * - "lost": the transport is reconnecting.
 * - "replaced": another tab has the seat.
 * - "ended": the game has exited.
 *
 * After "replaced" or "ended", the transport stays closed until `reconnect` is called.
 */
export type ConnectionState = "open" | "lost" | "replaced" | "ended";

/** No handler is called before `connect` has returned. */
export interface TransportHandlers {
  onMessage(event: ServerEvent): void;
  onAudio(frame: ArrayBuffer): void;
  onState(state: ConnectionState): void;
}

export interface Transport {
  /** Returns false, and discards `request`, if the connection is not open. */
  send(request: Request): boolean;
  /** Sends one microphone frame. Returns false if the connection is not open. */
  sendAudio(frame: ArrayBuffer): boolean;
  /** Opens a new connection, which takes the seat from any other tab. */
  reconnect(): void;
}

export interface AudioPlayerHandlers {
  /** Called when the browser starts or stops allowing playback. */
  onReadyChange(isReady: boolean): void;
  /** Called when the speech clip `clipId` has played to its end. */
  onClipPlayed(clipId: number): void;
}

export interface AudioGraph {
  context: AudioContext;
  /** The node that all speech passes through: the echo canceller's reference signal. */
  speechBus: AudioNode;
}

export interface Platform {
  connect(handlers: TransportHandlers): Transport;
  createAudioPlayer(handlers: AudioPlayerHandlers): AudioPlayer;
  /** Resolves to a function that closes the microphone. Rejects as `getUserMedia` does. */
  openMicrophone(
    graph: AudioGraph,
    onFrame: (frame: ArrayBuffer) => void,
    onLost: () => void,
  ): Promise<() => void>;
  /** Called during a press on a choice. Returns true if the platform has acted on it, in place of the game. */
  handleChoice?(kind: string): boolean;
  /** Returns the platform's own sections, which follow the game's panels. */
  renderExtras?(session: Session): Child[];
}
