// One fresh instance of a plugin with its libraries, and the functions that it imports. See docs/abi.md.

import { lossyText, utf8 } from "../formats/bytes.js";
import { demand } from "../formats/invalid.js";
import { parseJson } from "../formats/json.js";
import { MAX_TABLE_ELEMENTS, STOPPED } from "./guards.js";
import { ADDED, signatureText } from "./module.js";
import { Limit } from "./stops.js";

/** @import { Bytes } from "../types.js" */
/** @import { Guarded } from "./module.js" */

const WASM_PAGE = 65_536;
const MAX_MEMORY_BYTES = 256 * 2 ** 20;
const MAX_OUTPUT_BYTES = 32 * 2 ** 20;
const MAX_OUTPUT_DEPTH = 100;
const MAX_LIBRARIES = 2;
const OUT_OF_MEMORY = `the plugin needs more than its ${MAX_MEMORY_BYTES} bytes of memory`;

export const HOST_SIGNATURES = {
  input: "i32 ->",
  output: "i32 i32 ->",
  fail: "i32 i32 ->",
  file_read: "i32 i32 ->",
  library_open: "i32 -> i32",
  library_call: "i32 i32 i32 i32 i32 -> i64",
  library_write: "i32 i32 i32 i32 ->",
  library_read: "i32 i32 i32 i32 ->",
};

/**
 * @typedef {(name: string) => void} OnStep Told when a step begins, so that it can be given its own time.
 * @typedef {{ code: Guarded, bytes: Bytes, globals: unknown[] }[]} Snapshot
 */

/**
 * @typedef {object} Live
 * @property {Guarded} code
 * @property {WebAssembly.Exports} exports
 * @property {WebAssembly.Memory} memory
 * @property {WebAssembly.Global} allowance
 * @property {WebAssembly.Global} stopped
 */

export class Session {
  /** @type {Live[]} The plugin, then its libraries: a library's handle is its place here. */
  instances = [];
  input = new Uint8Array();
  /** @type {Bytes | null} */
  output = null;
  loading = false;

  /**
   * @param {Guarded} plugin
   * @param {Bytes[]} files
   * @param {(wasm: Bytes) => Guarded} compileLibrary
   * @param {OnStep} [onStep]
   */
  constructor(plugin, files, compileLibrary, onStep) {
    this.onStep = onStep;
    this.files = files;
    this.compileLibrary = compileLibrary;
    this.start(plugin, { answerd: this.imports() });
  }

  /**
   * Calls one of the plugin's steps, and gives what it passed to `output`.
   * @param {"answerd_describe" | "answerd_load" | "answerd_forms" | "answerd_run"} name
   * @param {string} input
   */
  step(name, input) {
    const [plugin] = this.instances;
    const signature = plugin.code.signatures.get(name);
    demand(signature && signatureText(signature) === "i32 ->", `the module does not export ${name}`);
    this.onStep?.(name);
    this.input = utf8(input);
    this.loading = name === "answerd_load";
    this.enter(plugin, name, [this.input.length]);
    const { output } = this;
    this.output = null;
    demand(output, `${name} returned without calling output`);
    return parseJson(output, MAX_OUTPUT_DEPTH);
  }

  /**
   * Null when some instance has state that it cannot hold.
   * @returns {Snapshot | null}
   */
  snapshot() {
    if (this.instances.some(({ code }) => code.globals === null)) return null;
    return this.instances.map((live) => {
      const globals = globalsOf(live).map((global) => global.value);
      return { code: live.code, bytes: new Uint8Array(live.memory.buffer).slice(), globals };
    });
  }

  /**
   * Makes a fresh session what another of the same plugin and files was.
   * @param {Snapshot} snapshot
   */
  restore(snapshot) {
    for (const [index, { code, bytes, globals }] of snapshot.entries()) {
      if (index > 0) this.start(code, {});
      const live = this.instances[index];
      live.memory.grow((bytes.length - live.memory.buffer.byteLength) / WASM_PAGE);
      new Uint8Array(live.memory.buffer).set(bytes);
      globalsOf(live).forEach((global, at) => (global.value = globals[at]));
    }
  }

  /**
   * @param {Guarded} code
   * @param {WebAssembly.Imports} imports
   */
  start(code, imports) {
    if (code.pages > this.freePages()) throw new Limit(OUT_OF_MEMORY);
    const { exports } = new WebAssembly.Instance(code.module, imports);
    const memory = /** @type {WebAssembly.Memory} */ (exports[ADDED.memory]);
    const allowance = /** @type {WebAssembly.Global} */ (exports[ADDED.allowance]);
    const stopped = /** @type {WebAssembly.Global} */ (exports[ADDED.stopped]);
    const live = { code, exports, memory, allowance, stopped };
    this.instances.push(live);
    if (ADDED.start in exports) this.enter(live, ADDED.start, []);
    this.shareMemory();
  }

  /**
   * @param {Live} live
   * @param {string} name
   * @param {(number | bigint)[]} values
   * @returns {number | bigint | undefined}
   */
  enter({ exports, stopped }, name, values) {
    this.shareMemory();
    let result;
    try {
      result = /** @type {Function} */ (exports[name])(...values);
    } catch (error) {
      throw guardsError(stopped.value) ?? error;
    }
    this.shareMemory();
    return result;
  }

  /** Lets each instance take all that is free. Only one runs at a time, and this is called at every change. */
  shareMemory() {
    const free = this.freePages();
    for (const { memory, allowance } of this.instances) allowance.value = memory.buffer.byteLength / WASM_PAGE + free;
  }

  freePages() {
    return this.instances.reduce((free, { memory }) => free - memory.buffer.byteLength, MAX_MEMORY_BYTES) / WASM_PAGE;
  }

  imports() {
    /** @type {(start: number, length: number) => Bytes} */
    const own = (start, length) => memoryRange(this.instances[0], start, length);
    /** @type {Record<keyof HOST_SIGNATURES, (...values: number[]) => unknown>} */
    const functions = {
      input: (to) => own(to, this.input.length).set(this.input),
      output: (from, length) => {
        const reply = own(from, length);
        if (length > MAX_OUTPUT_BYTES) throw new Limit(`the plugin's output is over ${MAX_OUTPUT_BYTES} bytes`);
        this.output = reply.slice();
      },
      fail: (from, length) => demand(false, lossyText(own(from, Math.min(length, 500)))),
      file_read: (number, to) => own(to, this.file(number).length).set(this.file(number)),
      library_open: (number) => this.openLibrary(number),
      library_call: (handle, name, length, values, count) =>
        this.callLibrary(this.library(handle), lossyText(own(name, length)), own(values, count * 8)),
      library_write: (handle, address, from, length) =>
        memoryRange(this.library(handle), address, length).set(own(from, length)),
      library_read: (handle, address, to, length) =>
        own(to, length).set(memoryRange(this.library(handle), address, length)),
    };
    // JavaScript receives an i32 as signed.
    const unsigned = Object.entries(functions).map(([name, call]) => [
      name,
      (/** @type {number[]} */ ...values) => call(...values.map((value) => value >>> 0)),
    ]);
    return Object.fromEntries(unsigned);
  }

  /** @param {number} number */
  openLibrary(number) {
    const handle = this.instances.length;
    demand(
      this.loading && handle <= MAX_LIBRARIES,
      `a plugin may open ${MAX_LIBRARIES} libraries, and only while loading`,
    );
    this.start(this.compileLibrary(this.file(number)), {});
    return handle;
  }

  /**
   * @param {Live} library
   * @param {string} name
   * @param {Bytes} packed The arguments, eight bytes each.
   */
  callLibrary(library, name, packed) {
    const signature = library.code.signatures.get(name);
    const count = packed.length / 8;
    demand(
      signature?.parameters.length === count && /^(i\d\d )*->( i\d\d)?$/.test(signatureText(signature)),
      `the library exports no ${name} with ${count} integer parameters and at most one result`,
    );
    const view = new DataView(packed.buffer, packed.byteOffset);
    const values = signature.parameters.map((type, index) =>
      type === "i32" ? view.getInt32(index * 8, true) : view.getBigInt64(index * 8, true),
    );
    const result = this.enter(library, name, values) ?? 0;
    return typeof result === "bigint" ? result : BigInt(result >>> 0);
  }

  /** @param {number} handle */
  library(handle) {
    demand(handle > 0 && handle < this.instances.length, `no library has the handle ${handle}`);
    return this.instances[handle];
  }

  /** @param {number} number */
  file(number) {
    demand(number < this.files.length, `there is no file ${number}`);
    return this.files[number];
  }
}

/**
 * @param {Live} live
 * @param {number} start
 * @param {number} length
 */
function memoryRange({ memory }, start, length) {
  const { buffer } = memory;
  demand(start + length <= buffer.byteLength, `the plugin passed ${length} bytes at ${start}, outside its memory`);
  return new Uint8Array(buffer, start, length);
}

/** @param {Live} live */
function globalsOf({ code, exports }) {
  return (code.globals ?? []).map((name) => /** @type {WebAssembly.Global} */ (exports[name]));
}

/**
 * Why a guard ended the run, if one did.
 * @param {number} stopped
 */
function guardsError(stopped) {
  switch (stopped) {
    case STOPPED.memoryLimit:
      return new Limit(OUT_OF_MEMORY);
    case STOPPED.tableLimit:
      return new Limit(`the plugin grew a table past ${MAX_TABLE_ELEMENTS} elements`);
    case STOPPED.host:
      return new RangeError("this device could not give the plugin the memory that it asked for");
    default:
      return null;
  }
}
