// Small plugins, packages and documents, and the publisher that most cases use.

import loadWabt from "wabt";
import { Publisher, digest, sealed } from "./publisher.js";
import { zip } from "./zip.js";

const wabt = await loadWabt();

export const publisher = new Publisher("the publisher");
/** It signs under the publisher's name. */
export const stranger = new Publisher("a stranger");

/** A package is one file of this size, which holds the plugin's reply to load. */
const PACKAGE_BYTES = 256;

const VIEW = {
  language: "en",
  blocks: [
    { type: "verdict", text: "A refund is due.", mark: "yes" },
    { type: "facts", items: [{ text: "The goods came back after 9 days" }] },
  ],
};

/**
 * One calculation with its artifacts. Its plugin gives one fixed response, after running `run`, which can call
 * `$require` with a condition that must hold. `claims` replaces what the document says.
 */
export function calculation({
  name = "shop",
  version = "1.0.0",
  abi = 1,
  packages = [],
  credits,
  claims = {},
  ...options
} = {}) {
  const { view = VIEW, status = "COMPUTED", request = { days: 9 } } = options;
  const response = { result: { due: true }, answer: { evaluationStatus: status }, view };
  const packageAt = packages.length > 0 ? "/package" : undefined;
  const producers = [{ id: "refund", description: "", requestSchema: { type: "object" }, packageAt }];
  const plugin = compile({ abi, name, version, producers, credits }, options.reply ?? { answered: response }, options);

  const files = packages.map(({ reply = "loaded", ...info }) =>
    Buffer.from(JSON.stringify({ [reply]: { version: "1.0.0", ...info } }).padEnd(PACKAGE_BYTES)),
  );
  const pins = packages.map(({ name, version = "1.0.0", credits }, index) => {
    return { name, version, files: { "terms.json": digest(files[index]) }, ...(credits && { credits }) };
  });
  const said = {
    id: "refund",
    label: "Returned in time",
    producer: "refund",
    request: packageAt ? { package: packages[0].name, ...request } : request,
    ...response,
    plugin: { name, version, hash: digest(plugin), ...(credits && { credits }) },
    packages: pins,
  };
  return {
    said: { ...said, ...(typeof claims === "function" ? claims(said) : claims) },
    artifacts: [plugin, ...files],
  };
}

/** The text of answer.json, and its artifacts. */
export function document(calculations = [calculation()], fields = {}) {
  const heading = { formatVersion: 1, nonce: "00", preparedAt: "2025-12-31T23:00:00.000Z", language: "en" };
  const said = calculations.map(({ said }, index) => (index === 0 ? said : { ...said, id: `${said.id}-${index + 1}` }));
  const answer = sealed({ ...heading, question: "Is a refund due?", assistant: {}, calculations: said, ...fields });
  const artifacts = new Map(calculations.flatMap(({ artifacts }) => artifacts.map((bytes) => [digest(bytes), bytes])));
  return { answer, artifacts: [...artifacts.values()] };
}

/** The files of a sound bundle. */
export function bundleFiles({ answer, artifacts } = document(), terms = {}, signer = publisher) {
  return signer.bundle(answer, artifacts, terms);
}

/** The zip of a bundle with these calculations. */
export function bundleOf(...options) {
  return zip(bundleFiles(document(options.map(calculation))));
}

function compile(manifest, reply, { run = "", imports = "", declares = "(memory 1)" }) {
  const [described, answered] = [manifest, reply].map((value) => Buffer.from(JSON.stringify(value)));
  const data = (at, bytes) => `(data (i32.const ${at}) "${bytes.toString("hex").replace(/../g, "\\$&")}")`;
  const text = `(module
    (import "answerd" "output" (func $output (param i32 i32)))
    (import "answerd" "file_read" (func $file_read (param i32 i32)))
    ${imports} ${declares} (export "memory" (memory 0))
    ${data(1024, described)} ${data(2048, answered)}
    (func $require (param $holds i32) (if (i32.eqz (local.get $holds)) (then unreachable)))
    (func (export "answerd_describe") (param i32) (call $output (i32.const 1024) (i32.const ${described.length})))
    (func (export "answerd_load") (param i32)
      (call $file_read (i32.const 0) (i32.const 0))
      (call $output (i32.const 0) (i32.const ${PACKAGE_BYTES})))
    (func $run (export "answerd_run") (param i32)
      ${run}
      (call $output (i32.const 2048) (i32.const ${answered.length}))))`;
  return Buffer.from(wabt.parseWat("plugin.wat", text, { threads: true }).toBinary({}).buffer);
}
