// Just enough of the zip format to take bundles apart, and to build ones that no library would.

import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";

/** The files of a sound archive, by name. */
export function unzip(archive) {
  const files = new Map();
  const end = archive.length - 22;
  for (let at = archive.readUInt32LE(end + 16); at < end;) {
    const [name, extra, comment] = [28, 30, 32].map((field) => archive.readUInt16LE(at + field));
    const local = archive.readUInt32LE(at + 42);
    const start = local + 30 + archive.readUInt16LE(local + 26) + archive.readUInt16LE(local + 28);
    const packed = archive.subarray(start, start + archive.readUInt32LE(at + 20));
    files.set(archive.toString("utf8", at + 46, at + 46 + name), archive[at + 10] ? inflateRawSync(packed) : packed);
    at += 46 + name + extra + comment;
  }
  return files;
}

/** Each entry is `[name, content]`, or `[name, content, {size, mode}]` to declare another size or a Unix mode. */
export function zip(entries) {
  const [bodies, directory] = [[], []];
  let offset = 0;
  for (const [path, content, declared] of entries) {
    const [name, bytes] = [Buffer.from(path), Buffer.from(content)];
    const { size = bytes.length, mode = 0o100644 } = declared ?? {};
    const packed = deflateRawSync(bytes, { level: 1 });
    const shared = Buffer.concat([
      u16(20, 0x800, 8, 0, 33),
      u32(crc32(bytes), packed.length, size),
      u16(name.length, 0),
    ]);
    bodies.push(Buffer.concat([u32(0x04034b50), shared, name, packed]));
    directory.push(Buffer.concat([u32(0x02014b50), u16(0x314), shared, u16(0, 0, 0, 0, mode), u32(offset), name]));
    offset += bodies.at(-1).length;
  }
  const [count, listing] = [directory.length, Buffer.concat(directory)];
  return Buffer.concat([
    ...bodies,
    listing,
    u32(0x06054b50),
    u16(0, 0, count, count),
    u32(listing.length, offset),
    u16(0),
  ]);
}

function u16(...numbers) {
  return Buffer.from(numbers.flatMap((number) => [number & 0xff, (number >>> 8) & 0xff]));
}

function u32(...numbers) {
  return u16(...numbers.flatMap((number) => [number & 0xffff, number >>> 16]));
}
