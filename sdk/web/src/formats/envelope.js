// DSSE envelopes, signed with Ed25519.

import { fromBase64, joinBytes, utf8 } from "./bytes.js";
import { isSignedBy } from "./ed25519.js";
import { demand } from "./invalid.js";
import { aString, listOf, nullable, withFields } from "./shape.js";

/** @import { Bytes } from "../types.js" */

/** Each signature may be tried with each trusted key, so their number is bounded. */
const MAX_SIGNATURES = 16;

const anEnvelope = withFields({
  payload: aString,
  payloadType: aString,
  signatures: listOf(withFields({ keyid: nullable(aString), sig: aString })),
});

/** @typedef {ReturnType<typeof anEnvelope>} Envelope */

/**
 * As DSSE requires, unknown fields are passed over and a signature needs no `keyid`.
 * @param {unknown} value
 */
export function readEnvelope(value) {
  const envelope = anEnvelope(value, "envelope");
  demand(envelope.signatures.length <= MAX_SIGNATURES, `it holds more than ${MAX_SIGNATURES} signatures`);
  return envelope;
}

/**
 * Gives the payload if one of the signatures is `key`'s over it as `type`, and otherwise null.
 * @param {Envelope} envelope
 * @param {string} type
 * @param {Bytes} key
 */
export async function openEnvelope(envelope, type, key) {
  const payload = fromEitherBase64(envelope.payload);
  if (envelope.payloadType !== type || !payload) return null;

  const signed = signingInput(type, payload);
  for (const { sig } of envelope.signatures) {
    if (await isSignedBy(key, signed, fromEitherBase64(sig))) return payload;
  }
  return null;
}

/**
 * Whether this key is worth trying: a signature names it, or names none.
 * @param {Envelope} envelope
 * @param {string} id
 */
export function mayBeSignedBy({ signatures }, id) {
  return signatures.some(({ keyid }) => !keyid || keyid === id);
}

/**
 * DSSE's pre-authentication encoding: the bytes that are signed.
 * @param {string} type
 * @param {Bytes} payload
 */
export function signingInput(type, payload) {
  return joinBytes([utf8(`DSSEv1 ${type.length} ${type} ${payload.length} `), payload]);
}

/**
 * DSSE allows the standard and the URL-safe alphabet, and signers differ on padding.
 * @param {string} text
 */
function fromEitherBase64(text) {
  const digits = text
    .replace(/={1,2}$/, "")
    .replaceAll("-", "+")
    .replaceAll("_", "/");
  return digits.includes("=") ? null : fromBase64(digits.padEnd(Math.ceil(digits.length / 4) * 4, "="));
}
