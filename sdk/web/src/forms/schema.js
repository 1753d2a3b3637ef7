// A form from a request's schema, as sdk/plugin/src/form/from_schema.rs makes it.

import { compareText } from "../formats/bytes.js";
import { canonical, isObject, valueAt } from "../formats/json.js";
import { fill, firstValues, valueOf } from "./form.js";

/** @import { Choice, Field, Form, Json, Values } from "../types.js" */

/**
 * Where in a request a part of the schema applies.
 * @typedef {object} Place
 * @property {string} id The names that lead to it, joined by dots.
 * @property {string} label
 * @property {boolean} isRequired
 * @property {Json} value What the request has here, or null.
 */

/** The id of the one field in a row of plain values, or in a form whose schema names no field. */
const ONLY = "value";

/**
 * A form that gives this very request until a value is changed. Its package cannot be changed.
 * @param {{ id: string, description: string, requestSchema: unknown, packageAt?: string | null }} producer
 * @param {Json} request
 * @returns {Form}
 */
export function fittedForm({ id, description, requestSchema, packageAt }, request) {
  const builder = new Builder(false);
  const template = builder.whole(asObject(requestSchema), request);

  const steps = packageAt?.split("/").slice(1) ?? [];
  const index = builder.fields.findIndex((field) => field.id === steps.join("."));
  const holder = valueAt(template, ["", ...steps.slice(0, -1)].join("/"));
  const last = steps.at(-1);
  if (last !== undefined && index >= 0 && isObject(holder) && Object.hasOwn(holder, last)) {
    holder[last] = builder.fields.splice(index, 1)[0].value ?? null;
  }

  const sentence = description.split(/\r?\n|\. /)[0].replace(/\.+$/, "");
  return { id, title: sentence || heading(id), producer: id, fields: builder.fields, request: template };
}

/**
 * Whether a template gives this value with what the fields hold at first.
 * @param {Field[]} fields
 * @param {Json} template
 * @param {Json} value
 */
function givesBack(fields, template, value) {
  const { request } = fill({ fields, request: template }, firstValues(fields));
  return canonical(request) === canonical(value);
}

/** Collects the fields of a form, or of one row. */
class Builder {
  /** @type {Field[]} */
  fields = [];

  /** @param {boolean} isInRow Then a list is JSON, since groups do not nest. */
  constructor(isInRow) {
    this.isInRow = isInRow;
  }

  /**
   * Adds the fields of a whole request, and gives its template. If they cannot give it back exactly, it is JSON.
   * @param {Values} schema
   * @param {Json} value
   */
  whole(schema, value) {
    if (isObject(schema.properties) || schema.additionalProperties === false) {
      const template = this.object(schema, { id: "", label: "", isRequired: true, value });
      if (givesBack(this.fields, template, value)) return template;
      this.fields = [];
    }
    return this.#add(fieldAt({ id: ONLY, label: "JSON", isRequired: false, value }, schema, "json"));
  }

  /**
   * Adds the fields of one part, and gives its template. What they cannot give back exactly becomes JSON.
   * @param {Json} written
   * @param {Place} place
   * @returns {Json}
   */
  part(written, place) {
    const schema = withoutNull(written);
    const type = typeOf(schema);
    const first = this.fields.length;
    let template;
    if (type === null) template = this.object(schema, place);
    else if (type !== "group") template = this.#plain(schema, place, type);
    else template = this.isInRow ? this.#add(fieldAt(place, schema, "json")) : this.#group(schema, place);

    if (place.value === null || givesBack(this.fields.slice(first), [template], [place.value])) return template;
    this.fields.length = first;
    return this.#add(fieldAt(place, schema, "json"));
  }

  /**
   * The required properties come first. What the schema does not name stays as it is, and so does a null, which no
   * field can hold.
   * @param {Values} schema
   * @param {Place} place
   * @returns {Json}
   */
  object(schema, place) {
    const required = Array.isArray(schema.required) ? schema.required : [];
    const rank = (/** @type {string} */ name) => (required.includes(name) ? required.indexOf(name) : required.length);
    const given = asObject(place.value);
    const properties = Object.entries(asObject(schema.properties)).filter(([name]) => given[name] !== null);
    properties.sort(([a], [b]) => rank(a) - rank(b) || compareText(a, b));

    const parts = properties.map(([name, property]) => {
      const { title } = asObject(property);
      const label = typeof title === "string" ? title : heading(name);
      const inner = {
        id: place.id ? `${place.id}.${name}` : name,
        label: place.label ? `${place.label}: ${label}` : label,
        isRequired: place.isRequired && required.includes(name),
        value: valueOf(given, name),
      };
      return [name, this.part(property, inner)];
    });
    return { ...given, ...Object.fromEntries(parts) };
  }

  /**
   * @param {Values} schema
   * @param {Place} place
   * @returns {Json}
   */
  #group(schema, place) {
    const { template: item, fields } = row(schema.items, place, null);
    const fits = (/** @type {Field} */ { id, type }) => fields.some((blank) => blank.id === id && blank.type === type);
    const rowOf = (/** @type {Json} */ given) => firstValues(row(schema.items, place, given).fields.filter(fits));
    const value = Array.isArray(place.value) ? place.value.map(rowOf) : null;
    const mostRows = typeof schema.maxItems === "number" ? schema.maxItems : null;

    // An empty list is a value, so a group needs no row.
    this.fields.push({ ...fieldAt(place, schema, "group"), fields, value, mostRows, required: false });
    const each = { $each: place.id, item };
    return place.isRequired || place.value !== null ? [each] : each;
  }

  /**
   * @param {Values} schema
   * @param {Place} place
   * @param {Field["type"]} type
   */
  #plain(schema, place, type) {
    const choices = choicesOf(schema) ?? [];
    const takes = {
      text: typeof place.value === "string",
      decimal: typeof place.value === "string",
      date: typeof place.value === "string",
      boolean: typeof place.value === "boolean",
      integer: typeof place.value === "number",
      number: typeof place.value === "number",
      choice: choices.some((choice) => choice.value === place.value),
      group: true,
      json: true,
    };
    const [min, max] = [schema.minimum, schema.maximum].map((it) => (typeof it === "number" ? String(it) : null));
    return this.#add({ ...fieldAt(place, schema, type), choices, value: takes[type] ? place.value : null, min, max });
  }

  /** @param {Field} field */
  #add(field) {
    this.fields.push(field);
    return { $value: field.id };
  }
}

/**
 * The template and the fields of one item of a list.
 * @param {Json} written
 * @param {Place} group
 * @param {Json} value
 */
function row(written, group, value) {
  const schema = withoutNull(written);
  const builder = new Builder(true);
  const place = { id: "", label: "", isRequired: true, value };
  const template =
    typeOf(schema) === null
      ? builder.object(schema, place)
      : builder.part(schema, { ...place, id: ONLY, label: group.label });
  return { template, fields: builder.fields };
}

/**
 * @param {Place} place
 * @param {Values} schema
 * @param {Field["type"]} type
 * @returns {Field}
 */
function fieldAt({ id, label, isRequired, value }, { description }, type) {
  return { id, label, type, help: typeof description === "string" ? description : null, required: isRequired, value };
}

/**
 * Null for an object, each of whose properties gets fields of its own.
 * @param {Values} schema
 * @returns {Field["type"] | null}
 */
function typeOf(schema) {
  const { type, format } = schema;
  if (choicesOf(schema)) return "choice";
  if (type === "object" && isObject(schema.properties)) return null;
  if (type === "array" && isObject(schema.items)) return "group";
  if (type === "string") return format === "date" || format === "decimal" ? format : "text";
  return type === "boolean" || type === "integer" || type === "number" ? type : "json";
}

/**
 * The texts of an `enum`, a `const`, or a `oneOf` of those.
 * @param {Values} schema
 * @returns {Choice[] | null}
 */
function choicesOf(schema) {
  if (Array.isArray(schema.oneOf)) {
    const branches = schema.oneOf.map((branch) => choicesOf(asObject(branch)));
    return branches.every((branch) => branch !== null) ? branches.flat() : null;
  }
  if (!Array.isArray(schema.enum) && !("const" in schema)) return null;
  const values = (Array.isArray(schema.enum) ? schema.enum : [schema.const]).filter((value) => value !== null);
  if (!values.every((value) => typeof value === "string")) return null;
  return values.map((value) => ({ value, label: heading(value) }));
}

/**
 * The schema of a value that may also be null, as that of the value alone.
 * @param {Json} written
 * @returns {Values}
 */
function withoutNull(written) {
  const schema = asObject(written);
  const types = Array.isArray(schema.type) ? schema.type.filter((type) => type !== "null") : [];
  const branches = Array.isArray(schema.anyOf) ? schema.anyOf.filter((it) => asObject(it).type !== "null") : [];
  return {
    ...(branches.length === 1 && asObject(branches[0])),
    ...schema,
    ...(types.length === 1 && { type: types[0] }),
  };
}

/**
 * `total_interest` and `totalInterest` both become `Total interest`.
 * @param {string} name
 */
function heading(name) {
  const spaced = name.replace(/(?<=\p{Ll})\p{Lu}/gu, (letter) => ` ${letter.toLowerCase()}`).replace(/(?<!^)_/g, " ");
  return spaced.replace(/^./u, (letter) => letter.toUpperCase());
}

/** @param {unknown} value */
function asObject(value) {
  return /** @type {Values} */ (isObject(value) ? value : {});
}
