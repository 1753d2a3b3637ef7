// Bundles on /verify and in the offline file. Where `answerd verify` takes the same files, it must agree.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, newPage, pick, report, verifyBothWays } from "./support/browser.js";
import { Daemon, QUESTION } from "./support/daemon.js";
import { Publisher, digest, sealed } from "./support/publisher.js";
import { unzip, zip } from "./support/zip.js";

const daemon = await Daemon.start();
const browser = await launch();
after(() => Promise.all([browser.close(), daemon.stop()]));

// Six leaves give a proof that turns both ways and skips a level.
const publications = [];
for (let count = 0; count < 6; count++) publications.push(await daemon.publish());
const download = await daemon.download(publications[4]);
const files = unzip(download);
const answer = files.get("answer.json").toString();
const artifacts = [...files].filter(([name]) => name.startsWith("artifacts/")).map(([, bytes]) => bytes);
const verdict = JSON.parse(answer).calculations[0].view.blocks.find(({ type }) => type === "verdict").text;

const good = daemon.save("answer.zip", download);
const siteKeys = daemon.save("keys.json", await daemon.get("/keys"));
const stranger = new Publisher(JSON.parse(await daemon.get("/keys")).origin);
const strangerKeys = daemon.save("keys.json", stranger.trustFile());

const ONLINE = `${daemon.url}/verify`;
const OFFLINE = pathToFileURL(daemon.save("verify.html", await daemon.get("/verify.html"))).href;
const BROKEN = "failed unknown unknown unknown unknown";

async function open(t, url = OFFLINE) {
  const page = await newPage(t, browser);
  await page.goto(url);
  return page;
}

async function verify(t, bundle, trust, url) {
  return verifyBothWays(await open(t, url), daemon, { bundle, trust });
}

function saved(entries) {
  return daemon.save("answer.zip", zip(entries));
}

function replacing(name, change) {
  return saved(new Map(files).set(name, change(files.get(name).toString())));
}

/** The real document with a change to its calculation, consistent with its hashes and signed by the stranger. */
function forged(change, extra = []) {
  const document = JSON.parse(answer);
  change(document.calculations[0]);
  return saved(stranger.bundle(sealed(document), [...artifacts, ...extra]));
}

for (const [where, url] of Object.entries({ "/verify": ONLINE, "the offline file": OFFLINE })) {
  test(`${where} accepts a good bundle and shows its question and verdict`, async (t) => {
    const { state, outcomes, provenance, text } = await verify(t, good, siteKeys, url);
    assert.deepEqual([state, outcomes, provenance], ["verified", "ok ok ok ok unknown", ["bundled", "bundled"]]);
    assert.ok(text.includes(QUESTION) && text.includes(verdict), text);
  });

  test(`${where} rejects an edited document and shows nothing of it`, async (t) => {
    const edited = replacing("answer.json", (text) => text.replace("25-minute", "35-minute"));
    const { outcomes, text } = await verify(t, edited, siteKeys, url);
    assert.equal(outcomes, BROKEN);
    assert.ok(!text.includes("feeding break"), text);
  });

  test(`${where} does not trust a bundle that a stranger signed again under the same origin`, async (t) => {
    const page = await open(t, url);
    await pick(page, { bundle: saved([...stranger.bundle(answer, artifacts), ["keys.json", stranger.trustFile()]]) });
    const { state, outcomes, text } = await report(page);
    assert.deepEqual([state, outcomes], ["unconfirmed", "ok unknown ok ok unknown"]);
    assert.match(text, /Not trusted/);
  });

  for (const [part, change] of Object.entries({
    result: (calculation) => (calculation.result = { forged: true }),
    answer: (calculation) => (calculation.answer.truthStatus = "FALSE_ONLY"),
    view: (calculation) => (calculation.view.blocks = [{ type: "verdict", text: "The break is long enough." }]),
  })) {
    test(`${where} rejects a validly signed false ${part}`, async (t) => {
      const { outcomes, text } = await verify(t, forged(change), strangerKeys, url);
      assert.equal(outcomes, "ok ok ok failed unknown");
      assert.ok(!text.includes(QUESTION) && !text.includes("long enough"), text);
    });
  }
}

test("/verify says that it trusts the site's keys, and sends nothing but a request for them", async (t) => {
  const page = await open(t, ONLINE);
  const requests = [];
  page.on("request", (request) => requests.push([request.method(), request.url(), request.postData()]));
  await pick(page, { bundle: good });
  const { state, text } = await report(page);
  assert.equal(state, "verified");
  assert.match(text, /trusts the keys that this site lists/);
  assert.deepEqual(
    requests.filter(([, url]) => !url.startsWith("blob:")),
    [["GET", `${daemon.url}/keys`, null]],
  );
});

test("a trust file replaces the site's keys", async (t) => {
  assert.equal((await verify(t, good, strangerKeys, ONLINE)).outcomes, "ok unknown ok ok unknown");
});

test("the offline file makes no request, and trusts nobody until it has a trust file", async (t) => {
  const page = await newPage(t, browser, { offline: true });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(OFFLINE);
  assert.equal((await verifyBothWays(page, daemon, { bundle: good })).state, "unconfirmed");
  await pick(page, { trust: siteKeys });
  assert.equal((await report(page)).state, "verified");
  assert.deepEqual(
    requests.filter((url) => !url.startsWith("blob:")),
    [OFFLINE],
  );
});

test("an unpacked folder verifies, and so does a zip of it with what macOS adds", async (t) => {
  const enclosed = [...files].map(([name, bytes]) => [`answer/${name}`, bytes]);
  const cluttered = saved([...enclosed, ["answer/.DS_Store", "x"], ["__MACOSX/answer/._key.pem", "x"]]);
  assert.equal((await verify(t, daemon.saveFolder(files), siteKeys)).state, "verified");
  assert.equal((await verify(t, cluttered, siteKeys)).state, "verified");
});

test("a zip or a folder can be dropped", async (t) => {
  for (const path of [good, daemon.saveFolder(files)]) {
    const page = await open(t, ONLINE);
    const { x, y } = await page.locator(".dropzone").boundingBox();
    const devtools = await page.context().newCDPSession(page);
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await devtools.send("Input.dispatchDragEvent", { type, x: x + 20, y: y + 20, data });
    }
    assert.equal((await report(page)).state, "verified");
  }
});

const signed = (text) => saved(stranger.bundle(text, []));
const inResult = (json) => answer.replace('"result":{', `"result":{"":${json},`);

for (const [what, bundle, cause] of [
  ["a repeated name", () => saved([...files, ["answer.json", "{}"]]), /"answer.json" is repeated/],
  ["a name repeated in another spelling", () => saved([...files, ["./key.pem", ""]]), /"key.pem" is repeated/],
  ["a path that leaves the archive", () => saved([...files, ["../x", ""]]), /does not stay inside/],
  ["a link", () => saved([...files, ["x", "/etc", { mode: 0o120777 }]]), /is a link/],
  ["a declared size over the limit", () => saved([...files, ["x", "", { size: 2 ** 31 }]]), /more than the limit/],
  [
    "an artifact under another name",
    () => saved([...files, [`artifacts/${"0".repeat(64)}`, ""]]),
    /hash that its name/,
  ],
  ["half a zip", () => daemon.save("answer.zip", download.subarray(0, 5000)), /not a sound zip/],
  ["another key", () => replacing("key.pem", () => stranger.bundle("", []).get("key.pem")), /names another key/],
  ["an edited statement", () => replacing("envelope.json", (it) => it.replace('":"eyJ', '":"eyK')), /does not match/],
  ["a repeated key", () => signed(answer.replace("{", '{"\\u0071uestion":"?",')), /"question" is repeated/],
  ["an inexact number", () => signed(inResult("9007199254740995")), /is beyond/],
  ["an unpaired surrogate", () => signed(inResult('"\\ud800"')), /surrogate/],
  ["deep nesting", () => signed(inResult("[".repeat(120) + "]".repeat(120))), /levels deep/],
  ["a document that is not canonical", () => signed(`${answer}\n`), /canonical/],
  ["an unknown field", () => signed(sealed({ ...JSON.parse(answer), extra: 1 })), /unknown field "extra"/],
  ["a result that its hashes do not cover", () => signed(inResult("1")), /its own resultHash/],
]) {
  test(`a bundle with ${what} is not intact`, async (t) => {
    const { outcomes, text } = await verify(t, bundle(), siteKeys);
    assert.equal(outcomes, BROKEN);
    assert.match(text, cause);
  });
}

test("an entry that outgrows its declared size is not unpacked", async (t) => {
  const page = await open(t);
  await pick(page, { bundle: saved([...files, ["x", Buffer.alloc(50_000_000), { size: 10 }]]) });
  assert.match((await report(page)).text, /"x" is damaged/);
});

test("a key of small order, for which anyone can sign, is refused", async (t) => {
  const anyone = new Publisher();
  const identity = Buffer.concat([Buffer.of(1), Buffer.alloc(31)]);
  anyone.keyid = digest(identity).replace("sha256:", "");
  anyone.sign = () => Buffer.concat([identity, Buffer.alloc(32)]);
  const pem = `-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEA${identity.toString("base64")}\n-----END PUBLIC KEY-----\n`;
  const { outcomes, text } = await verify(t, saved(anyone.bundle(answer, []).set("key.pem", pem)), siteKeys);
  assert.equal(outcomes, BROKEN);
  assert.match(text, /signature does not match/);
});

for (const [what, change] of Object.entries({
  "another index": (proof) => proof.replace("index 4", "index 5"),
  "a hash left out": (proof) => proof.replace(/(index 4\n).*\n/, "$1"),
  "a hash too many": (proof) => proof.replace(/(index 4\n)(.*\n)/, "$1$2$2"),
  "another size": (proof) => proof.replace("\n6\n", "\n7\n"),
  "a stranger's checkpoint": () => stranger.bundle(answer, []).get("answer.tlog-proof"),
})) {
  test(`a proof with ${what} fails`, async (t) => {
    const { outcomes } = await verify(t, replacing("answer.tlog-proof", change), siteKeys);
    assert.equal(outcomes, "ok ok failed ok unknown");
  });
}

for (const [what, key, outcome] of [
  ["a retired key is trusted", { state: "retired" }, "ok"],
  ["a compromised key is not trusted", { state: "compromised" }, "unknown"],
  ["a key cannot sign for another origin", { origin: "elsewhere.test" }, "failed"],
]) {
  test(what, async (t) => {
    const trust = daemon.save("keys.json", stranger.trustFile(key));
    const { outcomes } = await verify(t, saved(stranger.bundle(answer, artifacts)), trust);
    assert.equal(outcomes, `ok ${outcome} ok ok unknown`);
  });
}

test("a bundle past its signed expiry is closed", async (t) => {
  const bundle = saved(stranger.bundle(answer, artifacts, "2024-02-01T00:00:00.000Z"));
  const { state, text } = await verify(t, bundle, strangerKeys);
  assert.equal(state, "closed");
  assert.match(text, /Expired at 2024-02-01 00:00 UTC/);
});

test("other code under a bundled name is called a look-alike", async (t) => {
  const customSection = Buffer.of(0, 2, 1, 120);
  const { hash } = JSON.parse(answer).calculations[0].plugin;
  const doctored = Buffer.concat([artifacts.find((bytes) => digest(bytes) === hash), customSection]);
  const bundle = forged((calculation) => (calculation.plugin.hash = digest(doctored)), [doctored]);
  const { provenance, text } = await verify(t, bundle, strangerKeys);
  assert.deepEqual(provenance, ["lookalike", "bundled"]);
  assert.match(text, /Take care/);
});

test("markup and characters that reorder text are shown as text", async (t) => {
  const question = '<img src="x"><b>Bold?</b>';
  const bundle = saved(stranger.bundle(sealed({ ...JSON.parse(answer), question: `${question}\u202e` }), artifacts));
  assert.ok((await verify(t, bundle, strangerKeys)).text.includes(`${question}\\u202e`));
});

test("a trust file may come from Windows, and one that cannot be read is no verdict on the bundle", async (t) => {
  const page = await open(t);
  await pick(page, { bundle: good, trust: daemon.save("keys.json", "{}") });
  const { state, outcomes } = await report(page);
  assert.deepEqual([state, outcomes], ["error", ""]);
  await pick(page, { trust: daemon.save("keys.json", Buffer.from(`\ufeff${await daemon.get("/keys")}`, "utf16le")) });
  assert.equal((await report(page)).state, "verified");
});
