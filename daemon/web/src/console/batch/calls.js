// Calling the daemon for many rows, and waiting when it says so.

import { words } from "../../controls.js";
import { Failed, call } from "../daemon.js";

/** @import { Outcome, Replies, Row } from "../api.js" */

const AT_A_TIME = 100;
/** A daemon that is busy is tried this often. A rate limit is always waited out. */
const MOST_TRIES = 10;

/**
 * One outcome for each row, or null if `goOn` said no.
 * @param {"law_ask_batch" | "law_prepare_batch"} tool
 * @param {string} form
 * @param {Row[]} rows
 * @param {(done: number) => boolean} goOn
 */
export async function answerAll(tool, form, rows, goOn) {
  /** @type {Outcome[]} */
  const outcomes = [];
  while (outcomes.length < rows.length) {
    if (!goOn(outcomes.length)) return null;
    const cases = rows.slice(outcomes.length, outcomes.length + AT_A_TIME).map((row) => row.case);
    const reply = await patiently(tool, { form, language: words.language, cases });
    outcomes.push(...reply.outcomes);
  }
  return outcomes;
}

/**
 * Every call of a batch is safe to repeat.
 * @template {keyof Replies} Tool
 * @param {Tool} tool
 * @param {object} body
 */
export async function patiently(tool, body) {
  for (let tries = 1; ; tries++) {
    try {
      return await call(tool, body);
    } catch (error) {
      if (!(error instanceof Failed) || !error.retryAfterSeconds) throw error;
      if (error.code !== "RATE_LIMITED" && tries >= MOST_TRIES) throw error;
      const wait = error.retryAfterSeconds * 1000;
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }
}
