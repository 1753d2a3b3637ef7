// The shape of a form, and how its values become a request. See docs/abi.md, and sdk/plugin/src/form.

import { isObject } from "../formats/json.js";
import {
  aBoolean,
  aNumber,
  aString,
  anyJson,
  listOf,
  nullable,
  oneOf,
  optional,
  withFields,
} from "../formats/shape.js";

/** @import { Shape } from "../formats/shape.js" */
/** @import { Field, Form, Json, Values } from "../types.js" */

/**
 * The fields that a part of the template can name: those of its row, and then those around it.
 * @typedef {{ fields: Field[], values: Values, outer: Scope | null }} Scope
 */

/**
 * A part of a request, with the ids of the fields that went into each of its own parts, by their paths.
 * @typedef {{ value: Json, sources: [path: string, id: string][] }} Filled
 */

const choices = optional(listOf(withFields({ value: anyJson, label: aString })));

/** @type {Shape<Field>} */
function aField(value, path) {
  return withFields({
    id: aString,
    label: aString,
    type: oneOf("text", "boolean", "integer", "decimal", "number", "date", "choice", "group", "json"),
    help: nullable(aString),
    required: optional(aBoolean),
    whenNeeded: optional(aBoolean),
    choices,
    units: choices,
    min: nullable(aString),
    max: nullable(aString),
    default: nullable(anyJson),
    value: nullable(anyJson),
    fields: optional(listOf(aField)),
    mostRows: nullable(aNumber),
  })(value, path);
}

const aMenu = withFields({
  label: aString,
  several: optional(aBoolean),
  options: listOf(withFields({ label: aString, fields: listOf(aString) })),
});

/** @type {Shape<Form>} */
export const aForm = withFields({
  id: aString,
  title: aString,
  producer: aString,
  fields: listOf(aField),
  menus: optional(listOf(aMenu)),
  request: anyJson,
});

/**
 * The request for these values. What is not filled in is left out, and so is an object that only it would fill.
 * `fieldAt` tells which field a refusal's path is about.
 * @param {Pick<Form, "fields" | "request">} form
 * @param {Values} values
 */
export function fill({ fields, request: template }, values) {
  const { value, sources } = fillPart(template, { fields, values, outer: null }) ?? { value: {}, sources: [] };
  const fieldAt = (/** @type {string} */ path) => {
    const isInside = (/** @type {string} */ place) => [".", "["].some((next) => `.${path}.`.startsWith(place + next));
    return sources.find(([place]) => isInside(place))?.[1] ?? null;
  };
  return { request: value, fieldAt };
}

/**
 * What the fields hold at first.
 * @param {Field[]} fields
 * @returns {Values}
 */
export function firstValues(fields) {
  return Object.fromEntries(fields.flatMap(({ id, value = null }) => (value === null ? [] : [[id, value]])));
}

/**
 * @param {Values} values
 * @param {string} id
 */
export function valueOf(values, id) {
  return Object.hasOwn(values, id) ? values[id] : null;
}

/**
 * @param {Json} template
 * @param {Scope} scope
 * @returns {Filled | null}
 */
function fillPart(template, scope) {
  if (Array.isArray(template)) return asList(template.flatMap((item) => fillItem(item, scope)));
  if (!isObject(template) || Object.keys(template).length === 0) return { value: template, sources: [] };

  if ("$value" in template || "$not" in template) {
    const found = find(template.$value ?? template.$not, scope);
    if (!found) return null;
    if ("$value" in template) return { value: found.value, sources: [["", found.field.id]] };
    return typeof found.value === "boolean" ? { value: !found.value, sources: [["", found.field.id]] } : null;
  }
  if ("$each" in template) {
    const items = fillItem(template, scope);
    return items.length > 0 ? asList(items) : null;
  }

  const members = Object.entries(template).flatMap(([name, inner]) => {
    const filled = fillPart(inner, scope);
    return filled ? [{ name, ...filled }] : [];
  });
  if (members.length === 0) return null;
  return {
    value: Object.fromEntries(members.map(({ name, value }) => [name, value])),
    sources: members.flatMap(({ name, sources }) => below(`.${name}`, sources)),
  };
}

/**
 * @param {Json} template
 * @param {Scope} scope
 * @returns {Filled[]}
 */
function fillItem(template, scope) {
  if (!isObject(template) || !("$each" in template)) return [fillPart(template, scope) ?? []].flat();
  const found = find(template.$each, scope);
  if (!found) return [];

  const { field, value } = found;
  const scopes =
    field.type === "group" && Array.isArray(value)
      ? value.filter(isObject).map((row) => ({ fields: field.fields ?? [], values: row, outer: scope }))
      : [scope];
  const items = scopes.flatMap((inner) => fillPart(template.item ?? null, /** @type {Scope} */ (inner)) ?? []);
  return items.map(({ value }) => ({ value, sources: [["", field.id]] }));
}

/**
 * A field and its value, if it has one.
 * @param {Json} id
 * @param {Scope} scope
 * @returns {{ field: Field, value: Json } | null}
 */
function find(id, { fields, values, outer }) {
  const field = fields.find((known) => known.id === id);
  if (!field) return outer && find(id, outer);
  const value = valueOf(values, field.id) ?? field.default ?? null;
  return value === null ? null : { field, value };
}

/**
 * @param {Filled[]} items
 * @returns {Filled}
 */
function asList(items) {
  return {
    value: items.map(({ value }) => value),
    sources: items.flatMap(({ sources }, index) => below(`[${index}]`, sources)),
  };
}

/**
 * @param {string} step
 * @param {Filled["sources"]} sources
 * @returns {Filled["sources"]}
 */
function below(step, sources) {
  return sources.map(([path, id]) => [step + path, id]);
}
