"""What people wait for with no compiled code at hand: a start, an MCP client's greeting and a verify."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator

import load
from harness import CACHE, ROOT, Bench, Figures, Row, at_most, duration, require
from servers import BINARY, Daemon

COMPILE = """
const wasm = require("node:fs").readFileSync(process.argv[1]);
const started = performance.now();
WebAssembly.compile(wasm).then(() => console.log((performance.now() - started) / 1000));
"""
CLIENT = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def first_times(bench: Bench) -> Iterator[Row]:
    def cache(is_warm: bool) -> dict[str, str]:
        return {"ANSWERD_CACHE_DIR": str(CACHE) if is_warm else tempfile.mkdtemp(dir=bench.folder)}

    with Daemon(bench.folder / "data") as daemon:
        page = f"/a/{load.fill(daemon, 1)[0]}"

        def verify() -> Figures:
            started = time.perf_counter()
            subprocess.run([BINARY, "verify", daemon.url + page], env=cache(False), capture_output=True, check=True)
            return {"seconds": time.perf_counter() - started}

        def compile_on_node() -> Figures:
            command = ["node", "--no-wasm-lazy-compilation", "-e", COMPILE, str(ROOT / "plugins/dist/law.wasm")]
            return {"seconds": float(subprocess.check_output(command))}

        ours, node = (side["seconds"] for side in bench.compare(verify, compile_on_node))
    yield at_most(
        5, "A first verify", f"{duration(ours)}; Node.js compiles its plugin in {duration(node)}", ours / node
    )

    for work, wait in (
        ("The first page after a start", lambda settings: daemon.first_page(page, settings)),
        ("`answerd mcp` answers `initialize`", initialize),
    ):
        cold, warm = bench.alternate(
            lambda is_warm: {"seconds": statistics.median(wait(cache(is_warm)) for _ in range(5))},  # noqa: B023
            False,
            True,
        )
        figures = f"no cache {duration(cold['seconds'])}; warm {duration(warm['seconds'])}"
        yield at_most(1.5, work, figures, cold["seconds"] / warm["seconds"])


def initialize(settings: dict[str, str]) -> float:
    greeting = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": CLIENT})
    started = time.perf_counter()
    with subprocess.Popen([BINARY, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=settings) as server:
        assert server.stdin and server.stdout
        server.stdin.write(f"{greeting}\n".encode())
        server.stdin.flush()
        reply = server.stdout.readline()
        seconds = time.perf_counter() - started
        server.kill()
    require(b"serverInfo" in reply, f"initialize gave {reply!r}")
    return seconds
