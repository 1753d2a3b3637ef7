// The Verify button of a published page.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, newPage, pick, report, verifyPage } from "./support/browser.js";
import { CHECKOUT, Daemon, QUESTION, REQUEST } from "./support/daemon.js";
import { Publisher, sealed } from "./support/publisher.js";
import { unzip, zip } from "./support/zip.js";

const daemon = await Daemon.start();
const browser = await launch();
after(() => Promise.all([browser.close(), daemon.stop()]));

const publication = await daemon.publish();
const files = unzip(await daemon.download(publication));
const answer = files.get("answer.json").toString();
const artifacts = [...files].filter(([name]) => name.startsWith("artifacts/")).map(([, bytes]) => bytes);

/** Opens a page whose site gives these bodies in place of its own, by the last part of the path. */
async function open(t, { publicUrl }, lies = {}) {
  const page = await newPage(t, browser);
  for (const [name, lie] of Object.entries(lies)) {
    const reply = typeof lie === "number" ? { status: lie } : { body: lie };
    await page.route(
      ({ pathname }) => pathname.endsWith(`/${name}`),
      (route) => route.fulfill(reply),
    );
  }
  await page.goto(publicUrl);
  return page;
}

test("the button passes all five checks, with three GET requests that carry nothing", async (t) => {
  const page = await open(t, publication);
  const requests = [];
  page.on("request", (request) => requests.push(`${request.method()} ${request.url()} ${request.postData()}`));
  const { state, outcomes, text } = await verifyPage(page);
  assert.deepEqual([state, outcomes], ["verified", "ok ok ok ok ok"]);
  assert.ok(text.includes(QUESTION) && text.includes("trusts the keys that this site lists"), text);
  const sent = requests.filter((line) => !line.startsWith("GET blob:"));
  assert.deepEqual(sent.map((line) => line.replace(/=[0-9a-f]{32} /, "=NONCE ")).sort(), [
    `GET ${publication.publicUrl}/download null`,
    `GET ${publication.publicUrl}/status?nonce=NONCE null`,
    `GET ${daemon.url}/keys null`,
  ]);
});

test("an edited download fails", async (t) => {
  const download = zip(new Map(files).set("answer.json", answer.replace("25-minute", "35-minute")));
  const { outcomes } = await verifyPage(await open(t, publication, { download }));
  assert.equal(outcomes, "failed unknown unknown unknown unknown");
});

test("the download of another address fails", async (t) => {
  const download = await daemon.download(await daemon.publish());
  const { outcomes } = await verifyPage(await open(t, publication, { download }));
  assert.equal(outcomes, "ok failed ok ok failed");
});

test("a signer that the site does not list is not trusted", async (t) => {
  const { state, outcomes } = await verifyPage(await open(t, publication, { keys: new Publisher().trustFile() }));
  assert.deepEqual([state, outcomes], ["unconfirmed", "ok unknown ok ok unknown"]);
});

test("a site that signs a false answer with a key that it lists fails", async (t) => {
  const [site, document] = [new Publisher("publisher.test", publication.publicId), JSON.parse(answer)];
  document.calculations[0].answer.truthStatus = "FALSE_ONLY";
  const lies = { keys: site.trustFile(), download: zip(site.bundle(sealed(document), artifacts)) };
  assert.equal((await verifyPage(await open(t, publication, lies))).outcomes, "ok ok ok failed unknown");
});

test("an old status cannot pass as new", async (t) => {
  const status = await daemon.get(`/a/${publication.publicId}/status?nonce=${"0".repeat(32)}`);
  const { outcomes, text } = await verifyPage(await open(t, publication, { status }));
  assert.equal(outcomes, "ok ok ok ok failed");
  assert.match(text, /old reply/);
});

test("a site that withholds a standing document fails, and one that is down proves nothing", async (t) => {
  const withheld = await verifyPage(await open(t, publication, { download: 410 }));
  assert.equal(withheld.outcomes, "unknown unknown unknown unknown failed");
  const down = await verifyPage(await open(t, publication, { download: 503 }));
  assert.deepEqual([down.state, down.outcomes], ["error", ""]);
});

test("a page that was left open learns of a revocation, with its proof", async (t) => {
  const { publicId, publicUrl, revokeSecret } = await daemon.publish();
  const page = await open(t, { publicUrl });
  await daemon.call("law_revoke_answer", { publicId, revokeSecret });
  const { state, text } = await verifyPage(page);
  assert.equal(state, "closed");
  assert.match(text, /Revoked at .* as the log proves/);
});

test("a package that was not shared verifies only once its folder is picked", async (t) => {
  const bundled = join(CHECKOUT, "corpus/kz-labour-code");
  const renamed = (name) => readFileSync(join(bundled, name), "utf8").replace("package kz-labour-code", "package ours");
  const folder = daemon.saveFolder(readdirSync(bundled).map((name) => [name, renamed(name)]));
  daemon.cli("corpus", "add", folder);
  const page = await open(t, await daemon.publish({ runs: [["law_ask", { ...REQUEST, package: "ours" }]] }));
  const before = await verifyPage(page);
  assert.deepEqual([before.state, before.outcomes], ["unconfirmed", "ok ok ok unknown ok"]);
  await pick(page, { unshared: [folder] });
  const { state, provenance } = await report(page);
  assert.deepEqual([state, provenance], ["verified", ["bundled", "publisher"]]);
});

for (const [language, button, conclusion] of [
  ["ru", "Проверить", /^Проверено\./m],
  ["de", "Prüfen", /^Bestätigt\./m],
]) {
  test(`the verifier speaks the page's language: ${language}`, async (t) => {
    const page = await open(t, await daemon.publish({ language, ttlSeconds: 3600 }));
    await page.getByRole("button", { name: button }).click();
    assert.match((await report(page)).text, conclusion);
  });
}

test("a document still verifies after its key is retired", async (t) => {
  daemon.cli("key", "rotate");
  const { outcomes, text } = await verifyPage(await open(t, publication));
  assert.equal(outcomes, "ok ok ok ok ok");
  assert.match(text, /retired key/);
});
