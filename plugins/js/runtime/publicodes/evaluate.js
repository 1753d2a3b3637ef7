// Evaluating a request's rules, and finding what their values rest on.

import { Failure } from "../errors.js";
import { setClock } from "../globals.js";
import { model, parentOf, ruleNamed } from "./model.js";
import { setSituation } from "./situation.js";
import { viewOf } from "./view.js";

/**
 * @typedef {object} Request
 * @property {string} date
 * @property {Record<string, unknown>} situation
 * @property {string[]} evaluate
 * @property {"en" | "de" | "ru" | null} language
 */

/**
 * @typedef {object} Found Each list holds names with their evaluated nodes.
 * @property {Record<string, string>} stated
 * @property {[string, any][]} values
 * @property {[string, any][]} defaults
 * @property {string[]} missing
 * @property {string[]} notifications
 */

/** @param {Request} request */
export function evaluate(request) {
  const { engine, rules } = model;
  const names = [...new Set(request.evaluate.map((name, index) => ruleNamed(name, `evaluate[${index}]`)))];
  setClock(request.date);
  const stated = setSituation(request.situation, request.date);

  /** @type {[string, any][]} */
  const values = names.map((name) => [name, engine.evaluate(name)]);
  for (const [name, { nodeValue }] of values) {
    if (typeof nodeValue === "number" && !Number.isFinite(nodeValue)) throw new Failure(`${name} gives ${nodeValue}`);
  }

  const unstated = unstatedRules(values);
  const hasDefault = (/** @type {string} */ name) => (rules[name].rawNode["par défaut"] ?? null) !== null;
  const isMet = (/** @type {string} */ name) => !parentOf(name) || engine.cache.nodes.has(nodeOf(parentOf(name)));
  const met = model.notifications.filter(isMet);
  /** @type {Found} */
  const found = {
    stated,
    values,
    defaults: unstated.filter(hasDefault).map((name) => [name, defaultOf(name)]),
    missing: unstated.filter((name) => !hasDefault(name)),
    notifications: met.filter((name) => engine.evaluateNode(nodeOf(name)).nodeValue),
  };

  const isOpen = values.some(([, { nodeValue }]) => nodeValue === undefined);
  // A rule that can be solved for from others is where a calculation starts.
  const isStart = (/** @type {string} */ name) => Number("inversion numérique" in rules[name].rawNode);
  const needs = isOpen ? found.missing.toSorted((one, other) => isStart(other) - isStart(one)) : [];
  return {
    result: { values: quantities(values), defaults: quantities(found.defaults), missing: found.missing },
    needs,
    mayNeed: unstated.filter((name) => !needs.includes(name)),
    view: viewOf(found, request),
  };
}

/** @param {string} name */
function nodeOf(name) {
  return model.engine.context.parsedRules[name];
}

/**
 * The default itself. The rule's value may be another, as where the rule does not apply.
 * @param {string} name
 */
function defaultOf(name) {
  const { engine, publicodes, rules } = model;
  const isIt = (/** @type {any} */ node) => node.nodeKind === "variable manquante" && node.missingVariable === name;
  /** @type {(found: unknown, node: any) => unknown} */
  const find = (found, node) => found ?? (isIt(node) ? node : undefined);
  const evaluated = engine.evaluateNode(publicodes.reduceAST(find, undefined, nodeOf(name).explanation.valeur));
  const { unité } = rules[name].rawNode;
  return { nodeValue: evaluated.nodeValue, unit: evaluated.unit ?? (unité && publicodes.parseUnit(unité)) };
}

/**
 * Those that weigh most on the values come first, by the engine's own score.
 * @param {[string, any][]} values
 */
function unstatedRules(values) {
  /** @type {Map<string, number>} */
  const scores = new Map();
  for (const [name, score] of values.flatMap(([, node]) => Object.entries(node.missingVariables ?? {}))) {
    if (name in model.rules) scores.set(name, (scores.get(name) ?? 0) + score);
  }
  return [...scores].sort(([, one], [, other]) => other - one).map(([name]) => name);
}

/** @param {[string, any][]} nodes */
function quantities(nodes) {
  const quantity = (/** @type {any} */ { nodeValue = null, unit }) => {
    return { value: nodeValue, unit: (unit && model.publicodes.serializeUnit(unit)) || null };
  };
  return Object.fromEntries(nodes.map(([name, node]) => [name, quantity(node)]));
}
