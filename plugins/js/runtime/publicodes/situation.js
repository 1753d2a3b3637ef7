// From a request's situation to the engine's. The engine takes a value of the wrong kind or unit, and only warns.

import { Refusal } from "../errors.js";
import { isDate } from "../globals.js";
import { DATE, SILENT, TODAY, aboutRule, engineDate, isoDate, model, ruleNamed } from "./model.js";

const AMOUNT = /^-?\d+(\.\d+)? ?([^\d\s.,][^+*<>=]*)?$/;

/**
 * @param {Record<string, unknown>} stated
 * @param {string} date
 */
export function setSituation(stated, date) {
  const given = Object.entries(stated).filter(([, value]) => value !== null);
  const situation = Object.fromEntries(given.map(([name, value]) => [name, expressionFor(name, value)]));
  const dates = [...(model.ownDate ? [DATE] : []), ...(model.readsToday ? [TODAY] : [])];
  try {
    model.engine.setSituation({ ...situation, ...Object.fromEntries(dates.map((name) => [name, engineDate(date)])) });
  } catch (error) {
    throw refusalOf(error, situation);
  }
  return situation;
}

/**
 * @param {string} name
 * @param {unknown} value
 */
function expressionFor(name, value) {
  const path = `situation.${name}`;
  if (name === DATE && model.ownDate) throw new Refusal("the request's own date sets this; leave it out", path);
  const { type, unit, choices } = aboutRule(ruleNamed(name, path));
  if (typeof value === "object")
    throw new Refusal('give a number, true or false, or a text such as "3000 €/mois"', path);
  const text = typeof value === "boolean" ? (value ? "oui" : "non") : String(value).trim();
  const isYesOrNo = text === "oui" || text === "non";
  const unquoted = text.replace(/^'(.*)'$|^"(.*)"$/s, "$1$2");

  // "non" also says that a rule of any kind does not apply.
  if (text === "non") return text;
  if (choices) {
    const choice = choices.find((it) => String(it) === unquoted || (typeof it === "number" && it === parseFloat(text)));
    if (choice === undefined)
      throw new Refusal(`give one of ${choices.join(", ")}`, path, [unquoted, choices.map(String)]);
    return typeof choice === "string" && !isoDate(choice) ? `'${choice}'` : text;
  }
  if (type === "boolean" && !isYesOrNo) throw new Refusal("give oui or non", path);
  if (type === "string") return `'${unquoted}'`;
  if (isDate(text) && type !== "number") return engineDate(text);
  if (type === "date" && !/^(\d\d\/)?\d\d\/\d{4}$/.test(text))
    throw new Refusal("give a date, such as 2026-09-01", path);
  if (type === "number") checkAmount(text, unit, path);
  return text;
}

/**
 * @param {string} text
 * @param {string | undefined} unit
 * @param {string} path
 */
function checkAmount(text, unit, path) {
  const refusal = () => new Refusal(`give an amount, such as ${["1250.5", unit].join(" ").trim()}`, path);
  const isFormula = /^[\p{L}(]| [-+*/] /u.test(text) && text !== "oui";
  if (isFormula) return;
  if (!AMOUNT.test(text) || isDate(text)) throw refusal();
  if (!unit || text.endsWith(` ${unit}`)) return;

  const warn = () => {
    throw refusal();
  };
  const options = { logger: { ...SILENT.logger, warn }, warn: { unitConversion: true } };
  new model.publicodes.default({}, options).evaluate({ valeur: text, unité: unit });
}

/**
 * The engine does not say which value it could not read, so each is tried alone.
 * @param {any} error
 * @param {Record<string, string>} situation
 */
function refusalOf(error, situation) {
  const fails = (/** @type {string} */ name) => {
    try {
      return !model.engine.setSituation({ [name]: situation[name] });
    } catch {
      return true;
    }
  };
  const name = Object.keys(situation).find(fails);
  const message = `the model's engine cannot read it: ${String(error.message).replace(/\s+/g, " ").trim()}`;
  return new Refusal(message, name === undefined ? "situation" : `situation.${name}`);
}
