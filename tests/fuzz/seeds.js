// node tests/fuzz/seeds.js FOLDER writes the fuzzers' first inputs, from the corpus in tests/bundles.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import addresses from "../bundles/addresses.json" with { type: "json" };
import { readCases } from "../bundles/make/corpus.js";
import { PUBLIC_ID, digest } from "../bundles/make/publisher.js";
import { unzip } from "../bundles/make/zip.js";

function seed(place, content) {
  const input = Buffer.concat([Buffer.from(place), Buffer.from(content)]);
  writeFileSync(join(process.argv[2], digest(input).slice(7, 23)), input);
}

const payloadOf = (envelope) => Buffer.from(envelope.payload, "base64");

for (const pasted of Object.keys(addresses)) seed("a", pasted.replaceAll("ID", PUBLIC_ID));

for (const { folder, given, report } of readCases()) {
  for (const [url, { text }] of Object.entries(given.site ?? {})) {
    if (!text?.startsWith("{")) continue;
    if (url.endsWith("/keys")) seed("t", text);
    else seed("u", payloadOf(JSON.parse(text).envelope));
  }
  if (given.bundle !== "bundle.zip") continue;

  const zip = readFileSync(join(folder, given.bundle));
  seed("z", zip);
  if (report.shown === "nothing") continue;
  const files = unzip(zip);
  if (!files.has("answer.json")) continue;
  seed("d", files.get("answer.json"));
  seed("e", files.get("envelope.json"));
  seed("s", payloadOf(JSON.parse(files.get("envelope.json"))));
  seed("k", files.get("key.pem"));
  seed("p", files.get("answer.tlog-proof"));
  for (const { view } of JSON.parse(files.get("answer.json")).calculations) seed("v", JSON.stringify(view));
  for (const bytes of files.values()) if (bytes.subarray(1, 4).toString() === "asm") seed("w", bytes);
}
