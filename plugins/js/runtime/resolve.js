// Which file an import means, as Node.js and bundlers find it among a package's files and its `node_modules`.

import { Failure } from "./errors.js";

/** @typedef {"import" | "require"} Use */

const ENDINGS = ["", ".js", ".mjs", ".cjs", ".json", "/index.js", "/index.mjs", "/index.cjs", "/index.json"];

/** @type {Map<string, any>} */
const manifests = new Map();

/**
 * @param {string} importer
 * @param {string} specifier
 * @param {Use} use
 */
export function resolve(importer, specifier, use) {
  const found = find(importer, specifier, use);
  if (found !== null) return found;

  const before = __answerd.read(importer).split(specifier)[0];
  const why = /^[./#]/.test(specifier)
    ? "the package has no such file"
    : "it is not in node_modules. Run `npm install`; Node.js's own modules are not offered";
  throw new Failure(`${importer}:${before.split("\n").length}: cannot ${use} ${JSON.stringify(specifier)}: ${why}`);
}

/**
 * The file that a package offers at a path such as `.` or `./rules`, or null.
 * @param {string} folder
 * @param {string} path
 * @param {Use} use
 * @returns {string | null}
 */
export function entryOf(folder, path, use) {
  const { exports, browser, module, main } = manifestOf(folder);
  if (exports !== undefined && exports !== null) {
    const hasPaths = typeof exports === "object" && Object.keys(exports).some((key) => key.startsWith("."));
    return mapped(folder, hasPaths ? exports : { ".": exports }, path, use);
  }
  const paths = path === "." ? [use === "import" && module, browser, main, "index"] : [path];
  const files = paths.map((it) => (typeof it === "string" ? fileAt(joinPath(folder, it)) : null));
  return files.find((file) => file !== null) ?? null;
}

/**
 * The `package.json` of the package that a file is in.
 * @param {string} file
 */
export function manifestAround(file) {
  return manifestOf(rootOf(file));
}

/**
 * With no `.` or `..` left in it. The root is the empty path.
 * @param {string} base
 * @param {string} path
 */
export function joinPath(base, path) {
  const parts = [];
  for (const part of `${base}/${path}`.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/**
 * @param {string} importer
 * @param {string} specifier
 * @param {Use} use
 */
function find(importer, specifier, use) {
  if (/^\.\.?(\/|$)/.test(specifier)) return fileAt(joinPath(importer, `../${specifier}`));
  if (specifier.startsWith("#"))
    return mapped(rootOf(importer), manifestAround(importer).imports ?? {}, specifier, use);

  const [, name, rest] = /^((?:@[^/]+\/)?[^/]*)(.*)$/s.exec(specifier) ?? [];
  const folders = foldersAround(importer).map((folder) => joinPath(folder, `node_modules/${name}`));
  const folder = manifestAround(importer).name === name ? rootOf(importer) : folders.find(isPackage);
  return folder === undefined ? null : entryOf(folder, `.${rest}`, use);
}

/**
 * Looks a path up in `exports` or `imports`, whose keys may have one `*`.
 * @param {string} folder
 * @param {Record<string, unknown>} table
 * @param {string} path
 * @param {Use} use
 */
function mapped(folder, table, path, use) {
  const patterns = Object.keys(table).filter((key) => key.includes("*"));
  patterns.sort((one, other) => other.indexOf("*") - one.indexOf("*") || other.length - one.length);
  const fits = (/** @type {string} */ key) => path.startsWith(key.split("*")[0]) && path.endsWith(key.split("*")[1]);
  const key = Object.hasOwn(table, path) ? path : patterns.find(fits);
  if (key === undefined) return null;

  const star = key.indexOf("*");
  const filling = path.slice(star, path.length - (key.length - star - 1));
  const target = chosen(table[key], use)?.replaceAll("*", () => filling);
  return target === undefined ? null : fileAt(joinPath(folder, target));
}

/**
 * The first target whose condition holds. Code for browsers needs none of Node.js's modules.
 * @param {unknown} target
 * @param {Use} use
 * @returns {string | undefined}
 */
function chosen(target, use) {
  if (typeof target !== "object" || target === null) return typeof target === "string" ? target : undefined;
  const holds = (/** @type {string} */ key) => Array.isArray(target) || [use, "browser", "default"].includes(key);
  const targets = Object.entries(target).map(([key, inner]) => (holds(key) ? chosen(inner, use) : undefined));
  return targets.find((it) => it !== undefined);
}

/** @param {string} path */
function fileAt(path) {
  return ENDINGS.map((ending) => joinPath("", path + ending)).find((file) => __answerd.has(file)) ?? null;
}

/** @param {string} file */
function rootOf(file) {
  return foldersAround(file).find(isPackage) ?? "";
}

/**
 * The nearest first.
 * @param {string} file
 */
function foldersAround(file) {
  const parts = file.split("/");
  return parts.map((_, count) => parts.slice(0, count).join("/")).reverse();
}

/** @param {string} folder */
function isPackage(folder) {
  return __answerd.has(joinPath(folder, "package.json"));
}

/** @param {string} folder */
function manifestOf(folder) {
  if (!manifests.has(folder)) manifests.set(folder, JSON.parse(__answerd.read(joinPath(folder, "package.json"))));
  return manifests.get(folder);
}
