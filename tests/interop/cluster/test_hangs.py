"""A part that hangs, with its connections open, holds up nobody for long."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from constant_plugin import constant_plugin
from disk.workload import Refused, wait_until
from services import frozen

pytest_plugins = ["cluster_fixtures"]

# Each call may wait out one of the daemon's timeouts of 4 seconds, and not two.
ONE_TIMEOUT = 7.9


def assert_all_refused(*calls):
    """Makes the calls at once. Each gives a reply, or raises a tool's refusal."""

    def status_of(call):
        try:
            return call().status
        except Refused as refused:
            return refused.reply.status

    began = time.monotonic()
    with ThreadPoolExecutor(len(calls)) as pool:
        assert list(pool.map(status_of, calls)) == [503] * len(calls)
    print(f"refused after {time.monotonic() - began:.1f} s")
    assert time.monotonic() - began < ONE_TIMEOUT


@pytest.mark.parametrize("part", ["postgres", "s3"])
def test_a_service_that_hangs_gives_503_and_is_used_again(cluster, part):
    (node,) = cluster.start(1)
    run = node.capture()
    kept, withdrawn = node.publish(), node.publish()
    reads = [lambda: node.request(f"{kept.page}/answer.json")] * 30
    with frozen(getattr(cluster.servers, part).process.pid):
        assert_all_refused(*reads, lambda: node.prepare(run), lambda: node.revoke(withdrawn))

    kept.confirm(node)
    node.revoke(withdrawn)
    withdrawn.confirm(node)
    node.publish().confirm(node)


def test_the_lock_of_a_frozen_replica_lapses(cluster):
    (first,) = cluster.start(1)
    holds_lock = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 2 AND granted"

    def is_held():
        return cluster.servers.postgres.sql(holds_lock, cluster.name) == "1"

    with ThreadPoolExecutor(1) as pool, contextlib.ExitStack() as replica_frozen:
        # While the bucket hangs, the replica stays inside the lock.
        with frozen(cluster.servers.s3.process.pid):
            pool.submit(first.attempt, "plugin", "add", constant_plugin(cluster.folder / "greeter.wasm", "greeter"))
            wait_until(is_held, "the replica to take the lock")
            replica_frozen.enter_context(frozen(first.process.pid))
        assert is_held()
        document = cluster.node(first).start().publish()
    document.confirm(first)
