// What verification found, and the only way to a document that may be shown as verified.

import { EXIT_CODES, finding } from "./findings.js";

/** @import { Conclusion, Finding, FindingKey } from "./findings.js" */
/** @import { AnswerDocument } from "./formats/document.js" */
/** @import { Statement } from "./formats/statement.js" */
/** @import { Code } from "./provenance.js" */

export const CHECKS = /** @type {const} */ (["intact", "signer", "logged", "reExecuted", "standing"]);

/** @typedef {Record<(typeof CHECKS)[number], Finding>} Findings */

/**
 * A document whose signature holds, by whichever key.
 * @typedef {object} Signed
 * @property {AnswerDocument} document
 * @property {Statement} statement
 * @property {string} keyid
 * @property {Code[][]} code For each calculation, its plugin and then its packages.
 */

/**
 * @typedef {object} Report
 * @property {Conclusion} conclusion
 * @property {number} exitCode
 * @property {Finding} reason The finding that decided the conclusion.
 * @property {Findings} findings
 * @property {Finding[]} dating Who vouches for its date, or why nobody does.
 * @property {string} checkedAt
 * @property {string | null} keysFrom The site whose keys were trusted, unless the reader brought some.
 * @property {string[]} unmatched The reader's files that the document does not use.
 * @property {Verified | null} verified
 * @property {Signed | null} unconfirmed What the document says, when it is neither verified nor false.
 */

const SEAL = Symbol("made by conclude");

/** A document that passed every check. Only `conclude` can make one, and renderers show no other as verified. */
export class Verified {
  #signed;

  /**
   * @param {symbol} seal
   * @param {Signed} signed
   */
  constructor(seal, signed) {
    if (seal !== SEAL) throw new TypeError("only verifying makes a Verified");
    this.#signed = signed;
  }

  /**
   * Throws unless it is given a real one.
   * @param {Verified} verified
   */
  static open(verified) {
    return verified.#signed;
  }

  get document() {
    return this.#signed.document;
  }
}

/**
 * @param {Findings} findings
 * @param {string} checkedAt
 * @param {{ signed: Signed, lookalikes: Finding[], dating: Finding[], keysFrom: string | null, unmatched: string[] }} [opened]
 * @returns {Report}
 */
export function conclude(findings, checkedAt, opened) {
  const dating = opened?.dating ?? [];
  const all = [...CHECKS.map((check) => findings[check]), ...(opened?.lookalikes ?? []), ...dating];
  const telling = all.filter(({ key }) => key !== "notChecked" && key !== "notServed");
  const order = Object.keys(EXIT_CODES);
  const worst = telling.reduce((a, b) => (order.indexOf(b.conclusion) < order.indexOf(a.conclusion) ? b : a));
  const { conclusion } = worst;

  const exitCode = EXIT_CODES[conclusion];
  const signed = conclusion === "false" ? undefined : opened?.signed;
  return {
    conclusion,
    exitCode,
    reason: conclusion === "stands" ? findings.standing : worst,
    findings,
    dating,
    checkedAt,
    keysFrom: opened?.keysFrom ?? null,
    unmatched: opened?.unmatched ?? [],
    verified: signed && exitCode === 0 ? new Verified(SEAL, signed) : null,
    unconfirmed: signed && exitCode !== 0 ? signed : null,
  };
}

/**
 * The document of a report, whether or not it is verified. Null if it is false, or could not be opened.
 * @param {Report} report
 */
export function signedOf({ verified, unconfirmed }) {
  return verified ? Verified.open(verified) : unconfirmed;
}

/**
 * Findings that establish nothing but `known`.
 * @param {FindingKey} why
 * @param {Partial<Findings>} known
 * @returns {Findings}
 */
export function nothingBut(why, known) {
  const unknown = finding(why);
  return { intact: unknown, signer: unknown, logged: unknown, reExecuted: unknown, standing: unknown, ...known };
}
