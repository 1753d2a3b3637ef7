// The error for bytes that are not what they claim to be.

/** Something that a stranger sent is not what it should be. */
export class Invalid extends Error {}

/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
export function demand(condition, problem) {
  if (!condition) throw new Invalid(problem);
}

/**
 * Gives the message of an Invalid. Any other error is the host's or ours and proves nothing, so it is thrown on.
 * @param {unknown} error
 */
export function problemOf(error) {
  if (error instanceof Invalid) return error.message;
  throw error;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
