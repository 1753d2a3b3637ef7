// The globals that could make a result depend on more than the request, and `console`.

import { Failure, Refusal } from "./errors.js";

/** @type {number | null} */
let now = null;
let isLoading = true;

/**
 * Stops the clock at the start of a day in UTC. With null, reading it fails.
 * @param {string | null} date
 */
export function setClock(date) {
  if (date !== null && !isDate(date)) throw new Refusal("give a date, such as 2026-09-01", "date");
  isLoading = false;
  now = date === null ? null : Date.parse(date);
}

/** @param {string} text */
export function isDate(text) {
  const time = Date.parse(text);
  return /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
}

export function installGlobals() {
  replaceDate();
  Math.random = () => fail("Math.random is refused: an answer must come out the same each time");
  Reflect.deleteProperty(globalThis, "performance");

  // Without Intl, these would quietly give another text than they do elsewhere.
  for (const { prototype } of [Number, BigInt, Date]) {
    for (const name of Object.getOwnPropertyNames(prototype).filter((name) => name.startsWith("toLocale"))) {
      Reflect.set(prototype, name, () => fail(`${name} is refused: there is no Intl, so format the value yourself`));
    }
  }

  const print = (/** @type {unknown[]} */ ...values) => __answerd.print(`${values.map(printed).join(" ")}\n`);
  Reflect.set(globalThis, "console", { log: print, info: print, debug: print, warn: print, error: print });
}

function replaceDate() {
  const RealDate = Date;
  RealDate.now = readClock;
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    construct: (_, given, made) => Reflect.construct(RealDate, given.length > 0 ? given : [readClock()], made),
    apply: () => new RealDate(readClock()).toString(),
  });
}

function readClock() {
  if (isLoading) {
    fail(
      "it reads the clock while it loads, when there is no date. Of a library, import only the modules that you use",
    );
  }
  if (now === null) throw new Refusal("the script reads the clock, which shows only a request's date", "date");
  return now;
}

/** @param {unknown} value */
function printed(value) {
  try {
    const isData = typeof value === "object" && !(value instanceof Error);
    return (isData ? JSON.stringify(value) : String(value)).toWellFormed();
  } catch {
    return "[not printable]";
  }
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  throw new Failure(message);
}
