// The zip format, as PKWARE's APPNOTE describes it: stored and deflated entries, with or without ZIP64.

const ZIP_END = 0x06054b50;
const ZIP64_LOCATOR = 0x07064b50;
const ZIP_DIRECTORY_ENTRY = 0x02014b50;
const ZIP_LOCAL_ENTRY = 0x04034b50;
const UNSOUND_ZIP = "it is not a sound zip archive";

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/**
 * @typedef {object} ZipEntry
 * @property {string} name
 * @property {boolean} isLink
 * @property {boolean} isDeflated
 * @property {number} size Unpacked, as declared.
 * @property {number} crc
 * @property {Bytes} packed
 */

class ZipReader {
  /** @param {Bytes} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** @returns {Generator<ZipEntry>} */
  *entries() {
    const directory = this.directory();
    let at = directory.start;
    for (let index = 0; index < directory.count; index++) {
      demand(this.number(at, 4) === ZIP_DIRECTORY_ENTRY, UNSOUND_ZIP);
      const [nameLength, extraLength, commentLength] = [28, 30, 32].map((field) => this.number(at + field, 2));
      const declared = [24, 20, 42].map((field) => this.number(at + field, 4));
      const [size, packedSize, offset] = this.widen(declared, at + 46 + nameLength, extraLength);
      const [isEncrypted, method] = [this.number(at + 8, 2) & 1, this.number(at + 10, 2)];
      demand(!isEncrypted && (method === 0 || method === 8), "it is encrypted, or packed with an unknown method");

      const local = directory.prefix + offset;
      demand(this.number(local, 4) === ZIP_LOCAL_ENTRY, UNSOUND_ZIP);
      yield {
        name: lossyText(this.slice(at + 46, nameLength)),
        isLink: (this.number(at + 40, 2) & 0o170000) === 0o120000,
        isDeflated: method === 8,
        size,
        crc: this.number(at + 16, 4),
        packed: this.slice(local + 30 + this.number(local + 26, 2) + this.number(local + 28, 2), packedSize),
      };
      at += 46 + nameLength + extraLength + commentLength;
    }
  }

  /** Finds the central directory. `prefix` is the size of whatever precedes the archive. */
  directory() {
    let end = this.bytes.length - 22;
    while (this.number(end, 4) !== ZIP_END) demand(--end >= this.bytes.length - 22 - 0xffff, UNSOUND_ZIP);
    if (end >= 20 && this.number(end - 20, 4) === ZIP64_LOCATOR) {
      const wideEnd = this.number(end - 12, 8);
      return { count: this.number(wideEnd + 32, 8), start: this.number(wideEnd + 48, 8), prefix: 0 };
    }
    const start = end - this.number(end + 12, 4);
    return { count: this.number(end + 10, 2), start, prefix: start - this.number(end + 16, 4) };
  }

  /**
   * Replaces each saturated number with the next one of the ZIP64 extra field.
   * @param {number[]} numbers
   * @param {number} extras
   * @param {number} length
   */
  widen(numbers, extras, length) {
    for (let at = extras; at + 4 <= extras + length; at += 4 + this.number(at + 2, 2)) {
      if (this.number(at, 2) !== 1) continue;
      let used = 0;
      return numbers.map((number) => (number === 0xffffffff ? this.number(at + 4 + 8 * used++, 8) : number));
    }
    return numbers;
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
    demand(at >= 0 && at + length <= this.bytes.length, UNSOUND_ZIP);
    return this.bytes.subarray(at, at + length);
  }
}

/** @param {ZipEntry} entry */
async function unpackEntry({ name, isDeflated, size, crc, packed }) {
  const bytes = isDeflated ? await inflate(packed, size) : packed;
  demand(bytes?.length === size && crc32(bytes) === crc, `${JSON.stringify(name)} is damaged`);
  return bytes;
}

/**
 * Gives null for a damaged stream, and as soon as one outgrows `size`.
 * @param {Bytes} packed
 * @param {number} size
 */
async function inflate(packed, size) {
  // A decompressor expands a whole chunk at once, up to a thousandfold, so it is fed small ones.
  const CHUNK = 16384;
  let fed = 0;
  const source = new ReadableStream({
    pull: (queue) => (fed < packed.length ? queue.enqueue(packed.subarray(fed, (fed += CHUNK))) : queue.close()),
  });
  const reader = source.pipeThrough(new DecompressionStream("deflate-raw")).getReader();
  const bytes = new Uint8Array(size);
  for (let filled = 0; ;) {
    const chunk = await reader.read().catch(() => null);
    if (chunk?.done) return bytes.subarray(0, filled);
    if (!chunk || filled + chunk.value.length > size) return null;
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
