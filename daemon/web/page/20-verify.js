// Drives the five checks. Each job gets a worker of its own, so that ending one frees all that it held.

const TIME_LIMIT_SECONDS = 30;

/** The checks could not be made. It says nothing about the document. */
class NotChecked extends Error {
  /**
   * @param {WordKey} key
   * @param {string} [cause]
   */
  constructor(key, cause) {
    super(cause);
    this.key = key;
  }
}

/**
 * @param {Evidence} evidence
 * @param {(progress: string) => void} tell
 * @param {AbortSignal} signal
 * @returns {Promise<Verification>}
 */
async function verifyEvidence(evidence, tell, signal) {
  await requireEd25519();
  /** @type {Inspection | Unusable} */
  const inspection = await inWorker(
    { job: "inspect", ...evidence, now: new Date().toJSON(), bundled: BUNDLED },
    signal,
  );
  if ("unusable" in inspection) throw new NotChecked(inspection.unusable, inspection.cause);

  const { findings, code, replays } = inspection;
  if (replays.length > 0) findings.reExecuted = await reExecute(replays, tell, signal);
  const conclusion = conclude(findings);
  return { conclusion, findings, code, document: conclusion === "failed" ? null : inspection.document };
}

/** WebCrypto is absent from pages served over plain HTTP, and older browsers lack Ed25519. */
async function requireEd25519() {
  try {
    await crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]);
  } catch {
    throw new NotChecked("unsupported");
  }
}

/**
 * One calculation that fails outweighs any that could not be run.
 * @param {Inspection["replays"]} replays
 * @param {(progress: string) => void} tell
 * @param {AbortSignal} signal
 * @returns {Promise<Finding>}
 */
async function reExecute(replays, tell, signal) {
  const count = replays.length;
  let unknown;
  for (const [index, replay] of replays.entries()) {
    tell(say("running", { number: index + 1, count }));
    const finding = "job" in replay ? await replayInTime(replay, signal) : replay;
    if (finding.outcome === "failed") return finding;
    if (finding.outcome === "unknown") unknown ??= finding;
  }
  return unknown ?? { outcome: "ok", key: count === 1 ? "replayedOne" : "replayedAll", values: { count } };
}

/**
 * @param {ReplayJob} job
 * @param {AbortSignal} signal
 * @returns {Promise<Finding>}
 */
async function replayInTime(job, signal) {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), TIME_LIMIT_SECONDS * 1000);
  try {
    return await inWorker(job, AbortSignal.any([signal, deadline.signal]));
  } catch (error) {
    if (!deadline.signal.aborted) throw error;
    return { outcome: "unknown", key: "timedOut", values: { id: job.calculation.id, seconds: TIME_LIMIT_SECONDS } };
  } finally {
    clearTimeout(timer);
  }
}

/**
 * The same order as the exit codes of `answerd verify`: 1, 4, 3, 0.
 * @param {Findings} findings
 * @returns {Verification["conclusion"]}
 */
function conclude(findings) {
  if (Object.values(findings).some(({ outcome }) => outcome === "failed")) return "failed";
  if (findings.standing.outcome === "closed") return "closed";
  return findings.signer.outcome === "ok" && findings.reExecuted.outcome === "ok" ? "verified" : "unconfirmed";
}

/**
 * @template Reply
 * @param {InspectJob | ReplayJob} job
 * @param {AbortSignal} signal
 * @returns {Promise<Reply>}
 */
async function inWorker(job, signal) {
  signal.throwIfAborted();
  const source = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  const worker = new Worker(source);
  try {
    return await new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      worker.onmessage = ({ data }) => ("error" in data ? reject(new Error(data.error)) : resolve(data.value));
      worker.onerror = (event) => reject(new Error(event.message ?? "the worker did not start"));
      worker.postMessage(job);
    });
  } finally {
    worker.terminate();
    URL.revokeObjectURL(source);
  }
}
