// What a reader may give as a bundle, and what may have been done to one.

import { bundleFiles, document, publisher, stranger } from "./answers.js";
import { Publisher, digest, sealed } from "./publisher.js";
import { zip } from "./zip.js";

const { answer, artifacts } = document();
const files = bundleFiles();
const sound = zip(files);

const plus = (...entries) => zip([...files, ...entries]);
const replacing = (name, change) => zip(new Map(files).set(name, change(files.get(name).toString())));
const declaring = (name, size) => zip([...files].map(([path, bytes]) => [path, bytes, path === name ? { size } : {}]));
const within = (folder) => [...files].map(([name, bytes]) => [`${folder}/${name}`, bytes]);
const envelope = (change) => replacing("envelope.json", (text) => JSON.stringify(change(JSON.parse(text))));
const signed = (text, terms) => zip(publisher.bundle(text, artifacts, terms));
const inResult = (json) => signed(answer.replace('"result":{', `"result":{"":${json},`));
const proof = (change) => replacing("answer.tlog-proof", change);

const urlSafe = (base64) => Buffer.from(base64, "base64").toString("base64url");
const othersSignature = JSON.parse(bundleFiles(document(), {}, stranger).get("envelope.json")).signatures[0];

/** The identity point is a key for which anyone can sign. */
function signedWithSmallOrderKey() {
  const anyone = new Publisher("anyone");
  const identity = Buffer.concat([Buffer.of(1), Buffer.alloc(31)]);
  anyone.sign = () => Buffer.concat([identity, Buffer.alloc(32)]);
  return zip(anyone.bundle(answer, artifacts).set("key.pem", pemOf(identity)));
}

function pemOf(key) {
  return `-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEA${key.toString("base64")}\n-----END PUBLIC KEY-----\n`;
}

/** Adds to the number at this place in the zip's last record. */
function withEndRecordChanged(place, difference) {
  const changed = Buffer.from(sound);
  const at = changed.length - 22 + place;
  changed.writeUInt16LE(changed.readUInt16LE(at) + difference, at);
  return changed;
}

const GENUINE = "genuine notAsked";

export default {
  sound: [GENUINE, { bundle: sound }],
  "unpacked-beside-a-note": [GENUINE, { folder: [...within("answer (1)"), ["note.txt", "From the clinic"]] }],
  "zip-beside-a-note": [
    GENUINE,
    {
      folder: [
        ["Answer.ZIP", sound],
        ["note.txt", "From the clinic"],
      ],
    },
  ],
  "zipped-again-on-a-mac": [GENUINE, { bundle: zip([...within("answer"), ["__MACOSX/answer/._key.pem", "x"]]) }],
  "zipped-again-with-backslashes": [
    GENUINE,
    { bundle: zip(within("a").map(([name, it]) => [name.replaceAll("/", "\\"), it])) },
  ],
  "huge-file-that-is-ignored": [GENUINE, { bundle: plus(["film.mp4", "x", { size: 2 ** 31 }]) }],
  "huge-artifact-that-is-not-pinned": [
    GENUINE,
    { bundle: plus([`artifacts/${"0".repeat(64)}`, "x", { size: 2 ** 31 }]) },
  ],
  "with-a-folder-icon": [GENUINE, { bundle: plus(["Icon\r", ""]) }],
  "proof-with-windows-line-ends": [GENUINE, { bundle: proof((text) => text.replaceAll("\n", "\r\n")) }],
  "key-with-windows-line-ends": [GENUINE, { bundle: replacing("key.pem", (text) => text.replaceAll("\n", "\r\n")) }],

  "empty-file": ["notBundle notBundle", { bundle: "" }],
  pdf: ["notBundle notBundle", { bundle: "%PDF-1.7\n" }],
  "other-zip": [
    "notBundle notBundle",
    {
      bundle: zip([
        ["word/document.xml", "<w/>"],
        ["link", "/", { mode: 0o120777 }],
      ]),
    },
  ],
  "other-folder": [
    "notBundle notBundle",
    {
      folder: [
        ["holiday.jpg", "x"],
        ["photos.zip", zip([["a.jpg", "x"]])],
      ],
    },
  ],
  "keys-file": ["notBundle trustFile", { bundle: publisher.trustFile() }],
  "answer-alone": ["notBundle answerAlone", { bundle: answer }],
  "two-bundles": ["notBundle severalBundles", { folder: [["b.zip", sound], ...within("a")] }],

  "cut-short": ["unchecked damaged", { bundle: sound.subarray(0, 900) }],
  "cut-short-in-a-folder": ["unchecked damaged", { folder: [["answer.zip", sound.subarray(0, 900)]] }],
  "flipped-bit": ["unchecked damaged", { bundle: sound.map((byte, at) => (at === 200 ? byte ^ 4 : byte)) }],
  "larger-than-declared": ["unchecked damaged", { bundle: declaring("answer.json", 10) }],
  "directory-of-another-size": [GENUINE, { bundle: withEndRecordChanged(12, -9) }],
  "directory-that-starts-elsewhere": ["unchecked damaged", { bundle: withEndRecordChanged(16, -9) }],
  "directory-with-two-counts": ["unchecked damaged", { bundle: withEndRecordChanged(8, 1) }],
  "no-proof": ["unchecked incomplete", { bundle: zip([...files].filter(([name]) => name !== "answer.tlog-proof")) }],
  "huge-envelope": ["unchecked tooLarge", { bundle: declaring("envelope.json", 100 * 2 ** 20) }],
  "huge-answer": ["unchecked tooLarge", { bundle: declaring("answer.json", 2 ** 30) }],
  "huge-artifact": ["unchecked tooLarge", { bundle: declaring([...files.keys()].at(-1), 2 ** 29) }],

  "repeated-name": ["false unsafeArchive", { bundle: plus(["answer.json", "{}"]) }],
  "repeated-name-in-another-spelling": ["false unsafeArchive", { bundle: plus(["./key.pem", ""]) }],
  "path-that-leaves": ["false unsafeArchive", { bundle: plus(["../x", ""]) }],
  link: ["false unsafeArchive", { bundle: plus(["x", "/etc", { mode: 0o120777 }]) }],
  "edited-artifact": ["false wrongArtifact", { bundle: replacing([...files.keys()].at(-1), () => "other") }],
  "edited-answer": [
    "false otherDocument",
    { bundle: replacing("answer.json", (text) => text.replace("9 days", "8 days")) },
  ],
  "edited-statement": [
    "false badSignature",
    { bundle: replacing("envelope.json", (it) => it.replace('":"eyJ', '":"eyK')) },
  ],
  "other-key": ["false badSignature", { bundle: replacing("key.pem", () => stranger.bundle("", []).get("key.pem")) }],
  "small-order-key": ["false badSignature", { bundle: signedWithSmallOrderKey() }],
  "key-that-is-no-point": [
    "false malformed",
    { bundle: replacing("key.pem", () => pemOf(Buffer.alloc(32).fill(2, 0, 1))) },
  ],
  "no-key": ["false malformed", { bundle: replacing("key.pem", () => "nothing") }],

  "dsse-url-safe": [
    GENUINE,
    {
      bundle: envelope((it) => ({
        ...it,
        payload: urlSafe(it.payload),
        signatures: [{ sig: urlSafe(it.signatures[0].sig) }],
      })),
    },
  ],
  "dsse-unknown-fields": [
    GENUINE,
    { bundle: envelope((it) => ({ ...it, more: 1, signatures: [{ ...it.signatures[0], cert: "" }] })) },
  ],
  "dsse-no-keyid": [GENUINE, { bundle: envelope((it) => ({ ...it, signatures: [{ sig: it.signatures[0].sig }] })) }],
  "dsse-other-keyid": [
    GENUINE,
    { bundle: envelope((it) => ({ ...it, signatures: [{ ...it.signatures[0], keyid: "a hint" }] })) },
  ],
  "dsse-second-signature": [
    GENUINE,
    { bundle: envelope((it) => ({ ...it, signatures: [othersSignature, { sig: "?" }, ...it.signatures] })) },
  ],
  "dsse-only-another-signature": [
    "false badSignature",
    { bundle: envelope((it) => ({ ...it, signatures: [othersSignature] })) },
  ],
  "dsse-no-signature": ["false badSignature", { bundle: envelope((it) => ({ ...it, signatures: [] })) }],
  "dsse-other-type": ["false badSignature", { bundle: envelope((it) => ({ ...it, payloadType: "text/plain" })) }],
  "dsse-as-a-list": ["false malformed", { bundle: envelope((it) => [it.payload, it.payloadType, it.signatures]) }],
  "dsse-seventeen-signatures": [
    "false malformed",
    { bundle: envelope((it) => ({ ...it, signatures: Array(17).fill(it.signatures[0]) })) },
  ],

  "repeated-key": ["false malformed", { bundle: signed(answer.replace("{", '{"\\u0071uestion":"?",')) }],
  "inexact-number": ["false malformed", { bundle: inResult("9007199254740995") }],
  "unpaired-surrogate": ["false malformed", { bundle: inResult('"\\ud800"') }],
  "reserved-key": ["false malformed", { bundle: inResult('{"$serde_json::private::RawValue":"7"}') }],
  "deep-nesting": ["false malformed", { bundle: inResult("[".repeat(120) + "]".repeat(120)) }],
  "not-canonical": ["false malformed", { bundle: signed(`${answer}\n`) }],
  "unknown-field": ["false malformed", { bundle: signed(sealed({ ...JSON.parse(answer), extra: 1 })) }],
  "list-for-an-object": ["false malformed", { bundle: signed(sealed({ ...JSON.parse(answer), assistant: [] })) }],
  "result-outside-its-hashes": ["false inconsistent", { bundle: inResult("1") }],
  "newer-document": [
    "newer newerFormat",
    { bundle: signed(sealed({ ...JSON.parse(answer), formatVersion: 3, extra: 1 })) },
  ],
  "publisher-in-format-1": [
    "false malformed",
    { bundle: signed(sealed({ ...JSON.parse(answer), publisher: { name: "A clinic", contact: "" } })) },
  ],
  "format-2-without-a-publisher": [
    "false malformed",
    { bundle: signed(sealed({ ...JSON.parse(answer), formatVersion: 2 })) },
  ],
  "publisher-that-is-null": ["false malformed", { bundle: signed(sealed({ ...JSON.parse(answer), publisher: null })) }],
  "newer-statement": ["newer newerFormat", { bundle: signed(answer, { version: 2 }) }],
  "edited-to-look-newer": [
    "false otherDocument",
    { bundle: replacing("answer.json", (it) => it.replace('Version":1', 'Version":2')) },
  ],

  "proof-of-another-index": ["false notLogged", { bundle: proof((text) => text.replace("index 4", "index 5")) }],
  "proof-with-a-hash-left-out": ["false notLogged", { bundle: proof((text) => text.replace(/(index 4\n).*\n/, "$1")) }],
  "proof-with-a-hash-too-many": [
    "false notLogged",
    { bundle: proof((text) => text.replace(/(index 4\n)(.*\n)/, "$1$2$2")) },
  ],
  "proof-of-another-size": ["false notLogged", { bundle: proof((text) => text.replace("\n6\n", "\n7\n")) }],
  "proof-by-a-stranger": [
    "false notLogged",
    { bundle: proof(() => stranger.bundle(answer, []).get("answer.tlog-proof")) },
  ],
  "proof-of-another-statement": [
    "false notLogged",
    { bundle: proof(() => publisher.bundle(digest(""), []).get("answer.tlog-proof")) },
  ],
};
