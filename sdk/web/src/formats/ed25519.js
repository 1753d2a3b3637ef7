// Ed25519 keys and signatures, through WebCrypto.

import { sha256, toHex } from "./bytes.js";

/** @import { Bytes } from "../types.js" */

const PRIME = 2n ** 255n - 19n;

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
  const y = yOf(point);
  const square = y * y;
  return (y * (square - 1n) * (121665n * square * square - 243332n * square + 121666n)) % PRIME === 0n;
}

/**
 * Whether 32 bytes encode a point of the curve: whether (y² − 1) / (d·y² + 1) is a square, by Euler's criterion.
 * @param {Bytes} key
 */
export function isPoint(key) {
  const square = yOf(key) ** 2n;
  // The quotient times a square, which leaves no division. d is −121665/121666.
  let base = ((square - 1n) * 121666n * (121666n - 121665n * square)) % PRIME;
  let power = 1n;
  for (let exponent = (PRIME - 1n) / 2n; exponent > 0n; exponent /= 2n) {
    if (exponent % 2n === 1n) power = (power * base) % PRIME;
    base = (base * base) % PRIME;
  }
  return (power + 1n) % PRIME !== 0n;
}

/** @param {Bytes} point */
function yOf(point) {
  return BigInt.asUintN(255, BigInt(`0x${toHex(point.slice().reverse())}`));
}
