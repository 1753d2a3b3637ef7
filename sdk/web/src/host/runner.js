// Runs each calculation in a worker of its own, so that it can be ended at the time limit, and ending it frees all
// that it held.

import { finding } from "../findings.js";
import { messageOf } from "../formats/invalid.js";
import { StepTimer } from "./step-timer.js";

/** @import { Job, Replayed } from "./replay.js" */
/** @import { OnStep } from "./session.js" */

/** @typedef {(job: Job) => Promise<Replayed>} Replay */

/**
 * Starts a worker on one job.
 * @typedef {(job: Job, onStep: OnStep) => { reply: Promise<Replayed>, end: () => void }} Spawn
 */

/**
 * @param {Spawn} spawn
 * @param {AbortSignal} [signal]
 * @returns {Replay}
 */
export function replayIn(spawn, signal) {
  return async (job) => {
    signal?.throwIfAborted();
    const values = { id: job.calculation.id };
    /** @type {ReturnType<Spawn> | undefined} */
    let worker;
    /** @type {StepTimer | undefined} */
    let timer;
    try {
      const { reply } = (worker = spawn(job, (step) => timer?.begin(step)));
      return await new Promise((resolve, reject) => {
        timer = new StepTimer((why) => resolve({ problem: finding("overLimit", values, why), askedAs: null }));
        signal?.addEventListener("abort", () => reject(signal.reason));
        reply.then(resolve, reject);
      });
    } catch (error) {
      signal?.throwIfAborted();
      return { problem: finding("hostTrouble", values, messageOf(error)), askedAs: null };
    } finally {
      timer?.stop();
      timer = undefined;
      worker?.end();
    }
  };
}

/**
 * For a browser.
 * @param {() => Worker} start Makes a worker that runs web-worker.js.
 * @returns {Spawn}
 */
export function webWorkers(start) {
  return (job, onStep) => {
    const worker = start();
    const reply = new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => (data.step ? onStep(data.step) : resolve(data));
      worker.onerror = (event) => reject(new Error(event.message ?? "the worker did not start"));
      worker.postMessage(job);
    });
    return { reply, end: () => worker.terminate() };
  };
}
