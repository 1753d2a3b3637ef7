// A published calculation's own code, on facts that a reader has changed. It blocks, so it belongs in a worker.

import { anAnsweredReply } from "../formats/abi.js";
import { Invalid, messageOf } from "../formats/invalid.js";
import { canonical, valueAt } from "../formats/json.js";
import { aString, listOf, nullable, withFields } from "../formats/shape.js";
import { aView } from "../formats/view.js";
import { aForm } from "../forms/form.js";
import { fittedForm } from "../forms/schema.js";
import { compileGuarded } from "./module.js";
import { findProducer, loadInput, starter } from "./replay.js";
import { HOST_SIGNATURES } from "./session.js";
import { Limit } from "./stops.js";

/** @import { Form, Json } from "../types.js" */
/** @import { Job } from "./replay.js" */
/** @import { OnStep, Snapshot } from "./session.js" */

/** @typedef {{ language: string } | { request: Json }} Task For the form, or for an answer. */

/**
 * @typedef {{ form: Form }
 *   | { answered: { answer: Json, view: Json } }
 *   | { refused: { message: string, path: string | null } }
 *   | { stopped: string }} Done
 */

const aRefusal = withFields({ message: aString, path: nullable(aString) });

export class WhatIf {
  #job;
  #start;
  /** @type {Snapshot | null} What loading left, since that can take many times as long as a run. */
  #snapshot = null;

  /**
   * @param {Job} job One that has been re-executed.
   * @param {OnStep} [onStep]
   */
  constructor(job, onStep) {
    this.#job = job;
    this.#start = starter(compileGuarded(job.plugin, HOST_SIGNATURES), onStep);
  }

  /**
   * @param {Task} task
   * @returns {Done}
   */
  do(task) {
    try {
      return "request" in task ? this.#ask(task.request) : { form: this.#form(task.language) };
    } catch (error) {
      return { stopped: messageOf(error).slice(0, 600) };
    }
  }

  /**
   * The plugin's own, or else one from the schema.
   * @param {string} language
   */
  #form(language) {
    const { calculation } = this.#job;
    const { producer, request } = calculation;
    const own = this.#ownForms({ fit: { language, producer, request } }).find((form) => form.producer === producer);
    return own ?? fittedForm(findProducer(this.#start, calculation), request);
  }

  /**
   * A plugin that lacks the step, or fails in it, has none.
   * @param {Json} wanted
   */
  #ownForms(wanted) {
    try {
      return listOf(aForm)(this.#loaded().step("answerd_forms", canonical(wanted)), "the plugin's forms");
    } catch (error) {
      if (error instanceof Invalid || error instanceof Limit || error instanceof WebAssembly.RuntimeError) return [];
      throw error;
    }
  }

  /**
   * @param {Json} request
   * @returns {Done}
   */
  #ask(request) {
    const reply = this.#loaded().step("answerd_run", canonical({ producer: this.#job.calculation.producer, request }));
    const refusal = valueAt(reply, "/refused");
    if (refusal !== undefined) return { refused: aRefusal(refusal, "the plugin's refusal") };

    const { answer, view } = anAnsweredReply(reply, "the plugin's reply").answered;
    aView(view, "the plugin's view");
    return { answered: { answer, view } };
  }

  /** A fresh instance, since a used one could give another answer. */
  #loaded() {
    const { packages } = this.#job;
    const session = this.#start(packages);
    if (this.#snapshot) {
      session.restore(this.#snapshot);
    } else if (packages.length > 0) {
      session.step("answerd_load", loadInput(packages));
      this.#snapshot = session.snapshot();
    }
    return session;
  }
}
