// Proofs that a leaf is in the log: C2SP tlog-proof, tlog-checkpoint and signed-note, over an RFC 6962 tree.

import { compareBytes, fromBase64, joinBytes, sha256, toHex, utf8 } from "./bytes.js";
import { isSignedBy } from "./ed25519.js";
import { demand } from "./invalid.js";
import { canonical } from "./json.js";

/** @import { Bytes } from "../types.js" */

const PROOF_HEADER = "c2sp.org/tlog-proof@v1";
export const ED25519 = 1;

/**
 * Gives the leaf's index and the tree's size, if `key` signed for `origin` a checkpoint that holds the leaf.
 * @param {string} text
 * @param {{ kind: string, statement: string, time: string }} leaf
 * @param {string} origin
 * @param {Bytes} key
 */
export async function checkProof(text, leaf, origin, key) {
  const { index, path, note } = parseProof(text);
  const { size, root } = await openCheckpoint(note, origin, key);
  const reached = await climb(await sha256(joinBytes([[0], utf8(canonical(leaf))])), index, size, path);
  demand(
    reached && compareBytes(reached, root) === 0,
    "the proof does not lead from this statement to the checkpoint's root",
  );
  return { index: String(index), size: String(size) };
}

/** @param {string} text */
export function parseProof(text) {
  const end = text.indexOf("\n\n");
  const [header, ...lines] = text.slice(0, end).split("\n");
  if (lines[0]?.startsWith("extra ")) lines.shift();
  const index = decodeSize(/^index (\d+)$/.exec(lines[0] ?? "")?.[1]);
  const path = lines.slice(1).map(decodeHash);
  demand(
    end >= 0 && header === PROOF_HEADER && index !== null && path.every((hash) => hash !== null),
    `the proof is not in the form ${PROOF_HEADER}`,
  );
  return { index, path, note: text.slice(end + 2) };
}

/**
 * @param {string} note
 * @param {string} origin
 * @param {Bytes} key
 */
export async function openCheckpoint(note, origin, key) {
  const lines = (await openNote(note, origin, key)).split("\n");
  demand(lines[0] === origin, "the checkpoint is of another log");
  const [size, root] = [decodeSize(lines[1]), decodeHash(lines[2])];
  demand(size !== null && root, "the checkpoint has no size and root");
  return { size, root };
}

/**
 * The text of a note that `key` signed under `name`. Other signatures, such as a witness's, are passed over.
 * @param {string} note
 * @param {string} name
 * @param {Bytes} key
 */
async function openNote(note, name, key) {
  const { text, signatures } = splitNote(note);
  const hint = await keyHint(name, ED25519, key);
  const ours = signatures.find((it) => it.signer === name && it.hint === hint);
  demand(ours, "the checkpoint is not signed by the expected key");
  demand(await isSignedBy(key, utf8(text), ours.signature), "the checkpoint's signature does not match");
  return text;
}

/**
 * A note's text, and its signatures, none of which is checked.
 * @param {string} note
 */
export function splitNote(note) {
  const malformed = "the checkpoint is not a signed note";
  const end = note.lastIndexOf("\n\n");
  demand(end >= 0 && note.endsWith("\n"), malformed);
  const lines = note.slice(end + 2, -1).split("\n");
  const signatures = lines.map((line) => {
    const parts = /^— ([^ ]*) ([^ ]*)$/.exec(line);
    const bytes = parts && fromBase64(parts[2]);
    demand(bytes, malformed);
    return { signer: parts[1], hint: toHex(bytes.subarray(0, 4)), signature: bytes.subarray(4) };
  });
  return { text: note.slice(0, end + 1), signatures };
}

/**
 * In hex.
 * @param {string} name
 * @param {number} kind The byte that names the type of its signatures.
 * @param {Bytes} key
 */
export async function keyHint(name, kind, key) {
  return toHex(await sha256(joinBytes([utf8(`${name}\n`), [kind], key]))).slice(0, 8);
}

/**
 * The root that an audit path gives, or null when the path does not fit the tree.
 * @param {Bytes} leafHash
 * @param {bigint} index
 * @param {bigint} size
 * @param {Bytes[]} path
 */
async function climb(leafHash, index, size, path) {
  if (index >= size) return null;
  let hash = leafHash;
  let used = 0;
  for (let node = index, last = size - 1n; last > 0n; node /= 2n, last /= 2n) {
    const isRight = node % 2n === 1n;
    // The last node of a level may have no sibling, and then rises unchanged.
    if (!isRight && node === last) continue;
    const sibling = path[used++];
    if (!sibling) return null;
    hash = await sha256(joinBytes(isRight ? [[1], sibling, hash] : [[1], hash, sibling]));
  }
  return used === path.length ? hash : null;
}

/** A 64-bit decimal with no sign and no leading zero. */
function decodeSize(text = "") {
  return /^(0|[1-9]\d{0,19})$/.test(text) && BigInt(text) < 2n ** 64n ? BigInt(text) : null;
}

function decodeHash(text = "") {
  const bytes = fromBase64(text);
  return bytes?.length === 32 ? bytes : null;
}
