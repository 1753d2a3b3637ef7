// Workers in Node.js. They are processes: ending a thread while V8 compiles for it can hang or abort Node.js 20.

import { fork } from "node:child_process";

/** @type {import("./runner.js").Spawn} */
export function spawn(job, onStep) {
  const script = new URL("./node-worker.js", import.meta.url);
  const child = fork(script, { execArgv: [], serialization: "advanced", stdio: ["ignore", "ignore", "ignore", "ipc"] });
  const reply = new Promise((resolve, reject) => {
    child.on("message", (/** @type {any} */ message) => (message.step ? onStep(message.step) : resolve(message)));
    child.on("error", reject);
    child.on("close", (code, signal) => reject(new Error(`the worker ended with ${signal ?? code}`)));
    child.send(job);
  });
  return { reply, end: () => void child.kill("SIGKILL") };
}
