"""An RFC 3161 service on loopback, whose tokens `openssl ts` makes."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from cluster.services import HOST, run

KEYS = {"rsa": ("-newkey", "rsa:2048"), "ec": ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-384")}
SETTINGS = """[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
certs = middle.pem
signer_digest = {digest}
default_policy = 1.2.3.4
digests = sha256
clock_precision_digits = 3
ess_cert_id_alg = sha256
"""


class Authority:
    """A root, an intermediate certificate and a signer."""

    def __init__(self, folder, kind="ec"):
        folder.mkdir()
        self.folder, self.root = folder, folder / "root.pem"
        self.requests = []
        self.is_down = False
        issuing = ("basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign")
        self.issue(kind, "root", None, *issuing)
        self.issue(kind, "middle", "root", *issuing)
        self.issue(kind, "signer", "middle", "basicConstraints=CA:FALSE", "extendedKeyUsage=critical,timeStamping")
        (folder / "tsa.cnf").write_text(SETTINGS.format(digest="sha512" if kind == "rsa" else "sha384"))

        self.server = HTTPServer((HOST, 0), Handler)
        self.server.authority = self
        self.url = f"http://{HOST}:{self.server.server_port}/"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def issue(self, kind, name, issuer, *extensions):
        files = ("-keyout", self.folder / f"{name}.key", "-out", self.folder / f"{name}.pem")
        by = ("-CA", self.folder / f"{issuer}.pem", "-CAkey", self.folder / f"{issuer}.key") if issuer else ()
        added = [word for extension in extensions for word in ("-addext", extension)]
        run("openssl", "req", "-x509", "-nodes", *KEYS[kind], "-subj", f"/CN=Test {name}", *files, *by, *added)

    def reply_to(self, request):
        self.requests.append(request)
        (self.folder / "request").write_bytes(request)
        command = ["openssl", "ts", "-reply", "-config", "tsa.cnf", "-queryfile", "request"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout

    def sign_again(self, reply):
        """Gives the same timestamp, signed by a certificate that the root has issued for no stated purpose."""
        self.issue("ec", "other", "root", "basicConstraints=CA:FALSE")
        (self.folder / "reply").write_bytes(reply)
        script = """
            openssl ts -reply -in reply -token_out -out token
            openssl cms -verify -noverify -inform der -in token -out info
            openssl cms -sign -binary -nodetach -in info -econtent_type id-smime-ct-TSTInfo -outform der -out token \\
                -signer other.pem -inkey other.key
            openssl ts -reply -token_in -in token
        """
        return subprocess.run(["sh", "-ec", script], cwd=self.folder, capture_output=True, check=True).stdout

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"]))
        if self.server.authority.is_down or self.headers["Content-Type"] != "application/timestamp-query":
            self.send_error(503)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.authority.reply_to(request))

    def log_message(self, *_):
        pass
