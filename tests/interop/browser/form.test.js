// The form of /verify and of the offline file, with a real site.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { bundleFiles, publisher } from "../../bundles/make/answers.js";
import { Publisher } from "../../bundles/make/publisher.js";
import { unzip, zip } from "../../bundles/make/zip.js";
import { IS_FIREFOX, choose, drag, drop, giveAddress, launch, open, report } from "./support/browser.js";
import { Daemon, QUESTION, REQUEST } from "./support/daemon.js";
import { print } from "./support/paper.js";

const daemon = await Daemon.start();
const browser = await launch();
after(() => Promise.all([browser.close(), daemon.stop()]));

const publication = await daemon.publish();
const download = await daemon.download(publication);
const good = daemon.save("answer.zip", download);
const keys = daemon.save("keys.json", await daemon.get("/keys"));
const photo = daemon.save("holiday.jpg", Buffer.from("ffd8ffe000104a464946", "hex"));

const withdrawn = await daemon.publish();
const revoked = daemon.save("answer.zip", await daemon.download(withdrawn));
await daemon.call("law_revoke_answer", { publicId: withdrawn.publicId, revokeSecret: withdrawn.revokeSecret });

const ONLINE = `${daemon.site}/verify`;
const OFFLINE = pathToFileURL(daemon.save("verify.html", await daemon.get("/verify.html"))).href;

async function dropped(t, url, ...paths) {
  const page = await open(t, browser, url);
  daemon.proxy.requests.length = 0;
  await drop(page, ...paths);
  return { page, ...(await report(page)) };
}

const asked = () => daemon.proxy.requests.filter((line) => !line.includes("favicon"));

test("/verify asks its own site whether a bundle stands, and sends nothing but a hash", async (t) => {
  const { conclusion, text } = await dropped(t, ONLINE, good);
  assert.equal(conclusion, "stands");
  assert.ok(text.includes(`The key is trusted because ${daemon.site} lists it.`), text);
  assert.match(asked().join("\n"), /^GET \/keys\nGET \/status\/[0-9a-f]{64}\?nonce=[0-9a-f]{32}$/);
});

test("/verify says that a revoked bundle no longer stands", async (t) => {
  const { conclusion, basis } = await dropped(t, ONLINE, revoked);
  assert.deepEqual([conclusion, basis], ["closed", "unconfirmed"]);
});

test("/verify says that somebody else signed a bundle that a stranger signed again under its name", async (t) => {
  const files = unzip(download);
  const stranger = new Publisher("a stranger", JSON.parse(await daemon.get("/keys")).origin);
  const forged = zip([...files, ...stranger.bundle(files.get("answer.json"), [])].filter(lastOfItsName));
  const { conclusion, basis } = await dropped(t, ONLINE, daemon.save("answer.zip", forged));
  assert.deepEqual([conclusion, basis], ["otherSigner", "unconfirmed"]);
});

test("/verify is not told of another publisher's bundle", async (t) => {
  const theirs = [daemon.save("answer.zip", zip(bundleFiles())), daemon.save("keys.json", publisher.trustFile())];
  assert.equal((await dropped(t, ONLINE, ...theirs)).conclusion, "genuine");
  assert.deepEqual(asked(), ["GET /keys"]);
});

test("the offline file asks nobody until it is given an address, and then learns of a revoke", async (t) => {
  const { page, conclusion, text } = await dropped(t, OFFLINE, revoked, keys);
  assert.equal(conclusion, "genuine");
  assert.match(text, /whether it still stands is unknown[^]*To find out/);
  assert.deepEqual(asked(), []);
  assert.equal((await giveAddress(page, `See ${withdrawn.publicUrl}#calculation-1.`)).conclusion, "closed");
});

for (const [where, url] of Object.entries({ "/verify": ONLINE, "the offline file": OFFLINE })) {
  test(`${where} verifies an address alone, and says what is no address`, async (t) => {
    const page = await open(t, browser, url);
    const { conclusion, text } = await giveAddress(page, `${publication.publicUrl}?fbclid=x`);
    assert.equal(conclusion, "stands");
    assert.ok(text.includes(QUESTION), text);

    const preview = await giveAddress(page, (await daemon.prepare()).previewUrl);
    assert.deepEqual([preview.conclusion, preview.basis], ["unchecked", "nothing"]);
    assert.match(preview.text, /the link of a preview/);
  });
}

test("/verify can ask another site", async (t) => {
  const other = await Daemon.start();
  t.after(() => other.stop());
  const page = await open(t, browser, ONLINE);
  assert.equal((await giveAddress(page, (await other.publish()).publicUrl)).conclusion, "stands");
});

test("keys alone are no bundle, and count once the bundle follows", async (t) => {
  const { page, conclusion, text } = await dropped(t, OFFLINE, keys);
  assert.equal(conclusion, "notBundle");
  assert.match(text, /keys file, which goes beside a bundle/);
  await drop(page, good);
  assert.equal((await report(page)).conclusion, "genuine");
});

test("a photo that follows a bundle does not inherit its conclusion", async (t) => {
  const { page } = await dropped(t, ONLINE, good);
  await drop(page, photo);
  const { conclusion, basis } = await report(page);
  assert.deepEqual([conclusion, basis], ["notBundle", "nothing"]);
});

test("keys in a folder or among a bundle's parts are not trusted", async (t) => {
  const parts = [...unzip(download), ["keys.json", await daemon.get("/keys")]];
  const folder = daemon.saveFolder(parts);
  const page = await open(t, browser, OFFLINE);
  await choose(page, "bundle", folder);
  assert.match((await report(page)).findings, /^intact noTrust/);

  await drop(page, ...parts.map(([name]) => `${folder}/${name}`).filter((path) => !path.includes("artifacts")));
  assert.match((await report(page)).findings, /^intact noTrust/);
});

test("a plugin that is dropped where one is missing is taken as that", async (t) => {
  const files = [...unzip(download)];
  const artifacts = files.filter(([name]) => name.startsWith("artifacts/"));
  const bare = daemon.save("answer.zip", zip(files.filter((file) => !artifacts.includes(file))));
  const { page, findings } = await dropped(t, OFFLINE, bare, keys);
  assert.match(findings, /missingPlugin/);

  await drop(page, photo, ...artifacts.map(([name, bytes]) => daemon.save(name, bytes)));
  const { conclusion, text } = await report(page);
  assert.equal(conclusion, "genuine");
  assert.match(text, /not ones that the answer used: holiday.jpg/);
});

test("a keys file that cannot be read is no verdict on the bundle", async (t) => {
  const { page } = await dropped(t, OFFLINE, good);
  await choose(page, "trust", photo);
  const { conclusion, text } = await report(page);
  assert.equal(conclusion, "unchecked");
  assert.match(text, /holiday.jpg is not a keys file/);
});

const DRAGS = { skip: IS_FIREFOX && "its driver cannot drag" };

test("a folder can be dropped", DRAGS, async (t) => {
  const page = await open(t, browser, ONLINE);
  await drag(page, daemon.saveFolder(unzip(download)));
  assert.equal((await report(page)).conclusion, "stands");
});

test("a drop that the browser cannot read ends the conclusion before it", DRAGS, async (t) => {
  const { page } = await dropped(t, OFFLINE, good, keys);
  await drag(page, daemon.saveFolder(unzip(download)));
  const { conclusion, basis, text } = await report(page);
  assert.deepEqual([conclusion, basis], ["unchecked", "nothing"]);
  assert.match(text, /Choose it with a button/);
});

test("a printed report has the address that was given, and every fact of a long list", async (t) => {
  const more = Array.from({ length: 120 }, (_, at) => ({ ...REQUEST.facts[0], args: [`person-${1000 + at}`, 1] }));
  const { publicUrl } = await daemon.publish({
    runs: [["law_ask", { ...REQUEST, facts: [...REQUEST.facts, ...more] }]],
  });
  const page = await open(t, browser, ONLINE);
  await giveAddress(page, publicUrl);
  const paper = await print(page, daemon);
  assert.ok(paper.sheets[0].replaceAll(" ", "").includes(publicUrl), paper.sheets[0]);
  assert.ok(paper.text.includes("person-1119"));
});

test("the offline file shows and prints the whole verified document", async (t) => {
  const given = { ...REQUEST, facts: [{ predicate: REQUEST.predicate, args: REQUEST.args }] };
  const bundle = daemon.save("answer.zip", await daemon.download(await daemon.publish({ runs: [["law_ask", given]] })));
  const { page, text } = await dropped(t, OFFLINE, bundle, keys);
  const paper = await print(page, daemon);
  for (const words of [
    "whether it still stands is unknown",
    "The asker stated this conclusion",
    "Under the law as of 2026-09-01",
    "The feeding break of “aigul” at “works” is too short",
    "It is not legal advice",
    "The signer dates it",
    "Verifying does not prove",
  ]) {
    assert.ok(text.includes(words), `on screen: ${words}`);
    assert.ok(paper.text.includes(words), `on paper: ${words}`);
  }
  assert.match(paper.sheets[0], /The signature covers answer.json/);
  assert.doesNotMatch(paper.text, /Choose a zip/);
});

function lastOfItsName([name], index, all) {
  return all.findLastIndex(([other]) => other === name) === index;
}
