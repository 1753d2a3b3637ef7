// A package's files as ES modules. JSON and CommonJS are given the exports that Node.js gives them.

import { Failure } from "./errors.js";
import { joinPath, manifestAround, resolve } from "./resolve.js";

/** @type {Map<string, { exports: any }>} */
const required = new Map();

/** @param {string} path */
export function moduleSource(path) {
  if (/\.[cm]?tsx?$/.test(path)) throw new Failure(`${path} is TypeScript; bundle it into JavaScript first`);
  const isJson = path.endsWith(".json");
  const script = isJson || required.has(path) ? null : asCommonJs(path);
  // Older packages write `assert` for what became `with`.
  if (script === undefined) return __answerd.read(path).replace(/(?<=\.json["']\s*)assert(?=\s*\{)/g, "with  ");

  const exports = script ? runCommonJs(path, script) : requireFile(path);
  const keys = isJson ? [] : Object.keys(Object(exports));
  const names = keys.filter((name) => /^[A-Za-z_$][\w$]*$/.test(name) && name !== "default");
  const named = names.map((name, index) => `const e${index} = all.${name}; export { e${index} as ${name} };`);
  return `const all = __answerd.require(${JSON.stringify(path)}); export default all; ${named.join(" ")}`;
}

/** @param {string} path */
export function requireFile(path) {
  if (path.endsWith(".json") && !required.has(path)) required.set(path, { exports: parseJson(path) });
  if (required.has(path)) return required.get(path)?.exports;

  const script = asCommonJs(path);
  if (!script) throw new Failure(`${path} is an ES module, so it cannot be required; import it`);
  return runCommonJs(path, script);
}

/** @param {string} path */
function parseJson(path) {
  try {
    return JSON.parse(__answerd.read(path));
  } catch (error) {
    throw new Failure(`${path}: ${error}`);
  }
}

/**
 * Undefined for an ES module. Where nothing says which it is, it is one if it does not parse as the other.
 * @param {string} path
 */
function asCommonJs(path) {
  const declared = path.endsWith(".mjs") ? "module" : path.endsWith(".cjs") ? "commonjs" : manifestAround(path).type;
  if (declared === "module") return undefined;
  const source = __answerd.read(path).replace(/^#!/, "//");
  try {
    const wrapped = `(function (exports, require, module, __filename, __dirname, global) {${source}\n})`;
    return /** @type {Function} */ (__answerd.runScript(path, wrapped));
  } catch (error) {
    // npm writes `"type": "commonjs"` into every new package.
    if (path.endsWith(".cjs") || !(error instanceof SyntaxError)) throw error;
    return undefined;
  }
}

/**
 * @param {string} path
 * @param {Function} script
 */
function runCommonJs(path, script) {
  const module = { exports: {} };
  const require = (/** @type {string} */ specifier) => requireFile(resolve(path, specifier, "require"));
  required.set(path, module);
  try {
    script.call(module.exports, module.exports, require, module, path, joinPath(path, ".."), globalThis);
  } catch (error) {
    required.delete(path);
    throw error;
  }
  return module.exports;
}
