// What a browser's worker runs: one calculation.

import { replay } from "./replay.js";

addEventListener("message", async ({ data }) => postMessage(await replay(data)));
