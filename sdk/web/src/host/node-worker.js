// What a worker thread of Node.js runs: one calculation.

import { parentPort, workerData } from "node:worker_threads";
import { replay } from "./replay.js";

parentPort?.postMessage(await replay(workerData));
