// The workers in which a page runs plugins. A plugin there has its imports and nothing else: no page, cookie or network.

import { webWorkers } from "../../../sdk/web/src/host/runner.js";
import { StepTimer } from "../../../sdk/web/src/host/step-timer.js";

/** @import { Job } from "../../../sdk/web/src/host/replay.js" */
/** @import { Done, Task } from "../../../sdk/web/src/host/what-if.js" */

const address = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

export const spawn = webWorkers(() => new Worker(address));

/** Does a reader's tasks on one calculation, in turn. Its worker stays, so that the plugin is compiled once. */
export class WhatIfWorker {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #job;

  /** @param {Job} job */
  constructor(job) {
    this.#job = job;
  }

  /** @param {Task} task */
  do(task) {
    const done = this.#queue.then(() => this.#send(task));
    this.#queue = done;
    return done;
  }

  end() {
    this.#worker?.terminate();
    this.#worker = null;
  }

  /**
   * @param {Task} task
   * @returns {Promise<Done>}
   */
  #send(task) {
    const job = this.#worker ? null : this.#job;
    const worker = (this.#worker ??= new Worker(address));
    return new Promise((resolve) => {
      const giveUp = (/** @type {string} */ why) => {
        timer.stop();
        this.end();
        resolve({ stopped: why });
      };
      const timer = new StepTimer(giveUp);
      worker.onerror = (event) => giveUp(event.message ?? "the worker did not start");
      worker.onmessage = ({ data }) => {
        if (data.step) return timer.begin(data.step);
        timer.stop();
        return resolve(data);
      };
      worker.postMessage({ job, task });
    });
  }
}
