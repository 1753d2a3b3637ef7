// What the script is given beside its own source.

/** sdk/web/src/host/web-worker.js, bundled by build.js. */
declare const WORKER_SOURCE: string;

/** The file of the page's language in sdk/web/locales, which the daemon puts in front of the script. */
declare const WORDS: Record<string, string>;

/** sdk/web/released.json, likewise. */
declare const RELEASED: import("../../../sdk/web/src/provenance.js").Released[];
