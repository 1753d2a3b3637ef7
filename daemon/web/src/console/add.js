// Adding a package, such as a workbook: what its plugin makes of it, its settings, and whether it is shared.

import { canonical } from "../../../../sdk/web/src/formats/json.js";
import { button, newId, node, picker, theirText, words } from "../controls.js";
import { call, install, unless } from "./daemon.js";
import { action, download, labelled } from "./screen.js";
import { linkTo } from "./search.js";
import { explain } from "./trouble.js";

/** @import { Installed } from "./api.js" */
/** @import { Field } from "../../../../sdk/web/src/types.js" */

const CREDITS = /** @type {const} */ (["author", "license", "source"]);

/** @returns {import("./screen.js").Screen} */
export function addScreen() {
  const work = node("div", {});
  const choose = picker("add.choose", {}, async ([{ path, content }]) => {
    const holder = node("div", {}, node("p.progress", { role: "status" }, words.say("add.reading")));
    work.replaceChildren(holder);
    try {
      const foreseen = await install(content, { file_name: path, dry_run: "true" });
      holder.replaceChildren(new Addition(path, content, foreseen).element);
    } catch (error) {
      holder.replaceChildren(node("div.trouble", { role: "alert" }, explain(error)));
    }
  });
  const content = [node("p", {}, words.say("add.about")), node("p.controls", {}, choose), work];
  return { title: words.say("add.title"), content };
}

/** One file, from its dry run until it is added. */
class Addition {
  #findings = node("div", { role: "status" });
  /** @type {Map<string, HTMLInputElement>} */
  #settings = new Map();
  #share = checkbox("add.share");
  #replace = checkbox("add.replace");

  /**
   * @param {string} name
   * @param {Blob} file
   * @param {Installed} foreseen
   */
  constructor(name, file, foreseen) {
    this.name = name;
    this.file = file;
    const own = (foreseen.settings ?? []).map((field) => this.#ownSetting(field));
    const credits = CREDITS.map((id) => labelled(`add.${id}`, this.#input(id)));
    const disclosure = foreseen.disclosure ? [theirText("p.notice", foreseen.disclosure)] : [];
    const sharing = [node("p", {}, words.say("add.sharing")), ...disclosure, this.#share.element];
    const controls = [
      action("button.primary", "add.submit", () => this.#add()),
      action("button", "add.check", async () => this.#show(await install(file, { ...this.#terms(), dry_run: "true" }))),
    ];

    this.element = node(
      "div.stack",
      {},
      this.#findings,
      node("details.fold", {}, node("summary", {}, words.say("add.settings")), ...own, ...credits),
      node("section.decision", {}, ...sharing, this.#replace.element, node("p.controls", {}, ...controls)),
    );
    this.#show(foreseen);
  }

  /** @param {Installed} foreseen */
  #show(foreseen) {
    const isTaken = foreseen.problem !== undefined;
    this.#findings.replaceChildren(
      ...findingsOf(foreseen),
      ...(isTaken ? [node("p.notice", {}, words.say("add.taken"))] : []),
    );
    this.#replace.element.hidden = !isTaken && !this.#replace.input.checked;
  }

  async #add() {
    const terms = this.#terms();
    const added = await install(this.file, terms);
    const wanted = { package: `${added.name}@${added.version}`, language: words.language, brief: true };
    const listed = await call("law_forms", wanted).catch(unless("FORBIDDEN"));

    const outcome = node("p.outcome.done", { role: "status", tabindex: "-1" }, words.say("add.done"));
    const problem = added.problem ? [theirText("p.notice", added.problem)] : [];
    const forms = (listed?.forms ?? []).map((form) => node("li", {}, linkTo(form)));
    this.element.replaceChildren(outcome, ...findingsOf(added), ...problem, node("ul.forms", {}, ...forms));
    const { settings } = terms;
    if (settings && !added.shared) {
      const save = button("button", "add.saveSettings", () => download("answerd.json", settings, "application/json"));
      this.element.append(node("p", {}, words.say("add.keepSettings")), node("p.controls", {}, save));
    }
    outcome.focus();
  }

  /** @returns {Record<string, string>} */
  #terms() {
    const given = [...this.#settings].map(([id, { value }]) => [id, value.trim()]).filter(([, value]) => value);
    return {
      file_name: this.name,
      share: String(this.#share.input.checked),
      replace: String(this.#replace.input.checked),
      ...(given.length > 0 && { settings: canonical(Object.fromEntries(given)) }),
    };
  }

  /** @param {Field} field */
  #ownSetting({ id, label, help }) {
    const input = this.#input(id);
    const name = theirText("label", label);
    const hint = theirText("p.help", help ?? "");
    name.setAttribute("for", input.id);
    input.setAttribute("aria-describedby", (hint.id = newId()));
    return node("div.entry", {}, name, hint, input);
  }

  /** @param {string} id */
  #input(id) {
    const input = /** @type {HTMLInputElement} */ (node("input", { type: "text", id: newId(), name: id }));
    this.#settings.set(id, input);
    return input;
  }
}

/** @param {Installed} entry */
function findingsOf({ name, version, notes = [] }) {
  return [theirText("h2", `${name} ${version}`), ...notes.map((note) => theirText("p", note))];
}

/** @param {"add.share" | "add.replace"} label */
function checkbox(label) {
  const input = /** @type {HTMLInputElement} */ (node("input", { type: "checkbox" }));
  return { input, element: node("p.controls", {}, node("label.option", {}, input, words.say(label))) };
}
