// Elements as plain text. Only our own headings and findings start a line, so no other text can pose as one.

import { inert } from "./element.js";

/** @import { Element, Part } from "./element.js" */

const INLINE = new Set(["a", "bdi", "code", "del", "ins", "span", "strong", "time"]);
const INDENT = "  ";

/** The widths of a finding's first two columns. */
const COLUMNS = [13, 9];

/** @param {Element} root */
export function toText(root) {
  return linesOf(root, INDENT)
    .map((line) => `${line.replace(/ +$/, "")}\n`)
    .join("");
}

/**
 * @param {Element} element
 * @param {string} margin
 * @returns {string[]}
 */
function linesOf(element, margin) {
  const { tag, children } = element;
  const classes = element.attributes.class?.split(" ") ?? [];
  if (classes.includes("headline")) return [oneLine(element)];
  if (classes.includes("kicker")) return ["", `# ${oneLine(element)}`];
  if (classes.includes("finding")) return findingLines(children);

  switch (tag) {
    case "ol":
    case "ul":
      return children.flatMap((item, index) => prefixed(item, margin, tag === "ol" ? `${index + 1}. ` : "- "));
    case "blockquote":
      return contentLines(children, `${margin}> `);
    case "tr":
      return [margin + children.map(oneLine).join(" | ")];
    default:
      return contentLines(children, margin);
  }
}

/**
 * Each run of inline parts is a paragraph, and each other child has lines of its own.
 * @param {Part[]} children
 * @param {string} margin
 */
function contentLines(children, margin) {
  /** @type {string[][]} */
  const groups = [];
  let paragraph = "";
  const endParagraph = () => {
    if (paragraph) groups.push(paragraphLines(paragraph, margin));
    paragraph = "";
  };
  for (const child of children) {
    if (typeof child === "string" || INLINE.has(child.tag)) {
      paragraph += textOf(child);
    } else {
      endParagraph();
      groups.push(linesOf(child, margin));
    }
  }
  endParagraph();
  return groups.flat();
}

/**
 * A bar shows that a line only continues the text above it.
 * @param {string} paragraph
 * @param {string} margin
 */
function paragraphLines(paragraph, margin) {
  return paragraph.split(/\r?\n/).map((line, index) => margin + (index > 0 ? "| " : "") + withoutBreaks(line));
}

/**
 * An item of a list, with its sign before the first line and the others below its text.
 * @param {Part} item
 * @param {string} margin
 * @param {string} sign
 */
function prefixed(item, margin, sign) {
  const inner = margin + " ".repeat(sign.length);
  const [first = inner, ...rest] = contentLines([item], inner);
  return [margin + sign + first.slice(inner.length), ...rest];
}

/**
 * A check's name, outcome and words in columns, and below them any technical cause.
 * @param {Part[]} cells
 */
function findingLines([name, outcome, detail, ...causes]) {
  const columns = [name, outcome].map((cell, index) => `${oneLine(cell)} `.padEnd(COLUMNS[index]));
  const below = " ".repeat(COLUMNS[0] + COLUMNS[1]);
  return [columns.join("") + oneLine(detail), ...causes.map((cause) => below + oneLine(cause))];
}

/** @param {Part} part */
function oneLine(part) {
  return withoutBreaks(textOf(part));
}

/** @param {string} text */
function withoutBreaks(text) {
  return inert(text).replaceAll("\t", " ").replaceAll("\n", "\\u000a").replaceAll("\r", "\\u000d");
}

/**
 * @param {Part} part
 * @returns {string}
 */
function textOf(part) {
  if (typeof part === "string") return part;
  const text = part.children.map(textOf).join("");
  const { class: classes = "", href = "" } = part.attributes;
  if (classes.split(" ").includes("mark")) return `[${text}]`;
  return href.startsWith("http") ? `${text} <${href}>` : text;
}
