// answer.json and its hashes.

import { Found } from "../findings.js";
import { compareText, digestOf, lossyText } from "./bytes.js";
import { demand } from "./invalid.js";
import { canonical, parseJson, valueAt } from "./json.js";
import { aDigest, aString, anInstant, anyJson, listOf, mapOf, nullable, oneOf, onlyFields, optional } from "./shape.js";

/** @import { Bytes } from "../types.js" */

const NEWEST_FORMAT = 2;
const MAX_CALCULATIONS = 12;

const someCredits = optional(onlyFields({ author: aString, license: aString, source: aString }));

const aCalculation = onlyFields({
  id: aString,
  label: aString,
  producer: aString,
  request: anyJson,
  result: anyJson,
  answer: anyJson,
  view: anyJson,
  checks: onlyFields({
    caseHash: aDigest,
    codeHash: aDigest,
    programHash: aDigest,
    resultHash: aDigest,
    rustCodeHash: aDigest,
  }),
  responseHash: aDigest,
  plugin: onlyFields({ name: aString, version: aString, hash: aDigest, credits: someCredits }),
  packages: listOf(onlyFields({ name: aString, version: aString, files: mapOf(aDigest), credits: someCredits })),
});

const aDocument = onlyFields({
  formatVersion: oneOf(1, 2),
  nonce: aString,
  preparedAt: anInstant,
  language: aString,
  publisher: optional(onlyFields({ name: aString, contact: aString })),
  question: aString,
  assistant: onlyFields({
    summary: nullable(aString),
    explanations: optional(listOf(onlyFields({ calculationId: aString, text: aString }))),
  }),
  calculations: listOf(aCalculation),
});

/** @typedef {ReturnType<typeof aDocument>} AnswerDocument */
/** @typedef {ReturnType<typeof aCalculation>} Calculation */
/** @typedef {Pick<Calculation, "result" | "answer" | "view">} Produced */

/**
 * Reads a document, which must be in canonical form.
 * @param {Bytes} bytes
 * @throws {Found} When it is in a later format.
 */
export function parseDocument(bytes) {
  const value = parseJson(bytes);
  const version = valueAt(value, "/formatVersion");
  if (Number.isInteger(version) && Number(version) > NEWEST_FORMAT) {
    throw new Found("newerFormat", { name: "answer.json", version: String(version) });
  }

  demand(canonical(value) === lossyText(bytes), "it is not in the canonical form of RFC 8785");
  const document = aDocument(value, "document");
  const pins = document.calculations.flatMap(({ plugin, packages }) => [plugin, ...packages]);
  const oldestThatHoldsIt = document.publisher || pins.some(({ credits }) => credits) ? 2 : 1;
  const rule = "its formatVersion must be 2 with a publisher or credits, and 1 without";
  demand(document.formatVersion === oldestThatHoldsIt, rule);
  const count = document.calculations.length;
  demand(count >= 1 && count <= MAX_CALCULATIONS, `it must hold 1 to ${MAX_CALCULATIONS} calculations`);
  return document;
}

/**
 * Names the hashes of a calculation that its request and pins do not give with this response.
 * @param {Calculation} calculation
 * @param {Produced} response
 */
export async function differingChecks({ request, plugin, packages, checks, responseHash }, { result, answer, view }) {
  const actual = {
    caseHash: await digestOf(canonical(request)),
    codeHash: plugin.hash,
    programHash: await digestOf(canonical(await Promise.all(packages.map(packageDigest)))),
    resultHash: await digestOf(canonical(result)),
    rustCodeHash: plugin.hash,
    responseHash: await digestOf(canonical({ result, answer, view })),
  };
  /** @type {Record<string, string>} */
  const claimed = { ...checks, responseHash };
  return Object.entries(actual)
    .filter(([check, hash]) => claimed[check] !== hash)
    .map(([check]) => check)
    .join(", ");
}

/**
 * The identity of a package.
 * @param {{ files: Record<string, string> }} pinned
 */
export function packageDigest({ files }) {
  return digestOf(canonical(files));
}

/**
 * A package's paths with their hashes, in the order in which a plugin is given them.
 * @param {{ files: Record<string, string> }} pinned
 */
export function filesInOrder({ files }) {
  return Object.entries(files).sort(([a], [b]) => compareText(a, b));
}
