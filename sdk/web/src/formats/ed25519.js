// Ed25519 keys and signatures, through WebCrypto.

import { sha256, toHex } from "./bytes.js";

/** @import { Bytes } from "../types.js" */

/**
 * Verifies an Ed25519 signature strictly. WebCrypto alone may accept a key of small order, for which anyone can sign.
 * @param {Bytes} key
 * @param {Bytes} message
 * @param {Bytes | null} signature
 */
export async function isSignedBy(key, message, signature) {
  if (signature?.length !== 64 || hasSmallOrder(key) || hasSmallOrder(signature.slice(0, 32))) return false;
  try {
    const imported = await crypto.subtle.importKey("raw", key, "Ed25519", false, ["verify"]);
    return await crypto.subtle.verify("Ed25519", imported, signature, message);
  } catch (error) {
    if (error instanceof DOMException && error.name === "DataError") return false;
    throw error;
  }
}

/**
 * The SHA-256 of the raw key, in hex.
 * @param {Bytes} key
 */
export async function keyId(key) {
  return toHex(await sha256(key));
}

/**
 * The points of order 1, 2 and 4 have y = ±1 or 0. Those of order 8 double to y = 0, so that d·y⁴ + 2y² = 1.
 * @param {Bytes} point
 */
function hasSmallOrder(point) {
  const y = BigInt.asUintN(255, BigInt(`0x${toHex(point.toReversed())}`));
  const square = y * y;
  return (y * (square - 1n) * (121665n * square * square - 243332n * square + 121666n)) % (2n ** 255n - 19n) === 0n;
}
