// Unpacks the build's gzipped ustar archives into an Emscripten file system.

/** @import { FileSystem } from "./globals.d.ts" */

const BLOCK_BYTES = 512;

/**
 * Returns the files of the archive in `response` by path. Each has its own buffer, so that it can be
 * freed alone.
 * @param {Response} response
 */
export async function readArchive(response) {
  if (!response.ok || !response.body) throw new Error(`HTTP status ${response.status}`);
  const readBytes = createByteReader(response.body.pipeThrough(new DecompressionStream("gzip")));
  const decoder = new TextDecoder();
  /** @type {Map<string, Uint8Array>} */
  const files = new Map();
  for (;;) {
    const header = await readBytes(BLOCK_BYTES);
    if (!header[0]) return files;
    /** @type {(start: number, length: number) => string} */
    const readField = (start, length) =>
      decoder.decode(header.subarray(start, start + length)).split("\0", 1)[0];
    const path = [readField(345, 155), readField(0, 100)].filter(Boolean).join("/");
    const size = Number.parseInt(readField(124, 12), 8);
    const paddedContent = await readBytes(Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES);
    files.set(path, paddedContent.subarray(0, size));
  }
}

/**
 * Returns a function that reads exactly `byteCount` bytes of `stream`, or rejects at its end.
 * @param {ReadableStream<Uint8Array>} stream
 */
function createByteReader(stream) {
  const reader = stream.getReader();
  /** @type {Uint8Array} */
  let chunk = new Uint8Array();
  return async (/** @type {number} */ byteCount) => {
    const bytes = new Uint8Array(byteCount);
    for (let offset = 0; offset < byteCount;) {
      if (!chunk.length) {
        const { value } = await reader.read();
        if (!value) throw new Error("The archive is truncated");
        chunk = value;
      }
      const part = chunk.subarray(0, byteCount - offset);
      bytes.set(part, offset);
      offset += part.length;
      chunk = chunk.subarray(part.length);
    }
    return bytes;
  };
}

/**
 * Writes `files` under `directory`, without copying their content.
 * @param {FileSystem} fileSystem
 * @param {string} directory
 * @param {Iterable<[string, Uint8Array]>} files
 */
export function writeFiles(fileSystem, directory, files) {
  const knownDirectories = new Set([""]);
  /** @param {string} path */
  const createParent = (path) => {
    const parent = path.slice(0, path.lastIndexOf("/"));
    if (knownDirectories.has(parent)) return;
    createParent(parent);
    if (!fileSystem.analyzePath(parent).exists) fileSystem.mkdir(parent);
    knownDirectories.add(parent);
  };
  for (const [path, content] of files) {
    createParent(`${directory}/${path}`);
    fileSystem.writeFile(`${directory}/${path}`, content, { canOwn: true });
  }
}
