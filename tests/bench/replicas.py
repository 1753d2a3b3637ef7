"""Replicas on PostgreSQL and an S3 server, all on this machine."""

import contextlib
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import load
from harness import Bench, Figures, Row, Unavailable, interop, rate, reported
from servers import Daemon

# Three replicas share them evenly.
CLIENTS = 63


def one_and_three(bench: Bench) -> Iterator[Row]:
    with cluster(bench) as daemons:
        page = load.fill(daemons[0], 1)[0]

        def sample(replicas: list[Daemon]) -> Figures:
            clients, count = CLIENTS // len(replicas), bench.size(900) // len(replicas)
            read = together(replicas, lambda it: load.read(f"{it.url}/a/{page}", bench.seconds, clients))
            prepared = together(replicas, lambda it: load.prepare(it, count, clients=clients))
            published = together(replicas, lambda it: load.publish(it, prepared[it].captured, clients=clients))
            return {"pages": total(read), "prepares": total(prepared), "publishes": total(published)}

        three, one = bench.alternate(sample, daemons, daemons[:1])
    for name in one:
        figures = f"three replicas {rate(three[name])}; one {rate(one[name])}"
        yield reported(f"PostgreSQL: {name}, {CLIENTS} clients", figures, three[name] / one[name])


def together(replicas: list[Daemon], work: Callable[[Daemon], load.Load]) -> dict[Daemon, load.Load]:
    with ThreadPoolExecutor(len(replicas)) as pool:
        return dict(zip(replicas, pool.map(work, replicas), strict=True))


def total(loads: dict[Daemon, load.Load]) -> float:
    figures = [it.figures for it in loads.values()]
    return sum(it["requests"] for it in figures) / max(it["seconds"] for it in figures)


@contextlib.contextmanager
def cluster(bench: Bench) -> Iterator[list[Daemon]]:
    if not shutil.which("weed"):
        raise Unavailable("SeaweedFS's weed is not on PATH")
    services = interop("cluster", "services")
    with services.running() as servers, contextlib.ExitStack() as stack:
        variables = servers.environment().items()
        settings = {
            name.replace("_TEST_", "_CLUSTER_"): it for name, it in variables if name.startswith("ANSWERD_TEST_")
        }
        settings |= servers.credentials()
        daemons = [stack.enter_context(Daemon(bench.folder / "first", settings))]
        for data in (bench.folder / "second", bench.folder / "third"):
            data.mkdir()
            shutil.copy(daemons[0].data / "keys.json", data)
            daemons.append(stack.enter_context(Daemon(data, settings, daemons[0].token)))
        yield daemons
