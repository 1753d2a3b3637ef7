// answer.json and its hashes.

const MAX_CALCULATIONS = 12;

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
  plugin: onlyFields({ name: aString, version: aString, hash: aDigest }),
  packages: listOf(onlyFields({ name: aString, version: aString, files: mapOf(aDigest) })),
});

const aDocument = onlyFields({
  formatVersion: oneOf(1),
  nonce: aString,
  preparedAt: anInstant,
  language: aString,
  question: aString,
  assistant: onlyFields({
    summary: nullable(aString),
    explanations: optional(listOf(onlyFields({ calculationId: aString, text: aString }))),
  }),
  calculations: listOf(aCalculation),
});

/**
 * Reads a document, which must be in canonical form and agree with its own hashes.
 * @param {Bytes} bytes
 * @returns {Promise<AnswerDocument>}
 */
async function parseDocument(bytes) {
  const value = parseJson(bytes);
  demand(canonical(value) === lossyText(bytes), "it is not in the canonical form of RFC 8785");
  demand(valueAt(value, "/formatVersion") === 1, "its formatVersion is not one that this release reads");
  const document = aDocument(value, "document");
  const count = document.calculations.length;
  demand(count >= 1 && count <= MAX_CALCULATIONS, `it must hold 1 to ${MAX_CALCULATIONS} calculations`);
  for (const calculation of document.calculations) {
    const checks = await differingChecks(calculation, calculation);
    demand(!checks, `calculation ${JSON.stringify(calculation.id)} does not match its own ${checks}`);
  }
  return document;
}

/**
 * Names the hashes of a calculation that its request and pins do not give with this response.
 * @param {Calculation} calculation
 * @param {Produced} response
 */
async function differingChecks({ request, plugin, packages, checks, responseHash }, { result, answer, view }) {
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
function packageDigest({ files }) {
  return digestOf(canonical(files));
}
