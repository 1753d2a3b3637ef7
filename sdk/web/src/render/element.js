// A tree of elements. Every layout makes one, and HTML, a browser's DOM and plain text are all written from it.

/** @typedef {{ tag: string, attributes: Record<string, string>, children: Part[] }} Element */
/** @typedef {Element | string} Part A string is always text, never markup. */
/** @typedef {Part | null | false | undefined | (Part | null | false | undefined)[]} Parts */

/**
 * @param {string} name A tag, with any classes after dots: `section.computed.result`.
 * @param {Record<string, string | null | undefined>} attributes Those without a value are left out.
 * @param {Parts[]} children
 * @returns {Element}
 */
export function element(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const given = Object.entries({ class: classes.join(" ") || null, ...attributes });
  return {
    tag,
    attributes: Object.fromEntries(given.flatMap(([key, value]) => (typeof value === "string" ? [[key, value]] : []))),
    children: children.flat().flatMap((child) => (child ? [child] : [])),
  };
}

/**
 * An element that holds someone else's text, which keeps its own direction.
 * @param {string} name
 * @param {string} text
 * @param {string | null} [lang]
 */
export function theirs(name, text, lang) {
  return element(name, { lang, dir: "auto" }, text);
}

/**
 * Shows as escapes the characters that would move a cursor, or reorder or hide the words around them.
 * @param {string} text
 */
export function inert(text) {
  const unsafe = /(?![\t\n\r])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
  return text.replace(unsafe, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * @param {Part} part
 * @returns {string}
 */
export function toHtml(part) {
  if (typeof part === "string") return escapeHtml(part);
  const attributes = Object.entries(part.attributes).map(([name, value]) => ` ${name}="${escapeHtml(value)}"`);
  return `<${part.tag}${attributes.join("")}>${part.children.map(toHtml).join("")}</${part.tag}>`;
}

/**
 * @param {Part} part
 * @returns {Node}
 */
export function toDom(part) {
  if (typeof part === "string") return document.createTextNode(inert(part));
  const node = document.createElement(part.tag);
  for (const [name, value] of Object.entries(part.attributes)) node.setAttribute(name, inert(value));
  for (const child of part.children) node.append(toDom(child));
  return node;
}

/** @param {string} text */
function escapeHtml(text) {
  return inert(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;");
}
