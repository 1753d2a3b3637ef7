"""Computing an answer: the sandbox, the rules engine and Arxo's engine."""

import contextlib
import json
import os
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import load
import questions
from harness import (
    CACHE,
    CLIENTS,
    CORES,
    HERE,
    ROOT,
    TARGET,
    Bench,
    Figures,
    Json,
    Row,
    Unavailable,
    at_least,
    at_most,
    duration,
    mebibytes,
    rate,
    require,
)
from servers import Daemon


def over_http(bench: Bench) -> Iterator[Row]:
    with Daemon(bench.folder / "data") as daemon:
        http, local = bench.compare(
            lambda: load.ask(daemon, "law_ask", questions.FIRST, bench.seconds, CLIENTS).figures,
            lambda: law_in_process(bench, questions.FIRST, CORES),
        )
    figures = f"{rate(http['rate'])}; in process {rate(local['runsPerSecond'])}"
    yield at_least(0.55, f"`law_ask` over HTTP, {CLIENTS} clients", figures, http["rate"] / local["runsPerSecond"])


def beside_extism(bench: Bench) -> Iterator[Row]:
    sides = bench.compare(
        lambda: in_process(bench, HERE / "echo.wat", "echo", {"text": "x" * 1024}),
        lambda: figures_of(TARGET / "extism/release/extism-baseline", bench.seconds),
    )
    ours, theirs = (side["medianSeconds"] for side in sides)
    figures = f"Extism {duration(theirs)}; ours {duration(ours)}"
    yield at_least(2, "A fresh instance and a 1 KiB call", figures, theirs / ours)


def tenfold_facts(bench: Bench) -> Iterator[Row]:
    large, small = bench.alternate(lambda count: law_in_process(bench, questions.periods(count)), 2_400, 240)
    for work, name, show in (("Time", "medianSeconds", duration), ("Sandbox memory", "memory", mebibytes)):
        figures = f"{show(large[name])}; 240 facts {show(small[name])}"
        yield at_most(12, f"{work} for 2,400 facts", figures, large[name] / small[name])


def periods_beside_arxo(bench: Bench) -> Iterator[Row]:
    with arxo_package(bench) as reference:
        fresh, python = bench.compare(
            lambda: law_in_process(bench, questions.periods(2)),
            lambda: reference(questions.periods(2, arxo=True), None),
        )
    ours, theirs = fresh["medianSeconds"], python["warm"]
    figures = f"Arxo's Python package, warm, {duration(theirs)}; ours, fresh, {duration(ours)}"
    yield at_least(25, "The German 14-day question", figures, theirs / ours)


def arxo_canons(bench: Bench) -> Iterator[Row]:
    wheels = sorted(Path(variable("ARXO_WHEELS")).glob("*.whl"))
    with arxo_package(bench) as reference, Daemon(bench.folder / "data") as daemon:
        daemon.cli("corpus", "add", *wheels)
        ask = partial(one_client, bench, daemon, "law_ask")
        for canon, request in questions.canons().items():
            result_hash = daemon.call("law_ask", request)["replayControl"]["checks"]["resultHash"]
            isolated, python = bench.compare(partial(ask, request), partial(reference, request, result_hash))
            ours, cold, warm = isolated["median"], python["cold"], python["warm"]
            work, figures = f"Arxo's {canon} canon, isolated", f"{duration(ours)}; Python package"
            yield at_most(0.7, work, f"{figures}, load and ask, {duration(cold)}", ours / cold)
            yield at_most(2.5, work, f"{figures}, warm, {duration(warm)}", ours / warm)
        dockets = (questions.periods(count, arxo=True) for count in (2_400, 240))
        large, small = (side["median"] for side in bench.alternate(ask, *dockets))
    figures = f"{duration(large)}; 240 facts {duration(small)}"
    yield at_most(12, "Arxo's German canon, 2,400 facts", figures, large / small)


def searches(bench: Bench) -> Iterator[Row]:
    with Daemon(bench.folder / "data") as daemon:
        ask = partial(one_client, bench, daemon)
        for producer, write, cases in (
            ("law_finit", questions.finit, bench.size(10_000)),
            ("law_draft_impact", questions.draft_impact, bench.size(1_000)),
        ):
            sides = bench.compare(partial(ask, producer, write(cases)), partial(ask, "law_ask", questions.FIRST))
            whole, one = (side["median"] for side in sides)
            figures = f"{duration(whole)}, or {duration(whole / cases)} a case; `law_ask` {duration(one)}"
            yield at_most(1, f"`{producer}` over {cases:,} cases", figures, whole / cases / one)


def one_client(bench: Bench, daemon: Daemon, producer: str, request: Json) -> Figures:
    return load.ask(daemon, producer, request, bench.seconds, clients=1).figures


def law_in_process(bench: Bench, request: Json, threads: int = 1) -> Figures:
    flags = (f"--package={ROOT / 'corpus' / request['package']}", f"--threads={threads}")
    return in_process(bench, ROOT / "plugins/dist/law.wasm", "law_ask", request, *flags)


def in_process(bench: Bench, plugin: Path, producer: str, request: Json, *flags: str) -> Figures:
    measure, file = TARGET / "release/examples/measure", bench.folder / "request.json"
    file.write_text(json.dumps(request))
    return figures_of(measure, plugin, producer, file, f"--seconds={bench.seconds}", f"--cache={CACHE}", *flags)


def figures_of(*command: object) -> Figures:
    figures: Figures = json.loads(subprocess.check_output([str(part) for part in command]))
    return figures


@contextlib.contextmanager
def arxo_package(bench: Bench) -> Iterator[Callable[[Json, str | None], Figures]]:
    """Gives a function that times a request, `cold` and `warm`, and compares the result's hash if it is given one."""
    command = [variable("ARXO_PYTHON"), "-B", str(HERE / "arxo_reference.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def measure(request: Json, result_hash: str | None) -> Figures:
            assert process.stdin and process.stdout
            print(json.dumps({"request": request, "seconds": bench.seconds}), file=process.stdin, flush=True)
            figures: Json = json.loads(process.stdout.readline())
            require(result_hash in (figures.pop("resultHash"), None), "the two sides computed different results")
            return figures

        yield measure


def variable(name: str) -> str:
    if name not in os.environ:
        raise Unavailable(f"{name} is not set")
    return os.environ[name]
