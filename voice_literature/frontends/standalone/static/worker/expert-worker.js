// A second interpreter, in which the experts choose their moves. expert_scheduler.py has both sides.

import { importModule, startPython } from "./python.js";

const schedulerModule = startPython({}).then((pyodide) =>
  importModule(pyodide, "voice_literature.frontends.standalone.expert_scheduler"),
);

self.onmessage = async (/** @type {MessageEvent<Uint8Array>} */ { data, ports: [replyPort] }) => {
  try {
    const result = (await schedulerModule).run_pickled_job(data);
    replyPort.postMessage(result.toJs());
    result.destroy();
  } catch (error) {
    reportError(error);
  }
};
