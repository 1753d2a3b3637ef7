// The CSV files that a batch gives, as `answerd batch` writes them.

/** @import { BatchPage, Outcome, Table } from "../api.js" */

const ANSWER_HEADINGS = [
  "answer",
  "answer_value",
  "answer_status",
  "answer_needs",
  "answer_may_need",
  "answer_notices",
];
const PAGE_HEADINGS = ["public_url", "revoke_secret", "expires_at", "page_state"];

/** @param {Table} table */
export function templateFile({ columns, delimiter }) {
  return fileOf([columns.map(({ heading }) => heading)], delimiter);
}

/**
 * @param {Table} table
 * @param {Outcome[]} outcomes
 * @param {BatchPage[] | null} pages
 */
export function resultsFile({ columns, rows, delimiter }, outcomes, pages) {
  const header = [...columns.map(({ heading }) => heading), ...ANSWER_HEADINGS, ...(pages ? PAGE_HEADINGS : [])];
  const lines = rows.map(({ cells }, index) => {
    const {
      verdict = "",
      value = "",
      status = "",
      needs = [],
      mayNeed = [],
      notices = [],
    } = outcomes[index].answer ?? {};
    const page = pages?.[index];
    return [
      ...columns.map((_, column) => cells[column] ?? ""),
      ...[verdict, value, status, needs.join(" "), mayNeed.join(" "), notices.join(" ")],
      ...(page ? [page.publicUrl ?? "", page.revokeSecret ?? "", page.expiresAt ?? "", page.state] : []),
    ];
  });
  return fileOf([header, ...lines], delimiter);
}

/**
 * Excel reads UTF-8 only after a byte order mark.
 * @param {string[][]} lines
 * @param {string} delimiter
 */
function fileOf(lines, delimiter) {
  const quoted = (/** @type {string} */ text) =>
    text.includes(delimiter) || /["\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  return `\ufeff${lines.map((cells) => `${cells.map(asText).map(quoted).join(delimiter)}\r\n`).join("")}`;
}

/**
 * A spreadsheet takes what starts with a sign for a formula, unless an apostrophe leads it. One that expects another
 * delimiter starts a cell after that too.
 * @param {string} text
 */
function asText(text) {
  if (/^-[\d.,]*$/.test(text)) return text;
  return text.trimStart().replace(/((?:^|[,;\t\r\n])"*)(?=[=+\-@＝＋－＠])/g, "$1'");
}
