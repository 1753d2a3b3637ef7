// The words of one language, from a file in locales/.

import { element } from "./element.js";

/** @import { Part } from "./element.js" */

/** @typedef {keyof typeof import("../../locales/en.json")} WordKey */

export class Words {
  #texts;

  /**
   * @param {string} language Its tag.
   * @param {Record<string, string>} texts `{name}` stands for a value. One whose name ends in `At` is an instant.
   */
  constructor(language, texts) {
    this.language = language;
    this.#texts = texts;
  }

  /**
   * The text of a key that may not exist.
   * @param {string} key
   */
  find(key) {
    return Object.hasOwn(this.#texts, key) ? this.#texts[key] : null;
  }

  /**
   * @param {WordKey} key
   * @param {Record<string, string>} [values]
   */
  say(key, values) {
    return this.#pieces(key, values).join("");
  }

  /**
   * The same as parts, in which a value cannot reorder the words around it.
   * @param {WordKey} key
   * @param {Record<string, string>} [values]
   * @returns {Part[]}
   */
  phrase(key, values) {
    return this.#pieces(key, values).map((piece, index) => (index % 2 === 0 ? piece : element("bdi", {}, piece)));
  }

  /**
   * Our words and the values, by turns.
   * @param {WordKey} key
   * @param {Record<string, string>} values
   */
  #pieces(key, values = {}) {
    return this.#texts[key].split(/\{(\w+)\}/).map((piece, index) => {
      if (index % 2 === 0) return piece;
      const value = values[piece];
      if (piece.endsWith("At")) return `${value.slice(0, 10)} ${value.slice(11, 16)} UTC`;
      return piece === "reason" ? (this.find(`reason.${value}`) ?? value) : value;
    });
  }
}
