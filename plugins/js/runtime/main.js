// The steps that the plugin's Rust calls. Each takes JSON, and gives the JSON of its outcome.

import { outcomeOf } from "./errors.js";
import { loadFunctions, run } from "./functions.js";
import { installGlobals } from "./globals.js";
import { moduleSource, requireFile } from "./modules.js";
import { evaluate } from "./publicodes/evaluate.js";
import { modelForms } from "./publicodes/forms.js";
import { loadModel } from "./publicodes/model.js";
import { resolve } from "./resolve.js";

/** @type {Record<string, (argument: any) => unknown>} */
const STEPS = { loadFunctions, run, loadModel, evaluate, modelForms };

installGlobals();
__answerd.resolve = (importer, specifier) => resolve(importer, specifier, "import");
__answerd.moduleSource = moduleSource;
__answerd.require = requireFile;
__answerd.step = async (name, json) => {
  try {
    return JSON.stringify({ done: await STEPS[name](JSON.parse(json)) });
  } catch (error) {
    return JSON.stringify(outcomeOf(error));
  }
};
