"""Durable writes on the embedded store."""

import subprocess
import tempfile
from collections.abc import Iterator

import load
import questions
from harness import CLIENTS, HERE, Bench, Figures, Row, at_least, number, rate, require
from servers import Daemon, fetch


def prepare(bench: Bench) -> Iterator[Row]:
    baseline = bench.folder / "synced_files"
    subprocess.run(["cc", "-O2", "-pthread", "-o", str(baseline), str(HERE / "synced_files.c")], check=True)
    with Daemon(bench.folder / "data") as daemon:
        size = len(fetch(f"{daemon.url}/a/{load.fill(daemon, 1)[0]}/answer.json"))

        def synced_files() -> Figures:
            arguments = (baseline, tempfile.mkdtemp(dir=bench.folder), CLIENTS, size, bench.seconds)
            return {"rate": float(subprocess.check_output([str(it) for it in arguments]))}

        sides = bench.compare(
            lambda: load.prepare(daemon, bench.size(50_000), bench.seconds).figures,
            lambda: load.ask(daemon, "law_ask", questions.FIRST, bench.seconds, CLIENTS).figures,
            synced_files,
        )
    ours, asks, disk = (side["rate"] for side in sides)
    work = f"Durable prepare of {size:,} bytes, {CLIENTS} clients"
    yield at_least(0.65, work, f"{rate(ours)}; asks {rate(asks)}, synced files {rate(disk)}", ours / min(asks, disk))


def publish(bench: Bench) -> Iterator[Row]:
    with Daemon(bench.folder / "data") as daemon:
        trust = bench.folder / "trust.json"
        trust.write_bytes(fetch(f"{daemon.url}/keys"))

        def sample(clients: int) -> Figures:
            prepared = load.prepare(daemon, bench.size(2_000 if clients == 1 else 8_000)).captured
            before = daemon.metrics()
            published = load.publish(daemon, prepared, bench.seconds, clients)
            after = daemon.metrics()
            leaves, syncs = (after[name] - before[name] for name in ("tree_leaves", "log_syncs_total"))
            require(leaves >= len(published.captured), "a publish was answered before its leaf was in the tree")
            daemon.cli("verify", f"{daemon.url}/a/{published.captured[-1]}", "--trust", trust)
            return {**published.figures, "batch": leaves / syncs}

        many, one = bench.alternate(sample, CLIENTS, 1)
    figures = f"{rate(many['rate'])}; one client {rate(one['rate'])}"
    yield at_least(3, f"Durable publish, {CLIENTS} clients", figures, many["rate"] / one["rate"])
    yield at_least(
        8, "Publishes for each sync", f"{number(many['batch'])}; one client {number(one['batch'])}", many["batch"]
    )
