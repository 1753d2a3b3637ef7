// The zip format, as PKWARE's APPNOTE describes it: stored and deflated entries, with or without ZIP64.
//
// Only the directory and the entries that are asked for are read, so the size of the rest costs nothing.

import { bytesOf, lossyText } from "./bytes.js";
import { demand } from "./invalid.js";

/** @import { Bytes } from "../types.js" */

const END = 0x06054b50;
const END_BYTES = 22;
const ZIP64_LOCATOR = 0x07064b50;
const DIRECTORY_ENTRY = 0x02014b50;
const LOCAL_ENTRY = 0x04034b50;
const MAX_DIRECTORY_BYTES = 32 * 2 ** 20;
const UNSOUND = "it is not a sound zip archive";

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/**
 * @typedef {object} ZipEntry
 * @property {string} name
 * @property {boolean} isLink
 * @property {number} size Unpacked, as declared.
 * @property {() => Promise<Bytes>} read Gives exactly `size` bytes.
 */

/** @param {Blob} file */
export async function startsLikeZip(file) {
  return lossyText(await bytesOf(file.slice(0, 2))) === "PK";
}

/**
 * @param {Blob} zip
 * @returns {Promise<ZipEntry[]>}
 */
export async function listZip(zip) {
  const { count, start, end } = await findDirectory(zip);
  demand(start <= end && end - start <= MAX_DIRECTORY_BYTES, UNSOUND);
  const directory = await fieldsAt(zip, start, end - start);

  const entries = [];
  for (let at = 0; entries.length < count;) {
    demand(directory.number(at, 4) === DIRECTORY_ENTRY, UNSOUND);
    const [nameLength, extraLength, commentLength] = [28, 30, 32].map((field) => directory.number(at + field, 2));
    const declared = [24, 20, 42].map((field) => directory.number(at + field, 4));
    const [size, packedSize, offset] = widen(declared, new Fields(directory.slice(at + 46 + nameLength, extraLength)));
    const stored = {
      name: lossyText(directory.slice(at + 46, nameLength)),
      isEncrypted: (directory.number(at + 8, 2) & 1) === 1,
      method: directory.number(at + 10, 2),
      crc: directory.number(at + 16, 4),
      size,
      packedSize,
      offset,
    };
    const isLink = (directory.number(at + 40, 2) & 0o170000) === 0o120000;
    entries.push({ name: stored.name, isLink, size, read: () => unpack(zip, stored) });
    at += 46 + nameLength + extraLength + commentLength;
  }
  return entries;
}

/** @param {Blob} zip */
async function findDirectory(zip) {
  // The end record is followed by a comment of up to 65,535 bytes, and may be preceded by a ZIP64 locator.
  const tailStart = Math.max(0, zip.size - 0xffff - END_BYTES - 20);
  const tail = new Fields(await bytesOf(zip.slice(tailStart)));
  let at = tail.bytes.length - END_BYTES;
  while (tail.number(at, 4) !== END) at--;

  if (at >= 20 && tail.number(at - 20, 4) === ZIP64_LOCATOR) {
    const end = tail.number(at - 12, 8);
    const wide = await fieldsAt(zip, end, 56);
    return { count: wide.number(32, 8), start: wide.number(48, 8), end };
  }
  // The entries are counted twice, and readers differ on which count they believe.
  demand(tail.number(at + 8, 2) === tail.number(at + 10, 2), UNSOUND);
  return { count: tail.number(at + 10, 2), start: tail.number(at + 16, 4), end: tailStart + at };
}

/**
 * Replaces each saturated number with the next one of the ZIP64 extra field.
 * @param {number[]} numbers
 * @param {Fields} extras
 */
function widen(numbers, extras) {
  for (let at = 0; at + 4 <= extras.bytes.length; at += 4 + extras.number(at + 2, 2)) {
    if (extras.number(at, 2) !== 1) continue;
    let used = 0;
    return numbers.map((number) => (number === 0xffffffff ? extras.number(at + 4 + 8 * used++, 8) : number));
  }
  return numbers;
}

/**
 * @param {Blob} zip
 * @param {{ name: string, isEncrypted: boolean, method: number, crc: number, size: number, packedSize: number, offset: number }} stored
 */
async function unpack(zip, { name, isEncrypted, method, crc, size, packedSize, offset }) {
  demand(!isEncrypted && (method === 0 || method === 8), "it is encrypted, or packed with an unknown method");
  const local = await fieldsAt(zip, offset, 30);
  demand(local.number(0, 4) === LOCAL_ENTRY, UNSOUND);

  const start = offset + 30 + local.number(26, 2) + local.number(28, 2);
  const damaged = `${JSON.stringify(name)} is damaged`;
  demand(start + packedSize <= zip.size && (method === 8 || packedSize === size), damaged);
  const packed = zip.slice(start, start + packedSize);
  const bytes = method === 8 ? await inflate(packed, size) : await bytesOf(packed);
  demand(bytes?.length === size && crc32(bytes) === crc, damaged);
  return bytes;
}

/**
 * Gives null for a damaged stream, and as soon as one outgrows `size`.
 * @param {Blob} packed
 * @param {number} size
 */
async function inflate(packed, size) {
  // A decompressor expands a whole chunk at once, up to a thousandfold, so it is fed small ones.
  const CHUNK = 32_768;
  let fed = 0;
  const source = new ReadableStream({
    pull: async (queue) =>
      fed < packed.size ? queue.enqueue(await bytesOf(packed.slice(fed, (fed += CHUNK)))) : queue.close(),
  });
  const reader = source.pipeThrough(new DecompressionStream("deflate-raw")).getReader();
  const bytes = new Uint8Array(size);
  for (let filled = 0; ;) {
    const chunk = await reader.read().catch(() => null);
    if (!chunk) return null;
    if (chunk.done) return bytes.subarray(0, filled);
    if (filled + chunk.value.length > size)
      return reader.cancel().then(
        () => null,
        () => null,
      );
    bytes.set(chunk.value, filled);
    filled += chunk.value.length;
  }
}

/** @param {Bytes} bytes */
function crc32(bytes) {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  return ~crc >>> 0;
}

/**
 * @param {Blob} zip
 * @param {number} start
 * @param {number} length
 */
async function fieldsAt(zip, start, length) {
  demand(start + length <= zip.size, UNSOUND);
  return new Fields(await bytesOf(zip.slice(start, start + length)));
}

/** A part of the archive. Reading outside it means that the archive is unsound. */
class Fields {
  /** @param {Bytes} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /**
   * A little-endian number.
   * @param {number} at
   * @param {number} length
   */
  number(at, length) {
    return this.slice(at, length).reduceRight((number, byte) => number * 256 + byte, 0);
  }

  /**
   * @param {number} at
   * @param {number} length
   */
  slice(at, length) {
    demand(at >= 0 && at + length <= this.bytes.length, UNSOUND);
    return this.bytes.subarray(at, at + length);
  }
}
