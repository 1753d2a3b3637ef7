// A publisher that signs whatever it is given, written from docs/format.md.

import { createHash, generateKeyPairSync, sign } from "node:crypto";

const PUBLISHED_AT = "2024-01-01T00:00:00.000Z";

export class Publisher {
  keys = generateKeyPairSync("ed25519");
  rawKey = this.keys.publicKey.export({ type: "spki", format: "der" }).subarray(12);
  keyid = sha256(this.rawKey).toString("hex");

  constructor(origin = "publisher.test", publicId = "an address") {
    this.publicIdHash = digest(publicId);
    this.origin = origin;
    this.hint = sha256(`${origin}\n\x01`, this.rawKey).subarray(0, 4);
  }

  trustFile({ state = "active", origin = this.origin } = {}) {
    const { keyid, rawKey, hint } = this;
    const verifierKey = `${origin}+${hint.toString("hex")}+${base64(Buffer.of(1), rawKey)}`;
    const key = { keyid, origin, publicKey: base64(rawKey), verifierKey, state, createdAt: PUBLISHED_AT };
    return JSON.stringify({ origin, keys: [key] });
  }

  /** The files of a bundle around the text of answer.json. Its log holds this one leaf. */
  bundle(answer, artifacts, expiresAt = null) {
    const statement = canonical({
      _type: "https://in-toto.io/Statement/v1",
      subject: [{ name: "answer.json", digest: { sha256: sha256(answer).toString("hex") } }],
      predicateType: "urn:answerd:publication:v1",
      predicate: { origin: this.origin, publicIdHash: this.publicIdHash, publishedAt: PUBLISHED_AT, expiresAt },
    });
    const payloadType = "application/vnd.in-toto+json";
    const sig = base64(this.sign(`DSSEv1 ${payloadType.length} ${payloadType} ${statement.length} ${statement}`));
    const leaf = canonical({ kind: "publish", statement: digest(statement), time: PUBLISHED_AT });
    const checkpoint = `${this.origin}\n1\n${base64(sha256("\0", leaf))}\n`;
    const note = `${checkpoint}\n— ${this.origin} ${base64(this.hint, this.sign(checkpoint))}\n`;
    return new Map([
      ["answer.json", answer],
      [
        "envelope.json",
        canonical({ payload: base64(statement), payloadType, signatures: [{ keyid: this.keyid, sig }] }),
      ],
      ["key.pem", this.keys.publicKey.export({ type: "spki", format: "pem" })],
      ["answer.tlog-proof", `c2sp.org/tlog-proof@v1\nindex 0\n\n${note}`],
      ...artifacts.map((bytes) => [`artifacts/${sha256(bytes).toString("hex")}`, bytes]),
    ]);
  }

  sign(text) {
    return sign(null, Buffer.from(text), this.keys.privateKey);
  }
}

/** The text of a document, with every hash made to agree with what it now says. */
export function sealed(document) {
  const calculations = document.calculations.map((calculation) => {
    const { request, result, answer, view, plugin, packages } = calculation;
    const checks = {
      caseHash: digest(canonical(request)),
      codeHash: plugin.hash,
      programHash: digest(canonical(packages.map(({ files }) => digest(canonical(files))))),
      resultHash: digest(canonical(result)),
      rustCodeHash: plugin.hash,
    };
    return { ...calculation, checks, responseHash: digest(canonical({ result, answer, view })) };
  });
  return canonical({ ...document, calculations });
}

export function digest(content) {
  return `sha256:${sha256(content).toString("hex")}`;
}

function canonical(value) {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

function sha256(...parts) {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest();
}

function base64(...parts) {
  return Buffer.concat(parts.map((part) => Buffer.from(part))).toString("base64");
}
