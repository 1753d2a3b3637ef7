// Bytes, text, hashes and signatures.

/** Something that a stranger sent is not what it should be. */
class Invalid extends Error {}

/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
function demand(condition, problem) {
  if (!condition) throw new Invalid(problem);
}

/**
 * Gives the message of an Invalid. Any other error is the browser's or ours and proves nothing, so it is thrown on.
 * @param {unknown} error
 */
function problemOf(error) {
  if (error instanceof Invalid) return error.message;
  throw error;
}

/**
 * Names the part in which a problem was found.
 * @template T
 * @param {string} part
 * @param {() => T | Promise<T>} read
 */
async function inPart(part, read) {
  try {
    return await read();
  } catch (error) {
    throw new Invalid(`${part}: ${problemOf(error)}`);
  }
}

/** @param {string} text */
function utf8(text) {
  return new TextEncoder().encode(text);
}

/** @param {Bytes} bytes */
function lossyText(bytes) {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

/** @param {Blob} blob */
async function bytesOf(blob) {
  return new Uint8Array(await blob.arrayBuffer());
}

/** @param {ArrayLike<number>[]} parts */
function joinBytes(parts) {
  const joined = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

/**
 * @param {ArrayLike<number>} a
 * @param {ArrayLike<number>} b
 */
function compareBytes(a, b) {
  for (let at = 0; at < a.length && at < b.length; at++) {
    if (a[at] !== b[at]) return a[at] - b[at];
  }
  return a.length - b.length;
}

/** @param {Bytes} bytes */
function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Reads padded standard base64 in its one spelling, or gives null.
 * @param {string} text
 */
function fromBase64(text) {
  try {
    const binary = atob(text);
    return btoa(binary) === text ? Uint8Array.from(binary, (letter) => letter.charCodeAt(0)) : null;
  } catch {
    return null;
  }
}

/** @param {Bytes} bytes */
async function sha256(bytes) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
}

/**
 * `sha256:` and 64 hex digits.
 * @param {Bytes | string} content
 */
async function digestOf(content) {
  return `sha256:${toHex(await sha256(typeof content === "string" ? utf8(content) : content))}`;
}

/**
 * Verifies an Ed25519 signature strictly. WebCrypto alone may accept a key of small order, for which anyone can sign.
 * @param {Bytes} key
 * @param {Bytes} message
 * @param {Bytes | null} signature
 */
async function isSignedBy(key, message, signature) {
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
 * The points of order 1, 2 and 4 have y = ±1 or 0. Those of order 8 double to y = 0, so that d·y⁴ + 2y² = 1.
 * @param {Bytes} point
 */
function hasSmallOrder(point) {
  const y = BigInt.asUintN(255, BigInt(`0x${toHex(point.toReversed())}`));
  const square = y * y;
  return (y * (square - 1n) * (121665n * square * square - 243332n * square + 121666n)) % (2n ** 255n - 19n) === 0n;
}
