// Every kind of page: without JavaScript, under axe, on a phone and in print.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { launch, newPage, pick, report, verifyPage } from "./support/browser.js";
import { CHECKOUT, Daemon, QUESTION } from "./support/daemon.js";

const daemon = await Daemon.start();
const browser = await launch();
after(() => Promise.all([browser.close(), daemon.stop()]));

const UNBROKEN = "W".repeat(300);
const assistant = { summary: `In short. ${UNBROKEN}`, explanations: [{ calculationId: "c1", text: "Because." }] };
const samples = join(CHECKOUT, "tests/data/producers");
const runs = readdirSync(samples).map((name) => {
  const [{ request }] = JSON.parse(readFileSync(join(samples, name), "utf8"));
  return [basename(name, ".json"), request];
});

const expired = await daemon.publish({ ttlSeconds: 1 });
const revoked = await daemon.publish();
await daemon.call("law_revoke_answer", { publicId: revoked.publicId, revokeSecret: revoked.revokeSecret });
const simple = await daemon.publish({ ttlSeconds: 3600 });
const everyProducer = await daemon.publish({ runs, assistant, question: UNBROKEN });
const russian = await daemon.publish({ language: "ru" });
const preview = await daemon.prepare({ assistant, language: "de" });
const offline = pathToFileURL(daemon.save("verify.html", await daemon.get("/verify.html"))).href;
await sleep(Math.max(0, Date.parse(expired.expiresAt) - Date.now()));

async function submitRevocation(page, address, secret) {
  await page.getByLabel("address or id").fill(address);
  await page.getByLabel("revoke secret").fill(secret);
  await page.getByRole("button", { name: "Revoke" }).click();
  return page.getByRole("status").innerText();
}

const verifying = (bundle) => async (page) => {
  await pick(page, { bundle: daemon.save("answer.zip", bundle) });
  await report(page);
};

/** Each is an address, and what to do there before looking. */
const PAGES = {
  home: [`${daemon.url}/`],
  "a publication, verified": [simple.publicUrl, verifyPage],
  "a publication of every producer": [everyProducer.publicUrl],
  "a publication in Russian": [russian.publicUrl],
  "a preview in German": [preview.previewUrl],
  "a revoked address": [revoked.publicUrl],
  "an expired address": [expired.publicUrl],
  "an unknown address": [`${daemon.url}/a/unknown`],
  "/verify with a damaged bundle": [`${daemon.url}/verify`, verifying("not a zip")],
  "the offline file with an untrusted bundle": [offline, verifying(await daemon.download(simple))],
  "/revoke after a wrong secret": [`${daemon.url}/revoke`, (page) => submitRevocation(page, simple.publicId, "wrong")],
  "/revoke when done": [
    `${daemon.url}/revoke`,
    (page) => submitRevocation(page, revoked.publicId, revoked.revokeSecret),
  ],
};

for (const [name, [url, prepare]] of Object.entries(PAGES)) {
  test(`${name}: axe finds no violation, light or dark, and it fits a phone`, async (t) => {
    const page = await newPage(t, browser);
    await page.goto(url);
    await prepare?.(page);
    await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
    await page.evaluate(axe.source);
    for (const [colorScheme, width] of [
      ["light", 1200],
      ["dark", 320],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      const { violations, passes } = await page.evaluate("axe.run({ preload: false })");
      const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme}, ${id}: ${html}`));
      assert.deepEqual(found, []);
      assert.ok(passes.some(({ id }) => id === "color-contrast"));
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
    }
  });
}

test("the answers of every producer verify in the browser", async (t) => {
  const page = await newPage(t, browser);
  await page.goto(everyProducer.publicUrl);
  const { outcomes, text } = await verifyPage(page);
  assert.equal(outcomes, "ok ok ok ok ok", text);
  assert.match(text, new RegExp(`All ${runs.length} calculations`));
});

test("a page reads without JavaScript, and its request unfolds", async (t) => {
  const page = await newPage(t, browser, { javaScriptEnabled: false });
  await page.goto(simple.publicUrl);
  const [{ view }] = JSON.parse(await daemon.get(`/a/${simple.publicId}/answer.json`)).calculations;
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), QUESTION);
  assert.ok((await page.locator(".computed .verdict").innerText()).includes(view.blocks[0].text));
  assert.ok(await page.getByText(`answerd verify ${simple.publicUrl}`).isVisible());

  const field = page.locator(".request").getByText("legalTime");
  assert.ok(!(await field.isVisible()));
  await page.locator(".request summary").press("Enter");
  assert.ok(await field.isVisible());
});

test("the form revokes without JavaScript, only with the right secret, which stays out of the address", async (t) => {
  const { publicUrl, revokeSecret } = await daemon.publish();
  const page = await newPage(t, browser, { javaScriptEnabled: false });
  await page.goto(`${daemon.url}/revoke`);
  assert.match(await submitRevocation(page, publicUrl, simple.revokeSecret), /Nothing was changed/);
  assert.equal((await page.goto(publicUrl)).status(), 200);

  await page.goto(`${daemon.url}/revoke`);
  assert.match(await submitRevocation(page, publicUrl, revokeSecret), /closed/);
  assert.equal(page.url(), `${daemon.url}/revoke`);
  assert.equal((await page.goto(publicUrl)).status(), 410);
  assert.ok(!(await page.content()).includes("feeding"));
});

test("in print, only a preview is marked as unsigned, and folded parts are shown", async (t) => {
  const page = await newPage(t, browser);
  await page.emulateMedia({ media: "print" });
  const watermark = () => page.evaluate("getComputedStyle(document.body, '::after').content");
  await page.goto(preview.previewUrl);
  assert.match(await watermark(), /nicht signiert/);
  await page.goto(simple.publicUrl);
  assert.equal(await watermark(), "none");
  assert.ok(await page.evaluate("document.querySelector('.request:not([open]) dl').checkVisibility()"));
});
