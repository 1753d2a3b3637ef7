// The five checks, as sdk/document/src/verify makes them.

import { checkDating } from "./dating.js";
import { Found, finding, findingOf, inPart } from "./findings.js";
import { readBundle } from "./formats/bundle.js";
import { digestOf } from "./formats/bytes.js";
import { differingChecks, parseDocument } from "./formats/document.js";
import { keyId } from "./formats/ed25519.js";
import { openEnvelope } from "./formats/envelope.js";
import { problemOf } from "./formats/invalid.js";
import { STATEMENT_TYPE, newerStatementVersion, parseStatement } from "./formats/statement.js";
import { checkProof } from "./formats/tlog.js";
import { codeOf, lookalikeFinding } from "./provenance.js";
import { reExecute } from "./re-execute.js";
import { conclude, nothingBut } from "./report.js";
import { checkStanding, gatherKeys, standingOfClosedPage } from "./standing.js";

/** @import { Bundle } from "./formats/bundle.js" */
/** @import { Policy } from "./formats/policy.js" */
/** @import { Statement } from "./formats/statement.js" */
/** @import { Trust } from "./formats/trust.js" */
/** @import { Replay } from "./host/runner.js" */
/** @import { Released } from "./provenance.js" */
/** @import { Site } from "./site.js" */
/** @import { Keys } from "./standing.js" */
/** @import { Supplied } from "./supplied.js" */
/** @import { PickedFile } from "./types.js" */

/**
 * What the verifier brings to a bundle.
 * @typedef {object} Verifier
 * @property {Trust | null} trust The reader's own keys. Without them, the site's are trusted.
 * @property {Policy | null} [policy] The witnesses that must have cosigned it.
 * @property {Site | null} site Whom to ask whether it stands.
 * @property {boolean} [siteIsAGuess] If the site turns out not to be the publisher's, it counts as not asked.
 * @property {Supplied} supplied
 * @property {Released[]} released
 * @property {string} now
 * @property {Replay} replay
 * @property {(number: number, count: number) => void} [onReplay] Called before each calculation runs.
 */

/**
 * Verifies a bundle that the reader holds.
 * @param {Blob | PickedFile[]} source
 * @param {Verifier} verifier
 */
export async function verifyBundle(source, verifier) {
  try {
    return await check(await readBundle(source), verifier, null);
  } catch (error) {
    return unopened(error, verifier);
  }
}

/**
 * Downloads a page's bundle, and verifies it.
 * @param {Verifier & { site: Site }} verifier Its site must have a public id.
 */
export async function verifyPage(verifier) {
  const addressHash = await digestOf(verifier.site.publicId ?? "");
  try {
    const bundle = await verifier.site.bundle();
    if (bundle) return await check(bundle, verifier, addressHash);
  } catch (error) {
    return unopened(error, verifier);
  }
  const standing = await standingOfClosedPage(addressHash, await gatherKeys(verifier), verifier.site);
  return conclude(nothingBut("notServed", { standing }), verifier.now);
}

/**
 * @param {unknown} error
 * @param {Verifier} verifier
 */
function unopened(error, { now }) {
  return conclude(nothingBut("notChecked", { intact: findingOf(error) }), now);
}

/**
 * @param {Bundle} bundle
 * @param {Verifier} verifier
 * @param {string | null} servedAt The hash of the public id at which the bundle was downloaded.
 */
async function check(bundle, verifier, servedAt) {
  const { statement, document } = await open(bundle);
  const keyid = await keyId(bundle.key);
  const keys = await gatherKeys(verifier);
  const isMisplaced = servedAt !== null && servedAt !== statement.publicIdHash;
  const { reExecuted, askedAs } = await reExecute(document, bundle.artifacts, verifier);
  const findings = {
    intact: finding("intact", { hash: statement.document }),
    signer: isMisplaced ? finding("otherAddress") : checkSigner(statement, keyid, keys),
    logged: await checkLogged(bundle, statement),
    reExecuted,
    // Asked last, so that it is as fresh as can be.
    standing: await checkStanding(statement, keyid, keys, verifier),
  };

  const { released, supplied } = verifier;
  const code = await Promise.all(document.calculations.map((it, index) => codeOf(it, released, askedAs[index])));
  const lookalikes = code.flat().filter(({ provenance }) => provenance === "lookalike");
  return conclude(findings, verifier.now, {
    signed: { document, statement, keyid, code },
    lookalikes: lookalikes.map((it) => lookalikeFinding(it, released)),
    dating: findings.logged.outcome === "ok" ? await checkDating(bundle, statement, verifier.policy ?? null) : [],
    keysFrom: verifier.trust ? null : (verifier.site?.base ?? null),
    unmatched: supplied.unmatched(document),
  });
}

/**
 * The first check: the signature covers the document, which agrees with its own hashes.
 * @param {Bundle} bundle
 * @throws {Found}
 */
async function open({ answer, envelope, key }) {
  const payload = await openEnvelope(envelope, STATEMENT_TYPE, key);
  if (!payload) throw new Found("badSignature");
  const version = await inPart("envelope.json", () => newerStatementVersion(payload));
  if (version) throw new Found("newerFormat", { name: "envelope.json", version });
  const statement = await inPart("envelope.json", () => parseStatement(payload));

  if ((await digestOf(answer)) !== statement.document) throw new Found("otherDocument");
  const document = await inPart("answer.json", () => parseDocument(answer));
  for (const calculation of document.calculations) {
    const checks = await differingChecks(calculation, calculation);
    if (checks) throw new Found("inconsistent", { id: calculation.id, checks });
  }
  return { statement, document };
}

/**
 * @param {Statement} statement
 * @param {string} keyid
 * @param {Keys} keys
 */
function checkSigner({ origin }, keyid, { trusted, trouble }) {
  const values = { origin, key: keyid.slice(0, 16) };
  if (!trusted) return trouble ?? finding("noTrust", values);

  const known = trusted.find((key) => key.keyid === keyid);
  if (!known) return finding("unknownKey", values);
  if (known.origin !== origin) return finding("otherOrigin", { origin, other: known.origin });
  const byState = /** @type {const} */ ({ active: "signed", retired: "signedRetired", compromised: "compromisedKey" });
  return finding(byState[known.state], values);
}

/**
 * @param {Bundle} bundle
 * @param {Statement} statement
 */
async function checkLogged({ proof, key }, { digest, publishedAt, origin }) {
  const leaf = { kind: "publish", statement: digest, time: publishedAt };
  try {
    return finding("logged", await checkProof(proof, leaf, origin, key));
  } catch (error) {
    return finding("notLogged", undefined, problemOf(error));
  }
}
