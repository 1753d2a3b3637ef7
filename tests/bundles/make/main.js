// Writes tests/bundles/cases anew. Each case states its conclusion and reason here, and is written only if the
// JavaScript verifier comes to them. Read the difference before you commit it.

import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { mock } from "node:test";
import { publisher } from "./answers.js";
import dating from "./cases-dating.js";
import display from "./cases-display.js";
import files from "./cases-files.js";
import runs from "./cases-runs.js";
import trust from "./cases-trust.js";
import { FAULTY_POLICIES } from "./policies.js";
import { CASES, runCase } from "./corpus.js";

mock.timers.enable({ apis: ["setTimeout"] });
rmSync(CASES, { recursive: true, force: true });
writeFileSync(join(CASES, "../keys.json"), publisher.trustFile());
writeJson(join(CASES, "../policies.json"), FAULTY_POLICIES);

for (const [name, [expected, inputs]] of [files, trust, runs, display, dating].flatMap(Object.entries)) {
  const folder = join(CASES, name);
  mkdirSync(folder, { recursive: true });
  const given = writeInputs(folder, inputs);
  const { json, report, text, html } = await runCase({ folder, given }, () => mock.timers.tick(20_000));
  assert.equal(`${report.conclusion} ${report.reason}`, expected, `${name}: ${JSON.stringify(json.reason)}`);

  writeJson(join(folder, "case.json"), { given, report });
  writeFileSync(join(folder, "report.txt"), text);
  if (inputs.whole) {
    writeJson(join(folder, "report.json"), json);
    writeFileSync(join(folder, "report.html"), html);
  }
}

/** Gives the `given` of case.json. */
function writeInputs(folder, { bundle, folder: unpacked, trust, policy, files, site, address, language, existing }) {
  const write = (name, content) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
    return name;
  };
  const reply = ({ bytes, ...rest }) => (bytes ? { file: write("download.zip", bytes) } : rest);
  unpacked?.forEach(([name, content]) => write(`folder/${name}`, content));
  return {
    bundle: unpacked ? "folder" : bundle === undefined ? undefined : write("bundle.zip", bundle),
    trust: trust === undefined ? "../../keys.json" : (trust && write("keys.json", trust)) || undefined,
    policy: policy && write("policy.txt", policy),
    files: files && Object.entries(files).map(([name, content]) => write(name, content)),
    address,
    site: site && Object.fromEntries(Object.entries(site).map(([url, it]) => [url, reply(it)])),
    language,
    ...existing,
  };
}

function writeJson(path, value) {
  writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);
}
