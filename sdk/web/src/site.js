// Asking a publisher's site. Each request is a GET, and no trouble with one is ever held against the document.

import { Found } from "./findings.js";
import { MAX_BUNDLE_BYTES, readBundle } from "./formats/bundle.js";
import { bytesOf, toHex } from "./formats/bytes.js";
import { messageOf, problemOf } from "./formats/invalid.js";
import { envelopeOfStatus, openStatus } from "./formats/status.js";
import { MAX_TRUST_BYTES, readTrust } from "./formats/trust.js";

/** @import { Trust } from "./formats/trust.js" */

const PATIENCE_SECONDS = 20;
const PROGRESS_BYTES = 64 * 2 ** 10;
const MAX_STATUS_BYTES = 64 * 2 ** 10;

export class Site {
  /**
   * @param {string} base The site's address, without a last slash.
   * @param {string | null} publicId The page's id, if the reader knows it.
   * @param {{ fetch?: typeof fetch, signal?: AbortSignal, nonce?: string }} options
   */
  constructor(base, publicId, { fetch = globalThis.fetch.bind(globalThis), signal, nonce = randomNonce() } = {}) {
    this.base = base;
    this.publicId = publicId;
    this.fetch = fetch;
    this.signal = signal;
    this.nonce = nonce;
  }

  /** The page's bundle, or null when the site says that it is closed. */
  async bundle() {
    const url = `${this.base}/a/${this.publicId}/download`;
    const { status, body } = await this.#get(url, MAX_BUNDLE_BYTES);
    if (status === 410) return null;
    this.#requireKnown(url, status);
    try {
      return await readBundle(body);
    } catch (error) {
      const isNoBundle = error instanceof Found && error.finding.conclusion === "notBundle";
      throw isNoBundle ? new Found("notAnswerd", { url }) : error;
    }
  }

  async keys() {
    const url = `${this.base}/keys`;
    const { status, body } = await this.#get(url, MAX_TRUST_BYTES);
    if (status !== 200) throw new Found("httpStatus", { url, status: String(status) });
    try {
      return await readTrust(body);
    } catch (error) {
      throw new Found("notAnswerd", { url }, problemOf(error));
    }
  }

  /**
   * A fresh status that a trusted key signed.
   * @param {string} publicIdHash
   * @param {Trust} trust
   */
  async status(publicIdHash, trust) {
    const path = this.publicId ? `/a/${this.publicId}/status` : `/status/${publicIdHash.replace("sha256:", "")}`;
    const url = this.base + path;
    const { status, body } = await this.#get(url, MAX_STATUS_BYTES, `?nonce=${this.nonce}`);
    this.#requireKnown(url, status);

    let envelope;
    try {
      envelope = envelopeOfStatus(await bytesOf(body));
    } catch (error) {
      throw new Found("notAnswerd", { url }, problemOf(error));
    }
    try {
      return await openStatus(envelope, { publicIdHash, nonce: this.nonce }, trust);
    } catch (error) {
      throw new Found("statusWrong", undefined, problemOf(error));
    }
  }

  /**
   * @param {string} url
   * @param {number} status
   */
  #requireKnown(url, status) {
    if (status === 404) throw new Found("unknownAddress", { site: this.base });
    if (status !== 200) throw new Found("httpStatus", { url, status: String(status) });
  }

  /**
   * Gives up once the site has made no progress for a while, however long the whole reply takes.
   * @param {string} url
   * @param {number} limit
   */
  async #get(url, limit, query = "") {
    const request = new AbortController();
    const abort = () => request.abort();
    let timer = setTimeout(abort, PATIENCE_SECONDS * 1000);
    const progressed = () => {
      clearTimeout(timer);
      timer = setTimeout(abort, PATIENCE_SECONDS * 1000);
    };
    this.signal?.addEventListener("abort", abort);
    try {
      // A browser hides the target of a redirect that it does not follow.
      const response = await this.fetch(url + query, {
        signal: request.signal,
        cache: "no-store",
        credentials: "omit",
      });
      if (response.redirected) throw new Found("redirected", { url, target: response.url.split("?")[0] });
      const body = response.status === 200 ? await readBody(response, limit, progressed) : new Blob();
      if (!body) throw new Found("tooLarge", { name: url, limit: String(limit) });
      return { status: response.status, body };
    } catch (error) {
      if (error instanceof Found || this.signal?.aborted) throw error;
      if (request.signal.aborted) throw new Found("silent", { url, seconds: String(PATIENCE_SECONDS) });
      throw new Found("unreachable", { url }, messageOf(error));
    } finally {
      clearTimeout(timer);
      this.signal?.removeEventListener("abort", abort);
      abort();
    }
  }
}

/**
 * Gives null as soon as the body passes the limit.
 * @param {Response} response
 * @param {number} limit
 * @param {() => void} progressed
 */
async function readBody(response, limit, progressed) {
  const reader = response.body?.getReader();
  const chunks = [];
  let size = 0;
  for (let chunk; (chunk = (await reader?.read())?.value);) {
    if ((size % PROGRESS_BYTES) + chunk.length >= PROGRESS_BYTES) progressed();
    size += chunk.length;
    if (size > limit) return null;
    chunks.push(chunk);
  }
  return new Blob(chunks);
}

function randomNonce() {
  return toHex(crypto.getRandomValues(new Uint8Array(16)));
}
