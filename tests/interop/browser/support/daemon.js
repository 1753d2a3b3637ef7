// A real daemon on a free loopback port, with a data folder of its own.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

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

  static async start() {
    const daemon = new Daemon();
    const child = spawn(BINARY, ["serve", "--data", daemon.data, "--listen", "127.0.0.1:0"], {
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
    this.child.kill();
    await this.exited;
    rmSync(this.scratch, { recursive: true });
  }

  async call(tool, body) {
    const response = await fetch(`${this.url}/v1/tools/${tool}`, {
      method: "POST",
      // The tests block while a command runs, so a connection that was kept could be a closed one.
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json", connection: "close" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    assert.equal(response.status, 200, text);
    return JSON.parse(text);
  }

  async get(path) {
    const response = await fetch(this.url + path, { headers: { connection: "close" } });
    assert.equal(response.status, 200, path);
    return Buffer.from(await response.arrayBuffer());
  }

  /** Runs the command line against this daemon, whatever its exit code. */
  run(...args) {
    const env = { ...process.env, LAW_ANSWERS_URL: this.url, LAW_ANSWERS_TOKEN: this.token };
    return spawnSync(BINARY, args, {
      env: { ...env, ANSWERD_CACHE_DIR: join(this.scratch, "cache") },
      encoding: "utf8",
    });
  }

  cli(...args) {
    const { status, stderr } = this.run(...args);
    assert.equal(status, 0, stderr);
  }

  /** Each run is `[producer, request]`. Other options go to law_prepare_answer. */
  async prepare({ runs = [["law_ask", REQUEST]], ...options } = {}) {
    const producerRuns = [];
    for (const [producer, request] of runs) {
      const { producerControl } = await this.call("law_capture_answer", { producer, request });
      const number = producerRuns.length + 1;
      producerRuns.push({ id: `c${number}`, label: `Calculation ${number}`, producer, request, producerControl });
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
