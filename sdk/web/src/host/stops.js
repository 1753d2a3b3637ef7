// The ways in which a run can stop that say nothing about the document.

/** A run reached one of this verifier's limits. */
export class Limit extends Error {}

/**
 * @param {unknown} isAllowed
 * @returns {asserts isAllowed}
 */
export function allowFeature(isAllowed) {
  if (!isAllowed) throw new Limit("the module uses a WebAssembly feature that plugins may not use");
}
