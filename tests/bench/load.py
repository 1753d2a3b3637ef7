"""Loads made with wrk. One error, or one reply that is not the expected success, fails the benchmark."""

import json
import os
import re
import secrets
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import questions
from harness import CLIENTS, HERE, PATIENCE, Figures, Json, require
from servers import Daemon

ITEM = "@@"


@dataclass(frozen=True)
class Load:
    # `requests`, `seconds`, `rate`, and the latencies `median` and `p99` in seconds.
    figures: Figures
    # What the pattern captured from each reply.
    captured: list[str]


def read(url: str, seconds: int, clients: int = CLIENTS, items: Sequence[str] = ()) -> Load:
    """A random one of `items` takes the place of ITEM in the address."""
    return wrk([url], seconds, clients, {"items": "\n".join(items)})


def ask(daemon: Daemon, producer: str, request: Json, seconds: int, clients: int) -> Load:
    """Asks for about so long, and at least three times."""
    started = time.perf_counter()
    answer = daemon.call(producer, request)["answer"]
    is_slow = time.perf_counter() - started > seconds / 10
    require(answer["evaluationStatus"] == "COMPUTED", f"{producer} did not compute: {answer}")
    count, seconds = (3, PATIENCE) if is_slow else (200_000, seconds)
    return post(daemon, producer, request, ["-"] * count, '"evaluationStatus":"COMPUTED"', seconds, clients)


def prepare(daemon: Daemon, count: int, seconds: int = PATIENCE, clients: int = CLIENTS) -> Load:
    """Prepares `count` different documents, or as many as the time allows, and captures their ids."""
    control = daemon.call("law_ask", questions.FIRST)["replayControl"]
    calculation = {"id": "1", "label": "One child", "request": questions.FIRST, "replayControl": control}
    arguments = {"question": f"Is break {secrets.token_hex(4)}-{ITEM} too short?", "calculations": [calculation]}
    items = [str(number) for number in range(count)]
    return distinct(post(daemon, "law_prepare_answer", arguments, items, field("preparationId"), seconds, clients))


def publish(daemon: Daemon, ids: list[str], seconds: int = PATIENCE, clients: int = CLIENTS, **terms: int) -> Load:
    """Publishes the preparations, or as many as the time allows, and captures the public ids."""
    arguments = {"preparationId": ITEM, **terms}
    return distinct(post(daemon, "law_publish_answer", arguments, ids, field("publicId"), seconds, clients))


def fill(daemon: Daemon, count: int) -> list[str]:
    """Gives the public ids of so many new publications."""
    ids = publish(daemon, prepare(daemon, count).captured).captured
    require(len(ids) == count, f"only {len(ids)} of {count} were published")
    return ids


def field(name: str) -> str:
    return f'"{name}":"([^"]+)"'


def distinct(load: Load) -> Load:
    """A repeat writes nothing, so it must not be counted."""
    require(len(set(load.captured)) == load.figures["requests"], "some replies were repeats")
    return load


def post(daemon: Daemon, tool: str, body: Json, items: list[str], pattern: str, seconds: int, clients: int) -> Load:
    headers = ["-H", f"Authorization: Bearer {daemon.token}", "-H", "Content-Type: application/json"]
    files = {"items": "\n".join(items), "body": json.dumps(body), "pattern": pattern}
    return wrk([*headers, f"{daemon.url}/v1/tools/{tool}"], seconds, clients, files)


def wrk(arguments: list[str], seconds: int, clients: int, files: dict[str, str]) -> Load:
    """load.lua says what the files mean."""
    with tempfile.TemporaryDirectory(prefix="answerd-load-") as name:
        for file, content in files.items():
            Path(name, file).write_text(content)
        command = ["wrk", "-t1", f"-c{clients}", f"-d{seconds}s", "--timeout=30s", f"-s{HERE / 'load.lua'}", *arguments]
        output = subprocess.check_output(command, text=True, env={**os.environ, "LOAD": name})
    figures, refused = json.loads(output.splitlines()[-1]), re.findall("^refused .*", output, re.MULTILINE)
    require(figures["requests"] and not figures["errors"] and not refused, f"{refused[:1]}\n{output[-1000:]}")
    figures["rate"] = figures["requests"] / figures["seconds"]
    return Load(figures, re.findall("^captured (.*)", output, re.MULTILINE))
