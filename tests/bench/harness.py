"""What every benchmark shares: its sizes, taking turns, and the rows that it gives."""

import importlib
import os
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
CACHE = Path(os.environ.get("ANSWERD_CACHE_DIR", TARGET / "bench-cache")).resolve()
CORES = len(os.sched_getaffinity(0))
CLIENTS = 64
PATIENCE = 600
# A shared machine's speed drifts, so a comparison whose samples are short takes more of them.
ENOUGH_SECONDS = 45

Json = dict[str, Any]
Figures = Mapping[str, float]
Side = TypeVar("Side")


class Failure(Exception):
    """The work went wrong, so its figures would mean nothing."""


class Unavailable(Exception):
    """An optional baseline is not installed."""


@dataclass(frozen=True)
class Bench:
    folder: Path
    quick: bool
    most_turns: int = 11

    @property
    def seconds(self) -> int:
        return 1 if self.quick else 2

    def size(self, full: int) -> int:
        return max(full // 500, 4) if self.quick else full

    def alternate(self, sample: Callable[[Side], Figures], *sides: Side) -> list[Figures]:
        """Samples each side in turn, several times. Gives the median of each side's figures."""
        fewest, most = (1, 1) if self.quick else (3, self.most_turns)
        deadline = time.monotonic() + ENOUGH_SECONDS
        rounds: list[list[Figures]] = []
        while len(rounds) < fewest or (len(rounds) < most and time.monotonic() < deadline):
            rounds.append([sample(side) for side in sides])
        by_side = zip(*rounds, strict=True)
        return [{name: statistics.median(it[name] for it in side) for name in side[0]} for side in by_side]

    def compare(self, *samples: Callable[[], Figures]) -> list[Figures]:
        """The same, for sides that are each sampled in their own way."""
        return self.alternate(lambda sample: sample(), *samples)


@dataclass(frozen=True)
class Row:
    work: str
    figures: str
    ratio: str
    target: str = ""
    met: str = ""


def at_least(target: float, work: str, figures: str, ratio: float) -> Row:
    return Row(work, figures, number(ratio), f"≥ {target:g}", "yes" if ratio >= target else "**no**")


def at_most(target: float, work: str, figures: str, ratio: float) -> Row:
    return Row(work, figures, number(ratio), f"≤ {target:g}", "yes" if 0 < ratio <= target else "**no**")


def reported(work: str, figures: str, ratio: float) -> Row:
    return Row(work, figures, number(ratio))


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def rate(per_second: float) -> str:
    return f"{number(per_second)}/s"


def duration(seconds: float) -> str:
    unit, factor = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{number(seconds * factor)} {unit}"


def mebibytes(size: float) -> str:
    return f"{number(size / 2**20)} MiB"


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Failure(problem)


def interop(folder: str, name: str) -> ModuleType:
    """A helper of the interoperability tests."""
    sys.path.append(str(ROOT / "tests/interop" / folder))
    return importlib.import_module(name)
