// Runs one calculation again, as sdk/sandbox/src/replay.rs does. The page ends this worker at the time limit.

/**
 * @param {ReplayJob} job
 * @returns {Promise<Finding>}
 */
async function replay(job) {
  const { id } = job.calculation;
  try {
    const checks = await differingChecks(job.calculation, await runAgain(job));
    return checks
      ? { outcome: "failed", key: "differs", values: { id, checks } }
      : { outcome: "ok", key: "replayedOne" };
  } catch (error) {
    const cause = (error instanceof Error ? error.message : String(error)).slice(0, 600);
    // A browser reports a full stack or a lack of memory with other errors than these two.
    return error instanceof Invalid || error instanceof WebAssembly.RuntimeError
      ? { outcome: "failed", key: "contradicted", values: { id }, cause }
      : { outcome: "unknown", key: "notRun", values: { id }, cause };
  }
}

/**
 * @param {ReplayJob} job
 * @returns {Promise<Produced>}
 */
async function runAgain({ calculation, plugin, packages }) {
  const code = compileGuarded(plugin, HOST_SIGNATURES);
  const { packageAt } = await findProducer(code, calculation);
  demand((packageAt === null) === (packages.length === 0), "its packages do not fit its producer");

  const files = packages.flat().map(({ bytes }) => bytes);
  const session = new Session(code, files);
  if (packageAt !== null) await loadPackages(session, packages, calculation, packageAt);

  const { producer, request } = calculation;
  const reply = await session.step("answerd_run", canonical({ producer, request }));
  const refusal = valueAt(reply, "/refused/message");
  demand(typeof refusal !== "string", `the plugin refuses its request: ${canonical(refusal)}`);
  const { answered } = anAnsweredReply(reply, "the plugin's reply");
  withFields({ evaluationStatus: aString })(answered.answer, "the plugin's answer");
  aView(answered.view, "the plugin's view");
  return answered;
}

/**
 * @param {Guarded} code
 * @param {Calculation} calculation
 */
async function findProducer(code, { plugin, producer }) {
  const described = await new Session(code, []).step("answerd_describe", "");
  if (valueAt(described, "/abi") !== ABI_VERSION) throw new Limit("the plugin speaks another version of the ABI");
  const { name, version, producers } = aManifest(described, "the plugin's description");
  refuseRepeats(producers.map(({ id }) => id));
  demand(
    name === plugin.name && version === plugin.version,
    "its plugin has another name or version than the document says",
  );
  const found = producers.find(({ id, declaredOnly }) => id === producer && !declaredOnly);
  demand(found, "its plugin has no such producer");
  return found;
}

/**
 * @param {Session} session
 * @param {PackageFile[][]} packages
 * @param {Calculation} calculation
 * @param {string} packageAt
 */
async function loadPackages(session, packages, { request, packages: [pinned] }, packageAt) {
  const listed = packages.map((files) => files.map(({ path, bytes }) => ({ path, size: bytes.length })));
  const reply = await session.step("answerd_load", canonical({ packages: listed }));
  demand(valueAt(reply, "/loaded"), "the plugin does not load its package");
  const { name, version, aliases = [] } = aLoadedReply(reply, "the plugin's reply").loaded;
  demand(
    name === pinned.name && version === pinned.version,
    "its package has another name or version than the document says",
  );
  // Otherwise a request could name a well-known package and be answered from another.
  const asked = valueAt(request, packageAt);
  demand(
    [name, ...aliases].some((known) => asked === known || asked === `${known}@${version}`),
    "its request names another package than the one that was used",
  );
}
