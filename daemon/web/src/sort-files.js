// Takes each file that a reader drops for what it is.

import { Found } from "../../../sdk/web/src/findings.js";
import { findBundle, rootsAmong } from "../../../sdk/web/src/formats/bundle.js";
import { Policy } from "../../../sdk/web/src/formats/policy.js";

/** @import { PickedFile } from "../../../sdk/web/src/types.js" */

/**
 * @typedef {object} Sorted
 * @property {PickedFile[]} bundle The files of what is a bundle, or a broken one, or several.
 * @property {PickedFile | null} trust
 * @property {PickedFile | null} policy
 * @property {PickedFile[]} others
 */

/**
 * Keys and a policy count only as a file of their own. Those in a folder or among a bundle's parts came from whoever sent it.
 * @param {PickedFile[]} files
 * @returns {Promise<Sorted>}
 */
export async function sortFiles(files) {
  if (rootsAmong(files.map(({ path }) => path)).includes(""))
    return { bundle: files, trust: null, policy: null, others: [] };

  /** @type {Map<string, PickedFile[]>} Each loose file, and each folder. */
  const groups = new Map();
  for (const file of files) {
    const [name] = file.path.split("/");
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)?.push(file);
  }

  /** @type {Sorted} */
  const sorted = { bundle: [], trust: null, policy: null, others: [] };
  for (const group of groups.values()) {
    const instead = await whyNoBundle(group);
    if (instead?.key === "trustFile" && !sorted.trust) sorted.trust = group[0];
    else if (!sorted.policy && (await isPolicy(group))) sorted.policy = group[0];
    else if (instead?.key === "severalBundles" || instead?.conclusion !== "notBundle")
      sorted.bundle = sorted.bundle.concat(group);
    else sorted.others = sorted.others.concat(group);
  }
  return sorted;
}

/**
 * One loose file is read as a zip, and anything else as a folder.
 * @param {PickedFile[]} files
 */
export function asSource(files) {
  return files.length === 1 && !files[0].path.includes("/") ? files[0].content : files;
}

/**
 * Null for a bundle, and for what the browser cannot read, so that the check meets that trouble and reports it.
 * @param {PickedFile[]} files
 */
async function whyNoBundle(files) {
  try {
    await findBundle(asSource(files));
    return null;
  } catch (error) {
    return error instanceof Found ? error.finding : null;
  }
}

/** @param {PickedFile[]} files */
async function isPolicy(files) {
  const source = asSource(files);
  return !Array.isArray(source) && Policy.read(source).then(Boolean, () => false);
}
