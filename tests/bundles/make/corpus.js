// Reads the corpus, and runs one case through the JavaScript verifier. tests/e2e/corpus.rs does the same in Rust.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadWords, toHtml, toJson, toText, verify, wholeReport } from "../../../sdk/web/src/index.js";

export const CASES = fileURLToPath(new URL("../cases/", import.meta.url));
export const NOW = "2026-06-01T12:00:00.000Z";
export const NONCE = "0a1b2c";

export function readCases() {
  return readdirSync(CASES).map((name) => {
    const folder = join(CASES, name);
    return { name, folder, ...JSON.parse(readFileSync(join(folder, "case.json"), "utf8")) };
  });
}

/** The files below a folder, by their paths within it. */
export function filesBelow(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return paths.map((path) => ({ path, content: new Blob([readFileSync(join(folder, path))]) }));
}

/** `waitForSilence` moves the clock on, so that a site which never answers costs no time. */
export async function runCase({ folder, given }, waitForSilence) {
  const blob = (name) => new Blob([readFileSync(join(folder, name))]);
  const isFolder = given.bundle && statSync(join(folder, given.bundle)).isDirectory();
  const evidence = {
    bundle: isFolder ? filesBelow(join(folder, given.bundle)) : given.bundle && blob(given.bundle),
    trust: given.trust && blob(given.trust),
    policy: given.policy && blob(given.policy),
    files: given.files?.map((path) => ({ path, content: blob(path) })),
    address: given.address,
  };

  const fetch = async (asked, { signal }) => {
    const [url, query] = asked.split("?");
    const reply = given.site[url] ?? assert.fail(`${url} should not be asked`);
    assert.equal(query, url.includes("/status") ? `nonce=${NONCE}` : undefined);
    if (reply.trouble === "silent") waitForSilence();
    signal.throwIfAborted();
    if (reply.trouble) throw new TypeError("fetch failed");
    if (reply.redirect) return { redirected: true, url: reply.redirect };
    return new Response(reply.file ? blob(reply.file) : reply.text, { status: reply.status ?? 200 });
  };

  const report = await verify(evidence, { now: new Date(NOW), nonce: NONCE, fetch });
  const words = await loadWords(given.language);
  const json = JSON.parse(JSON.stringify(toJson(report, words)));
  const tree = wholeReport(report, words);
  return { json, report: summaryOf(json), text: withoutCauses(toText(tree)), html: `${toHtml(tree)}\n` };
}

/** What both verifiers must agree on, apart from the words, which the text covers. */
function summaryOf(json) {
  const finding = ({ outcome, key, values }) => [outcome, key, ...Object.values(values ?? {}).sort()].join(" ");
  const checks = ["intact", "signer", "logged", "reExecuted", "standing"].map((check) => [check, finding(json[check])]);
  return {
    conclusion: json.conclusion,
    exitCode: json.exitCode,
    reason: json.reason.key,
    ...Object.fromEntries(checks),
    dating: json.dating.map(finding),
    code: json.code.map(({ name, provenance }) => `${name} ${provenance}`),
    shown: json.document ? "verified" : json.unconfirmedDocument ? "unconfirmed" : "nothing",
  };
}

/** A cause is a library's or an engine's own message. It stands on a line of its own, below its finding. */
function withoutCauses(text) {
  return text.replace(/^ {22}.*\n/gm, "");
}
