"""The ways into the tools, each as a function from a tool and its arguments to the reply or the error object."""

import contextlib
import http.client
import json
import os
import queue
import subprocess
import threading
import time
import urllib.parse
import uuid
from typing import NamedTuple

from conftest import Daemon

FRONTS = ["http", "mcp", "internal", "stdio"]
PATIENCE = 120
PARTIES = ["aigul", "works"]
QUESTION = {
    "package": "kz-labour-code",
    "legalTime": "2026-09-01",
    "predicate": "feeding_break_too_short",
    "args": PARTIES,
    "facts": [
        {"predicate": "children_under_eighteen_months", "args": ["aigul", 1]},
        {"predicate": "child_feeding_break_minutes", "args": [*PARTIES, 25]},
    ],
}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        """The body, or the last message of an event stream."""
        if self.headers.get_content_type() == "text/event-stream":
            return json.loads([line[5:] for line in self.text.splitlines() if line.startswith("data:")][-1])
        return json.loads(self.text)


def one_daemon(tmp_path_factory):
    """The body of a fixture for tests that keep apart by having tokens of their own."""
    daemon = Daemon(tmp_path_factory.mktemp("daemon"))
    yield daemon
    daemon.stop()


def send(url, body=None, token=None, headers=None, timeout=PATIENCE):
    """Gives the connection, with the reply still to be read. Without a body it is a GET."""
    url = urllib.parse.urlsplit(url)
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    if token:
        usual["Authorization"] = f"Bearer {token}"
    if body is not None and not isinstance(body, bytes):
        body = json.dumps(body).encode()
    connection = http.client.HTTPConnection(url.netloc, timeout=timeout)
    target = urllib.parse.urlunsplit(("", "", url.path, url.query, ""))
    connection.request("GET" if body is None else "POST", target, body, usual | (headers or {}))
    return connection


def fetch(*arguments, **options):
    with contextlib.closing(send(*arguments, **options)) as connection:
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers, reply.read().decode(errors="replace"))


def operate(daemon, command, **fields):
    reply = fetch(f"{daemon.url}/v1/admin", {"command": command, **fields}, daemon.token)
    assert reply.status == 200, reply.text
    return reply.json


def new_token(daemon, scopes="ask,prepare,publish", approval="none", name=None):
    fields = {"name": name or uuid.uuid4().hex[:12], "scopes": scopes.split(","), "approval": approval}
    return operate(daemon, "token_create", **fields)["token"]


def environment(url=None, token=None, **more):
    """Ours, with no daemon in it but the one that is named."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("LAW_ANSWERS_")}
    named = {"LAW_ANSWERS_URL": url, "LAW_ANSWERS_TOKEN": token, **more}
    return kept | {name: str(value) for name, value in named.items() if value is not None}


def message(method, params=None, number=1):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params or {}}


def tool_call(name, arguments):
    return message("tools/call", {"name": name, "arguments": arguments})


def internal_call(name, arguments):
    return {"schemaVersion": "law.answers.mcp-call/0.1", "name": name, "arguments": arguments}


class Rpc:
    """JSON-RPC as it is on the wire. A subclass gives `exchange`."""

    def call(self, name, arguments):
        reply = self.exchange(tool_call(name, arguments))
        if "error" in reply:
            return reply["error"]["data"]
        if "result" not in reply:
            return reply
        assert reply["result"].get("isError", False) == ("code" in reply["result"]["structuredContent"])
        return reply["result"]["structuredContent"]

    def tools(self):
        return {tool["name"]: tool for tool in self.exchange(message("tools/list"))["result"]["tools"]}


class Http(Rpc):
    """For a token that needs no session, which is any but one of `--approval client`."""

    def __init__(self, daemon, token):
        self.url, self.token = f"{daemon.url}/mcp", token

    def exchange(self, request):
        return fetch(self.url, request, self.token, {"MCP-Protocol-Version": "2025-11-25"}).json


class Stdio(Rpc, contextlib.AbstractContextManager):
    """An `answerd mcp` process. `printed` gathers every line of its standard output."""

    def __init__(self, env, *flags, **options):
        command = [os.environ["ANSWERD"], "mcp", *flags]
        self.process = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self.printed, self.unread = [], queue.Queue()
        self.reader = threading.Thread(target=self.gather, daemon=True)
        self.reader.start()
        assert self.exchange(message("initialize", HELLO))["result"]["serverInfo"]["name"] == "answerd"
        self.write({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def gather(self):
        for line in self.process.stdout:
            self.printed.append(line)
            self.unread.put(line)
        self.unread.put(b"the process ended")

    def write(self, request):
        self.process.stdin.write((request if isinstance(request, bytes) else json.dumps(request).encode()) + b"\n")
        self.process.stdin.flush()

    def read(self, timeout=PATIENCE):
        return json.loads(self.unread.get(timeout=timeout))

    def exchange(self, request):
        self.write(request)
        return self.read()

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(timeout=30)
        finally:
            self.process.kill()
        self.reader.join()
        self.process.stdout.close()


def rpc(front, daemon, token):
    if front == "stdio":
        return Stdio(environment(daemon.url, token))
    return contextlib.nullcontext(Http(daemon, token))


@contextlib.contextmanager
def caller(front, daemon, token):
    def internal(name, arguments):
        reply = fetch(f"{daemon.url}/internal/mcp/call", internal_call(name, arguments), token)
        return reply.json["structuredContent"] if reply.status == 200 else reply.json

    if front == "http":
        yield lambda name, arguments: fetch(f"{daemon.url}/v1/tools/{name}", arguments, token).json
    elif front == "internal":
        yield internal
    else:
        with rpc(front, daemon, token) as peer:
            yield peer.call


def preparation_of(answered, question=None):
    """The arguments that prepare a held answer. Each has its own question, so none is taken for a repeat."""
    control = answered["replayControl"]
    calculation = {"id": "break", "label": "The break", "request": control["request"], "replayControl": control}
    return {"question": question or f"Is break {uuid.uuid4().hex[:8]} too short?", "calculations": [calculation]}


def prepare(call, request=QUESTION):
    prepared = call("law_prepare_answer", preparation_of(call("law_ask", request)))
    assert "preparationId" in prepared, prepared
    return prepared


def its_id(prepared, **options):
    return {"preparationId": prepared["preparationId"], **options}


def its_secret(published, **options):
    return {"publicId": published["publicId"], "revokeSecret": published["revokeSecret"], **options}


def quoting(text):
    """The usual question, with one fact quoted from a document."""
    first, second = QUESTION["facts"]
    return QUESTION | {"facts": [first, second | {"provenance": {"span": {"quote": text}}}]}


def log_size(daemon):
    return int(fetch(f"{daemon.url}/log/checkpoint").text.splitlines()[1])


def journal(daemon, until):
    """The records so far, once `until` holds of them. They are written a moment after the reply."""
    deadline = time.monotonic() + 30
    while True:
        lines = daemon.log.read_text(errors="replace").split("\n")[:-1]
        records = [json.loads(line) for line in lines if "MCP_TOOL" in line]
        if until(records):
            return records
        assert time.monotonic() < deadline, records
        time.sleep(0.02)
