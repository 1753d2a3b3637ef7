// What the corpus cannot hold: a run that never ends, a failing machine, and huge inputs.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { replayIn } from "../../sdk/web/src/host/runner.js";
import { verify } from "../../sdk/web/src/index.js";
import { verifiedDocument } from "../../sdk/web/src/render/document.js";
import { Verified } from "../../sdk/web/src/report.js";
import { bundleFiles, bundleOf, publisher } from "../bundles/make/answers.js";
import { zip } from "../bundles/make/zip.js";

const trust = new Blob([publisher.trustFile()]);

test("an endless loop is ended at the time limit", async (t) => {
  const { setTimeout } = globalThis;
  t.mock.method(globalThis, "setTimeout", (act, delay) => setTimeout(act, delay / 100));
  const { reason } = await verify({ bundle: new Blob([bundleOf({ run: "(loop (br 0))" })]), trust });
  assert.equal(reason.key, "overLimit");
  assert.match(reason.cause, /time limit of 30 seconds/);
});

test("a worker that dies is the machine's trouble", async () => {
  const replay = replayIn(() => ({ reply: Promise.reject(new Error("out of memory")), end() {} }));
  const { problem } = await replay({ calculation: { id: "refund" } });
  assert.deepEqual([problem.key, problem.outcome], ["hostTrouble", "unknown"]);
});

test("a file that the format ignores is not read", async () => {
  const padded = zip([...bundleFiles(), ["film.mp4", noise(4 << 20)]]);
  let read = 0;
  const bundle = new Blob([padded]);
  const slice = bundle.slice.bind(bundle);
  bundle.slice = (...range) => {
    const part = slice(...range);
    read += part.size;
    return part;
  };
  assert.equal((await verify({ bundle, trust })).conclusion, "genuine");
  assert.ok(read > 0 && read < 100_000, `${read} bytes were read`);
});

test("a folder of more than 20,000 files is refused", async () => {
  const bundle = Array.from({ length: 20_001 }, (_, number) => ({ path: String(number), content: new Blob() }));
  assert.equal((await verify({ bundle })).reason.key, "tooManyFiles");
});

test("only verifying makes a document that is shown as verified", async () => {
  const { unconfirmed } = await verify({ bundle: new Blob([zip(bundleFiles())]) });
  assert.throws(() => new Verified(Symbol("made by conclude"), unconfirmed), /only verifying/);
  assert.throws(() => verifiedDocument(unconfirmed), /private member/);
});

/** Bytes that do not compress. */
function noise(length) {
  return createHash("shake128", { outputLength: length }).digest();
}
