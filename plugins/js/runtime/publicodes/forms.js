// A form for each of a model's results. Its questions are the model's own, and are asked as the answer needs them.

import { DATE, aboutRule, model, plainText, titleOf } from "./model.js";
import { Words } from "./words.js";

const PRODUCER = "publicodes_evaluate";

/** @param {{ wanted: Record<string, any>, reference: string }} asked */
export function modelForms({ wanted: { list, open, fit }, reference }) {
  if (list) return model.outputs.map(heading);
  if (fit) return [withFields(heading(fit.request.evaluate[0]), fit.request, new Words(fit.language))];

  const words = new Words(open.language);
  return model.outputs.flatMap((name) => {
    const request = { package: reference, evaluate: [name], language: words.language };
    return idOf(name) === open.id ? [withFields(heading(name), request, words)] : [];
  });
}

/** @param {string} name */
function heading(name) {
  const { résumé, acronyme = "" } = model.rules[name].rawNode;
  // Several kinds of worker have a result of one title.
  const [first, ...rest] = name.split(" . ");
  const title = rest.length > 0 ? `${titleOf(name)} (${model.rules[first]?.title ?? first})` : titleOf(name);
  return { id: idOf(name), title, producer: PRODUCER, keywords: `${name} ${acronyme} ${plainText(résumé)}` };
}

/**
 * `salarié . coût total` gives `salarié.coût-total`, which needs no quotation marks in a shell.
 * @param {string} name
 */
function idOf(name) {
  return name.replaceAll(" . ", ".").replace(/[^\p{L}\p{N}.]+/gu, "-");
}

/**
 * @param {ReturnType<typeof heading>} form
 * @param {any} request It has the values that the fields start with.
 * @param {Words} words
 */
function withFields(form, request, words) {
  const stated = request.situation ?? {};
  const starts = startsOfCalculations();
  const isAsked = (/** @type {string} */ name) => {
    const { question, "par défaut": usual } = model.rules[name].rawNode;
    const { choices, isBare } = aboutRule(name);
    const canBeStated = question || usual !== undefined || starts.has(name) || choices || isBare;
    return name !== DATE && (Object.hasOwn(stated, name) || (canBeStated && !request.evaluate.includes(name)));
  };
  const names = Object.keys(model.rules).filter(isAsked);
  const date = { id: DATE, label: words.say("date"), type: "date", required: true, value: request.date };
  const situation = Object.fromEntries(names.map((name) => [name, { $value: name }]));
  return {
    ...form,
    fields: [date, ...names.map((name) => fieldFor(name, stated[name] ?? undefined))],
    request: { ...request, date: { $value: DATE }, situation },
  };
}

/** The rules that the model can solve for, such as the gross pay, and those from which it does so, such as the net. */
function startsOfCalculations() {
  /** @type {(found: string[], node: any) => string[] | undefined} */
  const find = (found, { nodeKind, explanation }) => {
    if (nodeKind !== "inversion") return undefined;
    return [...found, ...explanation.inversionCandidates.map((/** @type {any} */ it) => it.dottedName)];
  };
  const solved = Object.values(model.rules).filter(({ rawNode }) => "inversion numérique" in rawNode);
  return new Set(
    solved.flatMap((rule) => model.publicodes.reduceAST(find, [rule.dottedName], rule.explanation.valeur)),
  );
}

/**
 * @param {string} name
 * @param {unknown} stated
 */
function fieldFor(name, stated) {
  const { question, description } = model.rules[name].rawNode;
  const label = typeof question === "string" ? plainText(question) : titleOf(name);
  const base = { id: name, label, help: plainText(description).slice(0, 400) || undefined, whenNeeded: true };
  const { read, ...shape } = shapeOf(name);
  if (stated === undefined) return { ...base, ...shape };

  // What the field could not have given, such as an amount in another unit, stays as it was written.
  const value = read(typeof stated === "boolean" ? (stated ? "oui" : "non") : String(stated));
  return value === undefined ? { ...base, type: "text", value: String(stated) } : { ...base, ...shape, value };
}

/**
 * A field's type, and how it reads a stated text.
 * @param {string} name
 * @returns {{ type: string, read: (text: string) => unknown, choices?: object[], units?: object[] }}
 */
function shapeOf(name) {
  const { type, unit, choices } = aboutRule(name);
  const unquoted = (/** @type {string} */ text) => text.replace(/^'(.*)'$/s, "$1");
  const only = (/** @type {RegExp} */ shape) => (/** @type {string} */ text) => (shape.test(text) ? text : undefined);
  if (choices) {
    const labelOf = (/** @type {unknown} */ choice) => model.rules[`${name} . ${choice}`]?.title ?? String(choice);
    const read = (/** @type {string} */ text) => choices.find((choice) => String(choice) === unquoted(text));
    return { type: "choice", choices: choices.map((value) => ({ value, label: labelOf(value) })), read };
  }
  if (type === "boolean") return { type, read: (text) => ({ oui: true, non: false })[text] };
  if (type === "date") return { type, read: only(/^\d{4}-\d\d-\d\d$/) };
  if (type !== "number") return { type: "text", read: unquoted };
  if (!unit) return { type: "decimal", read: only(/^-?\d+(\.\d+)?$/) };

  const read = (/** @type {string} */ text) => (text === `${parseFloat(text)} ${unit}` ? text : undefined);
  return { type: "decimal", units: [{ value: unit, label: unit }], read };
}
