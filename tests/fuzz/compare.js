// Reads the Rust readers' outcomes from standard input, and lists the inputs on which JavaScript comes to another.

import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { outcome } from "./readers.js";

const expected = Object.entries(await json(process.stdin));
let differing = 0;
for (const [path, rust] of expected) {
  const input = readFileSync(path);
  const javaScript = await outcome(input);
  if (javaScript === rust || isLibrariesDifference(input, [javaScript, rust])) continue;
  const [ours, theirs] = [javaScript, rust].map((text) => text.split("\n"));
  const line = theirs.findIndex((text, index) => text !== ours[index]);
  console.log(`${path}\n  Rust:       ${theirs[line]}\n  JavaScript: ${ours[line]}`);
  differing++;
}
console.log(`${differing} of ${expected.length} inputs differ`);
process.exitCode = differing === 0 ? 0 : 1;

/** URL libraries differ on which foreign letters a host may have, and zip readers on why they refuse a broken zip. */
function isLibrariesDifference(input, outcomes) {
  const place = String.fromCharCode(input[0]);
  if (place === "a") return input.some((byte) => byte > 127) || /xn--/i.test(input.toString());
  return (
    place === "z" &&
    outcomes.every((text) => /^intact +unknown +(It holds no signed|The file is cut short)/m.test(text))
  );
}
