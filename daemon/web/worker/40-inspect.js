// Four of the five checks, as in sdk/document/src/verify. They run no code of the bundle.

/** @typedef {Awaited<ReturnType<typeof openBundle>>} Opened */

/**
 * @param {InspectJob} job
 * @returns {Promise<Inspection | Unusable>}
 */
async function inspect(job) {
  let trust, unshared, opened;
  try {
    trust = job.trust && (await readTrust(job.trust));
  } catch (error) {
    return { unusable: "badTrust", cause: problemOf(error) };
  }
  try {
    unshared = await readUnshared(job.unshared);
  } catch (error) {
    return { unusable: "badUnshared", cause: problemOf(error) };
  }
  const status = job.site && trust && (await askedStatus(job.site, trust));
  if (!job.bundle) return unchecked("notServed", status ? { standing: standingOfWithheld(status) } : {});
  try {
    opened = await openBundle(job.bundle);
  } catch (error) {
    return unchecked("notChecked", { intact: { outcome: "failed", key: "broken", cause: problemOf(error) } });
  }
  const { statement, document } = opened;
  const artifacts = new Map([...unshared, ...opened.artifacts]);
  return {
    findings: {
      intact: { outcome: "ok", key: "intact", cause: statement.document },
      signer: await checkSigner(opened, trust, job.site),
      logged: await checkLogged(opened),
      reExecuted: { outcome: "unknown", key: "notChecked" },
      standing: checkStanding(statement, status, job.now),
    },
    code: await listCode(document, job.bundled),
    document,
    replays: document.calculations.map((calculation) => gather(calculation, artifacts)),
  };
}

/**
 * An inspection that established nothing but `known`.
 * @param {FindingKey} why
 * @param {Partial<Findings>} known
 * @returns {Inspection}
 */
function unchecked(why, known) {
  /** @type {Finding} */
  const unknown = { outcome: "unknown", key: why };
  const findings = { intact: unknown, signer: unknown, logged: unknown, reExecuted: unknown, standing: unknown };
  return { findings: { ...findings, ...known }, code: [], document: null, replays: [] };
}

/** @param {Blob | PickedFile[]} source */
async function openBundle(source) {
  const { answer, envelope, key, proof, artifacts } = await readBundle(source);
  const statement = await inPart("envelope.json", () =>
    openEnvelope(envelope, STATEMENT_TYPE, key).then(parseStatement),
  );
  demand((await digestOf(answer)) === statement.document, "answer.json is not the document that was signed");
  return { statement, document: await inPart("answer.json", () => parseDocument(answer)), key, proof, artifacts };
}

/**
 * @param {Opened} opened
 * @param {Trust | null} trust
 * @param {SiteReply | null} site
 * @returns {Promise<Finding>}
 */
async function checkSigner({ statement, key }, trust, site) {
  if (site && (await digestOf(site.publicId)) !== statement.publicIdHash) {
    return { outcome: "failed", key: "otherAddress" };
  }
  const id = await keyId(key);
  const values = { key: id.slice(0, 16), origin: statement.origin };
  const known = trust?.get(id);
  if (!known) return { outcome: "unknown", key: trust ? "unknownKey" : "noTrust", values };
  if (known.origin !== statement.origin) {
    return { outcome: "failed", key: "otherOrigin", values: { ...values, other: known.origin } };
  }
  if (known.state === "compromised") return { outcome: "unknown", key: "compromisedKey", values };
  return { outcome: "ok", key: known.state === "retired" ? "signedRetired" : "signed", values };
}

/**
 * @param {Opened} opened
 * @returns {Promise<Finding>}
 */
async function checkLogged({ statement, key, proof }) {
  const leaf = { kind: "publish", statement: statement.digest, time: statement.publishedAt };
  try {
    return { outcome: "ok", key: "logged", values: await checkProof(proof, leaf, statement.origin, key) };
  } catch (error) {
    return { outcome: "failed", key: "notLogged", cause: problemOf(error) };
  }
}

/**
 * The site's status, or the finding that stands in for one that cannot be believed.
 * @param {SiteReply} site
 * @param {Trust} trust
 * @returns {Promise<Status | Finding>}
 */
async function askedStatus(site, trust) {
  try {
    return (await openStatus(site, trust)) ?? { outcome: "unknown", key: "statusUntrusted" };
  } catch (error) {
    return { outcome: "failed", key: "statusWrong", cause: problemOf(error) };
  }
}

/**
 * @param {Statement} statement
 * @param {Status | Finding | null} status
 * @param {string} now
 * @returns {Finding}
 */
function checkStanding({ digest, expiresAt }, status, now) {
  if (status && "outcome" in status) {
    if (status.outcome === "failed") return status;
  } else if (status) {
    if (status.statement !== digest) {
      return { outcome: "failed", key: "statusWrong", cause: "it is about another statement" };
    }
    if (status.state !== "published") return closedFinding(status);
  }
  if (expiresAt && expiresAt <= now) return { outcome: "closed", key: "expired", values: { time: expiresAt } };
  const values = { expiry: expiresAt ?? "" };
  if (!status) return { outcome: "unknown", key: expiresAt ? "notAskedUntil" : "notAsked", values };
  if ("outcome" in status) return status;
  return { outcome: "ok", key: expiresAt ? "standsUntil" : "stands", values: { ...values, time: status.checkedAt } };
}

/**
 * The standing of an address whose site no longer serves the bundle.
 * @param {Status | Finding} status
 * @returns {Finding}
 */
function standingOfWithheld(status) {
  if ("outcome" in status) return status;
  return status.state === "published" ? { outcome: "failed", key: "withheld" } : closedFinding(status);
}

/**
 * @param {Status} status
 * @returns {Finding}
 */
function closedFinding({ state, closedAt, expiresAt, checkedAt, reason }) {
  const key = state === "expired" ? "expired" : reason === null ? "revoked" : "takenDown";
  return { outcome: "closed", key, values: { time: closedAt ?? expiresAt ?? checkedAt, reason: reason ?? "" } };
}

/**
 * @param {AnswerDocument} document
 * @param {InspectJob["bundled"]} bundled
 */
async function listCode({ calculations }, bundled) {
  /** @type {Map<string, Code>} */
  const found = new Map();
  const add = (/** @type {Code["kind"]} */ kind, /** @type {Calculation["plugin"]} */ { name, version, hash }) => {
    const namesakes = bundled.filter((known) => known.name === name);
    const isBundled = namesakes.some((known) => known.hash === hash);
    const provenance = isBundled ? "bundled" : namesakes.length > 0 ? "lookalike" : "publisher";
    found.set(canonical([kind, name, version, hash]), { kind, name, version, hash, provenance });
  };
  for (const { plugin, packages } of calculations) {
    add("plugin", plugin);
    for (const pinned of packages) add("package", { ...pinned, hash: await packageDigest(pinned) });
  }
  return [...found.values()];
}

/**
 * Collects what a calculation pins, or says what is missing.
 * @param {Calculation} calculation
 * @param {Artifacts} artifacts
 * @returns {ReplayJob | Finding}
 */
function gather(calculation, artifacts) {
  /** @type {(key: FindingKey, pinned: { name: string, version: string }) => Finding} */
  const missing = (key, { name, version }) => ({ outcome: "unknown", key, values: { name: `${name}@${version}` } });
  const plugin = artifacts.get(calculation.plugin.hash);
  if (!plugin) return missing("missingPlugin", calculation.plugin);
  const packages = [];
  for (const pinned of calculation.packages) {
    const files = [];
    for (const [path, digest] of Object.entries(pinned.files)) {
      const bytes = artifacts.get(digest);
      if (!bytes) return missing("missingPackage", pinned);
      files.push({ path, bytes });
    }
    packages.push(files.sort((a, b) => compareBytes(utf8(a.path), utf8(b.path))));
  }
  return { job: "replay", calculation, plugin, packages };
}
