// Feeds one input to the JavaScript readers, and says what came of it, as src/lib.rs does in Rust.
// An input that starts with `w` is a module for the sandbox's guards, which only JavaScript has.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import english from "../../sdk/web/locales/en.json" with { type: "json" };
import released from "../../sdk/web/released.json" with { type: "json" };
import { readAddress } from "../../sdk/web/src/address.js";
import { Invalid } from "../../sdk/web/src/formats/invalid.js";
import { parseJson } from "../../sdk/web/src/formats/json.js";
import { readTrust } from "../../sdk/web/src/formats/trust.js";
import { compileGuarded } from "../../sdk/web/src/host/module.js";
import { HOST_SIGNATURES } from "../../sdk/web/src/host/session.js";
import { Limit } from "../../sdk/web/src/host/stops.js";
import { toHtml } from "../../sdk/web/src/render/element.js";
import { wholeReport } from "../../sdk/web/src/render/report.js";
import { toText } from "../../sdk/web/src/render/text.js";
import { Words } from "../../sdk/web/src/render/words.js";
import { Site } from "../../sdk/web/src/site.js";
import { Supplied } from "../../sdk/web/src/supplied.js";
import { verifyBundle } from "../../sdk/web/src/verify.js";
import { PUBLISHED_AT, Publisher, canonical, digest, sealed } from "../bundles/make/publisher.js";
import { unzip } from "../bundles/make/zip.js";

const STATEMENT_TYPE = "application/vnd.in-toto+json";
const publisher = new Publisher("the publisher");
const KEYS = publisher.trustFile();
// The fuzzer runs a bundled copy of this file, so the path is from the checkout's root.
const SOUND = unzip(readFileSync("tests/bundles/cases/sound/bundle.zip"));

export async function outcome(input) {
  const bytes = input.subarray(1);
  const withFile = (name, content) => new Map(SOUND).set(name, content);
  switch (String.fromCharCode(input[0])) {
    case "z":
      return check(new Blob([bytes]));
    case "e":
      return checkFiles(withFile("envelope.json", bytes));
    case "k":
      return checkFiles(withFile("key.pem", bytes));
    case "p":
      return checkFiles(withFile("answer.tlog-proof", bytes));
    case "s":
      return checkFiles(withFile("envelope.json", envelope(STATEMENT_TYPE, bytes)));
    case "d":
      return checkFiles(signed(bytes));
    case "v":
      return checkView(bytes);
    case "t":
      return checkFiles(SOUND, { keys: bytes, status: "" });
    case "u": {
      const status = `{"envelope":${envelope("application/vnd.answerd.status.v1+json", bytes)}}`;
      return checkFiles(SOUND, { keys: KEYS, status });
    }
    case "a": {
      const address = readAddress(bytes.toString());
      return typeof address === "string" ? address : canonical(address);
    }
    case "w":
      return guard(bytes);
    default:
      return "";
  }
}

/** Jazzer's entry. */
export async function fuzz(input) {
  await outcome(input);
}

function checkFiles(files, served) {
  return check(
    [...files].map(([path, content]) => ({ path, content: new Blob([content]) })),
    served,
  );
}

/** Gives the report as text, without the causes, which differ between verifiers. */
async function check(source, served) {
  const fetch = async (url) => new Response(url.endsWith("/keys") ? served.keys : served.status);
  const report = await verifyBundle(source, {
    trust: await readTrust(new Blob([KEYS])),
    site: served ? new Site("https://site.example", null, { fetch, nonce: "0a1b2c" }) : null,
    supplied: new Supplied(),
    released,
    now: "2026-06-01T12:00:00.000Z",
    replay: async () => ({ problem: null, askedAs: null }),
  });

  const tree = wholeReport(report, new Words("en", english));
  assert.ok(!toHtml(tree).includes("<script"));
  const lines = toText(tree).split(/(?<=\n)/);
  assert.equal(lines.filter((line) => !/^[ #\n]/.test(line)).length, 6);
  return lines.filter((line) => !line.startsWith(" ".repeat(22))).join("");
}

/** The sound document, with this JSON as its view and its request. */
function checkView(bytes) {
  let view;
  try {
    view = parseJson(bytes, 100);
  } catch (error) {
    if (error instanceof Invalid) return "no JSON";
    throw error;
  }
  const document = JSON.parse(SOUND.get("answer.json"));
  return checkFiles(
    signed(sealed({ ...document, calculations: [{ ...document.calculations[0], view, request: view }] })),
  );
}

/** The sound bundle around another answer.json, in a log of one leaf. */
function signed(answer) {
  const statement = publisher.statement(answer);
  const leaf = canonical({ kind: "publish", statement: digest(statement), time: PUBLISHED_AT });
  const checkpoint = `${publisher.origin}\n1\n${createHash("sha256").update(`\0${leaf}`).digest("base64")}\n`;
  const signature = Buffer.concat([publisher.hint, publisher.sign(checkpoint)]).toString("base64");
  const proof = `c2sp.org/tlog-proof@v1\nindex 0\n\n${checkpoint}\n— ${publisher.origin} ${signature}\n`;
  const signedStatement = envelope(STATEMENT_TYPE, Buffer.from(statement));
  return new Map(SOUND)
    .set("answer.json", answer)
    .set("envelope.json", signedStatement)
    .set("answer.tlog-proof", proof);
}

function envelope(payloadType, payload) {
  const head = Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${payload.length} `);
  const sig = publisher.sign(Buffer.concat([head, payload])).toString("base64");
  return canonical({ payload: payload.toString("base64"), payloadType, signatures: [{ keyid: publisher.keyid, sig }] });
}

/** A module is either refused in our own words, or still valid with its guards. */
function guard(wasm) {
  try {
    compileGuarded(new Uint8Array(wasm), HOST_SIGNATURES);
  } catch (error) {
    if (!(error instanceof Invalid || error instanceof Limit)) throw error;
  }
  return "";
}
