// Calling the daemon as the signed-in token.

/** @import { Account, Answered, Installed, Replies, Scope, Waiting } from "./api.js" */
/** @import { Json } from "../../../../sdk/web/src/types.js" */

/** The path of the public URL. */
export const PREFIX = document.getElementById("console")?.dataset.prefix ?? "";

/** Where the proof that goes with the cookie is kept. Every tab shares both. */
const PROOF = `answerd proof ${PREFIX}`;

/** The daemon gives up on a call after two minutes by default. */
const PATIENCE = 150_000;

/** An error of the daemon's, or `UNREACHABLE` when no daemon answered. */
export class Failed extends Error {
  /** @param {{ code: string, message: string, path?: string, retryAfterSeconds?: number, approval?: { approvalUrl: string } }} error */
  constructor({ code, message, path, retryAfterSeconds, approval }) {
    super(message);
    this.code = code;
    this.path = path;
    this.retryAfterSeconds = retryAfterSeconds;
    this.approvalUrl = approval?.approvalUrl;
  }
}

/** @param {unknown} error */
export function codeOf(error) {
  return error instanceof Failed ? error.code : null;
}

/**
 * @param {Account} account
 * @param {Scope} scope
 */
export function may({ scopes }, scope) {
  return scopes.includes(scope);
}

/** @param {{ link: string } | { token: string }} credential */
export async function signIn(credential) {
  const { proof } = /** @type {{ proof: string }} */ (await post("sign-in", credential));
  localStorage.setItem(PROOF, proof);
}

export async function signOut() {
  await post("sign-out", {}).catch(unless("UNAUTHENTICATED"));
  localStorage.removeItem(PROOF);
}

/** @param {(isSignedIn: boolean) => void} listener Called when another tab signs in or out. */
export function followOtherTabs(listener) {
  addEventListener("storage", ({ key, newValue }) => {
    // Without a key, all of the site's data was cleared.
    if (key === PROOF || key === null) listener(newValue !== null);
  });
}

export function account() {
  return /** @type {Promise<Account>} */ (post("account", {}));
}

/**
 * @template {keyof Replies} Tool
 * @param {Tool} tool
 * @param {object} body
 */
export function call(tool, body) {
  return /** @type {Promise<Replies[Tool]>} */ (post(`tools/${tool}`, body));
}

/**
 * @param {string} producer
 * @param {Json} request
 */
export function ask(producer, request) {
  return /** @type {Promise<Answered>} */ (post(`tools/${encodeURIComponent(producer)}`, request));
}

/**
 * @param {string | null} only A preparation's id.
 * @param {number} offset How many of a batch's documents to skip.
 */
export function waiting(only, offset = 0) {
  return /** @type {Promise<Waiting[]>} */ (post("approvals", { command: "waiting", only, offset }));
}

/** @param {{ command: "approve", id: string, terms: string } | { command: "deny", id: string }} decision */
export function decide(decision) {
  return post("approvals", decision);
}

/**
 * Adds a package, from one file or an archive.
 * @param {Blob} file
 * @param {Record<string, string>} terms
 */
export function install(file, terms) {
  return /** @type {Promise<Installed>} */ (
    post(`install?${new URLSearchParams({ kind: "package", ...terms })}`, file)
  );
}

/**
 * The HTML of a preview. It is read at this origin, whichever one its link names.
 * @param {string} url
 */
export async function previewPage(url) {
  const response = await send(new URL(url).pathname, {});
  if (response.ok) return response.text();
  throw new Failed({ code: [404, 410].includes(response.status) ? "GONE" : "UNREACHABLE", message: "" });
}

/**
 * For `catch`: gives null for these codes, and throws anything else on.
 * @param {string[]} codes
 */
export function unless(...codes) {
  return (/** @type {unknown} */ error) => {
    if (codes.includes(codeOf(error) ?? "")) return null;
    throw error;
  };
}

/**
 * @param {string} route
 * @param {unknown} body
 * @returns {Promise<unknown>}
 */
async function post(route, body) {
  const headers = { "content-type": "application/json", "answerd-console": localStorage.getItem(PROOF) ?? "none" };
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const response = await send(`${PREFIX}/console/${route}`, { method: "POST", headers, body: sent });
  if (response.status === 204) return null;

  // A proxy answers with a page of its own when the daemon is down.
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  throw new Failed(typeof reply?.code === "string" ? reply : { code: "UNREACHABLE", message: "" });
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
function send(path, options) {
  const sent = fetch(path, { ...options, signal: AbortSignal.timeout(PATIENCE) });
  return sent.catch(() => Promise.reject(new Failed({ code: "UNREACHABLE", message: "" })));
}
