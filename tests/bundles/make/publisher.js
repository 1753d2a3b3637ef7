// A publisher that signs whatever it is given. It is written from docs/format.md, and shares no code with a verifier.

import { createHash, createPrivateKey, createPublicKey, sign } from "node:crypto";

export const PUBLISHED_AT = "2026-01-01T00:00:00.000Z";
export const PUBLIC_ID = "0123456789abcdef0123456789abcdef";

const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");
const STATEMENT_TYPE = "application/vnd.in-toto+json";

export class Publisher {
  /** The same `seed` gives the same key. */
  constructor(seed, origin = "answers.example.org/log") {
    this.privateKey = createPrivateKey({
      key: Buffer.concat([PKCS8_PREFIX, sha256(seed)]),
      format: "der",
      type: "pkcs8",
    });
    this.publicKey = createPublicKey(this.privateKey);
    this.rawKey = this.publicKey.export({ type: "spki", format: "der" }).subarray(12);
    this.keyid = sha256(this.rawKey).toString("hex");
    this.origin = origin;
    this.hint = sha256(`${origin}\n\x01`, this.rawKey).subarray(0, 4);
  }

  /** Its entry in a trust file. */
  listed({ state = "active", origin = this.origin, endorsedBy } = {}) {
    const verifierKey = `${origin}+${this.hint.toString("hex")}+${base64(Buffer.of(1), this.rawKey)}`;
    const endorsement = endorsedBy
      ? base64(endorsedBy.signAs("application/vnd.answerd.next-key.v1", verifierKey))
      : null;
    const publicKey = base64(this.rawKey);
    return { keyid: this.keyid, origin, publicKey, verifierKey, state, createdAt: PUBLISHED_AT, endorsement };
  }

  trustFile(options) {
    return trustFile(this.listed(options));
  }

  statement(answer, { expiresAt = null, publicId = PUBLIC_ID, version = 1, publishedAt = PUBLISHED_AT } = {}) {
    return canonical({
      _type: "https://in-toto.io/Statement/v1",
      subject: [{ name: "answer.json", digest: { sha256: sha256(answer).toString("hex") } }],
      predicateType: `urn:answerd:publication:v${version}`,
      predicate: { origin: this.origin, publicIdHash: digest(publicId), publishedAt, expiresAt },
    });
  }

  /** The files of a bundle around the text of answer.json. */
  bundle(answer, artifacts, terms) {
    const statement = this.statement(answer, terms);
    return new Map([
      ["answer.json", answer],
      ["envelope.json", canonical(this.envelope(STATEMENT_TYPE, statement))],
      ["key.pem", this.publicKey.export({ type: "spki", format: "pem" })],
      ["answer.tlog-proof", this.proof({ kind: "publish", statement: digest(statement), time: PUBLISHED_AT })],
      ...artifacts.map((bytes) => [`artifacts/${sha256(bytes).toString("hex")}`, bytes]),
    ]);
  }

  /** A reply of /status. A closed or renewed state gets its proof, unless `fields` has one. */
  status(statement, fields) {
    const { state, closedAt = null, renewal } = fields;
    const kind = { published: "publish", revoked: "revoke", expired: "expire", superseded: "supersede" }[state];
    const time = closedAt ?? renewal?.at ?? null;
    const leaf = { kind, statement: digest(statement), time };
    const { publicIdHash, expiresAt } = JSON.parse(statement).predicate;
    const about = { origin: this.origin, statement: digest(statement), publicIdHash, expiresAt };
    const status = { ...about, closedAt, reason: null, proof: time && this.proof(leaf), ...fields };
    return { state, envelope: this.envelope("application/vnd.answerd.status.v1+json", canonical(status)) };
  }

  envelope(payloadType, payload) {
    const sig = base64(this.signAs(payloadType, payload));
    return { payload: base64(payload), payloadType, signatures: [{ keyid: this.keyid, sig }] };
  }

  /** The leaf is the fifth of six, so that its path turns both ways and skips a level. */
  proof(leaf) {
    const [firstFour, sixth] = [sha256("the first four leaves"), sha256("the sixth leaf")];
    const root = sha256("\x01", firstFour, sha256("\x01", sha256("\0", canonical(leaf)), sixth));
    const checkpoint = `${this.origin}\n6\n${base64(root)}\n`;
    const note = `${checkpoint}\n— ${this.origin} ${base64(this.hint, this.sign(checkpoint))}\n`;
    return `c2sp.org/tlog-proof@v1\nindex 4\n${base64(sixth)}\n${base64(firstFour)}\n\n${note}`;
  }

  signAs(type, payload) {
    return this.sign(`DSSEv1 ${type.length} ${type} ${Buffer.byteLength(payload)} ${payload}`);
  }

  sign(text) {
    return sign(null, Buffer.from(text), this.privateKey);
  }
}

/** One that cosigns whatever it is given, as C2SP tlog-cosignature says. */
export class Witness {
  constructor(name) {
    this.name = name;
    this.signer = new Publisher(name);
    this.hint = sha256(`${name}\n\x04`, this.signer.rawKey).subarray(0, 4);
    this.verifierKey = `${name}+${this.hint.toString("hex")}+${base64(Buffer.of(4), this.signer.rawKey)}`;
  }

  /** The line to add to a proof. `claimed` is the time that the line states. */
  cosign(proof, at, claimed = at) {
    const checkpoint = `${proof.split("\n\n")[1]}\n`;
    const signature = this.signer.sign(`cosignature/v1\ntime ${Date.parse(at) / 1000}\n${checkpoint}`);
    const time = Buffer.alloc(8);
    time.writeBigUInt64BE(BigInt(Date.parse(claimed) / 1000));
    return `— ${this.name} ${base64(this.hint, time, signature)}\n`;
  }
}

export function trustFile(...keys) {
  return JSON.stringify({ origin: keys.at(-1).origin, keys });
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

export function canonical(value) {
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
