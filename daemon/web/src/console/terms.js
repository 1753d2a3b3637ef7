// How long a page stands, and whether search engines may index it.

import { locale, newId, node, words } from "../controls.js";
import { drafts } from "./drafts.js";
import { showTime } from "./screen.js";

/** @import { Account, Terms } from "./api.js" */

const DAY = 86_400;
const USUAL_LIVES = [DAY, 7 * DAY, 30 * DAY, 90 * DAY, 365 * DAY];

/**
 * Offers the lives that the server allows, with its own default chosen until the person picks another.
 * @param {Account} account
 * @param {"publish" | "renew" | "batch"} purpose Only a single publication has a choice of indexing.
 */
export function termsChooser({ defaultTtlSeconds, maxTtlSeconds }, purpose = "publish") {
  const inWords = (/** @type {Terms} */ terms) =>
    purpose === "renew" ? lifeInWords(terms, true) : termsInWords(terms);
  const usual = defaultTtlSeconds ?? maxTtlSeconds;
  const lives = new Set([...USUAL_LIVES, usual, maxTtlSeconds ?? usual]);
  const allowed = [...lives].filter((life) => (life ?? Infinity) <= (maxTtlSeconds ?? Infinity));
  allowed.sort((one, other) => (one ?? Infinity) - (other ?? Infinity));

  const chosen = drafts.kept.terms;
  const ttlSeconds = chosen && allowed.includes(chosen.ttlSeconds) ? chosen.ttlSeconds : usual;
  const terms = { ttlSeconds, indexable: purpose === "publish" && chosen?.indexable === true };
  const summary = node("p.read-back", { role: "status" }, inWords(terms));
  const change = (/** @type {Partial<Terms>} */ part) => {
    drafts.kept.terms = Object.assign(terms, part);
    drafts.save();
    summary.textContent = inWords(terms);
  };

  const name = newId();
  const options = allowed.map((ttlSeconds) => {
    const radio = /** @type {HTMLInputElement} */ (node("input", { type: "radio", name, value: String(ttlSeconds) }));
    radio.checked = ttlSeconds === terms.ttlSeconds;
    radio.addEventListener("change", () => change({ ttlSeconds }));
    return node("label.option", {}, radio, ttlSeconds === null ? words.say("terms.untilRevoked") : length(ttlSeconds));
  });
  const indexable = /** @type {HTMLInputElement} */ (node("input", { type: "checkbox" }));
  indexable.checked = terms.indexable;
  indexable.addEventListener("change", () => change({ indexable: indexable.checked }));

  const element = node(
    "fieldset.entry",
    {},
    node("legend", {}, words.say("terms.howLong")),
    node("p.controls", {}, ...options),
    ...(purpose === "publish"
      ? [node("p.controls", {}, node("label.option", {}, indexable, words.say("terms.letIndex")))]
      : []),
    summary,
  );
  return { element, terms };
}

/** @param {Terms & { renews?: boolean }} terms */
export function termsInWords(terms) {
  return `${lifeInWords(terms, terms.renews ?? false)} ${words.say(terms.indexable ? "terms.indexed" : "terms.notIndexed")}`;
}

/**
 * @param {Terms} terms
 * @param {boolean} renews
 */
function lifeInWords({ ttlSeconds }, renews) {
  if (ttlSeconds === null) return words.say("page.untilRevoked");
  const values = { length: length(ttlSeconds), until: showTime(Date.now() + ttlSeconds * 1000) };
  return words.say(renews ? "terms.renewed" : "terms.stands", values);
}

/**
 * In the largest unit that divides it.
 * @param {number} seconds
 */
function length(seconds) {
  const units = Object.entries({ day: DAY, hour: 3600, minute: 60 });
  const [unit, size] = units.find(([, size]) => seconds % size === 0) ?? ["second", 1];
  return new Intl.NumberFormat(locale, { style: "unit", unit, unitDisplay: "long" }).format(seconds / size);
}
