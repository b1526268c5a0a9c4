// The types of what the build adds to the workers.

/** One file of the built app. */
export interface Asset {
  /** Relative to the app's base URL. */
  path: string;
  /** The file to download: `path`, or a gzipped copy. `size` and `sha256` describe this file. */
  source: string;
  size: number;
  sha256: string;
  mediaType: string;
}

/** The part of Emscripten's file system API that the app uses. */
export interface FileSystem {
  trackingDelegate: Record<string, (path: string, newPath: string) => void>;
  analyzePath(path: string): { exists: boolean };
  mkdir(path: string): void;
  readFile(path: string): Uint8Array;
  stat(path: string): { mtime: Date };
  unlink(path: string): void;
  utime(path: string, accessedMs: number, modifiedMs: number): void;
  writeFile(path: string, content: Uint8Array, options: { canOwn: boolean }): void;
}

declare global {
  /** In the service worker: the files that are needed for play by touch. */
  const ASSETS: Asset[];
  /** In the service worker: download.js. */
  const downloadAsset: typeof import("./download.js").downloadAsset;
}
