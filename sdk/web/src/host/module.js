// Compiles a module with its guards. Everything is added at the end of its section, so no index moves.

import { compareBytes, joinBytes, lossyText, utf8 } from "../formats/bytes.js";
import { demand } from "../formats/invalid.js";
import { GUARDS, MAX_TABLE_ELEMENTS, leb128 } from "./guards.js";
import { Limit, allowFeature } from "./stops.js";
import { WasmReader } from "./wasm-reader.js";

/** @import { Bytes } from "../types.js" */
/** @import { Guard } from "./guards.js" */

const MAX_MODULE_BYTES = 64 * 2 ** 20;
/** A 32-bit memory that declares no maximum has this one. */
const MAX_PAGES = 65_536;
const WASM_HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

const SECTION = { type: 1, import: 2, function: 3, table: 4, memory: 5, global: 6, export: 7, start: 8, code: 10 };
const SECTION_ORDER = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 10, 11];
const KIND = { function: 0, memory: 2, global: 3 };

/** The exports that are added. No compiler names one of its own with a NUL. */
export const ADDED = { memory: "\0memory", start: "\0start", allowance: "\0allowance", stopped: "\0stopped" };

/** These instructions change what is neither memory nor a global: `table.set`, `data.drop`, and from `table.init` on. */
const OTHER_STATE = new Set([0x26, 0xfc09, 0xfc0c, 0xfc0d, 0xfc0e, 0xfc0f, 0xfc11]);
const END = 0x0b;

/** @typedef {ReturnType<WasmReader["signature"]>} Signature */
/** @typedef {ReturnType<typeof compileGuarded>} Guarded */
/** @typedef {Map<number, Bytes>} Sections */

/**
 * @param {Bytes} wasm
 * @param {Record<string, string>} offered The functions that it may import from `answerd`, with their signatures.
 */
export function compileGuarded(wasm, offered) {
  if (wasm.length > MAX_MODULE_BYTES) throw new Limit(`the module is over the limit of ${MAX_MODULE_BYTES} bytes`);
  demand(compareBytes(wasm.subarray(0, 8), WASM_HEADER) === 0, "this is not a core wasm module");
  if (!WebAssembly.validate(wasm)) throw new Limit("the module is not valid here");

  const sections = readSections(wasm);
  const types = readSection(sections, SECTION.type, (reader) => reader.signature());
  const functions = [
    ...readSection(sections, SECTION.import, (reader) => readImport(reader, types, offered)),
    ...readSection(sections, SECTION.function, (reader) => types[reader.number()]),
  ];
  const exported = readSection(sections, SECTION.export, (reader) => {
    return { name: lossyText(reader.sized()), kind: reader.byte(), index: reader.number() };
  }).filter(({ name, kind }) => kind === KIND.function && !name.startsWith("\0"));
  const memory = readMemory(sections);
  const table = readTable(sections);

  const globals = readSection(sections, SECTION.global, readGlobal);

  const maxima = { pages: memory.maximum ?? MAX_PAGES, elements: table?.maximum };
  const { changesOtherState } = addGuards(sections, functions.length, maxima);
  const canSnapshot = !changesOtherState && globals.every(({ type, isMutable }) => !isMutable || /^[if]\d/.test(type));
  const exportGlobal = (/** @type {number} */ index) => addExport(sections, `\0global${index}`, KIND.global, index);
  const names = canSnapshot ? globals.flatMap(({ isMutable }, index) => (isMutable ? exportGlobal(index) : [])) : null;
  return {
    module: new WebAssembly.Module(writeModule(sections)),
    pages: memory.minimum,
    /** The exports of its mutable globals. Null unless those and its memory are all its state. */
    globals: names,
    signatures: new Map(exported.map(({ name, index }) => [name, functions[index]])),
  };
}

/** @param {Signature} signature */
export function signatureText({ parameters, results }) {
  return [...parameters, "->", ...results].join(" ");
}

/** @param {Bytes} wasm */
function readSections(wasm) {
  /** @type {Sections} */
  const sections = new Map();
  const reader = new WasmReader(wasm.subarray(8));
  while (!reader.done) sections.set(reader.byte(), reader.sized());
  allowFeature([...sections.keys()].every((id) => id === 0 || SECTION_ORDER.includes(id)));
  return sections;
}

/**
 * @template T
 * @param {Sections} sections
 * @param {number} id
 * @param {(reader: WasmReader) => T} item
 */
function readSection(sections, id, item) {
  return sectionReader(sections, id).list(item);
}

/**
 * An absent section reads as an empty list.
 * @param {Sections} sections
 * @param {number} id
 */
function sectionReader(sections, id) {
  return new WasmReader(sections.get(id) ?? Uint8Array.of(0));
}

/**
 * @param {WasmReader} reader
 * @param {Signature[]} types
 * @param {Record<string, string>} offered
 */
function readImport(reader, types, offered) {
  const [module, name] = [lossyText(reader.sized()), lossyText(reader.sized())];
  const signature = reader.byte() === KIND.function && types[reader.number()];
  demand(
    module === "answerd" && signature && offered[name] === signatureText(signature),
    `the module imports ${JSON.stringify(`${module}::${name}`)}, which the sandbox does not offer`,
  );
  return signature;
}

/** @param {WasmReader} reader */
function readGlobal(reader) {
  const global = { type: reader.valueType(), isMutable: reader.byte() === 1 };
  while (reader.instruction() !== END);
  return global;
}

/** @param {Sections} sections */
function readMemory(sections) {
  const memories = readSection(sections, SECTION.memory, (reader) => reader.limits());
  demand(memories.length > 0, "the module has no memory");
  allowFeature(memories.length === 1);
  return memories[0];
}

/** @param {Sections} sections */
function readTable(sections) {
  const tables = readSection(sections, SECTION.table, (reader) => ({ type: reader.valueType(), ...reader.limits() }));
  if (tables.length > 1 || tables.some(({ minimum }) => minimum > MAX_TABLE_ELEMENTS)) {
    throw new Limit(`a module may have one table, of at most ${MAX_TABLE_ELEMENTS} elements`);
  }
  return tables.at(0);
}

/**
 * @param {Sections} sections
 * @param {number} functions How many the module has, and so the index of the first guard.
 * @param {{ pages: number, elements: number | undefined }} maxima
 */
function addGuards(sections, functions, maxima) {
  // Only the guards that are called are added, since the others may need features that the module does without.
  /** @type {Guard[]} */
  const used = [];
  const indexOf = (/** @type {Guard} */ guard) =>
    functions + (used.includes(guard) ? used.indexOf(guard) : used.push(guard) - 1);
  const met = new Set();
  const bodies = readSection(sections, SECTION.code, (reader) => sized(withGuardCalls(reader.sized(), indexOf, met)));
  sections.set(SECTION.code, joinBytes([leb128(bodies.length), ...bodies]));

  const MUTABLE_ZERO = [0x7f, 1, 0x41, 0, 0x0b];
  const allowance = append(sections, SECTION.global, MUTABLE_ZERO);
  const stopped = append(sections, SECTION.global, MUTABLE_ZERO);
  for (const { parameters, result, instructions } of used) {
    const type = append(sections, SECTION.type, [0x60, parameters.length, ...parameters, 1, result]);
    append(sections, SECTION.function, leb128(type));
    append(sections, SECTION.code, sized([0, ...instructions({ allowance, stopped, ...maxima }), 0x0b]));
  }

  addExport(sections, ADDED.allowance, KIND.global, allowance);
  addExport(sections, ADDED.stopped, KIND.global, stopped);
  addExport(sections, ADDED.memory, KIND.memory, 0);
  // The start function must wait until the host holds the memory and has set the allowance.
  if (sections.has(SECTION.start)) {
    addExport(sections, ADDED.start, KIND.function, sectionReader(sections, SECTION.start).number());
    sections.delete(SECTION.start);
  }
  return { changesOtherState: met.size > 0 };
}

/**
 * Gives the position of the new item.
 * @param {Sections} sections
 * @param {number} id
 * @param {ArrayLike<number>} item
 */
function append(sections, id, item) {
  const reader = sectionReader(sections, id);
  const count = reader.number();
  sections.set(id, joinBytes([leb128(count + 1), reader.bytes.subarray(reader.at), item]));
  return count;
}

/**
 * Gives the name back.
 * @param {Sections} sections
 * @param {string} name
 * @param {number} kind
 * @param {number} index
 */
function addExport(sections, name, kind, index) {
  append(sections, SECTION.export, [...sized(utf8(name)), kind, ...leb128(index)]);
  return name;
}

/**
 * @param {Bytes} body
 * @param {(guard: Guard) => number} indexOf
 * @param {Set<number>} met Collects the instructions that change other state.
 */
function withGuardCalls(body, indexOf, met) {
  const reader = new WasmReader(body);
  reader.list(() => [reader.number(), reader.valueType()]);
  const parts = [];
  let copied = 0;
  while (!reader.done) {
    const start = reader.at;
    const instruction = reader.instruction();
    if (OTHER_STATE.has(instruction)) met.add(instruction);
    const guard = GUARDS.get(instruction);
    if (!guard) continue;
    parts.push(body.subarray(copied, guard.replaces ? start : reader.at), [0x10, ...leb128(indexOf(guard))]);
    copied = reader.at;
  }
  return joinBytes([...parts, body.subarray(copied)]);
}

/** @param {Sections} sections */
function writeModule(sections) {
  const parts = SECTION_ORDER.flatMap((id) => {
    const section = sections.get(id);
    return section ? [[id], sized(section)] : [];
  });
  return joinBytes([WASM_HEADER, ...parts]);
}

/** @param {ArrayLike<number>} bytes */
function sized(bytes) {
  return joinBytes([leb128(bytes.length), bytes]);
}
