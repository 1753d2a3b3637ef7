// What a child process of Node.js runs: one calculation.

import process from "node:process";
import { runInNewContext } from "node:vm";
import { replay } from "./replay.js";
import { LOAD_SECONDS, STEP_SECONDS } from "./step-timer.js";

process.once("message", async (/** @type {import("./replay.js").Job} */ job) => {
  const onStep = (/** @type {string} */ step) => process.send?.({ step });
  // The parent ends a run at its time limits. This ends one whose parent has died.
  const timeout = (3 * STEP_SECONDS + job.packages.length * LOAD_SECONDS) * 1000;
  process.send?.(await runInNewContext("replay(job, onStep)", { replay, job, onStep }, { timeout }));
});
