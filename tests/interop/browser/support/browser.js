// Headless Chromium, and the verifier as a reader sees it.

import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export const CHECKS = ["intact", "signer", "logged", "reExecuted", "standing"];

export function launch() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath = process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
  assert.ok(executablePath, "put chromium on PATH, or its path in CHROMIUM");
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath, args });
}

/** A page in a context of its own. The test fails if a script throws or the page breaks its own CSP. */
export async function newPage(test, browser, options = {}) {
  const page = await browser.newPage(options);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  return page;
}

/** Picks the bundle last, since that starts the checks. Each is the path of a file or a folder. */
export async function pick(page, { bundle, trust, unshared = [] }) {
  if (trust) await page.getByLabel("Choose a trust file").setInputFiles(trust);
  for (const path of unshared) {
    await page.getByLabel(isFolder(path) ? "Add a package folder" : "Add plugins, zips or wheels").setInputFiles(path);
  }
  if (bundle)
    await page.getByLabel(isFolder(bundle) ? "Choose an unpacked folder" : "Choose a zip").setInputFiles(bundle);
}

/** Waits for the checks to end. `outcomes` holds the five of them in order, such as "ok ok ok ok unknown". */
export async function report(page) {
  const conclusion = page.locator("#verifier [role=status]:not([data-state=working], [data-state=idle])");
  const state = await conclusion.getAttribute("data-state", { timeout: 120_000 });
  const attributes = (name) =>
    page.locator(`#verifier [${name}]`).evaluateAll((all, name) => all.map((it) => it.getAttribute(name)), name);
  return {
    state,
    outcomes: (await attributes("data-outcome")).join(" "),
    provenance: await attributes("data-provenance"),
    text: await page.locator("#verifier").innerText(),
  };
}

/** Presses the button of a published page. */
export async function verifyPage(page) {
  await page.locator("#verifier button.primary").click();
  return report(page);
}

/** Verifies files in the open page and with `answerd verify`, which must agree on every outcome. */
export async function verifyBothWays(page, daemon, files) {
  await pick(page, files);
  const shown = await report(page);
  const flags = [
    ...(files.trust ? ["--trust", files.trust] : []),
    ...(files.unshared ?? []).flatMap((it) => ["--with", it]),
  ];
  const { status, stdout, stderr } = daemon.run("verify", files.bundle, "--json", ...flags);
  assert.ok(stdout, stderr);
  const printed = JSON.parse(stdout);
  assert.deepEqual(
    { state: shown.state, outcomes: shown.outcomes, provenance: shown.provenance },
    {
      state: { 0: "verified", 1: "failed", 3: "unconfirmed", 4: "closed" }[status],
      outcomes: CHECKS.map((check) => printed[check].outcome).join(" "),
      provenance: printed.code.map(({ provenance }) => provenance),
    },
    `the browser says:\n${shown.text}\n\nanswerd verify says:\n${stdout}`,
  );
  return shown;
}

function isFolder(path) {
  return statSync(path).isDirectory();
}
