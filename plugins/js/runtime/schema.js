// Holding an input to its function's JSON Schema. A keyword that is not checked here is refused, never passed over.

import { Failure, Refusal } from "./errors.js";
import { isDate } from "./globals.js";

/** @typedef {Record<string, any>} Schema */

const FORMATS = {
  date: { fits: isDate, example: "a date, such as 2026-09-01" },
  decimal: {
    fits: (/** @type {string} */ text) => /^-?\d+(\.\d+)?$/.test(text),
    example: 'a decimal, such as "12.50"',
  },
};

/** @type {Record<string, (value: any, wanted: any) => string | false>} Each says what is wrong. */
const CHECKS = {
  type: (value, wanted) => {
    const kinds = [wanted].flat();
    const fits = kinds.includes(kindOf(value)) || (kinds.includes("integer") && Number.isInteger(value));
    return !fits && `it must be of the type ${kinds.join(" or ")}`;
  },
  enum: (value, wanted) => !wanted.includes(value) && `it must be one of ${JSON.stringify(wanted)}`,
  const: (value, wanted) => value !== wanted && `it must be ${JSON.stringify(wanted)}`,
  minimum: on("number", (value, bound) => value < bound && `it must be at least ${bound}`),
  maximum: on("number", (value, bound) => value > bound && `it must be at most ${bound}`),
  exclusiveMinimum: on("number", (value, bound) => value <= bound && `it must be more than ${bound}`),
  exclusiveMaximum: on("number", (value, bound) => value >= bound && `it must be less than ${bound}`),
  minLength: on("string", (value, bound) => [...value].length < bound && `it needs at least ${bound} characters`),
  maxLength: on("string", (value, bound) => [...value].length > bound && `it may have at most ${bound} characters`),
  pattern: on("string", (value, pattern) => !new RegExp(pattern, "u").test(value) && `it must match ${pattern}`),
  format: on("string", (value, /** @type {keyof FORMATS} */ name) => {
    return Object.hasOwn(FORMATS, name) && !FORMATS[name].fits(value) && `give ${FORMATS[name].example}`;
  }),
  minItems: on("array", (value, bound) => value.length < bound && `it needs at least ${bound} items`),
  maxItems: on("array", (value, bound) => value.length > bound && `it may have at most ${bound} items`),
};

const STRUCTURE = ["properties", "required", "additionalProperties", "items"];
const ANNOTATIONS = ["$schema", "$id", "$comment", "title", "description", "default", "examples"];

/**
 * @param {Schema} schema
 * @param {string} where
 */
export function checkKeywords(schema, where) {
  const known = [...Object.keys(CHECKS), ...STRUCTURE];
  const unknown = Object.keys(schema).find((key) => !known.includes(key) && !ANNOTATIONS.includes(key));
  if (unknown) throw new Failure(`${where} has the keyword ${unknown}. Only these are checked: ${known.join(", ")}`);

  for (const [name, inner] of Object.entries(schema.properties ?? {})) checkKeywords(inner, `${where}.${name}`);
  for (const inner of [schema.items, schema.additionalProperties].filter(Boolean)) checkKeywords(inner, where);
}

/**
 * Gives the value with its defaults filled in. An unknown field is refused, unless the schema allows others.
 * @param {Schema} schema
 * @param {any} value
 * @param {string} path
 * @returns {any}
 */
export function accepted(schema, value, path) {
  for (const [keyword, check] of Object.entries(CHECKS)) {
    const problem = Object.hasOwn(schema, keyword) && check(value, schema[keyword]);
    if (problem) throw new Refusal(problem, path);
  }
  if (Array.isArray(value)) return value.map((item, index) => accepted(schema.items ?? {}, item, `${path}[${index}]`));
  if (kindOf(value) !== "object") return value;

  const { properties = {}, required = [], additionalProperties: others = !schema.properties } = schema;
  const names = Object.keys(properties);
  const unknown = others === false ? Object.keys(value).find((name) => !names.includes(name)) : undefined;
  if (unknown !== undefined) {
    throw new Refusal(`unknown field; the fields are ${names.join(", ")}`, `${path}.${unknown}`, [unknown, names]);
  }

  const defaults = names.filter((name) => "default" in properties[name]).map((it) => [it, properties[it].default]);
  const filled = { ...Object.fromEntries(defaults), ...value };
  const lacking = required.find((/** @type {string} */ name) => !Object.hasOwn(filled, name));
  if (lacking !== undefined) throw new Refusal("it is required", `${path}.${lacking}`);

  const schemaOf = (/** @type {string} */ name) => (names.includes(name) ? properties[name] : Object(others));
  const members = Object.entries(filled).map(([name, it]) => [name, accepted(schemaOf(name), it, `${path}.${name}`)]);
  return Object.fromEntries(members);
}

/** @param {unknown} value */
export function kindOf(value) {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

/**
 * @param {string} kind The only one that the check is about.
 * @param {(value: any, wanted: any) => string | false} check
 */
function on(kind, check) {
  return (/** @type {unknown} */ value, /** @type {unknown} */ wanted) =>
    kindOf(value) === kind && check(value, wanted);
}
