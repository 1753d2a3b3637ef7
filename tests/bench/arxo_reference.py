"""Times Arxo's Python package. It runs under ARXO_PYTHON, and answers each line of JSON with another."""

import functools
import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

arxo: Any = importlib.import_module("arxo")


def main() -> None:
    compile_only_once()
    for line in sys.stdin:
        print(json.dumps(measure(**json.loads(line))), flush=True)


def compile_only_once() -> None:
    """The package compiles its engine at every `open`. It still gets a new store and instance each time."""
    engine: Any = importlib.import_module("arxo.engine")
    engine.Engine = functools.cache(engine.Engine)
    engine.Module.from_file = functools.cache(engine.Module.from_file)


def measure(request: dict[str, Any], seconds: float) -> dict[str, Any]:
    answers = [{**fact, "state": "yes"} for fact in request["facts"]]
    case = {"legalTime": request["legalTime"], "answers": answers, **request.get("context", {})}

    def load() -> Any:
        return arxo.open(request["package"], {"offline": True})

    def ask(canon: Any) -> Any:
        return getattr(canon, request["kind"])(request["predicate"], request["args"], case)

    loaded = load()
    first = ask(loaded)
    assert first.evaluationStatus == "COMPUTED", first.evaluationStatus
    return {
        "resultHash": json.loads(first.document)["resultHash"],
        "cold": median(lambda: ask(load()), seconds / 2),
        "warm": median(lambda: ask(loaded), seconds / 2),
    }


def median(work: Callable[[], object], seconds: float) -> float:
    times: list[float] = []
    while sum(times) < seconds:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


if __name__ == "__main__":
    main()
