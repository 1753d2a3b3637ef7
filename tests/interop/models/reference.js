// Evaluates requests with Publicodes on Node.js. It reads a list of them, and prints the values and the times.
//
//   node reference.js FOLDER < REQUESTS.json      FOLDER has the engine and the models in its node_modules

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const MODELS = {
  "modele-social": "modele-social/dist/index.js",
  "betagouv.publicodes-voiture": "@betagouv/publicodes-voiture/dist/publicodes-build/index.js",
};

const load = (path) => import(pathToFileURL(join(process.argv[2], "node_modules", path)));
const requests = JSON.parse(readFileSync(0, "utf8"));

const started = performance.now();
const { default: Engine, serializeUnit } = await load("publicodes/dist/index.js");
const { default: rules } = await load(MODELS[requests[0].package]);
const engine = new Engine(rules, { logger: { log() {}, warn() {}, error() {} } });
const loadSeconds = (performance.now() - started) / 1000;

const answers = requests.map(({ date, situation, evaluate }) => {
  const before = performance.now();
  engine.setSituation({ ...situation, ...("date" in rules && { date: date.split("-").reverse().join("/") }) });
  const nodes = evaluate.map((name) => [name, engine.evaluate(name)]);
  const seconds = (performance.now() - before) / 1000;

  const quantity = ({ nodeValue = null, unit }) => ({ value: nodeValue, unit: (unit && serializeUnit(unit)) || null });
  const value = Object.fromEntries(nodes.map(([name, node]) => [name, quantity(node)]));
  const unstated = [...new Set(nodes.flatMap(([, node]) => Object.keys(node.missingVariables)))];
  return { value, unstated, seconds };
});
console.log(JSON.stringify({ loadSeconds, answers }));
