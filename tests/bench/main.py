"""Measures the release binary beside its baselines, and rewrites the table in docs/performance.md."""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import astuple
from pathlib import Path

import engines
import many
import models
import overload
import pages
import replicas
import scale
import starting
import writes
from harness import CORES, HERE, ROOT, TARGET, Bench, Row, Unavailable

BENCHMARKS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "pages": pages.beside_nginx,
    "download": pages.download_beside_nginx,
    "starting": starting.first_times,
    "ask": engines.over_http,
    "prepare": writes.prepare,
    "publish": writes.publish,
    "batch": many.batch,
    "finding": many.search,
    "spinning": pages.beside_endless_loops,
    "floods": overload.floods,
    "turns": overload.turns,
    "scale": scale.tenfold,
    "postgres": replicas.one_and_three,
    "extism": engines.beside_extism,
    "facts": engines.tenfold_facts,
    "periods": engines.periods_beside_arxo,
    "arxo": engines.arxo_canons,
    "searches": engines.searches,
    "workbook": models.workbook,
    "publicodes": models.publicodes,
}
PAGE = ROOT / "docs/performance.md"
BETWEEN_MARKERS = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)

Results = dict[str, list[tuple[str, ...]]]


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("--no-build", action="store_true", help="use what is built already")
    parser.add_argument("--only", metavar="NAME,...", help=f"some of: {', '.join(BENCHMARKS)}")
    parser.add_argument("--quick", action="store_true", help="try the harness at tiny sizes, and keep no results")
    arguments = parser.parse_args()
    names = arguments.only.split(",") if arguments.only else list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(BENCHMARKS)}")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if not arguments.no_build:
        build(names)
    failed = []
    for name in names:
        print(f"{name}…", file=sys.stderr)
        started = time.monotonic()
        try:
            rows = measure(name, arguments.quick)
        except Unavailable as reason:
            print(f"{name} is skipped: {reason}", file=sys.stderr)
        except Exception:
            traceback.print_exc()
            failed.append(name)
        else:
            print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)
            if not arguments.quick:
                record(name, rows)
    if failed:
        print(f"These failed, and their rows are unchanged: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def build(names: list[str]) -> None:
    builds = [["--release", "--example", "measure"]] + ([] if "ANSWERD" in os.environ else [["--release"]])
    if "extism" in names:
        builds.append(["--release", f"--manifest-path={HERE}/extism/Cargo.toml", f"--target-dir={TARGET}/extism"])
    if "workbook" in names:
        baseline = ["--profile=plugin", "--example=recalculate", "--manifest-path=plugins/sheet/Cargo.toml"]
        builds.append([*baseline, f"--target-dir={TARGET}/sheet"])
    for flags in builds:
        subprocess.run(["cargo", "build", *flags], cwd=ROOT, check=True)


def measure(name: str, quick: bool) -> list[tuple[str, ...]]:
    rows = []
    with tempfile.TemporaryDirectory(prefix="answerd-bench-") as folder:
        for row in BENCHMARKS[name](Bench(Path(folder), quick)):
            rows.append(astuple(row))
            print(line(rows[-1]), flush=True)
    return rows


def record(name: str, rows: list[tuple[str, ...]]) -> None:
    text = PAGE.read_text()
    results: Results = {}
    for known, cells in re.findall(r"^\| `(\w+)` \| (.*) \|$", BETWEEN_MARKERS.findall(text)[0], re.MULTILINE):
        results.setdefault(known, []).append(tuple(cells.split(" | ")))
    results[name] = rows
    PAGE.write_text(BETWEEN_MARKERS.sub(lambda _: table(results), text))


def table(results: Results) -> str:
    lines = ["", machine(), "", "| Benchmark | Work | Figures | Ratio | Target | Met |", "|---|---|---|---|---|---|"]
    for name in BENCHMARKS:
        lines += [line((f"`{name}`", *row)) for row in results.get(name, [("Not measured", "", "", "", "")])]
    return "\n".join(lines) + "\n\n"


def line(cells: tuple[str, ...]) -> str:
    return f"| {' | '.join(cells)} |"


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    disk = subprocess.check_output(["df", "--output=fstype", tempfile.gettempdir()], text=True).split()[-1]
    return f"Measured on {CORES} cores ({model[1] if model else os.uname().machine}), {memory:.0f} GiB and {disk}."


if __name__ == "__main__":
    sys.exit(main())
