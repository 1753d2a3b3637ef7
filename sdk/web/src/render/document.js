// A whole document as elements, as sdk/render lays it out. What was computed and what is claimed never share a box.

import { problemOf } from "../formats/invalid.js";
import { valueAt } from "../formats/json.js";
import { aView } from "../formats/view.js";
import { Verified } from "../report.js";
import { Blocks } from "./blocks.js";
import { element, theirs } from "./element.js";
import { valueList } from "./value.js";

/** @import { AnswerDocument, Calculation } from "../formats/document.js" */
/** @import { Code } from "../provenance.js" */
/** @import { Signed } from "../report.js" */
/** @import { Block, View } from "../types.js" */
/** @import { Words } from "./words.js" */

/** @typedef {Pick<Calculation, "id" | "producer" | "request" | "answer" | "view"> & Partial<Pick<Calculation, "plugin" | "packages">>} Shown */
/** @typedef {Pick<AnswerDocument, "language" | "publisher" | "question" | "assistant"> & { calculations: (Shown & { label: string })[] }} Content */

/** What the boxes of the result, the facts and the reasoning are called, by why they are believed. */
const KICKERS = /** @type {const} */ ({
  verified: ["document.computed", "document.stated", "document.reasoning"],
  draft: ["document.computed", "document.stated", "document.reasoning"],
  unconfirmed: ["document.givenResult", "document.stated", "document.givenReasoning"],
  whatIf: ["whatIf.computed", "whatIf.stated", "whatIf.reasoning"],
});

/** The labels that the command line of release 0.1.0 made up, each before the calculation's number. */
const MADE_UP_LABELS = ["Calculation", "Расчёт", "Berechnung"];

/** The bundled plugins cut a longer list of facts short, and then only the request has them all. */
const MOST_FACTS_IN_WORDS = 100;

/**
 * @param {Verified} verified
 * @param {Words} words
 */
export function verifiedDocument(verified, words) {
  return new Layout(Verified.open(verified), "verified", words).document();
}

/**
 * Nothing in it is called computed.
 * @param {Signed} signed
 * @param {Words} words
 */
export function unconfirmedDocument(signed, words) {
  return new Layout(signed, "unconfirmed", words).document();
}

/**
 * One calculation as a page would show it: a draft that the daemon computed, or a reader's own what-if.
 * @param {Shown} calculation
 * @param {Code[]} code
 * @param {"draft" | "whatIf"} basis
 * @param {Words} words
 */
export function unpublishedCalculation(calculation, code, basis, words) {
  const calculations = [{ ...calculation, label: "" }];
  const assistant = { summary: null, explanations: [] };
  const document = { language: words.language, publisher: undefined, question: "", assistant, calculations };
  const layout = new Layout({ document, code: [code] }, basis, words);
  return element("div.document", { "data-basis": basis }, layout.boxes(0));
}

class Layout {
  /**
   * @param {{ document: Content, code: Code[][] }} signed
   * @param {keyof KICKERS} basis
   * @param {Words} words
   */
  constructor({ document, code }, basis, words) {
    this.content = document;
    this.code = code;
    this.basis = basis;
    this.words = words;
    this.views = document.calculations.map(({ view }) => readView(view));
  }

  document() {
    const { language, publisher, question, calculations, assistant } = this.content;
    const asked = element("p.kicker", {}, this.words.say("document.question"));
    return element(
      "div.document",
      { "data-basis": this.basis },
      element("header.question.claimed", {}, asked, theirs("h1", question, language)),
      publisher !== undefined && this.#publisher(publisher),
      calculations.length > 1 && this.#overview(),
      calculations.map((_, index) => this.#calculation(index)),
      assistant.summary !== null && this.#prose("summary", "h2", assistant.summary),
    );
  }

  /** @param {{ name: string, contact: string }} publisher */
  #publisher({ name, contact }) {
    return element(
      "section.publisher.claimed",
      {},
      element("p.kicker", {}, this.words.say("document.publisher")),
      theirs("p.name", name),
      contact !== "" && theirs("p", contact),
      element("p.note", {}, this.words.say("document.publisherNote")),
    );
  }

  /** Each calculation's verdicts with the sentences that qualify them, such as the date of law, and a count of its notes. */
  #overview() {
    const items = this.views.map((view, index) => {
      const label = this.#label(index);
      const whose = `${this.words.say("document.label")}: `;
      const name = label === null ? this.#numbered(index) : [whose, theirs("span", label, this.content.language)];

      const layout = this.#blocks(index);
      const leading = sortBlocks(view?.blocks ?? []).verdict;
      const verdicts = leading.filter(({ type }) => type !== "notice").map((block) => layout.block(block));
      const count = leading.length - verdicts.length;
      return element(
        "li",
        {},
        element("a", { href: `#calculation-${index + 1}` }, name),
        view && element("div", { lang: view.language }, verdicts),
        count > 0 && element("p.notes", {}, this.words.say("document.noticeCount", { count: String(count) })),
      );
    });
    const title = this.words.say("document.overview");
    return element(
      "nav.overview",
      { "aria-label": title },
      element("p.kicker", {}, title),
      element("ol", {}, items),
      this.#disclaimers(this.code.flat()).map((text) => element("p.note", {}, text)),
    );
  }

  /** @param {number} index */
  #blocks(index) {
    const marksVerdicts = !this.#hasPlainVerdicts(index);
    return new Blocks(this.views[index]?.blocks ?? [], this.words, { marksVerdicts });
  }

  /**
   * The plugin comes first. Each verdict of a bundled one is a sentence that says all that its mark and status do.
   * @param {number} index
   */
  #hasPlainVerdicts(index) {
    return this.code[index].at(0)?.provenance === "bundled";
  }

  /** @param {number} index */
  #calculation(index) {
    return element("article.calculation", { id: `calculation-${index + 1}` }, this.#heading(index), this.boxes(index));
  }

  /**
   * A calculation without its heading.
   * @param {number} index
   */
  boxes(index) {
    const calculation = this.content.calculations[index];
    const view = this.views[index];
    const { verdict, facts, reasoning } = sortBlocks(view?.blocks ?? []);
    const layout = this.#blocks(index);
    const worded = (/** @type {Block[]} */ blocks) =>
      element(
        "div",
        { lang: view?.language },
        blocks.map((block) => layout.block(block)),
      );
    const explanations = this.content.assistant.explanations?.filter((it) => it.calculationId === calculation.id) ?? [];
    const factCount = facts.flatMap((block) => (block.type === "facts" ? block.items : [])).length;
    const [result, stated, reasons] = KICKERS[this.basis].map((key) => element("h3.kicker", {}, this.words.say(key)));

    return [
      element(
        "section.computed.result",
        {},
        result,
        !this.#hasPlainVerdicts(index) && this.#status(calculation),
        view ? worded(verdict) : valueList(calculation.view),
        this.#attribution(calculation, this.code[index]),
      ),
      ...explanations.map(({ text }) => this.#prose("explanation", "h3", text)),
      element(
        "section.inputs.claimed",
        {},
        stated,
        worded(facts),
        this.#request(calculation, factCount === 0 || factCount > MOST_FACTS_IN_WORDS),
      ),
      reasoning.length > 0 && element("section.computed.reasoning", {}, reasons, worded(reasoning)),
    ];
  }

  /** @param {number} index */
  #heading(index) {
    const label = this.#label(index);
    if (label === null) return element("h2.kicker", {}, this.#numbered(index));
    const whose = this.words.say("document.label");
    const kicker = this.content.calculations.length > 1 ? `${this.#numbered(index)} · ${whose}` : whose;
    return element("header.claimed", {}, element("p.kicker", {}, kicker), theirs("h2", label, this.content.language));
  }

  /**
   * Null unless the publisher wrote one.
   * @param {number} index
   */
  #label(index) {
    const { label } = this.content.calculations[index];
    return label === "" || MADE_UP_LABELS.some((word) => label === `${word} ${index + 1}`) ? null : label;
  }

  /** @param {number} index */
  #numbered(index) {
    if (this.content.calculations.length === 1) return this.words.say("document.calculation");
    return this.words.say("document.numbered", { number: String(index + 1) });
  }

  /** @param {Shown} calculation */
  #status({ answer }) {
    const status = valueAt(answer, "/evaluationStatus");
    if (typeof status !== "string" || status === "COMPUTED") return null;
    return element("p.status", {}, this.words.phrase("document.status", { status }));
  }

  /**
   * @param {Shown} calculation
   * @param {Code[]} code
   */
  #attribution({ producer, plugin, packages = [] }, code) {
    const { words } = this;
    const named = code.flatMap(({ kind, name, version, hash, provenance }) => [
      ` · ${words.say(`code.${kind}`)} `,
      theirs("code", `${name} ${version}`),
      " ",
      element("span", { "data-provenance": provenance }, `(${words.say(`code.${provenance}`)})`),
      // Only its hash tells code that no release bundled from any other of its name.
      provenance !== "bundled" && ` ${hash.slice(0, 23)}`,
    ]);
    // A verifier knows where bundled code is from.
    const unbundled = [plugin, ...packages].filter((_, index) => code[index]?.provenance !== "bundled");
    return element(
      "div.attribution",
      {},
      element("p", {}, theirs("code", producer), named),
      unbundled.map((pin) => pin?.credits !== undefined && this.#credits(pin.name, pin.credits)),
      this.#disclaimers(code).map((text) => element("p", {}, text)),
    );
  }

  /**
   * @param {string} name
   * @param {NonNullable<Calculation["plugin"]["credits"]>} credits
   */
  #credits(name, credits) {
    const claimed = /** @type {const} */ (["author", "license", "source"]).filter((key) => credits[key] !== "");
    const claims = claimed.flatMap((key, index) => [
      `${index === 0 ? "" : ";"} ${this.words.say(`credits.${key}`)} `,
      theirs("span", credits[key]),
    ]);
    return element("p.credits", {}, this.words.phrase("credits.claimed", { name }), claims);
  }

  /**
   * Each one once.
   * @param {Code[]} code
   */
  #disclaimers(code) {
    return [...new Set(code.flatMap(({ disclaimer }) => this.words.find(`disclaimer.${disclaimer}`) ?? []))];
  }

  /**
   * @param {Shown} calculation
   * @param {boolean} isOpen
   */
  #request({ request }, isOpen) {
    const summary = element("summary", {}, this.words.say("document.request"));
    return element("details.request", { open: isOpen ? "" : null }, summary, valueList(request));
  }

  /**
   * @param {"summary" | "explanation"} kind
   * @param {string} heading
   * @param {string} text
   */
  #prose(kind, heading, text) {
    const kicker = element(`${heading}.kicker`, {}, this.words.say(`document.${kind}`));
    return element(`section.${kind}.claimed`, {}, kicker, theirs("p.prose", text, this.content.language));
  }
}

/**
 * Null for a malformed view, which only a calculation that was not run again can have.
 * @param {unknown} view
 * @returns {View | null}
 */
function readView(view) {
  try {
    return aView(view, "the view");
  } catch (error) {
    problemOf(error);
    return null;
  }
}

/**
 * The blocks that lead a view, and all its notices, are the verdict's box. The rest explains it.
 * @param {Block[]} blocks
 */
function sortBlocks(blocks) {
  /** @type {Record<"verdict" | "facts" | "reasoning", Block[]>} */
  const sorted = { verdict: [], facts: [], reasoning: [] };
  let isLeading = true;
  for (const block of blocks) {
    isLeading &&= ["verdict", "text", "notice"].includes(block.type);
    if (block.type === "facts") sorted.facts.push(block);
    else if (isLeading || block.type === "notice") sorted.verdict.push(block);
    else sorted.reasoning.push(block);
  }
  return sorted;
}
