// Workers in a browser, in the form that bundlers recognise.

import { webWorkers } from "./runner.js";

export const spawn = webWorkers(() => new Worker(new URL("./web-worker.js", import.meta.url), { type: "module" }));
