// Mirrors the game's in-memory data directory to IndexedDB.
//
// A tab takes ownership in the transaction that reads the files, and each commit checks ownership
// in its own transaction. So a tab that has been replaced can't write, even if it was suspended and
// never told.

/** @import { FileSystem } from "./globals.d.ts" */
/** @typedef {{path: string, content: Uint8Array, modifiedMs: number}} StoredFile */

import { writeFiles } from "./archive.js";

export const DATA_DIRECTORY = "/data";
const STORE_NAMES = ["files", "owner"];
const OWNER_KEY = "id";
/** Lock files, temporary files and SQLite's journal, none of which outlives a write. */
const TRANSIENT_PATH = /\/\.[^/]*$|-journal$/;

export class ReplacedError extends Error {}

export class FileStore {
  /**
   * The absolute paths that have changed since the last commit.
   * @type {Set<string>}
   */
  dirtyPaths = new Set();
  /** @type {IDBDatabase | null} */
  #database = null;
  #ownerId = crypto.getRandomValues(new Uint32Array(4)).join("-");
  #name;

  /** @param {string} name The name of the database. */
  constructor(name) {
    this.#name = name;
  }

  /**
   * Takes ownership from any other tab, and returns the stored files.
   * @returns {Promise<StoredFile[]>}
   */
  async acquire() {
    const transaction = await this.#beginTransaction();
    transaction.objectStore("owner").put(this.#ownerId, OWNER_KEY);
    const request = transaction.objectStore("files").getAll();
    await waitForCommit(transaction);
    return request.result;
  }

  /**
   * Writes `files` to `fileSystem`, and from then on calls `onChange` after each change.
   * @param {FileSystem} fileSystem
   * @param {StoredFile[]} files
   * @param {() => void} onChange
   */
  mount(fileSystem, files, onChange) {
    fileSystem.mkdir(DATA_DIRECTORY);
    for (const { path, content, modifiedMs } of files) {
      writeFiles(fileSystem, DATA_DIRECTORY, [[path, content]]);
      fileSystem.utime(`${DATA_DIRECTORY}/${path}`, modifiedMs, modifiedMs);
    }
    /** @param {string} path */
    const markDirty = (path) => {
      if (!path.startsWith(`${DATA_DIRECTORY}/`) || TRANSIENT_PATH.test(path)) return;
      this.dirtyPaths.add(path);
      onChange();
    };
    Object.assign(fileSystem.trackingDelegate, {
      onWriteToFile: markDirty,
      onDeletePath: markDirty,
      onMovePath: (/** @type {string[]} */ ...paths) => paths.forEach(markDirty),
    });
  }

  /**
   * Stores every dirty file in one durable transaction. If that fails, they stay dirty. Rejects
   * with `ReplacedError` if another tab has taken ownership.
   * @param {FileSystem} fileSystem
   */
  async commit(fileSystem) {
    if (!this.dirtyPaths.size) return;
    const paths = [...this.dirtyPaths];
    const changes = paths.map((path) => readChange(fileSystem, path));
    this.dirtyPaths.clear();
    try {
      await this.#writeChanges(changes);
    } catch (error) {
      for (const path of paths) this.dirtyPaths.add(path);
      // Safari drops the connection of a suspended page, so the next attempt opens a new one.
      this.#database?.close();
      this.#database = null;
      throw error;
    }
  }

  /** @param {(StoredFile | {path: string})[]} changes A change without content is a deletion. */
  async #writeChanges(changes) {
    const transaction = await this.#beginTransaction();
    const files = transaction.objectStore("files");
    const owner = transaction.objectStore("owner").get(OWNER_KEY);
    owner.onsuccess = () => {
      if (owner.result !== this.#ownerId) return;
      for (const change of changes) {
        if ("content" in change) files.put(change);
        else files.delete(change.path);
      }
    };
    await waitForCommit(transaction);
    if (owner.result !== this.#ownerId) throw new ReplacedError(`${this.#name} has another owner`);
  }

  async #beginTransaction() {
    this.#database ??= await openDatabase(this.#name);
    this.#database.onclose = () => {
      this.#database = null;
    };
    return this.#database.transaction(STORE_NAMES, "readwrite", { durability: "strict" });
  }
}

/**
 * @param {FileSystem} fileSystem
 * @param {string} absolutePath
 */
function readChange(fileSystem, absolutePath) {
  const path = absolutePath.slice(DATA_DIRECTORY.length + 1);
  if (!fileSystem.analyzePath(absolutePath).exists) return { path };
  const modifiedMs = fileSystem.stat(absolutePath).mtime.getTime();
  return { path, content: fileSystem.readFile(absolutePath), modifiedMs };
}

/**
 * @param {string} name
 * @returns {Promise<IDBDatabase>}
 */
function openDatabase(name) {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name, 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("files", { keyPath: "path" });
      request.result.createObjectStore("owner");
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {IDBTransaction} transaction */
function waitForCommit(transaction) {
  return new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}
