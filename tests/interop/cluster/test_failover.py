"""A primary and a real standby, both of which the replicas' URLs name."""

import contextlib
import dataclasses
import tempfile
from pathlib import Path

import pytest
import services
from disk.workload import Load, Refused, wait_until
from replicas import Cluster, assert_one_log

pytest_plugins = ["cluster_fixtures"]


@dataclasses.dataclass
class Pair:
    primary: services.Postgres
    standby: services.Postgres
    cluster: Cluster

    def make_synchronous(self):
        self.primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'; SELECT pg_reload_conf()")
        wait_until(lambda: self.primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync", "the standby")

    def let_the_standby_lag(self):
        """It has all that was written so far, and gets nothing more."""
        written = self.primary.sql("SELECT pg_current_wal_lsn()")
        wait_until(lambda: self.standby.sql(f"SELECT pg_last_wal_replay_lsn() >= '{written}'") == "t", "the standby")
        self.standby.stop()
        (self.standby.data / "postgresql.auto.conf").write_text("")
        self.standby.start()

    def fail_over(self):
        self.primary.stop()
        assert self.standby.sql("SELECT pg_promote()") == "t"


@pytest.fixture
def pair(servers, tmp_path):
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        folder.chmod(0o711)
        primary = services.Postgres(folder / "primary", servers.certificates)
        stack.callback(primary.stop)
        primary.start()
        primary.create_roles()
        cluster = Cluster(dataclasses.replace(servers, postgres=primary), tmp_path)
        stack.callback(cluster.kill)

        standby = services.Postgres(folder / "standby", servers.certificates, primary)
        stack.callback(standby.stop)
        standby.start()
        for setting in ("ANSWERD_CLUSTER_DATABASE_URL", "ANSWERD_CLUSTER_DATABASE_READ_URL"):
            both = f"@{services.HOST}:{standby.port},"
            cluster.settings[setting] = cluster.settings[setting].replace("@", both)
        yield Pair(primary, standby, cluster)


def test_failing_over_to_a_synchronous_standby_under_load_loses_nothing_and_never_forks(pair, tmp_path):
    pair.make_synchronous()
    nodes = pair.cluster.start(2)
    load = Load(nodes)
    with load.running():
        load.advance(30)
        nodes[0].cli("audit", nodes[0].url, "--mirror", tmp_path / "mirror")
        pair.fail_over()
        load.advance(30)
    assert set(load.refusals) == {"STORAGE_UNAVAILABLE"}
    for node in nodes:
        load.confirm(node)
    assert_one_log(nodes, tmp_path / "mirror")


def test_nothing_is_acknowledged_without_the_standby_even_if_the_server_allows_that(pair):
    pair.primary.sql("ALTER SYSTEM SET synchronous_commit = local")
    pair.make_synchronous()
    (node,) = pair.cluster.start(1)
    document = node.prepare()
    pair.standby.stop()
    with pytest.raises(Refused) as refused:
        node.publish(document)
    assert (refused.value.code, refused.value.reply.json()["effect"]) == ("STORAGE_UNAVAILABLE", "unknown")


def test_a_lagging_standby_never_serves_a_revoked_page_not_even_once_it_is_promoted(pair):
    (node,) = pair.cluster.start(1)
    document = node.publish()
    assert node.request(document.page).status == 200
    pair.let_the_standby_lag()
    node.revoke(document)
    events = len(node.cli("log")["events"])
    wait_until(lambda: pair.cluster.marked_events() == events, "the mark")

    def statuses():
        return {node.request(document.page + route).status for route in ("", "/status") for _ in range(20)}

    pair.primary.stop()
    assert statuses() == {503}
    pair.primary.start()
    document.confirm(node)

    pair.fail_over()
    assert statuses() == {503}
    assert "has been rolled back" in pair.cluster.node(node).refusal()
