// A foreign engine, reached through the library imports, runs again in the browser.
// ARXO_WHEELS names a folder with the engine's wheel and those of its canons.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { choose, launch, open, report, verifyPage } from "./support/browser.js";
import { CHECKOUT, Daemon } from "./support/daemon.js";

const folder = process.env.ARXO_WHEELS;
const skip = !folder && "ARXO_WHEELS is not set";

/** Installs the wheels, publishes the first case, and opens its page. */
async function publishFirstCase(t, ...flags) {
  const wheels = readdirSync(folder)
    .filter((name) => name.endsWith(".whl"))
    .map((name) => resolve(folder, name));
  const { request } = JSON.parse(readFileSync(join(CHECKOUT, "../shared/arxo/cases.jsonl"), "utf8").split("\n")[0]);
  const daemon = await Daemon.start();
  t.after(() => daemon.stop());
  await daemon.cli("corpus", "add", ...flags, ...wheels);
  const { publicUrl } = await daemon.publish({ runs: [["law_ask", request]] });
  const browser = await launch();
  const page = await open(t, browser, publicUrl);
  t.after(() => browser.close());
  return { page, wheels };
}

test("an answer of the Arxo engine verifies when its wheels are shared", { skip }, async (t) => {
  const { page } = await publishFirstCase(t, "--share");
  const { conclusion, text } = await verifyPage(page);
  assert.equal(conclusion, "stands", text);
  assert.match(text, /bundled with answerd.*the publisher’s own/);
});

test("when they are not shared, it verifies once the reader picks them", { skip }, async (t) => {
  const { page, wheels } = await publishFirstCase(t);
  assert.match((await verifyPage(page)).findings, /missingPackage/);
  await choose(page, "supplied", ...wheels);
  const { conclusion, text } = await report(page);
  assert.equal(conclusion, "stands", text);
  assert.match(text, /not ones that the answer used: arxo_canon_ogpo_vts\S+whl, arxo_canon_unidroit_picc\S+whl\.\n/);
});
