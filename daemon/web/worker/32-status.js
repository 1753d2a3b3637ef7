// The signed reply of /status: whether a publication stands now.

const STATUS_TYPE = "application/vnd.answerd.status.v1+json";

const aStatus = withFields({
  state: oneOf("published", "revoked", "expired"),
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
 * Checks a reply's signature and its closing proof. Gives null when its signer is not trusted.
 * @param {SiteReply} site
 * @param {Trust} trust
 */
async function openStatus(site, trust) {
  const envelope = anEnvelope(valueAt(parseJson(site.status), "/envelope"), "envelope");
  const signer = trust.get(signerOf(envelope));
  if (!signer || signer.state === "compromised") return null;

  const status = aStatus(parseJson(await openEnvelope(envelope, STATUS_TYPE, signer.key)), "status");
  const { state, origin, statement, closedAt, proof } = status;
  demand(
    status.publicIdHash === (await digestOf(site.publicId)) && origin === signer.origin,
    "it is about another publication",
  );
  demand(status.nonce === site.nonce, `it is an old reply, made at ${status.checkedAt} for another request`);
  // The expiry itself is signed, so it counts even before the log holds its leaf.
  if (state === "published" || (state === "expired" && proof === null)) return status;

  demand(proof !== null && closedAt !== null, `it says ${state} and holds no proof of that`);
  await checkProof(
    proof,
    { kind: state === "revoked" ? "revoke" : "expire", statement, time: closedAt },
    origin,
    signer.key,
  );
  return status;
}
