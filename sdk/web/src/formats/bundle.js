// Finds a bundle in a zip or a folder, and reads the files that the format names. No other file is unpacked.

import { Found, inPart } from "../findings.js";
import { bytesOf, compareText, digestOf, fromBase64, lossyText, toHex } from "./bytes.js";
import { isPoint } from "./ed25519.js";
import { readEnvelope } from "./envelope.js";
import { demand, messageOf, problemOf } from "./invalid.js";
import { parseJson } from "./json.js";
import { readTrust } from "./trust.js";
import { listZip, startsLikeZip } from "./zip.js";

/** @import { Bytes, PickedFile } from "../types.js" */

export const MAX_BUNDLE_BYTES = 2 ** 30;
const MAX_FILES = 20_000;
const MAX_ARTIFACT_BYTES = 256 * 2 ** 20;
const SMALL = 64 * 2 ** 10;

/** The files that every bundle has, with the most bytes that each may take. */
const PARTS = { "answer.json": 64 * 2 ** 20, "envelope.json": SMALL, "key.pem": SMALL, "answer.tlog-proof": SMALL };

/** The DER that precedes a raw Ed25519 key in a SubjectPublicKeyInfo (RFC 8410). */
const ED25519_KEY_PREFIX = "302a300506032b6570032100";

/** @typedef {{ size: number, read: () => Promise<Bytes> }} Listed */
/** @typedef {Map<string, Listed>} Listing Files by path. */
/** @typedef {Awaited<ReturnType<typeof readParts>>} Bundle The parts of a bundle, well formed and not yet checked. */

/**
 * @param {Blob | PickedFile[]} source A zip, or the files of a folder that holds one bundle, zipped or unpacked.
 * @throws {Found}
 */
export async function readBundle(source) {
  const { listing, root } = await findBundle(source);
  return readParts(listing, root);
}

/**
 * Finds the bundle, and unpacks nothing.
 * @param {Blob | PickedFile[]} source
 * @throws {Found}
 */
export function findBundle(source) {
  return Array.isArray(source) ? findInFolder(source) : findInZip(source);
}

/**
 * Whether a folder or file name is one that is hidden, or that macOS or Windows adds by itself.
 * @param {string} path
 */
export function isClutter(path) {
  return path
    .split("/")
    .some((name) => name.startsWith(".") || ["__MACOSX", "Thumbs.db", "desktop.ini", "Icon\r"].includes(name));
}

/**
 * The folders, each with its last slash, that hold at least two of a bundle's four parts.
 * @param {Iterable<string>} paths
 */
export function rootsAmong(paths) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const path of paths) {
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    if (!Object.hasOwn(PARTS, path.slice(folder.length)) || isClutter(path)) continue;
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  return [...counts].filter(([, count]) => count >= 2).map(([folder]) => folder);
}

/** @param {Blob} zip */
async function findInZip(zip) {
  if (!(await startsLikeZip(zip))) throw await whatItIsInstead(zip);
  const entries = await listZip(zip).catch(damaged);
  if (entries.length > MAX_FILES) throw new Found("tooManyFiles", { limit: String(MAX_FILES) });

  /** @type {Listing} */
  const listing = new Map();
  let unsafe;
  for (const entry of entries) {
    const path = entry.name.replaceAll("\\", "/").replace(/^(\.\/)+/, "");
    if (path === "" || path.endsWith("/")) continue;
    const leaves = path.split("/").some((part) => ["", ".", ".."].includes(part));
    if (leaves || entry.isLink || listing.has(path)) unsafe ??= JSON.stringify(path);
    listing.set(path, entry);
  }

  const roots = rootsAmong(listing.keys());
  if (roots.length > 0 && unsafe) throw new Found("unsafeArchive", undefined, unsafe);
  return theOnly(roots.map((root) => ({ name: root, listing, root })));
}

/** @param {PickedFile[]} files */
async function findInFolder(files) {
  const kept = files.filter(({ path }) => !isClutter(path));
  if (kept.length > MAX_FILES) throw new Found("tooManyFiles", { limit: String(MAX_FILES) });

  /** @type {Listing} */
  const listing = new Map(
    kept.map(({ path, content }) => [path, { size: content.size, read: () => bytesOf(content) }]),
  );
  const found = rootsAmong(listing.keys()).map((root) => ({ name: root, listing, root }));
  let trouble;
  for (const { path, content } of kept.filter(({ path }) => /\.zip$/i.test(path))) {
    try {
      found.push({ ...(await findInZip(content)), name: path });
    } catch (error) {
      if (!(error instanceof Found)) throw error;
      if (error.finding.conclusion !== "notBundle") trouble ??= error;
    }
  }
  if (found.length === 0 && trouble) throw trouble;
  return theOnly(found);
}

/** @param {{ name: string, listing: Listing, root: string }[]} found */
function theOnly(found) {
  if (found.length === 0) throw new Found("notBundle");
  if (found.length === 1) return found[0];
  const names = found.map(({ name }) => name || "./").sort(compareText);
  throw new Found("severalBundles", { names: names.join(", ") });
}

/**
 * Recognises the two files that a reader most often gives in place of a bundle.
 * @param {Blob} file
 */
async function whatItIsInstead(file) {
  const DOCUMENT_START = '{"assistant":';
  if (lossyText(await bytesOf(file.slice(0, DOCUMENT_START.length))) === DOCUMENT_START)
    return new Found("answerAlone");
  try {
    await readTrust(file);
    return new Found("trustFile");
  } catch (error) {
    problemOf(error);
    return new Found("notBundle");
  }
}

/**
 * @param {Listing} listing
 * @param {string} root
 */
async function readParts(listing, root) {
  const parts = [];
  for (const [name, limit] of Object.entries(PARTS)) {
    const file = listing.get(root + name);
    if (!file) throw new Found("incomplete", { name });
    parts.push(await readWithin(file, name, limit));
  }

  const [answer, envelope, key, proof] = parts;
  return {
    answer,
    envelope: await inPart("envelope.json", () => readEnvelope(parseJson(envelope))),
    key: await inPart("key.pem", () => parsePublicKey(lossyText(key))),
    proof: lossyText(proof).replaceAll("\r\n", "\n"),
    hasTimestamp: ["timestamp.tsr", "timestamp.tlog-proof"].every((name) => listing.has(root + name)),
    artifacts: await readArtifacts(listing, root, answer),
  };
}

/**
 * The plugins and package files whose hashes the document mentions, by hash.
 * @param {Listing} listing
 * @param {string} root
 * @param {Bytes} answer
 */
async function readArtifacts(listing, root, answer) {
  /** @type {Map<string, Listed>} */
  const mentioned = new Map();
  for (const [, hex] of lossyText(answer).matchAll(/sha256:([0-9a-f]{64})/g)) {
    const file = listing.get(`${root}artifacts/${hex}`);
    if (file) mentioned.set(hex, file);
  }
  if ([...mentioned.values()].reduce((sum, { size }) => sum + size, 0) > MAX_BUNDLE_BYTES) {
    throw new Found("tooLarge", { name: "artifacts/", limit: String(MAX_BUNDLE_BYTES) });
  }

  /** @type {Map<string, Bytes>} */
  const artifacts = new Map();
  for (const [hex, file] of [...mentioned].sort(([a], [b]) => compareText(a, b))) {
    const name = `artifacts/${hex}`;
    const bytes = await readWithin(file, name, MAX_ARTIFACT_BYTES);
    if ((await digestOf(bytes)) !== `sha256:${hex}`) throw new Found("wrongArtifact", { name });
    artifacts.set(`sha256:${hex}`, bytes);
  }
  return artifacts;
}

/**
 * @param {Listed} file
 * @param {string} name
 * @param {number} limit
 */
async function readWithin(file, name, limit) {
  if (file.size > limit) throw new Found("tooLarge", { name, limit: String(limit) });
  return file.read().catch(damaged);
}

/**
 * @param {unknown} error
 * @returns {never}
 */
function damaged(error) {
  throw new Found("damaged", undefined, messageOf(error));
}

/** @param {string} pem */
function parsePublicKey(pem) {
  const lines = pem.split(/\r?\n/).filter((line) => line !== "");
  const [begin, body, end] = lines;
  const isFramed = lines.length === 3 && begin === "-----BEGIN PUBLIC KEY-----" && end === "-----END PUBLIC KEY-----";
  const der = isFramed ? fromBase64(body) : null;
  const key = der?.length === 44 && toHex(der).startsWith(ED25519_KEY_PREFIX) && der.slice(12);
  demand(key && isPoint(key), "it is not an Ed25519 public key");
  return key;
}
