// The signed reply of /status: whether a publication stands now.

import { Found } from "../findings.js";
import { mayBeSignedBy, openEnvelope, readEnvelope } from "./envelope.js";
import { demand } from "./invalid.js";
import { parseJson, valueAt } from "./json.js";
import { aDigest, aString, anInstant, matching, nullable, oneOf, withFields } from "./shape.js";
import { checkProof } from "./tlog.js";

/** @import { Bytes } from "../types.js" */
/** @import { Envelope } from "./envelope.js" */
/** @import { Trust } from "./trust.js" */

const STATUS_TYPE = "application/vnd.answerd.status.v1+json";
const STATES = /** @type {const} */ (["published", "revoked", "expired", "superseded"]);
/** The kind of the leaf that proves each state. */
const LEAVES = { published: "publish", revoked: "revoke", expired: "expire", superseded: "supersede" };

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
  supersededBy: nullable(matching(/^[0-9a-f]{32}$/)),
  renewal: nullable(withFields({ at: anInstant, document: aDigest })),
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
 * Checks a status's signature, that it answers this request, and its proof.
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
  const { state, origin, statement, closedAt, proof, renewal } = status;
  demand(status.publicIdHash === request.publicIdHash && origin === signer.origin, "it is about another publication");
  demand(status.nonce === request.nonce, `it is an old reply, made at ${status.checkedAt} for another request`);
  // The expiry itself is signed, so it counts even before the log holds its leaf.
  if (state === "expired" && proof === null) return status;
  if (state === "published" && renewal === null) return status;

  const time = state === "published" && renewal ? renewal.at : closedAt;
  demand(proof !== null && time !== null, "it says that it is closed or renewed, and holds no proof of that");
  await checkProof(proof, { kind: LEAVES[state], statement, time }, origin, signer.key);
  return status;
}

/**
 * Whether a status is about this statement, or about a later one that renewed it.
 * @param {Status} status
 * @param {import("./statement.js").Statement} statement
 */
export function isAbout({ statement, renewal }, { digest, document, publishedAt }) {
  return statement === digest || (renewal?.document === document && renewal.at > publishedAt);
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
