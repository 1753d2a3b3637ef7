// A workbook, JavaScript, a Publicodes model and Go: asked in the console, computed again and changed by a reader.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { assertAccessible } from "./support/axe.js";
import { PHONE, launch, open, verifyPage } from "./support/browser.js";
import { CHECKOUT, Daemon } from "./support/daemon.js";
import { enter, press, sees, signIn } from "./support/forms.js";

const daemon = await Daemon.start();
const browser = await launch();
after(() => Promise.all([browser.close(), daemon.stop()]));

const OWN = ".what-if .answer";

async function verifiedPage(t, producer, request) {
  const { publicUrl } = await daemon.publish({ runs: [[producer, request]] });
  const page = await open(t, browser, publicUrl, { viewport: PHONE });
  const { conclusion, text } = await verifyPage(page);
  assert.equal(conclusion, "stands", text);
  return page;
}

async function whatIf(page, id, text) {
  await press(page, "What if?");
  await page.waitForSelector(`${OWN}[data-state=answered]`, { timeout: 120_000 });
  await enter(page, id, text);
}

test("an admin uploads a workbook, is told what sharing discloses, and has its form at once", async (t) => {
  const page = await signIn(t, browser, daemon, { viewport: PHONE });
  await press(page, "Add a workbook");
  const choose = async (file) => (await page.waitForSelector("main input[type=file]")).uploadFile(file);
  await choose(daemon.save("fees.xls", "an old format"));
  await sees(page, "Save as “Excel Workbook (.xlsx)”");

  await choose(join(CHECKOUT, "plugins/examples/fees.xlsx"));
  assert.match(await sees(page, "Checked: 3 of 3"), /hidden sheets too \(Rates\)/);
  await assertAccessible(page, "light");
  await page.type("input[name=author]", "A court");
  await press(page, "Share it with readers");
  await press(page, "Add it");
  await sees(page, "It is added.");

  await press(page, "fees", { within: "ul.forms" });
  await enter(page, "today", "2026-09-01");
  await enter(page, "claim", "1,200");
  await enter(page, "vat", "7");
  await sees(page, "Fee with VAT: 64.20 €", ".answer");
});

test("a reader computes a workbook again, and changes an input", async (t) => {
  const page = await verifiedPage(t, "sheet_calculate", {
    package: "fees",
    date: "2026-09-01",
    inputs: { claim: 1200 },
  });
  await sees(page, "fees says of itself: author A court");
  await whatIf(page, "claim", "5000");
  await sees(page, "Fee with VAT: 190.40 €", OWN);
  await assertAccessible(page, "light");
});

test("a reader computes JavaScript again, as deep as it can recurse, and changes an input", async (t) => {
  const source = `const depth = () => { try { return 1 + depth(); } catch { return 0; } };
    export default ({ side }) => ({ area: side * side, root: Math.cbrt(side) * Math.sin(side), depth: depth() });`;
  const manifest = JSON.stringify({ name: "square", version: "1.0.0", type: "module" });
  const folder = daemon.saveFolder([
    ["package.json", manifest],
    ["index.js", source],
  ]);
  await daemon.cli("corpus", "add", "--share", folder);
  const page = await verifiedPage(t, "js_run", { package: "square", input: { side: 3 } });
  await whatIf(page, "side", "12");
  await sees(page, "Area: 144", OWN);
});

test("a reader computes URSSAF's model again, and changes the pay", async (t) => {
  const folder = process.env.NPM_MODELS;
  assert.ok(folder, "set NPM_MODELS to a folder with the tarballs of publicodes and modele-social");
  const tarballs = readdirSync(folder).filter((name) => /^(publicodes|modele-social)-.*tgz$/.test(name));
  await daemon.cli("corpus", "add", "--share", ...tarballs.map((name) => join(folder, name)));

  const gross = "salarié . contrat . salaire brut";
  const evaluate = ["salarié . rémunération . net . à payer avant impôt"];
  const request = { package: "modele-social", date: "2026-03-01", situation: { [gross]: "3000 €/mois" }, evaluate };
  const page = await verifiedPage(t, "publicodes_evaluate", request);
  await whatIf(page, gross, "4000");
  await sees(page, "Salaire net: 3,144.45 €/mois", OWN);
});

test("a reader computes the employer's cost again, which that model finds 800 calls deep", async (t) => {
  await verifiedPage(t, "publicodes_evaluate", {
    package: "modele-social",
    date: "2026-03-01",
    situation: { "salarié . contrat . salaire brut": "3000 €/mois" },
    evaluate: ["salarié . coût total employeur"],
  });
});

test("a reader computes a plugin in Go again", async (t) => {
  const answerd = (cwd, ...words) => execFileSync(resolve(process.env.ANSWERD), ["plugin", ...words], { cwd });
  answerd(daemon.scratch, "new", "words", "--lang", "go");
  answerd(daemon.scratch, "build", "words");
  await daemon.cli("plugin", "add", "--share", join(daemon.scratch, "words/words.wasm"));
  const page = await verifiedPage(t, "words", { text: "to be" });
  await whatIf(page, "text", "to be or not");
  await sees(page, "Words: 4", OWN);
});
