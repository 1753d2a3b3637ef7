// A report as elements and as JSON, as sdk/render gives it.

import { CHECKS, signedOf } from "../report.js";
import { unconfirmedDocument, verifiedDocument } from "./document.js";
import { element } from "./element.js";

/** @import { Finding } from "../findings.js" */
/** @import { Report } from "../report.js" */
/** @import { Words } from "./words.js" */

/** A longer list of the reader's files ends in a count. */
const MOST_NAMED = 10;

/**
 * The conclusion, the five checks, and the document unless it is false.
 * @param {Report} report
 * @param {Words} words
 */
export function wholeReport(report, words) {
  const title = element("p.kicker", {}, words.say("report.checks"));
  return element(
    "div.report",
    {},
    conclusion(report, words),
    title,
    checks(report, words),
    shownDocument(report, words),
  );
}

/**
 * The headline, its reason, and what to do next.
 * @param {Report} report
 * @param {Words} words
 */
export function conclusion(report, words) {
  const { reason, keysFrom, unmatched } = report;
  const trusts =
    keysFrom === null ? words.phrase("report.trustsFile") : words.phrase("report.trustsSite", { site: keysFrom });
  const names = unmatched.slice(0, MOST_NAMED).join(", ");
  const more = unmatched.length > MOST_NAMED ? ` (+${unmatched.length - MOST_NAMED})` : "";
  return element(
    "div.conclusion",
    { "data-conclusion": report.conclusion },
    element("p.headline", {}, words.say(`headline.${report.conclusion}`)),
    element("p", {}, phraseOf(reason, words)),
    report.dating.filter(isWarning).map((it) => dated(it, words)),
    unmatched.length > 0 && element("p", {}, words.phrase("report.unmatched", { names: names + more })),
    element("p.next", {}, nextStep(report, words)),
    report.verified && element("p", {}, trusts),
  );
}

/**
 * @param {Report} report
 * @param {Words} words
 */
export function checks({ findings, checkedAt }, words) {
  const rows = CHECKS.map((check) => {
    const { outcome, key, cause } = findings[check];
    return element(
      "div.finding",
      { "data-check": check, "data-outcome": outcome, "data-key": key },
      element("dt", {}, words.say(`check.${check}`)),
      element("dd.outcome", {}, words.say(`outcome.${outcome}`)),
      element("dd", {}, phraseOf(findings[check], words)),
      cause !== undefined && element("dd.cause", { lang: "en" }, cause),
    );
  });
  const when = element("p.note", {}, words.phrase("report.checkedAt", { checkedAt }));
  return element("div.checks", {}, element("dl.findings", {}, rows), when);
}

/**
 * The document from the bytes that were checked, between who signed it and what that does not prove.
 * @param {Report} report
 * @param {Words} words
 */
export function shownDocument(report, words) {
  const signed = signedOf(report);
  if (!signed) return null;

  const { origin, publishedAt } = signed.statement;
  const signer = report.findings.signer.outcome === "ok" ? "report.signedBy" : "report.claimsSigner";
  const unverified = report.conclusion === "closed" ? "report.closed" : "report.unconfirmed";
  return element(
    "div.shown",
    {},
    element(
      "div.signature",
      {},
      element("p.kicker", {}, words.say(report.verified ? "report.verified" : unverified)),
      element("p", {}, words.phrase(signer, { origin, publishedAt, key: signed.keyid.slice(0, 16) })),
      report.dating.filter((it) => !isWarning(it)).map((it) => dated(it, words)),
    ),
    report.verified ? verifiedDocument(report.verified, words) : unconfirmedDocument(signed, words),
    element(
      "div.not-proved",
      {},
      element("p.kicker", {}, words.say("report.notProvedTitle")),
      element("p", {}, words.say("report.notProved")),
    ),
  );
}

/**
 * What `answerd verify --json` prints.
 * @param {Report} report
 * @param {Words} words
 */
export function toJson(report, words) {
  const worded = (/** @type {Finding} */ { outcome, key, values, cause }) => {
    return { outcome, key, values, cause, detail: words.say(`finding.${key}`, values) };
  };
  const signed = signedOf(report);
  const code = new Map(signed?.code.flat().map((it) => [JSON.stringify(it), it]));
  return {
    conclusion: report.conclusion,
    exitCode: report.exitCode,
    headline: words.say(`headline.${report.conclusion}`),
    reason: worded(report.reason),
    nextStep: nextStep(report, words),
    ...Object.fromEntries(CHECKS.map((check) => [check, worded(report.findings[check])])),
    dating: report.dating.map(worded),
    checkedAt: report.checkedAt,
    keysFrom: report.keysFrom,
    unmatched: report.unmatched,
    code: [...code.values()].map((it) => ({ ...it, disclaimer: words.find(`disclaimer.${it.disclaimer}`) })),
    publication: signed && {
      origin: signed.statement.origin,
      keyid: signed.keyid,
      publishedAt: signed.statement.publishedAt,
      expiresAt: signed.statement.expiresAt,
      documentHash: signed.statement.document,
    },
    question: signed?.document.question ?? null,
    document: report.verified && asWritten(report.verified.document),
    unconfirmedDocument: report.unconfirmed && asWritten(report.unconfirmed.document),
    notProved: words.say("report.notProved"),
  };
}

/**
 * A document without the empty fields that reading it filled in.
 * @param {import("../formats/document.js").AnswerDocument} document
 */
function asWritten(document) {
  const { summary, explanations = [] } = document.assistant;
  return {
    ...document,
    assistant: { ...(summary !== null && { summary }), ...(explanations.length > 0 && { explanations }) },
  };
}

/**
 * @param {Report} report
 * @param {Words} words
 */
function nextStep({ reason, conclusion }, words) {
  return words.find(`next.${reason.key}`) ?? words.say(`next.${conclusion}`);
}

/**
 * @param {Finding} finding
 * @param {Words} words
 */
function phraseOf({ key, values }, words) {
  return words.phrase(`finding.${key}`, values);
}

/**
 * @param {Finding} finding
 * @param {Words} words
 */
function dated(finding, words) {
  return element("p", { "data-dating": finding.key }, phraseOf(finding, words));
}

/**
 * It stands by the headline, where nobody misses it.
 * @param {Finding} finding
 */
function isWarning({ key }) {
  return key === "datedEarlier" || key === "datedLater";
}
