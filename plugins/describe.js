// Prints a module's hash and what it says of itself, for build.sh.

import { readFileSync } from "node:fs";
import { digestOf } from "../sdk/web/src/formats/bytes.js";
import { compileGuarded } from "../sdk/web/src/host/module.js";
import { starter } from "../sdk/web/src/host/replay.js";
import { HOST_SIGNATURES } from "../sdk/web/src/host/session.js";

const wasm = new Uint8Array(readFileSync(process.argv[2]));
const manifest = starter(compileGuarded(wasm, HOST_SIGNATURES))([]).step("answerd_describe", "");
console.log(JSON.stringify({ hash: await digestOf(wasm), manifest }, null, 2));
