// Reads the binary format of a module that the engine has already validated.
//
// It knows only the features that docs/abi.md allows, and so refuses the rest.

import { allowFeature } from "./stops.js";

/** @import { Bytes } from "../types.js" */

const VALUE_TYPES = new Map([
  [0x7f, "i32"],
  [0x7e, "i64"],
  [0x7d, "f32"],
  [0x7c, "f64"],
  [0x7b, "v128"],
  [0x70, "funcref"],
]);

/** How many indices follow each instruction with the prefix 0xfc. */
const BULK_OPERANDS = [0, 0, 0, 0, 0, 0, 0, 0, 2, 1, 2, 1, 2, 1, 2, 1, 1, 1];

export class WasmReader {
  /** @param {Bytes} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  get done() {
    return this.at >= this.bytes.length;
  }

  byte() {
    return this.bytes[this.at++];
  }

  /** An unsigned LEB128 number. It also steps over a signed one. */
  number() {
    let number = 0;
    for (let scale = 1, byte = 0x80; byte & 0x80; scale *= 128) {
      byte = this.byte();
      number += (byte & 0x7f) * scale;
    }
    return number;
  }

  /** Bytes that follow their length. */
  sized() {
    const length = this.number();
    return this.bytes.subarray(this.at, (this.at += length));
  }

  /**
   * @template T
   * @param {(reader: WasmReader) => T} item
   */
  list(item) {
    return Array.from({ length: this.number() }, () => item(this));
  }

  valueType() {
    const type = VALUE_TYPES.get(this.byte());
    allowFeature(type);
    return type;
  }

  signature() {
    allowFeature(this.byte() === 0x60);
    return { parameters: this.list(() => this.valueType()), results: this.list(() => this.valueType()) };
  }

  /** The bounds of a table, or of a memory that is neither shared nor 64-bit. */
  limits() {
    const flags = this.byte();
    allowFeature(flags <= 1);
    return { minimum: this.number(), maximum: flags ? this.number() : undefined };
  }

  /** Steps over an instruction, and gives its code: the first byte, or for a prefixed one `prefix * 256 + number`. */
  instruction() {
    const code = this.byte();
    if (code >= 0x45 && code <= 0xc4) return code; // arithmetic
    if (code >= 0x20 && code <= 0x26)
      this.number(); // locals, globals, tables
    else if (code >= 0x28 && code <= 0x3e)
      this.memoryOperand(); // loads, stores
    else if (code >= 0x3f && code <= 0x42)
      this.number(); // memory.size, memory.grow, integer constants
    else if (code >= 0x02 && code <= 0x04)
      this.blockType(); // block, loop, if
    else if ([0x0c, 0x0d, 0x10, 0x12, 0xd2].includes(code))
      this.number(); // branches, calls, ref.func
    else if (code === 0x11 || code === 0x13)
      this.skipNumbers(2); // indirect calls
    else if (code === 0x0e)
      this.skipNumbers(this.number() + 1); // br_table
    else if (code === 0x1c)
      this.list(() => this.valueType()); // typed select
    else if (code === 0x43)
      this.at += 4; // f32.const
    else if (code === 0x44)
      this.at += 8; // f64.const
    else if (code === 0xd0)
      this.valueType(); // ref.null
    else if (code === 0xfc) return 0xfc00 + this.bulkOperands(this.number());
    else if (code === 0xfd) return 0xfd00 + this.vectorOperands(this.number());
    else allowFeature([0x00, 0x01, 0x05, 0x0b, 0x0f, 0x1a, 0x1b, 0xd1].includes(code));
    return code;
  }

  blockType() {
    const first = this.bytes[this.at];
    if (first > 0x40 && first < 0x80) this.valueType();
    else this.number();
  }

  memoryOperand() {
    const alignment = this.number();
    allowFeature(alignment < 0x40);
    this.number();
  }

  /** @param {number} code */
  bulkOperands(code) {
    allowFeature(code < BULK_OPERANDS.length);
    this.skipNumbers(BULK_OPERANDS[code]);
    return code;
  }

  /** @param {number} code */
  vectorOperands(code) {
    allowFeature(code < 0x100); // Relaxed SIMD starts here.
    if (code <= 11 || (code >= 84 && code <= 93)) this.memoryOperand();
    if (code === 12 || code === 13) this.at += 16; // v128.const, shuffle
    if ((code >= 21 && code <= 34) || (code >= 84 && code <= 91)) this.at += 1; // a lane
    return code;
  }

  /** @param {number} count */
  skipNumbers(count) {
    for (let left = count; left > 0; left--) this.number();
  }
}
