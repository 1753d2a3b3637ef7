// The functions that a package exports: finding them, and calling one.

import { Failure, Refusal } from "./errors.js";
import { setClock } from "./globals.js";
import { entryOf, manifestAround } from "./resolve.js";
import { accepted, checkKeywords, kindOf } from "./schema.js";

/** @type {Map<string, any>} */
const functions = new Map();

/** A package with no main file exports none, and can still be another's dependency. */
export async function loadFunctions() {
  const entry = entryOf("", ".", "import");
  const { name: own, description, main } = manifestAround("package.json");
  if (entry === null && main) throw new Failure(`package.json names ${main} as main, and there is no such file`);
  for (const [name, value] of Object.entries(entry === null ? {} : await import(entry))) {
    if (typeof value === "function") functions.set(name, value);
  }

  return [...functions].map(([name, { title, schema, form, usesDate }]) => {
    // A library's function may have properties of these names for its own ends.
    const data = (/** @type {unknown} */ value) => (kindOf(value) === "object" ? value : undefined);
    checkKeywords(data(schema) ?? {}, `the schema of ${name}`);
    const usual = name === "default" ? description || own : name;
    return {
      name,
      title: typeof title === "string" ? title : usual,
      schema: data(schema),
      form: data(form),
      usesDate: usesDate === true,
    };
  });
}

/** @param {{ function: string | null, input: unknown, date: string | null }} request */
export async function run({ function: named, input: given, date }) {
  const name = named ?? "default";
  const called = functions.get(name);
  if (!called) {
    const known = [...functions.keys()];
    const message = `the package exports no function ${name}; it has ${known.slice(0, 30).join(", ") || "none"}`;
    throw new Refusal(message, "function", [name, known]);
  }

  const schema = kindOf(called.schema) === "object" ? called.schema : {};
  const input = accepted(schema, given, "input");
  // The function may change its argument.
  const { stated, assumed } = inWords(schema, given, input);
  setClock(date);
  const value = await called(input);
  const json = asJson(value, name);

  const own = typeof called.view === "function" ? await called.view(value, input) : undefined;
  const view = Array.isArray(own) ? { blocks: own } : own;
  return { value: json, view, stated: date === null ? stated : [...stated, `Today’s date: ${date}`], assumed };
}

/**
 * JSON would turn these into null or into nothing, without a word.
 * @param {unknown} value
 * @param {string} name
 */
function asJson(value, name) {
  if (value === undefined) throw new Failure(`the function ${name} returned nothing`);
  return JSON.stringify(value, (key, inner) => {
    const isOdd = typeof inner === "number" ? !Number.isFinite(inner) : inner instanceof Map || inner instanceof Set;
    if (!isOdd && !["bigint", "function", "symbol"].includes(typeof inner)) return inner;
    const what = typeof inner === "number" ? inner : `a ${inner.constructor.name}`;
    throw new Failure(`the function ${name} returned ${what}${key && ` in ${key}`}, which JSON cannot hold`);
  });
}

/**
 * The input's fields in the schema's order: those that were given, and those that took their defaults.
 * @param {import("./schema.js").Schema} schema
 * @param {any} given
 * @param {any} input
 */
function inWords({ properties = {} }, given, input) {
  const shown = (/** @type {unknown} */ value) =>
    typeof value === "string" ? value : typeof value === "boolean" ? (value ? "yes" : "no") : JSON.stringify(value);
  if (kindOf(input) !== "object") return { stated: [shown(input)], assumed: [] };

  const names = [...new Set([...Object.keys(properties), ...Object.keys(input)])];
  const sentence = (/** @type {string} */ name) => `${properties[name]?.title ?? name}: ${shown(input[name])}`;
  return {
    stated: names.filter((name) => Object.hasOwn(given, name)).map(sentence),
    assumed: names.filter((name) => Object.hasOwn(input, name) && !Object.hasOwn(given, name)).map(sentence),
  };
}
