// A Publicodes model in its own engine, and what its rules say of themselves.

import { Failure, Refusal } from "../errors.js";
import { setClock } from "../globals.js";
import { entryOf, resolve } from "../resolve.js";

/**
 * @typedef {object} Model
 * @property {any} publicodes The engine's module.
 * @property {any} engine
 * @property {Record<string, any>} rules The public ones, parsed.
 * @property {string | null} ownDate The day for which it was written, if it has a rule `date`.
 * @property {boolean} readsToday
 * @property {Set<string>} texts The last parts of the names that a formula compares with a text.
 * @property {string[]} outputs The rules that get a form.
 * @property {string[]} notifications
 */

export const DATE = "date";
/** A duration with an open end runs to the day on which the engine parsed it. This rule takes that day's place. */
export const TODAY = "jour de la demande answerd";
export const SILENT = { logger: { log() {}, warn() {}, error() {} }, warn: false };
const MOST_FORMS = 60;

/** @type {Model} */
export let model;

/** @param {{ outputs: string | null }} settings */
export async function loadModel({ outputs }) {
  const publicodes = await import(resolve("package.json", "publicodes", "import"));
  const entry = entryOf("", "./rules", "import") ?? entryOf("", ".", "import");
  const written = entry && (await import(entry)).default;
  if (typeof written !== "object" || !written) throw new Failure("the package's default export is no set of rules");

  const readsToday = closeDurations(written);
  // The engine reads the clock for every duration, and now uses it for none.
  setClock("2000-01-01");
  const engine = new publicodes.default(readsToday ? { ...written, [TODAY]: {} } : written, SILENT);
  const rules = { ...engine.getParsedRules() };
  delete rules[TODAY];
  Object.setPrototypeOf(rules, null);
  const ownDate = DATE in rules ? isoDate(engine.evaluate(DATE).nodeValue) : null;
  engine.resetCache();

  const names = Object.keys(rules);
  const notifications = names.filter((name) => rules[name].rawNode.type === "notification");
  const compared = JSON.stringify(written)
    .split(/ !?= '/)
    .slice(0, -1);
  const texts = new Set(compared.map((before) => leafOf(before.slice(-60))));
  model = { publicodes, engine, rules, ownDate, readsToday, texts, outputs: [], notifications };
  model.outputs = outputs === null ? usualOutputs() : outputs.split(";").map((it) => ruleNamed(it.trim(), "outputs"));

  const takenBy = (/** @type {string} */ name) => ({ ...aboutRule(name), isBare: undefined });
  const signatures = names.map((name) => ({ rule: name, title: titleOf(name), ...takenBy(name) }));
  const dated = ownDate ? `It is written for ${ownDate}.` : "It has no date of its own.";
  return {
    signatures,
    note: `A Publicodes model of ${names.length} rules, with ${model.outputs.length} forms. ${dated}`,
  };
}

/**
 * Gives the name back, or refuses it.
 * @param {string} name
 * @param {string} path
 */
export function ruleNamed(name, path) {
  if (name in model.rules) return name;
  throw new Refusal(`the model has no rule ${JSON.stringify(name)}`, path, [name, Object.keys(model.rules)]);
}

/**
 * A title such as "Montant" says nothing without its parent's.
 * @param {string} name
 * @returns {string}
 */
export function titleOf(name) {
  const { title, rawNode } = model.rules[name];
  const parent = model.rules[parentOf(name)];
  const own = rawNode["titre global"] ?? title;
  return parent && !own.includes(" ") ? `${parent.title}: ${own}` : own;
}

/** @param {string} name */
export function parentOf(name) {
  return name.split(" . ").slice(0, -1).join(" . ");
}

/**
 * What kind of value a rule takes. A bare one is a text that the model reads, and neither computes nor asks for.
 * @param {string} name
 * @returns {{ type: string | undefined, unit: string | undefined, choices: any[] | undefined, isBare: boolean }}
 */
export function aboutRule(name) {
  const rule = model.rules[name];
  const { unité, type: declared, "par défaut": usual } = rule.rawNode;
  const unit = unité ?? /^-?[\d.]+ ?([^\d\s./][^+*<>=]*)$/.exec(typeof usual === "string" ? usual : "")?.[1];
  const choices = rule.possibilities?.explanation?.map((/** @type {any} */ it) => it.nodeValue);
  const inferred = model.engine.baseContext.nodesTypes.get(rule)?.type;
  const named = /** @type {Record<string, string>} */ ({ date: "date", texte: "string", booléen: "boolean" })[declared];
  const compared = model.texts.has(leafOf(name)) ? "string" : undefined;
  return { type: named ?? (unit ? "number" : (inferred ?? compared)), unit, choices, isBare: !inferred && !!compared };
}

/**
 * The first paragraph of a text in Markdown, as plain text.
 * @param {unknown} markdown
 */
export function plainText(markdown) {
  if (typeof markdown !== "string") return "";
  const paragraphs = markdown.trim().split(/\n\s*\n/);
  const first = paragraphs.find((it) => !it.startsWith("#")) ?? "";
  return first.replace(/\[([^\]]*)\]\([^)]*\)|[*`]+/g, "$1").replace(/\s+/g, " ");
}

/**
 * `YYYY-MM-DD` for a date as the engine writes it, or else null.
 * @param {unknown} value
 */
export function isoDate(value) {
  return /^\d\d\/\d\d\/\d{4}$/.test(String(value)) ? String(value).split("/").reverse().join("-") : null;
}

/** @param {string} date */
export function engineDate(date) {
  return date.split("-").reverse().join("/");
}

/** @param {string} text */
function leafOf(text) {
  return text.slice(Math.max(text.lastIndexOf(". "), text.lastIndexOf('"')) + 1).trim();
}

/**
 * Gives each open end the rule for today, and tells whether there was one.
 * @param {any} part
 * @returns {boolean}
 */
function closeDurations(part) {
  if (typeof part !== "object" || part === null) return false;
  const ends = ["depuis", "jusqu'à"];
  const open = ends.filter((end) => part.durée?.[end] === undefined);
  if (open.length === 1) part.durée[open[0]] = TODAY;
  return Object.values(part).map(closeDurations).includes(true) || open.length === 1;
}

/** The amounts that the model summarises, or else those nearest its top. */
function usualOutputs() {
  const depth = (/** @type {string} */ name) => name.split(" . ").length;
  const isResult = (/** @type {string} */ name) => {
    const { rawNode } = model.rules[name];
    const isAsked = "par défaut" in rawNode || rawNode.type === "notification" || rawNode.déprécié;
    return name !== DATE && !isAsked && aboutRule(name).type === "number";
  };
  const results = Object.keys(model.rules).filter(isResult);
  const summarised = results.filter((name) => model.rules[name].rawNode.résumé);
  const computed = results.filter((name) => !model.rules[name].rawNode.question);
  const chosen = summarised.length > 0 ? summarised : computed.sort((one, other) => depth(one) - depth(other));
  return chosen.slice(0, MOST_FORMS);
}
