// The fourth check: each calculation, run again, gives the same response.

import { Found, finding, findingOf } from "./findings.js";
import { filesInOrder } from "./formats/document.js";

/** @import { AnswerDocument, Calculation } from "./formats/document.js" */
/** @import { Job, Replayed } from "./host/replay.js" */
/** @import { Bytes } from "./types.js" */
/** @import { Verifier } from "./verify.js" */

/**
 * One calculation that fails outweighs any that could not be run.
 * Also gives, for each calculation that ran, the name by which its request asks for its package.
 * @param {AnswerDocument} document
 * @param {Map<string, Bytes>} artifacts
 * @param {Verifier} verifier
 */
export async function reExecute({ calculations }, artifacts, { supplied, replay, onReplay }) {
  const count = calculations.length;
  const find = (/** @type {string} */ digest) => artifacts.get(digest) ?? supplied.files.get(digest);
  /** @type {(string | null)[]} */
  const askedAs = calculations.map(() => null);
  let unknown;

  for (const [index, calculation] of calculations.entries()) {
    onReplay?.(index + 1, count);
    /** @type {Replayed} */
    let replayed;
    try {
      replayed = await replay(gather(calculation, find));
    } catch (error) {
      replayed = { problem: findingOf(error), askedAs: null };
    }
    askedAs[index] = replayed.askedAs;
    if (replayed.problem?.outcome === "failed") return { reExecuted: replayed.problem, askedAs };
    unknown ??= replayed.problem;
  }

  const same = count === 1 ? finding("replayedOne") : finding("replayedAll", { count: String(count) });
  return { reExecuted: unknown ?? same, askedAs };
}

/**
 * Collects the files that a calculation pins.
 * @param {Calculation} calculation
 * @param {(digest: string) => Bytes | undefined} find
 * @returns {Job}
 * @throws {Found} When one is missing.
 */
function gather(calculation, find) {
  const plugin = find(calculation.plugin.hash);
  if (!plugin) throw new Found("missingPlugin", { name: `${calculation.plugin.name}@${calculation.plugin.version}` });

  const packages = calculation.packages.map((pinned) =>
    filesInOrder(pinned).map(([path, digest]) => {
      const bytes = find(digest);
      if (!bytes) throw new Found("missingPackage", { name: `${pinned.name}@${pinned.version}`, file: path });
      return { path, bytes };
    }),
  );
  return { calculation, plugin, packages };
}
