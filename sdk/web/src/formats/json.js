// JSON with one meaning: a strict reader, and the canonical writer of RFC 8785.

import { Invalid, demand } from "./invalid.js";

/** @import { Bytes, Json } from "../types.js" */

const MAX_DEPTH = 120;

/** A common JSON library takes an object whose keys start with this one for the JSON in its text. */
const RESERVED_KEY = "$serde_json::private::RawValue";

/**
 * Reads JSON, refusing repeated keys, unpaired surrogates and numbers beyond ±(2^53−1).
 * @param {Bytes} bytes
 * @returns {Json}
 */
export function parseJson(bytes, maxDepth = MAX_DEPTH) {
  let text, value;
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    value = JSON.parse(text);
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof TypeError) throw new Invalid("it is not JSON in UTF-8");
    throw error;
  }
  refuseAmbiguity(text, maxDepth);
  return value;
}

/**
 * Looks at what JSON.parse passes over in silence.
 * @param {string} text Well-formed JSON.
 * @param {number} maxDepth
 */
function refuseAmbiguity(text, maxDepth) {
  const tokens = /["{}[\]:]|-?\d[\d.eE+-]*/g;
  /** @type {Set<string>[]} The keys seen at each open level. */
  const levels = [];
  let lastString = "";
  for (let match; (match = tokens.exec(text));) {
    const [token] = match;
    if (token === '"') {
      let end = tokens.lastIndex;
      while (text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
      tokens.lastIndex = end + 1;
      lastString = JSON.parse(text.slice(match.index, end + 1));
      demand(!/\p{Surrogate}/u.test(lastString), "a string holds an unpaired surrogate");
    } else if (token === ":") {
      const keys = levels[levels.length - 1];
      if (keys.has(lastString)) throw new Invalid(`the key ${JSON.stringify(lastString)} is repeated`);
      keys.add(lastString);
    } else if (token === "{" || token === "[") {
      demand(levels.push(new Set()) <= maxDepth, `the JSON is nested more than ${maxDepth} levels deep`);
    } else if (token === "}" || token === "]") {
      const keys = levels.pop();
      const isMisread = keys?.has(RESERVED_KEY) && [...keys].every((key) => key >= RESERVED_KEY);
      demand(!isMisread, `the key "${RESERVED_KEY}" is reserved`);
    } else {
      demand(Math.abs(Number(token)) <= Number.MAX_SAFE_INTEGER, `the number ${token} is beyond ±(2^53−1)`);
    }
  }
}

/**
 * @param {unknown} value
 * @returns {string}
 */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join(",")}}`;
}

/**
 * Follows a JSON Pointer (RFC 6901).
 * @param {unknown} value
 * @param {string} pointer
 */
export function valueAt(value, pointer) {
  const [root, ...steps] = pointer.split("/");
  if (root !== "") return undefined;
  return steps.reduce((parent, step) => {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    if (Array.isArray(parent)) return /^(0|[1-9]\d*)$/.test(key) ? parent[Number(key)] : undefined;
    return isObject(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
  }, value);
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
