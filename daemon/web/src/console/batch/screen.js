// Many cases of one form: from a spreadsheet's file to answers, previews and pages. Nothing of it is kept in the tab.
// Choosing the same file again finds the same documents.

import { savedText } from "../../../../../sdk/web/src/formats/bytes.js";
import { button, node, picker, theirText, words } from "../../controls.js";
import { Failed, call, may } from "../daemon.js";
import { action, download, labelled, link, outsideLink, select, showingApproval } from "../screen.js";
import { termsChooser } from "../terms.js";
import { explain } from "../trouble.js";
import { answerAll, patiently } from "./calls.js";
import { resultsFile, templateFile } from "./files.js";

/** @import { Account, BatchPage, Outcome, Row, Table } from "../api.js" */
/** @import { Screen } from "../screen.js" */

/** The file of results has them all. */
const MOST_SHOWN = 100;

/**
 * @param {Account} account
 * @param {string} form Its id.
 * @returns {Promise<Screen>}
 */
export async function batchScreen(account, form) {
  const { language } = words;
  const [{ forms }, empty] = await Promise.all([
    call("law_forms", { id: form, language, brief: true }),
    call("law_read_batch", { form, language }),
  ]);
  const decimalMark = select("batch.fromFile", [
    ["point", "batch.point"],
    ["comma", "batch.comma"],
  ]);
  const dateOrder = select("batch.fromFile", [
    ["dmy", "batch.dayFirst"],
    ["mdy", "batch.monthFirst"],
  ]);
  const work = node("div", {});

  /** @type {Blob | undefined} */
  let file;
  const start = () => {
    if (!file) return;
    const batch = new Batch(account, form);
    work.replaceChildren(batch.element);
    batch.check(file, { decimalMark: decimalMark.value || null, dateOrder: dateOrder.value || null });
  };
  const choose = picker("batch.choose", { accept: ".csv,.tsv,.txt,text/csv" }, ([picked]) => {
    file = picked.content;
    start();
  });
  for (const habit of [decimalMark, dateOrder]) habit.addEventListener("change", start);

  const template = button("button", "batch.template", () => download("rows.csv", templateFile(empty), "text/csv"));
  const habits = [labelled("batch.decimalMark", decimalMark), labelled("batch.dateOrder", dateOrder)];
  const content = [
    theirText("p.prose", forms[0].title),
    node("p", {}, words.say("batch.about")),
    node("p.controls", {}, template, choose),
    node("details.fold", {}, node("summary", {}, words.say("batch.habits")), ...habits),
    work,
  ];
  return { title: words.say("batch.title"), content };
}

/** One file, from its check to its pages. */
class Batch {
  status = node("p.note", { role: "status" });
  step = node("div.stack", {});
  element = node("div.batch", {}, this.status, this.step);

  /**
   * @param {Account} account
   * @param {string} form
   */
  constructor(account, form) {
    this.account = account;
    this.form = form;
  }

  /**
   * @param {Blob} file
   * @param {object} habits
   */
  async check(file, habits) {
    try {
      const csv = await savedText(file);
      if (csv.includes("\ufffd") || csv.includes("\0")) return this.#showErrors([words.say("batch.notUtf8")]);
      const table = await patiently("law_read_batch", { form: this.form, csv, language: words.language, ...habits });
      const outcomes = await this.#answer("law_ask_batch", table, "batch.checking");
      if (outcomes) this.#showAnswers(table, outcomes);
    } catch (error) {
      if (error instanceof Failed && error.path === "csv") this.#showErrors(error.message.split("\n"));
      else this.step.replaceChildren(node("div.trouble", { role: "alert" }, explain(error)));
    }
  }

  /**
   * Null, with the errors shown, unless every row has an answer.
   * @param {"law_ask_batch" | "law_prepare_batch"} tool
   * @param {Table} table
   * @param {"batch.checking" | "batch.preparing"} doing
   */
  async #answer(tool, { columns, rows }, doing) {
    const readable = rows.filter(({ problems }) => problems.length === 0);
    const outcomes = await answerAll(tool, this.form, readable, (done) => {
      this.status.textContent = words.say(doing, { done: String(done), count: String(readable.length) });
      // It stops once the person has left, or has chosen another file.
      return this.element.isConnected;
    });
    this.status.textContent = "";
    if (!outcomes) return null;

    const refusals = new Map(readable.map((row, index) => [row, outcomes[index].refusal]));
    const errors = rows.flatMap((row) => errorsOf(row, refusals.get(row), columns));
    if (errors.length === 0) return outcomes;
    this.#showErrors(errors);
    return null;
  }

  /** @param {string[]} errors */
  #showErrors(errors) {
    const lead = node("p", {}, words.say("batch.errors", { count: String(errors.length) }));
    const list = node("ul", {}, ...errors.slice(0, 10 * MOST_SHOWN).map((text) => theirText("li", text)));
    this.step.replaceChildren(node("div.trouble", { role: "alert" }, lead, list));
  }

  /**
   * @param {Table} table
   * @param {Outcome[]} outcomes
   */
  #showAnswers(table, outcomes) {
    const prepare = action("button.primary", "batch.prepare", async () => {
      const prepared = await this.#answer("law_prepare_batch", table, "batch.preparing");
      if (prepared) this.#showPreviews(table, prepared);
    });
    const mayPublish = may(this.account, "prepare") && may(this.account, "publish");
    const controls = node(
      "p.controls",
      {},
      ...(mayPublish ? [prepare] : []),
      saveButton("button", table, outcomes, null),
    );
    const lead = node("p", {}, words.say("batch.checked", { count: String(outcomes.length) }));
    this.step.replaceChildren(lead, controls, ...listOf(table, outcomes, null));
  }

  /**
   * @param {Table} table
   * @param {Outcome[]} outcomes
   */
  #showPreviews(table, outcomes) {
    const { element, terms } = termsChooser(this.account, "batch");
    const approval = node("div", {});
    const publish = action("button.primary", "publish.publish", async () => {
      const preparationIds = outcomes.map(({ preparationId }) => preparationId);
      const sent = patiently("law_publish_batch", { preparationIds, ttlSeconds: terms.ttlSeconds });
      const published = await sent.catch(showingApproval(approval));
      if (published) this.#showPages(table, outcomes, published.pages);
    });

    const heading = node("h2", { tabindex: "-1" }, words.say("batch.decide", { count: String(outcomes.length) }));
    const warning = node("p", {}, words.say("batch.warning"));
    const decision = node("section.decision", {}, heading, element, warning, approval, node("p.controls", {}, publish));
    this.step.replaceChildren(decision, ...listOf(table, outcomes, null));
    heading.focus();
  }

  /**
   * @param {Table} table
   * @param {Outcome[]} outcomes
   * @param {BatchPage[]} pages
   */
  #showPages(table, outcomes, pages) {
    const said = words.say("batch.published", { count: String(pages.length) });
    const outcome = node("p.outcome.done", { role: "status", tabindex: "-1" }, said);
    const controls = [
      saveButton("button.primary", table, outcomes, pages),
      link("a", "pages", words.say("pages.title")),
    ];
    this.step.replaceChildren(outcome, node("p.controls", {}, ...controls), ...listOf(table, outcomes, pages));
    outcome.focus();
  }
}

/**
 * @param {Row} row
 * @param {Outcome["refusal"]} refusal
 * @param {Table["columns"]} columns
 */
function errorsOf({ number, cells, problems }, refusal, columns) {
  const isAtFault = (/** @type {Table["columns"][number]} */ { field }, /** @type {number} */ index) =>
    field !== null && field === refusal?.field && Boolean(cells[index]);
  const all = refusal ? [{ column: columns.findIndex(isAtFault), message: refusal.message }] : problems;
  return all.map(({ column, message }) => {
    const row = String(number);
    const { letter, heading } = columns[column ?? -1] ?? {};
    return `${letter ? words.say("sheet.cell", { row, letter, heading }) : words.say("sheet.row", { row })}: ${message}`;
  });
}

/**
 * @param {string} name
 * @param {Table} table
 * @param {Outcome[]} outcomes
 * @param {BatchPage[] | null} pages
 */
function saveButton(name, table, outcomes, pages) {
  return button(name, "batch.save", () => download("results.csv", resultsFile(table, outcomes, pages), "text/csv"));
}

/**
 * The first rows, each with its verdict, its notices and its page or preview.
 * @param {Table} table
 * @param {Outcome[]} outcomes
 * @param {BatchPage[] | null} pages
 */
function listOf({ rows }, outcomes, pages) {
  const item = (/** @type {Row} */ { number }, /** @type {number} */ index) => {
    const { answer, previewUrl } = outcomes[index];
    const url = pages ? pages[index].publicUrl : previewUrl;
    const notices = answer?.notices ?? [];
    const summary = node("summary", {}, words.say("document.noticeCount", { count: String(notices.length) }));
    return node(
      "li",
      {},
      node("p.kicker", {}, words.say("sheet.row", { row: String(number) })),
      theirText("p", answer?.verdict ?? ""),
      ...(notices.length > 0
        ? [node("details", {}, summary, ...notices.map((text) => theirText("p.note", text)))]
        : []),
      ...(url ? [node("p", {}, outsideLink(url, words.say(pages ? "pages.open" : "publish.ownTab")))] : []),
    );
  };
  const rest =
    rows.length > MOST_SHOWN ? [node("p.note", {}, words.say("batch.more", { count: String(MOST_SHOWN) }))] : [];
  return [node("ol.listing", {}, ...rows.slice(0, MOST_SHOWN).map(item)), ...rest];
}
