// What the daemon puts in front of page/*.js.

/** worker/*.js, joined in name order. */
declare const WORKER_SOURCE: string;

/** The plugins and packages that this release bundles. */
declare const BUNDLED: { name: string; hash: string }[];
