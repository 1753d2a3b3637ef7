// Shows progress and the report.

const CHECKS = /** @type {const} */ (["intact", "signer", "logged", "reExecuted", "standing"]);

class ReportView {
  summary = element("p", { class: "conclusion", role: "status" });
  details = element("div", { class: "report" });

  /** @param {string} text */
  showProgress(text) {
    this.show("working", [text], []);
  }

  /** @param {unknown} error */
  showError(error) {
    const key = error instanceof NotChecked ? error.key : "interrupted";
    this.show("error", withCause(say(key), error instanceof Error ? error.message : String(error)), []);
  }

  /** @param {Verification} report */
  showReport({ conclusion, findings, code, document }) {
    const summary = [element("strong", {}, say(conclusion))];
    if (conclusion === "verified" && findings.standing.outcome === "unknown") {
      summary.push(element("span", {}, say("standingCaveat")));
    }
    if (code.some(({ provenance }) => provenance === "lookalike")) {
      summary.push(element("span", { class: "lookalike" }, say("lookalikeCaveat")));
    }
    const rows = CHECKS.map((check) => findingRow(check, findings[check]));
    /** @type {HTMLElement[]} */
    const details = [element("dl", { class: "findings" }, ...rows)];
    if (code.length > 0) details.push(codeList(code));
    if (document) details.push(contentList(document, findings));
    this.show(conclusion, summary, details);
  }

  clear() {
    this.show("idle", [], []);
  }

  /**
   * @param {Verification["conclusion"] | "idle" | "working" | "error"} state
   * @param {(Node | string)[]} summary
   * @param {Node[]} details
   */
  show(state, summary, details) {
    this.summary.dataset.state = state;
    this.summary.replaceChildren(...summary);
    this.details.replaceChildren(...details);
  }
}

/**
 * @param {keyof Findings} check
 * @param {Finding} finding
 */
function findingRow(check, { outcome, key, values, cause }) {
  return element(
    "div",
    { "data-check": check, "data-outcome": outcome },
    element("dt", {}, say(`check.${check}`)),
    element("dd", { class: "outcome" }, say(`outcome.${outcome}`)),
    element("dd", {}, ...withCause(say(key, values), cause)),
  );
}

/**
 * @param {string} text
 * @param {string} [cause]
 */
function withCause(text, cause) {
  return cause ? [text, " ", element("span", { class: "cause", lang: "en" }, cause)] : [text];
}

/** @param {Code[]} code */
function codeList(code) {
  const rows = code.map(({ kind, name, version, hash, provenance }) =>
    element(
      "div",
      { "data-provenance": provenance },
      element("dt", {}, `${say(kind)} `, element("bdi", {}, `${name}@${version}`)),
      element("dd", {}, say(provenance), " ", element("span", { class: "cause" }, hash)),
    ),
  );
  return reportPart("provenance", "code", rows);
}

/**
 * The question and the verdicts, from the bytes that were checked and never from the page around them.
 * @param {AnswerDocument} document
 * @param {Findings} findings
 */
function contentList({ language, question, calculations }, { signer, reExecuted }) {
  const rows = calculations.map(({ label, view }) => {
    const { language: viewLanguage, blocks } = Object(view);
    const verdicts = (Array.isArray(blocks) ? blocks : []).filter(
      (block) => block?.type === "verdict" && typeof block.text === "string",
    );
    const lang = typeof viewLanguage === "string" ? viewLanguage : language;
    const lines = verdicts.map(({ text }) => element("dd", { class: "computed-verdict", lang }, text));
    return lines.length > 0 ? [element("div", {}, element("dt", { lang: language }, label), ...lines)] : [];
  });
  const asked = element("div", {}, element("dt", {}, say("question")), element("dd", { lang: language }, question));
  const isConfirmed = signer.outcome === "ok" && reExecuted.outcome === "ok";
  return reportPart("signed-content", isConfirmed ? "signedContent" : "unconfirmedContent", [asked, ...rows.flat()]);
}

/**
 * @param {string} style
 * @param {WordKey} title
 * @param {HTMLElement[]} rows
 */
function reportPart(style, title, rows) {
  return element(
    "div",
    { class: style },
    element("p", { class: "part-title" }, say(title)),
    element("dl", {}, ...rows),
  );
}
