// The document in the making: its answers, and the person's own words around them.

import { isAnswered } from "../../../../sdk/web/src/forms/entries.js";
import { node, theirText, words } from "../controls.js";
import { correctionNotice } from "./correction.js";
import { call, unless } from "./daemon.js";
import { drafts } from "./drafts.js";
import { action, confirm, go, labelled, link, refresh } from "./screen.js";

/** @import { Entry } from "../../../../sdk/web/src/forms/entries.js" */
/** @import { Item } from "./drafts.js" */
/** @import { Screen } from "./screen.js" */

export const MOST_ANSWERS = 12;

/** @returns {Screen} */
export function documentScreen() {
  const title = words.say("compose.title");
  const draft = drafts.kept.document;
  if (draft.items.length === 0) {
    const start = link("a.button.primary", "", words.say("console.ask"));
    return { title, content: [node("p", {}, words.say("compose.empty")), node("p.controls", {}, start)] };
  }

  const question = textBox("textarea", 4000, draft.question ?? draft.items[0].title, (text) => (draft.question = text));
  const summary = textBox("textarea", 4000, draft.summary, (text) => (draft.summary = text));
  const reference = textBox("input", 200, draft.reference ?? "", (text) => (draft.reference = text));
  question.id = "question";
  reference.id = "reference";
  const problem = node("p.problem", { role: "alert" });
  const questionEntry = labelled("compose.question", question, "compose.questionHelp");
  questionEntry.append(problem);

  const preview = action("button.primary", "compose.preview", async () => {
    const isEmpty = question.value.trim() === "";
    problem.textContent = isEmpty ? words.say("problem.required") : "";
    if (isEmpty) question.focus();
    else await prepare(question.value.trim());
  });

  const more = draft.items.length < MOST_ANSWERS ? link("a", "", words.say("compose.more")) : words.say("ask.full");
  const content = [
    ...correctionNotice(),
    node("ol.items", {}, ...draft.items.map(itemElement)),
    node("p", {}, more),
    questionEntry,
    labelled("compose.summary", summary, "compose.summaryHelp"),
    labelled("compose.reference", reference, "compose.referenceHelp"),
    node("p.controls", {}, preview, node("span.aside", {}, words.say("compose.previewHelp"))),
  ];
  return { title, content };
}

/** @param {string} question */
async function prepare(question) {
  const { document: draft, preview: earlier } = drafts.kept;
  const calculations = draft.items.map(({ label, control }, index) => ({
    id: String(index + 1),
    label: label.trim() || null,
    request: control.request,
    replayControl: control,
  }));
  const assistant = { summary: draft.summary.trim() || null };
  const { language } = words;
  const reference = draft.reference?.trim() || null;
  const prepared = await call("law_prepare_answer", { question, calculations, assistant, language, reference });

  const { preparationId, previewUrl, expiresAt } = prepared;
  drafts.kept.preview = { preparationId, previewUrl, expiresAt, state: "prepared", ttlSeconds: null, indexable: false };
  drafts.save();
  // It may hold the very thing that the person came back to take out.
  if (earlier && earlier.preparationId !== preparationId) {
    const discarded = call("law_discard_preparation", { preparationId: earlier.preparationId });
    await discarded.catch(unless("ALREADY_PUBLISHED", "NOT_FOUND"));
  }
  go(`${prepared.published ? "published" : "publish"}/${preparationId}`);
}

/** @param {Item} item */
function itemElement(item) {
  const label = textBox("input", 500, item.label, (text) => (item.label = text));
  const remove = action("button.quiet", "compose.remove", async () => {
    if (!(await confirm("compose.removeSure", item.title, "compose.remove"))) return;
    const draft = drafts.kept.document;
    draft.items = draft.items.filter((other) => other !== item);
    drafts.forgetCase(`item ${item.key}`);
    refresh();
  });
  return node(
    "li.computed",
    {},
    theirText("h2", item.title),
    theirText("p", item.verdict),
    ...cautions(item).map((text) => theirText("p.notice", text)),
    labelled("compose.label", label),
    node("p.controls", {}, link("a", `change/${item.key}`, words.say("compose.change")), remove),
  );
}

/**
 * What may not be as the person thinks. Two answers may well differ on purpose, so neither stops the preview.
 * @param {Item} item
 */
function cautions(item) {
  const typed = (/** @type {Entry[]} */ entries) => JSON.stringify(entries.filter(isAnswered));
  const changed = drafts.findCase(`item ${item.key}`);
  const isUnsaved = changed && typed(changed.entries) !== typed(item.entries);

  const { items } = drafts.kept.document;
  const earlier = items.slice(0, items.indexOf(item)).filter(({ caseName }) => caseName === item.caseName);
  const others = earlier.flatMap(({ facts }) => facts);
  const differing = item.facts.filter(({ id, value }) => others.some((it) => it.id === id && it.value !== value));
  return [
    ...(isUnsaved ? [words.say("compose.unsaved")] : []),
    ...(differing.length > 0
      ? [words.say("compose.differs", { facts: differing.map((it) => it.label).join(" · ") })]
      : []),
  ];
}

/**
 * @param {"input" | "textarea"} tag
 * @param {number} longest
 * @param {string} text
 * @param {(text: string) => void} keep
 */
function textBox(tag, longest, text, keep) {
  const shape = tag === "input" ? ["type", "text"] : ["rows", "3"];
  const attributes = { [shape[0]]: shape[1], maxlength: String(longest), autocomplete: "off", dir: "auto" };
  const box = /** @type {HTMLInputElement | HTMLTextAreaElement} */ (node(tag, attributes));
  box.value = text;
  box.addEventListener("input", () => {
    keep(box.value);
    drafts.save();
  });
  return box;
}
