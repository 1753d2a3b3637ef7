// Who but the publisher vouches that a statement existed, and by when. Timestamps are left to `answerd verify`.

import { finding } from "./findings.js";
import { parseProof, splitNote } from "./formats/tlog.js";

/** @import { Bundle } from "./formats/bundle.js" */
/** @import { Policy } from "./formats/policy.js" */
/** @import { Statement } from "./formats/statement.js" */

/** A claimed date that is further than this from the vouched one is pointed out. */
const SLACK_MILLISECONDS = 3_600_000;

/**
 * @param {Bundle} bundle Its proof has been checked.
 * @param {Statement} statement
 * @param {Policy | null} policy
 */
export async function checkDating({ proof, hasTimestamp }, { origin, publishedAt }, policy) {
  const byWitnesses = await witnesses(parseProof(proof).note, origin, policy);
  const findings = [byWitnesses, hasTimestamp ? finding("timestampUnchecked") : null].filter((it) => it !== null);

  const vouchedAt = byWitnesses?.values?.vouchedAt;
  if (vouchedAt === undefined) return [...findings, finding("publishersWord")];
  const lead = Date.parse(vouchedAt) - Date.parse(publishedAt);
  if (Math.abs(lead) <= SLACK_MILLISECONDS) return findings;
  return [...findings, finding(lead > 0 ? "datedEarlier" : "datedLater", { publishedAt, vouchedAt })];
}

/**
 * @param {string} note
 * @param {string} origin
 * @param {Policy | null} policy
 */
async function witnesses(note, origin, policy) {
  if (!policy) {
    return splitNote(note).signatures.some(({ signer }) => signer !== origin) ? finding("witnessesUnchecked") : null;
  }
  if (!(await policy.acceptsLogOf(note))) return finding("otherLog", { origin });

  const cosigned = await policy.cosigned(note);
  const names = cosigned.names.join(", ");
  if (cosigned.at !== undefined) return finding("witnessed", { names, vouchedAt: cosigned.at });
  if (cosigned.meetsQuorum) return null;
  return names === "" ? finding("notWitnessed") : finding("tooFewWitnesses", { names });
}
