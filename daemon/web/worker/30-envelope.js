// DSSE envelopes, the statement that publishing signs, and the trust file.

const STATEMENT_TYPE = "application/vnd.in-toto+json";

const anEnvelope = onlyFields({
  payload: aString,
  payloadType: aString,
  signatures: listOf(onlyFields({ keyid: matching(/^[0-9a-f]{64}$/), sig: aString })),
});

const aPredicate = onlyFields({
  origin: aString,
  publicIdHash: aDigest,
  publishedAt: anInstant,
  expiresAt: nullable(anInstant),
});

const aTrustFile = withFields({
  origin: aString,
  keys: listOf(
    withFields({
      keyid: aString,
      origin: aString,
      publicKey: aString,
      verifierKey: aString,
      state: oneOf("active", "retired", "compromised"),
      createdAt: anInstant,
      endorsement: nullable(aString),
    }),
  ),
});

/** @typedef {ReturnType<typeof anEnvelope>} Envelope */
/** @typedef {ReturnType<typeof aPredicate> & { document: string, digest: string }} Statement */
/** @typedef {Map<string, { key: Bytes, origin: string, state: string }>} Trust The keys, by id. */

/** @param {Bytes} key */
async function keyId(key) {
  return toHex(await sha256(key));
}

/**
 * The id of the key that claims to have signed.
 * @param {Envelope} envelope
 */
function signerOf({ signatures }) {
  demand(signatures.length === 1, "it must hold exactly one signature");
  return signatures[0].keyid;
}

/**
 * Gives the payload only if `key` signed it as `type`.
 * @param {Envelope} envelope
 * @param {string} type
 * @param {Bytes} key
 */
async function openEnvelope(envelope, type, key) {
  demand(envelope.payloadType === type, `its payloadType is not ${type}`);
  demand(signerOf(envelope) === (await keyId(key)), "its keyid names another key");
  const payload = fromBase64(envelope.payload);
  demand(payload, "its payload is not base64");
  const signed = joinBytes([utf8(`DSSEv1 ${type.length} ${type} ${payload.length} `), payload]);
  demand(await isSignedBy(key, signed, fromBase64(envelope.signatures[0].sig)), "the signature does not match");
  return payload;
}

/**
 * Accepts only the bytes that its own fields give when they are written again.
 * @param {Bytes} bytes
 * @returns {Promise<Statement>}
 */
async function parseStatement(bytes) {
  const value = parseJson(bytes, 8);
  const predicate = aPredicate(valueAt(value, "/predicate"), "predicate");
  const hash = matching(/^[0-9a-f]{64}$/)(valueAt(value, "/subject/0/digest/sha256"), "the subject's digest");
  const written = canonical({
    _type: "https://in-toto.io/Statement/v1",
    subject: [{ name: "answer.json", digest: { sha256: hash } }],
    predicateType: "urn:answerd:publication:v1",
    predicate,
  });
  demand(written === lossyText(bytes), "its payload is not a canonical urn:answerd:publication:v1 statement");
  return { ...predicate, document: `sha256:${hash}`, digest: await digestOf(bytes) };
}

/** @param {Blob} file */
async function readTrust(file) {
  /** @type {Trust} */
  const trust = new Map();
  const { keys } = aTrustFile(parseJson(withoutByteOrderMark(await bytesOf(file))), "the file");
  for (const { keyid, origin, publicKey, state } of keys) {
    const key = fromBase64(publicKey);
    demand(key?.length === 32 && (await keyId(key)) === keyid, "a key in the trust file does not match its keyid");
    if (!trust.has(keyid)) trust.set(keyid, { key, origin, state });
  }
  return trust;
}

/**
 * The UTF-8 of a file that may have been saved on Windows.
 * @param {Bytes} bytes
 */
function withoutByteOrderMark(bytes) {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[toHex(bytes.subarray(0, 2))];
  return utf8(new TextDecoder(encoding).decode(bytes));
}
