// The corpus of tests/bundles in the offline file, as far as it needs no site.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { readCases } from "../../bundles/make/corpus.js";
import { choose, launch, open, report } from "./support/browser.js";
import { Daemon } from "./support/daemon.js";

const daemon = await Daemon.start();
const browser = await launch();
after(() => Promise.all([browser.close(), daemon.stop()]));

const offline = {};
for (const language of ["en", "de", "ru"]) {
  offline[language] = pathToFileURL(
    daemon.save("verify.html", await daemon.get(`/verify.html?language=${language}`)),
  ).href;
}

for (const { name, folder, given, report: expected } of readCases().filter(({ given }) => !given.address)) {
  test(name, async (t) => {
    const page = await open(t, browser, offline[given.language ?? "en"]);
    await choose(page, "bundle", join(folder, given.bundle));
    if (given.trust) await choose(page, "trust", join(folder, given.trust));
    if (given.policy) await choose(page, "policy", join(folder, given.policy));
    if (given.files) await choose(page, "supplied", ...given.files.map((name) => join(folder, name)));

    const { conclusion, findings, basis } = await report(page);
    assert.equal(conclusion, expected.conclusion);
    assert.equal(basis, expected.shown);
    const { intact, signer, logged, reExecuted, standing } = expected;
    const keys = [intact, signer, logged, reExecuted, standing].map((finding) => finding.split(" ")[1]);
    assert.equal(findings, conclusion === "notBundle" ? "" : keys.join(" "));

    const html = join(folder, "report.html");
    if (existsSync(html)) {
      const [shown, written] = await page.$eval(".shown", compareWith, readFileSync(html, "utf8"));
      assert.equal(shown, written);
    }
  });
}

/** Runs in the page. Gives what it shows and what the HTML holds, both as this browser writes them. */
function compareWith(shown, html) {
  const parse = (text) =>
    new globalThis.DOMParser().parseFromString(text, "text/html").querySelector(".shown").outerHTML;
  return [parse(shown.outerHTML), parse(html)];
}
