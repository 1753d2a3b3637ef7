// A headless browser, and the verifier as a reader sees it. BROWSER is chromium (the default) or firefox-esr.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, statSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import puppeteer from "puppeteer-core";
import { HOST } from "./proxy.js";

const PROGRAM = process.env.BROWSER ?? "chromium";
export const IS_FIREFOX = PROGRAM.includes("firefox");

export const PHONE = { width: 360, height: 640 };

export function launch({ isDark = false } = {}) {
  const folders = process.env.PATH.split(delimiter);
  const executablePath = [PROGRAM, ...folders.map((folder) => join(folder, PROGRAM))].find(existsSync);
  assert.ok(executablePath, `put ${PROGRAM} on PATH, or a browser's path in BROWSER`);
  const options = { executablePath, acceptInsecureCerts: true };
  if (IS_FIREFOX) {
    const extraPrefsFirefox = {
      "network.dns.localDomains": HOST,
      "layout.css.prefers-color-scheme.content-override": isDark ? 0 : 1,
    };
    return puppeteer.launch({ ...options, browser: "firefox", extraPrefsFirefox });
  }
  const args = [
    ...["--disable-gpu", "--disable-quic", "--disable-component-update", "--no-proxy-server"],
    `--host-resolver-rules=MAP ${HOST} 127.0.0.1`,
    `--blink-settings=preferredColorScheme=${isDark ? 0 : 1}`,
    ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
  ];
  return puppeteer.launch({ ...options, args });
}

/** Opens a page. The test fails if a script throws or the page breaks its own content security policy. */
export async function open(test, browser, url, { viewport, hurries = false } = {}) {
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.text().startsWith("CSP") && problems.push(message.text()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });

  await page.evaluateOnNewDocument(
    `addEventListener("securitypolicyviolation", (it) => console.log("CSP " + it.blockedURI))`,
  );
  if (hurries) await page.evaluateOnNewDocument(shortenLongWaits);
  if (viewport) await page.setViewport(viewport);
  await page.goto(url);
  return page;
}

/** Gives files to the input with this name, and waits until the page has taken them. Each is a path. */
export async function choose(page, name, ...paths) {
  const isFolder = statSync(paths[0]).isDirectory();
  const input = await page.$(`input[name="${name}${isFolder ? "-folder" : ""}"]`);
  await startsOver(page, async () => {
    if (!isFolder || !IS_FIREFOX) return input.uploadFile(...paths);
    // Firefox's driver cannot choose a folder.
    return input.evaluate(handOver, contentsOf(paths), "change");
  });
}

/** Drops files on the page. */
export function drop(page, ...paths) {
  return startsOver(page, () => page.$eval("body", handOver, contentsOf(paths), "drop"));
}

/** Drops them as a file manager does, which only Chromium's driver can. */
export async function drag(page, ...files) {
  const devtools = await page.createCDPSession();
  const data = { items: [], files, dragOperationsMask: 1 };
  await startsOver(page, async () => {
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await devtools.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
    }
  });
}

export async function giveAddress(page, address) {
  await page.$eval("#address", (input, value) => (input.value = value), address);
  await startsOver(page, () => page.click("form.address button"));
  return report(page);
}

/** Presses the button of a published page. */
export async function verifyPage(page, { isAltered = false } = {}) {
  await startsOver(page, () => page.click("#verifier button.primary"));
  const shown = await report(page);
  assert.equal((await page.$("[role=status] .banner")) !== null, isAltered, "whether it says that the page differed");
  return shown;
}

/** Waits for the checks to end. `findings` holds the keys of the five, such as "intact signed …". */
export async function report(page) {
  await page.waitForSelector("#verifier [role=status]:not([data-state=working], [data-state=idle])", {
    timeout: 120_000,
  });
  return page.$eval("main", (main) => {
    const all = (name) => [...main.querySelectorAll(`[${name}]`)].map((it) => it.getAttribute(name));
    return {
      conclusion: all("data-conclusion")[0],
      findings: all("data-key").join(" "),
      basis: all("data-basis")[0] ?? "nothing",
      text: main.innerText,
    };
  });
}

/** Does something that makes the verifier start over, and waits until it has. */
async function startsOver(page, act) {
  await page.$eval("#verifier [role=status]", (status) => status.removeAttribute("data-state"));
  await act();
  await page.waitForSelector("#verifier [role=status][data-state]");
}

function contentsOf(paths) {
  const below = (path) =>
    statSync(path).isDirectory()
      ? readdirSync(path).flatMap((name) =>
          below(join(path, name)).map(([inner, it]) => [`${basename(path)}/${inner}`, it]),
        )
      : [[basename(path), readFileSync(path, "base64")]];
  return paths.flatMap(below);
}

/** Runs in the page. */
function handOver(target, contents, type) {
  const { DataTransfer, DragEvent } = globalThis;
  const dataTransfer = new DataTransfer();
  for (const [path, base64] of contents) {
    const file = new File([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))], path.split("/").at(-1));
    dataTransfer.items.add(Object.defineProperty(file, "webkitRelativePath", { value: path }));
  }
  if (type === "change") target.files = dataTransfer.files;
  const event = Object.defineProperty(new DragEvent(type, { bubbles: true }), "dataTransfer", { value: dataTransfer });
  target.dispatchEvent(event);
}

/** Runs in the page. It makes the limits of 20 and 30 seconds a tenth as long. */
function shortenLongWaits() {
  const { setTimeout } = globalThis;
  globalThis.setTimeout = (act, delay) => setTimeout(act, delay >= 20_000 ? delay / 10 : delay);
}
