// The signed reply of /status: whether a publication stands now.

import { Found } from "../findings.js";
import { mayBeSignedBy, openEnvelope, readEnvelope } from "./envelope.js";
import { demand } from "./invalid.js";
import { parseJson, valueAt } from "./json.js";
import { aDigest, aString, anInstant, nullable, oneOf, withFields } from "./shape.js";
import { checkProof } from "./tlog.js";

/** @import { Bytes } from "../types.js" */
/** @import { Envelope } from "./envelope.js" */
/** @import { Trust } from "./trust.js" */

const STATUS_TYPE = "application/vnd.answerd.status.v1+json";
const STATES = /** @type {const} */ (["published", "revoked", "expired"]);

const aStatus = withFields({
  state: oneOf(...STATES),
  origin: aString,
  statement: aDigest,
  publicIdHash: aDigest,
  expiresAt: nullable(anInstant),
  checkedAt: anInstant,
  nonce: nullable(aString),
  closedAt: nullable(anInstant),
  reason: nullable(aString),
  proof: nullable(aString),
});

/** @typedef {ReturnType<typeof aStatus>} Status */

/**
 * The envelope in a reply of /status. The fields beside it are for people.
 * @param {Bytes} reply
 */
export function envelopeOfStatus(reply) {
  return readEnvelope(valueAt(parseJson(reply), "/envelope"));
}

/**
 * Checks a status's signature, that it answers this request, and its closing proof.
 * @param {Envelope} envelope
 * @param {{ publicIdHash: string, nonce: string }} request
 * @param {Trust} trust
 * @throws {Found} When no trusted key signed it, or its state is a later release's.
 */
export async function openStatus(envelope, request, trust) {
  const { signer, payload } = await openByTrustedKey(envelope, trust);
  const value = parseJson(payload);
  const named = valueAt(value, "/state");
  if (typeof named === "string" && !STATES.some((state) => state === named)) {
    throw new Found("newerStatus", { state: named });
  }

  const status = aStatus(value, "status");
  const { state, origin, statement, closedAt, proof } = status;
  demand(status.publicIdHash === request.publicIdHash && origin === signer.origin, "it is about another publication");
  demand(status.nonce === request.nonce, `it is an old reply, made at ${status.checkedAt} for another request`);
  // The expiry itself is signed, so it counts even before the log holds its leaf.
  if (state === "published" || (state === "expired" && proof === null)) return status;

  demand(proof !== null && closedAt !== null, `it says ${state} and holds no proof of that`);
  const leaf = { kind: state === "revoked" ? "revoke" : "expire", statement, time: closedAt };
  await checkProof(proof, leaf, origin, signer.key);
  return status;
}

/**
 * @param {Envelope} envelope
 * @param {Trust} trust
 */
async function openByTrustedKey(envelope, trust) {
  for (const signer of trust) {
    if (signer.state === "compromised" || !mayBeSignedBy(envelope, signer.keyid)) continue;
    const payload = await openEnvelope(envelope, STATUS_TYPE, signer.key);
    if (payload) return { signer, payload };
  }
  throw new Found("statusUntrusted");
}
