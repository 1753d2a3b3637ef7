// The browser's host for plugins: its libraries and its time limit. The fixtures need clang and wasm-ld.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Publisher, digest, sealed } from "../../bundles/make/publisher.js";
import { zip } from "../../bundles/make/zip.js";
import { choose, drop, launch, open, report } from "./support/browser.js";
import { Daemon } from "./support/daemon.js";

const daemon = await Daemon.start();
const browser = await launch();
after(() => Promise.all([browser.close(), daemon.stop()]));

const publisher = new Publisher("a publisher");
const trust = daemon.save("keys.json", publisher.trustFile());
const [PROBE, LIBRARY] = [compile("probe.c"), compile("library.c")];

function compile(name) {
  const [source, output] = [fileURLToPath(new URL(`fixtures/${name}`, import.meta.url)), daemon.save("out.wasm", "")];
  execFileSync("clang", ["--target=wasm32", "-O1", "-nostdlib", "-Wl,--no-entry", "-o", output, source]);
  return readFileSync(output);
}

/** A signed bundle with a calculation for each letter of `acts`, which claims the probe's fixed answer. */
function bundleOf(acts, artifacts = [PROBE, LIBRARY]) {
  const calculations = [...acts].map((act) => ({
    id: act,
    label: act,
    producer: "probe",
    request: { act, package: "probe-data" },
    result: 1,
    answer: { evaluationStatus: "COMPUTED" },
    view: { blocks: [] },
    plugin: { name: "probe", version: "1.0.0", hash: digest(PROBE) },
    packages: [{ name: "probe-data", version: "1.0.0", files: { "library.wasm": digest(LIBRARY) } }],
  }));
  const heading = { formatVersion: 1, nonce: "0", preparedAt: "2024-01-01T00:00:00.000Z", language: "en" };
  const answer = sealed({ ...heading, question: "?", assistant: {}, calculations });
  return daemon.save("answer.zip", zip(publisher.bundle(answer, artifacts)));
}

/** Verifies in the browser and with `answerd verify`, which must agree. */
async function verifyBothWays(t, bundle, ...supplied) {
  const page = await open(t, browser, `${daemon.site}/verify`);
  await drop(page, bundle, trust, ...supplied);
  const shown = await report(page);
  const flags = supplied.flatMap((path) => ["--with", path]);
  const { stdout } = await daemon.run("verify", bundle, "--trust", trust, "--json", ...flags);
  assert.equal(shown.findings.split(" ")[3], JSON.parse(stdout).reExecuted.key, shown.text + stdout);
  return shown;
}

for (const [what, acts, conclusion, detail] of [
  ["a library is called with integers of both widths, written and read", "L", "genuine", /Genuine/],
  ["a plugin and its library may take 100 MiB each", "g", "genuine", /Genuine/],
  ["they may not take 200 MiB each", "G", "unchecked", /bytes of memory/],
  ["a library cannot be opened during a run", "O", "false", /only while loading/],
  ["a range outside a library's memory is a fault", "R", "false", /outside its memory/],
]) {
  test(what, async (t) => {
    const shown = await verifyBothWays(t, bundleOf(acts));
    assert.equal(shown.conclusion, conclusion);
    assert.match(shown.text, detail);
  });
}

test("a plugin and a package that were not shared can be given as a module and a wheel", async (t) => {
  const plugin = daemon.save("probe.wasm", PROBE);
  const wheel = daemon.save("probe-1.0-py3-none-any.whl", zip([["probe/library.wasm", LIBRARY]]));
  assert.equal((await verifyBothWays(t, bundleOf("L", []), plugin, wheel)).conclusion, "genuine");
});

test("an endless loop is ended at the time limit, and the page stays usable", async (t) => {
  const page = await open(t, browser, `${daemon.site}/verify`, { hurries: true });
  await drop(page, bundleOf("E"), trust);
  const { conclusion, text } = await report(page);
  assert.equal(conclusion, "unchecked");
  assert.match(text, /time limit of 30 seconds/);

  await choose(page, "bundle", bundleOf("L"));
  assert.equal((await report(page)).conclusion, "genuine");
});
