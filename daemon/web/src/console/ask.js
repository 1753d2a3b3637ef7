// Filling in a question, and adding its answer to the document.

import { canonical, valueAt } from "../../../../sdk/web/src/formats/json.js";
import { aView } from "../../../../sdk/web/src/formats/view.js";
import { entriesFor, isAnswered, readAll } from "../../../../sdk/web/src/forms/entries.js";
import { firstValues } from "../../../../sdk/web/src/forms/form.js";
import { identify } from "../../../../sdk/web/src/provenance.js";
import { unpublishedCalculation } from "../../../../sdk/web/src/render/document.js";
import { toDom } from "../../../../sdk/web/src/render/element.js";
import { locale, node, theirText, words } from "../controls.js";
import { Interview } from "../form/interview.js";
import { Failed, ask, call, codeOf, may } from "./daemon.js";
import { MOST_ANSWERS } from "./document.js";
import { drafts } from "./drafts.js";
import { action, confirm, go, link, refresh } from "./screen.js";
import { packageNamed, subjectOf } from "./search.js";
import { explain } from "./trouble.js";

/** @import { Entry } from "../../../../sdk/web/src/forms/entries.js" */
/** @import { Json } from "../../../../sdk/web/src/types.js" */
/** @import { Account, Answered, ListedForm, Package, Pin } from "./api.js" */
/** @import { Item } from "./drafts.js" */
/** @import { Screen } from "./screen.js" */

/** @typedef {{ form: ListedForm, packages: Package[], plugins: Pin[] }} Opened */

/**
 * The questions of one package share their facts, since a case is mostly asked about more than once.
 * @param {Account} account
 * @param {string} formId
 */
export async function askScreen(account, formId) {
  const opened = await open(formId);
  const { form } = opened;
  const name = caseNameOf(form);
  const draft = caseNamed(name, formId, entriesFor(form.fields, firstValues(form.fields), locale));
  const isInForm = (/** @type {Entry} */ entry) => isAnswered(entry) && form.fields.some(({ id }) => id === entry.id);
  const isCarriedOver = draft.formId !== formId && draft.entries.some(isInForm);

  const interview = interviewOn(opened, draft.entries);
  const add = action("button.primary", "ask.add", async () => {
    const made = await itemFrom(interview, form, draft.entries);
    if (!made) return;
    const { items } = drafts.kept.document;
    const isThere = items.some(({ control }) => JSON.stringify(control) === JSON.stringify(made.control));
    if (!isThere) items.push({ ...made, key: ++drafts.kept.keys, label: "" });
    drafts.save();
    go("document");
  });
  const startOver = action("button", "ask.startOver", async () => {
    if (!(await confirm("ask.startOverSure", "", "ask.startOver"))) return;
    drafts.forgetCase(name);
    refresh();
  });

  const isFull = drafts.kept.document.items.length >= MOST_ANSWERS;
  add.hidden = isFull || !may(account, "prepare");
  interview.actions.append(node("p.controls", {}, add, startOver));
  if (isFull) interview.actions.append(node("p.note", {}, words.say("ask.full")));
  const toBatch = node("p.note", {}, link("a", `batch/${encodeURIComponent(formId)}`, words.say("batch.start")));
  interview.actions.append(toBatch);
  return screenOf(opened, interview, isCarriedOver ? [node("p.notice", {}, words.say("ask.carriedOver"))] : []);
}

/**
 * An answer of the document, which stays as it is until the change is saved.
 * @param {Account} _
 * @param {string} key
 */
export async function changeScreen(_, key) {
  const item = drafts.kept.document.items.find((it) => String(it.key) === key);
  if (!item) throw new Failed({ code: "NOT_FOUND", message: "" });
  const opened = await open(item.formId);
  const name = `item ${key}`;
  const { entries } = caseNamed(name, item.formId, structuredClone(item.entries));

  const interview = interviewOn(opened, entries);
  const save = action("button.primary", "ask.save", async () => {
    const made = await itemFrom(interview, opened.form, entries);
    if (!made) return;
    Object.assign(item, made);
    // Further questions start from the corrected facts.
    drafts.forgetCase(item.caseName);
    caseNamed(item.caseName, item.formId, structuredClone(entries));
    drafts.forgetCase(name);
    go("document");
  });
  const cancel = action("button", "console.cancel", async () => {
    drafts.forgetCase(name);
    go("document");
  });
  interview.actions.append(node("p.controls", {}, save, cancel));
  return screenOf(opened, interview, []);
}

/**
 * @param {string} id
 * @returns {Promise<Opened>}
 */
async function open(id) {
  const [{ forms }, { packages }, { producers }] = await Promise.all([
    call("law_forms", { id, language: words.language }),
    call("law_packages", { limit: 500 }),
    call("law_answer_capabilities", {}),
  ]);
  return { form: forms[0], packages, plugins: producers.flatMap(({ plugins }) => plugins) };
}

/** @param {ListedForm} form */
function caseNameOf(form) {
  return form.package ?? form.id;
}

/**
 * The draft with this name, which starts with these entries if it is new.
 * @param {string} name
 * @param {string} formId
 * @param {Entry[]} entries
 */
function caseNamed(name, formId, entries) {
  const { cases } = drafts.kept;
  return drafts.findCase(name) ?? cases[cases.push({ name, formId, entries }) - 1];
}

/**
 * @param {Opened} opened
 * @param {Entry[]} entries
 */
function interviewOn(opened, entries) {
  const { producer } = opened.form;
  return new Interview(opened.form, entries, {
    ask: (/** @type {Json} */ request) => ask(producer, request).then((answered) => ({ answered }), asRefusal),
    show: (/** @type {Answered} */ reply, request) => {
      const calculation = { id: "", producer, request, answer: reply.answer, view: reply.view };
      const shown = unpublishedCalculation(calculation, codeBehind(reply, opened), "draft", words);
      return node("div", {}, node("h2.unseen", {}, words.say("ask.answer")), toDom(shown));
    },
    explain,
    gistLabel: words.say("ask.gist"),
    onEdit: () => drafts.save(),
  });
}

/** @param {unknown} error */
function asRefusal(error) {
  if (codeOf(error) === "UNAUTHENTICATED") refresh();
  if (error instanceof Failed && ["INVALID_INPUT", "FACT_ERROR"].includes(error.code)) return { refused: error };
  throw error;
}

/**
 * The plugin and the package that gave an answer.
 * @param {Answered} reply
 * @param {Opened} opened
 */
function codeBehind({ replayControl }, { form, packages, plugins }) {
  const plugin = plugins.find(({ hash }) => hash === replayControl?.checks.codeHash);
  const named = packageNamed(form.package ?? valueAt(replayControl?.request, "/package"), packages);
  if (!plugin) return [];
  const code = [identify("plugin", plugin, plugin.name, RELEASED)];
  return named ? [...code, identify("package", named, named.name, RELEASED)] : code;
}

/**
 * Null while there is no answer to add.
 * @param {Interview<Answered>} interview
 * @param {ListedForm} form
 * @param {Entry[]} entries
 * @returns {Promise<Omit<Item, "key" | "label"> | null>}
 */
async function itemFrom(interview, form, entries) {
  const reply = await interview.settle();
  if (!reply) return null;
  if (!reply.replayControl) throw new Failed({ code: "CALL_TIMEOUT", message: "" });

  const verdicts = aView(reply.view, "the view").blocks.flatMap((it) => (it.type === "verdict" ? [it.text] : []));
  const { values } = readAll(form.fields, entries);
  const stated = form.fields.filter(({ id }) => Object.hasOwn(values, id));
  return {
    formId: form.id,
    caseName: caseNameOf(form),
    facts: stated.map(({ id, label }) => ({ id, label, value: canonical(values[id]) })),
    title: form.title,
    verdict: verdicts.join(" "),
    entries: structuredClone(entries),
    control: reply.replayControl,
  };
}

/**
 * @param {Opened} opened
 * @param {Interview<Answered>} interview
 * @param {Node[]} notes
 * @returns {Screen}
 */
function screenOf({ form, packages }, interview, notes) {
  const subject = form.package === null ? [] : [theirText("p.note", subjectOf(form, packages))];
  return { title: form.title, content: [...subject, ...notes, interview.element], isWide: true };
}
