// The one reader of addresses. It takes a link as people paste it: inside a sentence, with tracking parameters or a
// fragment, without its scheme, or wrapped by a mail filter.

const INVISIBLE = /[\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g;
const SEPARATORS = /[\s<>()|^"'`“”‘’«»„]+/;
const CLOSING_PUNCTUATION = ".,;:!?]}*…。，";

/** Pages of a site that a reader may give for the site itself. */
const SITE_PAGES = ["", "verify", "verify.html", "keys", "revoke"];

/** A bundle and a keys file have names that could be a site's. */
const FILE_ENDINGS = /\.(zip|json)$/;

/**
 * @typedef {object} Address
 * @property {string | null} site Without a last slash. Null when only an id was given.
 * @property {string | null} publicId Null when only a site was given.
 */

/** @typedef {"none" | "preview" | "several"} NoAddress Its words are in the locales, under `address.`. */

/**
 * @param {string} text
 * @returns {Address | NoAddress}
 */
export function readAddress(text) {
  const words = text.replace(INVISIBLE, "").split(SEPARATORS).filter(Boolean);
  let read = words.map((word) => readWord(word, true));
  // Among other words, a site's bare name could as well be a file's.
  if (words.length === 1 && read[0] === "none" && !FILE_ENDINGS.test(words[0])) read = [readWord(`${words[0]}/`, true)];
  const addresses = read.filter((it) => typeof it !== "string");
  const pages = addresses.filter(({ publicId }) => publicId !== null);
  if (pages.length === 0 && read.includes("preview")) return "preview";

  const candidates = pages.length > 0 ? pages : addresses;
  const sites = new Set(candidates.flatMap(({ site }) => site ?? []));
  const ids = new Set(candidates.flatMap(({ publicId }) => publicId ?? []));
  if (sites.size > 1 || ids.size > 1) return "several";
  return candidates.length === 0 ? "none" : { site: [...sites][0] ?? null, publicId: [...ids][0] ?? null };
}

/**
 * @param {string} word
 * @param {boolean} mayWrap Whether to look for a link inside its query.
 * @returns {Address | NoAddress}
 */
function readWord(word, mayWrap) {
  let end = word.length;
  while (end > 0 && CLOSING_PUNCTUATION.includes(word[end - 1])) end--;
  const url = urlIn(word.slice(0, end));
  if (!url) {
    const publicId = word.split("/").map(publicIdIn).findLast(Boolean);
    return publicId ? { site: null, publicId } : "none";
  }

  const segments = url.pathname.split("/").slice(1);
  const siteUpTo = (/** @type {number} */ length) => [url.origin, ...segments.slice(0, length)].join("/");
  const lastPair = (/** @type {string} */ name, /** @type {(next: string) => unknown} */ fits) =>
    segments.findLastIndex((segment, at) => segment.toLowerCase() === name && fits(segments[at + 1] ?? ""));

  const page = lastPair("a", publicIdIn);
  if (page >= 0) return { site: siteUpTo(page), publicId: publicIdIn(segments[page + 1]) };
  if (lastPair("p", (next) => /^[0-9a-f]{32}/i.test(next)) >= 0) return "preview";
  if (lastPair("a", (next) => /^[0-9a-f]{4}/i.test(next)) >= 0) return "none";

  const wrapped = mayWrap ? [...url.searchParams.values()].map((value) => readWord(value, false)) : [];
  const inner = wrapped.find((it) => it === "preview" || (typeof it !== "string" && it.site && it.publicId));
  if (inner) return inner;

  const length = segments.findLastIndex((segment) => !SITE_PAGES.includes(segment)) + 1;
  return { site: siteUpTo(length), publicId: null };
}

/**
 * A word's web address. It gets `https` unless it is on this machine, since nothing else is ever asked over HTTP.
 * @param {string} word
 */
function urlIn(word) {
  const scheme = word.search(/https?:\/\//i);
  const hasHost = /^(localhost|[a-z0-9-]+(\.[a-z0-9-]+)+)(:\d+)?\//i.test(word);
  const text = hasHost ? `http://${word}` : scheme >= 0 ? word.slice(scheme) : "";
  try {
    const url = new URL(text);
    if (!/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) url.protocol = "https:";
    return url;
  } catch {
    return null;
  }
}

/**
 * The id that starts a path segment, whatever punctuation follows it.
 * @param {string} segment
 */
function publicIdIn(segment) {
  return /^[0-9a-f]{32}(?![0-9a-z])/i.exec(segment)?.[0].toLowerCase() ?? null;
}
