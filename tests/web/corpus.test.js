// The JavaScript verifier and renderer on the corpus that the Rust ones must pass too.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import english from "../../sdk/web/locales/en.json" with { type: "json" };
import { Policy } from "../../sdk/web/src/formats/policy.js";
import { readAddress } from "../../sdk/web/src/index.js";
import addresses from "../bundles/addresses.json" with { type: "json" };
import { readCases, runCase } from "../bundles/make/corpus.js";
import { PUBLIC_ID } from "../bundles/make/publisher.js";
import policies from "../bundles/policies.json" with { type: "json" };

const cases = readCases();

for (const example of cases) {
  test(example.name, async (t) => {
    t.mock.timers.enable({ apis: ["setTimeout"] });
    const { json, report, text, html } = await runCase(example, () => t.mock.timers.tick(20_000));
    const expected = (name) => readFileSync(join(example.folder, name), "utf8");
    assert.deepEqual(report, example.report);
    assert.equal(text, expected("report.txt"));
    if (existsSync(join(example.folder, "report.html"))) {
      assert.equal(html, expected("report.html"));
      assert.deepEqual(json, JSON.parse(expected("report.json")));
    }
  });
}

test("the corpus has every finding but those that need a failing machine, a huge input or a root certificate", () => {
  const words = new Set(cases.flatMap(({ report }) => Object.values(report).flat().join(" ").split(" ")));
  const keys = Object.keys(english).filter((key) => key.startsWith("finding."));
  assert.deepEqual(
    keys.filter((key) => !words.has(key.replace("finding.", ""))),
    [
      "finding.tooManyFiles",
      "finding.hostTrouble",
      "finding.timestamped",
      "finding.noTimestamp",
      "finding.timestampUntrusted",
    ],
  );
});

test("addresses are read as people paste them", () => {
  for (const [pasted, expected] of Object.entries(addresses)) {
    const address = readAddress(pasted.replaceAll("ID", PUBLIC_ID));
    const read = typeof address === "string" ? address : `${address.site ?? "-"} ${address.publicId ?? "-"}`;
    assert.equal(read, expected.replace("ID", PUBLIC_ID), pasted);
  }
});

test("a faulty policy is refused with its line", async () => {
  for (const { policy, problem } of policies) {
    await assert.rejects(Policy.read(new Blob([policy])), (error) => error.message.includes(problem), problem);
  }
});
