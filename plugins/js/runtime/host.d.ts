/** What the plugin's Rust and these scripts offer each other. Paths are within the package. */
declare const __answerd: {
  has(path: string): boolean;
  read(path: string): string;
  /** Evaluates a script that is no module, and gives its value. */
  runScript(path: string, source: string): unknown;
  /** For the author's eyes. It is in no result. */
  print(text: string): void;

  step: (name: string, json: string) => Promise<string>;
  resolve: (importer: string, specifier: string) => string;
  moduleSource: (path: string) => string;
  require: (path: string) => unknown;
};
