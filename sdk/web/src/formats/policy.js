// Which logs and witnesses a reader trusts (C2SP tlog-policy), and what those witnesses say of a checkpoint.

import { compareBytes, fromBase64, savedText, toHex, utf8 } from "./bytes.js";
import { isPoint, isSignedBy } from "./ed25519.js";
import { demand, problemOf } from "./invalid.js";
import { ED25519, keyHint, openCheckpoint, splitNote } from "./tlog.js";

/** @import { Bytes } from "../types.js" */

/** @typedef {{ name: string, hint: string, key: Bytes }} NoteKey */
/** @typedef {{ witness: NoteKey } | { needed: number, members: string[] }} Named */

const COSIGNATURE = 4;
const MAX_BYTES = 2 ** 20;
const MOST_NAMES = 256;
/** The start of the year 9999: later times are cut off here. */
const LAST_SECOND = 253_370_764_800n;

export class Policy {
  /** @type {NoteKey[]} */
  #logs = [];
  /** @type {Map<string, Named>} Each witness and group, in the file's order. A group's members come before it. */
  #named = new Map();
  /** @type {string[]} */
  #quorums = [];

  /** @param {Blob} file */
  static async read(file) {
    demand(file.size <= MAX_BYTES, `it is over ${MAX_BYTES} bytes`);
    const policy = new Policy();
    for (const [index, line] of (await savedText(file)).split("\n").entries()) {
      const words = line.split(/[ \t\r]/).filter(Boolean);
      await policy.#addLine(words).catch((error) => demand(false, `line ${index + 1}: ${problemOf(error)}`));
    }
    demand(policy.#quorums.length === 1, "a policy needs exactly one line `quorum NAME`");
    return policy;
  }

  /**
   * Whether one of its logs signed this checkpoint. One that lists no log leaves that to the trust file.
   * @param {string} note
   */
  async acceptsLogOf(note) {
    const opened = this.#logs.map(({ name, key }) => openCheckpoint(note, name, key).then(() => true, problemOf));
    return opened.length === 0 || (await Promise.all(opened)).includes(true);
  }

  /**
   * Those that have signed it, and by when enough of them had. A policy that needs nobody takes any one.
   * @param {string} note
   */
  async cosigned(note) {
    const names = [];
    /** @type {Map<string, string>} */
    const times = new Map();
    for (const [name, named] of this.#named) {
      const ofMembers = "members" in named ? named.members.flatMap((member) => times.get(member) ?? []).sort() : [];
      const time = "witness" in named ? await timeOfCosignature(named.witness, note) : ofMembers.at(named.needed - 1);
      if (time === undefined) continue;
      times.set(name, time);
      if ("witness" in named) names.push(named.witness.name);
    }
    const [quorum] = this.#quorums;
    const at = quorum === "none" ? [...times.values()].sort().at(0) : times.get(quorum);
    return { names, at, meetsQuorum: at !== undefined || quorum === "none" };
  }

  /** @param {string[]} words */
  async #addLine([first, ...rest]) {
    if (first === undefined || first.startsWith("#")) return;
    if (first === "log" && [1, 2].includes(rest.length)) await this.#addLog(rest[0]);
    else if (first === "witness" && [2, 3].includes(rest.length)) await this.#addWitness(rest[0], rest[1]);
    else if (first === "group" && rest.length >= 2) this.#addGroup(rest[0], rest[1], rest.slice(2));
    else if (first === "quorum" && rest.length === 1)
      this.#quorums.push(rest[0] === "none" ? "none" : this.#known(rest[0]));
    else {
      const lines = "`log KEY [URL]`, `witness NAME KEY [URL]`, `group NAME COUNT NAME…` or `quorum NAME`";
      demand(false, `write ${lines}, with plain spaces between`);
    }
  }

  /** @param {string} text */
  async #addLog(text) {
    const log = await parseKey(text, ED25519);
    demand(log, "that is no log's Ed25519 key, written as NAME+ID+KEY");
    demand(!this.#logs.some(({ key }) => compareBytes(key, log.key) === 0), "this log's key is listed already");
    this.#logs.push(log);
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  async #addWitness(name, text) {
    const witness = await parseKey(text, COSIGNATURE);
    demand(witness, "that is no witness's Ed25519 cosignature key, written as NAME+ID+KEY");
    const hasIt = (/** @type {Named} */ it) => "witness" in it && compareBytes(it.witness.key, witness.key) === 0;
    demand(![...this.#named.values()].some(hasIt), "this witness's key is listed already");
    this.#define(name, { witness });
  }

  /**
   * @param {string} name
   * @param {string} count
   * @param {string[]} members
   */
  #addGroup(name, count, members) {
    const taken = new Set([...this.#named.values()].flatMap((it) => ("members" in it ? it.members : [])));
    for (const member of members) {
      demand(!taken.has(this.#known(member)), `${member} is a member already, and may count only once`);
      taken.add(member);
    }
    const needed =
      count === "any" ? 1 : count === "all" ? members.length : /^[1-9]\d*$/.test(count) ? Number(count) : 0;
    demand(
      needed >= 1 && needed <= members.length,
      "a group needs `any`, `all`, or from 1 to as many as it has members",
    );
    this.#define(name, { needed, members });
  }

  /**
   * @param {string} name
   * @param {Named} named
   */
  #define(name, named) {
    demand(name !== "none" && !this.#named.has(name), `the name ${name} is taken`);
    demand(this.#named.size < MOST_NAMES, `a policy may have ${MOST_NAMES} witnesses and groups`);
    this.#named.set(name, named);
  }

  /** @param {string} name */
  #known(name) {
    demand(this.#named.has(name), `no earlier line defines ${name}`);
    return name;
  }
}

/**
 * Reads `name+hint+key`, if it is for signatures of this type.
 * @param {string} text
 * @param {number} kind
 */
async function parseKey(text, kind) {
  const [, name, hint, encoded = ""] = /^([^+]*)\+([^+]*)\+(.*)$/s.exec(text) ?? [];
  const bytes = fromBase64(encoded);
  if (bytes?.length !== 33 || bytes[0] !== kind) return null;
  const key = bytes.slice(1);
  return isPoint(key) && (await keyHint(name, kind, key)) === hint ? { name, hint, key } : null;
}

/**
 * Of its first sound cosignature in a note (C2SP tlog-cosignature).
 * @param {NoteKey} witness
 * @param {string} note
 */
async function timeOfCosignature({ name, hint, key }, note) {
  const { text, signatures } = splitNote(note);
  for (const { signature } of signatures.filter((it) => it.signer === name && it.hint === hint)) {
    const seconds = BigInt(`0x0${toHex(signature.slice(0, 8))}`);
    const message = utf8(`cosignature/v1\ntime ${seconds}\n${text}`);
    if (seconds > 0n && (await isSignedBy(key, message, signature.slice(8)))) {
      return new Date(Number(seconds < LAST_SECOND ? seconds : LAST_SECOND) * 1000).toJSON();
    }
  }
  return undefined;
}
