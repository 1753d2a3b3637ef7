// The site as readers reach it: a proxy on loopback that records requests, and can lie.
//
// With BROWSER_TLS set, it speaks TLS under a name that is not loopback's, and with a path before every route.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";

/** The browsers are told that this name is 127.0.0.1. */
export const HOST = "answers.test";
export const USES_TLS = Boolean(process.env.BROWSER_TLS);

export class Proxy {
  /** `METHOD PATH` of each request, without the site's own path. */
  requests = [];
  #lies = {};

  /** `daemonUrl` gives the address to pass requests on to. */
  static async start(scratch, daemonUrl, usesTls = USES_TLS) {
    const proxy = new Proxy();
    const handle = (request, response) => proxy.#handle(request, response, daemonUrl());
    proxy.authority = usesTls ? join(scratch, "authority.pem") : undefined;
    proxy.server = usesTls ? https.createServer(makeCertificate(scratch), handle) : http.createServer(handle);
    await once(proxy.server.listen(0, "127.0.0.1"), "listening");
    proxy.port = proxy.server.address().port;
    proxy.site = usesTls ? `https://${HOST}:${proxy.port}/answers` : `http://127.0.0.1:${proxy.port}`;
    return proxy;
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }

  /** For the length of a test, answers the paths that end in each key with its function of the response. */
  lie(test, lies) {
    this.#lies = lies;
    test.after(() => (this.#lies = {}));
  }

  #handle(request, response, daemonUrl) {
    const { method, url, headers } = request;
    this.requests.push(`${method} ${url.replace(/^\/answers/, "")}`);
    const lie = Object.entries(this.#lies).find(([end]) => url.split("?")[0].endsWith(end));
    if (lie) return lie[1](response);

    const onward = http.request(daemonUrl + url, { method, headers, agent: false }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers);
      reply.pipe(response);
    });
    onward.on("error", () => response.destroy());
    request.pipe(onward);
  }
}

function makeCertificate(folder) {
  const make = (name, ...flags) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", ...key, "-out", `${name}.pem`, "-days", "2", "-subj", `/CN=${name}`, ...flags];
    execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
  };
  make("authority");
  const extensions = [`subjectAltName=DNS:${HOST},DNS:localhost`, "basicConstraints=CA:FALSE"];
  make("site", "-CA", "authority.pem", "-CAkey", "authority.key", ...extensions.flatMap((it) => ["-addext", it]));
  return { key: readFileSync(join(folder, "site.key")), cert: readFileSync(join(folder, "site.pem")) };
}
