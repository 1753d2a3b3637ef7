// Whole journeys through the console.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { assertAccessible } from "./support/axe.js";
import { PHONE, launch, open, verifyPage } from "./support/browser.js";
import { CHECKOUT, Daemon, REQUEST } from "./support/daemon.js";
import { WAGE_CASE, answerAll, askWages, enter, field, openAlone, press, sees, signIn } from "./support/forms.js";

const daemon = await Daemon.start();
const [browser, darkBrowser] = [await launch(), await launch({ isDark: true })];
after(() => Promise.all([browser.close(), darkBrowser.close(), daemon.stop()]));

const OTHER_PAY = "menu usual_monthly_tips";

let tokens = 0;

/** Gives its name and its secret. */
async function newToken(scopes = "ask,prepare,publish", approval = "none") {
  const name = `person-${++tokens}`;
  const { stdout } = await daemon.run("token", "create", name, "--scope", scopes, "--approval", approval);
  return { name, secret: stdout.trim() };
}

async function asNewPerson(t, options = {}) {
  const { name, secret } = await newToken(options.scopes, options.approval);
  return { name, secret, page: await signIn(t, options.browser ?? browser, daemon, { token: name, ...options }) };
}

/** Has an agent prepare a page and try to publish it. Gives the approval's link, and a way to try again. */
async function agentAsks(question) {
  const { secret } = await newToken("ask,prepare,publish", "operator");
  const call = async (tool, body) => (await daemon.post(tool, body, secret)).json();
  const { replayControl } = await call("law_ask", REQUEST);
  const calculations = [{ id: "1", request: REQUEST, replayControl }];
  const { preparationId } = await call("law_prepare_answer", { question, calculations });
  const publish = () => call("law_publish_answer", { preparationId, ttlSeconds: 7 * 86_400 });
  return { link: (await publish()).approval.approvalUrl, publish };
}

async function toPreview(page) {
  await askWages(page);
  await press(page, "Add to the document");
  await press(page, "Show the preview");
  await sees(page, "Everything that publishing discloses");
}

const valuesOf = (page, selector) => page.$$eval(selector, (all) => all.map((it) => it.value));

test("on a phone, a wage question goes from a person's own words to a page that verifies", async (t) => {
  const { page, secret } = await asNewPerson(t, { viewport: PHONE });
  daemon.proxy.requests.length = 0;
  await page.type("#query", "how much am I owed?");
  await sees(page, "The closest questions");
  await press(page, "How much is still owed");

  await sees(page, "Date of law");
  assert.deepEqual(await valuesOf(page, "input.date"), [""], "no date is filled in");
  await enter(page, "legalTime", "June 3, 2024");
  await sees(page, "Read as: Monday, June 3, 2024");
  const asked = await answerAll(page, { ...WAGE_CASE, [OTHER_PAY]: ["A promised bonus for this"], bonus: "50" });
  const needed = ["menu hourly_wage", "exempt", "covered", "hours_worked", "total_paid"];
  assert.deepEqual(asked, [...needed, OTHER_PAY, "menu deduction"]);
  const answer = await sees(page, "106.22 USD", ".answer .result");
  assert.match(answer, /“the employer” still owes “the employee”.*the job is not exempt/);

  await press(page, "Add to the document");
  await page.locator("#question").fill("What is the cook owed?");
  await press(page, "Show the preview");
  await sees(page, "Everything that publishing discloses");
  await press(page, "30 days");
  await page.reload();
  await press(page, "Sign and publish", { count: 2 });
  await sees(page, "The revoke secret");

  const [link, revokeSecret] = await valuesOf(page, "input.copyable");
  assert.match(revokeSecret, /^revoke_/);
  const { publications } = await (await daemon.post("law_list_publications", {}, secret)).json();
  const [{ question, publishedAt, expiresAt }] = publications;
  assert.deepEqual([publications.length, question], [1, "What is the cook owed?"]);
  assert.equal(Date.parse(expiresAt) - Date.parse(publishedAt), 30 * 86_400_000);
  assert.deepEqual(
    daemon.proxy.requests.filter((line) => /owed|705|cook/.test(line.replace(/[0-9a-f]{8,}/g, ""))),
    [],
  );

  const published = await open(t, browser, link);
  assert.equal((await verifyPage(published)).conclusion, "stands");
  assert.equal(await sees(published, "106.22 USD", ".result"), answer, "the answer was shown as it is published");
});

test("a tipped worker is asked about tips, and a salaried one about the salary", async (t) => {
  const { page } = await asNewPerson(t);
  const tips = { usual_monthly_tips: "900", hourly_tips: "8", told_of_tip_credit: "Yes", keeps_tips: "Yes" };
  const week = { ...WAGE_CASE, hours_worked: "50" };
  await askWages(page, { ...week, hourly_wage: "2.13", total_paid: "106.50", [OTHER_PAY]: ["Tips"], ...tips });
  await sees(page, "36.25 USD", ".answer .verdict");
  await press(page, "Tips", { within: ".menu" });
  await sees(page, "292.25 USD", ".answer .verdict");
  await press(page, "Tips", { within: ".menu" });
  await sees(page, "36.25 USD", ".answer .verdict");

  await press(page, "Start a new case");
  await press(page, "Start a new case", { within: "dialog" });
  await sees(page, "Fill in the first fields");
  await enter(page, "legalTime", "3 June 2024");
  await press(page, "A salary");
  await press(page, "a week", { within: field("salary") });
  await enter(page, "salary", "600");
  await enter(page, "salary_hours", "40");
  await answerAll(page, { ...week, total_paid: "600" });
  await sees(page, "225.00 USD", ".answer .verdict");
});

test("a German period is asked for its start, its length and its state, and takes one start at a time", async (t) => {
  const { page } = await asNewPerson(t, { language: "de", viewport: PHONE });
  await page.evaluate(`location.hash = "ask/de-bgb-periods/period_end"`);
  await enter(page, "legalTime", "23.12.2024");
  await answerAll(page, {
    "menu period_event": ["Mit einem Ereignis"],
    period_event: "23.12.2024",
    "menu period_length": ["Als Zahl"],
    period_length: "14 Tage",
    no_act_due: "Nein",
    "context.region": "Bayern",
  });
  await sees(page, "2025-01-07", ".answer .verdict");
  await press(page, "Mit dem Beginn eines Tages");
  await enter(page, "period_first_day", "20.12.2024");
  await sees(page, "2025-01-02", ".answer .verdict");
});

test("a question about all duties starts by asking what the case is about", async (t) => {
  const { page } = await asNewPerson(t, { language: "ru" });
  await page.evaluate(`location.hash = "ask/kz-labour-code/all-duties"`);
  await enter(page, "legalTime", "1 сентября 2026");
  await answerAll(page, { "menu weekly_hours": ["Об обеденном"], meal_break_minutes: "20" });
  await sees(page, "Нарушена", ".answer .verdict");
});

test("“I don’t know” is never read as no", async (t) => {
  const { page } = await asNewPerson(t);
  await askWages(page, { ...WAGE_CASE, covered: undefined });
  assert.doesNotMatch(await sees(page, "No value is established", ".answer"), /still owes “the employee” \d/);
  assert.doesNotMatch(await sees(page, "47", ".answer .inputs"), /interstate/);
});

test("in German, with the keyboard alone, and with a name for a party", async (t) => {
  const { page } = await asNewPerson(t, { language: "de" });
  await page.evaluate(`location.hash = "ask/kz-labour-code/annual_leave_too_short"`);
  await sees(page, "Rechtsstand");
  await page.keyboard.press("Tab");
  await page.keyboard.type("1.9.2026\n");
  await page.waitForFunction(`document.activeElement.closest("[data-field]")?.dataset.field === "annual_leave_days"`);
  await page.keyboard.type("26\n");
  await page.waitForFunction(`document.activeElement.closest("[data-field]")?.dataset.field === "staff_category"`);
  await page.keyboard.press("ArrowDown");
  await sees(page, "Es folgt", ".answer .verdict");
  await page.keyboard.press("Enter");
  await page.waitForFunction(`document.activeElement.textContent === "Ins Dokument aufnehmen"`);
  await sees(page, "Gelesen als: Dienstag, 1. September 2026");

  await press(page, "Namen und freiwillige");
  await enter(page, "the.employee", "<b>Aigul</b>");
  assert.match(await sees(page, "<b>Aigul</b>", ".answer .verdict"), /Es folgt.*zu kurz/);
});

test("an error sits by its field, and no answer stands beside it", async (t) => {
  const { page } = await asNewPerson(t);
  await askWages(page);
  await enter(page, "hours_worked", "200");
  await sees(page, "The most that it can be is 168.", field("hours_worked"));
  await sees(page, "There is no answer while", ".answer");
  await press(page, "Add to the document");
  await page.waitForFunction(`document.activeElement.value === "200"`);
  await enter(page, "hours_worked", "47,5");
  await sees(page, "Read as: 47.5", field("hours_worked"));
  await sees(page, "63.75 USD", ".answer");
});

test("a plugin with no forms has one from its schema, and its refusal sits by the field", async (t) => {
  await daemon.cli("plugin", "add", "--share", join(CHECKOUT, "plugins/dist/examples/loan.wasm"));
  const { page } = await asNewPerson(t);
  await page.type("#query", "loan");
  await press(page, "The schedule of a loan");
  for (const [id, text] of Object.entries({ principal: "0", annualRatePercent: "0", months: "12" })) {
    await enter(page, id, text);
  }
  await sees(page, "must be above zero", field("principal"));
  await enter(page, "principal", "1,200");
  await sees(page, "Monthly payment: 100.00", ".answer");
});

test("nothing typed is lost on Back, on reloading, or in another language", async (t) => {
  const { page } = await asNewPerson(t);
  await askWages(page, { ...WAGE_CASE, total_paid: "1,005" });
  const typed = (await valuesOf(page, ".asked input[type=text]")).sort();
  await press(page, "Add to the document");
  await page.locator("#question").fill("Mine?");

  await page.evaluate("history.back()");
  await sees(page, "Read as: 1\u202f005 USD");
  await Promise.all([page.waitForNavigation(), press(page, "Deutsch")]);
  await sees(page, "Gelesen als: 1\u202f005 USD");
  assert.deepEqual((await valuesOf(page, ".asked input[type=text]")).sort(), typed);
  await press(page, "Dokument (1)");
  await sees(page, "Ihr Dokument");
  assert.deepEqual(await valuesOf(page, "#question"), ["Mine?"]);
});

test("a document takes twelve answers, and one can be changed", async (t) => {
  const { page } = await asNewPerson(t);
  for (let day = 1; day <= 12; day++) {
    await page.evaluate(`location.hash = "ask/us-flsa/federal_minimum_wage"`);
    await enter(page, "legalTime", `${day} June 2024`);
    await press(page, "Add to the document");
    await sees(page, `Document (${day})`, "#places");
  }
  await sees(page, "twelve answers, which is the most");
  await press(page, "Change the facts");
  await enter(page, "legalTime", "1 June 2000");
  await press(page, "Save the change");
  await sees(page, "5.15 USD", ".items > li");
  await sees(page, "An answer above states something else for: Date of law");
  await press(page, "Change the facts");
  await enter(page, "legalTime", "2 June 2000");
  await press(page, "Document (12)");
  await sees(page, "did not save");
  await press(page, "Show the preview");
  await sees(page, "Calculation 12");
});

test("going back from a preview to change the document closes that preview", async (t) => {
  const { page } = await asNewPerson(t);
  await toPreview(page);
  const first = await page.$eval("main a[href*='/p/']", (it) => new URL(it.href).pathname);
  await press(page, "Back to the document");
  await page.locator("#question").fill("Another?");
  await press(page, "Show the preview");
  await sees(page, "Another?", ".embedded");
  assert.equal((await fetch(daemon.url + first)).status, 410);
});

test("My pages opens, discards and revokes", async (t) => {
  const { page } = await asNewPerson(t);
  await toPreview(page);
  await press(page, "My pages");
  await sees(page, "The preview ends on");
  await press(page, "Discard");
  await press(page, "Discard", { within: "dialog" });
  await sees(page, "You have no previews or pages");

  await press(page, "Document (1)");
  await press(page, "Show the preview");
  await press(page, "Sign and publish");
  await sees(page, "The revoke secret");
  const shown = await valuesOf(page, "input.copyable");
  await press(page, "My pages");
  assert.match(await sees(page, "It stands until it is revoked", ".listing"), /How much is still owed.*Published/s);
  await press(page, "Link and revoke secret");
  await sees(page, "The revoke secret");
  assert.deepEqual(await valuesOf(page, "input.copyable"), shown);

  await press(page, "My pages");
  await press(page, "Revoke");
  await press(page, "Cancel");
  await press(page, "Revoke");
  await press(page, "Revoke for good");
  await sees(page, "Its question is erased");
  assert.equal((await fetch(daemon.url + new URL(shown[0]).pathname)).status, 410);
});

test("a person follows an agent's link, signs in, and approves or denies", async (t) => {
  const [good, bad] = [await agentAsks("May <i>this</i> be public?"), await agentAsks("And this?")];
  const page = await openAlone(t, browser, good.link);
  assert.doesNotMatch(await sees(page, "Sign in"), /be public/);
  await page.type("#token", `${(await newToken("approve")).secret}\n`);
  assert.match(await sees(page, "May <i>this</i> be public?"), /is too short.*stands for 7 days/s);
  assert.equal((await good.publish()).code, "APPROVAL_REQUIRED");
  await press(page, "Approve");
  await sees(page, "Approved.");
  assert.match((await good.publish()).publicUrl, /\/a\//);

  await press(page, "All that is waiting");
  await press(page, "Read and decide");
  await press(page, "Deny");
  await press(page, "Deny", { within: "dialog" });
  await sees(page, "Denied.");
  assert.equal((await bad.publish()).code, "APPROVAL_DENIED");
});

test("a person whose pages need approval gets a link, cannot use it, and publishes afterwards", async (t) => {
  const { page } = await asNewPerson(t, { scopes: "ask,prepare,publish,approve", approval: "operator" });
  await toPreview(page);
  await press(page, "7 days");
  await press(page, "Ask for approval");
  await sees(page, "Waiting for approval");
  const [link] = await valuesOf(page, "input.copyable");
  await page.goto(link);
  await sees(page, "This is your own work");

  await daemon.cli("approve", "--yes", link.split("/").at(-1));
  await page.evaluate("history.back()");
  await press(page, "Sign and publish");
  await sees(page, "It stands until");
});

test("a link works once, and leaves nothing in the address or for a script", async (t) => {
  const link = (await daemon.run("console")).stdout.split("\n")[0];
  const page = await openAlone(t, browser, link);
  await sees(page, "What do you want to know?");
  assert.deepEqual([page.url(), await page.evaluate("document.cookie")], [`${daemon.site}/console#`, ""]);
  await sees(await openAlone(t, browser, link), "That link has been used");
});

test("a browser is signed out when its token ends, and signing out forgets what was typed", async (t) => {
  const { page, name } = await asNewPerson(t);
  await askWages(page);
  await daemon.cli("token", "revoke", name);
  await enter(page, "total_paid", "1");
  await sees(page, "Open a sign-in link");

  await page.type("#token", `${(await newToken()).secret}\n`);
  await enter(page, "legalTime", "4 June 2024");
  await page.waitForSelector(".next");
  assert.deepEqual(await valuesOf(page, ".asked input[type=text]"), []);
  await press(page, "Sign out");
  await sees(page, "Open a sign-in link");
  assert.doesNotMatch(await page.evaluate("JSON.stringify([sessionStorage, localStorage])"), /June/);
});

test("two tabs keep two cases apart, and signing out in one forgets both", async (t) => {
  const { page } = await asNewPerson(t);
  await askWages(page);
  const second = await page.browserContext().newPage();
  await second.goto(page.url().split("#")[0]);
  await askWages(second, { ...WAGE_CASE, total_paid: "700" });
  await sees(second, "57.50 USD", ".answer");

  await page.bringToFront();
  await page.reload();
  await sees(page, "52.50 USD", ".answer");
  await press(page, "Sign out");
  await second.bringToFront();
  await sees(second, "Open a sign-in link");
  assert.doesNotMatch(await second.evaluate("JSON.stringify(sessionStorage)"), /June/);
});

for (const [what, reply, words] of [
  ["busy", (it) => it.writeHead(503).end('{"code": "OVERLOADED", "message": ""}'), "The server is busy"],
  ["behind a proxy, and gone", (it) => it.writeHead(502).end("<h1>Bad Gateway</h1>"), "The server does not answer"],
  ["gone", (it) => it.destroy(), "The server does not answer"],
]) {
  test(`when the daemon is ${what}, the form says so and goes on afterwards`, async (t) => {
    const { page } = await asNewPerson(t);
    await askWages(page);
    const lies = { "/law_ask": reply };
    daemon.proxy.lie(t, lies);
    await enter(page, "total_paid", "700");
    assert.doesNotMatch(await sees(page, words, ".answer"), /52\.50/);
    delete lies["/law_ask"];
    await press(page, "Try again");
    await sees(page, "57.50 USD", ".answer");
  });
}

for (const [scheme, used, width] of [
  ["light", browser, 1200],
  ["dark", darkBrowser, 320],
]) {
  test(`axe finds no violation on any screen, and each fits, ${scheme} at ${width} pixels`, async (t) => {
    const viewport = { width, height: 800 };
    const { link } = await agentAsks("W".repeat(300));
    const { page } = await asNewPerson(t, { scopes: "ask,prepare,publish,approve", browser: used, viewport });
    const check = async (words) => {
      await sees(page, words);
      await assertAccessible(page, scheme);
    };

    await check("Or choose from all");
    await askWages(page);
    await check("52.50 USD");
    await enter(page, "total_paid", "much");
    await check("There is no answer while");
    await enter(page, "total_paid", "705");
    await enter(page, "the.employee", "W".repeat(100));
    await check("W".repeat(100));
    for (const [pressed, words] of [
      ["Add to the document", "Your document"],
      ["Show the preview", "How long it stands"],
      ["Sign and publish", "The revoke secret"],
      ["My pages", "Signed on"],
      ["Revoke", "Revoke for good"],
      ["Cancel", "Signed on"],
      ["Approvals", "Read and decide"],
    ]) {
      await press(page, pressed);
      await check(words);
    }
    await page.goto(link);
    await check("May it be published?");
    await press(page, "Sign out");
    await check("Open a sign-in link");
  });
}

test("a search adds what is close in meaning, and a page on an allowed origin can ask", async (t) => {
  // For this service, a text means either gratuities or something else.
  const service = createServer(async (request, response) => {
    if (request.method === "GET") return response.end("<!doctype html><title>An application</title>");
    const { input } = await json(request);
    const data = input.map((text) => ({ embedding: /gratuities|not counting tips/.test(text) ? [1, 0] : [0, 1] }));
    return response.end(JSON.stringify({ data }));
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${service.address().port}`;
  const own = await Daemon.start({ LAW_NEURAL_URL: origin, ANSWERD_ALLOWED_ORIGINS: JSON.stringify([origin]) });
  t.after(() => Promise.all([own.stop(), service.close().closeAllConnections()]));

  const page = await signIn(t, browser, own);
  await page.type("#query", "gratuities");
  await sees(page, "Close in meaning");
  assert.match(await page.$eval(".results h2 + ol a", (link) => link.textContent), /not counting tips/);
  await assertAccessible(page, "light");

  const application = await browser.newPage();
  t.after(() => application.close());
  await application.goto(origin);
  const ask = async (url, token, request) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    return (await fetch(url, { method: "POST", headers, body: JSON.stringify(request) })).json();
  };
  const { answer } = await application.evaluate(ask, `${own.url}/v1/tools/law_ask`, own.token, REQUEST);
  assert.equal(answer.truthStatus, "TRUE_ONLY");
});
