// The browser's host for plugins: its imports and its limits. The fixtures need clang and wasm-ld.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { launch, newPage, pick, report, verifyBothWays } from "./support/browser.js";
import { Daemon } from "./support/daemon.js";
import { Publisher, digest, sealed } from "./support/publisher.js";
import { zip } from "./support/zip.js";

const daemon = await Daemon.start();
const browser = await launch();
after(() => Promise.all([browser.close(), daemon.stop()]));

const publisher = new Publisher();
const trust = daemon.save("keys.json", publisher.trustFile());
const [PROBE, LIBRARY] = [compile("probe.c"), compile("library.c")];

function compile(name, ...flags) {
  const [source, output] = [fileURLToPath(new URL(`fixtures/${name}`, import.meta.url)), daemon.save("out.wasm", "")];
  execFileSync("clang", ["--target=wasm32", "-O1", "-nostdlib", "-Wl,--no-entry", ...flags, "-o", output, source]);
  return readFileSync(output);
}

/** A signed bundle with a calculation for each letter of `acts`, which claims the probe's fixed answer. */
function bundleOf(acts, { plugin = PROBE, artifacts = [plugin, LIBRARY], asked = "probe-data", name = "probe" } = {}) {
  const calculations = [...acts].map((act) => ({
    id: act,
    label: act,
    producer: "probe",
    request: { act, package: asked },
    result: 1,
    answer: { evaluationStatus: "COMPUTED" },
    view: { blocks: [] },
    plugin: { name, version: "1.0.0", hash: digest(plugin) },
    packages: [{ name: "probe-data", version: "1.0.0", files: { "library.wasm": digest(LIBRARY) } }],
  }));
  const heading = { formatVersion: 1, nonce: "0", preparedAt: "2024-01-01T00:00:00.000Z", language: "en" };
  const answer = sealed({ ...heading, question: "?", assistant: {}, calculations });
  return daemon.save("answer.zip", zip(publisher.bundle(answer, artifacts)));
}

async function open(t) {
  const page = await newPage(t, browser);
  await page.goto(`${daemon.url}/verify`);
  return page;
}

for (const [what, acts, options, outcome, detail] of [
  ["a library is called with integers of both widths, written and read", "L", {}, "ok", /same result/],
  ["a plugin and its library may take 100 MiB each", "g", {}, "ok", /same result/],
  ["they may not take 200 MiB each", "G", {}, "unknown", /bytes of memory/],
  ["the cap on memory is never seen as a failed memory.grow", "M", {}, "unknown", /bytes of memory/],
  [
    "a module's own maximum is seen as a failed memory.grow",
    "M",
    { plugin: compile("probe.c", "-Wl,--max-memory=4194304") },
    "ok",
    /same result/,
  ],
  ["a full stack says nothing about the document", "S", {}, "unknown", /could not be run/],
  ["a trap contradicts the document", "T", {}, "failed", /unreachable/],
  ["a library cannot be opened during a run", "O", {}, "failed", /only while loading/],
  ["a range outside a library's memory is a fault", "R", {}, "failed", /outside its memory/],
  ["a run must give an output", "N", {}, "failed", /without calling output/],
  ["a failure outweighs an earlier calculation that hit a limit", "SLT", {}, "failed", /“T”/],
  ["the request must name the package that was used", "L", { asked: "kz-labour-code" }, "failed", /another package/],
  ["the plugin must have the name that the document gives it", "L", { name: "other" }, "failed", /another name/],
  [
    "threads are refused",
    "L",
    { plugin: compile("probe.c", "-matomics", "-mbulk-memory", "-Wl,--shared-memory,--max-memory=4194304") },
    "unknown",
    /feature that plugins may not use/,
  ],
  [
    "an import that the sandbox does not offer is refused",
    "L",
    { plugin: compile("probe.c", "-Wl,--import-memory") },
    "failed",
    /env::memory/,
  ],
]) {
  test(what, async (t) => {
    const { outcomes, text } = await verifyBothWays(await open(t), daemon, { bundle: bundleOf(acts, options), trust });
    assert.equal(outcomes, `ok ok ok ${outcome} unknown`);
    assert.match(text, detail);
  });
}

test("a plugin and a package that were not shared can be picked as a module and a wheel", async (t) => {
  const bundle = bundleOf("L", { artifacts: [] });
  const plugin = daemon.save("probe.wasm", PROBE);
  const wheel = daemon.save("probe-1.0-py3-none-any.whl", zip([["probe/library.wasm", LIBRARY]]));
  const verify = async (...unshared) => verifyBothWays(await open(t), daemon, { bundle, trust, unshared });
  assert.match((await verify()).text, /does not carry the plugin probe@1.0.0/);
  assert.match((await verify(plugin)).text, /does not carry the package probe-data@1.0.0/);
  const { state, provenance } = await verify(plugin, wheel);
  assert.deepEqual([state, provenance], ["verified", ["publisher", "publisher"]]);
});

test("an endless loop is ended at the time limit, and the page stays usable", async (t) => {
  const page = await newPage(t, browser);
  await page.clock.install();
  await page.goto(`${daemon.url}/verify`);
  await pick(page, { bundle: bundleOf("E"), trust });
  await page.getByText("Running calculation 1 of 1").waitFor();
  await page.clock.fastForward(30_000);
  const { state, outcomes, text } = await report(page);
  assert.deepEqual([state, outcomes], ["unconfirmed", "ok ok ok unknown unknown"]);
  assert.match(text, /time limit of 30 seconds/);

  await pick(page, { bundle: bundleOf("L") });
  assert.equal((await report(page)).state, "verified");
  await Promise.all(page.workers().map((worker) => new Promise((closed) => worker.once("close", closed))));
});
