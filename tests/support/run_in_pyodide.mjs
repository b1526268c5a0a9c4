// Usage: node run_in_pyodide.mjs NODE_MODULES PYTHON_SOURCE DIRECTORY...
// Runs PYTHON_SOURCE in Pyodide, with each DIRECTORY on sys.path, and prints its result.
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [nodeModules, source, ...directories] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(nodeModules, "pyodide", "pyodide.mjs")).href);
const pyodide = await loadPyodide({ env: { VOICE_LITERATURE_HOME: "/tmp/home" } });
pyodide.runPython("import sys; sys.dont_write_bytecode = True");
for (const [index, directory] of directories.entries()) {
  pyodide.mountNodeFS(`/mnt/${index}`, directory);
  pyodide.runPython(`sys.path.append("/mnt/${index}")`);
}
try {
  console.log(await pyodide.runPythonAsync(source));
} catch (error) {
  console.error(error.message); // An uncaught error would also print Pyodide's minified source.
  process.exitCode = 1;
}
