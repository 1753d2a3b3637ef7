// The plugins and package files that a reader adds to a bundle.

import { MAX_BUNDLE_BYTES, isClutter } from "./formats/bundle.js";
import { bytesOf, compareText, digestOf } from "./formats/bytes.js";
import { demand } from "./formats/invalid.js";
import { listZip } from "./formats/zip.js";

/** @import { AnswerDocument } from "./formats/document.js" */
/** @import { Bytes, PickedFile } from "./types.js" */

/** Files by the hash of their content, so that a wrong one cannot change an outcome. */
export class Supplied {
  /** @type {Map<string, Bytes>} */
  files = new Map();
  /** @type {{ name: string, digest: string, inside: { path: string, digest: string }[] }[]} */
  #given = [];
  #size = 0;

  /**
   * Adds a file. Of a zip or a wheel, it also adds what is inside.
   * @param {PickedFile} file
   */
  async add({ path, content }) {
    if (isClutter(path)) return;
    const digest = await this.#keep(content.size, () => bytesOf(content));
    const inside = [];
    for (const { name, size, read } of /\.(zip|whl)$/i.test(path) ? await listZip(content) : []) {
      if (!name.endsWith("/") && !isClutter(name)) inside.push({ path: name, digest: await this.#keep(size, read) });
    }
    this.#given.push({ name: path, digest, inside });
  }

  /**
   * The names of the files that the document does not pin. An archive that is mostly unused is named as a whole, since
   * even unrelated ones share a licence text.
   * @param {AnswerDocument} document
   */
  unmatched({ calculations }) {
    const pinned = new Set(
      calculations.flatMap(({ plugin, packages }) => [
        plugin.hash,
        ...packages.flatMap(({ files }) => Object.values(files)),
      ]),
    );
    const names = this.#given.flatMap(({ name, digest, inside }) => {
      if (pinned.has(digest)) return [];
      const unused = inside.filter((file) => !pinned.has(file.digest));
      return inside.length === 0 || 2 * unused.length > inside.length
        ? [name]
        : unused.map(({ path }) => `${name}/${path}`);
    });
    return names.sort(compareText);
  }

  /**
   * @param {number} size
   * @param {() => Promise<Bytes>} read
   */
  async #keep(size, read) {
    this.#size += size;
    demand(this.#size <= MAX_BUNDLE_BYTES, `the added files are over the limit of ${MAX_BUNDLE_BYTES} bytes`);
    const bytes = await read();
    const digest = await digestOf(bytes);
    this.files.set(digest, bytes);
    return digest;
  }
}
