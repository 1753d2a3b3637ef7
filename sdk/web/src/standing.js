// Whose keys are trusted, and whether a publication still stands.

import { finding, findingOf } from "./findings.js";
import { digestOf } from "./formats/bytes.js";
import { isAbout } from "./formats/status.js";
import { follow } from "./formats/trust.js";

/** @import { Finding } from "./findings.js" */
/** @import { Statement } from "./formats/statement.js" */
/** @import { Status } from "./formats/status.js" */
/** @import { Trust } from "./formats/trust.js" */
/** @import { Site } from "./site.js" */
/** @import { Verifier } from "./verify.js" */

/**
 * @typedef {object} Keys
 * @property {Trust | null} trusted
 * @property {Trust} served What the site lists.
 * @property {Finding | null} trouble Why the site's keys could not be read.
 */

/**
 * The reader's keys with what the site adds to them, or else the site's.
 * @param {Verifier} verifier
 * @returns {Promise<Keys>}
 */
export async function gatherKeys({ trust, site }) {
  if (!site) return { trusted: trust, served: [], trouble: null };
  try {
    const served = await site.keys();
    return { trusted: trust ? await follow(trust, served) : served, served, trouble: null };
  } catch (error) {
    return { trusted: trust, served: [], trouble: findingOf(error) };
  }
}

/**
 * When a site is asked, only its trusted "published" passes.
 * @param {Statement} statement
 * @param {string} keyid
 * @param {Keys} keys
 * @param {Verifier} verifier
 */
export async function checkStanding(statement, keyid, keys, { site, siteIsAGuess, now }) {
  const { expiresAt } = statement;
  const notAsked = expiresAt ? finding("notAskedUntil", { expiresAt }) : finding("notAsked");
  let found = site ? await askSite(statement, keyid, keys, site) : notAsked;
  if (siteIsAGuess && found.key === "otherSite") found = notAsked;

  // The site's status has the expiry of any renewal.
  const end = found.outcome === "ok" ? (found.values?.expiresAt ?? null) : expiresAt;
  const isPastExpiry = end !== null && end <= now;
  return isPastExpiry && found.outcome !== "closed" ? finding("expired", { closedAt: end }) : found;
}

/**
 * The standing of an address whose site no longer serves the bundle.
 * @param {string} publicIdHash
 * @param {Keys} keys
 * @param {Site} site
 */
export async function standingOfClosedPage(publicIdHash, { trusted, trouble }, site) {
  if (trouble) return trouble;
  try {
    const status = await site.status(publicIdHash, trusted ?? []);
    return status.state === "published" ? finding("withheld") : closedFinding(status, site);
  } catch (error) {
    return findingOf(error);
  }
}

/**
 * @param {Statement} statement
 * @param {string} keyid
 * @param {Keys} keys
 * @param {Site} site
 */
async function askSite(statement, keyid, { trusted, served, trouble }, site) {
  const { publicIdHash } = statement;
  if (trouble) return trouble;
  if (site.publicId && (await digestOf(site.publicId)) !== publicIdHash) return finding("otherPage");
  // A site that did not sign it is not told which answer the reader holds.
  if (!site.publicId && !served.some((key) => key.keyid === keyid)) return finding("otherSite", { site: site.base });

  let status;
  try {
    status = await site.status(publicIdHash, trusted ?? []);
  } catch (error) {
    return findingOf(error);
  }
  if (!isAbout(status, statement)) return finding("statusWrong", undefined, "it is about another statement");
  if (status.state !== "published") return closedFinding(status, site);
  const { checkedAt } = status;
  const { expiresAt } = status.statement === statement.digest ? statement : status;
  return expiresAt ? finding("standsUntil", { checkedAt, expiresAt }) : finding("stands", { checkedAt });
}

/**
 * @param {Status} status
 * @param {Site} site
 */
function closedFinding({ state, closedAt, expiresAt, checkedAt, reason, supersededBy }, site) {
  if (state === "expired") return finding("expired", { closedAt: expiresAt ?? closedAt ?? checkedAt });
  const values = { closedAt: closedAt ?? checkedAt };
  if (state === "revoked")
    return reason === null ? finding("revoked", values) : finding("takenDown", { ...values, reason });
  if (supersededBy === null) return finding("superseded", values);
  return finding("supersededBy", { ...values, url: `${site.base}/a/${supersededBy}` });
}
