// The functions that are added to a module, so that it behaves on any engine as it does in the daemon.
//
// An engine can only make `memory.grow` or `table.grow` fail, and it chooses the bits of a NaN. A plugin that saw either
// could give another result, which would look like a false document. So growth goes through a function that ends the
// run instead of failing, and each operation that can make a NaN is followed by one that makes it canonical.

export const MAX_TABLE_ELEMENTS = 100_000;

/** What a guard writes to the `stopped` global before it traps. */
export const STOPPED = { memoryLimit: 1, tableLimit: 2, host: 3 };

const [I32, F32, F64, V128, FUNCREF] = [0x7f, 0x7d, 0x7c, 0x7b, 0x70];
const MEMORY_GROW = 0x40;
const TABLE_GROW = 0xfc0f;
const MINUS_ONE = [0x41, 0x7f];
const F32_NAN = [0x00, 0x00, 0xc0, 0x7f];
const F64_NAN = [0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0xf8, 0x7f];

/**
 * What the guards need to know of a module.
 * @typedef {object} Bounds
 * @property {number} allowance The global that holds the pages to which the memory may grow.
 * @property {number} stopped The global that says why a guard trapped.
 * @property {number} pages The memory's own maximum.
 * @property {number | undefined} elements The table's own maximum.
 */

/**
 * @typedef {object} Guard
 * @property {boolean} replaces Whether its call takes the instruction's place, or follows it.
 * @property {number[]} parameters
 * @property {number} result
 * @property {(bounds: Bounds) => number[]} instructions
 */

/** @type {Guard} Takes the pages to add. */
const memoryGrowth = {
  replaces: true,
  parameters: [I32],
  result: I32,
  instructions: ({ allowance, stopped, pages }) => {
    const exceeds = (/** @type {number[]} */ bound) => [0x20, 0, ...bound, 0x3f, 0, 0x6b, 0x4b]; // more > bound − size
    return [
      // Past the module's own maximum, the answer is −1 on every host.
      ...when(exceeds(constant(pages)), [...MINUS_ONE, 0x0f]),
      ...when(exceeds([0x23, ...leb128(allowance)]), stop(stopped, STOPPED.memoryLimit)),
      ...when([0x20, 0, MEMORY_GROW, 0, 0x22, 0, ...MINUS_ONE, 0x46], stop(stopped, STOPPED.host)),
      ...[0x20, 0],
    ];
  },
};

/** @type {Guard} Takes the value to fill in, and the elements to add. */
const tableGrowth = {
  replaces: true,
  parameters: [FUNCREF, I32],
  result: I32,
  instructions: ({ stopped, elements = MAX_TABLE_ELEMENTS }) => {
    const exceeds = (/** @type {number} */ bound) => [0x20, 1, ...constant(bound), 0xfc, 0x10, 0, 0x6b, 0x4b];
    return [
      ...when(exceeds(MAX_TABLE_ELEMENTS), stop(stopped, STOPPED.tableLimit)),
      ...when(exceeds(Math.min(elements, MAX_TABLE_ELEMENTS)), [...MINUS_ONE, 0x0f]),
      ...when([0x20, 0, 0x20, 1, 0xfc, 0x0f, 0, 0x22, 1, ...MINUS_ONE, 0x46], stop(stopped, STOPPED.host)),
      ...[0x20, 1],
    ];
  },
};

/** @type {Map<number, Guard>} By the code of the instruction, as `WasmReader.instruction` gives it. */
export const GUARDS = new Map([
  [MEMORY_GROW, memoryGrowth],
  [TABLE_GROW, tableGrowth],
  // Rounding, the square root, arithmetic, min, max and conversion between widths: scalar, and then in lanes.
  ...nanGuards(F32, [0x43, ...F32_NAN], [0x5b, 0x1b], [...range(0x8d, 0x97), 0xb6]),
  ...nanGuards(F64, [0x44, ...F64_NAN], [0x61, 0x1b], [...range(0x9b, 0xa5), 0xbb]),
  ...nanGuards(
    V128,
    [0xfd, 0x0c, ...F32_NAN, ...F32_NAN, ...F32_NAN, ...F32_NAN],
    [0xfd, 0x41, 0xfd, 0x52],
    [0xfd5e, ...range(0xfd67, 0xfd6a), ...range(0xfde3, 0xfde9)],
  ),
  ...nanGuards(
    V128,
    [0xfd, 0x0c, ...F64_NAN, ...F64_NAN],
    [0xfd, 0x47, 0xfd, 0x52],
    [0xfd5f, 0xfd74, 0xfd75, 0xfd7a, 0xfd94, ...range(0xfdef, 0xfdf5)],
  ),
]);

/**
 * @param {number} number Not negative.
 * @param {number} bound What the last byte stays below: 0x40 where the number is read as signed.
 * @returns {number[]}
 */
export function leb128(number, bound = 0x80) {
  return number < bound ? [number] : [(number & 0x7f) | 0x80, ...leb128(number >>> 7, bound)];
}

/**
 * One guard for these instructions, which gives `value == value ? value : nan`.
 * @param {number} type
 * @param {number[]} nan The instruction that gives the canonical NaN.
 * @param {number[]} compareAndSelect
 * @param {number[]} codes
 * @returns {[number, Guard][]}
 */
function nanGuards(type, nan, compareAndSelect, codes) {
  const instructions = () => [0x20, 0, ...nan, 0x20, 0, 0x20, 0, ...compareAndSelect];
  const guard = { replaces: false, parameters: [type], result: type, instructions };
  return codes.map((code) => [code, guard]);
}

/**
 * @param {number[]} condition
 * @param {number[]} action
 */
function when(condition, action) {
  return [...condition, 0x04, 0x40, ...action, 0x0b];
}

/**
 * @param {number} global
 * @param {number} why
 */
function stop(global, why) {
  return [...constant(why), 0x24, ...leb128(global), 0x00];
}

/** @param {number} number */
function constant(number) {
  return [0x41, ...leb128(number, 0x40)];
}

/**
 * @param {number} first
 * @param {number} last
 */
function range(first, last) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}
