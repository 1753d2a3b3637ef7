// Types that several modules share.

export type Bytes = Uint8Array<ArrayBuffer>;
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** A file that the reader gave. `path` starts with the name of the folder that was given, if any. */
export interface PickedFile {
  path: string;
  content: Blob;
}

export type Mark = "yes" | "no" | "unknown" | "conflict";

export interface Step {
  text: string;
  mark: Mark | null;
  note: string | null;
  details?: { text: string; mark: Mark | null }[];
}

export interface Change {
  label: string;
  before: string | null;
  after: string | null;
}

/** The blocks of docs/abi.md. */
export type Block =
  | { type: "verdict"; text: string; mark: Mark | null }
  | { type: "text"; text: string }
  | { type: "notice"; code: string; text: string }
  | { type: "facts" | "technical"; items: Step[] }
  | { type: "table"; title: string; columns: string[]; rows: string[][] }
  | { type: "steps" | "checklist" | "timeline"; title: string; items: Step[] }
  | { type: "diff"; title: string; changes: Change[] }
  | { type: "source"; citation: string; text: string; verbatim?: boolean; url: string | null };

export interface View {
  language: string | null;
  blocks: Block[];
}

/** What is filled in, by the ids of fields. */
export type Values = { [id: string]: Json };

export interface Choice {
  value: Json;
  label: string;
}

/** The fields and forms of docs/abi.md. */
export interface Field {
  id: string;
  label: string;
  type: "text" | "boolean" | "integer" | "decimal" | "number" | "date" | "choice" | "group" | "json";
  help?: string | null;
  required?: boolean;
  whenNeeded?: boolean;
  choices?: Choice[];
  units?: Choice[];
  min?: string | null;
  max?: string | null;
  default?: Json;
  value?: Json;
  fields?: Field[];
  mostRows?: number | null;
}

export interface Menu {
  label: string;
  several?: boolean;
  options: { label: string; fields: string[] }[];
}

export interface Form {
  id: string;
  title: string;
  producer: string;
  fields: Field[];
  menus?: Menu[];
  request: Json;
}
