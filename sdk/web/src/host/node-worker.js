// What a child process of Node.js runs: one calculation.

import process from "node:process";
import { runInNewContext } from "node:vm";
import { replay } from "./replay.js";
import { TIME_LIMIT_SECONDS } from "./runner.js";

process.once("message", async (job) => {
  // The parent ends a run at the time limit. This ends one whose parent has died.
  const timeout = 2 * TIME_LIMIT_SECONDS * 1000;
  process.send?.(await runInNewContext("replay(job)", { replay, job }, { timeout }));
});
