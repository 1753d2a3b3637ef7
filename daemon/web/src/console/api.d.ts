// The daemon's replies, as far as the console reads them. sdk/api defines them.

import type { Field, Form, Json } from "../../../../sdk/web/src/types.js";

export type Scope = "ask" | "prepare" | "publish" | "approve" | "admin";

export interface Account {
  caller: string;
  name: string;
  scopes: string[];
  defaultTtlSeconds: number | null;
  maxTtlSeconds: number | null;
  replaceable: string[];
}

export interface Pin {
  name: string;
  version: string;
  hash: string;
}

export interface Package extends Pin {
  aliases: string[];
  title: string;
}

export interface Installed extends Pin {
  shared: boolean;
  problem?: string;
  notes?: string[];
  disclosure?: string;
  settings?: Field[];
}

export type FormHeading = Pick<ListedForm, "id" | "title" | "package" | "subject">;

export interface ListedForm extends Form {
  package: string | null;
  subject?: string;
}

export interface Control {
  request: Json;
  checks: { codeHash: string };
}

export interface Answered {
  answer: Json;
  view: Json;
  /** Absent when the sandbox stopped the run. */
  replayControl?: Control;
}

export interface Terms {
  ttlSeconds: number | null;
  indexable: boolean;
}

/** The question and the reference are absent once it is closed. Only another token's has its name. */
export interface About {
  preparationId: string;
  question?: string;
  reference?: string;
  matched?: string;
  token?: string;
}

export interface Preview extends Terms, About {
  previewUrl: string;
  state: "prepared" | "waiting" | "approved";
  expiresAt: string;
  supersedes?: string;
}

export interface Publication extends About {
  publicId: string;
  publicUrl: string;
  state: "published" | "superseded" | "revoked" | "expired";
  publishedAt: string;
  expiresAt: string | null;
}

export interface Filter {
  text?: string;
  reference?: string;
  package?: string;
  plugin?: string;
  state?: string;
  all?: boolean;
}

export interface Found {
  publications: Publication[];
  previews?: Preview[];
  truncated: boolean;
  unread: number;
}

export interface Table {
  delimiter: string;
  columns: { heading: string; letter: string; field: string | null }[];
  rows: Row[];
}

export interface Row {
  number: number;
  cells: string[];
  case: Json;
  problems: { column: number | null; message: string }[];
}

export interface Outcome {
  answer?: { status: string; value: string; verdict: string; needs: string[]; mayNeed: string[]; notices: string[] };
  refusal?: { field: string | null; message: string };
  preparationId?: string;
  previewUrl?: string;
}

export interface BatchPage {
  state: string;
  publicUrl: string | null;
  revokeSecret: string | null;
  expiresAt: string | null;
}

export interface Published {
  publicId: string;
  publicUrl: string;
  expiresAt: string | null;
  revokeSecret: string;
  revoked: boolean;
}

export interface Waiting extends Terms {
  caller: string;
  preparationId: string;
  previewUrl: string;
  question: string;
  terms: string;
  corrects?: string;
  renews?: boolean;
  batch?: { count: number; documents: { previewUrl: string; question: string; verdict: string }[] };
}

/** The reply of each built-in tool. */
export interface Replies {
  law_answer_capabilities: { producers: { plugins: Pin[] }[] };
  law_packages: { packages: Package[] };
  law_forms: { forms: ListedForm[]; total: number; neural?: { matches?: FormHeading[] } };
  law_prepare_answer: { preparationId: string; previewUrl: string; expiresAt: string; published: boolean };
  law_discard_preparation: object;
  /** A dry run that would publish has no address. */
  law_publish_answer: Published | { publicUrl: null };
  law_revoke_answer: object;
  law_renew_answer: { publicUrl: string; expiresAt: string | null };
  law_list_publications: Found & { total: number; totalPreviews?: number };
  law_withdraw_answers: Found & { count: number; selection: string };
  law_read_batch: Table;
  law_ask_batch: { outcomes: Outcome[] };
  law_prepare_batch: { outcomes: Outcome[] };
  law_publish_batch: { pages: BatchPage[] };
  law_replace_token: { name: string; token: string };
}
