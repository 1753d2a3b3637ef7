// Workers in Node.js.

import { once } from "node:events";
import { Worker } from "node:worker_threads";

/** @type {import("./runner.js").Spawn} */
export function spawn(job) {
  // The parent's flags may be ones that a worker refuses.
  const worker = new Worker(new URL("./node-worker.js", import.meta.url), { workerData: job, execArgv: [] });
  return { reply: once(worker, "message").then(([replayed]) => replayed), end: () => void worker.terminate() };
}
