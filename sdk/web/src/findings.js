// What a check can find. A finding is a key with values; its words are in the locales, under `finding.KEY`.

import { problemOf } from "./formats/invalid.js";

/** What a report can conclude, with the exit code of `answerd verify`. The first that any finding leads to wins. */
export const EXIT_CODES = {
  false: 1,
  notBundle: 2,
  closed: 4,
  compromised: 3,
  otherSigner: 3,
  newer: 3,
  lookalike: 3,
  unchecked: 3,
  genuine: 0,
  stands: 0,
};

/** @typedef {keyof typeof EXIT_CODES} Conclusion */

/** These establish nothing, and take nothing from the conclusion. */
const REMARKS = /** @type {const} */ ([
  "witnessesUnchecked",
  "timestampUnchecked",
  "publishersWord",
  "datedEarlier",
  "datedLater",
]);

/** The findings that lead to each conclusion. */
const LEADING_TO = /** @type {const} */ ({
  false: [
    "unsafeArchive",
    "malformed",
    "wrongArtifact",
    "badSignature",
    "otherDocument",
    "inconsistent",
    "otherAddress",
    "otherOrigin",
    "notLogged",
    "differs",
    "contradicted",
    "mislabelled",
  ],
  notBundle: ["notBundle", "trustFile", "answerAlone", "severalBundles", "tooManyFiles"],
  closed: ["revoked", "takenDown", "expired", "superseded", "supersededBy"],
  compromised: ["compromisedKey"],
  otherSigner: ["unknownKey"],
  newer: ["newerFormat", "newerPlugin", "newerCode", "newerStatus"],
  lookalike: ["lookalike"],
  unchecked: [
    "notChecked",
    "notServed",
    "damaged",
    "incomplete",
    "tooLarge",
    "unreachable",
    "silent",
    "redirected",
    "httpStatus",
    "unknownAddress",
    "notAnswerd",
    "noTrust",
    "overLimit",
    "hostTrouble",
    "missingPlugin",
    "missingPackage",
    "otherPage",
    "otherSite",
    "statusUntrusted",
    "statusWrong",
    "withheld",
    "notWitnessed",
    "tooFewWitnesses",
    "otherLog",
  ],
  genuine: ["notAsked", "notAskedUntil"],
  stands: [
    "intact",
    "signed",
    "signedRetired",
    "logged",
    "replayedOne",
    "replayedAll",
    "stands",
    "standsUntil",
    "witnessed",
    ...REMARKS,
  ],
});

/** @typedef {(typeof LEADING_TO)[Conclusion][number]} FindingKey */

/** @type {Map<string, Conclusion>} */
const CONCLUSIONS = new Map(
  Object.entries(LEADING_TO).flatMap(([conclusion, keys]) =>
    keys.map((key) => [key, /** @type {Conclusion} */ (conclusion)]),
  ),
);

/** @type {Partial<Record<Conclusion, Finding["outcome"]>>} */
const OUTCOMES = { stands: "ok", false: "failed", closed: "closed" };

/**
 * @typedef {object} Finding
 * @property {"ok" | "failed" | "unknown" | "closed"} outcome
 * @property {Conclusion} conclusion What the report concludes if nothing worse is found.
 * @property {FindingKey} key
 * @property {Record<string, string>} [values] They may quote the bundle.
 * @property {string} [cause] Technical detail in English, which differs between verifiers.
 */

/**
 * @param {FindingKey} key
 * @param {Record<string, string>} [values]
 * @param {string} [cause]
 * @returns {Finding}
 */
export function finding(key, values, cause) {
  const conclusion = /** @type {Conclusion} */ (CONCLUSIONS.get(key));
  return {
    outcome: (!REMARKS.some((remark) => remark === key) && OUTCOMES[conclusion]) || "unknown",
    conclusion,
    key,
    ...(values && { values }),
    ...(cause && { cause }),
  };
}

/** A finding that ends a check early. */
export class Found extends Error {
  /** @param {Parameters<typeof finding>} parts */
  constructor(...parts) {
    super(parts[0]);
    this.finding = finding(...parts);
  }
}

/**
 * Gives the finding of a Found. Any other error proves nothing about the document, so it is thrown on.
 * @param {unknown} error
 */
export function findingOf(error) {
  if (error instanceof Found) return error.finding;
  throw error;
}

/**
 * Reads one file of a bundle, and finds that file malformed if it is invalid.
 * @template T
 * @param {string} name
 * @param {() => T | Promise<T>} read
 */
export async function inPart(name, read) {
  try {
    return await read();
  } catch (error) {
    throw new Found("malformed", { name }, problemOf(error));
  }
}
