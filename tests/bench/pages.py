"""Reading a published page."""

import contextlib
import http.client
import json
import select
import time
from collections.abc import Iterator

import load
from harness import (
    CLIENTS,
    CORES,
    Bench,
    Figures,
    Json,
    Row,
    at_least,
    at_most,
    duration,
    interop,
    mebibytes,
    rate,
    reported,
    require,
)
from servers import Daemon, cpu_seconds, fetch, nginx

SANDBOXES = min(max(2 * CORES, 4), 64)
DOWNLOADERS = 16


def beside_nginx(bench: Bench) -> Iterator[Row]:
    def sample(server: tuple[str, int]) -> Figures:
        url, process = server
        before = cpu_seconds(process)
        figures = load.read(url, bench.seconds).figures
        return {**figures, "cpu": (cpu_seconds(process) - before) / figures["requests"]}

    with Daemon(bench.folder / "data") as daemon:
        url = f"{daemon.url}/a/{load.fill(daemon, 1)[0]}"
        page = fetch(url)
        with nginx(bench.folder / "nginx", page) as baseline:
            ours, theirs = bench.alternate(sample, (url, daemon.process.pid), baseline)
    work = f"Reading a page of {len(page):,} bytes, {CLIENTS} connections"
    yield at_least(0.9, work, f"{rate(ours['rate'])}; nginx {rate(theirs['rate'])}", ours["rate"] / theirs["rate"])
    figures = f"{duration(ours['cpu'])}; nginx {duration(theirs['cpu'])}"
    yield reported("Server CPU for each read", figures, ours["cpu"] / theirs["cpu"])


def download_beside_nginx(bench: Bench) -> Iterator[Row]:
    with Daemon(bench.folder / "data") as daemon:
        url, ids = f"{daemon.url}/a/{load.ITEM}/download", load.fill(daemon, bench.size(1_000))
        bundle = fetch(url.replace(load.ITEM, ids[0]))
        with nginx(bench.folder / "nginx", bundle) as (baseline, _):
            ours, theirs = bench.compare(
                lambda: load.read(url, bench.seconds, DOWNLOADERS, ids).figures,
                lambda: load.read(baseline, bench.seconds, DOWNLOADERS).figures,
            )
    work = f"Downloading a bundle of {mebibytes(len(bundle))}, {DOWNLOADERS} connections"
    yield at_least(0.5, work, f"{rate(ours['rate'])}; nginx {rate(theirs['rate'])}", ours["rate"] / theirs["rate"])


def beside_endless_loops(bench: Bench) -> Iterator[Row]:
    spinner, plugin = interop("agents", "spinner"), bench.folder / "spinner.wasm"
    plugin.write_bytes(spinner.assemble())
    with Daemon(bench.folder / "data", {"ANSWERD_LIMITS_FUEL": str(10**15)}) as daemon:
        daemon.cli("plugin", "add", plugin)
        url = f"{daemon.url}/a/{load.fill(daemon, 1)[0]}"

        def while_idle() -> Figures:
            daemon.call("spin", spinner.QUICK)
            return load.read(url, bench.seconds).figures

        def while_spinning() -> Figures:
            with contextlib.ExitStack() as stack:
                calls = [stack.enter_context(spin(daemon, spinner.ENDLESS)) for _ in range(SANDBOXES)]
                time.sleep(0.3)
                calls.append(stack.enter_context(spin(daemon, spinner.QUICK)))
                figures = load.read(url, bench.seconds).figures
                require(not select.select([call.sock for call in calls], [], [], 0)[0], "a sandbox was free")
                return figures

        idle, busy = bench.compare(while_idle, while_spinning)
    figures = f"{duration(busy['p99'])} at {rate(busy['rate'])}; idle {duration(idle['p99'])} at {rate(idle['rate'])}"
    yield at_most(3, f"p99 of pages while all {SANDBOXES} sandboxes loop", figures, busy["p99"] / idle["p99"])


def spin(daemon: Daemon, request: Json) -> contextlib.AbstractContextManager[http.client.HTTPConnection]:
    """Sends a call without waiting for its reply. Closing the connection cancels it."""
    connection = http.client.HTTPConnection(daemon.url.removeprefix("http://"))
    connection.request("POST", "/v1/tools/spin", json.dumps(request), {"Authorization": f"Bearer {daemon.token}"})
    return contextlib.closing(connection)
