// The time limits of a plugin's steps, which stand in for a count of fuel.

export const STEP_SECONDS = 30;
export const LOAD_SECONDS = 120;

/** It runs from when it is made, and starts anew with each step. */
export class StepTimer {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #onLate;

  /** @param {(why: string) => void} onLate */
  constructor(onLate) {
    this.#onLate = onLate;
    this.begin("");
  }

  /** @param {string} step */
  begin(step) {
    this.stop();
    const seconds = step === "answerd_load" ? LOAD_SECONDS : STEP_SECONDS;
    const why = `the plugin ran past the time limit of ${seconds} seconds`;
    this.#timer = setTimeout(() => this.#onLate(why), seconds * 1000);
  }

  stop() {
    clearTimeout(this.#timer);
  }
}
