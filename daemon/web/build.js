// Bundles the verifier into dist/verify.js, which the daemon embeds. With --check, it fails if that file is stale.
//
// The offline verifier is a single file, so the worker's source travels inside the page's script.

import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function bundle(entry, define = {}) {
  const options = { bundle: true, minify: true, write: false, format: "iife", target: "es2022", legalComments: "none" };
  return buildSync({ ...options, entryPoints: [here(entry)], define }).outputFiles[0].text;
}

const worker = bundle("../../sdk/web/src/host/web-worker.js");
const page = bundle("src/main.js", { WORKER_SOURCE: JSON.stringify(worker) });
const script = `// Built from daemon/web/src and sdk/web/src by \`npm run build\`.\n${page}`;

if (!process.argv.includes("--check")) {
  writeFileSync(here("dist/verify.js"), script);
} else if (readFileSync(here("dist/verify.js"), "utf8") !== script) {
  console.error("daemon/web/dist/verify.js does not match its source; run `npm run build`");
  process.exitCode = 1;
}
