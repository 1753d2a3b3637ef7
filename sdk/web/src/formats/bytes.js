// Bytes, text and hashes.

/** @import { Bytes } from "../types.js" */

/** @param {string} text */
export function utf8(text) {
  return new TextEncoder().encode(text);
}

/** @param {Bytes} bytes */
export function lossyText(bytes) {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

/** @param {Blob} blob */
export async function bytesOf(blob) {
  return new Uint8Array(await blob.arrayBuffer());
}

/** @param {ArrayLike<number>[]} parts */
export function joinBytes(parts) {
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
export function compareBytes(a, b) {
  for (let at = 0; at < a.length && at < b.length; at++) {
    if (a[at] !== b[at]) return a[at] - b[at];
  }
  return a.length - b.length;
}

/**
 * Orders texts by their UTF-8 bytes.
 * @param {string} a
 * @param {string} b
 */
export function compareText(a, b) {
  return compareBytes(utf8(a), utf8(b));
}

/** @param {Bytes} bytes */
export function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Reads padded standard base64 in its one spelling, or gives null.
 * @param {string} text
 */
export function fromBase64(text) {
  try {
    const binary = atob(text);
    return btoa(binary) === text ? Uint8Array.from(binary, (letter) => letter.charCodeAt(0)) : null;
  } catch {
    return null;
  }
}

/** @param {Bytes} bytes */
export async function sha256(bytes) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
}

/**
 * `sha256:` and 64 hex digits.
 * @param {Bytes | string} content
 */
export async function digestOf(content) {
  return `sha256:${toHex(await sha256(typeof content === "string" ? utf8(content) : content))}`;
}

/**
 * Reads UTF-8, or the UTF-8 or UTF-16 that a byte order mark announces. What is none of these becomes U+FFFD.
 * @param {Blob} file
 */
export async function savedText(file) {
  const bytes = await bytesOf(file);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[toHex(bytes.subarray(0, 2))];
  return new TextDecoder(encoding).decode(bytes);
}
