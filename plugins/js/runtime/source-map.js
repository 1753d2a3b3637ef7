// From a place in a bundler's output back to the author's file, by the source map beside it (ECMA-426).

import { joinPath } from "./resolve.js";

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/**
 * As `file:line:column`. Lines and columns count from 1.
 * @param {string} file
 * @param {number} line
 * @param {number} column
 */
export function originalPlace(file, line, column) {
  const own = `${file}:${line}:${column}`;
  const { mappings, sources } = mapOf(file);
  if (typeof mappings !== "string" || !Array.isArray(sources)) return own;

  // Each number is the difference from the one before it. Only the column starts anew on each line.
  const now = [0, 0, 0, 0];
  let found = null;
  for (const [index, segments] of mappings.split(";", line).entries()) {
    now[0] = 0;
    for (const segment of segments.split(",")) {
      const steps = numbersOf(segment).slice(0, 4);
      steps.forEach((step, at) => (now[at] += step));
      if (index === line - 1 && steps.length === 4 && (now[0] < column || !found)) found = [...now];
    }
  }
  return found ? `${joinPath(file, `../${sources[found[1]]}`)}:${found[2] + 1}:${found[3] + 1}` : own;
}

/**
 * Empty without one. A damaged map must not hide the error that is being placed.
 * @param {string} file
 */
function mapOf(file) {
  try {
    return { ...JSON.parse(__answerd.read(`${file}.map`)) };
  } catch {
    return {};
  }
}

/**
 * Each digit has five bits of a number, and a sixth that says whether more follow. A number's lowest bit is its sign.
 * @param {string} segment
 */
function numbersOf(segment) {
  const numbers = [];
  let number = 0;
  let shift = 0;
  for (const letter of segment) {
    const digit = DIGITS.indexOf(letter);
    number |= (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    numbers.push(number & 1 ? -(number >>> 1) : number >>> 1);
    number = shift = 0;
  }
  return numbers;
}
