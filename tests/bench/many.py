"""Work on many documents at once: a batch, and a search."""

import itertools
import json
import subprocess
import time
from collections.abc import Iterator

import load
from harness import Bench, Figures, Row, at_least, at_most, duration, mebibytes, rate, require
from servers import BINARY, Daemon

FORM = "kz-labour-code/feeding_break_too_short"
HEADER = "reference,legalTime,the.employee,children_under_eighteen_months,child_feeding_break_minutes"


def batch(bench: Bench) -> Iterator[Row]:
    few, many = bench.size(1_000), bench.size(10_000)
    runs = itertools.count()
    with Daemon(bench.folder / "data") as daemon:

        def publish(count: int) -> Figures:
            # Rows of its own, since an earlier run's would not be published again.
            run = next(runs)
            rows, results, peak = (bench.folder / f"{name}-{run}" for name in ("rows", "results", "peak"))
            lines = (f"file {run}/{row},2026-09-01,Worker {run}-{row},1,{20 + row % 20}" for row in range(count))
            rows.write_text("\n".join([HEADER, *lines]))

            measured = ["time", "--format=%M", f"--output={peak}"]
            command = [*measured, BINARY, "--json", "batch", FORM, str(rows), f"--out={results}", "--publish"]
            address = {"LAW_ANSWERS_URL": daemon.url, "LAW_ANSWERS_TOKEN": daemon.token}
            started = time.perf_counter()
            tally = json.loads(subprocess.check_output(command, env=address, stderr=subprocess.DEVNULL))
            seconds = time.perf_counter() - started
            require(tally["published"] == count, f"not every row was published: {tally}")
            return {"rate": count / seconds, "memory": int(peak.read_text()) << 10}

        large, small, prepares = bench.compare(
            lambda: publish(many), lambda: publish(few), lambda: load.prepare(daemon, many).figures
        )
    figures = f"{rate(large['rate'])}; prepare {rate(prepares['rate'])}"
    yield at_least(0.5, f"Checking, preparing and publishing {many:,} rows", figures, large["rate"] / prepares["rate"])
    figures = f"{mebibytes(large['memory'])}; {few:,} rows {mebibytes(small['memory'])}"
    yield at_most(1.5, "The command's peak memory", figures, large["memory"] / small["memory"])


def search(bench: Bench) -> Iterator[Row]:
    count = bench.size(100_000)
    with Daemon(bench.folder / "data") as daemon:
        load.fill(daemon, count)
        # It is in the question of one document.
        text = f"-{count // 2} too short"

        def ours() -> Figures:
            started = time.perf_counter()
            found = daemon.call("law_list_publications", {"text": text.upper()})
            require((found["total"], found["unread"]) == (1, 0), f"the search found {found['total']}")
            return {"seconds": time.perf_counter() - started}

        def grep() -> Figures:
            started = time.perf_counter()
            found = subprocess.check_output(["grep", "-rl", "-e", text, str(daemon.data / "bodies")])
            require(len(found.splitlines()) == 1, f"grep found {len(found.splitlines())}")
            return {"seconds": time.perf_counter() - started}

        searched, grepped = (it["seconds"] for it in bench.compare(ours, grep))
    figures = f"{duration(searched)}; `grep -rl` {duration(grepped)}"
    yield at_most(3, f"Searching the text of {count:,} open documents", figures, searched / grepped)
