// What the page and its worker say to each other, and the parts of answer.json that both read.

type Bytes = Uint8Array<ArrayBuffer>;
type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** The keys of the texts in page/10-words.js that the worker may name. */
type FindingKey =
  | "notChecked"
  | "notServed"
  | "intact"
  | "broken"
  | "signed"
  | "signedRetired"
  | "otherAddress"
  | "otherOrigin"
  | "noTrust"
  | "unknownKey"
  | "compromisedKey"
  | "logged"
  | "notLogged"
  | "replayedOne"
  | "replayedAll"
  | "differs"
  | "contradicted"
  | "notRun"
  | "timedOut"
  | "missingPlugin"
  | "missingPackage"
  | "stands"
  | "standsUntil"
  | "notAsked"
  | "notAskedUntil"
  | "statusUntrusted"
  | "statusWrong"
  | "withheld"
  | "revoked"
  | "takenDown"
  | "expired";

interface Finding {
  outcome: "ok" | "failed" | "unknown" | "closed";
  key: FindingKey;
  values?: Record<string, string | number>;
  /** Technical detail, in English. */
  cause?: string;
}

interface Findings {
  intact: Finding;
  signer: Finding;
  logged: Finding;
  reExecuted: Finding;
  standing: Finding;
}

interface Code {
  kind: "plugin" | "package";
  name: string;
  version: string;
  hash: string;
  provenance: "bundled" | "publisher" | "lookalike";
}

interface Produced {
  result: Json;
  answer: Json;
  view: Json;
}

interface Calculation extends Produced {
  id: string;
  label: string;
  producer: string;
  request: Json;
  checks: Record<string, string>;
  responseHash: string;
  plugin: { name: string; version: string; hash: string };
  packages: { name: string; version: string; files: Record<string, string> }[];
}

interface AnswerDocument {
  language: string;
  question: string;
  calculations: Calculation[];
}

interface PickedFile {
  path: string;
  content: Blob;
}

/** A reply of `/a/{publicId}/status?nonce={nonce}`. */
interface SiteReply {
  publicId: string;
  nonce: string;
  status: Bytes;
}

/** What there is to verify, and what the reader brings to it. */
interface Evidence {
  /** A zip, the files of an unpacked folder, or null when the site no longer serves the document. */
  bundle: Blob | PickedFile[] | null;
  trust: Blob | null;
  site: SiteReply | null;
  unshared: PickedFile[];
}

/** Asks for every check but re-execution. */
interface InspectJob extends Evidence {
  job: "inspect";
  now: string;
  bundled: { name: string; hash: string }[];
}

interface Inspection {
  findings: Findings;
  code: Code[];
  document: AnswerDocument | null;
  /** For each calculation, its job or the reason why it cannot be run. */
  replays: (ReplayJob | Finding)[];
}

/** A file of the reader's own that cannot be used. It says nothing about the document. */
interface Unusable {
  unusable: "badTrust" | "badUnshared";
  cause: string;
}

interface PackageFile {
  path: string;
  bytes: Bytes;
}

/** Asks to run one calculation again. The reply is a Finding. */
interface ReplayJob {
  job: "replay";
  calculation: Calculation;
  plugin: Bytes;
  packages: PackageFile[][];
}

interface Verification extends Omit<Inspection, "replays"> {
  conclusion: "verified" | "failed" | "closed" | "unconfirmed";
}
