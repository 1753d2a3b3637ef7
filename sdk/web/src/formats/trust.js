// The trust file served at /keys.

import { fromBase64, joinBytes, sha256, savedText, toHex, utf8 } from "./bytes.js";
import { isPoint, isSignedBy, keyId } from "./ed25519.js";
import { signingInput } from "./envelope.js";
import { demand } from "./invalid.js";
import { parseJson } from "./json.js";
import { aString, anInstant, listOf, nullable, oneOf, withFields } from "./shape.js";

/** @import { Bytes } from "../types.js" */

export const MAX_TRUST_BYTES = 2 ** 20;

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

/**
 * @typedef {object} TrustedKey
 * @property {string} keyid
 * @property {Bytes} key
 * @property {string} origin The log for which it signs.
 * @property {"active" | "retired" | "compromised"} state
 * @property {string | null} endorsement
 */

/** @typedef {TrustedKey[]} Trust Oldest first. */

/**
 * Reads a trust file as a site serves it or a reader saved it, which may be with a byte order mark.
 * @param {Blob} file
 * @returns {Promise<Trust>}
 */
export async function readTrust(file) {
  demand(file.size <= MAX_TRUST_BYTES, `a trust file is at most ${MAX_TRUST_BYTES} bytes`);
  const { keys } = aTrustFile(parseJson(utf8(await savedText(file))), "the file");

  const trust = [];
  for (const { keyid, origin, publicKey, state, endorsement } of keys) {
    const key = fromBase64(publicKey);
    demand(
      key?.length === 32 && isPoint(key) && (await keyId(key)) === keyid,
      "a key in the trust file does not match its keyid",
    );
    trust.push({ keyid, key, origin, state, endorsement });
  }
  return trust;
}

/**
 * Follows a site's key rotations: takes over each key of `newer` that a sound key of ours endorsed, and each report
 * that one of ours is compromised.
 * @param {Trust} ours
 * @param {Trust} newer
 */
export async function follow(ours, newer) {
  const trust = ours.map((key) => ({ ...key }));
  for (const key of newer) {
    const known = trust.find(({ keyid }) => keyid === key.keyid);
    if (!known && (await isEndorsed(key, trust))) trust.push({ ...key });
    if (known && known.state !== "compromised") known.state = key.state;
  }
  return trust;
}

/**
 * @param {TrustedKey} successor
 * @param {Trust} trust
 */
async function isEndorsed({ key, origin, endorsement }, trust) {
  const typed = joinBytes([[1], key]);
  const hint = toHex(await sha256(joinBytes([utf8(`${origin}\n`), typed]))).slice(0, 8);
  const verifierKey = `${origin}+${hint}+${btoa(String.fromCharCode(...typed))}`;
  const signed = signingInput("application/vnd.answerd.next-key.v1", utf8(verifierKey));

  for (const known of trust.filter((it) => it.state !== "compromised" && it.origin === origin)) {
    if (await isSignedBy(known.key, signed, fromBase64(endorsement ?? ""))) return true;
  }
  return false;
}
