// Whose keys are trusted, and what a site may answer.

import { bundleFiles, document, publisher, stranger } from "./answers.js";
import { NONCE, NOW } from "./corpus.js";
import { PUBLIC_ID, Publisher, digest, trustFile } from "./publisher.js";
import { zip } from "./zip.js";

const SITE = "https://answers.example.org";
const PAGE = `${SITE}/a/${PUBLIC_ID}`;
const OTHER_ID = "f".repeat(32);
const CLOSED_AT = "2026-03-01T08:30:00.000Z";
const LATER = { expiresAt: "2999-01-01T00:00:00.000Z" };
const PAST = { expiresAt: CLOSED_AT };
const REVOKED = { state: "revoked", closedAt: CLOSED_AT };
const SUPERSEDED = { state: "superseded", closedAt: CLOSED_AT };
const RENEWED_AT = "2026-02-01T00:00:00.000Z";
const LOGIN_PAGE = { text: "<!DOCTYPE html><title>Sign in to the hotel's network</title>" };

const successor = new Publisher("the next key");
const zipped = (terms, signer) => zip(bundleFiles(document(), terms, signer));

function status(fields = {}, { terms, signer = publisher, change = (it) => it } = {}) {
  const statement = publisher.statement(document().answer, terms);
  const reply = signer.status(statement, { state: "published", checkedAt: NOW, nonce: NONCE, ...fields });
  return { text: JSON.stringify({ ...reply, envelope: change(reply.envelope) }) };
}

/** A reader who has only the page's address, and a site that is sound but for `replies`. */
function page({ trust = null, terms, ...replies } = {}) {
  const { download = { bytes: zipped(terms) }, keys = { text: publisher.trustFile() } } = replies;
  const stands = replies.status ?? status({}, { terms });
  return {
    address: PAGE,
    trust,
    site: { [`${PAGE}/download`]: download, [`${SITE}/keys`]: keys, [`${PAGE}/status`]: stands },
  };
}

/** A reader who holds the bundle, and gives `address`. */
function holder(address, stands, { keys = publisher.trustFile(), trust = null, terms } = {}) {
  const url = address === SITE ? `${SITE}/status/${digest(PUBLIC_ID).slice(7)}` : `${address}/status`;
  return {
    bundle: zipped(terms),
    trust,
    address,
    site: { [`${SITE}/keys`]: { text: keys }, ...(stands && { [url]: stands }) },
  };
}

/** The status of a page that was renewed on these terms. */
function renewed(terms, fields = {}, about = digest(document().answer)) {
  const renewal = { at: RENEWED_AT, document: about };
  return status({ renewal, ...fields }, { terms: { ...terms, publishedAt: RENEWED_AT } });
}

const withKeyid = (keyid) => (envelope) => ({ ...envelope, signatures: [{ sig: envelope.signatures[0].sig, keyid }] });
const rotated = (old) => ({
  text: trustFile(publisher.listed({ state: old }), successor.listed({ endorsedBy: publisher })),
});

export default {
  "no-keys": ["unchecked noTrust", { bundle: zipped(), trust: null }],
  "keys-inside-the-bundle": [
    "unchecked noTrust",
    { bundle: zip([...bundleFiles(), ["keys.json", publisher.trustFile()]]), trust: null },
  ],
  "keys-saved-as-utf-16": [
    "genuine notAsked",
    { bundle: zipped(), trust: Buffer.from(`\ufeff${publisher.trustFile()}`, "utf16le") },
  ],
  "signed-again-by-a-stranger": ["otherSigner unknownKey", { bundle: zipped({}, stranger) }],
  "retired-key": ["genuine notAsked", { bundle: zipped(), trust: publisher.trustFile({ state: "retired" }) }],
  "compromised-key": [
    "compromised compromisedKey",
    { bundle: zipped(), trust: publisher.trustFile({ state: "compromised" }) },
  ],
  "key-of-another-log": [
    "false otherOrigin",
    { bundle: zipped(), trust: publisher.trustFile({ origin: "other.example" }) },
  ],
  "before-its-expiry": ["genuine notAskedUntil", { bundle: zipped(LATER) }],
  "past-its-expiry": ["closed expired", { bundle: zipped(PAST) }],

  "page-stands": ["stands stands", page()],
  "page-stands-until": ["stands standsUntil", page({ terms: LATER, trust: publisher.trustFile() })],
  "page-revoked": ["closed revoked", page({ download: { status: 410 }, status: status(REVOKED) })],
  "page-taken-down": [
    "closed takenDown",
    page({ download: { status: 410 }, status: status({ ...REVOKED, reason: "owner_request" }) }),
  ],
  "page-expired": [
    "closed expired",
    page({ download: { status: 410 }, status: status({ state: "expired" }, { terms: PAST }) }),
  ],
  "page-corrected": ["closed supersededBy", page({ status: status({ ...SUPERSEDED, supersededBy: OTHER_ID }) })],
  "page-corrected-by-no-id": [
    "unchecked statusWrong",
    page({ status: status({ ...SUPERSEDED, supersededBy: "../x" }) }),
  ],
  "page-corrected-without-a-proof": ["unchecked statusWrong", page({ status: status({ ...SUPERSEDED, proof: null }) })],
  "page-withheld": ["unchecked withheld", page({ download: { status: 410 } })],
  "page-unknown": ["unchecked unknownAddress", page({ download: { status: 404 } })],
  "page-of-another-address": ["false otherAddress", page({ download: { bytes: zipped({ publicId: OTHER_ID }) } })],
  "page-in-a-newer-state": ["newer newerStatus", page({ status: status({ state: "archived" }) })],
  "page-after-a-rotation": [
    "stands stands",
    page({ trust: publisher.trustFile(), keys: rotated("retired"), status: status({}, { signer: successor }) }),
  ],
  "page-after-a-compromise": [
    "compromised compromisedKey",
    page({ trust: publisher.trustFile(), keys: rotated("compromised"), status: status({}, { signer: successor }) }),
  ],

  "mirror-serves-a-revoked-bundle": ["closed revoked", page({ status: status(REVOKED) })],
  "mirror-signs-the-status-itself": [
    "unchecked statusUntrusted",
    page({
      trust: publisher.trustFile(),
      keys: { text: trustFile(publisher.listed(), stranger.listed({ endorsedBy: stranger })) },
      status: status({}, { signer: stranger }),
    }),
  ],
  "mirror-gives-an-unknown-keyid": [
    "unchecked statusUntrusted",
    page({ status: status(REVOKED, { change: withKeyid("0".repeat(64)) }) }),
  ],
  "mirror-gives-no-keyid": ["closed revoked", page({ status: status(REVOKED, { change: withKeyid(undefined) }) })],
  "mirror-replays-an-old-status": ["unchecked statusWrong", page({ status: status({ nonce: "earlier" }) })],
  "mirror-gives-the-status-of-another-page": [
    "unchecked statusWrong",
    page({ status: status({ publicIdHash: digest(OTHER_ID) }) }),
  ],
  "mirror-gives-the-status-of-another-statement": [
    "unchecked statusWrong",
    page({ status: status({ statement: digest("") }) }),
  ],
  "mirror-hides-the-keys": ["unchecked httpStatus", page({ trust: publisher.trustFile(), keys: { status: 404 } })],
  "revoked-without-a-proof": ["unchecked statusWrong", page({ status: status({ ...REVOKED, proof: null }) })],

  "proxy-answers-the-download": ["unchecked notAnswerd", page({ download: LOGIN_PAGE })],
  "proxy-answers-the-keys": ["unchecked notAnswerd", page({ keys: LOGIN_PAGE })],
  "proxy-answers-the-status": ["unchecked notAnswerd", page({ status: LOGIN_PAGE })],
  "site-has-moved": [
    "unchecked redirected",
    page({ download: { redirect: `https://new.example.org/a/${PUBLIC_ID}/download` } }),
  ],
  "site-is-down": ["unchecked unreachable", page({ download: { trouble: "unreachable" } })],
  "site-is-overloaded": ["unchecked httpStatus", page({ status: { status: 503 } })],
  "status-hangs": ["unchecked silent", page({ status: { trouble: "silent" } })],
  "download-is-cut-short": ["unchecked damaged", page({ download: { bytes: zipped().subarray(0, 900) } })],

  "holder-asks-the-page": ["stands stands", holder(PAGE, status())],
  "holder-asks-the-site": ["stands stands", holder(SITE, status())],
  "holder-learns-of-a-revoke": ["closed revoked", holder(SITE, status(REVOKED))],
  "holder-learns-of-a-correction": ["closed superseded", holder(SITE, status(SUPERSEDED))],
  "holder-learns-of-a-renewal": ["stands standsUntil", holder(SITE, renewed(LATER), { terms: PAST })],
  "holder-learns-of-a-renewal-for-good": ["stands stands", holder(SITE, renewed({}), { terms: PAST })],
  "holder-learns-of-a-revoke-after-a-renewal": ["closed revoked", holder(SITE, renewed(LATER, REVOKED))],
  "renewal-without-a-proof": ["unchecked statusWrong", holder(SITE, renewed(LATER, { proof: null }))],
  "renewal-of-another-document": ["unchecked statusWrong", holder(SITE, renewed(LATER, {}, digest("")))],
  "holder-gives-another-page": ["unchecked otherPage", holder(`${SITE}/a/${OTHER_ID}`)],
  "holder-gives-another-site": [
    "unchecked otherSite",
    holder(SITE, null, { keys: stranger.trustFile(), trust: publisher.trustFile() }),
  ],
};
