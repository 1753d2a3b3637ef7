// The Verify button of a published page.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { unzip, zip } from "../../bundles/make/zip.js";
import { PHONE, choose, launch, open, report, verifyPage } from "./support/browser.js";
import { CHECKOUT, Daemon, QUESTION, REQUEST } from "./support/daemon.js";
import { HOST, Proxy, USES_TLS } from "./support/proxy.js";

const daemon = await Daemon.start();
const browser = await launch();
after(() => Promise.all([browser.close(), daemon.stop()]));

const publication = await daemon.publish();
const { publicId, publicUrl } = publication;

test("the button passes all five checks, with three GET requests", async (t) => {
  const page = await open(t, browser, publicUrl);
  daemon.proxy.requests.length = 0;
  const { conclusion, findings, basis } = await verifyPage(page);
  assert.deepEqual([conclusion, findings, basis], ["stands", "intact signed logged replayedOne stands", "verified"]);
  assert.deepEqual(
    daemon.proxy.requests
      .filter((line) => !line.includes("favicon"))
      .map((line) => line.replace(/[0-9a-f]{32}$/, "NONCE")),
    [`GET /a/${publicId}/download`, "GET /keys", `GET /a/${publicId}/status?nonce=NONCE`],
  );
});

test("what is shown as verified comes from the verified bytes, and not from the page", async (t) => {
  const page = await open(t, browser, publicUrl);
  const served = await page.$eval(".document", (it) => it.innerHTML);
  await page.$eval(".verdict p", (verdict) => (verdict.textContent = "The break is long enough."));
  const { text } = await verifyPage(page, { isAltered: true });
  assert.doesNotMatch(text, /long enough/);
  assert.match(text, /showed other text before the check/);
  assert.equal(await page.$eval(".document", (it) => it.innerHTML), served);
});

test("on a phone, the button and its result are on the first screen, whatever the question", async (t) => {
  const long = await daemon.publish({ question: "Is this too short? ".repeat(200), ttlSeconds: 3600 });
  const page = await open(t, browser, long.publicUrl, { viewport: PHONE });
  const bottomOf = (selector) => page.$eval(selector, (it) => it.getBoundingClientRect().bottom + globalThis.scrollY);
  assert.ok((await bottomOf("button.primary")) < PHONE.height / 2);
  assert.equal(await page.$("header a[href*='/verify']"), null);
  await verifyPage(page);
  assert.ok((await bottomOf(".conclusion")) < PHONE.height);
});

test("an edited download is false, and the page shows nothing of it any more", async (t) => {
  const files = unzip(await daemon.download(publication));
  const edited = zip(files.set("answer.json", String(files.get("answer.json")).replace("25-minute", "35-minute")));
  daemon.proxy.lie(t, { "/download": (response) => response.end(edited) });
  const { conclusion, text } = await verifyPage(await open(t, browser, publicUrl));
  assert.equal(conclusion, "false");
  assert.ok(!text.includes(QUESTION), text);
});

function drip(response) {
  const timer = setInterval(() => response.write(" "), 100);
  response.on("close", () => clearInterval(timer));
}

for (const [what, lies, words] of [
  [
    "a login page",
    { "/download": (response) => response.end("<html>Sign in</html>") },
    /as a login page or a proxy would/,
  ],
  [
    "a redirect",
    { "/download": (it) => it.writeHead(301, { location: `${daemon.site}/keys` }).end() },
    /redirects to \S+\/keys/,
  ],
  ["a status that hangs", { "/status": () => {} }, /next to nothing, for 20 seconds/],
  ["a status that drips", { "/status": drip }, /next to nothing, for 20 seconds/],
  ["a broken connection", { "/keys": (response) => response.destroy() }, /There was no answer from/],
]) {
  test(`${what} means that it could not be checked`, async (t) => {
    daemon.proxy.lie(t, lies);
    const { conclusion, basis, text } = await verifyPage(await open(t, browser, publicUrl, { hurries: true }));
    assert.equal(conclusion, "unchecked");
    assert.notEqual(basis, "verified");
    assert.match(text, words);
  });
}

test("a page that was left open learns of a revocation, with its proof", async (t) => {
  const { publicId, publicUrl, revokeSecret } = await daemon.publish();
  const page = await open(t, browser, publicUrl);
  assert.equal((await verifyPage(page)).conclusion, "stands");
  await daemon.call("law_revoke_answer", { publicId, revokeSecret });
  const { conclusion, basis, text } = await verifyPage(page);
  assert.deepEqual([conclusion, basis], ["closed", "nothing"]);
  assert.match(text, /revoked at .* as the log proves/);
});

test("a package that was not shared verifies only once its folder is picked", async (t) => {
  const bundled = join(CHECKOUT, "corpus/kz-labour-code");
  const renamed = (name) => readFileSync(join(bundled, name), "utf8").replace("package kz-labour-code", "package ours");
  const folder = daemon.saveFolder(readdirSync(bundled).map((name) => [name, renamed(name)]));
  await daemon.cli("corpus", "add", folder);
  const ours = await daemon.publish({ runs: [["law_ask", { ...REQUEST, package: "ours" }]] });
  const page = await open(t, browser, ours.publicUrl);
  assert.match((await verifyPage(page)).findings, /missingPackage/);
  await choose(page, "supplied", folder);
  assert.equal((await report(page)).conclusion, "stands");
});

for (const [language, headline] of [
  ["ru", "Проверено. Этот ответ действует."],
  ["de", "Bestätigt. Diese Antwort gilt."],
]) {
  test(`the verifier speaks the page's language: ${language}`, async (t) => {
    const page = await open(t, browser, (await daemon.publish({ language })).publicUrl);
    assert.ok((await verifyPage(page)).text.includes(headline));
  });
}

test("over plain HTTP beyond loopback, the page says why it cannot check", async (t) => {
  const plain = await Proxy.start(daemon.scratch, () => daemon.url, false);
  t.after(() => plain.stop());
  const { conclusion, text } = await verifyPage(await open(t, browser, `http://${HOST}:${plain.port}/a/${publicId}`));
  assert.equal(conclusion, "unchecked");
  assert.match(text, /over HTTPS/);
});

test("the command line verifies through TLS", { skip: !USES_TLS && "BROWSER_TLS is not set" }, async () => {
  await daemon.cli("verify", publicUrl.replace(HOST, "localhost"));
});

test("a document still verifies after its key is retired", async (t) => {
  await daemon.cli("key", "rotate");
  const { conclusion, findings } = await verifyPage(await open(t, browser, publicUrl));
  assert.equal(conclusion, "stands");
  assert.match(findings, /signedRetired/);
});
