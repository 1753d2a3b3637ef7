// What publishing signs: an in-toto Statement v1 about answer.json.

import { digestOf, lossyText } from "./bytes.js";
import { demand } from "./invalid.js";
import { canonical, parseJson, valueAt } from "./json.js";
import { aDigest, aString, anInstant, matching, nullable, onlyFields } from "./shape.js";

/** @import { Bytes } from "../types.js" */

export const STATEMENT_TYPE = "application/vnd.in-toto+json";

const aPredicate = onlyFields({
  origin: aString,
  publicIdHash: aDigest,
  publishedAt: anInstant,
  expiresAt: nullable(anInstant),
});

/** @typedef {ReturnType<typeof aPredicate> & { document: string, digest: string }} Statement */

/**
 * Accepts only the bytes that its own fields give when they are written again.
 * @param {Bytes} bytes
 * @returns {Promise<Statement>}
 */
export async function parseStatement(bytes) {
  const value = parseJson(bytes);
  const predicate = aPredicate(valueAt(value, "/predicate"), "predicate");
  const hash = matching(/^[0-9a-f]{64}$/)(valueAt(value, "/subject/0/digest/sha256"), "the subject's digest");
  const written = canonical({
    _type: "https://in-toto.io/Statement/v1",
    subject: [{ name: "answer.json", digest: { sha256: hash } }],
    predicateType: "urn:answerd:publication:v1",
    predicate,
  });
  demand(written === lossyText(bytes), "its payload is not a canonical urn:answerd:publication:v1 statement");
  return { ...predicate, document: `sha256:${hash}`, digest: await digestOf(bytes) };
}

/**
 * The version of a statement in a later format than this release reads, or null.
 * @param {Bytes} bytes
 */
export function newerStatementVersion(bytes) {
  const type = valueAt(parseJson(bytes), "/predicateType");
  const version = typeof type === "string" && /^urn:answerd:publication:v([1-9]\d{0,8})$/.exec(type)?.[1];
  return version && version !== "1" ? version : null;
}
