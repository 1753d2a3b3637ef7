// Runs each calculation in a worker of its own, so that it can be ended at the time limit, and ending it frees all
// that it held.

import { finding } from "../findings.js";
import { messageOf } from "../formats/invalid.js";

/** @import { Job, Replayed } from "./replay.js" */

export const TIME_LIMIT_SECONDS = 30;

/** @typedef {(job: Job) => Promise<Replayed>} Replay */

/**
 * Starts a worker on one job.
 * @typedef {(job: Job) => { reply: Promise<Replayed>, end: () => void }} Spawn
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
    const late = finding("overLimit", values, `the plugin ran past the time limit of ${TIME_LIMIT_SECONDS} seconds`);
    let worker, timer;
    try {
      const { reply } = (worker = spawn(job));
      return await new Promise((resolve, reject) => {
        timer = setTimeout(() => resolve({ problem: late, askedAs: null }), TIME_LIMIT_SECONDS * 1000);
        signal?.addEventListener("abort", () => reject(signal.reason));
        reply.then(resolve, reject);
      });
    } catch (error) {
      signal?.throwIfAborted();
      return { problem: finding("hostTrouble", values, messageOf(error)), askedAs: null };
    } finally {
      clearTimeout(timer);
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
  return (job) => {
    const worker = start();
    const reply = new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => reject(new Error(event.message ?? "the worker did not start"));
      worker.postMessage(job);
    });
    return { reply, end: () => worker.terminate() };
  };
}
