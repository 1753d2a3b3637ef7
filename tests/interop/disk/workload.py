"""A daemon that can be killed and started again, a load for it, and a record of what it acknowledged.

The disk tests and the cluster tests share it. The variable ANSWERD names the binary.
"""

import contextlib
import hashlib
import http.client
import json
import os
import secrets
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

Json = dict[str, Any]

PATIENCE = 180
ROUTES = ("", "/answer.json", "/download")


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {PATIENCE} s for {what}")
        time.sleep(0.02)


def feeding_break(employee: str = "aigul") -> Json:
    return {
        "package": "kz-labour-code",
        "predicate": "feeding_break_too_short",
        "args": [employee, "works"],
        "legalTime": "2026-09-01",
        "facts": [
            {"predicate": "children_under_eighteen_months", "args": [employee, 1]},
            {"predicate": "child_feeding_break_minutes", "args": [employee, "works", 25]},
        ],
    }


class Refused(Exception):
    """A tool's error object."""

    def __init__(self, reply: "Reply") -> None:
        super().__init__(reply.body.decode())
        self.reply = reply
        self.code: str = reply.json()["code"]


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Json:
        parsed: Json = json.loads(self.body)
        return parsed


class Node:
    """One `answerd serve` on a data folder. `settings` are the variables that it and its commands get."""

    def __init__(self, data: Path, log: Path, settings: dict[str, str] | None = None) -> None:
        self.data, self.log = data, log
        self.settings = {"ANSWERD_CACHE_DIR": os.environ.get("ANSWERD_CACHE_DIR", str(log.parent / "cache"))}
        self.marks = log.with_suffix(".marks")
        self.settings |= {"ANSWERD_MARKS_DIR": str(self.marks)} | (settings or {})
        self.process: subprocess.Popen[bytes] | None = None
        self.url = self.token = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def command(self, *arguments: str | Path) -> list[str | Path]:
        return [os.environ["ANSWERD"], "--json", "--data", self.data, *arguments]

    def try_start(self) -> bool:
        """Reads the address from standard output, since a full disk has no room for `daemon.url`."""
        command = self.command("serve", "--listen", "127.0.0.1:0")
        greeting = self.log.with_suffix(".out")
        with self.log.open("ab") as log, greeting.open("wb") as out:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=log, env=self.settings)
        self.process = process
        wait_until(lambda: process.poll() is not None or '"listening"' in greeting.read_text(), "the daemon to start")
        if process.poll() is not None:
            return False
        wait_until(lambda: greeting.read_text().endswith("}\n"), "the rest of the greeting")
        self.url = json.loads(greeting.read_text())["listening"]
        with contextlib.suppress(FileNotFoundError):
            self.token = (self.data / "admin.token").read_text().strip()
        return True

    def start(self) -> Self:
        assert self.try_start(), self.output()
        return self

    def refusal(self) -> str:
        """What a daemon that must not start says."""
        assert not self.try_start(), "the daemon started"
        assert self.process is not None and self.process.returncode > 0
        return self.output()

    def output(self) -> str:
        return self.log.read_text()[-4000:] + self.log.with_suffix(".out").read_text()

    def kill(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def stop(self) -> None:
        assert self.process is not None
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0, self.output()

    def attempt(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = self.command(*arguments)
        return subprocess.run(
            command, input="", capture_output=True, text=True, env=self.settings, timeout=PATIENCE, check=False
        )

    def cli(self, *arguments: str | Path) -> Json:
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        result: Json = json.loads(done.stdout)
        return result

    def request(self, path: str, body: Json | None = None, token: str | None = None, **more: str) -> Reply:
        connection = http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=PATIENCE)
        with contextlib.closing(connection):
            if body is None:
                connection.request("GET", path)
            else:
                headers = {"Authorization": f"Bearer {token or self.token}", "Content-Type": "application/json"}
                connection.request("POST", path, json.dumps(body), headers | more)
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())

    def call(self, tool: str, arguments: Json, token: str | None = None) -> Json:
        reply = self.request(f"/v1/tools/{tool}", arguments, token)
        if reply.status != 200:
            raise Refused(reply)
        return reply.json()

    def capture(self, request: Json | None = None, producer: str = "law_ask") -> Json:
        """Gives an item of `producerRuns`."""
        asked = {"producer": producer, "request": feeding_break() if request is None else request}
        control = self.call("law_capture_answer", asked)["producerControl"]
        return {"id": "1", "label": "The case", **asked, "producerControl": control}

    def prepare(self, run: Json | None = None) -> "Document":
        arguments = {"question": f"Question {secrets.token_hex(8)}?", "producerRuns": [run or self.capture()]}
        return Document(self.call("law_prepare_answer", arguments))

    def publish(self, document: "Document | None" = None, **terms: int | str) -> "Document":
        document = document or self.prepare()
        document.publication = self.call("law_publish_answer", {"preparationId": document.id, **terms})
        return document

    def revoke(self, document: "Document") -> None:
        document.revoke_sent = True
        self.call("law_revoke_answer", {name: document.publication[name] for name in ("publicId", "revokeSecret")})
        document.revoked = True


class Document:
    """A preparation, and what has been acknowledged about it since."""

    def __init__(self, prepared: Json) -> None:
        self.id: str = prepared["preparationId"]
        self.hash: str = prepared["documentHash"]
        self.preview = "/p/" + prepared["previewUrl"].rpartition("/")[2]
        self.publication: Json = {}
        self.revoke_sent = self.revoked = False

    @property
    def page(self) -> str:
        return f"/a/{self.publication['publicId']}"

    def confirm(self, node: Node) -> None:
        """A call that got no reply may have happened or not. Everything else must hold."""
        if not self.publication:
            assert node.request(self.preview).status == 200, f"the preparation {self.id} is lost"
        elif self.revoked:
            for path in (self.preview, *(self.page + route for route in ROUTES)):
                assert node.request(path).status == 410, f"the revoked {self.id} is not closed"
        elif (reply := node.request(f"{self.page}/answer.json")).status != 410 or not self.revoke_sent:
            assert reply.status == 200, f"the publication of {self.id} is lost: {reply.body!r}"
            assert f"sha256:{hashlib.sha256(reply.body).hexdigest()}" == self.hash


class Load:
    """Callers that prepare, publish and revoke in turn on the given nodes, and outlast their failures."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.documents: list[Document] = []
        self.refusals: list[str] = []
        self.after_revoke: Callable[[], object] = lambda: None

    @contextlib.contextmanager
    def running(self, callers: int = 4) -> Iterator[None]:
        run, done = self.nodes[0].capture(), threading.Event()
        with ThreadPoolExecutor(callers) as pool:
            working = [pool.submit(self.work, run, turn, done) for turn in range(callers)]
            try:
                yield
            finally:
                done.set()
        for caller in working:
            caller.result()

    def advance(self, documents: int) -> None:
        """Waits until so many more have been prepared."""
        goal = len(self.documents) + documents
        wait_until(lambda: len(self.documents) >= goal, f"{documents} more documents")

    def work(self, run: Json, turn: int, done: threading.Event) -> None:
        while not done.is_set():
            turn += 1
            first, second, third = (self.nodes[(turn + step) % len(self.nodes)] for step in range(3))
            try:
                document = first.prepare(run)
                self.documents.append(document)
                if turn % 4 != 0:
                    second.publish(document)
                if turn % 4 == 1:
                    third.revoke(document)
                    self.after_revoke()
            except Refused as refusal:
                self.refusals.append(refusal.code)
                done.wait(0.05)
            except (OSError, http.client.HTTPException):
                done.wait(0.05)

    def confirm(self, node: Node) -> None:
        for document in self.documents:
            document.confirm(node)
