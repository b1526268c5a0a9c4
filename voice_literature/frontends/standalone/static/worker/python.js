// Starts Pyodide with the game's package and its libraries.

import { readArchive, writeFiles } from "./archive.js";

const RUNTIME_URL = new URL("../runtime/", import.meta.url).href;
const PACKAGE_DIRECTORY = "/app";

/**
 * Returns a new interpreter that can import `voice_literature`.
 * @param {Record<string, string>} env Its environment variables.
 * @returns {Promise<any>}
 */
export async function startPython(env) {
  const [pyodide, ...archives] = await Promise.all([
    import(`${RUNTIME_URL}pyodide.mjs`).then(({ loadPyodide }) =>
      loadPyodide({ indexURL: RUNTIME_URL, env }),
    ),
    ...["libraries", "game"].map((name) => fetch(`${RUNTIME_URL}${name}.data`).then(readArchive)),
  ]);
  for (const files of archives) writeFiles(pyodide.FS, PACKAGE_DIRECTORY, files);
  pyodide.runPython(`import sys; sys.path.insert(0, "${PACKAGE_DIRECTORY}")`);
  return pyodide;
}

/**
 * Imports the module `name`, and then frees the in-memory file of every module loaded so far.
 * @param {any} pyodide
 * @param {string} name
 */
export function importModule(pyodide, name) {
  const module = pyodide.pyimport(name);
  const paths = pyodide.runPython(
    "[getattr(each, '__file__', '') for each in sys.modules.values()]",
  );
  for (const path of new Set(paths)) {
    if (path?.startsWith(PACKAGE_DIRECTORY)) pyodide.FS.truncate(path, 0);
  }
  paths.destroy();
  return module;
}
