// Runs one calculation again, as sdk/sandbox/src/replay.rs does. It blocks, so it belongs in a worker.

import { Found, finding } from "../findings.js";
import { ABI_VERSION, aManifest, aPackageInfo, anAnsweredReply } from "../formats/abi.js";
import { differingChecks } from "../formats/document.js";
import { Invalid, demand, messageOf } from "../formats/invalid.js";
import { canonical, valueAt } from "../formats/json.js";
import { aString, withFields } from "../formats/shape.js";
import { aView } from "../formats/view.js";
import { compileGuarded } from "./module.js";
import { HOST_SIGNATURES, Session } from "./session.js";
import { Limit } from "./stops.js";

/** @import { Finding } from "../findings.js" */
/** @import { Calculation } from "../formats/document.js" */
/** @import { Bytes } from "../types.js" */
/** @import { Guarded } from "./module.js" */
/** @import { OnStep } from "./session.js" */

/** @typedef {{ path: string, bytes: Bytes }[]} PackageFiles */
/** @typedef {{ calculation: Calculation, plugin: Bytes, packages: PackageFiles[] }} Job */
/** @typedef {{ name: string, version: string, credits?: Record<string, string | undefined> | null }} Identity */
/** @typedef {(packages: PackageFiles[]) => Session} Start Makes a fresh instance that can read these files. */

/**
 * @typedef {object} Replayed
 * @property {Finding | null} problem Null when it gave the same response.
 * @property {string | null} askedAs The name by which the request asks for its package.
 */

/**
 * @param {Job} job
 * @param {OnStep} [onStep]
 * @returns {Promise<Replayed>}
 */
export async function replay(job, onStep) {
  const { id } = job.calculation;
  try {
    const { response, askedAs } = runAgain(job, onStep);
    const checks = await differingChecks(job.calculation, response);
    return { problem: checks ? finding("differs", { id, checks }) : null, askedAs };
  } catch (error) {
    return { problem: problemFrom(error, id), askedAs: null };
  }
}

/**
 * Only the plugin's own behaviour contradicts a document.
 * @param {unknown} error
 * @param {string} id
 */
function problemFrom(error, id) {
  if (error instanceof Found) return error.finding;
  const cause = messageOf(error).slice(0, 600);
  if (error instanceof Invalid || error instanceof WebAssembly.RuntimeError) {
    return finding("contradicted", { id }, cause);
  }
  // Engines have no error of its own for a full stack.
  const isLimit = error instanceof Limit || /call stack|recursion/.test(cause);
  return finding(isLimit ? "overLimit" : "hostTrouble", { id }, cause);
}

/**
 * @param {Job} job
 * @param {OnStep} [onStep]
 */
function runAgain({ calculation, plugin, packages }, onStep) {
  const start = starter(compileGuarded(plugin, HOST_SIGNATURES), onStep);
  const { packageAt } = findProducer(start, calculation);
  demand((packageAt === null) === (packages.length === 0), "its packages do not fit its producer");
  checkDependencies(start, calculation, packages);

  const session = start(packages);
  const askedAs = packageAt === null ? null : loadPackages(session, packages, calculation, packageAt);

  const { producer, request } = calculation;
  const reply = session.step("answerd_run", canonical({ producer, request }));
  const refusal = valueAt(reply, "/refused/message");
  demand(typeof refusal !== "string", `the plugin refuses its request: ${canonical(refusal)}`);
  const { answered } = anAnsweredReply(reply, "the plugin's reply");
  withFields({ evaluationStatus: aString })(answered.answer, "the plugin's answer");
  aView(answered.view, "the plugin's view");
  return { response: answered, askedAs };
}

/**
 * @param {Guarded} code
 * @param {OnStep} [onStep]
 * @returns {Start}
 */
export function starter(code, onStep) {
  /** @type {Map<Bytes, Guarded>} */
  const libraries = new Map();
  const compileLibrary = (/** @type {Bytes} */ wasm) => {
    const library = libraries.get(wasm) ?? compileGuarded(wasm, {});
    libraries.set(wasm, library);
    return library;
  };
  return (packages) =>
    new Session(
      code,
      packages.flat().map(({ bytes }) => bytes),
      compileLibrary,
      onStep,
    );
}

/**
 * @param {Start} start
 * @param {Calculation} calculation
 */
export function findProducer(start, { id, plugin, producer }) {
  const described = start([]).step("answerd_describe", "");
  const abi = valueAt(described, "/abi");
  if (Number.isInteger(abi) && Number(abi) > ABI_VERSION) throw new Found("newerPlugin", { id });

  const manifest = aManifest(described, "the plugin's description");
  const ids = manifest.producers.map(({ id }) => id);
  demand(new Set(ids).size === ids.length, "the plugin lists a producer twice");
  requireName(manifest, plugin, id);
  const found = manifest.producers.find(({ id, declaredOnly }) => id === producer && !declaredOnly);
  demand(found, "its plugin has no such producer");
  return found;
}

/**
 * Loading them all names only the first package, so each of the others is loaded alone to hear its name.
 * @param {Start} start
 * @param {Calculation} calculation
 * @param {PackageFiles[]} packages
 */
function checkDependencies(start, calculation, packages) {
  for (let index = 1; index < packages.length; index++) {
    const alone = [packages[index]];
    const reply = start(alone).step("answerd_load", loadInput(alone));
    const info = valueAt(reply, "/loaded") ?? valueAt(reply, "/needs");
    demand(info, "the plugin does not load a dependency");
    requireName(aPackageInfo(info, "the plugin's reply"), calculation.packages[index], calculation.id);
  }
}

/**
 * Gives the name by which the request asks for the package.
 * @param {Session} session
 * @param {PackageFiles[]} packages
 * @param {Calculation} calculation
 * @param {string} packageAt
 */
function loadPackages(session, packages, calculation, packageAt) {
  const loaded = valueAt(session.step("answerd_load", loadInput(packages)), "/loaded");
  demand(loaded, "the plugin does not load its package");
  const info = aPackageInfo(loaded, "the plugin's reply");
  requireName(info, calculation.packages[0], calculation.id);

  // Otherwise a request could name a well-known package and be answered from another.
  const asked = valueAt(calculation.request, packageAt);
  const names = [info.name, ...(info.aliases ?? [])];
  const askedAs = names.find((name) => asked === name || asked === `${name}@${info.version}`);
  demand(askedAs, "its request names another package than the one that was used");
  return askedAs;
}

/** @param {PackageFiles[]} packages */
export function loadInput(packages) {
  return canonical({
    packages: packages.map((files) => files.map(({ path, bytes }) => ({ path, size: bytes.length }))),
  });
}

/**
 * @param {Identity} own What a plugin or package calls itself.
 * @param {Identity} pinned What the document calls it.
 * @param {string} id
 */
function requireName(own, pinned, id) {
  const written = (/** @type {Identity} */ { name, version, credits }) =>
    canonical([name, version, credits?.author ?? "", credits?.license ?? "", credits?.source ?? ""]);
  if (written(own) !== written(pinned))
    throw new Found("mislabelled", { id, name: `${pinned.name}@${pinned.version}` });
}
