// A real daemon on a free loopback port, with a data folder of its own, behind a proxy that readers go through.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Proxy } from "./proxy.js";

export const CHECKOUT = fileURLToPath(new URL("../../../../", import.meta.url));

export const QUESTION = "Is Aigul's 25-minute feeding break too short?";
export const REQUEST = {
  package: "kz-labour-code",
  predicate: "feeding_break_too_short",
  args: ["aigul", "works"],
  legalTime: "2026-09-01",
  facts: [
    { predicate: "children_under_eighteen_months", args: ["aigul", 1] },
    { predicate: "child_feeding_break_minutes", args: ["aigul", "works", 25] },
  ],
};

assert.ok(process.env.ANSWERD, "set ANSWERD to the path of the answerd binary");
const BINARY = resolve(process.env.ANSWERD);

export class Daemon {
  scratch = mkdtempSync(join(tmpdir(), "answerd-browser-"));
  data = join(this.scratch, "data");
  saved = 0;

  /** `settings` are further variables. */
  static async start(settings = {}) {
    const daemon = new Daemon();
    daemon.proxy = await Proxy.start(daemon.scratch, () => daemon.url);
    daemon.site = daemon.proxy.site;
    const flags = ["--data", daemon.data, "--listen", "127.0.0.1:0", "--public-url", daemon.site];
    const child = spawn(BINARY, ["serve", ...flags], {
      env: { ...process.env, ...settings },
      stdio: ["ignore", "ignore", "pipe"],
    });
    daemon.child = child;
    daemon.exited = once(child, "exit");
    process.on("exit", () => child.kill());
    let log = "";
    child.stderr.on("data", (chunk) => (log += chunk));

    const read = (name) => (existsSync(join(daemon.data, name)) ? readFileSync(join(daemon.data, name), "utf8") : "");
    for (const deadline = Date.now() + 180_000; !read("daemon.url"); await sleep(50)) {
      if (child.exitCode === null && Date.now() < deadline) continue;
      await daemon.stop();
      assert.fail(`the daemon did not start:\n${log}`);
    }
    daemon.url = read("daemon.url").trim().replace(/\/$/, "");
    daemon.token = read("admin.token").trim();
    return daemon;
  }

  async stop() {
    this.proxy.stop();
    this.child.kill();
    await this.exited;
    rmSync(this.scratch, { recursive: true });
  }

  post(tool, body, token = this.token) {
    return fetch(`${this.url}/v1/tools/${tool}`, {
      method: "POST",
      // A test may pause for longer than the daemon keeps an idle connection.
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", connection: "close" },
      body: JSON.stringify(body),
    });
  }

  async call(tool, body) {
    const response = await this.post(tool, body);
    const text = await response.text();
    assert.equal(response.status, 200, text);
    return JSON.parse(text);
  }

  async get(path) {
    const response = await fetch(this.url + path, { headers: { connection: "close" } });
    assert.equal(response.status, 200, path);
    return Buffer.from(await response.arrayBuffer());
  }

  /** Runs the command line against this daemon, and gives its exit code and output. */
  async run(...args) {
    const settings = { LAW_ANSWERS_URL: this.url, LAW_ANSWERS_TOKEN: this.token, SSL_CERT_FILE: this.proxy.authority };
    const env = { ANSWERD_CACHE_DIR: join(this.scratch, "cache"), ...process.env, ...settings };
    const { code = 0, stdout, stderr } = await promisify(execFile)(BINARY, args, { env }).catch((error) => error);
    return { code, stdout, stderr };
  }

  async cli(...args) {
    const { code, stderr } = await this.run(...args);
    assert.equal(code, 0, stderr);
  }

  /** Each run is `[producer, request]`. Other options go to law_prepare_answer. */
  async prepare({ runs = [["law_ask", REQUEST]], ...options } = {}) {
    const producerRuns = [];
    for (const [producer, request] of runs) {
      const { producerControl } = await this.call("law_capture_answer", { producer, request });
      const number = producerRuns.length + 1;
      producerRuns.push({ id: `c${number}`, label: `Case ${number}`, producer, request, producerControl });
    }
    // The same content would give the same preparation, and tests must not share one.
    producerRuns[0].label += ` (${++this.saved})`;
    return this.call("law_prepare_answer", { question: QUESTION, producerRuns, ...options });
  }

  async publish({ ttlSeconds, ...options } = {}) {
    const { preparationId } = await this.prepare(options);
    return this.call("law_publish_answer", { preparationId, ttlSeconds });
  }

  download({ publicId }) {
    return this.get(`/a/${publicId}/download`);
  }

  /** Writes a file that lasts as long as the daemon, and gives its path. */
  save(name, content) {
    return join(this.saveFolder([[name, content]]), name);
  }

  saveFolder(files) {
    const folder = join(this.scratch, `folder-${++this.saved}`);
    for (const [name, content] of files) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    return folder;
  }
}
