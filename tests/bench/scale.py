"""Two embedded stores side by side, one with ten times the publications of the other."""

import dataclasses
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import load
from harness import Bench, Figures, Row, at_most, duration, mebibytes, reported, require
from servers import BINARY, Daemon, cpu_seconds, wait_until

EVERY_SECOND = {"ANSWERD_SWEEP": "* * * * * *"}
TTL = 5


def tenfold(bench: Bench) -> Iterator[Row]:
    # Some samples publish, so more turns would grow the small store well past its stated size.
    bench = dataclasses.replace(bench, most_turns=3)
    few, many, due = bench.size(10_000), bench.size(100_000), bench.size(1_000)
    with Daemon(bench.folder / "small", EVERY_SECOND) as small, Daemon(bench.folder / "large", EVERY_SECOND) as large:
        ids = {small: load.fill(small, few), large: load.fill(large, many)}

        def row(target: float, work: str, figure: Callable[[Daemon], float], show: Callable[[float], str]) -> Row:
            before, after = (it["it"] for it in bench.alternate(lambda daemon: {"it": figure(daemon)}, small, large))
            return at_most(target, work, f"{show(after)} at {many:,}; {show(before)} at {few:,}", after / before)

        def read(daemon: Daemon, clients: int, file: str = "") -> Figures:
            return load.read(f"{daemon.url}/a/{load.ITEM}{file}", bench.seconds, clients, ids[daemon]).figures

        def publish(daemon: Daemon) -> float:
            prepared = load.prepare(daemon, bench.size(300)).captured
            return load.publish(daemon, prepared, bench.seconds, clients=1).figures["median"]

        for daemon in ids:
            bring_into_memory(daemon.data)
            read(daemon, clients=16)
        yield row(1.3, "Latency of a random page", lambda daemon: read(daemon, clients=1)["median"], duration)
        bring_into_memory(large.data)
        miss, unrendered, hit = (
            side["median"]
            for side in bench.compare(
                lambda: read(large, clients=1),
                lambda: read(large, clients=1, file="/answer.json"),
                lambda: load.read(f"{large.url}/a/{load.ITEM}", bench.seconds, 1, ids[large][:1]).figures,
            )
        )
        cached = f"a cached page {duration(hit)}"
        yield at_most(2, f"Latency of a random page at {many:,}", f"{duration(miss)}; {cached}", miss / hit)
        yield reported("The same for its `answer.json`", f"{duration(unrendered)}; {cached}", unrendered / hit)
        yield row(1.3, "Latency of a publish", publish, duration)
        yield row(1.5, "Resident memory", Daemon.memory, mebibytes)
        yield row(1.5, f"CPU to sweep {due:,} that are due", lambda daemon: sweep(daemon, due), duration)
        yield row(2, "The first page after a crash", lambda it: after_crash(it, bench.size(700)), duration)
        small.stop()
        large.stop()
        yield row(1.5, "Peak memory of `check`", peak_of_check, mebibytes)
        with Daemon(bench.folder / "empty") as empty:
            empty.stop()
            yield row(
                13, "Rebuilding the index", lambda it: open_without_index(it) - open_without_index(empty), duration
            )


def bring_into_memory(folder: Path) -> None:
    """A kernel that drops idle pages from its cache would otherwise send only the larger store to the disk."""
    for file in folder.rglob("*"):
        if file.is_file():
            file.read_bytes()


def sweep(daemon: Daemon, due: int) -> float:
    """The daemon's CPU time from when the publications are made until they have expired and are erased."""
    prepared = load.prepare(daemon, due).captured
    bodies = [daemon.data / "bodies" / name for name in prepared]
    load.publish(daemon, prepared, ttlSeconds=TTL)
    before = cpu_seconds(daemon.process.pid)
    require(all(body.exists() for body in bodies), f"publishing took more than the TTL of {TTL} s")
    for body in bodies:
        wait_until(lambda: not body.exists())  # noqa: B023 - it is called before the next turn
    return cpu_seconds(daemon.process.pid) - before


def after_crash(daemon: Daemon, more: int) -> float:
    """It publishes more first, so that each crash comes at another distance from the last snapshot."""
    last = load.fill(daemon, more)[-1]
    daemon.crash()
    seconds = daemon.first_page(f"/a/{last}")
    daemon.start()
    return seconds


def peak_of_check(daemon: Daemon) -> float:
    peak = daemon.data.with_suffix(".peak")
    command = ["time", "--format=%M", f"--output={peak}", BINARY, "--data", str(daemon.data), "check"]
    subprocess.run(command, env=daemon.settings, capture_output=True, check=True)
    return int(peak.read_text()) << 10


def open_without_index(daemon: Daemon) -> float:
    """With the daemon stopped, a command opens the store itself."""
    shutil.rmtree(daemon.data / "index")
    started = time.perf_counter()
    daemon.cli("token", "list")
    return time.perf_counter() - started
