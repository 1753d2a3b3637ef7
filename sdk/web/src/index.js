// Verifies an answerd publication, in a browser or in Node.js.

import { spawn } from "#spawn";
import released from "../released.json" with { type: "json" };
import { readAddress } from "./address.js";
import { Policy } from "./formats/policy.js";
import { readTrust } from "./formats/trust.js";
import { replayIn } from "./host/runner.js";
import { Words } from "./render/words.js";
import { Site } from "./site.js";
import { Supplied } from "./supplied.js";
import { verifyBundle, verifyPage } from "./verify.js";

export { readAddress };
export { toDom, toHtml } from "./render/element.js";
export { toJson, wholeReport } from "./render/report.js";
export { toText } from "./render/text.js";

/** @import { PickedFile } from "./types.js" */

/**
 * @typedef {object} Evidence A bundle, an address, or both.
 * @property {Blob | PickedFile[]} [bundle] A zip, or the files of a folder.
 * @property {string} [address] A page's address. Beside a bundle, the address of the publisher's site is enough.
 * @property {Blob} [trust] A copy of the publisher's `/keys`. Without it, the keys at `address` are trusted.
 * @property {Blob} [policy] A C2SP tlog-policy, whose witnesses must have cosigned it.
 * @property {PickedFile[]} [files] Plugins and package files that the bundle does not carry.
 */

/**
 * @typedef {object} Options
 * @property {AbortSignal} [signal]
 * @property {Date} [now]
 * @property {typeof fetch} [fetch]
 * @property {string} [nonce] For replaying recorded replies. A real check needs the default, which is random.
 */

/**
 * Makes the five checks. It throws only when the address, the trust file, the policy or one of `files` cannot be used.
 * @param {Evidence} evidence
 * @param {Options} [options]
 */
export async function verify({ bundle, address, trust, policy, files = [] }, { now = new Date(), ...options } = {}) {
  const supplied = new Supplied();
  for (const file of files) await supplied.add(file);
  const site = address === undefined ? null : siteAt(address, options);
  const verifier = {
    trust: trust ? await readTrust(trust) : null,
    policy: policy ? await Policy.read(policy) : null,
    site,
    supplied,
    released,
    now: now.toJSON(),
    replay: replayIn(spawn, options.signal),
  };

  if (bundle) return verifyBundle(bundle, verifier);
  if (!site?.publicId) throw new TypeError("give a bundle, or the address of an answer's page");
  return verifyPage({ ...verifier, site });
}

/** @param {string} language The name of a file in locales/, such as `en`. */
export async function loadWords(language = "en") {
  if (!/^[a-z]+$/.test(language)) throw new TypeError("a language is a tag such as en");
  const texts = await import(`../locales/${language}.json`, { with: { type: "json" } });
  return new Words(language, texts.default);
}

/**
 * @param {string} text
 * @param {Options} options
 */
function siteAt(text, options) {
  const address = readAddress(text);
  if (typeof address === "string" || !address.site) throw new TypeError("that is not the address of a page or a site");
  return new Site(address.site, address.publicId, options);
}
