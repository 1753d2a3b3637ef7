// The first screen: finding a question in one's own words.

import { node, theirText, words } from "../controls.js";
import { correctionNotice } from "./correction.js";
import { call, codeOf } from "./daemon.js";
import { drafts } from "./drafts.js";
import { labelled, link, refresh } from "./screen.js";
import { explain } from "./trouble.js";

/** @import { FormHeading, Package } from "./api.js" */
/** @import { Screen } from "./screen.js" */

const MOST_FOUND = 12;
/** So many leave room on the screen for the matches by meaning. */
const MOST_FOUND_BEFORE_OTHERS = 4;
const MOST_LISTED = 500;
/** How long typing must pause before the search follows, in milliseconds. */
const PAUSE = 250;

/** @returns {Promise<Screen>} */
export async function searchScreen() {
  const { packages } = await call("law_packages", { limit: MOST_LISTED });
  const attributes = { id: "query", type: "search", maxlength: "300", autocomplete: "off", dir: "auto" };
  const input = /** @type {HTMLInputElement} */ (node("input", attributes));
  const status = node("p.note", { role: "status" });
  const results = node("div.results", {});
  input.value = drafts.kept.query;

  const search = async () => {
    const query = input.value;
    const { content, summary } = await find(query, packages);
    if (query !== input.value) return;
    status.textContent = summary;
    results.replaceChildren(...content);
  };
  const showTrouble = (/** @type {unknown} */ error) => {
    if (codeOf(error) === "UNAUTHENTICATED") refresh();
    status.textContent = "";
    results.replaceChildren(node("div.trouble", { role: "alert" }, explain(error)));
  };

  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const searchSoon = () => {
    drafts.kept.query = input.value;
    drafts.save();
    clearTimeout(timer);
    timer = setTimeout(() => search().catch(showTrouble), PAUSE);
  };
  input.addEventListener("input", searchSoon);
  input.addEventListener("keydown", ({ key }) => key === "Enter" && searchSoon());

  await search();
  const box = node("div", { role: "search" }, labelled("search.label", input, "search.help"));
  return { title: words.say("search.title"), content: [...correctionNotice(), box, status, results] };
}

/**
 * The best matches, or else everything.
 * @param {string} query
 * @param {Package[]} packages
 */
async function find(query, packages) {
  const wanted = { language: words.language, brief: true };
  if (query.trim() !== "") {
    const { forms, neural } = await call("law_forms", { ...wanted, query, limit: MOST_FOUND });
    const close = neural?.matches ?? [];
    const byWords = close.length > 0 ? forms.slice(0, MOST_FOUND_BEFORE_OTHERS) : forms;
    const byMeaning = close.filter(({ id }) => byWords.every((form) => form.id !== id));

    const content = byWords.length > 0 ? [ranked(byWords, packages)] : [];
    if (byMeaning.length > 0) content.push(node("h2", {}, words.say("search.byMeaning")), ranked(byMeaning, packages));
    if (content.length > 0)
      return { content, summary: words.say(forms.length > 0 ? "search.found" : "search.noneByWords") };
  }
  const { forms } = await call("law_forms", { ...wanted, limit: MOST_LISTED });
  return { content: byPackage(forms, packages), summary: words.say(query.trim() ? "search.none" : "search.all") };
}

/**
 * @param {FormHeading[]} forms
 * @param {Package[]} packages
 */
function ranked(forms, packages) {
  const item = (/** @type {FormHeading} */ form) =>
    node("li", {}, linkTo(form), theirText("p.note", subjectOf(form, packages)));
  return node("ol.forms", {}, ...forms.map(item));
}

/**
 * @param {FormHeading[]} forms
 * @param {Package[]} packages
 */
function byPackage(forms, packages) {
  return [...new Set(forms.map((form) => form.package))].map((name) => {
    const own = forms.filter((form) => form.package === name);
    const items = own.map((form) => node("li", {}, linkTo(form)));
    const count = node("span.count", {}, `(${items.length})`);
    const summary = node("summary", {}, theirText("span", subjectOf(own[0], packages)), " ", count);
    return node("details.fold", {}, summary, node("ul.forms", {}, ...items));
  });
}

/** @param {FormHeading} form */
export function linkTo({ id, title }) {
  return link("a", `ask/${id.split("/").map(encodeURIComponent).join("/")}`, title);
}

/**
 * What a form is about.
 * @param {FormHeading} form
 * @param {Package[]} packages
 */
export function subjectOf({ package: name, subject }, packages) {
  if (name === null) return words.say("search.others");
  const title = subject ?? packageNamed(name, packages)?.title;
  return title ? `${title} (${name})` : name;
}

/**
 * @param {unknown} reference
 * @param {Package[]} packages
 */
export function packageNamed(reference, packages) {
  return packages.find(({ name, version }) => reference === name || reference === `${name}@${version}`);
}
