// Compiles a module with a cap on its memory.
//
// A browser can only make `memory.grow` fail, and a plugin that saw it fail could give another result or trap, which
// would look like a false document. So each `memory.grow` becomes a call to an added function that ends the run instead.
// Everything is added at the end of its section, so no index moves.

const MAX_MODULE_BYTES = 64 * 2 ** 20;
const MAX_TABLE_ELEMENTS = 100_000;
const WASM_PAGE = 65_536;
const WASM_HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

const SECTION = { type: 1, import: 2, function: 3, table: 4, memory: 5, global: 6, export: 7, start: 8, code: 10 };
const SECTION_ORDER = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 10, 11];
const KIND = { function: 0, memory: 2, global: 3 };

/** The exports that are added. No compiler names one of its own with a NUL. */
const ADDED = {
  memory: "\0memory",
  start: "\0start",
  /** The pages to which the memory may grow. It is −1 once the module has asked for more. */
  allowance: "\0allowance",
};

/** @typedef {ReturnType<WasmReader["signature"]>} Signature */
/** @typedef {ReturnType<typeof compileGuarded>} Guarded */
/** @typedef {Map<number, Bytes>} Sections */

/**
 * @param {Bytes} wasm
 * @param {Record<string, string>} offered The functions that it may import from `answerd`, with their signatures.
 */
function compileGuarded(wasm, offered) {
  if (wasm.length > MAX_MODULE_BYTES) throw new Limit(`the module is over the limit of ${MAX_MODULE_BYTES} bytes`);
  demand(compareBytes(wasm.subarray(0, 8), WASM_HEADER) === 0, "this is not a core wasm module");
  if (!WebAssembly.validate(wasm)) throw new Limit("the module is not valid in this browser");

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

  addGuard(sections, { type: types.length, index: functions.length, maximum: memory.maximum });
  return {
    module: new WebAssembly.Module(writeModule(sections)),
    pages: memory.minimum,
    signatures: new Map(exported.map(({ name, index }) => [name, functions[index]])),
  };
}

/** @param {Signature} signature */
function signatureText({ parameters, results }) {
  return [...parameters, "->", ...results].join(" ");
}

/** @param {Bytes} wasm */
function readSections(wasm) {
  /** @type {Sections} */
  const sections = new Map();
  for (const reader = new WasmReader(wasm.subarray(8)); !reader.done;) sections.set(reader.byte(), reader.sized());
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

/**
 * The bounds of the one memory. Tables take memory too, so they are checked here.
 * @param {Sections} sections
 */
function readMemory(sections) {
  const tables = readSection(sections, SECTION.table, (reader) => ({ type: reader.valueType(), ...reader.limits() }));
  if (tables.length > 1 || tables.some(({ minimum }) => minimum > MAX_TABLE_ELEMENTS)) {
    throw new Limit(`the module has several tables, or one of more than ${MAX_TABLE_ELEMENTS} elements`);
  }
  const memories = readSection(sections, SECTION.memory, (reader) => reader.limits());
  demand(memories.length > 0, "the module has no memory");
  allowFeature(memories.length === 1);
  return memories[0];
}

/**
 * @param {Sections} sections
 * @param {{ type: number, index: number, maximum?: number }} guard Its place, and the memory's declared maximum.
 */
function addGuard(sections, { type, index, maximum }) {
  /** Gives the position of the new item. */
  const append = (/** @type {number} */ id, /** @type {ArrayLike<number>} */ item) => {
    const reader = sectionReader(sections, id);
    const count = reader.number();
    sections.set(id, joinBytes([leb128(count + 1), reader.bytes.subarray(reader.at), item]));
    return count;
  };
  /** @type {(name: string, kind: number, index: number) => number} */
  const addExport = (name, kind, index) => append(SECTION.export, [...sized(utf8(name)), kind, ...leb128(index)]);

  const bodies = readSection(sections, SECTION.code, (reader) => sized(redirectGrowth(reader.sized(), index)));
  sections.set(SECTION.code, joinBytes([leb128(bodies.length), ...bodies]));

  const allowance = append(SECTION.global, [0x7f, 1, 0x41, 0, 0x0b]); // (global (mut i32) (i32.const 0))
  append(SECTION.type, [0x60, 1, 0x7f, 1, 0x7f]); // (func (param i32) (result i32))
  append(SECTION.function, leb128(type));
  append(SECTION.code, sized(guardBody(allowance, maximum)));
  addExport(ADDED.allowance, KIND.global, allowance);
  addExport(ADDED.memory, KIND.memory, 0);
  // The start function must wait until the host holds the memory and has set the allowance.
  if (sections.has(SECTION.start))
    addExport(ADDED.start, KIND.function, sectionReader(sections, SECTION.start).number());
  sections.delete(SECTION.start);
}

/**
 * @param {Bytes} body
 * @param {number} guard
 */
function redirectGrowth(body, guard) {
  const reader = new WasmReader(body);
  reader.list(() => [reader.number(), reader.valueType()]);
  const parts = [];
  let copied = 0;
  while (!reader.done) {
    const start = reader.at;
    if (reader.instruction() !== MEMORY_GROW) continue;
    parts.push(body.subarray(copied, start), [0x10, ...leb128(guard)]);
    copied = reader.at;
  }
  return joinBytes([...parts, body.subarray(copied)]);
}

/**
 * Takes the pages to add, as `memory.grow` does.
 * @param {number} allowance
 * @param {number | undefined} maximum
 */
function guardBody(allowance, maximum) {
  const exceeds = (/** @type {number[]} */ pages) => [0x20, 0, ...pages, 0x3f, 0, 0x6b, 0x4b]; // more > pages − size
  const when = (/** @type {number[]} */ ...action) => [0x04, 0x40, ...action, 0x0b];
  const minusOne = [0x41, 0x7f];
  const stop = [...minusOne, 0x24, ...leb128(allowance), 0x00]; // allowance = −1; unreachable
  return [
    0, // no locals
    // Past the module's own maximum, the answer is −1 on every host.
    ...(maximum === undefined ? [] : [...exceeds([0x41, ...leb128(maximum, 0x40)]), ...when(...minusOne, 0x0f)]),
    ...exceeds([0x23, ...leb128(allowance)]),
    ...when(...stop),
    ...[0x20, 0, MEMORY_GROW, 0, 0x22, 0, ...minusOne, 0x46], // the browser itself has no more to give
    ...when(...stop),
    ...[0x20, 0, 0x0b],
  ];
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

/**
 * @param {number} number Not negative.
 * @param {number} bound What the last byte stays below: 0x40 where the number is read as signed.
 * @returns {number[]}
 */
function leb128(number, bound = 0x80) {
  return number < bound ? [number] : [(number & 0x7f) | 0x80, ...leb128(number >>> 7, bound)];
}
