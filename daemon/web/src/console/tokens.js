// Replacing a token by a new one, which takes over its pages.

import { newId, node, words } from "../controls.js";
import { call, unless } from "./daemon.js";
import { action, confirm, copyable, labelled } from "./screen.js";

/**
 * @param {import("./api.js").Account} account
 * @returns {import("./screen.js").Screen}
 */
export function tokensScreen({ replaceable }) {
  const known = node("datalist", { id: newId() }, ...replaceable.map((value) => node("option", { value })));
  const oldName = nameInput({ name: "name", list: known.id });
  const newName = nameInput({ name: "newName" });

  const unknown = node("div", {});

  const replace = action("button.primary", "tokens.submit", async () => {
    const name = oldName.value.trim();
    if (!name) return oldName.focus();
    if (!(await confirm("tokens.sure", name, "tokens.submit"))) return;

    unknown.replaceChildren();
    const sent = call("law_replace_token", { name, newName: newName.value.trim() || null });
    const handed = await sent.catch(unless("NOT_FOUND"));
    if (!handed) return unknown.append(node("div.trouble", { role: "alert" }, words.say("tokens.unknown")));

    const outcome = node(
      "p.outcome.done",
      { role: "status", tabindex: "-1" },
      words.say("tokens.done", { name: handed.name }),
    );
    holder.replaceChildren(outcome, copyable("tokens.secret", handed.token, "tokens.secretHelp"));
    outcome.focus();
  });
  const holder = node(
    "div.stack",
    {},
    node("p", {}, words.say("tokens.about")),
    labelled("tokens.name", oldName, "tokens.nameHelp"),
    known,
    labelled("tokens.newName", newName, "tokens.newNameHelp"),
    node("p.controls", {}, replace),
    unknown,
  );
  return { title: words.say("tokens.title"), content: [holder] };
}

/** @param {Record<string, string>} attributes */
function nameInput(attributes) {
  const plain = { type: "text", autocomplete: "off", autocapitalize: "none", spellcheck: "false" };
  return /** @type {HTMLInputElement} */ (node("input", { ...plain, ...attributes }));
}
