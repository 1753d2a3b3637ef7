// The shapes of a plugin's replies. See docs/abi.md.

import {
  aBoolean,
  aList,
  aString,
  anyJson,
  listOf,
  matching,
  nullable,
  oneOf,
  onlyFields,
  optional,
  withFields,
} from "./shape.js";

export const ABI_VERSION = 1;

const aName = matching(/^[a-z0-9][a-z0-9._-]{0,63}$/);
const aVersion = matching(/^[a-z0-9][a-z0-9.+-]{0,63}$/);

/** @type {import("./shape.js").Shape<unknown>} */
function aRequestSchema(value, path) {
  withFields({ type: oneOf("object") })(value, path);
  return value;
}

const someCredits = nullable(
  onlyFields({ author: optional(aString), license: optional(aString), source: optional(aString) }),
);

export const aManifest = onlyFields({
  abi: oneOf(ABI_VERSION),
  name: aName,
  version: aVersion,
  producers: listOf(
    onlyFields({
      id: matching(/^[a-z0-9][a-z0-9_]{0,63}$/),
      description: aString,
      requestSchema: aRequestSchema,
      resultSchema: nullable(anyJson),
      packageAt: nullable(aString),
      declaredOnly: optional(aBoolean),
    }),
  ),
  credits: someCredits,
});

const anExample = onlyFields({
  name: aString,
  producer: aString,
  request: anyJson,
  answer: nullable(anyJson),
  result: nullable(anyJson),
  refused: nullable(aString),
  at: nullable(aString),
});

export const aPackageInfo = onlyFields({
  name: aName,
  version: aVersion,
  aliases: optional(listOf(aName)),
  dependencies: optional(listOf(aString)),
  title: optional(aString),
  description: optional(aString),
  signatures: optional(aList),
  examples: optional(listOf(anExample)),
  reviews: optional(listOf(onlyFields({ producer: aString, request: anyJson }))),
  credits: someCredits,
  producers: nullable(listOf(aString)),
  notes: optional(listOf(aString)),
  disclosure: nullable(aString),
  settings: optional(aList),
});

export const anAnsweredReply = onlyFields({
  answered: onlyFields({ result: anyJson, answer: anyJson, view: anyJson }),
});
