"""Small HTTP servers on loopback: the base of the mocks, and a proxy for clients that cannot send a token."""

import contextlib
import http.client
import http.server
import threading
import urllib.parse

HOP_BY_HOP = {"connection", "keep-alive", "transfer-encoding"}


class Quiet(http.server.BaseHTTPRequestHandler):
    timeout = 60

    def read_body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def log_message(self, *_):
        pass


class AddToken(Quiet):
    """Passes everything on as it came, Host and Origin too. The server's `target` and `token` say where and as whom."""

    def forward(self):
        target = urllib.parse.urlsplit(self.server.target)
        with contextlib.closing(http.client.HTTPConnection(target.netloc, timeout=self.timeout)) as upstream:
            headers = {name: value for name, value in self.headers.items() if name.lower() not in HOP_BY_HOP}
            headers["Authorization"] = f"Bearer {self.server.token}"
            upstream.request(self.command, self.path, self.read_body(), headers)
            reply = upstream.getresponse()
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name.lower() not in HOP_BY_HOP:
                    self.send_header(name, value)
            self.send_header("Connection", "close")
            self.end_headers()
            # Either side may leave in the middle of an event stream.
            with contextlib.suppress(OSError, http.client.IncompleteRead):
                while chunk := reply.read1():
                    self.wfile.write(chunk)

    do_GET = do_POST = do_DELETE = forward


@contextlib.contextmanager
def serving(handler):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
