// My pages: finding the token's previews and publications, and withdrawing all that were found.

import { button, node, words } from "../controls.js";
import { call, may, unless } from "./daemon.js";
import { drafts } from "./drafts.js";
import { listing } from "./listing.js";
import { action, confirm, go, labelled, link, refresh, select } from "./screen.js";

/** @import { Account, Filter } from "./api.js" */
/** @import { Screen } from "./screen.js" */

const AT_A_TIME = 25;
const TEXTS = /** @type {const} */ (["text", "reference", "package", "plugin"]);
const STATES = /** @type {const} */ (["published", "superseded", "revoked", "expired", "waiting"]);

/**
 * @param {Account} account
 * @param {string} argument How many to skip.
 * @returns {Promise<Screen>}
 */
export async function pagesScreen(account, argument) {
  const offset = Number(argument) || 0;
  const { filter } = drafts.kept;
  const found = await call("law_list_publications", { ...filter, limit: AT_A_TIME, offset, previews: true });
  const count = found.total + (found.totalPreviews ?? 0);

  const turns = [
    ...(offset > 0 ? [link("a", `pages/${Math.max(0, offset - AT_A_TIME)}`, words.say("pages.newer"))] : []),
    ...(found.truncated ? [link("a", `pages/${offset + AT_A_TIME}`, words.say("pages.older"))] : []),
  ];
  const withdraw = count > 0 ? [link("a", "withdraw", words.say("withdraw.start"))] : [];
  const summary = node(
    "p.controls",
    {},
    node("span", {}, words.say("filter.found", { count: String(count) })),
    ...withdraw,
  );
  const content = [
    filterForm(account, filter),
    ...(narrows(filter) ? [summary] : count === 0 ? [node("p", {}, words.say("pages.none"))] : []),
    ...listing(found, true),
    node("p.controls", {}, ...turns),
  ];
  return { title: words.say("pages.title"), content };
}

/** @returns {Promise<Screen>} */
export async function withdrawScreen() {
  const title = words.say("withdraw.title");
  const { filter } = drafts.kept;
  const back = () => link("a", "pages", words.say("withdraw.back"));
  if (!narrows(filter)) return { title, content: [node("p.controls", {}, back())] };

  const found = await call("law_withdraw_answers", { ...filter, dryRun: true });
  const count = String(found.count);
  const decision = node("section.decision", {});
  const shown = node("div", {}, ...listing(found, false));
  const withdraw = action("button.danger", "withdraw.all", async () => {
    if (!(await confirm("withdraw.sure", words.say("withdraw.count", { count }), "withdraw.all"))) return;
    const sent = call("law_withdraw_answers", { ...filter, selection: found.selection });
    const done = await sent.catch(unless("CONFLICT"));
    const said = done ? words.say("withdraw.done", { count: String(done.count) }) : words.say("withdraw.changed");
    const outcome = node(done ? "p.outcome.done" : "p.outcome", { role: "status", tabindex: "-1" }, said);
    shown.remove();
    decision.replaceChildren(
      outcome,
      node("p.controls", {}, done ? back() : button("button", "console.retry", refresh)),
    );
    outcome.focus();
  });

  decision.append(node("p", {}, words.say("withdraw.count", { count })));
  if (found.truncated) decision.append(node("p", {}, words.say("withdraw.truncated")));
  decision.append(node("p.controls", {}, ...(found.count > 0 ? [withdraw] : []), back()));
  return { title, content: [shown, decision] };
}

/** @param {Filter} filter */
function narrows(filter) {
  return Object.keys(filter).some((key) => key !== "all");
}

/**
 * What is typed here stays out of the address, since it may be a person's name.
 * @param {Account} account
 * @param {Filter} filter
 */
function filterForm(account, filter) {
  const boxes = TEXTS.map((name) => {
    const attributes = { id: `filter-${name}`, type: "search", maxlength: "200", autocomplete: "off", dir: "auto" };
    return /** @type {HTMLInputElement} */ (node("input", { ...attributes, value: filter[name] ?? "" }));
  });
  const state = select("filter.anyState", [["preview", "state.prepared"], ...STATES.map(stateOption)], filter.state);
  const all = /** @type {HTMLInputElement} */ (node("input", { type: "checkbox", id: "filter-all" }));
  all.checked = filter.all ?? false;

  const [text, ...others] = TEXTS.map((name, index) => labelled(`filter.${name}`, boxes[index]));
  const more = node(
    "details.fold",
    {},
    node("summary", {}, words.say("filter.more")),
    ...others,
    labelled("filter.state", state),
  );
  if (may(account, "admin"))
    more.append(node("p.controls", {}, node("label.option", {}, all, words.say("filter.all"))));
  more.toggleAttribute(
    "open",
    Object.keys(filter).some((key) => key !== "text"),
  );

  const apply = (/** @type {Filter} */ wanted) => {
    drafts.kept.filter = wanted;
    drafts.save();
    go("pages");
  };
  const clear = Object.keys(filter).length > 0 ? [button("button.quiet", "filter.clear", () => apply({}))] : [];
  const find = node("button", { type: "submit" }, words.say("filter.find"));
  const form = node("form.filters", { role: "search" }, text, more, node("p.controls", {}, find, ...clear));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const given = [
      ...TEXTS.map((name, index) => [name, boxes[index].value.trim()]),
      ["state", state.value],
      ["all", all.checked],
    ];
    apply(Object.fromEntries(given.filter(([, value]) => value)));
  });
  return form;
}

/**
 * @param {(typeof STATES)[number]} state
 * @returns {Parameters<typeof select>[1][number]}
 */
function stateOption(state) {
  return [state, `state.${state}`];
}
