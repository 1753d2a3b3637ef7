// Any JSON value as nested lists that a person can read. Nothing is left out or cut short.

import { compareText } from "../formats/bytes.js";
import { isObject } from "../formats/json.js";
import { element } from "./element.js";

/** @import { Element } from "./element.js" */

/**
 * @param {unknown} value
 * @returns {Element}
 */
export function valueList(value) {
  if (isShort(value)) return element("p", {}, short(value));
  const items = Array.isArray(value) ? value.map(listItem) : fieldsOf(value).map(fieldItem);
  return element(Array.isArray(value) ? "ol.values" : "ul.values", {}, items);
}

/**
 * An object of short fields, such as one fact, takes one line.
 * @param {unknown} value
 */
function listItem(value) {
  const fields = fieldsOf(value);
  if (fields.length === 0 || !fields.every(([, field]) => isShort(field))) return element("li", {}, valueList(value));
  const parts = fields.flatMap(([name, field], index) => [index > 0 && "; ", nameOf(name), " ", short(field)]);
  return element("li", {}, parts);
}

/** @param {[string, unknown]} field */
function fieldItem([name, value]) {
  return element("li", {}, nameOf(name), isShort(value) ? [" ", short(value)] : valueList(value));
}

/** @param {string} name */
function nameOf(name) {
  return element("span.field", {}, element("bdi", {}, name), ":");
}

/**
 * A plain value, an empty object, or a list of plain values.
 * @param {unknown} value
 */
function isShort(value) {
  if (Array.isArray(value)) return value.every((item) => item === null || typeof item !== "object");
  return !isObject(value) || Object.keys(value).length === 0;
}

/**
 * In a list, texts stand in quotes, so that a comma in one cannot be taken for the next.
 * @param {unknown} value
 */
function short(value) {
  if (typeof value === "string" && value !== "") return element("bdi", {}, value);
  if (!Array.isArray(value) || value.length === 0) return element("bdi", {}, JSON.stringify(value));
  return element(
    "span",
    {},
    value.flatMap((item, index) => [index > 0 && ", ", element("bdi", {}, JSON.stringify(item))]),
  );
}

/** @param {unknown} value */
function fieldsOf(value) {
  return isObject(value) ? Object.entries(value).sort(([a], [b]) => compareText(a, b)) : [];
}
