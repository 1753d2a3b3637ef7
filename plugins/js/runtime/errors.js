// What becomes of an error: a refusal of the request, or a failure of the package, with the author's file and line.

import { originalPlace } from "./source-map.js";

/** The engine throws these for mistakes in code. An author throws others to refuse an input. */
const MISTAKES = ["TypeError", "ReferenceError", "SyntaxError", "InternalError"];

/** A refusal that the runtime makes itself. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {string} path The field of the request.
   * @param {[given: string, known: string[]]} [among]
   */
  constructor(message, path, among) {
    super(message);
    this.path = path;
    this.among = among;
  }
}

/** What no input would put right. */
export class Failure extends Error {}

/** @param {any} error Anything can be thrown. */
export function outcomeOf(error) {
  const place = placeOf(String(error?.stack ?? ""));
  const message = String(error?.message ?? error)
    .toWellFormed()
    .replace(/\s*\n\s*/g, " ");
  if (error instanceof Failure || MISTAKES.includes(error?.name) || message === "Maximum call stack size exceeded") {
    const kind = error instanceof Failure ? "" : `${error.name}: `;
    return { failed: `${place ? `${place}: ` : ""}${kind}${message}` };
  }

  const field = typeof error?.field === "string" ? `input.${error.field}` : undefined;
  const path = error instanceof Refusal ? error.path : field;
  // A message about one field is for the person who fills that in.
  const isForAPerson = field || path?.startsWith("situation");
  return {
    refused: { message: place && !isForAPerson ? `${message} (${place})` : message, path, among: error?.among },
  };
}

/**
 * The innermost frame of the author's own, or else of a dependency.
 * @param {string} stack
 */
function placeOf(stack) {
  const frames = stack.split("\n").map((frame) => /^\s*at (?:.*? \()?(.+):(\d+):(\d+)\)?$/.exec(frame));
  const places = frames.flatMap((frame) =>
    frame && __answerd.has(frame[1]) ? [originalPlace(frame[1], Number(frame[2]), Number(frame[3]))] : [],
  );
  return places.find((place) => !place.includes("node_modules/")) ?? places.at(0);
}
