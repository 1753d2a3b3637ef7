// What a person has entered and not yet prepared. It stays in this tab, through Back and reloading, and nowhere else.

import { PREFIX } from "./daemon.js";

/** @import { Entry } from "../../../../sdk/web/src/forms/entries.js" */
/** @import { Control, Filter, Preview, Terms } from "./api.js" */

/**
 * One answer of the document.
 * @typedef {object} Item
 * @property {number} key It stays the same when other items are removed.
 * @property {string} formId
 * @property {string} caseName Whose facts it was asked with.
 * @property {{ id: string, label: string, value: string }[]} facts What it states, with each value as JSON.
 * @property {string} title
 * @property {string} verdict
 * @property {string} label
 * @property {Entry[]} entries
 * @property {Control} control
 */

/**
 * @typedef {object} Kept
 * @property {string} caller Whose they are.
 * @property {string} query
 * @property {{ name: string, formId: string, entries: Entry[] }[]} cases The facts of each package, or of an item.
 * @property {{ items: Item[], question: string | null, summary: string, reference?: string }} document
 * @property {{ publicId: string, question: string } | null} corrects The page that the document is to correct.
 * @property {Filter} filter That of the list of pages.
 * @property {Preview | null} preview The one that was last made of the document.
 * @property {Terms | null} terms Those that were last chosen, until something is published.
 * @property {number} keys How many were given out.
 */

const PLACE = `answerd drafts ${PREFIX}`;

class Drafts {
  /** Change it in place, and then save. */
  kept = /** @type {Kept} */ ({ ...empty(""), ...JSON.parse(sessionStorage.getItem(PLACE) ?? "{}") });

  save() {
    sessionStorage.setItem(PLACE, JSON.stringify(this.kept));
  }

  /**
   * Forgets those of anyone else.
   * @param {string} caller
   */
  belongTo(caller) {
    if (this.kept.caller !== caller) this.kept = empty(caller);
    this.save();
  }

  /** @param {string} name */
  findCase(name) {
    return this.kept.cases.find((it) => it.name === name);
  }

  /** @param {string} name */
  forgetCase(name) {
    this.kept.cases = this.kept.cases.filter((it) => it.name !== name);
    this.save();
  }

  /**
   * Starts a new document, if this is the preparation of the present one.
   * @param {string} preparationId
   */
  handOver(preparationId) {
    if (this.kept.preview?.preparationId !== preparationId) return;
    Object.assign(this.kept, { document: empty("").document, preview: null, corrects: null });
    this.save();
  }
}

export const drafts = new Drafts();

/**
 * @param {string} caller
 * @returns {Kept}
 */
function empty(caller) {
  return {
    caller,
    query: "",
    cases: [],
    document: { items: [], question: null, summary: "" },
    corrects: null,
    filter: {},
    preview: null,
    terms: null,
    keys: 0,
  };
}
