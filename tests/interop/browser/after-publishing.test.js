// Finding, renewing, correcting and withdrawing pages, and batches, in the console.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible } from "./support/axe.js";
import { PHONE, launch, open, verifyPage } from "./support/browser.js";
import { Daemon, REQUEST } from "./support/daemon.js";
import { askWages, press, sees, signIn } from "./support/forms.js";

const PUBLISHER = { ANSWERD_PUBLISHER_NAME: "The <b>Clinic</b>", ANSWERD_PUBLISHER_CONTACT: "clinic@example.org" };
const FORM = "kz-labour-code/feeding_break_too_short";
const HEADER = "reference;legalTime;the.employee;children_under_eighteen_months;child_feeding_break_minutes";

const daemon = await Daemon.start(PUBLISHER);
const browser = await launch();
after(() => Promise.all([browser.close(), daemon.stop()]));

let people = 0;

/** Gives a signed-in page, and ways to act as the same token. */
async function asNewPerson(t, approval = "none") {
  const token = `person-${++people}`;
  const created = await daemon.run("token", "create", token, "--scope", "ask,prepare,publish", "--approval", approval);
  const call = async (tool, body) => (await daemon.post(tool, body, created.stdout.trim())).json();
  const prepare = async (question, reference) => {
    const { replayControl } = await call("law_ask", REQUEST);
    const calculations = [{ id: "1", request: REQUEST, replayControl }];
    return call("law_prepare_answer", { question, reference, calculations });
  };
  const publish = async (question, reference) => {
    const { preparationId } = await prepare(question, reference);
    return call("law_publish_answer", { preparationId, ttlSeconds: 86_400 });
  };
  return { page: await signIn(t, browser, daemon, { token, viewport: PHONE }), call, prepare, publish };
}

async function seesAccessibly(page, words) {
  const text = await sees(page, words);
  await assertAccessible(page, "light");
  return text;
}

async function chooseRows(page, ...rows) {
  await page.evaluate(`location.hash = "batch/${encodeURIComponent(FORM)}"`);
  const input = await page.waitForSelector("main input[type=file]");
  await input.uploadFile(daemon.save("rows.csv", `\ufeff${[HEADER, ...rows].join("\r\n")}`));
}

/** Presses a button that saves a file, and gives the file's text. */
async function saved(page, words) {
  await page.evaluate(() => {
    globalThis.saved = new Promise((resolve) => (URL.createObjectURL = (blob) => (resolve(blob.text()), "#")));
    globalThis.HTMLAnchorElement.prototype.click = () => {};
  });
  await press(page, words);
  return page.evaluate("saved");
}

const statusOf = async (url) => (await fetch(daemon.url + new URL(url).pathname)).status;

test("a page and its report show the publisher's name as the site's own word", async (t) => {
  const page = await open(t, browser, (await daemon.publish()).publicUrl, { viewport: PHONE });
  const claim = /as its site describes itself.*The <b>Clinic<\/b>.*clinic@example\.org.*does not prove/is;
  assert.match(await seesAccessibly(page, "Clinic"), claim);
  const { conclusion, text } = await verifyPage(page);
  assert.equal(conclusion, "stands");
  assert.match(text, claim);
});

test("one person's pages and previews are found by name, and withdrawn together", async (t) => {
  const { page, prepare, publish } = await asNewPerson(t);
  const [hers, other] = [await publish("Is Jürgen Weiß owed <i>more</i>?", "File 7"), await publish("And Bo?")];
  const { previewUrl } = await prepare("Another question", "jürgen weiß");
  daemon.proxy.requests.length = 0;
  await press(page, "My pages");
  await page.locator("#filter-text").fill("JÜRGEN WEISS");
  await press(page, "Find");
  const found = await seesAccessibly(page, "Found: 2");
  assert.match(found, /Another question.*owed <i>more<\/i>.*Reference: File 7/s);
  assert.doesNotMatch([page.url(), ...daemon.proxy.requests].join(), /WEISS/);

  await press(page, "Withdraw all that were found");
  await seesAccessibly(page, "Open pages and previews that match: 2");
  await press(page, "Withdraw them all");
  await press(page, "Withdraw them all", { within: "dialog" });
  await sees(page, "Closed and erased: 2");
  assert.deepEqual(await Promise.all([hers.publicUrl, previewUrl, other.publicUrl].map(statusOf)), [410, 410, 200]);
});

test("a renewed page keeps its link, and still verifies", async (t) => {
  const { page, publish, call } = await asNewPerson(t);
  const { publicUrl } = await publish("For how long?");
  await press(page, "My pages");
  await press(page, "Renew");
  await seesAccessibly(page, "stay the same");
  await press(page, "30 days");
  await press(page, "Renew");
  await sees(page, "It stands until");

  const [{ renewedAt, expiresAt }] = (await call("law_list_publications", {})).publications;
  assert.equal(Date.parse(expiresAt) - Date.parse(renewedAt), 30 * 86_400_000);
  const published = await open(t, browser, publicUrl);
  await sees(published, "Renewed on");
  assert.equal((await verifyPage(published)).conclusion, "stands");
});

test("a corrected page says so first, leads to its correction, and no longer verifies", async (t) => {
  const { page, publish } = await asNewPerson(t);
  const { publicUrl } = await publish("What is the cook owed?", "File 9");
  await press(page, "My pages");
  await press(page, "Correct");
  await seesAccessibly(page, "You are making a correction");
  await askWages(page);
  await press(page, "Add to the document");
  await press(page, "Show the preview");
  await press(page, "Sign and publish");
  await sees(page, "The revoke secret");
  await press(page, "My pages");
  assert.match(await sees(page, "It links to its correction"), /Published.*File 9.*Corrected.*File 9/s);

  const old = await open(t, browser, publicUrl, { viewport: PHONE });
  assert.match(await seesAccessibly(old, "Read the correction"), /^This answer was corrected/);
  assert.equal((await verifyPage(old)).conclusion, "closed");
  await Promise.all([old.waitForNavigation(), press(old, "Read the correction")]);
  await sees(old, "52.50 USD");
  assert.equal((await verifyPage(old)).conclusion, "stands");
});

test("a spreadsheet's errors are named by cell, and its corrected rows each get one page", async (t) => {
  const { page, call } = await asNewPerson(t);
  await page.evaluate(`location.hash = "ask/${FORM}"`);
  await press(page, "Many cases?");
  assert.match(await saved(page, "Download the empty file"), /reference,question,legalTime/);
  await chooseRows(page, "1;01.09.2026;Ann;1;25", "2;31.09.2026;Bo;1;25");
  await seesAccessibly(page, "Row 3, column B (legalTime)");

  const rows = ["1;01.09.2026;=Ann;1;25", "2;01.09.2026;<b>Bo</b>;2;60"];
  const publishRows = async () => {
    await chooseRows(page, ...rows);
    await seesAccessibly(page, "<b>Bo</b>");
    await press(page, "Make the previews");
    await seesAccessibly(page, "Publish each row as a page?");
    await press(page, "Sign and publish");
    await seesAccessibly(page, "Published: 2");
    return saved(page, "Download the results");
  };
  const results = await publishRows();
  assert.match(results, /;'=Ann;.*\/a\/[0-9a-f]{32};revoke_/);
  await page.reload();
  assert.equal(await publishRows(), results);
  assert.equal((await call("law_list_publications", {})).total, 2);
});

test("one approval covers a batch", async (t) => {
  const { page } = await asNewPerson(t, "operator");
  await chooseRows(page, ...Array.from({ length: 25 }, (_, row) => `${row};2026-09-01;Worker ${row};1;25`));
  await press(page, "Make the previews");
  await press(page, "Sign and publish");
  await seesAccessibly(page, "This waits for approval");

  const approver = await signIn(t, browser, daemon, { viewport: PHONE });
  await approver.goto(await page.$eval("input.copyable", (it) => it.value));
  await seesAccessibly(approver, "One decision covers all its documents: 25");
  await press(approver, "Show more");
  await approver.waitForFunction(`document.querySelectorAll("main a[href*='/p/']").length >= 25`);
  await press(approver, "Approve");
  await sees(approver, "Approved.");

  await press(page, "Sign and publish");
  await sees(page, "Published: 25");
});

test("an admin replaces a token, and the new one has its pages", async (t) => {
  const { call, publish } = await asNewPerson(t);
  await publish("Is Ann owed more?");
  const page = await signIn(t, browser, daemon, { viewport: PHONE });
  await press(page, "Tokens");
  await seesAccessibly(page, "The old token’s name");
  const offered = await page.$$eval("main datalist option", (options) => options.map((it) => it.value));
  assert.ok(offered.includes(`person-${people}`));
  assert.ok(!offered.includes("admin"));

  const replace = async (name) => {
    await page.$eval("main input[name=name]", (input, name) => (input.value = name), name);
    await press(page, "Replace it");
    await (await page.waitForSelector("dialog button.danger")).click();
  };
  await replace("nobody");
  await seesAccessibly(page, "No token has had this name");
  await page.type("main input[name=newName]", "successor");
  await replace(`person-${people}`);
  await seesAccessibly(page, "Its pages now belong to successor");

  const token = await page.$eval("main input.copyable", (input) => input.value);
  assert.equal((await (await daemon.post("law_list_publications", {}, token)).json()).total, 1);
  assert.equal((await call("law_list_publications", {})).code, "UNAUTHENTICATED");
});
