// What a browser's worker runs: one calculation, or a reader's variations of one.

import { replay } from "./replay.js";
import { WhatIf } from "./what-if.js";

/** @type {WhatIf | undefined} */
let whatIf;

const onStep = (/** @type {string} */ step) => postMessage({ step });

addEventListener("message", async ({ data }) => {
  if (!data.task) return postMessage(await replay(data, onStep));
  whatIf ??= new WhatIf(data.job, onStep);
  return postMessage(whatIf.do(data.task));
});
