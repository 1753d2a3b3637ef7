// The download, and the files that a reader adds to it.

/** The DER that precedes a raw Ed25519 key in a SubjectPublicKeyInfo (RFC 8410). */
const ED25519_KEY_PREFIX = "302a300506032b6570032100";

/** @typedef {Map<string, Bytes>} Artifacts Plugins and package files, by the hash of their content. */

/**
 * The parts of a bundle, well formed and not yet checked. Files that the format does not name are passed over.
 * @param {Blob | PickedFile[]} source
 */
async function readBundle(source) {
  const files = await inPart("the bundle", () => readArchive(source));
  const part = (/** @type {string} */ name) => {
    const bytes = files.get(name);
    demand(bytes, `the bundle has no ${name}`);
    return bytes;
  };
  const [answer, envelope, key, proof] = ["answer.json", "envelope.json", "key.pem", "answer.tlog-proof"].map(part);
  /** @type {Artifacts} */
  const artifacts = new Map();
  for (const [path, bytes] of files) {
    if (!path.startsWith("artifacts/")) continue;
    const digest = await digestOf(bytes);
    demand(
      path === digest.replace("sha256:", "artifacts/"),
      `${JSON.stringify(path)} does not have the hash that its name says`,
    );
    artifacts.set(digest, bytes);
  }
  return {
    answer,
    envelope: await inPart("envelope.json", () => anEnvelope(parseJson(envelope), "envelope")),
    key: parsePublicKey(lossyText(key)),
    proof: lossyText(proof),
    artifacts,
  };
}

/** @param {string} pem */
function parsePublicKey(pem) {
  const body = /(?:^|\n)-----BEGIN PUBLIC KEY-----\r?\n(\S{60})\r?\n-----END PUBLIC KEY-----(?:\r?\n)?$/.exec(pem);
  const der = body && fromBase64(body[1]);
  demand(der?.length === 44 && toHex(der).startsWith(ED25519_KEY_PREFIX), "key.pem is not an Ed25519 public key");
  return der.slice(12);
}

/**
 * Plugins, files of packages, and the content of zips and wheels.
 * @param {PickedFile[]} picked
 */
async function readUnshared(picked) {
  /** @type {Artifacts} */
  const artifacts = new Map();
  let size = 0;
  for (const { path, content } of picked) {
    demand((size += content.size) <= MAX_ARCHIVE_BYTES, ARCHIVE_TOO_LARGE);
    const inside = /\.(zip|whl)$/i.test(path) ? [...(await inPart(path, () => readArchive(content))).values()] : [];
    size += inside.reduce((sum, bytes) => sum + bytes.length, 0);
    demand(size <= MAX_ARCHIVE_BYTES, ARCHIVE_TOO_LARGE);
    for (const bytes of [await bytesOf(content), ...inside]) artifacts.set(await digestOf(bytes), bytes);
  }
  return artifacts;
}
