// Documents that use all that a renderer can show. With `whole`, the HTML and the whole JSON are compared too.

import { bundleFiles, calculation, document } from "./answers.js";
import { zip } from "./zip.js";

const HOSTILE = '<img src="x"> & \u001b[2J\u009b\u202e\t\r\nintact       ok\n# Computed';

const everyBlock = calculation({
  packages: [{ name: "terms" }],
  request: {
    facts: [{ args: ["a, b", 1.5, null, true], predicate: "returned" }, { source: { page: 2 } }, [], [[1e-7]], {}],
    10: "",
    9: "two\nlines",
    "📜": [],
    Ａ: {},
  },
  view: {
    language: "en",
    blocks: [
      { type: "verdict", text: "One duty is violated.", mark: "no" },
      { type: "verdict", text: "Interest is open.", mark: "unknown" },
      { type: "text", text: "Under the terms as of 2008-07-24." },
      {
        type: "steps",
        title: "Reasoning",
        items: [
          {
            text: "The period was kept",
            note: "Clause 4",
            details: [
              { text: "the goods came back after 9 days", mark: "yes" },
              { text: "9 ≤ 14", mark: "yes" },
              { text: "Aside" },
            ],
          },
        ],
      },
      { type: "notice", code: "GIVEN_AS_FACT", text: "The asker stated this conclusion as a fact." },
      {
        type: "facts",
        items: [
          { text: "The goods came back after 9 days", note: "Receipt" },
          { text: "They were unused", mark: "yes" },
        ],
      },
      {
        type: "checklist",
        title: "Duties",
        items: ["no", "unknown", "conflict"].map((mark) => ({ text: "Pay back", mark })),
      },
      {
        type: "timeline",
        title: "Events",
        items: Array.from({ length: 13 }, (_, day) => ({ text: "A reminder", note: `Day ${day}` })),
      },
      { type: "technical", items: [{ text: "rules: late_fee", note: "MISSING_POLICY" }] },
      {
        type: "table",
        title: "Sums",
        columns: ["Item", "Price"],
        rows: [
          ["Lamp", "9.50"],
          ["", "0"],
        ],
      },
      {
        type: "diff",
        title: "Changes",
        changes: [
          { label: "Period", before: "within 14 days", after: "within 30 full days" },
          { label: "New", after: "a a" },
          { label: "Shorter", before: "a a a", after: "a a" },
        ],
      },
      {
        type: "source",
        citation: "Terms, clause 4",
        text: "Goods may be returned.\nUnused ones only.",
        verbatim: true,
        url: "https://shop.example/terms?a=1&b=2",
      },
      { type: "source", citation: "Custom", text: "A summary." },
      { type: "text", text: "A closing word." },
    ],
  },
});

const assistant = {
  summary: "In short, yes.\n\nAsk for it.",
  explanations: [{ calculationId: "refund", text: "Because." }],
};
const several = document(
  [
    everyBlock,
    calculation({ status: "NEEDS_JUDGMENT", view: { blocks: [] }, claims: { label: "" } }),
    calculation({ claims: { label: "Calculation 3" } }),
  ],
  { assistant },
);

const hostile = document(
  [
    calculation({
      request: { [HOSTILE]: HOSTILE },
      view: {
        language: HOSTILE,
        blocks: [
          { type: "verdict", text: HOSTILE },
          { type: "table", title: HOSTILE, columns: [HOSTILE], rows: [] },
        ],
      },
      claims: { label: HOSTILE },
    }),
  ],
  { question: `האם מגיע לי refund? ${HOSTILE}`, language: "he", assistant: { summary: HOSTILE } },
);

const malformedView = document([
  calculation({ claims: { view: { blocks: [{ type: "source", citation: "", text: "", url: "javascript:1" }] } } }),
]);
const released = (name) => ({
  existing: { bundle: `../../../fixtures/${name}/answer.zip`, trust: `../../../fixtures/${name}/trust.json` },
});

const PUBLISHER = { name: `Eastside Legal Clinic ${HOSTILE}`, contact: "help@example.org" };

export default {
  "named-publisher": [
    "genuine notAsked",
    { bundle: zip(bundleFiles(document(undefined, { formatVersion: 2, publisher: PUBLISHER }))), whole: true },
  ],
  "every-block": ["genuine notAsked", { bundle: zip(bundleFiles(several)), whole: true }],
  "every-block-unconfirmed-in-german": [
    "unchecked noTrust",
    { bundle: zip(bundleFiles(several)), trust: null, language: "de", whole: true },
  ],
  "sound-in-russian": ["genuine notAsked", { bundle: zip(bundleFiles()), language: "ru" }],
  "hostile-text": ["genuine notAsked", { bundle: zip(bundleFiles(hostile)), whole: true }],
  "malformed-view-not-run": [
    "unchecked missingPlugin",
    { bundle: zip(bundleFiles({ ...malformedView, artifacts: [] })), whole: true },
  ],
  "release-0.1.0": ["genuine notAsked", released("0.1.0")],
  "release-0.1.0-6ac16b9": ["genuine notAsked", released("0.1.0-6ac16b9")],
};
