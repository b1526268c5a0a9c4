// The messages between the page and the worker that runs the game.

import type { Asset } from "../worker/globals.d.ts";

/** What the build embeds in index.html. */
export interface BuildInfo {
  /** The archive of Vosk and its model, or null if the app was built without one. */
  model: Asset | null;
  maxBackupBytes: number;
  labels: Record<string, string>;
}

export interface StartMessage {
  model: Asset | null;
  /** True in a Safari tab on iOS, whose storage is erased after a week without a visit. */
  isEvictable: boolean;
  /** The token of a club's table, from the URL's fragment, or "". */
  invitation: string;
}

export interface FileMessage {
  name: string;
  content: ArrayBuffer;
}

/** A string is a JSON request, and an `ArrayBuffer` is a microphone frame. */
export type PageMessage = string | ArrayBuffer | FileMessage | StartMessage;

export type WorkerMessage =
  | { text: string }
  | { audio: ArrayBuffer }
  | FileMessage
  | { state: "open" | "replaced" | "ended" }
  /** The key of the label that explains why the game can't go on. */
  | { failure: string };

/** Sent by synthesizer.py. */
export interface SpeakEvent {
  type: "speak";
  id: number;
  chunks: string[];
  /** A name from the last "voices" request, or "" for the default. */
  voice: string;
  rate: number;
  pitch: number;
  volume: number;
}

/** The requests that app.py handles itself. */
export type StandaloneRequest =
  | { type: "voices"; names: string[] }
  | { type: "spoken"; id: number; ok: boolean }
  | { type: "focused"; length: number }
  | { type: "page_text"; paragraphs: string[]; names: Record<string, string[]> }
  | { type: "export_backup" };
