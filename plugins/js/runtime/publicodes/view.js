// What a reader sees of an evaluation, in the model's own titles, units and references.

import { isoDate, model, plainText, titleOf } from "./model.js";
import { Words } from "./words.js";

/** @import { Found, Request } from "./evaluate.js" */

const MOST_STEPS = 20;
const MOST_DETAILS = 25;
const MOST_SOURCES = 12;

/**
 * @param {Found} found
 * @param {Request} request
 */
export function viewOf(found, { date, language }) {
  const words = new Words(language);
  const statement = (/** @type {[string, any]} */ [name, node]) => `${titleOf(name)}: ${shown(node, words)}`;
  const steps = explanation(found.values);
  const stated = Object.entries(found.stated).map(([name, text]) => {
    return { text: `${titleOf(name)}: ${text.replace(/^'(.*)'$/s, "$1")}`, note: name };
  });
  const defaults = found.defaults.map(([name, node]) => [titleOf(name), shown(node, words), name]);

  const blocks = [
    ...found.values.map((value) => ({ type: "verdict", text: statement(value) })),
    { type: "text", text: words.say("asOf", date) },
    ...notices(found, date, words),
    stated.length > 0 && { type: "facts", items: stated },
    ...found.values.map(([name]) => describe(name)),
    steps.length > 0 && {
      type: "steps",
      title: words.say("steps"),
      items: steps.map(({ step, parts }) => ({
        text: statement(step),
        note: step[0],
        details: parts.slice(0, MOST_DETAILS).map((part) => ({ text: statement(part) })),
      })),
    },
    defaults.length > 0 && {
      type: "table",
      title: words.say("defaults"),
      columns: [words.say("what"), words.say("value"), words.say("rule")],
      rows: defaults,
    },
    ...sources([...found.values, ...steps.map(({ step }) => step)].map(([name]) => name)),
  ];
  return { language: words.language, blocks: blocks.filter(Boolean) };
}

/**
 * @param {Found} found
 * @param {string} date
 * @param {Words} words
 */
function notices({ defaults, missing, notifications }, date, words) {
  const { ownDate, rules, engine } = model;
  const textOf = (/** @type {string} */ name) =>
    plainText(rules[name].rawNode.description ?? rules[name].rawNode.résumé);
  const all = [
    ownDate && date > ownDate && ["NOT_CHECKED", words.say("later", ownDate)],
    ownDate && date.slice(0, 4) < ownDate.slice(0, 4) && ["SCOPE", words.say("earlier", ownDate)],
    !ownDate && ["SCOPE", words.say("undated")],
    engine.inversionFail() && ["NO_SOLUTION", words.say("noSolution")],
    defaults.length > 0 && ["DEFAULTS_USED", words.say("assumed", String(defaults.length))],
    missing.length > 0 && ["MISSING_FACTS", words.say("missing", missing.map(titleOf).join("; "))],
    ...notifications.map((name) => ["MODEL_NOTICE", textOf(name) || titleOf(name)]),
  ];
  return all.filter(Boolean).map(([code, text]) => ({ type: "notice", code, text }));
}

/** @param {string} name */
function describe(name) {
  const { description, résumé } = model.rules[name].rawNode;
  const text = plainText(description ?? résumé);
  return text !== "" && { type: "text", text };
}

/**
 * The amounts nearest the results, each with the rules whose values went into it.
 * @param {[string, any][]} values
 */
function explanation(values) {
  const { cache, context } = model.engine;
  const waiting = [...values];
  const steps = [];
  for (const step of waiting) {
    const [name, { nodeValue }] = step;
    const evaluated = cache.nodes.get(context.parsedRules[name]);
    // Another rule may have replaced it, or it was evaluated in another context.
    if (evaluated?.nodeValue !== nodeValue || nodeValue === undefined) continue;

    const parts = [...referencesIn(evaluated.explanation?.valeur, new Map(), new Set())].filter(([it]) => it !== name);
    if (parts.length === 0) continue;
    if (steps.push({ step, parts }) === MOST_STEPS) break;
    const isNew = (/** @type {string} */ part) => waiting.every(([known]) => known !== part);
    waiting.push(
      ...parts.filter(([part, node]) => typeof node.nodeValue === "number" && node.nodeValue && isNew(part)),
    );
  }
  return steps;
}

/**
 * The public rules that an evaluated formula has read and that apply, by name.
 * @param {any} node
 * @param {Map<string, any>} found
 * @param {Set<unknown>} seen
 */
function referencesIn(node, found, seen) {
  if (typeof node !== "object" || node === null || seen.has(node)) return found;
  seen.add(node);
  // A branch that was not taken has no value.
  if ("nodeKind" in node && (node.nodeValue ?? null) === null) return found;
  if (node.nodeKind === "reference") return node.dottedName in model.rules ? found.set(node.dottedName, node) : found;

  const inner = "nodeKind" in node ? [node.explanation] : Object.values(node);
  for (const part of inner) referencesIn(part, found, seen);
  return found;
}

/** @param {string[]} names */
function sources(names) {
  const found = new Map();
  for (const name of names) {
    const references = model.rules[name].rawNode.références ?? {};
    for (const [citation, url] of Object.entries(references)) {
      if (!/^https?:\/\/\S+$/.test(url) || found.has(url)) continue;
      found.set(url, {
        type: "source",
        citation: Array.isArray(references) ? url : citation,
        text: titleOf(name),
        url,
      });
    }
  }
  return [...found.values()].slice(0, MOST_SOURCES);
}

/**
 * @param {any} node
 * @param {Words} words
 */
function shown(node, words) {
  const { nodeValue } = node;
  if (nodeValue === undefined) return words.say("unknown");
  if (nodeValue === null) return words.say("inapplicable");
  if (typeof nodeValue === "boolean") return words.say(nodeValue ? "yes" : "no");
  if (typeof nodeValue !== "number") return isoDate(nodeValue) ?? String(nodeValue);

  const { simplifyNodeUnit, serializeUnit } = model.publicodes;
  const simple = simplifyNodeUnit(node);
  return [words.number(simple.nodeValue), serializeUnit(simple.unit)].join(" ").trim();
}
