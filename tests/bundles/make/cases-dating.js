// Who but the publisher vouches for a date.

import { bundleFiles, publisher, stranger } from "./answers.js";
import { WITNESSES, north, south, west } from "./policies.js";
import { zip } from "./zip.js";

const SOUND = "genuine notAsked";
const SOON = "2026-01-01T00:00:02.000Z";
const A_LITTLE_LATER = "2026-01-01T00:10:00.000Z";
const MONTHS_LATER = "2026-05-01T00:00:00.000Z";
const THE_DAY_BEFORE = "2025-12-31T00:00:00.000Z";

const ONE = `${WITNESSES}quorum N\n`;
const TWO = `${WITNESSES}group most 2 N S W\nquorum most\n`;
const NESTED = `${WITNESSES}group abroad any S W\ngroup both all N abroad\nquorum both\n`;

/** Each signature is a witness, its time, and perhaps another time that its line claims. */
function cosigned(...signatures) {
  const files = bundleFiles();
  const proof = files.get("answer.tlog-proof");
  const lines = signatures.map(([witness, ...times]) => witness.cosign(proof, ...times));
  return zip(files.set("answer.tlog-proof", proof + lines.join("")));
}

function timestamped() {
  const files = bundleFiles();
  return zip(files.set("timestamp.tsr", "a token").set("timestamp.tlog-proof", files.get("answer.tlog-proof")));
}

const logOf = (signer) => `log ${signer.listed().verifierKey}\n`;

export default {
  witnessed: [SOUND, { bundle: cosigned([north, SOON]), policy: logOf(publisher) + ONE, whole: true }],
  "witnessed-by-the-second-of-a-quorum": [
    SOUND,
    { bundle: cosigned([west, MONTHS_LATER], [north, SOON], [south, A_LITTLE_LATER]), policy: TWO },
  ],
  "witnessed-by-nested-groups": [SOUND, { bundle: cosigned([north, SOON], [west, A_LITTLE_LATER]), policy: NESTED }],
  "witnessed-with-a-policy-saved-on-windows": [
    SOUND,
    { bundle: cosigned([north, SOON]), policy: `\ufeff# Ours\n\n  ${ONE}`.replaceAll("\n", "\r\n") },
  ],
  "witnessed-long-after-its-date": [SOUND, { bundle: cosigned([north, MONTHS_LATER]), policy: ONE, whole: true }],
  "witnessed-before-its-date": [SOUND, { bundle: cosigned([north, THE_DAY_BEFORE]), policy: ONE }],
  "witnessed-with-no-policy": [SOUND, { bundle: cosigned([north, MONTHS_LATER]) }],
  "witness-not-needed": [SOUND, { bundle: cosigned(), policy: `${WITNESSES}quorum none\n` }],
  "witness-missing": ["unchecked notWitnessed", { bundle: cosigned(), policy: ONE }],
  "witness-time-changed": ["unchecked notWitnessed", { bundle: cosigned([north, MONTHS_LATER, SOON]), policy: ONE }],
  "witness-counted-once": [
    "unchecked tooFewWitnesses",
    { bundle: cosigned([north, SOON], [north, A_LITTLE_LATER]), policy: TWO },
  ],
  "witness-of-one-group-only": [
    "unchecked tooFewWitnesses",
    { bundle: cosigned([south, SOON], [west, SOON]), policy: NESTED },
  ],
  "witness-policy-of-another-log": [
    "unchecked otherLog",
    { bundle: cosigned([north, SOON]), policy: logOf(stranger) + ONE },
  ],
  "timestamp-not-checked": [SOUND, { bundle: timestamped() }],
};
