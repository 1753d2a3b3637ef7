// Running calculations again: what contradicts a document, what says nothing about it, and whose code it is.

import { bundleFiles, bundleOf, calculation, document } from "./answers.js";
import { zip } from "./zip.js";

const GENUINE = "genuine notAsked";
const FALSE = "false contradicted";
const LIMIT = "unchecked overLimit";

const one = (options) => ({ bundle: bundleOf(options) });
const CREDITS = { author: "<i>A shop</i>", license: "MIT", source: "" };
const inFormat2 = (options) => ({ bundle: zip(bundleFiles(document([calculation(options)], { formatVersion: 2 }))) });
const gives = (expression, value, type = "i32") =>
  `(call $require (${type}.eq ${expression} (${type}.const ${value})))`;
const growMemory = (pages) => `(memory.grow (i32.const ${pages}))`;
const growTable = (elements) => `(table.grow 0 (ref.null func) (i32.const ${elements}))`;
const RECURSES = { run: "(call $run (i32.const 0))" };

// The zero is loaded from memory, so that no compiler folds the division.
const ZERO = "(i32.const 900)";
const NANS = [
  gives(`(i32.reinterpret_f32 (f32.div (f32.load ${ZERO}) (f32.load ${ZERO})))`, 0x7fc00000),
  gives(`(i64.reinterpret_f64 (f64.sqrt (f64.sub (f64.load ${ZERO}) (f64.const 1))))`, "0x7ff8000000000000", "i64"),
  gives(
    `(i32.reinterpret_f32 (f32.demote_f64 (f64.copysign (f64.const nan:0xfffff00000000) (f64.load ${ZERO}))))`,
    0x7fc00000,
  ),
  gives(`(i32x4.extract_lane 3 (f32x4.div (v128.load ${ZERO}) (v128.load ${ZERO})))`, 0x7fc00000),
  gives(`(i64x2.extract_lane 1 (f64x2.div (v128.load ${ZERO}) (v128.load ${ZERO})))`, "0x7ff8000000000000", "i64"),
  gives(`(i32.trunc_f32_s (f32.add (f32.load ${ZERO}) (f32.const 5)))`, 5),
].join("\n");

const TERMS = { name: "terms", dependencies: ["base"] };
const relabel = (index, label) => (said) => ({
  packages: said.packages.with(index, { ...said.packages[index], ...label }),
});

const unshared = document([calculation({ packages: [{ name: "terms" }] })]);
const [plugin, terms] = unshared.artifacts;
const bare = zip(bundleFiles({ ...unshared, artifacts: [] }));

export default {
  "false-result": ["false differs", one({ claims: { result: { due: false } } })],
  "false-view": [
    "false differs",
    one({ claims: { view: { blocks: [{ type: "verdict", text: "Nothing is due." }] } } }),
  ],
  trap: [FALSE, one({ run: "unreachable" })],
  refusal: [FALSE, one({ reply: { refused: { message: "no such goods" } } })],
  "no-output": [FALSE, one({ run: "return" })],
  "no-such-producer": [FALSE, one({ claims: { producer: "other" } })],
  "import-of-a-clock": [FALSE, one({ imports: '(import "wasi" "clock" (func))' })],
  "import-of-another-type": [FALSE, one({ imports: '(import "answerd" "input" (func (param i64)))' })],
  "failure-after-a-limit": [FALSE, { bundle: bundleOf(RECURSES, {}, { run: "unreachable" }) }],
  "newer-abi": ["newer newerPlugin", one({ abi: 2 })],

  "memory-up-to-the-limit": [GENUINE, one({ run: gives(growMemory(4095), 1) })],
  "memory-past-the-limit": [LIMIT, one({ run: `(drop ${growMemory(4096)})` })],
  "memory-starts-past-the-limit": [LIMIT, one({ declares: "(memory 4097)" })],
  "memory-past-its-own-maximum": [GENUINE, one({ declares: "(memory 1 2)", run: gives(growMemory(5000), -1) })],
  "memory-past-four-gibibytes": [GENUINE, one({ run: gives(growMemory(65_536), -1) })],
  "table-up-to-the-limit": [
    GENUINE,
    one({ declares: "(memory 1) (table 1 funcref)", run: gives(growTable(99_999), 1) }),
  ],
  "table-past-the-limit": [
    LIMIT,
    one({ declares: "(memory 1) (table 1 funcref)", run: `(drop ${growTable(100_000)})` }),
  ],
  "table-starts-past-the-limit": [LIMIT, one({ declares: "(memory 1) (table 100001 funcref)" })],
  "table-past-its-own-maximum": [
    GENUINE,
    one({ declares: "(memory 1) (table 1 5 funcref)", run: gives(growTable(5), -1) + gives(growTable(4), 1) }),
  ],
  "two-tables": [LIMIT, one({ declares: "(memory 1) (table 1 funcref) (table 1 funcref)" })],
  "shared-memory": [LIMIT, one({ declares: "(memory 1 1 shared)" })],
  "full-stack": [LIMIT, one(RECURSES)],
  "bits-of-nans": [GENUINE, one({ run: NANS })],

  "package-with-a-dependency": [GENUINE, one({ packages: [TERMS, { name: "base", reply: "needs" }] })],
  "mislabelled-plugin": [
    "false mislabelled",
    one({ claims: (said) => ({ plugin: { ...said.plugin, version: "2.0.0" } }) }),
  ],
  "mislabelled-package": ["false mislabelled", one({ packages: [TERMS], claims: relabel(0, { version: "2.0.0" }) })],
  "mislabelled-dependency": [
    "false mislabelled",
    one({ packages: [TERMS, { name: "base" }], claims: relabel(1, { name: "audited" }) }),
  ],
  credits: [GENUINE, { ...inFormat2({ credits: CREDITS, packages: [{ ...TERMS, credits: CREDITS }] }), whole: true }],
  "credits-in-format-1": ["false malformed", one({ credits: CREDITS })],
  "credits-that-the-package-does-not-give": [
    "false mislabelled",
    inFormat2({ packages: [TERMS], claims: relabel(0, { credits: CREDITS }) }),
  ],
  "credits-left-out": [
    "false mislabelled",
    one({
      credits: CREDITS,
      claims: ({ plugin }) => ({ plugin: { name: plugin.name, version: "1.0.0", hash: plugin.hash } }),
    }),
  ],
  "request-names-another-package": [FALSE, one({ packages: [TERMS], request: { package: "us-flsa" } })],
  "lookalike-plugin": ["lookalike lookalike", one({ name: "law", version: "0.1.0" })],
  "lookalike-package": ["lookalike lookalike", one({ packages: [{ name: "us-flsa" }] })],
  "lookalike-by-an-alias": [
    "lookalike lookalike",
    one({ packages: [{ name: "ours", aliases: ["us-flsa"] }], request: { package: "us-flsa@1.0.0" } }),
  ],
  "later-version-of-a-bundled-plugin": ["newer newerCode", one({ name: "law", version: "900.0.0" })],

  "plugin-not-shared": ["unchecked missingPlugin", { bundle: bare }],
  "package-not-shared": ["unchecked missingPackage", { bundle: bare, files: { "shop.wasm": plugin } }],
  "supplied-file-does-not-match": [
    "unchecked missingPackage",
    { bundle: bare, files: { "shop.wasm": plugin, "terms.json": `${terms}\n` } },
  ],
  "supplied-files-match": [GENUINE, { bundle: bare, files: { "shop.wasm": plugin, "terms.json": terms } }],
};
