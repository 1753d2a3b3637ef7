"""Floods of large requests and slow readers, and a token that hogs the sandboxes."""

import asyncio
import collections
import contextlib
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass

import load
import pages
import questions
from harness import Bench, Figures, Json, Row, at_most, duration, interop, mebibytes, require
from servers import Daemon, fetch

GIB = 1 << 30
RUN_SECONDS = 1


@dataclass(frozen=True)
class Flood:
    name: str
    clients: int
    request: bytes
    # Every second client reads its reply at 64 KiB a second.
    has_slow_readers: bool = False


def floods(bench: Bench) -> Iterator[Row]:
    daemon = Daemon(bench.folder / "data")
    with daemon:
        small = load.fill(daemon, 1)[0]
        planned = plan(daemon, bench)
    for flood in planned:
        # A new process for each, since the kernel keeps one peak for a process.
        with daemon:
            url = f"{daemon.url}/a/{small}"
            idle = load.read(url, bench.seconds, clients=8).figures
            busy, statuses = asyncio.run(beside(flood, daemon, url, 4 * bench.seconds))
            peak = daemon.peak_memory()
        replies = ", ".join(f"{count:,} of {status}" for status, count in sorted(statuses.items()))
        yield at_most(1, f"Peak memory: {flood.name} (replies: {replies})", f"{mebibytes(peak)}; 1 GiB", peak / GIB)
        figures = f"{duration(busy['p99'])}; idle {duration(idle['p99'])}"
        yield at_most(20, "p99 of a small page meanwhile", figures, busy["p99"] / idle["p99"])


def plan(daemon: Daemon, bench: Bench) -> list[Flood]:
    request = with_facts(bench.size(12_500))
    # Its result proves something of every employee, so the document is far larger than the call that prepares it.
    everyone = {"kind": "collect", "predicate": "entitled_to_feeding_breaks", "args": ["?employee"]}
    prepared = daemon.call("law_prepare_answer", twelve_of(daemon, {**with_facts(bench.size(4_000)), **everyone}))
    page = "/a/" + daemon.call("law_publish_answer", {"preparationId": prepared["preparationId"]})["publicId"]
    size = mebibytes(len(fetch(f"{daemon.url}{page}/answer.json")))
    asker = daemon.cli("token", "create", "asker", "--scope=ask")["token"]

    forbidden = post("law_prepare_answer", asker, twelve_of(daemon, request))
    ask = post("law_ask", daemon.token, request)
    routes = {"JSON": f"{page}/answer.json", "page": page, "preview": prepared["previewUrl"].removeprefix(daemon.url)}
    return [
        Flood(f"16 prepares of {mebibytes(len(forbidden))} by a token that may only ask", 16, forbidden),
        *(Flood(f"200 readers of a {size} document's {name}", 200, get(path), True) for name, path in routes.items()),
        Flood(f"250 asks of {mebibytes(len(ask))}", 250, ask),
    ]


def twelve_of(daemon: Daemon, request: Json) -> Json:
    """The arguments that prepare a document of twelve such calculations."""
    control = daemon.call("law_ask", request)["replayControl"]
    calculations = [{"id": str(number), "request": request, "replayControl": control} for number in range(12)]
    return {"question": "Is it large?", "calculations": calculations}


def with_facts(count: int) -> Json:
    more = [questions.fact("children_under_eighteen_months", f"employee-{number}", 1) for number in range(count)]
    return {**questions.FIRST, "facts": questions.FIRST["facts"] + more}


def get(path: str) -> bytes:
    return f"GET {path} HTTP/1.1\r\nhost: x\r\nconnection: close\r\n\r\n".encode()


def post(tool: str, token: str, arguments: Json) -> bytes:
    body = json.dumps(arguments, separators=(",", ":"))
    head = f"POST /v1/tools/{tool} HTTP/1.1\r\nhost: x\r\nconnection: close\r\nauthorization: Bearer {token}"
    return f"{head}\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()


async def beside(flood: Flood, daemon: Daemon, url: str, seconds: int) -> tuple[Figures, collections.Counter[int]]:
    """Reads `url` during the flood. Gives those figures, and how often the flood got each status."""
    statuses: collections.Counter[int] = collections.Counter()
    port = int(daemon.url.rsplit(":", 1)[1])

    async def client(is_slow: bool) -> None:
        while True:
            with contextlib.suppress(ConnectionError, asyncio.IncompleteReadError):
                await exchange(port, flood.request, is_slow, statuses)
            await asyncio.sleep(1)

    clients = [asyncio.create_task(client(flood.has_slow_readers and at % 2 == 0)) for at in range(flood.clients)]
    figures = (await asyncio.to_thread(load.read, url, seconds, 8)).figures
    for task in clients:
        task.cancel()
    require(statuses, f"{flood.name} got no reply")
    return figures, statuses


async def exchange(port: int, request: bytes, is_slow: bool, statuses: collections.Counter[int]) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        view = memoryview(request)
        for start in range(0, len(view), 1 << 20):
            writer.write(view[start : start + (1 << 20)])
            await writer.drain()
        statuses[int((await reader.readexactly(len("HTTP/1.1 200")))[-3:])] += 1
        while await reader.read(64 << 10):
            await asyncio.sleep(1 if is_slow else 0)
    finally:
        writer.transport.abort()


def turns(bench: Bench) -> Iterator[Row]:
    spinner, plugin = interop("agents", "spinner"), bench.folder / "spinner.wasm"
    plugin.write_bytes(spinner.assemble())
    settings = {"ANSWERD_LIMITS_FUEL": str(10**15), "ANSWERD_LIMITS_RUN_TIME": f"{RUN_SECONDS}s"}
    with Daemon(bench.folder / "data", settings) as daemon:
        daemon.cli("plugin", "add", plugin)
        other = daemon.cli("token", "create", "other", "--scope=ask")["token"]
        waits = []
        with contextlib.ExitStack() as stack:
            for _ in range(100):
                stack.enter_context(pages.spin(daemon, spinner.ENDLESS))
            for _ in range(5):
                time.sleep(0.3)
                started = time.perf_counter()
                fetch(f"{daemon.url}/v1/tools/law_ask", other, json.dumps(questions.FIRST).encode())
                waits.append(time.perf_counter() - started)
    figures = f"{duration(max(waits))}, the longest of five; one slow run {duration(RUN_SECONDS)}"
    yield at_most(2, "An ask behind another token's 100 slow runs", figures, max(waits) / RUN_SECONDS)
